//! One array in the `.npy` format, be it a file or a member of an archive.

use std::io::{Read, Write};

use disqualified::ShortName;

use super::dtype::Number;
use super::header::{self, Header};
use super::order;
use crate::element::ElementType;
use crate::error::problem::FileProblem;
use crate::interop::stored::{
    Failure, new_tensor, saved_shape, shape_of_numbers, upload_in_pieces, write_elements,
};
use crate::kinds::DynTensor;
use crate::memory::View;
use crate::scheduler::Scheduler;

/// A `.npy` header, with the element type and shape of the tensor that its data will become.
pub(super) struct Array {
    header: Header,
    /// How many numbers make up one of the file's values (2 if it is complex, else 1), and their
    /// type.
    numbers: (usize, Number),
    element: &'static ElementType,
    shape: Vec<usize>,
}

impl Array {
    /// Interprets `header` as a tensor of whatever element type and rank the file has.
    pub(super) fn as_stored(header: Header) -> Result<Self, Failure> {
        if let Some(numbers @ (count, number)) = header.dtype.numbers()
            && let Some(element) = number.element()
        {
            let shape = shape_of_numbers(&header.shape, count);
            return Ok(Self { header, numbers, element, shape });
        }
        let reason = format!("it holds {}, which no tensor can", header.dtype);
        Err(Failure::contents(FileProblem::OtherType, reason))
    }

    /// Interprets `header` as a tensor of `element` and `rank`. Fails unless the file has exactly
    /// those.
    pub(super) fn as_type(
        header: Header,
        element: &'static ElementType,
        rank: usize,
    ) -> Result<Self, Failure> {
        let (wanted, channel_axis) = (Number::of(element)?, saved_shape(element, &[]));
        if let Some(numbers @ (count, number)) = header.dtype.numbers()
            && number == wanted
            && let Some(shape) =
                shape_of_numbers(&header.shape, count).strip_suffix(&channel_axis[..])
            && shape.len() == rank
        {
            return Ok(Self { header, numbers, element, shape: shape.to_vec() });
        }
        let needed = match channel_axis[..] {
            [channels] => format!("rank {}, with {channels} channels last", rank + 1),
            _ => format!("rank {rank}"),
        };
        let Header { dtype, shape, .. } = header;
        let reason = format!(
            "it holds {dtype} of rank {} and shape {shape:?}, but a `Tensor<{}, {rank}>` needs \
             {wanted} of {needed}",
            shape.len(),
            ShortName(element.name()),
        );
        Err(Failure::contents(FileProblem::OtherType, reason))
    }

    /// The bytes of data that the header promises.
    pub(super) fn length(&self) -> u64 {
        self.header.data_length().expect("its dtype is plain")
    }

    /// Reads the array into a new tensor. `data` is just past the header, and has at most `held`
    /// bytes left.
    pub(super) fn load(
        &self,
        scheduler: &Scheduler,
        held: u64,
        data: &mut dyn Read,
    ) -> Result<DynTensor, Failure> {
        if held < self.length() {
            return Err(Failure::truncated(self.length(), held));
        }
        let (header, (count, number)) = (&self.header, self.numbers);
        let to_host_order = |bytes: &mut [u8]| {
            if header.dtype.is_foreign_endian() {
                order::swap_bytes(number.size(), bytes);
            }
        };
        let mut tensor = new_tensor(scheduler, self.element, &self.shape)?;
        if header.fortran_order && header.shape.len() > 1 && self.length() > 0 {
            // In Fortran order each piece of the file is spread over the whole tensor, so map all
            // of it at once.
            let mut whole = tensor.bytes_mut();
            let mut guard = whole.map_overwrite::<u8>()?;
            let bytes = guard.as_mut_slice().expect("one axis has no gaps");
            order::read_fortran(data, &header.shape, count * number.size(), bytes)?;
            to_host_order(bytes);
            guard.unmap()?;
        } else {
            upload_in_pieces(&mut tensor, |piece| {
                data.read_exact(piece)?;
                to_host_order(piece);
                Ok(())
            })?;
        }
        Ok(tensor)
    }
}

/// Writes a header and the elements, in C order and the host's byte order.
pub(super) fn write(
    file: &mut impl Write,
    element: &ElementType,
    view: &View<'_>,
) -> Result<(), Failure> {
    header::write(file, Number::of(element)?, &saved_shape(element, view.layout().extents()))?;
    write_elements(file, view)
}
