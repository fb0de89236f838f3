//! An image of one `f32` channel: its maps, and its copies from and to a buffer.

use std::cell::RefCell;
use std::ptr::{null, null_mut};
use std::rc::Rc;
use std::slice;

use anyhow::Result;
use cltensor::{ClImage, Program, Scheduler, Tensor};
use ocl::ffi::*;

use crate::job::Operation::{self, *};
use crate::job::{FILLER, Job, SOURCE};
use crate::ours::write;
use crate::raw::{Buffer, Driver, Memory, Pinned, READ_WRITE, made, ok};
use crate::trial::{Party, Subject, Way};

pub const OPERATIONS: &[Operation] = &[Read, Overwrite, Update, Copy, CopyOut];
const MAPS: &[Operation] = &[Read, Overwrite, Update];

struct Ours {
    image: ClImage<f32, 2>,
    source: Tensor<f32, 2>,
    /// It brings the stamp to the image, and is then cleared to receive `CopyOut`.
    plain: Tensor<f32, 2>,
    stamp: cltensor::Kernel,
}

impl Subject for Ours {
    fn stamp(&mut self) -> Result<()> {
        // SAFETY: there is one work-item for each element.
        unsafe { self.stamp.launch([self.plain.num_elements()], (&mut self.plain,)) }?;
        self.image.copy_from(&self.plain)?;
        self.plain.clear()?;
        Ok(self.image.scheduler().finish()?)
    }

    fn contents(&mut self, operation: Operation) -> Result<Vec<f32>> {
        Ok(if operation == CopyOut { self.plain.to_vec() } else { self.image.to_vec() }?)
    }
}

impl Ours {
    fn new(scheduler: &Scheduler, side: usize) -> Result<Self> {
        let mut source = Tensor::new_on(scheduler, [side; 2])?;
        source.fill(FILLER)?;
        Ok(Self {
            image: ClImage::new_on(scheduler, [side; 2])?,
            source,
            plain: Tensor::new_on(scheduler, [side; 2])?,
            stamp: Program::build_on(scheduler, SOURCE, "")?.kernel("stamp")?,
        })
    }

    fn run(&mut self, job: &mut Job) -> Result<()> {
        match job.operation {
            Read => {
                let guard = self.image.map_read()?;
                job.read(|place| guard[place]);
                return Ok(guard.unmap()?);
            }
            Overwrite => return Ok(write(job, self.image.map_overwrite()?)?),
            Update => return Ok(write(job, self.image.map()?)?),
            Copy => self.image.copy_from(&self.source)?,
            _ => self.image.copy_to(&mut self.plain)?,
        }
        Ok(self.image.scheduler().finish()?)
    }
}

/// The same fields, in raw OpenCL.
struct Raw {
    image: cl_mem,
    extent: [usize; 3],
    source: Buffer,
    plain: Buffer,
    pinned: Pinned,
    driver: Rc<Driver>,
}

const ORIGIN: *const usize = [0; 3].as_ptr();

impl Subject for Raw {
    fn stamp(&mut self) -> Result<()> {
        let Driver { queue, stamp, .. } = &*self.driver;
        // SAFETY: there is one work-item for each element.
        unsafe { stamp.set(0, self.plain.mem).and_then(|()| queue.launch(stamp, self.plain.len)) }?;
        self.copy_from(&self.plain)?;
        queue.fill(&self.plain, &[0; 4])?;
        queue.finish()
    }

    fn contents(&mut self, operation: Operation) -> Result<Vec<f32>> {
        if operation == CopyOut {
            return self.driver.queue.read_all(&self.plain);
        }
        self.download().map(|pixels| pixels.to_vec())
    }
}

impl Raw {
    fn new(driver: &Rc<Driver>, side: usize) -> Result<Self> {
        let buffer = || Buffer::new(driver, Memory::Device, side * side);
        let (source, plain, pinned) = (buffer()?, buffer()?, Pinned::new(driver, side * side)?);
        driver.queue.fill(&source, &FILLER.to_ne_bytes())?;
        let format =
            cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_FLOAT };
        // SAFETY: zero suits every other field of the description, and there is no host pointer.
        let image = made(|status| unsafe {
            let description = cl_image_desc {
                image_type: CL_MEM_OBJECT_IMAGE2D,
                image_width: side,
                image_height: side,
                ..std::mem::zeroed()
            };
            clCreateImage(
                driver.context,
                CL_MEM_READ_WRITE,
                &format,
                &description,
                null_mut(),
                status,
            )
        })?;
        Ok(Self { image, extent: [side, side, 1], source, plain, pinned, driver: driver.clone() })
    }

    fn handles(&self) -> (cl_command_queue, cl_mem, *const usize) {
        (self.driver.queue.0, self.image, self.extent.as_ptr())
    }

    fn pinned_pixels(&mut self) -> &mut [f32] {
        // SAFETY: the memory is as large as the image, and every trial finishes its commands.
        unsafe { slice::from_raw_parts_mut(self.pinned.elements, self.plain.len) }
    }

    fn download(&mut self) -> Result<&mut [f32]> {
        let ((q, image, size), host) = (self.handles(), self.pinned.elements.cast());
        // SAFETY: the pinned memory is as large as the image, and the call blocks.
        ok(unsafe {
            clEnqueueReadImage(q, image, 1, ORIGIN, size, 0, 0, host, 0, null(), null_mut())
        })?;
        Ok(self.pinned_pixels())
    }

    fn through_pinned(&mut self, job: &mut Job) -> Result<()> {
        let pixels =
            if job.operation == Overwrite { self.pinned_pixels() } else { self.download()? };
        job.visit(pixels, job.side);
        if job.operation == Read {
            return Ok(());
        }
        let ((q, image, size), host) = (self.handles(), self.pinned.elements.cast());
        // SAFETY: the pinned memory is as large as the image, and is left alone until the finish.
        ok(unsafe {
            clEnqueueWriteImage(q, image, 0, ORIGIN, size, 0, 0, host, 0, null(), null_mut())
        })?;
        self.driver.queue.finish()
    }

    fn map(&mut self, job: &mut Job) -> Result<()> {
        let flags = match job.operation {
            Read => CL_MAP_READ,
            Overwrite => CL_MAP_WRITE_INVALIDATE_REGION,
            _ => READ_WRITE,
        };
        let ((q, image, size), mut pitch, none) = (self.handles(), 0, null_mut());
        // SAFETY: the map blocks, and has rows of that pitch until it is unmapped.
        unsafe {
            let host = made(|status| {
                clEnqueueMapImage(
                    q,
                    image,
                    1,
                    flags,
                    ORIGIN,
                    size,
                    &raw mut pitch,
                    null_mut(),
                    0,
                    null(),
                    none,
                    status,
                )
            })?;
            let pitch = pitch / size_of::<f32>();
            job.visit(
                slice::from_raw_parts_mut(host.cast(), (job.side - 1) * pitch + job.side),
                pitch,
            );
            ok(clEnqueueUnmapMemObject(q, image, host, 0, null(), none))?;
        }
        self.driver.queue.finish()
    }

    fn copy_from(&self, buffer: &Buffer) -> Result<()> {
        let (q, image, size) = self.handles();
        // SAFETY: the driver checks the ranges.
        ok(unsafe {
            clEnqueueCopyBufferToImage(q, buffer.mem, image, 0, ORIGIN, size, 0, null(), null_mut())
        })
    }

    fn copy(&mut self, job: &mut Job) -> Result<()> {
        let ((q, image, size), plain) = (self.handles(), self.plain.mem);
        match job.operation {
            Copy => self.copy_from(&self.source)?,
            // SAFETY: the driver checks the ranges.
            _ => ok(unsafe {
                clEnqueueCopyImageToBuffer(q, image, plain, ORIGIN, size, 0, 0, null(), null_mut())
            })?,
        }
        self.driver.queue.finish()
    }
}

impl Drop for Raw {
    fn drop(&mut self) {
        // SAFETY: this holds one reference.
        unsafe { clReleaseMemObject(self.image) };
    }
}

pub fn ways(scheduler: &Scheduler, driver: &Rc<Driver>, side: usize) -> Result<Vec<Way>> {
    let ours = Rc::new(RefCell::new(Ours::new(scheduler, side)?));
    // An image for each way, since a driver may treat one that has been mapped differently.
    let raw = || Raw::new(driver, side).map(|raw| Rc::new(RefCell::new(raw)));
    Ok(vec![
        Way::new(&ours, (Party::Cltensor, "cltensor"), OPERATIONS, Ours::run),
        Way::new(&raw()?, (Party::Raw, "pinned copies"), MAPS, Raw::through_pinned),
        Way::new(&raw()?, (Party::Raw, "map and unmap"), MAPS, Raw::map),
        Way::new(&raw()?, (Party::Raw, "image copy"), &[Copy, CopyOut], Raw::copy),
    ])
}
