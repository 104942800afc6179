//! A fit with constant options links less code, so it must declare all that it reaches.

use skerry_core::{__private::plan::Plan, Exec, Input, Run};

/// Asserts that options give the same bits within the buffers and the branches of `fixed!` as without, in `f32`, on
/// each of the inputs. The pruned builds themselves run on the Cortex-M4.
///
/// ```text
/// same_when_fixed!(KMeans = KMeans::new(2), Shape::new(300, 4), weighted => &large, small.weighted(&weights));
/// ```
#[macro_export]
macro_rules! same_when_fixed {
    ($type:ty = $options:expr, $shape:expr $(, $limit:ident $(($value:expr))?)* => $($input:expr),+ $(,)?) => {{
        skerry::fixed!(Subject<f32>: $type = $options, $shape $(, $limit $(($value))?)*);
        $($crate::fixed::assert_same::<Subject>($input.into());)+
    }};
}

/// Fits `input` both ways, and compares the result buffers.
#[track_caller]
pub fn assert_same<P: Plan>(input: Input<'_, P::Float>) {
    let ([result, scratch], exec) = (P::LENS, Exec::serial());
    let (mut fixed, mut plain, mut scratch) = (vec![0; result], vec![0; result], vec![0; scratch]);
    let (threads, scope) = (crate::Threads(P::LIMITS.workers), P::SCOPE);
    Run::whole(&P::OPTIONS, &input, &mut fixed, &mut scratch, Exec::on(&threads).held_to(&scope)).unwrap();
    Run::whole(&P::OPTIONS, &input, &mut plain, &mut scratch, exec).unwrap();
    assert!(fixed == plain, "constant options change the result for {:?}", input.shape());
}
