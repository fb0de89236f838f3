//! A user's crate, which `scripts/test-package` builds outside the checkout.

#![deny(warnings)]

use cltensor::{Element, QAsymm8, QuantizationInfo, Result, Tensor, cl_object, cl_program};

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Line {
    gain: f32,
    bias: f32,
}

cl_object! {
    struct Heatmap(pub height: usize, pub width: usize) {
        element: f32,
        size: [height, width],
    }

    struct Column(pub x: usize) {
        element: f32,
        size: [parent.height(), 1],
        parent: Heatmap,
        origin: [0, x],
    }
}

cl_program! { struct Filters = "kernels/filters.cl" { structs: [Line] } }

fn main() -> Result<()> {
    let mut heat = Heatmap::new(2, 3)?;
    heat.view_mut().copy_from_array(&ndarray::array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])?;

    let (filters, line) = (Filters::new()?, Line { gain: 10.0, bias: 0.5 });
    let mut column = ColumnMut::new(&mut heat, 1)?;
    // SAFETY: there is one work-item for each element.
    unsafe { filters.rescale(column.shape(), &mut column, line) }?;
    assert_eq!(heat.to_vec()?, [1.0, 20.5, 3.0, 4.0, 50.5, 6.0]);

    heat.view().quantize::<QAsymm8>(QuantizationInfo::new(0.5, 0))?.save_npy("heat.npy")?;
    let picture: image::GrayImage = Tensor::<u8, 2>::load_npy("heat.npy")?.to_image()?;
    assert_eq!(*picture, [2, 41, 6, 8, 101, 12]);

    println!("{heat:?}");
    Ok(())
}
