//! Each call of a workload fails in turn, and so does each command.

use cltensor::{Device, Error, Scheduler, TransferPath};
use cltensor_layer::{Fault, Isolated, Layer};

use super::workloads::{Keeps, Trial, WORKLOADS, Workload};

/// Calls whose failure may cost nothing: a release has no remedy, a poll is only a shortcut, and a
/// drop that cannot wait polls. The data must be right all the same.
const DISPENSABLE: [&str; 3] = ["clRelease", "clGetEventInfo", "clWaitForEvents"];

/// The calls that pin and unpin a block. Ordinary memory stands in for one that cannot be had.
const PINNING: [&str; 5] = [
    "clCreateCommandQueue",
    "clCreateBuffer",
    "clEnqueueMapBuffer",
    "clEnqueueUnmapMemObject",
    "clFinish",
];

/// When one of these fails, the pool is emptied and the call is made again.
const ALLOCATING: [&str; 2] = ["clCreateBuffer", "clSVMAlloc"];

/// Runs every workload with `fault(0)`, `fault(1)` and so on, until one is not reached.
fn sweep(path: TransferPath, switches: &str, fault: fn(usize) -> Fault) {
    // The cache hides a failed call by compiling, so it has a sweep of its own.
    Isolated::test().env("CLTENSOR_CACHE", "off").under_layer(switches).passes(|| {
        let device = Device::preferred().unwrap();
        let layer = Layer::connect();
        for workload in WORKLOADS {
            let struck = |&index: &usize| strike(&layer, &device, path, workload, fault(index));
            let count = (0..).take_while(struck).count();
            assert!(count > 0, "no fault reached `{}`", workload.name);
            eprintln!("{path} {switches}: {count} faults in `{}`", workload.name);
        }
    });
}

/// Runs a workload on a new context, and returns whether the fault was reached.
fn strike(
    layer: &Layer,
    device: &Device,
    path: TransferPath,
    workload: &Workload,
    fault: Fault,
) -> bool {
    let before = layer.live_objects();
    let scheduler = Scheduler::with_transfer_path(device, path).unwrap();
    let mut trial = Trial::new(layer, scheduler);
    if workload.keeps != Keeps::PinnedBlocks {
        trial.scheduler.set_pinned_limit(0);
    }
    if workload.keeps != Keeps::Buffers {
        trial.scheduler.set_pool_limit(0);
    }
    layer.arm(fault);
    let outcome = (workload.run)(&mut trial);
    let Trial { errors, struck_in_a_step, .. } = { trial };
    let failed = layer.failed_call();
    layer.arm(Fault::None);

    let story = format!("{fault:?} of `{}` failed {failed:?}, giving {errors:#?}", workload.name);
    let Some(call) = failed else {
        assert!(errors.is_empty(), "{story}");
        return false;
    };
    if let Fault::CallsFrom(_) = fault {
        assert!(
            errors.iter().all(|error| error.to_string().contains("failed with CL_")),
            "{story}"
        );
        return true;
    }

    let is_dispensable = DISPENSABLE.iter().any(|prefix| call.starts_with(prefix))
        || (workload.keeps == Keeps::PinnedBlocks && PINNING.contains(&call))
        || (workload.keeps == Keeps::Buffers && ALLOCATING.contains(&call));
    assert!(!errors.is_empty() || is_dispensable || !struck_in_a_step, "not reported: {story}");
    for message in errors.iter().map(Error::to_string) {
        assert!(message.contains(call) && message.contains(" CL_"), "not named: {story}");
    }
    // Only these leave the order of commands or the contents of buffers unknown.
    let is_fatal = call == "clFlush" || matches!(fault, Fault::Event(_));
    assert!(outcome.is_ok() || is_fatal, "no recovery: {story}");
    assert_eq!(layer.live_objects(), before, "a leak: {story}");
    true
}

macro_rules! sweeps {
    ($($module:ident: $path:ident $switches:literal;)*) => {$(
        mod $module {
            use super::*;

            #[test]
            #[ignore = "needs the strict layer"]
            fn each_call_fails_in_turn() {
                sweep(TransferPath::$path, $switches, Fault::Call);
            }

            #[test]
            #[ignore = "needs the strict layer"]
            fn each_command_fails_in_turn() {
                sweep(TransferPath::$path, $switches, Fault::Event);
            }

            #[test]
            #[ignore = "needs the strict layer"]
            fn the_device_is_lost_at_each_call_in_turn() {
                sweep(TransferPath::$path, $switches, Fault::CallsFrom);
            }
        }
    )*};
}

sweeps! {
    in_place: InPlace "";
    in_place_without_svm: InPlace "no-svm";
    staged: Staged "";
}
