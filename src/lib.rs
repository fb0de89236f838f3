#![doc = include_str!("crate.md")]

// Lets the macros name this crate the same way inside it as outside.
extern crate self as cltensor;

// First, so that rustdoc lists `Scheduler`'s own methods before those that other modules add.
mod scheduler;

mod build;
pub mod compute;
mod element;
mod error;
mod guard;
mod images;
mod kernel;
mod kinds;
mod layout;
#[cfg(doctest)]
mod manual;
mod memory;
mod object;

// Rustdoc lists their methods after those above.
mod interop;
mod ops;
#[cfg(any(feature = "npy", feature = "safetensors", feature = "vision"))]
mod replace_file;
#[cfg(feature = "vision")]
pub mod vision;

pub use half::{bf16, f16};
pub use opencl3::types::{cl_command_queue, cl_mem};

pub use element::{
    DataType, Element, Format, Holds, QAsymm8, QAsymm8Signed, QAsymm16, QSymm8, QSymm16,
    QuantizationInfo, Quantized, Rounding, Unorm8, Unorm16, c_name,
};
pub use error::{Error, Result, problem};
pub use guard::{GuardIndex, Mapped, MappedMut, Pending};
pub use images::{Addressing, ClImage, Filter, Sampler, Texel};
#[cfg(feature = "image")]
pub use interop::image::{ImageElement, ImagePixel};
#[cfg(any(feature = "npy", feature = "safetensors"))]
pub use interop::tensor_file::file::TensorFile;
pub use kernel::{Arg, Args, Compiled, IntoArg, Kernel, Launch, Local, Program};
pub use kinds::{
    DeviceQuantization, Distribution1D, DynTensor, Hog, HogInfo, HogNorm, List, Phase, SubTensor,
    SubTensorMut, Tensor,
};
pub use layout::{DataLayout, Padding, TensorInfo};
pub use memory::MemoryUsage;
pub use object::{ClObject, ClObjectMut, Handle, HandleMut};
pub use scheduler::{Device, DeviceKind, Event, Profile, ProfileRow, Scheduler, TransferPath};

/// Declares types of device object: arrays, views of arrays, and groups of arrays.
///
#[doc = include_str!("../docs/kinds.md")]
pub use cltensor_macros::cl_object;

/// Reads OpenCL C while compiling, and makes each of its kernels a typed method.
///
#[doc = include_str!("../docs/kernels.md")]
pub use cltensor_macros::cl_program;

/// What the code that the macros generate calls. It is no part of the API.
#[doc(hidden)]
pub mod __private {
    pub use bytemuck::{Pod, Zeroable};

    pub use crate::compute::input_kind::{InputBinder, InputKind};
    pub use crate::element::{CType, ElementType};
    pub use crate::kernel::accepts::{
        AsTexel, Exactly, InRowsOf, Reads, ReadsImage, ReadsKind, Takes, Writes, WritesImage,
        WritesKind,
    };
    pub use crate::kernel::kinds::{Lent, ListedKind};
    pub use crate::kernel::parameter::Passing;
    pub use crate::kernel::signature::{Declared, Signature, Source};
    pub use crate::kernel::twin::{Twin, TwinField};
    pub use crate::kernel::typed::{TypedProgram, Varies, hides_constant};
    pub use crate::object::describe::{Field, OpaqueField, describe, describe_parts};
    pub use crate::object::formula::{Formula, Wide, require};
    pub use crate::object::kind::{Borrower, Kept, KeptParameter, Kind, KindMut, Part, Unreadable};
    pub use crate::object::nested::{IntoParent, NestedMut, SharedView, shape_of_parent};
    pub use crate::object::owned::Owned;
    pub use crate::object::parts::{Planner, Repeated, check_same_context};
    pub use crate::object::window::{ChildMut, Lineage, Place, Window, WindowMut};
}
