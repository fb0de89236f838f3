//! Loops over a guard, beside the same loops over slices of the guard's own memory.

use std::hint::black_box;

use anyhow::{Result, ensure};
use cltensor::{MappedMut, Padding, Tensor, TensorInfo};

use crate::trial::{Party, Time, interleave, timed};

type Guard<'a> = MappedMut<'a, u32, 2>;

/// A loop that adds one to every element.
pub struct Case {
    pub name: &'static str,
    padding: Padding,
    over_guard: fn(&mut Guard<'_>),
}

const PADDED: Padding = Padding::uniform(4);

pub const CASES: [Case; 6] = [
    Case { name: "for over rows_mut", padding: Padding::NONE, over_guard: rows },
    Case { name: "for over rows_mut, padded", padding: PADDED, over_guard: rows },
    Case { name: "for over iter_mut", padding: Padding::NONE, over_guard: elements },
    Case { name: "for over iter_mut, padded", padding: PADDED, over_guard: elements },
    Case { name: "iter_mut().for_each", padding: Padding::NONE, over_guard: for_each },
    Case { name: "iter_mut().for_each, padded", padding: PADDED, over_guard: for_each },
];

fn rows(guard: &mut Guard<'_>) {
    for row in guard.rows_mut() {
        for element in row {
            *element += 1;
        }
    }
}

fn elements(guard: &mut Guard<'_>) {
    for element in guard.iter_mut() {
        *element += 1;
    }
}

fn for_each(guard: &mut Guard<'_>) {
    guard.iter_mut().for_each(|element| *element += 1);
}

#[inline(never)]
fn over_slices(slices: &mut [&mut [u32]]) {
    for slice in slices {
        for element in slice.iter_mut() {
            *element += 1;
        }
    }
}

pub fn compare(case: &Case, side: usize) -> Result<Vec<Time>> {
    let mut tensor = Tensor::new(TensorInfo::new([side; 2]).with_padding(case.padding))?;
    let (mut guard, mut passes) = (tensor.map::<u32>()?, 0);
    let ways = [(Party::Cltensor, "cltensor"), (Party::Raw, "slices")];
    let times = interleave(&ways, |index, _| {
        passes += 1;
        let mut slices: Vec<_> = guard.rows_mut().collect();
        Ok(match index {
            0 => timed(|| (case.over_guard)(black_box(&mut guard))).1,
            _ => timed(|| over_slices(black_box(&mut slices))).1,
        })
    })?;
    ensure!(guard.iter().all(|element| *element == passes), "a loop missed elements");
    Ok(times)
}
