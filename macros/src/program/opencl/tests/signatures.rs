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
fn keeps_the_comment_directly_above() {
    let source = "// Licence.\n\n// One\n// two.\n__attribute__((x))\nkernel void f() {} // no\n\
        kernel void g() {}\n#define K(name) kernel void name() {}\n/** Made. */\nK(h)";
    let kernels = read(&request(source)).unwrap().kernels;
    let comments: Vec<_> = kernels.iter().map(|kernel| &kernel.comment).collect();
    assert_eq!(comments, ["// One\n// two.\n", "", "/** Made. */\n"]);
}

#[test]
fn refuses_what_it_cannot_pass() {
    let before = "typedef struct { int a; } Own; typedef float triple[3]; enum Mode { A };
        typedef float wide __attribute__((ext_vector_type(4)));\n";
    for (parameter, cause) in [
        ("read_only image2d_t a", "cltensor cannot pass `image2d_t`"),
        ("size_t a", "the size of `size_t` differs"),
        ("global T *a", "the type `T` is unknown"),
        ("global Own *a", "it is a struct that the source declares"),
        ("enum Mode a", "it is an enum"),
        ("global triple *a", "cltensor cannot pass the array type"),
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
        ("typedef struct { int a; } Particle;", "both here and in"),
        ("struct Particle { int a; };", "both here and in Rust"),
        ("k\0e\0r\0", "save it as UTF-8"),
    ] {
        assert_refuses(source, message);
    }
}
