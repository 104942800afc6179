//! Tests of `skerry-core`.

mod kept;

use std::sync::atomic::{AtomicUsize, Ordering};

use skerry_core::{Distances, Error, Exec, Input, Neighbors, Parts, Rows, Stream, scratch};
use skerry_tests::Threads;

#[test]
fn streams_keep_their_values() {
    // SplitMix64's published first output for the seed 0.
    assert_eq!(Stream::new(0).bits(), 0xe220_a839_7b1d_cdaf);
    assert_eq!(Stream::new(0).below(1000), 883);
    assert_eq!(Stream::new(0).unit::<f32>(), 0xe2_20a8 as f32 / 16_777_216.0);
}

#[test]
fn keyed_streams_differ_and_look_normal() {
    let draws: Vec<f64> = (0..40_000).map(|key| Stream::new(key % 200).keyed(key / 200).normal()).collect();
    let moment = |power| draws.iter().map(|draw| draw.powi(power)).sum::<f64>() / draws.len() as f64;
    assert!(moment(1).abs() < 0.02 && (moment(2) - 1.0).abs() < 0.03 && (moment(4) - 3.0).abs() < 0.2);
    assert_eq!(
        draws.iter().map(|draw| draw.to_bits()).collect::<std::collections::HashSet<_>>().len(),
        draws.len()
    );
    assert_eq!(Stream::new(1).keyed_by_row(&[-0.0f32]).bits(), Stream::new(1).keyed_by_row(&[0.0f32]).bits());
}

#[test]
fn every_task_runs_once_with_a_share_of_its_own() {
    for (workers, tasks) in [(1, 5), (2, 1), (3, 100), (7, 4), (7, 0)] {
        let (runs, mut locals) = (AtomicUsize::new(0), vec![0; 2 * workers + workers / 2]);
        Exec::on(&Threads(workers)).for_each_with(&mut locals, 1..=tasks, |task, local| {
            assert_eq!(local.len(), 2);
            local[1] += task;
            runs.fetch_add(1, Ordering::Relaxed);
        });
        assert_eq!((runs.into_inner() as u64, locals.iter().sum()), (tasks, tasks * (tasks + 1) / 2));
    }
}

#[test]
fn parts_cover_their_items() {
    for len in 0..3000 {
        let parts = Parts::new(len, 10, 64);
        assert!(parts.count() <= parts.capacity() && parts.count() * parts.size() >= len);
    }
}

#[test]
fn sizes_saturate() {
    assert_eq!(scratch::words::<u8>(scratch::product(&[usize::MAX / 2, 3])), usize::MAX);
    assert_eq!(scratch::words::<f32>(usize::MAX / 2), usize::MAX);
    assert_eq!(scratch::all_of(&[usize::MAX, 1]), usize::MAX);
    assert_eq!((scratch::words::<f32>(3), scratch::any_of(&[2, 9, 4])), (2, 9));
}

#[test]
fn misshapen_inputs_are_refused() {
    assert!(matches!(Rows::new(&[1.0; 5], 2), Err(Error::Mismatch { expected: 4, given: 5, .. })));
    assert!(matches!(Rows::new(&[1.0; 4], 0), Err(Error::OutOfRange { name: "columns", .. })));
    assert!(matches!(Rows::strided(&[1.0; 4], 2, 2, 3), Err(Error::Mismatch { expected: 5, given: 4, .. })));
    assert!(matches!(Distances::condensed(&[1.0; 4]), Err(Error::Mismatch { given: 4, .. })));
    assert!(Input::from(&[[1.0], [2.0]]).weighted(&[1.0]).check_shape().is_err());
}

#[test]
fn bad_values_in_any_form_are_located() {
    let error = |input: Input<'_, f64>| input.check_values(Exec::serial()).unwrap_err().to_string();
    let rows = Input::from(&[[1.0], [2.0]]);
    assert_eq!(error(rows.weighted(&[1.0, -1.0])), "row 1: expected a finite weight of 0 or more");
    assert_eq!(error(rows.weighted(&[0.0, 0.0])), "every weight is zero");
    assert!(error(rows.starting_at(&[[f64::NAN]])).ends_with("in the start"));
    let distances = Distances::condensed(&[1.0, 1.0, -1.0]).unwrap();
    assert_eq!(error(distances.into()), "row 1, column 2: expected a distance of 0 or more");
    let own_neighbor = Neighbors::new(&[1, 1], &[1.0, 1.0], 1).unwrap();
    assert_eq!(error(own_neighbor.into()), "row 1, column 0: expected the index of another row");
}
