//! `cl_program!`: the methods that it generates, and the check of their signatures.

use std::thread;

use cltensor::{
    ClObject, ClObjectMut, Distribution1D, Element, Error, Launch, Local, QAsymm8, Result,
    Scheduler, Tensor, cl_program, f16,
};

use crate::support::{assert_refused, other_context};

#[derive(Clone, Copy, Debug, Element, PartialEq)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy, Debug, Element, PartialEq)]
#[repr(C)]
struct Particle {
    at: Point,
    colour: [u8; 3],
    age: u8,
}

cl_program! {
    struct Sorts = source r#"
        #define X get_global_id(0)

        __kernel void scalars(__global long *sums, char a, uchar b, short c, ushort d, int e,
                              uint f, long g, ulong h, float i, int2 j, float3 k) {
            sums[0] = (long)a + b + c + d + e + f + g + h;
            sums[1] = i * j.y * k.z;
        }

        __kernel void advance(__global struct Particle *particles, Point by) {
            particles[X].at.y += by.y;
            particles[X].age = particles[X].colour[2];
        }

        __kernel void total(__constant uchar *values, __local uint *scratch, __global uint *sum) {
            scratch[X] = values[X];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (X == 0) for (int i = 0; i < get_local_size(0); i++) *sum += scratch[i];
        }

        __kernel void grey(TENSOR2(const packed_uchar3, colour), TENSOR2(half, grey)) {
            packed_uchar3 pixel = AT2(colour, get_global_id(1), X);
            vstore_half((float)(pixel.x + pixel.y + pixel.z), 0, &AT2(grey, get_global_id(1), X));
        }

        __kernel void first_byte(__global const void *any, __global uchar *out) {
            *out = *(__global const uchar *)any;
        }

        __kernel void add(TENSOR1(int, values), int step) { AT1(values, X) += step; }

        int first(TENSOR1(int, of)) { return AT1(of, 0); }

        __kernel void normalize(TENSOR1(int, length)) {
            AT1(length, 0) = first(TENSOR_ARG(length)) / EXTENT(length, 0);
        }

        #ifdef cl_no_such_extension
        __kernel void exotic(int a) {}
        #endif

        __kernel void sampled(sampler_t sampler) {}
    "# { structs: [Particle, Point], skip: [sampled] }

    struct Steps = "tests/suite/kernels/steps.cl" {
        define: [STEP = 2, OFFSET = "short", WIDE = false],
        include: ["tests/suite/kernels/common"],
    }

    struct Broken = source r#"
        __kernel void f(int a) { a = nowhere; }
    "#;
}

#[test]
fn literals_take_the_parameters_types() -> Result<()> {
    let (sorts, mut sums) = (Sorts::new()?, Tensor::<i64, 1>::new([2])?);
    let (j, k) = ([0, 6], [0.0, 0.0, 7.0, 0.0]);
    // SAFETY: one work-item writes two elements.
    unsafe {
        sorts.scalars(
            [1],
            &mut sums,
            -1,
            255,
            -300,
            65535,
            -7,
            1 << 31,
            -1 << 40,
            1 << 41,
            0.5,
            j,
            k,
        )
    }?;
    assert_eq!(sums.to_vec()?, [65482 + (1 << 31) + (1 << 40), 21]);
    Ok(())
}

#[test]
fn structs_are_declared_from_rust() -> Result<()> {
    let particle = Particle { at: Point { x: 1.0, y: 2.0 }, colour: [3, 4, 5], age: 0 };
    let mut particles = Tensor::from_slice([2], &[particle; 2])?;
    // SAFETY: there is one work-item for each element.
    unsafe { Sorts::new()?.advance([2], &mut particles, Point { x: 9.0, y: 0.5 }) }?;
    let moved = Particle { at: Point { x: 1.0, y: 2.5 }, age: 5, ..particle };
    assert_eq!(particles.to_vec()?, [moved; 2]);
    Ok(())
}

#[test]
fn pointers_take_any_kind_and_rank_of_the_stored_type() -> Result<()> {
    let values = Tensor::from_slice([2, 2], &[1, 2, 3, 250].map(QAsymm8))?;
    let mut sum = Distribution1D::new(1, 0, 1)?;
    let launch = Launch::new([4]).work_group([4]);
    // SAFETY: one work-group has a work-item for each value and each cell of scratch.
    unsafe { Sorts::new()?.total(launch, &values, Local::new(4), &mut sum) }?;
    assert_eq!(sum.to_vec()?, [256]);
    Ok(())
}

#[test]
fn packed_channels_halves_and_void() -> Result<()> {
    let sorts = Sorts::new()?;
    let colour = Tensor::from_slice([2, 2], &[[9u8, 0, 0], [1, 2, 3], [0; 3], [4, 5, 6]])?;
    let (mut grey, mut byte) = (Tensor::<f16, 2>::new([2, 1])?, Tensor::<u8, 1>::new([1])?);
    // SAFETY: there is one work-item for each element.
    unsafe {
        sorts.grey([2, 1], &colour.sub_tensor([0, 1], [2, 1])?, &mut grey)?;
        sorts.first_byte([1], &colour, &mut byte)?;
    }
    assert_eq!(grey.to_vec()?, [6.0, 15.0].map(f16::from_f32));
    assert_eq!(byte.to_vec()?, [9]);
    Ok(())
}

#[test]
fn kernels_and_parameters_may_be_named_like_built_in_functions() -> Result<()> {
    let mut length = Tensor::from_slice([2], &[6, 0])?;
    // SAFETY: one work-item writes the first element.
    unsafe { Sorts::new()?.normalize([1], &mut length) }?;
    assert_eq!(length.to_vec()?, [3, 0]);
    Ok(())
}

#[test]
fn generic_code_reborrows_its_object() -> Result<()> {
    fn add_twice(values: &mut impl ClObjectMut<1, Element = i32>) -> Result<()> {
        let (sorts, shape) = (Sorts::new()?, cltensor::SubTensor::from(&*values).shape());
        // SAFETY: there is one work-item for each element.
        unsafe {
            sorts.add(shape, values, 1)?;
            sorts.add(shape, values, 2)?.wait()
        }
    }
    let mut values = Tensor::<i32, 1>::new([3])?;
    add_twice(&mut values.sub_tensor_mut([1], [2])?)?;
    assert_eq!(values.to_vec()?, [0, 3, 3]);
    Ok(())
}

#[test]
fn trait_objects_are_arguments() -> Result<()> {
    let (mut values, mut byte) = (Tensor::<i32, 1>::new([1])?, Tensor::<u8, 1>::new([1])?);
    let erased: &mut dyn ClObjectMut<1, Element = i32> = &mut values;
    let out: &mut dyn ClObjectMut<1, Element = u8> = &mut byte;
    let sorts = Sorts::new()?;
    // SAFETY: there is one work-item for each element.
    unsafe {
        sorts.add([1], erased, 0x0707_0707)?;
        sorts.first_byte([1], erased as &dyn ClObject<1, Element = i32>, out)?;
    }
    assert_eq!(byte.to_vec()?, [7]);
    Ok(())
}

#[test]
fn what_types_cannot_show_is_checked_at_launch() -> Result<()> {
    let (sorts, other) = (Sorts::new()?, other_context());
    let mut foreign = Tensor::<i32, 1>::new_on(&other, [1])?;
    // SAFETY: there is one work-item for each element.
    unsafe {
        assert_refused(sorts.add([1], &mut foreign, 1), &["`values`", "another OpenCL context"]);
        assert_refused(sorts.exotic([1], 0), &["the program has no kernel `exotic`"]);
        Sorts::new_on(&other)?.add([1], &mut foreign, 1)?;
    }
    assert_eq!(foreign.to_vec()?, [1]);
    Ok(())
}

#[test]
fn a_cached_build_takes_the_callers_queue_and_keeps_skipped_kernels() -> Result<()> {
    let (first, queue) = (Sorts::new()?, Scheduler::get()?.new_queue()?);
    assert_eq!(Sorts::new_on(&queue)?.program().scheduler(), &queue);
    assert_eq!(first.program().scheduler(), &Scheduler::get()?);
    assert_eq!(first.program().kernel("sampled")?.name(), "sampled");
    Ok(())
}

#[test]
fn threads_share_a_program_and_the_halves_of_a_split() -> Result<()> {
    let (sorts, mut values) = (&Sorts::new()?, Tensor::<i32, 1>::new([4])?);
    let (left, right) = values.split_at_mut(0, 1)?;
    thread::scope(|scope| {
        for (mut half, step) in [(left, 1), (right, 2)] {
            scope.spawn(move || {
                for _ in 0..100 {
                    // SAFETY: there is one work-item for each element.
                    unsafe { sorts.add(half.shape(), &mut half, step) }.unwrap();
                }
            });
        }
    });
    assert_eq!(values.to_vec()?, [100, 200, 200, 200]);
    Ok(())
}

fn steps_with(options: &str) -> Result<Steps> {
    Steps::with_options(&Scheduler::get()?, options)
}

fn step_once(steps: &Steps, offset: &impl ClObject<1, Element = i16>) -> Result<Vec<i32>> {
    let mut into = Tensor::<i32, 1>::new([1])?;
    // SAFETY: there is one work-item for each element.
    unsafe { steps.step_up([1], &mut into, offset) }?;
    into.to_vec()
}

#[test]
fn options_may_change_what_is_no_signature() -> Result<()> {
    let offset = Tensor::from_slice([1], &[100])?;
    assert_eq!(step_once(&Steps::new()?, &offset)?, [102]);
    assert_eq!(step_once(&steps_with("-DSTEP=5 -Werror")?, &offset)?, [105]);
    assert_eq!(step_once(&Steps::new()?, &offset)?, [102]);
    Ok(())
}

#[test]
fn options_cannot_change_a_signature_unnoticed() {
    for (options, reason) in [
        ("-DOFFSET=ushort", "`const short* offset` was built as `const ushort* offset`"),
        ("-DOFFSET=number", "`const short* offset` was built as `const number* offset`"),
        ("-DWIDE=1", "`int* into` was built as `number* into`, with another meaning of `number`"),
        ("-DQUALIFIER=volatile", "`const short* offset` was built as `short* offset`"),
        ("-DEXTRA", "it had 2 parameter(s), but was built with 3"),
        ("-DNO_STEP", "the built program lacks it"),
    ] {
        let built = steps_with(options);
        assert!(matches!(built, Err(Error::Signature { .. })), "{options}: {built:?}");
        assert_refused(built, &["kernel `step_up`", reason]);
    }
}

#[test]
fn a_failed_build_names_the_users_file_and_line() {
    assert_refused(steps_with("-DBREAK_HEADER"), &["kernels/common/number.h:10:", "nowhere"]);
    assert_refused(steps_with("-DBREAK_KERNEL"), &["kernels/steps.cl:20:", "nowhere"]);
    let mut lines = include_str!("typed_program.rs").lines();
    let line = 1 + lines.position(|line| line.contains("a = nowhere")).unwrap();
    assert_refused(Broken::new(), &[&format!("typed_program.rs:{line}:")]);
}

#[test]
fn a_definition_may_have_parameters() -> Result<()> {
    cl_program! {
        struct Shared = source r#"
            #ifdef __METAL__
            #define SPACE device
            #else
            #define SPACE __global
            #endif
            __kernel void scale(POINTER(int, x)) { *x = TWICE(*x + 1) + HUNDRED(); }
        "# {
            define: [
                TWICE(x) = "(2 * (x))",
                POINTER(type, name) = "SPACE type *name",
                HUNDRED() = 100,
            ],
        }
    }
    let mut x = Tensor::from_slice([1], &[3])?;
    // SAFETY: one work-item writes the one element.
    unsafe { Shared::new()?.scale([1], &mut x) }?;
    assert_eq!(x.to_vec()?, [108]);
    Ok(())
}
