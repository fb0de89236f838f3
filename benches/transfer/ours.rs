//! cltensor's public API.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use cltensor::{Kernel, MappedMut, Program, Scheduler, Tensor};

use crate::job::Operation::*;
use crate::job::{FILLER, Job, Operation, SOURCE};
use crate::trial::{Party, Subject, Way};

struct Ours {
    array: Tensor<f32, 2>,
    source: Tensor<f32, 2>,
    stamp: Kernel,
    add: Kernel,
    scheduler: Scheduler,
}

impl Subject for Ours {
    fn stamp(&mut self) -> Result<()> {
        // SAFETY: there is one work-item for each element.
        unsafe { self.stamp.launch([self.array.num_elements()], (&mut self.array,)) }?;
        Ok(self.scheduler.finish()?)
    }

    fn contents(&mut self, _: Operation) -> Result<Vec<f32>> {
        Ok(self.array.to_vec()?)
    }
}

pub fn write(job: &mut Job, mut guard: MappedMut<'_, f32, 2>) -> cltensor::Result<()> {
    job.write(&mut guard, |guard, place| &mut guard[place]);
    guard.unmap()
}

fn run(ours: &mut Ours, job: &mut Job) -> cltensor::Result<()> {
    let Ours { array, source, add, scheduler, .. } = ours;
    match job.operation {
        Read => {
            let guard = array.map_read()?;
            job.read(|place| guard[place]);
            return guard.unmap();
        }
        Overwrite => return write(job, array.map_overwrite()?),
        Update => return write(job, array.map()?),
        Window | SmallWindow => {
            let (start, extent) = job.window();
            return write(job, array.sub_tensor_mut([start; 2], [extent; 2])?.map()?);
        }
        Create => return write(job, Tensor::new_on(scheduler, [job.side; 2])?.map()?),
        ToSlice => return array.copy_to_slice(&mut job.heap),
        FromSlice => array.copy_from_slice(&job.heap)?,
        Clear => array.clear()?,
        Fill => array.fill(FILLER)?,
        Replace => {
            *array = Tensor::new_on(scheduler, [job.side; 2])?;
            array.fill(FILLER)?;
        }
        Copy => array.copy_from(source)?,
        CopyOut => unreachable!("only an image is copied out"),
        Launch | Launches | CheckedLaunches => {
            for _ in 0..job.operation.launches() {
                // SAFETY: there is one work-item for each element.
                unsafe { add.launch([job.len()], (&mut *array, 1.0f32)) }?;
            }
        }
    }
    scheduler.finish()
}

pub fn ways(scheduler: &Scheduler, side: usize) -> Result<Vec<Way>> {
    let program = Program::build_on(scheduler, SOURCE, "")?;
    let mut ours = Ours {
        array: Tensor::new_on(scheduler, [side; 2])?,
        source: Tensor::new_on(scheduler, [side; 2])?,
        stamp: program.kernel("stamp")?,
        add: program.kernel("add")?,
        scheduler: scheduler.clone(),
    };
    ours.source.fill(FILLER)?;
    let (ours, name) = (Rc::new(RefCell::new(ours)), (Party::Cltensor, "cltensor"));
    Ok(vec![Way::new(&ours, name, &Operation::ON_BUFFERS, |ours, job| Ok(run(ours, job)?))])
}
