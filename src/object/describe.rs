//! `Debug` for generated types. It touches no device.

use std::fmt::{self, Debug, DebugStruct, Formatter};

use disqualified::ShortName;

use super::Handle;
use crate::element::Element;
use crate::layout::Padding;
use crate::scheduler::Scheduler;

/// Formats `Debug` for a `cl_object!` type of one array: its name, the given fields, its element
/// and layout, and its device.
pub fn describe<T: Element, const N: usize>(
    f: &mut Formatter<'_>,
    kind: &str,
    fields: &[(&str, &dyn Debug)],
    handle: Handle<'_, T, N>,
) -> fmt::Result {
    let device = handle.scheduler().device().name();
    describe_array(&mut start(f, kind, fields), &handle).field("device", &device).finish()
}

/// Formats `Debug` for a `cl_object!` type of several arrays: its name, the given fields, and its
/// device.
pub fn describe_parts(
    f: &mut Formatter<'_>,
    kind: &str,
    fields: &[(&str, &dyn Debug)],
    scheduler: &Scheduler,
) -> fmt::Result {
    start(f, kind, fields).field("device", &scheduler.device().name()).finish()
}

fn start<'a, 'f>(
    f: &'a mut Formatter<'f>,
    kind: &str,
    fields: &[(&str, &dyn Debug)],
) -> DebugStruct<'a, 'f> {
    let mut out = f.debug_struct(kind);
    for (name, value) in fields {
        out.field(name, value);
    }
    out
}

pub(super) fn describe_array<'o, 'a, 'f, T: Element, const N: usize>(
    out: &'o mut DebugStruct<'a, 'f>,
    handle: &Handle<'_, T, N>,
) -> &'o mut DebugStruct<'a, 'f> {
    let layout = handle.view.layout();
    out.field("element", &ShortName::of::<T>());
    out.field("shape", &layout.shape());
    if layout.padding() != Padding::NONE {
        out.field("padding", &layout.padding());
    }
    if let Some(format) = layout.format() {
        out.field("format", &format);
    }
    if let Some(quantization) = layout.quantization() {
        match quantization.axis() {
            Some(axis) => out.field("quantized_along", &axis),
            None => out
                .field("scale", &quantization.scales()[0])
                .field("offset", &quantization.offsets()[0]),
        };
    }
    out
}

/// Wraps a stored constructor parameter for printing, whether or not its type is `Debug`. Method
/// lookup on `Field(&value).shown()` finds the inherent method if it is, and otherwise
/// [`OpaqueField`]'s.
pub struct Field<'a, T>(pub &'a T);

impl<'a, T: Debug> Field<'a, T> {
    /// The parameter's value, to print with its own `Debug`.
    pub fn shown(self) -> &'a dyn Debug {
        self.0
    }
}

/// The fallback of [`Field::shown`], for a parameter whose type is not `Debug`.
pub trait OpaqueField: Sized {
    /// A placeholder that prints as `..`.
    fn shown(self) -> &'static dyn Debug {
        &(..)
    }
}

impl<T> OpaqueField for Field<'_, T> {}
