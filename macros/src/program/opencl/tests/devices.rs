//! Conditions that only the device can decide.

use super::{assert_reads, assert_refuses, read, request};

fn either(yes: &str, no: &str) -> String {
    format!("\n#ifdef cl_khr_fp64\n{yes}\n#else\n{no}\n#endif\n")
}

#[test]
fn accepts_what_cannot_change_a_signature() {
    let kernel = "kernel void f(int a) {}";
    for source in [
        either("#pragma OPENCL EXTENSION cl_khr_fp64 : enable", "") + kernel,
        either("typedef double r;", "typedef float r;") + "kernel void f(int a) { r b; }",
        either("#define S static", "#define S") + "S int g() {} kernel void f(int a) { S; }",
        either("#define T int", "#define T int") + "kernel void f(T a) {}",
        either("typedef int T;", "typedef signed T;") + "kernel void f(T a) {}",
        either("#define T int", "#error no doubles") + "kernel void f(T a) {}",
        either("#define T int", "#include <absent.h>") + "kernel void f(T a) {}",
        either("#define R volatile", "#define R") + "kernel void f(R int a) {}",
        either("#define A(n) __attribute__((n))", "#define A(n)") + "kernel A(1) void f(int a) {}",
        either("#define K kernel __attribute__((x))", "#define K kernel") + "K void f(int a) {}",
        either("#define N 1", "#define N 2") + "#ifdef N\nkernel void f(int a) {}\n#endif",
        either("__attribute__((x))", "") + kernel,
        either(kernel, kernel),
        either("kernel void f(int a)", "kernel void f(int a)") + "{}",
        format!("void g() {{ {} }} }} {kernel}", either("if (1) {", "{")),
        format!("void g() {{ {}{} }} {kernel}", either("{", ""), either("}", "")),
        format!("#define F(x) x\nvoid g() {{ F({}); }} {kernel}", either("1", "2")),
    ] {
        assert_reads(&source, "f(int a)");
    }
}

#[test]
fn never_guesses() {
    let glue = "#define GLUE(a, b) a ## b\n#define CAT(a, b) GLUE(a, b)\n";
    let real = either("#define T double", "#define T float");
    for source in [
        real.clone() + "kernel void f(T a) {}",
        real.clone() + "typedef T real; kernel void f(TENSOR1(real, a)) {}",
        real.clone() + glue + "kernel void f(CAT(T, 4) a) {}",
        real + glue + "kernel void CAT(f_, T)(int a) {}",
        either("typedef double T;", "typedef float T;") + "kernel void f(T a) {}",
        either("#define C const", "#define C") + "kernel void f(C global int *a) {}",
        either("#define MAKE kernel void f() {}", "#define MAKE") + "MAKE",
        either("kernel void f(double a) {}", "kernel void f(float a) {}"),
        either("kernel", "") + "void f() {}",
        format!("kernel void f(int a {}) {{}}", either(", int b", "")),
        format!("kernel void f({} {{}}", either("double a)", "float a)")),
        format!("typedef {} T; kernel void f(T a) {{}}", either("long", "int")),
    ] {
        assert_refuses(&source, "depends on the directive at test.cl:2, which only");
    }
}

#[test]
fn doubt_spreads_through_conditions() {
    let source = either("#define WIDE 1", "#define WIDE 0")
        + "#if WIDE\n#define T long\n#else\n#define T int\n#endif\nkernel void f(T a) {}";
    assert_refuses(&source, "depends on the directive at test.cl:7");
}

#[test]
fn marks_kernels_that_a_device_may_lack() {
    let source = either("kernel void wide(double a) {}", "") + "kernel void plain() {}";
    let kernels = read(&request(&source)).unwrap().kernels;
    let lines = kernels.iter().map(|k| Some(k.condition.as_ref()?.line));
    assert_eq!(lines.collect::<Vec<_>>(), [Some(2), None]);
}

#[test]
fn the_parameter_that_differs_is_the_one_named() {
    let with_macro = |body: &str, list: &str| {
        either(&format!("#define M {body}"), "#define M") + &format!("kernel void f({list}) {{}}")
    };
    let between = |before: &str, yes: &str, no: &str, after: &str| {
        format!("kernel void f({before}{}{after}) {{}}", either(yes, no))
    };
    for source in [
        between("int a,", "double b,", "", "int c"),
        between("int a,", "", "float b,", "int c"),
        between("int a,", "double b,", "float b,", "int c"),
        between("int a,", "double b", "float b", ", int c"),
        between("int a,", "double", "float", "b, int c"),
        between("int a", ", double b", "", ""),
        between("int a", ", double b, double c", "", ", int d"),
        between("", "TENSOR2(double, b),", "", "int c"),
        between("TENSOR2(", "double", "float", ", b), int c"),
        between("global int b[", "2", "4", "], int c"),
        between("int a,", &either("double b,", ""), "", "int c"),
        with_macro("double b,", "int a, M int c"),
        with_macro(", double b", "int a M"),
        with_macro("const", "int a, M global int *b"),
    ] {
        assert_refuses(&source, "parameter `b` of kernel `f`: it depends on the directive");
    }
}

#[test]
fn no_device_defines_the_macros_of_other_languages() {
    let names = "__METAL__ __METAL_MACOS__ __METAL_IOS__ __METAL_VERSION__ __CUDA_ARCH__ __CUDACC__ \
        __NVCC__ __HIP_DEVICE_COMPILE__ __HIPCC__ __SYCL_DEVICE_ONLY__ __cplusplus";
    for name in names.split(' ') {
        for test in [format!("#ifdef {name}"), format!("#if {name} >= 300")] {
            let space =
                format!("{test}\n#define SPACE device\n#else\n#define SPACE global\n#endif");
            assert_reads(
                &format!("{space}\nkernel void f(SPACE int *a) {{}}"),
                "f(__global int *a)",
            );
        }
    }
}
