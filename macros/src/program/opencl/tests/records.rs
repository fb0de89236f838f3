//! Where the fields of a source's structs are. `scripts/survey-kernels` asks a driver the same.

use super::{assert_reads, assert_refuses, read, request};

/// The struct `S` as `field@offset … = size/alignment`.
fn layout(source: &str) -> String {
    let record = read(&request(source)).unwrap().scope.record("S").unwrap().unwrap();
    let body = record.body.unwrap();
    let fields = body.paths().into_iter().map(|(path, offset, field)| {
        format!("{path}@{offset}{} ", if field.is_misaligned { "!" } else { "" })
    });
    format!("{}= {}/{}", fields.collect::<String>(), body.size, body.alignment)
}

#[test]
fn fields_are_where_c_puts_them() {
    for (source, expected) in [
        ("typedef struct { char a; float3 b; short c, d[3]; } S;", "a@0 b@16 c@32 d@34 = 48/16"),
        ("struct S { packed_uchar3 a; bool b; enum { A } c; };", "a@0 b@3 c@4 = 8/4"),
        ("typedef struct T S; struct T { char a; long b; };", "a@0 b@8 = 16/8"),
        ("struct S { char a; struct { int x, y; } b[2]; };", "a@0 b@4 b[0].x@4 b[0].y@8 = 20/4"),
        ("struct S { char a; union { char b; int c; float d; }; };", "a@0 c@4 = 8/4"),
        ("typedef union { struct { int x, y; }; long z; } S;", "x@0 y@4 = 8/8"),
        ("struct __attribute__((aligned(32))) S { int a; };", "a@0 = 32/32"),
        ("struct S { char a; int4 b __attribute__((aligned(4))); };", "a@0 b@16 = 32/16"),
        ("struct S { char a; int b; } __attribute__((packed));", "a@0 b@1! = 5/1"),
        ("typedef int4 __attribute__((aligned(4))) U; struct S { int a; U b; };", "a@0 b@4 = 20/4"),
        ("constant struct S { int a; float tail[0]; } table[] = {{1}};", "a@0 = 4/4"),
    ] {
        assert_eq!(layout(source), expected, "{source}");
    }
}

#[test]
fn a_struct_goes_by_its_first_typedef() {
    assert_reads(
        "typedef struct spot { int a; } Spot, *Unused; typedef Spot Alias;
        kernel void f(Spot a, Alias b, struct spot c) {}",
        "f(Spot a, Spot b, struct spot c)",
    );
}

#[test]
fn a_struct_that_differs_between_devices_is_not_guessed() {
    let either =
        |yes: &str, no: &str| format!("\n#ifdef cl_khr_fp64\n{yes}\n#else\n{no}\n#endif\n");
    let kernel = "kernel void f(S a) {}";
    let of = |number| format!("typedef struct s {{ {number} a; }} S;");
    assert_reads(&(either(&of("int"), &of("int")) + kernel), "f(S a)");
    for source in [
        either(&of("double"), &of("float")),
        format!("typedef struct {{ int a; {} }} S;", either("double b;", "")),
        either("typedef struct { double a;", "typedef struct { float a;") + "} S;",
    ] {
        assert_refuses(&(source + kernel), "depends on the directive at test.cl:2");
    }
}

#[test]
fn structs_past_the_limits_are_refused() {
    let kernel = "kernel void f(global struct S *a) {}";
    let doubling: String =
        (0..99).map(|n| format!("struct S{} {{ struct S{n} a, b; }};", n + 1)).collect();
    for (source, limit) in [
        (
            format!("struct S0 {{ char a; }}; {doubling} struct S {{ struct S99 a; }};"),
            "4096 fields",
        ),
        ("struct S { int a[sizeof(struct { int b; })]; };".into(), "is not known"),
        ("struct S { int a[1 << 30][1L << 40]; };".into(), "limit of 1073741824 bytes"),
        (
            format!("struct S {{ {} int a; {} }};", "struct {".repeat(999), "} a;".repeat(999)),
            "128",
        ),
    ] {
        assert_refuses(&(source + kernel), limit);
    }
}
