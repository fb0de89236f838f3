//! A kernel's parameter as its author wrote it.

use std::fmt;

/// One parameter. `cl_program!` reads it from the source, with `&'static str` for its names, and
/// the ABI puts it together again from what the driver reports.
#[derive(Debug)]
pub struct Parameter<Name = String> {
    /// Empty if the source gives none.
    pub name: Name,
    /// How it is passed.
    pub passing: Passing,
    /// The C name of its type, or of the type that it points to. The macro resolves typedefs, and
    /// drivers do not.
    pub element: Name,
    /// Whether the kernel may write to the object that it is given.
    pub writes: bool,
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A `TENSORn`.
    Tensor {
        /// The n.
        rank: usize,
    },
    /// A pointer to global or constant memory.
    Pointer,
    /// A pointer to local memory.
    Local,
    /// A scalar, a vector or a struct, by value.
    Value,
    /// An image, a sampler, a pipe or a queue.
    Unsupported,
}

/// Its type, much as the source has it.
impl<Name: fmt::Display> fmt::Display for Parameter<Name> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, constant) = (&self.element, if self.writes { "" } else { "const " });
        match self.passing {
            Passing::Tensor { rank } => write!(f, "TENSOR{rank}({constant}{element})"),
            Passing::Pointer => write!(f, "{constant}{element}*"),
            Passing::Local => write!(f, "__local {element}*"),
            Passing::Value | Passing::Unsupported => element.fmt(f),
        }
    }
}
