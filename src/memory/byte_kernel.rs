//! The host side of `byte_kernel.cl`.

use parking_lot::Mutex;

use super::batch::Batch;
use crate::build::Built;
use crate::error::Result;
use crate::layout::{MAX_RANK, Region};
use crate::scheduler::{Activity, Command, Context, DeviceKind, KernelHandle, MemHandle, Work};

/// The copy and fill kernels by name, each with the size in bytes of the words that it moves.
/// Widest first.
const WORDS: [(&str, usize); 3] = [("move_uint4", 16), ("move_uint", 4), ("move_uchar", 1)];

/// How many words one work-group of the copy and fill kernels moves at a time.
const SEGMENT: usize = 4096;

/// The most work-groups in a launch: enough to fill any device, and few enough for every driver's
/// grid.
const MAX_GROUPS: usize = 1 << 15;

/// The description of a copy or a fill that the kernel takes. It must match `Job` in
/// `byte_kernel.cl`.
#[derive(Default)]
#[repr(C)]
struct Job {
    num_segments: u64,
    segments_per_row: u64,
    row_length: u64,
    period: u64,
    target_offset: u64,
    source_offset: u64,
    rank: u64,
    extent: [u64; MAX_RANK - 1],
    target_stride: [u64; MAX_RANK - 1],
    source_stride: [u64; MAX_RANK - 1],
}

/// A contiguous range of a buffer, in whole `uint4`s, and the value to fill it with.
pub(super) struct WordRange {
    first: usize,
    count: usize,
    word: [u8; Self::WORD],
}

impl WordRange {
    const WORD: usize = 16;

    pub(super) fn of(region: &Region, pattern: &[u8]) -> Option<Self> {
        let fits = region.is_contiguous()
            && (region.offset() | region.len()).is_multiple_of(Self::WORD)
            && Self::WORD.is_multiple_of(pattern.len());
        fits.then(|| Self {
            first: region.offset() / Self::WORD,
            count: region.len() / Self::WORD,
            word: std::array::from_fn(|byte| pattern[byte % pattern.len()]),
        })
    }
}

struct Kernels {
    fill_words: Mutex<KernelHandle>,
    by_word: Vec<Mutex<KernelHandle>>,
    lanes: usize,
}

impl Kernels {
    fn build(context: &Context) -> Result<Self> {
        // A CPU does best with one plain loop; a GPU needs neighbours to touch neighbouring words.
        let device = context.device();
        let lanes =
            if device.kind() == DeviceKind::Cpu { 1 } else { device.max_work_group_size().min(64) };
        let options = format!("-DLANES={lanes} -DSEGMENT={SEGMENT}");
        let mut built = Built::new(context, include_str!("byte_kernel.cl"), &options)?;
        built.note_build(context, Activity::Fill);
        let mut take = |name| built.take_kernel(name).map(|kernel| kernel.handle);
        let by_word = WORDS.iter().map(|(name, _)| take(name)).collect::<Result<_>>()?;
        Ok(Self { fill_words: take("fill_words")?, by_word, lanes })
    }
}

/// The position in `WORDS` of the widest word that every row of `regions` is made of.
fn widest_word(regions: &[&Region]) -> usize {
    let bits = regions.iter().fold(0, |bits, region| {
        region
            .strides()
            .iter()
            .fold(bits | region.offset() | region.row(), |bits, stride| bits | stride)
    });
    WORDS
        .iter()
        .position(|(_, bytes)| bits.is_multiple_of(*bytes))
        .expect("a byte divides anything")
}

impl Batch<'_> {
    /// Copies between two strided regions with a kernel. Their axes must have been merged by
    /// `Region::simplify_together`.
    ///
    /// # Safety
    /// Each region is within its buffer, they are disjoint, and the batch may read the one and
    /// write the other.
    pub(super) unsafe fn copy_by_kernel(
        &mut self,
        (source, from): (&MemHandle, &Region),
        (target, to): (&MemHandle, &Region),
    ) -> Result<Command> {
        let word = widest_word(&[from, to]);
        let words = |bytes: usize| (bytes / WORDS[word].1) as u64;
        let mut job = Job { source_offset: words(from.offset()), ..Job::default() };
        for (slot, &stride) in job.source_stride.iter_mut().zip(from.strides().iter().rev()) {
            *slot = words(stride);
        }
        // SAFETY: the caller's contract, and `job` describes the source.
        unsafe { self.run_job(Activity::Copy.moving(2 * to.len()), word, job, source, target, to) }
    }

    /// Repeats `pattern` along each row of a region.
    ///
    /// # Safety
    /// The region is within the buffer, and the batch may write it.
    pub(super) unsafe fn fill_by_kernel(
        &mut self,
        target: &MemHandle,
        to: &Region,
        pattern: &[u8],
    ) -> Result<Command> {
        let word = widest_word(&[to]);
        let word_size = WORDS[word].1;
        let repeats = word_size >> (pattern.len() | word_size).trailing_zeros();
        let whole_words = pattern.repeat(repeats);
        let source = self.context().create_buffer_from(&whole_words)?;
        let job = Job { period: (whole_words.len() / word_size) as u64, ..Job::default() };
        // SAFETY: the caller's contract, and the source holds `period` words.
        unsafe { self.run_job(Activity::Fill.moving(to.len()), word, job, &source, target, to) }
    }

    /// Fills a contiguous range of `uint4`s with one value.
    ///
    /// # Safety
    /// The range is within the buffer, and the batch may write it.
    pub(super) unsafe fn fill_words(
        &mut self,
        target: &MemHandle,
        range: &WordRange,
    ) -> Result<Command> {
        let context = self.context();
        let kernels = context.attachment(|| Kernels::build(context))?;
        let kernel = kernels.fill_words.lock();
        // SAFETY: the lock is held until the kernel is queued, the arguments are the kernel's
        // four, every buffer is aligned for a `uint4`, and it writes only the range.
        unsafe {
            kernel.set_arg(0, &target.get())?;
            kernel.set_arg(1, &(range.first as u64))?;
            kernel.set_arg(2, &(range.count as u64))?;
            kernel.set_arg(3, &range.word)?;
            // A round number lets the driver choose large work-groups.
            let work = Activity::Fill.moving(range.count * size_of_val(&range.word));
            self.launch(work, &kernel, &[range.count.next_multiple_of(1024)], None)
        }
    }

    /// Completes `job` with the target's region, and launches the kernel that moves words of
    /// `WORDS[word]`.
    ///
    /// # Safety
    /// `job` describes words within `source`, and `to` is a region of `target` that is made of
    /// such words and that the batch may write.
    unsafe fn run_job(
        &mut self,
        work: Work<'_>,
        word: usize,
        mut job: Job,
        source: &MemHandle,
        target: &MemHandle,
        to: &Region,
    ) -> Result<Command> {
        let words = |bytes: usize| bytes / WORDS[word].1;
        let segments_per_row = words(to.row()).div_ceil(SEGMENT);
        let num_segments = segments_per_row * to.num_rows();
        job.num_segments = num_segments as u64;
        job.segments_per_row = segments_per_row as u64;
        job.row_length = words(to.row()) as u64;
        job.target_offset = words(to.offset()) as u64;
        job.rank = to.extents().len() as u64;
        for (axis, (&extent, &stride)) in to.extents().iter().zip(to.strides()).rev().enumerate() {
            (job.extent[axis], job.target_stride[axis]) = (extent as u64, words(stride) as u64);
        }

        let context = self.context();
        let kernels = context.attachment(|| Kernels::build(context))?;
        let kernel = kernels.by_word[word].lock();
        let global = num_segments.min(MAX_GROUPS) * kernels.lanes;
        // SAFETY: the lock is held until the kernel is queued, the arguments are the kernel's
        // three, every buffer is aligned for the widest word, and it touches only the regions.
        unsafe {
            kernel.set_arg(0, &target.get())?;
            kernel.set_arg(1, &source.get())?;
            kernel.set_arg(2, &job)?;
            self.launch(work, &kernel, &[global], Some(&[kernels.lanes]))
        }
    }
}
