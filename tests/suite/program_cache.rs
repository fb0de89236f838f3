//! The program cache on disk. Contexts share no builds in memory, so a new one stands for a new run.

use std::fs;
use std::path::{Path, PathBuf};
use std::{env, thread};

use cltensor::compute::{self, sum_over};
use cltensor::{Element, Program, Result, Scheduler, Tensor, cl_program};
use cltensor_layer::{Fault, Isolated, Layer};

use crate::support::{assert_refused, other_context};

const ADD: &str = "__kernel void add(__global int *x) { *x += STEP; }";

#[derive(Clone, Copy, Debug, Element, PartialEq)]
#[repr(C)]
struct Pair {
    first: i32,
    second: i32,
}

cl_program! {
    struct Pairs = source r#"
        typedef int number;
        __kernel __attribute__((reqd_work_group_size(2, 1, 1)))
        void step(TENSOR1(Pair, pairs), __constant number *by) {
            AT1(pairs, get_global_id(0)).second += *by;
        }
    "# { structs: [Pair] }
}

/// Runs `body` in a process of its own, with a cache folder that does not exist yet.
fn with_cache(process: Isolated, body: impl FnOnce(&Path) -> Result<()>) {
    let parent = tempfile::tempdir().unwrap();
    process.env("CLTENSOR_CACHE", parent.path().join("cache")).passes(|| {
        body(Path::new(&env::var_os("CLTENSOR_CACHE").unwrap())).unwrap();
    });
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn an_integer_that_differs_in_each_run_is_built_in_only_at_first() {
    with_cache(Isolated::test(), |_| {
        for count in 3..9 {
            let scheduler = other_context();
            let ones = Tensor::from_slice_on(&scheduler, [9], &[1; 9])?;
            let total = compute::tensor([1], &ones, |_, ones| sum_over(count, |k| ones.at([k])))?;
            assert_eq!(total.to_vec()?, [count]);
            assert_eq!(scheduler.builds() > 0, count < 5, "with {count} terms");
        }
        Ok(())
    });
}

#[test]
fn a_run_that_repeats_the_first_builds_nothing() {
    with_cache(Isolated::test(), |_| {
        for run in 0..2 {
            let scheduler = other_context();
            // Only the first call's integer is written into a kernel.
            for (shape, step) in [([1, 4], 1), ([1, 1 << 12], -2), ([1, 4], 3)] {
                compute::tensor_on(&scheduler, shape, (), |[_, x], ()| x * step)?;
            }
            assert_eq!(scheduler.builds() > 0, run == 0);
        }
        Ok(())
    });
}

/// What `add` makes of 0.
fn add_once(program: &Program) -> Result<i32> {
    let mut x = Tensor::<i32, 1>::new_on(program.scheduler(), [1])?;
    // SAFETY: one work-item writes the one element.
    unsafe { program.kernel("add")?.launch([1], (&mut x,)) }?;
    Ok(x.to_vec()?[0])
}

/// On a new context: whether the source had to be compiled, and what `add` then makes of 0.
fn run(source: &str, options: &str) -> Result<(bool, i32)> {
    let program = Program::build_on(&other_context(), source, options)?;
    Ok((program.scheduler().builds() > 0, add_once(&program)?))
}

/// A typed program with a probe, a probe that is refused, and the library's own kernel.
fn use_every_kind_of_build(scheduler: &Scheduler) -> Result<()> {
    let (typed, by) = (Pairs::new_on(scheduler)?, Tensor::from_slice_on(scheduler, [1], &[5])?);
    let mut pairs = Tensor::<Pair, 1>::new_on(scheduler, [2])?;
    // SAFETY: there is one work-item for each element.
    unsafe { typed.step([2], &mut pairs, &by) }?;
    assert_eq!(pairs.to_vec()?, [Pair { first: 0, second: 5 }; 2]);

    let step = typed.program().kernel("step")?;
    // SAFETY: each of these is refused.
    unsafe {
        assert_refused(step.launch([2], (&pairs, &by)), &["`pairs`", "is not `const`"]);
        assert_refused(step.launch([3], (&mut pairs, &by)), &["[2] does not divide shape [3]"]);
        let floats = Tensor::<f32, 1>::new_on(scheduler, [1])?;
        assert_refused(step.launch([2], (&mut pairs, &floats)), &["`by`", "`f32`"]);
    }

    let source = "typedef int number; __kernel void idle(number unused) {}";
    let idle = Program::build_on(scheduler, source, "")?.kernel("idle")?;
    // SAFETY: it is refused.
    assert_refused(unsafe { idle.launch([1], (1f32,)) }, &["it is `number`"]);

    let mut pixels = Tensor::<[u8; 3], 2>::new_on(scheduler, [2, 2])?;
    pixels.sub_tensor_mut([0, 1], [2, 1])?.fill([1, 2, 3])?;
    assert_eq!(pixels.to_vec()?, [[0; 3], [1, 2, 3], [0; 3], [1, 2, 3]]);
    Ok(())
}

#[test]
fn a_second_run_compiles_nothing_and_checks_as_much() {
    with_cache(Isolated::test(), |folder| {
        let (first, second) = (other_context(), other_context());
        use_every_kind_of_build(&first)?;
        assert!(first.builds() >= 4);
        assert_eq!(first.new_queue()?.builds(), entries(folder).len());
        use_every_kind_of_build(&second)?;
        assert_eq!(second.builds(), 0);
        Ok(())
    });
}

#[test]
fn an_entry_serves_only_its_own_source_and_options() {
    with_cache(Isolated::test(), |folder| {
        assert_eq!(run(ADD, "-DSTEP=1")?, (true, 1));
        let first = entries(folder).remove(0);
        assert_eq!(run(ADD, "-DSTEP=2")?, (true, 2));
        assert_eq!(run(ADD, "-DSTEP=1")?, (false, 1));
        // As if two keys had one hash.
        let second = entries(folder).into_iter().find(|entry| *entry != first).unwrap();
        fs::copy(first, second).unwrap();
        assert_eq!(run(ADD, "-DSTEP=2")?, (true, 2));
        assert_eq!(run(&ADD.replace("+=", "-="), "-DSTEP=1")?, (true, -1));
        Ok(())
    });
}

#[test]
fn a_cut_or_garbled_entry_is_replaced() {
    with_cache(Isolated::test(), |folder| {
        run(ADD, "-DSTEP=1")?;
        let entry = entries(folder).remove(0);
        let whole = fs::read(&entry).unwrap();
        let mut garbled = whole.clone();
        garbled[whole.len() - 100] ^= 1;
        for damaged in [&[][..], &whole[..whole.len() - 1], &garbled] {
            fs::write(&entry, damaged).unwrap();
            assert_eq!(run(ADD, "-DSTEP=1")?, (true, 1));
        }
        assert_eq!(run(ADD, "-DSTEP=1")?, (false, 1));
        Ok(())
    });
}

#[test]
fn a_source_that_includes_a_file_is_not_kept() {
    with_cache(Isolated::test(), |folder| {
        let header = folder.with_file_name("step.h");
        fs::write(&header, "#define STEP 3\n").unwrap();
        assert_eq!(run(&format!("#include {header:?}\n{ADD}"), "")?, (true, 3));
        assert_eq!(entries(folder), [] as [PathBuf; 0]);
        Ok(())
    });
}

#[test]
#[cfg(unix)]
fn what_others_can_write_is_not_used() {
    use std::os::unix::fs::PermissionsExt;

    let set_mode = |path: &Path, mode| fs::set_permissions(path, PermissionsExt::from_mode(mode));
    with_cache(Isolated::test(), |folder| {
        run(ADD, "-DSTEP=1")?;
        set_mode(folder, 0o500).unwrap();
        assert_eq!(run(ADD, "-DSTEP=1")?, (false, 1));
        set_mode(folder, 0o700).unwrap();
        set_mode(&entries(folder)[0], 0o606).unwrap();
        assert_eq!(run(ADD, "-DSTEP=1")?, (true, 1));

        // As Android makes an app's cache folder. Only a private folder inside it is used.
        set_mode(folder, 0o2771).unwrap();
        assert_eq!([(); 2].map(|()| run(ADD, "-DSTEP=1").unwrap()), [(true, 1), (false, 1)]);
        set_mode(&folder.join("cltensor"), 0o770).unwrap();
        assert_eq!([(); 2].map(|()| run(ADD, "-DSTEP=1").unwrap()), [(true, 1); 2]);
        Ok(())
    });
}

/// A process whose user's cache folder is under `home`, while the drivers' own stay usable.
#[cfg(target_os = "linux")]
fn at_home(home: &Path, drivers: &Path) -> Isolated {
    let process = Isolated::test().without("CLTENSOR_CACHE").without("XDG_CACHE_HOME");
    process.env("HOME", home).env("POCL_CACHE_DIR", drivers).env("MESA_SHADER_CACHE_DIR", drivers)
}

#[test]
#[cfg(target_os = "linux")]
fn the_default_is_in_the_users_cache_folder() {
    let parent = tempfile::tempdir().unwrap();
    at_home(&parent.path().join("missing"), parent.path()).passes(|| {
        assert_eq!(run(ADD, "-DSTEP=1").unwrap(), (true, 1));
        assert_eq!(entries(&env::home_dir().unwrap().join(".cache/cltensor")).len(), 1);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_home_that_cannot_be_written_costs_only_time() {
    // Not even root can make a folder inside a file.
    let (file, drivers) = (tempfile::NamedTempFile::new().unwrap(), tempfile::tempdir().unwrap());
    at_home(file.path(), drivers.path()).passes(|| {
        assert_eq!([(); 2].map(|()| run(ADD, "-DSTEP=1").unwrap()), [(true, 1); 2]);
    });
}

#[test]
fn off_keeps_nothing() {
    Isolated::test().env("CLTENSOR_CACHE", "off").passes(|| {
        assert_eq!([(); 2].map(|()| run(ADD, "-DSTEP=1").unwrap()), [(true, 1); 2]);
    });
}

#[test]
fn large_numbers_of_processes_share_a_folder_as_threads_start_them() {
    const ONE_OF_MANY: &str = "CLTENSOR_TEST_ONE_OF_MANY";
    let body = || {
        assert_eq!(run(ADD, "-DSTEP=1").unwrap().1, 1);
        assert_eq!(run(ADD, "-DSTEP=1").unwrap(), (false, 1));
    };
    if env::var_os(ONE_OF_MANY).is_some() {
        return Isolated::test().passes(body);
    }
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("cache");
    thread::scope(|scope| {
        for _ in 0..20 {
            let process = Isolated::test().env(ONE_OF_MANY, "1").env("CLTENSOR_CACHE", &folder);
            scope.spawn(move || process.passes(body));
        }
    });
    assert_eq!(entries(&folder).len(), 1);
}

mod strict {
    use super::*;

    #[test]
    #[ignore = "needs the strict layer"]
    fn an_update_of_the_platform_alone_is_a_miss() {
        const EXPECTED: &str = "CLTENSOR_TEST_EXPECTED";
        let body = || {
            let is_miss = env::var(EXPECTED).unwrap() == "miss";
            assert_eq!(run(ADD, "-DSTEP=1").unwrap(), (is_miss, 1));
        };
        if env::var_os(EXPECTED).is_some() {
            return Isolated::test().passes(body);
        }
        let parent = tempfile::tempdir().unwrap();
        for (switch, expected) in [("", "miss"), ("", "hit"), ("updated-platform", "miss")] {
            let process = Isolated::test().under_layer(switch).env(EXPECTED, expected);
            process.env("CLTENSOR_CACHE", parent.path().join("cache")).passes(body);
        }
    }

    /// Fails each call of a build in turn, first with an empty cache and then with a full one.
    #[test]
    #[ignore = "needs the strict layer"]
    fn a_failed_call_is_a_miss_or_an_error() {
        with_cache(Isolated::test().under_layer(""), |folder| {
            let (scheduler, layer) = (other_context(), Layer::connect());
            add_once(&Program::build_on(&scheduler, ADD, "-DSTEP=1")?)?;
            for is_full in [false, true] {
                for index in 0.. {
                    if !is_full {
                        fs::remove_dir_all(folder).unwrap();
                    }
                    layer.arm(Fault::Call(index));
                    let built = Program::build_on(&scheduler, ADD, "-DSTEP=1");
                    let failed = layer.failed_call();
                    layer.arm(Fault::None);
                    match built {
                        Ok(program) => assert_eq!(add_once(&program)?, 1, "after {failed:?}"),
                        Err(error) => {
                            assert!(
                                !is_full && error.to_string().contains(failed.unwrap()),
                                "{error}"
                            );
                        }
                    }
                    if failed.is_none() {
                        assert!(index > 0);
                        break;
                    }
                }
            }
            Ok(())
        });
    }
}
