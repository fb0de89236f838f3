//! Finds and loads source files, and works out how each guards against a second inclusion.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::lexer::{self, Line};
use super::limits::SOURCE_BYTES;
use super::location::Location;
use super::problem::Problem;
use super::token::{Kind, Token};

pub struct File {
    pub start: Location,
    /// The folder that is searched first for this file's includes, relative to the program's root
    /// folder.
    pub folder: PathBuf,
    pub text: String,
    /// The file's logical lines, whose conditional directives are known to be balanced.
    pub lines: Vec<Line>,
    /// The file's include guard: the macro of the `#ifndef` and `#define` that enclose the whole
    /// file.
    pub guard: Option<Rc<str>>,
}

impl File {
    pub fn new(text: &str, start: Location, folder: PathBuf) -> Result<Self, Problem> {
        if text.len() > SOURCE_BYTES {
            return Err(too_large(&start.file));
        }
        if text.contains('\0') {
            let cause = format!("`{}` is not UTF-8 text: it holds a NUL byte", start.file);
            return Err(Problem::new(cause, "save it as UTF-8"));
        }
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut text = format!("{text}\n");
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let lines = lexer::lines(&text, &start)?;
        let guard = check_conditionals(&lines)?;
        Ok(Self { start, folder, text, lines, guard })
    }

    /// Replaces `#pragma once`, which means nothing once files are joined, by the guard `guard`.
    fn guarded_by(self, guard: &str) -> Result<Self, Problem> {
        if !self.lines.iter().any(is_pragma_once) {
            return Ok(self);
        }
        let mut text = format!("#ifndef {guard}\n#define {guard}\n");
        let first_line = text.len();
        for line in &self.lines {
            let written = &self.text[line.bytes.clone()];
            match is_pragma_once(line) {
                true => text.extend(written.matches('\n')),
                false => text.push_str(written),
            }
        }
        text.push_str("\n#endif\n");
        let (opening, rest) = text.split_at(first_line);
        let mut lines = lexer::lines(opening, &self.start)?;
        lines.extend(lexer::lines(rest, &self.start)?.into_iter().map(|line| Line {
            bytes: line.bytes.start + first_line..line.bytes.end + first_line,
            ..line
        }));
        lines[1].next_number = self.start.line;
        Ok(Self { text, lines, guard: Some(guard.into()), ..self })
    }
}

fn is_pragma_once(line: &Line) -> bool {
    matches!(line.directive(), Some((name, [word])) if name.is("pragma") && word.is("once"))
}

pub fn too_large(name: &str) -> Problem {
    let limit = SOURCE_BYTES >> 20;
    Problem::new(
        format!("`{name}` takes the program past the limit of {limit} MiB"),
        "split the program, or pass large tables as arguments",
    )
}

/// Refuses a line that opens a raw string of C++, in which projects such as CLBlast wrap their
/// sources. A line that starts with one, or that leaves one open, cannot be OpenCL C.
fn check_not_wrapped(line: &Line) -> Result<(), Problem> {
    for (position, pair) in line.tokens.windows(2).enumerate() {
        if let [prefix, quoted] = pair
            && prefix.is("R")
            && (quoted.kind, quoted.after_space) == (Kind::Quoted, false)
            && (position == 0 || !quoted.text.ends_with('"'))
            && let Some((delimiter, _)) =
                quoted.text.strip_prefix('"').and_then(|it| it.split_once('('))
        {
            let wrapper = format!("`R\"{delimiter}( … ){delimiter}\"`");
            return Err(prefix.at.problem(
                format!("the source is wrapped in {wrapper}, a raw string of C++"),
                "remove both ends of the wrapper, and keep the OpenCL C between them",
            ));
        }
    }
    Ok(())
}

/// Checks that conditionals are balanced, and returns the file's guard if it has one.
fn check_conditionals(lines: &[Line]) -> Result<Option<Rc<str>>, Problem> {
    let lines: Vec<_> = lines.iter().filter(|l| !l.tokens.is_empty()).collect();
    let mut open: Vec<(&Token, bool)> = Vec::new();
    let mut enclosed = true;
    for (index, line) in lines.iter().enumerate() {
        let Some((name, _)) = line.directive() else {
            // Look for a C++ raw string here, as it may hide the file's first `#if`. One inside a
            // conditional is allowed, as only C++ may see it.
            if open.is_empty() {
                check_not_wrapped(line)?;
            }
            continue;
        };
        match &*name.text {
            "if" | "ifdef" | "ifndef" => open.push((name, false)),
            "elif" | "else" | "endif" => {
                let stray = |place| {
                    let cause = format!("this `#{}` {place}", name.text);
                    name.at.problem(cause, "remove it, or add an `#if`")
                };
                let (opening, after_else) = open.pop().ok_or_else(|| stray("has no `#if`"))?;
                enclosed &= !open.is_empty() || index + 1 == lines.len();
                if !name.is("endif") {
                    if after_else {
                        return Err(stray("follows an `#else`"));
                    }
                    open.push((opening, name.is("else")));
                }
            }
            _ => {}
        }
    }
    if let Some((name, _)) = open.pop() {
        let cause = format!("this `#{}` never ends", name.text);
        return Err(name.at.problem(cause, "add its `#endif`"));
    }
    let ends_with_endif = lines.last().and_then(|line| line.directive());
    enclosed &= ends_with_endif.is_some_and(|(name, _)| name.is("endif"));
    Ok(opening_guard(&lines).filter(|_| enclosed))
}

fn opening_guard(lines: &[&Line]) -> Option<Rc<str>> {
    let [test, define, ..] = lines else {
        return None;
    };
    let words: Vec<&str> = test.tokens.iter().map(|token| &*token.text).collect();
    let (["#", "ifndef", tested]
    | ["#", "if", "!", "defined", tested]
    | ["#", "if", "!", "defined", "(", tested, ")"]) = words[..]
    else {
        return None;
    };
    let (name, rest) = define.directive()?;
    (name.is("define") && rest.first()?.is(tested)).then(|| tested.into())
}

/// The files of one program, each loaded once.
pub struct Files<'a> {
    root: &'a Path,
    include_folders: &'a [PathBuf],
    loaded: HashMap<PathBuf, Rc<File>>,
}

impl<'a> Files<'a> {
    pub fn new(root: &'a Path, include_folders: &'a [PathBuf]) -> Self {
        Self { root, include_folders, loaded: HashMap::new() }
    }

    /// Loads `path`, which is relative to the program's root folder.
    pub fn load(&mut self, path: &Path) -> Result<Rc<File>, Problem> {
        let name = path.to_string_lossy();
        let unreadable = |cause: &dyn std::fmt::Display| {
            Problem::new(
                format!("cannot read `{name}`: {cause}"),
                "give the path from the folder that holds the package's Cargo.toml",
            )
        };
        let full = self.root.join(path).canonicalize();
        let full = full.map_err(|error| unreadable(&error))?;
        if let Some(file) = self.loaded.get(&full) {
            return Ok(Rc::clone(file));
        }
        let metadata = full.metadata().map_err(|error| unreadable(&error))?;
        if !metadata.is_file() {
            return Err(unreadable(&"it is not a file"));
        }
        if metadata.len() > SOURCE_BYTES as u64 {
            return Err(too_large(&name));
        }
        let bytes = fs::read(&full).map_err(|error| unreadable(&error))?;
        let start = Location { file: name.as_ref().into(), line: 1 };
        let folder = path.parent().unwrap_or(path).to_owned();
        let file = File::new(&String::from_utf8_lossy(&bytes), start, folder)?;
        let file = Rc::new(file.guarded_by(&format!("CLTENSOR_ONCE_{}", self.loaded.len()))?);
        self.loaded.insert(full, Rc::clone(&file));
        Ok(file)
    }

    /// Loads what `#include` names. `spelled` has its quotes or angle brackets.
    pub fn include(&mut self, spelled: &str, from: &File) -> Result<Rc<File>, Problem> {
        let between = |open, close| spelled.strip_prefix(open)?.strip_suffix(close);
        let (quoted, angled) = (between('"', '"'), between('<', '>'));
        let name = quoted.or(angled).ok_or_else(|| {
            let cause = format!("`{spelled}` is not a file's name");
            Problem::new(cause, "write `#include \"name\"`")
        })?;
        let name = name.replace('\\', "/");
        let beside = quoted.map(|_| &from.folder);
        let found = (beside.into_iter().chain(self.include_folders))
            .map(|folder| folder.join(&name))
            .find(|path| self.root.join(path).is_file());
        self.load(&found.ok_or_else(|| {
            Problem::new(
                format!("cannot find the included file `{name}`"),
                "name its folder with `include: [\"folder\"]`",
            )
        })?)
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.loaded.into_keys().collect();
        paths.sort();
        paths
    }
}
