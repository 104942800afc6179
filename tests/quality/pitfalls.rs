use skerry::{Distances, Error, Float, NOISE, quality::Silhouette};
use skerry_testkit::data::{Table, blobs};
use skerry_tests::{assert_close, both_floats};

both_floats!(
    a_singleton_scores_zero_and_noise_is_no_cluster,
    bad_labels_are_refused,
    given_distances_score_as_their_rows_do,
    a_sample_has_two_clusters
);

fn line<F: Float>(values: &[f64]) -> Table<F> {
    Table::from_fn(values.len(), 1, |row, _| values[row])
}

fn a_singleton_scores_zero_and_noise_is_no_cluster<F: Float>() {
    for (values, labels) in
        [(&[0.0, 0.1, 1.0][..], &[0, 0, 1][..]), (&[0.0, 0.1, 1.0, 0.2, 0.3], &[7, 7, 2, NOISE, NOISE])]
    {
        let fit = Silhouette::new(labels).fit(&line::<F>(values)).unwrap();
        assert_eq!(fit.scored_rows(), [0, 1, 2]);
        assert_close(fit.scores(), &[0.9, 8.0 / 9.0, 0.0], 1e-6);
        assert_close(&[fit.mean()], &[(0.9 + 8.0 / 9.0) / 3.0], 1e-6);
    }
}

fn bad_labels_are_refused<F: Float>() {
    let error = |options: Silhouette<'_>| options.fit(&line::<F>(&[0.0, 1.0, 2.0])).err();
    for labels in [[4, 4, 4], [0, 0, NOISE], [NOISE; 3]] {
        assert!(matches!(error(Silhouette::new(&labels)), Some(Error::Unsupported(_))));
    }
    assert_eq!(
        error(Silhouette::new(&[0, 1])),
        Some(Error::Mismatch { what: "labels", expected: 3, given: 2 })
    );
    assert!(matches!(
        error(Silhouette::new(&[0, 1, 1]).sample(1)),
        Some(Error::OutOfRange { name: "sample", .. })
    ));
}

fn a_sample_has_two_clusters<F: Float>() {
    let table = blobs::<F>(1000, 2, 1, 0).grouped(|row| i32::from(row == 500));
    let fit = Silhouette::new(table.groups()).sample(5).fit(&table).unwrap();
    assert!(fit.scored_rows().contains(&500) && fit.mean().is_finite());
}

fn given_distances_score_as_their_rows_do<F: Float>() {
    let table = blobs::<F>(700, 1, 3, 0).grouped(|row| [0, 1, 1, NOISE, 1, 1, 1, 1, 1, 2][row % 10]);
    let (options, gap) = (Silhouette::new(table.groups()), |a: &[F], b: &[F]| (a[0] - b[0]).abs());
    let given = options.fit(Distances::measured(table.rows(), &gap)).unwrap();
    assert_close(given.scores(), &skerry_tests::widen(options.fit(&table).unwrap().scores()), 1e-5);

    let spoilt = |a: &[F], b: &[F]| {
        if (a, b) == (table.rows().row(4), table.rows().row(699)) { F::nan() } else { gap(a, b) }
    };
    let error = options.fit(Distances::measured(table.rows(), &spoilt)).unwrap_err();
    assert_eq!(error, Error::NotFinite { row: 4, column: 699 });
}
