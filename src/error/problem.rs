//! What an [`Error`](crate::Error) is about, for programs to match on. Its `reason` says the same
//! to people, in words that may change.
//!
//! ```
//! use cltensor::problem::LayoutProblem;
//! use cltensor::{Error, Tensor};
//!
//! let image = Tensor::<u8, 2>::new([4, 4])?;
//! let error = image.sub_tensor([0, 0], [2, 2])?.reshape([4]).unwrap_err();
//! assert!(matches!(error, Error::Layout { problem: LayoutProblem::NotContiguous, .. }));
//! # Ok::<(), Error>(())
//! ```

/// Why there is [no device](crate::Error::NoDevice).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceProblem {
    /// The OpenCL library is not installed.
    NoLoader,
    /// No driver is installed.
    NoPlatform,
    /// No driver has a device that can be used.
    NoneUsable,
    /// No device matches `CLTENSOR_DEVICE`.
    NoMatch,
    /// The connection to a remote device was lost.
    Lost,
}

/// What [lacks something](crate::Error::Unsupported) that is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SupportProblem {
    /// The device lacks something that the library needs.
    Device,
    /// The driver answered with something that cannot be used.
    Driver,
    /// A queue from other OpenCL code cannot be used.
    ForeignQueue,
    /// A buffer from other OpenCL code cannot be used.
    ForeignBuffer,
    /// The tensor or other object is empty, and so has no OpenCL buffer.
    EmptyObject,
    /// The event's launch was not timed.
    UntimedEvent,
    /// The default scheduler is already open, and cannot be replaced unless its context has failed.
    DefaultInUse,
    /// The device has no images.
    Images,
    /// The device has no image of the requested element and rank, or none for the parameter's
    /// access qualifier.
    ImageFormat,
    /// The image is larger than the device allows.
    ImageSize,
    /// The device has no arithmetic on `f64`.
    Doubles,
    /// The driver cut a kernel's long loops short.
    LongLoop,
    /// The device has no atomic operations on 64-bit integers.
    LongAtomics,
}

/// Why a [layout](crate::Error::Layout) is impossible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayoutProblem {
    /// Padding was set on a view or on an axis that does not exist, or a padded tensor was given to
    /// `into_shape`.
    Padding,
    /// A split is on an axis that does not exist, or past its end.
    Split,
    /// A reshape would change the number of elements.
    ElementCount,
    /// The elements have gaps that the new shape cannot step over.
    NotContiguous,
    /// After a cast, a row or the stride between rows would not be a whole number of elements.
    PartialElement,
    /// The elements would not be aligned as their type requires, as after a cast.
    Misaligned,
    /// An extent does not fit the type that must hold it.
    ExtentOverflow,
}

/// What is wrong with a [quantization](crate::Error::Quantization).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QuantizationProblem {
    /// The tensor has no scales and offsets.
    Missing,
    /// A scale is not finite and positive.
    Scale,
    /// The shape lacks the axis of the channels, or a reshape would lose it.
    Axis,
    /// There is not one scale and one offset for each channel.
    ChannelCount,
}

/// Which value makes a [HOG](crate::Error::Hog) invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HogProblem {
    /// The cell's size.
    Cell,
    /// The block's size.
    Block,
    /// The window's size.
    Window,
    /// The step from one block to the next.
    Stride,
    /// The number of bins.
    Bins,
    /// The threshold at which L2-Hys normalisation clips a histogram's values.
    L2HysThreshold,
    /// The standard deviation of the Gaussian that weights a block's pixels.
    Sigma,
    /// The most scales to search.
    Levels,
}

/// Why a [`.npy` file](crate::Error::Npy) or a [file of named tensors](crate::Error::Archive) is
/// refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileProblem {
    /// The file is of another format, or of an unknown version.
    Format,
    /// The file's header is invalid, or past a limit.
    Header,
    /// The file ends too soon.
    Truncated,
    /// The file's compressed data are invalid, or disagree with their checksum or the archive's
    /// directory.
    Damaged,
    /// The file holds more than the device can, or would inflate past the limit.
    TooLarge,
    /// The file is valid, but holds another element or rank than the tensor can.
    OtherType,
    /// The file format does not allow the name that a tensor is to be saved under.
    Name,
    /// The file format has no dtype for the tensor's element.
    NoDtype,
    /// The file has no tensor of the name that was asked for.
    NoSuchTensor,
    /// The file is the index of a checkpoint, and names a shard outside its own folder.
    ShardPath,
}

/// The cause of an [`Error::Build`](crate::Error::Build).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuildProblem {
    /// The source has a mistake.
    Source,
    /// The build options have a mistake.
    Options,
    /// A kernel's name is too long.
    KernelName,
    /// A struct that the OpenCL C source declares does not match the Rust struct of the same name.
    Struct,
}

/// The cause of an [`Error::Signature`](crate::Error::Signature).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SignatureProblem {
    /// The built program lacks the kernel.
    Missing,
    /// The kernel was built with more or fewer parameters than `cl_program!` found in its source.
    ParameterCount,
    /// One of the kernel's parameters was built differently from what `cl_program!` found in its
    /// source.
    Parameter,
}

/// The cause of an [`Error::Launch`](crate::Error::Launch).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LaunchProblem {
    /// The launch's shape has more work-items than a `usize` can count.
    TooManyWorkItems,
    /// The work-group does not suit the kernel or the shape.
    WorkGroup,
    /// The launch's global offset has too many axes, or takes an id past `usize::MAX`.
    Offset,
    /// The queue is not of the program's context.
    OtherContext,
    /// There are more or fewer arguments than parameters.
    ArgumentCount,
    /// The kernel declares more local memory than the device has.
    LocalMemory,
}

/// The cause of an [`Error::Argument`](crate::Error::Argument).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgumentProblem {
    /// The kernel's parameter has a type that this library cannot pass, such as a pipe.
    Unsupported,
    /// The argument is of the wrong sort: the parameter takes one of a buffer, an image, a sampler,
    /// a value and a `Local`, and was given another.
    Passing,
    /// The object's rank is not the parameter's.
    Rank,
    /// The argument's element type is not the parameter's.
    Element,
    /// The struct has a different size or different field offsets in the OpenCL C source than in
    /// Rust.
    StructLayout,
    /// A shared borrow was given for a parameter that is not `const`.
    NotWritable,
    /// The object is not of the program's context.
    OtherContext,
    /// The view has gaps between its elements, but the parameter is a plain pointer or an
    /// `image1d_buffer_t`.
    NotContiguous,
    /// The argument's elements are not aligned as OpenCL C requires for their type.
    Misaligned,
    /// A `Local` is empty, or too large for the device.
    LocalMemory,
    /// The buffer is too large for the device's constant memory.
    ConstantMemory,
    /// The image has no pixels, so there is no OpenCL image to pass to the kernel.
    EmptyImage,
}

/// The cause of an [`Error::Expression`](crate::Error::Expression).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExpressionProblem {
    /// An `Expr` or an `Input` is used outside the closure or the loop that made it.
    Escaped,
    /// The closure of `field` or `with` does not pick a field.
    Field,
    /// A channel's index is not proved to be inside the element.
    Channel,
    /// An empty input has a border mode that repeats its elements, of which there are none.
    EmptyInput,
    /// `Input::extent` or `scan` was given an axis that the input or the target does not have.
    Axis,
    /// The index of a minimum or a maximum is asked of an empty range.
    EmptyOver,
    /// A sort is asked for more positions than a row has keys.
    TooFewKeys,
    /// An input is interpolated, but has no border mode to say what lies past its edges.
    NoBorder,
}
