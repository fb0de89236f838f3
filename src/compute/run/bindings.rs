//! The buffers behind a job's operands.

use crate::compute::ir::operand::Operand;
use crate::compute::ir::scalar::Words;
use crate::element::{DataType, Element};
use crate::memory::{Access, View, ViewMut};
use crate::scheduler::Scheduler;

/// Whether a call needs the elements that its output held before.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::compute) enum OldElements {
    Kept,
    /// The call writes every element of the output, and reads none.
    Replaced,
}

/// The input and output arrays of one call of `compute`, with their buffers and the right to access
/// them.
///
/// Invariant: an entry of `arrays` and the operand at its position are of the same view, whose borrow
/// lasts for `'a`. The operands move to the call's job before the launch.
pub(in crate::compute) struct Bindings<'a> {
    pub(super) operands: Vec<Operand>,
    pub(super) arrays: Vec<BoundArray<'a>>,
}

pub(super) struct BoundArray<'a> {
    /// The byte offset of the array's first element.
    pub offset: usize,
    pub access: Access<'a>,
    pub data_type: DataType,
    pub old_elements: OldElements,
}

impl Default for Bindings<'_> {
    #[inline]
    fn default() -> Self {
        /// Room for this many arrays is reserved, so that most calls never grow a list.
        const USUAL_ARRAYS: usize = 7;

        Self {
            operands: Vec::with_capacity(USUAL_ARRAYS),
            arrays: Vec::with_capacity(USUAL_ARRAYS),
        }
    }
}

impl<'a> Bindings<'a> {
    #[inline]
    pub(in crate::compute) fn len(&self) -> usize {
        self.arrays.len()
    }

    pub(in crate::compute) fn first_scheduler(&self) -> Option<&'a Scheduler> {
        self.arrays.first().map(|array| array.access.buffer().scheduler())
    }

    #[inline]
    pub(in crate::compute) fn read<T: Element>(&mut self, view: &View<'a>) {
        self.add::<T>(view, view.access(), OldElements::Kept);
    }

    #[inline]
    pub(in crate::compute) fn write<T: Element>(&mut self, view: ViewMut<'a>, old: OldElements) {
        let (view, access) =
            if old == OldElements::Kept { view.into_access() } else { view.into_overwrite() };
        self.add::<T>(&view, access, old);
    }

    #[inline]
    fn add<T: Element>(&mut self, view: &View<'a>, access: Access<'a>, old: OldElements) {
        self.operands.push(Operand::new(
            view.layout(),
            Words::of::<T>().scalar.size(),
            access.writes(),
        ));
        self.arrays.push(BoundArray {
            offset: view.layout().offset(),
            access,
            data_type: T::DATA_TYPE,
            old_elements: old,
        });
    }
}
