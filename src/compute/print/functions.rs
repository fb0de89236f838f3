//! The functions and types that a source declares before its kernel.

const INLINE: &str = "static inline __attribute__((always_inline))";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Helper {
    /// Converts a vector of this many `half`s to floats. Every device can, though not every one has
    /// arithmetic on `half`.
    FromHalf(usize),
    /// Converts a vector of this many floats to `half`s.
    ToHalf(usize),
    /// `a * b + c` of this type. `fma` is done in software on some devices, and `mad` may be less
    /// exact than two roundings, so the compiler is left to fuse where that is quick.
    MultiplyAdd(String),
    /// A struct that holds a vector of this type at any address. PoCL 3.1 does `vloadn` and
    /// `vstoren` of narrow numbers one lane at a time.
    Unaligned(String),
    /// The atomic `add`, `min` or `max` of a float, which OpenCL C lacks.
    FloatAtomic { name: &'static str, is_local: bool, is_native: bool },
}

/// The suffix of an OpenCL C name for a vector of this width, as in `float4`. Empty for 1.
fn suffix(lanes: usize) -> String {
    if lanes == 1 { String::new() } else { lanes.to_string() }
}

fn space(is_local: bool) -> &'static str {
    if is_local { "local" } else { "global" }
}

impl Helper {
    pub fn name(&self) -> String {
        match self {
            Self::FromHalf(lanes) => format!("from_half{}", suffix(*lanes)),
            Self::ToHalf(lanes) => format!("to_half{}", suffix(*lanes)),
            Self::MultiplyAdd(of) => format!("multiply_add_{of}"),
            Self::Unaligned(of) => format!("unaligned_{of}"),
            Self::FloatAtomic { name, is_local, .. } => {
                format!("{name}_{}_float", space(*is_local))
            }
        }
    }

    pub fn definition(&self) -> String {
        let name = self.name();
        match self {
            Self::FromHalf(lanes) => {
                let n = suffix(*lanes);
                format!(
                    "{INLINE} float{n} {name}(ushort{n} bits) {{\n    \
                     return vload_half{n}(0, (const half *)&bits);\n}}\n"
                )
            }
            Self::ToHalf(lanes) => {
                let n = suffix(*lanes);
                format!(
                    "{INLINE} ushort{n} {name}(float{n} value) {{\n    ushort{n} bits;\n    \
                     vstore_half{n}_rte(value, 0, (half *)&bits);\n    return bits;\n}}\n"
                )
            }
            Self::MultiplyAdd(of) => format!(
                "{INLINE} {of} {name}({of} a, {of} b, {of} c) {{\n    \
                 #pragma OPENCL FP_CONTRACT ON\n    return a * b + c;\n}}\n"
            ),
            Self::Unaligned(of) => format!(
                "typedef struct __attribute__((packed, may_alias)) {{ {of} value; }} {name};\n"
            ),
            &Self::FloatAtomic { name: operation, is_local, is_native } => {
                let body = if is_native {
                    native_addition(is_local)
                } else {
                    exchanges(operation, is_local)
                };
                format!(
                    "{INLINE} float {name}(volatile __{} float *word, float value) {{\n{body}}}\n",
                    space(is_local)
                )
            }
        }
    }
}

fn native_addition(is_local: bool) -> String {
    let (space, address) =
        if is_local { ("shared", "\"r\"((uint)(size_t)word)") } else { ("global", "\"l\"(word)") };
    format!(
        "    float old;\n    asm volatile(\"atom.{space}.add.f32 %0, [%1], %2;\" \
         : \"=f\"(old) : {address}, \"f\"(value) : \"memory\");\n    return old;\n"
    )
}

/// The body of a float atomic, as a compare-and-swap loop. It retries while another work-item has
/// changed the float first, unless the operation would leave the float as it is. The first try
/// guesses 0, so that every access is atomic.
fn exchanges(operation: &str, is_local: bool) -> String {
    let new = if operation == "add" {
        "as_float(old) + value".into()
    } else {
        format!("f{operation}(as_float(old), value)")
    };
    format!(
        "    uint old, seen = 0;\n    do {{\n        old = seen;\n        \
         seen = atomic_cmpxchg((volatile __{} uint *)word, old, as_uint({new}));\n    \
         }} while (seen != old && seen != as_uint({}));\n    return as_float(seen);\n",
        space(is_local),
        new.replace("old", "seen"),
    )
}
