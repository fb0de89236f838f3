//! What each sort of parameter of a `cl_program!` method accepts.
//!
//! These traits only move errors to compile time: a launch checks its arguments all the same.

use super::argument::{Arg, Local};
use crate::element::Element;
use crate::images::{ClImage, Sampler, Texel};
use crate::object::kind::{Kind, KindMut};
use crate::object::{ClObject, ClObjectMut};

/// An element that a kernel sees as `T`, in the way that `How` says. As a trait, and not an
/// equality, a mismatch is reported with the parameter's own message.
pub trait SeenAs<T, How> {}

/// As itself, or as the integer that it is stored in.
pub struct AsStored;

/// As itself only, which a generic program's `T` is.
pub struct Exactly;

/// As the texel of an `image1d_buffer_t`, whose source does not say which.
pub struct AsTexel;

/// Through a pointer to arrays, the innermost of which has this length.
pub struct InRowsOf<const LENGTH: usize>;

impl<E: Element> SeenAs<E::Storage, AsStored> for E {}
impl<E> SeenAs<E, Exactly> for E {}
impl<E: Texel> SeenAs<E, AsTexel> for E {}
impl<E: Element<Storage: ItemOrRows<T, LENGTH>>, T, const LENGTH: usize> SeenAs<T, InRowsOf<LENGTH>>
    for E
{
}

/// `T` itself, a row of it, or rows.
pub trait ItemOrRows<T, const LENGTH: usize> {}

impl<T, const LENGTH: usize> ItemOrRows<T, LENGTH> for T {}
impl<T, const LENGTH: usize> ItemOrRows<T, LENGTH> for [T; LENGTH] {}
impl<T, const LENGTH: usize, const ROWS: usize> ItemOrRows<T, LENGTH> for [[T; LENGTH]; ROWS] {}

/// An object of rank `N` that a kernel may read as `T`.
pub trait Reads<T, const N: usize, How = AsStored> {
    /// The argument.
    fn erase(&self) -> Arg<'_>;
}

impl<O: ClObject<N, Element: SeenAs<T, How>> + ?Sized, T, const N: usize, How> Reads<T, N, How>
    for O
{
    #[inline]
    fn erase(&self) -> Arg<'_> {
        Arg::new(self)
    }
}

/// An object of rank `N` that a kernel may write as `T`.
pub trait Writes<T, const N: usize, How = AsStored> {
    /// The argument.
    fn erase(&mut self) -> Arg<'_>;
}

impl<O: ClObjectMut<N, Element: SeenAs<T, How>> + ?Sized, T, const N: usize, How> Writes<T, N, How>
    for O
{
    #[inline]
    fn erase(&mut self) -> Arg<'_> {
        Arg::new(self)
    }
}

/// Any form of the kind whose [`Kind::Identity`] this is.
pub trait ReadsKind<Identity> {
    /// The arguments.
    fn erase(&self) -> Vec<Arg<'_>>;
}

impl<K: Kind<Identity: SeenAs<Identity, Exactly>>, Identity> ReadsKind<Identity> for K {
    #[inline]
    fn erase(&self) -> Vec<Arg<'_>> {
        let mut lent = Vec::with_capacity(K::PARTS.len() + K::KEPT.len());
        K::lend(self, &mut lent);
        lent
    }
}

/// The form of that kind that may be written.
pub trait WritesKind<Identity> {
    /// The arguments.
    fn erase(&mut self) -> Vec<Arg<'_>>;
}

impl<K: KindMut<Identity: SeenAs<Identity, Exactly>>, Identity> WritesKind<Identity> for K {
    #[inline]
    fn erase(&mut self) -> Vec<Arg<'_>> {
        let mut lent = Vec::with_capacity(K::PARTS.len() + K::KEPT.len());
        K::lend_mut(self, &mut lent);
        lent
    }
}

/// An image of `T` and rank `N`.
pub trait ReadsImage<T, const N: usize> {
    /// The argument.
    fn erase(&self) -> Arg<'_>;
}

impl<T: Texel, const N: usize> ReadsImage<T, N> for ClImage<T, N> {
    fn erase(&self) -> Arg<'_> {
        Arg::new(self)
    }
}

/// The same, to write.
pub trait WritesImage<T, const N: usize> {
    /// The argument.
    fn erase(&mut self) -> Arg<'_>;
}

impl<T: Texel, const N: usize> WritesImage<T, N> for ClImage<T, N> {
    fn erase(&mut self) -> Arg<'_> {
        Arg::new(self)
    }
}

/// An argument that borrows nothing.
pub trait Takes {
    /// The argument.
    fn erase<'a>(self) -> Arg<'a>;
}

impl<T: Element> Takes for T {
    #[inline]
    fn erase<'a>(self) -> Arg<'a> {
        Arg::new(self)
    }
}

impl<T: Element> Takes for Local<T> {
    #[inline]
    fn erase<'a>(self) -> Arg<'a> {
        Arg::new(self)
    }
}

impl Takes for Sampler {
    fn erase<'a>(self) -> Arg<'a> {
        Arg::new(self)
    }
}
