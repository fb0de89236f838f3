//! Every kind, rank and view, and work on other queues and threads.

use cltensor::compute::{self, Border, Expr, sum_over};
use cltensor::{
    ClObject, ClObjectMut, Distribution1D, List, Padding, Result, Scheduler, Tensor, TensorInfo,
    cl_object,
};

cl_object! {
    struct Stereo(width: usize) {
        parts: { left: { element: u8, size: width }, right: { element: i16, size: width } },
    }
}

#[test]
fn kinds_parts_and_nested_tuples_are_taken() -> Result<()> {
    let (mut bins, mut stereo) = (Distribution1D::new(3, 0, 3)?, Stereo::new(3)?);
    bins.copy_from_slice(&[1, 2, 3])?;
    let (gain, source): (_, &dyn ClObject<1, Element = u32>) =
        (Tensor::from_slice([1, 1], &[10u32])?, &bins);
    let StereoPartsMut { mut left, mut right, .. } = stereo.parts_mut();
    let left: &mut dyn ClObjectMut<1, Element = u8> = &mut left;
    compute::assign((left, &mut right), ((), (source, (&gain,))), |i, ((), (bins, (gain,)))| {
        let value = bins.at(i) * gain.at([0.into(); 2]);
        (value.cast(), -value.cast::<i16>())
    })?;
    assert_eq!(
        (stereo.left().to_vec()?, stereo.right().to_vec()?),
        (vec![10, 20, 30], vec![-10, -20, -30])
    );
    Ok(())
}

#[test]
fn six_axes_are_reversed_into_a_padded_tensor() -> Result<()> {
    let source = Tensor::from_vec([2, 1, 3, 1, 2, 2], (0..24u16).collect())?;
    let info = TensorInfo::new([2, 2, 1, 3, 1, 2]).with_padding(Padding::uniform(1));
    // Its buffer may be this one's, whose bytes must not show in the padding.
    Tensor::<u16, 6>::new(info.clone())?.as_bytes_mut().fill(0xEE)?;
    let reversed = compute::tensor(info.clone(), &source, |[a, b, c, d, e, f], source| {
        source.at([f, e, d, c, b, a])
    })?;
    let expected = (0..24).map(|n| n % 2 * 12 + n / 2 % 3 * 4 + n / 6 % 2 * 2 + n / 12);
    assert_eq!(
        reversed.to_bytes()?,
        Tensor::<u16, 6>::from_vec(info, expected.collect())?.to_bytes()?
    );
    Ok(())
}

#[test]
fn one_half_of_a_split_is_read_while_the_other_is_written() -> Result<()> {
    let mut both = Tensor::from_vec([2, 5], (0..10u8).collect())?;
    let (left, mut right) = both.view_mut().into_split_at(1, 3)?;
    compute::assign(&mut right, &left, |[y, x], left| {
        left.border(Border::Replicate).at([y, x + 2]) + 100
    })?;
    assert_eq!(both.to_vec()?, [0, 1, 2, 102, 102, 5, 6, 7, 107, 107]);
    Ok(())
}

#[test]
fn work_follows_its_inputs_across_queues() -> Result<()> {
    let (first, second) = (Scheduler::get()?.new_queue()?, Scheduler::get()?.new_queue()?);
    let (mut a, mut b) =
        (Tensor::<u32, 1>::new_on(&first, [64])?, Tensor::<u32, 1>::new_on(&second, [64])?);
    let step = |target: &mut Tensor<u32, 1>, source: &Tensor<u32, 1>| {
        compute::assign(target, source, |i, source| source.at(i) + 1)
    };
    for _ in 0..20 {
        step(&mut a, &b)?;
        step(&mut b, &a)?;
    }
    assert_eq!(b.to_vec()?, [40; 64]);
    assert!(*compute::tensor([64], (&b, &a), |i, (b, _)| b.at(i))?.scheduler() == second);
    Ok(())
}

#[test]
fn threads_share_one_kernel() -> Result<()> {
    let run = |own: i32| -> Result<()> {
        let mut total = Tensor::<f32, 1>::new([33])?;
        (0..50)
            .try_for_each(|_| compute::update(&mut total, (), |total, _, ()| total + own as f32))?;
        assert_eq!(total.to_vec()?, [50.0 * own as f32; 33]);
        Ok(())
    };
    std::thread::scope(|scope| {
        [1, 2, 3, 4]
            .map(|own| scope.spawn(move || run(own)))
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn empty_objects_and_loops_that_never_run_need_no_proof() -> Result<()> {
    let empty = Tensor::<i32, 2>::new([3, 0])?;
    assert_eq!(compute::tensor([0], &empty, |[x], empty| empty.at([x, x]))?.shape(), [0]);
    let result = compute::tensor([3], &empty, |[y], empty| {
        sum_over(empty.extent(1), |k| empty.at([y + 9, k]))
            + empty.border(Border::Constant(5)).at([y, y])
    })?;
    assert_eq!(result.to_vec()?, [5; 3]);
    compute::accumulate(&mut Tensor::new([0])?, [4], (), |i, ()| (i, Expr::from(1u32)))
}

#[test]
fn a_closure_may_make_calls_of_its_own() -> Result<()> {
    let row = Tensor::from_slice([2], &[2.0f32, 8.0])?;
    let scaled =
        compute::tensor([2], &row, |i, input| input.at(i) * compute::max(&row).unwrap().unwrap())?;
    assert_eq!(scaled.to_vec()?, [16.0, 64.0]);
    Ok(())
}

#[test]
fn a_list_with_room_for_ten_is_offered_a_million() -> Result<()> {
    let mut list = List::<u32>::new(10)?;
    compute::append(&mut list, [1_000_000], (), |[n], ()| (true.into(), (n + 1).cast()))?;
    let mut items = list.to_vec()?;
    items.sort_unstable();
    items.dedup();
    assert_eq!((items.len(), list.dropped()?), (10, 999_990));
    assert!(items.iter().all(|item| (1..=1_000_000).contains(item)));
    Ok(())
}

#[test]
fn indices_pass_32_bits() -> Result<()> {
    let mut total = Tensor::<u64, 1>::new([2])?;
    let far = 1i64 << 40;
    compute::reduce(&mut total, compute::Sum, [1000], (), |[x], [k], ()| {
        ((x + far) * 3 + k).cast()
    })?;
    assert_eq!(total.to_vec()?, [0, 1].map(|x| (x + far as u64) * 3000 + 499_500));
    Ok(())
}
