//! Generated methods depend on no name of the user's, and raise no warning.
#![deny(warnings, missing_docs)]

#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
mod hostile {
    pub const N: usize = 1;
    pub const scheduler: () = ();
    pub const options: () = ();
    pub const other: () = ();
    pub static launch: () = ();
    pub struct image;
    pub struct f32;
    pub struct Result;

    #[derive(::core::clone::Clone, ::core::marker::Copy, ::cltensor::Element)]
    #[repr(C)]
    pub struct kernel_takes_N(u32);

    ::cltensor::cl_program! {
        /// Names that Rust reserves, or that are taken.
        pub struct Kernels = source r#"
            /* <b>[Not a link]</b> {braces} */
            __kernel void new(kernel_takes_N self, int self_, int N, float launch, int) {}
            __kernel void match(__global void *image, __local void *type, __constant int *None) {}
            __kernel void Mixed_Case(TENSOR1(int, a_b), TENSOR1(int, aB), int _, int _1) {}
        "# { structs: [kernel_takes_N] }

        /// Imports, whose fields are public.
        pub struct Imports<T: u8 | i8> = source r#"
            typedef struct { char self; int4 Upper, _padding; struct { int other; } fn[2]; } Option;
            __kernel void f(__global Option *it, T T_, KIND(Bins, KINDS)) {}
        "# { import: [Option], kinds: [Bins = ::cltensor::Distribution1D] }

        #[cfg(any())]
        struct Absent = "absent.cl";
    }
}

::cltensor::cl_program! { struct Unused = source "__kernel void f(int Upper) {}" }

fn main() {
    ::cltensor::cl_program! { struct Inner = source "__kernel void f(void) {}"; }

    let _ = |kernels: hostile::Kernels, inner: Inner, value: hostile::kernel_takes_N, mut any: ::cltensor::Tensor<u8, 3>| {
        let table = ::cltensor::Tensor::<i32, 1>::new([1]).unwrap();
        unsafe {
            let _ = kernels.new_2([1], value, 1, 2, 3.0, 4);
            let _ = kernels.r#match([1], &mut any, ::cltensor::Local::<i8>::new(1), &table);
            let _ = inner.f([1]);
        }
    };
}
