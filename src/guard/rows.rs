//! Walking the rows of a strided region, and the elements in them.

use std::mem;

use either::Either;

use crate::layout::Region;

/// A byte slice that can be split: `&[u8]` or `&mut [u8]`, so that one iterator serves both.
pub(super) trait Bytes: Default {
    fn cut(self, at: usize) -> (Self, Self);
}

impl Bytes for &[u8] {
    #[inline]
    fn cut(self, at: usize) -> (Self, Self) {
        self.split_at(at)
    }
}

impl Bytes for &mut [u8] {
    #[inline]
    fn cut(self, at: usize) -> (Self, Self) {
        self.split_at_mut(at)
    }
}

/// An iterator over the rows of a strided region of bytes, each as a byte slice.
pub(super) struct Rows<'a, B> {
    region: &'a Region,
    /// The bytes from `position` to the end of row `back - 1`.
    rest: B,
    position: usize,
    front: usize,
    back: usize,
    /// Rows left in the current plane. Those are `gap` bytes apart, so only the first row of a
    /// plane needs the divisions of `row_offset`.
    left_in_plane: usize,
    /// The bytes between the end of one row and the start of the next, within a plane.
    gap: usize,
    row: usize,
}

impl<'a, B: Bytes> Rows<'a, B> {
    #[inline]
    pub(super) fn new(region: &'a Region, bytes: B) -> Self {
        let row = region.row();
        let gap = region.strides().last().map_or(0, |stride| stride - row);
        Self {
            region,
            rest: bytes,
            position: 0,
            front: 0,
            back: region.num_rows(),
            left_in_plane: 0,
            gap,
            row,
        }
    }
}

impl<B: Bytes> Iterator for Rows<'_, B> {
    type Item = B;

    #[inline]
    fn next(&mut self) -> Option<B> {
        if self.front == self.back {
            return None;
        }
        let mut gap = self.gap;
        if self.left_in_plane == 0 {
            let height = self.region.extents().last().map_or(1, |height| *height);
            self.left_in_plane = height - self.front % height;
            gap = self.region.row_offset(self.front) - self.position;
        }
        let (row, rest) = mem::take(&mut self.rest).cut(gap).1.cut(self.row);
        self.rest = rest;
        self.position += gap + self.row;
        self.front += 1;
        self.left_in_plane -= 1;
        Some(row)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<B> {
        self.front = self.front.saturating_add(skipped).min(self.back);
        self.left_in_plane = 0;
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.back - self.front, Some(self.back - self.front))
    }
}

impl<B: Bytes> DoubleEndedIterator for Rows<'_, B> {
    #[inline]
    fn next_back(&mut self) -> Option<B> {
        if self.front == self.back {
            return None;
        }
        self.back -= 1;
        let (rest, tail) =
            mem::take(&mut self.rest).cut(self.region.row_offset(self.back) - self.position);
        self.rest = rest;
        Some(tail.cut(self.row).0)
    }
}

impl<B: Bytes> ExactSizeIterator for Rows<'_, B> {}

/// Iterates over the elements of a region. `cast` turns a run of bytes into an iterator over its
/// elements.
///
/// A contiguous region gets a slice's own iterator. The `Either` never changes within a loop, so
/// the compiler hoists the test out, and vectorises the loop as it would a slice's.
#[inline]
pub(super) fn elements<B: Bytes, I: DoubleEndedIterator + ExactSizeIterator>(
    region: &Region,
    bytes: B,
    len: usize,
    cast: impl Fn(B) -> I,
) -> impl DoubleEndedIterator<Item = I::Item> + ExactSizeIterator {
    if region.is_contiguous() {
        Either::Left(cast(bytes))
    } else {
        Either::Right(Counted { items: Rows::new(region, bytes).flat_map(cast), len })
    }
}

/// An iterator with a known length, which makes a `flat_map` an `ExactSizeIterator`.
struct Counted<I> {
    items: I,
    len: usize,
}

impl<I: Iterator> Iterator for Counted<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.items.next().inspect(|_| self.len -= 1)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }

    #[inline]
    fn fold<A, F: FnMut(A, I::Item) -> A>(self, initial: A, f: F) -> A {
        self.items.fold(initial, f)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Counted<I> {
    #[inline]
    fn next_back(&mut self) -> Option<I::Item> {
        self.items.next_back().inspect(|_| self.len -= 1)
    }
}

impl<I: Iterator> ExactSizeIterator for Counted<I> {}
