//! The work-group, vector and batch sizes that suit a type of device.

use crate::error::Result;
use crate::kernel::Program;
use crate::scheduler::{DeviceKind, Scheduler};

/// How the vision kernels divide their work. Any tuning runs on any device, and changes the results
/// only by rounding.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// The most work-items in a work-group: a power of two.
    pub(super) group_size: usize,
    /// How many columns of HOG blocks one work-item computes, as the lanes of a vector.
    pub(super) lanes: usize,
    /// How many floats the pyramid levels that are computed together (a sheet) may fill, unless one
    /// level alone needs more.
    pub(super) sheet_size: usize,
}

impl Tuning {
    /// The tuning for CPUs, where one core runs a whole work-group, and SIMD needs explicit vector
    /// types.
    pub(super) const CPU: Self = Self { group_size: 1, lanes: 8, sheet_size: 1 << 21 };

    /// The tuning for GPUs, where neighbouring work-items are the SIMD lanes, so the kernels use
    /// scalars.
    pub(super) const GPU: Self = Self { group_size: 256, lanes: 1, sheet_size: 1 << 25 };

    pub(super) fn of(scheduler: &Scheduler) -> Self {
        if scheduler.device().kind() == DeviceKind::Cpu { Self::CPU } else { Self::GPU }
    }

    /// The largest power of two up to `group_size` that the kernel allows.
    pub(super) fn group_size_for(&self, program: &Program, kernel: &str) -> Result<usize> {
        Ok(1 << program.kernel(kernel)?.max_work_group_size().clamp(1, self.group_size).ilog2())
    }
}
