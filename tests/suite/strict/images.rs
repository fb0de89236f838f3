//! Images on a device that has few of them.

use cltensor::problem::SupportProblem;
use cltensor::{ClImage, Error, Event, Kernel, Program, Result, Scheduler, Tensor};
use cltensor_layer::{Isolated, Layer, NARROW_IMAGE_BUFFER};

use crate::support::assert_refused;

/// Runs `test` on the kernel `f` of `source`, under the switch `few-images`.
fn with_few_images(source: &str, options: &str, test: impl FnOnce(Kernel) -> Result<()>) {
    // With these, glibc overwrites what is freed, so a driver that uses a released image crashes.
    let process = Isolated::test().env("MALLOC_PERTURB_", "165");
    let process = process.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
    process.under_layer("few-images").passes(|| {
        let program = Program::build_on(&Scheduler::get().unwrap(), source, options).unwrap();
        test(program.kernel("f").unwrap()).unwrap();
    });
}

#[track_caller]
fn assert_lacks(launched: Result<Event>, expected: SupportProblem, message: &str) {
    let is_expected =
        matches!(launched, Err(Error::Unsupported { problem, .. }) if problem == expected);
    assert!(is_expected, "{launched:?}");
    assert_refused(launched, &["kernel `f`, parameter `image`", message]);
}

#[test]
#[ignore = "needs the strict layer"]
fn a_volume_is_read_where_no_kernel_can_write_one() {
    let source = "__kernel void f(read_only image3d_t image, __global int4 *out) {
        *out = read_imagei(image, (int4)(1, 0, 1, 0));
    }";
    with_few_images(source, "", |read| {
        let mut volume = ClImage::<[i32; 4], 3>::new([2, 1, 2])?;
        assert_eq!(volume.to_vec()?, [[0; 4]; 4]);
        volume.fill([9; 4])?;
        volume.map::<[i32; 4]>()?[[1, 0, 1]][2] = 7;
        let mut out = Tensor::<[i32; 4], 1>::new([1])?;
        // SAFETY: one work-item reads inside the volume, and writes the one element.
        unsafe { read.launch([1], (&volume, &mut out)) }?;
        assert_eq!(out.to_vec()?, [[9, 9, 7, 9]]);
        Ok(())
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn a_volume_that_no_kernel_can_write_is_refused_for_writing() {
    with_few_images("__kernel void f(write_only image3d_t image) {}", "-cl-std=CL3.0", |write| {
        let mut volume = ClImage::<[i32; 4], 3>::new([2, 1, 2])?;
        // SAFETY: the kernel does nothing.
        let launched = unsafe { write.launch([1], (&mut volume,)) };
        assert_lacks(launched, SupportProblem::ImageFormat, "does not allow `write_only`");
        Ok(())
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn read_write_takes_only_the_formats_on_its_own_list() {
    let source = "__kernel void f(read_write image2d_t image) {
        write_imagei(image, (int2)0, read_imagei(image, (int2)0) + 1);
    }";
    with_few_images(source, "-cl-std=CL3.0", |increment| {
        let mut wide = ClImage::<[i32; 4], 2>::new([1, 1])?;
        let mut narrow = ClImage::<i32, 2>::new([1, 1])?;
        // SAFETY: one work-item changes the one pixel.
        let launched = unsafe {
            increment.launch([1], (&mut wide,))?;
            increment.launch([1], (&mut narrow,))
        };
        let message = "does not allow `read_write` for an image of `i32` at rank 2";
        assert_lacks(launched, SupportProblem::ImageFormat, message);
        assert_eq!((wide.to_vec()?, narrow.to_vec()?), (vec![[1; 4]], vec![0]));
        Ok(())
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn an_image_buffer_of_a_format_or_a_width_that_the_device_lacks_is_refused() {
    with_few_images(
        "__kernel void f(read_only image1d_buffer_t image, __global int *unused) {}",
        "",
        |idle| {
            let mut unused = Tensor::<i32, 1>::new([1])?;
            let wide = Tensor::<[u8; 4], 1>::new([NARROW_IMAGE_BUFFER + 1])?;
            let (widest, bytes) =
                (wide.sub_tensor([0], [NARROW_IMAGE_BUFFER])?, Tensor::<u8, 1>::new([4])?);
            // SAFETY: the kernel does nothing.
            let (too_wide, one_channel) = unsafe {
                idle.launch([1], (&widest, &mut unused))?.wait()?;
                (idle.launch([1], (&wide, &mut unused)), idle.launch([1], (&bytes, &mut unused)))
            };
            assert_lacks(too_wide, SupportProblem::ImageSize, "65537 texels over a buffer is past");
            assert_lacks(
                one_channel,
                SupportProblem::ImageFormat,
                "no image of `u8` over a buffer",
            );
            Ok(())
        },
    );
}

#[test]
#[ignore = "needs the strict layer"]
fn an_image_buffer_has_its_views_width_and_lives_until_its_kernel_ends() {
    let source = "__kernel void f(read_only image1d_buffer_t image, int x, __global int4 *out) {
        *out = read_imagei(image, x);
    }";
    with_few_images(source, "", |read| {
        Scheduler::get()?.set_pool_limit(0);
        let mut out = Tensor::<[i32; 4], 1>::new([1])?;
        for (start, width) in [(0, 3), (256, 5), (255, 7)] {
            let all = Tensor::from_slice([300], &Vec::from_iter((0..300).map(|at| [at; 4])))?;
            // SAFETY: one work-item reads inside the view, and writes the one element.
            unsafe { read.launch([1], (&all.sub_tensor([start], [width])?, 2, &mut out)) }?;
            assert_eq!(Layer::connect().last_image_width(), width);
            drop(all);
            assert_eq!(out.to_vec()?, [[start as i32 + 2; 4]]);
        }
        Ok(())
    });
}
