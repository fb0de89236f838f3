//! One source for several elements.

use cltensor::{
    Compiled, Element, List, Program, QAsymm8, Result, Tensor, bf16, c_name, cl_program, f16,
};

use crate::support::assert_refused;

cl_program! {
    struct Relu<T: f32 | f16 | QAsymm8> = source r#"
        #ifdef CLTENSOR_T_QAsymm8
        typedef uchar floor_t;
        __kernel void only_quantized(TENSOR1(T, x)) { AT1(x, 0) = 1; }
        #else
        typedef float floor_t;
        #endif

        __kernel void relu(TENSOR1(T, x)) {
            __global T *it = &AT1(x, get_global_id(0));
        #ifdef CLTENSOR_T_f16
            vstore_half(fmax(vload_half(0, it), 0), 0, it);
        #elif defined(CLTENSOR_T_QAsymm8)
            *it = max(*it, (T)128);
        #else
            *it = fmax(*it, 0);
        #endif
        }

        __kernel void note_floor(__global float *out, floor_t floor) { *out = floor; }
    "#;
}

fn relu<T: Element>(values: &[T]) -> Result<Vec<T>>
where
    Relu<T>: Compiled,
{
    let mut x = Tensor::from_slice([values.len()], values)?;
    // SAFETY: there is one work-item for each element.
    unsafe { Relu::<T>::new()?.relu(x.shape(), &mut x) }?;
    x.to_vec()
}

#[test]
fn generic_code_launches_each_listed_element() -> Result<()> {
    assert_eq!(relu(&[-1.0, 2.0f32])?, [0.0, 2.0]);
    assert_eq!(relu(&[-1.0, 2.0].map(f16::from_f32))?, [0.0, 2.0].map(f16::from_f32));
    assert_eq!(relu(&[100, 200].map(QAsymm8))?, [128, 200].map(QAsymm8));
    Ok(())
}

#[test]
fn a_parameter_or_a_kernel_may_depend_on_the_element() -> Result<()> {
    let (floats, quantized) = (Relu::<f32>::new()?, Relu::<QAsymm8>::new()?);
    let (mut out, mut bytes) = (Tensor::<f32, 1>::new([1])?, Tensor::<QAsymm8, 1>::new([1])?);
    // SAFETY: one work-item writes the one element.
    unsafe {
        floats.note_floor([1], &mut out, 0.5)?;
        assert_eq!(out.to_vec()?, [0.5]);
        quantized.note_floor([1], &mut out, 200)?;
        assert_eq!(out.to_vec()?, [200.0]);

        quantized.only_quantized([1], &mut bytes)?;
        assert_refused(floats.only_quantized([1], &mut bytes), &["no kernel `only_quantized`"]);
    }
    assert_eq!(bytes.to_vec()?, [QAsymm8(1)]);
    Ok(())
}

cl_program! {
    /// Both of `From`'s elements are `uchar`, as `step` is.
    struct Gather<From: u8 | QAsymm8, To: i32 | f32> = source r#"
        #define PASTE(a, b) a##b
        #define VECTOR(type, lanes) PASTE(type, lanes)
        __kernel void gather(__global const VECTOR(From, 2) *pairs, From bias, uchar step, KIND(Sums, sums)) {
            PUSH(sums, pairs[0].x + pairs[0].y * step + bias);
        }
    "# { kinds: [Sums = List<To>] }
}

#[test]
fn several_parameters_reach_vectors_values_and_kinds() -> Result<()> {
    fn gather<A: Element, B: Element>(pair: [A; 2], bias: A) -> Result<Vec<B>>
    where
        Gather<A, B>: Compiled,
    {
        let (pairs, mut sums) = (Tensor::from_slice([1], &[pair])?, List::<B>::new(1)?);
        // SAFETY: one work-item reads the one pair.
        unsafe { Gather::<A, B>::new()?.gather([1], &pairs, bias, 10, &mut sums) }?;
        sums.to_vec()
    }
    assert_eq!(gather::<_, f32>([1, 2].map(QAsymm8), QAsymm8(100))?, [121.0]);
    Ok(())
}

#[test]
fn structs_and_arrays_may_be_listed() -> Result<()> {
    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    struct Pair(i32, i32);

    cl_program! {
        struct Pick<T: Pair | [u8; 3]> = source "
            __kernel void pick(T it, __global int *out) {
            #ifdef CLTENSOR_T_u8x3
                *out = it.z;
            #else
                *out = it._0;
            #endif
            }";
    }
    let (mut first, mut second) = (Tensor::<i32, 1>::new([1])?, Tensor::<i32, 1>::new([1])?);
    // SAFETY: one work-item writes the one element.
    unsafe {
        Pick::new()?.pick([1], Pair(7, 8), &mut first)?;
        Pick::new()?.pick([1], [1u8, 2, 3], &mut second)?;
    }
    assert_eq!([first.to_vec()?, second.to_vec()?], [[7], [3]]);
    Ok(())
}

#[test]
fn c_name_serves_a_source_that_is_made_at_run_time() -> Result<()> {
    assert_eq!([c_name::<bf16>(), c_name::<[f16; 3]>()], ["ushort", "half[3]"]);
    let source =
        format!("__kernel void set(__global {0} *x, {0} y) {{ *x = y; }}", c_name::<[i16; 4]>());
    let mut x = Tensor::<[i16; 4], 1>::new([1])?;
    // SAFETY: one work-item writes the one element.
    unsafe { Program::build(&source)?.kernel("set")?.launch([1], (&mut x, [1i16, 2, 3, 4])) }?;
    assert_eq!(x.to_vec()?, [[1, 2, 3, 4]]);
    Ok(())
}

/// The macro sees only an element's name, so it has a table of its own.
#[test]
fn the_macro_and_the_library_give_each_element_one_c_name() {
    use cltensor::{QAsymm8Signed, QAsymm16, QSymm8, QSymm16, Unorm8, Unorm16};

    macro_rules! assert_agree {
        ($($element:ty),*) => {
            cl_program! { struct Any<T: $($element)|*> = source "__kernel void idle(__global T *x) {}"; }
            $(
                let definition = format!("#define T {}\n", c_name::<$element>());
                assert!(Any::<$element>::__source().text.contains(&definition), "{definition}");
            )*
        };
    }
    assert_agree!(
        u8,
        i8,
        u16,
        i16,
        u32,
        i32,
        u64,
        i64,
        f16,
        bf16,
        f32,
        f64,
        QAsymm8,
        QAsymm8Signed,
        QSymm8,
        QAsymm16,
        QSymm16,
        Unorm8,
        Unorm16,
        [u8; 3],
        [f32; 4],
        [QSymm8; 16]
    );
}
