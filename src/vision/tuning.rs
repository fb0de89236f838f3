//! The shapes of work that suit a device.

use crate::error::Result;
use crate::kernel::Program;
use crate::scheduler::{DeviceKind, Scheduler};

/// Every tuning gives the same results on every device.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// The most work-items in a work-group: a power of two.
    pub(super) group_size: usize,
    /// How many columns of HOG blocks one work-item takes.
    pub(super) lanes: usize,
    /// How many floats a sheet of HOG levels may fill, unless one level alone needs more.
    pub(super) sheet_size: usize,
}

impl Tuning {
    /// A core runs a work-group alone, and needs its vectors spelled out.
    pub(super) const CPU: Self = Self { group_size: 1, lanes: 8, sheet_size: 1 << 21 };

    /// Work-items are the lanes.
    pub(super) const GPU: Self = Self { group_size: 256, lanes: 1, sheet_size: 1 << 25 };

    pub(super) fn of(scheduler: &Scheduler) -> Self {
        if scheduler.device().kind() == DeviceKind::Cpu { Self::CPU } else { Self::GPU }
    }

    /// The largest power of two up to `group_size` that the kernel allows.
    pub(super) fn group_size_for(&self, program: &Program, kernel: &str) -> Result<usize> {
        Ok(1 << program.kernel(kernel)?.max_work_group_size().clamp(1, self.group_size).ilog2())
    }
}
