//! Reading an input between its elements.

use super::input::Input;
use super::number::Cast;
use super::value::{Expr, Index};
use crate::compute::ir::place::Site;
use crate::compute::record::with_recorder;
use crate::element::Element;
use crate::error::problem::ExpressionProblem;

/// An element that [`Input::linear`] interpolates: a number, or an array of numbers.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be interpolated",
    note = "`linear` reads numbers and arrays of numbers"
)]
pub trait Interpolate: Element + sealed::Mix<Self::Interpolated> {
    /// `f32` for a number, and `[f32; C]` for an array of `C`.
    type Interpolated: Element;
}

impl<T: Cast> Interpolate for T {
    type Interpolated = f32;
}

impl<T: Cast, const C: usize> Interpolate for [T; C] {
    type Interpolated = [f32; C];
}

mod sealed {
    use super::{Cast, Expr};

    pub trait Mix<R>: Sized {
        fn to_floats(element: Expr<Self>) -> Expr<R>;

        /// The point that is `share` of the way from one value to another.
        fn mix(ends: [Expr<R>; 2], share: Expr<f32>) -> Expr<R>;
    }

    impl<T: Cast> Mix<f32> for T {
        fn to_floats(element: Expr<Self>) -> Expr<f32> {
            element.cast()
        }

        fn mix([from, to]: [Expr<f32>; 2], share: Expr<f32>) -> Expr<f32> {
            // At a whole coordinate the element stands alone, even if its neighbour is not finite.
            share.eq(0.0).select(from, from + (to - from) * share)
        }
    }

    impl<T: Cast, const C: usize> Mix<[f32; C]> for [T; C] {
        fn to_floats(element: Expr<Self>) -> Expr<[f32; C]> {
            element.channels().map(Expr::<T>::cast::<f32>).into()
        }

        fn mix(ends: [Expr<[f32; C]>; 2], share: Expr<f32>) -> Expr<[f32; C]> {
            let [from, to] = ends.map(Expr::channels);
            std::array::from_fn(|channel| <T as Mix<f32>>::mix([from[channel], to[channel]], share))
                .into()
        }
    }
}

impl<T: Interpolate, const N: usize> Input<T, N> {
    /// The value at a position between the elements, which are at the whole numbers. It is linear
    /// along each axis, so bilinear for a picture. The input needs a [`border`](Self::border).
    ///
    /// ```
    /// use cltensor::compute::{self, Border};
    /// use cltensor::Tensor;
    ///
    /// let grey = Tensor::from_slice([2, 2], &[0u8, 40, 100, 140])?;
    /// let diagonal = compute::tensor([3], &grey, |[i], grey| {
    ///     let position = i.cast::<f32>() * 0.5;
    ///     grey.border(Border::Replicate).linear([position, position])
    /// })?;
    /// assert_eq!(diagonal.to_vec()?, [0.0, 70.0, 140.0]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    #[track_caller]
    pub fn linear(self, position: [Expr<f32>; N]) -> Expr<T::Interpolated> {
        if self.edge().is_none() {
            let reason = format!(
                "{}: `linear` may read past the edge of input {}; give it a `border`",
                Site::of_caller().0,
                self.operand
            );
            with_recorder(|recorder| recorder.refuse::<()>(ExpressionProblem::NoBorder, reason));
        }
        let floors = position.map(Expr::floor);
        // Going by way of `i32` keeps an index's arithmetic in 32 bits.
        let first: [Index; N] = floors.map(|floor| floor.cast::<i32>().cast());
        let mut values = Vec::with_capacity(1 << N);
        for corner in 0..1usize << N {
            let is_further = |axis: usize| corner >> (N - 1 - axis) & 1 == 1;
            values.push(T::to_floats(self.at(std::array::from_fn(|axis| {
                if is_further(axis) { first[axis] + 1 } else { first[axis] }
            }))));
        }
        for axis in (0..N).rev() {
            let share = position[axis] - floors[axis];
            values = values.as_chunks().0.iter().map(|&ends| T::mix(ends, share)).collect();
        }
        values[0]
    }
}
