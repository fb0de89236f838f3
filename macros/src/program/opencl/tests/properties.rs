//! Generated programs read as they were meant; damaged ones never panic or hang.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{describe, read, request};

/// Parameters as a source writes them, and as they should be read, with `@` for the name.
const PARAMETERS: &[(&str, &str)] = &[
    ("unsigned int @", "uint @"),
    ("real @", "float @"),
    ("VECTOR(4) @", "float4 @"),
    ("INPUT(short, @)", "__global const short *@"),
    ("local T @[8]", "__local float *@"),
    ("TENSOR3(const real, @)", "TENSOR3(const float, @)"),
    ("global Particle *restrict @", "__global Particle *@"),
    ("global const Shape (*@)[SIDES]", "__global const Shape (*@)[3]"),
    ("write_only image2d_t @", "write_only image2d_t @"),
    ("KIND(const Frame, @)", "KIND(const Frame, @)"),
];

const PRELUDE: &str = "#define T float\ntypedef T real;\n#define GLUE(a, b) a ## b\n\
    #define CAT(a, ...) GLUE(a, __VA_ARGS__)\n#define VECTOR(n) CAT(T, n)\n\
    #define INPUT(type, name) global const type *name\n\
    enum { NONE = -1, SIDES = NONE + 4 };\n\
    typedef struct __attribute__((aligned(8))) shape {\n\
        union { T size, corners[SIDES]; }; struct { char name[sizeof(real)]; } label;\n\
    } Shape;\n";

/// Whitespace, comments and directives that may stand between any two parameters.
const GAPS: &[&str] = &[
    " ",
    "\r\n",
    "\\\n",
    "/* ) é */",
    "// {\n",
    "\n#if 0\nint no,\n#endif\n",
    "\n#ifdef cl_khr_fp16\n#define H #T\n#elif __X__ > 2\n#undef H\n#endif\n",
];

#[rustfmt::skip]
const DEBRIS: &[&str] = &[
    "(", ")", "{", "}", "[", "]", ",", ";", "*", "#", "##", "...", "\"", "'", "\\", "/*", "\n", "é",
    "kernel ", "typedef ", "struct ", "__attribute__", "defined ", "CAT(", "T ", "H ", "TENSOR2(",
    "\n#if ", "\n#elif ", "\n#else\n", "\n#endif\n", "\n#ifdef cl_x\n", "\n#define ", "\n#undef ",
    "\n#define T ", "\n#error\n", "\n#include ", "\n#pragma once\n", "1 ? ", " << 99", "/0", "0x",
    "union ", "enum ", "sizeof(", "=", "-", "__attribute__((packed))", "shape ", "PART(p0, ",
];

/// Generates a source, and the text that `describe` should give for it.
fn program() -> impl Strategy<Value = (String, String)> {
    let kernel = prop::collection::vec((select(PARAMETERS), select(GAPS)), 0..5);
    prop::collection::vec(kernel, 1..4).prop_map(|kernels| {
        let mut source = PRELUDE.to_owned();
        let mut meanings = Vec::new();
        for (number, parameters) in kernels.iter().enumerate() {
            let (written, meant): (Vec<_>, Vec<_>) = (parameters.iter().enumerate())
                .map(|(index, ((written, meant), gap))| {
                    let named = |text: &str| text.replace('@', &format!("p{index}"));
                    (named(written) + gap, named(meant))
                })
                .unzip();
            let written = written.join(",");
            source += &format!("kernel void k{number}({written}) {{ if (H) {{ '}}'; }} }}\n");
            meanings.push(format!("k{number}({})", meant.join(", ")));
        }
        (source, meanings.join("; "))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases.max(1000),
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn generated_programs_read_as_meant((source, meaning) in program()) {
        prop_assert_eq!(describe(read(&request(&source))), Ok(meaning));
    }

    #[test]
    fn damaged_programs_are_read_or_refused_at_a_line(
        (source, _) in program(),
        damage in prop::collection::vec((any::<Index>(), 0..12_usize, select(DEBRIS)), 1..6),
    ) {
        let mut source = source;
        for (place, length, debris) in damage {
            let start = source.floor_char_boundary(place.index(source.len()));
            source.replace_range(start..source.floor_char_boundary(start + length), debris);
        }
        if let Err(problem) = describe(read(&request(&source))) {
            prop_assert!(problem.at.is_some(), "{problem}");
        }
    }

    #[test]
    fn debris_is_read_or_refused_at_a_line(debris in prop::collection::vec(select(DEBRIS), 0..24)) {
        let source = format!("{PRELUDE}#if cl_y\n{}\n#endif\n{{}}", debris.concat());
        if let Err(problem) = describe(read(&request(&source))) {
            prop_assert!(problem.at.is_some(), "{problem}");
        }
    }
}
