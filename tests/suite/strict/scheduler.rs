//! What the scheduler asks of the driver, and what it makes of a failure.

use cltensor::{Device, DeviceKind, Scheduler, Tensor, TransferPath};
use cltensor_layer::{Fault, Isolated, Layer};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{self, CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_TYPE_CPU};

fn staged() -> Scheduler {
    Scheduler::with_transfer_path(&Device::preferred().unwrap(), TransferPath::Staged).unwrap()
}

#[test]
#[ignore = "needs the strict layer"]
fn a_dead_default_says_why_and_can_be_replaced() {
    Isolated::test().under_layer("").passes(|| {
        let (dying, layer) = (staged(), Layer::connect());
        Scheduler::set_default(dying.clone()).unwrap();
        layer.arm(Fault::Event(0));
        let error = Tensor::<u8, 1>::new([4]).and_then(|tensor| tensor.to_vec()).unwrap_err();
        assert!(error.is_context_failure());
        assert_eq!(dying.failure().unwrap().to_string(), error.to_string());
        assert_eq!(dying.memory().pooled, 0);

        Scheduler::set_default(staged()).unwrap();
        assert_eq!(Tensor::<u8, 1>::new([4]).unwrap().to_vec().unwrap(), [0; 4]);
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn idle_queues_add_no_call_to_an_operation() {
    Isolated::test().under_layer("").passes(|| {
        let (scheduler, layer) = (staged(), Layer::connect());
        let tensor = Tensor::<u8, 1>::new_on(&scheduler, [4]).unwrap();
        let calls_of_a_read = || {
            tensor.to_vec().unwrap();
            layer.arm(Fault::None);
            tensor.to_vec().unwrap();
            layer.calls()
        };
        let alone = calls_of_a_read();
        let idle: Vec<_> = (0..50).map(|_| scheduler.new_queue().unwrap()).collect();
        for queue in &idle {
            Tensor::<u8, 1>::new_on(queue, [4]).unwrap().to_vec().unwrap();
        }
        assert_eq!(calls_of_a_read(), alone);
    });
}

/// Gives PoCL two devices, of which the first claims to be a GPU, and checks which is preferred.
fn assert_preferred(switch: &str, expected: DeviceKind) {
    let process = Isolated::test().env("POCL_DEVICES", "pthread pthread");
    let process = process.env("CLTENSOR_DEVICE", "Portable Computing");
    process.under_layer(&format!("first-is-gpu,{switch}")).passes(|| {
        assert_eq!(Device::preferred().unwrap().kind(), expected);
    });
}

#[test]
#[ignore = "needs the strict layer"]
fn a_gpu_that_works_is_preferred_to_a_cpu() {
    assert_preferred("", DeviceKind::Gpu);
}

#[test]
#[ignore = "needs the strict layer"]
fn a_cpu_is_preferred_to_a_gpu_with_no_compiler() {
    assert_preferred("first-lacks-compiler", DeviceKind::Cpu);
}

#[test]
#[ignore = "needs the strict layer"]
fn a_cpu_is_preferred_to_a_gpu_with_no_64_bit_integers() {
    assert_preferred("first-is-embedded", DeviceKind::Cpu);
}

/// The layer's script installs PoCL, whose device can be divided.
#[test]
#[ignore = "needs the strict layer"]
fn a_sub_device_outlives_the_code_that_made_it() {
    Isolated::test().under_layer("").passes(|| {
        let whole = device::Device::new(device::get_all_devices(CL_DEVICE_TYPE_CPU).unwrap()[0]);
        let parts = whole.create_sub_devices(&[CL_DEVICE_PARTITION_EQUALLY, 1, 0]).unwrap();
        let context = Context::from_device(&device::Device::new(parts[0].id())).unwrap();
        #[allow(deprecated)]
        let queue = CommandQueue::create_default(&context, 0).unwrap();
        // SAFETY: the queue is live and in-order.
        let part = unsafe { Scheduler::from_cl_queue(queue.get()) }.unwrap().device().clone();
        drop((queue, context, parts));

        let tensor = Tensor::from_slice_on(&Scheduler::new(&part).unwrap(), [1], &[7u8]).unwrap();
        assert_eq!((part.compute_units(), tensor.to_vec().unwrap()), (1, vec![7]));
    });
}
