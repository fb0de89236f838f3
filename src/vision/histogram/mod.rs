//! Counting values into a distribution.

use super::elements::Sample;
use super::tuning::Tuning;
use crate::element::Element;
use crate::error::{Result, check_limit};
use crate::kernel::{Launch, Local};
use crate::kinds::{Distribution1D, SubTensor};
use crate::object::ClObject;
use cltensor_macros::cl_program;

/// The local memory that a work-group may count in.
const MAX_LOCAL_BYTES: u64 = 32 << 10;
/// What a work-item reads at once: a `uint4`.
const CHUNK_BYTES: usize = 16;
/// A work-group with fewer bytes than this spends its time on its counters.
const MIN_GROUP_BYTES: usize = 16 << 10;
const GROUPS_PER_COMPUTE_UNIT: usize = 4;

/// A value's bin is `(value - offset) * bins / range`. That ratio is `whole + fraction / 2^64`,
/// rounded up, which is exact for 32-bit distances and needs no division.
#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Binning {
    whole: u64,
    fraction: u64,
    offset: i32,
    range: u32,
}

cl_program! {
    struct Kernels = "src/vision/histogram/kernels.cl" {
        define: [SAMPLE = "uchar", ALONE = 0],
        structs: [Binning],
    }
}

/// Replaces the counts in `bins` with those of `image`, which may have any rank.
///
/// A value goes to the bin that [`Distribution1D::bin_of`] gives, and one outside the range is
/// ignored. The work is queued on the image's scheduler, and reading `bins` waits for it.
///
/// ```
/// use cltensor::{Distribution1D, Tensor, vision};
///
/// let depths = Tensor::<i16, 1>::from_slice([5], &[-300, -100, -1, 0, 100])?;
/// let mut bins = Distribution1D::new(2, -100, 200)?;
/// vision::histogram(&depths, &mut bins)?;
/// assert_eq!(bins.to_vec()?, [2, 1]);
/// # Ok::<(), cltensor::Error>(())
/// ```
///
/// # Errors
///
/// If the two are on different contexts, or the image has more elements than a `u32` can count.
/// The old counts are then kept.
pub fn histogram<T: Sample, const N: usize>(
    image: &(impl ClObject<N, Element = T> + ?Sized),
    bins: &mut Distribution1D,
) -> Result<()> {
    let image = SubTensor::from(image);
    image.scheduler().check_context_of("the distribution", bins.scheduler())?;
    check_limit("the number of elements", image.num_elements(), u32::MAX as usize)?;
    let (image, mut shape) = (image.cast::<u8>()?, [1; 6]);
    if image.is_contiguous() {
        // One long row is the quickest to read.
        shape[5] = image.num_elements();
    } else {
        shape[6 - N..].copy_from_slice(&image.shape());
    }
    let bytes = image.reshape(shape)?;
    count::<T>(&bytes, bins, Tuning::of(bytes.scheduler()))
}

/// `image` has the bytes of fewer than 2³² elements of `T`.
fn count<T: Sample>(
    image: &SubTensor<'_, u8, 6>,
    bins: &mut Distribution1D,
    tuning: Tuning,
) -> Result<()> {
    let scheduler = image.scheduler();
    let options = format!("-D SAMPLE={} -D ALONE={}", T::C_NAME, u8::from(tuning.group_size == 1),);
    let kernels = Kernels::with_options(scheduler, &options)?;
    bins.clear()?;
    if image.num_elements() == 0 {
        return Ok(());
    }

    let (offset, range) = (bins.offset(), bins.range());
    let ratio = ((bins.num_elements() as u128) << 64).div_ceil(range.into());
    let binning = Binning { whole: (ratio >> 64) as u64, fraction: ratio as u64, offset, range };

    let device = scheduler.device();
    let (slots, copies) =
        slots_and_copies::<T>(bins.num_elements(), device.local_memory_size(), tuning);
    let counters = Local::new((slots * copies).max(1));
    let items = tuning.group_size_for(kernels.program(), "count_values")?;
    let launch = launch(image.shape(), items, GROUPS_PER_COMPUTE_UNIT * device.compute_units());
    // SAFETY: it reads only inside the rows of an image that is not empty, which are aligned for
    // `T`, and writes only the bins that there are. `counters` has every copy of every slot; bytes
    // always have slots, as OpenCL gives every device 1 KiB of local memory.
    unsafe {
        kernels.count_values(launch, image, binning, counters, slots as u32, copies as u32, bins)
    }?;
    Ok(())
}

/// How many slots a work-group counts in, and how many counters each has. With none, it counts
/// straight into the bins.
fn slots_and_copies<T>(num_bins: usize, local_bytes: u64, tuning: Tuning) -> (usize, usize) {
    // Drivers keep some local memory for themselves, such as for a kernel's arguments.
    let room = (local_bytes / 4 * 3).min(MAX_LOCAL_BYTES) as usize / size_of::<u32>();
    let (slots, least_copies) = if size_of::<T>() == 1 { (256, 1) } else { (num_bins, 0) };
    let copies = (room / slots).clamp(least_copies, tuning.copies);
    copies.checked_ilog2().map_or((0, 0), |log| (slots, 1 << log))
}

/// Work-groups of `items`, shared out over planes, rows and stretches of a row.
fn launch([outer @ .., rows, bytes]: [usize; 6], items: usize, max_groups: usize) -> Launch {
    let width = bytes.div_ceil(CHUNK_BYTES).next_power_of_two().min(items);
    let height = items / width;

    let planes: usize = outer.iter().product();
    let groups = (planes * rows * bytes).div_ceil(MIN_GROUP_BYTES).min(max_groups);
    let deep = planes.min(groups);
    let down = rows.div_ceil(height).min(groups / deep);
    let across = groups / (deep * down);
    Launch::new([deep, down * height, across * width]).work_group([1, height, width])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::Tensor;

    /// Otherwise only a GPU would run a GPU's tuning.
    #[test]
    fn every_tuning_counts_alike() -> Result<()> {
        let values: Vec<_> = (0..9000).map(|index: u32| (index * index / 7) as i16).collect();
        let tensor = Tensor::<i16, 6>::from_slice([1, 1, 1, 2, 3, 1500], &values)?;
        for width in [1499, 21] {
            let image = tensor.sub_tensor([0, 0, 0, 0, 0, 1], [1, 1, 1, 2, 3, width])?;
            check(&image, 100)?;
            check(&image, 9000)?;
            check(&image.cast::<u8>()?, 9000)?;
        }
        Ok(())
    }

    #[test]
    fn counters_leave_room_in_a_minimal_local_memory() {
        let minimal = 32 << 10;
        assert_eq!(slots_and_copies::<u8>(256, minimal, Tuning::GPU), (256, 16));
        assert_eq!(slots_and_copies::<u16>(4096, minimal, Tuning::GPU), (4096, 1));
        assert_eq!(slots_and_copies::<u16>(8192, minimal, Tuning::GPU), (0, 0));
        assert_eq!(slots_and_copies::<u8>(256, 48 << 10, Tuning::GPU), (256, 32));
    }

    fn check<T: Sample + Into<i64>>(image: &SubTensor<'_, T, 6>, num_bins: usize) -> Result<()> {
        let mut bins = Distribution1D::new(num_bins, -5000, 20_000)?;
        let mut expected = vec![0; num_bins];
        image
            .to_vec()?
            .into_iter()
            .filter_map(|value| bins.bin_of(value))
            .for_each(|bin| expected[bin] += 1);
        for tuning in [Tuning::CPU, Tuning::GPU] {
            count::<T>(&image.cast()?, &mut bins, tuning)?;
            assert_eq!(bins.to_vec()?, expected);
        }
        Ok(())
    }
}
