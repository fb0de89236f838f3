//! Compiles the kernels' host code as part of another crate, where only the public API exists.

#![expect(dead_code, reason = "it is here to be compiled")]

use cltensor::*;

#[path = "../src/vision"]
mod vision {
    mod detector;
    mod elements;
    mod group;
    mod histogram;
    mod hog;
    mod options;
    mod tuning;

    /// Another crate would have an error type of its own.
    mod refusals {
        use cltensor::{Error, Result, Scheduler};

        pub fn parameter(name: &str, _: impl Sized, allowed: &str) -> Error {
            panic!("the {name} must be {allowed}")
        }

        pub fn check_limit(what: &str, found: usize, limit: usize) -> Result<()> {
            assert!(found <= limit, "{what}");
            Ok(())
        }

        pub fn check_context(what: &str, its: &Scheduler, ours: &Scheduler) -> Result<()> {
            assert!(its.shares_context_with(ours), "{what}");
            Ok(())
        }
    }

    use detector::Detection;
    use elements::{Pixel, Sample};
    use options::DetectOptions;
}
