//! The read guard and the write guard.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

use bytemuck::{cast_slice, cast_slice_mut};

use super::index::GuardIndex;
use super::pending::Pending;
use super::rows::{Rows, elements};
use crate::element::{DataType, Element, Format, QuantizationInfo};
use crate::error::Result;
use crate::layout::{DataLayout, Layout, Padding};
use crate::memory::{Contents, Mapping, MappingMut, View, ViewMut};

/// An object's elements in host memory, for reading. `map_read` makes one, and dropping it unmaps.
///
/// Indexing out of range panics; [`get`](Self::get) does not. At rank 1 it derefs to a slice.
///
/// ```
/// let tensor = cltensor::Tensor::<i32, 2>::from_slice([2, 3], &[1, 2, 3, 4, 5, 6])?;
/// let guard = tensor.map_read::<i32>()?;
/// assert_eq!(guard[[1, 0]], 4);
/// assert_eq!(guard.get([2, 0]), None);
/// assert_eq!(guard.iter().sum::<i32>(), 21);
/// assert_eq!(guard.rows().last(), Some(&[4, 5, 6][..]));
/// assert_eq!(format!("{guard:?}"), "[[1, 2, 3], [4, 5, 6]]");
/// # Ok::<(), cltensor::Error>(())
/// ```
pub struct Mapped<'a, T, const N: usize> {
    mapping: Mapping<'a>,
    shape: Shape<N>,
    element: PhantomData<&'a T>,
}

/// An object's elements in host memory, for reading and writing. `map` makes one.
///
/// Dropping it queues the upload without waiting; a failure there is returned by the object's
/// next operation. If it is leaked, its elements are unspecified. Indexing out of range panics;
/// [`get_mut`](Self::get_mut) does not. At rank 1 it derefs to a slice.
///
/// ```
/// let mut tensor = cltensor::Tensor::<u8, 2>::new([2, 2])?;
/// let mut guard = tensor.map::<u8>()?;
/// guard.rows_mut().for_each(|row| row[0] = 1);
/// guard[[1, 1]] = 7;
/// guard.iter_mut().for_each(|x| *x *= 2);
/// guard.unmap()?;
/// assert_eq!(tensor.to_vec()?, [2, 0, 2, 14]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub struct MappedMut<'a, T, const N: usize> {
    mapping: MappingMut<'a>,
    shape: Shape<N>,
    element: PhantomData<&'a mut T>,
}

/// The object's layout in its buffer, with extents and strides in fixed-size arrays so that the
/// loops of indexing unroll.
struct Shape<const N: usize> {
    layout: Layout,
    extents: [usize; N],
    /// The byte strides of the mapping, which may be packed where the buffer is not. The last is
    /// unused.
    strides: [usize; N],
}

impl<const N: usize> Shape<N> {
    #[inline]
    fn new(layout: Layout, mapping: &Mapping<'_>) -> Self {
        let strides = mapping.region().strides();
        let strides = std::array::from_fn(|axis| strides.get(axis).copied().unwrap_or(0));
        Self { extents: layout.shape().to_array(), strides, layout }
    }

    /// The byte range, in the mapped memory, of the row that `index` is in. `None` if there is no
    /// such row.
    #[inline]
    fn row<T>(&self, index: [usize; N]) -> Option<Range<usize>> {
        let mut start = 0;
        for (axis, &index) in index.iter().enumerate().take(N - 1) {
            if index >= self.extents[axis] {
                return None;
            }
            start += index * self.strides[axis];
        }
        Some(start..start + self.extents[N - 1] * size_of::<T>())
    }

    /// The mapping's strides in elements, or `None` if rows are not a whole number of elements
    /// apart. That is judged by the buffer's strides, so that the answer is the same whether or not
    /// the mapping is a packed copy.
    fn element_strides<T>(&self) -> Option<[usize; N]> {
        let is_whole = |(&extent, stride): (&usize, &usize)| {
            extent <= 1 || stride.is_multiple_of(size_of::<T>())
        };
        let mut strides = self.strides.map(|stride| stride / size_of::<T>());
        strides[N - 1] = 1;
        self.extents.iter().zip(&*self.layout.strides()).all(is_whole).then_some(strides)
    }
}

#[cold]
#[track_caller]
fn out_of_range<const N: usize>(index: impl Debug, shape: [usize; N]) -> ! {
    panic!("index {index:?} is outside shape {shape:?}")
}

impl<'a, T: Element, const N: usize> Mapped<'a, T, N> {
    /// Starts the map without waiting. The guard exposes no elements until its mapping has been
    /// waited for.
    #[inline]
    fn start(view: View<'a>) -> Result<Self> {
        let mapping = view.start_map()?;
        Ok(Self {
            shape: Shape::new(view.layout().clone(), &mapping),
            mapping,
            element: PhantomData,
        })
    }

    #[inline]
    pub(crate) fn blocking(view: View<'a>) -> Result<Self> {
        let mut guard = Self::start(view)?;
        guard.mapping.wait()?;
        Ok(guard)
    }

    pub(crate) fn pending(view: View<'a>) -> Result<Pending<Self>> {
        let guard = Self::start(view)?;
        let awaited = guard.mapping.awaited().cloned();
        Ok(Pending::new(guard, awaited, |guard| guard.mapping.wait()))
    }
}

impl<'a, T: Element, const N: usize> MappedMut<'a, T, N> {
    /// Starts the map without waiting. The guard exposes no elements until its mapping has been
    /// waited for.
    #[inline]
    fn start(view: ViewMut<'a>, contents: Contents) -> Result<Self> {
        let layout = view.layout().clone();
        let mapping = view.start_map(contents)?;
        Ok(Self { shape: Shape::new(layout, &mapping), mapping, element: PhantomData })
    }

    #[inline]
    pub(crate) fn blocking(view: ViewMut<'a>, contents: Contents) -> Result<Self> {
        let mut guard = Self::start(view, contents)?;
        guard.mapping.wait()?;
        Ok(guard)
    }

    pub(crate) fn pending(view: ViewMut<'a>) -> Result<Pending<Self>> {
        let guard = Self::start(view, Contents::Keep)?;
        let awaited = guard.mapping.awaited().cloned();
        Ok(Pending::new(guard, awaited, |guard| guard.mapping.wait()))
    }

    /// The element at `index`, or `None` if that is out of range.
    #[inline]
    pub fn get_mut<I: GuardIndex<T, N>>(&mut self, index: I) -> Option<&mut I::Output> {
        let (row, column) = index.row_and_column();
        let row = self.shape.row::<T>(row)?;
        cast_slice_mut::<u8, T>(&mut self.mapping.region_and_bytes().1[row]).get_mut(column)
    }

    /// Iterates over the rows, which are slices along the last axis, in row-major order.
    #[inline]
    pub fn rows_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut [T]> + ExactSizeIterator {
        let (region, bytes) = self.mapping.region_and_bytes();
        Rows::new(region, bytes).map(cast_slice_mut)
    }

    /// Every element, in row-major order.
    #[inline]
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        let len = self.num_elements();
        let (region, bytes) = self.mapping.region_and_bytes();
        elements(region, bytes, len, |bytes| cast_slice_mut::<u8, T>(bytes).iter_mut())
    }

    /// All elements as one slice, or `None` if the object is not contiguous in its buffer.
    #[inline]
    pub fn as_mut_slice(&mut self) -> Option<&mut [T]> {
        self.shape.layout.is_contiguous().then(|| cast_slice_mut(self.mapping.region_and_bytes().1))
    }

    /// Like [`as_strided_ptr`](Self::as_strided_ptr), but the pointer may also be written through.
    pub fn as_strided_mut_ptr(&mut self) -> Option<(*mut T, [usize; N])> {
        let strides = self.shape.element_strides::<T>()?;
        Some((self.mapping.region_and_bytes().1.as_mut_ptr().cast(), strides))
    }
}

/// Implements the read-only methods for `Mapped` and `MappedMut`. Neither can get them by `Deref`
/// to the other, as at rank 1 both deref to a slice.
macro_rules! reading {
    ($($guard:ident)*) => {$(
        impl<T: Element, const N: usize> $guard<'_, T, N> {
            /// The element at `index`, or `None` if that is out of range.
            #[inline]
            pub fn get<I: GuardIndex<T, N>>(&self, index: I) -> Option<&I::Output> {
                let (row, column) = index.row_and_column();
                cast_slice::<u8, T>(&self.mapping.bytes()[self.shape.row::<T>(row)?]).get(column)
            }

            /// Iterates over the rows, which are slices along the last axis, in row-major order.
            #[inline]
            pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[T]> + ExactSizeIterator {
                Rows::new(self.mapping.region(), self.mapping.bytes()).map(cast_slice)
            }

            /// Every element, in row-major order.
            #[inline]
            pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
                let (region, bytes) = (self.mapping.region(), self.mapping.bytes());
                elements(region, bytes, self.num_elements(), |bytes| cast_slice::<u8, T>(bytes).iter())
            }

            /// All elements as one slice, or `None` if the object is not contiguous in its buffer.
            /// The answer is the same on every device.
            #[inline]
            pub fn as_slice(&self) -> Option<&[T]> {
                self.shape.layout.is_contiguous().then(|| cast_slice(self.mapping.bytes()))
            }

            /// The first element's address and each axis's stride in elements, for array libraries.
            ///
            /// Use the pointer as you would a borrow of the guard, and only on the elements: the
            /// strides, and what lies between rows, differ by device. The result is `None`, on
            /// every device alike, only after a `cast` that leaves rows no whole number of elements
            /// apart.
            ///
            /// ```
            /// let tensor = cltensor::Tensor::from_slice([2, 3], &[1u8, 2, 3, 4, 5, 6])?;
            /// let guard = tensor.sub_tensor([0, 1], [2, 2])?.map_read::<u8>()?;
            /// let (first, [row, _]) = guard.as_strided_ptr().unwrap();
            /// // SAFETY: the guard lives, and has an element [1, 0].
            /// assert_eq!(unsafe { *first.add(row) }, 5);
            /// # Ok::<(), cltensor::Error>(())
            /// ```
            pub fn as_strided_ptr(&self) -> Option<(*const T, [usize; N])> {
                Some((self.mapping.bytes().as_ptr().cast(), self.shape.element_strides::<T>()?))
            }

            /// Unmaps the elements, waits for that to finish, and returns the driver's error if
            /// there is one.
            pub fn unmap(self) -> Result<()> {
                self.mapping.unmap()
            }

            /// The extent of each axis, outermost first.
            #[inline]
            pub fn shape(&self) -> [usize; N] {
                self.shape.extents
            }

            /// The number of elements: the product of the shape.
            #[inline]
            pub fn num_elements(&self) -> usize {
                self.shape.extents.iter().product()
            }

            /// Bytes in one element, all channels together.
            pub fn element_size(&self) -> usize {
                size_of::<T>()
            }

            /// The size of the object's whole buffer, padding included.
            pub fn size_in_bytes(&self) -> usize {
                self.shape.layout.buffer_size()
            }

            /// Channels in one element.
            pub fn num_channels(&self) -> usize {
                T::NUM_CHANNELS
            }

            /// The type of one channel.
            pub fn data_type(&self) -> DataType {
                T::DATA_TYPE
            }

            /// The object's pixel format, if it has one.
            pub fn format(&self) -> Option<Format> {
                self.shape.layout.format()
            }

            /// Whether the mapped object is labelled NCHW or NHWC.
            pub fn data_layout(&self) -> DataLayout {
                self.shape.layout.data_layout()
            }

            /// The object's padding, which cannot be reached through a mapping. A view has none.
            pub fn padding(&self) -> Padding {
                self.shape.layout.padding()
            }

            /// The object's scales and offsets, if it has any.
            pub fn quantization_info(&self) -> Option<&QuantizationInfo> {
                self.shape.layout.quantization()
            }
        }

        impl<T: Element, const N: usize, I: GuardIndex<T, N>> Index<I> for $guard<'_, T, N> {
            type Output = I::Output;

            #[inline]
            #[track_caller]
            fn index(&self, index: I) -> &I::Output {
                match self.get(index.clone()) {
                    Some(element) => element,
                    None => out_of_range(index, self.shape()),
                }
            }
        }

        impl<T: Element> Deref for $guard<'_, T, 1> {
            type Target = [T];

            #[inline]
            fn deref(&self) -> &[T] {
                cast_slice(self.mapping.bytes())
            }
        }
    )*};
}

reading!(Mapped MappedMut);

impl<T: Element, const N: usize, I: GuardIndex<T, N>> IndexMut<I> for MappedMut<'_, T, N> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        let shape = self.shape();
        match self.get_mut(index.clone()) {
            Some(element) => element,
            None => out_of_range(index, shape),
        }
    }
}

impl<T: Element> DerefMut for MappedMut<'_, T, 1> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        cast_slice_mut(self.mapping.region_and_bytes().1)
    }
}
