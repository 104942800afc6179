use proptest::{prelude::*, sample::select};
use skerry::{
    Distances, Exec, Float, Input, Rows,
    neighbors::{Knn, Metric},
    umap::{Init, Umap, UmapModel},
};
use skerry_testkit::{
    check::{self, squared_distance},
    data::{Table, blobs},
    strategy::tables,
};
use skerry_tests::{assert_close, both_floats, for_all, widen};

use crate::reference::kept_neighbors;

both_floats!(
    any_options_give_a_map_and_a_model,
    maps_balance_the_exact_forces,
    every_form_of_input_gives_the_same_map,
    every_start_and_dimension_keeps_neighbors,
    a_given_start_keeps_its_shape,
    the_spread_only_scales,
);

fn any_options() -> impl Strategy<Value = Umap> {
    let graph = (select(&[0.0, 1.0, 2.5, 1e300][..]), select(&[0.0, 0.5, 1.0][..]));
    let curve = (select(&[0.0, 0.1, 1.0][..]), select(&[1e-6, 1.0, 1e6][..]));
    let forces = (select(&[1e-3, 1.0, 1e300][..]), select(&[0, 5, 1000][..]), select(&[0.0, 1.0, 1e6][..]));
    let density = (select(&[0.0, 2.0, 1e6][..]), select(&[0.3, 1.0][..]), select(&[0.0, 0.1][..]));
    let rest = (1..=9usize, 0..=30usize, select(&[Init::Pca, Init::Spectral, Init::Random][..]));
    (graph, curve, forces, density, rest).prop_map(
        |(graph, curve, forces, density, (dimensions, epochs, init))| {
            Umap::new()
                .local_connectivity(graph.0)
                .union_share(graph.1)
                .min_dist(curve.0 * curve.1)
                .spread(curve.1)
                .learning_rate(forces.0)
                .negative_samples(forces.1)
                .repulsion_strength(forces.2)
                .density_weight(density.0)
                .density_share(density.1)
                .density_variance_shift(density.2)
                .dimensions(dimensions)
                .epochs(epochs)
                .init(init)
        },
    )
}

fn any_options_give_a_map_and_a_model<F: Float>() {
    for_all(300, (tables::<F>(2..=60, 1..=6), any_options(), 2..=20usize), |(table, umap, neighbors)| {
        let fit = umap.neighbors(neighbors.min(table.rows().len())).keep_model(true).fit(&table)?;
        check::map(table.rows(), fit.embedding())?;
        let model = UmapModel::<F>::load(&fit.model()?.to_bytes()?)?;
        let placed = model.transform(&table)?;
        prop_assert_eq!(Some(&placed[..]), fit.embedding().as_slice());
        let others = table.map::<F>(|row, _, value| value * (1.0 + row as f64 / 8.0));
        prop_assert!(model.transform(others.rows().slice(0..8))?.iter().all(|at| at.is_finite()));
        Ok(())
    });
}

/// At a minimum of the documented loss, stretching the map gains as much in repulsion as it loses in attraction.
fn maps_balance_the_exact_forces<F: Float>() {
    let (table, rows) = (blobs::<F>(300, 6, 1, 0), 300);
    let lists = Knn::new(14).fit(&table).unwrap();
    let mut directed = vec![vec![0.0; rows]; rows];
    for (row, directed) in directed.iter_mut().enumerate() {
        let ((others, distances), mut weights) = (lists.neighbors().row(row), [F::ZERO; 14]);
        skerry::affinities::FuzzySet::new().memberships(distances, None, &mut weights, Exec::serial());
        others.iter().zip(weights).for_each(|(&other, weight)| directed[other as usize] = weight.as_f64());
    }
    let weight = |i: usize, j: usize| directed[i][j] + directed[j][i] - directed[i][j] * directed[j][i];
    let degrees: Vec<f64> = (0..rows).map(|i| (0..rows).map(|j| weight(i, j)).sum()).collect();

    for (min_dist, samples, strength, dimensions) in [(0.1, 5, 1.0, 2), (0.0, 2, 4.0, 2), (0.9, 10, 0.3, 3)] {
        let umap = Umap::new().min_dist(min_dist).negative_samples(samples).repulsion_strength(strength);
        let fit = umap.dimensions(dimensions).fit(&table).unwrap();
        let (map, (a, b)) = (fit.embedding(), fit.curve());
        let (mut attraction, mut repulsion) = (0.0, 0.0);
        for (i, j) in (0..rows).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let q = 1.0 / (1.0 + a.as_f64() * squared_distance(map.row(i), map.row(j)).powf(b.as_f64()));
            attraction += weight(i, j) * (1.0 - q);
            repulsion += strength * samples as f64 * (degrees[i] + degrees[j]) / (4 * rows) as f64 * q;
        }
        assert!(
            (attraction / repulsion - 1.0).abs() < 0.08,
            "{attraction} against {repulsion} at {min_dist}"
        );
    }
}

fn every_form_of_input_gives_the_same_map<F: Float>() {
    let (table, umap) = (blobs::<F>(80, 3, 2, 0), Umap::new().epochs(20));
    let lists = Knn::new(20).metric(Metric::Chebyshev).fit(&table).unwrap();
    let matrix = Table::<F>::from_fn(80, 80, |a, b| {
        let gaps = table.rows().row(a).iter().zip(table.rows().row(b)).map(|(&a, &b)| (a - b).abs().as_f64());
        gaps.fold(0.0, f64::max)
    });
    let start = blobs::<F>(80, 2, 2, 1);
    let inputs =
        [Input::from(&table), lists.neighbors().into(), Distances::square(matrix.rows()).unwrap().into()];
    let maps = inputs.map(|input| {
        let fit = umap.metric(Metric::Chebyshev).fit(input.starting_at(&start)).unwrap();
        widen(fit.embedding().as_slice().unwrap())
    });
    assert!(maps[0] == maps[1] && maps[1] == maps[2]);
    assert!(kept_neighbors(table.rows(), Umap::new().fit(lists.neighbors()).unwrap().embedding()) > 0.65);
}

fn every_start_and_dimension_keeps_neighbors<F: Float>() {
    let table = blobs::<F>(600, 3, 4, 5);
    for (init, dimensions, least) in [
        (Init::Pca, 1, 0.28),
        (Init::Pca, 2, 0.6),
        (Init::Spectral, 2, 0.6),
        (Init::Random, 2, 0.6),
        (Init::Spectral, 3, 0.7),
        (Init::Pca, 10, 0.7),
    ] {
        let fit = Umap::new().init(init).dimensions(dimensions).epochs(100).fit(&table).unwrap();
        let kept = kept_neighbors(table.rows(), fit.embedding());
        assert!(kept > least, "{kept} from {init:?} in {dimensions} dimensions");
    }
}

fn a_given_start_keeps_its_shape<F: Float>() {
    let table = blobs::<F>(90, 5, 3, 0);
    let start =
        Table::<F>::from_fn(90, 2, |row, axis| 1e3 + [[0.0, 0.0], [9.0, 0.0], [0.0, 3.0]][row % 3][axis]);
    let sides = |map: Rows<'_, F>| [1, 2].map(|row| squared_distance(map.row(0), map.row(row)).sqrt());
    let fit = |epochs| Umap::new().epochs(epochs).fit(Input::from(&table).starting_at(&start)).unwrap();
    let [long, short] = sides(fit(0).embedding());
    assert!((long / short - 3.0).abs() < 0.01, "{long} and {short}");
    let fit = fit(100);
    let [origin, east, north] = [0, 1, 2].map(|row| fit.embedding().row(row));
    assert!(east[0] > origin[0].max(north[0]) && north[1] > origin[1].max(east[1]));
}

fn the_spread_only_scales<F: Float>() {
    let (table, umap) = (blobs::<F>(50, 3, 2, 0), Umap::new().epochs(30));
    let [small, large] =
        [1.0, 8.0].map(|scale| umap.min_dist(0.25 * scale).spread(scale).fit(&table).unwrap());
    let scaled: Vec<f64> = small.embedding().iter().flatten().map(|at| 8.0 * at.as_f64()).collect();
    assert_close(large.embedding().as_slice().unwrap(), &scaled, 1e-6);
}
