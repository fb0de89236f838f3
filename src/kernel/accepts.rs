//! What each sort of parameter of a `cl_program!` method accepts.
//!
//! These traits only move errors to compile time: a launch checks its arguments all the same.

use super::argument::{Arg, Local};
use crate::element::Element;
use crate::images::{ClImage, Sampler, Texel};
use crate::object::kind::{Kind, KindMut};
use crate::object::{ClObject, ClObjectMut};

/// An element type that a kernel can take as `T`, under the rule that the marker type `How` names.
/// It is a trait, and not a type equality, so that a mismatch is reported with the parameter's own
/// message.
pub trait SeenAs<T, How> {}

/// A rule for `SeenAs`: the kernel sees the element as its storage type, which is the element
/// itself or the integer that it is stored in.
pub struct AsStored;

/// A rule for `SeenAs`: the element must be exactly `T`, as for a generic program's type
/// parameter.
pub struct Exactly;

/// A rule for `SeenAs`: the element is the texel of an `image1d_buffer_t`. The source does not
/// name a texel type, so any will do.
pub struct AsTexel;

/// A rule for `SeenAs`: the kernel takes a pointer to arrays, the innermost of which has `LENGTH`
/// items.
pub struct InRowsOf<const LENGTH: usize>;

impl<E: Element> SeenAs<E::Storage, AsStored> for E {}
impl<E> SeenAs<E, Exactly> for E {}
impl<E: Texel> SeenAs<E, AsTexel> for E {}
impl<E: Element<Storage: ItemOrRows<T, LENGTH>>, T, const LENGTH: usize> SeenAs<T, InRowsOf<LENGTH>>
    for E
{
}

/// The storage types that a pointer to arrays of `T` accepts: `T`, `[T; LENGTH]`, or an array of
/// those rows.
pub trait ItemOrRows<T, const LENGTH: usize> {}

impl<T, const LENGTH: usize> ItemOrRows<T, LENGTH> for T {}
impl<T, const LENGTH: usize> ItemOrRows<T, LENGTH> for [T; LENGTH] {}
impl<T, const LENGTH: usize, const ROWS: usize> ItemOrRows<T, LENGTH> for [[T; LENGTH]; ROWS] {}

/// An object of rank `N` that a kernel may read as `T`.
pub trait Reads<T, const N: usize, How = AsStored> {
    /// Borrows the object as a type-erased argument for reading.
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
    /// Borrows the object as a type-erased argument for writing.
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

/// An argument for a read-only `KIND` parameter of a kernel: the `cl_object!` type whose
/// [`Kind::Identity`] is `Identity`, borrowed in any way.
pub trait ReadsKind<Identity> {
    /// Borrows the object for reading, as one kernel argument for each array and stored constructor
    /// parameter that a kernel gets.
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

/// An argument for a writable `KIND` parameter of a kernel: the `cl_object!` type whose
/// [`Kind::Identity`] is `Identity`, borrowed mutably.
pub trait WritesKind<Identity> {
    /// Borrows the object for writing, as one kernel argument for each array and stored constructor
    /// parameter that a kernel gets.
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

/// An image of `T` and rank `N` that a kernel may read.
pub trait ReadsImage<T, const N: usize> {
    /// Borrows the image as a type-erased argument for reading.
    fn erase(&self) -> Arg<'_>;
}

impl<T: Texel, const N: usize> ReadsImage<T, N> for ClImage<T, N> {
    fn erase(&self) -> Arg<'_> {
        Arg::new(self)
    }
}

/// An image of `T` and rank `N` that a kernel may write.
pub trait WritesImage<T, const N: usize> {
    /// Borrows the image as a type-erased argument for writing.
    fn erase(&mut self) -> Arg<'_>;
}

impl<T: Texel, const N: usize> WritesImage<T, N> for ClImage<T, N> {
    fn erase(&mut self) -> Arg<'_> {
        Arg::new(self)
    }
}

/// An argument that borrows nothing: an element by value, a [`Local`] or a [`Sampler`].
pub trait Takes {
    /// Converts the value into a type-erased argument.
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
