//! Shards one histogram over every device, and merges the distributions.
//!
//! With PoCL-Remote the devices are on other machines, and the code is the same:
//!
//! ```text
//! POCL_DEVICES="remote remote" POCL_REMOTE0_PARAMETERS=first-host:10998/0 \
//!     POCL_REMOTE1_PARAMETERS=second-host:10998/0 cargo run --features vision --example shard
//! ```

#![forbid(unsafe_code)]

use cltensor::{Device, Distribution1D, Result, Scheduler, Tensor, vision};

const HEIGHT: usize = 2160;
const WIDTH: usize = 3840;
const NUM_BINS: usize = 16;

/// Queues the upload and the counting of some rows, and returns without waiting for them.
fn start(device: &Device, rows: &[u8]) -> Result<Distribution1D> {
    let scheduler = Scheduler::new(device)?;
    let band = Tensor::from_slice_on(&scheduler, [rows.len() / WIDTH, WIDTH], rows)?;
    let mut bins = Distribution1D::new_on(&scheduler, NUM_BINS, 0, 256)?;
    vision::histogram(&band, &mut bins)?;
    println!("{} rows on {device}, {}", band.shape()[0], scheduler.transfer_path());
    Ok(bins)
}

fn main() -> Result<()> {
    let pixel = |index: usize| (((index / WIDTH) * (index % WIDTH)) >> 15) as u8;
    let image: Vec<u8> = (0..HEIGHT * WIDTH).map(pixel).collect();

    let devices = Device::all()?;
    let bands = image.chunks(HEIGHT.div_ceil(devices.len()) * WIDTH);
    let shards = devices.iter().zip(bands).map(|(device, rows)| start(device, rows));
    // Every device is at work before the first is waited for.
    let shards = shards.collect::<Result<Vec<_>>>()?;

    let mut merged = [0; NUM_BINS];
    for shard in &shards {
        for (total, count) in merged.iter_mut().zip(shard.map_read::<u32>()?.iter()) {
            *total += count;
        }
    }
    println!("{merged:?}");

    let mut expected = [0; NUM_BINS];
    for &value in &image {
        expected[usize::from(value) * NUM_BINS / 256] += 1;
    }
    assert_eq!(merged, expected);
    Ok(())
}
