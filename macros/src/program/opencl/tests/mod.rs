mod devices;
mod includes;
mod macros;
mod properties;
mod records;
mod signatures;

use super::{Origin, Problem, Reading, Request, read};

fn request(text: &str) -> Request {
    Request {
        root: std::env::temp_dir(),
        origin: Origin::Inline { text: text.into(), file: "test.cl".into(), line: 1 },
        definitions: Vec::new(),
        include_folders: Vec::new(),
        structs: vec!["Particle".into()],
        has_kinds: true,
    }
}

/// Each kernel as `name(parameters)`, or the first problem.
fn describe(reading: Result<Reading, Problem>) -> Result<String, Problem> {
    let kernels = reading?.kernels.into_iter().map(|kernel| {
        let parameters: Vec<_> = kernel.parameters?.iter().map(|p| p.to_string()).collect();
        Ok(format!("{}({})", kernel.name, parameters.join(", ")))
    });
    Ok(kernels.collect::<Result<Vec<_>, _>>()?.join("; "))
}

#[track_caller]
fn assert_reads(text: &str, expected: &str) {
    assert_eq!(describe(read(&request(text))), Ok(expected.into()));
}

#[track_caller]
fn assert_problem(request: &Request, expected: &str) {
    let message = describe(read(request)).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[track_caller]
fn assert_refuses(text: &str, expected: &str) {
    assert_problem(&request(text), expected);
}
