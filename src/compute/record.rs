//! The thread's recorder. Operators have nowhere to take it as an argument.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::LazyLock;

use super::recorder::{Recorder, Recording, Setting};
use crate::error::{Error, Result};
use crate::scheduler::switch;

/// Whether `CLTENSOR_CHECK_OVERFLOW` is set. It is read once, as every call would otherwise pay for
/// it.
static CHECKS_OVERFLOW: LazyLock<Result<bool>> =
    LazyLock::new(|| switch("CLTENSOR_CHECK_OVERFLOW"));

thread_local! {
    /// The recorder of the closure that is running. It has no destructor, so it can be used while
    /// the thread ends, and `record` always empties it.
    static CURRENT: RefCell<ManuallyDrop<Option<Box<Recorder>>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
    /// The recorder of the last call, whose lists the next call fills without allocating.
    static SPARE: Cell<Option<Box<Recorder>>> = const { Cell::new(None) };
}

/// Runs `closure`, and gives `consume` the recording of its operations with its result. If they
/// caused an error, returns the first instead. `closure` may return `None` only after such an error.
#[inline]
pub(super) fn record<T, R>(
    setting: Setting,
    closure: impl FnOnce() -> Option<T>,
    consume: impl FnOnce(&mut Recording, T) -> Result<R>,
) -> Result<R> {
    /// Puts the outer recorder back, since a closure may make a call of its own, or panic.
    struct RestoreOnDrop(Option<Box<Recorder>>);

    impl Drop for RestoreOnDrop {
        #[inline]
        fn drop(&mut self) {
            install(self.0.take());
        }
    }

    let outer = RestoreOnDrop(install(Some(begin(setting)?)));
    let result = closure();
    let mut recorder = install(None).expect("inner calls have put it back");
    drop(outer);
    recorder.end()?;
    let outcome = consume(&mut recorder.recording, result.expect("nothing went wrong"));
    keep_as_spare(recorder);
    outcome
}

fn begin(setting: Setting) -> Result<Box<Recorder>> {
    let mut recorder = match SPARE.try_with(Cell::take) {
        Ok(Some(spare)) => spare,
        _ => Box::new(Recorder::new(*CHECKS_OVERFLOW.as_ref().map_err(Error::clone)?)),
    };
    recorder.begin(setting);
    Ok(recorder)
}

fn keep_as_spare(recorder: Box<Recorder>) {
    if !recorder.is_large() {
        // A thread that is ending has no later call to keep it for.
        let _ = SPARE.try_with(|spare| spare.set(Some(recorder)));
    }
}

fn install(recorder: Option<Box<Recorder>>) -> Option<Box<Recorder>> {
    CURRENT.with_borrow_mut(|current| std::mem::replace(&mut **current, recorder))
}

/// Calls `add` with the thread's recorder. `None` if nothing is being recorded, or the recording
/// has already failed. `add` must not run a user's code.
#[inline]
pub(super) fn with_recorder<R>(add: impl FnOnce(&mut Recorder) -> Option<R>) -> Option<R> {
    // `try_with` cannot fail here. Unlike `with`, it is inlined, which halves the cost of an operator.
    let added = CURRENT.try_with(|current| {
        current.borrow_mut().as_deref_mut().filter(|recorder| !recorder.has_failed()).and_then(add)
    });
    added.ok()?
}

/// Records what `closure` does with no tests for overflow, because its arithmetic is meant to wrap.
pub(super) fn wrapping<R>(closure: impl FnOnce() -> R) -> R {
    let before = with_recorder(|recorder| Some(recorder.graph().checks.len()));
    let result = closure();
    with_recorder(|recorder| before.map(|length| recorder.graph().checks.truncate(length)));
    result
}
