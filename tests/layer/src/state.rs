//! All that the layer knows, under one lock.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard};

use crate::buffers::{Buffer, Mapping, Placement};
use crate::faults::Faults;
use crate::ledger::{Handle, Ledger};
use crate::order::{Clock, Order};

#[derive(Default)]
pub struct State {
    pub ledger: Ledger,
    pub order: Order,
    pub faults: Faults,
    pub buffers: HashMap<Handle, Buffer>,
    /// A sub-buffer or an image over a buffer has no entry in `buffers`: its uses count as its parent's.
    pub sub_buffers: HashMap<Handle, Placement>,
    /// Ended maps, each kept until the commands before its unmap, which may transfer from it or
    /// into it, are over.
    pub retired: Vec<(Clock, Mapping)>,
    /// Each kernel's buffer arguments, by position.
    pub arguments: HashMap<Handle, HashMap<u32, Handle>>,
    pub last_image_width: usize,
}

impl State {
    /// The bytes that a buffer or a sub-buffer stands for.
    pub fn placement(&self, buffer: Handle) -> Placement {
        let whole = Placement { buffer, bytes: 0..usize::MAX };
        self.sub_buffers.get(&buffer).cloned().unwrap_or(whole)
    }
}

/// Never hold the guard across a call into the driver, whose callbacks may come back here.
pub fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    STATE.lock().expect("a panic in the layer aborts")
}

/// Ends the run, where no caller can overlook it.
macro_rules! violation {
    ($($message:tt)*) => {{
        let backtrace = std::backtrace::Backtrace::force_capture();
        eprintln!("strict layer: {}\n{backtrace}", format_args!($($message)*));
        std::process::abort()
    }};
}
pub(crate) use violation;
