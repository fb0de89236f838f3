//! Calls return without waiting for their queue, even those that upload numbers or scales.

use std::sync::mpsc;
use std::time::Duration;

use cltensor::compute::{self, Expr};
use cltensor::{QAsymm8, QuantizationInfo, Result, Tensor, TensorInfo};

use crate::support::{Gate, other_context};

#[test]
fn threads_see_calls_return_while_the_queue_is_held_up() -> Result<()> {
    let scheduler = other_context();
    let info = TensorInfo::new([2]).with_quantization(QuantizationInfo::per_channel(
        0,
        [0.5, 0.25],
        [0, 0],
    ));
    let input = Tensor::from_slice_on(&scheduler, info, &[QAsymm8(4); 2])?;
    let mut reals = Tensor::new_on(&scheduler, [2])?;
    let mut call = || {
        compute::assign(&mut reals, &input, |i, input| {
            (0..1200).map(|n| Expr::from(n as f32)).sum::<Expr<f32>>() + input.real(i)
        })
    };
    // The first call builds.
    call()?;

    let (gate, (sender, receiver)) = (Gate::shut(&scheduler), mpsc::channel());
    std::thread::scope(|scope| {
        scope.spawn(move || sender.send(call()));
        let returned = receiver.recv_timeout(Duration::from_secs(30));
        drop(gate);
        returned.expect("the call waited")
    })?;
    assert_eq!(reals.to_vec()?, [719_402.0, 719_401.0]);
    Ok(())
}
