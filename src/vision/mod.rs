//! Histograms, HOG descriptors and a multi-scale detector, on the device.

mod opencv;

pub use opencv::{ModelError, ModelProblem};
