//! Private copies of the jobs that a program runs, on which a tuner can try any plan.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::winners::Class;
use crate::compute::ir::job::Job;
use crate::compute::ir::operand::Operand;
use crate::compute::run::bindings::{Bindings, BoundArray, OldElements};
use crate::element::DataType;
use crate::error::Result;
use crate::kinds::{SubTensor, SubTensorMut, Tensor};
use crate::layout::Region;
use crate::object::ClObjectMut;
use crate::scheduler::Scheduler;

/// The tuner's copies of calls' arrays take at most the device's memory divided by this.
const SHARE_OF_MEMORY: u64 = 8;
/// The most bytes that the tuner's copies of calls' arrays take in all.
const MAX_BYTES: u64 = 2 << 30;

/// Copies of the calls that run while `tune` is collecting: the first for each expression and rough
/// size.
#[derive(Default)]
pub(in crate::compute::run) struct Samples {
    collectors: AtomicUsize,
    collection: Mutex<Collection>,
}

#[derive(Default)]
struct Collection {
    /// The copied call for each expression and rough size, or `None` if it could not be copied.
    by_class: BTreeMap<Class, Option<Sample>>,
    bytes: u64,
}

/// A copy of one call for the tuner to time, with what its arrays held when it was made.
pub(super) struct Sample {
    pub scheduler: Scheduler,
    pub job: Job,
    pub arguments: Vec<u64>,
    /// A copy of each of the call's input and output arrays.
    pub objects: Vec<PrivateCopy>,
    /// How many calls have had this expression and roughly these sizes.
    pub calls: usize,
}

/// The tuner's copy of one of a call's arrays, with the original's strides and alignment. The gaps
/// between its elements are zeros.
pub(super) struct PrivateCopy {
    pub bytes: Tensor<u8, 1>,
    /// The offset in `bytes` of the array's first element.
    first: usize,
    pub data_type: DataType,
    pub old_elements: OldElements,
}

/// While this guard lives, calls of `compute` are copied for the tuner.
pub(super) struct Collector<'a>(&'a Samples);

impl Samples {
    #[inline]
    pub fn are_wanted(&self) -> bool {
        self.collectors.load(Ordering::Relaxed) > 0
    }

    pub(super) fn collect(&self) -> Collector<'_> {
        self.collectors.fetch_add(1, Ordering::Relaxed);
        Collector(self)
    }

    /// Counts a call that is about to be launched, and copies its arrays if it is the first with
    /// its expression and rough size. A call that there is no room to copy is left untuned.
    #[cold]
    pub fn take(
        &self,
        scheduler: &Scheduler,
        job: Job,
        arguments: &[u64],
        bindings: &Bindings<'_>,
    ) -> Result<()> {
        let mut collection = self.collection.lock();
        // A sample keeps its context alive, so none may be added after the last collector has gone.
        if !self.are_wanted() {
            return Ok(());
        }
        let class = Class::of(&job);
        if let Some(met) = collection.by_class.get_mut(&class) {
            met.iter_mut().for_each(|sample| sample.calls += 1);
            return Ok(());
        }
        let mut sample = None;
        if let Some(mut objects) = collection.allocate(scheduler, &job, bindings) {
            // An error here may be one that a guard's drop left in a buffer, so the call must return it.
            for (position, object) in objects.iter_mut().enumerate() {
                object.fill(&job, bindings, position)?;
            }
            let (scheduler, arguments) = (scheduler.clone(), arguments.to_vec());
            sample = Some(Sample { scheduler, job, arguments, objects, calls: 1 });
        }
        collection.by_class.insert(class, sample);
        Ok(())
    }
}

impl Collection {
    /// A zeroed buffer for each of a call's arrays. `None` if the call has an empty shape, or if
    /// there is no room.
    fn allocate(
        &mut self,
        scheduler: &Scheduler,
        job: &Job,
        bindings: &Bindings<'_>,
    ) -> Option<Vec<PrivateCopy>> {
        let needed: u64 = job.operands.iter().map(|operand| operand.span() as u64).sum();
        let room = (scheduler.device().global_memory_size() / SHARE_OF_MEMORY).min(MAX_BYTES);
        if job.shapes().any(|shape| shape.contains(&0)) || self.bytes + needed > room {
            return None;
        }
        let zeroed = |(operand, &BoundArray { data_type, old_elements, .. }): (&Operand, _)| {
            let bytes = Tensor::new_on(scheduler, [operand.misalignment + operand.span()]).ok()?;
            Some(PrivateCopy { bytes, first: operand.misalignment, data_type, old_elements })
        };
        let objects =
            job.operands.iter().zip(&bindings.arrays).map(zeroed).collect::<Option<_>>()?;
        self.bytes += needed;
        Some(objects)
    }
}

impl Collector<'_> {
    /// Stops collecting. The last collector to finish gets all the samples, and any other gets none.
    pub fn finish(self) -> Vec<Sample> {
        let mut collection = self.0.collection.lock();
        let is_last = self.0.collectors.load(Ordering::Relaxed) == 1;
        let by_class =
            if is_last { std::mem::take(&mut collection.by_class) } else { BTreeMap::new() };
        drop(collection);
        by_class.into_values().flatten().collect()
    }
}

impl Drop for Collector<'_> {
    fn drop(&mut self) {
        let mut collection = self.0.collection.lock();
        if self.0.collectors.fetch_sub(1, Ordering::Relaxed) == 1 {
            *collection = Collection::default();
        }
    }
}

impl PrivateCopy {
    /// Copies in the array at `position` of `job` and `bindings`, unless the call overwrites it
    /// without reading it.
    fn fill(&mut self, job: &Job, bindings: &Bindings<'_>, position: usize) -> Result<()> {
        if self.old_elements == OldElements::Replaced {
            return Ok(());
        }
        let (Operand { shape, strides, .. }, offset) =
            (&job.operands[position], bindings.arrays[position].offset);
        let last = shape.len() - 1;
        let region =
            Region::new(offset, &shape[..last], &strides[..last], shape[last] * strides[last]);
        let source = bindings.arrays[position].access;
        // SAFETY: the access and the region are those of one view of the call, which is borrowed until
        // the call returns. An input of `compute` is no image, and has the target's context.
        unsafe { self.elements_mut()?.handle_mut().view.copy_with_gaps(source, region) }
    }

    /// Another buffer like this one, of zeros.
    pub fn blank(&self) -> Result<Self> {
        Ok(Self { bytes: Tensor::new_on(self.bytes.scheduler(), self.bytes.shape())?, ..*self })
    }

    /// The bytes from the copied array's first element on.
    pub fn elements(&self) -> Result<SubTensor<'_, u8, 1>> {
        self.bytes.sub_tensor([self.first], [self.bytes.num_elements() - self.first])
    }

    pub fn elements_mut(&mut self) -> Result<SubTensorMut<'_, u8, 1>> {
        let length = self.bytes.num_elements() - self.first;
        self.bytes.sub_tensor_mut([self.first], [length])
    }
}
