//! What the fields of a model file mean.

use super::fields::{
    BINS, BLOCK, CELL, Fields, GAMMA, LEVELS, NORM, SIGMA, SIGNED, STRIDE, THRESHOLD, Value,
    WEIGHTS, WINDOW, invalid, number,
};
use super::problem::Problem;
use crate::kinds::{HogInfo, HogNorm, Phase};

const COUNT: &str = "a whole number above 0";
const FINITE: &str = "a finite number";

/// A model's parameters, and its weights with the bias last.
pub(super) fn decode(fields: &Fields) -> Result<(HogInfo, Vec<f32>), Problem> {
    let info = decode_options(fields, decode_geometry(fields)?)?;
    let weights = fields.list(WEIGHTS, FINITE, number(|weight: &f32| weight.is_finite()))?;
    let mut weights = weights
        .ok_or_else(|| invalid(WEIGHTS, "is missing; call `setSVMDetector` before saving"))?;
    let (found, size) = (weights.len(), info.descriptor_size());
    if found != size && found != size - 1 {
        let reason = format!(
            "has {found} values, but these sizes need {size}, or {} without a bias",
            size - 1
        );
        return Err(invalid(WEIGHTS, reason));
    }
    weights.resize(size, 0.0);
    Ok((info, weights))
}

fn decode_geometry(fields: &Fields) -> Result<HogInfo, Problem> {
    let count = number(|&count: &usize| count > 0);
    let size = |field| {
        let [width, height] =
            fields.array(field, COUNT, &count)?.ok_or_else(|| invalid(field, "is missing"))?;
        Ok::<_, Problem>([height, width])
    };
    let (window, block, stride, cell) = (size(WINDOW)?, size(BLOCK)?, size(STRIDE)?, size(CELL)?);
    let [bins] = fields.array(BINS, COUNT, &count)?.ok_or_else(|| invalid(BINS, "is missing"))?;

    // Validate with one more field at a time, so that the error names the field that does not fit.
    let blame = |field, others: String| {
        move |error| {
            invalid(field, format!("does not fit {others} (sizes here are height first): {error}"))
        }
    };
    HogInfo::new(cell, block, block, cell, 1).map_err(blame(BLOCK, format!("`{CELL}`")))?;
    HogInfo::new(cell, block, window, stride, 1)
        .map_err(blame(WINDOW, format!("`{BLOCK}` and `{STRIDE}`")))?;
    HogInfo::new(cell, block, window, stride, bins).map_err(blame(BINS, format!("`{WINDOW}`")))
}

fn decode_options(fields: &Fields, mut info: HogInfo) -> Result<HogInfo, Problem> {
    let refused = |field| move |error| invalid(field, format!("is not allowed: {error}"));
    let finite = number(|value: &f32| value.is_finite());
    let flag = |field| {
        let parse = |word: &str| match word.to_ascii_lowercase().as_str() {
            "0" | "false" => Some(false),
            "1" | "true" => Some(true),
            _ => None,
        };
        fields.array(field, "0 or 1", parse).map(|value| value == Some([true]))
    };
    fields.array::<_, 1>(NORM, "0, OpenCV's only norm", number(|&norm: &u8| norm == 0))?;
    // OpenCV's -1 stands for the default.
    if let Some([sigma]) = fields.array(SIGMA, FINITE, &finite)?
        && sigma > 0.0
        && sigma != info.sigma()
    {
        info = info.with_sigma(sigma).map_err(refused(SIGMA))?;
    }
    if let Some([threshold]) = fields.array(THRESHOLD, FINITE, &finite)? {
        info = info.with_l2_hys_threshold(threshold).map_err(refused(THRESHOLD))?;
    }
    // OpenCV searches at least one level, even if `nlevels` is 0 or negative.
    if let Some([levels]) = fields.array(LEVELS, "a whole number", number(|_: &i32| true))? {
        info = info.with_max_levels(levels.max(1) as usize).map_err(refused(LEVELS))?;
    }
    let phase = if flag(SIGNED)? { Phase::Signed } else { Phase::Unsigned };
    Ok(info.with_phase(phase).with_gamma_correction(flag(GAMMA)?))
}

/// The fields that OpenCV writes, in its order.
pub(super) fn encode(
    info: &HogInfo,
    weights: &[f32],
) -> Result<Vec<(&'static str, Value)>, Problem> {
    if info.norm() != HogNorm::L2Hys {
        return Err(invalid(NORM, format!("cannot be {:?}: OpenCV has only L2-Hys", info.norm())));
    }
    if let Some(index) = weights.iter().position(|weight| !weight.is_finite()) {
        return Err(invalid(
            WEIGHTS,
            format!("cannot hold the {} at index {index}", weights[index]),
        ));
    }
    let size =
        |[height, width]: [usize; 2]| Value::List(vec![width.to_string(), height.to_string()]);
    let whole = |value: usize| Value::One(value.to_string());
    Ok(vec![
        (WINDOW, size(info.window_size())),
        (BLOCK, size(info.block_size())),
        (STRIDE, size(info.block_stride())),
        (CELL, size(info.cell_size())),
        (BINS, whole(info.num_bins())),
        ("derivAperture", whole(1)),
        (SIGMA, Value::One(real(info.sigma()))),
        (NORM, whole(0)),
        (THRESHOLD, Value::One(real(info.l2_hys_threshold()))),
        (GAMMA, whole(info.gamma_correction().into())),
        // OpenCV reads `nlevels` as an `int`.
        (LEVELS, whole(info.max_levels().min(i32::MAX as usize))),
        (SIGNED, whole((info.phase() == Phase::Signed).into())),
        (WEIGHTS, Value::List(weights.iter().copied().map(real).collect())),
    ])
}

/// Formats `value` with nine significant digits, which parse back exactly, even by way of a
/// `double` as in OpenCV.
fn real(value: f32) -> String {
    format!("{value:.8e}")
}
