//! Keeping a process from exiting while a driver works on its launches.
//!
//! PoCL and Rusticl compile and run kernels on threads of their own, and crash if `exit` destroys
//! the compiler's statics meanwhile. No query says which drivers do, so all are treated alike.
//!
//! An `atexit` hook comes too late, since those statics are newer than it. Thread-locals are
//! destroyed before any of them. So a thread that ends, or that calls `exit`, first waits for the
//! queues that it launched on.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::command::QueueId;
use super::log::Log;

/// How long an ending thread waits for its queues, which is enough to compile a kernel. Work that
/// takes longer, or can never end, is left behind.
const PATIENCE: Duration = Duration::from_secs(5);

/// The queues that one thread has launched on.
struct UsedQueues {
    logs: BTreeMap<QueueId, Weak<Log>>,
    /// The length of `logs`, the list of queues, at which the queues that have been dropped are
    /// removed from it.
    prune_at: usize,
}

impl UsedQueues {
    #[cold]
    fn add(&mut self, log: &Arc<Log>) {
        if self.logs.len() >= self.prune_at {
            self.logs.retain(|_, log| log.strong_count() > 0);
            self.prune_at = 2 * self.logs.len();
        }
        self.logs.insert(log.queue(), Arc::downgrade(log));
    }
}

impl Drop for UsedQueues {
    fn drop(&mut self) {
        let deadline = Instant::now() + PATIENCE;
        for command in self.logs.values().filter_map(|log| log.upgrade()?.newest()) {
            while matches!(command.has_ended(), Ok(false)) && Instant::now() < deadline {
                thread::sleep(Duration::from_micros(200));
            }
        }
    }
}

/// Makes this thread wait, when it ends, for the commands that are then in `log`.
#[inline]
pub(super) fn wait_at_thread_exit(log: &Arc<Log>) {
    thread_local! {
        /// The queue of the thread's last launch, so that more launches there need not search
        /// `USED`.
        static LATEST: Cell<Option<QueueId>> = const { Cell::new(None) };
    }
    // Windows stops a driver's threads before it destroys anything, so the wait could not end.
    if cfg!(windows) {
        return;
    }
    if LATEST.replace(Some(log.queue())) != Some(log.queue()) {
        remember(log);
    }
}

#[inline(never)]
fn remember(log: &Arc<Log>) {
    thread_local! {
        static USED: RefCell<UsedQueues> =
            const { RefCell::new(UsedQueues { logs: BTreeMap::new(), prune_at: 0 }) };
    }
    // `try_with` fails only in another thread-local's destructor, when it is too late to help.
    let _ = USED.try_with(|used| {
        let mut used = used.borrow_mut();
        if !used.logs.contains_key(&log.queue()) {
            used.add(log);
        }
    });
}
