//! Tests for one driver each, which its script runs.

use cltensor::{Program, Result, Tensor};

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
