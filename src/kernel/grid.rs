//! The sizes and the queue of a launch.

use crate::build::KernelInterface;
use crate::error::problem::LaunchProblem;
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
    origin: Option<Axes>,
    work_group: Option<Axes>,
    rounds_up: bool,
    pub(super) scheduler: Option<Scheduler>,
    pub(super) timed: bool,
}

/// A launch's NDRange as `clEnqueueNDRangeKernel` takes it, with dimension 0 first.
pub(super) struct Grid {
    pub(super) offset: Option<[usize; 3]>,
    pub(super) global: [usize; 3],
    pub(super) local: Option<[usize; 3]>,
    pub(super) rank: usize,
}

impl Launch {
    /// One work-item for each index of `shape`, on the program's queue. An extent of 0 runs none.
    pub fn new<const N: usize>(shape: [usize; N]) -> Self {
        Self {
            shape: Axes::new(shape),
            origin: None,
            work_group: None,
            rounds_up: false,
            scheduler: None,
            timed: false,
        }
    }

    /// Sets the shape of a work-group, which must divide the launch's shape. If it has fewer axes
    /// than the launch, they are the innermost. The default is the kernel's `reqd_work_group_size`,
    /// or else the driver's choice.
    pub fn work_group<const N: usize>(self, shape: [usize; N]) -> Self {
        Self { work_group: Some(Axes::new(shape)), ..self }
    }

    /// Grows the shape to whole work-groups, so the kernel must test its indices. It changes
    /// nothing if the work-group is the driver's choice.
    ///
    /// ```
    /// // 1088 rows of work-items.
    /// let launch = cltensor::Launch::new([1080, 1920]).work_group([16, 16]).round_up();
    /// ```
    pub fn round_up(self) -> Self {
        Self { rounds_up: true, ..self }
    }

    /// Sets the first work-item's global ids, outermost first. If `origin` has fewer axes than the
    /// launch's shape, they are the innermost. It may have at most three, as OpenCL does.
    ///
    /// ```
    /// // Ids 2 to 5.
    /// let launch = cltensor::Launch::new([4]).offset([2]);
    /// ```
    pub fn offset<const N: usize>(self, origin: [usize; N]) -> Self {
        Self { origin: Some(Axes::new(origin)), ..self }
    }

    /// Sets the queue, which must be of the program's context.
    pub fn on(self, scheduler: &Scheduler) -> Self {
        Self { scheduler: Some(scheduler.clone()), ..self }
    }

    /// Has the device time the kernel, for [`Event::duration`](crate::Event::duration). The launch
    /// then waits for its queue and for the kernel.
    ///
    /// To time launches with no wait, use [`Scheduler::new_profiling_queue`].
    pub fn timed(self) -> Self {
        Self { timed: true, ..self }
    }

    /// Checks the launch against `kernel`'s limits, and returns the NDRange to give the driver.
    #[inline]
    pub(super) fn grid(&self, kernel: &KernelInterface) -> Result<Grid, (LaunchProblem, String)> {
        let shape = self.shape;
        let too_many = || {
            let reason = format!("shape {shape:?} has more than usize::MAX work-items");
            (LaunchProblem::TooManyWorkItems, reason)
        };
        count(&shape).ok_or_else(too_many)?;
        let (mut global, rank) = (dimensions(&shape), shape.len().min(3));
        let group = self.work_group.or_else(|| kernel.required_work_group.map(outermost_first));
        if let Some(group) = group {
            let refusal = |reason| (LaunchProblem::WorkGroup, reason);
            check_work_group(group, kernel).map_err(refusal)?;
            let whole = in_whole_groups(global, dimensions(&group));
            if self.rounds_up {
                global = whole.filter(|whole| count(whole).is_some()).ok_or_else(too_many)?;
            } else if whole != Some(global) {
                return Err(refusal(format!(
                    "work-group {group:?} does not divide shape {shape:?}; round the shape up with \
                     `round_up()`, and test the indices in the kernel"
                )));
            }
        }
        let offset = self.origin.map(|origin| offset(origin, global, rank)).transpose();
        let offset = offset.map_err(|reason| (LaunchProblem::Offset, reason))?;
        // Rounding up may have grown a dimension that the shape lacks.
        let rank = rank.max(global.iter().rposition(|&size| size > 1).map_or(0, |last| last + 1));
        Ok(Grid { offset, global, local: group.map(|group| dimensions(&group)), rank })
    }
}

#[inline]
fn in_whole_groups(global: [usize; 3], local: [usize; 3]) -> Option<[usize; 3]> {
    let [x, y, z] = [0, 1, 2].map(|index| global[index].checked_next_multiple_of(local[index]));
    Some([x?, y?, z?])
}

/// Converts `origin` to a global work offset, with dimension 0 first. Fails if it has too many
/// axes, or if a global id would overflow.
fn offset(origin: Axes, global: [usize; 3], rank: usize) -> Result<[usize; 3], String> {
    if origin.len() > rank {
        return Err(format!(
            "offset {origin:?} has more axes than the launch's {rank} dimension(s)"
        ));
    }
    let mut offset = [0; 3];
    offset.iter_mut().zip(origin.iter().rev()).for_each(|(offset, origin)| *offset = *origin);
    if offset.iter().zip(global).any(|(offset, size)| offset.checked_add(size).is_none()) {
        return Err(format!("from offset {origin:?} the ids pass usize::MAX"));
    }
    Ok(offset)
}

#[inline]
fn check_work_group(group: Axes, kernel: &KernelInterface) -> Result<(), String> {
    let (local, max) = (dimensions(&group), kernel.max_work_group_size);
    if !count(&group).is_some_and(|count| (1..=max).contains(&count)) {
        return Err(format!("a work-group has 1 to {max} work-items, but {group:?} was asked for"));
    }
    if let Some(required) = kernel.required_work_group.filter(|required| *required != local) {
        let required = outermost_first(required);
        return Err(format!(
            "it requires a work-group of {required:?}, but {group:?} was asked for"
        ));
    }
    Ok(())
}

/// The number of work-items in a shape, or `None` if that overflows a `usize`.
#[inline]
fn count(shape: &[usize]) -> Option<usize> {
    let product = shape.iter().try_fold(1usize, |count, &extent| count.checked_mul(extent));
    product.or_else(|| shape.contains(&0).then_some(0))
}

/// Converts a shape to OpenCL's three dimensions, innermost first, multiplying all outer axes into
/// the last. That product becomes 0 if it overflows, which in a valid launch only an empty shape's
/// can.
#[inline]
fn dimensions(shape: &[usize]) -> [usize; 3] {
    match *shape {
        [] => [1; 3],
        [x] => [x, 1, 1],
        [ref outer @ .., y, x] => [x, y, count(outer).unwrap_or(0)],
    }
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
