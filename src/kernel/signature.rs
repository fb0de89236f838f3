//! The signatures that `cl_program!` read, and comparing them with what the driver built.

use std::collections::BTreeSet;

use super::build::Built;
use super::parameter::Parameter;
use super::types::{KernelType, RustType};
use crate::scheduler::Context;
use crate::{Error, Result};

/// One kernel as the macro read it.
#[derive(Debug)]
pub struct Signature {
    /// Its name in the source.
    pub name: &'static str,
    /// Whether it is under a condition that only the device can decide.
    pub optional: bool,
    /// Their places in the program's list of distinct parameters.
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
    fn declared<'a>(&self, distinct: &'a [Declared]) -> impl Iterator<Item = &'a Declared> {
        self.parameters.iter().map(|&index| &distinct[index])
    }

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

    fn as_struct(&self, structs: &[&'static RustType]) -> Option<&'static RustType> {
        structs.iter().copied().find(|each| each.is_struct_named(self.element))
    }
}

/// Checks each signature, and returns its kernel's position if the device has that kernel.
/// Afterwards no launch with the declared types has to ask the compiler about them.
pub(super) fn verify(
    built: &mut Built,
    context: &Context,
    signatures: &[Signature],
    distinct: &[Declared],
    structs: &[&'static RustType],
) -> Result<Vec<Option<usize>>> {
    let positions: Vec<_> = signatures.iter().map(|each| built.position(each.name)).collect();
    let mut questions = Vec::new();
    for (signature, position) in signatures.iter().zip(&positions) {
        let parameters = match *position {
            Some(position) => &built.entries[position].parameters,
            None if signature.optional => continue,
            None => return Err(signature.mismatch("the built program lacks it".into())),
        };
        let (read, found) = (signature.parameters.len(), parameters.len());
        if read != found {
            let reason = format!("it had {read} parameter(s), but was built with {found}");
            return Err(signature.mismatch(reason));
        }
        for (declared, parameter) in signature.declared(distinct).zip(parameters) {
            if !declared.resembles(parameter) {
                return Err(signature.mismatch(declared.difference(parameter)));
            }
            if parameter.element.is_opaque() {
                let condition = match declared.as_struct(structs) {
                    Some(rust_type) => parameter.element.condition(rust_type),
                    None => parameter.element.is_same_as(declared.element),
                };
                questions.push((condition, signature, declared, parameter));
            }
        }
    }

    // Each question costs a build, so they are asked one by one only to find the false one.
    let all: BTreeSet<_> = questions.iter().map(|(condition, ..)| condition.as_str()).collect();
    if !all.is_empty() && !built.holds(context, Vec::from_iter(all).join(" && "))? {
        for (condition, signature, declared, parameter) in questions {
            if !built.holds(context, condition)? {
                return Err(signature.mismatch(declared.difference(parameter)));
            }
        }
    }

    for (signature, position) in signatures.iter().zip(&positions) {
        let Some(position) = *position else { continue };
        let parameters = &mut built.entries[position].parameters;
        for (declared, parameter) in signature.declared(distinct).zip(parameters) {
            match declared.as_struct(structs) {
                Some(rust_type) => parameter.element.remember(rust_type),
                None => parameter.element = KernelType::named(declared.element),
            }
        }
    }
    Ok(positions)
}
