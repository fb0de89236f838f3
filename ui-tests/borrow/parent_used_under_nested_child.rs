use cltensor::cl_object;

cl_object! {
    struct Row { element: u8, size: 8, parent: cltensor::Tensor<u8, 2>, origin: [0, 0] }
    struct Half { element: u8, size: 4, parent: Row<'_>, origin: 0 }
}

fn main() -> cltensor::Result<()> {
    let mut image = cltensor::Tensor::new([2, 8])?;
    let mut row = RowMut::new(&mut image)?;
    let half = Half::new(&row)?;
    row.clear()?;
    half.to_vec()?;
    Ok(())
}
