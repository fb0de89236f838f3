//! How a kernel reads between and beyond an image's pixels.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use opencl3::memory as cl;
use opencl3::types::cl_sampler;
use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::scheduler::{Context, DriverResult, SamplerHandle};

/// What a [`Sampler`] reads outside an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Addressing {
    /// The kernel must never read outside the image.
    None,
    /// A read outside the image gives the nearest pixel of its edge.
    ClampToEdge,
    /// A read outside the image gives zeros, except that alpha is 1 if the image has no fourth
    /// channel.
    Clamp,
    /// The image is tiled. Only for normalized coordinates.
    Repeat,
    /// The image is tiled, with every other copy mirrored. Only for normalized coordinates.
    MirroredRepeat,
}

/// What a [`Sampler`] reads between the centres of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Reads the pixel that contains the point.
    Nearest,
    /// A weighted mean of the nearest pixels. Only for `read_imagef` with `float` coordinates.
    Linear,
}

/// The argument for a kernel's `sampler_t`. It is a plain value, which serves on any device.
///
/// ```
/// use cltensor::{Addressing, Filter, Sampler};
///
/// const BILINEAR: Sampler = Sampler::new(Addressing::ClampToEdge, Filter::Linear, true);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    addressing: Addressing,
    filter: Filter,
    normalized: bool,
}

/// A context's cache of driver samplers. Few distinct ones are possible, so none is evicted.
#[derive(Default)]
struct Samplers(Mutex<HashMap<Sampler, SamplerHandle>>);

impl Sampler {
    /// Describes a sampler. With `normalized`, coordinates run from 0 to 1 along each axis.
    /// Without, they count pixels, and a launch refuses a sampler that repeats the image.
    pub const fn new(addressing: Addressing, filter: Filter, normalized: bool) -> Self {
        Self { addressing, filter, normalized }
    }

    /// The driver's sampler, which lives as long as `context`.
    pub(crate) fn raw(self, context: &Context) -> Result<cl_sampler> {
        let samplers = context.attachment(|| Ok::<_, Error>(Samplers::default()))?;
        match samplers.0.lock().entry(self) {
            Entry::Occupied(known) => Ok(known.get().get()),
            Entry::Vacant(slot) => Ok(slot.insert(self.create(context)?).get()),
        }
    }

    fn create(self, context: &Context) -> Result<SamplerHandle> {
        let addressing = match self.addressing {
            Addressing::None => cl::CL_ADDRESS_NONE,
            Addressing::ClampToEdge => cl::CL_ADDRESS_CLAMP_TO_EDGE,
            Addressing::Clamp => cl::CL_ADDRESS_CLAMP,
            Addressing::Repeat if self.normalized => cl::CL_ADDRESS_REPEAT,
            Addressing::MirroredRepeat if self.normalized => cl::CL_ADDRESS_MIRRORED_REPEAT,
            // OpenCL C leaves repeating with unnormalized coordinates undefined, and not every
            // driver refuses such a sampler.
            repeating => {
                return Err(Error::Parameter {
                    name: "sampler's addressing",
                    value: format!("`{repeating:?}`"),
                    allowed: "`None`, `ClampToEdge` or `Clamp` unless coordinates are normalized",
                });
            }
        };
        let filter = match self.filter {
            Filter::Nearest => cl::CL_FILTER_NEAREST,
            Filter::Linear => cl::CL_FILTER_LINEAR,
        };
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        let raw =
            cl3::sampler::create_sampler(context.raw(), self.normalized.into(), addressing, filter);
        // SAFETY: a new sampler comes with one reference.
        Ok(unsafe { SamplerHandle::new(raw.called("clCreateSampler")?) })
    }
}
