//! Items that are known only by their distances.

use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use skerry::{
    CachedDistances, Distances, Error, Exec, Float, Rows, Stream,
    density::{Dbscan, Hdbscan, Metric, Optics, Selection},
    linkage::{Cut, Linkage, Method, Placement},
};
use skerry_testkit::data::Table;
use skerry_tests::{Threads, both_floats, for_all};

both_floats!(new_items_get_the_labels_of_new_rows);

/// Small whole numbers, whose Manhattan distances are exact and often tie.
fn lattice<F: Float>(rows: usize, side: usize, seed: u64) -> Table<F> {
    let mut stream = Stream::new(seed);
    Table::from_fn(rows, 2, |_, _| stream.below(side) as f64)
}

fn manhattan<F: Float>(a: &[F], b: &[F]) -> F {
    a.iter().zip(b).map(|(&a, &b)| (a - b).abs()).sum()
}

fn new_items_get_the_labels_of_new_rows<F: Float>() {
    for_all(200, (6..80usize, 3..40usize, 1..6usize, any::<[bool; 3]>(), any::<u64>()), |case| {
        let (len, side, samples, [leaf, single, widen], seed) = case;
        let (table, new) = (lattice::<F>(len, side, seed), lattice::<F>(40, side + 3, !seed));
        let rows = table.rows();
        let items = CachedDistances::new(len, |a, b| manhattan(rows.row(a), rows.row(b)))?;
        let each = |label: &dyn Fn(&[F]) -> skerry::Result<i32>| -> skerry::Result<Vec<i32>> {
            let distances = |new| Vec::from_iter(rows.iter().map(|row| manhattan(row, new)));
            new.rows().iter().map(|new| label(&distances(new))).collect()
        };

        let dbscan = Dbscan::new(3.0).min_samples(samples);
        let (fit, kept) = (dbscan.fit(&items)?, dbscan.metric(Metric::Manhattan).keep_model(true).fit(rows)?);
        prop_assert_eq!(
            each(&|distances| fit.predict_from_distances(distances))?,
            kept.model()?.predict(&new)?
        );

        let hdbscan = Hdbscan::new(3)
            .min_samples(samples)
            .selection(if leaf { Selection::Leaf } else { Selection::ExcessOfMass })
            .allow_single_cluster(single)
            .selection_epsilon(if widen { 4.0 } else { 0.0 });
        let (fit, kept) =
            (hdbscan.fit(&items)?, hdbscan.metric(Metric::Manhattan).keep_model(true).fit(rows)?);
        prop_assert_eq!(
            each(&|distances| fit.predict_from_distances(distances))?,
            kept.model()?.predict(&new)?
        );

        let labels = Linkage::new(Method::Average).fit(&items)?.cut(Cut::Clusters(samples))?;
        let cut = Placement::new(&labels).metric(Metric::Manhattan);
        prop_assert_eq!(
            each(&|distances| cut.predict_from_distances(distances))?,
            cut.fit(rows)?.predict(&new)?
        );
        Ok(())
    });
}

#[test]
fn a_closure_is_called_once_a_pair_if_memory_allows() -> skerry::Result<()> {
    let (table, calls, pairs) = (lattice::<f32>(300, 1000, 5), AtomicUsize::new(0), 300 * 299 / 2);
    let distance = |a: usize, b: usize| {
        assert!(a < b);
        calls.fetch_add(1, Ordering::Relaxed);
        manhattan(table.rows().row(a), table.rows().row(b))
    };
    let labels = |distances: Distances<'_, f32>| -> skerry::Result<_> {
        Ok([
            Hdbscan::new(5).fit(distances)?.labels().to_vec(),
            Dbscan::new(60.0).fit(distances)?.labels().to_vec(),
            Optics::new().fit(distances)?.labels().to_vec(),
            Linkage::new(Method::Complete).fit(distances)?.cut(Cut::Clusters(4))?,
        ])
    };
    let stored = CachedDistances::new_with(300, distance, 4 * pairs, Exec::on(&Threads(3)))?;
    let expected = labels(stored.distances())?;
    assert_eq!(calls.swap(0, Ordering::Relaxed), pairs);

    let computed = CachedDistances::new_with(300, distance, 4 * pairs - 1, Exec::serial())?;
    assert_eq!((calls.load(Ordering::Relaxed), computed.distances().is_stored()), (0, false));
    assert_eq!(labels(computed.distances())?, expected);
    assert_eq!(CachedDistances::new(1, distance)?.distances().len(), 1);
    assert!(CachedDistances::new(0, distance).is_err());
    Ok(())
}

#[test]
fn bad_distances_are_named() {
    for most_bytes in [0, usize::MAX] {
        let spoilt = |a, b| if (a, b) == (2, 4) { f32::NAN } else { 1.0 };
        let items = CachedDistances::new_with(6, spoilt, most_bytes, Exec::serial()).unwrap();
        let expected = Some(Error::NotFinite { row: 2, column: 4 });
        assert_eq!(Dbscan::new(1.0).fit(&items).err(), expected);
        assert_eq!(Hdbscan::new(2).fit(&items).err(), expected);
        assert_eq!(Linkage::new(Method::Average).fit(&items).err(), expected);
    }
    let fit = Hdbscan::new(2).fit(Rows::from(&[[0.0f32], [1.0], [5.0]])).unwrap();
    assert_eq!(
        fit.predict_from_distances(&[1.0, f32::NAN, 1.0]),
        Err(Error::NotFinite { row: 0, column: 1 })
    );
    assert!(
        fit.predict_from_distances(&[1.0, -1.0, 1.0]).is_err() && fit.predict_from_distances(&[1.0]).is_err()
    );
    assert!(Placement::new(&[]).predict_from_distances::<f32>(&[]).is_err());
    assert!(Placement::new(&[0, -1]).predict_from_distances(&[1.0, 2.0]).is_err());
}
