//! The OpenCL calls that make programs and kernels, and describe them.

use std::convert::Infallible;
use std::ffi::CString;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use opencl3::device::{CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, get_device_info};
use opencl3::error_codes::{
    CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS, CL_INVALID_KERNEL_NAME,
};
use opencl3::{kernel, program};

use super::input::Input;
use super::interface::{KernelAccess, KernelInterface, Slot, Space};
use crate::error::problem::BuildProblem;
use crate::error::{Error, Result};
use crate::scheduler::{Context, Device, DriverResult, KernelHandle, ProgramHandle, Scheduler};

/// How many sources the OpenCL compiler has been given for a context.
#[derive(Default)]
struct BuildCount(AtomicUsize);

impl BuildCount {
    fn of(context: &Context) -> &Self {
        let Ok(count) = context.attachment(|| Ok::<_, Infallible>(Self::default()));
        count
    }
}

impl Scheduler {
    /// How many sources have been compiled for this scheduler's context, the library's own
    /// included. A program that came from the [cache](crate::cl_program#the-program-cache) does not
    /// count.
    ///
    /// ```
    /// use cltensor::{Program, Scheduler};
    ///
    /// Program::build("__kernel void idle(int unused) {}")?;
    /// println!("{} compiled", Scheduler::get()?.builds());
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn builds(&self) -> usize {
        BuildCount::of(self.context()).0.load(Ordering::Relaxed)
    }
}

/// Compiles a source into a program. A compiler's complaint is an `Error::Build` with the raw log.
pub(super) fn compile(context: &Context, input: &Input<'_>) -> Result<ProgramHandle> {
    // cl3 crashes on an empty string, and on more than one.
    let source = format!("{}\n", input.source());
    let raw = program::create_program_with_source(context.raw(), &[&source]);
    // SAFETY: a new program comes with one reference.
    let program = unsafe { ProgramHandle::new(raw.called("clCreateProgramWithSource")?) };
    BuildCount::of(context).0.fetch_add(1, Ordering::Relaxed);
    build(context, program, input)
}

/// Makes a program from a binary that the driver gave earlier.
///
/// # Safety
/// [`binary`] gave these bytes for this device and driver. Drivers do not check them.
pub(super) unsafe fn load(
    context: &Context,
    binary: &[u8],
    input: &Input<'_>,
) -> Result<ProgramHandle> {
    let devices = [context.device().id()];
    // SAFETY: the device is the context's, the binary is the caller's contract, and a new program
    // comes with one reference.
    let program = unsafe {
        let raw = program::create_program_with_binary(context.raw(), &devices, &[binary]);
        ProgramHandle::new(raw.called("clCreateProgramWithBinary")?)
    };
    build(context, program, input)
}

fn build(context: &Context, program: ProgramHandle, input: &Input<'_>) -> Result<ProgramHandle> {
    let (raw, device) = (program.get(), context.device().id());
    let built = program::build_program(raw, &[device], input.options(), None, ptr::null_mut());
    let Err(error) = built.called("clBuildProgram") else { return Ok(program) };
    let problem = match built {
        Err(CL_BUILD_PROGRAM_FAILURE) => BuildProblem::Source,
        Err(CL_INVALID_BUILD_OPTIONS) => BuildProblem::Options,
        _ => return Err(error),
    };
    let log = program::get_program_build_info(raw, device, program::CL_PROGRAM_BUILD_LOG);
    let log = String::from(log.called("clGetProgramBuildInfo")?);
    Err(Error::Build { problem, log: format!("{}\n{error}", log.trim()).trim().to_owned() })
}

/// The binary for the context's device, if the driver gives one. PoCL generates the machine code of
/// every kernel now, and not at its first launch.
pub(super) fn binary(context: &Context, program: &ProgramHandle) -> Option<Vec<u8>> {
    let info = |name| program::get_program_info(program.get(), name).ok();
    // A context from other code may have more devices than ours.
    let devices = Vec::<isize>::from(info(program::CL_PROGRAM_DEVICES)?);
    let ours = devices.iter().position(|&device| device == context.device().id() as isize)?;
    let binaries = Vec::<Vec<u8>>::from(info(program::CL_PROGRAM_BINARIES)?);
    binaries.into_iter().nth(ours).filter(|binary| !binary.is_empty())
}

/// The driver's names for a program's kernels.
pub(super) fn kernel_symbols(program: &ProgramHandle) -> Result<Vec<String>> {
    let info = |name| program::get_program_info(program.get(), name).called("clGetProgramInfo");
    // For a program with no kernels, PoCL's list of names is garbage.
    if usize::from(info(program::CL_PROGRAM_NUM_KERNELS)?) == 0 {
        return Ok(Vec::new());
    }
    let names = String::from(info(program::CL_PROGRAM_KERNEL_NAMES)?);
    Ok(names.split([';', '\0']).filter(|name| !name.is_empty()).map(Into::into).collect())
}

pub(super) fn create_kernel(program: &ProgramHandle, symbol: &str) -> Result<KernelHandle> {
    let symbol = CString::new(symbol).map_err(|_| CL_INVALID_KERNEL_NAME);
    let raw = symbol.and_then(|symbol| kernel::create_kernel(program.get(), &symbol));
    // SAFETY: a new kernel comes with one reference, and keeps its program alive.
    Ok(unsafe { KernelHandle::new(raw.called("clCreateKernel")?) })
}

/// Describes a kernel that was compiled from source.
pub(super) fn interface(
    device: &Device,
    handle: &KernelHandle,
    symbol: String,
) -> Result<KernelInterface> {
    let info = |name| {
        kernel::get_kernel_work_group_info(handle.get(), device.id(), name)
            .called("clGetKernelWorkGroupInfo")
    };
    let required = Vec::<usize>::from(info(kernel::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?);
    let count = kernel::get_kernel_info(handle.get(), kernel::CL_KERNEL_NUM_ARGS);
    let slots = (0..count.called("clGetKernelInfo")?.into()).map(|at| slot(device, handle, at));
    Ok(KernelInterface {
        name: as_written(&symbol),
        symbol,
        slots: slots.collect::<Result<_>>()?,
        max_work_group_size: info(kernel::CL_KERNEL_WORK_GROUP_SIZE)?.into(),
        required_work_group: required.try_into().ok().filter(|size| *size != [0; 3]),
        local_bytes: info(kernel::CL_KERNEL_LOCAL_MEM_SIZE)?.into(),
    })
}

fn slot(device: &Device, handle: &KernelHandle, index: u32) -> Result<Slot> {
    let info =
        |name| kernel::get_kernel_arg_info(handle.get(), index, name).called("clGetKernelArgInfo");
    let space = match info(kernel::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?.into() {
        kernel::CL_KERNEL_ARG_ADDRESS_PRIVATE => Space::Private,
        kernel::CL_KERNEL_ARG_ADDRESS_LOCAL => Space::Local,
        kernel::CL_KERNEL_ARG_ADDRESS_CONSTANT => {
            let limit = get_device_info(device.id(), CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
            Space::Constant { max_bytes: limit.called("clGetDeviceInfo")?.into() }
        }
        _ => Space::Global,
    };
    let type_name = String::from(info(kernel::CL_KERNEL_ARG_TYPE_NAME)?).trim().to_owned();
    let qualifiers = u64::from(info(kernel::CL_KERNEL_ARG_TYPE_QUALIFIER)?);
    let is_const = qualifiers & u64::from(kernel::CL_KERNEL_ARG_TYPE_CONST) != 0;
    let access =
        match (type_name.ends_with('*'), info(kernel::CL_KERNEL_ARG_ACCESS_QUALIFIER)?.into()) {
            (true, _) if is_const => KernelAccess::ReadOnly,
            (false, kernel::CL_KERNEL_ARG_ACCESS_READ_ONLY) => KernelAccess::ReadOnly,
            (false, kernel::CL_KERNEL_ARG_ACCESS_WRITE_ONLY) => KernelAccess::WriteOnly,
            _ => KernelAccess::ReadWrite,
        };
    Ok(Slot {
        name: as_written(&String::from(info(kernel::CL_KERNEL_ARG_NAME)?)),
        type_name,
        space,
        access,
    })
}

/// A name as the source has it. PoCL renames whatever is named like a built-in function, as `step`
/// is.
fn as_written(reported: &str) -> String {
    reported.strip_prefix("_cl_").unwrap_or(reported).into()
}

impl KernelHandle {
    /// Sets the kernel's argument `index` to the bytes of `value`.
    ///
    /// # Safety
    /// No other thread uses the kernel, and `value` is the bytes of what slot `index` takes. A
    /// buffer must stay alive until the kernel has been queued.
    #[inline]
    pub(crate) unsafe fn set_arg<T: ?Sized>(&self, index: u32, value: &T) -> Result<()> {
        let (size, value) = (size_of_val(value), ptr::from_ref(value).cast());
        // SAFETY: the caller's contract; the driver copies the bytes during the call.
        unsafe { kernel::set_kernel_arg(self.get(), index, size, value) }.called("clSetKernelArg")
    }

    /// Gives the kernel's argument `index` this many bytes of local memory.
    ///
    /// # Safety
    /// No other thread uses the kernel, and slot `index` is a pointer to local memory.
    #[inline]
    pub(crate) unsafe fn set_local_arg(&self, index: u32, bytes: usize) -> Result<()> {
        // SAFETY: the caller's contract; local memory is asked for by a size with no value
        // (Setting Kernel Arguments).
        unsafe { kernel::set_kernel_arg(self.get(), index, bytes, ptr::null()) }
            .called("clSetKernelArg")
    }
}
