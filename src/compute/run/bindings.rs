//! The buffers behind a job's operands.

use smallvec::SmallVec;

use crate::compute::ir::operand::Operand;
use crate::compute::ir::scalar::Words;
use crate::element::{DataType, Element};
use crate::memory::{Access, Buffer, View, ViewMut};
use crate::scheduler::Scheduler;

/// Whether a call needs the elements that its output held before.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::compute) enum OldElements {
    Kept,
    /// The call writes every element of the output, and reads none.
    Replaced,
}

/// The input and output arrays of one call of `compute`, with their buffers and the right to access
/// them.
///
/// Invariant: the lists have one entry for each operand, all from the same view, whose borrow lasts
/// for `'a`.
pub(in crate::compute) struct Bindings<'a> {
    pub(super) operands: Vec<Operand>,
    /// Each array's buffer, with the byte offset of its first element.
    pub(super) buffers: SmallVec<[(&'a Buffer, usize); 8]>,
    pub(super) accesses: SmallVec<[Access<'a>; 8]>,
    /// The data type of each array, and whether the call needs the array's old elements.
    pub(super) contents: SmallVec<[(DataType, OldElements); 8]>,
}

impl Default for Bindings<'_> {
    #[inline]
    fn default() -> Self {
        Self {
            operands: Vec::with_capacity(6),
            buffers: SmallVec::new(),
            accesses: SmallVec::new(),
            contents: SmallVec::new(),
        }
    }
}

impl<'a> Bindings<'a> {
    #[inline]
    pub(in crate::compute) fn len(&self) -> usize {
        self.buffers.len()
    }

    pub(in crate::compute) fn first_scheduler(&self) -> Option<&'a Scheduler> {
        self.buffers.first().map(|(buffer, _)| buffer.scheduler())
    }

    #[inline]
    pub(in crate::compute) fn read<T: Element>(&mut self, view: &View<'a>) {
        self.add::<T>(view, view.access(), OldElements::Kept);
    }

    #[inline]
    pub(in crate::compute) fn write<T: Element>(&mut self, view: ViewMut<'a>, old: OldElements) {
        let (view, access) =
            if old == OldElements::Kept { view.into_access() } else { view.into_overwrite() };
        self.add::<T>(&view, access, old);
    }

    #[inline]
    fn add<T: Element>(&mut self, view: &View<'a>, access: Access<'a>, old: OldElements) {
        self.operands.push(Operand::new(
            view.layout(),
            Words::of::<T>().scalar.size(),
            access.writes(),
        ));
        self.buffers.push((view.buffer(), view.layout().offset()));
        self.accesses.push(access);
        self.contents.push((T::DATA_TYPE, old));
    }

    /// The same bindings with a shorter lifetime, so that objects that live less long can be added.
    pub(in crate::compute) fn shortened<'b>(self) -> Bindings<'b>
    where
        'a: 'b,
    {
        let Self { operands, buffers, accesses, contents } = self;
        Bindings {
            operands,
            contents,
            buffers: SmallVec::from_slice(&buffers),
            accesses: SmallVec::from_slice(&accesses),
        }
    }
}
