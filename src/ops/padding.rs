//! Filling a tensor's padding from its elements.

use crate::compute::{Border, Expr, assign};
use crate::element::Element;
use crate::error::Result;
use crate::kinds::Tensor;
use crate::layout::Padding;

impl<T: Element, const N: usize> Tensor<T, N> {
    /// Fills the padding around the tensor's elements as `border` specifies, for kernels that read
    /// past the edge. The elements stay as they are.
    ///
    /// ```
    /// use cltensor::compute::Border;
    /// use cltensor::{Padding, Tensor, TensorInfo};
    ///
    /// let info = TensorInfo::new([3]).with_padding(Padding::new(0, 1, 0, 2));
    /// let mut row = Tensor::from_slice(info, &[1u8, 2, 3])?;
    /// row.fill_padding(Border::Reflect)?;
    /// assert_eq!(row.to_bytes()?, [3, 2, 1, 2, 3, 2]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn fill_padding(&mut self, border: Border<T>) -> Result<()> {
        let (shape, Padding { top, right, bottom, left, .. }) =
            (self.shape(), self.info().padding());
        if self.size_in_bytes() == 0 {
            return Ok(());
        }
        let (height, width) = (if N > 1 { shape[N - 2] } else { 1 }, shape[N - 1]);
        let planes = shape[..N.saturating_sub(2)].iter().product();
        let padded = self.as_bytes_mut().cast::<T>()?.reshape([
            planes,
            top + height + bottom,
            left + width + right,
        ])?;

        let (above, rest) = padded.into_split_at(1, top)?;
        let (beside, below) = rest.into_split_at(1, height)?;
        let (before, rest) = beside.into_split_at(2, left)?;
        let (inside, after) = rest.into_split_at(2, width)?;
        let [top, left, height, width] = [top, left, height, width].map(|count| count as i64);
        for (mut strip, origin) in [
            (above, [-top, -left]),
            (below, [height, -left]),
            (before, [0, -left]),
            (after, [0, width]),
        ] {
            assign(&mut strip, &inside, |[plane, y, x], inside| {
                // An array is an argument from the start, so all four strips share one build.
                let [first_y, first_x] = Expr::from(origin).channels();
                inside.border(border).at([plane, first_y + y, first_x + x])
            })?;
        }
        Ok(())
    }
}
