//! `compute` on a GPU with the least that OpenCL allows.

use cltensor::{DeviceKind, Scheduler};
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
