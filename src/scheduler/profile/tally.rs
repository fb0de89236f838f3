//! The totals of a profile, while commands are still being added to it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::activity::{Activity, Work};
use super::report::{Profile, ProfileRow, Span};

#[derive(Default)]
pub(super) struct Tally {
    /// The profile's rows, in the order in which they were first met.
    rows: Vec<ProfileRow>,
    row_by_name: BTreeMap<String, usize>,
    spans: Vec<Span>,
}

impl Tally {
    /// Counts a command, and gives the position of its row.
    pub fn count(&mut self, work: Work<'_>) -> usize {
        let position = self.position_of(work.activity);
        let row = &mut self.rows[position];
        row.count += usize::from(work.bytes.is_some());
        row.launches += usize::from(work.is_launch);
        row.bytes += work.bytes.unwrap_or(0) as u64;
        position
    }

    pub fn count_build(&mut self, activity: Activity<'_>) {
        let position = self.position_of(activity);
        self.rows[position].builds += 1;
    }

    pub fn add_span(&mut self, span: Span) {
        self.rows[span.row].time +=
            Duration::from_nanos(span.nanoseconds.end - span.nanoseconds.start);
        self.spans.push(span);
    }

    /// The finished profile, with the slowest row first.
    pub fn into_profile(self) -> Profile {
        let Self { mut rows, row_by_name, mut spans } = self;
        rows.sort_by_key(|row| Reverse(row.time));
        let mut new_positions = vec![0; rows.len()];
        for (position, row) in rows.iter().enumerate() {
            new_positions[row_by_name[&row.name]] = position;
        }
        spans.iter_mut().for_each(|span| span.row = new_positions[span.row]);
        Profile { rows, spans }
    }

    fn position_of(&mut self, activity: Activity<'_>) -> usize {
        *self.row_by_name.entry(activity.to_string()).or_insert_with_key(|name| {
            let (name, time) = (name.clone(), Duration::ZERO);
            self.rows.push(ProfileRow { name, count: 0, launches: 0, time, bytes: 0, builds: 0 });
            self.rows.len() - 1
        })
    }
}
