//! Strided sets of bytes: layouts without an element type.

use super::Axes;

/// Equally long rows of bytes, stepped through by up to five outer axes.
///
/// Every method that derives one region from another stays within the source's bytes, except
/// [`packed`](Self::packed), which describes other memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    offset: usize,
    extents: Axes,
    strides: Axes,
    row: usize,
}

impl Region {
    #[inline]
    pub(crate) fn new(offset: usize, extents: &[usize], strides: &[usize], row: usize) -> Self {
        Self { offset, extents: Axes::from_slice(extents), strides: Axes::from_slice(strides), row }
    }

    pub(crate) fn contiguous(offset: usize, len: usize) -> Self {
        Self::new(offset, &[], &[], len)
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn extents(&self) -> &[usize] {
        &self.extents
    }

    pub(crate) fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// The number of bytes in one row.
    pub(crate) fn row(&self) -> usize {
        self.row
    }

    pub(crate) fn num_rows(&self) -> usize {
        self.extents.iter().product()
    }

    /// The number of bytes in all rows together, without gaps.
    pub(crate) fn len(&self) -> usize {
        self.num_rows() * self.row
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of bytes from the region's first to its last, gaps included.
    pub(crate) fn span(&self) -> usize {
        if self.is_empty() {
            return 0;
        }
        let steps = self.extents.iter().zip(&*self.strides);
        steps.map(|(extent, stride)| (extent - 1) * stride).sum::<usize>() + self.row
    }

    pub(crate) fn is_contiguous(&self) -> bool {
        self.span() == self.len()
    }

    /// A region of the same shape that starts at byte 0 and has no gaps, as in a staging buffer.
    pub(crate) fn packed(&self) -> Self {
        let mut packed = self.rebased();
        let mut stride = self.row;
        for axis in (0..self.extents.len()).rev() {
            packed.strides[axis] = stride;
            stride *= self.extents[axis];
        }
        packed
    }

    /// The region moved to offset 0, with its strides kept.
    pub(crate) fn rebased(&self) -> Self {
        Self { offset: 0, ..*self }
    }

    /// The byte offset of row number `index`, counting rows in row-major order.
    #[inline]
    pub(crate) fn row_offset(&self, mut index: usize) -> usize {
        let mut offset = self.offset;
        for axis in (1..self.extents.len()).rev() {
            offset += index % self.extents[axis] * self.strides[axis];
            index /= self.extents[axis];
        }
        offset + index * self.strides.first().unwrap_or(&0)
    }

    /// The region with as few axes as possible, covering the same bytes in the same order.
    pub(crate) fn simplified(&self) -> Self {
        Self::simplify_together([*self])[0]
    }

    /// Merges the axes that can be merged in every one of `regions`, which all have the same shape.
    pub(crate) fn simplify_together<const K: usize>(regions: [Self; K]) -> [Self; K] {
        let mut simple = regions.map(|region| Self::contiguous(region.offset, region.row));
        for (axis, &extent) in regions[0].extents.iter().enumerate().rev() {
            if extent == 1 {
                continue;
            }
            // `simple` lists its axes innermost first until they are reversed after the loop.
            let adjoins = simple.iter().zip(&regions).all(|(simple, region)| {
                let inner = simple.extents.last().zip(simple.strides.last());
                region.strides[axis] == inner.map_or(simple.row, |(extent, stride)| extent * stride)
            });
            for (simple, region) in simple.iter_mut().zip(&regions) {
                if adjoins {
                    *simple.extents.last_mut().unwrap_or(&mut simple.row) *= extent;
                } else {
                    simple.extents.push(extent);
                    simple.strides.push(region.strides[axis]);
                }
            }
        }
        for region in &mut simple {
            region.extents.reverse();
            region.strides.reverse();
        }
        simple
    }

    /// Disjoint parts of at most `limit` bytes that make up the region, in row-major order.
    pub(crate) fn pieces(&self, limit: usize) -> Vec<Self> {
        if self.len() <= limit {
            return vec![*self];
        }
        let Some((&extent, &stride)) = self.extents.first().zip(self.strides.first()) else {
            let piece = |start| Self::contiguous(self.offset + start, limit.min(self.row - start));
            return (0..self.row).step_by(limit).map(piece).collect();
        };
        let step = limit / (self.len() / extent);
        if step == 0 {
            let slice = |index| {
                let offset = self.offset + index * stride;
                Self::new(offset, &self.extents[1..], &self.strides[1..], self.row)
            };
            return (0..extent).flat_map(|index| slice(index).pieces(limit)).collect();
        }
        let piece = |start: usize| {
            let mut piece = Self { offset: self.offset + start * stride, ..*self };
            piece.extents[0] = step.min(extent - start);
            piece
        };
        (0..extent).step_by(step).map(piece).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn bytes(region: &Region) -> Vec<usize> {
        let starts = (0..region.num_rows()).map(|row| region.row_offset(row));
        starts.flat_map(|start| start..start + region.row).collect()
    }

    /// Generates regions from a row length, and an extent and a gap for each outer axis.
    fn regions() -> impl Strategy<Value = Region> {
        (1..6usize, prop::collection::vec((1..4usize, 0..2usize), 0..=5)).prop_map(|(row, axes)| {
            let (mut extents, mut strides, mut inner) = (vec![], vec![], row);
            for (extent, gap) in axes {
                let stride = inner + gap * strides.first().unwrap_or(&1);
                extents.insert(0, extent);
                strides.insert(0, stride);
                inner = stride * extent;
            }
            Region::new(7, &extents, &strides, row)
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn simplifying_keeps_the_bytes_and_their_order(region in regions()) {
            let [simple, packed] = Region::simplify_together([region, region.packed()]);
            prop_assert_eq!(bytes(&simple), bytes(&region));
            prop_assert_eq!(bytes(&packed), (0..region.len()).collect::<Vec<_>>());
            prop_assert_eq!(simple.extents().is_empty(), region.is_contiguous());
        }

        #[test]
        fn pieces_make_up_the_region(region in regions(), limit in 1..40usize) {
            let pieces = region.pieces(limit);
            prop_assert!(pieces.iter().all(|piece| (1..=limit).contains(&piece.len())));
            prop_assert_eq!(pieces.iter().flat_map(bytes).collect::<Vec<_>>(), bytes(&region));
        }
    }
}
