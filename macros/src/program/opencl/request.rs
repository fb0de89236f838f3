//! What the reader is asked to read.

use std::path::PathBuf;

/// Where a program's text is.
pub enum Origin {
    /// A file, relative to [`Request::root`].
    File(PathBuf),
    /// Text that starts on line `line` of the file called `file`.
    Inline { text: String, file: String, line: usize },
}

/// A program to read, with its definitions, its include folders and the types that Rust provides.
pub struct Request {
    /// The folder that relative paths start from.
    pub root: PathBuf,
    pub origin: Origin,
    /// The names and values of macros, as for `-D`. A name may have parameters, as `TWICE(x)` does.
    pub definitions: Vec<(String, String)>,
    pub include_folders: Vec<PathBuf>,
    /// The structs that the library will declare, unless the source does.
    pub structs: Vec<String>,
    /// Whether the library will define `KIND`, `PART` and `PARAM`.
    pub has_kinds: bool,
}
