//! The option `--tune`.

use std::time::Duration;

use anyhow::Result;
use cltensor::Scheduler;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};

#[derive(clap::Args)]
pub struct Tuning {
    /// First spend this long on finding faster kernels for this device. 0 uses those found before
    #[arg(long, value_name = "SECONDS")]
    tune: Option<u32>,
}

impl Tuning {
    /// Tunes the calls that `rehearsal` makes, if the option asks for that.
    pub fn run(&self, rehearsal: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(seconds) = self.tune else { return Ok(()) };
        let mut bar = None;
        let outcome = Scheduler::get()?.tune(Duration::from_secs(seconds.into()), || {
            if seconds > 0 {
                rehearsal()?;
                bar = Some(clock_bar(seconds)?);
            }
            Ok(())
        });
        bar.inspect(|bar| bar.finish_and_clear());
        outcome?
    }
}

/// A bar on the standard error that fills by itself in so many seconds.
fn clock_bar(seconds: u32) -> Result<ProgressBar> {
    const WIDTH: usize = 40;
    let draw = move |state: &ProgressState, line: &mut dyn std::fmt::Write| {
        let share = (state.elapsed().as_secs_f64() / f64::from(seconds)).min(1.0);
        let _ = write!(line, "{:░<WIDTH$}", "█".repeat((share * WIDTH as f64) as usize));
    };
    let style = ProgressStyle::with_template("Tuning {clock} {elapsed}")?.with_key("clock", draw);
    let bar = ProgressBar::new_spinner().with_style(style);
    bar.enable_steady_tick(Duration::from_millis(200));
    Ok(bar)
}
