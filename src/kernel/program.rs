//! Programs and kernels whose arguments are checked at each launch.

use std::fmt;
use std::sync::Arc;

use opencl3::types::cl_program;

use super::argument::Args;
use super::grid::Launch;
use super::loaded::{LoadedKernel, LoadedProgram};
use crate::error::Result;
use crate::scheduler::{Event, Scheduler};

/// OpenCL C that has been built for one context. Clones share the build, and any thread may use it.
///
/// The source may use `TENSORn`, `ATn` and `EXTENT` without including anything.
///
/// ```
/// use cltensor::{Program, Tensor};
///
/// let program = Program::build("
///     __kernel void gain(TENSOR2(float, image), float factor) {
///         AT2(image, get_global_id(1), get_global_id(0)) *= factor;
///     }")?;
/// let mut image = Tensor::from_slice([2, 2], &[1f32, 2.0, 3.0, 4.0])?;
/// let mut column = image.sub_tensor_mut([0, 1], [2, 1])?;
/// // SAFETY: there is one work-item for each element.
/// unsafe { program.kernel("gain")?.launch(column.shape(), (&mut column, 10f32)) }?;
/// assert_eq!(image.to_vec()?, [1.0, 20.0, 3.0, 40.0]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    pub(super) loaded: Arc<LoadedProgram>,
    pub(super) scheduler: Scheduler,
}

impl Program {
    /// Builds `source` for the default scheduler. A failure has the compiler's log, with the
    /// source's own line numbers.
    pub fn build(source: &str) -> Result<Self> {
        Self::build_on(&Scheduler::get()?, source, "")
    }

    /// Builds `source` for a scheduler, with compiler options such as `-DN=4 -cl-mad-enable`.
    pub fn build_on(scheduler: &Scheduler, source: &str, options: &str) -> Result<Self> {
        let loaded = Arc::new(LoadedProgram::new(scheduler.context(), source, options)?);
        Ok(Self { loaded, scheduler: scheduler.clone() })
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let position =
            self.loaded.position(name).ok_or_else(|| self.loaded.no_such_kernel(name))?;
        Ok(Kernel { program: self.clone(), position })
    }

    /// The queue that the program's launches go to, unless [`Launch::on`] names another.
    pub fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    /// The built `cl_program`, for kernels with parameters that cltensor has no argument for, such
    /// as pipes and arrays of images. Make a kernel of your own from it, and queue that on
    /// [`Scheduler::cl_queue`].
    ///
    /// It lives as long as this program or a clone does; retain it to keep it longer. It may have
    /// come from the cache as a binary, whose source and argument info a driver need not know.
    pub fn cl_program(&self) -> cl_program {
        self.loaded.handle.get()
    }
}

/// One kernel of a [`Program`], which it keeps alive.
///
/// ```
/// let source = "__kernel void add(__global int *x, int y) { x[get_global_id(0)] += y; }";
/// let add = cltensor::Program::build(source)?.kernel("add")?;
/// let mut x = cltensor::Tensor::from_slice([2], &[1, 2])?;
/// // SAFETY: there is one work-item for each element.
/// unsafe { add.launch(x.shape(), (&mut x, 10)) }?;
/// assert_eq!(x.to_vec()?, [11, 12]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone)]
pub struct Kernel {
    program: Program,
    position: usize,
}

impl Kernel {
    /// Queues the kernel on a shape of work-items, or on a [`Launch`], and returns without waiting.
    ///
    /// | parameter | argument |
    /// |---|---|
    /// | `TENSORn(T, name)` | any object or view of `T` and rank n |
    /// | `__global T*`, `__constant T*` | one that is contiguous |
    /// | `__local T*` | a [`Local<T>`](crate::Local) |
    /// | `image2d_t` and its like | a [`ClImage`](crate::ClImage) of that rank |
    /// | `image1d_buffer_t` | a contiguous object or view of a [`Texel`](crate::Texel) |
    /// | `sampler_t` | a [`Sampler`](crate::Sampler) |
    /// | `T` | a value of exactly that type, such as `1.5f32` |
    ///
    /// An object is given as `&mut object`, or as `&object` if the parameter is `const` or
    /// `read_only`. Anything else is an error that names the parameter, and runs nothing.
    ///
    /// # Safety
    /// With these sizes and arguments the kernel has no undefined behaviour. In particular:
    /// - it reads only the elements of its arguments, and the padding that a `TENSORn` borders;
    /// - it writes only such memory, of arguments that were given as `&mut`;
    /// - what it writes is initialised, and its work-items do not race.
    ///
    /// `CLTENSOR_CHECK=1` tests every `ATn` for the first of these.
    pub unsafe fn launch<'a, M>(
        &self,
        launch: impl Into<Launch>,
        arguments: impl Args<'a, M>,
    ) -> Result<Event> {
        let arguments = arguments.into_args();
        let Program { loaded, scheduler } = &self.program;
        // SAFETY: it was built for that scheduler, and the rest is the caller's contract.
        unsafe { loaded.launch(self.position, scheduler, launch.into(), arguments.as_ref()) }
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        self.loaded().name()
    }

    /// The most work-items that a work-group of this kernel may have on its device.
    pub fn max_work_group_size(&self) -> usize {
        self.loaded().built.interface.max_work_group_size
    }

    fn loaded(&self) -> &LoadedKernel {
        &self.program.loaded.kernels[self.position]
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels: Vec<_> = self.loaded.names().collect();
        f.debug_struct("Program")
            .field("kernels", &kernels)
            .field("device", &self.scheduler.device().name())
            .finish()
    }
}

/// Prints the kernel's signature.
impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = self.loaded().bindings.iter().map(|binding| &binding.parameter);
        let parameters = parameters.map(|parameter| format!("{parameter} {}", parameter.name));
        write!(f, "{}({})", self.name(), parameters.collect::<Vec<_>>().join(", "))
    }
}

static_assertions::assert_impl_all!(Program: Send, Sync, Clone);
static_assertions::assert_impl_all!(Kernel: Send, Sync, Clone);
