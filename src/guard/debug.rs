//! Printing a guard's elements as nested lists.

use std::fmt::{self, Debug, Formatter};

use super::mapped::{Mapped, MappedMut};
use crate::element::Element;

/// Past this many elements, only the ends of each axis are printed.
const PRINTED_WHOLE: usize = 256;

struct Nested<'a, T, const N: usize> {
    shape: [usize; N],
    element: &'a dyn Fn([usize; N]) -> T,
    /// How many entries to print at each end of a long axis.
    ends: usize,
}

impl<T: Debug, const N: usize> Nested<'_, T, N> {
    fn write(&self, f: &mut Formatter<'_>, mut index: [usize; N], axis: usize) -> fmt::Result {
        let Some(&extent) = self.shape.get(axis) else {
            return on_one_line((self.element)(index), f);
        };
        f.write_str("[")?;
        while index[axis] < extent {
            if index[axis] > 0 && f.alternate() && axis + 1 < N {
                write!(f, ",\n{:1$}", "", axis + 1)?;
            } else if index[axis] > 0 {
                f.write_str(", ")?;
            }
            if index[axis] == self.ends && extent - self.ends > self.ends {
                f.write_str("...")?;
                index[axis] = extent - self.ends;
            } else {
                self.write(f, index, axis + 1)?;
                index[axis] += 1;
            }
        }
        f.write_str("]")
    }
}

/// Prints one element with the formatter's width and precision, but without its `#` flag, which
/// would put each channel on a line of its own.
fn on_one_line(element: impl Debug, f: &mut Formatter<'_>) -> fmt::Result {
    let width = f.width().unwrap_or(0);
    match f.precision() {
        _ if !f.alternate() => element.fmt(f),
        Some(precision) => write!(f, "{element:width$.precision$?}"),
        None => write!(f, "{element:width$?}"),
    }
}

macro_rules! debug {
    ($($guard:ident)*) => {$(
        /// Prints the elements as nested lists; `{:#?}` gives each row a line. Past 256 elements,
        /// long axes are elided.
        impl<T: Element + Debug, const N: usize> Debug for $guard<'_, T, N> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let entries: usize = self.shape().iter().map(|&extent| extent.max(1)).product();
                let ends = match N {
                    _ if entries <= PRINTED_WHOLE => usize::MAX,
                    1..=3 => 3,
                    _ => 1,
                };
                Nested { shape: self.shape(), element: &|index| self[index], ends }.write(f, [0; N], 0)
            }
        }
    )*};
}

debug!(Mapped MappedMut);
