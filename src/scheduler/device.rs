//! What a device is and can do.

use std::fmt;
use std::sync::Arc;

use opencl3::device::{self as cl, CL_DEVICE_SVM_FINE_GRAIN_BUFFER};
use opencl3::platform::Platform;
use opencl3::types::cl_device_id;

use super::raw::{DeviceHandle, DriverResult};
use super::variables::choice;
use crate::error::Result;

/// How a buffer is mapped to the host: directly, or through a copy. Mapped elements read and write
/// alike either way.
///
/// ```
/// use cltensor::{Device, Scheduler, TransferPath};
///
/// let scheduler = Scheduler::with_transfer_path(&Device::preferred()?, TransferPath::Staged)?;
/// assert_eq!(scheduler.new_queue()?.transfer_path(), TransferPath::Staged);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TransferPath {
    /// The host uses the buffer's own memory. Best where host and device share it.
    InPlace,
    /// The mapped elements are copied through pinned host memory. Best on a discrete GPU.
    Staged,
}

impl fmt::Display for TransferPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::InPlace => "in-place",
            Self::Staged => "staged",
        })
    }
}

/// The sort of processor that a [`Device`] is.
///
/// ```
/// use cltensor::{Device, DeviceKind};
///
/// let gpus = Device::all()?.into_iter().filter(|device| device.kind() == DeviceKind::Gpu);
/// println!("{} GPUs", gpus.count());
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// A central processor, or a simulator that runs on one.
    Cpu,
    /// Anything else.
    Other,
}

/// An OpenCL device, which [`Scheduler::new`](crate::Scheduler::new) opens.
///
/// ```
/// for device in cltensor::Device::all()? {
///     println!("{device}: {} bytes in a buffer", device.max_buffer_size());
/// }
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Facts>);

struct Facts {
    raw: cl::Device,
    /// Keeps the device retained, as a sub-device is destroyed at its last release. OpenCL has had
    /// references to devices since 1.2.
    _reference: Option<DeviceHandle>,
    name: String,
    platform: Platform,
    platform_name: String,
    version: String,
    driver_version: String,
    extensions: String,
    kind: DeviceKind,
    compute_units: u32,
    native_float_lanes: u32,
    memory_size: u64,
    max_buffer_size: u64,
    local_memory_size: u64,
    max_work_group_size: usize,
    max_parameter_size: usize,
    max_constant_buffer_size: u64,
    sub_buffer_alignment: usize,
    image_limits: Option<ImageLimits>,
    has_compiler: bool,
    has_64_bit_integers: bool,
    is_remote: bool,
    shares_host_memory: bool,
    fine_grained_svm: bool,
    little_endian: bool,
    available: bool,
}

/// The largest shapes of images, outermost first.
struct ImageLimits {
    /// The largest image of two axes. An image of one axis may be as wide.
    plane: [usize; 2],
    volume: [usize; 3],
    /// The most texels in an `image1d_buffer_t`.
    over_buffer: usize,
}

impl ImageLimits {
    /// Asks a device for its limits on images. `None` for a device without images.
    fn query(device: cl::Device) -> opencl3::Result<Option<Self>> {
        if !device.image_support()? {
            return Ok(None);
        }
        Ok(Some(Self {
            plane: [device.image2d_max_height()?, device.image2d_max_width()?],
            volume: [
                device.image3d_max_depth()?,
                device.image3d_max_height()?,
                device.image3d_max_width()?,
            ],
            over_buffer: device.image_max_buffer_size()?,
        }))
    }
}

impl Device {
    /// Asks the driver for the properties of `id`, which must be a live device.
    pub(super) fn query(id: cl_device_id) -> Result<Self> {
        const INFO: &str = "clGetDeviceInfo";
        let raw = cl::Device::new(id);
        let version = raw.version().called(INFO)?;
        let kind = match raw.dev_type().called(INFO)? {
            // Oclgrind claims every type, and must not be taken for the best GPU.
            bits if bits & cl::CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            bits if bits & cl::CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            _ => DeviceKind::Other,
        };
        let is_remote = version.contains("pocl-remote");
        // PoCL-Remote reports its server's unified memory, which is not this host's.
        let shares_host_memory = raw.host_unified_memory().called(INFO)? && !is_remote;
        let fine_grained_svm = shares_host_memory
            && version_number(&version) >= (2, 0)
            && u64::from(cl::get_device_info(id, cl::CL_DEVICE_SVM_CAPABILITIES).called(INFO)?)
                & CL_DEVICE_SVM_FINE_GRAIN_BUFFER
                != 0;
        let platform = Platform::new(raw.platform().called(INFO)?);
        let extensions = raw.extensions().called(INFO)?;
        // Only the embedded profile may lack 64-bit integers (OpenCL Embedded Profile).
        let has_64_bit_integers = raw.profile().called(INFO)? != "EMBEDDED_PROFILE"
            || is_listed("cles_khr_int64", &extensions);
        let reference = (version_number(&version) >= (1, 2)).then(|| {
            // SAFETY: the device is live, and the handle gets the reference that is made here.
            unsafe {
                cl::retain_device(id).called("clRetainDevice").map(|()| DeviceHandle::new(id))
            }
        });
        Ok(Self(Arc::new(Facts {
            _reference: reference.transpose()?,
            name: raw.name().called(INFO)?.trim().to_owned(),
            platform_name: platform.name().called("clGetPlatformInfo")?,
            driver_version: raw.driver_version().called(INFO)?.trim().to_owned(),
            // The driver counts bits.
            sub_buffer_alignment: raw.mem_base_addr_align().called(INFO)? as usize / 8,
            image_limits: ImageLimits::query(raw).called(INFO)?,
            has_compiler: raw.compiler_available().called(INFO)?,
            max_constant_buffer_size: raw.max_constant_buffer_size().called(INFO)?,
            max_parameter_size: raw.max_parameter_size().called(INFO)?,
            compute_units: raw.max_compute_units().called(INFO)?,
            native_float_lanes: raw.native_vector_width_float().called(INFO)?,
            memory_size: raw.global_mem_size().called(INFO)?,
            max_buffer_size: raw.max_mem_alloc_size().called(INFO)?,
            local_memory_size: raw.local_mem_size().called(INFO)?,
            max_work_group_size: raw.max_work_group_size().called(INFO)?,
            little_endian: raw.endian_little().called(INFO)?,
            available: raw.available().called(INFO)?,
            raw,
            extensions,
            has_64_bit_integers,
            platform,
            version,
            kind,
            is_remote,
            shares_host_memory,
            fine_grained_svm,
        })))
    }

    pub(crate) fn platform_id(&self) -> opencl3::types::cl_platform_id {
        self.0.platform.id()
    }

    /// The device's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The name of the device's platform, which is to say its driver.
    pub fn platform_name(&self) -> &str {
        &self.0.platform_name
    }

    /// The version of the device's driver, in the vendor's own words.
    pub fn driver_version(&self) -> &str {
        &self.0.driver_version
    }

    /// Whether the device lists an extension, such as `cl_khr_fp16`. The whole name must match.
    ///
    /// ```
    /// let device = cltensor::Device::preferred()?;
    /// let precision = if device.has_extension("cl_khr_fp64") { "double" } else { "float" };
    /// println!("{precision} on driver {}", device.driver_version());
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn has_extension(&self, name: &str) -> bool {
        is_listed(name, &self.0.extensions)
    }

    /// Whether the device is a GPU, a CPU or something else.
    pub fn kind(&self) -> DeviceKind {
        self.0.kind
    }

    /// The device's number of compute units, each of which runs work-groups of its own.
    pub fn compute_units(&self) -> usize {
        self.0.compute_units as usize
    }

    /// The bytes of memory that the device has for buffers.
    pub fn global_memory_size(&self) -> u64 {
        self.0.memory_size
    }

    /// The most bytes that one buffer may hold.
    pub fn max_buffer_size(&self) -> u64 {
        self.0.max_buffer_size
    }

    /// The bytes of `__local` memory that one work-group may use.
    pub fn local_memory_size(&self) -> u64 {
        self.0.local_memory_size
    }

    /// The most work-items in one work-group. A kernel's own limit may be lower.
    pub fn max_work_group_size(&self) -> usize {
        self.0.max_work_group_size
    }

    /// How a scheduler on this device maps buffers: the one that `CLTENSOR_TRANSFER` names
    /// (`staged` or `in-place`), or else in place exactly if the device shares the host's memory.
    pub fn transfer_path(&self) -> Result<TransferPath> {
        let meanings = [("staged", TransferPath::Staged), ("in-place", TransferPath::InPlace)];
        let forced = choice("CLTENSOR_TRANSFER", "`staged` or `in-place`", &meanings)?;
        let best =
            if self.shares_host_memory() { TransferPath::InPlace } else { TransferPath::Staged };
        Ok(forced.unwrap_or(best))
    }

    pub(crate) fn id(&self) -> cl_device_id {
        self.0.raw.id()
    }

    /// The most bytes that all arguments of one launch may take.
    pub(crate) fn max_parameter_size(&self) -> usize {
        self.0.max_parameter_size
    }

    /// The largest buffer that a kernel may take as `__constant`.
    pub(crate) fn max_constant_buffer_size(&self) -> u64 {
        self.0.max_constant_buffer_size
    }

    /// What a sub-buffer's origin must be a multiple of, in bytes.
    pub(crate) fn sub_buffer_alignment(&self) -> usize {
        self.0.sub_buffer_alignment
    }

    /// The largest shape of an image with one to three axes. `None` if the device has no images.
    pub(crate) fn max_image_shape(&self, rank: usize) -> Option<&[usize]> {
        let ImageLimits { plane, volume, .. } = self.0.image_limits.as_ref()?;
        Some(if rank == 3 { volume } else { &plane[2 - rank..] })
    }

    /// The most texels in an image over a buffer. `None` if the device has no images.
    pub(crate) fn max_image_buffer_width(&self) -> Option<usize> {
        self.0.image_limits.as_ref().map(|limits| limits.over_buffer)
    }

    pub(crate) fn shares_host_memory(&self) -> bool {
        self.0.shares_host_memory
    }

    pub(crate) fn has_fine_grained_svm(&self) -> bool {
        self.0.fine_grained_svm
    }

    /// Whether two threads may call the driver. Oclgrind crashes if they do, so the library starts
    /// no thread of its own there.
    pub(crate) fn is_thread_safe(&self) -> bool {
        self.0.platform_name != "Oclgrind"
    }

    /// Whether kernels may be built with optimisation. Oclgrind 21.10 lacks some of what its own
    /// optimiser writes, such as `llvm.abs`.
    pub(crate) fn has_sound_optimiser(&self) -> bool {
        self.0.platform_name != "Oclgrind"
    }

    /// Whether `clFinish` waits for commands that have been flushed. On Rusticl 22.3, it waits for
    /// nothing unless the queue has an unflushed command. Version 25.0 is sound, but which version
    /// was the first is not known.
    pub(super) fn finishes_flushed_commands(&self) -> bool {
        self.0.platform_name != "rusticl"
    }

    /// Whether the driver starts a command as soon as it is queued, so that a flush only costs time.
    /// NVIDIA's does on Linux, where a flush is a tenth of a small launch.
    #[inline]
    pub(crate) fn starts_unflushed_commands(&self) -> bool {
        cfg!(target_os = "linux") && self.0.platform_name == "NVIDIA CUDA"
    }

    /// The driver's limit on a work-item's total loop steps, past which it silently ends every
    /// loop. Rusticl 22.3 has one on llvmpipe, and 25.0 does not.
    pub(crate) fn loop_limit(&self) -> Option<usize> {
        (self.0.name.starts_with("llvmpipe") && self.major_driver_version() < Some(25))
            .then_some(65_535)
    }

    /// Whether the driver may do a read that a branch skips, or that a loop has ended before.
    /// Rusticl 26.1 does so on llvmpipe, if all work-items of a group would read the same address.
    pub(crate) fn does_skipped_reads(&self) -> bool {
        self.0.name.starts_with("llvmpipe")
    }

    /// Whether the driver may do a read again after a barrier, in place of keeping its value, even if
    /// the memory has changed since. PoCL 7.1 does so on a CPU, unless the read is `volatile`.
    pub(crate) fn repeats_reads(&self) -> bool {
        self.is_pocl() && self.kind() == DeviceKind::Cpu && self.major_driver_version() >= Some(7)
    }

    /// How many `f32`s one of the device's native SIMD vectors holds.
    pub(crate) fn native_float_lanes(&self) -> usize {
        self.0.native_float_lanes as usize
    }

    /// Whether NVIDIA's driver takes the inline PTX of compute capability 8.0 for this device.
    pub(crate) fn has_ampere_instructions(&self) -> bool {
        self.0.platform_name == "NVIDIA CUDA"
            && self.0.raw.compute_capability_major_nv().is_ok_and(|major| major >= 8)
    }

    /// Whether the driver may kill a launch that runs too long. Only NVIDIA's can say that it will
    /// not.
    pub(crate) fn may_have_watchdog(&self) -> bool {
        let is_exempt = self.has_extension("cl_nv_device_attribute_query")
            && self.0.raw.compute_kernel_exec_timeout_nv().is_ok_and(|timeout| timeout == 0);
        self.0.kind == DeviceKind::Gpu && !is_exempt
    }

    /// Whether kernels may be given sub-buffers. PoCL-Remote 7.1 crashes when a kernel is launched
    /// on one.
    pub(crate) fn has_sound_sub_buffers(&self) -> bool {
        !self.0.is_remote
    }

    /// Whether a launch's only memory object may be an image over a buffer. PoCL 3.1 crashes at
    /// such a launch. Version 7.1 does not, and those between have not been tried.
    pub(crate) fn launches_on_a_lone_image_buffer(&self) -> bool {
        !self.is_pocl() || self.major_driver_version() >= Some(7)
    }

    fn is_pocl(&self) -> bool {
        self.0.platform_name == "Portable Computing Language"
    }

    fn major_driver_version(&self) -> Option<u32> {
        self.0.driver_version.split('.').next()?.parse().ok()
    }

    /// Whether a remote device's server has gone. PoCL-Remote may then report as complete a command
    /// that never ran, and this is the only way to tell.
    pub(super) fn is_lost(&self) -> Result<bool> {
        Ok(self.0.is_remote && !self.0.raw.available().called("clGetDeviceInfo")?)
    }

    /// Why the library cannot use this device, if it cannot.
    pub(super) fn defect(&self) -> Option<&'static str> {
        if !self.0.available {
            Some("its driver reports it as unavailable")
        } else if version_number(&self.0.version) < (1, 2) {
            Some("it is older than OpenCL 1.2")
        } else if self.0.little_endian != cfg!(target_endian = "little") {
            Some("its byte order is not the host's")
        } else {
            None
        }
    }

    /// A key that ranks devices for the default, greater being better: one that can run the
    /// library's kernels, then a GPU, then one with memory of its own, then the larger.
    pub(super) fn merit(&self) -> impl Ord + use<> {
        let Facts { kind, shares_host_memory, compute_units, memory_size, .. } = *self.0;
        let gpu = kind == DeviceKind::Gpu;
        let runs_our_kernels = self.0.has_compiler && self.0.has_64_bit_integers;
        (runs_our_kernels, gpu, gpu && !shares_host_memory, compute_units, memory_size)
    }
}

fn is_listed(name: &str, extensions: &str) -> bool {
    extensions.split_whitespace().any(|extension| extension == name)
}

/// The major and minor numbers in "OpenCL major.minor anything", or zeros if it has another form.
fn version_number(version: &str) -> (u32, u32) {
    let number = version.split(' ').nth(1).and_then(|number| number.split_once('.'));
    number.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok())).unwrap_or((0, 0))
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Device {}

/// The name, then the platform in brackets.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name(), self.platform_name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device")
            .field("name", &self.name())
            .field("platform", &self.platform_name())
            .field("kind", &self.kind())
            .finish_non_exhaustive()
    }
}
