//! Advice for those who write `a == b` or `a > b`.
//!
//! Those operators must give a `bool`, which only the device knows, so they can never work. The
//! impls here never apply either. They make the compiler's error name the trait that is missing,
//! and that name is the advice. A bound on the right side would allow a whole sentence, but then
//! `(&a).eq(b)` would no longer find the method of `Expr`.

use std::cmp::Ordering;

use super::value::Expr;

/// A trait that nothing implements, whose name is the advice in the compiler's error.
#[expect(non_camel_case_types, reason = "the name is read as a sentence")]
pub trait use_the_methods_eq_ne_lt_le_gt_ge {}

#[doc(hidden)]
impl<T, R> PartialEq<R> for Expr<T>
where
    Self: use_the_methods_eq_ne_lt_le_gt_ge,
{
    fn eq(&self, _: &R) -> bool {
        unreachable!("no type meets the bound")
    }
}

#[doc(hidden)]
impl<T, R> PartialOrd<R> for Expr<T>
where
    Self: use_the_methods_eq_ne_lt_le_gt_ge,
{
    fn partial_cmp(&self, _: &R) -> Option<Ordering> {
        unreachable!("no type meets the bound")
    }
}
