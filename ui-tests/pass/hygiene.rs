//! Generated code needs no import, ignores the user's names, and raises no warning.

#![deny(warnings, missing_docs)]
#![forbid(unsafe_code)]
#![no_implicit_prelude]

/// Names that generated code must not pick up.
pub mod kinds {
    #![allow(missing_docs)]

    pub struct Result;
    pub struct Option;
    pub struct Ok;
    pub struct Vec;
    pub struct Scheduler;

    ::cltensor::cl_object! {
        pub struct Image(pub height: u32, scheduler: u8, formula: i64) {
            element: u8,
            size: [height + scheduler, formula * 2],
            require: height > 0,
        }
        pub struct Row(pub place: usize) { element: u8, size: 2, parent: Image, origin: [place, 0] }
        pub struct Pixel(pub to: usize) { element: u8, size: 1, parent: Row<'_>, origin: to }
        pub struct Planes(pub planner: usize, pub mut kind: f32, plan0: u8) {
            parts: {
                source: { element: u8, size: planner },
                shape[scheduler < plan0]: { element: ::cltensor::f16, size: [scheduler, 2] },
            },
            input: PlanesInput,
        }
    }
}

/// Compiled, to show that `map` infers its element, but not run.
pub fn first_of_row(image: &mut kinds::Image) -> ::cltensor::Result<u8> {
    ::core::result::Result::Ok(kinds::RowMut::new(image, 1)?.map()?[0])
}

fn main() {}
