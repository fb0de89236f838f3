//! What a user is told when OpenCL, or the device that was asked for, is not there.

use cltensor::{Device, Tensor};
use cltensor_layer::Isolated;

use crate::support::assert_refused;

#[test]
#[cfg(target_os = "linux")]
fn no_loader_says_what_to_install() {
    // The dynamic linker stops at the first file of the name, and cannot load an empty one.
    let libraries = tempfile::tempdir().unwrap();
    std::fs::write(libraries.path().join("libOpenCL.so.1"), "").unwrap();
    let process = Isolated::test().without("OPENCL_DYLIB_PATH");
    process.env("LD_LIBRARY_PATH", libraries.path()).passes(|| {
        let advice = ["no OpenCL loader", "ocl-icd-libopencl1", "pocl-opencl-icd"];
        assert_refused(Tensor::<u8, 1>::new([1]), &advice);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn no_platform_says_what_to_install() {
    let vendors = tempfile::tempdir().unwrap();
    let process = Isolated::test().without("OCL_ICD_FILENAMES");
    process.env("OCL_ICD_VENDORS", vendors.path()).passes(|| {
        assert_refused(Tensor::<u8, 1>::new([1]), &["no OpenCL platform", "pocl-opencl-icd"]);
    });
}

#[test]
fn a_device_that_is_not_there_lists_those_that_are() {
    Isolated::test().env("CLTENSOR_DEVICE", "abacus").passes(|| {
        let devices = Device::all().unwrap();
        assert_refused(Tensor::<u8, 1>::new([1]), &["`abacus`", devices[0].name()]);
    });
}

#[test]
fn a_transfer_path_that_does_not_exist_lists_those_that_do() {
    Isolated::test().env("CLTENSOR_TRANSFER", "pigeon").passes(|| {
        assert_refused(Tensor::<u8, 1>::new([1]), &["`pigeon`", "`staged` or `in-place`"]);
    });
}
