//! The macros that exist before a program's first line.

/// What is known about a macro that the program has not defined.
#[derive(Clone, Copy, PartialEq)]
pub enum Predefined {
    Never,
    /// Every driver, or cltensor's header, defines the macro. Its value is not known.
    Always,
    Sometimes,
}

/// Macro definitions that parsing kernels' signatures needs, and that mean the same on every
/// device.
pub const PRELUDE: &str = "\
#define _Pragma(text)
#define kernel_exec(size, type) __kernel
#define __kernel_exec(size, type) __kernel
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffff
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xffffffffffffffffUL
";

/// Substitute definitions of the C macros `PART` and `PARAM` that leave a marker for
/// `Selection::read`. As in the library's own definitions, the second argument is pasted, so that
/// no macro replaces it.
pub const KINDS_PRELUDE: &str = "\
#define PART(kind, name) cltensor_part(kind, cltensor_##name)
#define PARAM(kind, name) cltensor_param(kind, cltensor_##name)
";

pub fn predefined(name: &str) -> Predefined {
    let numbered = |prefix| {
        let rank = name.strip_prefix(prefix);
        matches!(rank, Some("1" | "2" | "3" | "4" | "5" | "6"))
    };
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|it| name.starts_with(it));
    if numbered("TENSOR") || numbered("AT") || ALWAYS.contains(&name) {
        Predefined::Always
    } else if starts_with_any(OTHER_LANGUAGES) || names_an_element(name) {
        Predefined::Never
    } else if starts_with_any(RESERVED) || is_constant(name) {
        Predefined::Sometimes
    } else {
        Predefined::Never
    }
}

/// Whether `name` is like `CLTENSOR_T_f16`, which only a generic program's own definitions set. The
/// macros of cltensor's header have no lowercase letters.
fn names_an_element(name: &str) -> bool {
    name.strip_prefix("CLTENSOR_").is_some_and(|rest| rest.contains(char::is_lowercase))
}

/// Whether `name` is a mathematical constant or a limit of a floating-point type.
fn is_constant(name: &str) -> bool {
    match name.split_once('_') {
        Some(("M", constant)) => {
            let bare = constant.strip_suffix("_F").or(constant.strip_suffix("_H"));
            MATHEMATICAL.contains(&bare.unwrap_or(constant))
        }
        Some(("FLT" | "DBL" | "HALF", limit)) => FLOAT_LIMITS.contains(&limit),
        _ => false,
    }
}

#[rustfmt::skip]
const ALWAYS: &[&str] = &[
    "EXTENT", "STRIDE_IN_BYTES", "TENSOR_ARG",
    "__OPENCL_VERSION__", "__OPENCL_C_VERSION__", "__FILE__", "__LINE__",
    "MAXFLOAT", "HUGE_VALF", "INFINITY", "NAN",
];

/// Prefixes of the macros that other languages' compilers define. Files shared with those languages
/// test them.
#[rustfmt::skip]
const OTHER_LANGUAGES: &[&str] = &[
    "__cplusplus", "__cpp_", "__OBJC", "__CUDA", "__NVCC", "__HIP", "__METAL", "__SYCL", "__HLSL",
    "__SLANG",
];

/// Prefixes of the macros that drivers and cltensor's header may define.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "__", "cl_", "cles_", "CL_VERSION_", "CL_DEVICE_", "CLK_", "CLTENSOR_", "FP_FAST_", "FP_ILOGB",
    "POCL_", "_WIN", "_MSC_", "_LP64", "_ILP32", "HUGE_VAL", "NULL",
];

#[rustfmt::skip]
const MATHEMATICAL: &[&str] = &[
    "E", "LOG2E", "LOG10E", "LN2", "LN10", "PI", "PI_2", "PI_4", "1_PI", "2_PI", "2_SQRTPI",
    "SQRT2", "SQRT1_2",
];

#[rustfmt::skip]
const FLOAT_LIMITS: &[&str] = &[
    "DIG", "MANT_DIG", "MAX_10_EXP", "MAX_EXP", "MIN_10_EXP", "MIN_EXP", "RADIX", "MAX", "MIN",
    "EPSILON",
];
