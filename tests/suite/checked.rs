//! Checked mode: `ATn` reports a stray access and touches nothing.

use std::sync::LazyLock;

use cltensor::{Error, Event, Padding, Result, Scheduler, Tensor, TensorInfo, cl_program};
use cltensor_layer::Isolated;

use crate::support::assert_refused;

cl_program! {
    struct Probes = source r#"
        __kernel void poke(TENSOR2(int, image), long y, long x) { AT2(image, y, x) = 7; }

        int fetch(TENSOR1(const int, from), long x) { return AT1(from, x); }

        __kernel void shift(TENSOR1(int, into), TENSOR1(const int, from), int by) {
            size_t x = get_global_id(0);
            AT1(into, x) = fetch(TENSOR_ARG(from), x + by);
        }

        __kernel void deep(TENSOR6(Wide, cells), long last) {
            AT6(cells, 0, 1, 0, 1, 0, last) = (Wide)(9);
        }
    "# { define: [Wide = "long16"] }
}

static CHECKED: LazyLock<Probes> =
    LazyLock::new(|| Probes::with_options(&Scheduler::get().unwrap(), "-DCLTENSOR_CHECK").unwrap());

fn poke(
    image: &mut impl cltensor::ClObjectMut<2, Element = i32>,
    [y, x]: [i64; 2],
) -> Result<Event> {
    // SAFETY: in checked mode a stray access touches nothing.
    unsafe { CHECKED.poke([1], image, y, x) }
}

#[test]
fn a_stray_write_is_named_and_touches_nothing() -> Result<()> {
    let mut image = Tensor::<i32, 2>::new([4, 4])?;
    let mut window = image.sub_tensor_mut([1, 1], [2, 2])?;
    for stray in [[0, 2], [2, 0], [-1, 0], [0, -1], [i64::MAX, i64::MIN]] {
        let error = poke(&mut window, stray).unwrap_err();
        assert!(matches!(&error, Error::StrayAccess { index, .. } if *index == stray), "{error}");
    }
    let message = "kernel `poke`, parameter `image`: index [1, 2] is outside shape [2, 2]";
    assert_refused(poke(&mut window, [1, 2]), &[message]);
    assert_eq!(image.to_vec()?, [0; 16]);

    poke(&mut image.sub_tensor_mut([1, 1], [2, 2])?, [1, 1])?;
    assert_eq!(image.to_vec()?[8..12], [0, 0, 7, 0]);
    Ok(())
}

#[test]
fn padding_is_inside_for_an_owner_and_the_views_that_border_it() -> Result<()> {
    let info = TensorInfo::new([2, 2]).with_padding(Padding::new(1, 2, 3, 4));
    let mut image = Tensor::<i32, 2>::new(info)?;
    for stray in [[-2, 0], [0, 4], [5, 0], [0, -5]] {
        assert_refused(poke(&mut image, stray), &[&format!("index {stray:?}")]);
    }
    assert_refused(poke(&mut image.sub_tensor_mut([1, 0], [1, 2])?, [-1, 0]), &["[-1, 0]"]);
    assert!(image.to_bytes()?.iter().all(|&byte| byte == 0));

    poke(&mut image, [-1, -4])?;
    poke(&mut image, [4, 3])?;
    let bytes = image.to_bytes()?;
    assert_eq!([bytes[0], bytes[bytes.len() - 4]], [7, 7]);

    poke(&mut image.view_mut(), [-1, -1])?;
    let mut planes =
        Tensor::<i32, 3>::new(TensorInfo::new([2, 2, 2]).with_padding(Padding::uniform(1)))?;
    poke(&mut planes.sub_tensor_mut([1, 0, 0], [2, 2])?, [-1, -1])?;
    assert_eq!(planes.to_bytes()?[16 * 4], 7);
    Ok(())
}

#[test]
fn a_stray_read_blames_its_own_parameter_and_spares_the_rest() -> Result<()> {
    let (from, mut into) = (Tensor::from_slice([3], &[1, 2, 3])?, Tensor::<i32, 1>::new([3])?);
    // SAFETY: in checked mode a stray access touches nothing.
    let launched = unsafe { CHECKED.shift([3], &mut into, &from, -1) };
    assert_refused(
        launched,
        &["kernel `shift`, parameter `from`: index [-1] is outside shape [3]"],
    );
    assert_eq!(into.to_vec()?, [0, 1, 2]);
    Ok(())
}

#[test]
fn every_index_of_an_empty_tensor_is_stray() -> Result<()> {
    assert_refused(poke(&mut Tensor::<i32, 2>::new([0, 4])?, [0, 0]), &["outside shape [0, 4]"]);
    Ok(())
}

#[test]
fn the_highest_rank_and_the_widest_element_are_checked() -> Result<()> {
    let mut cells = Tensor::<[i64; 16], 6>::new([1, 2, 1, 2, 1, 2])?;
    // SAFETY: in checked mode a stray access touches nothing.
    let mut write = |last| unsafe { CHECKED.deep([1], &mut cells, last) };
    assert_refused(write(2), &["index [0, 1, 0, 1, 0, 2]"]);
    write(1)?;
    assert_eq!(cells.to_vec()?[6..], [[0; 16], [9; 16]]);
    Ok(())
}

/// Writes one past the end of a row, with no build options.
fn overrun_a_row() -> Result<Vec<i32>> {
    let mut image = Tensor::<i32, 2>::new([2, 2])?;
    // SAFETY: unchecked, that cell is the tensor's own [1, 0].
    unsafe { Probes::new()?.poke([1], &mut image, 0, 2) }?;
    image.to_vec()
}

#[test]
fn the_variable_turns_it_on() {
    let test = Isolated::test().env("CLTENSOR_CHECK", "1");
    test.passes(|| assert_refused(overrun_a_row(), &["index [0, 2] is outside"]));
}

#[test]
fn without_the_variable_it_is_off() {
    let test = Isolated::test().without("CLTENSOR_CHECK");
    test.passes(|| assert_eq!(overrun_a_row().unwrap(), [0, 0, 7, 0]));
}

#[test]
fn a_meaningless_variable_is_refused() {
    let test = Isolated::test().env("CLTENSOR_CHECK", "yes");
    test.passes(|| assert_refused(overrun_a_row(), &["is `yes`, but must be `1` or `0`"]));
}
