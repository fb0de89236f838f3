//! A kernel's parameter as its author wrote it.

use std::fmt;

use crate::memory::ImageType;

/// One parameter of a kernel, as its source declares it. `Binding::all_of` reassembles it from the
/// one or more arguments that the driver reports.
#[derive(Debug)]
pub(super) struct Parameter {
    /// The parameter's name, or an empty string if the source gives none.
    pub(super) name: String,
    pub(super) passing: Passing,
    /// The C name of its type, or of the type that it points to.
    pub(super) element: String,
    /// Whether the kernel may write to the object that it is given.
    pub(super) writes: bool,
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A strided tensor, declared with one of the C macros `TENSOR1` to `TENSOR6`.
    Tensor {
        /// The tensor's rank, which is the `n` of `TENSORn`.
        rank: usize,
    },
    /// A pointer to global or constant memory.
    Pointer,
    /// A pointer to local memory.
    Local,
    /// A scalar, a vector or a struct, by value.
    Value,
    /// An `image1d_t`, an `image2d_t` or an `image3d_t`.
    Image {
        /// The image's number of dimensions.
        rank: usize,
    },
    /// An `image1d_buffer_t`.
    ImageBuffer,
    /// A sampler.
    Sampler,
    /// A whole `cl_object!` object, declared with the C macro `KIND`. Only `cl_program!` sees one:
    /// in a built kernel, it has expanded to the object's arrays and stored parameters.
    Kind,
    /// An array of images, a pipe, a queue or the like.
    Unsupported,
}

impl Passing {
    /// The type of image that the parameter takes, or `None` if it takes no image.
    #[inline]
    pub(super) fn image_type(self) -> Option<ImageType> {
        match self {
            Self::Image { rank } => Some(ImageType::Rank(rank)),
            Self::ImageBuffer => Some(ImageType::Buffer),
            _ => None,
        }
    }
}

/// Prints the parameter's type, much as the source spells it.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, constant) = (&self.element, if self.writes { "" } else { "const " });
        match self.passing {
            Passing::Tensor { rank } => write!(f, "TENSOR{rank}({constant}{element})"),
            Passing::Pointer => write!(f, "{constant}{element}*"),
            Passing::Local => write!(f, "__local {element}*"),
            Passing::Image { .. } | Passing::ImageBuffer if self.writes => {
                write!(f, "writable {element}")
            }
            Passing::Image { .. } | Passing::ImageBuffer => write!(f, "read_only {element}"),
            Passing::Value | Passing::Sampler | Passing::Kind | Passing::Unsupported => {
                element.fmt(f)
            }
        }
    }
}
