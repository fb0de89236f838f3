//! Random views, and the ways in which an expression reads them.

use fastrand::Rng;

use super::sample::{Sample, Wide};
use super::term::{PlainInputs, Read, Term, TracedInputs};
use crate::compute::{Border, Expr, Index, Input};
use crate::element::Element;
use crate::error::Result;
use crate::kinds::{SubTensor, SubTensorMut, Tensor};
use crate::layout::{Padding, TensorInfo};
use crate::scheduler::Scheduler;

/// A window of a tensor, with a copy of the whole on the host.
pub struct Window<T: Element> {
    pub parent: Tensor<T, 3>,
    pub host: Vec<T>,
    origin: [usize; 3],
    pub shape: [usize; 3],
}

impl<T: Element> Window<T> {
    /// A random window of this shape. It is often the whole tensor, and often has rows that are all
    /// aligned alike.
    pub fn random(
        scheduler: &Scheduler,
        random: &mut Rng,
        shape: [usize; 3],
        element: impl Fn(&mut Rng) -> T,
    ) -> Result<Self> {
        let (style, mut origin, mut outer, mut padding) =
            (random.u8(..8), [0; 3], shape, Padding::NONE);
        if style < 4 {
            origin = [random.usize(..2), random.usize(..3), random.usize(..6)];
            outer = std::array::from_fn(|axis| origin[axis] + shape[axis] + random.usize(..2));
        }
        match style {
            0 => {
                padding = Padding::new(
                    random.usize(..2),
                    random.usize(..3),
                    random.usize(..2),
                    random.usize(..3),
                )
            }
            1..=3 => outer[2] = outer[2].next_multiple_of(16),
            _ => {}
        }
        let host: Vec<T> = (0..outer.iter().product()).map(|_| element(random)).collect();
        let parent =
            Tensor::from_slice_on(scheduler, TensorInfo::new(outer).with_padding(padding), &host)?;
        Ok(Self { parent, host, origin, shape })
    }

    pub fn view(&self) -> Result<SubTensor<'_, T, 3>> {
        self.parent.sub_tensor(self.origin, self.shape)
    }

    pub fn view_mut(&mut self) -> Result<SubTensorMut<'_, T, 3>> {
        self.parent.sub_tensor_mut(self.origin, self.shape)
    }

    /// Where the element at an index is in `host`, if the index is inside.
    pub fn position(&self, index: [i64; 3]) -> Option<usize> {
        (0..3).try_fold(0, |position, axis| {
            let index =
                usize::try_from(index[axis]).ok().filter(|&index| index < self.shape[axis])?;
            Some(position * self.parent.shape()[axis] + self.origin[axis] + index)
        })
    }

    pub fn at(&self, index: [i64; 3], border: Option<Border<T>>) -> T {
        let moved = std::array::from_fn(|axis| {
            let (index, extent) = (index[axis], self.shape[axis] as i64);
            match border {
                Some(Border::Replicate) => index.clamp(0, extent - 1),
                Some(Border::Wrap) => index.rem_euclid(extent),
                Some(Border::Reflect) => {
                    let there_and_back: Vec<_> = (0..extent).chain((1..extent - 1).rev()).collect();
                    there_and_back[index.rem_euclid(there_and_back.len() as i64) as usize]
                }
                _ => index,
            }
        });
        match (self.position(moved), border) {
            (Some(position), _) => self.host[position],
            (None, Some(Border::Constant(value))) => value,
            _ => panic!("{index:?} is outside"),
        }
    }
}

/// How a test's index along one axis of an input is derived from a coordinate of the output.
#[derive(Clone, Copy, Debug)]
enum Follow {
    Same,
    /// The coordinate plus 0 to 2. The axis is longer by 2, so the reads stay in bounds.
    WithMargin,
    Mirrored,
    Doubled,
    Halved,
    /// A constant index into a short axis, whatever the coordinate.
    Not,
}

#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    axes: [(usize, Follow); 3],
    shape: [usize; 3],
    /// Whether every read is indexed by the output's coordinates with no arithmetic, so that the
    /// planner can merge axes.
    is_pointwise: bool,
}

impl Mapping {
    pub fn random(random: &mut Rng, extents: [usize; 3], is_pointwise: bool) -> Self {
        use Follow::*;
        let mut order = [0, 1, 2];
        if random.u8(..4) == 0 {
            random.shuffle(&mut order);
        }
        let follows = [WithMargin, Mirrored, Doubled, Halved, Not];
        let axes = order.map(|coordinate| {
            (
                coordinate,
                *follows.get(random.usize(..16)).filter(|_| !is_pointwise).unwrap_or(&Same),
            )
        });
        let shape = axes.map(|(coordinate, follow)| match follow {
            Same | Mirrored => extents[coordinate],
            WithMargin => extents[coordinate] + 2,
            Doubled => 2 * extents[coordinate],
            Halved => extents[coordinate].div_ceil(2),
            Not => random.usize(1..5),
        });
        Self { axes, shape, is_pointwise }
    }

    /// A random read of input number `input`, whose indices may use the first `variables` index
    /// variables.
    pub fn read(&self, random: &mut Rng, input: usize, variables: usize) -> Read {
        let borders =
            [Border::Constant(random.u8(..)), Border::Replicate, Border::Reflect, Border::Wrap];
        let border = borders.get(random.usize(..8)).copied().filter(|_| !self.is_pointwise);
        let index = std::array::from_fn(|axis| {
            let ((coordinate, follow), last) = (self.axes[axis], self.shape[axis] as i64 - 1);
            let own = Term::Variable(coordinate);
            let inside = match follow {
                Follow::Same => own,
                Follow::WithMargin => own.with("add", random.i64(0..3)),
                Follow::Mirrored => own.with("mul", -1).with("add", last),
                Follow::Doubled => own.with("mul", 2).with("add", random.i64(0..2)),
                Follow::Halved if random.bool() => own.with("div", 2),
                Follow::Halved => own.with("shr", 1),
                Follow::Not => Term::integer(random.i64(0..=last)),
            };
            let other = Term::Variable(random.usize(..variables));
            match (border, random.u8(..16)) {
                _ if self.is_pointwise => inside,
                (Some(_), 0..=7) => inside.with("add", random.i64(-2..3)),
                (Some(_), 8 | 9) => {
                    Term::Operation("add", [inside, Term::Variable(variables - 1), other].into())
                }
                (Some(_), 10) => other.with("mul", i64::random(random)),
                (None, 0) => other.with("mul", random.i64(1..9)).with("rem_euclid", last + 1),
                (None, 1) => other.with("sub", 1).clamped(0, last),
                _ => inside,
            }
        });
        let channel = match random.u8(..4) {
            0 if !self.is_pointwise => {
                Term::Variable(random.usize(..variables)).with("rem_euclid", 3)
            }
            _ => Term::integer(random.i64(0..3)),
        };
        Read { input, index, channel, border }
    }
}

/// A test's random inputs: one for each size of scalar, and one of three-channel pixels.
pub struct Inputs(
    pub Window<u8>,
    pub Window<i16>,
    pub Window<f32>,
    pub Window<u64>,
    pub Window<[u8; 3]>,
);

pub type Traced = (Input<u8, 3>, Input<i16, 3>, Input<f32, 3>, Input<u64, 3>, Input<[u8; 3], 3>);

impl Inputs {
    pub fn random(
        scheduler: &Scheduler,
        random: &mut Rng,
        mappings: &[Mapping; 5],
    ) -> Result<Self> {
        Ok(Self(
            Window::random(scheduler, random, mappings[0].shape, u8::random)?,
            Window::random(scheduler, random, mappings[1].shape, i16::random)?,
            Window::random(scheduler, random, mappings[2].shape, f32::random)?,
            Window::random(scheduler, random, mappings[3].shape, u64::random)?,
            Window::random(scheduler, random, mappings[4].shape, |random| {
                [(); 3].map(|()| random.u8(..))
            })?,
        ))
    }
}

fn border_of<T>(read: &Read, constant: impl Fn(u8) -> T) -> Option<Border<T>> {
    read.border.map(|border| match border {
        Border::Constant(value) => Border::Constant(constant(value)),
        Border::Replicate => Border::Replicate,
        Border::Reflect => Border::Reflect,
        Border::Wrap => Border::Wrap,
    })
}

impl TracedInputs for Traced {
    fn read<T: Sample>(&self, read: &Read, index: [Index; 3], channel: Index) -> Expr<T> {
        fn at<E: Element>(
            input: Input<E, 3>,
            index: [Index; 3],
            border: Option<Border<E>>,
        ) -> Expr<E> {
            border.map_or(input, |border| input.border(border)).at(index)
        }
        match read.input {
            0 => at(self.0, index, border_of(read, u8::from)).cast(),
            1 => at(self.1, index, border_of(read, i16::from)).cast(),
            2 => at(self.2, index, border_of(read, f32::from)).cast(),
            3 => at(self.3, index, border_of(read, u64::from)).cast(),
            _ => at(self.4, index, border_of(read, |value| [value, 1, !value]))
                .channel(channel)
                .cast(),
        }
    }
}

impl PlainInputs for Inputs {
    fn read(&self, read: &Read, index: [i64; 3], channel: i64) -> Wide {
        match read.input {
            0 => self.0.at(index, border_of(read, u8::from)).widen(),
            1 => self.1.at(index, border_of(read, i16::from)).widen(),
            2 => self.2.at(index, border_of(read, f32::from)).widen(),
            3 => self.3.at(index, border_of(read, u64::from)).widen(),
            _ => self.4.at(index, border_of(read, |value| [value, 1, !value]))[channel as usize]
                .widen(),
        }
    }
}
