//! A sparse matrix in compressed sparse row (CSR) form, and its product with a vector.

#![forbid(unsafe_code)]

use cltensor::compute::{self, Border, Expr, fold};
use cltensor::{Result, Tensor, cl_object};

cl_object! {
    /// A matrix that stores only `count` of its values, row by row.
    pub struct Csr(pub height: usize, pub width: usize, pub count: u32) {
        parts: {
            /// Where each row starts among the values, and then where the last ends.
            starts: { element: u32, size: height + 1 },
            /// The column of each value.
            columns: { element: u32, size: count },
            /// The values.
            values: { element: f32, size: count },
        },
    }
}

impl Csr {
    /// `vector` has a value for each column.
    fn times(&self, vector: &Tensor<f32, 1>) -> Result<Tensor<f32, 1>> {
        assert_eq!(vector.shape(), [self.width()]);
        let CsrParts { starts, columns, values, .. } = self.parts();
        let inputs = (&starts, &columns, &values, vector);
        compute::tensor([self.height()], inputs, |[row], (starts, columns, values, vector)| {
            // These indices are data, so nothing proves them. `min` and the border keep them inside.
            let end = starts.at([row + 1]).cast::<i64>().min(values.extent(0));
            let vector = vector.border(Border::Constant(0.0));
            fold(starts.at([row]).cast::<i64>(), end, Expr::from(0.0f32), |sum, k| {
                sum + values.at([k]) * vector.at([columns.at([k]).cast()])
            })
        })
    }
}

fn main() -> Result<()> {
    // 2 . . 1
    // . . . .
    // . 3 4 .
    let mut matrix = Csr::new(3, 4, 4)?;
    matrix.starts_mut().copy_from_slice(&[0, 2, 2, 4])?;
    matrix.columns_mut().copy_from_slice(&[0, 3, 1, 2])?;
    matrix.values_mut().copy_from_slice(&[2.0, 1.0, 3.0, 4.0])?;

    let product = matrix.times(&Tensor::from_slice([4], &[1.0, 10.0, 100.0, 1000.0])?)?;
    println!("{matrix:?}\n{:?}", product.map_read::<f32>()?);
    assert_eq!(product.to_vec()?, [1002.0, 0.0, 430.0]);
    Ok(())
}
