//! Tests that steer the strict layer. They need a loader that has layers, so they are ignored
//! except by `scripts/test-strict`.

mod compute;
mod faults;
mod images;
mod pool;
mod scheduler;
#[cfg(feature = "vision")]
mod vision;
mod workloads;

use cltensor::{ClImage, Device, Tensor};
use cltensor_layer::{Isolated, Layer};

use crate::support::assert_refused;

/// A loader says nothing when it cannot load a layer, and the suite would pass without it.
#[test]
#[ignore = "needs the strict layer"]
fn the_layer_is_loaded() {
    let _tensor = Tensor::<u8, 1>::new([1]).unwrap();
    assert!(Layer::connect().calls() > 0);
}

#[test]
#[ignore = "needs the strict layer"]
fn a_broken_platform_does_not_hide_a_good_one() {
    Isolated::test().under_layer("broken-platform").passes(|| {
        let first = opencl3::platform::get_platforms().unwrap()[0];
        assert!(first.name().is_err());
        assert!(!Device::all().unwrap().is_empty());
        assert_eq!(Tensor::from_slice([1], &[7u8]).unwrap().to_vec().unwrap(), [7]);
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn a_platform_with_no_device_says_what_to_install() {
    Isolated::test().under_layer("no-devices").passes(|| {
        assert_refused(Tensor::<u8, 1>::new([1]), &["has a usable device", "pocl-opencl-icd"]);
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn a_device_without_images_says_so() {
    Isolated::test().under_layer("no-images").passes(|| {
        assert_refused(ClImage::<[u8; 4], 2>::new([4, 4]), &["has no images"]);
    });
}
