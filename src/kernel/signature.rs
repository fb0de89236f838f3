//! The signatures that `cl_program!` read, and comparing them with what the driver built.

use super::abi::Binding;
use super::elements::{is_opaque, same_type};
use super::kinds::{KindInC, ListedKind};
use super::loaded::LoadedProgram;
use super::parameter::{Parameter, Passing};
use super::twin::Twin;
use crate::element::{CType, ElementType};
use crate::error::problem::SignatureProblem;
use crate::error::{Error, Result};
use crate::scheduler::Context;

/// An OpenCL C source, and what `cl_program!` read in it while the crate was compiled.
#[derive(Debug)]
pub struct Source {
    /// The source text, with its definitions and included files.
    pub text: &'static str,
    /// The Rust structs whose C declarations are generated and put before the text.
    pub structs: &'static [&'static ElementType],
    /// The structs that the source declares itself, each with the Rust struct that must match it.
    pub twins: &'static [Twin],
    /// The `cl_object!` types that kernels may take with the C macro `KIND`.
    pub kinds: &'static [ListedKind],
    /// The distinct parameters of all the source's kernels.
    pub parameters: &'static [Declared],
    /// The kernels that `cl_program!` generated methods for.
    pub kernels: &'static [Signature],
}

/// One kernel's signature, as `cl_program!` read it.
#[derive(Debug)]
pub struct Signature {
    /// The kernel's name in the source.
    pub name: &'static str,
    /// Whether the built program may lack this kernel without that being an error.
    pub optional: bool,
    /// The kernel's parameters, as indices into [`Source::parameters`].
    pub parameters: &'static [usize],
}

/// One parameter of a kernel, as `cl_program!` read it.
#[derive(Debug)]
pub struct Declared {
    name: &'static str,
    passing: Passing,
    /// The C name of the element type, with typedefs resolved. Drivers report them unresolved.
    element: &'static str,
    writes: bool,
    /// The built-in scalar type that an enum, an atomic or the like is treated as. Empty for other
    /// types.
    stored_as: &'static str,
}

impl Declared {
    /// Describes a kernel parameter. For a `KIND` parameter, `element` is the name of its
    /// `cl_object!` type.
    pub const fn new(
        name: &'static str,
        passing: Passing,
        element: &'static str,
        writes: bool,
        stored_as: &'static str,
    ) -> Self {
        Self { name, passing, element, writes, stored_as }
    }
}

/// A parameter that the built kernel should have.
struct Expected {
    parameter: Parameter,
    stored_as: &'static str,
    /// The Rust element type, if the parameter is a struct or belongs to a `cl_object!` type.
    rust_type: Option<&'static ElementType>,
}

impl Source {
    /// Builds the source, and checks its kernels and structs against what `cl_program!` read. Also
    /// returns the position of each of `kernels` in the build, or `None` for an optional one that
    /// is absent.
    pub(super) fn build(
        &self,
        context: &Context,
        options: &str,
    ) -> Result<(LoadedProgram, Vec<Option<usize>>)> {
        let kinds = KindInC::all(self.kinds, self.twins, context.device());
        let elements = self.structs.iter().copied().chain(kinds.iter().flat_map(KindInC::elements));
        let structs: Vec<_> =
            elements.filter(|it| self.twin_of(it).is_none()).map(|it| it.c_type).collect();
        let (structs, kind_macros) = (CType::declare_all(&structs), KindInC::declare_all(&kinds));
        let text = format!("{structs}\n{kind_macros}{}", self.text);
        let mut program = LoadedProgram::new(context, &text, options)?;

        let positions: Vec<_> = self.kernels.iter().map(|it| program.position(it.name)).collect();
        let mut claims = Vec::new();
        for (kernel, position) in self.kernels.iter().zip(&positions) {
            let bindings = match *position {
                Some(position) => &mut program.kernels[position].bindings,
                None if kernel.optional => continue,
                None => {
                    let reason = "the built program lacks it".into();
                    return Err(kernel.mismatch(SignatureProblem::Missing, reason));
                }
            };
            let expected = self.expected(kernel, &kinds);
            let (read, found) = (expected.len(), bindings.len());
            if read != found {
                let reason = format!("it had {read} parameter(s), but was built with {found}");
                return Err(kernel.mismatch(SignatureProblem::ParameterCount, reason));
            }
            for (expected, binding) in expected.iter().zip(bindings) {
                let mismatch = || expected.mismatch(kernel, &binding.parameter);
                if !expected.looks_like(&binding.parameter) {
                    return Err(mismatch());
                }
                claims.extend(
                    self.agreement(expected, &binding.parameter).map(|it| (it, mismatch())),
                );
                self.resolve(expected, binding);
            }
        }
        Twin::verify_all(self.twins, &program.probes, context)?;
        match program.probes.first_false(context, &claims)? {
            Some(mismatch) => Err(mismatch.clone()),
            None => Ok((program, positions)),
        }
    }

    fn expected(&self, kernel: &Signature, kinds: &[KindInC]) -> Vec<Expected> {
        let mut expected = Vec::new();
        for &index in kernel.parameters {
            let Declared { name, passing, element, writes, stored_as } = self.parameters[index];
            if let Some(kind) =
                kinds.iter().find(|it| passing == Passing::Kind && it.name == element)
            {
                expected.extend(kind.parameters(name, writes).map(|(parameter, rust_type)| {
                    Expected { parameter, stored_as, rust_type: Some(rust_type) }
                }));
                continue;
            }
            let twin = self.twins.iter().find(|twin| twin.c_name == element).map(|it| it.element);
            let from_rust = || self.structs.iter().copied().find(|it| it.is_struct_named(element));
            let parameter =
                Parameter { name: name.into(), passing, element: element.into(), writes };
            expected.push(Expected { parameter, stored_as, rust_type: twin.or_else(from_rust) });
        }
        expected
    }

    /// An OpenCL C constant expression that is true if `built` has the type that `cl_program!`
    /// read. `None` if the driver's name for the type shows that already.
    fn agreement(&self, expected: &Expected, built: &Parameter) -> Option<String> {
        let (declared, built) = (&expected.parameter.element, &built.element);
        let passing = expected.parameter.passing;
        if !is_opaque(built) || passing.image_type().is_some() || passing == Passing::Sampler {
            return None;
        }
        let size = match (expected.stored_as, expected.rust_type) {
            ("", Some(element)) if self.twin_of(element).is_none() => element.size.to_string(),
            ("", _) => return (declared != built).then(|| same_type(built, declared)),
            (number, _) => format!("sizeof({number})"),
        };
        Some(format!("{} && sizeof({built}) == {size}", same_type(built, declared)))
    }

    /// Stores the element type and alignment that `cl_program!` read in `binding`, so that no
    /// launch has to ask the compiler about them.
    fn resolve(&self, expected: &Expected, binding: &mut Binding) {
        let element = &expected.parameter.element;
        let item = element.split('[').next().unwrap_or(element);
        let twin = self.twins.iter().find(|twin| twin.c_name == item);
        binding.alignment = twin.map_or(1, |twin| twin.alignment);
        match (expected.rust_type, expected.stored_as) {
            (Some(rust_type), _) => binding.known_element = rust_type.id.into(),
            (None, "") => binding.parameter.element.clone_from(element),
            (None, number) => binding.parameter.element = number.into(),
        }
    }

    fn twin_of(&self, element: &ElementType) -> Option<&Twin> {
        self.twins.iter().find(|twin| twin.element.id == element.id)
    }
}

impl Signature {
    fn mismatch(&self, problem: SignatureProblem, reason: String) -> Error {
        Error::Signature { kernel: self.name.into(), problem, reason }
    }
}

impl Expected {
    /// Whether `built` matches this parameter as far as names can show. A struct's or a typedef's
    /// name passes here, and is left for `Source::agreement` to check.
    fn looks_like(&self, built: &Parameter) -> bool {
        let declared = &self.parameter;
        (declared.name.is_empty() || declared.name == built.name)
            && (declared.passing, declared.writes) == (built.passing, built.writes)
            && (is_opaque(&built.element)
                || [&declared.element, self.stored_as].contains(&&*built.element))
    }

    fn mismatch(&self, kernel: &Signature, built: &Parameter) -> Error {
        let declared = &self.parameter;
        let mut reason =
            format!("`{declared} {}` was built as `{built} {}`", declared.name, built.name);
        if self.looks_like(built) {
            reason += &format!(", with another meaning of `{}`", built.element);
        }
        kernel.mismatch(SignatureProblem::Parameter, reason)
    }
}
