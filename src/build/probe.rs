//! Asking the compiler about a source's types, which drivers name but do not describe.

use nanoserde::{DeBin, SerBin};

use super::cache::{Entry, Purpose};
use super::driver;
use super::input::Input;
use crate::error::{Error, Result};
use crate::scheduler::Context;

/// The file name that the compiler's log gives for a probe: a test declaration appended to a
/// source.
const MARKER: &str = "cltensor_probe";

/// Whether the OpenCL compiler accepted a test declaration that was appended to a source.
#[derive(Clone, Debug, DeBin, SerBin)]
pub enum Verdict {
    Accepted,
    Refused { log: String },
}

/// Compiles a source that is known to build, followed by one line: a declaration of the name
/// `cltensor_probe`.
pub(crate) fn probe(
    context: &Context,
    source: &str,
    options: &str,
    declaration: &str,
) -> Result<Verdict> {
    // The blank line ends a last line that has a backslash.
    let source = format!("{source}\n\n#line 1 \"{MARKER}\"\n{declaration}");
    // Some drivers print a count of warnings, and the user's options may make them errors.
    let input = Input::new(&source, &format!("-w {options}"))?;
    let entry = Entry::of(context.device(), &input, Purpose::Probe);
    if let Some((verdict, _)) = entry.as_ref().and_then(Entry::load) {
        return Ok(verdict);
    }
    let verdict = match driver::compile(context, &input) {
        Ok(_) => Verdict::Accepted,
        Err(Error::Build { log, .. }) => Verdict::Refused { log },
        Err(other) => return Err(other),
    };
    // A refusal that does not point at the declaration may have a passing cause, such as a full
    // disk.
    let may_pass = matches!(&verdict, Verdict::Refused { log } if !log.contains(MARKER));
    if let Some(entry) = entry.filter(|_| !may_pass) {
        entry.store(&verdict, &[]);
    }
    Ok(verdict)
}
