//! Views whose named parent is a view.

#![forbid(unsafe_code)]

use cltensor::{Element, Result, SubTensor, Tensor, cl_object};

use crate::support::assert_refused;

cl_object! {
    struct Cache<T: Element>(pub layers: usize, pub heads: usize, pub width: usize) {
        element: T,
        size: [layers, heads, width],
    }
    struct Layer<T: Element>(pub index: usize, pub mut label: String) {
        element: T,
        size: [parent.heads(), parent.width()],
        parent: Cache<T>,
        origin: [index, 0, 0],
    }
    struct Head<T: Element>(pub index: usize) {
        element: T,
        size: parent.parent().width(),
        parent: Layer<'_, T>,
        origin: [index, 0],
        require: index <= parent.index(),
    }
    struct Tail {
        element: u8,
        size: parent.index() + 1,
        parent: Head<'_, u8>,
        origin: parent.shape()[0] - parent.index() - 1,
    }
    struct FirstRow { element: u8, size: 2, parent: SubTensor<'_, u8, 2>, origin: [0, 0] }
}

impl<T: Element> Cache<T> {
    /// A child borrows the owner, so it outlives the view that it was made from.
    fn head(&self, layer: usize, head: usize) -> Result<Head<'_, T>> {
        Head::new(&Layer::new(self, layer, String::new())?, head)
    }

    fn head_mut(&mut self, layer: usize, head: usize) -> Result<HeadMut<'_, T>> {
        HeadMut::new(LayerMut::new(self, layer, String::new())?, head)
    }
}

#[test]
fn formulas_reach_the_parameters_of_every_ancestor() -> Result<()> {
    let mut cache = Cache::<u8>::new(2, 2, 4)?;
    cache.head_mut(1, 0)?.fill(1)?;
    let mut layer = LayerMut::new(&mut cache, 1, "old".into())?;
    layer.set_label("last".into());
    let mut head = HeadMut::new(&mut layer, 1)?;
    TailMut::new(&mut head)?.fill(2)?;
    head.map::<u8>()?[0] = 3;
    assert_eq!(Tail::new(&head)?.parent().parent().label(), "last");
    assert_eq!((head.origin(), head.parent_shape()), (&[1, 0][..], &[2, 4][..]));
    assert_eq!(Head::new(&layer, 1)?.to_vec()?, [3, 0, 2, 2]);
    assert_eq!(cache.to_vec()?[7..], [0, 1, 1, 1, 1, 3, 0, 2, 2]);

    let guard = Tail::new(cache.head(1, 1)?)?.map_read::<u8>()?;
    assert_eq!(*guard, [2, 2]);
    assert_refused(cache.head(0, 1), &["Head requires", "index <= parent.index()"]);
    Ok(())
}

#[test]
fn a_child_must_fit_in_the_view_and_not_only_in_the_owner() -> Result<()> {
    let mut tensor = Tensor::from_slice([2, 3], &[1u8, 2, 3, 4, 5, 6])?;
    assert_eq!(FirstRow::new(tensor.sub_tensor([1, 1], [1, 2])?)?.to_vec()?, [5, 6]);
    assert_refused(FirstRow::new(tensor.sub_tensor([0, 0], [2, 1])?), &["does not fit"]);
    assert_refused(FirstRowMut::new(tensor.sub_tensor_mut([0, 0], [2, 1])?), &["does not fit"]);

    let (mut top, mut bottom) = tensor.split_at_mut(0, 1)?;
    let (mut upper, lower) = (FirstRowMut::new(&mut top)?, FirstRowMut::new(&mut bottom)?);
    upper.copy_from(&lower)?;
    assert_eq!(tensor.to_vec()?, [4, 5, 3, 4, 5, 6]);
    Ok(())
}
