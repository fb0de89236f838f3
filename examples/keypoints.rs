//! A kind whose elements are structs, and a view of the part of it that is in use.

#![forbid(unsafe_code)]

use cltensor::{Element, Result, cl_object};

/// A corner found in an image.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
pub struct Keypoint {
    position: [f32; 2],
    strength: f32,
    octave: u32,
}

cl_object! {
    /// Room for the keypoints of one frame.
    pub struct Keypoints(pub capacity: usize) {
        element: Keypoint,
        size: capacity,
    }

    /// The first `count` keypoints. Mapping it moves only those.
    pub struct Found(pub count: usize) {
        element: Keypoint,
        size: count,
        parent: Keypoints,
        origin: 0,
    }
}

fn main() -> Result<()> {
    let corners = [([12.0, 40.0], 0.3), ([200.5, 31.0], 0.9), ([64.0, 64.0], 0.6)]
        .map(|(position, strength)| Keypoint { position, strength, octave: 0 });

    let mut keypoints = Keypoints::new(10_000)?;
    let mut found = FoundMut::new(&mut keypoints, corners.len())?;
    found.copy_from_slice(&corners)?;
    found.map::<Keypoint>()?.sort_by(|a, b| b.strength.total_cmp(&a.strength));

    let strongest = Found::new(&keypoints, 2)?;
    println!("{strongest:?}\n{:?}", strongest.map_read::<Keypoint>()?);
    assert_eq!(strongest.to_vec()?, corners[1..]);

    println!("in OpenCL C: {}", Keypoint::c_declaration());
    println!("refused: {}", Found::new(&keypoints, 10_001).unwrap_err());
    Ok(())
}
