//! Guards, objects and processes that end badly, or never.

use std::ffi::c_int;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;
use std::{mem, process, thread};

use cltensor::{Program, Result, Scheduler, Tensor};
use cltensor_layer::Isolated;

#[test]
fn a_panic_under_a_guard_unmaps_it() -> Result<()> {
    let mut tensor = Tensor::<u8, 1>::new([4])?;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut guard = tensor.map::<u8>().unwrap();
        (0..=4).for_each(|index: usize| guard[index] = 7);
    }));
    assert!(outcome.is_err());
    assert_eq!(tensor.to_vec()?, [7; 4]);
    Ok(())
}

#[test]
fn a_forgotten_guard_is_reclaimed_by_the_next_operation_or_the_drop() -> Result<()> {
    let mut tensor = Tensor::from_slice([4], &[1u8, 2, 3, 4])?;
    mem::forget(tensor.sub_tensor_mut([1], [2])?.map::<u8>()?);
    let seen = tensor.to_vec()?;
    assert_eq!((seen[0], seen[3]), (1, 4));
    mem::forget(tensor.map_read::<u8>()?);
    tensor.fill(5)?;
    assert_eq!(tensor.to_vec()?, [5; 4]);
    mem::forget(tensor.map::<u8>()?);
    Ok(())
}

#[test]
fn a_forgotten_pending_is_reclaimed_by_a_change_of_queue() -> Result<()> {
    // Where the vector is adopted, every map of it has the same address.
    let mut tensor = Tensor::from_vec([4], vec![1u8; 4])?;
    mem::forget(tensor.map_read_async::<u8>()?);
    tensor.set_scheduler(&Scheduler::get()?.new_queue()?)?;
    assert_eq!(tensor.to_vec()?, [1; 4]);
    tensor.fill(2)?;
    assert_eq!(tensor.to_vec()?, [2; 4]);
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
fn a_large_number_of_rounds_holds_memory_flat() {
    fn resident_kib() -> usize {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse().unwrap()
    }

    fn round(index: usize) -> Result<()> {
        let mut tensor = match index % 2 {
            0 => Tensor::<u8, 1>::new([4096])?,
            _ => Tensor::from_vec([4096], vec![0; 4096])?,
        };
        let mut guard = tensor.map::<u8>()?;
        assert_eq!(mem::replace(&mut guard[4095], 1), 0);
        if index.is_multiple_of(3) {
            mem::forget(guard);
        }
        Ok(())
    }

    Isolated::test().passes(|| {
        (0..2_000).try_for_each(round).unwrap();
        let before = resident_kib();
        (0..10_000).try_for_each(round).unwrap();
        // That is 100 bytes a round, less than one event.
        let growth = resident_kib().saturating_sub(before);
        assert!(growth < 1000, "10,000 rounds cost {growth} KiB");
    });
}

/// Queues transfers, and a kernel that the driver may not have finished compiling.
fn queue_work() -> Result<Tensor<u32, 1>> {
    /// Runs after the driver's destructors, and gives its threads time to trip over them.
    extern "C" fn linger() {
        thread::sleep(Duration::from_millis(500));
    }
    unsafe extern "C" {
        safe fn atexit(hook: extern "C" fn()) -> c_int;
    }
    atexit(linger);

    let source = "__kernel void spin(__global uint *x) {
        for (int turn = 0; turn < 100; turn++) x[get_global_id(0)] = x[get_global_id(0)] * 3 + 1;
    }";
    let spin = Program::build(source)?.kernel("spin")?;
    let mut tensor = Tensor::from_slice([256], &[1; 256])?;
    for _ in 0..10 {
        // SAFETY: there is one work-item for each element.
        unsafe { spin.launch(tensor.shape(), (&mut tensor,)) }?;
        tensor.prefetch()?;
    }
    Ok(tensor)
}

/// Runs `body` in a process that finds nothing in any cache. With its cache merely off, PoCL would
/// delete files that another test's process is linking.
fn passes_while_compiling(body: impl FnOnce()) {
    let folder = tempfile::tempdir().unwrap();
    let isolated =
        Isolated::test().env("POCL_CACHE_DIR", folder.path()).env("TMPDIR", folder.path());
    isolated.env("CLTENSOR_CACHE", "off").passes(body);
}

#[test]
fn a_process_that_returns_with_work_queued_exits_0() {
    passes_while_compiling(|| drop(queue_work().unwrap()));
}

#[test]
fn a_process_that_calls_exit_with_work_queued_exits_0() {
    passes_while_compiling(|| {
        let tensor = queue_work().unwrap();
        let _pending = tensor.map_read_async::<u32>().unwrap();
        process::exit(0);
    });
}
