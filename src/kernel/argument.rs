//! What can be given to a kernel.

use std::fmt;
use std::marker::PhantomData;

use disqualified::ShortName;
use smallvec::SmallVec;

use crate::element::{Element, ElementType};
use crate::images::{ClImage, Sampler, Texel};
use crate::kinds::DynTensor;
use crate::memory::{Access, View};
use crate::object::{ClObject, ClObjectMut, Handle, HandleMut};

/// Room for `len` elements in each work-group, to give for a `__local T*` parameter.
///
/// ```
/// let scratch = cltensor::Local::<f32>::new(256);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Local<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Local<T> {
    /// Room for `len` elements, which start uninitialised.
    pub fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }
}

/// One argument with its type erased, for launches that are known only at run time.
///
/// ```
/// use cltensor::{Arg, Program, Tensor};
///
/// let source = "__kernel void add(__global int *x, int y) { x[get_global_id(0)] += y; }";
/// let add = Program::build(source)?.kernel("add")?;
/// let mut x = Tensor::<i32, 1>::new([3])?;
/// let arguments = vec![Arg::new(&mut x), Arg::new(7i32)];
/// // SAFETY: there is one work-item for each element.
/// unsafe { add.launch([3], arguments) }?;
/// assert_eq!(x.to_vec()?, [7; 3]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub struct Arg<'a> {
    pub(super) element: &'static ElementType,
    pub(super) value: Value<'a>,
}

pub(super) enum Value<'a> {
    Object {
        view: View<'a>,
        access: Access<'a>,
    },
    Image {
        view: View<'a>,
        access: Access<'a>,
    },
    /// A sampler. It has no element type, so `Arg::element` is only a placeholder.
    Sampler(Sampler),
    /// The bytes of an argument that is passed by value. Every built-in type fits without an
    /// allocation.
    Bytes(SmallVec<[u8; 128]>),
    Local {
        len: usize,
    },
}

impl<'a> Arg<'a> {
    /// Wraps anything that implements [`IntoArg`], erasing its type. `M` is inferred.
    pub fn new<M>(argument: impl IntoArg<'a, M>) -> Self {
        argument.into_arg()
    }

    #[inline]
    pub(super) fn reading<T: Element, const N: usize>(handle: Handle<'a, T, N>) -> Self {
        Self::of::<T>(Value::Object { access: handle.view.access(), view: handle.view })
    }

    #[inline]
    pub(super) fn writing<T: Element, const N: usize>(handle: HandleMut<'a, T, N>) -> Self {
        let (view, access) = handle.view.into_access();
        Self::of::<T>(Value::Object { view, access })
    }

    #[inline]
    fn of<T: Element>(value: Value<'a>) -> Self {
        Self { element: ElementType::of::<T>(), value }
    }
}

/// Describes the argument in the words of an error message, such as "a value of `f32`".
impl fmt::Debug for Arg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = ShortName(self.element.name());
        match &self.value {
            Value::Object { view, .. } => {
                write!(f, "an object of `{element}` and shape {:?}", view.layout().shape())
            }
            Value::Image { view, .. } => {
                write!(f, "an image of `{element}` and shape {:?}", view.layout().shape())
            }
            Value::Sampler(_) => f.write_str("a `Sampler`"),
            Value::Bytes(_) => write!(f, "a value of `{element}`"),
            Value::Local { .. } => write!(f, "a `Local<{element}>`"),
        }
    }
}

/// A kernel argument: `&` or `&mut` of an object or an image, an element, a [`Local`], a
/// [`Sampler`] or an [`Arg`].
///
/// `M` tells these apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be given to a kernel",
    label = "expected `&object`, `&mut object`, an element such as `1.5f32`, or a `Local`",
    note = "`bool` and `usize` have no fixed layout on a device: use `u32` or `u64`"
)]
pub trait IntoArg<'a, M>: sealed::Argument<'a, M> {}

#[diagnostic::do_not_recommend]
impl<'a, M, A: sealed::Argument<'a, M>> IntoArg<'a, M> for A {}

/// All arguments of a launch: a tuple of up to 24 [`IntoArg`]s, or a `Vec` of [`Arg`]s.
///
/// `M` tells these apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of kernel arguments",
    label = "expected a tuple of `&object`, `&mut object`, elements and `Local`s, or a `Vec<Arg>`",
    note = "a tuple of one needs its comma: `(&mut tensor,)`",
    note = "`bool` and `usize` have no fixed layout on a device: use `u32` or `u64`"
)]
pub trait Args<'a, M>: sealed::List<'a, M> {}

#[diagnostic::do_not_recommend]
impl<'a, M, L: sealed::List<'a, M>> Args<'a, M> for L {}

pub(super) mod sealed {
    use super::Arg;

    pub trait Argument<'a, M> {
        fn into_arg(self) -> Arg<'a>;
    }

    pub trait List<'a, M> {
        fn into_args(self) -> impl AsRef<[Arg<'a>]>;
    }

    pub struct Object<const N: usize>;
    pub struct Scalar;
    pub struct Itself;
}

use sealed::{Argument, Itself, List, Object, Scalar};

impl<'a, O: ClObject<N> + ?Sized, const N: usize> Argument<'a, Object<N>> for &'a O {
    #[inline]
    fn into_arg(self) -> Arg<'a> {
        Arg::reading(self.handle())
    }
}

impl<'a, O: ClObjectMut<N> + ?Sized, const N: usize> Argument<'a, Object<N>> for &'a mut O {
    #[inline]
    fn into_arg(self) -> Arg<'a> {
        Arg::writing(self.handle_mut())
    }
}

impl<'a> Argument<'a, Itself> for &'a DynTensor {
    fn into_arg(self) -> Arg<'a> {
        let view = self.view();
        Arg { element: self.element(), value: Value::Object { access: view.access(), view } }
    }
}

impl<'a> Argument<'a, Itself> for &'a mut DynTensor {
    fn into_arg(self) -> Arg<'a> {
        let element = self.element();
        let (view, access) = self.view_mut().into_access();
        Arg { element, value: Value::Object { view, access } }
    }
}

impl<'a, T: Element> Argument<'a, Scalar> for T {
    #[inline]
    fn into_arg(self) -> Arg<'a> {
        Arg::of::<T>(Value::Bytes(SmallVec::from_slice(bytemuck::bytes_of(&self))))
    }
}

impl<'a, T: Element> Argument<'a, Itself> for Local<T> {
    fn into_arg(self) -> Arg<'a> {
        Arg::of::<T>(Value::Local { len: self.len })
    }
}

impl<'a, T: Texel, const N: usize> Argument<'a, Itself> for &'a ClImage<T, N> {
    fn into_arg(self) -> Arg<'a> {
        let view = self.view();
        Arg::of::<T>(Value::Image { access: view.access(), view })
    }
}

impl<'a, T: Texel, const N: usize> Argument<'a, Itself> for &'a mut ClImage<T, N> {
    fn into_arg(self) -> Arg<'a> {
        let (view, access) = self.view_mut().into_access();
        Arg::of::<T>(Value::Image { view, access })
    }
}

impl<'a> Argument<'a, Itself> for Sampler {
    fn into_arg(self) -> Arg<'a> {
        Arg::of::<u8>(Value::Sampler(self))
    }
}

impl<'a> Argument<'a, Itself> for Arg<'a> {
    fn into_arg(self) -> Self {
        self
    }
}

impl<'a> List<'a, Itself> for Vec<Arg<'a>> {
    fn into_args(self) -> impl AsRef<[Arg<'a>]> {
        self
    }
}

impl<'a> List<'a, Itself> for () {
    fn into_args(self) -> impl AsRef<[Arg<'a>]> {
        []
    }
}

/// Implements `List` for tuples of every length, from the number of identifiers given down to 1.
macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($each:ident)*) => {paste::paste! {
        impl<'a, $($each: Argument<'a, [<$each Marker>]>, [<$each Marker>]),*>
            List<'a, ($([<$each Marker>],)*)> for ($($each,)*)
        {
            #[inline]
            fn into_args(self) -> impl AsRef<[Arg<'a>]> {
                let ($([<$each:lower>],)*) = self;
                [$([<$each:lower>].into_arg()),*]
            }
        }
    }};
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X);
