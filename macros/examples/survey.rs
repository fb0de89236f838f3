//! Compares the signature reader with a driver, over kernels that others wrote.
//!
//! `survey [NAME=VALUE | FILE]...` builds each file on the first OpenCL device, with the
//! definitions before it. It fails if the reader and the driver disagree, or if the reader accepts
//! too few of the kernels. `scripts/survey-kernels` runs it.

// A proc-macro crate exports nothing else, so the reader is compiled in a second time.
#[path = "../src/program/opencl/mod.rs"]
#[allow(dead_code)]
mod opencl;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use opencl::{Origin, Parameter, Passing, Request, Space};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{self, Kernel};
use opencl3::program::Program;

const HEADER: &str = include_str!("../../src/kernel/header.cl");

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each kernel's parameters, by its name.
type Signatures = BTreeMap<String, Vec<Parameter>>;

#[derive(Default)]
struct Counts {
    files: usize,
    built: usize,
    kernels: usize,
    with_images: usize,
    passable: usize,
    accepted: usize,
    disagreements: usize,
}

fn main() -> Result<ExitCode> {
    let devices = get_all_devices(CL_DEVICE_TYPE_ALL)?;
    let device = Device::new(*devices.first().ok_or("there is no OpenCL device")?);
    let context = Context::from_device(&device)?;
    let (mut definitions, mut counts) = (Vec::new(), Counts::default());
    for argument in env::args().skip(1) {
        match argument.split_once('=') {
            Some((name, value)) => definitions.push((name.to_owned(), value.to_owned())),
            None => survey(&context, Path::new(&argument), &definitions, &mut counts)?,
        }
    }
    println!("device: {}", device.name()?);
    println!("files that it builds: {} of {}", counts.built, counts.files);
    println!("kernels in them: {}", counts.kernels);
    println!("with an image or a sampler: {}", counts.with_images);
    let others = counts.kernels - counts.with_images - counts.passable;
    println!("with another type of the source's own, such as a struct: {others}");
    println!("with only numbers and pointers to them: {}", counts.passable);
    println!("accepted by the reader: {}", counts.accepted);
    println!("disagreements: {}", counts.disagreements);
    let enough = counts.accepted >= 100 && counts.accepted * 100 >= counts.passable * 95;
    Ok(ExitCode::from(u8::from(!enough || counts.disagreements > 0)))
}

fn survey(
    context: &Context,
    path: &Path,
    definitions: &[(String, String)],
    counts: &mut Counts,
) -> Result<()> {
    let folder = path.parent().ok_or("not a file")?;
    let mut options = format!("-I {}", folder.display());
    options.extend(definitions.iter().map(|(n, v)| format!(" -D{n}={v}")));
    let source = String::from_utf8_lossy(&fs::read(path)?).into_owned();
    let reading = opencl::read(&Request {
        root: env::current_dir()?,
        origin: Origin::File(path.into()),
        definitions: definitions.to_vec(),
        include_folders: vec![folder.into()],
        structs: Vec::new(),
    });
    counts.files += 1;
    let Ok(reported) = ask_driver(context, &source, &options) else {
        return Ok(());
    };
    let truth = resolve_types(context, &source, &options, &reported)?;
    counts.built += 1;
    counts.with_images += reported.values().filter(|each| each.iter().any(is_image)).count();
    counts.kernels += reported.len();
    counts.passable += truth.len();
    let reading = match reading {
        Ok(reading) => reading,
        Err(problem) => {
            println!("refused {} kernels: {problem}", truth.len());
            return Ok(());
        }
    };
    let mut disagree = |what: &str| {
        counts.disagreements += 1;
        println!("DISAGREEMENT in {}: {what}", path.display());
    };
    let embedded = format!("{HEADER}{}", reading.source);
    if ask_driver(context, &embedded, "").ok().as_ref() != Some(&reported) {
        disagree("the embedded source builds differently");
    }
    for kernel in &reading.kernels {
        match (&kernel.parameters, truth.get(&kernel.name)) {
            (Ok(read), Some(real)) if declarations(read) == declarations(real) => {
                counts.accepted += 1;
            }
            (Ok(_), _) if kernel.condition.is_some() && !reported.contains_key(&kernel.name) => {}
            (Ok(read), real) => disagree(&format!("{}: {read:?} and {real:?}", kernel.name)),
            (Err(problem), Some(_)) => println!("refused: {problem}"),
            (Err(_), None) => {}
        }
    }
    for name in reported.keys() {
        if !reading.kernels.iter().any(|kernel| kernel.name == *name) {
            disagree(&format!("the reader does not see `{name}`"));
        }
    }
    Ok(())
}

fn is_image(parameter: &Parameter) -> bool {
    let name = parameter.element.to_string();
    name.starts_with("image") || name == "sampler_t"
}

/// PoCL adds a prefix to whatever is named like a built-in function.
fn as_written(name: &str) -> String {
    name.strip_prefix("_cl_").unwrap_or(name).to_owned()
}

fn declarations(parameters: &[Parameter]) -> Vec<String> {
    parameters.iter().map(Parameter::to_string).collect()
}

fn build(context: &Context, source: &str, options: &str) -> Result<Program> {
    let options = format!("-w -cl-kernel-arg-info {options}");
    let program = Program::create_and_build_from_source(context, source, &options);
    Ok(program?)
}

/// The driver's argument info. Each type is held by name, as a `Type::Struct`.
fn ask_driver(context: &Context, source: &str, options: &str) -> Result<Signatures> {
    let program = build(context, source, options)?;
    // For a program with no kernels, PoCL's list of names is garbage.
    if program.get_num_kernels()? == 0 {
        return Ok(Signatures::new());
    }
    let names = program.kernel_names().split(';').filter(|n| !n.is_empty());
    let signature = |name: &str| {
        let kernel = Kernel::create(&program, name)?;
        let parameters = (0..kernel.num_args()?).map(|index| parameter(&kernel, index));
        Ok((as_written(name), parameters.collect::<Result<_>>()?))
    };
    names.map(signature).collect()
}

fn parameter(kernel: &Kernel, index: u32) -> Result<Parameter> {
    let passing = match kernel.get_arg_address_qualifier(index)? {
        kernel::CL_KERNEL_ARG_ADDRESS_GLOBAL => Passing::Pointer(Space::Global),
        kernel::CL_KERNEL_ARG_ADDRESS_CONSTANT => Passing::Pointer(Space::Constant),
        kernel::CL_KERNEL_ARG_ADDRESS_LOCAL => Passing::Pointer(Space::Local),
        _ => Passing::Value,
    };
    let is_const =
        kernel.get_arg_type_qualifier(index)? & u64::from(kernel::CL_KERNEL_ARG_TYPE_CONST) != 0;
    let type_name = kernel.get_arg_type_name(index)?;
    Ok(Parameter {
        name: as_written(&kernel.get_arg_name(index)?),
        passing,
        element: opencl::Type::Struct(type_name.trim_end_matches('*').to_owned()),
        writes: passing != Passing::Value && !is_const,
    })
}

/// Keeps the kernels whose types are all numbers or `void`, with typedefs resolved by the
/// driver's compiler: it writes each answer into the work-group size of an empty kernel.
fn resolve_types(
    context: &Context,
    source: &str,
    options: &str,
    reported: &Signatures,
) -> Result<Signatures> {
    let scalars = "char uchar short ushort int uint long ulong float double".split(' ');
    let mut numbers = vec!["void".to_owned(), "half".to_owned()];
    numbers.extend(scalars.flat_map(|s| ["", "2", "3", "4", "8", "16"].map(|n| format!("{s}{n}"))));
    let opaque = ["image", "sampler_t", "struct ", "enum ", "union "];
    let mut names: Vec<_> = (reported.values().flatten())
        .map(|parameter| parameter.element.to_string())
        .filter(|name| !numbers.contains(name) && !opaque.iter().any(|o| name.starts_with(o)))
        .collect();
    names.sort();
    names.dedup();
    let mut resolved: BTreeMap<_, _> = numbers.iter().map(|n| (n.clone(), n.clone())).collect();
    if !names.is_empty() {
        let mut probes = format!("{source}\n");
        for (index, name) in names.iter().enumerate() {
            probes += "__kernel __attribute__((reqd_work_group_size(";
            for (position, number) in (1..).zip(&numbers) {
                probes +=
                    &format!("__builtin_types_compatible_p({name}, {number}) ? {position} : ");
            }
            probes += &format!("{}, 1, 1))) void probe{index}() {{}}\n", numbers.len() + 1);
        }
        let program = build(context, &probes, options)?;
        for (index, name) in names.into_iter().enumerate() {
            let probe = Kernel::create(&program, &format!("probe{index}"))?;
            let position = probe.get_compile_work_group_size(context.default_device())?[0];
            resolved.extend(numbers.get(position - 1).map(|n| (name, n.clone())));
        }
    }
    let resolve = |parameter: &Parameter| {
        let element = opencl::Type::Struct(resolved.get(&parameter.element.to_string())?.clone());
        Some(Parameter { element, ..parameter.clone() })
    };
    let passable = reported.iter().filter_map(|(name, parameters)| {
        let parameters = parameters.iter().map(resolve).collect::<Option<_>>()?;
        Some((name.clone(), parameters))
    });
    Ok(passable.collect())
}
