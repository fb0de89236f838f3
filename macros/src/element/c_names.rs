//! The OpenCL C names of a Rust struct and its fields. A name that OpenCL C already uses gains a
//! trailing `_`.
//!
//! The lists are exact, not prefixes: a name that drivers accept must stay as it is.

use std::collections::HashSet;

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Fields, Member};

/// The keywords of OpenCL C, which can name neither a struct nor a field.
const KEYWORDS: &str = "auto bool break case char const constant continue default do double else \
    enum extern float for generic global goto half if inline int kernel local long pipe private \
    read_only read_write register restrict return short signed sizeof static struct switch \
    typedef uchar uint ulong uniform union unsigned ushort void volatile while write_only \
    true false vec_step __global __local __constant __private __generic __kernel __read_only \
    __write_only __read_write __attribute__ __typeof__ _Bool _Complex _Atomic \
    image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image2d_depth_t \
    image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t image2d_msaa_depth_t \
    image2d_array_msaa_depth_t image3d_t";

/// Predefined macros, which can name neither a struct nor a field. `is_macro` adds those that
/// follow a pattern, such as `M_PI` and `FLT_MAX`.
const MACROS: &str = "NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF FP_ILOGB0 FP_ILOGBNAN \
    FP_FAST_FMA FP_FAST_FMAF CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX \
    SHRT_MIN USHRT_MAX INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX MAX_WORK_DIM \
    CL_COMPLETE CL_RUNNING CL_SUBMITTED CL_QUEUED CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE \
    CLK_IMAGE_MEM_FENCE CLK_ADDRESS_NONE CLK_ADDRESS_CLAMP CLK_ADDRESS_CLAMP_TO_EDGE \
    CLK_ADDRESS_REPEAT CLK_ADDRESS_MIRRORED_REPEAT CLK_FILTER_LINEAR CLK_FILTER_NEAREST \
    CLK_NORMALIZED_COORDS_TRUE CLK_NORMALIZED_COORDS_FALSE CLK_R CLK_A CLK_RG CLK_RA CLK_RGB \
    CLK_RGBA CLK_BGRA CLK_ARGB CLK_INTENSITY CLK_LUMINANCE CLK_DEPTH CLK_FLOAT CLK_HALF_FLOAT \
    __FILE__ __LINE__ __DATE__ __TIME__ __OPENCL_VERSION__ __OPENCL_C_VERSION__ __ENDIAN_LITTLE__";

const CONSTANTS: &str = "E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2";

const FLOAT_LIMITS: &str =
    "DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP RADIX MAX MIN EPSILON";

const NUMBERS: &str = "char uchar short ushort int uint long ulong half float double";

/// Built-in types and functions, which can clash with a struct's name but not with a field's.
const DECLARED: &str = "size_t ptrdiff_t intptr_t uintptr_t sampler_t event_t queue_t clk_event_t \
    ndrange_t reserve_id_t cl_mem_fence_flags memory_order memory_scope atomic_int atomic_uint \
    atomic_long atomic_ulong atomic_float atomic_double atomic_flag \
    abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh \
    atanpi barrier bitselect cbrt ceil clamp clz copysign cos cosh cospi cross ctz degrees \
    distance dot erf erfc exp exp10 exp2 expm1 fabs fast_distance fast_length fast_normalize fdim \
    floor fma fmax fmin fmod fract frexp hadd hypot ilogb isequal isfinite isgreater \
    isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal isordered \
    isunordered ldexp length lgamma lgamma_r log log10 log1p log2 logb mad mad24 mad_hi mad_sat \
    max maxmag mem_fence min minmag mix modf mul24 mul_hi nan nextafter normalize popcount pow \
    pown powr prefetch printf radians read_mem_fence remainder remquo rhadd rint rootn rotate \
    round rsqrt select shuffle shuffle2 sign signbit sin sincos sinh sinpi smoothstep sqrt step \
    sub_sat tan tanh tanpi tgamma trunc upsample write_mem_fence \
    atomic_add atomic_and atomic_cmpxchg atomic_dec atomic_inc atomic_max atomic_min atomic_or \
    atomic_sub atomic_xchg atomic_xor get_global_id get_global_offset get_global_size \
    get_group_id get_local_id get_local_size get_num_groups get_work_dim";

pub fn of_struct(name: &Ident) -> String {
    let name = name.unraw().to_string();
    let is_taken =
        has(KEYWORDS, &name) || is_macro(&name) || is_vector(&name) || has(DECLARED, &name);
    if is_taken { name + "_" } else { name }
}

/// The OpenCL C names of a struct's fields; a tuple struct's are `_0`, `_1` and so on. A reserved
/// name gains as many `_` as it needs to differ from the other fields.
pub fn of_fields(fields: &Fields) -> Vec<String> {
    let in_rust = fields.members().map(|member| match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => format!("_{}", position.index),
    });
    let mut names: Vec<_> = in_rust.collect();
    let mut used: HashSet<_> = names.iter().cloned().collect();
    for name in names.iter_mut().filter(|name| has(KEYWORDS, name) || is_macro(name)) {
        while !used.insert(name.clone()) {
            name.push('_');
        }
    }
    names
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|each| each == word)
}

fn is_macro(name: &str) -> bool {
    match name.split_once('_') {
        Some(("M", rest)) => {
            has(CONSTANTS, rest.strip_suffix("_F").or(rest.strip_suffix("_H")).unwrap_or(rest))
        }
        Some(("FLT" | "DBL", rest)) => has(FLOAT_LIMITS, rest),
        _ => has(MACROS, name) || name.starts_with("cl_khr_") || name.starts_with("CL_VERSION_"),
    }
}

/// Whether `name` is a vector type of OpenCL C, or a `packed_` type from the library's header.
fn is_vector(name: &str) -> bool {
    let of_lanes = |name: &str, lanes| name.strip_suffix(lanes).is_some_and(|it| has(NUMBERS, it));
    match name.strip_prefix("packed_") {
        Some(packed) => packed != "half3" && of_lanes(packed, "3"),
        None => ["2", "3", "4", "8", "16"].into_iter().any(|lanes| of_lanes(name, lanes)),
    }
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;

    #[test]
    fn only_taken_names_change() {
        let fields = Fields::Named(parse_quote!({
            local: u8, local_: u8, r#true: u8, M_PI_F: u8, M_PIE: u8, float4: u8, dot: u8
        }));
        let expected = ["local__", "local_", "true_", "M_PI_F_", "M_PIE", "float4", "dot"];
        assert_eq!(of_fields(&fields), expected);
        let structs: [Ident; 4] =
            [parse_quote!(float4), parse_quote!(dot), parse_quote!(float5), parse_quote!(Dot)];
        assert_eq!(structs.each_ref().map(of_struct), ["float4_", "dot_", "float5", "Dot"]);
    }
}
