//! Multiplies two padded tensors with CLBlast, which works on their buffers where they are.
//!
//! CLBlast is loaded when the example runs. On Debian it is in `libclblast-dev`.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::process::ExitCode;
use std::ptr;

use cltensor::{Padding, Tensor, TensorInfo, cl_command_queue, cl_mem};
use libloading::{Library, library_filename};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROW_MAJOR: c_int = 101;
const NOT_TRANSPOSED: c_int = 111;

/// `CLBlastSgemm`. Each matrix is a buffer, an offset and a row stride, the last two in elements.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    layout: c_int, a_transpose: c_int, b_transpose: c_int,
    m: usize, n: usize, k: usize,
    alpha: f32,
    a: cl_mem, a_offset: usize, a_stride: usize,
    b: cl_mem, b_offset: usize, b_stride: usize,
    beta: f32,
    c: cl_mem, c_offset: usize, c_stride: usize,
    queue: *mut cl_command_queue, event: *mut *mut c_void,
) -> c_int;

fn load_sgemm() -> Result<Sgemm> {
    // SAFETY: CLBlast's initialisers have no preconditions.
    let library = unsafe { Library::new(library_filename("clblast")) }
        .map_err(|error| format!("cannot load CLBlast (Debian's libclblast-dev): {error}"))?;
    // It stays loaded, as it keeps the programs that it has built.
    let library = Box::leak(Box::new(library));
    // SAFETY: `Sgemm` is the function's type in clblast_c.h.
    Ok(*unsafe { library.get::<Sgemm>(b"CLBlastSgemm") }?)
}

/// A matrix as CLBlast takes it. The offset and the stride step over the padding.
fn operand(matrix: &Tensor<f32, 2>) -> Result<(cl_mem, usize, usize)> {
    let [row, element] = matrix.strides_in_bytes();
    Ok((matrix.cl_buffer()?, matrix.offset_in_bytes() / element, row / element))
}

/// Queues `c = a × b`.
fn multiply(
    sgemm: Sgemm,
    a: &Tensor<f32, 2>,
    b: &Tensor<f32, 2>,
    c: &mut Tensor<f32, 2>,
) -> Result<()> {
    let ([m, k], n) = (a.shape(), b.shape()[1]);
    assert_eq!((b.shape(), c.shape()), ([k, n], [m, n]));
    assert!(a.scheduler() == c.scheduler() && b.scheduler() == c.scheduler());
    let mut queue = c.scheduler().cl_queue();
    let (a, b, c) = (operand(a)?, operand(b)?, operand(c)?);
    // SAFETY: the matrices have these shapes, the queue is theirs, and only `c` is written, which
    // is borrowed exclusively and so is not mapped.
    #[rustfmt::skip]
    let status = unsafe {
        sgemm(
            ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED,
            m, n, k,
            1.0, a.0, a.1, a.2, b.0, b.1, b.2,
            0.0, c.0, c.1, c.2,
            &mut queue, ptr::null_mut(),
        )
    };
    if status == 0 { Ok(()) } else { Err(format!("CLBlastSgemm failed with {status}").into()) }
}

/// Small whole numbers, whose products sum exactly in any order.
fn matrix(shape: [usize; 2], padding: Padding) -> Result<Tensor<f32, 2>> {
    let values = (0..shape[0] * shape[1]).map(|index| (index % 7) as f32 - 3.0).collect();
    Ok(Tensor::from_vec(TensorInfo::new(shape).with_padding(padding), values)?)
}

fn run() -> Result<()> {
    let (m, k, n) = (20, 33, 17);
    let a = matrix([m, k], Padding::new(1, 2, 3, 4))?;
    let b = matrix([k, n], Padding::new(0, 15, 0, 0))?;
    let mut c = Tensor::new(TensorInfo::new([m, n]).with_padding(Padding::uniform(2)))?;
    multiply(load_sgemm()?, &a, &b, &mut c)?;

    // No wait is needed: a map is ordered after other libraries' work on the tensor's queue.
    let (a, b, c) = (a.map_read::<f32>()?, b.map_read::<f32>()?, c.map_read::<f32>()?);
    println!("{c:#6?}");
    for (y, row) in c.rows().enumerate() {
        for (x, &product) in row.iter().enumerate() {
            assert_eq!(product, (0..k).map(|each| a[[y, each]] * b[[each, x]]).sum::<f32>());
        }
    }
    println!("all {m}×{n} products equal the host's");
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("clblast: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
