//! The HOG kernels, built for one device, and the shapes of their launches.

use super::axis::CellShares;
use super::pyramid::Row;
use crate::element::Element;
use crate::error::Result;
use crate::kernel::Launch;
use crate::scheduler::Scheduler;
use crate::vision::tuning::Tuning;
use cltensor_macros::cl_program;

/// How many bins one work-item of `sum_blocks` sums.
pub(super) const BINS_AT_ONCE: usize = 3;
/// The widest work-group, in work-items. A wider one would be mostly idle on the small pyramid
/// levels.
const MAX_GROUP_WIDTH: usize = 32;
const KERNELS: [&str; 5] =
    ["resize", "sum_blocks", "normalize_blocks", "find_hits", "gather_descriptors"];

/// A window whose score reached the threshold. `row` numbers the rows of windows of all pyramid
/// levels in one sequence.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub(in crate::vision) struct Hit {
    pub(in crate::vision) row: u32,
    pub(in crate::vision) column: u32,
    pub(in crate::vision) score: f32,
}

cl_program! {
    pub(super) struct Kernels = "src/vision/hog/kernels.cl" {
        define: [LANES = 1, BINS_AT_ONCE = 1],
        structs: [CellShares, Hit, Row],
    }
}

#[derive(Clone)]
pub(in crate::vision) struct Program {
    pub(super) kernels: Kernels,
    pub(super) tuning: Tuning,
    work_group: [usize; 2],
}

impl Program {
    pub(in crate::vision) fn new(scheduler: &Scheduler, tuning: Tuning) -> Result<Self> {
        let options = format!("-D LANES={} -D BINS_AT_ONCE={BINS_AT_ONCE}", tuning.lanes);
        let kernels = Kernels::with_options(scheduler, &options)?;
        let mut items = tuning.group_size;
        for kernel in KERNELS {
            items = items.min(tuning.group_size_for(kernels.program(), kernel)?);
        }
        let width = items.min(MAX_GROUP_WIDTH);
        Ok(Self { kernels, tuning, work_group: [items / width, width] })
    }

    pub(super) fn scheduler(&self) -> &Scheduler {
        self.kernels.program().scheduler()
    }

    /// A launch over `rows` rows of `columns`, with one work-item for every `Tuning::lanes`
    /// columns, rounded up to whole work-groups.
    pub(super) fn launch(&self, rows: usize, columns: usize) -> Launch {
        let ([height, width], runs) = (self.work_group, columns.div_ceil(self.tuning.lanes));
        Launch::new([rows.next_multiple_of(height), runs.next_multiple_of(width)])
            .work_group(self.work_group)
    }
}
