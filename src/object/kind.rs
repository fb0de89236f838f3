//! How a kind describes its parts and kept parameters to a program, and lends them to a launch.
//!
//! Nothing here is trusted. A launch checks what it is lent as it checks any other argument.

use super::handle::{Handle, HandleMut};
use crate::element::{Element, ElementType};

/// A type that `cl_object!` declared: an object that has its own buffers, or a shared or an
/// exclusive view.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind",
    label = "expected a type that `cl_object!` declared"
)]
pub trait Kind {
    /// A type that identifies the `cl_object!` declaration: `fn(Self)`, or for an exclusive view
    /// `fn` of the shared view. A function type may elide lifetimes, so a program can name it
    /// without knowing whether the declared type has any.
    type Identity;

    /// Describes each of the type's arrays.
    const PARTS: &'static [Part];

    /// Describes each constructor parameter that the object stores.
    const KEPT: &'static [KeptParameter];

    /// Passes to `to` each of the object's arrays that is not repeated, and then each stored
    /// constructor parameter that a kernel can read, both in the order of their declaration.
    fn lend<'a>(kind: &'a Self, to: &mut impl Borrower<'a>);
}

/// A `cl_object!` type that can be written: an object that has its own buffers, or an exclusive
/// view.
pub trait KindMut: Kind {
    /// Like [`Kind::lend`], but lends the object's arrays for writing.
    fn lend_mut<'a>(kind: &'a mut Self, to: &mut impl Borrower<'a>);
}

/// A visitor that receives the arrays and stored constructor parameters of a `cl_object!` object,
/// to make kernel arguments of them.
pub trait Borrower<'a> {
    /// Takes the object's next array, to read.
    fn part<T: Element, const N: usize>(&mut self, handle: Handle<'a, T, N>);

    /// Takes the object's next array, to write.
    fn part_mut<T: Element, const N: usize>(&mut self, handle: HandleMut<'a, T, N>);

    /// Takes the next stored constructor parameter that a kernel can read.
    fn parameter<T: Element>(&mut self, value: T);
}

/// The description of one array of a `cl_object!` type.
#[derive(Debug)]
pub struct Part {
    /// The array's name in the `parts:` list of `cl_object!`. Empty for a type of one array.
    pub(crate) name: &'static str,
    pub(crate) element: &'static ElementType,
    pub(crate) rank: usize,
    pub(crate) is_repeated: bool,
}

impl Part {
    /// Describes the single array of a `cl_object!` type that has no `parts:`.
    pub const fn only<T: Element, const N: usize>() -> Self {
        Self::named::<T, N>("")
    }

    /// Describes an entry of `cl_object!`'s `parts:` list that is one array.
    pub const fn named<T: Element, const N: usize>(name: &'static str) -> Self {
        Self { name, element: ElementType::of::<T>(), rank: N, is_repeated: false }
    }

    /// Describes an entry of `cl_object!`'s `parts:` list that is a sequence of arrays, as in
    /// `levels[level < depth]`.
    pub const fn repeated<T: Element, const N: usize>(name: &'static str) -> Self {
        Self { is_repeated: true, ..Self::named::<T, N>(name) }
    }
}

/// The description of a kept parameter: a constructor parameter that the object stores.
#[derive(Debug)]
pub struct KeptParameter {
    /// The parameter's name, without any `r#`.
    pub name: &'static str,
    /// The element that a kernel reads the parameter as, or `None` if kernels cannot read it. It
    /// comes from [`Kept::ELEMENT`].
    pub element: Option<&'static ElementType>,
}

/// A type of stored constructor parameter that a kernel can read with the macro `PARAM`: any
/// element, or `usize`.
pub trait Readable: Copy {
    /// The element that a kernel receives the parameter as.
    type Element: Element;

    /// Converts the parameter to the element that a kernel receives.
    fn into_element(self) -> Self::Element;
}

impl<T: Element> Readable for T {
    type Element = T;

    fn into_element(self) -> T {
        self
    }
}

impl Readable for usize {
    type Element = u64;

    fn into_element(self) -> u64 {
        self as u64
    }
}

/// Wraps a stored constructor parameter's value, whether or not its type is `Readable`. Looking up
/// `ELEMENT` or `lend` finds the inherent item if it is, and otherwise [`Unreadable`]'s.
pub struct Kept<'v, T>(pub &'v T);

impl<T: Readable> Kept<'_, T> {
    /// The element that a kernel reads the parameter as.
    pub const ELEMENT: Option<&'static ElementType> = Some(ElementType::of::<T::Element>());

    /// Passes the parameter's value to `to`.
    #[inline]
    pub fn lend<'a>(self, to: &mut impl Borrower<'a>) {
        to.parameter(self.0.into_element());
    }
}

/// The fallback of [`Kept`]'s items, for a parameter that kernels cannot read.
pub trait Unreadable: Sized {
    /// The element that a kernel reads a kind's parameter as: `None`, since its type is no number.
    const ELEMENT: Option<&'static ElementType> = None;

    /// Passes nothing to a kernel, since the type of this parameter of a kind is no number.
    fn lend<'a>(self, _: &mut impl Borrower<'a>) {}
}

impl<T> Unreadable for Kept<'_, T> {}
