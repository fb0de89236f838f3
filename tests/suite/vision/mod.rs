//! The `vision` feature. `scripts/conformance` compares it with OpenCV too.

mod descriptors;
mod detector;
mod histogram;
mod model_files;
mod reference;

use cltensor::HogInfo;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Well-mixed bits that are the same on every run.
fn noise(count: usize) -> impl Iterator<Item = u32> {
    (1..=count as u64).map(|index| {
        let mixed = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
    })
}

fn noisy_bytes(count: usize) -> Vec<u8> {
    noise(count).map(|bits| bits as u8).collect()
}

/// The usual cells, blocks and bins, in a window of any size.
fn usual_info(window: [usize; 2]) -> HogInfo {
    HogInfo::new([8, 8], [16, 16], window, [8, 8], 9).unwrap()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "value {index} is {found}, not {expected}");
    }
}
