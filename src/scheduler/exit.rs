//! Keeping a process from exiting under PoCL's compiler.
//!
//! PoCL compiles a kernel on a thread of its own when the launch is about to run, and crashes if
//! `exit` destroys the compiler's statics meanwhile. An `atexit` hook comes too late, since those
//! statics are newer than it. Thread-locals are destroyed before any of them, so a thread sees its
//! launches out when it ends, which it also does by calling `exit`.

use std::cell::RefCell;
use std::thread;
use std::time::{Duration, Instant};

use super::command::WeakCommand;
use super::{Command, Context};

/// Enough to compile a kernel. Work that takes longer, or can never end, is left behind.
const PATIENCE: Duration = Duration::from_secs(5);

/// One thread's last launch on each queue. A queue's log keeps those that are unfinished alive.
struct LastLaunches(Vec<WeakCommand>);

impl Drop for LastLaunches {
    fn drop(&mut self) {
        let deadline = Instant::now() + PATIENCE;
        for launch in self.0.iter().filter_map(WeakCommand::upgrade) {
            while matches!(launch.has_ended(), Ok(false)) && Instant::now() < deadline {
                thread::sleep(Duration::from_micros(200));
            }
        }
    }
}

impl Context {
    /// Has this thread wait for `launch` when it ends, if the driver needs that.
    pub(crate) fn see_out(&self, launch: &Command) {
        thread_local! {
            static LAST: RefCell<LastLaunches> = const { RefCell::new(LastLaunches(Vec::new())) };
        }
        if !self.device().compiles_behind_launches() {
            return;
        }
        // It fails only in another thread-local's destructor, when it is too late to help.
        let _ = LAST.try_with(|last| {
            let LastLaunches(last) = &mut *last.borrow_mut();
            last.retain(|old| old.upgrade().is_some_and(|old| !old.shares_queue_with(launch)));
            last.push(launch.downgrade());
        });
    }
}
