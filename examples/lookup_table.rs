//! A kind that is generic over its element: a lookup table, here for gamma correction.

#![forbid(unsafe_code)]

use cltensor::compute::{self, Border};
use cltensor::{Element, Result, Tensor, cl_object};

cl_object! {
    /// One output for each value of a `bits`-bit input.
    pub struct LookupTable<T: Element>(pub bits: u32) {
        element: T,
        size: 1 << bits,
        require: (1..=16).contains(&bits),
    }
}

impl<T: Element> LookupTable<T> {
    /// Samples `curve` evenly from 0 to 1.
    fn sampling(bits: u32, curve: impl Fn(f32) -> T) -> Result<Self> {
        let mut table = Self::new(bits)?;
        let last = (table.num_elements() - 1) as f32;
        for (input, output) in table.map_overwrite::<T>()?.iter_mut().enumerate() {
            *output = curve(input as f32 / last);
        }
        Ok(table)
    }

    /// Looks up every pixel. One past the table gets its last entry.
    fn apply(&self, image: &Tensor<u16, 2>) -> Result<Tensor<T, 2>> {
        compute::tensor(image.shape(), (self, image), |index, (table, image)| {
            table.border(Border::Replicate).at([image.at(index).cast()])
        })
    }
}

fn main() -> Result<()> {
    let gamma = LookupTable::sampling(10, |linear| (linear.powf(1.0 / 2.2) * 255.0).round() as u8)?;
    println!("{gamma:?}");

    let raw = Tensor::from_slice([2, 3], &[0, 16, 64, 256, 512, 1023])?;
    let corrected = gamma.apply(&raw)?;
    println!("{:?} becomes {:?}", raw.map_read::<u16>()?, corrected.map_read::<u8>()?);
    assert_eq!(corrected.to_vec()?, [0, 39, 72, 136, 186, 255]);

    println!("refused: {}", LookupTable::<u8>::new(40).unwrap_err());
    Ok(())
}
