//! What suits a kind of device.

use crate::scheduler::{Device, DeviceKind};

#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Tuning {
    /// A GPU wants neighbouring work-items to touch neighbouring memory, in wide accesses. A CPU
    /// wants long plain loops, which its compiler vectorises.
    pub is_gpu: bool,
    /// The work-items in a work-group: a power of two.
    pub group: usize,
    /// The bytes along a row that one block should span.
    pub block_bytes: usize,
    /// Blocks grow only while this many work-items are left.
    pub min_items: usize,
    /// How many work-items a reduction is spread over, if it is long enough.
    pub busy_items: usize,
    /// The operations below which a job gets the plainest kernel.
    pub small_work: f64,
    /// The greatest share of an axis that may be left to the slow code outside its blocks.
    pub max_fringe: f64,
    /// The most steps that one work-item takes along a row or through `over`, where there is a choice.
    pub max_steps: usize,
    /// Whether a reduction may be left in parts, for a second pass to combine.
    pub may_split: bool,
    /// The local memory that a kernel may use.
    pub local_bytes: usize,
}

impl Tuning {
    pub(in crate::compute) fn of(device: &Device) -> Self {
        let units = device.compute_units().max(1);
        let base =
            if device.kind() == DeviceKind::Cpu { Self::cpu(units) } else { Self::gpu(units) };
        // A driver may keep some local memory for itself.
        let local_bytes = base.local_bytes.min(device.local_memory_size() as usize / 2);
        Self { local_bytes, ..base.with_group_at_most(device.max_work_group_size()) }
    }

    pub(in crate::compute) fn gpu(units: usize) -> Self {
        Self {
            is_gpu: true,
            group: 256,
            block_bytes: 16,
            min_items: 256 * units,
            busy_items: 4096 * units,
            small_work: 16384.0 * units as f64,
            max_fringe: 0.125,
            max_steps: 4096,
            may_split: true,
            local_bytes: 16384,
        }
    }

    /// PoCL compiles a kernel anew for each size of work-group, so there is only one.
    pub(in crate::compute) fn cpu(units: usize) -> Self {
        Self {
            is_gpu: false,
            group: 1,
            block_bytes: 64,
            min_items: 4 * units,
            busy_items: 4 * units,
            small_work: 262144.0,
            max_fringe: 0.5,
            // Mesa's CPU driver ends a work-item's loops after 65,535 steps in all.
            max_steps: 4096,
            may_split: true,
            local_bytes: 16384,
        }
    }

    pub(in crate::compute) fn with_group_at_most(self, limit: usize) -> Self {
        Self { group: self.group.min(power_of_two_below(limit)), ..self }
    }
}

/// The greatest power of two that is not above `value`, or 1.
pub(super) fn power_of_two_below(value: usize) -> usize {
    1 << value.max(1).ilog2()
}
