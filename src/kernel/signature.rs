//! The signatures that `cl_program!` read, and comparing them with what the driver built.

use std::collections::BTreeSet;

use super::elements::{is_opaque, same_type, same_type_and_size};
use super::loaded::LoadedProgram;
use super::parameter::Parameter;
use crate::element::ElementType;
use crate::error::problem::SignatureProblem;
use crate::error::{Error, Result};
use crate::scheduler::Context;

/// A parameter as the macro read it.
type Declared = Parameter<&'static str>;

/// A source, and what the macro read in it.
#[derive(Debug)]
pub struct Source {
    /// The text, with its definitions and included files.
    pub text: &'static str,
    /// The structs to declare before it.
    pub structs: &'static [&'static ElementType],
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

impl Signature {
    fn mismatch(&self, problem: SignatureProblem, reason: String) -> Error {
        Error::Signature { kernel: self.name.into(), problem, reason }
    }

    fn other_parameter(&self, declared: &Declared, built: &Parameter) -> Error {
        let (name, built_name) = (declared.name, &built.name);
        let mut reason = format!("`{declared} {name}` was built as `{built} {built_name}`");
        if looks_the_same(declared, built) {
            reason += &format!(", with another meaning of `{}`", built.element);
        }
        self.mismatch(SignatureProblem::Parameter, reason)
    }
}

/// Whether they agree in all that the driver's names show.
fn looks_the_same(declared: &Declared, built: &Parameter) -> bool {
    (declared.name.is_empty() || declared.name == built.name)
        && (declared.passing, declared.writes) == (built.passing, built.writes)
        && (is_opaque(&built.element) || declared.element == built.element)
}

impl Source {
    /// Checks each signature, and returns its kernel's position if the device has that kernel.
    pub(super) fn verify(
        &self,
        program: &mut LoadedProgram,
        context: &Context,
    ) -> Result<Vec<Option<usize>>> {
        let positions: Vec<_> = self.kernels.iter().map(|it| program.position(it.name)).collect();
        let mut opaque = Vec::new();
        for (kernel, position) in self.kernels.iter().zip(&positions) {
            let bindings = match *position {
                Some(position) => &program.kernels[position].bindings,
                None if kernel.optional => continue,
                None => {
                    let reason = "the built program lacks it".into();
                    return Err(kernel.mismatch(SignatureProblem::Missing, reason));
                }
            };
            let (read, found) = (kernel.parameters.len(), bindings.len());
            if read != found {
                let reason = format!("it had {read} parameter(s), but was built with {found}");
                return Err(kernel.mismatch(SignatureProblem::ParameterCount, reason));
            }
            for (declared, binding) in self.declared(kernel).zip(bindings) {
                let built = &binding.parameter;
                if !looks_the_same(declared, built) {
                    return Err(kernel.other_parameter(declared, built));
                }
                if is_opaque(&built.element) {
                    opaque.push((self.agreement(declared, built), kernel, declared, built));
                }
            }
        }

        // Each question costs a build, so they are asked one by one only to find the false one.
        let all: BTreeSet<_> = opaque.iter().map(|(condition, ..)| condition.as_str()).collect();
        if !all.is_empty() && !program.probes.holds(context, &Vec::from_iter(all).join(" && "))? {
            for (condition, kernel, declared, built) in opaque {
                if !program.probes.holds(context, &condition)? {
                    return Err(kernel.other_parameter(declared, built));
                }
            }
        }
        self.resolve_types(program, &positions);
        Ok(positions)
    }

    /// An OpenCL C constant that is true if a struct or a typedef is the type that was read.
    fn agreement(&self, declared: &Declared, built: &Parameter) -> String {
        match self.struct_of(declared) {
            Some(element) => same_type_and_size(&built.element, element),
            None => same_type(&built.element, declared.element),
        }
    }

    /// Notes the verified types, so that no launch has to ask the compiler about them.
    fn resolve_types(&self, program: &mut LoadedProgram, positions: &[Option<usize>]) {
        for (kernel, position) in self.kernels.iter().zip(positions) {
            let Some(position) = *position else { continue };
            let bindings = &mut program.kernels[position].bindings;
            for (declared, binding) in self.declared(kernel).zip(bindings) {
                match self.struct_of(declared) {
                    Some(element) => binding.known_element = element.id.into(),
                    None => binding.parameter.element = declared.element.into(),
                }
            }
        }
    }

    fn declared(&self, kernel: &Signature) -> impl Iterator<Item = &Declared> {
        kernel.parameters.iter().map(|&index| &self.parameters[index])
    }

    fn struct_of(&self, declared: &Declared) -> Option<&ElementType> {
        self.structs.iter().copied().find(|each| each.is_struct_named(declared.element))
    }
}
