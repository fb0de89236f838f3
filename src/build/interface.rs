//! What a driver says about a kernel, as plain data that the cache can keep.

use nanoserde::{DeBin, SerBin};

/// A kernel's arguments and limits on one device, as the driver reports them.
#[derive(Clone, Debug, DeBin, SerBin)]
pub struct KernelInterface {
    /// The kernel's name as the source has it.
    pub name: String,
    /// The kernel's name as the driver has it, which may have a prefix.
    pub symbol: String,
    pub slots: Vec<Slot>,
    pub max_work_group_size: usize,
    /// The kernel's `reqd_work_group_size`, in OpenCL's order.
    pub required_work_group: Option<[usize; 3]>,
    /// The bytes of `__local` memory that the kernel declares itself.
    pub local_bytes: u64,
}

/// One kernel argument as the driver reports it: what one call of `clSetKernelArg` sets.
#[derive(Clone, Debug, DeBin, SerBin)]
pub struct Slot {
    pub name: String,
    /// The argument's type, without qualifiers, with typedefs unresolved, and ending in `*` for a
    /// pointer.
    pub type_name: String,
    pub space: Space,
    /// An image's access qualifier. A pointer to `const` is read-only, and any other argument
    /// read-write.
    pub access: KernelAccess,
}

/// What a kernel may do with the memory that it is given.
#[derive(Clone, Copy, Debug, DeBin, SerBin, PartialEq, Eq)]
pub enum KernelAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// An OpenCL address space.
#[derive(Clone, Copy, Debug, DeBin, SerBin, PartialEq, Eq)]
pub enum Space {
    Private,
    Local,
    Global,
    Constant { max_bytes: u64 },
}
