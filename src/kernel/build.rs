//! From a user's source to a built program and its kernels.

use std::collections::HashMap;
use std::ffi::CString;

use parking_lot::Mutex;

use super::entry::Entry;
use super::types::{KernelType, RustType};
use crate::error::{Error, Result};
use crate::scheduler::{Context, ProgramHandle, choice};

const HEADER: &str = include_str!("header.cl");

/// A built program. It holds no scheduler, so a context may keep it.
pub(super) struct Built {
    pub(super) entries: Vec<Entry>,
    /// With the header, as the driver saw it.
    source: String,
    options: String,
    /// What the compiler has said of each condition about structs and typedefs.
    verdicts: Mutex<HashMap<String, bool>>,
}

impl Built {
    pub(super) fn new(context: &Context, source: &str, options: &str) -> Result<Self> {
        context.check()?;
        let checked = choice("CLTENSOR_CHECK", "`1` or `0`", &[("1", true), ("0", false)])?;
        let check = if checked == Some(true) { " -DCLTENSOR_CHECK" } else { "" };
        let options = format!("-cl-kernel-arg-info{check} {options}");
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        // The blank line ends a last line that has a backslash.
        let source = format!("{HEADER}#line 1 \"source\"\n{source}\n\n");

        let program = compile(context, &source, &options).map_err(|error| match error {
            Error::Build { log } => Error::Build { log: explained(renumbered(&log, &source)) },
            other => other,
        })?;
        let entries = Entry::all_of(context, &program)?;
        Ok(Self { entries, source, options, verdicts: Mutex::default() })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| &*entry.name)
    }

    pub(super) fn position(&self, kernel: &str) -> Option<usize> {
        self.names().position(|name| name == kernel)
    }

    pub(super) fn no_such_kernel(&self, name: &str) -> Error {
        Error::NoSuchKernel { name: name.into(), available: self.names().map(Into::into).collect() }
    }

    /// Whether `given` may be given for `wanted`. Drivers name a struct or a typedef without
    /// saying what it is, so the first such question costs another build.
    #[inline]
    pub(super) fn takes(
        &self,
        context: &Context,
        wanted: &KernelType,
        given: &RustType,
    ) -> Result<bool> {
        if let Some(verdict) = wanted.takes(given) {
            return Ok(verdict);
        }
        let verdict = self.holds(context, wanted.condition(given))?;
        if verdict {
            wanted.remember(given);
        }
        Ok(verdict)
    }

    /// Whether an OpenCL C constant is true at the end of the source.
    pub(super) fn holds(&self, context: &Context, condition: String) -> Result<bool> {
        if let Some(&verdict) = self.verdicts.lock().get(&condition) {
            return Ok(verdict);
        }
        let probe = format!("{}typedef char cltensor_probe[({condition}) ? 1 : -1];", self.source);
        // Some drivers print a count of warnings, and the user's options may make them errors.
        let verdict = match compile(context, &probe, &format!("-w {}", self.options)) {
            Ok(_) => true,
            Err(Error::Build { .. }) => false,
            Err(other) => return Err(other),
        };
        self.verdicts.lock().insert(condition, verdict);
        Ok(verdict)
    }
}

fn compile(context: &Context, source: &str, options: &str) -> Result<ProgramHandle> {
    let options = CString::new(options.trim_end())
        .map_err(|_| Error::Build { log: "the options hold a NUL character".into() })?;
    context.compile(source, &options)
}

/// With `-cl-kernel-arg-info`, NVIDIA's compiler emits bad assembly for a kernel with no parameters.
fn explained(log: String) -> String {
    if !(log.contains("ptxas") && log.contains("Parsing error near '}'")) {
        return log;
    }
    log + "\nThis driver cannot describe a kernel that has no parameters: give each kernel one."
}

/// Applies the source's `#line` directives to a log whose driver has ignored them, as NVIDIA's and
/// Oclgrind do.
fn renumbered(log: &str, source: &str) -> String {
    let renumber = |line: &str| {
        let place = line.strip_prefix("<kernel>:").or_else(|| line.strip_prefix("input.cl:"))?;
        let (number, rest) = place.split_once(':')?;
        let earlier: Vec<_> =
            source.lines().take(number.parse::<usize>().ok()?.checked_sub(1)?).collect();
        earlier.iter().rev().enumerate().find_map(|(distance, text)| {
            let (first, file) = text.strip_prefix("#line ")?.split_once(' ')?;
            Some(format!(
                "{}:{}:{rest}",
                file.trim_matches('"'),
                first.parse::<usize>().ok()?.checked_add(distance)?
            ))
        })
    };
    let lines: Vec<_> =
        log.lines().map(|line| renumber(line).unwrap_or_else(|| line.into())).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn nvidias_log_for_a_kernel_without_parameters_gains_the_cause() {
        let log =
            "ptxas application ptx input, line 27; fatal   : Parsing error near '}': syntax error";
        assert!(super::explained(log.into()).ends_with("give each kernel one."));
        assert_eq!(super::explained("source:1:1: error".into()), "source:1:1: error");
    }

    #[test]
    fn physical_lines_become_the_users() {
        let source = "header\n#line 1 \"source\"\none\ntwo\n#line 7 \"b.cl\"\nseven\n";
        let log = "<kernel>:1:1: a\n<kernel>:4:2: b\ninput.cl:6:3: c\nsource:9:9: d";
        assert_eq!(
            super::renumbered(log, source),
            "<kernel>:1:1: a\nsource:2:2: b\nb.cl:7:3: c\nsource:9:9: d"
        );
    }
}
