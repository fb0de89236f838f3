//! What only the layer can see of the `vision` feature.

use cltensor::vision::{self, DetectOptions, Detector};
use cltensor::{Device, Distribution1D, Hog, HogInfo, Scheduler, Tensor, TransferPath};
use cltensor_layer::{Isolated, Layer};

#[test]
#[ignore = "needs the strict layer"]
fn frames_after_the_first_allocate_nothing() {
    Isolated::test().under_layer("").passes(|| {
        for path in [TransferPath::Staged, TransferPath::InPlace] {
            search_frames(path).unwrap();
        }
    });
}

/// The first frame has no hits, and the later ones thousands.
fn search_frames(path: TransferPath) -> cltensor::Result<()> {
    let scheduler = Scheduler::with_transfer_path(&Device::preferred()?, path)?;
    let mut model = Hog::new_on(&scheduler, HogInfo::new([1, 1], [1, 1], [1, 1], [1, 1], 1)?)?;
    model.copy_from_slice(&[1.0, -0.5])?;
    let options = DetectOptions::default().with_stride([1, 1])?.with_group_threshold(0);
    let mut detector = Detector::new(&model, options.with_scale(1.0)?)?;
    let mut bins = Distribution1D::new_on(&scheduler, 256, 0, 256)?;
    let flat = Tensor::<u8, 2>::new_on(&scheduler, [100, 100])?;
    let stripes =
        Tensor::<u8, 2>::from_slice_on(&scheduler, [100, 100], &[0, 0, 9, 9].repeat(2500))?;
    let mut search = |frame: &Tensor<u8, 2>| {
        vision::histogram(frame, &mut bins)?;
        Ok::<_, cltensor::Error>((bins.to_vec()?[9], detector.detect(frame)?.len()))
    };

    let layer = Layer::connect();
    let before = layer.allocations();
    assert_eq!(search(&flat)?, (0, 0));
    let after_one = layer.allocations();
    assert!(after_one > before);
    for _ in 0..3 {
        assert_eq!(search(&stripes)?, (5000, 9800));
    }
    assert_eq!(layer.allocations(), after_one, "{path}");
    Ok(())
}
