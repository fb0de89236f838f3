//! The library's objects with their element and rank erased, so that a random program can use any.

use std::mem;

use bytemuck::{cast_slice, cast_slice_mut, pod_collect_to_vec, pod_read_unaligned};
use cltensor::{
    Arg, Element, Mapped, MappedMut, Padding, Pending, Result, Scheduler, SubTensorMut, Tensor,
    TensorInfo,
};

use super::plan::{Map, Margins, Start, Wait};

/// Evaluates `$body` with `$T` naming the element of that size.
macro_rules! with_element {
    ($size:expr, $T:ident => $body:expr) => {
        with_element!($size, $T => $body; 1 u8, 2 u16, 3 [u8; 3], 4 u32, 8 u64, 12 [u32; 3])
    };
    ($size:expr, $T:ident => $body:expr; $($bytes:literal $element:ty),*) => {
        match $size {
            $($bytes => { type $T = $element; $body })*
            size => unreachable!("no element has {size} bytes"),
        }
    };
}

/// Evaluates `$body` with `$N` as that rank.
macro_rules! with_rank {
    ($rank:expr, $N:ident => $body:expr) => { with_rank!($rank, $N => $body; 1 2 3 4 5 6) };
    ($rank:expr, $N:ident => $body:expr; $($each:literal)*) => {
        match $rank {
            $($each => { const $N: usize = $each; $body })*
            rank => unreachable!("there is no rank {rank}"),
        }
    };
}

pub trait Owner {
    fn all(&mut self) -> AnyView<'_>;
    fn clear(&mut self) -> Result<()>;
    fn to_bytes(&self) -> Result<Vec<u8>>;
    fn elements(&self) -> Result<Vec<u8>>;
    fn copy_from_bytes(&mut self, bytes: &[u8]) -> Result<()>;
    fn set_scheduler(&mut self, scheduler: &Scheduler) -> Result<()>;
}

pub type AnyView<'a> = Box<dyn View + 'a>;

pub trait View {
    /// `shape` may have one axis fewer than `origin`.
    fn window(&mut self, origin: &[usize], shape: &[usize]) -> Result<AnyView<'_>>;
    fn split(&mut self, axis: usize, index: usize) -> Result<[AnyView<'_>; 2]>;
    fn reshape(&mut self, shape: &[usize]) -> Result<AnyView<'_>>;
    fn cast(&mut self, element_size: usize) -> Result<AnyView<'_>>;
    /// Whether its offset and its rows' strides suit that element.
    fn is_aligned_for(&self, element_size: usize) -> bool;

    /// `None` if the `Pending` is given up.
    fn map(&mut self, map: Map) -> Result<Option<Box<dyn Guard + '_>>>;
    fn map_read(&self, wait: Wait) -> Result<Option<Box<dyn Guard + '_>>>;
    fn fill(&mut self, element: &[u8]) -> Result<()>;
    fn clear(&mut self) -> Result<()>;
    fn copy_from_slice(&mut self, bytes: &[u8]) -> Result<()>;
    fn to_vec(&self) -> Result<Vec<u8>>;
    fn prefetch(&self) -> Result<()>;
    fn expose(&self) -> Result<()>;

    fn copy_from_new(&mut self, on: &Scheduler, margins: Margins, bytes: &[u8]) -> Result<()>;
    fn copy_to_new(&self, on: &Scheduler, margins: Margins) -> Result<Box<dyn Owner>>;
    /// Copies between the first and the last half of an axis. A middle index is left out.
    fn copy_between_halves(&mut self, axis: usize, backwards: bool) -> Result<()>;

    /// Lends its bytes, as a kernel's argument.
    fn lend_bytes(&self, launch: &mut dyn FnMut(Arg<'_>) -> Result<()>) -> Result<()>;
    fn lend_bytes_mut(&mut self, launch: &dyn Fn(Arg<'_>) -> Result<()>) -> Result<()>;
}

pub trait Guard {
    fn read(&self) -> Vec<u8>;
    fn has_slice(&self) -> bool;
    fn write(&mut self, bytes: &[u8]);
    fn unmap(self: Box<Self>) -> Result<()>;
}

pub fn create(
    on: &Scheduler,
    (shape, element_size, margins): (&[usize], usize, Margins),
    start: Start,
    bytes: &[u8],
) -> Result<Box<dyn Owner>> {
    with_element!(element_size, T => with_rank!(shape.len(), N => {
        let (info, elements) = (info::<N>(array(shape), margins), pod_collect_to_vec(bytes));
        Ok(Box::new(match start {
            Start::Zeros => Tensor::<T, N>::new_on(on, info),
            Start::FromSlice => Tensor::from_slice_on(on, info, &elements),
            Start::FromVec => Tensor::from_vec_on(on, info, elements),
        }?))
    }))
}

/// Rank 1 has no rows to pad.
pub fn margins_at(rank: usize, [top, right, bottom, left]: Margins) -> Margins {
    if rank == 1 { [0, right, 0, left] } else { [top, right, bottom, left] }
}

pub fn info<const N: usize>(shape: [usize; N], margins: Margins) -> TensorInfo<N> {
    let [top, right, bottom, left] = margins_at(N, margins);
    TensorInfo::new(shape).with_padding(Padding::new(top, right, bottom, left))
}

fn array<const N: usize>(numbers: &[usize]) -> [usize; N] {
    numbers.try_into().unwrap()
}

fn erased<'a>(view: impl View + 'a) -> AnyView<'a> {
    Box::new(view)
}

fn resolve<'a, G: Guard + 'a>(
    pending: Pending<G>,
    wait: Wait,
) -> Result<Option<Box<dyn Guard + 'a>>> {
    while wait == Wait::Poll && !pending.is_ready() {
        std::thread::yield_now();
    }
    let guard = match wait {
        Wait::Block | Wait::Later | Wait::Poll => pending.wait(),
        Wait::Await => pollster::block_on(pending),
        Wait::DropPending => return Ok(None),
        Wait::ForgetPending => {
            mem::forget(pending);
            return Ok(None);
        }
    };
    Ok(Some(Box::new(guard?)))
}

impl<T: Element, const N: usize> Owner for Tensor<T, N>
where
    for<'a> SubTensorMut<'a, T, N>: View,
{
    fn all(&mut self) -> AnyView<'_> {
        erased(self.view_mut())
    }

    fn clear(&mut self) -> Result<()> {
        Self::clear(self)
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        Self::to_bytes(self)
    }

    fn elements(&self) -> Result<Vec<u8>> {
        Ok(cast_slice(&self.to_vec()?).to_vec())
    }

    fn copy_from_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        Self::copy_from_bytes(self, bytes)
    }

    fn set_scheduler(&mut self, scheduler: &Scheduler) -> Result<()> {
        Self::set_scheduler(self, scheduler)
    }
}

/// One impl for each rank, since generic code cannot name the rank below its own.
macro_rules! views {
    ($($N:literal above $BELOW:literal),*) => {$(
        impl<T: Element> View for SubTensorMut<'_, T, $N> {
            fn window(&mut self, origin: &[usize], shape: &[usize]) -> Result<AnyView<'_>> {
                if shape.len() == $N {
                    self.sub_tensor_mut::<$N>(array(origin), array(shape)).map(erased)
                } else {
                    self.sub_tensor_mut::<$BELOW>(array(origin), array(shape)).map(erased)
                }
            }

            fn split(&mut self, axis: usize, index: usize) -> Result<[AnyView<'_>; 2]> {
                let (first, second) = self.split_at_mut(axis, index)?;
                Ok([erased(first), erased(second)])
            }

            fn reshape(&mut self, shape: &[usize]) -> Result<AnyView<'_>> {
                with_rank!(shape.len(), M => self.view_mut().reshape::<M>(array(shape)).map(erased))
            }

            fn cast(&mut self, element_size: usize) -> Result<AnyView<'_>> {
                with_element!(element_size, U => self.view_mut().cast::<U>().map(erased))
            }

            fn is_aligned_for(&self, element_size: usize) -> bool {
                let mut steps = self.strides_in_bytes();
                steps[$N - 1] = self.offset_in_bytes();
                let alignment = with_element!(element_size, U => align_of::<U>());
                steps.iter().all(|bytes| bytes.is_multiple_of(alignment))
            }

            fn map(&mut self, map: Map) -> Result<Option<Box<dyn Guard + '_>>> {
                match map {
                    Map::Overwrite => Ok(Some(Box::new(self.map_overwrite::<T>()?))),
                    Map::Keep(Wait::Block) => Ok(Some(Box::new(Self::map::<T>(self)?))),
                    Map::Keep(wait) => resolve(self.map_async::<T>()?, wait),
                }
            }

            fn map_read(&self, wait: Wait) -> Result<Option<Box<dyn Guard + '_>>> {
                match wait {
                    Wait::Block => Ok(Some(Box::new(Self::map_read::<T>(self)?))),
                    wait => resolve(self.map_read_async::<T>()?, wait),
                }
            }

            fn fill(&mut self, element: &[u8]) -> Result<()> {
                Self::fill(self, pod_read_unaligned(element))
            }

            fn clear(&mut self) -> Result<()> {
                Self::clear(self)
            }

            fn copy_from_slice(&mut self, bytes: &[u8]) -> Result<()> {
                Self::copy_from_slice(self, &pod_collect_to_vec(bytes))
            }

            fn to_vec(&self) -> Result<Vec<u8>> {
                Ok(cast_slice(&Self::to_vec(self)?).to_vec())
            }

            fn prefetch(&self) -> Result<()> {
                Self::prefetch(self)
            }

            fn expose(&self) -> Result<()> {
                if self.size_in_bytes() == 0 { Ok(()) } else { self.cl_buffer().map(drop) }
            }

            fn copy_from_new(&mut self, on: &Scheduler, margins: Margins, bytes: &[u8]) -> Result<()> {
                let info = info(self.shape(), margins);
                self.copy_from(&Tensor::<T, $N>::from_vec_on(on, info, pod_collect_to_vec(bytes))?)
            }

            fn copy_to_new(&self, on: &Scheduler, margins: Margins) -> Result<Box<dyn Owner>> {
                let mut copy = Tensor::<T, $N>::new_on(on, info(self.shape(), margins))?;
                copy.copy_from(self)?;
                Ok(Box::new(copy))
            }

            fn copy_between_halves(&mut self, axis: usize, backwards: bool) -> Result<()> {
                let extent = self.shape()[axis];
                let (mut first, rest) = self.split_at_mut(axis, extent / 2)?;
                let (_, mut last) = rest.into_split_at(axis, extent % 2)?;
                if backwards { first.copy_from(&last) } else { last.copy_from(&first) }
            }

            fn lend_bytes(&self, launch: &mut dyn FnMut(Arg<'_>) -> Result<()>) -> Result<()> {
                launch(Arg::new(&self.view().cast::<u8>()?))
            }

            fn lend_bytes_mut(&mut self, launch: &dyn Fn(Arg<'_>) -> Result<()>) -> Result<()> {
                launch(Arg::new(&mut self.view_mut().cast::<u8>()?))
            }
        }
    )*};
}

views!(1 above 1, 2 above 1, 3 above 2, 4 above 3, 5 above 4, 6 above 5);

impl<T: Element, const N: usize> Guard for Mapped<'_, T, N> {
    fn read(&self) -> Vec<u8> {
        self.rows().map(cast_slice).collect::<Vec<_>>().concat()
    }

    fn has_slice(&self) -> bool {
        self.as_slice().is_some()
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("a read guard has no way to write");
    }

    fn unmap(self: Box<Self>) -> Result<()> {
        Self::unmap(*self)
    }
}

impl<T: Element, const N: usize> Guard for MappedMut<'_, T, N> {
    fn read(&self) -> Vec<u8> {
        self.rows().map(cast_slice).collect::<Vec<_>>().concat()
    }

    fn has_slice(&self) -> bool {
        self.as_slice().is_some()
    }

    /// Writes the first bytes, as many as are given.
    fn write(&mut self, mut bytes: &[u8]) {
        for row in self.rows_mut().map(cast_slice_mut::<T, u8>) {
            let part = bytes.split_off(..row.len().min(bytes.len())).unwrap();
            row[..part.len()].copy_from_slice(part);
        }
    }

    fn unmap(self: Box<Self>) -> Result<()> {
        Self::unmap(*self)
    }
}
