//! Contexts that plan for other hardware than their device, and with random choices.

use std::ops::Range;

use fastrand::Rng;

use crate::compute::plan::choices::NO_DEPARTURES;
use crate::compute::plan::hardware::Hardware;
use crate::compute::run::cache::{Cache, Forced};
use crate::error::Result;
use crate::scheduler::Scheduler;

/// The seeds to run: `usual`, unless `CLTENSOR_TEST_SEEDS` names others, as in `100..5000`.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("CLTENSOR_TEST_SEEDS").map_or(usual, |seeds| {
        let (first, end) = seeds.split_once("..").expect("a range");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// A new context on the default device that plans for `hardware`, as far as the device allows.
pub fn planning_for(hardware: Hardware) -> Result<Scheduler> {
    let scheduler = Scheduler::new(Scheduler::get()?.device())?;
    let own = Hardware::of(scheduler.device())?;
    let hardware = Hardware {
        local_bytes: hardware.local_bytes.min(own.local_bytes),
        loop_limit: own.loop_limit,
        does_skipped_reads: own.does_skipped_reads,
        repeats_reads: own.repeats_reads,
        ..hardware
    };
    Cache::for_hardware(scheduler.context(), || {
        Ok(hardware.with_group_at_most(scheduler.device().max_work_group_size()))
    })?;
    Ok(scheduler)
}

/// A test context for each kind of hardware that the planner is told it has. All but the last plan
/// small shapes in ways that only large ones would otherwise get.
pub struct Machines(Vec<Scheduler>);

impl Machines {
    pub const COUNT: u64 = 5;

    pub fn new() -> Result<Self> {
        let own = Hardware::of(Scheduler::get()?.device())?;
        let eager = |hardware: Hardware| Hardware {
            min_items: 1,
            small_work: 0.0,
            max_remainder: 0.6,
            ..hardware
        };
        let all = [
            Hardware {
                group: 8,
                busy_items: 16,
                enough_items: 8,
                local_bytes: 768,
                ..eager(Hardware::gpu(1))
            },
            Hardware { group: 64, busy_items: 1024, ..eager(Hardware::gpu(1)) },
            Hardware {
                max_steps: 40,
                register_lanes: 4,
                local_bytes: 8 << 10,
                ..eager(Hardware::cpu(1))
            },
            eager(own),
            own,
        ];
        all.into_iter().map(planning_for).collect::<Result<_>>().map(Self)
    }

    /// The test context for a seed. For most seeds the planner's choices are overridden at random,
    /// as a tuner's may be, and for some it makes the fallback plans that suit any shape.
    pub fn for_seed(&self, seed: u64) -> Result<&Scheduler> {
        let (scheduler, mut random) =
            (&self.0[(seed % Self::COUNT) as usize], Rng::with_seed(!seed));
        let odds = [0, 1, 1, 3][random.usize(..4)];
        let mut departures =
            NO_DEPARTURES.map(|_| if random.u8(..4) < odds { random.u8(1..) } else { 0 });
        // The first question would swap the machine for the device's own limits.
        departures[0] = 0;
        let forced = match (random.u8(..5), random.bool()) {
            (0, false) => Forced::General,
            (0, true) => Forced::GeneralWithHistory,
            _ => Forced::Departing(departures),
        };
        let cache = Cache::of(scheduler.context())?;
        *cache.forced.lock() = Some(forced);
        cache.forget_plans();
        Ok(scheduler)
    }
}
