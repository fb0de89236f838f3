//! Kinds that users declare.

#![forbid(unsafe_code)]

use cltensor::{ClObject, ClObjectMut, Element, Padding, Result, Tensor, TensorInfo, cl_object};

use crate::support::assert_refused;

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Point {
    position: [f32; 2],
    id: u32,
}

cl_object! {
    struct Cloud(pub name: String, pub count: u16, spare: i8) { element: Point, size: count + spare }
    struct Single { element: u8, size: 1 }
    struct Ratio(a: u64, b: i32, c: u8) { element: u8, size: a * a / b + c % 2 }

    struct Framed<T: Element>(pub size: [usize; 2], border: usize) {
        element: T,
        size: [size[0], size[1]],
        padding: Padding::uniform(border),
        require: border < 4,
    }
    struct Described(info: TensorInfo<2>) { element: u8, rank: 2, size: info }

    struct Interior(pub margin: i32) {
        element: u8,
        size: [parent.shape()[0] - 2 * margin, parent.shape()[1] - 2 * margin],
        parent: Framed<u8>,
        origin: [margin, margin],
    }
    struct Row<T: Element>(pub y: usize) {
        element: T,
        size: parent.shape()[1],
        parent: impl ClObject<2>,
        origin: [y, 0],
    }
}

#[test]
fn visible_parameters_are_kept() -> Result<()> {
    let mut cloud = Cloud::new("corners".into(), 5, -2)?;
    let (name, count): (&String, u16) = (cloud.name(), cloud.count());
    assert_eq!((name.as_str(), count, cloud.shape()), ("corners", 5, [3]));
    let point = Point { position: [1.0, 2.0], id: 3 };
    cloud.fill(point)?;
    assert_eq!(cloud.to_vec()?, [point; 3]);
    assert_eq!(Single::new()?.to_vec()?, [0]);
    Ok(())
}

/// `scripts/test` also runs this without overflow checks.
#[test]
fn a_formula_that_overflows_or_has_no_value_is_an_error() -> Result<()> {
    assert_eq!(Ratio::new(6, 4, 3)?.shape(), [10]);
    assert_refused(Ratio::new(u64::MAX, 1, 0), &["Ratio", "a * a / b + c % 2", "overflows"]);
    assert_refused(Ratio::new(1 << 32, 1, 0), &["overflows"]);
    assert_refused(Ratio::new(6, 0, 0), &["divides by zero", "b = 0"]);
    assert_refused(Ratio::new(6, -1, 0), &["is negative"]);
    Ok(())
}

#[test]
fn a_shift_that_assigns_is_checked_too() -> Result<()> {
    cl_object! {
        struct Shifted(up: u32, down: u32) {
            element: u8,
            size: { let mut size = 1usize; size <<= up; size >>= down; size },
        }
    }
    assert_eq!(Shifted::new(3, 1)?.shape(), [4]);
    assert_refused(Shifted::new(200, 0), &["Shifted", "up = 200"]);
    assert_refused(Shifted::new(0, 200), &["Shifted", "down = 200"]);
    Ok(())
}

#[test]
fn unsigned_terms_below_zero_are_not_divided_or_shifted() -> Result<()> {
    cl_object! {
        struct Steps(len: usize, window: usize, step: usize) { element: u8, size: (len - window) / step + 1 }
        struct Rest(a: u8) { element: u8, size: (a - 8) % 4 + 4 }
        struct Halved(a: u8) { element: u8, size: ((a - 8) >> 1) + 4 }
        struct Doubled(a: u8) { element: u8, size: ((a - 8usize) << 1) + 9 }
        struct Divisor(a: u8) { element: u8, size: 6 / (a - 8) + 9 }
        struct Recovered(a: usize, b: usize, c: usize) { element: u8, size: (a - b + c) / 2 }
        struct Signed(a: usize, b: i32) { element: u8, size: (a - b) / 2 + (3 - 8) / 2 + 4 }
    }
    let words = ["a negative value made of unsigned terms"];
    assert_eq!(Steps::new(12, 8, 4)?.shape(), [2]);
    assert_refused(Steps::new(5, 8, 4), &[words[0], "len = 5, window = 8, step = 4"]);
    assert_refused(Rest::new(5), &words);
    assert_refused(Halved::new(5), &words);
    assert_refused(Doubled::new(5), &words);
    assert_refused(Divisor::new(5), &words);
    assert_eq!((Recovered::new(5, 8, 7)?.shape(), Signed::new(5, 8)?.shape()), ([2], [1]));
    Ok(())
}

#[test]
fn a_dyn_object_is_a_source_and_a_parent() -> Result<()> {
    let mut source = Tensor::from_slice([2, 2], &[1u8, 2, 3, 4])?;
    let object: &mut dyn ClObjectMut<2, Element = u8> = &mut source;
    RowMut::new(object, 0)?.fill(9)?;
    let mut copy = Framed::<u8>::new([2, 2], 1)?;
    copy.copy_from(object)?;
    assert_eq!((copy.to_vec()?, Row::new(object, 1)?.to_vec()?), (vec![9, 9, 3, 4], vec![3, 4]));
    Ok(())
}

#[test]
fn an_owner_has_its_padding_and_its_requirement() -> Result<()> {
    cl_object! {
        struct Square(side: usize) {
            element: i16, size: [side; 2], padding: Padding::uniform(1), require: side % 2 == 0,
        }
    }
    let square = Square::new(2)?;
    assert_eq!((square.size_in_bytes(), square.view().offset_in_bytes()), (32, 10));
    assert_refused(Square::new(3), &["Square requires `side % 2 == 0`", "side = 3"]);
    let described = Described::new(TensorInfo::new([1, 1]).with_padding(Padding::uniform(1)))?;
    assert_eq!(described.size_in_bytes(), 9);
    Ok(())
}

#[test]
fn a_child_is_a_window_of_its_parent() -> Result<()> {
    let mut frame = Framed::<u8>::new([3, 4], 1)?;
    InteriorMut::new(&mut frame, 1)?.fill(9)?;
    assert_eq!(frame.to_vec()?, [0, 0, 0, 0, 0, 9, 9, 0, 0, 0, 0, 0]);

    let interior = Interior::new(&frame, 1)?;
    assert_eq!((interior.origin(), interior.parent_shape()), (&[1, 1][..], &[3, 4][..]));
    assert_eq!((interior.margin(), interior.parent().size()), (1, [3, 4]));
    assert_eq!(Row::new(&interior.clone(), 0)?.to_vec()?, [9, 9]);

    assert_refused(Interior::new(&frame, 2), &["Interior", "is negative", "margin = 2"]);
    assert_refused(Interior::new(&frame, -1), &["Interior", "is negative"]);
    assert_refused(Row::new(&frame, 3), &["does not fit", "[3, 4]"]);
    Ok(())
}

#[test]
fn a_hand_written_impl_can_only_lend_a_real_handle() -> Result<()> {
    struct Wrapper(Tensor<u8, 2>);
    impl ClObject<2> for Wrapper {
        type Element = u8;
        fn handle(&self) -> cltensor::Handle<'_, u8, 2> {
            self.0.handle()
        }
    }
    let wrapper = Wrapper(Tensor::from_slice([2, 2], &[1, 2, 3, 4])?);
    assert_eq!(Row::new(&wrapper, 1)?.to_vec()?, [3, 4]);
    Ok(())
}
