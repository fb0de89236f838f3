//! Kinds of several arrays, and parameters that can change.

#![forbid(unsafe_code)]

use cltensor::{Element, Error, Padding, Result, Scheduler, TensorInfo, cl_object};

use crate::support::{assert_refused, other_context};

cl_object! {
    struct Nv12(pub height: usize, pub width: usize, pub mut gain: f32) {
        parts: {
            luma: { element: u8, size: [height, width], padding: Padding::uniform(1) },
            chroma: { element: [u8; 2], size: [height / 2, width / 2] },
        },
        require: height % 2 == 0 && width % 2 == 0,
    }
    struct Pyramid(pub height: usize, pub width: usize, pub depth: usize) {
        parts: { levels[level < depth]: { element: u8, size: [height >> level, width >> level] } },
    }
    struct Tagged<T: Element, Tag, const N: usize>(pub info: TensorInfo<N>, pub mut note: String) {
        parts: {
            r#type: { element: T, rank: N, size: info },
            spares[index < 2]: { element: T, rank: N, size: info },
        },
    }
    struct Steps(first: usize, count: usize, step: usize) {
        parts: {
            head: { element: u8, size: first },
            rest[index < count]: { element: u8, size: first - index * step },
        },
    }
}

#[test]
fn parts_have_their_own_elements_and_are_written_together() -> Result<()> {
    let mut frame = Nv12::new(2, 4, 1.0)?;
    assert_eq!((frame.luma().to_vec()?, frame.chroma().to_vec()?), (vec![0; 8], vec![[0; 2]; 2]));
    assert_eq!(frame.size_in_bytes(), 4 * 6 + 4);

    let Nv12PartsMut { mut luma, mut chroma, .. } = frame.parts_mut();
    let (mut grey, mut colour) = (luma.map::<u8>()?, chroma.map::<[u8; 2]>()?);
    (grey[[1, 3]], colour[[0, 1]]) = (200, [90, 240]);
    drop((grey, colour));
    let Nv12Parts { luma, chroma, .. } = frame.parts();
    assert_eq!((luma.to_vec()?[7], chroma.to_vec()?[1]), (200, [90, 240]));
    assert_ne!(luma.cl_buffer()?, chroma.cl_buffer()?);

    frame.clear()?;
    assert_eq!((frame.luma().to_vec()?[7], frame.chroma().to_vec()?[1]), (0, [0; 2]));
    assert_refused(Nv12::new(3, 4, 1.0), &["Nv12 requires", "height = 3"]);
    Ok(())
}

#[test]
fn one_repeat_is_read_while_the_next_is_written() -> Result<()> {
    let mut pyramid = Pyramid::new(4, 8, 3)?;
    pyramid.levels_mut(0).unwrap().fill(9)?;
    let mut levels = pyramid.parts_mut().levels;
    for level in 1..levels.len() {
        let [larger, smaller] = levels.get_disjoint_mut([level - 1, level]).unwrap();
        smaller.copy_from(&larger.sub_tensor([0, 0], smaller.shape())?)?;
    }
    assert_eq!(pyramid.levels(2).unwrap().to_vec()?, [9, 9]);
    let shapes: Vec<_> = pyramid.parts().levels.iter().map(|level| level.shape()).collect();
    assert_eq!((shapes, pyramid.size_in_bytes()), (vec![[4, 8], [2, 4], [1, 2]], 42));
    assert!(pyramid.levels(3).is_none() && pyramid.levels_mut(usize::MAX).is_none());

    pyramid.clear()?;
    assert_eq!(pyramid.levels(2).unwrap().to_vec()?, [0, 0]);
    Ok(())
}

#[test]
fn a_copy_takes_every_part_or_none_and_no_parameter() -> Result<()> {
    let (mut frame, mut far) = (Nv12::new(2, 2, 1.0)?, Nv12::new_on(&other_context(), 2, 2, 2.0)?);
    far.luma_mut().fill(1)?;
    far.chroma_mut().fill([2, 3])?;
    frame.copy_from(&far)?;
    assert_eq!((frame.luma().to_vec()?, frame.chroma().to_vec()?), (vec![1; 4], vec![[2, 3]]));
    assert_eq!(frame.gain(), 1.0);

    let mut steps = Steps::new(4, 2, 1)?;
    steps.head_mut().fill(5)?;
    assert_refused(steps.copy_from(&Steps::new(4, 2, 2)?), &["[2]", "[3]"]);
    assert_refused(steps.copy_from(&Steps::new(4, 1, 1)?), &["[1]", "[2]"]);
    assert_eq!(steps.head().to_vec()?, [5; 4]);

    let mut twin = Steps::new(4, 2, 1)?;
    twin.rest_mut(1).unwrap().fill(6)?;
    steps.copy_from(&twin)?;
    assert_eq!(steps.rest(1).unwrap().to_vec()?, [6; 3]);
    Ok(())
}

#[test]
fn sizes_are_checked_alone_and_together() -> Result<()> {
    assert_refused(Steps::new(4, 4, 2), &["Steps", "first - index * step", "index = 3"]);
    assert_refused(Steps::new(1, usize::MAX, 0), &["repeated part", "65536"]);
    assert!(matches!(Steps::new(usize::MAX, 0, 0), Err(Error::SizeOverflow { .. })));
    let largest = Scheduler::get()?.device().max_buffer_size().min(i32::MAX as u64) as usize;
    assert_refused(Steps::new(largest, 60_000, 0), &["bytes in a kind's parts"]);
    Ok(())
}

#[test]
fn every_part_moves_to_the_new_scheduler() -> Result<()> {
    let (mut steps, mut empty) = (Steps::new(2, 2, 1)?, Pyramid::new(4, 4, 0)?);
    let second = steps.scheduler().new_queue()?;
    steps.set_scheduler(&second)?;
    let queues = [steps.scheduler(), steps.head().scheduler(), steps.rest(1).unwrap().scheduler()];
    assert_eq!(queues.map(Scheduler::cl_queue), [second.cl_queue(); 3]);

    assert_refused(empty.set_scheduler(&other_context()), &["another OpenCL context"]);
    assert_eq!((empty.size_in_bytes(), empty.parts().levels.len()), (0, 0));
    Ok(())
}

#[test]
fn a_mut_parameter_has_a_setter_and_debug_shows_everything() -> Result<()> {
    let mut tagged = Tagged::<f32, (), 2>::new([2, 3].into(), "old".into())?;
    tagged.set_note("new".into());
    assert_eq!((tagged.type_mut().shape(), tagged.note().as_str()), ([2, 3], "new"));
    assert_eq!(tagged.parts().spares[1].shape(), tagged.r#type().shape());

    let mut frame = Nv12::new(2, 4, 1.0)?;
    frame.set_gain(1.5);
    let shown = format!("{frame:?}");
    assert!(shown.starts_with("Nv12 { height: 2, width: 4, gain: 1.5, luma: Part {"), "{shown}");
    assert!(shown.contains("chroma: Part { element: [u8; 2], shape: [1, 2] }, device"), "{shown}");
    assert!(format!("{:?}", frame.parts_mut()).starts_with("Nv12PartsMut { luma: SubTensorMut"));
    Ok(())
}
