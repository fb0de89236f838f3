//! Objects as the texels of an `image1d_buffer_t`.

use cltensor::problem::{ArgumentProblem, SupportProblem};
use cltensor::{ClImage, Error, Event, Launch, Result, Scheduler, Tensor, Unorm8, cl_program};

use crate::support::assert_refused;

cl_program! {
    struct Texels = source r#"
        #define X (int)get_global_id(0)
        __kernel void to_floats(read_only image1d_buffer_t from, __global float4 *into) {
            into[X] = read_imagef(from, X);
        }
        __kernel void set(write_only image1d_buffer_t into) { write_imagei(into, X, (int4)7); }
        __kernel void negate(read_only image1d_buffer_t from, write_only image1d_buffer_t into) {
            write_imagei(into, X, -read_imagei(from, X));
        }
        __kernel void negate_into_tensor(read_only image1d_buffer_t from, TENSOR1(int4, into)) {
            AT1(into, X) = -read_imagei(from, X);
        }
    "#;
}

fn counting(len: usize) -> Vec<[i32; 4]> {
    (0..len as i32).map(|index| [index, 1, 2, 3]).collect()
}

fn negated(texels: &[[i32; 4]]) -> Vec<[i32; 4]> {
    texels.iter().map(|texel| texel.map(|channel| -channel)).collect()
}

/// 256 texels of 16 bytes are a multiple of any device's alignment for a sub-buffer, and 255 of none.
const STARTS: [usize; 3] = [0, 256, 255];

#[test]
fn an_object_of_any_rank_gives_its_elements_in_order() -> Result<()> {
    let pixels = Tensor::from_slice([2, 1, 2], &[0, 255, 255, 0].map(|grey| [Unorm8(grey); 4]))?;
    let mut floats = Tensor::<[f32; 4], 1>::new([4])?;
    // SAFETY: there is one work-item for each texel.
    unsafe { Texels::new()?.to_floats([4], &pixels, &mut floats) }?;
    assert_eq!(floats.to_vec()?, [0.0, 1.0, 1.0, 0.0].map(|grey| [grey; 4]));
    Ok(())
}

#[test]
fn a_view_at_any_offset_is_read_and_written_and_nothing_else() -> Result<()> {
    let texels = Texels::new()?;
    let source = Tensor::from_vec([300], counting(300))?;
    for start in STARTS {
        let (mut expected, from) = (vec![[7; 4]; 300], source.sub_tensor([start], [5])?);
        let mut target = Tensor::from_slice([300], &expected)?;
        // SAFETY: there is one work-item for each texel but the last.
        unsafe {
            texels.negate([4], &from, &mut target.sub_tensor_mut([start], [5])?)?;
        }
        expected[start..][..4].copy_from_slice(&negated(&counting(300)[start..][..4]));
        assert_eq!(target.to_vec()?, expected, "from {start}");
    }
    Ok(())
}

#[test]
fn a_kernels_only_object_is_written_or_the_driver_is_named() -> Result<()> {
    let (mut only, scheduler) = (Tensor::<[i32; 4], 1>::new([2])?, Scheduler::get()?);
    // SAFETY: there is one work-item for each texel.
    match unsafe { Texels::new()?.set([2], &mut only) } {
        Err(Error::Unsupported { problem: SupportProblem::Driver, reason, .. }) => {
            let version = scheduler.device().driver_version();
            assert!(reason.contains(&format!("PoCL {version} crashes")), "{reason}");
            assert_eq!(only.to_vec()?, [[0; 4]; 2]);
        }
        launched => assert_eq!(launched.and_then(|_| only.to_vec())?, [[7; 4]; 2]),
    }
    Ok(())
}

#[test]
fn both_halves_of_a_split_go_to_one_launch() -> Result<()> {
    let texels = Texels::new()?;
    for half in [256, 255] {
        let mut all = Tensor::from_slice([2 * half], &counting(2 * half))?;
        let (mut first, mut second) = all.split_at_mut(0, half)?;
        // SAFETY: there is one work-item for each texel of a half.
        unsafe {
            texels.negate([half], &second, &mut first)?;
            second.fill([0; 4])?;
            texels.negate_into_tensor([half], &first, &mut second)?;
        }
        let upper = &counting(2 * half)[half..];
        assert_eq!(all.to_vec()?, [&negated(upper), upper].concat(), "halves of {half}");
    }
    Ok(())
}

#[test]
fn an_image_buffer_keeps_its_order_with_maps_and_other_queues() -> Result<()> {
    let (texels, queue) = (Texels::new()?, Scheduler::get()?.new_queue()?);
    let (mut first, mut second) =
        (Tensor::<[i32; 4], 1>::new([2])?, Tensor::<[i32; 4], 1>::new([2])?);
    for round in 1..4 {
        first.map::<[i32; 4]>()?[1] = [round; 4];
        // SAFETY: there is one work-item for each texel.
        unsafe { texels.negate(Launch::new([2]).on(&queue), &first, &mut second) }?;
        first.clear()?;
        assert_eq!(second.to_vec()?, [[0; 4], [-round; 4]]);
    }
    Ok(())
}

#[test]
fn what_is_no_row_of_texels_is_refused() -> Result<()> {
    #[track_caller]
    fn assert_problem(launched: Result<Event>, expected: ArgumentProblem, message: &str) {
        assert!(matches!(launched, Err(Error::Argument { problem, .. }) if problem == expected));
        assert_refused(launched, &[message]);
    }
    let negate = Texels::new()?.program().kernel("negate")?;
    let (square, mut into) =
        (Tensor::<[i32; 4], 2>::new([2, 2])?, Tensor::<[i32; 4], 1>::new([2])?);
    let (column, empty) = (square.sub_tensor([0, 0], [2, 1])?, square.sub_tensor([0, 0], [0, 2])?);
    let (image, triples) = (ClImage::<[i32; 4], 1>::new([2])?, Tensor::<[i32; 3], 1>::new([2])?);
    // SAFETY: every launch is refused.
    unsafe {
        use ArgumentProblem::*;
        assert_problem(negate.launch([1], (&square, &into)), NotWritable, "is not `read_only`");
        assert_problem(negate.launch([1], (&column, &mut into)), NotContiguous, "copy it into a");
        assert_problem(negate.launch([1], (&empty, &mut into)), EmptyImage, "no empty images");
        assert_problem(negate.launch([1], (&image, &mut into)), Passing, "image1d_buffer_t");
        let launched = negate.launch([1], (&triples, &mut into));
        assert!(matches!(
            launched,
            Err(Error::Unsupported { problem: SupportProblem::ImageFormat, .. })
        ));
        assert_refused(launched, &["parameter `from`: no image holds `[i32; 3]`"]);
    }
    Ok(())
}
