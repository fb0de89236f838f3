//! Dropped buffers serve later objects, and show them nothing of what they held.

use std::mem;

use cltensor::{Device, Padding, Result, Scheduler, Tensor, TensorInfo, TransferPath};

use crate::support::{other_context, raw_device};

fn bytes(on: &Scheduler, len: usize) -> Result<Tensor<u8, 1>> {
    Tensor::new_on(on, [len])
}

/// In use, pooled, peak and allocations.
fn report(scheduler: &Scheduler) -> [usize; 4] {
    let memory = scheduler.memory();
    [memory.in_use, memory.pooled, memory.peak, memory.allocations]
}

#[test]
fn a_chain_of_layers_allocates_two_buffers() -> Result<()> {
    let scheduler = other_context();
    let mut activations = Tensor::from_slice_on(&scheduler, [1000], &[7u8; 1000])?;
    for _ in 0..20 {
        activations = activations.try_clone()?;
    }
    assert_eq!(activations.to_vec()?, [7; 1000]);
    assert_eq!(report(&scheduler.new_queue()?), [1000, 1000, 2000, 2]);
    scheduler.trim();
    assert_eq!(report(&scheduler), [1000, 0, 2000, 2]);
    Ok(())
}

#[test]
fn a_buffer_serves_objects_down_to_half_its_size() -> Result<()> {
    let scheduler = other_context();
    drop(bytes(&scheduler, 1000)?);
    let too_small_and_too_large = (bytes(&scheduler, 499)?, bytes(&scheduler, 1301)?);
    assert_eq!(report(&scheduler), [1800, 1000, 1800, 3]);
    drop(too_small_and_too_large);
    let half = bytes(&scheduler, 500)?;
    assert_eq!(report(&scheduler), [1000, 1800, 1800, 3]);
    assert_eq!((half.size_in_bytes(), half.to_bytes()?), (500, vec![0; 500]));
    Ok(())
}

#[test]
fn an_outgrown_buffer_is_followed_by_one_with_room_to_grow() -> Result<()> {
    let scheduler = other_context();
    drop(bytes(&scheduler, 1000)?);
    let (grown, another) = (bytes(&scheduler, 1004)?, bytes(&scheduler, 1004)?);
    assert_eq!(report(&scheduler), [1255 + 1004, 1000, 1255 + 1004, 3]);
    assert_eq!((grown.size_in_bytes(), grown.to_bytes()?), (1004, another.to_bytes()?));
    Ok(())
}

#[test]
fn a_loop_of_sizes_that_are_close_allocates_only_in_its_first_round() -> Result<()> {
    let scheduler = other_context();
    for _ in 0..3 {
        drop(bytes(&scheduler, 1000)?);
        drop((bytes(&scheduler, 1004)?, bytes(&scheduler, 900)?));
        assert_eq!(scheduler.memory().allocations, 2);
    }
    Ok(())
}

#[test]
fn any_loop_of_the_same_sizes_allocates_only_in_its_first_round() -> Result<()> {
    let scheduler = other_context();
    for seed in 0..100 {
        let round = || -> Result<usize> {
            let (mut random, mut live) = (fastrand::Rng::with_seed(seed), Vec::new());
            for _ in 0..30 {
                live.push(bytes(&scheduler, random.usize(100..4000))?);
                live.retain(|_| random.u8(..3) > 0);
            }
            Ok(scheduler.memory().allocations)
        };
        scheduler.trim();
        assert_eq!(round()?, round()?, "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_large_tensor_that_gains_a_row_at_a_time_seldom_allocates() -> Result<()> {
    for columns in [1, 1024] {
        let scheduler = other_context();
        let mut tensor = Tensor::<f32, 2>::new_on(&scheduler, [1, columns])?;
        for rows in 2..=501 {
            tensor = Tensor::new_on(&scheduler, [rows, columns])?;
        }
        let memory = scheduler.memory();
        assert!(memory.allocations < 60 && memory.pooled <= 5 * memory.peak, "{memory:?}");
        assert!(tensor.to_vec()? == vec![0.0; 501 * columns]);
    }
    Ok(())
}

#[test]
fn a_large_pool_holds_at_most_four_times_the_peak() -> Result<()> {
    let scheduler = other_context();
    // Each is too large to replace the one before, so all would stay.
    for step in 0..30 {
        drop(bytes(&scheduler, (20e3 * 1.27f64.powi(step)) as usize)?);
        let memory = scheduler.memory();
        assert!(memory.pooled <= (4 * memory.peak).max(64 << 20), "{memory:?}");
    }
    Ok(())
}

#[test]
fn a_large_buffer_does_not_take_its_object_past_the_limit_on_constant_memory() -> Result<()> {
    let scheduler = other_context();
    let device = raw_device(&scheduler);
    let limit = device.max_constant_buffer_size().unwrap() as usize;
    // Where any buffer may be constant, there is no larger one to be given.
    let larger = (limit + 1).min(scheduler.device().max_buffer_size() as usize);
    scheduler.set_pool_limit(usize::MAX);
    drop(bytes(&scheduler, larger)?);
    let _at_the_limit = bytes(&scheduler, limit.min(larger))?;
    assert!(scheduler.memory().in_use <= limit);

    // Nor does the room to grow.
    let scheduler = other_context();
    scheduler.set_pool_limit(usize::MAX);
    drop(bytes(&scheduler, limit.min(larger) - 1)?);
    let _grown_to_the_limit = bytes(&scheduler, limit.min(larger))?;
    assert!(scheduler.memory().in_use <= limit);
    Ok(())
}

#[test]
fn the_oldest_buffers_go_when_the_limit_is_passed() -> Result<()> {
    let scheduler = other_context();
    scheduler.set_pool_limit(1400);
    for (len, pooled) in [(100, 100), (300, 400), (1100, 1400), (5000, 1400)] {
        drop(bytes(&scheduler, len)?);
        assert_eq!(scheduler.memory().pooled, pooled, "after {len} bytes");
    }
    scheduler.set_pool_limit(1399);
    assert_eq!(scheduler.memory().pooled, 1100);
    Ok(())
}

#[test]
fn memory_that_other_code_has_seen_is_not_kept() -> Result<()> {
    let scheduler = other_context();
    let exposed = bytes(&scheduler, 64)?;
    // SAFETY: `exposed` is initialised and is dropped last, and neither is used.
    drop(unsafe { Tensor::<u8, 1>::from_cl_buffer(&scheduler, [64], exposed.cl_buffer()?) }?);
    drop(exposed);
    assert_eq!(report(&scheduler), [0, 0, 64, 1]);
    Ok(())
}

type FirstUse = fn(&mut Tensor<u8, 2>) -> Result<()>;

/// Ways to use a tensor of 8 by 8 first, each with the number of ones that it leaves.
const FIRST_USES: [(FirstUse, usize); 10] = [
    (|_| Ok(()), 0),
    (|tensor| tensor.fill(1), 64),
    (|tensor| tensor.sub_tensor_mut([2, 0], [2, 8])?.fill(1), 16),
    (|tensor| tensor.split_at_mut(0, 4)?.1.fill(1), 32),
    (|tensor| tensor.map::<u8>().map(|mut guard| guard[[3, 3]] = 1), 1),
    (|tensor| tensor.map_read_async::<u8>().map(drop), 0),
    (|tensor| tensor.prefetch(), 0),
    (|tensor| tensor.copy_from_slice(&[1; 64]), 64),
    (|tensor| tensor.copy_from(&Tensor::from_slice_on(tensor.scheduler(), [8, 8], &[1; 64])?), 64),
    (|tensor| tensor.set_scheduler(&tensor.scheduler().new_queue()?), 0),
];

#[test]
fn a_recycled_buffer_reads_as_zeros_on_another_queue_whatever_is_done_first() -> Result<()> {
    for path in [TransferPath::InPlace, TransferPath::Staged] {
        let first = Scheduler::with_transfer_path(&Device::preferred()?, path)?;
        let second = first.new_queue()?;
        for padding in [Padding::NONE, Padding::uniform(1)] {
            let info = TensorInfo::new([8, 8]).with_padding(padding);
            for (first_use, ones) in FIRST_USES {
                first.trim();
                // It leaves a queued write, a queued read, a prefetch and a mapping behind.
                let mut dirty = Tensor::from_slice_on(&first, [112], &[9u8; 112])?;
                let mut witness = bytes(&first, 112)?;
                dirty.split_at_mut(0, 112)?.0.fill(7)?;
                witness.copy_from(&dirty)?;
                dirty.prefetch()?;
                mem::forget(dirty.sub_tensor([0], [5])?.map_read::<u8>()?);
                drop(dirty);

                let mut tensor = Tensor::<u8, 2>::new_on(&second, &info)?;
                assert_eq!(first.memory().pooled, 0);
                first_use(&mut tensor)?;
                let mut seen = tensor.to_bytes()?;
                seen.retain(|byte| *byte != 0);
                assert_eq!(seen, vec![1; ones], "{path}, {padding:?}");
                assert_eq!(witness.to_vec()?, [7; 112]);
            }
        }
    }
    Ok(())
}

#[test]
fn thousands_of_live_tensors_each_keep_their_own_value() -> Result<()> {
    let scheduler = other_context();
    let make = |value| Tensor::from_slice_on(&scheduler, [1], &[value]);
    let tensors: Vec<_> = (0..1500u32).map(make).collect::<Result<_>>()?;
    for (value, tensor) in (0..).zip(&tensors) {
        assert_eq!(tensor.map_read::<u32>()?[0], value);
    }
    Ok(())
}

/// Whether a tensor that is made of the vector maps to where the vector was.
fn is_adopted<T: cltensor::Element>(on: &Scheduler, elements: Vec<T>) -> Result<bool> {
    let address = elements.as_ptr();
    let tensor = Tensor::from_vec_on(on, [elements.len()], elements)?;
    Ok(tensor.map_read::<T>()?.as_ptr() == address)
}

#[test]
fn a_vector_is_adopted_where_memory_is_shared_and_is_then_not_kept() -> Result<()> {
    let scheduler = other_context();
    let device = raw_device(&scheduler);
    let shares_memory = scheduler.transfer_path() == TransferPath::InPlace
        && device.host_unified_memory().unwrap()
        && !device.version().unwrap().contains("pocl-remote");
    assert_eq!(is_adopted(&scheduler, vec![7u8; 1080 * 1920])?, shares_memory);
    assert_eq!(scheduler.memory().pooled == 0, shares_memory);
    Ok(())
}

#[test]
fn a_kernel_takes_a_vector_of_float8_wherever_malloc_put_it() -> Result<()> {
    let source = "__kernel void twice(__global float8 *x) { x[get_global_id(0)] *= 2; }";
    let twice = cltensor::Program::build(source)?.kernel("twice")?;
    // While they all live, they have every alignment that `malloc` gives.
    let vectors: Vec<_> = (1..=16).map(|len| vec![[1.5f32; 8]; len]).collect();
    for elements in vectors {
        let len = elements.len();
        let mut tensor = Tensor::from_vec([len], elements)?;
        // SAFETY: there is one work-item for each element.
        unsafe { twice.launch(cltensor::Launch::new([len]).work_group([1]), (&mut tensor,)) }?;
        assert_eq!(tensor.to_vec()?, vec![[3.0; 8]; len]);
    }
    Ok(())
}

#[test]
fn no_command_writes_into_a_dropped_tensors_vector() -> Result<()> {
    const LEN: usize = 1 << 18;
    let ones = Tensor::from_slice([LEN], &vec![1u32; LEN])?;
    for _ in 0..10 {
        Tensor::from_vec([LEN], vec![0u32; LEN])?.copy_from(&ones)?;
        let successor = vec![2u32; LEN];
        ones.scheduler().finish()?;
        assert!(std::hint::black_box(successor) == vec![2; LEN]);
    }
    Ok(())
}
