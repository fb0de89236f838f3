//! `input:` with generics, private elements and conditions, and no name without it.

#![deny(warnings)]
#![forbid(unsafe_code)]

use cltensor::compute::{self, Expr, Index};
use cltensor::{ClObject, Result, Tensor};

pub mod formats {
    use cltensor::compute::{Expr, Index};
    use cltensor::{Element, cl_object};

    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    struct Block {
        scale: f32,
    }

    pub struct NotClone;

    cl_object! {
        pub struct Blocks<Tag, const N: usize>(pub shape: [usize; N], pub r#type: cltensor::f16, pub tag: Tag)
        where
            Tag: Send,
        {
            parts: { pub(self) r#box: { element: Block, rank: N, size: shape } },
            input: BlocksInput,
        }

        pub struct Plain { parts: { only: { element: u8, size: 1 } } }

        #[cfg(any())]
        pub struct Absent { parts: { only: { element: u8, size: 1 } }, input: PlainInput }
    }

    pub struct PlainInput;

    impl<Tag: Send, const N: usize> BlocksInput<Tag, N> {
        pub fn at(self, index: [Index; N]) -> Expr<f32> {
            self.r#box.at(index).field(|block| &block.scale) * self.r#type.to_f32()
        }
    }
}

pub fn twice(
    blocks: &formats::Blocks<formats::NotClone, 1>,
    other: &impl ClObject<1, Element = f32>,
) -> Result<Tensor<f32, 1>> {
    compute::tensor(blocks.shape(), (blocks, other), |index: [Index; 1], (blocks, other)| -> Expr<f32> {
        blocks.at(index) + blocks.at(index) * other.at(index) / blocks.shape[0] as f32
    })
}

fn main() {}
