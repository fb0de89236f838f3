//! The built-in kinds: a spec each, and what is peculiar to the kind.

mod distribution;
mod dyn_tensor;
mod hog;
mod hog_info;
pub(crate) mod list;
mod sub_tensor;
mod tensor;

// Declared after the kinds, so that rustdoc lists their constructors before this module's methods.
mod strided;

pub use distribution::Distribution1D;
pub use dyn_tensor::DynTensor;
pub use hog::Hog;
pub use hog_info::{HogInfo, HogNorm, Phase};
pub use list::List;
pub use strided::DeviceQuantization;
pub use sub_tensor::{SubTensor, SubTensorMut};
pub use tensor::Tensor;

use static_assertions::{assert_impl_all, assert_not_impl_any};

assert_impl_all!(DynTensor: Send, Sync);
assert_impl_all!(Tensor<f32, 2>: Send, Sync);
assert_impl_all!(SubTensor<'static, f32, 2>: Send, Sync, Clone);
assert_impl_all!(SubTensorMut<'static, f32, 2>: Send, Sync);
assert_not_impl_any!(SubTensorMut<'static, f32, 2>: Clone);
