//! HOG on the host, a pixel at a time, to check the kernels against.

use std::f64::consts::PI;

use cltensor::{HogInfo, HogNorm, Phase};

/// A dense image with its channels side by side.
pub struct Image {
    pub shape: [usize; 2],
    pub channels: usize,
    pub bytes: Vec<u8>,
}

/// Every `[y, x]` at which `inner` fits in `outer`, row by row.
pub fn origins(outer: [usize; 2], inner: [usize; 2], stride: [usize; 2]) -> Vec<[usize; 2]> {
    let along = |axis: usize| (0..=outer[axis] - inner[axis]).step_by(stride[axis]);
    along(0).flat_map(|y| along(1).map(move |x| [y, x])).collect()
}

impl Image {
    pub fn noisy(shape: [usize; 2], channels: usize) -> Self {
        Self { shape, channels, bytes: super::noisy_bytes(shape[0] * shape[1] * channels) }
    }

    fn at(&self, y: usize, x: usize, channel: usize) -> u8 {
        self.bytes[(y * self.shape[1] + x) * self.channels + channel]
    }

    /// Bilinear, with weights in 256ths.
    pub fn resized(&self, shape: [usize; 2]) -> Self {
        let taps = |axis: usize, index: usize| {
            let position =
                (index as f64 + 0.5) * self.shape[axis] as f64 / shape[axis] as f64 - 0.5;
            let share = (position.fract() * 256.0).round_ties_even() / 256.0;
            [(position as usize, 1.0 - share), (position.ceil() as usize, share)]
        };
        let mut bytes = Vec::new();
        for [y, x] in origins(shape, [1, 1], [1, 1]) {
            bytes.extend((0..self.channels).map(|channel| {
                let row = |y| {
                    taps(1, x)
                        .map(|(x, share)| share * f64::from(self.at(y, x, channel)))
                        .iter()
                        .sum::<f64>()
                };
                taps(0, y).map(|(y, share)| share * row(y)).iter().sum::<f64>().round() as u8
            }));
        }
        Self { shape, channels: self.channels, bytes }
    }

    /// With a border that mirrors it as often as it takes, without repeating the edge.
    pub fn mirrored(&self, border: [usize; 2]) -> Self {
        let source = |axis: usize, index: usize| {
            let last = self.shape[axis] - 1;
            let there_and_back = (0..=last).chain((1..last).rev());
            there_and_back.cycle().nth(index.abs_diff(border[axis])).unwrap()
        };
        let shape = [0, 1].map(|axis| self.shape[axis] + 2 * border[axis]);
        let pixels = origins(shape, [1, 1], [1, 1]).into_iter().flat_map(|[y, x]| {
            (0..self.channels).map(move |channel| self.at(source(0, y), source(1, x), channel))
        });
        Self { shape, channels: self.channels, bytes: pixels.collect() }
    }

    /// The magnitude and angle, in the strongest channel.
    fn gradient(&self, info: &HogInfo, y: usize, x: usize) -> (f64, f64) {
        let around = |index: usize, length: usize| {
            let after = if index + 1 < length { index + 1 } else { length.saturating_sub(2) };
            (index.abs_diff(1).min(length - 1), after)
        };
        let ((above, below), (left, right)) = (around(y, self.shape[0]), around(x, self.shape[1]));
        let differences = (0..self.channels).map(|channel| {
            let at = |y, x| f32::from(self.at(y, x, channel));
            let at = |y, x| if info.gamma_correction() { at(y, x).sqrt() } else { at(y, x) };
            (at(y, right) - at(y, left), at(below, x) - at(above, x))
        });
        let strength = |(dx, dy): &(f32, f32)| dx * dx + dy * dy;
        let (dx, dy) = differences.max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap();
        (dx.hypot(dy).into(), dy.atan2(dx).into())
    }

    fn block(&self, info: &HogInfo, [y, x]: [usize; 2]) -> Vec<f64> {
        let (cell, block, bins) = (info.cell_size(), info.block_size(), info.num_bins());
        let cells = [block[0] / cell[0], block[1] / cell[1]];
        let weight = |axis: usize, pixel: usize, index: usize| {
            let from_centre = (pixel as f64 - block[axis] as f64 / 2.0) / f64::from(info.sigma());
            let from_cell = (pixel as f64 + 0.5) / cell[axis] as f64 - 0.5 - index as f64;
            (-from_centre.powi(2) / 2.0).exp() * (1.0 - from_cell.abs()).max(0.0)
        };
        let mut values = vec![0.0; cells[0] * cells[1] * bins];
        for [i, j] in origins(block, [1, 1], [1, 1]) {
            let (magnitude, angle) = self.gradient(info, y + i, x + j);
            let position = angle * bins as f64
                / if info.phase() == Phase::Signed { 2.0 * PI } else { PI }
                - 0.5;
            let (bin, share) =
                (position.floor().rem_euclid(bins as f64) as usize, position.rem_euclid(1.0));
            for (index, histogram) in values.chunks_mut(bins).enumerate() {
                let vote =
                    magnitude * weight(0, i, index % cells[0]) * weight(1, j, index / cells[0]);
                histogram[bin] += vote * (1.0 - share);
                histogram[(bin + 1) % bins] += vote * share;
            }
        }
        normalize(info, values)
    }

    pub fn descriptor(&self, info: &HogInfo, [y, x]: [usize; 2]) -> Vec<f32> {
        let mut blocks = origins(info.window_size(), info.block_size(), info.block_stride());
        blocks.sort_by_key(|&[i, j]| (j, i));
        blocks
            .iter()
            .flat_map(|[i, j]| self.block(info, [y + i, x + j]))
            .map(|value| value as f32)
            .collect()
    }

    pub fn descriptors(&self, info: &HogInfo, stride: [usize; 2]) -> Vec<f32> {
        origins(self.shape, info.window_size(), stride)
            .iter()
            .flat_map(|&at| self.descriptor(info, at))
            .collect()
    }
}

fn normalize(info: &HogInfo, values: Vec<f64>) -> Vec<f64> {
    let l2 = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>().sqrt();
    let norm = if info.norm() == HogNorm::L1 { values.iter().sum() } else { l2(&values) };
    let divisor = norm + 0.1 * values.len() as f64;
    let values = values.iter().map(|value| value / divisor);
    if info.norm() != HogNorm::L2Hys {
        return values.collect();
    }
    let capped: Vec<_> = values.map(|value| value.min(info.l2_hys_threshold().into())).collect();
    let divisor = l2(&capped) + 0.001;
    capped.iter().map(|value| value / divisor).collect()
}
