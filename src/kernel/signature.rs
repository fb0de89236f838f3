//! The signatures that `cl_program!` read, and comparing them with what the driver built.

use std::collections::BTreeSet;

use super::build::Built;
use super::parameter::Parameter;
use super::types::{KernelType, RustType};
use crate::error::{Error, Result};
use crate::scheduler::Context;

/// A source, and what the macro read in it.
#[derive(Debug)]
pub struct Source {
    /// The text, with its definitions and included files.
    pub text: &'static str,
    /// The structs to declare before it.
    pub structs: &'static [&'static RustType],
    /// The distinct parameters of its kernels.
    pub parameters: &'static [Declared],
    /// The kernels that have methods.
    pub kernels: &'static [Signature],
}

/// One kernel as the macro read it.
#[derive(Debug)]
pub struct Signature {
    /// Its name in the source.
    pub name: &'static str,
    /// Whether it is under a condition that only the device can decide.
    pub optional: bool,
    /// Their places in [`Source::parameters`].
    pub parameters: &'static [usize],
}

/// One parameter as the macro read it.
#[derive(Debug)]
pub struct Declared {
    /// Empty if the source gives none.
    pub name: &'static str,
    /// How it is passed.
    pub passing: Passing,
    /// The C name of its type, or of the type that it points to, with typedefs resolved.
    pub element: &'static str,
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
    Scalar,
    /// An image, a sampler, a pipe or a queue.
    Unsupported,
}

impl Passing {
    /// A parameter's type, much as the source has it.
    pub(super) fn spell(self, element: &str, writes: bool) -> String {
        let constant = if writes { "" } else { "const " };
        match self {
            Self::Tensor { rank } => format!("TENSOR{rank}({constant}{element})"),
            Self::Pointer => format!("{constant}{element}*"),
            Self::Local => format!("__local {element}*"),
            Self::Scalar | Self::Unsupported => element.into(),
        }
    }
}

impl Signature {
    fn mismatch(&self, reason: String) -> Error {
        Error::Signature { kernel: self.name.into(), reason }
    }
}

impl Declared {
    /// Whether it agrees with `built` in all that the driver's names show.
    fn resembles(&self, built: &Parameter) -> bool {
        (self.name.is_empty() || self.name == built.name)
            && (self.passing, self.writes) == (built.passing, built.writes)
            && (built.element.is_opaque() || self.element == built.element.name())
    }

    fn difference(&self, built: &Parameter) -> String {
        let read = self.passing.spell(self.element, self.writes);
        let (name, built_name) = (self.name, &built.name);
        let mut difference = format!("`{read} {name}` was built as `{built} {built_name}`");
        if self.resembles(built) {
            difference += &format!(", with another meaning of `{}`", built.element);
        }
        difference
    }
}

impl Source {
    /// Checks each signature, and returns its kernel's position if the device has that kernel.
    pub(super) fn verify(
        &self,
        built: &mut Built,
        context: &Context,
    ) -> Result<Vec<Option<usize>>> {
        let positions: Vec<_> = self.kernels.iter().map(|each| built.position(each.name)).collect();
        let mut opaque = Vec::new();
        for (kernel, position) in self.kernels.iter().zip(&positions) {
            let parameters = match *position {
                Some(position) => &built.entries[position].parameters,
                None if kernel.optional => continue,
                None => return Err(kernel.mismatch("the built program lacks it".into())),
            };
            let (read, found) = (kernel.parameters.len(), parameters.len());
            if read != found {
                let reason = format!("it had {read} parameter(s), but was built with {found}");
                return Err(kernel.mismatch(reason));
            }
            for (declared, parameter) in self.declared(kernel).zip(parameters) {
                if !declared.resembles(parameter) {
                    return Err(kernel.mismatch(declared.difference(parameter)));
                }
                if parameter.element.is_opaque() {
                    opaque.push((self.agreement(declared, parameter), kernel, declared, parameter));
                }
            }
        }

        // Each question costs a build, so they are asked one by one only to find the false one.
        let all: BTreeSet<_> = opaque.iter().map(|(condition, ..)| condition.as_str()).collect();
        if !all.is_empty() && !built.holds(context, Vec::from_iter(all).join(" && "))? {
            for (condition, kernel, declared, parameter) in opaque {
                if !built.holds(context, condition)? {
                    return Err(kernel.mismatch(declared.difference(parameter)));
                }
            }
        }
        self.resolve_types(built, &positions);
        Ok(positions)
    }

    /// An OpenCL C constant that is true if a struct or a typedef is the type that was read.
    fn agreement(&self, declared: &Declared, built: &Parameter) -> String {
        match self.struct_of(declared) {
            Some(rust_type) => built.element.condition(rust_type),
            None => built.element.is_same_as(declared.element),
        }
    }

    /// Notes the verified types, so that no launch has to ask the compiler about them.
    fn resolve_types(&self, built: &mut Built, positions: &[Option<usize>]) {
        for (kernel, position) in self.kernels.iter().zip(positions) {
            let Some(position) = *position else { continue };
            let parameters = &mut built.entries[position].parameters;
            for (declared, parameter) in self.declared(kernel).zip(parameters) {
                match self.struct_of(declared) {
                    Some(rust_type) => parameter.element.remember(rust_type),
                    None => parameter.element = KernelType::named(declared.element),
                }
            }
        }
    }

    fn declared(&self, kernel: &Signature) -> impl Iterator<Item = &Declared> {
        kernel.parameters.iter().map(|&index| &self.parameters[index])
    }

    fn struct_of(&self, declared: &Declared) -> Option<&RustType> {
        self.structs.iter().copied().find(|each| each.is_struct_named(declared.element))
    }
}
