//! Turning a call's objects into a job's operands, and into what its closure sees.

use smallvec::SmallVec;

use super::expr::input::Input;
use super::expr::value::{Expr, Index};
use super::input_kind::{InputBinder, InputKind};
use super::ir::job::Store;
use super::ir::place::Site;
use super::ir::scalar::Words;
use super::recorder::{Recorder, RecordingId, Scales};
use super::run::{Bindings, OldElements};
use crate::element::Element;
use crate::error::{Result, check_same_shape};
use crate::layout::Layout;
use crate::object::{ClObject, ClObjectMut, Handle};

/// What a call reads: `()`, `&` any object or [`List`](crate::List), `&` a
/// [kind with `input:`](crate::cl_object#kinds-as-inputs), or a tuple of up to twelve of these.
///
/// The compiler infers `M`. Inputs are numbered from 0 in errors, from left to right, and each of a
/// kind's arrays counts as one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the inputs of an expression",
    label = "expected `()`, `&object`, or a tuple of these",
    note = "a closure captures plain numbers: they need not be inputs",
    note = "a kind with `parts:` is an input if its spec has `input: Name`",
    note = "an image is no input: `copy_to` a tensor, and interpolate that with `linear`"
)]
pub trait Inputs<M> {
    /// What the closure gets: the inputs in the same arrangement, with an [`Input`] in place of
    /// each object.
    type Traced;

    #[doc(hidden)]
    fn bind<'a>(self, call: &mut Call<'a>) -> Self::Traced
    where
        Self: 'a;
}

/// What [`assign`](super::assign) writes: `&mut` any object of rank `N`, or a tuple of up to four
/// of one shape.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the targets of an expression",
    label = "expected `&mut object`, or a tuple of up to four of one rank"
)]
pub trait Targets<const N: usize> {
    /// What the closure returns: an [`Expr`] for each target.
    type Values;

    #[doc(hidden)]
    type Traced;

    #[doc(hidden)]
    fn bind<'a>(self, call: &mut Call<'a>) -> Result<(Self::Traced, [usize; N])>
    where
        Self: 'a;

    #[doc(hidden)]
    fn store(targets: Self::Traced, values: Self::Values, stores: &mut Stores<'_, N>)
    -> Option<()>;
}

/// The inputs and outputs that one call of `compute` has collected. Other crates cannot name this
/// type, which seals `Inputs` and `Targets`.
pub struct Call<'a> {
    pub(super) id: RecordingId,
    pub(super) bindings: Bindings<'a>,
    pub(super) scales: Vec<Scales>,
    pub(super) old_elements: OldElements,
}

/// Collects the writes to the outputs at one index, while a call of `compute` is being recorded.
pub struct Stores<'r, const N: usize> {
    pub(super) recorder: &'r mut Recorder,
    pub(super) index: [Index; N],
    pub(super) site: Site,
    pub(super) list: SmallVec<[Store; 4]>,
}

/// Marks an input as one object of rank `N`, so that its impl of `Inputs` overlaps no other.
pub struct Rank<const N: usize>;

/// Marks an input as a `cl_object!` type that is declared with `input:`, so that its impl of
/// `Inputs` overlaps no other.
pub struct WholeKind;

impl<'a> Call<'a> {
    #[inline]
    pub(super) fn new(old_elements: OldElements) -> Self {
        Self {
            id: RecordingId::new(),
            bindings: Bindings::default(),
            scales: Vec::new(),
            old_elements,
        }
    }

    /// Makes the `Input` through which the closure sees the next array to be added to the call.
    /// That array has `layout`.
    #[inline]
    fn trace<T: Element, const N: usize>(&mut self, layout: &Layout) -> Input<T, N> {
        let operand = self.bindings.len() as u32;
        if let Some(values) = layout.quantization() {
            self.scales.push(Scales { operand, values: values.clone() });
        }
        Input::new(self.id, operand, layout.shape().to_array())
    }

    #[inline]
    pub(super) fn write<O: ClObjectMut<N> + ?Sized, const N: usize>(
        &mut self,
        object: &'a mut O,
    ) -> (Input<O::Element, N>, [usize; N]) {
        let view = object.handle_mut().view;
        let traced = (self.trace(view.layout()), view.layout().shape().to_array());
        self.bindings.write::<O::Element>(view, self.old_elements);
        traced
    }
}

impl<'a> InputBinder<'a> for Call<'a> {
    #[inline]
    fn array<T: Element, const N: usize>(&mut self, handle: Handle<'a, T, N>) -> Input<T, N> {
        let input = self.trace(handle.view.layout());
        self.bindings.read::<T>(&handle.view);
        input
    }
}

impl<const N: usize> Stores<'_, N> {
    /// Records a store of each scalar piece of `value` to the element of `target` at `self.index`.
    #[inline]
    pub(super) fn add<T: Element>(&mut self, target: Input<T, N>, value: Expr<T>) -> Option<()> {
        let place = target.locate(self.recorder, self.index, self.site)?;
        for (word, offset) in Words::of::<T>().offsets().enumerate() {
            let value = value.word(self.recorder, word)?;
            self.list.push(Store { place, offset: offset as u32, value });
        }
        Some(())
    }
}

impl<O: ClObject<N> + ?Sized, const N: usize> Inputs<Rank<N>> for &O {
    type Traced = Input<O::Element, N>;

    #[inline]
    fn bind<'a>(self, call: &mut Call<'a>) -> Self::Traced
    where
        Self: 'a,
    {
        call.array(self.handle())
    }
}

#[diagnostic::do_not_recommend]
impl<K: InputKind> Inputs<WholeKind> for &K {
    type Traced = K::Input;

    #[inline]
    fn bind<'a>(self, call: &mut Call<'a>) -> Self::Traced
    where
        Self: 'a,
    {
        K::bind(self, call)
    }
}

impl<O: ClObjectMut<N> + ?Sized, const N: usize> Targets<N> for &mut O {
    type Values = Expr<O::Element>;
    type Traced = Input<O::Element, N>;

    #[inline]
    fn bind<'a>(self, call: &mut Call<'a>) -> Result<(Self::Traced, [usize; N])>
    where
        Self: 'a,
    {
        Ok(call.write(self))
    }

    #[inline]
    fn store(target: Self::Traced, value: Self::Values, stores: &mut Stores<'_, N>) -> Option<()> {
        stores.add(target, value)
    }
}

macro_rules! input_tuples {
    () => { input_tuples!(@one); };
    ($first:ident $($rest:ident)*) => {
        input_tuples!(@one $first $($rest)*);
        input_tuples!($($rest)*);
    };
    (@one $($each:ident)*) => {paste::paste! {
        #[diagnostic::do_not_recommend]
        impl<$($each: Inputs<[<M $each>]>, [<M $each>]),*> Inputs<($([<M $each>],)*)> for ($($each,)*) {
            type Traced = ($($each::Traced,)*);

            #[inline]
            #[allow(clippy::unused_unit, reason = "the empty tuple is one")]
            fn bind<'a>(self, _call: &mut Call<'a>) -> Self::Traced
            where
                Self: 'a,
            {
                let ($([<$each:lower>],)*) = self;
                ($([<$each:lower>].bind(_call),)*)
            }
        }
    }};
}

input_tuples!(A B C D E F G H I J K L);

macro_rules! target_tuples {
    ($([$($each:ident $position:tt)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($each: ClObjectMut<N> + ?Sized,)* const N: usize> Targets<N> for ($(&mut $each,)*) {
            type Values = ($(Expr<$each::Element>,)*);
            type Traced = ($(Input<$each::Element, N>,)*);

            fn bind<'a>(self, call: &mut Call<'a>) -> Result<(Self::Traced, [usize; N])>
            where
                Self: 'a,
            {
                let bound = ($(call.write(self.$position),)*);
                $(check_same_shape(&bound.$position.1, &bound.0.1)?;)*
                Ok((($(bound.$position.0,)*), bound.0.1))
            }

            fn store(targets: Self::Traced, values: Self::Values, stores: &mut Stores<'_, N>) -> Option<()> {
                $(stores.add(targets.$position, values.$position)?;)*
                Some(())
            }
        }
    )*};
}

target_tuples!([A 0] [A 0 B 1] [A 0 B 1 C 2] [A 0 B 1 C 2 D 3]);
