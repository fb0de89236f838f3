//! Holds the imports of the library and of its macros to the order in docs/architecture.md.

mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use sources::{Segments, Sources};

/// A crate's top modules. Each may import from its own line and those above it.
type Layers = &'static [&'static [&'static str]];

const LIBRARY: Layers = &[
    // An error names an element's type, and a quantization can be refused.
    &["error", "element", "replace_file"],
    &["layout"],
    &["scheduler"],
    &["build"],
    &["memory"],
    &["guard"],
    &["object"],
    &["kinds"],
    &["images"],
    &["kernel"],
    &["compute"],
    &["ops"],
    &["vision"],
    &["interop"],
];

const MACROS: Layers = &[&["library"], &["also_for", "element", "object"], &["program"]];

fn layer_of(module: &[String], layers: Layers) -> Option<usize> {
    layers.iter().position(|layer| module.first().is_some_and(|top| layer.contains(&top.as_str())))
}

/// Every breach of the rules, a line each.
fn breaches(sources: &Sources, layers: Layers) -> Vec<String> {
    let (mut found, mut imports) = (Vec::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for (module, source) in sources.0.iter().filter(|(module, _)| !module.is_empty()) {
        let file = source.file.display();
        if layer_of(module, layers).is_none() {
            found.push(format!("{file} is in no layer"));
        }
        // What a name's import breaches, its uses need not repeat.
        for path in &source.mentions {
            let Some(definer) = sources.definer(module, path) else { continue };
            let (is_full, written) = (["crate", "super"].contains(&&*path[0]), path.join("::"));
            if path[0] == "crate" && !sources.0.contains_key(&path[1..2]) {
                found.push(format!("{file}: `{written}` does not name its module"));
            } else if is_full && layer_of(&definer, layers) > layer_of(module, layers) {
                found.push(format!("{file}: `{written}` is from a later layer"));
            }
            if definer != *module {
                imports.entry(module.clone()).or_default().insert(definer);
            }
        }
    }
    for circle in circles(&imports) {
        let files = circle.iter().map(|module| sources.0[module].file.display().to_string());
        found.push(format!("a circle: {}", Vec::from_iter(files).join(" -> ")));
    }
    found
}

/// The shortest circle through each file that is in one, starting from its least file.
fn circles(imports: &BTreeMap<Segments, BTreeSet<Segments>>) -> BTreeSet<Vec<Segments>> {
    let shortest_from = |start: &Segments| {
        let (mut routes, mut seen) = (vec![vec![start.clone()]], BTreeSet::new());
        for index in 0.. {
            let mut route = routes.get(index)?.clone();
            for next in imports.get(route.last()?).into_iter().flatten() {
                if next == start {
                    let least = (0..route.len()).min_by_key(|&step| &route[step])?;
                    route.rotate_left(least);
                    return Some(route);
                } else if seen.insert(next) {
                    routes.push([&route[..], std::slice::from_ref(next)].concat());
                }
            }
        }
        None
    };
    imports.keys().filter_map(shortest_from).collect()
}

#[test]
fn imports_point_up_name_their_module_and_form_no_circle() {
    for (folder, layers) in [("src", LIBRARY), ("macros/src", MACROS)] {
        let found = breaches(&Sources::read(Path::new(folder)), layers);
        assert!(found.is_empty(), "in {folder}:\n{}", found.join("\n"));
    }
}

#[test]
fn each_kind_of_breach_is_found() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("kinds"))?;
    for (file, text) in [
        ("lib.rs", "mod error; mod kinds; mod layout; mod stray; pub use error::Error;"),
        ("error.rs", "pub struct Error; #[cfg(test)] mod tests { use crate::kinds::A; }"),
        ("layout.rs", "use crate::Error; fn f() { m!(crate::kinds::A); }"),
        ("kinds/mod.rs", "mod a; mod b; pub use a::A; pub use b::B;"),
        ("kinds/a.rs", "use super::B; pub(in crate::kinds) struct A(B);"),
        ("kinds/b.rs", "use crate::error::Error; pub struct B(Box<super::A>);"),
        ("stray.rs", ""),
    ] {
        fs::write(folder.path().join(file), text)?;
    }
    let expected = [
        "layout.rs: `crate::Error` does not name its module",
        "layout.rs: `crate::kinds::A` is from a later layer",
        "stray.rs is in no layer",
        "a circle: kinds/a.rs -> kinds/b.rs",
    ];
    assert_eq!(breaches(&Sources::read(folder.path()), LIBRARY), expected);
    Ok(())
}
