//! Counting values into a distribution.

use super::elements::Sample;
use crate::compute::{self, Expr, Index};
use crate::error::{Result, check_limit};
use crate::kinds::{Distribution1D, SubTensor};
use crate::object::ClObject;

/// Replaces the counts in `bins` with those of `image`, which may have any rank.
///
/// A value goes to the bin that [`Distribution1D::bin_of`] gives, and one outside the range is
/// ignored. The work is queued after the image's earlier work, and reading `bins` waits for it.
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
    let binning = Binning::of(bins);
    bins.clear()?;
    compute::accumulate(bins, image.shape(), &image, |index, image| {
        ([binning.bin_of(T::widened(image.at(index)))], 1.into())
    })
}

/// Finds a value's bin, `(value - offset) * bins / range`. The ratio `bins / range` is kept in
/// units of 2⁻⁶⁴, rounded up, which is exact for 32-bit distances and needs no division.
struct Binning {
    offset: i64,
    range: i64,
    ratio: u128,
}

impl Binning {
    fn of(bins: &Distribution1D) -> Self {
        let ratio = ((bins.num_elements() as u128) << 64).div_ceil(bins.range().into());
        Self { offset: bins.offset().into(), range: bins.range().into(), ratio }
    }

    /// The bin of `value`, or -1 for a value outside the range.
    fn bin_of(&self, value: Index) -> Index {
        let above = value - self.offset;
        let distance = above.cast::<u32>().cast::<u64>();
        let [whole, high, low] =
            [self.ratio >> 64, self.ratio >> 32 & 0xffff_ffff, self.ratio & 0xffff_ffff]
                .map(|part| -> Expr<u64> { distance * part as u64 });
        let bin = whole.wrapping_add((high + (low >> 32)) >> 32);
        (above.ge(0) & above.lt(self.range)).select(bin.cast::<i64>(), -1)
    }
}
