//! Mistakes that only a call can find. None of them queues or builds anything.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cltensor::compute::{self, Border, Expr, Index, Input, Sum, fold, sum_over};
use cltensor::problem::{ExpressionProblem, SupportProblem};
use cltensor::{Error, QAsymm8, Result, Scheduler, Tensor};

use crate::support::{assert_refused, other_context};

/// The error of a closure that reads four bytes and writes four.
fn error_of(element: impl FnOnce(Index, Input<u8, 1>) -> Expr<u8>) -> Error {
    let (input, mut target) =
        (Tensor::new([4]).unwrap(), Tensor::from_slice([4], &[9; 4]).unwrap());
    let error = compute::assign(&mut target, &input, |[x], input| element(x, input)).unwrap_err();
    assert_eq!(target.to_vec().unwrap(), [9; 4]);
    error
}

fn problem_of(element: impl FnOnce(Index, Input<u8, 1>) -> Expr<u8>) -> ExpressionProblem {
    match error_of(element) {
        Error::Expression { problem, .. } => problem,
        other => panic!("{other}"),
    }
}

#[test]
fn an_unproved_index_is_named() -> Result<()> {
    let (a, b) = (Tensor::<u8, 1>::new([2])?, Tensor::<u8, 2>::new([2, 255])?);
    let error =
        compute::tensor([2], (&a, &b), |[y], (a, b)| b.at([y, a.at([y]).cast()])).unwrap_err();
    let Error::UnprovedIndex { input, axis, range, shape, .. } = &error else { panic!("{error}") };
    assert_eq!((*input, *axis, range, &shape[..]), (1, 1, &(0..=255), &[2, 255][..]));
    assert_refused(Err::<(), _>(error), &["input 1", "axis 1", "0..=255", "[2, 255]", "`border`"]);

    let indices: [fn(Index) -> Index; 5] = [
        |x| x - 1,
        |x| x.lt(3).select(x + 1, 0),
        |x| x.cast::<f32>().cast(),
        |x| (x.cast::<u8>() - 1).min(200).cast(),
        |x| 3 / x - 1,
    ];
    for index in indices {
        assert!(matches!(error_of(|x, input| input.at([index(x)])), Error::UnprovedIndex { .. }));
    }
    Ok(())
}

#[test]
fn an_unproved_index_has_its_place_and_advice_however_it_is_printed() {
    let line = (line!() + 1).to_string();
    let error = error_of(|x, input| input.at([x.cast::<f32>().clamp(0.0, 3.0).cast()]));
    for text in [format!("{error}"), format!("{error:?}")] {
        assert!(
            [file!(), &line, "after the cast"].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn the_advice_for_an_unproved_index_suits_its_cause() {
    let selected = error_of(|x, input| x.gt(0).select(input.at([x - 1]), 0)).to_string();
    assert!(selected.contains("`select` computes both"), "{selected}");
    let too_many = error_of(|_, input| sum_over(5, |k| input.at([k]))).to_string();
    assert!(too_many.contains("check the shape or the loop"), "{too_many}");
}

#[test]
fn a_value_cannot_leave_its_closure_or_its_loop() {
    let mut kept = None;
    error_of(|x, input| {
        kept = Some((x, input));
        input.at([x + 1])
    });
    let (old_x, old_input) = kept.unwrap();
    let outside = old_x + 1;

    assert_eq!(problem_of(|_, input| input.at([old_x])), ExpressionProblem::Escaped);
    assert_eq!(problem_of(|x, _| old_input.at([x])), ExpressionProblem::Escaped);
    assert_eq!(problem_of(|_, _| outside.cast()), ExpressionProblem::Escaped);
    let counter_after_its_loop = |_, input: Input<u8, 1>| {
        let mut counter = None;
        sum_over(4, |k| input.at([*counter.insert(k)])) + input.at([counter.unwrap()])
    };
    assert_eq!(problem_of(counter_after_its_loop), ExpressionProblem::Escaped);
    let loop_left_open = |x: Index, _| {
        catch_unwind(AssertUnwindSafe(|| {
            sum_over::<u8>(4, |_| std::panic::resume_unwind(Box::new(())))
        }))
        .unwrap_err();
        x.cast()
    };
    assert_eq!(problem_of(loop_left_open), ExpressionProblem::Escaped);
}

#[test]
fn parts_that_are_not_there_are_refused() -> Result<()> {
    static ELSEWHERE: u8 = 0;
    let pair = || Expr::from([1u8, 2]);
    assert_eq!(problem_of(|x, _| pair().channel(x)), ExpressionProblem::Channel);
    assert_eq!(problem_of(|_, _| pair().field(|_| &ELSEWHERE)), ExpressionProblem::Field);
    assert_eq!(
        problem_of(|_, _| pair().field(|pair| &pair[usize::from(pair[0] & 1)])),
        ExpressionProblem::Field
    );
    assert_eq!(problem_of(|_, input| input.extent(1).cast()), ExpressionProblem::Axis);

    let (empty, bare) = (Tensor::<u8, 1>::new([0])?, Tensor::<QAsymm8, 1>::new([1])?);
    assert_refused(
        compute::tensor([1], &empty, |i, empty| empty.border(Border::Reflect).at(i)),
        &["input 0 is empty"],
    );
    assert_refused(compute::tensor([1], &bare, |i, bare| bare.real(i)), &["no scales"]);
    Ok(())
}

#[test]
fn objects_must_go_together() -> Result<()> {
    let (mut a, mut b) = (Tensor::<u8, 1>::new([2])?, Tensor::<u8, 1>::new([3])?);
    assert_refused(
        compute::assign((&mut a, &mut b), (), |_, ()| (0.into(), 0.into())),
        &["[2]", "[3]"],
    );
    let mut elsewhere = Tensor::<u8, 1>::new_on(&other_context(), [2])?;
    assert_refused(
        compute::assign(&mut a, &elsewhere, |i, input| input.at(i)),
        &["an input", "another OpenCL context"],
    );
    assert_refused(
        compute::assign((&mut a, &mut elsewhere), (), |_, ()| (0.into(), 0.into())),
        &["a target"],
    );
    Ok(())
}

#[test]
fn expressions_past_the_limits_are_refused() -> Result<()> {
    fn nested(depth: usize) -> Expr<u8> {
        fold(
            0,
            2,
            Expr::from(0u8),
            |state, _| if depth == 1 { state } else { state + nested(depth - 1) },
        )
    }
    let limit_of = |error| match error {
        Error::Limit { limit, .. } => limit,
        other => panic!("{other}"),
    };
    assert_eq!(limit_of(error_of(|x, _| (0..1_000_000).fold(x, |x, _| x * x).cast())), 2048);
    assert_eq!(limit_of(error_of(|x, _| (0..1_000_000).fold(x, |_, term| x + term).cast())), 32768);
    let long_loop = |x, _| fold(0, 2, x, |x: Index, _| (0..2000).fold(x, |x, _| x * x));
    assert_eq!(limit_of(error_of(|x, _| (0..15).fold(x, long_loop).cast())), 2048);
    assert_eq!(limit_of(error_of(|_, _| nested(9))), 8);
    assert_eq!(limit_of(error_of(|_, _| (0..129).map(|_| nested(1)).sum())), 128);
    let endless =
        compute::reduce(&mut Tensor::<u8, 1>::new([1])?, Sum, [usize::MAX; 2], (), |_, _, ()| {
            1.into()
        });
    assert_refused(endless, &["`over`"]);
    Ok(())
}

#[test]
fn doubles_work_or_are_refused_by_name() -> Result<()> {
    let result = compute::tensor([1], (), |[x], ()| x.cast::<f64>() + 0.1);
    if Scheduler::get()?.device().has_extension("cl_khr_fp64") {
        assert_eq!(result?.to_vec()?, [0.1]);
    } else {
        assert!(matches!(result, Err(Error::Unsupported { problem: SupportProblem::Doubles, .. })));
    }
    Ok(())
}
