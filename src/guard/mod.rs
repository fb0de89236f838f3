//! The guards through which the host reaches elements. They are safe code over a mapping's bytes.

mod debug;
mod index;
mod mapped;
mod pending;
mod rows;

pub use index::GuardIndex;
pub use mapped::{Mapped, MappedMut};
pub use pending::Pending;

use static_assertions::{assert_impl_all, assert_not_impl_any};

assert_impl_all!(Mapped<'static, f32, 2>: Send, Sync);
assert_impl_all!(MappedMut<'static, f32, 2>: Send, Sync);
assert_impl_all!(Pending<MappedMut<'static, f32, 2>>: Send, Sync, Unpin);
assert_not_impl_any!(Mapped<'static, f32, 2>: Clone);
assert_not_impl_any!(MappedMut<'static, f32, 2>: Clone);
