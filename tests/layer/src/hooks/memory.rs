//! Buffers, their maps, and shared virtual memory.

use std::ffi::c_void;
use std::ptr;

use opencl_sys::{
    CL_FALSE, CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_MEM_SVM_FINE_GRAIN_BUFFER,
    CL_MEM_USE_HOST_PTR, CL_SUCCESS, cl_bool, cl_buffer_region, cl_int, cl_map_flags, cl_mem_flags,
    cl_svm_mem_flags, cl_uint,
};

use super::enqueue::{Enqueue, Events};
use super::events::start;
use super::{Raw, code, counted_on, create, pointer, release, status};
use crate::JUNK;
use crate::buffers::{Access, Buffer, Mapping, Placement};
use crate::ledger::{Handle, Kind};
use crate::state::{state, violation};

install!(
    clCreateBuffer,
    clCreateSubBuffer,
    clReleaseMemObject,
    clSetMemObjectDestructorCallback,
    clEnqueueMapBuffer,
    clEnqueueUnmapMemObject,
    clSVMAlloc,
    clSVMFree,
);

/// Larger allocations are left as the driver makes them, since tests of limits never touch them.
pub const MOST_JUNK: usize = 1 << 28;

unsafe extern "C" fn clCreateBuffer(
    context: Raw,
    flags: cl_mem_flags,
    size: usize,
    host: Raw,
    code_out: *mut cl_int,
) -> Raw {
    let buffer = create("clCreateBuffer", Kind::Buffer, Some((Kind::Context, context)), |code| {
        if !host.is_null() || size > MOST_JUNK {
            return driver!(clCreateBuffer(context, flags, size, host, code));
        }
        let mut junk = vec![JUNK; size];
        driver!(clCreateBuffer(
            context,
            flags | CL_MEM_COPY_HOST_PTR,
            size,
            junk.as_mut_ptr().cast(),
            code
        ))
    });
    if let Ok(buffer) = buffer {
        let host_address = (flags & CL_MEM_USE_HOST_PTR != 0).then_some(host as usize);
        state().buffers.insert(buffer.into(), Buffer::over(host_address));
    }
    pointer(buffer, code_out)
}

unsafe extern "C" fn clCreateSubBuffer(
    parent: Raw,
    flags: cl_mem_flags,
    kind: cl_uint,
    region: *const c_void,
    code_out: *mut cl_int,
) -> Raw {
    let run = |code| driver!(clCreateSubBuffer(parent, flags, kind, region, code));
    let created = create("clCreateSubBuffer", Kind::Buffer, Some((Kind::Buffer, parent)), run);
    if let Ok(sub_buffer) = created {
        let cl_buffer_region { origin, size } = region.cast::<cl_buffer_region>().read_unaligned();
        let placement = Placement { buffer: parent.into(), bytes: origin..origin + size };
        state().sub_buffers.insert(sub_buffer.into(), placement);
    }
    pointer(created, code_out)
}

unsafe extern "C" fn clReleaseMemObject(buffer: Raw) -> cl_int {
    let last = |handle| {
        let mut state = state();
        if state.sub_buffers.remove(&handle).is_some() {
            return;
        }
        let record = &state.buffers[&handle];
        if record.has_destructor && record.host_address.is_some() && !record.is_idle(&state.order) {
            violation!("a destructor callback may free memory that a command still uses");
        }
        if record.mappings.iter().any(|mapping| !mapping.unmap_refused) {
            violation!("clReleaseMemObject releases a buffer that is mapped");
        }
        let history = record.history.clone();
        // One over the program's memory is remembered until that memory may be freed.
        if record.host_address.is_none() {
            let record = state.buffers.remove(&handle);
            state.retired.extend(
                record
                    .into_iter()
                    .flat_map(|record| record.mappings)
                    .map(|mapping| (history.clone(), mapping)),
            );
        }
        drop(state);
        // Its destructor must run without anyone's waiting.
        start(&history);
    };
    release("clReleaseMemObject", Kind::Buffer, buffer, last, || {
        driver!(clReleaseMemObject(buffer))
    })
}

type Destructor = Option<unsafe extern "C" fn(Raw, Raw)>;

unsafe extern "C" fn clSetMemObjectDestructorCallback(
    buffer: Raw,
    notify: Destructor,
    data: Raw,
) -> cl_int {
    unsafe extern "C" fn destroyed(buffer: Raw, callback: Raw) {
        state().buffers.remove(&buffer.into());
        if let (Some(notify), data) = *Box::from_raw(callback.cast::<(Destructor, Raw)>()) {
            notify(buffer, data);
        }
    }
    code(counted_on("clSetMemObjectDestructorCallback", Kind::Buffer, buffer, || {
        state().buffers.entry(buffer.into()).and_modify(|record| record.has_destructor = true);
        let callback = Box::into_raw(Box::new((notify, data)));
        driver!(clSetMemObjectDestructorCallback(buffer, Some(destroyed), callback.cast()))
    }))
}

unsafe extern "C" fn clEnqueueMapBuffer(
    queue: Raw,
    buffer: Raw,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    count: cl_uint,
    list: *const Raw,
    out: *mut Raw,
    code_out: *mut cl_int,
) -> Raw {
    let (call, handle) = ("clEnqueueMapBuffer", Handle::from(buffer));
    let (range, access) = (offset..offset.saturating_add(size), Access::of_map(flags));
    state().ledger.check(call, Kind::Buffer, handle);
    state().buffers[&handle].check_no_overlap(&range, access);

    let map =
        Enqueue { call, queue, buffers: &[(buffer, access)], events: Events(count, list, out) };
    let mapped = map.submit(blocking, |command, Events(count, list, out)| {
        let mut code = CL_SUCCESS;
        let address = driver!(clEnqueueMapBuffer(
            queue,
            buffer,
            CL_FALSE,
            flags,
            offset,
            size,
            count,
            list,
            out,
            &raw mut code
        ));
        status(code)?;
        let mut state = state();
        let record = state.buffers.get_mut(&handle).expect("checked above");
        let mut mapping =
            Mapping::new(range, flags, address as usize, record.host_address.is_none(), command);
        // A blocking map that fails gives the program nothing to unmap.
        mapping.unmap_refused = command.fails && blocking != CL_FALSE;
        let address = mapping.address();
        record.mappings.push(mapping);
        Ok(address as Raw)
    });
    pointer(mapped, code_out)
}

unsafe extern "C" fn clEnqueueUnmapMemObject(
    queue: Raw,
    buffer: Raw,
    address: Raw,
    count: cl_uint,
    list: *const Raw,
    out: *mut Raw,
) -> cl_int {
    let (call, handle) = ("clEnqueueUnmapMemObject", Handle::from(buffer));
    state().ledger.check(call, Kind::Buffer, handle);
    let Some(mut mapping) =
        state().buffers.get_mut(&handle).and_then(|record| record.take_mapping(address as usize))
    else {
        violation!("{call} was given a pointer that is not mapped");
    };

    let unmap = Enqueue {
        call,
        queue,
        buffers: &[(buffer, mapping.access())],
        events: Events(count, list, out),
    };
    let unmapped = unmap.submit(CL_FALSE, |command, Events(count, list, out)| {
        mapping.check_precedes(command, &state().order);
        if !command.fails {
            mapping.write_back();
        }
        let address = mapping.driver_address as Raw;
        status(driver!(clEnqueueUnmapMemObject(queue, buffer, address, count, list, out)))
            .map(|()| command.clock.clone())
    });
    let mut state = state();
    match unmapped {
        Ok(clock) => state.retired.push((clock, mapping)),
        Err(code) => {
            mapping.unmap_refused = true;
            state.buffers.entry(handle).or_default().mappings.push(mapping);
            return code;
        }
    }
    CL_SUCCESS
}

unsafe extern "C" fn clSVMAlloc(
    context: Raw,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: cl_uint,
) -> Raw {
    let memory = create("clSVMAlloc", Kind::Svm, Some((Kind::Context, context)), |code| {
        let memory = driver!(clSVMAlloc(context, flags, size, alignment));
        if memory.is_null() {
            code.write(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        } else if flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0 && size <= MOST_JUNK {
            memory.cast::<u8>().write_bytes(JUNK, size);
        }
        memory
    });
    pointer(memory, ptr::null_mut())
}

unsafe extern "C" fn clSVMFree(context: Raw, memory: Raw) {
    if !memory.is_null() {
        let state = &mut *state();
        state.ledger.release("clSVMFree", Kind::Svm, memory.into());
        let over_it =
            |_: &Handle, buffer: &mut Buffer| buffer.host_address == Some(memory as usize);
        for (handle, buffer) in state.buffers.extract_if(over_it) {
            if state.ledger.holds(Kind::Buffer, handle) || !buffer.is_idle(&state.order) {
                violation!("clSVMFree frees memory that a buffer or a command still uses");
            }
        }
    }
    driver!(clSVMFree(context, memory));
}
