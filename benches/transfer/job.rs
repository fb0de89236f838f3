//! What each operation must do, whoever does it, and the check that it was done.

use anyhow::{Result, ensure};

/// Of square `f32` arrays: 4 KiB, 1 MiB, 16 MiB, 25 MiB and 256 MiB.
pub const SIDES: [usize; 5] = [32, 512, 2048, 2560, 8192];

/// What `fill` writes. Its bytes differ, so it is no `memset`.
pub const FILLER: f32 = 1.1;

/// Launches in one timed batch.
const BATCH: usize = 100;

/// The kernels that every party runs. `stamp` must agree with [`stamped`].
pub const SOURCE: &str = "
__kernel void stamp(__global float *x) { size_t i = get_global_id(0); x[i] = i & 0xFFFF; }
__kernel void add(__global float *x, float y) { x[get_global_id(0)] += y; }
__kernel void put(__global float4 *x, float y) { x[get_global_id(0)] = y; }
__kernel void twice(__global const float *x, __global float *y) {
    y[get_global_id(0)] = 2 * x[get_global_id(0)];
}";

/// What the device puts in element `index` before each trial.
pub fn stamped(index: usize) -> f32 {
    (index & 0xFFFF) as f32
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Read,
    Overwrite,
    Update,
    Window,
    SmallWindow,
    Clear,
    Fill,
    Copy,
    /// From an image to a buffer.
    CopyOut,
    Create,
    /// A new array is made and filled, and the old one is dropped.
    Replace,
    FromSlice,
    ToSlice,
    Launch,
    Launches,
    /// The same, beside only those raw launches that have an event each.
    CheckedLaunches,
}

use Operation::*;

impl Operation {
    pub const ON_BUFFERS: [Self; 15] = [
        Read,
        Overwrite,
        Update,
        Window,
        SmallWindow,
        Clear,
        Fill,
        Copy,
        Create,
        Replace,
        FromSlice,
        ToSlice,
        Launch,
        Launches,
        CheckedLaunches,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Read => "map_read",
            Overwrite => "map_overwrite",
            Update => "map",
            Window => "map a window, 1/8 a side",
            SmallWindow => "map a window, 16×16",
            Clear => "clear",
            Fill => "fill",
            Copy => "copy_from",
            CopyOut => "copy_to",
            Replace => "create, fill, drop",
            Create => "create, map, drop",
            FromSlice => "copy_from_slice",
            ToSlice => "copy_to_slice",
            Launch => "launch",
            Launches => "100 launches",
            CheckedLaunches => "100 launches, events on both sides",
        }
    }

    /// The sides of the square arrays that it is timed on.
    pub fn sides(self) -> &'static [usize] {
        match self {
            // A launch over a large array would time the kernel.
            Launch | Launches | CheckedLaunches => &[32],
            Fill | Replace => &SIDES,
            _ => &[32, 512, 2560, 8192],
        }
    }

    pub fn launches(self) -> usize {
        if self == Launch { 1 } else { BATCH }
    }
}

/// The host's side of one trial on a square array.
pub struct Job {
    pub side: usize,
    pub operation: Operation,
    /// Ordinary memory, for the slice copies.
    pub heap: Vec<f32>,
    /// Whether to visit every mapped element. A timed trial visits three, to time the map alone.
    thorough: bool,
    misread: bool,
}

impl Job {
    pub fn new(side: usize) -> Self {
        let heap = vec![1.0; side * side];
        Self { side, operation: Read, heap, thorough: false, misread: false }
    }

    pub fn len(&self) -> usize {
        self.side * self.side
    }

    pub fn begin(&mut self, operation: Operation, thorough: bool) {
        (self.operation, self.thorough, self.misread) = (operation, thorough, false);
        if thorough {
            self.heap.iter_mut().enumerate().for_each(|(index, x)| *x = -stamped(index));
        }
    }

    /// The row and column where the mapped square starts, and its side.
    pub fn window(&self) -> (usize, usize) {
        match self.operation {
            Window => (self.side / 8, self.side / 8),
            SmallWindow => (self.side / 8, 16),
            _ => (0, self.side),
        }
    }

    /// The places to visit in the mapped square, each with its index in the whole array.
    fn places(&self) -> impl Iterator<Item = ([usize; 2], usize)> + use<> {
        let ((start, extent), side) = (self.window(), self.side);
        let (steps, columns) = if self.thorough { (1, extent) } else { (extent / 2 - 1, 1) };
        (0..extent).step_by(steps).flat_map(move |y| {
            let first = if columns == 1 { y } else { 0 };
            (first..first + columns).map(move |x| ([y, x], (start + y) * side + start + x))
        })
    }

    /// Looks at what a map shows.
    pub fn read(&mut self, element: impl Fn([usize; 2]) -> f32) {
        self.misread |= self.places().any(|(place, index)| element(place) != stamped(index));
    }

    /// Adds one to elements of a map, or for `Overwrite` sets them without looking.
    pub fn write<M: ?Sized>(&mut self, map: &mut M, at: impl Fn(&mut M, [usize; 2]) -> &mut f32) {
        for (place, index) in self.places() {
            let element = at(map, place);
            match self.operation {
                Overwrite => *element = stamped(index) + 1.0,
                Create => self.misread |= std::mem::replace(element, 1.0) != 0.0,
                _ => *element += 1.0,
            }
        }
    }

    /// [`read`](Self::read) or [`write`](Self::write), on rows that are `pitch` elements apart.
    pub fn visit(&mut self, elements: &mut [f32], pitch: usize) {
        if self.operation == Read {
            self.read(|[y, x]| elements[y * pitch + x]);
        } else {
            self.write(elements, |elements, [y, x]| &mut elements[y * pitch + x]);
        }
    }

    /// Checks a trial. `contents` gives the array, which only a thorough trial asks for.
    pub fn check(&self, contents: impl FnOnce() -> Result<Vec<f32>>) -> Result<()> {
        ensure!(!self.misread, "a map showed wrong elements");
        if !self.thorough {
            return Ok(());
        }
        let (start, extent) = self.window();
        let mapped = |index: usize| {
            [index / self.side, index % self.side]
                .iter()
                .all(|i| (start..start + extent).contains(i))
        };
        let expected = |index| match self.operation {
            Read | Create | ToSlice | CopyOut => stamped(index),
            Overwrite | Update | Launch => stamped(index) + 1.0,
            Window | SmallWindow => stamped(index) + f32::from(mapped(index)),
            Launches | CheckedLaunches => stamped(index) + BATCH as f32,
            Clear => 0.0,
            Fill | Copy | Replace => FILLER,
            FromSlice => -stamped(index),
        };
        let holds = |all: &[f32]| all.iter().copied().eq((0..self.len()).map(expected));
        ensure!(holds(&contents()?), "the array holds wrong elements");
        ensure!(self.operation != ToSlice || holds(&self.heap), "the slice holds wrong elements");
        Ok(())
    }
}
