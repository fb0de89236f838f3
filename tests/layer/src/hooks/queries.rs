//! Queries, and the switches that change their answers.

use std::ptr;

use opencl_sys::{
    CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
    CL_DEVICE_IMAGE_SUPPORT, CL_DEVICE_LOCAL_MEM_SIZE, CL_DEVICE_MAX_WORK_GROUP_SIZE,
    CL_DEVICE_NOT_FOUND, CL_DEVICE_PLATFORM, CL_DEVICE_PROFILE, CL_DEVICE_SVM_CAPABILITIES,
    CL_DEVICE_TYPE, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, CL_FALSE, CL_OUT_OF_HOST_MEMORY,
    CL_PLATFORM_NAME, CL_PLATFORM_VERSION, cl_device_svm_capabilities, cl_device_type, cl_int,
    cl_uint,
};

use super::{Raw, Status, code, counted, counted_on, status, store};
use crate::ledger::Kind;
use crate::switches::SWITCHES;
use crate::{NARROW_IMAGE_BUFFER, SMALL_GROUP, SMALL_LOCAL_MEMORY, SMALL_MEMORY};

install!(
    clGetPlatformIDs,
    clGetPlatformInfo,
    clGetDeviceIDs,
    clGetDeviceInfo,
    clGetContextInfo,
    clGetCommandQueueInfo,
    clGetMemObjectInfo,
    clGetProgramInfo,
    clGetProgramBuildInfo,
    clGetKernelInfo,
    clGetKernelArgInfo,
    clGetKernelWorkGroupInfo,
    clGetEventProfilingInfo,
);

macro_rules! queries {
    ($($call:ident($kind:ident $(, $detail:ident: $type:ty)?)),*) => {$(
        unsafe extern "C" fn $call(
            object: Raw, $($detail: $type,)? name: cl_uint, size: usize, value: Raw, size_out: *mut usize,
        ) -> cl_int {
            code(counted_on(stringify!($call), Kind::$kind, object, || {
                driver!($call(object, $($detail,)? name, size, value, size_out))
            }))
        }
    )*};
}

queries!(
    clGetContextInfo(Context),
    clGetCommandQueueInfo(Queue),
    clGetMemObjectInfo(Buffer),
    clGetProgramInfo(Program),
    clGetProgramBuildInfo(Program, device: Raw),
    clGetKernelInfo(Kernel),
    clGetKernelArgInfo(Kernel, index: cl_uint),
    clGetKernelWorkGroupInfo(Kernel, device: Raw),
    clGetEventProfilingInfo(Event)
);

/// No driver has this handle, and none is ever given it.
const BROKEN_PLATFORM: Raw = ptr::dangling_mut();

fn working(platform: Raw) -> Status {
    if platform == BROKEN_PLATFORM { Err(CL_OUT_OF_HOST_MEMORY) } else { Ok(()) }
}

unsafe extern "C" fn clGetPlatformIDs(
    room: cl_uint,
    list: *mut Raw,
    count_out: *mut cl_uint,
) -> cl_int {
    code(counted("clGetPlatformIDs", || {
        if !SWITCHES.broken_platform {
            return status(driver!(clGetPlatformIDs(room, list, count_out)));
        }
        let mut count = 0;
        status(driver!(clGetPlatformIDs(0, ptr::null_mut(), &raw mut count)))?;
        store(count_out, count + 1);
        store(list, BROKEN_PLATFORM);
        if room > 1 {
            status(driver!(clGetPlatformIDs(room - 1, list.add(1), &raw mut count)))?;
        }
        Ok(())
    }))
}

unsafe extern "C" fn clGetPlatformInfo(
    platform: Raw,
    name: cl_uint,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> cl_int {
    code(counted("clGetPlatformInfo", || {
        working(platform)?;
        let text: &[u8] = match name {
            CL_PLATFORM_VERSION if SWITCHES.updated_platform => b"OpenCL 3.0 after an update\0",
            CL_PLATFORM_NAME if SWITCHES.named_nvidia => b"NVIDIA CUDA\0",
            _ => return status(driver!(clGetPlatformInfo(platform, name, size, value, size_out))),
        };
        store(size_out, text.len());
        if size >= text.len() && !value.is_null() {
            ptr::copy_nonoverlapping(text.as_ptr(), value.cast(), text.len());
        }
        Ok(())
    }))
}

unsafe extern "C" fn clGetDeviceIDs(
    platform: Raw,
    kind: cl_device_type,
    room: cl_uint,
    list: *mut Raw,
    count_out: *mut cl_uint,
) -> cl_int {
    code(counted("clGetDeviceIDs", || {
        working(platform)?;
        if SWITCHES.no_devices {
            store(count_out, 0);
            return Err(CL_DEVICE_NOT_FOUND);
        }
        status(driver!(clGetDeviceIDs(platform, kind, room, list, count_out)))
    }))
}

unsafe extern "C" fn clGetDeviceInfo(
    device: Raw,
    name: cl_uint,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> cl_int {
    code(counted("clGetDeviceInfo", || {
        status(driver!(clGetDeviceInfo(device, name, size, value, size_out)))?;
        match name {
            CL_DEVICE_SVM_CAPABILITIES if SWITCHES.no_svm => {
                store::<cl_device_svm_capabilities>(value.cast(), 0);
            }
            CL_DEVICE_IMAGE_SUPPORT if SWITCHES.no_images => store(value.cast(), CL_FALSE),
            CL_DEVICE_IMAGE_MAX_BUFFER_SIZE if SWITCHES.few_images => {
                store(value.cast(), NARROW_IMAGE_BUFFER);
            }
            CL_DEVICE_GLOBAL_MEM_SIZE if SWITCHES.small_memory => {
                store(value.cast(), SMALL_MEMORY as u64);
            }
            CL_DEVICE_MAX_WORK_GROUP_SIZE if SWITCHES.small_groups => {
                store(value.cast(), SMALL_GROUP)
            }
            CL_DEVICE_LOCAL_MEM_SIZE if SWITCHES.small_groups => {
                store(value.cast(), SMALL_LOCAL_MEMORY)
            }
            CL_DEVICE_TYPE if SWITCHES.first_is_gpu && is_first(device) => {
                store(value.cast(), CL_DEVICE_TYPE_GPU);
            }
            CL_DEVICE_COMPILER_AVAILABLE if SWITCHES.first_lacks_compiler && is_first(device) => {
                store(value.cast(), CL_FALSE);
            }
            CL_DEVICE_PROFILE if SWITCHES.first_is_embedded && is_first(device) => {
                let profile = *b"EMBEDDED_PROFILE\0";
                store(size_out, profile.len());
                if size >= profile.len() {
                    store(value.cast(), profile);
                }
            }
            _ => {}
        }
        Ok(())
    }))
}

unsafe fn is_first(device: Raw) -> bool {
    let (mut platform, mut first): (Raw, Raw) = (ptr::null_mut(), ptr::null_mut());
    let answer = (&raw mut platform).cast();
    driver!(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, size_of::<Raw>(), answer, ptr::null_mut()));
    driver!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &raw mut first, ptr::null_mut()));
    device == first
}
