//! Waking tasks when commands end.
//!
//! One thread serves the whole process, and runs only while something is watched. It polls: a
//! blocking wait could be neither cancelled nor shared between queues, and an event callback would
//! run the executor's code where OpenCL forbids blocking calls, if the driver ran it at all.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Waker;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::command::{Command, Place};

/// The thread that polls awaited commands pauses for the time since anything happened, divided by
/// this. So a wake is late by a small share of the wait, and a long wait costs little.
const PAUSE_DIVISOR: u32 = 32;
/// The shortest pause of the thread that polls awaited commands.
const SHORTEST_PAUSE: Duration = Duration::from_micros(5);
/// The longest pause of the thread that polls awaited commands.
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// A command's queue and position there, and a number that tells apart the requests to be woken by
/// it.
type Key = (Place, u64);

struct Watched {
    /// The watched commands and their wakers. A waker runs the executor's code even when it is
    /// dropped, so none is woken or dropped under the lock.
    entries: BTreeMap<Key, (Command, Waker)>,
    has_thread: bool,
}

static WATCHED: Mutex<Watched> =
    Mutex::new(Watched { entries: BTreeMap::new(), has_thread: false });
static CHANGED: Condvar = Condvar::new();

/// A request to be woken when a command ends. Dropping it cancels that.
pub(crate) struct Watch(Key);

impl Watch {
    pub(crate) fn start(command: &Command, waker: &Waker) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let key = (command.place(), NEXT.fetch_add(1, Ordering::Relaxed));
        let entry = (command.clone(), waker.clone());
        let mut watched = WATCHED.lock();
        watched.entries.insert(key, entry);
        watched.has_thread = watched.has_thread
            || thread::Builder::new().name("cltensor-watch".into()).spawn(serve).is_ok();
        let has_thread = watched.has_thread;
        drop(watched);
        if has_thread {
            CHANGED.notify_one();
        } else {
            // With no thread to watch the command, the task is woken at once and polls for itself.
            waker.wake_by_ref();
        }
        Self(key)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let entry = WATCHED.lock().entries.remove(&self.0);
        drop(entry);
    }
}

impl Watched {
    /// Removes the commands that have ended, or that the driver cannot answer for. A queue's
    /// commands end in order, so it is asked about none behind an unfinished one.
    fn take_ended(&mut self) -> Vec<Waker> {
        let (mut wakers, mut after) = (Vec::new(), Bound::Unbounded);
        while let Some((&key, (command, _))) = self.entries.range((after, Bound::Unbounded)).next()
        {
            if matches!(command.has_ended(), Ok(false)) {
                after = Bound::Excluded((Place { position: u64::MAX, ..key.0 }, u64::MAX));
            } else {
                // The event is released before the wake, after which the process may be exiting.
                wakers.extend(self.entries.remove(&key).map(|(_, waker)| waker));
            }
        }
        wakers
    }
}

fn serve() {
    let (mut watched, mut quiet_since) = (WATCHED.lock(), Instant::now());
    while !watched.entries.is_empty() {
        let wakers = watched.take_ended();
        if wakers.is_empty() {
            let pause =
                (quiet_since.elapsed() / PAUSE_DIVISOR).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            if CHANGED.wait_for(&mut watched, pause).timed_out() {
                continue;
            }
        }
        MutexGuard::unlocked(&mut watched, || {
            for waker in wakers {
                // One executor's panic must not leave the others' tasks asleep.
                let _ = panic::catch_unwind(AssertUnwindSafe(|| waker.wake()));
            }
        });
        quiet_since = Instant::now();
    }
    watched.has_thread = false;
}
