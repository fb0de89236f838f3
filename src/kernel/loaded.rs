//! A user's source, built after the header.

use super::abi::{Binding, CHECK_MACRO, HEADER};
use super::log;
use super::probes::Probes;
use crate::build::{Built, BuiltKernel};
use crate::error::problem::LaunchProblem;
use crate::error::{Error, Result};
use crate::scheduler::{Activity, Context, ProgramHandle, switch};

/// A built program. It holds no `Scheduler`, so a context may cache it without a reference cycle.
pub(super) struct LoadedProgram {
    pub(super) handle: ProgramHandle,
    pub(super) kernels: Vec<LoadedKernel>,
    pub(super) probes: Probes,
}

/// One kernel of a built program, with the driver's arguments grouped by the parameter that they
/// belong to.
pub(super) struct LoadedKernel {
    pub(super) built: BuiltKernel,
    pub(super) bindings: Vec<Binding>,
}

impl LoadedProgram {
    pub(super) fn new(context: &Context, source: &str, options: &str) -> Result<Self> {
        let options = match switch(CHECK_MACRO)? {
            true => format!("-D{CHECK_MACRO} {options}"),
            false => options.into(),
        };
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        // The blank line ends a last line that has a backslash.
        let source = format!("{HEADER}#line 1 \"source\"\n{source}\n\n");
        let built = Built::new(context, &source, &options).map_err(|error| match error {
            Error::Build { problem, log } => {
                Error::Build { problem, log: log::for_user(&log, &source) }
            }
            other => other,
        })?;
        for kernel in &built.kernels {
            built.note_build(context, Activity::Kernel(&kernel.interface.name));
        }
        let kernels = built
            .kernels
            .into_iter()
            .map(|built| LoadedKernel { bindings: Binding::all_of(&built.interface.slots), built });
        Ok(Self {
            handle: built.program,
            kernels: kernels.collect(),
            probes: Probes::new(source, options),
        })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.kernels.iter().map(LoadedKernel::name)
    }

    pub(super) fn position(&self, kernel: &str) -> Option<usize> {
        self.names().position(|name| name == kernel)
    }

    pub(super) fn no_such_kernel(&self, name: &str) -> Error {
        Error::NoSuchKernel { name: name.into(), available: self.names().map(Into::into).collect() }
    }
}

impl LoadedKernel {
    pub(super) fn name(&self) -> &str {
        &self.built.interface.name
    }

    #[cold]
    pub(super) fn refusal(&self, problem: LaunchProblem, reason: String) -> Error {
        Error::Launch { kernel: self.name().into(), problem, reason }
    }
}
