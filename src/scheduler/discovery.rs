//! Finding devices, and choosing the default one.

use std::env::consts::OS;

use opencl3::device::{CL_DEVICE_TYPE_ALL, get_device_ids};
use opencl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED;
use opencl3::platform::platform::get_platform_ids;
use parking_lot::Mutex;

use super::device::{Device, DeviceKind};
use super::raw::DriverResult;
use super::variables::variable;
use crate::error::problem::{DeviceProblem, SupportProblem};
use crate::error::{Error, Result};

/// `CL_PLATFORM_NOT_FOUND_KHR`: the loader found no driver.
const NO_PLATFORM: i32 = -1001;

/// What to do about a missing loader, and about a missing driver, on the operating system `os`.
fn remedies(os: &str) -> (&'static str, &'static str) {
    match os {
        "android" => (
            "an app's manifest needs `<uses-native-library android:name=\"libOpenCL.so\" \
             android:required=\"false\" />` in its `<application>`",
            "only the phone's maker can provide a driver",
        ),
        _ => (
            "install one (Debian and Ubuntu: ocl-icd-libopencl1)",
            "install your GPU's OpenCL driver, or one for the CPU such as PoCL (Debian and Ubuntu: \
             pocl-opencl-icd)",
        ),
    }
}

fn no_device(problem: DeviceProblem, reason: String) -> Error {
    Error::NoDevice { problem, reason }
}

impl Device {
    /// Every usable device of every platform, in the drivers' order.
    ///
    /// A platform that fails to answer is passed over. If no device is left, the error says why,
    /// and what to install.
    pub fn all() -> Result<Vec<Self>> {
        // PoCL answers "no device" to threads that ask while it is starting up.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _only_caller = ONE_AT_A_TIME.lock();

        #[cfg(target_os = "android")]
        super::android::name_the_library();
        let (get_a_loader, get_a_driver) = remedies(OS);
        let platforms = match get_platform_ids() {
            Err(DLOPEN_RUNTIME_LOAD_FAILED) => {
                return Err(no_device(
                    DeviceProblem::NoLoader,
                    format!("no OpenCL loader was found: {get_a_loader}, and {get_a_driver}"),
                ));
            }
            Err(NO_PLATFORM) => Vec::new(),
            other => other.called("clGetPlatformIDs")?,
        };
        if platforms.is_empty() {
            return Err(no_device(
                DeviceProblem::NoPlatform,
                format!("no OpenCL platform was found: {get_a_driver}"),
            ));
        }

        let (mut devices, mut problems) = (Vec::new(), String::new());
        for platform in platforms {
            let found = match get_device_ids(platform, CL_DEVICE_TYPE_ALL).called("clGetDeviceIDs")
            {
                Ok(ids) => ids.into_iter().map(Self::query).collect(),
                Err(error) => vec![Err(error)],
            };
            for device in found {
                match device.and_then(Self::usable) {
                    Ok(device) => devices.push(device),
                    Err(error) => problems += &format!(" ({error})"),
                }
            }
        }
        if devices.is_empty() {
            return Err(no_device(
                DeviceProblem::NoneUsable,
                format!("no OpenCL platform has a usable device{problems}: {get_a_driver}"),
            ));
        }
        Ok(devices)
    }

    /// The device that [`Scheduler::get`](crate::Scheduler::get) opens: the best GPU on any
    /// platform, or else any device. One with no compiler or no 64-bit integers cannot run the
    /// library's kernels, and comes after all that can.
    ///
    /// `CLTENSOR_DEVICE` narrows the choice to `gpu`, to `cpu`, or to devices whose name or
    /// platform contains it, in either case. No match is an error that lists the devices.
    pub fn preferred() -> Result<Self> {
        let devices = Self::all()?;
        let wanted = variable("CLTENSOR_DEVICE").unwrap_or_default();
        // Reversed, so that the first of equals wins.
        let matching = devices.iter().rev().filter(|device| device.matches(&wanted));
        matching.max_by_key(|device| device.merit()).cloned().ok_or_else(|| {
            let names: Vec<_> = devices.iter().map(Self::to_string).collect();
            no_device(
                DeviceProblem::NoMatch,
                format!(
                    "CLTENSOR_DEVICE is `{wanted}`, which matches none of these: {}",
                    names.join("; ")
                ),
            )
        })
    }

    fn matches(&self, wanted: &str) -> bool {
        match wanted.to_lowercase().as_str() {
            "gpu" => self.kind() == DeviceKind::Gpu,
            "cpu" => self.kind() == DeviceKind::Cpu,
            part => self.to_string().to_lowercase().contains(part),
        }
    }

    pub(super) fn usable(self) -> Result<Self> {
        match self.defect() {
            None => Ok(self),
            Some(defect) => Err(Error::Unsupported {
                problem: SupportProblem::Device,
                reason: format!("cannot use {self}: {defect}"),
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_android_app_is_told_of_its_manifest_and_of_no_package() {
        let (loader, driver) = remedies("android");
        assert!(loader.contains(r#"<uses-native-library android:name="libOpenCL.so""#));
        assert!(![loader, driver].concat().contains("install"));
    }
}
