//! One kernel of a built program, and queueing it.

use std::ffi::CString;
use std::ptr;

use opencl3::kernel as cl;
use opencl3::program::{CL_PROGRAM_KERNEL_NAMES, CL_PROGRAM_NUM_KERNELS, get_program_info};
use opencl3::types::cl_mem;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::argument::{Arg, Value};
use super::grid::{Grid, GroupLimits};
use super::parameter::{Parameter, as_written};
use super::report::Report;
use super::signature::Passing;
use crate::error::{Error, Result};
use crate::layout::{Layout, MAX_RANK};
use crate::memory::{Access, submit};
use crate::scheduler::{Command, Context, DriverResult, KernelHandle, ProgramHandle, Scheduler};

pub(super) struct Entry {
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) limits: GroupLimits,
    /// The `__local` bytes that it declares itself.
    pub(super) local_bytes: u64,
    /// Locked from a launch's first argument until it has been queued (Multiple Host Threads).
    handle: Mutex<KernelHandle>,
}

impl Entry {
    pub(super) fn all_of(context: &Context, program: &ProgramHandle) -> Result<Vec<Self>> {
        let info = |name| get_program_info(program.get(), name).called("clGetProgramInfo");
        // For a program with no kernels, PoCL's list of names is garbage.
        if usize::from(info(CL_PROGRAM_NUM_KERNELS)?) == 0 {
            return Ok(Vec::new());
        }
        let names = String::from(info(CL_PROGRAM_KERNEL_NAMES)?);
        let names = names.split([';', '\0']).filter(|name| !name.is_empty());
        names.map(|name| Self::new(context, program, name)).collect()
    }

    /// `name` has no NUL.
    fn new(context: &Context, program: &ProgramHandle, name: &str) -> Result<Self> {
        let handle =
            program.create_kernel(&CString::new(name).expect("the names were split at NULs"))?;
        let info = |name| {
            cl::get_kernel_work_group_info(handle.get(), context.device().id(), name)
                .called("clGetKernelWorkGroupInfo")
        };
        let required = Vec::<usize>::from(info(cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?);
        let limits = GroupLimits {
            max_size: info(cl::CL_KERNEL_WORK_GROUP_SIZE)?.into(),
            required: required.try_into().ok().filter(|size| *size != [0; 3]),
        };
        Ok(Self {
            name: as_written(name),
            parameters: Parameter::all_of(&handle, context.device())?,
            local_bytes: info(cl::CL_KERNEL_LOCAL_MEM_SIZE)?.into(),
            limits,
            handle: Mutex::new(handle),
        })
    }

    /// Queues the kernel. In checked mode it also waits, to report a stray access.
    ///
    /// # Safety
    /// Each argument suits its parameter and is of the scheduler's context, which is the
    /// program's. On `grid`, the kernel keeps to the rules of [`Kernel::launch`](super::Kernel::launch).
    pub(super) unsafe fn enqueue(
        &self,
        scheduler: &Scheduler,
        grid: &Grid,
        arguments: &[Arg<'_>],
    ) -> Result<Command> {
        let pairs = || self.parameters.iter().zip(arguments);
        let mut reports = Vec::new();
        for (parameter, argument) in pairs() {
            if parameter.checked
                && let Value::Object { view, .. } = &argument.value
            {
                reports.push((
                    parameter,
                    view.layout().shape(),
                    Report::new(scheduler, argument.element.size)?,
                ));
            }
        }

        let mut accesses = SmallVec::<[Access<'_>; 8]>::new();
        let mut report_buffers = Vec::new();
        for argument in arguments {
            if let Value::Object { access, .. } = argument.value {
                accesses.push(access);
            }
        }
        for (_, _, report) in &mut reports {
            let (view, access) = report.0.view_mut().into_access();
            report_buffers.push(view.buffer().raw());
            accesses.push(access);
        }
        let command = submit(scheduler, &mut accesses, |batch| {
            let (kernel, mut report_buffers) = (self.handle.lock(), report_buffers.iter().copied());
            // SAFETY: the lock is held until the kernel is queued, every argument is set and is
            // borrowed until then, and the batch has claimed their buffers. The rest is the
            // caller's contract.
            unsafe {
                for (parameter, argument) in pairs() {
                    set(&kernel, parameter, argument, &mut report_buffers)?;
                }
                batch.launch(
                    &kernel,
                    &grid.global[..grid.rank],
                    grid.local.as_ref().map(|local| &local[..grid.rank]),
                )
            }
        })?;
        drop(accesses);

        for (parameter, shape, report) in &reports {
            if let Some(index) = report.stray_index(shape.len())? {
                return Err(Error::StrayAccess {
                    kernel: self.name.clone(),
                    parameter: parameter.name.as_str().into(),
                    index,
                    shape: shape.to_vec(),
                });
            }
        }
        Ok(command)
    }
}

/// # Safety
/// No other thread uses the kernel, `argument` suits `parameter`, and `reports` has a live buffer
/// for each checked tensor.
#[inline]
unsafe fn set(
    kernel: &KernelHandle,
    parameter: &Parameter,
    argument: &Arg<'_>,
    reports: &mut impl Iterator<Item = cl_mem>,
) -> Result<()> {
    let index = parameter.index;
    // SAFETY: the caller's contract. A tensor's parts are those of `CLTENSOR_TENSOR`, in order, and
    // local memory is asked for by a size with no value (Setting Kernel Arguments).
    unsafe {
        match &argument.value {
            Value::Scalar(bytes) => kernel.set_arg(index, &bytes[..]),
            Value::Local { len } => {
                cl::set_kernel_arg(kernel.get(), index, len * argument.element.size, ptr::null())
                    .called("clSetKernelArg")
            }
            Value::Object { view, .. } => {
                kernel.set_arg(index, &view.buffer().raw())?;
                let Passing::Tensor { .. } = parameter.passing else { return Ok(()) };
                kernel.set_arg(index + 1, &layout_words(view.layout(), parameter.checked)[..])?;
                if parameter.checked {
                    kernel.set_arg(index + 2, &reports.next().expect("one was made for it"))?;
                }
                Ok(())
            }
        }
    }
}

/// A `cltensor_layoutN`. A layout's numbers are at most `isize::MAX`.
#[inline]
fn layout_words(layout: &Layout, checked: bool) -> SmallVec<[i64; 1 + 4 * MAX_RANK]> {
    let (shape, strides) = (layout.shape(), layout.strides());
    let mut words: SmallVec<_> =
        [layout.offset()].iter().chain(&*shape).chain(&*strides).map(|&word| word as i64).collect();
    if checked {
        let padding = |axis| layout.padding().around(axis, shape.len());
        words.extend((0..shape.len()).map(|axis| -(padding(axis).0 as i64)));
        words.extend((0..shape.len()).map(|axis| (shape[axis] + padding(axis).1) as i64));
    }
    words
}
