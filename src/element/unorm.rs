//! Integers that stand for the numbers from 0 to 1.

use bytemuck::{Pod, Zeroable};

macro_rules! unorms {
    ($($(#[$doc:meta])* $name:ident($storage:ty);)*) => {$(
        $(#[$doc])*
        ///
        /// A kernel reads an [image](crate::ClImage) of them as `float`s, and may interpolate them.
        /// In any other object it sees the integer.
        ///
        /// ```
        #[doc = concat!("use cltensor::", stringify!($name), ";")]
        ///
        #[doc = concat!("assert_eq!(", stringify!($name), "::from_f32(1.0).0, ", stringify!($storage), "::MAX);")]
        #[doc = concat!("assert_eq!(", stringify!($name), "::from_f32(0.2).to_f32(), 0.2);")]
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(
            /// The stored integer.
            pub $storage,
        );

        impl $name {
            /// The representable number nearest to `value`, after clamping that to the range from 0
            /// to 1. NaN counts as 0.
            #[inline]
            pub fn from_f32(value: f32) -> Self {
                Self((value * f32::from(<$storage>::MAX)).round_ties_even() as $storage)
            }

            /// The number from 0 to 1 that the stored integer stands for.
            #[inline]
            pub fn to_f32(self) -> f32 {
                f32::from(self.0) / f32::from(<$storage>::MAX)
            }
        }
    )*};
}

unorms! {
    /// A number from 0 to 1, in steps of 1/255.
    Unorm8(u8);
    /// A number from 0 to 1, in steps of 1/65,535.
    Unorm16(u16);
}
