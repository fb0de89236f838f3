//! The sizes and the queue of a launch.

use crate::layout::Axes;
use crate::scheduler::Scheduler;

/// How many work-items a launch has, how they are grouped, and which queue it goes to.
///
/// Shapes are outermost first: the last axis is OpenCL's dimension 0, and the one before it
/// dimension 1. All further axes are multiplied into dimension 2. A shape converts into a `Launch`.
///
/// ```
/// use cltensor::{Launch, Scheduler};
///
/// let second = Scheduler::get()?.new_queue()?;
/// let launch = Launch::new([480, 640]).work_group([8, 32]).on(&second);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Launch {
    shape: Axes,
    work_group: Option<Axes>,
    pub(super) scheduler: Option<Scheduler>,
    pub(super) timed: bool,
}

/// What a kernel allows of its work-groups on one device.
#[derive(Debug)]
pub(super) struct GroupLimits {
    pub(super) max_size: usize,
    /// Its `reqd_work_group_size`, in OpenCL's order.
    pub(super) required: Option<[usize; 3]>,
}

/// Sizes in OpenCL's order.
pub(super) struct Grid {
    pub(super) global: [usize; 3],
    pub(super) local: Option<[usize; 3]>,
    pub(super) rank: usize,
}

impl Launch {
    /// One work-item for each index of `shape`, on the program's queue. An extent of 0 runs none.
    pub fn new<const N: usize>(shape: [usize; N]) -> Self {
        Self { shape: Axes::new(shape), work_group: None, scheduler: None, timed: false }
    }

    /// Sets the shape of a work-group, which must divide the launch's. With fewer axes, they are
    /// the innermost. Unless set, it is the kernel's `reqd_work_group_size`, or the driver's choice.
    pub fn work_group<const N: usize>(self, shape: [usize; N]) -> Self {
        Self { work_group: Some(Axes::new(shape)), ..self }
    }

    /// Sets the queue, which must be of the program's context.
    pub fn on(self, scheduler: &Scheduler) -> Self {
        Self { scheduler: Some(scheduler.clone()), ..self }
    }

    /// Has the device time the kernel, for [`Event::duration`](crate::Event::duration). The launch
    /// then waits for its queue and for the kernel.
    ///
    /// Timing is not always on because it would add 8 µs to every command on NVIDIA's driver.
    pub fn timed(self) -> Self {
        Self { timed: true, ..self }
    }

    /// The sizes to give the driver, or why there are none.
    #[inline]
    pub(super) fn grid(&self, limits: &GroupLimits) -> Result<Grid, String> {
        let shape = self.shape;
        let global = dimensions(&shape)
            .ok_or_else(|| format!("shape {shape:?} has more than usize::MAX work-items"))?;
        let rank = shape.len().min(3);
        let group = match (self.work_group, limits.required) {
            (None, None) => return Ok(Grid { global, local: None, rank }),
            (Some(group), _) => group,
            (None, Some(required)) => outermost_first(required),
        };
        let local = dimensions(&group)
            .filter(|local| (1..=limits.max_size).contains(&local.iter().product()));
        let local = local.ok_or_else(|| {
            format!(
                "a work-group has 1 to {} work-items, but {group:?} was asked for",
                limits.max_size
            )
        })?;
        if let Some(required) = limits.required.filter(|required| *required != local) {
            return Err(format!(
                "it requires a work-group of {:?}, but {group:?} was asked for",
                outermost_first(required)
            ));
        }
        if !global.iter().zip(local).all(|(global, local)| global.is_multiple_of(local)) {
            return Err(format!(
                "work-group {group:?} does not divide shape {shape:?}; round the shape up, and test the indices in the kernel"
            ));
        }
        Ok(Grid { global, local: Some(local), rank })
    }
}

/// `None` if the work-items cannot be counted.
#[inline]
fn dimensions(shape: &[usize]) -> Option<[usize; 3]> {
    shape.iter().try_fold(1usize, |count, &extent| count.checked_mul(extent.max(1)))?;
    let mut axes = shape.iter().rev().copied();
    Some([axes.next().unwrap_or(1), axes.next().unwrap_or(1), axes.product()])
}

fn outermost_first([x, y, z]: [usize; 3]) -> Axes {
    let unused = [z, y].iter().take_while(|&&extent| extent == 1).count();
    Axes::from_slice(&[z, y, x][unused..])
}

impl<const N: usize> From<[usize; N]> for Launch {
    fn from(shape: [usize; N]) -> Self {
        Self::new(shape)
    }
}
