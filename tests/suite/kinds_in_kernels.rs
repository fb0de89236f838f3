//! `KIND`, `PART`, `PARAM` and `PUSH`.

use std::sync::LazyLock;

use cltensor::{
    Distribution1D, Element, List, Padding, Result, Scheduler, Tensor, cl_object, cl_program, f16,
};

use crate::support::assert_refused;

#[derive(Clone, Copy, Debug, Element, PartialEq)]
#[repr(C)]
struct Corner {
    x: i32,
    y: i32,
}

cl_object! {
    struct Nv12(pub height: usize, pub width: usize, pub mut gain: f32) {
        parts: {
            luma: { element: u8, size: [height, width], padding: Padding::uniform(1) },
            chroma: { element: [u8; 2], size: [height / 2, width / 2] },
        },
    }

    struct Row(pub index: usize) {
        element: i32,
        parent: Tensor<i32, 2>,
        origin: [index, 0],
        size: [parent.shape()[1]],
    }

    /// Elements that are no scalars, and a parameter and a part that a kernel is not given.
    struct Odd(
        pub matrix: [[i32; 3]; 2],
        pub tint: [f32; 4],
        pub at: Corner,
        pub bias: f16,
        pub precise: f64,
        pub label: String
    ) {
        parts: {
            spare[index < 2]: { element: u8, size: [index + 1] },
            fives: { element: [i32; 5], size: [1] },
        },
    }
}

cl_program! {
    struct Camera = source r#"
        #define luma 1
        #define count 2

        __kernel void histogram(KIND(const Nv12, frame), KIND(Distribution1D, bins)) {
            long grey = AT2(PART(frame, luma), get_global_id(1), get_global_id(0)) * PARAM(frame, gain);
            long above = grey - PARAM(bins, offset);
            if (above >= 0 && above < PARAM(bins, range))
                atomic_inc(&AT1(bins, above * EXTENT(bins, 0) / PARAM(bins, range)));
        }

        __kernel void paint(long y, KIND(Nv12, frame), long x) {
            AT2(PART(frame, luma), y, x) = PARAM(frame, width);
            AT2(PART(frame, chroma), 0, x / 2) = (uchar2)(EXTENT(PART(frame, chroma), 1), 9);
        }

        __kernel void add_rows(KIND(Row, into), KIND(const Row, from)) {
            AT1(into, get_global_id(0)) += AT1(from, get_global_id(0)) * PARAM(from, index);
        }

        __kernel void unpack(KIND(Odd, odd)) {
            __global int *out = AT1(PART(odd, fives), 0).values;
            ushort bias = PARAM(odd, bias);
            out[0] = PARAM(odd, matrix).values[1][2];
            out[1] = PARAM(odd, tint).w;
            out[2] = PARAM(odd, at).y;
            out[4] = vload_half(0, (half *)&bias);
        }

        void note(KIND(Corners, found), int x) { PUSH(found, ((Corner){x, -x})); }

        __kernel void offer(KIND(Corners, corners), int each) {
            for (int i = 0; i < each; i++) note(KIND_ARG(Corners, corners), get_global_id(0) * each + i + 1);
        }
    "# { kinds: [Nv12, Distribution1D, Row, Odd, Corners = List<Corner>] }
}

static CHECKED: LazyLock<Camera> =
    LazyLock::new(|| Camera::with_options(&Scheduler::get().unwrap(), "-DCLTENSOR_CHECK").unwrap());

#[test]
fn a_kernel_reads_parts_and_the_latest_parameters() -> Result<()> {
    let (mut frame, mut bins) = (Nv12::new(2, 2, 1.0)?, Distribution1D::new(4, 10, 40)?);
    frame.luma_mut().copy_from_slice(&[5, 10, 15, 20])?;
    for (gain, counted) in [(1.0, [2, 1, 0, 0]), (2.0, [1, 1, 1, 1])] {
        frame.set_gain(gain);
        bins.clear()?;
        // SAFETY: there is one work-item for each pixel, and the kernel tests its bin.
        unsafe { Camera::new()?.histogram([2, 2], &frame, &mut bins) }?;
        assert_eq!(bins.to_vec()?, counted);
    }
    Ok(())
}

#[test]
fn one_launch_writes_every_part() -> Result<()> {
    let mut frame = Nv12::new(2, 4, 1.0)?;
    // SAFETY: one work-item writes inside the frame.
    unsafe { Camera::new()?.paint([1], 1, &mut frame, 3) }?;
    assert_eq!(frame.luma().to_vec()?, [0, 0, 0, 0, 0, 0, 0, 4]);
    assert_eq!(frame.chroma().to_vec()?, [[0, 0], [2, 9]]);
    Ok(())
}

#[test]
fn checked_mode_names_the_part_and_counts_its_padding_as_inside() -> Result<()> {
    let mut frame = Nv12::new(2, 4, 1.0)?;
    // SAFETY: in checked mode a stray access touches nothing.
    let mut paint = |y, x| unsafe { CHECKED.paint([1], y, &mut frame, x) };
    paint(-1, -1)?;
    assert_refused(
        paint(-2, 0),
        &["parameter `frame.luma`: index [-2, 0] is outside shape [2, 4]"],
    );
    assert_refused(paint(0, 4), &["parameter `frame.chroma`: index [0, 2]"]);
    Ok(())
}

#[test]
fn a_view_is_taken_in_both_its_forms() -> Result<()> {
    let mut from = Tensor::from_slice([3, 2], &[1, 2, 3, 4, 5, 6])?;
    let mut into = Tensor::<i32, 2>::new([2, 2])?;
    let (camera, mut row) = (Camera::new()?, RowMut::new(&mut into, 1)?);
    // SAFETY: there is one work-item for each column.
    unsafe {
        camera.add_rows([2], &mut row, &Row::new(&from, 1)?)?;
        camera.add_rows([2], &mut row, &RowMut::new(&mut from, 2)?)?;
    }
    assert_eq!(into.to_vec()?, [0, 0, 13, 16]);
    Ok(())
}

#[test]
fn any_element_may_be_a_part_or_a_parameter() -> Result<()> {
    let (matrix, tint, at) = ([[1, 2, 3], [4, 5, 6]], [0.0, 0.0, 0.0, 7.0], Corner { x: 0, y: 8 });
    let mut odd = Odd::new(matrix, tint, at, f16::from_f32(9.0), 0.5, "unseen".into())?;
    // SAFETY: one work-item writes the one element.
    unsafe { Camera::new()?.unpack([1], &mut odd) }?;
    assert_eq!(odd.fives().to_vec()?, [[6, 7, 8, 0, 9]]);
    Ok(())
}

#[test]
fn a_list_with_room_for_ten_of_a_million_holds_ten() -> Result<()> {
    let mut corners = List::<Corner>::new(10)?;
    // SAFETY: `PUSH` keeps inside the list.
    unsafe { Camera::new()?.offer([1000], &mut corners, 1000) }?;
    assert_eq!((corners.len()?, corners.dropped()?), (10, 999_990));
    let mut kept: Vec<_> = corners.to_vec()?.iter().map(|corner| (corner.x, corner.y)).collect();
    assert!(kept.iter().all(|&(x, y)| (1..=1_000_000).contains(&x) && y == -x), "{kept:?}");
    kept.sort_unstable();
    kept.dedup();
    assert_eq!(kept.len(), 10);
    Ok(())
}

#[test]
fn pushes_add_up_and_write_nothing_outside_the_list() -> Result<()> {
    for (capacity, kept) in [(0, 0), (10, 10), (300, 200)] {
        let mut corners = List::<Corner>::new(capacity)?;
        for _ in 0..2 {
            // SAFETY: `PUSH` keeps inside the list, which checked mode confirms.
            unsafe { CHECKED.offer([10], &mut corners, 10) }?;
        }
        assert_eq!((corners.len()?, corners.dropped()?), (kept, 200 - kept));
    }
    Ok(())
}

#[test]
fn a_source_without_kinds_may_use_their_names() -> Result<()> {
    cl_program! {
        struct Plain = source "
            int PUSH(int PART, int PARAM) { return PART - PARAM; }
            __kernel void f(__global int *KIND) { *KIND = PUSH(3, 1); }";
    }
    let mut out = Tensor::<i32, 1>::new([1])?;
    // SAFETY: one work-item writes the one element.
    unsafe { Plain::new()?.f([1], &mut out) }?;
    assert_eq!(out.to_vec()?, [2]);
    Ok(())
}
