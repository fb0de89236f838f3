//! Concatenates two layers' outputs along channels with no copy: each layer writes straight into
//! its own channels of one tensor, which is then quantized for the next layer.

use cltensor::{QAsymm8, QuantizationInfo, Result, Tensor, TensorInfo, cl_program};

cl_program! {
    struct Layers = source r#"
        // A 1×1 convolution and a ReLU. Tensors are [channel, y, x], and weights [output, input].
        __kernel void pointwise(TENSOR3(float, output), TENSOR3(const float, input),
                                TENSOR2(const float, weights)) {
            size_t channel = get_global_id(2), y = get_global_id(1), x = get_global_id(0);
            float sum = 0.0f;
            for (int each = 0; each < EXTENT(input, 0); each++)
                sum += AT2(weights, channel, each) * AT3(input, each, y, x);
            AT3(output, channel, y, x) = fmax(sum, 0.0f);
        }
    "#;
}

fn main() -> Result<()> {
    let (height, width) = (1, 3);
    let input = Tensor::from_slice([2, height, width], &[1.0f32, 2.0, 3.0, 3.0, 2.0, 1.0])?;
    let branches = [
        Tensor::from_slice([2, 2], &[1.0f32, -1.0, -1.0, 1.0])?,
        Tensor::from_slice([1, 2], &[10.0, 20.0])?,
    ];

    // Plan the joined tensor before allocating it: each branch extends it by its channels.
    let (mut info, mut windows) = (TensorInfo::new([0, height, width]), Vec::new());
    for weights in &branches {
        let (origin, shape) = ([info.shape()[0], 0, 0], [weights.shape()[0], height, width]);
        info = info.extend_to(origin, shape)?;
        windows.push((origin, shape));
    }

    let (layers, mut joined) = (Layers::new()?, Tensor::<f32, 3>::new(info)?);
    for (weights, (origin, shape)) in branches.iter().zip(windows) {
        let mut output = joined.sub_tensor_mut(origin, shape)?;
        // SAFETY: there is one work-item for each output, whose planes are the size of the
        // input's, and the weights are [output channels, input channels].
        unsafe { layers.pointwise(shape, &mut output, &input, weights) }?;
    }
    println!("{joined:?}\n{:?}", joined.map_read::<f32>()?);
    assert_eq!(joined.to_vec()?, [0.0, 0.0, 2.0, 2.0, 0.0, 0.0, 70.0, 60.0, 50.0]);

    // The branches differ in range, so each channel gets its own scale.
    let per_channel = QuantizationInfo::per_channel(0, [0.01, 0.01, 0.5], [0; 3]);
    let quantized = joined.quantize::<QAsymm8>(per_channel)?;
    println!("{quantized:?}\n{:?}", quantized.view().cast::<u8>()?.map_read::<u8>()?);
    assert_eq!(quantized.to_vec()?, [0, 0, 200, 200, 0, 0, 140, 120, 100].map(QAsymm8));
    Ok(())
}
