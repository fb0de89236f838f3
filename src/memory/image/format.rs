//! Image formats: which one holds an element, and what a device lets kernels do with it.

use disqualified::ShortName;
use opencl3::error_codes::CL_INVALID_VALUE;
use opencl3::memory as cl;
use opencl3::types::{cl_image_format, cl_mem_flags, cl_mem_object_type};

use crate::build::KernelAccess;
use crate::element::{DataType, ElementType};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::scheduler::{Context, DriverResult};

/// The types of image that a kernel can be given. A device has a separate list of formats for each.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ImageType {
    /// An image with its own memory, and with one to three axes.
    Rank(usize),
    /// An `image1d_buffer_t`, whose texels are a buffer's bytes.
    Buffer,
}

impl ImageType {
    pub(super) fn raw(self) -> cl_mem_object_type {
        match self {
            Self::Rank(1) => cl::CL_MEM_OBJECT_IMAGE1D,
            Self::Rank(2) => cl::CL_MEM_OBJECT_IMAGE2D,
            Self::Rank(_) => cl::CL_MEM_OBJECT_IMAGE3D,
            Self::Buffer => cl::CL_MEM_OBJECT_IMAGE1D_BUFFER,
        }
    }
}

/// The OpenCL format that stores an element as a texel, together with the type of image.
#[derive(Clone, Copy)]
pub(crate) struct ImageFormat<'a> {
    pub(super) image_type: ImageType,
    texel: &'a ElementType,
    channel_order: u32,
    channel_type: u32,
}

impl<'a> ImageFormat<'a> {
    /// Fails unless OpenCL has a format whose texels have the element's channels and size.
    pub(crate) fn of(texel: &'a ElementType, image_type: ImageType) -> Result<Self> {
        match channel_order(texel.channels).zip(channel_type(texel.data_type)) {
            // Anyone can write an `Element` impl, and a larger texel would reach past a view.
            Some((channel_order, (channel_type, bytes)))
                if texel.channels * bytes == texel.size =>
            {
                Ok(Self { image_type, texel, channel_order, channel_type })
            }
            _ => Err(refusal(format!(
                "no image holds `{}`: use one, two or four channels of `Unorm8`, `Unorm16`, `f16`, \
                 `f32`, or an integer of up to 32 bits",
                ShortName(texel.name())
            ))),
        }
    }

    pub(super) fn raw(self) -> cl_image_format {
        let (image_channel_order, image_channel_data_type) =
            (self.channel_order, self.channel_type);
        cl_image_format { image_channel_order, image_channel_data_type }
    }

    /// The widest access to create an image of this format with. `ReadWrite` means that kernels may
    /// read it and may write it, though perhaps not through one parameter. A device without
    /// `cl_khr_3d_image_writes` can only read 3D images.
    pub(super) fn widest_access(self, context: &Context) -> Result<KernelAccess> {
        let allows = |access| self.allows(context, access);
        match (allows(KernelAccess::ReadOnly)?, allows(KernelAccess::WriteOnly)?) {
            (true, true) => Ok(KernelAccess::ReadWrite),
            (true, false) => Ok(KernelAccess::ReadOnly),
            (false, true) => Ok(KernelAccess::WriteOnly),
            (false, false) => Err(refusal(format!(
                "{} has no {}; OpenCL promises only those of four channels",
                context.device(),
                self.in_words()
            ))),
        }
    }

    /// Fails unless a kernel parameter with the qualifier `access` may take an image of this
    /// format.
    pub(crate) fn check(self, context: &Context, access: KernelAccess) -> Result<()> {
        if self.allows(context, access)? {
            return Ok(());
        }
        self.widest_access(context)?;
        let qualifier = match access {
            KernelAccess::ReadOnly => "read_only",
            KernelAccess::WriteOnly => "write_only",
            KernelAccess::ReadWrite => "read_write",
        };
        let (device, image) = (context.device(), self.in_words());
        Err(refusal(format!("{device} does not allow `{qualifier}` for an {image}")))
    }

    /// Whether the device allows `access` to an image of this format, by the table in the OpenCL
    /// specification's "Image Format Mapping to OpenCL Kernel Language Image Access Qualifiers".
    fn allows(self, context: &Context, access: KernelAccess) -> Result<bool> {
        let is_listed = |flags| self.is_listed(context, flags);
        match access {
            KernelAccess::ReadWrite => is_listed(cl::CL_MEM_KERNEL_READ_AND_WRITE),
            one_way => Ok(is_listed(cl::CL_MEM_READ_WRITE)? || is_listed(memory_flags(one_way))?),
        }
    }

    fn is_listed(self, context: &Context, flags: cl_mem_flags) -> Result<bool> {
        let formats =
            match cl::get_supported_image_formats(context.raw(), flags, self.image_type.raw()) {
                // The `cl3` crate fetches even an empty list of formats, which gives this error. So
                // does a flag that the driver does not know.
                Err(CL_INVALID_VALUE) => return Ok(false),
                outcome => outcome.called("clGetSupportedImageFormats")?,
            };
        let own = (self.channel_order, self.channel_type);
        Ok(formats.iter().any(|it| (it.image_channel_order, it.image_channel_data_type) == own))
    }

    fn in_words(self) -> String {
        let texel = ShortName(self.texel.name());
        match self.image_type {
            ImageType::Rank(rank) => format!("image of `{texel}` at rank {rank}"),
            ImageType::Buffer => format!("image of `{texel}` over a buffer"),
        }
    }
}

/// The `cl_mem_flags` that create an image for kernels to use with `access`.
pub(super) fn memory_flags(access: KernelAccess) -> cl_mem_flags {
    match access {
        KernelAccess::ReadOnly => cl::CL_MEM_READ_ONLY,
        KernelAccess::WriteOnly => cl::CL_MEM_WRITE_ONLY,
        KernelAccess::ReadWrite => cl::CL_MEM_READ_WRITE,
    }
}

fn refusal(reason: String) -> Error {
    Error::Unsupported { problem: SupportProblem::ImageFormat, reason }
}

fn channel_order(channels: usize) -> Option<u32> {
    match channels {
        1 => Some(cl::CL_R),
        2 => Some(cl::CL_RG),
        4 => Some(cl::CL_RGBA),
        _ => None,
    }
}

/// OpenCL's channel type for `data_type` and the size of one channel in bytes, or `None` if no
/// image holds that type.
fn channel_type(data_type: DataType) -> Option<(u32, usize)> {
    Some(match data_type {
        DataType::U8 => (cl::CL_UNSIGNED_INT8, 1),
        DataType::U16 => (cl::CL_UNSIGNED_INT16, 2),
        DataType::U32 => (cl::CL_UNSIGNED_INT32, 4),
        DataType::I8 => (cl::CL_SIGNED_INT8, 1),
        DataType::I16 => (cl::CL_SIGNED_INT16, 2),
        DataType::I32 => (cl::CL_SIGNED_INT32, 4),
        DataType::F16 => (cl::CL_HALF_FLOAT, 2),
        DataType::F32 => (cl::CL_FLOAT, 4),
        DataType::Unorm8 => (cl::CL_UNORM_INT8, 1),
        DataType::Unorm16 => (cl::CL_UNORM_INT16, 2),
        _ => return None,
    })
}
