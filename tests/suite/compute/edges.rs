//! Integers, shapes and elements at the ends of what is legal.

use cltensor::compute::{self, Border, Expr, Max, Sum, fold};
use cltensor::{Element, Result, Tensor};

use crate::support::other_context;

const FAR: [i64; 8] =
    [i64::MIN, i64::MIN + 1, -(1 << 31) - 1, -1, 5, 1 << 31, i64::MAX - 1, i64::MAX];

#[test]
fn borders_take_every_index_there_is() -> Result<()> {
    let (row, indices) =
        (Tensor::from_slice([5], &[10u8, 11, 12, 13, 14])?, Tensor::from_slice([8], &FAR)?);
    let found = compute::tensor([8], (&row, &indices), |i, (row, indices)| {
        let borders = [Border::Constant(9), Border::Replicate, Border::Wrap, Border::Reflect];
        borders.map(|border| row.border(border).at([indices.at(i)])).into()
    })?;
    let expected = FAR.map(|index| {
        let folded = index.rem_euclid(8);
        let moved = [-1, index.clamp(0, 4), index.rem_euclid(5), folded.min(8 - folded)];
        moved.map(|index| (10 + index) as u8)
    });
    assert_eq!(found.to_vec()?, expected);
    Ok(())
}

#[test]
fn loops_end_at_the_ends_of_their_counters() -> Result<()> {
    let ends = [i64::MIN + 3, i32::MIN as i64 + 1, i32::MAX as i64, 1 << 31, i64::MAX];
    let found = compute::tensor([1], (), |_, ()| {
        ends.map(|end| fold(end - 3, end, Expr::from(0i64), |sum, k| sum + (end - k))).into()
    })?;
    assert_eq!(found.to_vec()?, [[6; 5]]);
    Ok(())
}

#[test]
fn an_empty_input_may_have_any_other_extent() -> Result<()> {
    let longest = isize::MAX as usize;
    let (empty, mut found) = (Tensor::<u8, 2>::new([longest, 0])?, Tensor::new([2])?);
    compute::assign(&mut found, &empty, |[x], empty| {
        empty.extent(0) + x + empty.border(Border::Constant(0)).at([x, x]).cast::<i64>()
    })?;
    assert_eq!(found.to_vec()?, [longest as i64, (longest as i64).wrapping_add(1)]);
    assert_eq!((compute::sum(&empty)?, compute::arg_max(&empty)?), (0, None));
    Ok(())
}

#[test]
fn an_over_too_large_to_count_is_refused_unless_it_is_empty() -> Result<()> {
    let mut total = Tensor::from_slice([1], &[7u32])?;
    let error = compute::reduce(&mut total, Sum, [usize::MAX; 2], (), |_, _, ()| 1.into());
    assert!(matches!(error, Err(cltensor::Error::Limit { .. })), "{error:?}");
    compute::accumulate(&mut total, [usize::MAX, usize::MAX, 0], (), |_, ()| {
        ([0.into()], 1.into())
    })?;
    assert_eq!(total.to_vec()?, [7]);
    compute::reduce(&mut total, Sum, [usize::MAX, usize::MAX, 0], (), |_, _, ()| 1.into())?;
    assert_eq!(total.to_vec()?, [0]);
    Ok(())
}

#[test]
fn a_recycled_target_is_zero_wherever_nothing_was_written() -> Result<()> {
    let scheduler = other_context();
    let recycled = || {
        drop(Tensor::from_slice_on(&scheduler, [4096], &[0xabu8; 4096])?);
        let allocations = scheduler.memory().allocations;
        let tensor = Tensor::<u8, 1>::new_on(&scheduler, [4096]);
        assert_eq!(scheduler.memory().allocations, allocations, "the buffer is from the pool");
        tensor
    };
    let short = Tensor::<u8, 1>::new_on(&scheduler, [1])?;

    let mut refused = recycled()?;
    compute::assign(&mut refused, &short, |i, short| short.at(i)).unwrap_err();
    assert_eq!(refused.to_vec()?, [0; 4096]);

    let mut reduced = recycled()?;
    compute::reduce(&mut reduced, Max, [0], (), |_, _, ()| 1.into())?;
    assert_eq!(reduced.to_vec()?, [0; 4096]);

    let mut partly = recycled()?;
    compute::assign(&mut partly.sub_tensor_mut([0], [4095])?, (), |_, ()| 1.into())?;
    assert_eq!(partly.to_vec()?[4094..], [1, 0]);
    Ok(())
}

#[test]
fn a_field_may_lie_across_two_words() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    #[repr(C)]
    struct Wide {
        id: u64,
        odd: [[u8; 3]; 3],
        last: i8,
        shorts: [i16; 3],
    }

    let first =
        Wide { id: 1, odd: [[1, 2, 3], [4, 5, 6], [7, 8, 9]], last: -1, shorts: [-2, 3, -4] };
    let mut wide = Tensor::from_slice([1], &[first])?;
    compute::update(&mut wide, (), |wide, _, ()| {
        // The third triple lies across two 64-bit words.
        let [a, b, c] = wide.field(|wide| &wide.odd).channels();
        let last = wide.field(|wide| &wide.shorts).channel(2).cast::<i8>();
        wide.with(|wide| &wide.odd, [c, a, b]).with(|wide| &wide.last, last)
    })?;
    assert_eq!(
        wide.to_vec()?,
        [Wide { odd: [[7, 8, 9], [1, 2, 3], [4, 5, 6]], last: -4, ..first }]
    );
    Ok(())
}

#[test]
fn signalling_nan_is_skipped_too() -> Result<()> {
    let signalling = f32::from_bits(0x7f80_0001);
    let values = Tensor::from_slice([4], &[signalling, 2.0, 3.0, signalling])?;
    assert_eq!((compute::min(&values)?, compute::arg_max(&values)?), (Some(2.0), Some([2])));
    Ok(())
}

/// Rusticl on llvmpipe does the reads of one more step after a loop has ended. Here that step would
/// be a row past the last, far outside the buffer.
#[test]
fn a_loop_over_short_rows_reads_nothing_past_the_last() -> Result<()> {
    let (wide, gains) =
        (Tensor::<f32, 4>::new([9, 1 << 13, 3, 3])?, Tensor::from_vec([9], vec![2.0f32; 9])?);
    let shape = [9, 128, 3, 3];
    let sums = compute::tensor(shape, (&wide, &gains), |i, (wide, gains)| {
        wide.at(i) * gains.at([i[0]]) + 1.0
    })?;
    assert_eq!(sums.to_vec()?, vec![1.0; shape.iter().product()]);
    Ok(())
}
