//! `Program` and `Kernel`: what a launch takes, and what it refuses.

use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use cltensor::{
    Arg, Args, Element, Error, Event, Kernel, Launch, Local, Padding, Program, QAsymm8, Result,
    Scheduler, Tensor, TensorInfo,
};
use opencl3::command_queue::{CL_QUEUE_DEVICE, get_command_queue_info};
use opencl3::device::Device;

use crate::support::{assert_refused, other_context};

#[derive(Clone, Copy, Debug, Element, PartialEq)]
#[repr(C)]
struct Span {
    start: i32,
    end: i32,
}

/// Every kernel here is in bounds for any sizes, or for those that its tests use.
const SOURCE: &str = "
#define X get_global_id(0)
typedef float real;

__kernel void gain(TENSOR2(float, image), float factor) {
    AT2(image, get_global_id(1), X) *= factor;
}
__kernel void copy(__global const uchar *from, __global uchar *into) { into[X] = from[X]; }
__kernel void look_up(__constant int *table, __global int *values) { values[X] = table[values[X]]; }
__kernel void reverse(__global int *values, __local int *scratch) {
    scratch[get_local_id(0)] = values[X];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[X] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}
__kernel void sizes(__global uint *out) {
    if (X + get_global_id(1) + get_global_id(2) == 0)
        for (int i = 0; i < 3; i++) out[i] = get_global_size(i), out[3 + i] = get_local_size(i);
}
__kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(__global uint *out) {
    if (X + get_global_id(1) == 0) out[0] = get_local_size(0), out[1] = get_local_size(1);
}
__kernel void add(TENSOR1(int, values), int step) { AT1(values, X) += step; }
__kernel void vectors(TENSOR1(uchar3, wide), TENSOR1(const packed_uchar3, packed)) {
    AT1(wide, X) = (uchar3)(AT1(packed, X).z, AT1(packed, X).y, AT1(packed, X).x);
}
__kernel void widen(__global Span *spans, real by) { spans[X].end += (int)by; }
__kernel void sampled(sampler_t sampler) {}
__kernel void layered(read_only image2d_array_t layers) {}
";

fn kernel(name: &str) -> Kernel {
    static PROGRAM: LazyLock<Program> =
        LazyLock::new(|| Program::build(&(Span::c_declaration() + SOURCE)).unwrap());
    PROGRAM.kernel(name).unwrap()
}

fn run<'a, M>(name: &str, on: impl Into<Launch>, arguments: impl Args<'a, M>) -> Result<Event> {
    // SAFETY: each test gives a work-item for each element, or expects to be refused.
    unsafe { kernel(name).launch(on, arguments) }
}

#[track_caller]
fn assert_blames(result: Result<Event>, kernel: &str, parameter: &str, reason: &str) {
    assert!(matches!(result, Err(Error::Argument { .. })), "{result:?}");
    assert_refused(result, &[&format!("kernel `{kernel}`, parameter `{parameter}`: "), reason]);
}

#[test]
fn the_wrong_count_names_the_parameters() -> Result<()> {
    let mut image = Tensor::<f32, 2>::new([2, 2])?;
    let takes = "kernel `gain`: it takes 2 arguments (`image`, `factor`), but was given";
    assert_refused(run("gain", [2, 2], (&mut image,)), &[takes, "given 1"]);
    assert_refused(run("gain", [2, 2], (&mut image, 1f32, 1f32)), &[takes, "given 3"]);
    assert_refused(run("sizes", [1], ()), &["it takes 1 argument (`out`), but was given 0"]);
    Ok(())
}

#[test]
fn the_wrong_element_or_rank_is_refused() -> Result<()> {
    let mut integers = Tensor::<i32, 2>::new([2, 2])?;
    let reason = "it is `TENSOR2(float)`, but was given an object of `i32` and shape [2, 2]";
    assert_blames(run("gain", [2, 2], (&mut integers, 1f32)), "gain", "image", reason);
    let mut cube = Tensor::<f32, 3>::new([1, 2, 2])?;
    assert_blames(run("gain", [2, 2], (&mut cube, 1f32)), "gain", "image", "shape [1, 2, 2]");
    let (signed, mut bytes) = (Tensor::<i8, 1>::new([4])?, Tensor::<u8, 1>::new([4])?);
    assert_blames(run("copy", [4], (&signed, &mut bytes)), "copy", "from", "`const uchar*`");
    Ok(())
}

#[test]
fn a_float_takes_only_an_f32_and_a_refusal_runs_nothing() -> Result<()> {
    let mut image = Tensor::from_slice([1, 2], &[1f32, 2.0])?;
    assert_blames(run("gain", [1, 2], (&mut image, 3.0)), "gain", "factor", "as in `1.5f32`");
    assert_blames(run("gain", [1, 2], (&mut image, 3i32)), "gain", "factor", "a value of `i32`");
    assert_eq!(image.to_vec()?, [1.0, 2.0]);
    run("gain", [1, 2], (&mut image, 3f32))?;
    assert_eq!(image.to_vec()?, [3.0, 6.0]);
    Ok(())
}

#[test]
fn values_objects_and_local_memory_do_not_stand_for_each_other() -> Result<()> {
    let (mut values, mut other) = (Tensor::<i32, 1>::new([4])?, Tensor::<i32, 1>::new([4])?);
    let local = Local::<i32>::new(4);
    assert_blames(run("reverse", [4], (0u64, local)), "reverse", "values", "a value of `u64`");
    assert_blames(run("reverse", [4], (local, local)), "reverse", "values", "`Local<i32>`");
    assert_blames(run("reverse", [4], (&mut values, &mut other)), "reverse", "scratch", "object");
    assert_blames(run("add", [4], (&mut values, &other)), "add", "step", "an object");
    assert_blames(run("sampled", [1], (0u32,)), "sampled", "sampler", "it is `sampler_t`");
    assert_blames(run("layered", [1], (&other,)), "layered", "layers", "has no argument for");
    Ok(())
}

#[test]
fn a_parameter_that_is_not_const_needs_an_exclusive_borrow() -> Result<()> {
    let (mut from, mut into) = (Tensor::from_slice([2], &[5u8, 6])?, Tensor::<u8, 1>::new([2])?);
    assert_blames(run("copy", [2], (&from, &into)), "copy", "into", "takes `&mut object`");
    let image = Tensor::<f32, 2>::new([2, 2])?;
    assert_blames(run("gain", [2, 2], (&image, 1f32)), "gain", "image", "is not `const`");
    run("copy", [2], (&mut from, &mut into))?;
    assert_eq!(into.to_vec()?, [5, 6]);
    Ok(())
}

#[test]
fn another_context_is_refused() -> Result<()> {
    let other = other_context();
    let mut foreign = Tensor::<i32, 1>::new_on(&other, [2])?;
    assert_blames(run("add", [2], (&mut foreign, 1)), "add", "values", "another OpenCL context");
    let mut own = Tensor::<i32, 1>::new([2])?;
    let elsewhere = run("add", Launch::new([2]).on(&other), (&mut own, 1));
    assert_refused(elsewhere, &["kernel `add`: the queue belongs to another OpenCL context"]);
    Ok(())
}

#[test]
fn a_plain_pointer_takes_only_what_has_no_gaps() -> Result<()> {
    let from = Tensor::from_slice([2, 2], &[1, 2, 3, 4].map(QAsymm8))?;
    let mut into = Tensor::<u8, 1>::new([2])?;
    let padded = Tensor::<u8, 2>::new(TensorInfo::new([2, 1]).with_padding(Padding::uniform(1)))?;
    assert_blames(run("copy", [2], (&padded, &mut into)), "copy", "from", "`as_bytes()`");
    let column = from.sub_tensor([0, 0], [2, 1])?;
    assert_blames(run("copy", [2], (&column, &mut into)), "copy", "from", "with `TENSOR2`");
    run("copy", [2], (&from.sub_tensor([0, 0], [1, 2])?, &mut into))?;
    assert_eq!(into.to_vec()?, [1, 2]);
    Ok(())
}

#[test]
fn constant_memory_takes_a_shared_borrow() -> Result<()> {
    let table = Tensor::from_slice([3], &[10, 20, 30])?;
    let mut values = Tensor::from_slice([2], &[2, 0])?;
    run("look_up", [2], (&table, &mut values))?;
    assert_eq!(values.to_vec()?, [30, 10]);
    Ok(())
}

#[test]
fn a_large_buffer_is_refused_as_constant_memory() -> Result<()> {
    let queue = get_command_queue_info(Scheduler::get()?.cl_queue(), CL_QUEUE_DEVICE).unwrap();
    let limit = Device::new(queue.to_ptr() as _).max_constant_buffer_size().unwrap();
    let mut values = Tensor::<i32, 1>::new([1])?;
    // Where the limit is that of any buffer, making the table is what fails.
    let launched = Tensor::<i32, 1>::new([limit as usize / 4 + 1])
        .and_then(|table| run("look_up", [1], (&table, &mut values)));
    assert_refused(launched, &[&format!("past the device's limit of {limit} bytes")]);
    Ok(())
}

#[test]
fn a_three_vector_is_four_wide_and_aligned() -> Result<()> {
    let packed = Tensor::from_slice([2], &[[1u8, 2, 3], [4, 5, 6]])?;
    let mut narrow = Tensor::<[u8; 3], 1>::new([2])?;
    assert_blames(run("vectors", [2], (&mut narrow, &packed)), "vectors", "wide", "packed_uchar3");

    let mut bytes = Tensor::<u8, 1>::new([12])?;
    let mut askew = bytes.sub_tensor_mut([1], [8])?.cast::<[u8; 4]>()?;
    assert_blames(run("vectors", [2], (&mut askew, &packed)), "vectors", "wide", "aligned to 4");

    let mut wide = Tensor::<[u8; 4], 1>::new([2])?;
    run("vectors", [2], (&mut wide, &packed))?;
    let colours: Vec<_> = wide.to_vec()?.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    assert_eq!(colours, [[3, 2, 1], [6, 5, 4]]);
    Ok(())
}

#[test]
fn structs_and_typedefs_are_seen_through() -> Result<()> {
    let mut spans = Tensor::from_slice([1], &[Span { start: 1, end: 2 }])?;
    for _ in 0..2 {
        run("widen", [1], (&mut spans, 3f32))?;
        assert_blames(run("widen", [1], (&mut spans, 3i32)), "widen", "by", "it is `real`");
    }
    assert_eq!(spans.to_vec()?, [Span { start: 1, end: 8 }]);

    mod other {
        #[derive(Clone, Copy, cltensor::Element)]
        #[repr(C)]
        pub struct Span(pub i32, pub i32, pub i32);
    }
    let mut longer = Tensor::from_slice([1], &[other::Span(1, 2, 3)])?;
    assert_blames(run("widen", [1], (&mut longer, 3f32)), "widen", "spans", "and 12 bytes");
    Ok(())
}

#[test]
fn local_memory_is_sized_by_the_argument() -> Result<()> {
    let mut values = Tensor::from_slice([6], &[1, 2, 3, 4, 5, 6])?;
    let mut reverse = |len| {
        run("reverse", Launch::new([6]).work_group([3]), (&mut values, Local::<i32>::new(len)))
    };
    assert_blames(reverse(0), "reverse", "scratch", "at least one element");
    assert_blames(reverse(usize::MAX), "reverse", "scratch", "bytes of local memory, but");
    reverse(3)?;
    assert_eq!(values.to_vec()?, [3, 2, 1, 6, 5, 4]);
    Ok(())
}

#[test]
fn a_large_local_array_is_an_error() -> Result<()> {
    let source = "__kernel void hoard(__global int *x) {
        __local volatile int cells[1 << 24];
        cells[*x] = 1;
        *x = cells[*x];
    }";
    let mut x = Tensor::<i32, 1>::new([1])?;
    // SAFETY: one work-item uses the first cell.
    let launch = |program: Program| unsafe { program.kernel("hoard")?.launch([1], (&mut x,)) };
    match Program::build(source).and_then(launch) {
        // Some compilers apply the limit themselves.
        Err(Error::Build { log, .. }) => {
            assert!(log.contains("local memory") || log.contains("shared data"), "{log}");
        }
        launched => assert_refused(launched, &["kernel `hoard`", "bytes of local memory, but"]),
    }
    Ok(())
}

#[test]
fn erased_arguments_are_checked_alike() -> Result<()> {
    let mut values = Tensor::<i32, 1>::new([2])?;
    let wrong = vec![Arg::new(&mut values), Arg::new(7u32)];
    assert_blames(run("add", [2], wrong), "add", "step", "a value of `u32`");
    run("add", [2], vec![Arg::new(&mut values), Arg::new(7i32)])?;
    assert_eq!(values.to_vec()?, [7, 7]);
    Ok(())
}

#[test]
fn sizes_are_outermost_first() -> Result<()> {
    let mut out = Tensor::<u32, 1>::new([6])?;
    run("sizes", Launch::new([2, 3, 4, 10]).work_group([2, 5]), (&mut out,))?;
    assert_eq!(out.to_vec()?, [10, 4, 6, 5, 2, 1]);
    run("fixed", [4, 8], (&mut out,))?;
    assert_eq!(out.to_vec()?[..2], [4, 2]);
    Ok(())
}

#[test]
fn impossible_sizes_are_refused() -> Result<()> {
    let mut out = Tensor::<u32, 1>::new([6])?;
    let too_many = kernel("sizes").max_work_group_size() + 1;
    for (name, launch, reason) in [
        ("sizes", Launch::new([10]).work_group([4]), "[4] does not divide shape [10]"),
        ("sizes", Launch::new([10]).work_group([2, 5]), "[2, 5] does not divide shape [10]"),
        ("sizes", Launch::new([10]).work_group([0]), "a work-group has 1 to"),
        ("sizes", Launch::new([10]).work_group([0, usize::MAX, usize::MAX]), "has 1 to"),
        ("sizes", Launch::new([too_many]).work_group([too_many]), "a work-group has 1 to"),
        ("sizes", Launch::new([usize::MAX, 2]), "more than usize::MAX work-items"),
        ("fixed", Launch::new([4, 4]).work_group([4, 2]), "requires a work-group of [2, 4]"),
        ("fixed", Launch::new([3, 4]), "[2, 4] does not divide shape [3, 4]"),
    ] {
        assert_refused(run(name, launch, (&mut out,)), &[&format!("kernel `{name}`"), reason]);
    }
    Ok(())
}

#[test]
fn no_work_items_run_nothing_but_are_still_checked() -> Result<()> {
    let mut empty = Tensor::<f32, 2>::new([0, 4])?;
    let timed = Launch::new(empty.shape()).timed();
    assert_eq!(run("gain", timed, (&mut empty, 2f32))?.duration()?, Duration::ZERO);
    assert_blames(run("gain", [0, 4], (&mut empty, 2)), "gain", "factor", "`i32`");
    run("gain", [usize::MAX, usize::MAX, 0], (&mut empty, 2f32))?;
    run("gain", [0, usize::MAX, usize::MAX, 2, 2], (&mut empty, 2f32))?;
    Ok(())
}

#[test]
fn an_event_times_its_kernel() -> Result<()> {
    let mut values = Tensor::<i32, 1>::new([4096])?;
    assert_refused(run("add", [4096], (&mut values, 1))?.duration(), &["not timed", ".timed()"]);
    let start = Instant::now();
    let event = run("add", Launch::new([4096]).timed(), (&mut values, 2))?;
    assert_eq!(values.to_vec()?, [3; 4096]);
    drop(values);
    event.wait()?;
    let (waited, ran) = (start.elapsed(), event.duration()?);
    assert!(Duration::ZERO < ran && ran <= waited, "{ran:?} of {waited:?}");
    Ok(())
}

#[test]
fn launches_on_different_queues_keep_their_order() -> Result<()> {
    let queues = [Scheduler::get()?.new_queue()?, Scheduler::get()?.new_queue()?];
    let mut values = Tensor::from_slice([64], &[1; 64])?;
    for queue in queues.iter().cycle().take(20) {
        run("add", Launch::new([64]).on(queue), (&mut values, 2))?;
    }
    assert_eq!(values.to_vec()?, [41; 64]);
    Ok(())
}

#[test]
fn threads_share_one_kernel_without_mixing_arguments() {
    let count_by = |step: i32| {
        let queue = Scheduler::get()?.new_queue()?;
        let mut values = Tensor::<i32, 1>::new([16])?;
        for _ in 0..200 {
            run("add", Launch::new([16]).on(&queue), (&mut values, step))?;
        }
        values.to_vec()
    };
    thread::scope(|scope| {
        for step in 1..=4 {
            scope.spawn(move || assert_eq!(count_by(step).unwrap(), [200 * step; 16]));
        }
    });
}

#[test]
fn a_failed_build_has_the_users_line_numbers() -> Result<()> {
    let source =
        "\u{feff}// One.\r\n__kernel void f(TENSOR1(int, x)) {\r\n    AT1(x, 0) = nowhere;\r\n}";
    assert_refused(Program::build(source), &["did not build", "source:3:", "nowhere"]);
    let wrong_rank = "__kernel void f(TENSOR1(int, x)) {\n    AT2(x, 0, 0) = 1;\n}";
    assert_refused(Program::build(wrong_rank), &["source:2:", "AT2_needs_a_TENSOR2"]);
    assert_refused(Program::build_on(&Scheduler::get()?, "", "-DA=\0"), &["a NUL character"]);
    Ok(())
}

#[test]
fn a_missing_kernel_lists_the_others() -> Result<()> {
    let program = Program::build("__kernel void only(int x) {}")?;
    assert_refused(program.kernel("on\0ly"), &["has no kernel", "[\"only\"]"]);
    assert_refused(Program::build("")?.kernel("any"), &["no kernel `any`; it has []"]);
    Ok(())
}
