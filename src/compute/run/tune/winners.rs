//! The best plan that tuning has found for each class of jobs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::build::Note;
use crate::compute::ir::job::Job;
use crate::compute::plan::choices::{Departures, NO_DEPARTURES};
use crate::scheduler::Device;

/// Names the calls of one expression whose extents round up to the same powers of two. They share
/// one tuned plan, and the name is the same in every process.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::compute::run) struct Class(String);

impl Class {
    pub fn of(job: &Job) -> Self {
        let mut hasher = DefaultHasher::new();
        for extent in job.shapes().flat_map(|shape| shape.iter()) {
            extent.checked_next_power_of_two().hash(&mut hasher);
        }
        Self(format!("tuning of {} {:x}", job.formula.name(), hasher.finish()))
    }
}

/// A context's tuned plans, which are kept in the program cache too.
///
/// An entry only overrides the planner's choices, and every option is valid. So no entry,
/// however it was made, can make a kernel wrong.
#[derive(Default)]
pub(in crate::compute::run) struct Winners {
    are_used: AtomicBool,
    by_class: Mutex<FxHashMap<Class, Departures>>,
}

impl Winners {
    /// Has the context use tuned plans from now on, and says whether it did not before.
    pub fn start_using(&self) -> bool {
        !self.are_used.swap(true, Ordering::Relaxed)
    }

    /// The tuned overrides of the planner's choices for a call. There are none until `start_using`.
    pub fn of(&self, device: &Device, job: &Job) -> Departures {
        if !self.are_used.load(Ordering::Relaxed) {
            return NO_DEPARTURES;
        }
        let read = |class: &Class| Note::shared(device, &class.0)?.read();
        let mut by_class = self.by_class.lock();
        *by_class
            .entry(Class::of(job))
            .or_insert_with_key(|class| read(class).unwrap_or(NO_DEPARTURES))
    }

    pub fn keep(&self, device: &Device, job: &Job, departures: Departures) {
        let class = Class::of(job);
        Note::shared(device, &class.0).inspect(|note| note.write(&departures));
        self.by_class.lock().insert(class, departures);
    }
}
