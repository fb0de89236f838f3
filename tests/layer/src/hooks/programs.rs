//! Programs, kernels and their arguments.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use opencl_sys::{
    CL_KERNEL_ARG_ACCESS_QUALIFIER, CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_TYPE_CONST,
    CL_KERNEL_ARG_TYPE_QUALIFIER, CL_SUCCESS, cl_bitfield, cl_int, cl_uint,
};

use super::{Raw, code, counted_on, create, pointer, release};
use crate::buffers::Access;
use crate::ledger::Kind;
use crate::state::state;

install!(
    clCreateProgramWithSource,
    clCreateProgramWithBinary,
    clBuildProgram,
    clReleaseProgram,
    clCreateKernel,
    clSetKernelArg,
    clReleaseKernel,
);

unsafe extern "C" fn clCreateProgramWithSource(
    context: Raw,
    count: cl_uint,
    sources: *mut *const c_char,
    lengths: *const usize,
    code_out: *mut cl_int,
) -> Raw {
    let run = |code| driver!(clCreateProgramWithSource(context, count, sources, lengths, code));
    pointer(
        create("clCreateProgramWithSource", Kind::Program, Some((Kind::Context, context)), run),
        code_out,
    )
}

unsafe extern "C" fn clCreateProgramWithBinary(
    context: Raw,
    count: cl_uint,
    devices: *const Raw,
    lengths: *const usize,
    binaries: *mut *const u8,
    codes_out: *mut cl_int,
    code_out: *mut cl_int,
) -> Raw {
    let run = |code| {
        driver!(clCreateProgramWithBinary(
            context, count, devices, lengths, binaries, codes_out, code
        ))
    };
    pointer(
        create("clCreateProgramWithBinary", Kind::Program, Some((Kind::Context, context)), run),
        code_out,
    )
}

unsafe extern "C" fn clBuildProgram(
    program: Raw,
    count: cl_uint,
    devices: *const Raw,
    options: *const c_char,
    notify: Option<unsafe extern "C" fn(Raw, Raw)>,
    data: Raw,
) -> cl_int {
    // `buffers_of` needs to know which parameters are const.
    let given = if options.is_null() { c"" } else { CStr::from_ptr(options) };
    let options = [b"-cl-kernel-arg-info ", given.to_bytes_with_nul()].concat();
    code(counted_on("clBuildProgram", Kind::Program, program, || {
        driver!(clBuildProgram(program, count, devices, options.as_ptr().cast(), notify, data))
    }))
}

unsafe extern "C" fn clReleaseProgram(program: Raw) -> cl_int {
    release(
        "clReleaseProgram",
        Kind::Program,
        program,
        |_| {},
        || driver!(clReleaseProgram(program)),
    )
}

unsafe extern "C" fn clCreateKernel(
    program: Raw,
    name: *const c_char,
    code_out: *mut cl_int,
) -> Raw {
    let run = |code| driver!(clCreateKernel(program, name, code));
    pointer(create("clCreateKernel", Kind::Kernel, Some((Kind::Program, program)), run), code_out)
}

unsafe extern "C" fn clReleaseKernel(kernel: Raw) -> cl_int {
    let last = |kernel| drop(state().arguments.remove(&kernel));
    release("clReleaseKernel", Kind::Kernel, kernel, last, || driver!(clReleaseKernel(kernel)))
}

unsafe extern "C" fn clSetKernelArg(
    kernel: Raw,
    index: cl_uint,
    size: usize,
    value: *const c_void,
) -> cl_int {
    let set = counted_on("clSetKernelArg", Kind::Kernel, kernel, || {
        driver!(clSetKernelArg(kernel, index, size, value))
    });
    if set.is_ok() {
        let state = &mut *state();
        let arguments = state.arguments.entry(kernel.into()).or_default();
        let handle = (size == size_of::<Raw>() && !value.is_null())
            .then(|| value.cast::<Raw>().read_unaligned().into());
        match handle.filter(|&handle| state.ledger.holds(Kind::Buffer, handle)) {
            Some(buffer) => arguments.insert(index, buffer),
            None => arguments.remove(&index),
        };
    }
    code(set)
}

/// The buffers that a launch of `kernel` uses. One that is not known to be written counts as read.
pub unsafe fn buffers_of(call: &str, kernel: Raw) -> Vec<(Raw, Access)> {
    state().ledger.check(call, Kind::Kernel, kernel.into());
    let arguments = state().arguments.get(&kernel.into()).cloned().unwrap_or_default();
    let access = |index| {
        // opencl-sys declares this type with half its width.
        let qualifiers = argument_info::<cl_bitfield>(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
        let is_const = |bits| bits & cl_bitfield::from(CL_KERNEL_ARG_TYPE_CONST) != 0;
        let image_access = argument_info(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
        if qualifiers.is_none_or(is_const) || image_access == Some(CL_KERNEL_ARG_ACCESS_READ_ONLY) {
            Access::Read
        } else {
            Access::Write
        }
    };
    arguments.into_iter().map(|(index, buffer)| (buffer.raw(), access(index))).collect()
}

/// `T` is the type of the answer to `name`.
unsafe fn argument_info<T: Default>(kernel: Raw, index: cl_uint, name: cl_uint) -> Option<T> {
    let mut answer = T::default();
    let (size, value) = (size_of::<T>(), (&raw mut answer).cast());
    let code = driver!(clGetKernelArgInfo(kernel, index, name, size, value, ptr::null_mut()));
    (code == CL_SUCCESS).then_some(answer)
}
