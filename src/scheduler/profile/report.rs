//! A finished profile, and its table.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

/// Where the device's time went, as [`Scheduler::profile`](crate::Scheduler::profile) recorded it.
///
/// `Display` gives a table, with the slowest row first.
#[derive(Clone)]
pub struct Profile {
    pub(super) rows: Vec<ProfileRow>,
    pub(super) spans: Vec<Span>,
}

/// The totals of one call of `compute`, one kernel in C, or one kind of fill or transfer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProfileRow {
    /// What the row is of, for people to read: a call's `file:line`, `kernel NAME`, `fill`, `copy`,
    /// `upload`, `download`, `map` or `unmap`. A later release may word it differently.
    pub name: String,
    /// How many times the call, kernel, fill or transfer was done.
    pub count: usize,
    /// How many kernels were launched for this row. One call may launch several.
    pub launches: usize,
    /// How long the row's commands ran, by the device's clock.
    pub time: Duration,
    /// The bytes that the row's commands read and wrote. A kernel is taken to touch each element of
    /// its objects once.
    pub bytes: u64,
    /// How many sources the driver compiled for this row. One from the program cache does not
    /// count.
    pub builds: usize,
}

/// When one command ran on the device, for a profile's timeline.
#[derive(Clone)]
pub(super) struct Span {
    /// The position of the command's row in the profile.
    pub(super) row: usize,
    pub(super) queue: u64,
    /// The command's start and end by the device's clock, whose zero means nothing.
    pub(super) nanoseconds: Range<u64>,
}

impl ProfileRow {
    /// [`bytes`](Self::bytes) divided by [`time`](Self::time), or 0 if no time was measured.
    pub fn bytes_per_second(&self) -> f64 {
        if self.time.is_zero() { 0.0 } else { self.bytes as f64 / self.time.as_secs_f64() }
    }
}

impl Profile {
    /// A row for each call, kernel, fill and transfer that ran or was built, with the slowest first.
    pub fn rows(&self) -> &[ProfileRow] {
        &self.rows
    }

    /// How many kernels were launched in all.
    pub fn launches(&self) -> usize {
        self.rows.iter().map(|row| row.launches).sum()
    }

    /// The time of all commands together, by the device's clock. The gaps between them are not in
    /// it.
    pub fn time(&self) -> Duration {
        self.rows.iter().map(|row| row.time).sum()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.time().as_secs_f64();
        writeln!(f, "        ms  share    count  launches      GB/s  builds  what")?;
        for row @ ProfileRow { name, count, launches, builds, .. } in self.rows() {
            let seconds = row.time.as_secs_f64();
            writeln!(
                f,
                "{:10.3} {:5.1}% {count:8} {launches:9} {:9.1} {builds:7}  {name}",
                seconds * 1e3,
                100.0 * seconds / total.max(f64::MIN_POSITIVE),
                row.bytes_per_second() / 1e9,
            )?;
        }
        write!(f, "{:10.3} {:25} {:17}  total", total * 1e3, self.launches(), "")
    }
}

/// Shows the rows, and not each command.
impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profile").field("rows", &self.rows()).finish_non_exhaustive()
    }
}
