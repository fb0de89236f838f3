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
    /// The object has no bytes, and so no buffer.
    EmptyObject,
    /// The event's launch was not timed.
    UntimedEvent,
    /// The default scheduler cannot be replaced while it works.
    DefaultInUse,
    /// The device has no images.
    Images,
    /// The device has no image of that element and rank, or none for that access qualifier.
    ImageFormat,
    /// The device has no image that large.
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
    /// Padding is set on a view or on an axis that does not exist, or is in the way.
    Padding,
    /// A split is on an axis that does not exist, or past its end.
    Split,
    /// A reshape would change the number of elements.
    ElementCount,
    /// The elements have gaps that the new shape cannot step over.
    NotContiguous,
    /// A row, or the step from one to the next, is not a whole number of elements.
    PartialElement,
    /// The elements would not be aligned.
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
    /// The cap of L2-Hys.
    L2HysThreshold,
    /// The Gaussian's width.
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
    /// The format cannot hold a tensor of that name.
    Name,
    /// The tensor's element has no dtype.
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
    /// A struct that the source declares is not like the Rust struct of its name.
    Struct,
}

/// The cause of an [`Error::Signature`](crate::Error::Signature).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SignatureProblem {
    /// The built program lacks the kernel.
    Missing,
    /// The kernel was built with more or fewer parameters than the macro read.
    ParameterCount,
    /// One of the kernel's parameters was built differently from what the macro read.
    Parameter,
}

/// The cause of an [`Error::Launch`](crate::Error::Launch).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LaunchProblem {
    /// The shape has more work-items than can be counted.
    TooManyWorkItems,
    /// The work-group does not suit the kernel or the shape.
    WorkGroup,
    /// The offset has too many axes, or takes an id past `usize::MAX`.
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
    /// The parameter is of a type that no argument has.
    Unsupported,
    /// The argument is of the wrong sort: an object, an image, a sampler, a value or a `Local` was
    /// given where the parameter takes another of those.
    Passing,
    /// The object's rank is not the parameter's.
    Rank,
    /// The argument's element type is not the parameter's.
    Element,
    /// The struct has another size in the source, or its fields are in other places.
    StructLayout,
    /// A shared borrow was given for a parameter that is not `const`.
    NotWritable,
    /// The object is not of the program's context.
    OtherContext,
    /// A plain pointer, or an image over a buffer, cannot describe the view.
    NotContiguous,
    /// The object is not aligned as its vectors must be.
    Misaligned,
    /// A `Local` is empty, or too large for the device.
    LocalMemory,
    /// The buffer is too large for the device's constant memory.
    ConstantMemory,
    /// The image has no pixels, and OpenCL has nothing to give for it.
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
    /// An empty input has a border that repeats its elements.
    EmptyInput,
    /// An extent or a scan is asked of an axis past the object's rank.
    Axis,
    /// The index of the least or the greatest term is asked of no terms.
    EmptyOver,
    /// A sort is asked for more positions than a row has keys.
    TooFewKeys,
    /// An input with no border is interpolated.
    NoBorder,
}
