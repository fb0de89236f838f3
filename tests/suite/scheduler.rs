//! Queues, the default scheduler, devices that other code made, and waiting futures.

use std::time::Duration;

use cltensor::problem::SupportProblem;
use cltensor::{Error, Launch, Program, Result, Scheduler, Tensor};
use cltensor_layer::Isolated;

use crate::support::{Gate, other_context};

#[test]
fn the_default_can_be_set_until_it_is_in_use() {
    Isolated::test().passes(|| {
        let chosen = other_context();
        Scheduler::set_default(chosen.clone()).unwrap();
        assert_eq!(*Tensor::<u8, 1>::new([1]).unwrap().scheduler(), chosen);
        assert!(chosen.failure().is_none());
        let refusal = Scheduler::set_default(other_context()).unwrap_err();
        assert!(matches!(
            refusal,
            Error::Unsupported { problem: SupportProblem::DefaultInUse, .. }
        ));
        assert_eq!(Scheduler::get().unwrap(), chosen);
    });
}

#[test]
fn threads_that_launch_on_a_profiling_queue_get_a_duration_without_waiting() -> Result<()> {
    let queue = Scheduler::get()?.new_profiling_queue()?;
    let source = "__kernel void increment(__global int *x) { ++*x; }";
    let increment = Program::build(source)?.kernel("increment")?;
    let mut counter = Tensor::<i32, 1>::new([1])?;
    // A launch that waited would never return.
    let gate = Gate::shut(&queue);
    // SAFETY: the one work-item uses the one element.
    let mut launch =
        |launch: Launch| unsafe { increment.launch(launch.on(&queue), (&mut counter,)) };
    let events = [launch(Launch::new([1]))?, launch(Launch::new([1]).timed())?];
    drop(gate);
    for event in events {
        assert!(event.duration()? < Duration::from_secs(600));
    }
    assert_eq!(counter.to_vec()?, [2]);
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
fn polled_maps_share_their_threads_and_leave_none() {
    use std::pin::Pin;
    use std::task::{Context, Waker};

    use cltensor::{Device, TransferPath};

    let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
    Isolated::test().passes(|| {
        let device = Device::preferred().unwrap();
        let scheduler = Scheduler::with_transfer_path(&device, TransferPath::Staged).unwrap();
        let tensor = Tensor::from_slice_on(&scheduler, [4], &[7u8; 4]).unwrap();
        assert_eq!(tensor.to_vec().unwrap(), [7; 4]);
        let gate = Gate::shut(&scheduler);
        let mut maps: Vec<_> = (0..50).map(|_| tensor.map_read_async::<u8>().unwrap()).collect();
        let before = threads();
        for map in &mut maps {
            assert!(Pin::new(map).poll(&mut Context::from_waker(Waker::noop())).is_pending());
        }
        assert_eq!(threads(), before + 1);
        drop(maps);
        // The commands are still held back. `Isolated` ends a wait that never does.
        while threads() > before {
            std::thread::sleep(Duration::from_millis(1));
        }
        drop(gate);
    });
}
