//! What guards show, and the non-blocking maps.

use cltensor::{
    DataLayout, DataType, Device, Format, Mapped, Padding, Result, Scheduler, Tensor, TensorInfo,
    TransferPath,
};

fn padded() -> Result<Tensor<u16, 3>> {
    let info = TensorInfo::new([2, 2, 3]).with_padding(Padding::new(1, 2, 0, 1));
    Tensor::from_slice(info, &(0..12).collect::<Vec<_>>())
}

#[test]
fn rows_and_elements_walk_from_both_ends() -> Result<()> {
    let mut tensor = padded()?;
    let mut guard = tensor.map::<u16>()?;
    let mut rows = guard.rows();
    assert_eq!((rows.len(), rows.next_back()), (4, Some(&[9, 10, 11][..])));
    assert_eq!(rows.nth(1), Some(&[3, 4, 5][..]));
    assert_eq!(rows.collect::<Vec<_>>(), [[6, 7, 8]]);
    assert!(guard.iter().rev().copied().eq((0..12).rev()));

    let mut elements = guard.iter_mut();
    std::mem::swap(elements.next().unwrap(), elements.next_back().unwrap());
    assert_eq!(elements.len(), 10);
    drop(elements);
    assert_eq!((guard[[0, 0, 0]], guard[[1, 1, 2]]), (11, 0));
    Ok(())
}

#[test]
fn no_index_reaches_the_padding() -> Result<()> {
    let mut tensor = padded()?;
    let mut guard = tensor.map::<u16>()?;
    for index in [[2, 0, 0], [0, 2, 0], [0, 0, 3], [usize::MAX; 3]] {
        assert_eq!(guard.get(index), None);
        assert_eq!(guard.get_mut(index), None);
    }
    Ok(())
}

#[test]
#[should_panic(expected = "index [0, 0, 3] is outside shape [2, 2, 3]")]
fn indexing_out_of_range_panics_with_both() {
    let _ = padded().unwrap().map_read::<u16>().unwrap()[[0, 0, 3]];
}

#[test]
fn rank_1_is_a_slice() -> Result<()> {
    let mut tensor = Tensor::from_slice([4], &[4i8, 3, 2, 1])?;
    let mut guard = tensor.map::<i8>()?;
    guard[1..].sort_unstable();
    assert_eq!((guard[0], guard[[1]], &guard[2..=3], guard.len()), (4, 1, &[2, 3][..], 4));
    Ok(())
}

#[test]
fn as_slice_follows_the_buffer_not_the_transfer_path() -> Result<()> {
    let tensor = padded()?;
    assert_eq!(tensor.map_read::<u16>()?.as_slice(), None);
    assert_eq!(tensor.sub_tensor([0, 0, 0], [2, 2])?.map_read::<u16>()?.as_slice(), None);
    let row = tensor.sub_tensor([1, 1, 1], [1, 1, 2])?;
    assert_eq!(row.map_read::<u16>()?.as_slice(), Some(&[10, 11][..]));
    Ok(())
}

#[test]
fn a_guard_describes_its_object() -> Result<()> {
    let padding = Padding::new(1, 2, 3, 4);
    let info = TensorInfo::new([2, 3]).with_padding(padding).with_format(Format::Rgb888);
    let tensor = Tensor::<[u8; 3], 2>::new(info.with_data_layout(DataLayout::Nhwc))?;
    let guard = tensor.map_read::<[u8; 3]>()?;
    assert_eq!((guard.shape(), guard.num_elements(), guard.element_size()), ([2, 3], 6, 3));
    assert_eq!((guard.size_in_bytes(), guard.padding()), (6 * 9 * 3, padding));
    assert_eq!((guard.num_channels(), guard.data_type()), (3, DataType::U8));
    assert_eq!((guard.format(), guard.data_layout()), (Some(Format::Rgb888), DataLayout::Nhwc));
    assert_eq!(guard.quantization_info(), None);
    Ok(())
}

#[test]
fn read_guards_coexist_and_outlive_their_view() -> Result<()> {
    fn last_row(tensor: &Tensor<u16, 3>) -> Result<Mapped<'_, u16, 1>> {
        tensor.sub_tensor([1, 1, 0], [3])?.map_read()
    }
    let tensor = padded()?;
    let (whole, again, row) = (tensor.map_read()?, tensor.map_read()?, last_row(&tensor)?);
    drop(again);
    let mut copy = Tensor::<u16, 3>::new(tensor.shape())?;
    copy.copy_from(&tensor)?;
    assert!(whole.iter().eq(&copy.to_vec()?));
    assert_eq!(*row, [9, 10, 11]);
    Ok(())
}

#[test]
fn a_pending_becomes_ready_and_can_be_abandoned() -> Result<()> {
    let mut tensor = padded()?;
    tensor.fill(5)?;
    drop(tensor.map_async::<u16>()?);
    let scheduler = tensor.scheduler().clone();
    let pending = tensor.map_async::<u16>()?;
    scheduler.finish()?;
    assert!(pending.is_ready());
    assert!(pending.wait()?.iter().eq(&[5; 12]));
    Ok(())
}

#[test]
fn a_pending_is_a_future_that_threads_wake() -> Result<()> {
    let mut tensor = Tensor::<u32, 1>::new([1 << 21])?;
    pollster::block_on(async {
        for round in 0..8 {
            tensor.fill(round)?;
            tensor.map_async::<u32>()?.await?[7] += 1;
            assert_eq!(tensor.map_read_async::<u32>()?.await?[6..8], [round, round + 1]);
        }
        Ok(())
    })
}

#[test]
fn a_write_outdates_a_prefetch() -> Result<()> {
    let mut tensor = padded()?;
    tensor.prefetch()?;
    tensor.sub_tensor_mut([0, 0, 0], [3])?.fill(7)?;
    assert_eq!(tensor.to_vec()?[..4], [7, 7, 7, 3]);
    tensor.prefetch()?;
    tensor.map::<u16>()?[[0, 0, 1]] += 1;
    assert_eq!(tensor.to_vec()?[..4], [7, 8, 7, 3]);
    Ok(())
}

#[test]
fn a_write_to_the_whole_outdates_the_prefetch_of_a_half() -> Result<()> {
    let mut tensor = Tensor::<u8, 1>::new([4])?;
    tensor.split_at_mut(0, 2)?.0.prefetch()?;
    tensor.map::<u8>()?.fill(1);
    assert_eq!(tensor.split_at_mut(0, 2)?.0.to_vec()?, [1, 1]);
    Ok(())
}

#[test]
fn past_the_pinned_limit_maps_use_ordinary_memory() -> Result<()> {
    let scheduler = Scheduler::with_transfer_path(&Device::preferred()?, TransferPath::Staged)?;
    scheduler.set_pinned_limit(8192);
    let mut tensor = Tensor::<u8, 1>::new_on(&scheduler, [4096])?;
    tensor.fill(3)?;
    let guards = (0..4).map(|_| tensor.map_read::<u8>()).collect::<Result<Vec<_>>>()?;
    assert!(guards.iter().all(|guard| **guard == [3; 4096]));
    assert_eq!(scheduler.pinned_bytes(), 8192);
    drop(guards);
    scheduler.set_pinned_limit(0);
    assert_eq!(scheduler.pinned_bytes(), 0);
    Ok(())
}

/// Copies of this size are cut into pieces for several threads.
#[test]
fn large_slices_round_trip_through_padding() -> Result<()> {
    let values: Vec<[u32; 3]> = (0..3 * 501 * 701).map(|n| [n, !n, n << 8]).collect();
    for padding in [Padding::NONE, Padding::new(1, 2, 3, 4)] {
        let info = TensorInfo::new([3, 501, 701]).with_padding(padding);
        let tensor = Tensor::from_slice(info, &values)?;
        assert!(tensor.map_read()?.iter().eq(&values));
        assert!(tensor.to_vec()? == values);
    }
    Ok(())
}
