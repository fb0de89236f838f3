//! Quantized elements, bit for bit as `Quantized` converts them on the host.
//!
//! OpenCL lets division be 2.5 ulp off, and lets a device flush subnormal numbers to zero. So the
//! results rest only on integers, and on `+` and `*` of normal numbers, which are correctly
//! rounded. `mul_add` is exact too, but some devices do it in software, tens of times slower.

use std::ops::RangeInclusive;

use smallvec::smallvec;

use super::input::Input;
use super::operators::IntoExpr;
use super::value::{Expr, Index};
use crate::compute::ir::operation::{Operation, Unary};
use crate::compute::ir::place::{Place, Site};
use crate::compute::ir::scalar::Scalar;
use crate::compute::record::{with_recorder, wrapping};
use crate::compute::recorder::channel_words;
use crate::element::{Quantized, Rounding};

const MAGNITUDE: i32 = i32::MAX;
const INFINITY: i32 = 0x7f80_0000;
const FRACTION_BITS: i32 = 23;

/// The quantization scales that the fast path handles. With such a scale, `value / scale` meets a
/// subnormal number only if it rounds to 0, and overflows only if it would be clamped anyway.
const ORDINARY_SCALES: RangeInclusive<f32> = 1e-12..=1e12;

impl<Q: Quantized, const N: usize> Input<Q, N> {
    /// The real number that the element at `index` stands for, by the object's own scales. It is
    /// exactly what [`Quantized::dequantize`] gives. An object with no scales makes the call an
    /// error.
    ///
    /// ```
    /// use cltensor::{QAsymm8, QuantizationInfo, Tensor, TensorInfo, compute};
    ///
    /// let info = TensorInfo::new([2]).with_quantization(QuantizationInfo::new(0.5, 10));
    /// let input = Tensor::from_slice(info, &[QAsymm8(4), QAsymm8(13)])?;
    /// let relu = compute::tensor([2], &input, |i, input| {
    ///     input.real(i).max(0.0).quantize::<QAsymm8>(0.25, 0)
    /// })?;
    /// assert_eq!(relu.to_vec()?, [QAsymm8(0), QAsymm8(6)]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    #[track_caller]
    pub fn real(self, index: [Index; N]) -> Expr<f32> {
        let element = self.at(index);
        self.channel_at(index).dequantize(element)
    }

    /// The quantization scale and offset that apply to the element at `index`. The caller must also
    /// read or write that element, so that `index` is checked to be in bounds.
    #[track_caller]
    pub(crate) fn channel_at(self, index: [Index; N]) -> Channel {
        let site = Site::of_caller();
        let values = with_recorder(|recorder| recorder.scales_of(self.operand));
        let [scale, reciprocal, offset] = std::array::from_fn(|word| {
            Expr::<u32>::from_node(|recorder| {
                let (values, scalar) = (values.clone()?, Scalar::U32);
                let Some(axis) = values.axis() else {
                    return recorder.argument(scalar, channel_words(&values)[word].into());
                };
                let indices =
                    smallvec![Index::from(word).node(recorder)?, index[axis].node(recorder)?];
                let operand = recorder.table_of(self.operand, values);
                let place = recorder.locate(Place { operand, indices, edge: self.edge(), site })?;
                recorder.push(scalar, Operation::Read { place, offset: 0 })
            })
        });
        let (least, greatest) = limits::<Q>();
        let reach = (1 << step_bits::<Q>()) - 1;
        let ordinary_offsets = greatest as i32 - reach..=least as i32 + reach;
        let is_ordinary = values.as_ref().is_some_and(|values| {
            values.scales().iter().all(|scale| ORDINARY_SCALES.contains(scale))
                && values.offsets().iter().all(|offset| ordinary_offsets.contains(offset))
        });
        Channel {
            scale: Expr::from_bits(scale),
            offset: offset.cast(),
            reciprocal: is_ordinary.then(|| Expr::from_bits(reciprocal)),
            rounding: values.map(|values| values.rounding()).unwrap_or_default(),
        }
    }
}

/// The scale, offset and rounding by which an element is quantized.
#[derive(Clone, Copy)]
pub(crate) struct Channel {
    scale: Expr<f32>,
    offset: Expr<i32>,
    /// The scale's reciprocal, for the fast path. `None` unless the scale is in `ORDINARY_SCALES`
    /// and the offset differs from every stored integer by less than 2 to the power of `step_bits`.
    reciprocal: Option<Expr<f32>>,
    rounding: Rounding,
}

impl Channel {
    pub(crate) fn quantize<Q: Quantized>(self, value: Expr<f32>) -> Expr<Q> {
        let sum = wrapping(|| match self.reciprocal {
            Some(reciprocal) => {
                self.ordinary_steps::<Q>(value, reciprocal) + self.offset.cast::<f32>()
            }
            None => {
                let quotient = value.quotient_by(self.scale);
                let steps = match self.rounding {
                    Rounding::TiesAwayFromZero => quotient.round(),
                    Rounding::TiesToEven => quotient.round_ties_even(),
                };
                // The sum is exact wherever it is within 16 bits.
                let (high, low) = exact_parts(self.offset);
                steps + high + low
            }
        });
        let (least, greatest) = limits::<Q>();
        wrapping(|| nearest_integer(limited(sum, least, greatest))).unary(Unary::Cast)
    }

    /// `value / scale` rounded to a whole number, exactly as the host computes it. NaN gives 0, and
    /// a result of more than `step_bits` bits may be inexact, as it will be clamped.
    ///
    /// An estimate of the quotient finds the nearest tie. The exact remainder of that tie then says
    /// on which side of it the correctly rounded quotient is.
    fn ordinary_steps<Q: Quantized>(self, value: Expr<f32>, reciprocal: Expr<f32>) -> Expr<f32> {
        let magnitude: Expr<f32> = value.is_nan().select(0.0, value.abs());
        let below = (magnitude * reciprocal).floor();
        let tie = below + 0.5;

        // Each piece of the scale is so short that its product with the tie is exact.
        let piece_bits = FRACTION_BITS - step_bits::<Q>();
        let (mut remainder, mut taken) = (magnitude, Expr::from(0.0));
        for dropped_bits in (0..f32::MANTISSA_DIGITS).step_by(piece_bits as usize).rev() {
            let leading = float_from_bits(bits_of(self.scale) & (-1 << dropped_bits));
            remainder -= tie * (leading - taken);
            taken = leading;
        }

        // The host's quotient equals the tie as far as halfway to either neighbouring float. The
        // result changes at the lower of those points if a tie goes up, and else at the higher.
        let towards_neighbour = match self.rounding {
            Rounding::TiesAwayFromZero => Expr::from(-1),
            Rounding::TiesToEven => 1 - 2 * (bits_of(below + (1 << FRACTION_BITS) as f32) & 1),
        };
        let gap = float_from_bits(bits_of(tie) + towards_neighbour) - tie;
        let steps: Expr<f32> = remainder.gt(gap * (self.scale * 0.5)).select(below + 1.0, below);
        steps.copysign(value)
    }

    fn dequantize<Q: Quantized>(self, element: Expr<Q>) -> Expr<f32> {
        wrapping(|| match self.reciprocal {
            Some(_) => (element.stored() - self.offset).cast::<f32>() * self.scale,
            None => element.dequantize(self.scale, self.offset),
        })
    }
}

impl<Q: Quantized> Expr<Q> {
    /// The raw integer that this quantized element stores, before its scale and offset are applied.
    pub fn stored(self) -> Expr<i32> {
        match (size_of::<Q>(), limits::<Q>().0 < 0.0) {
            (1, true) => self.unary::<i8>(Unary::Cast).cast(),
            (_, true) => self.unary::<i16>(Unary::Cast).cast(),
            (_, false) => self.unary(Unary::Cast),
        }
    }

    fn dequantize(self, scale: Expr<f32>, offset: Expr<i32>) -> Expr<f32> {
        let (high, low) = exact_parts(offset);
        let steps = self.stored().cast::<f32>() - low - high;

        // A subnormal scale's bits count units of 2^-149, and so do those of a subnormal result.
        let scale_bits = bits_of(scale);
        let units = steps.abs() * scale_bits.cast::<f32>();
        let first_normal = (1 << FRACTION_BITS) as f32;
        // Adding 2^23 leaves a small whole number in the fraction's bits.
        let subnormal = bits_of(units + first_normal) - first_normal.to_bits() as i32;
        let magnitude =
            units.lt(first_normal).select(subnormal, bits_of(units) - (149 << FRACTION_BITS));
        let tiny = float_from_bits(magnitude | bits_of(steps) & !MAGNITUDE);
        scale_bits.ge(1 << FRACTION_BITS).select(steps * scale, tiny)
    }
}

impl Expr<f32> {
    /// Quantizes this number with `scale` and `offset`, exactly as [`Quantized::quantize`] does.
    /// See [`Input::real`] for an example.
    pub fn quantize<Q: Quantized>(
        self,
        scale: impl IntoExpr<f32>,
        offset: impl IntoExpr<i32>,
    ) -> Expr<Q> {
        let (scale, offset) = (scale.into(), offset.into());
        Channel { scale, offset, reciprocal: None, rounding: Rounding::default() }.quantize(self)
    }

    /// `self / divisor`, correctly rounded wherever that can change a quantized value. NaN gives 0.
    fn quotient_by(self, divisor: Self) -> Self {
        let (bits, divisor_bits) = (bits_of(self), bits_of(divisor));
        let (magnitude, divisor_magnitude) = (bits & MAGNITUDE, divisor_bits & MAGNITUDE);
        let (a, a_exponent) = split(magnitude);
        let (b, b_exponent) = split(divisor_magnitude.max(1));

        let is_below_one = a.lt(b);
        let quotient = rounded_quotient(is_below_one.select(a << 1, a), b).cast::<f32>();
        let a_exponent = a_exponent - is_below_one.cast::<i32>();

        // Past 2^60 either way, every quotient rounds to zero or is clamped, as infinity must be.
        let b_exponent = divisor_magnitude.eq(0).select(-255, b_exponent);
        let shift = magnitude.eq(INFINITY).select(60, (a_exponent - b_exponent).clamp(-60, 60));
        let exponent = shift + (127 - FRACTION_BITS);
        let power = float_from_bits(exponent << FRACTION_BITS | (bits ^ divisor_bits) & !MAGNITUDE);
        let greatest_valid = divisor_magnitude.lt(INFINITY).select::<i32>(INFINITY, -1);
        (magnitude.eq(0) | magnitude.gt(greatest_valid)).select(0.0, quotient * power)
    }
}

/// `clamp` for a value that is not NaN. On a CPU it takes a third of the work.
fn limited(value: Expr<f32>, low: f32, high: f32) -> Expr<f32> {
    let raised: Expr<f32> = value.gt(low).select(value, low);
    raised.lt(high).select(raised, high)
}

/// Rounds a number of at most 22 bits to the nearest integer. Adding a large constant leaves that
/// integer in the float's lowest bits, which is quicker than a cast.
fn nearest_integer(value: Expr<f32>) -> Expr<i32> {
    let shift = (3 << (FRACTION_BITS - 1)) as f32;
    bits_of(value + shift) - shift.to_bits() as i32
}

/// The most bits of `value / scale` that fast quantizing gets exactly. A tie, `n + 0.5`, has one
/// more, and is multiplied exactly by pieces of the scale that have the rest of a float's 24: two
/// pieces for 8-bit elements, and four for 16-bit ones.
fn step_bits<Q: Quantized>() -> i32 {
    if size_of::<Q>() == 1 { 11 } else { 17 }
}

/// The whole number nearest to `2^23 * a / b`, where `b` has 24 bits and `a / b` is from 1 to 2.
fn rounded_quotient(a: Expr<i32>, b: Expr<i32>) -> Expr<i32> {
    let reciprocal = b.cast::<f32>().recip();
    // Both terms wrap, but their difference is small and so is exact.
    let remainder = |quotient: Expr<i32>| (a << FRACTION_BITS) - quotient * b;
    // The floats from 1 to 2 are 2^-23 apart, so their bits count in the unit that is wanted.
    let rough = bits_of(a.cast::<f32>() * reciprocal) - (126 << FRACTION_BITS);
    let below = rough + nearest_integer(remainder(rough).cast::<f32>() * reciprocal - 0.5);
    below + (remainder(below) * 2).gt(b).cast::<i32>()
}

/// Splits the bits of a positive `f32` into its 24-bit significand, and its exponent plus a
/// constant.
fn split(magnitude: Expr<i32>) -> (Expr<i32>, Expr<i32>) {
    let (exponent, leading_bit) = ((magnitude >> FRACTION_BITS).max(1), 1 << FRACTION_BITS);
    // The cast shifts a subnormal number's first set bit into the leading place.
    let normal = bits_of((magnitude - ((exponent - 1) << FRACTION_BITS)).cast());
    (normal & (leading_bit - 1) | leading_bit, exponent + (normal >> FRACTION_BITS))
}

/// Splits an offset into two floats whose sum it is exactly. The whole may have too many bits for
/// one float.
fn exact_parts(offset: Expr<i32>) -> (Expr<f32>, Expr<f32>) {
    ((offset & !0xff).cast(), (offset & 0xff).cast())
}

/// The least and the greatest integer that `Q` stores.
fn limits<Q: Quantized>() -> (f32, f32) {
    let limit = |value| Q::quantize(value, 1.0, 0).dequantize(1.0, 0);
    (limit(f32::MIN), limit(f32::MAX))
}

fn bits_of(value: Expr<f32>) -> Expr<i32> {
    value.unary(Unary::Reinterpret)
}

fn float_from_bits(bits: Expr<i32>) -> Expr<f32> {
    bits.unary(Unary::Reinterpret)
}
