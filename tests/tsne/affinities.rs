//! Calibrating, ordering and symmetrising, against dense versions.

use proptest::prelude::*;
use skerry::{Exec, Float, Neighbors, neighbors::Knn};
use skerry_affinities::{
    __private::{Directed, Symmetric, SymmetricRef, symmetrize},
    calibrate,
};
use skerry_testkit::{
    check,
    data::{Table, blobs},
    strategy::tables,
};
use skerry_tests::{Threads, assert_close, both_floats, for_all, levels};

use crate::naive;

/// The buffer of t-SNE's graph, built over garbage.
pub fn build<F: Float>(neighbors: Neighbors<'_, F>, k: usize, perplexity: f64, exec: Exec<'_>) -> Vec<u64> {
    let mut buffer = vec![u64::MAX; Symmetric::<F>::len(neighbors.len(), k)];
    let weigh =
        |distances: &[F], weights: &mut [F]| calibrate(distances, &[F::of(perplexity)], weights, exec);
    Directed::carve(&mut buffer, neighbors.len(), k).weigh(neighbors, weigh, exec);
    symmetrize::<F>(&mut buffer, neighbors.len(), k, |out, back| out + back, exec);
    buffer
}

/// P, row after row.
pub fn dense<F: Float>(symmetric: SymmetricRef<'_, F>) -> Vec<f64> {
    let (graph, order) = (symmetric.graph(), symmetric.locality().order);
    let mut p = vec![0.0; order.len() * order.len()];
    for (place, &row) in order.iter().enumerate() {
        for (&target, weight) in graph.row(place).0.iter().zip(graph.row(place).1) {
            p[row as usize * order.len() + order[target as usize] as usize] =
                weight.as_f64() / (2 * order.len()) as f64;
        }
    }
    p
}

fn calibration_reaches_the_perplexity<F: Float>() {
    let gaps =
        prop::collection::vec(prop_oneof![Just(0.0), 0.0..1.0, (-8.0..8.0).prop_map(f64::exp2)], 1..100);
    let scales = prop::sample::select(&[1e-11, 1.0, 1e9][..]);
    for_all(
        500,
        (gaps, prop_oneof![Just(0.0), 0.0..1e3], scales, 0.0..1.1),
        |(gaps, first, scale, share)| {
            let ascending = gaps.iter().scan(first, |sum, gap| Some(std::mem::replace(sum, *sum + gap)));
            let distances: Vec<F> = ascending.map(|distance| F::of(distance * scale)).collect();
            let (count, tied) =
                (distances.len(), distances.iter().filter(|&&other| other == distances[0]).count());
            let perplexity = F::of(1.0 + share * count as f64);
            let reachable = perplexity.as_f64().clamp(tied as f64, count as f64);
            for exec in levels() {
                let mut weights = vec![F::nan(); count];
                calibrate(&distances, &[perplexity], &mut weights, exec);
                prop_assert_eq!(check::perplexity(&weights, reachable, 1e-4), Ok(()));
            }
            Ok(())
        },
    );
}

fn the_graph_is_the_dense_one<F: Float>() {
    for_all(80, (tables::<F>(12..=60, 1..=5), 1..=9usize), |(table, k)| {
        let (rows, perplexity) = (table.rows().len(), 0.9 + k as f64 / 3.0);
        let (longer, found) = (Knn::new(k + 2).fit(&table).unwrap(), Knn::new(k).fit(&table).unwrap());
        let buffer = build(longer.neighbors(), k, perplexity, Exec::serial());
        let symmetric = SymmetricRef::<F>::carve(&buffer, rows, k);
        prop_assert_eq!(check::affinities(rows, symmetric.graph(), 2.0 * rows as f64), Ok(()));
        assert_close(&dense(symmetric), &naive::affinities(found.neighbors(), &[perplexity]).concat(), 1e-3);

        let locality = symmetric.locality();
        prop_assert!((0..rows).all(|row| locality.order[locality.places[row] as usize] as usize == row));
        Ok(())
    });
}

/// Rows in random order end up near their neighbours, on any workers.
fn the_order_keeps_neighbors_close<F: Float>() {
    let (table, k): (Table<F>, _) = (blobs(4000, 2, 1, 0), 6);
    let found = Knn::new(k).fit(&table).unwrap();
    let buffer = build(found.neighbors(), k, 3.0, Exec::serial());
    assert!(buffer == build(found.neighbors(), k, 3.0, Exec::on(&Threads(7))));
    let graph = SymmetricRef::<F>::carve(&buffer, 4000, k).graph();
    let close = |place: usize| {
        graph.row(place).0.iter().filter(|&&other| place.abs_diff(other as usize) < 64).count()
    };
    assert!((0..4000).map(close).sum::<usize>() > graph.targets().len() * 3 / 4);
}

both_floats!(calibration_reaches_the_perplexity, the_graph_is_the_dense_one, the_order_keeps_neighbors_close);
