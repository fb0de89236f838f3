//! Runs one test again, alone in a new process.

use std::env::{self, consts};
use std::ffi::OsStr;
use std::process::{self, Command, Output, Stdio};
use std::thread;
use std::time::Duration;

/// Set in the new process.
const MARKER: &str = "CLTENSOR_ISOLATED_TEST";

/// Printed by the new process, to prove that it found the test.
const STARTED: &str = "the isolated test has started";

/// Far longer than any test takes.
const PATIENCE: Duration = Duration::from_secs(600);

/// A process for the current test, with an environment of its own.
///
/// The test starts its own executable, filtered to itself. There the same call runs the body.
pub struct Isolated(Command);

impl Isolated {
    /// Prepares a process for the test that runs on this thread.
    pub fn test() -> Self {
        let thread = thread::current();
        let name = thread.name().expect("a test's thread has its name");
        let mut command = Command::new(env::current_exe().expect("the test's executable"));
        command.args([name, "--exact", "--include-ignored", "--nocapture"]).env(MARKER, name);
        // Inherited, since some drivers misbehave when it is closed.
        command.stdin(Stdio::inherit());
        Self(command)
    }

    /// Sets an environment variable there.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    /// Removes an environment variable there.
    pub fn without(mut self, name: &str) -> Self {
        self.0.env_remove(name);
        self
    }

    /// Runs it under the layer with these switches. The layer is the one in `OPENCL_LAYERS`, or
    /// else the one that Cargo builds beside the test.
    pub fn under_layer(self, switches: &str) -> Self {
        let layer = env::var_os("OPENCL_LAYERS").unwrap_or_else(|| {
            let file = format!("{}cltensor_layer{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
            env::current_exe().expect("the test's executable").with_file_name(file).into()
        });
        // The run's own switches say what its driver needs.
        let inherited = env::var("CLTENSOR_LAYER").unwrap_or_default();
        self.env("OPENCL_LAYERS", layer).env("CLTENSOR_LAYER", format!("{inherited},{switches}"))
    }

    /// Runs `body` there.
    ///
    /// # Panics
    /// Unless that process exits with 0.
    pub fn passes(self, body: impl FnOnce()) {
        if let Some(output) = self.run(body) {
            // Passed on, for whoever scans the run's output for a driver's findings.
            eprint!("{}", String::from_utf8_lossy(&output.stderr));
            assert!(output.status.success(), "the isolated test ended with {}", output.status);
        }
    }

    /// Runs `body` there.
    ///
    /// # Panics
    /// Unless the layer ends that process with a message that contains `violation`.
    pub fn is_caught(self, violation: &str, body: impl FnOnce()) {
        if let Some(output) = self.run(body) {
            let errors = String::from_utf8_lossy(&output.stderr);
            let caught = |line: &str| line.starts_with("strict layer:") && line.contains(violation);
            assert!(
                !output.status.success() && errors.lines().any(caught),
                "not caught:\n{errors}"
            );
        }
    }

    fn run(mut self, body: impl FnOnce()) -> Option<Output> {
        if env::var_os(MARKER).is_some() {
            println!("{STARTED}");
            thread::spawn(|| {
                thread::sleep(PATIENCE);
                eprintln!("the isolated test hangs: it has run for {PATIENCE:?}");
                process::abort();
            });
            body();
            return None;
        }
        let output = self.0.output().expect("the test's executable starts");
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains(STARTED), "the isolated test never started: {output:?}");
        Some(output)
    }
}
