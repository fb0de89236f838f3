//! A list of structs that a kernel fills.

#![forbid(unsafe_code)]

use cltensor::compute::{self, Expr};
use cltensor::{Element, List, Result, Tensor};

/// A bright point in an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
#[repr(C)]
pub struct Keypoint {
    position: [u32; 2],
    strength: f32,
}

/// Adds every pixel above `threshold` to the list.
fn find(scores: &Tensor<f32, 2>, threshold: f32, keypoints: &mut List<Keypoint>) -> Result<()> {
    compute::append(keypoints, scores.shape(), scores, |[y, x], scores| {
        let strength = scores.at([y, x]);
        let keypoint = Expr::from(Keypoint::default())
            .with(|point| &point.position, Expr::from([x.cast::<u32>(), y.cast()]))
            .with(|point| &point.strength, strength);
        (strength.gt(threshold), keypoint)
    })
}

fn main() -> Result<()> {
    let scores = Tensor::from_slice([2, 3], &[0.1, 0.9, 0.2, 0.3, 0.0, 0.6])?;
    let mut keypoints = List::new(4)?;
    find(&scores, 0.5, &mut keypoints)?;

    // A list has no promised order.
    let mut found = keypoints.to_vec()?;
    found.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    println!("{found:?}");
    assert_eq!(found[0], Keypoint { position: [1, 0], strength: 0.9 });
    assert_eq!(found[1..], [Keypoint { position: [2, 1], strength: 0.6 }]);

    keypoints.clear()?;
    find(&scores, 0.0, &mut keypoints)?;
    println!("with a lower threshold, {} found no room", keypoints.dropped()?);
    assert_eq!((keypoints.len()?, keypoints.dropped()?), (4, 1));

    println!("in OpenCL C: {}", Keypoint::c_declaration());
    Ok(())
}
