//! The table and the JSON.

use cltensor::Scheduler;
use serde_json::{Value, json};

use crate::trial::{Party, Time};

pub struct Row {
    pub name: String,
    pub side: usize,
    pub times: Vec<Time>,
}

fn bytes(side: usize) -> usize {
    side * side * size_of::<f32>()
}

pub fn size(side: usize) -> String {
    match bytes(side) >> 10 {
        kib @ ..1024 => format!("{kib} KiB"),
        kib => format!("{} MiB", kib >> 10),
    }
}

fn micros(time: &Time) -> f64 {
    time.median.as_secs_f64() * 1e6
}

/// About three significant digits.
fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0].iter().filter(|bound| value < **bound).count();
    format!("{value:.decimals$}")
}

pub struct Report {
    /// `None` for the table, which is printed as it grows.
    json: Option<Value>,
}

impl Report {
    pub fn new(scheduler: &Scheduler, as_json: bool) -> Self {
        let (device, path) =
            (scheduler.device().to_string(), scheduler.transfer_path().to_string());
        if as_json {
            return Self { json: Some(json!({ "device": device, "path": path, "rows": [] })) };
        }
        println!("{device}, {path} transfers. Medians.\n");
        print_line(["operation", "size", "µs", "÷ floor", "ACL ÷", "ocl ÷", "the floor"]);
        print_line(["---", "--:", "--:", "--:", "--:", "--:", "---"]);
        Self { json: None }
    }

    pub fn add(&mut self, Row { name, side, times }: Row) {
        if let Some(rows) = self.json.as_mut().and_then(|json| json["rows"].as_array_mut()) {
            let way = |time: &Time| {
                let party = format!("{:?}", time.party).to_lowercase();
                json!({ "party": party, "way": time.way, "microseconds": micros(time) })
            };
            let ways: Vec<_> = times.iter().map(way).collect();
            return rows.push(json!({ "operation": name, "bytes": bytes(side), "ways": ways }));
        }
        let best = |parties: &[Party]| {
            times.iter().filter(|time| parties.contains(&time.party)).min_by_key(|time| time.median)
        };
        let ours = micros(best(&[Party::Cltensor]).expect("every row times cltensor"));
        let floor = best(&[Party::Raw, Party::Acl]).expect("every row has a floor");
        let peer = |party| best(&[party]).map_or("".into(), |time| rounded(micros(time) / ours));
        print_line([
            &name,
            &size(side),
            &rounded(ours),
            &rounded(ours / micros(floor)),
            &peer(Party::Acl),
            &peer(Party::Ocl),
            floor.way,
        ]);
    }

    pub fn finish(self) {
        if let Some(json) = self.json {
            println!("{json}");
        }
    }
}

fn print_line([name, size, time, floor, acl, ocl, way]: [&str; 7]) {
    println!("| {name:34} | {size:>7} | {time:>6} | {floor:>7} | {acl:>6} | {ocl:>6} | {way} |");
}
