//! A kernel's parameters as the driver reports them, and what each takes.

use std::fmt;

use opencl3::device::{CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, get_device_info};
use opencl3::kernel as cl;

use super::argument::{Arg, Value};
use super::signature::Passing;
use super::types::KernelType;
use crate::error::Result;
use crate::layout::Layout;
use crate::scheduler::{Device, DriverResult, KernelHandle};

/// One parameter as the user wrote it. A `TENSORn` is two or three to the driver.
#[derive(Debug)]
pub(super) struct Parameter {
    pub(super) name: String,
    /// The driver's index of its first part.
    pub(super) index: u32,
    pub(super) passing: Passing,
    pub(super) element: KernelType,
    pub(super) writes: bool,
    /// Whether it is a tensor that was built in checked mode, and so takes a report too.
    pub(super) checked: bool,
    /// For a pointer to constant memory, the most bytes that its buffer may have.
    constant_limit: Option<u64>,
}

impl Parameter {
    pub(super) fn all_of(kernel: &KernelHandle, device: &Device) -> Result<Vec<Self>> {
        let count =
            cl::get_kernel_info(kernel.get(), cl::CL_KERNEL_NUM_ARGS).called("clGetKernelInfo")?;
        let parts = (0..u32::from(count)).map(|index| Self::query(kernel, index, device));
        let mut parts = parts.collect::<Result<Vec<_>>>()?.into_iter().peekable();
        let mut parameters = Vec::new();
        while let Some(mut parameter) = parts.next() {
            if let Some(name) = parameter.name.strip_suffix("_cltensor_data")
                && let Some(rank) = parts.peek().and_then(Self::rank_of_layout)
            {
                parts.next();
                (parameter.name, parameter.passing) = (name.to_owned(), Passing::Tensor { rank });
                parameter.checked =
                    parts.next_if(|part| part.name.ends_with("_cltensor_report")).is_some();
            }
            parameters.push(parameter);
        }
        Ok(parameters)
    }

    fn rank_of_layout(&self) -> Option<usize> {
        self.element.name().strip_prefix("cltensor_layout")?.parse().ok()
    }

    fn query(kernel: &KernelHandle, index: u32, device: &Device) -> Result<Self> {
        let info =
            |name| cl::get_kernel_arg_info(kernel.get(), index, name).called("clGetKernelArgInfo");
        let type_name = String::from(info(cl::CL_KERNEL_ARG_TYPE_NAME)?);
        let space = u32::from(info(cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?);
        let constant_limit = (space == cl::CL_KERNEL_ARG_ADDRESS_CONSTANT)
            .then(|| {
                get_device_info(device.id(), CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE).map(u64::from)
            })
            .transpose()
            .called("clGetDeviceInfo")?;
        let is_const = constant_limit.is_some()
            || u64::from(info(cl::CL_KERNEL_ARG_TYPE_QUALIFIER)?)
                & u64::from(cl::CL_KERNEL_ARG_TYPE_CONST)
                != 0;
        let pointee = type_name.trim_end().strip_suffix('*');
        let passing = match (space, pointee) {
            (cl::CL_KERNEL_ARG_ADDRESS_PRIVATE, _)
                if matches!(&*type_name, "sampler_t" | "queue_t") =>
            {
                Passing::Unsupported
            }
            (cl::CL_KERNEL_ARG_ADDRESS_PRIVATE, _) => Passing::Scalar,
            (_, None) => Passing::Unsupported,
            (cl::CL_KERNEL_ARG_ADDRESS_LOCAL, _) => Passing::Local,
            _ => Passing::Pointer,
        };
        Ok(Self {
            name: as_written(&String::from(info(cl::CL_KERNEL_ARG_NAME)?)),
            element: KernelType::named(pointee.unwrap_or(&type_name)),
            writes: passing == Passing::Pointer && !is_const,
            checked: false,
            constant_limit,
            index,
            passing,
        })
    }

    /// Why `argument` does not suit it, the element aside.
    #[inline]
    pub(super) fn objection(&self, argument: &Arg<'_>) -> Option<String> {
        let (view, access) = match (self.passing, &argument.value) {
            (Passing::Unsupported, _) => {
                return Some(format!("cltensor has no argument for `{self}`"));
            }
            (Passing::Scalar, Value::Scalar(_)) | (Passing::Local, Value::Local { len: 1.. }) => {
                return None;
            }
            (Passing::Local, Value::Local { .. }) => {
                return Some("a `Local` needs at least one element".into());
            }
            (Passing::Pointer, Value::Object { view, access }) => (view, access),
            (Passing::Tensor { rank }, Value::Object { view, access })
                if view.layout().shape().len() == rank =>
            {
                (view, access)
            }
            _ => return Some(self.mismatch(argument)),
        };
        let layout = view.layout();
        if self.writes && !access.writes() {
            return Some(format!(
                "`{self}` is not `const`, so it takes `&mut object`, but was given `&object`"
            ));
        }
        let bytes = layout.buffer_size() as u64;
        if let Some(limit) = self.constant_limit.filter(|limit| bytes > *limit) {
            return Some(format!(
                "a `__constant` buffer of {bytes} bytes is past the device's limit of {limit} \
                 bytes; declare it `__global const`"
            ));
        }
        if layout.num_elements() == 0 {
            return None;
        }
        if self.passing == Passing::Pointer && !(layout.offset() == 0 && layout.is_contiguous()) {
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

/// A name as the source has it. PoCL renames whatever is named like a built-in function, as `step` is.
pub(super) fn as_written(reported: &str) -> String {
    reported.strip_prefix("_cl_").unwrap_or(reported).into()
}

fn placement(layout: &Layout) -> String {
    format!("offset {} and strides {:?} bytes", layout.offset(), layout.strides())
}

/// Its type, much as the source has it.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.passing.spell(self.element.name(), self.writes))
    }
}
