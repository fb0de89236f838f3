//! `compute` on drivers that the layer imitates.

use cltensor::{DeviceKind, Scheduler, Tensor, compute};
use cltensor_layer::{Isolated, SMALL_GROUP};

use crate::compute::parallel::{check_product, check_row_statistics};
use crate::compute::patterns::check_patterns;

#[test]
#[ignore = "needs the strict layer"]
fn work_items_cooperate_in_small_groups_with_little_local_memory() {
    Isolated::test().under_layer("first-is-gpu,small-groups").passes(|| {
        let device = Scheduler::get().unwrap().device().clone();
        assert_eq!((device.kind(), device.max_work_group_size()), (DeviceKind::Gpu, SMALL_GROUP));
        check_row_statistics([40, 3000]).unwrap();
        check_product([70, 90, 50], std::convert::identity).unwrap();
        check_patterns(20_011).unwrap();
    });
}

/// The layer aborts if a queue waits for another that was not flushed.
#[test]
#[ignore = "needs the strict layer"]
fn a_call_that_skips_its_flush_gets_one_before_another_queue_waits() {
    Isolated::test().under_layer("named-nvidia").passes(|| {
        let first = Scheduler::get().unwrap();
        assert_eq!(first.device().platform_name(), "NVIDIA CUDA");
        let counts = compute::tensor([4], (), |[i], ()| i.cast::<i32>()).unwrap();
        let mut doubled = Tensor::new_on(&first.new_queue().unwrap(), [4]).unwrap();
        compute::assign(&mut doubled, &counts, |i, counts| counts.at(i) * 2).unwrap();
        let sums = compute::tensor([4], (&counts, &doubled), |i, (a, b)| a.at(i) + b.at(i));
        assert_eq!(sums.unwrap().to_vec().unwrap(), [0, 3, 6, 9]);
    });
}
