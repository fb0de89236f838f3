//! The library's error type.

#[cfg(any(feature = "npy", feature = "safetensors", feature = "vision"))]
pub(crate) mod abridge;
mod io_source;
pub mod problem;

use std::io;
use std::ops::RangeInclusive;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use disqualified::ShortName;

use crate::element::{DataType, Format};
use io_source::IoSource;
use problem::{
    ArgumentProblem, BuildProblem, DeviceProblem, ExpressionProblem, FileProblem, HogProblem,
    LaunchProblem, LayoutProblem, QuantizationProblem, SignatureProblem, SupportProblem,
};

/// `Result` with this library's [`Error`] as the default error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. Each message says what was asked and what was allowed.
///
/// Programs should match on variants and fields, such as those in [`problem`], not on messages.
///
/// ```
/// use cltensor::{Error, Tensor};
///
/// let image = Tensor::<u8, 2>::new([4, 4])?;
/// let error = image.sub_tensor([2, 2], [3, 3]).unwrap_err();
/// assert!(matches!(error, Error::OutOfBounds { .. }));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No OpenCL device is installed, none matches `CLTENSOR_DEVICE`, or a remote one was lost.
    #[error("{reason}")]
    #[non_exhaustive]
    NoDevice {
        /// What is missing, and what to install or choose.
        reason: String,
        /// Why no device could be used, for programs to match on.
        problem: DeviceProblem,
    },

    /// An environment variable has a value that is not allowed.
    #[error("{name} is `{value}`, but must be {allowed}")]
    #[non_exhaustive]
    Variable {
        /// The environment variable's name.
        name: &'static str,
        /// The variable's value.
        value: String,
        /// The values that the variable may have.
        allowed: &'static str,
    },

    /// The driver refused a call.
    #[error("{call} failed with {name} ({code})")]
    #[non_exhaustive]
    Driver {
        /// The OpenCL function.
        call: &'static str,
        /// The error code that the function returned.
        code: i32,
        /// The code's name, such as `CL_OUT_OF_RESOURCES`.
        name: &'static str,
        /// Whether the refusal left the context unusable, as a failed flush does. Users ask
        /// `is_context_failure`.
        #[doc(hidden)]
        context_failed: bool,
    },

    /// A queued command failed on the device. OpenCL leaves the context's memory undefined after
    /// that, so every later operation on the context returns this error. Open a new
    /// [`Scheduler`](crate::Scheduler) to carry on.
    #[error("{call} failed on the device with {name} ({code}); its context is no longer usable")]
    #[non_exhaustive]
    CommandFailed {
        /// The OpenCL function that queued the command.
        call: &'static str,
        /// The command's final status.
        code: i32,
        /// The code's name.
        name: &'static str,
    },

    /// The device, or a handle from other OpenCL code, lacks something that is needed.
    #[error("{reason}")]
    #[non_exhaustive]
    Unsupported {
        /// What is lacking.
        reason: String,
        /// Which capability is lacking, for programs to match on.
        problem: SupportProblem,
    },

    /// A scheduler or buffer belongs to another OpenCL context than the object.
    #[error(
        "{what} belongs to another OpenCL context; `new_queue()` makes a queue on the same one"
    )]
    #[non_exhaustive]
    OtherContext {
        /// What belongs to a different OpenCL context, such as `an input`.
        what: &'static str,
    },

    /// A shape's size in bytes cannot be represented.
    #[error(
        "shape {shape:?} of {element_size}-byte elements, with its padding, spans more than the {} \
         bytes that can be addressed",
        isize::MAX
    )]
    #[non_exhaustive]
    SizeOverflow {
        /// The shape asked for.
        shape: Vec<usize>,
        /// Bytes in one element.
        element_size: usize,
    },

    /// A buffer would be larger than the device allows.
    #[error("a buffer of {requested} bytes is past the device's limit of {limit} bytes")]
    #[non_exhaustive]
    TooLarge {
        /// Bytes asked for.
        requested: u64,
        /// The most that one buffer may hold.
        limit: u64,
    },

    /// The host has no memory for a copy of the data.
    #[error("the host cannot allocate {requested} bytes")]
    #[non_exhaustive]
    OutOfHostMemory {
        /// Bytes asked for.
        requested: usize,
    },

    /// A formula in a `cl_object!` declaration, such as a size, cannot be evaluated for the
    /// constructor's arguments.
    #[error("{kind}: `{formula}` {problem}{parameters}")]
    #[non_exhaustive]
    Formula {
        /// The name of the `cl_object!` type being constructed.
        kind: &'static str,
        /// The formula, as written in the `cl_object!` declaration.
        formula: &'static str,
        /// What went wrong in evaluating the formula.
        problem: &'static str,
        /// The values of the numeric parameters, as the text that ends the message.
        parameters: String,
    },

    /// A constructor's arguments do not meet the `require:` condition of its `cl_object!`
    /// declaration.
    #[error("{kind} requires `{condition}`, which is false{parameters}")]
    #[non_exhaustive]
    Requirement {
        /// The name of the `cl_object!` type being constructed.
        kind: &'static str,
        /// The condition, as written in the `cl_object!` declaration.
        condition: &'static str,
        /// The values of the numeric parameters, as the text that ends the message.
        parameters: String,
    },

    /// The window asked for does not lie inside its parent, the tensor or view that it is taken
    /// from.
    #[error(
        "a window of shape {shape:?} at {origin:?} does not fit in a parent of shape {parent:?}"
    )]
    #[non_exhaustive]
    OutOfBounds {
        /// Where the window starts.
        origin: Vec<usize>,
        /// The window's shape.
        shape: Vec<usize>,
        /// The shape of the tensor or view that the window is taken from.
        parent: Vec<usize>,
    },

    /// The two sides of a copy have different shapes.
    #[error("cannot copy shape {from:?} into shape {into:?}")]
    #[non_exhaustive]
    ShapeMismatch {
        /// The shape of the object that was to be copied.
        from: Vec<usize>,
        /// The shape of the object that was to be overwritten.
        into: Vec<usize>,
    },

    /// A [`DynTensor`](crate::DynTensor) has another element or rank than was asked of it.
    #[error(
        "the tensor holds `{}` of rank {} and shape {shape:?}, not `{}` of rank {wanted_rank}",
        ShortName(element),
        shape.len(),
        ShortName(wanted_element)
    )]
    #[non_exhaustive]
    TypeMismatch {
        /// The Rust name of the tensor's element.
        element: &'static str,
        /// The tensor's shape.
        shape: Vec<usize>,
        /// The name of the element asked for.
        wanted_element: &'static str,
        /// The rank asked for.
        wanted_rank: usize,
    },

    /// A host slice's length differs from that of the device array that it is copied to or from.
    #[error("the object holds {expected} {unit}, but the slice holds {found}")]
    #[non_exhaustive]
    LengthMismatch {
        /// The device array's length.
        expected: usize,
        /// The slice's length.
        found: usize,
        /// What the two lengths count: `elements` or `bytes`.
        unit: &'static str,
    },

    /// A tensor's split, reshape or cast is impossible, or padding is on an axis that does not
    /// exist.
    #[error("{reason}")]
    #[non_exhaustive]
    Layout {
        /// What was asked and what is allowed.
        reason: String,
        /// Which rule of shapes, padding or views was broken, for programs to match on.
        problem: LayoutProblem,
    },

    /// A [`Format`] describes other elements than the tensor's.
    #[error(
        "format {format:?} has {} channel(s) of {:?}, but the element has {channels} of {data_type:?}",
        format.num_channels(),
        format.data_type()
    )]
    #[non_exhaustive]
    FormatMismatch {
        /// The format asked for.
        format: Format,
        /// The element's type.
        data_type: DataType,
        /// The element's channels.
        channels: usize,
    },

    /// Scales and offsets are missing or invalid, or do not fit the shape.
    #[error("{reason}")]
    #[non_exhaustive]
    Quantization {
        /// What was asked and what is allowed.
        reason: String,
        /// What is wrong with the scales and offsets, for programs to match on.
        problem: QuantizationProblem,
    },

    /// The values given are not valid parameters of a histogram of oriented gradients (HOG).
    #[error("invalid HOG: {reason}")]
    #[non_exhaustive]
    Hog {
        /// The rule that the values break.
        reason: String,
        /// What is wrong with the HOG model or its use, for programs to match on.
        problem: HogProblem,
    },

    /// A file could not be read or written.
    #[error("{}{cause}", file_prefix(path))]
    #[non_exhaustive]
    Io {
        /// The file. It is empty if a reader was given in place of a path.
        path: PathBuf,
        /// What the operating system said. It is also the error's `source()`.
        cause: Arc<io::Error>,
        #[doc(hidden)]
        source: IoSource,
    },

    /// A `.npy` file is invalid, or is not of the tensor's element and rank.
    #[error("{}: {reason}", path.display())]
    #[non_exhaustive]
    Npy {
        /// The file.
        path: PathBuf,
        /// What the file holds and what is needed.
        reason: String,
        /// What is wrong with the file, for programs to match on.
        problem: FileProblem,
    },

    /// A safetensors or `.npz` file is invalid, or a tensor cannot be saved in one.
    #[error(
        "{}{}{reason}",
        file_prefix(path),
        tensor.as_ref().map_or(String::new(), |name| format!("tensor `{name}`: "))
    )]
    #[non_exhaustive]
    Archive {
        /// The file. It is empty if a reader was given in place of a path.
        path: PathBuf,
        /// The name of the tensor at fault, if one is. One of over 400 characters loses its middle.
        tensor: Option<String>,
        /// What the file or the tensor holds, and what is allowed.
        reason: String,
        /// What is wrong with the file, for programs to match on.
        problem: FileProblem,
    },

    /// A HOG detector's model file is invalid, or a model cannot be saved as one.
    #[error("{}: {reason}", path.display())]
    #[non_exhaustive]
    Model {
        /// The file.
        path: PathBuf,
        /// The field that is missing or has a wrong value, as OpenCV names it.
        field: Option<&'static str>,
        /// What the file or the model holds, and what is allowed.
        reason: String,
    },

    /// A function's parameter was given a value that is not allowed.
    #[error("the {name} is {value}, but must be {allowed}")]
    #[non_exhaustive]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// The value that the parameter was given.
        value: String,
        /// The values that the parameter may have.
        allowed: &'static str,
    },

    /// Something is too large for one of the library's kernels to index or count.
    #[error("{what} is {found}, past the limit of {limit}")]
    #[non_exhaustive]
    Limit {
        /// The name of the quantity that is too large.
        what: &'static str,
        /// The value of the quantity that is too large.
        found: usize,
        /// The greatest size that is allowed.
        limit: usize,
    },

    /// An expression reads an input at an index that cannot be proved to be inside it.
    #[error(
        "{location}: input {input} has shape {shape:?}, but its index on axis {axis} may be \
         anywhere in {range:?}; {advice}"
    )]
    #[non_exhaustive]
    UnprovedIndex {
        /// The input's position, counted from 0 and from left to right.
        input: usize,
        /// The axis, counted from the outermost.
        axis: usize,
        /// The range of values that the index may have, as far as could be proved.
        range: RangeInclusive<i64>,
        /// The input's shape.
        shape: Vec<usize>,
        /// Where the program reads the input.
        location: &'static Location<'static>,
        /// Advice on how to rewrite the read so that it can be proved to be in bounds.
        advice: &'static str,
    },

    /// Under `CLTENSOR_CHECK_OVERFLOW=1`, a closure's integer arithmetic would have panicked in a
    /// debug build of Rust. The call's targets hold the wrapped results.
    #[error("{location}: `{operation}` has no result in `{integer}`, at index {index:?}")]
    #[non_exhaustive]
    Overflow {
        /// Where the program does the operation.
        location: &'static Location<'static>,
        /// The operation with its operands, such as `200 + 200`.
        operation: String,
        /// The type of the operation, such as `u8`.
        integer: &'static str,
        /// One of the indices that the closure was run for at which the overflow happened.
        index: Vec<usize>,
    },

    /// A closure of [`compute`](crate::compute) used an operation in a way that is not valid.
    #[error("{reason}")]
    #[non_exhaustive]
    Expression {
        /// What the closure did, and what to do instead.
        reason: String,
        /// What is wrong with the closure's expression, for programs to match on.
        problem: ExpressionProblem,
    },

    /// OpenCL C source did not compile.
    #[error("the program did not build:\n{log}")]
    #[non_exhaustive]
    Build {
        /// Why the program could not be built, for programs to match on.
        problem: BuildProblem,
        /// The compiler's log, with the source's own line numbers.
        log: String,
    },

    /// The driver built a kernel with other parameters than [`cl_program!`](crate::cl_program)
    /// read.
    #[error(
        "kernel `{kernel}` is not what `cl_program!` read: {reason}; set whatever changes a \
         signature with the macro's `define:`, not with build options"
    )]
    #[non_exhaustive]
    Signature {
        /// The kernel.
        kernel: String,
        /// How the kernel differs from its declaration, for programs to match on.
        problem: SignatureProblem,
        /// How the kernel that `cl_program!` parsed differs from the one that the driver built.
        reason: String,
    },

    /// The program has no kernel of that name.
    #[error("the program has no kernel `{name}`; it has {available:?}")]
    #[non_exhaustive]
    NoSuchKernel {
        /// The name asked for.
        name: String,
        /// The program's kernels.
        available: Vec<String>,
    },

    /// A launch has the wrong number of arguments, or a size or queue that the kernel cannot run
    /// on.
    #[error("kernel `{kernel}`: {reason}")]
    #[non_exhaustive]
    Launch {
        /// The kernel.
        kernel: String,
        /// Why the kernel could not be launched, for programs to match on.
        problem: LaunchProblem,
        /// What was asked and what is allowed.
        reason: String,
    },

    /// A kernel's argument does not suit its parameter.
    #[error("kernel `{kernel}`, parameter `{parameter}`: {reason}")]
    #[non_exhaustive]
    Argument {
        /// The kernel.
        kernel: String,
        /// The parameter.
        parameter: String,
        /// What is wrong with the kernel's argument, for programs to match on.
        problem: ArgumentProblem,
        /// What was given and what the parameter takes.
        reason: String,
    },

    /// Under `CLTENSOR_CHECK=1`, a kernel indexed outside a tensor. That access touched nothing.
    #[error(
        "kernel `{kernel}`, parameter `{parameter}`: index {index:?} is outside shape {shape:?}"
    )]
    #[non_exhaustive]
    StrayAccess {
        /// The kernel.
        kernel: String,
        /// The parameter.
        parameter: Box<str>,
        /// One of the out-of-bounds indices that the kernel used.
        index: Vec<i64>,
        /// The argument's shape.
        shape: Vec<usize>,
    },
}

impl Error {
    /// Whether the OpenCL context has become unusable, so that every later operation on it fails
    /// with this error.
    ///
    /// A failed command, a lost device and some refused calls each do that. The context's objects
    /// are lost: drop them, and open a new [`Scheduler`](crate::Scheduler).
    ///
    /// ```
    /// let error = cltensor::Tensor::<u8, 2>::new([usize::MAX, 2]).unwrap_err();
    /// assert!(!error.is_context_failure());
    /// ```
    pub fn is_context_failure(&self) -> bool {
        matches!(
            self,
            Self::CommandFailed { .. }
                | Self::NoDevice { problem: DeviceProblem::Lost, .. }
                | Self::Driver { context_failed: true, .. }
        )
    }

    #[cfg(any(feature = "npy", feature = "safetensors", feature = "vision"))]
    pub(crate) fn io(path: impl Into<PathBuf>, cause: io::Error) -> Self {
        let cause = Arc::new(cause);
        Self::Io { path: path.into(), source: IoSource(cause.clone()), cause }
    }

    /// Marks this error as the cause of a context's failure, so that `is_context_failure` is true
    /// of it.
    pub(crate) fn into_context_failure(mut self) -> Self {
        if let Self::Driver { context_failed, .. } = &mut self {
            *context_failed = true;
        }
        debug_assert!(self.is_context_failure(), "no context dies of {self:?}");
        self
    }
}

/// The prefix that names the file in an error message.
fn file_prefix(path: &Path) -> String {
    if path.as_os_str().is_empty() { String::new() } else { format!("{}: ", path.display()) }
}

/// Fails unless the source and the destination of a copy have the same shape.
pub(crate) fn check_same_shape(from: &[usize], into: &[usize]) -> Result<()> {
    if from == into {
        return Ok(());
    }
    Err(Error::ShapeMismatch { from: from.into(), into: into.into() })
}

/// Fails with an `Error::Limit` that names `what` if `found` is above `limit`.
#[inline]
pub(crate) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found > limit { Err(Error::Limit { what, found, limit }) } else { Ok(()) }
}
