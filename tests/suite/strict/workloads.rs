//! What runs under faults.
//!
//! A step that fails is tried again, as a user might. Whatever returns `Ok` must have right data.

use std::mem;

use cltensor::{
    Addressing, ClImage, Device, Error, Filter, Launch, Padding, Program, Result, Sampler,
    Scheduler, SubTensorMut, Tensor, TensorInfo,
};
use cltensor_layer::Layer;

pub struct Workload {
    pub name: &'static str,
    pub keeps: Keeps,
    pub run: fn(&mut Trial<'_>) -> Result<()>,
}

/// What the context may keep for later. Either pool works round some failures, which every other
/// workload must report.
#[derive(PartialEq)]
pub enum Keeps {
    Nothing,
    PinnedBlocks,
    Buffers,
}

pub const WORKLOADS: &[Workload] = &[
    Workload { name: "opening", keeps: Keeps::Nothing, run: opening },
    Workload { name: "creating", keeps: Keeps::Nothing, run: creating },
    Workload {
        name: "rows",
        keeps: Keeps::Nothing,
        run: |trial| transfers(trial, [1, 0], [2, WIDTH]),
    },
    Workload {
        name: "rectangles",
        keeps: Keeps::Nothing,
        run: |trial| transfers(trial, [1, 2], [2, 3]),
    },
    Workload {
        name: "pinned rows",
        keeps: Keeps::PinnedBlocks,
        run: |trial| transfers(trial, [1, 0], [1, WIDTH]),
    },
    Workload { name: "queues", keeps: Keeps::Nothing, run: queues },
    Workload { name: "recycling", keeps: Keeps::Buffers, run: recycling },
    Workload { name: "images", keeps: Keeps::Nothing, run: images },
    Workload { name: "image buffers", keeps: Keeps::Nothing, run: image_buffers },
    Workload { name: "byte kernel", keeps: Keeps::Nothing, run: byte_kernel },
    Workload { name: "stand-ins", keeps: Keeps::Nothing, run: stand_ins },
    Workload { name: "launching", keeps: Keeps::Nothing, run: launching },
];

const HEIGHT: usize = 4;
const WIDTH: usize = 6;

pub struct Trial<'a> {
    layer: &'a Layer,
    pub scheduler: Scheduler,
    pub errors: Vec<Error>,
    /// False if the fault struck in the drops at the end, where there is nobody to tell.
    pub struck_in_a_step: bool,
}

impl<'a> Trial<'a> {
    pub fn new(layer: &'a Layer, scheduler: Scheduler) -> Self {
        Self { layer, scheduler, errors: Vec::new(), struck_in_a_step: false }
    }

    fn step<T>(&mut self, mut step: impl FnMut(&Scheduler) -> Result<T>) -> Result<T> {
        let struck_before = self.layer.failed_call().is_some();
        let mut attempt = || step(&self.scheduler).inspect_err(|e| self.errors.push(e.clone()));
        // The halves of a split each hear of a failure, and then so does their parent.
        let outcome = attempt().or_else(|_| attempt()).or_else(|_| attempt());
        self.struck_in_a_step |= !struck_before && self.layer.failed_call().is_some();
        outcome
    }
}

fn opening(trial: &mut Trial<'_>) -> Result<()> {
    let opened = trial.step(|scheduler| {
        let devices = Device::all()?;
        Scheduler::new(devices.iter().find(|d| *d == scheduler.device()).unwrap_or(&devices[0]))
    })?;
    let sibling = trial.step(|_| opened.new_queue())?;
    // SAFETY: `sibling` keeps the queue alive.
    let adopted = trial.step(|_| unsafe { Scheduler::from_cl_queue(sibling.cl_queue()) })?;
    let mut tensor = trial.step(|_| Tensor::<u8, 1>::new_on(&adopted, [0]))?;
    trial.step(|_| tensor.set_scheduler(&opened))?;
    let exposed = trial.step(|scheduler| Tensor::<u8, 1>::new_on(scheduler, [8]))?;
    trial.step(|scheduler| exposed.cl_buffer().and_then(|_| scheduler.finish()))
}

fn creating(trial: &mut Trial<'_>) -> Result<()> {
    let padded = || TensorInfo::new([2]).with_padding(Padding::new(0, 1, 0, 1));
    let zeros = trial.step(|on| Tensor::<u8, 1>::new_on(on, padded()))?;
    let copied = trial.step(|on| Tensor::from_slice_on(on, padded(), &[1u8, 2]))?;
    let adopted = trial.step(|on| Tensor::from_vec_on(on, [4], vec![3u8; 4]))?;
    let mem = trial.step(|_| adopted.cl_buffer())?;
    // SAFETY: `adopted` keeps the buffer alive, and is not used again.
    let retained = trial.step(|on| unsafe { Tensor::<u8, 1>::from_cl_buffer(on, [4], mem) })?;
    for (tensor, bytes) in [(&zeros, [0; 4]), (&copied, [0, 1, 2, 0]), (&retained, [3; 4])] {
        assert_eq!(trial.step(|_| tensor.to_bytes())?, bytes);
    }
    Ok(())
}

type Window<'a> = SubTensorMut<'a, u8, 2>;

/// Each way to set every element of a window, and then a way to read them.
#[expect(clippy::type_complexity, reason = "the pair is used only here")]
const ROUND_TRIPS: [(fn(&mut Window, u8) -> Result<()>, fn(&Window) -> Result<Vec<u8>>); 6] = [
    (
        |window, value| window.map::<u8>().map(|mut g| g.iter_mut().for_each(|x| *x = value)),
        |window| window.to_vec(),
    ),
    (
        |window, value| {
            let mut guard = window.map_overwrite::<u8>()?;
            guard.iter_mut().for_each(|x| *x = value);
            guard.unmap()
        },
        |window| Ok(window.map_read::<u8>()?.iter().copied().collect()),
    ),
    (
        |window, value| {
            let mut guard = window.map_async::<u8>()?.wait()?;
            guard.iter_mut().for_each(|x| *x = value);
            Ok(())
        },
        |window| Ok(pollster::block_on(window.map_read_async::<u8>()?)?.iter().copied().collect()),
    ),
    (
        |window, value| {
            mem::forget(window.map::<u8>()?);
            window.copy_from_slice(&vec![value; window.num_elements()])
        },
        |window| window.prefetch().and_then(|()| window.to_vec()),
    ),
    (
        |window, value| {
            drop(window.map_async::<u8>()?);
            let (mut left, mut right) = window.split_at_mut(1, 1)?;
            let mut guards = [left.map::<u8>()?, right.map::<u8>()?];
            guards.iter_mut().flat_map(|guard| guard.iter_mut()).for_each(|x| *x = value);
            Ok(())
        },
        |window| window.to_vec(),
    ),
    (
        |window, value| {
            let values = vec![value; window.num_elements()];
            window.copy_from(&Tensor::from_slice_on(window.scheduler(), window.shape(), &values)?)
        },
        |window| window.to_vec(),
    ),
];

fn transfers(trial: &mut Trial<'_>, origin: [usize; 2], shape: [usize; 2]) -> Result<()> {
    let mut expected: Vec<u8> = (100..).take(HEIGHT * WIDTH).collect();
    let mut tensor = trial.step(|on| Tensor::from_slice_on(on, [HEIGHT, WIDTH], &expected))?;
    for (value, (write, read)) in (1..).zip(ROUND_TRIPS) {
        for row in expected.chunks_mut(WIDTH).skip(origin[0]).take(shape[0]) {
            row[origin[1]..][..shape[1]].fill(value);
        }
        trial.step(|_| {
            let mut window = tensor.sub_tensor_mut(origin, shape)?;
            write(&mut window, value)?;
            assert_eq!(read(&window)?, vec![value; window.num_elements()]);
            tensor.to_vec().map(|all| assert_eq!(all, expected))
        })?;
    }
    Ok(())
}

/// A value passes from queue to queue and into another context, with no wait on the way.
fn queues(trial: &mut Trial<'_>) -> Result<()> {
    let second = trial.step(Scheduler::new_queue)?;
    let foreign =
        trial.step(|on| Scheduler::with_transfer_path(on.device(), on.transfer_path()))?;
    foreign.set_pinned_limit(0);
    let mut source = trial.step(|on| Tensor::<u32, 1>::new_on(on, [8]))?;
    let mut middle = trial.step(|_| Tensor::<u32, 1>::new_on(&second, [8]))?;
    let mut target = trial.step(|_| Tensor::<u32, 1>::new_on(&foreign, [8]))?;
    for value in [1, 2] {
        trial.step(|first| {
            source.set_scheduler(first)?;
            source.fill(value)?;
            middle.copy_from(&source)?;
            source.set_scheduler(&second)?;
            source.clear()?;
            target.copy_from(&middle)?;
            assert_eq!((target.to_vec()?, source.to_vec()?), (vec![value; 8], vec![0; 8]));
            source.cl_buffer().map(drop)
        })?;
    }
    trial.step(|_| second.finish())
}

/// A buffer passes from owner to owner and from queue to queue, with its last write still queued.
fn recycling(trial: &mut Trial<'_>) -> Result<()> {
    let queues = [trial.scheduler.clone(), trial.step(Scheduler::new_queue)?];
    for (len, queue) in [8, 6, 20, 8].into_iter().zip(queues.iter().cycle()) {
        let mut tensor = trial.step(|_| Tensor::<u8, 1>::new_on(queue, [len]))?;
        assert_eq!(trial.step(|_| tensor.to_vec())?, vec![0; len]);
        trial.step(|_| tensor.split_at_mut(0, len)?.0.copy_from_slice(&vec![9; len]))?;
    }
    trial.step(Scheduler::finish)
}

/// Each way into an image, and then each way out.
fn images(trial: &mut Trial<'_>) -> Result<()> {
    let second = trial.step(Scheduler::new_queue)?;
    let mut image = trial.step(|on| ClImage::<[u8; 4], 2>::new_on(on, [2, 3]))?;
    assert_eq!(trial.step(|_| image.to_vec())?, [[0; 4]; 6]);
    trial.step(|_| {
        image.map()?.iter_mut().for_each(|pixel| *pixel = [1; 4]);
        image.map_read().map(|guard| assert_eq!(guard.as_slice(), Some(&[[1; 4]; 6][..])))
    })?;
    let padded = TensorInfo::new([2, 3]).with_padding(Padding::uniform(1));
    let mut tensor = trial.step(|_| Tensor::new_on(&second, &padded))?;
    trial.step(|_| {
        image.fill([2; 4])?;
        image.copy_to(&mut tensor)?;
        image.fill([0; 4])?;
        image.copy_from(&tensor)?;
        image.to_vec().map(|pixels| assert_eq!(pixels, [[2; 4]; 6]))
    })
}

/// No rectangle or pattern describes this window.
fn byte_kernel(trial: &mut Trial<'_>) -> Result<()> {
    let inside = |at: usize| at % 2 == 1 && at / 2 % 3 < 2 && at / 6 % 3 < 2;
    let expected: Vec<u8> = (0..36).map(|at| 2 * u8::from(inside(at))).collect();
    let mut tensor = trial.step(|on| Tensor::<u8, 4>::new_on(on, [2, 3, 3, 2]))?;
    trial.step(|_| {
        let (_, mut window) = tensor.sub_tensor_mut([0; 4], [2; 4])?.into_split_at(3, 1)?;
        window.fill(1)?;
        window.map::<u8>()?.iter_mut().for_each(|x| *x += 1);
        tensor.to_vec().map(|all| assert_eq!(all, expected))
    })
}

/// A launch's arguments that the driver must make first: a sub-buffer, a copy and a sampler.
fn stand_ins(trial: &mut Trial<'_>) -> Result<()> {
    /// A multiple of every device's alignment.
    const ALIGNED: usize = 1024;
    let source =
        "__kernel void read(read_only image2d_t from, sampler_t sampler, __global uint *to) {
        *to = read_imageui(from, sampler, (int2)(5, 5)).x;
    }";
    let read = trial.step(|on| Program::build_on(on, source, "")?.kernel("read"))?;
    let sampler = Sampler::new(Addressing::ClampToEdge, Filter::Nearest, false);
    let mut image = trial.step(|on| ClImage::<[u8; 4], 2>::new_on(on, [1, 1]))?;
    trial.step(|_| image.copy_from_slice(&[[7; 4]]))?;
    let mut tensor = trial.step(|on| Tensor::<u32, 1>::new_on(on, [ALIGNED + 2]))?;
    for start in [ALIGNED, ALIGNED + 1] {
        trial.step(|_| {
            let arguments = (&image, sampler, &mut tensor.sub_tensor_mut([start], [1])?);
            // SAFETY: the one work-item writes the one element, and the image holds integers.
            unsafe { read.launch([1], arguments) }
        })?;
    }
    assert_eq!(trial.step(|_| tensor.to_vec())?, [&[0; ALIGNED][..], &[7, 7]].concat());
    Ok(())
}

/// An image over a tensor's own buffer, over a sub-buffer and over a copy.
fn image_buffers(trial: &mut Trial<'_>) -> Result<()> {
    /// A multiple of every device's alignment.
    const ALIGNED: usize = 1024;
    let source = "__kernel void set(write_only image1d_buffer_t to, __global const uint *from) {
        write_imageui(to, 0, (uint4)*from);
    }";
    let set = trial.step(|on| Program::build_on(on, source, "")?.kernel("set"))?;
    let seven = trial.step(|on| Tensor::from_slice_on(on, [1], &[7u32]))?;
    let mut tensor = trial.step(|on| Tensor::<[u8; 4], 1>::new_on(on, [ALIGNED + 2]))?;
    let mut expected = vec![[0; 4]; ALIGNED + 2];
    for start in [0, ALIGNED, ALIGNED + 1] {
        trial.step(|_| {
            let arguments = (&mut tensor.sub_tensor_mut([start], [1])?, &seven);
            // SAFETY: the one work-item writes the one texel, which holds integers.
            unsafe { set.launch([1], arguments) }
        })?;
        expected[start] = [7; 4];
    }
    assert_eq!(trial.step(|_| tensor.to_vec())?, expected);
    Ok(())
}

fn launching(trial: &mut Trial<'_>) -> Result<()> {
    let source = "__kernel void set(__global uint *x) { x[get_global_id(0)] = 7; }";
    let set = trial.step(|on| Program::build_on(on, source, "")?.kernel("set"))?;
    let second = trial.step(Scheduler::new_queue)?;
    let mut tensor = trial.step(|on| Tensor::<u32, 1>::new_on(on, [8]))?;
    let mut launch = |trial: &mut Trial<'_>, launch: Launch| {
        // SAFETY: there is at most one work-item for each element.
        let event = trial.step(|_| unsafe { set.launch(launch.clone(), (&mut tensor,)) })?;
        trial.step(|_| tensor.to_vec()).map(|values| (event, values))
    };
    assert_eq!(launch(trial, Launch::new([4]).on(&second))?.1, [7, 7, 7, 7, 0, 0, 0, 0]);
    let (event, values) = launch(trial, Launch::new([8]).timed())?;
    assert_eq!(values, [7; 8]);
    trial.step(|_| event.duration())?;
    trial.step(|on| match Program::build_on(on, "nonsense", "").unwrap_err() {
        Error::Build { .. } => Ok(()),
        other => Err(other),
    })
}
