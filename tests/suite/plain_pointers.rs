//! Kernels that know nothing of cltensor: pointers into views, their own offsets, and raw launches.

use std::ptr;

use cltensor::{Launch, Padding, Result, Scheduler, Tensor, TensorInfo, cl_program};
use opencl3::{command_queue, event, kernel, memory};

use crate::support::{assert_refused, other_context};

cl_program! {
    struct Plain = source r#"
        #define X get_global_id(0)
        __kernel void add(__global int *x, int amount) { x[X] += amount; }
        __kernel void add_from(__global int *x, __global const int *y) { x[X] += y[X]; }
        __kernel void look_up(__global int *x, __constant int *table) { x[X] = table[X]; }
        __kernel void mixed(__global int *x, TENSOR1(int, y)) { x[X] += 1, AT1(y, X) += 2; }
        __kernel void wide(__global float8 *x) { x[X] += 1; }
        __kernel void wide_rows(TENSOR2(float8, x)) { AT2(x, X, 0) += 1; }
        __kernel void is_null(__global int *out, __global const int *x) { *out = !x; }

        __kernel void stepped(__global uchar *data, int step, int offset, int rows, int columns) {
            int x = X, y = get_global_id(1);
            if (x < columns && y < rows) *(__global int *)(data + offset + y * step + x * 4) = 10 * y + x;
        }
        __kernel void sizes(__global int *out) {
            if (X == get_global_offset(0) && get_global_id(1) == get_global_offset(1))
                out[0] = get_global_size(1), out[1] = get_global_size(0), out[2] = get_global_id(1), out[3] = X;
        }
    "#;
}

fn counting(len: usize) -> Vec<i32> {
    (0..len as i32).collect()
}

/// 1,024 elements are a multiple of any device's alignment for a sub-buffer, and 1,023 of none.
const SPLITS: [usize; 2] = [1024, 1023];

#[test]
fn a_view_at_any_offset_is_changed_and_nothing_else() -> Result<()> {
    for (start, len) in [(1024, 1024), (1024, 3), (1023, 1024), (1, 1)] {
        let mut expected = counting(2048);
        let mut all = Tensor::from_slice([2048], &expected)?;
        // SAFETY: there is one work-item for each element of the view.
        unsafe { Plain::new()?.add([len], &mut all.sub_tensor_mut([start], [len])?, 5000) }?;
        expected[start..start + len].iter_mut().for_each(|value| *value += 5000);
        assert_eq!(all.to_vec()?, expected, "from {start}");
    }
    Ok(())
}

#[test]
fn only_a_misaligned_view_is_copied() -> Result<()> {
    let scheduler = other_context();
    let (plain, mut all) =
        (Plain::new_on(&scheduler)?, Tensor::<i32, 1>::new_on(&scheduler, [2048])?);
    // Intel's runtime makes a buffer over shared virtual memory a sub-buffer, and those do not nest.
    let parent = opencl3::memory::get_mem_object_info(
        all.cl_buffer()?,
        opencl3::memory::CL_MEM_ASSOCIATED_MEMOBJECT,
    );
    let is_nested = isize::from(parent.unwrap()) != 0;
    let before = scheduler.memory().allocations;
    for (start, copies) in [(1024, is_nested.into()), (1023, 1), (1023, 1)] {
        // SAFETY: there is one work-item for each element of the view.
        unsafe { plain.add([1024], &mut all.sub_tensor_mut([start], [1024])?, 1) }?;
        assert_eq!(scheduler.memory().allocations - before, copies);
    }
    Ok(())
}

#[test]
fn both_halves_of_a_split_go_to_one_launch() -> Result<()> {
    let (plain, second_queue) = (Plain::new()?, Scheduler::get()?.new_queue()?);
    for split in SPLITS {
        let mut expected = counting(2 * split);
        let mut all = Tensor::from_vec([2 * split], expected.clone())?;
        let (mut first, mut second) = all.split_at_mut(0, split)?;
        // SAFETY: there is one work-item for each element of a half.
        unsafe {
            plain.add_from([split], &mut second, &first)?;
            plain.add_from(Launch::new([split]).on(&second_queue), &mut first, &second)?;
            plain.mixed([split], &mut second, &mut first)?;
        }
        let (first, second) = expected.split_at_mut(split);
        for (first, second) in first.iter_mut().zip(second) {
            (*first, *second) = (2 * *first + *second + 2, *first + *second + 1);
        }
        assert_eq!(all.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn constant_memory_takes_a_view_at_any_offset() -> Result<()> {
    let (table, mut out) =
        (Tensor::from_slice([2048], &counting(2048))?, Tensor::<i32, 1>::new([2])?);
    for start in SPLITS {
        // SAFETY: there is one work-item for each element.
        unsafe { Plain::new()?.look_up([2], &mut out, &table.sub_tensor([start], [2])?) }?;
        assert_eq!(out.to_vec()?, [start as i32, start as i32 + 1]);
    }
    Ok(())
}

#[test]
fn a_view_of_another_librarys_sub_buffer_is_copied() -> Result<()> {
    let parent = Tensor::from_slice([4096], &counting(4096))?;
    let region = memory::cl_buffer_region { origin: 4096, size: 8192 };
    let (kind, region) = (memory::CL_BUFFER_CREATE_TYPE_REGION, ptr::from_ref(&region).cast());
    // SAFETY: the region is inside the parent, which is not used again while the tensor lives, and
    // there is one work-item for each element of the view.
    unsafe {
        let raw = memory::create_sub_buffer(parent.cl_buffer()?, 0, kind, region).unwrap();
        let mut inner = Tensor::<i32, 1>::from_cl_buffer(&Scheduler::get()?, [2048], raw)?;
        memory::release_mem_object(raw).unwrap();
        Plain::new()?.add([2], &mut inner.sub_tensor_mut([1024], [2])?, 1)?;
    }
    assert_eq!(parent.to_vec()?[2047..2051], [2047, 2049, 2050, 2050]);
    Ok(())
}

#[test]
fn a_vector_is_aligned_wherever_its_numbers_lie() -> Result<()> {
    // Of several vectors that are alive at once, malloc leaves some off a 32-byte boundary.
    let vectors: Vec<_> = (0..8).map(|_| vec![0f32; 36]).collect();
    for vector in vectors {
        let mut numbers = Tensor::from_vec([36], vector)?;
        // SAFETY: there is one work-item for each element, and then for each row.
        unsafe {
            Plain::new()?.wide([1], &mut numbers.sub_tensor_mut([1], [8])?.cast::<[f32; 8]>()?)?;
            let rows = numbers.sub_tensor_mut([0], [32])?.cast::<[f32; 8]>()?.reshape([2, 2])?;
            Plain::new()?.wide_rows([2], &mut rows.into_split_at(1, 1)?.1)?;
        }
        let expected =
            (0..36).map(|at| [1..9, 8..16, 24..32].iter().filter(|it| it.contains(&at)).count());
        assert_eq!(numbers.to_vec()?, Vec::from_iter(expected.map(|times| times as f32)));
    }
    Ok(())
}

#[test]
fn an_empty_tensor_is_a_null_pointer() -> Result<()> {
    let mut out = Tensor::<i32, 1>::new([1])?;
    // SAFETY: one work-item writes the one element, and reads nothing.
    unsafe { Plain::new()?.is_null([1], &mut out, &Tensor::<i32, 1>::new([0])?) }?;
    assert_eq!(out.to_vec()?, [1]);
    Ok(())
}

#[test]
fn a_padded_tensor_goes_as_its_bytes() -> Result<()> {
    let info = TensorInfo::new([2, 3]).with_padding(Padding::uniform(1));
    let (step, offset) = (info.strides_in_bytes::<i32>()?[0], info.offset_in_bytes::<i32>()?);
    let mut image = Tensor::<i32, 2>::new(info)?;
    let launch = Launch::new([2, 3]).work_group([4, 4]).round_up();
    // SAFETY: the kernel tests its indices.
    unsafe {
        Plain::new()?.stepped(launch, &mut image.as_bytes_mut(), step as i32, offset as i32, 2, 3)
    }?;
    assert_eq!(image.to_vec()?, [0, 1, 2, 10, 11, 12]);
    assert_eq!(image.as_bytes().cast::<i32>()?.to_vec()?.iter().sum::<i32>(), 36);
    Ok(())
}

/// The global size and the first ids, each outermost first.
fn sizes(launch: Launch) -> Result<Vec<i32>> {
    let mut out = Tensor::<i32, 1>::new([4])?;
    // SAFETY: one work-item writes the four elements.
    unsafe { Plain::new()?.sizes(launch, &mut out) }?;
    out.to_vec()
}

#[test]
fn an_offset_moves_the_ids() -> Result<()> {
    let mut marks = Tensor::<i32, 1>::new([8])?;
    // SAFETY: ids 2 to 5 are inside it.
    unsafe { Plain::new()?.add(Launch::new([4]).offset([2]), &mut marks, 1) }?;
    assert_eq!(marks.to_vec()?, [0, 0, 1, 1, 1, 1, 0, 0]);
    assert_eq!(sizes(Launch::new([2, 3]).offset([5, 7]))?, [2, 3, 5, 7]);
    assert_eq!(sizes(Launch::new([2, 3]).offset([7]))?, [2, 3, 0, 7]);
    assert_refused(sizes(Launch::new([2]).offset([1, 1])), &["offset [1, 1] has more axes"]);
    assert_refused(sizes(Launch::new([2]).offset([usize::MAX])), &["the ids pass usize::MAX"]);
    Ok(())
}

#[test]
fn round_up_grows_the_shape_to_whole_work_groups() -> Result<()> {
    let rows = Launch::new([1080, 16]).work_group([16, 16]);
    assert_refused(sizes(rows.clone()), &["does not divide shape [1080, 16]", "`round_up()`"]);
    assert_eq!(sizes(rows.round_up())?, [1088, 16, 0, 0]);
    assert_eq!(sizes(Launch::new([3]).round_up().work_group([2, 2]))?, [2, 4, 0, 0]);
    assert_eq!(sizes(Launch::new([3, 5]).round_up())?, [3, 5, 0, 0]);
    assert_eq!(sizes(Launch::new([0]).work_group([2]).round_up())?, [0; 4]);
    assert_refused(sizes(Launch::new([usize::MAX]).work_group([2]).round_up()), &["usize::MAX"]);
    Ok(())
}

#[test]
fn other_code_can_launch_from_the_cl_program() -> Result<()> {
    let (plain, x) = (Plain::new()?, Tensor::from_slice([2], &[1, 2])?);
    let add = kernel::create_kernel(plain.program().cl_program(), c"add").unwrap();
    let (buffer, queue, null) = (x.cl_buffer()?, x.scheduler().cl_queue(), ptr::null());
    // SAFETY: the arguments suit the kernel, which has one work-item for each element.
    unsafe {
        kernel::set_kernel_arg(add, 0, size_of_val(&buffer), ptr::from_ref(&buffer).cast())
            .unwrap();
        kernel::set_kernel_arg(add, 1, 4, ptr::from_ref(&10i32).cast()).unwrap();
        let launch =
            command_queue::enqueue_nd_range_kernel(queue, add, 1, null, &2, null, 0, ptr::null());
        event::release_event(launch.unwrap()).unwrap();
        kernel::release_kernel(add).unwrap();
    }
    assert_eq!(x.to_vec()?, [11, 12]);
    Ok(())
}
