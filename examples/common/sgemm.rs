//! CLBlast's product of `f32` matrices, on tensors' buffers where they are.

use std::ffi::{c_int, c_void};
use std::ptr;

use anyhow::{Context, Result, ensure};
use cltensor::{Tensor, cl_command_queue, cl_mem};
use libloading::{Library, library_filename};

const ROW_MAJOR: c_int = 101;
const NOT_TRANSPOSED: c_int = 111;
const TRANSPOSED: c_int = 112;

/// `CLBlastSgemm`. Each matrix is a buffer, an offset and a row stride, the last two in elements.
#[rustfmt::skip]
pub type Sgemm = unsafe extern "C" fn(
    layout: c_int, a_transpose: c_int, b_transpose: c_int,
    m: usize, n: usize, k: usize,
    alpha: f32,
    a: cl_mem, a_offset: usize, a_stride: usize,
    b: cl_mem, b_offset: usize, b_stride: usize,
    beta: f32,
    c: cl_mem, c_offset: usize, c_stride: usize,
    queue: *mut cl_command_queue, event: *mut *mut c_void,
) -> c_int;

pub fn load_sgemm() -> Result<Sgemm> {
    // SAFETY: CLBlast's initialisers have no preconditions.
    let library = unsafe { Library::new(library_filename("clblast")) }
        .context("cannot load CLBlast (Debian's libclblast-dev)")?;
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

/// Queues `c = a × b`, of which each factor is transposed first if its flag says so.
pub fn multiply(
    sgemm: Sgemm,
    factors: [(&Tensor<f32, 2>, bool); 2],
    c: &mut Tensor<f32, 2>,
) -> Result<()> {
    let [[m, k], [depth, n]] = factors.map(|(factor, is_transposed)| {
        let [height, width] = factor.shape();
        if is_transposed { [width, height] } else { [height, width] }
    });
    assert_eq!((depth, c.shape()), (k, [m, n]));
    let [(a, a_layout), (b, b_layout)] = factors.map(|(factor, is_transposed)| {
        (factor, if is_transposed { TRANSPOSED } else { NOT_TRANSPOSED })
    });
    assert!(a.scheduler() == c.scheduler() && b.scheduler() == c.scheduler());
    let mut queue = c.scheduler().cl_queue();
    let (a, b, c) = (operand(a)?, operand(b)?, operand(c)?);
    // SAFETY: the matrices have these shapes, the queue is theirs, and only `c` is written, which
    // is borrowed exclusively and so is not mapped.
    #[rustfmt::skip]
    let status = unsafe {
        sgemm(
            ROW_MAJOR, a_layout, b_layout,
            m, n, k,
            1.0, a.0, a.1, a.2, b.0, b.1, b.2,
            0.0, c.0, c.1, c.2,
            &mut queue, ptr::null_mut(),
        )
    };
    ensure!(status == 0, "CLBlastSgemm failed with {status}");
    Ok(())
}
