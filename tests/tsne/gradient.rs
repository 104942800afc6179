//! Each way of summing the repulsion, against the exact gradient.

use proptest::prelude::*;
use skerry::{
    Exec, Float, Input, Rows, Stream,
    neighbors::Knn,
    tsne::{Repulsion, Tsne},
};
use skerry_testkit::{
    data::{Table, blobs},
    strategy::tables,
};
use skerry_tests::{both_floats, for_all, levels};

use crate::naive;

/// The relative error of the gradient that one step from `start` follows, and the divergence's error there.
pub fn errors<F: Float>(
    options: Tsne,
    input: Input<'_, F>,
    start: Rows<'_, F>,
    exact: &(f64, Vec<f64>),
    exec: Exec<'_>,
) -> (f64, f64) {
    let (dimensions, (divergence, gradient)) = (start.columns(), exact);
    let largest =
        |values: &mut dyn Iterator<Item = f64>| values.fold(0.0, |most, value| value.abs().max(most));
    let reach = largest(&mut start.iter().flatten().map(|value| value.as_f64())).min(1.0);
    let rate = reach / largest(&mut gradient.iter().copied());
    let fit = |iterations| {
        let options = options.dimensions(dimensions).iterations(iterations).learning_rate(rate);
        options.fit_with(input.starting_at(start), exec).unwrap()
    };
    // The first step has a gain of 0.8, and also shifts the whole map, whose gradients add up to 0.
    let moved = fit(1);
    let step = |row: usize, axis: usize| {
        (start.row(row)[axis].as_f64() - moved.embedding().row(row)[axis].as_f64()) / (0.8 * rate)
    };
    let (mut wrong, mut right) = (0.0, 0.0);
    for axis in 0..dimensions {
        let shift = (0..start.len()).map(|row| step(row, axis)).sum::<f64>() / start.len() as f64;
        for (row, exact) in gradient.iter().skip(axis).step_by(dimensions).enumerate() {
            (wrong, right) = (wrong + (step(row, axis) - shift - exact).powi(2), right + exact * exact);
        }
    }
    ((wrong / right).sqrt(), (fit(0).kl_divergence().as_f64() - divergence).abs())
}

/// The error that rounding leaves: `f32` divides to 11 bits where that is quicker.
pub fn rounding<F: Float>() -> f64 {
    if size_of::<F>() == 4 { 1e-3 } else { 1e-7 }
}

fn exact_sums_match_the_formula<F: Float>() {
    let cases =
        (tables::<F>(9..=70, 1..=4), 1..=3usize, prop::sample::select(&[1.0, 1.0, 0.4, 7.0][..]), 1.0..5.0);
    for_all(60, cases, |(table, dimensions, alpha, exaggeration)| {
        let (rows, perplexities) = (table.rows().len(), [1.7, 2.6]);
        // Rows at distance 0 would move as one.
        let found = Knn::new(8).fit(&table).unwrap();
        let distances: Vec<F> = found.distances().iter().map(|&distance| distance + F::ONE).collect();
        let neighbors = skerry::Neighbors::new(found.indices(), &distances, 8).unwrap();
        let start = blobs::<F>(rows, dimensions, 2, rows as u64);
        let exact =
            naive::objective(&naive::affinities(neighbors, &perplexities), start.rows(), alpha, exaggeration);
        let options =
            Tsne::new().perplexities(&perplexities).degrees_of_freedom(alpha).exaggeration(exaggeration);
        for (options, exec) in
            [options.repulsion(Repulsion::Exact), options.repulsion(Repulsion::Tree).angle(0.0)]
                .into_iter()
                .zip(levels())
        {
            let errors = errors(options, neighbors.into(), start.rows(), &exact, exec);
            prop_assert!(errors.0.max(errors.1) < rounding::<F>(), "{errors:?}");
        }
        Ok(())
    });
}

/// Clusters of uneven sizes and densities, `side` across.
fn clustered<F: Float>(rows: usize, dimensions: usize, side: f64) -> Table<F> {
    let (mut stream, centers) = (Stream::new(3), blobs::<f64>(12, dimensions, 12, 5));
    Table::from_fn(rows, dimensions, |row, axis| {
        let cluster = (row % 144).isqrt();
        side / 25.0
            * (centers.rows().row(cluster)[axis] + (0.3 + cluster as f64 / 12.0) * stream.normal::<f64>())
    })
}

/// With next to no attraction, the gradient is the repulsion.
fn approximations_have_the_stated_error<F: Float>() {
    const ROWS: usize = 900;
    let found = Knn::new(6).fit(&blobs::<F>(ROWS, 3, 3, 0)).unwrap();
    let p = naive::affinities(found.neighbors(), &[2.0]);
    for (dimensions, side, alpha) in [
        (2, 1e-3, 1.0),
        (2, 4.0, 1.0),
        (2, 20.0, 1.0),
        (2, 60.0, 1.0),
        (2, 30.0, 0.5),
        (2, 30.0, 3.0),
        (1, 150.0, 1.0),
        (3, 30.0, 1.0),
    ] {
        let start = clustered::<F>(ROWS, dimensions, side);
        let exact = naive::objective(&p, start.rows(), alpha, 1e-3);
        let options = Tsne::new().degrees_of_freedom(alpha).exaggeration(1e-3);
        let limits = [(Repulsion::Exact, rounding::<F>()), (Repulsion::Tree, 0.02), (Repulsion::Grid, 0.02)];
        for (method, limit) in limits.into_iter().take(if dimensions == 3 { 2 } else { 3 }) {
            let errors = errors(
                options.repulsion(method),
                found.neighbors().into(),
                start.rows(),
                &exact,
                Exec::serial(),
            );
            assert!(
                errors.0.max(errors.1) < limit,
                "{method:?}, {dimensions}-D, {side} across, {alpha}: {errors:?}"
            );
        }
    }
}

/// A map too wide or too sparse for the grid still gets its repulsion.
fn the_tree_stands_in_for_the_grid<F: Float>() {
    let found = Knn::new(6).fit(&blobs::<F>(50, 3, 3, 0)).unwrap();
    let p = naive::affinities(found.neighbors(), &[2.0]);
    for side in [100.0, 2000.0] {
        let start = clustered::<F>(50, 2, side);
        let (options, exact) =
            (Tsne::new().repulsion(Repulsion::Grid), naive::objective(&p, start.rows(), 1.0, 1.0));
        let errors = errors(options, found.neighbors().into(), start.rows(), &exact, Exec::serial());
        assert!(errors.0.max(errors.1) < 0.005, "{side} across: {errors:?}");
    }
}

both_floats!(
    exact_sums_match_the_formula,
    approximations_have_the_stated_error,
    the_tree_stands_in_for_the_grid
);
