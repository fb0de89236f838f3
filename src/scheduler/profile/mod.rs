//! Recording the commands of a context with their times, and reporting them.

mod activity;
mod recorder;
mod report;
mod tally;
mod timing;
mod trace;

pub(crate) use activity::{Activity, Work};
pub(super) use recorder::Profiler;
pub use report::{Profile, ProfileRow};
