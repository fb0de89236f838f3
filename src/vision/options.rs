//! How a detector searches.

use super::refusals::parameter;
use crate::error::Result;

/// How a [`Detector`](super::Detector) searches an image.
///
/// ```
/// use cltensor::vision::DetectOptions;
///
/// let every_hit = DetectOptions::default().with_threshold(-0.5)?.with_group_threshold(0);
/// assert_eq!(every_hit.scale(), 1.05);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DetectOptions {
    threshold: f32,
    scale: f64,
    group_threshold: usize,
    stride: [usize; 2],
    padding: [usize; 2],
}

impl Default for DetectOptions {
    fn default() -> Self {
        Self { threshold: 0.0, scale: 1.05, group_threshold: 2, stride: [8, 8], padding: [0, 0] }
    }
}

impl DetectOptions {
    /// The least score that makes a window a hit. The default is 0.
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// The ratio of each scale to the one before. At most the model's
    /// [`max_levels`](crate::HogInfo::max_levels) scales are searched. The default is 1.05, and 1
    /// searches only the image as it is.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The number of similar hits that a box must exceed to be reported. The default is 2, and 0
    /// gives every hit ungrouped.
    pub fn group_threshold(&self) -> usize {
        self.group_threshold
    }

    /// The step from one window to the next, down and across. The default is `[8, 8]`.
    pub fn stride(&self) -> [usize; 2] {
        self.stride
    }

    /// How far windows may reach past the image, above and below, and left and right. The default
    /// is `[0, 0]`.
    ///
    /// Padding is measured in the pixels of each scaled image, and is filled by mirroring that
    /// image. As in OpenCV, it is rounded up to a multiple of the greatest common divisor of the
    /// window [`stride`](Self::stride) and the model's block stride.
    pub fn padding(&self) -> [usize; 2] {
        self.padding
    }

    /// Sets the [`threshold`](Self::threshold). NaN is an error.
    pub fn with_threshold(self, threshold: f32) -> Result<Self> {
        if threshold.is_nan() {
            return Err(parameter("threshold", threshold, "a number"));
        }
        Ok(Self { threshold, ..self })
    }

    /// Sets the [`scale`](Self::scale), which must be finite and at least 1.
    pub fn with_scale(self, scale: f64) -> Result<Self> {
        if !(1.0..f64::INFINITY).contains(&scale) {
            return Err(parameter("scale", scale, "finite and at least 1"));
        }
        Ok(Self { scale, ..self })
    }

    /// Sets the [`group_threshold`](Self::group_threshold).
    #[must_use]
    pub fn with_group_threshold(self, group_threshold: usize) -> Self {
        Self { group_threshold, ..self }
    }

    /// Sets the [`stride`](Self::stride). A step of 0 is an error.
    pub fn with_stride(self, stride: [usize; 2]) -> Result<Self> {
        if stride.contains(&0) {
            return Err(parameter("stride", stride, "at least 1 on each axis"));
        }
        Ok(Self { stride, ..self })
    }

    /// Sets the [`padding`](Self::padding).
    #[must_use]
    pub fn with_padding(self, padding: [usize; 2]) -> Self {
        Self { padding, ..self }
    }
}
