//! Which arguments a kernel cannot be given in their own buffers, and what it gets instead.

use std::ptr;

use super::abi::Binding;
use super::argument::{Arg, Value};
use super::parameter::Passing;
use crate::element::{ElementType, Lanes};
use crate::error::Result;
use crate::memory::{StandIn, View};
use crate::scheduler::Scheduler;

/// An object among a launch's arguments, with its parameter.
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

    /// What the kernel takes its elements to be aligned to. OpenCL C aligns a vector to its size,
    /// where Rust aligns an array as one of its numbers.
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

    #[inline]
    pub(super) fn needs_stand_in(self) -> bool {
        let layout = self.view.layout();
        let is_past_limit = |limit| layout.buffer_size() as u64 > limit;
        let is_misplaced = (self.is_plain_pointer() && layout.offset() != 0)
            || self.binding.constant_limit.is_some_and(is_past_limit)
            || !self.is_buffer_aligned();
        is_misplaced && layout.num_elements() > 0
    }

    #[inline]
    fn is_plain_pointer(self) -> bool {
        self.binding.parameter.passing == Passing::Pointer
    }

    fn can_be_sub_buffer(self) -> Result<bool> {
        let is_aligned = self.is_aligned_in_buffer() && self.is_buffer_aligned();
        Ok(self.is_plain_pointer() && is_aligned && self.view.can_be_sub_buffer()?)
    }
}

/// One entry for each argument, which have all been checked.
#[cold]
pub(super) fn stand_ins(
    scheduler: &Scheduler,
    bindings: &[Binding],
    arguments: &[Arg<'_>],
) -> Result<Vec<Option<StandIn>>> {
    let all: Vec<_> = bindings.iter().zip(arguments).map(|(a, b)| Placed::of(a, b)).collect();
    let stand_in = |own: Placed<'_>| {
        let shares_buffer = |other: &&Placed<'_>| ptr::eq(other.view.buffer(), own.view.buffer());
        let sharers = all.iter().flatten().filter(shares_buffer);
        // A kernel may use a buffer beside its sub-buffers only if it reads them all. So if it
        // writes one, either all are sub-buffers, which their borrows keep apart, or none is.
        let is_written = sharers.clone().any(|it| it.binding.parameter.writes);
        let together: Vec<_> = if is_written { sharers.collect() } else { vec![&own] };
        if !together.iter().any(|it| it.needs_stand_in()) {
            return Ok(None);
        }
        let allowed = together.iter().map(|it| it.can_be_sub_buffer());
        if allowed.collect::<Result<Vec<_>>>()?.iter().all(|&is_allowed| is_allowed) {
            return StandIn::sub_buffer(own.view).map(Some);
        }
        own.needs_stand_in().then(|| StandIn::copy(scheduler, own.view, own.element)).transpose()
    };
    all.iter().map(|placed| placed.map_or(Ok(None), stand_in)).collect()
}
