//! What a device can do, and what suits its kind.

use super::choices::Choices;
use crate::error::Result;
use crate::scheduler::{Device, DeviceKind, choice, switch};

/// The most work-items in any work-group.
pub(in crate::compute) const MAX_GROUP: usize = 256;

/// The work-items of a GPU that run each instruction together.
pub(in crate::compute) const WARP: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Hardware {
    /// Whether to plan for a GPU, where neighbouring work-items should touch neighbouring memory in
    /// wide accesses. On a CPU, each work-item should instead run long loops of vectors.
    pub is_gpu: bool,
    pub compute_units: usize,
    /// The work-items in a work-group: a power of two.
    pub group: usize,
    /// The `f32`s in one of a CPU's registers.
    pub register_lanes: usize,
    /// The bytes along a row that one work-item should cover in unrolled code.
    pub block_bytes: usize,
    /// The fewest work-items that keep the device busy. Unrolling gives each work-item more indices
    /// only while this many are left.
    pub min_items: usize,
    /// How many work-items a reduction is spread over, if it is long enough.
    pub busy_items: usize,
    /// With this many work-items, splitting a reduction over a second launch would cost more than
    /// it gains.
    pub enough_items: usize,
    /// A call of fewer operations than this gets the simplest kernel, with no unrolling.
    pub small_work: f64,
    /// How many operations a kernel may repeat to save a launch, counted as if nothing were unrolled.
    pub launch_work: f64,
    /// The greatest fraction of an axis that may be left to slow code, one index at a time, outside
    /// the unrolled code.
    pub max_remainder: f64,
    /// The most loop iterations that one work-item takes along a row or through a reduction, where
    /// there is a choice.
    pub max_steps: usize,
    /// The driver's limit on a work-item's total loop steps, past which it silently ends every
    /// loop.
    pub loop_limit: Option<usize>,
    /// Whether the driver may do a read that a branch skips, or that a loop has ended before.
    pub does_skipped_reads: bool,
    /// Whether the driver may do a read again after a barrier, when the memory may have changed.
    pub repeats_reads: bool,
    /// The bytes of local memory that a kernel may use.
    pub local_bytes: usize,
    /// The most bytes that one temporary buffer may have.
    pub temporary_bytes: usize,
    /// Whether kernels may use NVIDIA's instructions, as of compute capability 8.0.
    pub has_ptx: bool,
    /// Whether the driver may kill a launch that runs too long.
    pub may_have_watchdog: bool,
    /// The work-items that a compute unit runs at once. Unlike `is_gpu`, tuning cannot change it.
    pub simultaneous_items: usize,
}

impl Hardware {
    pub fn of(device: &Device) -> Result<Self> {
        let asked =
            choice("CLTENSOR_PLAN_FOR", "`cpu` or `gpu`", &[("cpu", false), ("gpu", true)])?;
        Self::of_kind(device, asked.unwrap_or(device.kind() != DeviceKind::Cpu))
    }

    /// The limits of a device, with the constants that suit a GPU or a CPU.
    fn of_kind(device: &Device, is_gpu: bool) -> Result<Self> {
        let units = device.compute_units().max(1);
        let base = if is_gpu { Self::gpu(units) } else { Self::cpu(units) };
        let has_ptx = !switch("CLTENSOR_PORTABLE")? && device.has_ampere_instructions();
        // A driver may keep some local memory for itself. NVIDIA's does not count that.
        let local_bytes = device.local_memory_size() / 4 * if has_ptx { 4 } else { 3 };
        let temporary_bytes = device.max_buffer_size().min(device.global_memory_size() / 16);
        Ok(Self {
            register_lanes: power_of_two_below(device.native_float_lanes()).clamp(4, 16),
            loop_limit: device.loop_limit(),
            does_skipped_reads: device.does_skipped_reads(),
            repeats_reads: device.repeats_reads(),
            local_bytes: local_bytes.min(base.local_bytes as u64) as usize,
            temporary_bytes: temporary_bytes.min(base.temporary_bytes as u64) as usize,
            has_ptx,
            may_have_watchdog: device.may_have_watchdog(),
            simultaneous_items: if device.kind() == DeviceKind::Cpu { 1 } else { WARP },
            ..base.with_group_at_most(device.max_work_group_size())
        })
    }

    pub fn gpu(compute_units: usize) -> Self {
        Self {
            is_gpu: true,
            group: MAX_GROUP,
            block_bytes: 16,
            min_items: 256 * compute_units,
            busy_items: 4096 * compute_units,
            enough_items: 768 * compute_units,
            small_work: 16384.0 * compute_units as f64,
            launch_work: 2097152.0 * compute_units as f64,
            max_remainder: 0.125,
            local_bytes: 48 << 10,
            simultaneous_items: WARP,
            ..Self::cpu(compute_units)
        }
    }

    /// The constants that suit a CPU. Its work-groups always have one work-item, because PoCL
    /// compiles a kernel again for each size of work-group.
    pub fn cpu(compute_units: usize) -> Self {
        Self {
            is_gpu: false,
            compute_units,
            group: 1,
            register_lanes: 16,
            block_bytes: 64,
            min_items: 4 * compute_units,
            busy_items: 4 * compute_units,
            enough_items: 2 * compute_units,
            small_work: 262144.0,
            launch_work: 0.0,
            max_remainder: 0.5,
            max_steps: 4096,
            loop_limit: None,
            does_skipped_reads: false,
            repeats_reads: false,
            local_bytes: 640 << 10,
            temporary_bytes: 1 << 30,
            has_ptx: false,
            may_have_watchdog: false,
            simultaneous_items: 1,
        }
    }

    /// The hardware description to plan one call with, after a tuner's overrides in `choices`. The
    /// first override is whether to plan a GPU as a CPU, or the reverse.
    pub fn chosen(self, device: &Device, choices: &Choices) -> Result<Self> {
        let mut chosen =
            if choices.flag(false) { Self::of_kind(device, !self.is_gpu)? } else { self };
        if choices.flag(false) {
            // Even a small job gets blocks, and those grow until few work-items are left.
            (chosen.small_work, chosen.min_items) = (0.0, chosen.min_items.div_ceil(4));
        }
        chosen.block_bytes = choices.pick(chosen.block_bytes, &[32, 16, 64, 8]);
        chosen.busy_items =
            choices.pick(chosen.busy_items, &[4 * chosen.busy_items, chosen.enough_items]);
        Ok(chosen.with_group_at_most(choices.pick(MAX_GROUP, &[64, 128, 32])))
    }

    pub fn with_group_at_most(self, limit: usize) -> Self {
        Self { group: self.group.min(power_of_two_below(limit)), ..self }
    }
}

/// The greatest power of two that is not above `value`, or 1.
pub(in crate::compute) fn power_of_two_below(value: usize) -> usize {
    1 << value.max(1).ilog2()
}

/// The powers of two from the one at or below `first` down to 1, for finding the largest size that
/// fits.
pub(in crate::compute) fn halvings(first: usize) -> impl Iterator<Item = usize> {
    (0..=first.max(1).ilog2()).rev().map(|exponent| 1 << exponent)
}
