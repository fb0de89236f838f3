//! The 1-D distribution.

use cltensor_macros::cl_object;

cl_object! {
    /// Counts of the values from `offset` up to `offset + range`, in `num_bins` equal bins.
    ///
    /// Zero bins or zero range is an error.
    ///
    /// ```
    /// let mut bins = cltensor::Distribution1D::new(16, 0, 256)?;
    /// let bin = bins.bin_of(50).unwrap();
    /// bins.map::<u32>()?[bin] += 1;
    /// assert_eq!(bins.to_vec()?[3], 1);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub struct Distribution1D(
        /// The number of bins.
        pub num_bins: usize,
        /// The least value that is counted.
        pub offset: i32,
        /// How many consecutive values are counted.
        pub range: u32,
    ) {
        element: u32,
        size: num_bins,
        require: num_bins > 0 && range > 0,
    }
}

impl Distribution1D {
    /// The index of the bin that counts `value`: `(value - offset) * num_bins / range`. `None` if
    /// `value` is outside the range.
    pub fn bin_of(&self, value: impl Into<i64>) -> Option<usize> {
        let (above, range) =
            (i128::from(value.into()) - i128::from(self.offset), i128::from(self.range));
        (0..range).contains(&above).then(|| (above * self.num_bins as i128 / range) as usize)
    }

    /// How many values share a bin: `range / num_bins`, rounded down.
    pub fn window(&self) -> u32 {
        (u64::from(self.range) / self.num_bins as u64) as u32
    }
}
