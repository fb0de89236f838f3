//! The process's default scheduler.

use parking_lot::Mutex;

use super::device::Device;
use super::queue::Scheduler;
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};

static DEFAULT: Mutex<Option<Scheduler>> = Mutex::new(None);

impl Scheduler {
    /// The process's default scheduler. Unless one has been [set](Self::set_default), it is opened
    /// on first use, on [`Device::preferred`].
    pub fn get() -> Result<Self> {
        let mut default = DEFAULT.lock();
        match &*default {
            Some(scheduler) => Ok(scheduler.clone()),
            None => Ok(default.insert(Self::new(&Device::preferred()?)?).clone()),
        }
    }

    /// Makes `scheduler` the default, if none has been opened or its context has
    /// [failed](Self::failure). Objects stay on the scheduler that they were made on.
    ///
    /// Replacing a default that works is an error, since objects made before and after could not
    /// be used together.
    ///
    /// ```standalone_crate
    /// use cltensor::{Device, Scheduler, Tensor};
    ///
    /// let chosen = Scheduler::new(&Device::all()?[0])?;
    /// Scheduler::set_default(chosen.clone())?;
    /// assert_eq!(*Tensor::<u8, 1>::new([4])?.scheduler(), chosen);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn set_default(scheduler: Self) -> Result<()> {
        let mut default = DEFAULT.lock();
        if let Some(current) = &*default
            && *current != scheduler
            && current.failure().is_none()
        {
            return Err(Error::Unsupported {
                problem: SupportProblem::DefaultInUse,
                reason: format!(
                    "the default scheduler is already open, on {}; set it before its first use, \
                     or after its context has failed",
                    current.device()
                ),
            });
        }
        let replaced = default.replace(scheduler);
        // Dropping a scheduler waits for its queue, which must not hold up `get`.
        drop(default);
        drop(replaced);
        Ok(())
    }
}
