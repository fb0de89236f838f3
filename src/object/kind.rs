//! How a kind describes its parts and kept parameters to a program, and lends them to a launch.
//!
//! Nothing here is trusted. A launch checks what it is lent as it checks any other argument.

use super::handle::{Handle, HandleMut};
use crate::element::{Element, ElementType};

/// An owner, or either form of a view, that `cl_object!` declared.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind",
    label = "expected a type that `cl_object!` declared"
)]
pub trait Kind {
    /// `fn(Self)`, and for an exclusive view that of the shared one. A function's type may leave
    /// out lifetimes, so a program can name it without knowing whether the kind has any.
    type Identity;

    /// Its arrays.
    const PARTS: &'static [Part];

    /// Its kept parameters.
    const KEPT: &'static [KeptParameter];

    /// Lends each part that is not repeated, and then each kept parameter, in those orders.
    fn lend<'a>(kind: &'a Self, to: &mut impl Borrower<'a>);
}

/// An owner or an exclusive view.
pub trait KindMut: Kind {
    /// As [`Kind::lend`], with the right to write the parts.
    fn lend_mut<'a>(kind: &'a mut Self, to: &mut impl Borrower<'a>);
}

/// What a kind lends itself to.
pub trait Borrower<'a> {
    /// Takes the next part, to read.
    fn part<T: Element, const N: usize>(&mut self, handle: Handle<'a, T, N>);

    /// Takes the next part, to write.
    fn part_mut<T: Element, const N: usize>(&mut self, handle: HandleMut<'a, T, N>);

    /// Takes the next of the kept parameters that a kernel can read.
    fn parameter<T: Element>(&mut self, value: T);
}

/// One array of a kind.
#[derive(Debug)]
pub struct Part {
    /// Empty for a kind of one array.
    pub(crate) name: &'static str,
    pub(crate) element: &'static ElementType,
    pub(crate) rank: usize,
    pub(crate) is_repeated: bool,
}

impl Part {
    /// The array of a kind that has no `parts:`.
    pub const fn only<T: Element, const N: usize>() -> Self {
        Self::named::<T, N>("")
    }

    /// An entry of `parts:`.
    pub const fn named<T: Element, const N: usize>(name: &'static str) -> Self {
        Self { name, element: ElementType::of::<T>(), rank: N, is_repeated: false }
    }

    /// An entry of `parts:` that has an index.
    pub const fn repeated<T: Element, const N: usize>(name: &'static str) -> Self {
        Self { is_repeated: true, ..Self::named::<T, N>(name) }
    }
}

/// One kept parameter of a kind.
#[derive(Debug)]
pub struct KeptParameter {
    /// Without `r#`.
    pub name: &'static str,
    /// What a kernel reads it as, if it can: [`Kept::ELEMENT`].
    pub element: Option<&'static ElementType>,
}

/// A type that `PARAM` can read.
pub trait Readable: Copy {
    /// What it is read as.
    type Element: Element;

    /// The same value.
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

/// A kept parameter's value, which may or may not be `Readable`. Looking up either item finds the
/// inherent one if its bound holds, and otherwise [`Unreadable`]'s.
pub struct Kept<'v, T>(pub &'v T);

impl<T: Readable> Kept<'_, T> {
    /// What a kernel reads it as.
    pub const ELEMENT: Option<&'static ElementType> = Some(ElementType::of::<T::Element>());

    /// Lends its value.
    #[inline]
    pub fn lend<'a>(self, to: &mut impl Borrower<'a>) {
        to.parameter(self.0.into_element());
    }
}

/// The fallback of [`Kept`]'s items.
pub trait Unreadable: Sized {
    /// A kernel cannot read it.
    const ELEMENT: Option<&'static ElementType> = None;

    /// Lends nothing.
    fn lend<'a>(self, _: &mut impl Borrower<'a>) {}
}

impl<T> Unreadable for Kept<'_, T> {}
