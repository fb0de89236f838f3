//! The parameters of a HOG descriptor.

use crate::error::problem::HogProblem;
use crate::error::{Error, Result};

/// How a block's histogram is normalised.
///
/// ```
/// use cltensor::{HogInfo, HogNorm};
///
/// let info = HogInfo::new([8, 8], [16, 16], [128, 64], [8, 8], 9)?;
/// assert_eq!((info.norm(), info.with_norm(HogNorm::L1).norm()), (HogNorm::L2Hys, HogNorm::L1));
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HogNorm {
    /// Divides the histogram by its Euclidean length.
    L2,
    /// Divides the histogram by its Euclidean length, caps each value at a threshold, and
    /// normalises it again.
    #[default]
    L2Hys,
    /// Divides the histogram by its sum.
    L1,
}

/// The angles that a histogram's bins cover.
///
/// ```
/// use cltensor::{HogInfo, Phase};
///
/// let info = HogInfo::new([8, 8], [16, 16], [128, 64], [8, 8], 9)?;
/// assert_eq!(info.with_phase(Phase::Signed).phase(), Phase::Signed);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    /// 0° to 180°: opposite gradients share a bin.
    #[default]
    Unsigned,
    /// 0° to 360°: opposite gradients are told apart.
    Signed,
}

/// The geometry and options of a HOG descriptor. Sizes are `[height, width]`, in pixels.
///
/// ```
/// use cltensor::{HogInfo, HogNorm, Phase};
///
/// let info = HogInfo::new([8, 8], [16, 16], [128, 64], [8, 8], 9)?
///     .with_norm(HogNorm::L1)
///     .with_phase(Phase::Signed)
///     .with_sigma(3.0)?;
/// assert_eq!(info.descriptor_size(), 3781);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HogInfo {
    cell_size: [usize; 2],
    block_size: [usize; 2],
    window_size: [usize; 2],
    block_stride: [usize; 2],
    num_bins: usize,
    descriptor_size: usize,
    norm: HogNorm,
    l2_hys_threshold: f32,
    phase: Phase,
    gamma_correction: bool,
    sigma: f32,
    max_levels: usize,
}

fn positive(problem: HogProblem, name: &str, value: f32) -> Result<f32> {
    if value.is_finite() && value > 0.0 {
        Ok(value)
    } else {
        Err(Error::Hog {
            problem,
            reason: format!("{name} is {value}, but must be finite and positive"),
        })
    }
}

impl HogInfo {
    /// Describes a descriptor with unsigned gradients, L2-Hys normalisation at 0.2, and no gamma
    /// correction.
    ///
    /// No value may be zero. Along each axis, the block must be a whole number of cells, and the
    /// window must be one block plus a whole number of strides.
    pub fn new(
        cell: [usize; 2],
        block: [usize; 2],
        window: [usize; 2],
        stride: [usize; 2],
        num_bins: usize,
    ) -> Result<Self> {
        let refuse = |problem, reason| Err(Error::Hog { problem, reason });
        let named = [
            (HogProblem::Cell, "cell", cell),
            (HogProblem::Block, "block", block),
            (HogProblem::Window, "window", window),
            (HogProblem::Stride, "stride", stride),
        ];
        for (problem, name, size) in named {
            if size.contains(&0) {
                return refuse(problem, format!("{name} {size:?} has a zero"));
            }
        }
        if num_bins == 0 {
            return refuse(HogProblem::Bins, "there must be at least one bin".into());
        }
        let mut weights = Some(num_bins);
        for axis in 0..2 {
            if !block[axis].is_multiple_of(cell[axis]) {
                let reason = format!("block {block:?} is not a whole number of cells {cell:?}");
                return refuse(HogProblem::Block, reason);
            }
            let Some(travel) = window[axis].checked_sub(block[axis]) else {
                return refuse(
                    HogProblem::Block,
                    format!("block {block:?} is larger than window {window:?}"),
                );
            };
            if !travel.is_multiple_of(stride[axis]) {
                return refuse(
                    HogProblem::Window,
                    format!(
                        "window {window:?} is not block {block:?} plus a whole number of strides {stride:?}"
                    ),
                );
            }
            let (cells, positions) = (block[axis] / cell[axis], travel / stride[axis] + 1);
            weights =
                weights.and_then(|weights| weights.checked_mul(cells)?.checked_mul(positions));
        }
        let Some(descriptor_size) = weights.and_then(|weights| weights.checked_add(1)) else {
            return refuse(
                HogProblem::Window,
                format!("the descriptor of window {window:?} has more than usize::MAX values"),
            );
        };
        Ok(Self {
            cell_size: cell,
            block_size: block,
            window_size: window,
            block_stride: stride,
            num_bins,
            descriptor_size,
            norm: HogNorm::default(),
            l2_hys_threshold: 0.2,
            phase: Phase::default(),
            gamma_correction: false,
            sigma: (block[0] as f32 + block[1] as f32) / 8.0,
            max_levels: 64,
        })
    }

    /// Sets how blocks are normalised.
    #[must_use]
    pub fn with_norm(self, norm: HogNorm) -> Self {
        Self { norm, ..self }
    }

    /// Sets the cap of [`HogNorm::L2Hys`], which must be finite and positive.
    pub fn with_l2_hys_threshold(self, threshold: f32) -> Result<Self> {
        Ok(Self {
            l2_hys_threshold: positive(
                HogProblem::L2HysThreshold,
                "the L2-Hys threshold",
                threshold,
            )?,
            ..self
        })
    }

    /// Sets the angles that the bins cover.
    #[must_use]
    pub fn with_phase(self, phase: Phase) -> Self {
        Self { phase, ..self }
    }

    /// Sets whether gradients are computed from the square root of each pixel.
    #[must_use]
    pub fn with_gamma_correction(self, gamma_correction: bool) -> Self {
        Self { gamma_correction, ..self }
    }

    /// Sets the width of the Gaussian that weights a block's pixels. It must be finite and positive.
    pub fn with_sigma(self, sigma: f32) -> Result<Self> {
        Ok(Self { sigma: positive(HogProblem::Sigma, "sigma", sigma)?, ..self })
    }

    /// Sets how many scales a detector searches at most. 0 is an error.
    pub fn with_max_levels(self, max_levels: usize) -> Result<Self> {
        if max_levels == 0 {
            let reason = "there must be at least one level".into();
            return Err(Error::Hog { problem: HogProblem::Levels, reason });
        }
        Ok(Self { max_levels, ..self })
    }

    /// The size of a cell, the pixels that share one histogram, as `[height, width]`.
    pub fn cell_size(&self) -> [usize; 2] {
        self.cell_size
    }

    /// The size in pixels of a block, whose cells are normalised together, as `[height, width]`.
    pub fn block_size(&self) -> [usize; 2] {
        self.block_size
    }

    /// The size in pixels of the detection window that one descriptor covers, as `[height, width]`.
    pub fn window_size(&self) -> [usize; 2] {
        self.window_size
    }

    /// The step from one block of a window to the next.
    pub fn block_stride(&self) -> [usize; 2] {
        self.block_stride
    }

    /// The number of bins in each cell's histogram.
    pub fn num_bins(&self) -> usize {
        self.num_bins
    }

    /// The length of a model: cells in a block × blocks in a window × bins, plus 1 for the bias.
    pub fn descriptor_size(&self) -> usize {
        self.descriptor_size
    }

    /// How blocks are normalised.
    pub fn norm(&self) -> HogNorm {
        self.norm
    }

    /// The cap of [`HogNorm::L2Hys`].
    pub fn l2_hys_threshold(&self) -> f32 {
        self.l2_hys_threshold
    }

    /// The angles that the bins cover.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// Whether gradients are computed from the square root of each pixel.
    pub fn gamma_correction(&self) -> bool {
        self.gamma_correction
    }

    /// The standard deviation of the Gaussian that weights a block's pixels. Unless set, it is
    /// `(block height + block width) / 8`.
    pub fn sigma(&self) -> f32 {
        self.sigma
    }

    /// How many scales a detector searches at most: OpenCV's `nlevels`. Unless set, it is 64.
    pub fn max_levels(&self) -> usize {
        self.max_levels
    }
}
