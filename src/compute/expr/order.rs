//! Turning the keys of a sort into unsigned integers that have the same order.

use super::number::{Float, Number};
use super::value::Expr;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::NodeId;
use crate::compute::ir::scalar::{Scalar, Words};
use crate::compute::record::{with_recorder, wrapping};

/// Records a `u32` or a `u64` whose unsigned order is that of the sort key `key`. NaN comes last,
/// and −0 equals 0.
pub(in crate::compute) fn ordered_bits<K: Number>(key: Expr<K>) -> Option<NodeId> {
    let scalar = Words::of::<K>().scalar;
    let least = Range::of(scalar).low;
    wrapping(|| match scalar {
        Scalar::F32 => node_of(of_float(key.cast::<f32>())),
        Scalar::F64 => node_of(of_float(key.cast::<f64>())),
        Scalar::I64 | Scalar::U64 => node_of(key.cast::<u64>() - Expr::<u64>::whole(least)),
        _ => node_of(key.cast::<u32>() - Expr::<u32>::whole(least)),
    })
}

fn of_float<F: Float>(key: Expr<F>) -> Expr<F::Bits> {
    let (zero, sign) =
        (Expr::<F::Bits>::whole(0), Expr::<F::Bits>::whole(1 << (8 * size_of::<F>() - 1)));
    // Only bits are looked at, as a device may take a subnormal number for 0.
    let (bits, infinity) = (key.to_bits(), Expr::from(F::GREATEST).to_bits());
    let magnitude = bits & !sign;
    let ordered = bits.lt(sign).select(sign + magnitude, sign - magnitude);
    magnitude.gt(infinity).select(!zero, ordered)
}

fn node_of<T: Number>(value: Expr<T>) -> Option<NodeId> {
    with_recorder(|recorder| value.node(recorder))
}
