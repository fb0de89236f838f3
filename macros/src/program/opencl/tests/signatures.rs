use super::{assert_reads, assert_refuses, read, request};

#[test]
fn reads_each_sort_of_parameter() {
    for (written, meant) in [
        ("", ""),
        ("void", ""),
        ("TENSOR2(const float, a)", "TENSOR2(const float, a)"),
        ("TENSOR6(unsigned char, a)", "TENSOR6(uchar, a)"),
        ("TENSOR1(packed_uchar3, a)", "TENSOR1(packed_uchar3, a)"),
        ("global float *const restrict a", "__global float *a"),
        ("uchar3 const __global*a", "__global const uchar3 *a"),
        ("volatile global int a[2 * 4]", "__global int *a"),
        ("constant half *a", "__constant half *a"),
        ("local float16 *a", "__local float16 *a"),
        ("global void *a", "__global void *a"),
        ("const unsigned a, signed char b", "uint a, char b"),
        ("long unsigned int a, short int b", "ulong a, short b"),
        ("private double2 a, int", "double2 a, int "),
        ("struct Particle a, Particle b", "Particle a, Particle b"),
        ("int a __attribute__((unused))", "int a"),
        ("global float (*a), global int (b)[]", "__global float *a, __global int *b"),
        ("global const int (*a)[CHAR_BIT / 2]", "__global const int (*a)[4]"),
        ("local int a[UNKNOWN][2][sizeof(float3)]", "__local int (*a)[2][16]"),
        (
            "volatile global atomic_int *a, global bool *b",
            "__global atomic_int *a, __global bool *b",
        ),
        ("__read_only image1d_buffer_t a", "read_only image1d_buffer_t a"),
        ("image2d_t a, __write_only image3d_t b", "read_only image2d_t a, write_only image3d_t b"),
        ("const sampler_t a", "sampler_t a"),
        ("KIND(const Nv12, a), KIND(Bins, b)", "KIND(const Nv12, a), KIND(Bins, b)"),
    ] {
        let source = format!("kernel void f({written}) {{}}");
        assert_reads(&source, &format!("f({meant})"));
    }
}

#[test]
fn finds_kernels_among_other_things() {
    assert_reads(
        r#"constant char text[] = "kernel void no() {";
        constant int table[] = {1, '}'};
        struct Other { int a; };
        kernel void first(int);
        static float helper(float x) { if (x) { return 1; } return 0; }
        /* kernel void gone() {} */ // kernel void gone() {}
        __attribute__((reqd_work_group_size(8, 1, 1))) __kernel void first(int a) {}
        void __kernel __attribute__((vec_type_hint(int))) second(int a) {}
        kernel_exec(64, float4) void third() __attribute__((overloadable)) {}"#,
        "first(int a); second(int a); third()",
    );
}

#[test]
fn reads_text_as_editors_save_it() {
    let source = "\u{feff}#define T \\ \n  float\n// é\nker\\\nnel void f(T a) {}\\";
    for newline in ["\n", "\r\n", "\r"] {
        assert_reads(&source.replace('\n', newline), "f(float a)");
    }
}

#[test]
fn resolves_typedefs_at_file_scope() {
    assert_reads(
        "typedef float real, *unused; real typedef alias;
        typedef const global alias *input; typedef global int *output; typedef const int fixed;
        void helper() { typedef int real; }
        kernel void f(real a, input b, const output c, global fixed *d) {}",
        "f(float a, __global const float *b, __global int *c, __global const int *d)",
    );
}

#[test]
fn reads_enums_and_typedefs_of_arrays() {
    assert_reads(
        "enum Mode { A = -2, B, C = B + 4 }; typedef enum { D = C << 1 } Side;
        typedef float row[C]; typedef volatile uint atomic_int;
        kernel void f(enum Mode a, Side b, global row *c, global row d, global atomic_int (*e)[D]) {}",
        "f(enum Mode a, Side b, __global float (*c)[3], __global float *d, __global uint (*e)[6])",
    );
}

#[test]
fn keeps_the_comment_directly_above() {
    let source = "// Licence.\n\n// One\n// two.\n__attribute__((x))\nkernel void f() {} // no\n\
        kernel void g() {}\n#define K(name) kernel void name() {}\n/** Made. */\nK(h)";
    let kernels = read(&request(source)).unwrap().kernels;
    let comments: Vec<_> = kernels.iter().map(|kernel| &kernel.comment).collect();
    assert_eq!(comments, ["// One\n// two.\n", "", "/** Made. */\n"]);
}

#[test]
fn refuses_what_it_cannot_pass() {
    let before = "typedef struct { global int *p; } Own; typedef sampler_t Hidden; struct Later;
        typedef float wide __attribute__((ext_vector_type(4)));\n";
    for (parameter, cause) in [
        ("read_only image2d_array_t a", "cltensor has no argument for `image2d_array_t`"),
        ("Hidden a", "drivers do not say which"),
        ("size_t a", "OpenCL has no parameters of type `size_t`"),
        ("global T *a", "the type `T` is unknown"),
        ("global Own *a", "the struct holds a pointer"),
        ("global struct Later *a", "the fields of `Later` are not declared"),
        ("global int (*a)[N]", "a length or an alignment, `N`, is not known"),
        ("KIND(Nv12 const, a)", "`KIND` takes a kind and a name"),
        ("wide a", "cltensor cannot pass `wide __attribute__"),
        ("long long a", "cltensor cannot pass `long long`"),
        ("global int **a", "cltensor cannot pass a pointer to"),
        ("float *a", "the pointer has no address space"),
        ("TENSOR2(a)", "`TENSOR2` takes an element type and a name"),
        ("int a, int a", "its name is taken"),
    ] {
        assert_refuses(
            &format!("{before}kernel void f({parameter}) {{}}"),
            &format!("test.cl:3: parameter `a` of kernel `f`: {cause}"),
        );
    }
}

#[test]
fn refuses_broken_sources() {
    for (source, message) in [
        ("\n/* open", "test.cl:2: this comment never ends"),
        ("kernel void f(int a {}", "test.cl:1: cannot read this"),
        ("kernel MAKE(float) {}", "test.cl:1: cannot read this"),
        ("kernel void f(int a)", "test.cl:1: this kernel has no body"),
        ("kernel void f(){}\nkernel void f(){}", "already defined"),
        ("k\0e\0r\0", "save it as UTF-8"),
    ] {
        assert_refuses(source, message);
    }
}
