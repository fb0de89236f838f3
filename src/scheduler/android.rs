//! Finding OpenCL on Android.
//!
//! Phones have `libOpenCL.so`. opencl3 opens `libOpenCL.so.1`, and takes another name only from an
//! environment variable, so that variable is added here.

use std::ffi::{CStr, c_char};
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{env, ptr};

const VARIABLE: &str = "OPENCL_DYLIB_PATH";
const DEFINITION: &CStr = c"OPENCL_DYLIB_PATH=libOpenCL.so";

unsafe extern "C" {
    /// The C library's array of definitions, which ends with a null pointer.
    static mut environ: *mut *const c_char;
}

/// Must come before the first OpenCL call. A user's own choice of library stands.
pub(super) fn name_the_library() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        if env::var_os(VARIABLE).is_none() {
            add_to_environment(DEFINITION);
        }
    });
}

/// `env::set_var` may free the array while another thread reads it, and an app always has other
/// threads. This swaps in a longer copy instead, as POSIX allows, and frees neither.
fn add_to_environment(definition: &'static CStr) {
    // SAFETY: `environ` is an aligned pointer that lives as long as the process. Whoever else
    // changes the environment must ensure that no other thread is using it.
    let environment = unsafe { AtomicPtr::from_ptr(&raw mut environ) };
    let old = environment.load(Ordering::Acquire);
    let mut definitions = vec![definition.as_ptr()];
    if !old.is_null() {
        // SAFETY: the array is read only as far as the null pointer that ends it.
        let entries = (0..).map(|index| unsafe { *old.add(index) });
        definitions.extend(entries.take_while(|entry| !entry.is_null()));
    }
    definitions.push(ptr::null());
    environment.store(definitions.leak().as_mut_ptr(), Ordering::Release);
}

/// Linux stands in for a phone: its C library has the same `environ`.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;
    use std::path::Path;

    use cltensor_layer::Isolated;

    use super::*;
    use crate::scheduler::Device;

    /// The files of this process whose names start with `libOpenCL.so`.
    fn loaded_libraries() -> Vec<String> {
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        let paths = maps.lines().filter_map(|line| line.find('/').map(|start| &line[start..]));
        let mut paths: Vec<_> = paths.filter(|path| path.contains("/libOpenCL.so")).collect();
        paths.dedup();
        paths.into_iter().map(String::from).collect()
    }

    #[test]
    fn a_library_with_no_version_in_its_name_is_opened() {
        let folder = tempfile::tempdir().unwrap();
        // In the new process this is the folder that the first one made.
        let search_path = env::var_os("PHONE_LIBRARIES").unwrap_or_else(|| {
            Device::all().unwrap();
            fs::copy(&loaded_libraries()[0], folder.path().join("libOpenCL.so")).unwrap();
            folder.path().into()
        });
        let phone = Isolated::test().without(VARIABLE).env("PHONE_LIBRARIES", &search_path);
        phone.env("LD_LIBRARY_PATH", &search_path).passes(|| {
            let others = env::vars_os().count();
            name_the_library();
            assert_eq!(env::vars_os().count(), others + 1);
            Device::all().unwrap();
            let copy = Path::new(&search_path).join("libOpenCL.so");
            assert!(loaded_libraries().iter().any(|library| Path::new(library) == copy));
        });
    }

    #[test]
    fn a_users_own_library_stands() {
        Isolated::test().env(VARIABLE, "libGLES_mali.so").passes(|| {
            name_the_library();
            assert_eq!(env::var(VARIABLE).unwrap(), "libGLES_mali.so");
        });
    }
}
