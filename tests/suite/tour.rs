//! One program that uses every kind.

use cltensor::{
    Distribution1D, Hog, HogInfo, Padding, Result, Tensor, TensorInfo, cl_object, cl_program,
};

cl_object! {
    /// A kind of the user's own.
    pub struct Heatmap(pub height: usize, pub width: usize) {
        element: f32,
        size: [height, width],
    }

    /// One 16×16 tile of it.
    pub struct Tile(pub row: usize, pub column: usize) {
        element: f32,
        size: [16, 16],
        parent: Heatmap,
        origin: [row * 16, column * 16],
    }
}

cl_program! { struct Filters = "tests/suite/kernels/filters.cl"; }

#[test]
fn a_tour_of_the_library() -> Result<()> {
    let mut image = Tensor::<u8, 2>::new([480, 640])?;
    image.map::<u8>()?[[10, 20]] = 255;
    assert_eq!(image.to_vec()?[10 * 640 + 20], 255);

    let mut window = image.sub_tensor_mut([8, 16], [100, 200])?;
    for row in window.map::<u8>()?.rows_mut() {
        row.fill(7)
    }
    for (index, pixel) in image.to_vec()?.into_iter().enumerate() {
        let inside = (8..108).contains(&(index / 640)) && (16..216).contains(&(index % 640));
        assert_eq!(pixel, if inside { 7 } else { 0 });
    }

    let values: Vec<f32> = (0..3 * 224 * 224).map(|value| value as f32).collect();
    let info = TensorInfo::new([3, 224, 224]).with_padding(Padding::new(1, 2, 1, 2));
    let planes = Tensor::<f32, 3>::from_slice(info, &values)?;
    let green = planes.sub_tensor([1, 0, 0], [224, 224])?;
    assert_eq!(green.to_vec()?, values[224 * 224..][..224 * 224]);

    let mut bins = Distribution1D::new(16, 0, 256)?;
    bins.map::<u32>()?[3] += 1;
    assert_eq!(bins.to_vec()?[2..5], [0, 1, 0]);

    let hog = Hog::new(HogInfo::new([8, 8], [16, 16], [128, 64], [8, 8], 9)?)?;
    assert_eq!(hog.info().descriptor_size(), 3781);

    let mut heat = Heatmap::new(64, 64)?;
    heat.fill(2.0)?;
    let mut tile = TileMut::new(&mut heat, 1, 2)?;

    let filters = Filters::new()?;
    // SAFETY: the kernel tests its indices.
    unsafe { filters.gain(tile.shape(), &mut tile, 1.5) }?;

    assert_eq!(Tile::new(&heat, 1, 2)?.to_vec()?, [3.0; 256]);
    assert_eq!(heat.map_read::<f32>()?.iter().sum::<f32>(), 2.0 * 4096.0 + 256.0);
    Ok(())
}
