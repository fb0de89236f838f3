//! The structs and kinds that kernels take but the spec does not list, gathered for one error.

use std::collections::HashSet;

use syn::Error;

use super::opencl::{Kernel, Parameter, Passing, Problem, Type};
use super::parse::Spec;
use super::structs::Structs;

#[derive(Default)]
pub struct Unlisted {
    structs: DistinctNames,
    kinds: DistinctNames,
    /// The kernels that take a struct or a `cl_object!` type which the `cl_program!` declaration
    /// does not list.
    kernels: DistinctNames,
    /// A line of the error message for each unlisted struct and `cl_object!` type, about its first
    /// use.
    causes: Vec<String>,
}

/// Names in the order in which they were first met.
#[derive(Default)]
struct DistinctNames {
    in_order: Vec<String>,
    seen: HashSet<String>,
}

impl DistinctNames {
    /// Adds `name`, and returns whether it is new.
    fn insert(&mut self, name: &str) -> bool {
        let is_new = self.seen.insert(name.into());
        self.in_order.extend(is_new.then(|| name.into()));
        is_new
    }

    /// The entry of a `cl_program!` declaration that would list the collected names, such as
    /// `import: [A, B]`. `None` if there are no names.
    fn as_key(&self, key: &str) -> Option<String> {
        (!self.in_order.is_empty()).then(|| format!("`{key}: [{}]`", self.in_order.join(", ")))
    }
}

impl Unlisted {
    /// Records the structs and `cl_object!` types that `kernel` takes but `cl_program!` was not
    /// given, and returns true if there are none. Fails for a struct with no name, which cannot be
    /// listed.
    pub fn note(
        &mut self,
        kernel: &Kernel,
        parameters: &[Parameter],
        spec: &Spec,
        structs: &Structs,
    ) -> Result<bool, Problem> {
        let mut lists_all = true;
        for Parameter { name, passing, element, .. } in parameters {
            let parameter = || format!("parameter `{name}` of kernel `{}`", kernel.name);
            let (is_new, cause) = match element {
                Type::FromRust(kind)
                    if *passing == Passing::Kind
                        && spec.keys.kinds.iter().all(|it| it.name != kind) =>
                {
                    (self.kinds.insert(kind), format!("the kind `{kind}` is not listed"))
                }
                Type::Record(record) if structs.find(element).is_none() => {
                    if record.name.is_empty() {
                        let cause = format!("{}: its struct has no name", parameter());
                        return Err(kernel.at.problem(cause, "give it a tag or a typedef"));
                    }
                    let cause = format!("Rust does not know the struct `{element}`");
                    (self.structs.insert(&record.name), cause)
                }
                _ => continue,
            };
            self.causes.extend(is_new.then(|| format!("{}: {}: {cause}", kernel.at, parameter())));
            self.kernels.insert(&kernel.name);
            lists_all = false;
        }
        Ok(lists_all)
    }

    /// One error that names every type that the `cl_program!` declaration should have listed, with
    /// the keys to add. `None` if nothing is unlisted.
    pub fn error(self, spec: &Spec) -> Option<Error> {
        let skip = self.kernels.as_key("skip")?;
        let mut lines = self.causes;
        lines.extend(self.structs.as_key("import").map(|import| {
            format!(
                "help: add {import}; a struct that Rust declares too goes in `structs:` instead"
            )
        }));
        lines.extend(self.kinds.as_key("kinds").map(|kinds| format!("help: add {kinds}")));
        lines.push(format!("help: or give no method to each kernel that takes one, with {skip}"));
        Some(Error::new(spec.source.span(), lines.join("\n")))
    }
}
