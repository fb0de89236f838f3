//! How a kernel's parameters map to the driver's kernel arguments ("slots"), and how a launch sets
//! those. `header.cl` is the OpenCL C side of this ABI.
//!
//! | parameter | slots |
//! |---|---|
//! | `TENSORn(T, x)` | `T *x_cltensor_data`, then `cltensor_layoutN x_cltensor_layout` |
//! | `TENSORn(T, x)` in checked mode | those two, then `long *x_cltensor_report` |
//! | `KIND(K, x)` | a `TENSORn` `x_cltensor_part_p` for each part, then each `x_cltensor_param_p` |
//! | any other | itself |

use std::any::TypeId;
use std::sync::OnceLock;

use opencl3::types::cl_mem;

use super::argument::{Arg, Value};
use super::parameter::{Parameter, Passing};
use crate::build::{KernelAccess, Slot, Space};
use crate::error::Result;
use crate::layout::{Layout, MAX_RANK, TensorInfo};
use crate::memory::{StandIn, Storage};
use crate::scheduler::{Context, KernelHandle, Scheduler};

pub(super) const HEADER: &str = include_str!("header.cl");

/// The macro that turns on checked mode, in which every `ATn` checks its indices.
pub(super) const CHECK_MACRO: &str = "CLTENSOR_CHECK";

const DATA: &str = "_cltensor_data";
const LAYOUT: &str = "_cltensor_layout";
const REPORT: &str = "_cltensor_report";

pub(super) const PART_INFIX: &str = "_cltensor_part_";
pub(super) const PARAM_INFIX: &str = "_cltensor_param_";

/// Removes from `text` what the macros of the library's C header add to names:
/// `frame_cltensor_part_luma_cltensor_data` becomes `frame.luma`.
pub(super) fn with_users_names(text: &str) -> String {
    let replacements =
        [(DATA, ""), (LAYOUT, ""), (REPORT, ""), (PART_INFIX, "."), (PARAM_INFIX, ".")];
    replacements.iter().fold(text.into(), |text, (added, users)| text.replace(added, users))
}

/// A parameter of a built kernel, and the driver's kernel arguments ("slots") that it stands for.
#[derive(Debug)]
pub(super) struct Binding {
    pub(super) parameter: Parameter,
    first_slot: u32,
    /// The access qualifier of an image parameter, such as `read_only`.
    pub(super) access: KernelAccess,
    /// Whether the parameter is a tensor built with bounds checks, which takes a third kernel
    /// argument: the buffer in which an out-of-bounds index is reported.
    pub(super) takes_report: bool,
    /// For a pointer to constant memory, the most bytes that its buffer may have.
    pub(super) constant_limit: Option<u64>,
    /// The alignment in OpenCL C of the parameter's struct, if that is known, and otherwise 1.
    pub(super) alignment: usize,
    /// The first Rust element type that was found to match this parameter. Later launches with that
    /// type skip the check.
    pub(super) known_element: OnceLock<TypeId>,
}

impl Binding {
    /// Groups the arguments that the driver reports for a kernel into the parameters that its
    /// source declares. A tensor parameter is several arguments.
    pub(super) fn all_of(slots: &[Slot]) -> Vec<Self> {
        let mut slots = (0..).zip(slots).peekable();
        let mut bindings = Vec::new();
        while let Some((index, slot)) = slots.next() {
            let mut binding = Self::of_one_slot(index, slot);
            if slot.name.ends_with(DATA)
                && let Some(rank) = slots.peek().and_then(|(_, next)| rank_of_layout(next))
            {
                slots.next();
                binding.parameter.passing = Passing::Tensor { rank };
                binding.takes_report =
                    slots.next_if(|(_, next)| next.name.ends_with(REPORT)).is_some();
            }
            bindings.push(binding);
        }
        bindings
    }

    fn of_one_slot(index: u32, slot: &Slot) -> Self {
        let pointee = slot.type_name.strip_suffix('*');
        let element = without_qualifiers(pointee.unwrap_or(&slot.type_name));
        let passing = match (slot.space, pointee) {
            _ if element == "image1d_t" => Passing::Image { rank: 1 },
            _ if element == "image2d_t" => Passing::Image { rank: 2 },
            _ if element == "image3d_t" => Passing::Image { rank: 3 },
            _ if element == "image1d_buffer_t" => Passing::ImageBuffer,
            _ if element == "sampler_t" => Passing::Sampler,
            _ if element == "queue_t" => Passing::Unsupported,
            (Space::Private, _) => Passing::Value,
            (_, None) => Passing::Unsupported,
            (Space::Local, _) => Passing::Local,
            (Space::Global | Space::Constant { .. }, _) => Passing::Pointer,
        };
        Self {
            parameter: Parameter {
                name: with_users_names(&slot.name),
                passing,
                element,
                writes: slot.access != KernelAccess::ReadOnly
                    && match passing {
                        Passing::Pointer => slot.space == Space::Global,
                        other => other.image_type().is_some(),
                    },
            },
            first_slot: index,
            access: slot.access,
            takes_report: false,
            constant_limit: match slot.space {
                Space::Constant { max_bytes } => Some(max_bytes),
                _ => None,
            },
            alignment: 1,
            known_element: OnceLock::new(),
        }
    }

    /// Sets the kernel arguments that this parameter stands for, from `argument`.
    ///
    /// # Safety
    /// No other thread uses the kernel, which is the one that this binding is of. `argument` suits
    /// the parameter, and `stand_in` was made for it. If it takes a report, the next of `reports`
    /// is a live one for that argument.
    #[inline]
    pub(super) unsafe fn fill(
        &self,
        kernel: &KernelHandle,
        context: &Context,
        argument: &Arg<'_>,
        stand_in: Option<&StandIn>,
        reports: &mut impl Iterator<Item = cl_mem>,
    ) -> Result<()> {
        let first = self.first_slot;
        // SAFETY: the caller's contract, and the slots are those in this file's table.
        unsafe {
            match &argument.value {
                Value::Bytes(bytes) => kernel.set_arg(first, &bytes[..]),
                Value::Local { len } => kernel.set_local_arg(first, len * argument.element.size),
                Value::Image { view, .. } => kernel.set_arg(first, &view.buffer().raw()),
                Value::Sampler(sampler) => kernel.set_arg(first, &sampler.raw(context)?),
                Value::Object { view, .. } => {
                    kernel.set_arg(first, &stand_in.map_or(view.buffer().raw(), StandIn::raw))?;
                    let Passing::Tensor { rank } = self.parameter.passing else { return Ok(()) };
                    let layout = stand_in.and_then(StandIn::layout).unwrap_or(view.layout());
                    if !self.takes_report {
                        return kernel.set_arg(first + 1, &placement(layout)[..=2 * rank]);
                    }
                    kernel.set_arg(first + 1, &placement_and_bounds(layout)[..])?;
                    kernel.set_arg(first + 2, &reports.next().expect("one was made for it"))
                }
            }
        }
    }
}

/// Normalizes a driver's type name to the spelling that `cl_program!` uses: no qualifiers, and
/// `uint` for `unsigned int`. Compilers leave qualifiers in the name of an array type, as in
/// `const __global unsigned int [4]`.
fn without_qualifiers(type_name: &str) -> String {
    let (item, lengths) = type_name.split_at(type_name.find('[').unwrap_or(type_name.len()));
    let qualifiers = ["const", "volatile", "signed", "__global", "__constant", "__local"];
    let words: Vec<_> = item.split_whitespace().filter(|it| !qualifiers.contains(it)).collect();
    words.join(" ").replace("unsigned ", "u") + lengths
}

fn rank_of_layout(slot: &Slot) -> Option<usize> {
    slot.type_name.strip_prefix("cltensor_layout")?.parse().ok()
}

/// The fields of the C header's `cltensor_layoutN` struct (offset, shape and strides), followed by
/// zeros. The casts lose nothing, as a layout's numbers are at most `isize::MAX`.
#[inline]
fn placement(layout: &Layout) -> [i64; 1 + 2 * MAX_RANK] {
    let (shape, strides) = (layout.shape(), layout.strides());
    let mut words = [0; 1 + 2 * MAX_RANK];
    words[0] = layout.offset() as i64;
    for (axis, (&extent, &stride)) in shape.iter().zip(strides.iter()).enumerate() {
        (words[1 + axis], words[1 + shape.len() + axis]) = (extent as i64, stride as i64);
    }
    words
}

/// The fields of `cltensor_layoutN` when bounds checks are on: those of `placement`, then the lower
/// and the upper bounds of each axis's index, which include the padding that a kernel may use.
fn placement_and_bounds(layout: &Layout) -> Vec<i64> {
    let (shape, rank) = (layout.shape(), layout.shape().len());
    let padding = |axis| layout.margins().around(axis, rank);
    let mut words = placement(layout)[..=2 * rank].to_vec();
    words.extend((0..rank).map(|axis| -(padding(axis).0 as i64)));
    words.extend((0..rank).map(|axis| (shape[axis] + padding(axis).1) as i64));
    words
}

/// The buffer in which the indexing macros `ATn` record an out-of-bounds access when bounds checks
/// are on, for one argument of one launch. It holds a flag, the index, and a spare element that the
/// access is redirected to.
pub(super) struct Report(pub(super) Storage);

impl Report {
    const SPARE_ELEMENT_OFFSET: usize = 128;

    pub(super) fn new(scheduler: &Scheduler, element_size: usize) -> Result<Self> {
        let info = TensorInfo::new([Self::SPARE_ELEMENT_OFFSET + element_size]);
        Storage::zeroed(scheduler, Layout::new::<u8, 1>(info)?).map(Self)
    }

    /// Waits for the kernel, and returns an out-of-bounds index that it used, if there was one.
    pub(super) fn stray_index(&self, rank: usize) -> Result<Option<Vec<i64>>> {
        let mapping = self.0.view().map()?;
        let words: [i64; 1 + MAX_RANK] =
            bytemuck::pod_read_unaligned(&mapping.bytes()[..size_of::<[i64; 1 + MAX_RANK]>()]);
        mapping.unmap()?;
        Ok((words[0] != 0).then(|| words[1..=rank].to_vec()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::Built;

    /// Defines each ordinary word of our header as a macro, as a user might. The macros go in the
    /// source, because a `-D` option could also break the driver's own header.
    #[test]
    fn no_ordinary_macro_breaks_the_header() -> Result<()> {
        let words = HEADER.split(|c: char| !(c.is_alphanumeric() || c == '_'));
        let of_c = "char uchar short ushort int uint long ulong float double void const volatile \
            struct typedef sizeof if else for return atomic_xchg cl_khr_fp64 defined kernel \
            global local constant private inline static";
        let is_ordinary = |word: &&str| {
            word.starts_with(char::is_lowercase)
                && !(word.starts_with("cltensor_") || word.starts_with("packed_"))
                && !of_c.split(' ').any(|of_c| of_c == *word)
        };
        let definitions: String = words
            .filter(is_ordinary)
            .map(|word| format!("#undef {word}\n#define {word} 2\n"))
            .collect();
        assert!(definitions.contains("#define x 2"));
        let kernel = "__kernel void K(TENSOR2(packed_int3, T), TENSOR1(long, U)) {
            AT2(T, EXTENT(T, 0) - 1, 0) = AT2(T, 0, 0);
            AT1(U, 0) = STRIDE_IN_BYTES(T, 0);
        }";
        let (source, scheduler) = (definitions + HEADER + kernel, Scheduler::get()?);
        for (options, slots) in [("", 4), ("-DCLTENSOR_CHECK", 6)] {
            let kernel = Built::new(scheduler.context(), &source, options)?.into_kernel("K")?;
            assert_eq!(kernel.interface.slots.len(), slots);
        }
        Ok(())
    }
}
