//! A view's margins: as much of its owner's padding as the view borders.

use super::info::Padding;

impl Padding {
    /// The padding that a window borders: `self`, which is its parent's, on only the sides where
    /// the window reaches the parent's edge. The window must lie inside the parent.
    pub(super) fn beside_window(self, parent: &[usize], origin: &[usize], shape: &[usize]) -> Self {
        if shape.contains(&0) {
            return Self::NONE;
        }
        // `inward` counts axes from the last, which is 1.
        let sides = |inward: usize| {
            let Some(own) = shape.len().checked_sub(inward) else { return (0, 0) };
            let axis = parent.len() - inward;
            let (before, after) = self.around(axis, parent.len());
            let (start, end) = (origin[axis], origin[axis] + shape[own]);
            (if start == 0 { before } else { 0 }, if end == parent[axis] { after } else { 0 })
        };
        let ((left, right), (top, bottom)) = (sides(1), sides(2));
        Self { top, right, bottom, left }
    }

    /// The left and right padding, without the top and bottom.
    pub(super) fn beside_rows(self) -> Self {
        Self { top: 0, bottom: 0, ..self }
    }

    /// The padding after a cast to elements of `new_size` bytes. Left and right are rounded down to
    /// whole elements.
    pub(super) fn rescaled(self, old_size: usize, new_size: usize) -> Self {
        let count = |elements: usize| elements * old_size / new_size;
        Self { left: count(self.left), right: count(self.right), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::ElementType;
    use crate::error::Result;
    use crate::layout::{Axes, Layout, TensorInfo};

    const PADDING: Padding = Padding::new(1, 2, 3, 4);

    fn owner() -> Result<Layout> {
        Layout::new::<u8, 3>(TensorInfo::new([2, 4, 6]).with_padding(PADDING))
    }

    #[test]
    fn a_window_keeps_the_sides_that_it_touches() -> Result<()> {
        let whole = owner()?.into_view();
        assert_eq!((whole.margins(), whole.padding()), (PADDING, Padding::NONE));
        for (origin, shape, margins) in [
            ([1, 0, 0], &[4, 6][..], PADDING),
            ([0, 0, 0], &[2, 2, 2], Padding::new(1, 0, 0, 4)),
            ([0, 3, 5], &[1, 1], Padding::new(0, 2, 3, 0)),
            ([0, 1, 1], &[2, 2], Padding::NONE),
            ([0, 0, 0], &[6], Padding::new(0, 2, 0, 4)),
            ([2, 0, 0], &[0, 4, 6], Padding::NONE),
        ] {
            let window = whole.window(&origin, shape)?;
            assert_eq!((window.margins(), window.padding()), (margins, Padding::NONE));
        }
        let halves = whole.split(1, 1)?.map(|half| half.margins());
        assert_eq!(halves, [Padding::new(1, 2, 0, 4), Padding::new(0, 2, 3, 4)]);
        Ok(())
    }

    #[test]
    fn a_reshape_or_cast_keeps_what_stays_in_place() -> Result<()> {
        assert_eq!(owner()?.reshape(Axes::new([1, 2, 4, 6]))?.margins(), PADDING);
        let row = owner()?.window(&[0, 0, 0], &[1, 6])?;
        assert_eq!(row.reshape(Axes::new([6]))?.margins(), PADDING.beside_rows());
        assert_eq!(row.reshape(Axes::new([2, 3]))?.margins(), Padding::NONE);
        let triples = owner()?.cast(ElementType::of::<[u8; 3]>())?;
        assert_eq!(triples.margins(), Padding::new(1, 0, 3, 1));
        Ok(())
    }
}
