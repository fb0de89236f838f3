//! Histograms, HOG descriptors and a multi-scale detector, on the device.
//!
//! Everything here is safe, and takes any object or view. The detector works with models trained
//! in OpenCV: see [`Hog::load_opencv`](crate::Hog::load_opencv).
//!
//! ```
//! use cltensor::{Distribution1D, Tensor, vision};
//!
//! let image = Tensor::<u8, 2>::from_slice([2, 3], &[0, 10, 20, 130, 140, 255])?;
//! let mut bins = Distribution1D::new(4, 0, 256)?;
//! vision::histogram(&image, &mut bins)?;
//! assert_eq!(bins.to_vec()?, [3, 0, 2, 1]);
//! # Ok::<(), cltensor::Error>(())
//! ```

mod detection;
mod detector;
mod elements;
mod group;
mod histogram;
mod hog;
mod opencv;
mod options;
mod refusals;
mod tuning;

pub use detection::Detection;
pub use detector::Detector;
pub use elements::{Pixel, Sample};
pub use histogram::histogram;
pub use hog::descriptors;
pub use options::DetectOptions;
