//! Compares the signature reader with a driver, over kernels that others wrote.
//!
//! `survey OUTPUT [NAME=VALUE | FILE]...` builds each file on the first OpenCL device, with the
//! definitions before it. It fails if the reader and the driver disagree, or if the reader accepts
//! under 99% of the kernels.
//!
//! It writes a Rust program to OUTPUT, which gives each file to `cl_program!`, imports its structs
//! and builds it. That has the driver confirm every type, and every struct's size and offsets.
//! `scripts/survey-kernels` runs both.

mod driver;
// A proc-macro crate exports nothing else, so the reader is compiled in a second time.
#[path = "../../src/program/opencl/mod.rs"]
#[allow(dead_code, unused_imports)]
mod opencl;

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use driver::{Outline, Signatures};
use opencl::{Origin, Reading, Request, Type};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};

const HEADER: &str = include_str!("../../../src/kernel/header.cl");

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Survey {
    definitions: Vec<(String, String)>,
    files: usize,
    built: usize,
    kernels: usize,
    with_images: usize,
    with_structs: usize,
    accepted: usize,
    imports: usize,
    disagreements: usize,
    /// Rust blocks that each build one file.
    programs: Vec<String>,
}

fn main() -> Result<ExitCode> {
    let devices = get_all_devices(CL_DEVICE_TYPE_ALL)?;
    let device = Device::new(*devices.first().ok_or("there is no OpenCL device")?);
    let context = Context::from_device(&device)?;
    let (mut arguments, mut survey) = (env::args().skip(1), Survey::default());
    let output = arguments.next().ok_or("usage: survey OUTPUT [NAME=VALUE | FILE]...")?;
    for argument in arguments {
        match argument.split_once('=') {
            Some((name, value)) => survey.definitions.push((name.into(), value.into())),
            None => survey.file(&context, &Path::new(&argument).canonicalize()?)?,
        }
    }
    fs::write(output, survey.program())?;
    println!("device: {}", device.name()?);
    println!("files that it builds: {} of {}", survey.built, survey.files);
    println!("kernels in them: {}", survey.kernels);
    println!("with an image or a sampler: {}", survey.with_images);
    println!("with a struct: {}, for {} imports", survey.with_structs, survey.imports);
    println!("accepted by the reader: {}", survey.accepted);
    println!("disagreements: {}", survey.disagreements);
    let enough = survey.accepted >= 100 && survey.accepted * 100 >= survey.kernels * 99;
    Ok(ExitCode::from(u8::from(!enough || survey.disagreements > 0)))
}

impl Survey {
    fn file(&mut self, context: &Context, path: &Path) -> Result<()> {
        let folder = path.parent().ok_or("not a file")?;
        let mut options = format!("-I {}", folder.display());
        options.extend(self.definitions.iter().map(|(name, value)| format!(" -D{name}={value}")));
        let source = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        self.files += 1;
        let Ok(reported) = driver::signatures(context, &source, &options) else { return Ok(()) };
        self.built += 1;
        self.kernels += reported.len();
        let has_image = |kernel: &&Vec<Outline>| kernel.iter().any(|it| it.is_image_or_sampler);
        self.with_images += reported.values().filter(has_image).count();

        let request = Request {
            root: env::current_dir()?,
            origin: Origin::File(path.into()),
            definitions: self.definitions.clone(),
            include_folders: vec![folder.into()],
            structs: Vec::new(),
            has_kinds: false,
        };
        let reading = match opencl::read(&request) {
            Ok(reading) => reading,
            Err(problem) => {
                println!("refused {} kernels: {problem}", reported.len());
                return Ok(());
            }
        };
        let mut disagreements = self.compare(&reading, &reported);
        let embedded = driver::signatures(context, &format!("{HEADER}{}", reading.source), "");
        if embedded.ok().as_ref() != Some(&reported) {
            disagreements.push("the embedded source builds differently".into());
        }
        self.disagreements += disagreements.len();
        disagreements.iter().for_each(|it| println!("DISAGREEMENT in {}: {it}", path.display()));
        if !reported.is_empty() {
            self.add_program(path, folder, &reading);
        }
        Ok(())
    }

    /// Counts the accepted kernels, and returns the disagreements.
    fn compare(&mut self, reading: &Reading, reported: &Signatures) -> Vec<String> {
        let mut disagreements = Vec::new();
        for kernel in &reading.kernels {
            match (&kernel.parameters, reported.get(&kernel.name)) {
                (Ok(read), Some(real))
                    if Vec::from_iter(read.iter().map(Outline::from)) == *real =>
                {
                    self.accepted += 1;
                    self.with_structs +=
                        usize::from(read.iter().any(|it| it.element.body().is_some()));
                }
                (Ok(_), None) if kernel.condition.is_some() => {}
                (Ok(read), real) => {
                    disagreements.push(format!("{}: {read:?} and {real:?}", kernel.name))
                }
                (Err(problem), Some(_)) => println!("refused: {problem}"),
                (Err(_), None) => {}
            }
        }
        let is_unseen =
            |name: &&String| !reading.kernels.iter().any(|kernel| kernel.name == **name);
        let unseen = reported.keys().filter(is_unseen);
        disagreements.extend(unseen.map(|name| format!("the reader does not see `{name}`")));
        disagreements
    }

    fn add_program(&mut self, path: &Path, folder: &Path, reading: &Reading) {
        let parameters = reading.kernels.iter().flat_map(|it| it.parameters.iter().flatten());
        let imports = parameters.filter_map(|parameter| match &parameter.element {
            Type::Record(record) => Some(format!("{}, ", record.name)),
            _ => None,
        });
        let imports: BTreeSet<_> = imports.collect();
        self.imports += imports.len();
        let import = String::from_iter(imports);
        let refused = reading.kernels.iter().filter(|kernel| kernel.parameters.is_err());
        let skip: String = refused.map(|kernel| format!("{}, ", kernel.name)).collect();
        let define: String =
            self.definitions.iter().map(|(name, it)| format!("{name} = {it:?}, ")).collect();
        self.programs.push(format!(
            "{{
                cltensor::cl_program! {{
                    struct Surveyed = {path:?} {{
                        include: [{folder:?}], define: [{define}], import: [{import}], skip: [{skip}]
                    }}
                }}
                Surveyed::new().err().map(|error| println!(\"DISAGREEMENT in {{}}: {{error}}\", {path:?}))
            }}"
        ));
    }

    fn program(&self) -> String {
        format!(
            "fn main() {{
                let failures = [{}].iter().flatten().count();
                println!(\"programs unlike what the driver built: {{failures}} of {}\");
                std::process::exit((failures > 0).into());
            }}",
            self.programs.join(",\n"),
            self.programs.len()
        )
    }
}
