//! The pool, when the device is short of memory or a call fails.

use std::mem;

use cltensor::{Device, Scheduler, Tensor, TransferPath};
use cltensor_layer::{Fault, Isolated, Layer, SMALL_MEMORY};

fn open(path: TransferPath) -> Scheduler {
    Scheduler::with_transfer_path(&Device::preferred().unwrap(), path).unwrap()
}

fn bytes(on: &Scheduler, len: usize) -> Tensor<u8, 1> {
    Tensor::new_on(on, [len]).unwrap()
}

#[test]
#[ignore = "needs the strict layer"]
fn a_refused_allocation_empties_the_pool_and_is_tried_again() {
    Isolated::test().under_layer("no-svm").passes(|| {
        let (scheduler, layer) = (open(TransferPath::Staged), Layer::connect());
        for (index, call) in ["clCreateBuffer", "clEnqueueFillBuffer"].into_iter().enumerate() {
            drop(bytes(&scheduler, 16));
            layer.arm(Fault::Allocation(index));
            let tensor = bytes(&scheduler, 1000);
            assert_eq!((layer.failed_call(), scheduler.memory().pooled), (Some(call), 0));
            assert_eq!(tensor.to_vec().unwrap(), [0; 1000]);
            drop(tensor);
            scheduler.trim();
        }
        // With nothing to free the refusal stands, and leaves no buffer that has no memory.
        for index in 0..2 {
            layer.arm(Fault::Allocation(index));
            assert!(Tensor::<u8, 1>::new_on(&scheduler, [1000]).is_err());
            assert_eq!((scheduler.memory().in_use, scheduler.memory().pooled), (0, 0));
        }
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn the_pool_keeps_an_eighth_of_the_device_and_gives_way_before_that_is_full() {
    Isolated::test().under_layer("small-memory").passes(|| {
        let (scheduler, sixteenth) = (open(TransferPath::Staged), SMALL_MEMORY / 16);
        drop([(); 3].map(|()| bytes(&scheduler, sixteenth)));
        assert_eq!(scheduler.memory().pooled, 2 * sixteenth);
        let _most = bytes(&scheduler, 15 * sixteenth);
        assert_eq!(scheduler.memory().pooled, sixteenth);
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn a_buffer_that_cannot_be_unmapped_is_not_kept() {
    Isolated::test().under_layer("no-svm").passes(|| {
        let (scheduler, layer) = (open(TransferPath::InPlace), Layer::connect());
        let mut tensor = bytes(&scheduler, 16);
        mem::forget(tensor.map::<u8>().unwrap());
        layer.arm(Fault::CallsFrom(0));
        drop(tensor);
        layer.arm(Fault::None);
        assert_eq!((scheduler.memory().in_use, scheduler.memory().pooled), (0, 0));
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn a_deferred_error_is_not_inherited() {
    Isolated::test().under_layer("").passes(|| {
        let (scheduler, layer) = (open(TransferPath::Staged), Layer::connect());
        let mut tensor = bytes(&scheduler, 16);
        let guard = tensor.map::<u8>().unwrap();
        layer.arm(Fault::Call(0));
        drop(guard);
        assert_eq!(layer.failed_call(), Some("clEnqueueWriteBuffer"));
        drop(tensor);
        assert_eq!(bytes(&scheduler, 16).to_vec().unwrap(), [0; 16]);
        assert_eq!(scheduler.memory().allocations, 1);
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn a_recycled_buffer_is_zeroed_unless_it_has_been_overwritten() {
    Isolated::test().under_layer("").passes(|| {
        let (scheduler, layer) = (open(TransferPath::Staged), Layer::connect());
        let ones = Tensor::from_slice_on(&scheduler, [16], &[1u8; 16]).unwrap();
        drop(ones.try_clone());
        layer.arm(Fault::None);
        drop(ones.try_clone());
        assert_eq!(layer.events(), 1);

        let mut tensor = bytes(&scheduler, 16);
        layer.arm(Fault::Call(0));
        assert!(tensor.copy_from(&ones).is_err());
        assert_eq!(tensor.to_vec().unwrap(), [0; 16]);
    });
}
