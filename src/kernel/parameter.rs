//! A kernel's parameters as the driver reports them, and what each takes.

use std::fmt;

use opencl3::kernel as cl;

use super::argument::{Arg, Value};
use super::types::KernelType;
use crate::Result;
use crate::layout::Layout;
use crate::scheduler::{DriverResult, KernelHandle};

/// One parameter as the user wrote it. A `TENSORn` is two or three to the driver.
#[derive(Debug)]
pub(super) struct Parameter {
    pub(super) name: String,
    /// The driver's index of its first part.
    pub(super) index: u32,
    pub(super) sort: Sort,
    pub(super) element: KernelType,
    pub(super) writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// With `checked`, it was built in checked mode and takes a report too.
    Tensor {
        rank: usize,
        checked: bool,
    },
    /// To global or constant memory.
    Pointer,
    Local,
    Scalar,
    /// An image, a sampler, a pipe or a queue.
    Unsupported,
}

impl Parameter {
    pub(super) fn all_of(kernel: &KernelHandle) -> Result<Vec<Self>> {
        let count =
            cl::get_kernel_info(kernel.get(), cl::CL_KERNEL_NUM_ARGS).called("clGetKernelInfo")?;
        let parts = (0..u32::from(count)).map(|index| Self::query(kernel, index));
        let mut parts = parts.collect::<Result<Vec<_>>>()?.into_iter().peekable();
        let mut parameters = Vec::new();
        while let Some(mut parameter) = parts.next() {
            if let Some(name) = parameter.name.strip_suffix("_cltensor_data")
                && let Some(rank) = parts.peek().and_then(Self::rank_of_layout)
            {
                parts.next();
                let checked =
                    parts.next_if(|part| part.name.ends_with("_cltensor_report")).is_some();
                (parameter.name, parameter.sort) =
                    (name.to_owned(), Sort::Tensor { rank, checked });
            }
            parameters.push(parameter);
        }
        Ok(parameters)
    }

    fn rank_of_layout(&self) -> Option<usize> {
        self.element.name().strip_prefix("cltensor_layout")?.parse().ok()
    }

    fn query(kernel: &KernelHandle, index: u32) -> Result<Self> {
        let info =
            |name| cl::get_kernel_arg_info(kernel.get(), index, name).called("clGetKernelArgInfo");
        let type_name = String::from(info(cl::CL_KERNEL_ARG_TYPE_NAME)?);
        let space = u32::from(info(cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?);
        let is_const = space == cl::CL_KERNEL_ARG_ADDRESS_CONSTANT
            || u64::from(info(cl::CL_KERNEL_ARG_TYPE_QUALIFIER)?)
                & u64::from(cl::CL_KERNEL_ARG_TYPE_CONST)
                != 0;
        let pointee = type_name.trim_end().strip_suffix('*');
        let sort = match (space, pointee) {
            (cl::CL_KERNEL_ARG_ADDRESS_PRIVATE, _)
                if matches!(&*type_name, "sampler_t" | "queue_t") =>
            {
                Sort::Unsupported
            }
            (cl::CL_KERNEL_ARG_ADDRESS_PRIVATE, _) => Sort::Scalar,
            (_, None) => Sort::Unsupported,
            (cl::CL_KERNEL_ARG_ADDRESS_LOCAL, _) => Sort::Local,
            _ => Sort::Pointer,
        };
        Ok(Self {
            name: info(cl::CL_KERNEL_ARG_NAME)?.into(),
            element: KernelType::named(pointee.unwrap_or(&type_name)),
            writes: sort == Sort::Pointer && !is_const,
            index,
            sort,
        })
    }

    /// Why `argument` does not suit it, the element aside.
    #[inline]
    pub(super) fn objection(&self, argument: &Arg<'_>) -> Option<String> {
        let (view, writable) = match (self.sort, &argument.value) {
            (Sort::Unsupported, _) => {
                return Some(format!("cltensor has no argument for `{self}`"));
            }
            (Sort::Scalar, Value::Scalar(_)) | (Sort::Local, Value::Local { len: 1.. }) => {
                return None;
            }
            (Sort::Local, Value::Local { .. }) => {
                return Some("a `Local` needs at least one element".into());
            }
            (Sort::Pointer, Value::Object { view, writable, .. }) => (view, writable),
            (Sort::Tensor { rank, .. }, Value::Object { view, writable, .. })
                if view.layout().shape().len() == rank =>
            {
                (view, writable)
            }
            _ => return Some(self.mismatch(argument)),
        };
        let layout = view.layout();
        if self.writes && !writable {
            return Some(format!(
                "`{self}` is not `const`, so it takes `&mut object`, but was given `&object`"
            ));
        }
        if layout.num_elements() == 0 {
            return None;
        }
        if self.sort == Sort::Pointer && !(layout.offset() == 0 && layout.is_contiguous()) {
            return Some(format!(
                "a plain pointer takes only what is contiguous from the buffer's first byte, but this has {}; declare it with `TENSOR{}`",
                placement(layout),
                layout.shape().len()
            ));
        }
        let alignment = argument.element.vector_alignment()?;
        let aligned = layout
            .strides()
            .iter()
            .chain([&layout.offset()])
            .all(|bytes| bytes.is_multiple_of(alignment));
        (!(aligned && view.buffer().is_aligned_to(alignment))).then(|| {
            format!(
                "`{}` must be aligned to {alignment} bytes, which this is not: it has {}",
                self.element,
                placement(layout)
            )
        })
    }

    pub(super) fn mismatch(&self, argument: &Arg<'_>) -> String {
        format!("it is `{self}`, but was given {argument:?}")
    }
}

fn placement(layout: &Layout) -> String {
    format!("offset {} and strides {:?} bytes", layout.offset(), layout.strides())
}

/// Its type, much as the source has it.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, constant) = (&self.element, if self.writes { "" } else { "const " });
        match self.sort {
            Sort::Tensor { rank, .. } => write!(f, "TENSOR{rank}({constant}{element})"),
            Sort::Pointer => write!(f, "{constant}{element}*"),
            Sort::Local => write!(f, "__local {element}*"),
            Sort::Scalar | Sort::Unsupported => element.fmt(f),
        }
    }
}
