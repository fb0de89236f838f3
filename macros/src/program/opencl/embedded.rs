//! The text that the driver gets: the user's lines as written, with included files put in place.

use super::files::too_large;
use super::limits::SOURCE_BYTES;
use super::problem::Problem;

#[derive(Default)]
pub struct Embedded(pub String);

impl Embedded {
    pub fn push(&mut self, text: &str) {
        self.0.push_str(text);
    }

    /// Writes a `#line` directive, so that the driver reports the next line as `line` of `file`.
    pub fn resume_at(&mut self, file: &str, line: usize) {
        self.push(&format!("#line {line} {}\n", quoted(file)));
    }

    /// Writes an `#error` directive, which fails the build on any driver that reaches it.
    pub fn error(&mut self, problem: &Problem) {
        self.push(&format!("#error {}\n", quoted(&problem.cause)));
    }

    pub fn check_size(&self, file: &str) -> Result<(), Problem> {
        if self.0.len() > SOURCE_BYTES {
            return Err(too_large(file));
        }
        Ok(())
    }
}

fn quoted(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    // `??/` is a trigraph for a backslash.
    format!("\"{}\"", escaped.replace('?', "\\?"))
}
