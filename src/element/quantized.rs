//! Integers that stand for real numbers.

use bytemuck::{Pod, Zeroable};

use super::Element;

/// An integer `q` that stands for the real number `(q - offset) * scale`.
///
/// The symmetric types, [`QSymm8`] and [`QSymm16`], are meant for an offset of 0.
///
/// ```
/// use cltensor::{QAsymm8, Quantized};
///
/// let q = QAsymm8::quantize(1.3, 0.5, 10);
/// assert_eq!(q, QAsymm8(13));
/// assert_eq!(q.dequantize(0.5, 10), 1.5);
/// ```
pub trait Quantized: Element + sealed::Sealed {
    /// Rounds `value / scale` half away from zero, adds `offset` and clamps. NaN counts as 0.
    fn quantize(value: f32, scale: f32, offset: i32) -> Self;

    /// The real number `(q - offset) * scale`, where `q` is the stored integer.
    fn dequantize(self, scale: f32, offset: i32) -> f32;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! quantized {
    ($($(#[$doc:meta])* $name:ident($storage:ty);)*) => {$(
        $(#[$doc])*
        ///
        /// ```
        #[doc = concat!("use cltensor::{", stringify!($name), ", Quantized};")]
        ///
        #[doc = concat!("assert_eq!(", stringify!($name), "::quantize(1.3, 0.5, 0).0, 3);")]
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(
            /// The stored integer.
            pub $storage,
        );

        impl sealed::Sealed for $name {}

        impl Quantized for $name {
            #[inline]
            fn quantize(value: f32, scale: f32, offset: i32) -> Self {
                let steps = ((value / scale).round() as i64).saturating_add(offset.into());
                Self(steps.clamp(<$storage>::MIN.into(), <$storage>::MAX.into()) as $storage)
            }

            #[inline]
            fn dequantize(self, scale: f32, offset: i32) -> f32 {
                (i64::from(self.0) - i64::from(offset)) as f32 * scale
            }
        }
    )*};
}

quantized! {
    /// An unsigned 8-bit [`Quantized`] number with an offset.
    QAsymm8(u8);
    /// A signed 8-bit [`Quantized`] number with an offset.
    QAsymm8Signed(i8);
    /// A signed 8-bit [`Quantized`] number centred on zero.
    QSymm8(i8);
    /// An unsigned 16-bit [`Quantized`] number with an offset.
    QAsymm16(u16);
    /// A signed 16-bit [`Quantized`] number centred on zero.
    QSymm16(i16);
}
