//! What programs can learn from an error without reading its message.

use cltensor::problem::{HogProblem, LayoutProblem, QuantizationProblem, SupportProblem};
use cltensor::{Error, HogInfo, Padding, QSymm8, QuantizationInfo, Result, Tensor, TensorInfo};

macro_rules! assert_problem {
    ($outcome:expr, $variant:ident, $problem:expr) => {
        match $outcome.unwrap_err() {
            Error::$variant { problem, .. } => assert_eq!(problem, $problem),
            other => panic!("{other:?}"),
        }
    };
}

#[test]
fn a_refused_layout_says_why() -> Result<()> {
    use LayoutProblem as Why;
    let mut image = Tensor::<u8, 2>::new([4, 8])?;
    let window = image.sub_tensor([0, 1], [2, 4])?;
    assert_problem!(window.reshape([7]), Layout, Why::ElementCount);
    assert_problem!(window.reshape([8]), Layout, Why::NotContiguous);
    assert_problem!(window.cast::<[u8; 3]>(), Layout, Why::PartialElement);
    assert_problem!(window.cast::<u32>(), Layout, Why::Misaligned);
    assert_problem!(image.split_at_mut(2, 0), Layout, Why::Split);
    let line = TensorInfo::new([4]).with_padding(Padding::uniform(1));
    assert_problem!(line.size_in_bytes::<u8>(), Layout, Why::Padding);
    assert_problem!(line.extend_to([usize::MAX], [1]), Layout, Why::ExtentOverflow);
    Ok(())
}

#[test]
fn a_refused_quantization_says_why() -> Result<()> {
    let mut weights = Tensor::<QSymm8, 1>::new([2])?;
    assert_problem!(weights.quantization(), Quantization, QuantizationProblem::Missing);
    for (values, why) in [
        (QuantizationInfo::new(0.0, 0), QuantizationProblem::Scale),
        (QuantizationInfo::per_channel(1, [1.0], [0]), QuantizationProblem::Axis),
        (QuantizationInfo::per_channel(0, [1.0], [0]), QuantizationProblem::ChannelCount),
    ] {
        assert_problem!(weights.set_quantization(values), Quantization, why);
    }
    Ok(())
}

#[test]
fn a_refused_hog_names_the_value() {
    let info = |block, window, bins| HogInfo::new([8, 8], block, window, [8, 8], bins);
    assert_problem!(info([12, 16], [64, 64], 9), Hog, HogProblem::Block);
    assert_problem!(info([16, 16], [60, 64], 9), Hog, HogProblem::Window);
    assert_problem!(info([16, 16], [64, 64], 0), Hog, HogProblem::Bins);
    assert_problem!(info([16, 16], [64, 64], 9).unwrap().with_sigma(0.0), Hog, HogProblem::Sigma);
}

#[test]
fn a_refusal_is_no_context_failure() -> Result<()> {
    let empty = Tensor::<u8, 1>::new([0])?;
    assert_problem!(empty.cl_buffer(), Unsupported, SupportProblem::EmptyObject);
    assert!(!empty.cl_buffer().unwrap_err().is_context_failure());
    Ok(())
}

#[cfg(feature = "npy")]
#[test]
fn a_refused_file_says_why() -> anyhow::Result<()> {
    use std::error::Error as _;
    use std::{fs, io};

    use cltensor::problem::FileProblem;

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("tensor.npy");
    let missing = Tensor::<u8, 1>::load_npy(&path).unwrap_err();
    let cause = missing.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    assert_eq!(cause.map(io::Error::kind), Some(io::ErrorKind::NotFound));

    Tensor::<u8, 1>::new([4])?.save_npy(&path)?;
    assert_problem!(Tensor::<f32, 1>::load_npy(&path), Npy, FileProblem::OtherType);
    let whole = fs::read(&path)?;
    fs::write(&path, &whole[..whole.len() - 1])?;
    assert_problem!(Tensor::<u8, 1>::load_npy(&path), Npy, FileProblem::Truncated);
    fs::write(&path, "1, 2, 3")?;
    assert_problem!(Tensor::<u8, 1>::load_npy(&path), Npy, FileProblem::Format);
    Ok(())
}
