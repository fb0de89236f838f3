//! Whether a launch's arguments suit its kernel's parameters.

use super::abi::Binding;
use super::argument::{Arg, Value};
use super::elements::{self, Fit};
use super::loaded::LoadedKernel;
use super::parameter::Passing;
use super::placement::Placed;
use super::probes::Probes;
use crate::error::problem::{ArgumentProblem, LaunchProblem, SupportProblem};
use crate::error::{Error, Result};
use crate::layout::{Layout, Padding};
use crate::memory::{Access, ImageFormat, View};
use crate::scheduler::{Device, Scheduler};

pub(super) const OTHER_CONTEXT: &str = "belongs to another OpenCL context than the program";

/// Checks every argument against its parameter. `probes` and `scheduler` must be of the kernel's
/// program and its context. Returns whether any argument needs a `StandIn` (a sub-buffer, a
/// temporary copy or an image) in place of its own buffer.
#[inline]
pub(super) fn arguments(
    kernel: &LoadedKernel,
    probes: &Probes,
    scheduler: &Scheduler,
    arguments: &[Arg<'_>],
) -> Result<bool> {
    if arguments.len() != kernel.bindings.len() {
        let reason = wrong_count(&kernel.bindings, arguments.len());
        return Err(kernel.refusal(LaunchProblem::ArgumentCount, reason));
    }
    let mut local_bytes = kernel.built.interface.local_bytes;
    if let Some(excess) = local_excess(scheduler, local_bytes) {
        return Err(kernel.refusal(LaunchProblem::LocalMemory, excess));
    }
    let mut needs_stand_in = false;
    for (binding, argument) in kernel.bindings.iter().zip(arguments) {
        let pair = Pair { kernel, binding, argument };
        match (binding.parameter.passing, &argument.value) {
            (Passing::Value, Value::Bytes(_)) => {}
            (Passing::Local, &Value::Local { len }) => {
                let bytes = len.saturating_mul(argument.element.size);
                local_bytes = local_bytes.saturating_add(bytes as u64);
                pair.check_local(len, local_excess(scheduler, local_bytes))?;
            }
            (Passing::Pointer | Passing::Tensor { .. }, Value::Object { view, access }) => {
                let placed = Placed { binding, element: argument.element, view };
                pair.check_object(view, access, scheduler)?;
                pair.check_placement(placed)?;
                needs_stand_in |= placed.needs_stand_in();
            }
            (Passing::Image { .. }, Value::Image { view, access }) => {
                pair.check_object(view, access, scheduler)?;
                pair.check_image(view)?;
            }
            (Passing::ImageBuffer, Value::Object { view, access }) => {
                pair.check_object(view, access, scheduler)?;
                pair.check_image(view)?;
                pair.check_contiguous(view.layout())?;
                view.check_image_buffer_width().map_err(|error| pair.with_names(error))?;
                pair.check_not_alone(arguments, scheduler.device())?;
                needs_stand_in = true;
            }
            (Passing::Sampler, Value::Sampler(sampler)) => {
                sampler.raw(scheduler.context())?;
                continue;
            }
            (Passing::Unsupported, _) => {
                let reason = format!(
                    "cltensor has no argument for `{}`: launch it through `Program::cl_program()`",
                    binding.parameter
                );
                return Err(pair.refusal(ArgumentProblem::Unsupported, reason));
            }
            _ => return Err(pair.mismatch(ArgumentProblem::Passing, None)),
        }
        if binding.known_element.get() != Some(&argument.element.id) {
            pair.check_element(probes, scheduler)?;
        }
    }
    Ok(needs_stand_in)
}

/// A parameter, and the argument that was given for it.
struct Pair<'a> {
    kernel: &'a LoadedKernel,
    binding: &'a Binding,
    argument: &'a Arg<'a>,
}

impl Pair<'_> {
    fn check_local(&self, len: usize, excess: Option<String>) -> Result<()> {
        let reason = match excess {
            _ if len == 0 => "a `Local` needs at least one element".into(),
            Some(excess) => format!("with it {excess}"),
            None => return Ok(()),
        };
        Err(self.refusal(ArgumentProblem::LocalMemory, reason))
    }

    #[inline]
    fn check_object(
        &self,
        view: &View<'_>,
        access: &Access<'_>,
        scheduler: &Scheduler,
    ) -> Result<()> {
        let (parameter, layout) = (&self.binding.parameter, view.layout());
        if matches!(parameter.passing, Passing::Tensor { rank } | Passing::Image { rank } if rank != layout.shape().len())
        {
            return Err(self.mismatch(ArgumentProblem::Rank, None));
        }
        if parameter.writes && !access.writes() {
            let is_image = parameter.passing.image_type().is_some();
            let qualifier = if is_image { "read_only" } else { "const" };
            let reason = format!(
                "`{parameter}` is not `{qualifier}`, so it takes `&mut object`, but was given `&object`"
            );
            return Err(self.refusal(ArgumentProblem::NotWritable, reason));
        }
        if !view.buffer().scheduler().shares_context_with(scheduler) {
            let reason = format!("the object {OTHER_CONTEXT}");
            return Err(self.refusal(ArgumentProblem::OtherContext, reason));
        }
        let bytes = layout.num_bytes() as u64;
        if let Some(limit) = self.binding.constant_limit.filter(|limit| bytes > *limit) {
            let reason = format!(
                "a `__constant` buffer of {bytes} bytes is past the device's limit of {limit} \
                 bytes; declare it `__global const`"
            );
            return Err(self.refusal(ArgumentProblem::ConstantMemory, reason));
        }
        Ok(())
    }

    fn check_image(&self, view: &View<'_>) -> Result<()> {
        if view.layout().num_elements() > 0 {
            return Ok(());
        }
        let reason = format!("OpenCL has no empty images, but it was given {:?}", self.argument);
        Err(self.refusal(ArgumentProblem::EmptyImage, reason))
    }

    /// Refuses an `image1d_buffer_t` that is a launch's only memory object, on the drivers that
    /// would crash on that.
    fn check_not_alone(&self, arguments: &[Arg<'_>], device: &Device) -> Result<()> {
        let has_memory = |argument: &&Arg<'_>| matches!(&argument.value, Value::Object { view, .. } | Value::Image { view, .. } if view.layout().num_elements() > 0);
        if device.launches_on_a_lone_image_buffer()
            || arguments.iter().filter(has_memory).count() > 1
        {
            return Ok(());
        }
        let reason = format!(
            "PoCL {} crashes if an `image1d_buffer_t` is a kernel's only object; give the kernel \
             another, or use PoCL 7",
            device.driver_version()
        );
        Err(self.with_names(Error::Unsupported { problem: SupportProblem::Driver, reason }))
    }

    /// Refuses a view whose layout the parameter cannot take, even through a sub-buffer or a
    /// temporary copy: a strided view for a plain pointer, or misaligned elements.
    #[inline]
    fn check_placement(&self, placed: Placed<'_>) -> Result<()> {
        let layout = placed.view.layout();
        if layout.num_elements() == 0 {
            return Ok(());
        }
        if self.binding.parameter.passing == Passing::Pointer {
            return self.check_contiguous(layout);
        }
        // A temporary copy can make up for a misaligned buffer, but it has no padding for the
        // kernel to index into.
        if placed.is_aligned_in_buffer()
            && (placed.is_buffer_aligned() || layout.margins() == Padding::NONE)
        {
            return Ok(());
        }
        let alignment = placed.alignment();
        let reason = format!(
            "`{}` must be aligned to {alignment} bytes, which this is not: it has {}",
            self.binding.parameter.element,
            placement(layout)
        );
        Err(self.refusal(ArgumentProblem::Misaligned, reason))
    }

    #[inline]
    fn check_contiguous(&self, layout: &Layout) -> Result<()> {
        // `fills_buffer` is the quicker test, and is true of any unpadded owner.
        if layout.fills_buffer() || layout.is_contiguous() {
            return Ok(());
        }
        let (taker, advice) = match self.binding.parameter.passing {
            Passing::ImageBuffer => ("an image over a buffer", "copy it into a tensor".into()),
            _ => (
                "a plain pointer",
                format!(
                    "declare it with `TENSOR{}`, or give the tensor's `as_bytes()` with its strides",
                    layout.shape().len()
                ),
            ),
        };
        let found = placement(layout);
        let reason =
            format!("{taker} takes only what is contiguous, but this has {found}; {advice}");
        Err(self.refusal(ArgumentProblem::NotContiguous, reason))
    }

    #[cold]
    fn check_element(&self, probes: &Probes, scheduler: &Scheduler) -> Result<()> {
        let (parameter, given) = (&self.binding.parameter, self.argument.element);
        let fit = match parameter.passing.image_type() {
            Some(image_type) => ImageFormat::of(given, image_type)
                .and_then(|format| format.check(scheduler.context(), self.binding.access))
                .map(|()| Fit::Fits)
                .map_err(|error| self.with_names(error)),
            None => elements::fit(probes, scheduler.context(), &parameter.element, given),
        };
        match fit? {
            Fit::Fits => {
                self.binding.known_element.get_or_init(|| given.id);
                Ok(())
            }
            Fit::OtherType { hint } => Err(self.mismatch(ArgumentProblem::Element, hint)),
            Fit::OtherLayout { difference } => {
                Err(self.mismatch(ArgumentProblem::StructLayout, Some(difference)))
            }
        }
    }

    /// Adds the kernel's and the parameter's names to an error about what the device lacks.
    #[cold]
    fn with_names(&self, mut error: Error) -> Error {
        if let Error::Unsupported { reason, .. } = &mut error {
            let (kernel, parameter) = (self.kernel.name(), &self.binding.parameter.name);
            *reason = format!("kernel `{kernel}`, parameter `{parameter}`: {reason}");
        }
        error
    }

    #[cold]
    fn mismatch(&self, problem: ArgumentProblem, detail: Option<String>) -> Error {
        let (parameter, argument) = (&self.binding.parameter, self.argument);
        let detail = detail.map(|detail| format!("; {detail}")).unwrap_or_default();
        self.refusal(problem, format!("it is `{parameter}`, but was given {argument:?}{detail}"))
    }

    #[cold]
    fn refusal(&self, problem: ArgumentProblem, reason: String) -> Error {
        let (kernel, parameter) = (self.kernel.name().into(), self.binding.parameter.name.clone());
        Error::Argument { kernel, parameter, problem, reason }
    }
}

fn placement(layout: &Layout) -> String {
    format!("offset {} and strides {:?} bytes", layout.offset(), layout.strides())
}

/// The reason to refuse `bytes` of local memory, if that is past the device's limit. Some drivers
/// abort on such a launch instead of returning an error.
#[inline]
fn local_excess(scheduler: &Scheduler, bytes: u64) -> Option<String> {
    let limit = scheduler.device().local_memory_size();
    (bytes > limit).then(|| {
        format!("a work-group needs {bytes} bytes of local memory, but the device has {limit}")
    })
}

fn wrong_count(bindings: &[Binding], given: usize) -> String {
    let names: Vec<_> = bindings.iter().map(|each| format!("`{}`", each.parameter.name)).collect();
    let takes = match &names[..] {
        [] => "no arguments".into(),
        [only] => format!("1 argument ({only})"),
        _ => format!("{} arguments ({})", names.len(), names.join(", ")),
    };
    format!("it takes {takes}, but was given {given}")
}
