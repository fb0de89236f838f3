//! The model: a plain byte array, and views that list their rows. It has no strides, and shares no
//! arithmetic with the library.

use super::plan::Margins;

/// Every byte that a program writes is below this. So a byte that is not, such as the strict
/// layer's junk, was never initialised.
pub const LIMIT: u8 = 128;

/// Stands for a byte that may hold anything that was ever written.
pub const UNSPECIFIED: u8 = u8::MAX;

/// Some of an array's elements.
#[derive(Clone, Debug)]
pub struct Selection {
    pub shape: Vec<usize>,
    pub element_size: usize,
    /// Where each run of the last axis starts, in row-major order.
    rows: Vec<usize>,
}

impl Selection {
    /// The elements of an owner, and the size of its buffer.
    pub fn owner(shape: &[usize], element_size: usize, margins: Margins) -> (Self, usize) {
        let rank = shape.len();
        let [top, right, bottom, left] = margins;
        let (mut padded, mut origin) = (shape.to_vec(), vec![0; rank]);
        (padded[rank - 1], origin[rank - 1]) = (left + shape[rank - 1] + right, left);
        if rank > 1 {
            (padded[rank - 2], origin[rank - 2]) = (top + shape[rank - 2] + bottom, top);
        }
        let all = Self::dense(0, &padded, element_size);
        (all.window(&origin, shape), all.len())
    }

    pub fn dense(start: usize, shape: &[usize], element_size: usize) -> Self {
        let (width, outer) = shape.split_last().unwrap();
        let rows = (0..outer.iter().product()).map(|row| start + row * width * element_size);
        Self { shape: shape.to_vec(), element_size, rows: rows.collect() }
    }

    /// If `shape` has fewer axes than `origin`, they are the innermost.
    pub fn window(&self, origin: &[usize], shape: &[usize]) -> Self {
        let last = origin.len() - 1;
        let extents = [&vec![1; origin.len() - shape.len()], shape].concat();
        let is_inside = |mut row: usize| {
            (0..last).rev().all(|axis| {
                let index = row % self.shape[axis];
                row /= self.shape[axis];
                (origin[axis]..origin[axis] + extents[axis]).contains(&index)
            })
        };
        let rows = (0..self.rows.len()).filter(|&row| is_inside(row));
        let rows = rows.map(|row| self.rows[row] + origin[last] * self.element_size).collect();
        Self { shape: shape.to_vec(), element_size: self.element_size, rows }
    }

    /// `extent` indices of one axis, from `start`.
    pub fn slab(&self, axis: usize, start: usize, extent: usize) -> Self {
        let (mut origin, mut shape) = (vec![0; self.shape.len()], self.shape.clone());
        (origin[axis], shape[axis]) = (start, extent);
        self.window(&origin, &shape)
    }

    /// `shape` has as many elements. `None` unless its rows have no gap, and each step along an axis
    /// is as long as the first.
    pub fn reshape(&self, shape: &[usize]) -> Option<Self> {
        if self.len() == 0 {
            return Some(Self::dense(
                self.rows.first().map_or(0, |row| *row),
                shape,
                self.element_size,
            ));
        }
        let ((&width, outer), size) = (shape.split_last().unwrap(), self.element_size);
        let byte = |index: usize| self.rows[index / self.row_len()] + index % self.row_len();
        let (mut rows, row_len) = (Vec::new(), width * size);
        for first in (0..self.len()).step_by(row_len) {
            rows.push(
                Some(byte(first)).filter(|row| byte(first + row_len - 1) == row + row_len - 1)?,
            );
        }
        let is_even = |axis: usize| {
            let step: usize = outer[axis + 1..].iter().product();
            let mut stepped =
                (0..rows.len()).filter(|row| !(row / step).is_multiple_of(outer[axis]));
            stepped.all(|row| rows[row] - rows[row - step] == rows[step] - rows[0])
        };
        let is_strided = (0..outer.len()).all(is_even);
        is_strided.then(|| Self { shape: shape.to_vec(), element_size: size, rows })
    }

    /// `None` unless rows are whole elements.
    pub fn cast(&self, element_size: usize) -> Option<Self> {
        let mut cast = Self { element_size, ..self.clone() };
        *cast.shape.last_mut().unwrap() = self.row_len() / element_size;
        self.row_len().is_multiple_of(element_size).then_some(cast)
    }

    pub fn is_contiguous(&self) -> bool {
        self.len() == 0 || self.rows.windows(2).all(|pair| pair[0] + self.row_len() == pair[1])
    }

    pub fn len(&self) -> usize {
        self.rows.len() * self.row_len()
    }

    fn row_len(&self) -> usize {
        self.shape.last().unwrap() * self.element_size
    }
}

pub struct Array(pub Vec<u8>);

impl Array {
    pub fn whole(&self) -> Selection {
        Selection::dense(0, &[self.0.len()], 1)
    }

    pub fn read(&self, at: &Selection) -> Vec<u8> {
        let rows: Vec<_> = at.rows.iter().map(|&row| &self.0[row..][..at.row_len()]).collect();
        rows.concat()
    }

    pub fn write(&mut self, at: &Selection, bytes: &[u8]) {
        assert_eq!(bytes.len(), at.len());
        for (&row, bytes) in at.rows.iter().zip(bytes.chunks(at.row_len().max(1))) {
            self.0[row..][..bytes.len()].copy_from_slice(bytes);
        }
    }

    /// Compares what the library showed. An unspecified byte keeps the value that it was seen with.
    pub fn observe(&mut self, at: &Selection, seen: &[u8]) {
        assert_matches(seen, &self.read(at));
        self.write(at, seen);
    }
}

pub fn assert_matches(seen: &[u8], expected: &[u8]) {
    assert_eq!(seen.len(), expected.len());
    assert!(seen.is_ascii(), "a byte was never initialised");
    if seen != expected {
        for (index, (&seen, &expected)) in seen.iter().zip(expected).enumerate() {
            assert!(
                seen == expected || expected == UNSPECIFIED,
                "byte {index} is {seen}, not {expected}"
            );
        }
    }
}
