//! Reads a spec's source for one choice of elements, and checks the spec against what is in it.

use std::env;
use std::path::PathBuf;

use syn::ext::IdentExt;
use syn::{Error, Path};

use super::errors::fail_with_all;
use super::generics::Choice;
use super::opencl::{self, Kernel, Origin, Parameter, Request, Type};
use super::parse::Spec;
use super::structs::{Structs, c_name};
use super::unlisted::Unlisted;

/// The source as read for one choice of generic elements. A program that is not generic has one
/// instance.
pub struct Instance<'a> {
    /// The element chosen for each generic parameter.
    pub choices: Vec<&'a Choice>,
    pub source: String,
    pub files: Vec<String>,
    /// The kernels that get a method, each with its parameters.
    pub kernels: Vec<(Kernel, Vec<Parameter>)>,
    pub skipped: Vec<String>,
    pub structs: Structs,
}

/// Reads the source with the generic parameters defined as `c_types`. A kernel that takes a struct
/// or a `cl_object!` type which the `cl_program!` declaration does not list is left out, and noted
/// in `unlisted`.
pub fn instance<'a>(
    spec: &Spec,
    choices: &[&'a Choice],
    c_types: &[Type],
    unlisted: &mut Unlisted,
) -> syn::Result<Instance<'a>> {
    let chosen = spec.generics.iter().zip(choices);
    let chosen: String =
        chosen.map(|(it, choice)| format!("with `{}` as `{}`: ", it.name, choice.label)).collect();
    let at_source = |message: String| Error::new(spec.source.span(), format!("{chosen}{message}"));
    let listed = spec.keys.structs.iter().chain(choices.iter().flat_map(|choice| &choice.path));
    let listed: Vec<_> = listed.collect();
    let request = request(spec, choices, c_types, &listed);
    let reading = opencl::read(&request).map_err(|problem| at_source(problem.to_string()))?;
    let structs = Structs::new(&listed, &spec.keys.import, &reading.scope)?;

    let (mut kernels, mut skipped, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for kernel in reading.kernels {
        if spec.keys.skip.iter().any(|name| name.unraw() == kernel.name) {
            skipped.push(kernel.name);
            continue;
        }
        let listed = kernel.parameters.clone().and_then(|parameters| {
            Ok(unlisted.note(&kernel, &parameters, spec, &structs)?.then_some(parameters))
        });
        match listed {
            Ok(listed) => kernels.extend(listed.map(|parameters| (kernel, parameters))),
            Err(problem) => errors.push(at_source(format!(
                "{problem}\nhelp: or give the kernel no method, with `skip: [{}]`",
                kernel.name
            ))),
        }
    }
    let mut files = Vec::new();
    for file in reading.files {
        match file.into_os_string().into_string() {
            Ok(file) => files.push(file),
            Err(file) => {
                errors.push(at_source(format!("the path {file:?} is not UTF-8: rename it")))
            }
        }
    }
    fail_with_all(errors)?;
    Ok(Instance {
        choices: choices.to_vec(),
        source: reading.source,
        files,
        kernels,
        skipped,
        structs,
    })
}

fn request(spec: &Spec, choices: &[&Choice], c_types: &[Type], structs: &[&Path]) -> Request {
    let Spec { source, is_inline, keys, generics, .. } = spec;
    let origin = if *is_inline {
        // Outside the compiler, as in unit tests, spans have no file or line.
        let span = proc_macro::is_available().then(|| source.span().unwrap());
        let (file, line) = span.map_or(("source".into(), 1), |span| (span.file(), span.line()));
        Origin::Inline { text: source.value(), file, line }
    } else {
        Origin::File(source.value().into())
    };
    let chosen = generics.iter().zip(choices).zip(c_types);
    let chosen = chosen.flat_map(|((generic, choice), c_type)| generic.definitions(choice, c_type));
    let defined =
        keys.define.iter().map(|it| (format!("{}{}", it.name, it.parameters), it.value.clone()));
    Request {
        root: env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default(),
        origin,
        definitions: chosen.chain(defined).collect(),
        include_folders: keys.include.iter().map(|folder| folder.value().into()).collect(),
        structs: structs.iter().copied().map(c_name).collect(),
        has_kinds: !keys.kinds.is_empty(),
    }
}
