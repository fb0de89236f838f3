//! Images and samplers as arguments.

use cltensor::problem::ArgumentProblem;
use cltensor::{
    Addressing, ClImage, Error, Event, Filter, Launch, Result, Sampler, Scheduler, Tensor, Unorm8,
    cl_program,
};

use crate::support::{assert_refused, other_context};

cl_program! {
    struct Images = source r#"
        #define XY (int2)(get_global_id(0), get_global_id(1))
        constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

        __kernel void invert(read_only image2d_t from, __write_only image2d_t into) {
            write_imagef(into, XY, 1.0f - read_imagef(from, exact, XY));
        }
        __kernel void sample(image2d_t from, sampler_t sampler, float2 at, __global float *out) {
            *out = read_imagef(from, sampler, at).x;
        }
        __kernel void across_ranks(read_only image3d_t volume, write_only image1d_t line) {
            int x = get_global_id(0);
            write_imagei(line, x, read_imagei(volume, exact, (int4)(x, 0, 1, 0)));
        }
    "#;
}

fn image<T: cltensor::Texel, const N: usize>(
    shape: [usize; N],
    pixels: &[T],
) -> Result<ClImage<T, N>> {
    let mut image = ClImage::new(shape)?;
    image.copy_from(&Tensor::from_slice(shape, pixels)?).map(|()| image)
}

#[test]
fn a_kernel_reads_one_image_and_writes_another_on_any_queue() -> Result<()> {
    let pixels = [0, 1, 2, 100, 200, 255].map(|grey| [Unorm8(grey); 4]);
    let (mut first, mut second) =
        (image([2, 3], &pixels)?, ClImage::<[Unorm8; 4], 2>::new([2, 3])?);
    let (images, queue) = (Images::new()?, Scheduler::get()?.new_queue()?);
    // SAFETY: there is one work-item for each pixel.
    unsafe {
        images.invert([2, 3], &first, &mut second)?;
        first.fill([Unorm8(7); 4])?;
        images.invert(Launch::new([2, 3]).on(&queue), &second, &mut first)?;
    }
    assert_eq!(first.to_vec()?, pixels);
    assert_eq!(second.to_vec()?, pixels.map(|pixel| pixel.map(|Unorm8(grey)| Unorm8(255 - grey))));
    Ok(())
}

#[test]
fn a_sampler_sets_how_a_kernel_reads() -> Result<()> {
    let (ramp, mut out) = (image([1, 2], &[[8f32; 4], [16.0; 4]])?, Tensor::<f32, 1>::new([1])?);
    for (addressing, filter, normalized, x, expected) in [
        (Addressing::ClampToEdge, Filter::Linear, false, 0.75, 10.0),
        (Addressing::ClampToEdge, Filter::Nearest, false, 9.5, 16.0),
        (Addressing::Clamp, Filter::Nearest, false, 9.5, 0.0),
        (Addressing::Repeat, Filter::Nearest, true, 1.25, 8.0),
        (Addressing::MirroredRepeat, Filter::Nearest, true, 1.25, 16.0),
    ] {
        let sampler = Sampler::new(addressing, filter, normalized);
        // SAFETY: one work-item writes the one element.
        unsafe { Images::new()?.sample([1], &ramp, sampler, [x, 0.5], &mut out) }?;
        assert_eq!(out.to_vec()?, [expected], "{sampler:?}");
    }
    Ok(())
}

#[test]
fn images_have_one_to_three_dimensions() -> Result<()> {
    let volume = image([2, 1, 2], &[1, 2, 3, 4].map(|value| [value; 4]))?;
    let mut line = ClImage::<[i32; 4], 1>::new([2])?;
    // SAFETY: there is one work-item for each pixel of the line.
    unsafe { Images::new()?.across_ranks([2], &volume, &mut line) }?;
    assert_eq!(line.to_vec()?, [[3; 4], [4; 4]]);
    Ok(())
}

#[test]
fn a_program_checks_images_at_launch() -> Result<()> {
    #[track_caller]
    fn assert_problem(launched: Result<Event>, expected: ArgumentProblem, message: &str) {
        assert!(matches!(launched, Err(Error::Argument { problem, .. }) if problem == expected));
        assert_refused(launched, &[message]);
    }
    type Picture<const N: usize> = ClImage<[f32; 4], N>;
    let invert = Images::new()?.program().kernel("invert")?;
    let (from, mut into) = (Picture::new([1, 1])?, Picture::new([1, 1])?);
    let (line, empty) = (Picture::new([1])?, Picture::new([0, 1])?);
    let (foreign, tensor) =
        (Picture::new_on(&other_context(), [1, 1])?, Tensor::<f32, 2>::new([1, 1])?);
    // SAFETY: there is one work-item for the one pixel.
    unsafe {
        use ArgumentProblem::*;
        assert_problem(invert.launch([1], (&from, &into)), NotWritable, "is not `read_only`");
        assert_problem(invert.launch([1], (&line, &mut into)), Rank, "and shape [1]");
        assert_problem(invert.launch([1], (&tensor, &mut into)), Passing, "`read_only image2d_t`");
        assert_problem(invert.launch([1], (&empty, &mut into)), EmptyImage, "no empty images");
        assert_problem(invert.launch([1], (&foreign, &mut into)), OtherContext, "another OpenCL");
        invert.launch([1], (&from, &mut into))?;
    }
    assert_eq!(into.to_vec()?, [[1.0; 4]]);
    Ok(())
}
