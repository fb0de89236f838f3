//! All that the outcome of a compilation depends on.

use std::env;

use nanoserde::SerBin;
use opencl3::device::{self as cl, get_device_data};
use opencl3::platform::platform::{CL_PLATFORM_VERSION, get_platform_data};

use crate::build::input::Input;
use crate::scheduler::Device;

/// The version that every key includes. Its last number must change with the format of an entry or
/// of the metadata in it.
const VERSION: &str = concat!("cltensor ", env!("CARGO_PKG_VERSION"), ", form 3");

/// The environment variables that change what a driver's compiler makes.
const BUILD_VARIABLES: [&str; 13] = [
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "CLOVER_EXTRA_BUILD_OPTIONS",
    "CL_CONFIG_CPU_TARGET_ARCH",
    "CL_CONFIG_CPU_VECTORIZER_MODE",
    "CL_CONFIG_USE_VECTORIZER",
    "OCLGRIND_BUILD_OPTIONS",
    "POCL_EXTRA_BUILD_FLAGS",
    "POCL_KERNELLIB_NAME",
    "POCL_KERNEL_CACHE",
    "POCL_LLVM_CPU_NAME",
    "POCL_WORK_GROUP_METHOD",
    "RUSTICL_FEATURES",
];

/// The `clGetDeviceInfo` queries whose answers go into a cache key: what tells devices and drivers
/// apart, and the limits that cached kernel descriptions depend on.
const DEVICE_QUERIES: [cl::cl_device_info; 8] = [
    cl::CL_DEVICE_NAME,
    cl::CL_DEVICE_VENDOR,
    cl::CL_DEVICE_VERSION,
    cl::CL_DRIVER_VERSION,
    cl::CL_DEVICE_EXTENSIONS,
    cl::CL_DEVICE_MAX_WORK_GROUP_SIZE,
    cl::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
    cl::CL_DEVICE_LOCAL_MEM_SIZE,
];

/// What a cache entry is for, which decides the type of metadata that it stores.
#[derive(Clone, Copy)]
pub(in crate::build) enum Purpose {
    Program,
    Probe,
    Note,
}

/// The cache key of a compilation, or `None` if the outcome depends on more than a key can hold. No
/// key is a prefix of another.
pub(super) fn key(device: &Device, input: &Input<'_>, purpose: Purpose) -> Option<Vec<u8>> {
    let variables = BUILD_VARIABLES.map(|name| env::var_os(name).unwrap_or_default());
    let options = variables.iter().map(|value| value.to_str());
    let options: Vec<_> = options.chain([input.options().to_str().ok()]).collect::<Option<_>>()?;
    if reads_files_or_clock(input.source()) || options.iter().copied().any(option_reads_more) {
        return None;
    }
    let mut key = vec![purpose as u8];
    let mut add = |part: &[u8]| {
        part.len().ser_bin(&mut key);
        key.extend_from_slice(part);
    };
    for text in [VERSION, device.platform_name(), input.source()].into_iter().chain(options) {
        add(text.as_bytes());
    }
    for query in DEVICE_QUERIES {
        add(&get_device_data(device.id(), query).ok()?);
    }
    // Apple's driver keeps one version through every update, and dates only its platform.
    add(&get_platform_data(device.platform_id(), CL_PLATFORM_VERSION).ok()?);
    Some(key)
}

/// Whether a source may include a file or use the date or time. It errs on the side of true, as it
/// does not tell code from comments and strings.
fn reads_files_or_clock(source: &str) -> bool {
    const WORDS: [&str; 5] =
        ["__has_include", "__has_embed", "__DATE__", "__TIME__", "__TIMESTAMP__"];
    const DIRECTIVES: [&str; 3] = ["include", "import", "embed"];

    let source = with_lines_joined(source);
    let after_hashes = ["#", "%:", "??="].into_iter().flat_map(|hash| source.split(hash).skip(1));
    let mut directives = after_hashes.map(str::trim_start);
    WORDS.iter().any(|word| source.contains(word))
        // A comment may hide the directive's name.
        || directives.any(|rest| DIRECTIVES.iter().chain(&["/*"]).any(|it| rest.starts_with(it)))
}

/// Removes each backslash that ends a line, with the line break.
fn with_lines_joined(source: &str) -> String {
    let lines = source.split_inclusive(['\n', '\r']).filter(|line| *line != "\n");
    let joined = lines.map(|line| {
        let text = line.trim_end();
        text.strip_suffix('\\').or_else(|| text.strip_suffix("??/")).unwrap_or(line)
    });
    joined.collect()
}

/// Whether options name a file to read, as `-include`, `-imacros` and `@file` do, or the clock.
fn option_reads_more(options: &str) -> bool {
    let names_a_file = |word: &str| ["-i", "--i", "@"].iter().any(|start| word.starts_with(start));
    reads_files_or_clock(options) || options.split([' ', '\t', '\n', '"', ',']).any(names_a_file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_file_or_the_clock_is_found() {
        for source in [
            "#include \"a.h\"",
            "int a;\r\n  #\tinclude_next <a.h>",
            "#inc\\\nlude <a.h>",
            "#inc\\ \r\nlude <a.h>",
            "??=inc??/\nlude <a.h>",
            "%:import <a.h>",
            "# /* # */ include <a.h>",
            "#if __has_include(<a.h>)",
            "constant char when[] = __TIME__;",
        ] {
            assert!(reads_files_or_clock(source), "{source}");
        }
        assert!(!reads_files_or_clock("// Sums include the border.\n#define included a##b"));
    }

    #[test]
    fn options_that_name_a_file_or_the_clock_are_found() {
        for options in ["-include a.h", "-w --include=a.h", "-imacros a.h", "@a", "-DT=__DATE__"] {
            assert!(option_reads_more(options), "{options}");
        }
        assert!(!option_reads_more("-cl-kernel-arg-info -I include -DN=n-i"));
    }
}
