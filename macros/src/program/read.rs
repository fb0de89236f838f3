//! Reads a spec's source, and checks the spec against what is in it.

use std::env;
use std::path::PathBuf;

use syn::ext::IdentExt;
use syn::{Error, Path, Result};

use super::opencl::{self, Kernel, Origin, Parameter, Request};
use super::parse::Spec;
use crate::element::c_names;

pub struct Program {
    pub source: String,
    pub files: Vec<String>,
    pub kernels: Vec<(Kernel, Vec<Parameter>)>,
}

pub fn program(spec: &Spec) -> Result<Program> {
    let mut errors = Vec::new();
    let at_source = |message: String| Error::new(spec.source.span(), message);
    let reading = opencl::read(&request(spec)).map_err(|problem| at_source(problem.to_string()))?;
    for name in &spec.keys.skip {
        if !reading.kernels.iter().any(|kernel| name.unraw() == kernel.name) {
            let message = format!("the source has no kernel `{name}`: remove it from `skip`");
            errors.push(Error::new(name.span(), message));
        }
    }
    if reading.kernels.is_empty() {
        let message = "the source has no kernel\nhelp: write `__kernel void name(parameters)`; if \
            the kernels are under an `#if`, set its macro with `define: [NAME = value]`";
        errors.push(at_source(message.into()));
    }
    let mut kernels = Vec::new();
    for kernel in reading.kernels {
        match kernel.parameters.clone() {
            _ if spec.keys.skip.iter().any(|name| name.unraw() == kernel.name) => {}
            Ok(parameters) => kernels.push((kernel, parameters)),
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
    let all = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    });
    all.map_or(Ok(Program { source: reading.source, files, kernels }), Err)
}

/// The name that the source has for a Rust struct.
pub fn c_name(path: &Path) -> String {
    c_names::of_struct(&path.segments.last().expect("a path has a segment").ident)
}

fn request(Spec { source, is_inline, keys, .. }: &Spec) -> Request {
    let origin = if *is_inline {
        // Outside the compiler, as in unit tests, spans have no place.
        let span = proc_macro::is_available().then(|| source.span().unwrap());
        let (file, line) = span.map_or(("source".into(), 1), |span| (span.file(), span.line()));
        Origin::Inline { text: source.value(), file, line }
    } else {
        Origin::File(source.value().into())
    };
    Request {
        root: env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default(),
        origin,
        definitions: keys.define.iter().map(|it| (it.name.to_string(), it.value.clone())).collect(),
        include_folders: keys.include.iter().map(|folder| folder.value().into()).collect(),
        structs: keys.structs.iter().map(c_name).collect(),
    }
}
