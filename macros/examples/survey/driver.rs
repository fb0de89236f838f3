//! What a driver says about a source's kernels.

use std::collections::BTreeMap;

use opencl3::context::Context;
use opencl3::kernel::{self, Kernel};
use opencl3::program::Program;

use crate::Result;
use crate::opencl::{Parameter, Passing, Space, Type};

/// Each kernel's parameters, by its name.
pub type Signatures = BTreeMap<String, Vec<Outline>>;

/// All of a parameter but its type, which drivers name without resolving typedefs.
#[derive(Debug, PartialEq)]
pub struct Outline {
    name: String,
    passing: Passing,
    writes: bool,
    pub is_image_or_sampler: bool,
}

impl From<&Parameter> for Outline {
    fn from(Parameter { name, passing, element, writes, .. }: &Parameter) -> Self {
        let is_image_or_sampler = matches!(element, Type::Image { .. } | Type::Sampler);
        Self { name: name.clone(), passing: *passing, writes: *writes, is_image_or_sampler }
    }
}

pub fn signatures(context: &Context, source: &str, options: &str) -> Result<Signatures> {
    let options = format!("-w -cl-kernel-arg-info {options}");
    let program = Program::create_and_build_from_source(context, source, &options)?;
    // For a program with no kernels, PoCL's list of names is garbage.
    if program.get_num_kernels()? == 0 {
        return Ok(Signatures::new());
    }
    let names = program.kernel_names().split(';').filter(|name| !name.is_empty());
    let signature = |name: &str| {
        let kernel = Kernel::create(&program, name)?;
        let parameters = (0..kernel.num_args()?).map(|index| outline(&kernel, index));
        Ok((as_written(name), parameters.collect::<Result<_>>()?))
    };
    names.map(signature).collect()
}

fn outline(kernel: &Kernel, index: u32) -> Result<Outline> {
    let access = kernel.get_arg_access_qualifier(index)?;
    let is_image = access != kernel::CL_KERNEL_ARG_ACCESS_NONE;
    let passing = match kernel.get_arg_address_qualifier(index)? {
        kernel::CL_KERNEL_ARG_ADDRESS_GLOBAL if !is_image => Passing::Pointer(Space::Global),
        kernel::CL_KERNEL_ARG_ADDRESS_CONSTANT => Passing::Pointer(Space::Constant),
        kernel::CL_KERNEL_ARG_ADDRESS_LOCAL => Passing::Pointer(Space::Local),
        _ => Passing::Value,
    };
    let is_const =
        kernel.get_arg_type_qualifier(index)? & u64::from(kernel::CL_KERNEL_ARG_TYPE_CONST) != 0;
    Ok(Outline {
        name: as_written(&kernel.get_arg_name(index)?),
        passing,
        writes: match passing {
            Passing::Value => is_image && access != kernel::CL_KERNEL_ARG_ACCESS_READ_ONLY,
            _ => !is_const,
        },
        is_image_or_sampler: is_image || kernel.get_arg_type_name(index)? == "sampler_t",
    })
}

/// PoCL adds a prefix to whatever is named like a built-in function.
fn as_written(name: &str) -> String {
    name.strip_prefix("_cl_").unwrap_or(name).to_owned()
}
