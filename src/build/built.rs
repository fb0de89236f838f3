//! Building a source, from the cache if it is there.

use parking_lot::Mutex;

use super::cache::{Entry, Purpose};
use super::driver;
use super::input::Input;
use super::interface::KernelInterface;
use crate::error::problem::BuildProblem;
use crate::error::{Error, Result};
use crate::scheduler::{Activity, Context, KernelHandle, ProgramHandle};

/// The longest name of a kernel, in bytes. PoCL names a file after each kernel, and aborts if the
/// name is too long for the file system.
const MAX_KERNEL_NAME: usize = 252;

/// The built kernels of an OpenCL C source. It holds no `Scheduler`, so a context may cache it
/// without a reference cycle.
pub(crate) struct Built {
    pub(crate) program: ProgramHandle,
    pub(crate) kernels: Vec<BuiltKernel>,
    /// Whether the driver compiled the source. If not, its binary was in the cache.
    was_compiled: bool,
}

/// A kernel that is ready to launch. It keeps its program alive.
pub(crate) struct BuiltKernel {
    pub(crate) interface: KernelInterface,
    /// The driver's kernel. It is locked from a launch's first argument until the launch has been
    /// queued (Multiple Host Threads).
    pub(crate) handle: Mutex<KernelHandle>,
}

impl Built {
    /// Builds a complete source. A compiler's complaint is an `Error::Build` with the raw log.
    pub(crate) fn new(context: &Context, source: &str, options: &str) -> Result<Self> {
        context.check()?;
        let input = Input::new(source, options)?;
        let entry = Entry::of(context.device(), &input, Purpose::Program);
        if let Some(built) = entry.as_ref().and_then(|entry| Self::load(context, &input, entry)) {
            return Ok(built);
        }
        let built = Self::inspect(context, driver::compile(context, &input)?)?;
        if let Some(entry) = entry
            && let Some(binary) = driver::binary(context, &built.program)
        {
            let interfaces = built.kernels.iter().map(|kernel| kernel.interface.clone());
            entry.store(&interfaces.collect::<Vec<_>>(), &binary);
        }
        Ok(built)
    }

    /// Like [`new`](Self::new), but `None` if the source would have to be compiled.
    pub(crate) fn from_cache(context: &Context, source: &str, options: &str) -> Option<Self> {
        let input = Input::new(source, options).ok()?;
        Self::load(context, &input, &Entry::of(context.device(), &input, Purpose::Program)?)
    }

    /// If the source was compiled, counts a build for `activity` in any profile that is being
    /// taken.
    pub(crate) fn note_build(&self, context: &Context, activity: Activity<'_>) {
        if self.was_compiled {
            context.profiler().note_build(activity);
        }
    }

    /// Removes the kernel of this name from the program, and returns it.
    pub(crate) fn take_kernel(&mut self, name: &str) -> Result<BuiltKernel> {
        let names = self.kernels.iter().map(|kernel| &kernel.interface.name);
        match names.clone().position(|each| each == name) {
            Some(position) => Ok(self.kernels.remove(position)),
            None => {
                Err(Error::NoSuchKernel { name: name.into(), available: names.cloned().collect() })
            }
        }
    }

    /// Returns the kernel of this name, and drops the others.
    pub(crate) fn into_kernel(mut self, name: &str) -> Result<BuiltKernel> {
        self.take_kernel(name)
    }

    /// Loads a program from its entry in the cache. The descriptions of its kernels come from the
    /// entry too, as Intel's runtime cannot describe a binary's kernels.
    fn load(context: &Context, input: &Input<'_>, entry: &Entry) -> Option<Self> {
        let (interfaces, binary) = entry.load::<Vec<KernelInterface>>()?;
        // SAFETY: the entry is whole, only this user can have written it, and its key says that
        // this driver made the binary for this device.
        let program = unsafe { driver::load(context, &binary, input) }.ok()?;
        let kernels = interfaces.into_iter().map(|interface| {
            let handle = driver::create_kernel(&program, &interface.symbol).ok()?;
            Some(BuiltKernel { interface, handle: Mutex::new(handle) })
        });
        let kernels = kernels.collect::<Option<_>>()?;
        Some(Self { program, kernels, was_compiled: false })
    }

    fn inspect(context: &Context, program: ProgramHandle) -> Result<Self> {
        let kernels = driver::kernel_symbols(&program)?.into_iter().map(|symbol| {
            if symbol.len() > MAX_KERNEL_NAME {
                let log = format!(
                    "the name of kernel `{symbol:.20}…` has {} bytes, past the limit of \
                     {MAX_KERNEL_NAME}",
                    symbol.len()
                );
                return Err(Error::Build { problem: BuildProblem::KernelName, log });
            }
            let handle = driver::create_kernel(&program, &symbol)?;
            let interface = driver::interface(context.device(), &handle, symbol)?;
            Ok(BuiltKernel { interface, handle: Mutex::new(handle) })
        });
        let kernels = kernels.collect::<Result<_>>()?;
        Ok(Self { program, kernels, was_compiled: true })
    }
}
