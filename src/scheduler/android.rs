//! Finding OpenCL on Android.
//!
//! Phones have `libOpenCL.so`, or a vendor's own library. opencl3 opens `libOpenCL.so.1`, and takes
//! other names only from an environment variable, so that variable is added here.

use std::ffi::{CStr, c_char};
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{env, mem, ptr};

use libloading::Library;

const VARIABLE: &str = "OPENCL_DYLIB_PATH";

/// The environment variable, as `NAME=value`, that lists Android's OpenCL libraries. The first of
/// them that opens is used.
const DEFINITION: &CStr =
    c"OPENCL_DYLIB_PATH=libOpenCL.so;libGLES_mali.so;libmali.so;libOpenCL-pixel.so";

unsafe extern "C" {
    /// The C library's array of environment variables, each as `NAME=value`, which ends with a null
    /// pointer.
    static mut environ: *mut *const c_char;
}

/// Tells opencl3 the names of Android's OpenCL libraries, unless the user has chosen one. It must
/// be called before the first OpenCL call.
pub(super) fn name_the_library() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        if env::var_os(VARIABLE).is_none() {
            add_to_environment(DEFINITION);
        }
        enable_first_library(&env::var(VARIABLE).unwrap_or_default());
    });
}

/// Opens the first of the libraries in `names` that it can, and calls its `enableOpenCL` if it has
/// one. A Pixel's library does nothing until then.
fn enable_first_library(names: &str) {
    // SAFETY: opencl3 is about to open the same library, and so to run its initialisers.
    let open = |name| unsafe { Library::new(name) }.ok();
    let Some(library) = names.split(';').find_map(open) else { return };
    // SAFETY: the function of that name takes nothing and returns nothing.
    if let Ok(enable) = unsafe { library.get::<extern "C" fn()>("enableOpenCL") } {
        enable();
    }
    // Closing the library would undo `enableOpenCL`.
    mem::forget(library);
}

/// Adds a variable, given as `NAME=value`, to the process's environment. `env::set_var` may free
/// the C library's `environ` array while another thread reads it, and an app always has other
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
    use std::path::{Path, PathBuf};
    use std::process::Command;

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

    /// Runs `body` in a process that finds a library called `name`, which `make` writes.
    fn on_phone(name: &str, make: impl FnOnce(&Path), body: impl FnOnce(&Path)) {
        let folder = tempfile::tempdir().unwrap();
        // In the new process this is the library that the first one made.
        let library = env::var_os("PHONE_LIBRARY").map(PathBuf::from).unwrap_or_else(|| {
            make(&folder.path().join(name));
            folder.path().join(name)
        });
        let mut search_path = vec![library.parent().unwrap().to_owned()];
        search_path.extend(env::var_os("LD_LIBRARY_PATH").iter().flat_map(env::split_paths));
        let phone = Isolated::test().without(VARIABLE).env("PHONE_LIBRARY", &library);
        phone
            .env("LD_LIBRARY_PATH", env::join_paths(search_path).unwrap())
            .passes(|| body(&library));
    }

    fn copy_the_loader(to: &Path) {
        Device::all().unwrap();
        fs::copy(&loaded_libraries()[0], to).unwrap();
    }

    #[test]
    fn a_library_with_no_version_in_its_name_is_opened() {
        on_phone("libOpenCL.so", copy_the_loader, |copy| {
            let others = env::vars_os().count();
            name_the_library();
            assert_eq!(env::vars_os().count(), others + 1);
            Device::all().unwrap();
            assert!(loaded_libraries().iter().any(|library| Path::new(library) == copy));
        });
    }

    #[test]
    fn a_pixels_library_is_enabled_and_stays_open() {
        const SOURCE: &str = "static int calls; void enableOpenCL(void) { calls++; }
            int times_enabled(void) { return calls; }";
        let compile = |to: &Path| {
            let source = to.with_extension("c");
            fs::write(&source, SOURCE).unwrap();
            let mut compiler = Command::new("cc");
            compiler.args(["-shared", "-fPIC", "-o"]).args([to, &source]);
            assert!(compiler.status().unwrap().success());
        };
        on_phone("libOpenCL-pixel.so", compile, |path| {
            enable_first_library("libmissing.so;libOpenCL-pixel.so");
            // SAFETY: the library is the source above.
            let calls = unsafe {
                Library::new(path).unwrap().get::<extern "C" fn() -> i32>("times_enabled").unwrap()(
                )
            };
            assert_eq!(calls, 1);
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
