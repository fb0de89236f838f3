//! The traits of all objects, and what generated code calls.
//!
//! Generated code lives in users' crates, where anyone can change it. So everything here is safe
//! to call in any order with any values, and checks them.

pub(crate) mod describe;
pub(crate) mod formula;
mod handle;
pub(crate) mod kind;
pub(crate) mod nested;
pub(crate) mod owned;
pub(crate) mod parts;
pub(crate) mod window;

pub use handle::{Handle, HandleMut};

use crate::element::Element;

/// An object or view of rank `N`, for code that takes any type of device array.
///
/// [`cl_object!`](crate::cl_object) implements it. A wrapper can too, by returning the handle of
/// what it wraps. [`SubTensor::from`](crate::SubTensor) gives generic code every method.
///
/// ```
/// use cltensor::{ClObject, Distribution1D, Result, SubTensor};
///
/// fn total<const N: usize>(object: &impl ClObject<N, Element = u32>) -> Result<u32> {
///     Ok(SubTensor::from(object).map_read::<u32>()?.iter().sum())
/// }
///
/// let mut bins = Distribution1D::new(4, 0, 256)?;
/// bins.fill(2)?;
/// assert_eq!(total(&bins)?, 8);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an OpenCL object of rank {N}",
    label = "expected an object or view of rank {N}",
    note = "a kind with `parts:` is no object, but each of its parts is"
)]
pub trait ClObject<const N: usize> {
    /// The type of the object's elements.
    type Element: Element;

    /// Borrows the object for reading.
    fn handle(&self) -> Handle<'_, Self::Element, N>;
}

/// A writable device array of rank `N`: an object that has its own buffer, or an exclusive view.
///
/// [`SubTensorMut::from`](crate::SubTensorMut) gives generic code every method.
///
/// ```
/// use cltensor::{ClObjectMut, Distribution1D, Result, SubTensorMut};
///
/// fn reverse(object: &mut impl ClObjectMut<1>) -> Result<()> {
///     SubTensorMut::from(object).map().map(|mut guard| guard.reverse())
/// }
///
/// let mut bins = Distribution1D::new(3, 0, 3)?;
/// bins.copy_from_slice(&[1, 2, 3])?;
/// reverse(&mut bins)?;
/// assert_eq!(bins.to_vec()?, [3, 2, 1]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a writable OpenCL object of rank {N}",
    label = "expected an owner or an exclusive view of rank {N}",
    note = "a kind with `parts:` is no object, but each of its parts is"
)]
pub trait ClObjectMut<const N: usize>: ClObject<N> {
    /// Borrows the object for writing.
    fn handle_mut(&mut self) -> HandleMut<'_, Self::Element, N>;
}
