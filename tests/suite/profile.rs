//! `Scheduler::profile`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use cltensor::compute::{self, Sum};
use cltensor::{Launch, Profile, ProfileRow, Program, Result, Scheduler, Tensor, TransferPath};
use cltensor_layer::Isolated;
use opencl3::command_queue::enqueue_copy_buffer;
use opencl3::event::Event;

use crate::support::other_context;

const TWICE: &str = "__kernel void twice(__global int *x) { x[get_global_id(0)] *= 2; }";

#[track_caller]
fn row<'a>(profile: &'a Profile, name: &str) -> &'a ProfileRow {
    let found = profile.rows().iter().find(|row| row.name == name);
    found.unwrap_or_else(|| panic!("no row is `{name}`:\n{profile}"))
}

#[test]
fn each_call_kernel_fill_and_transfer_has_a_row() -> Result<()> {
    let scheduler =
        Scheduler::with_transfer_path(Scheduler::get()?.device(), TransferPath::Staged)?;
    let (twice, second) =
        (Program::build_on(&scheduler, TWICE, "")?.kernel("twice")?, scheduler.new_queue()?);
    let mut values = Tensor::<i32, 1>::from_slice_on(&scheduler, [256], &[0; 256])?;
    let mut copy = Tensor::<i32, 1>::from_slice_on(&second, [256], &[0; 256])?;
    let line = line!() + 5;
    let (found, profile) = scheduler.profile(|| {
        values.fill(1)?;
        for _ in 0..3 {
            // The next line is the one that `line` has.
            compute::update(&mut values, (), |x, _, ()| x + 1)?;
        }
        // SAFETY: there is one work-item for each element.
        unsafe { twice.launch([256], (&mut values,)) }?;
        copy.copy_from(&values)?;
        copy.to_vec()
    })?;
    assert_eq!(found?, [8; 256]);

    let call = row(&profile, &format!("{}:{line}", file!()));
    assert_eq!((call.count, call.launches, call.bytes), (3, 3, 3 * 1024));
    for (name, bytes) in
        [("kernel twice", 1024), ("fill", 1024), ("copy", 2048), ("download", 1024)]
    {
        assert_eq!((row(&profile, name).count, row(&profile, name).bytes), (1, bytes), "{name}");
    }
    assert_eq!(profile.launches(), 4 + row(&profile, "fill").launches);
    assert!(profile.rows().is_sorted_by(|a, b| a.time >= b.time));
    let table = profile.to_string();
    assert!(table.lines().nth(1).unwrap().ends_with(&profile.rows()[0].name), "{table}");

    let mut trace = Vec::new();
    profile.write_trace(&mut trace).unwrap();
    let trace: serde_json::Value = serde_json::from_slice(&trace).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let microseconds: f64 = events.iter().map(|event| event["dur"].as_f64().unwrap()).sum();
    assert_eq!(events.iter().filter(|event| event["name"] == call.name).count(), 3);
    assert!((microseconds - profile.time().as_secs_f64() * 1e6).abs() < 0.01);
    Ok(())
}

#[test]
fn a_ready_made_reduction_has_the_row_of_its_caller() -> Result<()> {
    let scheduler = other_context();
    let values = Tensor::from_slice_on(&scheduler, [3], &[4, 9, 2])?;
    let ((greatest, profile), line) = (scheduler.profile(|| compute::max(&values))?, line!());
    assert_eq!(greatest?, Some(9));
    assert_eq!(row(&profile, &format!("{}:{line}", file!())).count, 1);
    Ok(())
}

#[test]
fn a_kernels_time_is_that_of_its_event() -> Result<()> {
    let scheduler = other_context();
    let twice = Program::build_on(&scheduler, TWICE, "")?.kernel("twice")?;
    let mut values = Tensor::<i32, 1>::new_on(&scheduler, [256])?;
    // SAFETY: there is one work-item for each element.
    let launch = || unsafe { twice.launch(Launch::new([256]).timed(), (&mut values,)) };
    let (event, profile) = scheduler.profile(launch)?;
    assert_eq!(row(&profile, "kernel twice").time, event?.duration()?);
    Ok(())
}

#[test]
fn builds_are_counted_where_they_happen() {
    Isolated::test().env("CLTENSOR_CACHE", "off").passes(|| {
        let scheduler = Scheduler::get().unwrap();
        let mut total = Tensor::from_slice([1], &[0]).unwrap();
        let mut add = || compute::reduce(&mut total, Sum, [5], (), |_, [k], ()| k.cast()).unwrap();
        for builds in [1, 0] {
            let ((), profile) = scheduler.profile(&mut add).unwrap();
            assert_eq!(profile.rows()[0].builds, builds, "{profile}");
        }
    });
}

#[test]
fn profiled_work_keeps_its_order_with_another_librarys() -> Result<()> {
    let scheduler = other_context();
    let (mut a, mut b) =
        (Tensor::<i32, 1>::new_on(&scheduler, [4096])?, Tensor::new_on(&scheduler, [4096])?);
    let (from, to) = (a.cl_buffer()?, b.cl_buffer()?);
    let (outcome, _) = scheduler.profile(|| {
        for _ in 0..20 {
            compute::assign(&mut a, &b, |i, b| b.at(i) + 1)?;
            // SAFETY: both buffers are live and have these bytes, and the call returns a new event.
            let copy = unsafe {
                enqueue_copy_buffer(
                    scheduler.cl_queue(),
                    from,
                    to,
                    0,
                    0,
                    4 * 4096,
                    0,
                    std::ptr::null(),
                )
            };
            drop(Event::new(copy.unwrap()));
        }
        compute::update(&mut b, (), |b, _, ()| -b)
    })?;
    outcome?;
    assert_eq!(b.to_vec()?, [-20; 4096]);
    Ok(())
}

#[test]
fn profiles_nest_and_cover_other_threads() -> Result<()> {
    let scheduler = other_context();
    let ramp = || compute::tensor_on(&scheduler, [4], (), |[i], ()| i).map(drop).unwrap();
    let (inner, outer) = scheduler.profile(|| {
        ramp();
        scheduler.profile(|| std::thread::scope(|scope| drop(scope.spawn(ramp))))
    })?;
    assert_eq!((inner?.1.launches(), outer.launches()), (1, 2));

    assert!(catch_unwind(AssertUnwindSafe(|| scheduler.profile(|| panic!("on purpose")))).is_err());
    ramp();
    let ((), empty) = scheduler.profile(|| ())?;
    assert_eq!((empty.rows().len(), empty.time()), (0, Duration::ZERO));
    Ok(())
}
