//! The HOG model.

use crate::kinds::HogInfo;
use cltensor_macros::cl_object;

cl_object! {
    /// A linear classifier over histograms of oriented gradients: the weights, then the bias.
    ///
    /// ```
    /// use cltensor::{Hog, HogInfo};
    ///
    /// let mut hog = Hog::new(HogInfo::new([8, 8], [16, 16], [128, 64], [8, 8], 9)?)?;
    /// assert_eq!(hog.shape(), [3781]);
    /// *hog.map::<f32>()?.last_mut().unwrap() = -6.5;
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub struct Hog(
        /// The descriptor that the weights are for.
        pub info: HogInfo,
    ) {
        element: f32,
        size: info.descriptor_size(),
    }
}
