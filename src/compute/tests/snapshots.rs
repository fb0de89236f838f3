//! The C of everyday expressions, for a GPU and for a CPU, so that a lost vector load is seen.
//!
//! After a change to the compiler, run this with `UPDATE_EXPECT=1` and read the diff.

use expect_test::expect_file;
use half::f16;

use super::machines::planning_for;
use crate::compute::plan::hardware::Hardware;
use crate::compute::run::cache::Cache;
use crate::compute::{self, Border, Sum, parallel};
use crate::element::Element;
use crate::error::Result;
use crate::kinds::Tensor;
use crate::scheduler::Scheduler;

const SIDE: usize = 256;
const SHAPE: [usize; 2] = [SIDE; 2];

type Expression = fn(&Scheduler) -> Result<()>;

fn square<T: Element>(on: &Scheduler) -> Result<Tensor<T, 2>> {
    Tensor::new_on(on, SHAPE)
}

const EXPRESSIONS: [(&str, Expression); 19] = [
    ("scaled_sum", |on| {
        compute::update(&mut square::<f32>(on)?, &square::<f32>(on)?, |a, i, b| 2.0 * a + b.at(i))
    }),
    ("window", |on| {
        let a = Tensor::<f32, 2>::new_on(on, [SIDE + 4; 2])?;
        compute::assign(&mut square(on)?, &a.sub_tensor([1, 1], SHAPE)?, |i, a| a.at(i))
    }),
    ("saturating_add", |on| {
        let b = square::<u8>(on)?;
        compute::update(&mut square::<u8>(on)?, &b, |a, i, b| a.saturating_add(b.at(i)))
    }),
    ("transpose", |on| {
        compute::assign(&mut square(on)?, &square::<f32>(on)?, |[y, x], a| a.at([x, y]))
    }),
    ("to_halves", |on| {
        compute::assign(&mut square::<f16>(on)?, &square::<f32>(on)?, |i, a| a.at(i).cast())
    }),
    ("from_halves", |on| {
        compute::assign(&mut square::<f32>(on)?, &square::<f16>(on)?, |i, a| a.at(i).cast())
    }),
    ("green_channel", |on| {
        compute::assign(&mut square(on)?, &square::<[u8; 4]>(on)?, |i, a| a.at(i).channels()[1])
    }),
    ("row_bias", |on| {
        let bias = Tensor::<f32, 1>::new_on(on, [SIDE])?;
        compute::update(&mut square::<f32>(on)?, &bias, |a, [y, _], bias| a + bias.at([y]))
    }),
    ("lookup", |on| {
        let table = Tensor::<f32, 1>::new_on(on, [256])?;
        compute::assign(&mut square(on)?, (&square::<u8>(on)?, &table), |i, (a, table)| {
            table.at([a.at(i).cast()])
        })
    }),
    ("gradient", |on| {
        compute::assign(&mut square(on)?, &square::<f32>(on)?, |[y, x], a| {
            a.border(Border::Replicate).at([y + 1, x]) - a.at([y, x])
        })
    }),
    ("reflected_gather", |on| {
        compute::update(&mut square::<i32>(on)?, &square::<i32>(on)?, |x, [y, _], a| {
            a.border(Border::Reflect).at([y, x.cast()])
        })
    }),
    ("row_sums", |on| {
        let mut sums = Tensor::<f32, 1>::new_on(on, [SIDE])?;
        compute::reduce(&mut sums, Sum, [SIDE], &square::<f32>(on)?, |[y], [x], a| a.at([y, x]))
    }),
    ("column_sums", |on| {
        let mut sums = Tensor::<f32, 1>::new_on(on, [SIDE])?;
        compute::reduce(&mut sums, Sum, [SIDE], &square::<f32>(on)?, |[x], [y], a| a.at([y, x]))
    }),
    ("less_the_peak", |on| {
        compute::assign(&mut square(on)?, &square::<f32>(on)?, |[y, x], a| {
            a.at([y, x]) - parallel::max([SIDE], |[k]| a.at([y, k]))
        })
    }),
    ("product", |on| {
        let mut product = Tensor::new_on(on, [32, 32])?;
        compute::assign(&mut product, &square::<f32>(on)?, |[y, x], a| {
            parallel::dot([16], |[k]| (a.at([y, k]), a.at([k, x])))
        })
    }),
    ("times_vector", |on| {
        let vector = Tensor::<f32, 1>::new_on(on, [SIDE])?;
        let inputs = (&square::<f32>(on)?, &vector);
        let product = compute::tensor([SIDE], inputs, |[y], (a, vector)| {
            parallel::dot([SIDE], |[k]| (a.at([y, k]), vector.at([k])))
        });
        product.map(drop)
    }),
    ("histogram", |on| {
        let mut bins = Tensor::<u32, 1>::new_on(on, [256])?;
        compute::accumulate(&mut bins, SHAPE, &square::<u8>(on)?, |i, a| {
            ([a.at(i).cast()], 1.into())
        })
    }),
    ("scan_of_rows", |on| {
        compute::scan(&mut square(on)?, Sum, 1, &square::<i32>(on)?, |i, a| a.at(i))
    }),
    ("scan_of_columns", |on| {
        compute::scan(&mut square(on)?, Sum, 0, &square::<i32>(on)?, |i, a| a.at(i))
    }),
];

/// Removes the line number from a kernel's name, since any edit above the call would change it.
fn without_line_number(source: &str) -> String {
    let (before, after) = source.split_once("call_snapshots_").expect("the kernel has a name");
    format!("{before}call{}", after.trim_start_matches(|digit: char| digit.is_ascii_digit()))
}

#[test]
fn the_large_set_of_everyday_expressions_has_the_c_of_its_snapshots() -> Result<()> {
    // Every full-profile device can run these plans.
    let kinds = [("gpu", Hardware::gpu(1).with_group_at_most(64)), ("cpu", Hardware::cpu(1))];
    for (kind, hardware) in kinds {
        for (name, expression) in EXPRESSIONS {
            let scheduler =
                planning_for(Hardware { small_work: 0.0, local_bytes: 16 << 10, ..hardware })?;
            expression(&scheduler)?;
            let sources = Cache::of(scheduler.context())?.kernels();
            let mut sources: Vec<_> =
                sources.iter().map(|(text, _)| without_line_number(text)).collect();
            sources.sort();
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots");
            expect_file![format!("{folder}/{name}.{kind}.cl")].assert_eq(&sources.join("\n"));
        }
    }
    Ok(())
}
