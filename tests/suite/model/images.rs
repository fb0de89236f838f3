//! Random programs must do to an image what they do to a plain byte array.

use std::mem;

use bytemuck::{cast_slice, cast_slice_mut};
use cltensor::{Arg, ClImage, Launch, Program, Result, Tensor, TransferPath};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::array::{LIMIT, UNSPECIFIED, assert_matches};
use super::plan::{End, Margins, NUM_QUEUES, end, margins, own_queue};
use super::run::Rig;
use super::subject::info;

/// Every device with images has this format.
type Pixel = [u8; 4];

#[derive(Clone, Debug)]
enum Step {
    /// Replaces the image by a new one.
    New {
        queue: usize,
    },
    Map(End),
    MapOverwrite(End),
    /// The guard lives through a copy.
    MapRead(End, Other),
    Fill(u8),
    CopyFromSlice,
    ToVec,
    CopyFrom(Other),
    CopyTo(Other),
    /// A kernel copies it to a new tensor.
    Gather {
        queue: usize,
    },
    /// A kernel sets it from a new tensor. Only an extension lets it write three axes.
    Scatter {
        queue: usize,
    },
}

/// A new tensor of the image's shape.
#[derive(Clone, Copy, Debug)]
struct Other {
    queue: usize,
    margins: Margins,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let other = || (0..NUM_QUEUES, margins()).prop_map(|(queue, margins)| Other { queue, margins });
    let step = prop_oneof![
        1 => own_queue().prop_map(|queue| Step::New { queue }),
        2 => end().prop_map(Step::Map),
        1 => end().prop_map(Step::MapOverwrite),
        2 => (end(), other()).prop_map(|(end, other)| Step::MapRead(end, other)),
        2 => prop_oneof![Just(0), 0..LIMIT].prop_map(Step::Fill),
        1 => Just(Step::CopyFromSlice),
        1 => Just(Step::ToVec),
        4 => other().prop_map(Step::CopyFrom),
        4 => other().prop_map(Step::CopyTo),
        3 => own_queue().prop_map(|queue| Step::Gather { queue }),
        3 => own_queue().prop_map(|queue| Step::Scatter { queue }),
    ];
    vec(step, 1..12)
}

/// The array, and the copies that are compared only at the end, so that their commands stay queued.
struct Model<'a, const N: usize> {
    rig: &'a Rig,
    program: &'a Program,
    bytes: Vec<u8>,
    copies: Vec<(Tensor<Pixel, N>, Vec<u8>)>,
    random: fastrand::Rng,
}

impl<const N: usize> Model<'_, N> {
    fn step(&mut self, image: &mut ClImage<Pixel, N>, step: &Step) -> Result<()> {
        match *step {
            Step::New { queue } => {
                self.bytes.fill(0);
                *image = ClImage::new_on(self.rig.queue(queue), image.shape())?;
            }
            Step::Map(end) | Step::MapOverwrite(end) => {
                let keeps = matches!(step, Step::Map(_));
                let mut guard = if keeps { image.map() } else { image.map_overwrite() }?;
                let seen = cast_slice_mut(guard.as_mut_slice().unwrap());
                if keeps {
                    assert_matches(seen, &self.bytes);
                }
                seen.copy_from_slice(cast_slice(self.write_fresh()));
                if end == End::Forget {
                    self.bytes.fill(UNSPECIFIED);
                }
                finish(guard, end, |guard| guard.unmap())?;
            }
            Step::MapRead(end, other) => {
                let guard = image.map_read()?;
                self.copy_to(image, other)?;
                assert_matches(cast_slice(guard.as_slice().unwrap()), &self.bytes);
                finish(guard, end, |guard| guard.unmap())?;
            }
            Step::Fill(value) => {
                let pixel = [value, value / 2, value / 3, 0];
                cast_slice_mut(&mut self.bytes).fill(pixel);
                image.fill(pixel)?;
            }
            Step::CopyFromSlice => image.copy_from_slice(self.write_fresh())?,
            Step::ToVec => assert_matches(cast_slice(&image.to_vec()?), &self.bytes),
            Step::CopyFrom(Other { queue, margins }) => {
                let (on, info) = (self.rig.queue(queue), info(image.shape(), margins));
                image.copy_from(&Tensor::from_slice_on(on, info, self.write_fresh())?)?;
            }
            Step::CopyTo(other) => self.copy_to(image, other)?,
            // No kernel takes an empty image.
            Step::Gather { .. } | Step::Scatter { .. } if self.bytes.is_empty() => {}
            Step::Gather { queue } => {
                let mut copy = Tensor::new_on(image.scheduler(), image.shape())?;
                self.launch("gather", queue, vec![Arg::new(&*image), Arg::new(&mut copy)])?;
                self.copies.push((copy, self.bytes.clone()));
            }
            Step::Scatter { .. } if N == 3 => {}
            Step::Scatter { queue } => {
                let source =
                    Tensor::from_slice_on(image.scheduler(), image.shape(), self.write_fresh())?;
                self.launch("scatter", queue, vec![Arg::new(image), Arg::new(&source)])?;
            }
        }
        Ok(())
    }

    fn launch(&self, name: &str, queue: usize, arguments: Vec<Arg<'_>>) -> Result<()> {
        let kernel = self.program.kernel(&format!("{name}{N}"))?;
        let pixels = self.bytes.len() / size_of::<Pixel>();
        let launch = Launch::new([pixels]).work_group([1]).on(self.rig.queue(queue));
        // SAFETY: each work-item touches one pixel of each argument, and no two the same.
        unsafe { kernel.launch(launch, arguments) }.map(drop)
    }

    fn copy_to(&mut self, image: &ClImage<Pixel, N>, other: Other) -> Result<()> {
        let mut copy =
            Tensor::new_on(self.rig.queue(other.queue), info(image.shape(), other.margins))?;
        image.copy_to(&mut copy)?;
        self.copies.push((copy, self.bytes.clone()));
        Ok(())
    }

    fn write_fresh(&mut self) -> &[Pixel] {
        self.bytes.fill_with(|| self.random.u8(..LIMIT));
        cast_slice(&self.bytes)
    }
}

fn finish<G>(guard: G, end: End, unmap: impl FnOnce(G) -> Result<()>) -> Result<()> {
    match end {
        End::Drop => drop(guard),
        End::Unmap => unmap(guard)?,
        End::Forget => mem::forget(guard),
    }
    Ok(())
}

fn check<const N: usize>(rig: &Rig, program: &Program) {
    let shapes = prop::array::uniform::<_, N>(prop_oneof![1 => 0..=1usize, 9 => 2..=9usize]);
    let outcome = TestRunner::new(super::config(24)).run(&(shapes, steps()), |(shape, steps)| {
        let mut image = ClImage::new_on(rig.queue(0), shape)?;
        let bytes = vec![0; shape.iter().product::<usize>() * size_of::<Pixel>()];
        let mut model =
            Model { rig, program, bytes, copies: Vec::new(), random: fastrand::Rng::with_seed(1) };
        steps.iter().chain([&Step::ToVec]).try_for_each(|step| model.step(&mut image, step))?;
        drop(image);
        for (copy, expected) in model.copies {
            assert_matches(cast_slice(&copy.to_vec()?), &expected);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("at rank {N}: {error}"));
}

fn check_each_rank(path: TransferPath) {
    let rig = Rig::new(path).unwrap();
    let program = Program::build_on(rig.queue(0), include_str!("images.cl"), "").unwrap();
    [check::<1>, check::<2>, check::<3>].iter().for_each(|check| check(&rig, &program));
}

#[test]
fn in_place() {
    check_each_rank(TransferPath::InPlace);
}

#[test]
fn staged() {
    check_each_rank(TransferPath::Staged);
}
