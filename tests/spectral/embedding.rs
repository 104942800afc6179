use proptest::{prelude::*, sample::select};
use skerry::{
    Error, Exec, Float, Graph, Stream,
    affinities::{SpectralEmbedding, components},
};
use skerry_testkit::check;
use skerry_tests::{Reference, Threads, assert_close, both_floats, for_all, widen};

both_floats!(
    equals_scikit_learn,
    finds_the_smallest_eigenpairs,
    a_ring_has_its_repeated_eigenvalues,
    a_long_ring_takes_a_few_iterations,
    each_component_gets_its_own_vectors,
    iterations_are_bounded,
    bad_graphs_are_refused,
);

/// A graph that owns its edges.
pub struct Sparse<F> {
    offsets: Vec<u32>,
    targets: Vec<u32>,
    weights: Vec<F>,
}

impl<F: Float> Sparse<F> {
    /// The edges for which `weight` gives one, zeros included.
    pub fn from_fn(rows: usize, weight: impl Fn(usize, usize) -> Option<f64>) -> Self {
        let mut sparse = Self { offsets: vec![0], targets: vec![], weights: vec![] };
        for row in 0..rows {
            for (other, weight) in (0..rows).filter_map(|other| Some((other, weight(row, other)?))) {
                sparse.targets.push(other as u32);
                sparse.weights.push(F::of(weight));
            }
            sparse.offsets.push(sparse.targets.len() as u32);
        }
        sparse
    }

    pub fn of_reference(reference: &Reference) -> Self {
        let whole = |key| reference.labels(key).into_iter().map(|number| number as u32).collect();
        let weights = reference.values("weights").into_iter().map(F::of).collect();
        Self { offsets: whole("offsets"), targets: whole("targets"), weights }
    }

    pub fn graph(&self) -> Graph<'_, F> {
        Graph::new(&self.offsets, &self.targets, &self.weights).unwrap()
    }
}

fn ring<F: Float>(rows: usize) -> Sparse<F> {
    Sparse::from_fn(rows, |a, b| [1, rows - 1].contains(&a.abs_diff(b)).then_some(1.0))
}

/// An error that each float can reach.
fn reachable<F: Float>() -> f64 {
    if size_of::<F>() == 4 { 1e-3 } else { 1e-8 }
}

fn equals_scikit_learn<F: Float>() {
    let reference = Reference::load("spectral");
    let fit = SpectralEmbedding::new(5)
        .tolerance(1e-10)
        .fit(Sparse::<F>::of_reference(&reference).graph())
        .unwrap();
    assert!(fit.converged() && fit.components() == 1);
    assert_close(fit.embedding().as_slice().unwrap(), &reference.values("embedding"), reachable::<F>());
}

/// Random graphs, from dust through trees to cliques, with loops, empty edges and equal weights. With all the
/// eigenpairs checked, the first few are known to be the smallest.
fn finds_the_smallest_eigenpairs<F: Float>() {
    let graphs = (1..=40usize, select(&[0.03, 0.08, 0.3, 1.0][..]), any::<bool>(), any::<u64>().no_shrink());
    for_all(150, (graphs, 1..=12usize), |((rows, density, equal, seed), wanted)| {
        let weight = |a: usize, b: usize| {
            let mut stream = Stream::new(seed).keyed(a.min(b) as u64).keyed(a.max(b) as u64);
            (stream.unit::<f64>() < density).then(|| if equal { 1.0 } else { stream.below(9) as f64 * 100.0 })
        };
        let (sparse, wanted) = (Sparse::<F>::from_fn(rows, weight), wanted.min(rows));
        let [all, few] =
            [rows, wanted].map(|count| SpectralEmbedding::new(count).tolerance(1e-10).fit(sparse.graph()));
        let (all, few) = (all?, few?);
        for fit in [&all, &few] {
            prop_assert!(fit.converged());
            check::laplacian_eigenvectors(
                sparse.graph(),
                fit.eigenvalues(),
                fit.embedding(),
                reachable::<F>(),
            )?;
        }
        for (found, expected) in few.eigenvalues().iter().zip(all.eigenvalues()) {
            prop_assert!((*found - *expected).abs().as_f64() < reachable::<F>());
        }

        // Each row takes the least label among its neighbours, until none changes.
        let mut expected: Vec<i32> = (0..rows as i32).collect();
        for (a, b) in (0..rows * rows * rows).map(|pair| (pair / rows % rows, pair % rows)) {
            if expected[b] < expected[a] && weight(a, b) > Some(0.0) {
                expected[a] = expected[b];
            }
        }
        let (count, mut labels) =
            (skerry_core::__private::number_by_first_row(&mut expected, &mut [0; 40]), vec![0; rows]);
        prop_assert_eq!((components(sparse.graph(), &mut labels)?, few.components()), (count, count));
        prop_assert!(labels == expected && few.component_labels() == expected);
        Ok(())
    });
}

fn a_ring_has_its_repeated_eigenvalues<F: Float>() {
    let (sparse, options) = (ring::<F>(1100), SpectralEmbedding::new(5));
    let fit = options.fit_with(sparse.graph(), Exec::serial()).unwrap();
    let expected =
        [0.0, 1.0, 1.0, 2.0, 2.0].map(|waves| 1.0 - (std::f64::consts::TAU * waves / 1100.0).cos());
    assert!(fit.converged());
    assert_close(fit.eigenvalues(), &expected, 1e-3);
    let shared = options.fit_with(sparse.graph(), Exec::on(&Threads(7))).unwrap();
    assert!(shared.embedding().as_slice() == fit.embedding().as_slice());
}

/// A ring of 30 among the even rows, a ring of 29 among the odd ones, and a row alone: two circles and a point.
fn a_long_ring_takes_a_few_iterations<F: Float>() {
    // Each row is joined to the next three, in an order that is not the rows'.
    const ROWS: usize = 3001;
    let steps = |a: usize, b: usize| (a * 700 + (ROWS - b) * 700) % ROWS;
    let ring =
        Sparse::<F>::from_fn(ROWS, |a, b| (1..=3).contains(&steps(a, b).min(steps(b, a))).then_some(1.0));
    let fit = SpectralEmbedding::new(7).max_iterations(30).fit(ring.graph()).unwrap();
    assert!(fit.converged());
    for (value, turns) in widen(&fit.eigenvalues()[1..]).into_iter().zip([1, 1, 2, 2, 3, 3]) {
        let fall = |step: i32| 1.0 - (std::f64::consts::TAU * f64::from(turns * step) / ROWS as f64).cos();
        assert!(
            (value / ((1..=3).map(fall).sum::<f64>() / 3.0) - 1.0).abs() < 1e-3,
            "{value} for {turns} turns"
        );
    }
    let radii =
        fit.embedding().iter().map(|row| row[1].as_f64().hypot(row[2].as_f64()) * (3.0 * ROWS as f64).sqrt());
    assert!(radii.into_iter().all(|radius| (radius - 1.0).abs() < 1e-2));
}

fn each_component_gets_its_own_vectors<F: Float>() {
    let linked = |a: usize, b: usize| a.max(b) < 59 && [2, 58 - a % 2 * 2].contains(&a.abs_diff(b));
    let sparse = Sparse::<F>::from_fn(60, |a, b| linked(a, b).then_some(3.0));
    let fit = SpectralEmbedding::new(2).each_component(true).fit(sparse.graph()).unwrap();
    let squared_radii: Vec<F> = fit.embedding().iter().map(|at| at[0] * at[0] + at[1] * at[1]).collect();
    assert_close(&squared_radii, &[&[2.0; 59][..], &[0.0]].concat(), 1e-3);
}

fn iterations_are_bounded<F: Float>() {
    let fit = SpectralEmbedding::new(3).max_iterations(10).fit(ring::<F>(500).graph()).unwrap();
    assert!(!fit.converged() && fit.embedding().iter().flatten().all(|value| value.is_finite()));
}

fn bad_graphs_are_refused<F: Float>() {
    let lopsided = Sparse::<F>::from_fn(4, |a, b| Some(if (a, b) == (1, 2) { 2.0 } else { 1.0 }));
    assert!(matches!(SpectralEmbedding::new(2).fit(lopsided.graph()), Err(Error::Unsupported(_))));
    let error = SpectralEmbedding::new(5).fit(ring::<F>(4).graph()).unwrap_err();
    assert_eq!(error, Error::TooFewRows { needed: 5, given: 4 });

    let with_outlier = |weight: F| {
        let sparse =
            Sparse::<F>::from_fn(12, |a, b| Some(if a == 7 || b == 7 { weight.as_f64() } else { 1.0 }));
        let fit = SpectralEmbedding::new(7).fit(sparse.graph())?;
        Ok(fit.embedding().iter().flatten().all(|value| value.is_finite()))
    };
    assert!(matches!(with_outlier(F::TINY * F::EPSILON), Err(Error::InvalidRow { row: 7, .. })));
    assert_eq!(with_outlier(F::TINY * F::of(64.0)), Ok(true));
}

#[test]
fn unchecked_graphs_and_lists_are_refused() {
    use skerry::{Input, Neighbors, density::Dbscan, spectral, tsne::Tsne, umap::Umap};

    let graphs = [
        Graph::packed(&[0, 5, 2], &[1, 0], &[1.0f32, 1.0]),
        Graph::packed(&[1, 1, 2], &[1, 0], &[1.0, 1.0]),
        Graph::packed(&[0, 1, 3], &[1, 0], &[1.0, 1.0]),
        Graph::packed(&[0, 1, 2], &[1, 0], &[1.0]),
        Graph::packed(&[0, 1, 2], &[7, 0], &[1.0, 1.0]),
        Graph::packed(&[0, 1, 2], &[1, 0], &[f32::NAN; 2]),
    ];
    for graph in graphs {
        let refusal = Some(graph.check().unwrap_err());
        assert_eq!(components(graph, &mut [0; 2]).err(), refusal);
        assert_eq!(SpectralEmbedding::new(1).fit(graph).err(), refusal);
        assert_eq!(spectral::SpectralClustering::new(2).fit(graph).err(), refusal);
        assert_eq!(Input::from(graph).check_values(Exec::serial()).err(), refusal);
    }
    let indices = [1, 2, 0, 2, 1, 0, 2, 1, 0];
    for lists in
        [Neighbors::packed(&indices[..8], &[1.0f32; 3], 2), Neighbors::packed(&indices, &[1.0; 9], 2)]
    {
        assert!(matches!(lists.check(), Err(Error::Mismatch { .. })));
        assert!(Tsne::new().fit(lists).is_err() && Umap::new().fit(lists).is_err());
        assert!(Dbscan::new(1.0).fit(lists).is_err());
    }
}

skerry_tests::conformance! {
    conformance: SpectralEmbedding = SpectralEmbedding::new(4),
    takes: [Graph],
    outcome: |fit| Outcome::default()
        .labels(fit.component_labels())
        .per_row(fit.embedding().as_slice().unwrap())
        .values(fit.eigenvalues()),
}
