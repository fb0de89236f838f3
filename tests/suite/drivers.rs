//! Tests for one driver each, which its script runs.

use cltensor::{Launch, Program, Result, Scheduler, Tensor, TransferPath, compute};

/// `scripts/test-drivers` shows what this prints.
#[test]
fn the_device_has_a_name_and_a_driver() -> Result<()> {
    let device = Scheduler::get()?.device().clone();
    assert!(!device.name().is_empty() && !device.driver_version().is_empty());
    println!("\nDevice: {device}, driver {}", device.driver_version());
    Ok(())
}

/// Rusticl 22.3 returns from `clFinish` while flushed commands are still running.
#[test]
fn after_finish_another_queue_sees_the_new_data() -> Result<()> {
    const LEN: usize = 1 << 12;
    let (first, second) = (Scheduler::get()?.new_queue()?, Scheduler::get()?.new_queue()?);
    let mut source = Tensor::<u32, 1>::new_on(&first, [LEN])?;
    let mut copy = Tensor::<u32, 1>::new_on(&second, [LEN])?;
    for round in 1..=5 {
        for _ in 0..4 {
            compute::update(&mut source, (), |old, _, ()| old + 1)?;
        }
        first.finish()?;
        copy.copy_from(&source)?;
        assert!(copy.to_vec()? == [4 * round; LEN], "stale data in round {round}");
    }
    Ok(())
}

/// `scripts/test-oclgrind` fails unless it finds this race, which shows that it can find one.
#[test]
#[ignore = "races on purpose, in Oclgrind's simulated memory"]
fn a_race_for_oclgrind_to_find() -> Result<()> {
    let program = Program::build("__kernel void race(__global int *x) { *x = get_global_id(0); }")?;
    assert_eq!(program.scheduler().device().platform_name(), "Oclgrind");
    let mut x = Tensor::<i32, 1>::new([1])?;
    // SAFETY: the simulator gives a race a meaning: one of the writes wins.
    unsafe { program.kernel("race")?.launch([2], (&mut x,)) }?.wait()
}

#[test]
#[ignore = "needs a PoCL-Remote server"]
fn a_remote_device_is_staged_by_default() -> Result<()> {
    assert_eq!(Scheduler::get()?.transfer_path(), TransferPath::Staged);
    Ok(())
}

/// `scripts/test-remote` kills the server once this has said that it is under way.
#[test]
#[ignore = "runs until its PoCL-Remote server is killed"]
fn a_killed_server_never_yields_wrong_data() -> Result<()> {
    const LEN: usize = 1 << 14;
    let source = "__kernel void twice(__global uint *x) { x[get_global_id(0)] *= 2; }";
    let twice = Program::build(source)?.kernel("twice")?;
    let mut tensor = Tensor::<u32, 1>::new([LEN])?;
    let mut round = |value: u32| -> Result<()> {
        tensor.map_overwrite::<u32>()?.fill(value);
        // SAFETY: there is one work-item for each element.
        unsafe { twice.launch(Launch::new([LEN]).work_group([1]), (&mut tensor,)) }?;
        assert!(tensor.map_read::<u32>()?[..] == [2 * value; LEN], "wrong data in round {value}");
        Ok(())
    };
    round(1)?;
    println!("under way");
    let error = (2..1 << 31).find_map(|value| round(value).err());
    println!("the error is: {}", error.expect("the server was never killed"));
    Ok(())
}
