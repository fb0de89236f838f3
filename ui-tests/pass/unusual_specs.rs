//! Specs at the edges of the grammar compile without a warning.

#![deny(warnings)]
#![allow(dead_code, missing_docs)]

use std::sync::Arc;

use cltensor::{Element, List, SubTensor, Tensor, cl_object};

pub struct NotClone;

#[derive(Clone)]
struct Private;

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Point(f32);

cl_object! {
    pub struct OddParameters<T: Element = f32, const N: usize = 2>(
        pub value: T,
        pub unique: NotClone,
        pub function: fn(&u8) -> &u8,
        pub text: &'static str,
    ) where T: Default {
        element: T,
        rank: N,
        size: [1; N],
    }
    pub struct OddView<U>(pub any: U, pub lent: &'p str, pub(self) private: Private, pub call: Arc<dyn Fn(u8)>) {
        element: u8, size: 1, parent: Tensor<u8, 1>, origin: 0,
    }
    pub struct Generic<T: Element = f32, const N: usize = 2>(pub mut pair: [f32; 2]) where T: Default {
        parts: { pairs[index < N]: { element: [T; 2], size: N }, view: { element: Point, size: 1 } },
    }
    pub struct First { element: u8, size: 1, parent: Tensor<u8, 1>, origin: 0 }
    pub struct Whole<T: Element, const N: usize> {
        element: T, rank: N, size: parent.shape(), parent: SubTensor<'_, T, N>, origin: [0; N],
    }
    #[cfg(any())]
    pub struct Absent { parts: { part: { element: Undefined, size: 1 } } }
}

macro_rules! declare_child {
    ($name:ident, $parent:ty) => {
        cl_object! { pub struct $name { element: u8, size: 1, parent: $parent, origin: 0 } }
    };
}
declare_child!(Nested, First<'_>);

fn shorten<'a: 'b, 'b>(first: FirstMut<'a>, nested: Nested<'a>) -> (FirstMut<'b>, Nested<'b>) {
    (first, nested)
}

fn shared_by_threads<T: Send + Sync>() {}

fn main() {
    shared_by_threads::<(NestedMut<'_>, List<f32>, Generic)>();
}
