//! Every way of calling an algorithm gives the same bits.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering},
};

use skerry_core::{Algorithm, Error, Exec, Float, Kind, Owned, Progress, Rows, Run, Shape, Step, Stream};

use super::{Subject, cases, fit, tables};
use crate::{Threads, levels};

fn sizes<F: Float, T: Subject<F>>(shape: Shape, workers: usize) -> (usize, usize) {
    (T::OPTIONS.result_words(shape), T::OPTIONS.scratch_words(shape, workers))
}

/// Buffers of exactly the stated size give what `fit` gives, whatever they held; one word less is an error.
pub fn buffers_are_exact<F: Float, T: Subject<F>>() {
    for (case, exec) in cases::<F, T>().flat_map(|case| levels().map(|exec| (case.clone(), exec))) {
        let input = case.input();
        let (result, scratch) = sizes::<F, T>(input.shape(), 1);
        let fit_in = |result: usize, scratch: usize, garbage: &mut dyn FnMut() -> u64| {
            let mut buffer = |len| std::iter::repeat_with(&mut *garbage).take(len).collect::<Vec<_>>();
            let (result, scratch) = (buffer(result), buffer(scratch));
            Run::new_in(T::OPTIONS, input, result, scratch, exec)?.finish().map(|fit| T::outcome(&fit))
        };
        let (expected, mut stream) = (fit::<F, T>(input, exec).unwrap(), Stream::new(0));
        fit_in(result, scratch, &mut || u64::MAX).unwrap().assert_same_bits(&expected, "NaN in the buffers");
        let spare = fit_in(result + 5, 2 * scratch + 1001, &mut || stream.bits());
        spare.unwrap().assert_same_bits(&expected, "spare room and garbage");

        let short = |buffer, len: usize| Error::BufferTooSmall {
            buffer,
            needed: 8 * len as u64,
            given: 8 * (len as u64 - 1),
        };
        assert_eq!(fit_in(result - 1, scratch, &mut || 0).err(), Some(short("result", result)));
        if scratch > 0 {
            assert_eq!(fit_in(result, scratch - 1, &mut || 0).err(), Some(short("scratch", scratch)));
        }
    }
}

/// Buffers for a shape serve every smaller one, and sizes that overflow saturate.
pub fn sizes_grow_and_saturate<F: Float, T: Subject<F>>() {
    let growing =
        |limit: usize| std::iter::successors(Some(1), move |&n| (n < limit).then(|| n + 1 + n / 24));
    let assert_growing = |shapes: Vec<(Shape, usize)>| {
        for pair in shapes.windows(2) {
            let [small, large] = [pair[0], pair[1]].map(|(shape, workers)| sizes::<F, T>(shape, workers));
            assert!(small.0 <= large.0 && small.1 <= large.1, "{small:?} shrinks to {large:?} over {pair:?}");
        }
    };
    for case in super::forms::cases::<F, T>() {
        let shape = |rows: usize, links: usize| match case.input().shape().kind {
            Kind::Distances => Shape::distances(rows),
            Kind::Neighbors(_) => Shape::neighbors(rows, links),
            Kind::Graph(_) => Shape::graph(rows, rows.saturating_mul(links)),
            _ => Shape::new(rows, links),
        };
        assert_growing(growing(1 << 27).map(|rows| (shape(rows, 15), 2)).collect());
        assert_growing(growing(300).map(|links| (shape(5000, links), 2)).collect());
        assert_growing(growing(20).map(|workers| (shape(5000, 15), workers)).collect());
        // A sample of given distances needs the same room however many there are.
        assert_growing(vec![(shape(1 << 27, 300), 20), (shape(usize::MAX, usize::MAX), usize::MAX)]);
    }
    if T::SHAPES.is_empty() {
        return;
    }
    for columns in growing(3000) {
        assert_growing(growing(1 << 27).map(|rows| (Shape::new(rows, columns), 2)).collect());
    }
    for rows in growing(1 << 27) {
        assert_growing(growing(3000).map(|columns| (Shape::new(rows, columns), 2)).collect());
        assert_growing(growing(20).map(|workers| (Shape::new(rows, 20), workers)).collect());
    }
    let (result, scratch) = sizes::<F, T>(Shape::new(usize::MAX, usize::MAX), usize::MAX);
    assert!(result.max(scratch) >= usize::MAX / 16, "sizes wrapped round to {result} and {scratch}");
}

/// 1, 2 and 7 workers give the same bits.
pub fn workers_change_nothing<F: Float, T: Subject<F>>() {
    for case in cases::<F, T>() {
        let expected = fit::<F, T>(case.input(), Exec::serial()).unwrap();
        for workers in [Threads(2), Threads(7)] {
            fit::<F, T>(case.input(), Exec::on(&workers))
                .unwrap()
                .assert_same_bits(&expected, &format!("{workers:?}"));
        }
    }
}

/// A stepped run equals a whole one, and its previews are finite.
pub fn stepping_changes_nothing<F: Float, T: Subject<F>>() {
    for case in cases::<F, T>() {
        let mut run = Run::new(T::OPTIONS, case.input(), Exec::serial()).unwrap();
        while let Step::Running(progress) = run.step().unwrap() {
            assert!(progress.done <= progress.total, "{progress:?}");
            assert!(run.preview().is_none_or(|so_far| T::outcome(&so_far).floats().all(f64::is_finite)));
        }
        assert_eq!(run.step(), Ok(Step::Done));
        let stepped = T::outcome::<Owned>(&run.finish().unwrap());
        stepped.assert_same_bits(&fit::<F, T>(case.input(), Exec::serial()).unwrap(), "stepped");
    }
}

/// The observer hears of every step, and can cancel at the first and at the last.
pub fn observer_hears_and_cancels<F: Float, T: Subject<F>>() {
    let case = cases::<F, T>().next().unwrap();
    let cancelled_at = |last: usize| {
        let heard = AtomicUsize::new(0);
        let observer = |_: Progress| match heard.fetch_add(1, Ordering::Relaxed) + 1 {
            step if step == last => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        (fit::<F, T>(case.input(), Exec::serial().observed_by(&observer)).err(), heard.into_inner())
    };
    let (error, steps) = cancelled_at(usize::MAX);
    assert!(error.is_none() && steps > 0, "{steps} steps were heard, ending in {error:?}");
    for last in [1, steps] {
        assert_eq!(cancelled_at(last), (Some(Error::Cancelled), last));
    }
}

/// A serial run in the caller's buffers allocates nothing.
pub fn nothing_is_allocated<F: Float, T: Subject<F>>() {
    for case in cases::<F, T>() {
        let input = case.input();
        let (result, scratch) = sizes::<F, T>(input.shape(), 1);
        let (result, scratch) = (vec![0; result], vec![0; scratch]);
        let counted = allocation_counter::measure(|| {
            Run::new_in(T::OPTIONS, input, result, scratch, Exec::serial()).unwrap().finish().unwrap();
        });
        assert_eq!(counted.count_total, 0);
    }
}

/// Values between strided rows are never read.
pub fn strides_change_nothing<F: Float, T: Subject<F>>() {
    for table in tables::<F, T>() {
        let rows = table.rows();
        let padded: Vec<F> = rows.iter().flat_map(|row| row.iter().copied().chain([F::nan(); 3])).collect();
        let strided = Rows::strided(&padded, rows.len(), rows.columns(), rows.columns() + 3).unwrap();
        let expected = fit::<F, T>(rows, Exec::serial()).unwrap();
        fit::<F, T>(strided, Exec::serial()).unwrap().assert_same_bits(&expected, "strided");
    }
}
