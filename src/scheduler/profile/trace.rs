//! A profile in Chrome's trace format.

use std::io::{self, Write};

use nanoserde::SerJson;

use super::report::Profile;

/// A "complete event" of Chrome's trace format, with its times in microseconds.
#[derive(SerJson)]
struct TraceEvent {
    name: String,
    ph: String,
    ts: f64,
    dur: f64,
    pid: u64,
    tid: u64,
}

impl Profile {
    /// Writes every command as Chrome's trace JSON, with a track for each queue.
    /// [Perfetto](https://ui.perfetto.dev) opens the file.
    pub fn write_trace(&self, mut writer: impl Write) -> io::Result<()> {
        let origin = self.spans.iter().map(|span| span.nanoseconds.start).min().unwrap_or(0);
        let microseconds = |nanoseconds: u64| nanoseconds as f64 / 1e3;
        let events = self.spans.iter().map(|span| TraceEvent {
            name: self.rows[span.row].name.clone(),
            ph: "X".into(),
            ts: microseconds(span.nanoseconds.start - origin),
            dur: microseconds(span.nanoseconds.end - span.nanoseconds.start),
            pid: 1,
            tid: span.queue + 1,
        });
        writeln!(writer, r#"{{"traceEvents":{}}}"#, Vec::from_iter(events).serialize_json())?;
        writer.flush()
    }
}
