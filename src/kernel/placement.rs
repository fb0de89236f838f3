//! Finding the arguments that a kernel cannot use in their own buffers, and making the sub-buffers,
//! copies or images that stand in for them.

use std::ptr;

use super::abi::Binding;
use super::argument::{Arg, Value};
use super::parameter::Passing;
use crate::element::{ElementType, Lanes};
use crate::error::Result;
use crate::memory::{StandIn, View};
use crate::scheduler::Scheduler;

/// A tensor or view among a launch's arguments, with the kernel parameter that it is given for.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub(super) binding: &'a Binding,
    pub(super) element: &'a ElementType,
    pub(super) view: &'a View<'a>,
}

impl<'a> Placed<'a> {
    fn of(binding: &'a Binding, argument: &'a Arg<'a>) -> Option<Self> {
        let Value::Object { view, .. } = &argument.value else { return None };
        Some(Self { binding, element: argument.element, view })
    }

    /// The alignment in bytes that the kernel assumes for the elements. OpenCL C aligns a vector to
    /// its size, whereas Rust aligns an array like one of its items.
    #[inline]
    pub(super) fn alignment(self) -> usize {
        let is_vector = Lanes::of(self.element.c_type).is_some_and(Lanes::is_vector);
        if is_vector { self.element.size } else { self.binding.alignment }
    }

    /// Whether every element would be aligned, if the buffer were.
    #[inline]
    pub(super) fn is_aligned_in_buffer(self) -> bool {
        let layout = self.view.layout();
        let bits = layout.strides().iter().fold(layout.offset(), |bits, stride| bits | stride);
        bits.is_multiple_of(self.alignment())
    }

    #[inline]
    pub(super) fn is_buffer_aligned(self) -> bool {
        self.view.buffer().is_aligned_to(self.alignment())
    }

    /// Whether the kernel cannot use the elements where they are in the view's own buffer.
    #[inline]
    pub(super) fn needs_stand_in(self) -> bool {
        let layout = self.view.layout();
        let is_past_limit = |limit| layout.buffer_size() as u64 > limit;
        let is_misplaced = (self.takes_no_offset() && layout.offset() != 0)
            || self.binding.constant_limit.is_some_and(is_past_limit)
            || !self.is_buffer_aligned();
        is_misplaced && layout.num_elements() > 0
    }

    /// Whether the parameter has no offset, so that the first element must be at the start of its
    /// `cl_mem`.
    #[inline]
    fn takes_no_offset(self) -> bool {
        self.binding.parameter.passing == Passing::Pointer || self.is_image()
    }

    #[inline]
    fn is_image(self) -> bool {
        self.binding.parameter.passing == Passing::ImageBuffer
    }

    fn can_be_sub_buffer(self) -> Result<bool> {
        let is_aligned = self.is_aligned_in_buffer() && self.is_buffer_aligned();
        Ok(self.takes_no_offset() && is_aligned && self.view.can_be_sub_buffer()?)
    }
}

/// Makes the sub-buffers, temporary copies and images that a kernel gets in place of its arguments'
/// own buffers. The result has one entry for each argument, which is `None` if the argument is
/// passed as it is.
///
/// # Safety
/// Every argument has been checked against its binding.
#[cold]
pub(super) unsafe fn stand_ins(
    scheduler: &Scheduler,
    bindings: &[Binding],
    arguments: &[Arg<'_>],
) -> Result<Vec<Option<StandIn>>> {
    let all: Vec<_> = bindings.iter().zip(arguments).map(|(a, b)| Placed::of(a, b)).collect();
    let other_buffer = |own: Placed<'_>| -> Result<_> {
        let shares_buffer = |other: &&Placed<'_>| ptr::eq(other.view.buffer(), own.view.buffer());
        let sharers = all.iter().flatten().filter(shares_buffer);
        // A kernel may use a buffer together with its sub-buffers only if it writes none of them.
        // So if it writes any view of this buffer, either all the views become sub-buffers, which
        // their borrows keep disjoint, or none does.
        let is_written = sharers.clone().any(|it| it.binding.parameter.writes);
        let together: Vec<_> = if is_written { sharers.collect() } else { vec![&own] };
        // The same rule holds for a buffer and an image over it (Creating Image Objects).
        let must_move =
            |it: &Placed<'_>| it.needs_stand_in() || (it.is_image() && together.len() > 1);
        if !together.iter().any(|it| must_move(it)) {
            return Ok(None);
        }
        let allowed = together.iter().map(|it| it.can_be_sub_buffer());
        if allowed.collect::<Result<Vec<_>>>()?.iter().all(|&is_allowed| is_allowed) {
            return StandIn::sub_buffer(own.view).map(Some);
        }
        must_move(&own).then(|| StandIn::copy(scheduler, own.view, own.element)).transpose()
    };
    let stand_in = |own: Placed<'_>| match other_buffer(own)? {
        // SAFETY: the checks found the view contiguous and not empty, and one that does not start
        // its buffer has just been given another.
        over if own.is_image() => unsafe {
            StandIn::image(scheduler, own.view, (own.element, own.binding.access), over).map(Some)
        },
        other => Ok(other),
    };
    all.iter().map(|placed| placed.map_or(Ok(None), stand_in)).collect()
}
