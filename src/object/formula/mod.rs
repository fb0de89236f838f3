//! The checked arithmetic that a spec's formulas are rewritten into.

mod number;
mod wide;

use std::cell::Cell;
use std::fmt::Debug;

use crate::error::{Error, Result};
use number::{Integer, NEGATIVE, Number, OVERFLOW, Operand, Origin, Shift};
pub use wide::Wide;

/// The names and values of a constructor's numeric parameters, to show in its errors.
pub type Parameters<'a> = &'a [(&'a str, &'a dyn Debug)];

fn listed(parameters: Parameters<'_>) -> String {
    let values: Vec<_> =
        parameters.iter().map(|(name, value)| format!("{name} = {value:?}")).collect();
    if values.is_empty() { String::new() } else { format!(" for {}", values.join(", ")) }
}

/// Checks the `require:` condition of a `cl_object!` declaration, and returns an error that quotes
/// it unless it `holds`.
pub fn require(
    holds: bool,
    kind: &'static str,
    condition: &'static str,
    parameters: Parameters<'_>,
) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::Requirement { kind, condition, parameters: listed(parameters) })
    }
}

/// The error state of one formula of a `cl_object!` declaration, such as a size, while it is
/// evaluated. An operation that fails records why and yields 1, because `?` could not return from a
/// closure within the formula.
#[derive(Default)]
pub struct Formula(Cell<Option<&'static str>>);

macro_rules! operations {
    ($($name:ident)*) => {$(
        #[doc = concat!("Checked `", stringify!($name), "`.")]
        pub fn $name<T: Number>(&self, left: impl Operand<T>, right: impl Operand<T>) -> T {
            self.note(left.value().$name(right.value()))
        }
    )*};
}

impl Formula {
    operations!(plus minus times over modulo);

    /// Checked `<<`, which also fails if it loses a bit.
    pub fn shift_left<T: Shift>(&self, value: impl Operand<T>, by: impl Integer) -> T {
        self.note(distance(by).and_then(|by| value.value().left(by)))
    }

    /// Checked `>>`.
    pub fn shift_right<T: Shift>(&self, value: impl Operand<T>, by: impl Integer) -> T {
        self.note(distance(by).and_then(|by| value.value().right(by)))
    }

    /// Converts an integer of any type to `Wide`, so that it can be mixed with other integer types.
    pub fn integer(&self, value: impl Integer) -> Wide {
        self.note(Wide::of(value).ok_or(OVERFLOW))
    }

    /// Converts a formula's result to a size or an index. Records a failure if it is negative or
    /// too large.
    pub fn extent(&self, value: Wide) -> usize {
        self.index(value.get())
    }

    fn index(&self, value: i128) -> usize {
        self.note(value.try_into().map_err(|_| if value < 0 { NEGATIVE } else { OVERFLOW }))
    }

    /// Converts a view's origin to `usize` indices, with checks. The parent's shape is only there
    /// to let the compiler infer `P`.
    pub fn origin<const P: usize>(
        &self,
        _parent_shape: [usize; P],
        origin: impl Origin<P>,
    ) -> [usize; P] {
        origin.indices().map(|index| self.index(self.note(index.ok_or(OVERFLOW))))
    }

    /// Ends the evaluation, and returns the first failure as an error, if there was one.
    pub fn finish(
        self,
        kind: &'static str,
        formula: &'static str,
        parameters: Parameters<'_>,
    ) -> Result<()> {
        let failed =
            |problem| Error::Formula { kind, formula, problem, parameters: listed(parameters) };
        self.0.get().map(failed).map_or(Ok(()), Err)
    }

    fn note<T: Number>(&self, outcome: Result<T, &'static str>) -> T {
        outcome.unwrap_or_else(|problem| {
            self.0.set(self.0.get().or(Some(problem)));
            T::ONE
        })
    }
}

/// Converts a shift count of any integer type to `u32`.
fn distance(by: impl Integer) -> Result<u32, &'static str> {
    by.widen().and_then(|by| by.try_into().ok()).ok_or(OVERFLOW)
}
