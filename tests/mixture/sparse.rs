use proptest::prelude::*;
use skerry::{Float, Metric, mixture::KMeans};
use skerry_testkit::{
    check,
    data::{SparseTable, Table, blobs},
};
use skerry_tests::{
    both_floats, for_all,
    sparse::{both_forms, without_empty_rows},
    widen,
};

both_floats!(a_fit_is_one_of_the_dense_rows, groups_are_those_of_dense_rows);

/// Rounding may break a tie the other way, so the fit is judged by the dense rows, not compared with theirs.
fn a_fit_is_one_of_the_dense_rows<F: Float>() {
    for_all(
        120,
        (both_forms::<F>(1..=400, 1..=50), 1..=40usize, any::<bool>()),
        |(forms, clusters, is_cosine)| {
            let (table, sparse) = if is_cosine { without_empty_rows(&forms.0) } else { forms };
            let (rows, metric) = (table.rows(), if is_cosine { Metric::Cosine } else { Metric::Euclidean });
            let fit = KMeans::new(clusters.min(rows.len()))
                .metric(metric)
                .restarts(2)
                .tolerance(0.0)
                .fit(sparse.rows())?;
            let (model, labels) = (fit.model(), fit.labels());
            prop_assert_eq!(model.predict(sparse.rows())?, labels);

            let length = |row| check::distance(rows.row(row), &vec![F::ZERO; rows.columns()]);
            let points: Table<f64> =
                table.map(|row, _, value| if is_cosine { value / length(row) } else { value });
            let centers = widen(model.centers().as_slice().unwrap());
            let scale = if is_cosine { 1.0 } else { (0..rows.len()).map(length).fold(0.0, f64::max) };
            let slack = 64.0 * F::EPSILON.as_f64() * scale * scale;
            for (point, &label) in points.rows().iter().zip(labels) {
                let squares = Vec::from_iter(
                    centers.chunks(rows.columns()).map(|center| check::squared_distance(point, center)),
                );
                prop_assert!(squares.iter().all(|other| squares[label as usize] <= other + slack));
            }
            for (cluster, center) in
                centers.chunks(rows.columns()).enumerate().filter(|_| !is_cosine && fit.converged())
            {
                let members = Vec::from_iter(
                    points
                        .rows()
                        .iter()
                        .zip(labels)
                        .filter(|each| *each.1 == cluster as i32)
                        .map(|each| each.0),
                );
                let mean =
                    |column: usize| members.iter().map(|row| row[column]).sum::<f64>() / members.len() as f64;
                prop_assert!(
                    members.is_empty()
                        || check::squared_distance(center, &Vec::from_iter((0..rows.columns()).map(mean)))
                            <= slack
                );
            }
            Ok(())
        },
    );
}

fn groups_are_those_of_dense_rows<F: Float>() {
    let table: Table<F> = blobs::<F>(900, 30, 6, 0).map(|_, _, value| (value - 2.0).max(0.0));
    let (table, sparse) = without_empty_rows(&table);
    for metric in [Metric::Euclidean, Metric::Cosine] {
        let kmeans = KMeans::new(6).metric(metric);
        let (found, expected) = (kmeans.fit(sparse.rows()).unwrap(), kmeans.fit(&table).unwrap());
        assert_eq!(found.labels(), expected.labels());
        check::close(&[found.inertia()], &[expected.inertia()], 1e-4).unwrap();
        assert_eq!(
            expected.model().predict(SparseTable::with_zeros(&table, |_, _| true).rows()).unwrap(),
            found.labels()
        );
    }
}

#[test]
fn rows_of_fewer_directions_than_clusters_settle() {
    let table = Table::<f64>::from_fn(90, 9, |row, column| {
        f64::from(row % 3 == column % 3) * ((1 + row) * (1 + column)) as f64 / 7.0
    });
    let kmeans = KMeans::new(6).metric(Metric::Cosine).tolerance(0.0);
    assert!(kmeans.fit(SparseTable::new(&table).rows()).unwrap().converged());
}
