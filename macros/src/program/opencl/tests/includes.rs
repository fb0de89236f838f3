use std::fs;

use tempfile::TempDir;

use super::{Origin, Request, assert_problem, describe, read, request};

/// Writes `files` to a temporary folder. Returns that folder, and a request to read the first file.
fn project(files: &[(&str, &str)]) -> (TempDir, Request) {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let request = Request {
        root: folder.path().into(),
        origin: Origin::File(files[0].0.into()),
        include_folders: vec!["common".into()],
        ..request("")
    };
    (folder, request)
}

#[test]
fn finds_files_beside_the_includer_and_in_folders() {
    let (_folder, request) = project(&[
        ("k/main.cl", "#include \"sub\\a.h\"\nkernel void f(A a, B b) {}"),
        ("k/sub/a.h", "#define NAME <b.h>\n#include NAME\ntypedef int A;"),
        ("k/sub/b.h", "#error angle brackets do not look here"),
        ("common/b.h", "\u{feff}typedef float B;\r\n"),
    ]);
    assert_eq!(read(&request).unwrap().files.len(), 3);
    assert_eq!(describe(read(&request)).unwrap(), "f(int a, float b)");
}

#[test]
fn guarded_files_may_include_each_other() {
    let includes = "#include \"a.h\"\n#include \"./b.h\"\n";
    let a = format!("// A\n#pragma once\n{includes}kernel void a() {{}}");
    let b = format!("#ifndef __B_H__\n#define __B_H__\n{includes}kernel void b() {{}}\n#endif");
    let (_folder, request) = project(&[("main.cl", includes), ("a.h", &a), ("b.h", &b)]);
    let reading = read(&request).unwrap();
    assert_eq!(reading.source.matches("kernel void").count(), 2);
    assert!(reading.kernels.iter().all(|k| k.condition.is_none()));
    assert_eq!(reading.kernels[1].at.to_string(), "a.h:5");
    assert_eq!(describe(Ok(reading)).unwrap(), "b(); a()");
}

#[test]
fn embeds_the_branches_that_options_may_choose() {
    let main = "#ifdef FAST\n#include \"a.h\"\n#include <absent.h>\n#endif\n#include \"a.h\"\n";
    let (_folder, request) = project(&[("main.cl", main), ("a.h", "#pragma once\nint a;")]);
    let source = read(&request).unwrap().source;
    assert_eq!(source.matches("int a;").count(), 2);
    assert!(source.contains("#error \"cannot find the included file `absent.h`\""));
    assert!(source.contains("#endif\n#line 5 \"main.cl\"\n"));
    assert!(!source.contains("#include"));
}

#[test]
fn refuses_missing_files_and_cycles() {
    let twice = "#include \"main.cl\"\n#include \"main.cl\"";
    for (text, message) in [
        ("\n#include \"b.h\"", "main.cl:2: cannot find the included"),
        ("#include b", "main.cl:1: `b` is not a file's name"),
        (twice, "deeper than the limit of 64 files"),
        (&"#include \"a.h\"\n".repeat(10_001), "limit of 10000"),
    ] {
        let (_folder, request) = project(&[("main.cl", text), ("a.h", "")]);
        assert_problem(&request, message);
    }
}
