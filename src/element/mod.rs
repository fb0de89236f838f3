//! The element types that an object can hold. Nothing here needs a device.

mod c_type;
mod data_type;
mod element_type;
mod lanes;
mod quantization_info;
mod quantized;
mod table;
mod unorm;

pub use c_type::CType;
pub(crate) use c_type::Member;
pub use data_type::{DataType, Format};
pub use element_type::ElementType;
pub(crate) use element_type::same_name;
pub(crate) use lanes::Lanes;
pub use quantization_info::{QuantizationInfo, Rounding};
pub use quantized::{QAsymm8, QAsymm8Signed, QAsymm16, QSymm8, QSymm16, Quantized};
pub use unorm::{Unorm8, Unorm16};

/// Makes a `#[repr(C)]` struct an [`Element`](trait@Element).
///
/// The struct is `Copy`, is not generic, has no padding, and has only elements for fields; anything
/// else fails to compile. This also implements bytemuck's `Pod` and `Zeroable`, so do not derive
/// those.
///
/// ```
/// use cltensor::{Element, Tensor};
///
/// #[derive(Clone, Copy, Element)]
/// #[repr(C)]
/// struct Keypoint { position: [f32; 2], score: f32, octave: u32 }
///
/// let mut keypoints = Tensor::<Keypoint, 1>::new([500])?;
/// keypoints.map::<Keypoint>()?[0].score = 0.9;
/// # Ok::<(), cltensor::Error>(())
/// ```
pub use cltensor_macros::Element;

/// The alignment in bytes of all mapped host memory, and so the largest that an element may have.
pub(crate) const MAX_ALIGNMENT: usize = 16;

/// A type whose values mean the same on the host and on a device.
///
/// The elements are the fixed-width integers, `f32`, `f64`, [`f16`](struct@crate::f16),
/// [`bf16`](crate::bf16), the [`Quantized`] types, [`Unorm8`], [`Unorm16`], arrays of elements (as
/// channels), and structs that [derive it](macro@crate::Element). Derive it rather than
/// implementing it by hand: its hidden items may change.
///
/// ```
/// use cltensor::{DataType, Element};
///
/// assert_eq!(<[u8; 3]>::DATA_TYPE, DataType::U8);
/// assert_eq!(<[u8; 3]>::NUM_CHANNELS, 3);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an element of an OpenCL object",
    label = "not an element",
    note = "use a fixed-width integer, a float, a quantized type, an array of them, or a `#[repr(C)]` struct with `#[derive(Element)]`",
    note = "`bool` and `usize` have no fixed layout on a device: use `u8`, and `u32` or `u64`"
)]
pub trait Element: bytemuck::Pod + Send + Sync {
    /// The type of one channel.
    const DATA_TYPE: DataType;

    /// How many channels one element has.
    const NUM_CHANNELS: usize = 1;

    /// The type that a kernel sees: a quantized element's integer, and otherwise `Self`.
    #[doc(hidden)]
    type Storage: Element;

    #[doc(hidden)]
    const C_TYPE: CType;

    /// The OpenCL C declarations of this struct and of those inside it; empty for other elements.
    ///
    /// They are on one line with no line break, so putting them before a source keeps its line
    /// numbers. A name that OpenCL C has taken gains a trailing `_`: a field `local` or `NAN`, or a
    /// struct `float4` or `dot`.
    ///
    /// ```
    /// use cltensor::{Element, Program};
    ///
    /// #[derive(Clone, Copy, Element)]
    /// #[repr(C)]
    /// struct Point { x: f32, y: f32 }
    ///
    /// let kernel = "__kernel void flip(__global Point *p) { p[get_global_id(0)].y *= -1; }";
    /// Program::build(&(Point::c_declaration() + kernel))?;
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    fn c_declaration() -> String {
        CType::declare_all(&[Self::C_TYPE])
    }
}

/// The type that a kernel sees an element as, for sources that are made at run time.
///
/// A struct also needs its [declaration](Element::c_declaration). An array that is no vector is
/// named like `uchar[5]`, which a kernel takes as `__global uchar (*name)[5]`.
///
/// ```
/// use cltensor::{QAsymm8, c_name, f16};
///
/// assert_eq!(c_name::<f16>(), "half");
/// assert_eq!(c_name::<QAsymm8>(), "uchar");
/// assert_eq!(c_name::<[f32; 4]>(), "float4");
/// assert_eq!(c_name::<[u8; 3]>(), "packed_uchar3");
/// ```
pub fn c_name<T: Element>() -> String {
    T::C_TYPE.name()
}

/// Says that a device array of `Self` elements can be mapped as `T`, which holds only for
/// `T = Self`.
///
/// The trait exists to give `map::<T>()` with the wrong `T` a one-sentence compile error.
#[diagnostic::on_unimplemented(
    message = "this object holds `{Self}`, so it cannot be mapped as `{T}`",
    label = "map it as `{Self}`",
    note = "`view().cast()` reinterprets the bytes, if that is what you mean"
)]
pub trait Holds<T>: sealed::Same<T> {}

#[diagnostic::do_not_recommend]
impl<T: Element> Holds<T> for T {}

mod sealed {
    pub trait Same<T> {}
    impl<T> Same<T> for T {}
}

/// The size of `T` in bytes. Fails to compile if `T` is zero-sized or over-aligned, which
/// `Element`'s bounds cannot rule out.
pub(crate) const fn element_size<T: Element>() -> usize {
    const {
        assert!(size_of::<T>() > 0, "an empty type cannot be an element");
        assert!(align_of::<T>() <= MAX_ALIGNMENT, "an element's alignment is at most 16");
    }
    size_of::<T>()
}
