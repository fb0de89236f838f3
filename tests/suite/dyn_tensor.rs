//! Tensors whose element and rank are run-time values.

use cltensor::{
    Arg, DataType, DynTensor, Element, Error, Padding, Program, QAsymm8, QAsymm8Signed, QAsymm16,
    QSymm8, QSymm16, QuantizationInfo, Result, Tensor, TensorInfo, bf16, f16,
};

use crate::support::{assert_refused, other_context};

#[test]
fn each_data_type_is_its_rust_type() -> Result<()> {
    fn check<T: Element>() -> Result<()> {
        let zeros = DynTensor::new(T::DATA_TYPE, &[2, 3])?;
        assert_eq!((zeros.data_type(), zeros.shape()), (T::DATA_TYPE, &[2, 3][..]));
        assert_eq!(zeros.to_bytes()?, vec![0; 6 * size_of::<T>()]);

        // From an odd address.
        let bytes = &Vec::from_iter(0..=3 * size_of::<T>() as u8)[1..];
        let tensor = DynTensor::from_bytes(T::DATA_TYPE, &[3], bytes)?;
        assert_eq!(tensor.into_typed::<T, 1>()?.to_bytes()?, bytes);
        Ok(())
    }
    let integers = [check::<u8>, check::<i8>, check::<u16>, check::<i16>, check::<u32>];
    let wide = [check::<i32>, check::<u64>, check::<i64>, check::<f32>, check::<f64>];
    let halves = [check::<f16>, check::<bf16>, check::<QAsymm16>, check::<QSymm16>];
    let quantized = [check::<QAsymm8>, check::<QAsymm8Signed>, check::<QSymm8>];
    [&integers[..], &wide, &halves, &quantized].concat().iter().try_for_each(|check| check())
}

#[test]
fn a_tensor_comes_back_with_its_info_and_its_scheduler() -> Result<()> {
    let scheduler = other_context();
    let info = TensorInfo::new([1, 2]).with_padding(Padding::uniform(1));
    let info = info.with_quantization(QuantizationInfo::new(0.5, 3));
    let mut tensor = DynTensor::from(Tensor::<QAsymm8, 2>::new_on(&scheduler, &info)?);
    tensor.typed_mut::<QAsymm8, 2>()?.fill(QAsymm8(7))?;
    assert_eq!((tensor.to_bytes()?, tensor.scheduler()), (vec![7, 7], &scheduler));
    assert_eq!(tensor.into_typed::<QAsymm8, 2>()?.info(), info);

    let photo = DynTensor::from(Tensor::<[u8; 3], 2>::new([4, 0])?);
    assert_eq!((photo.data_type(), photo.num_channels()), (DataType::U8, 3));
    assert_refused(photo.typed::<u8, 2>(), &["holds `[u8; 3]`", "not `u8`"]);
    assert_eq!(photo.typed::<[u8; 3], 2>()?.shape(), [4, 0]);
    Ok(())
}

#[test]
fn another_type_is_refused_with_both_sides() -> Result<()> {
    let mut tensor = DynTensor::new(DataType::U16, &[2, 3])?;
    let held = "holds `u16` of rank 2 and shape [2, 3]";
    assert_refused(tensor.typed::<bf16, 2>(), &[held, "not `bf16` of rank 2"]);
    assert_refused(tensor.typed_mut::<u16, 3>(), &[held, "not `u16` of rank 3"]);
    assert!(matches!(tensor.into_typed::<QAsymm16, 2>(), Err(Error::TypeMismatch { .. })));
    Ok(())
}

#[test]
fn what_is_no_tensor_is_refused() {
    assert_refused(DynTensor::new(DataType::Struct, &[1]), &["data type is Struct"]);
    assert_refused(DynTensor::new(DataType::U8, &[]), &["rank is 0", "1 to 6"]);
    assert_refused(DynTensor::new(DataType::U8, &[1; 7]), &["rank is 7"]);
    let overflow = DynTensor::new(DataType::F32, &[usize::MAX / 2, 0]);
    assert!(matches!(overflow, Err(Error::SizeOverflow { .. })));
    let short = DynTensor::from_bytes(DataType::F32, &[1 << 28], &[0; 7]);
    assert_refused(short, &["1073741824 bytes", "holds 7"]);
}

#[test]
fn a_kernel_takes_it_and_checks_it() -> Result<()> {
    let source = "__kernel void twice(TENSOR1(const int, from), __global int *to) {
        to[get_global_id(0)] = 2 * AT1(from, get_global_id(0));
    }";
    let twice = Program::build(source)?.kernel("twice")?;
    let from = DynTensor::from(Tensor::from_slice([2], &[3, -4])?);
    let mut to = DynTensor::new(DataType::I32, &[1, 2])?;
    let floats = DynTensor::new(DataType::F32, &[2])?;
    // SAFETY: there is one work-item for each element.
    unsafe {
        twice.launch([2], vec![Arg::new(&from), Arg::new(&mut to)])?;
        assert_refused(twice.launch([2], (&floats, &mut to)), &["`from`", "f32"]);
        assert_refused(twice.launch([2], (&from, &to)), &["`to`", "const"]);
    }
    assert_eq!(to.typed::<i32, 2>()?.to_vec()?, [6, -8]);
    Ok(())
}
