use skerry::{
    Exec, Float, Result, Rows,
    neighbors::{CoreDistances, Index, IndexModel, Knn, KnnFit, Metric, Search, SpanningTree},
};
use skerry_tests::{conformance, conformance::Outcome, widen};

fn graph<F: Float, S: AsRef<[u64]>>(fit: &KnnFit<F, S>) -> Outcome {
    Outcome::default().indices(fit.indices()).per_row(fit.distances())
}

fn query<F: Float>(
    index: IndexModel<F, &[u64]>,
    rows: Rows<'_, F>,
    scratch: &mut [u64],
    exec: Exec<'_>,
) -> Result<Vec<f64>> {
    let k = 3;
    let (mut indices, mut distances) = (vec![0; rows.len() * k], vec![F::ZERO; rows.len() * k]);
    index.query_in(rows, k, &mut indices, &mut distances, scratch, exec)?;
    assert!(indices.iter().all(|&row| (row as usize) < index.shape().rows));
    let mut counts = vec![0; rows.len()];
    index.count_within_in(rows, F::of(2.0), &mut counts, scratch, exec)?;
    let per_row = indices.chunks(k).zip(distances.chunks(k)).zip(counts);
    Ok(per_row
        .flat_map(|((indices, distances), count)| {
            [vec![indices[0].into(), count.into()], widen(distances)].concat()
        })
        .collect())
}

conformance! {
    exact: Knn = Knn::new(5).search(Search::Exact),
    shapes: [(2100, 3), (100, 3), (1300, 21)],
    takes: [Sparse, Distances],
    outcome: |fit| graph(fit).shift_free(fit.distances()),
}

conformance! {
    approximate: Knn = Knn::new(5).search(Search::Approximate).recall(0.9),
    shapes: [(1500, 21)],
    takes: [Sparse, Distances],
    outcome: |fit| Outcome::default().indices(fit.indices()).shift_free(fit.distances()),
}

conformance! {
    manhattan: Knn = Knn::new(5).metric(Metric::Manhattan),
    shapes: [(300, 2), (200, 21)],
    takes: [Distances],
    outcome: |fit| graph(fit).shift_free(fit.distances()),
}

conformance! {
    index: Index = Index::new().search(Search::Approximate),
    shapes: [(700, 3), (1300, 21)],
    takes: [Sparse],
    outcome: |index| Outcome::default().model(index.to_bytes()),
    apply: |model: IndexModel, rows, scratch, exec| query(model, rows, scratch, exec),
}

conformance! {
    spanning_tree: SpanningTree = SpanningTree::new().min_samples(3),
    shapes: [(60, 2), (1100, 3), (600, 21)],
    takes: [Distances],
    outcome: |fit| Outcome::default()
        .counts(fit.edges().as_flattened().iter().map(|&row| row as usize))
        .per_row(fit.core_distances())
        .shift_free(fit.weights()),
}

conformance! {
    core_distances: CoreDistances = CoreDistances::new(4),
    shapes: [(60, 2), (300, 3), (300, 21)],
    takes: [Distances],
    outcome: |fit| Outcome::default().per_row(fit.distances()).shift_free(fit.distances()),
}
