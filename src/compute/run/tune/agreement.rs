//! Whether two plans of a job have given the same results.

use bytemuck::{Pod, pod_read_unaligned};
use half::{bf16, f16};

use crate::compute::ir::job::{Effect, Job};
use crate::compute::ir::operation::{Binary, Operation, Unary};
use crate::element::DataType;

/// The bytes that one candidate plan left in one of a call's outputs, from its first element on.
pub(super) struct Output {
    pub data_type: DataType,
    pub bytes: Vec<u8>,
}

/// Whether two plans of one call gave the same results, up to rounding. Each slice has an entry for
/// each of the call's outputs.
pub(super) fn agree(job: &Job, expected: &[Output], found: &[Output]) -> bool {
    if let Effect::Append(append) = &job.formula.effect {
        let item_size = job.operands[append.slots as usize].element_size();
        return items_of(expected, item_size) == items_of(found, item_size);
    }
    let may_round_otherwise = may_round_otherwise(job);
    expected.iter().zip(found).all(|(expected, found)| {
        expected.bytes == found.bytes || may_round_otherwise && are_close(expected, found)
    })
}

/// A list's count, and its items in sorted order. It is a matter of chance which items an
/// overflowing list has kept, so none are returned for one.
fn items_of(outputs: &[Output], item_size: usize) -> (usize, Vec<&[u8]>) {
    let count = pod_read_unaligned::<u32>(&outputs[1].bytes) as usize;
    let slots = outputs[0].bytes.chunks(item_size);
    let mut items: Vec<_> =
        if count <= slots.len() { slots.take(count).collect() } else { Vec::new() };
    items.sort_unstable();
    (count, items)
}

/// Whether a call has floats that two plans may compute differently: in a sum whose order is not
/// fixed, or by a function whose vector form has another error.
fn may_round_otherwise(job: &Job) -> bool {
    let graph = job.graph();
    let is_of_floats = |node| graph[node].scalar.is_float();
    let combines_floats = match job.formula.effect {
        Effect::Scatter(scatter) => is_of_floats(scatter.value),
        Effect::Scan(scan) => is_of_floats(scan.value),
        _ => false,
    };
    combines_floats
        || graph.all().filter(|&node| is_of_floats(node)).any(|node| match graph[node].operation {
            Operation::Result { region, .. } => graph.region(region).as_parallel().is_some(),
            Operation::Unary(operation, _) => matches!(operation, Unary::Math(_)),
            Operation::Binary(operation, ..) => matches!(operation, Binary::Div | Binary::Math(_)),
            _ => false,
        })
}

/// Whether two outputs differ by no more than rounding explains. A sum's error grows with its terms
/// and not its result, so the tolerance for floats is relative to the largest expected element.
/// Integers of 8 or 16 bits may differ by 1, and wider ones not at all.
fn are_close(expected: &Output, found: &Output) -> bool {
    use DataType::*;
    let pair = [&expected.bytes[..], &found.bytes];
    match expected.data_type {
        F64 => are_within(pair, |number: f64| number, 1024.0 * f64::EPSILON, 0.0),
        F32 => are_within::<f32>(pair, f64::from, 1024.0 * f64::from(f32::EPSILON), 0.0),
        F16 => are_within(pair, f16::to_f64, 2.0 * f16::EPSILON.to_f64(), 0.0),
        Bf16 => are_within(pair, bf16::to_f64, 2.0 * bf16::EPSILON.to_f64(), 0.0),
        U8 | QAsymm8 | Unorm8 => are_within::<u8>(pair, f64::from, 0.0, 1.0),
        I8 | QAsymm8Signed | QSymm8 => are_within::<i8>(pair, f64::from, 0.0, 1.0),
        U16 | QAsymm16 | Unorm16 => are_within::<u16>(pair, f64::from, 0.0, 1.0),
        I16 | QSymm16 => are_within::<i16>(pair, f64::from, 0.0, 1.0),
        U32 | I32 | U64 | I64 | Struct => false,
    }
}

/// Whether the numbers in two byte slices differ pairwise by at most `margin` plus `share` times
/// the greatest finite magnitude in the first.
fn are_within<T: Pod>(pair: [&[u8]; 2], widen: fn(T) -> f64, share: f64, margin: f64) -> bool {
    let [expected, found] =
        pair.map(|bytes| bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned).map(widen));
    let greatest =
        expected.clone().map(f64::abs).filter(|each| each.is_finite()).fold(0.0, f64::max);
    let limit = share * greatest + margin;
    expected.zip(found).all(|(a, b)| a == b || (a - b).abs() <= limit || a.is_nan() && b.is_nan())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output<T: Pod>(data_type: DataType, numbers: &[T]) -> Output {
        Output { data_type, bytes: bytemuck::cast_slice(numbers).to_vec() }
    }

    #[test]
    fn floats_agree_within_rounding_and_no_further() {
        let expected = output(DataType::F32, &[100.0f32, 0.0, f32::NAN, f32::INFINITY]);
        for (second, third, agrees) in
            [(1e-3, f32::NAN, true), (0.1, f32::NAN, false), (0.0, 0.0, false)]
        {
            let found = output(DataType::F32, &[100.0f32, second, third, f32::INFINITY]);
            assert_eq!(are_close(&expected, &found), agrees, "{second} and {third}");
        }
    }

    #[test]
    fn lists_agree_in_any_order() {
        let list = |slots: [u8; 3], count: u32| {
            [output(DataType::U8, &slots), output(DataType::U32, &[count])]
        };
        assert_eq!(items_of(&list([1, 2, 9], 2), 1), items_of(&list([2, 1, 0], 2), 1));
        assert_ne!(items_of(&list([1, 2, 9], 2), 1), items_of(&list([1, 3, 9], 2), 1));
        assert_eq!(items_of(&list([1, 2, 3], 4), 1), items_of(&list([4, 1, 2], 4), 1));
    }
}
