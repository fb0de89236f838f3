//! The references that the program holds.

use std::collections::HashMap;
use std::ffi::c_void;

use crate::state::violation;

/// An OpenCL handle of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(usize);

impl Handle {
    pub fn raw(self) -> *mut c_void {
        self.0 as *mut c_void
    }
}

impl From<*mut c_void> for Handle {
    fn from(raw: *mut c_void) -> Self {
        Self(raw as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Context,
    Queue,
    /// Any memory object: a buffer, a sub-buffer or an image.
    Buffer,
    Sampler,
    Program,
    Kernel,
    Event,
    Svm,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Context,
        Self::Queue,
        Self::Buffer,
        Self::Sampler,
        Self::Program,
        Self::Kernel,
        Self::Event,
        Self::Svm,
    ];
}

struct Entry {
    kind: Kind,
    context: Handle,
    references: usize,
}

#[derive(Default)]
pub struct Ledger {
    entries: HashMap<Handle, Entry>,
    /// How many buffers and blocks of shared virtual memory there have ever been.
    pub allocations: usize,
    pub leaks_excused: bool,
}

impl Ledger {
    pub fn create(&mut self, kind: Kind, handle: Handle, context: Handle) {
        self.allocations += usize::from(matches!(kind, Kind::Buffer | Kind::Svm));
        let entry = Entry { kind, context, references: 1 };
        self.entries.insert(handle, entry);
    }

    pub fn holds(&self, kind: Kind, handle: Handle) -> bool {
        self.entries.get(&handle).is_some_and(|entry| entry.kind == kind)
    }

    /// Checks that the program still holds `handle`, and returns its context.
    pub fn check(&self, call: &str, kind: Kind, handle: Handle) -> Handle {
        if !self.holds(kind, handle) {
            violation!("{call} was given a released {kind:?}");
        }
        self.entries[&handle].context
    }

    pub fn retain(&mut self, call: &str, kind: Kind, handle: Handle) {
        self.check(call, kind, handle);
        self.entries.entry(handle).and_modify(|entry| entry.references += 1);
    }

    /// Returns whether that was the last reference.
    pub fn release(&mut self, call: &str, kind: Kind, handle: Handle) -> bool {
        self.check(call, kind, handle);
        self.entries.entry(handle).and_modify(|entry| entry.references -= 1);
        self.entries[&handle].references == 0 && self.entries.remove(&handle).is_some()
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.entries.values().filter(|entry| entry.kind == kind).count()
    }

    /// What lives in a static keeps its context too, so only objects that outlived theirs are
    /// leaks. Programs are let off because libraries cache them, and shared virtual memory because
    /// a callback may be about to free it.
    pub fn check_at_exit(&self) {
        if self.leaks_excused {
            return;
        }
        for Entry { kind, context, .. } in self.entries.values() {
            if !matches!(kind, Kind::Program | Kind::Svm) && !self.holds(Kind::Context, *context) {
                violation!("one {kind:?} was never released, though its context was");
            }
        }
    }
}
