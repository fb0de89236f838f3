//! Sources, options and names that drivers trip over, and the header among users' macros.

use cltensor::problem::{ArgumentProblem, BuildProblem};
use cltensor::{Element, Error, Program, Result, Scheduler, Tensor, cl_program};

use crate::support::assert_refused;

fn build(source: &str, options: &str) -> Result<Program> {
    Program::build_on(&Scheduler::get()?, source, options)
}

#[test]
fn an_option_without_its_value_is_refused() {
    for options in ["-I ", "-I", "-D", "-DA=1 -D\t", "-I -I -I", "-w -U", "-include"] {
        let built = build("__kernel void idle(int unused) {}", options);
        assert!(matches!(built, Err(Error::Build { problem: BuildProblem::Options, .. })));
        assert_refused(built, &["needs a value after it"]);
    }
}

#[test]
fn a_nul_in_a_source_is_refused_with_its_line() {
    assert_refused(build("// One.\n// Two\0.\n", ""), &["source:2:", "a NUL character"]);
}

#[test]
fn a_source_in_a_raw_string_of_cpp_is_refused_with_its_wrapper() {
    let wrapped = "// Licence.\nR\"(\n__kernel void idle(int unused) {}\n)\"";
    assert_refused(build(wrapped, ""), &["wrapped in `R\"( … )\"`"]);
}

#[test]
fn a_kernels_name_has_at_most_252_bytes() -> Result<()> {
    let source = |name: &str| format!("__kernel void {name}(__global int *x) {{ *x = 1; }}");
    let (name, mut x) = ("k".repeat(252), Tensor::<i32, 1>::new([1])?);
    // SAFETY: one work-item writes the one element.
    unsafe { build(&source(&name), "")?.kernel(&name)?.launch([1], (&mut x,)) }?;
    assert_eq!(x.to_vec()?, [1]);
    assert_refused(build(&source(&(name + "k")), ""), &["has 253 bytes, past the limit of 252"]);
    Ok(())
}

#[test]
fn a_constant_axis_past_the_rank_does_not_build() {
    let source = "__kernel void f(TENSOR2(long, t)) {
        AT2(t, 0, 0) = EXTENT(t, 2);
        AT2(t, 0, 0) = EXTENT(t, -1);
        AT2(t, 0, 0) = STRIDE_IN_BYTES(t, 1 + 1);
    }";
    let parts = ["source:2:", "source:3:", "source:4:", "axis_is_past_the_rank"];
    assert_refused(build(source, ""), &parts);
}

#[test]
fn a_mistyped_tensor_is_reported_by_the_users_name() {
    let source = "__kernel void f(TENSOR1(int, image)) { AT1(imag, 0) = 1; }";
    let message = build(source, "").unwrap_err().to_string();
    assert!(message.contains("identifier 'imag'") && !message.contains("imag_"), "{message}");
}

#[test]
fn ordinary_macros_leave_the_header_alone() -> Result<()> {
    let definitions = "#define offset 2\n#define x 2\n#define stride 2\n#define extent 2\n";
    let body = "__kernel void sum(TENSOR2(long, grid), TENSOR1(const packed_uchar3, pixels)) {
        for (int which = 0; which < 2; which++)
            AT2(grid, 1, which) = EXTENT(grid, which) + STRIDE_IN_BYTES(pixels, 0) * offset;
    }";
    let pixels = Tensor::<[u8; 3], 1>::new([1])?;
    for program in [
        build(&format!("{definitions}{body}"), "-Werror")?,
        build(&format!("{definitions}{body}"), "-Dstride=2 -Drank=2 -DCLTENSOR_CHECK")?,
    ] {
        let mut grid = Tensor::<i64, 2>::new([2, 3])?;
        // SAFETY: one work-item writes inside the second row.
        unsafe { program.kernel("sum")?.launch([1], (&mut grid, &pixels)) }?;
        assert_eq!(grid.to_vec()?, [0, 0, 0, 8, 9, 0]);
    }
    Ok(())
}

#[test]
#[allow(non_camel_case_types, non_snake_case)]
fn names_that_opencl_c_has_taken_gain_an_underscore() -> Result<()> {
    #[derive(Clone, Copy, Debug, Default, Element, PartialEq)]
    #[repr(C)]
    struct float4(i32);

    #[derive(Clone, Copy, Debug, Default, Element, PartialEq)]
    #[repr(C)]
    struct dot {
        NAN: i32,
        vec_step: i32,
        r#true: i32,
        local: i32,
        local_: i32,
        inner: float4,
    }

    cl_program! {
        struct Names = source r#"
            __kernel void number(__global dot_ *p) {
                float4_ inner = {dot((float4)(1), (float4)(1.5f))};
                p->NAN_ = 1, p->vec_step_ = 2, p->true_ = 3, p->local__ = 4, p->local_ = 5;
                p->inner = inner;
            }
        "# { structs: [dot, float4] }
    }

    let mut dots = Tensor::<dot, 1>::new([1])?;
    // SAFETY: one work-item writes the one element.
    unsafe { Names::new()?.number([1], &mut dots) }?;
    let numbered = dot { NAN: 1, vec_step: 2, r#true: 3, local: 4, local_: 5, inner: float4(6) };
    assert_eq!(dots.to_vec()?, [numbered]);
    Ok(())
}

#[test]
fn a_struct_may_rename_its_fields_but_not_move_them() -> Result<()> {
    macro_rules! elements {
        ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
            #[derive(Clone, Copy, Element)]
            #[repr(C)]
            struct $name { $($field: $type),* }
        )*};
    }
    elements! {
        Swapped { count: i32, weight: f32 }
        Nested { inner: [Swapped; 2] }
        Renamed { tally: i32, weight: f32 }
        Longer { tally: i32 }
    }
    let program = Program::build(
        "typedef struct { float weight; int count; } Swapped;
        typedef struct { Swapped inner[2]; } Nested;
        typedef struct { int count; float weight; } Renamed;
        typedef struct { int count[5]; } Longer;
        __kernel void swapped(Swapped it) {}
        __kernel void nested(Nested it) {}
        __kernel void renamed(Renamed it) {}
        __kernel void longer(Longer it) {}",
    )?;
    fn launch<T: Element>(program: &Program, kernel: &str) -> Result<()> {
        // SAFETY: the kernels do nothing.
        unsafe { program.kernel(kernel)?.launch([1], (T::zeroed(),)) }?.wait()
    }

    let swapped = launch::<Swapped>(&program, "swapped");
    assert!(matches!(swapped, Err(Error::Argument { problem: ArgumentProblem::StructLayout, .. })));
    assert_refused(swapped, &["its field `count` is at byte 0 in Rust, but not in the source"]);
    assert_refused(launch::<Nested>(&program, "nested"), &["its field `inner[0].count`"]);
    assert_refused(launch::<Longer>(&program, "longer"), &["20 bytes in the source, and 4 bytes"]);
    launch::<Renamed>(&program, "renamed")
}
