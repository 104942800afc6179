//! Every metric: by itself, in each score, and for medoids.

use proptest::{prelude::*, sample::select};
use skerry::{Metric::*, Stream, mixture::KMeans, neighbors::Knn, quality::*};
use skerry_testkit::{
    check,
    data::{Table, blobs},
};
use skerry_tests::{assert_close, both_floats, for_all, levels};

both_floats!(
    between_is_what_a_search_reports,
    between_refuses_bad_rows,
    scores_and_medoids_follow_their_definitions,
    medoids_span_blocks_and_stretches,
    ties_go_to_the_earlier_row,
    a_tight_cluster_has_the_right_cosine_medoid,
    noise_is_never_measured,
    unsuitable_metrics_are_refused
);

const METRICS: [Metric; 9] =
    [Euclidean, Cosine, Correlation, Manhattan, Chebyshev, Minkowski(2.5), Hamming, Jaccard, Haversine];

/// Random rows that the metric can measure.
fn suited<F: Float>(metric: Metric, rows: usize, columns: usize, stream: &mut Stream) -> Table<F> {
    Table::from_fn(rows, if metric == Haversine { 2 } else { columns }, |_, _| match metric {
        Hamming | Jaccard => stream.below(3) as f64,
        _ => 2.0 * stream.unit::<f64>() - 0.7,
    })
}

fn distance<F: Float>(metric: Metric, rows: Rows<'_, F>) -> impl Fn(usize, usize) -> f64 + Copy {
    move |a, b| metric.between(rows.row(a), rows.row(b)).unwrap().as_f64()
}

#[test]
fn names_print_and_parse() {
    for metric in METRICS.into_iter().chain([f64::INFINITY, 4.0 / 3.0, 1e30].map(Minkowski)) {
        assert_eq!(metric.to_string().parse(), Ok(metric));
        assert_eq!(metric.to_string().to_uppercase().parse(), Ok(metric));
    }
    assert_eq!(["CityBlock", "l1", "L2"].map(str::parse), [Manhattan, Manhattan, Euclidean].map(Ok));
    for text in ["", "cos", "minkowski", "minkowski:", "minkowski:p", "cosine:2"] {
        assert!(text.parse::<Metric>().unwrap_err().to_string().contains("minkowski:P"), "{text}");
    }
}

fn between_is_what_a_search_reports<F: Float>() {
    for_all(200, (select(&METRICS[..]), 2..70usize, any::<u64>()), |(metric, columns, seed)| {
        let table = suited::<F>(metric, 6, columns, &mut Stream::new(seed));
        let fit = Knn::new(5).metric(metric).fit(&table)?;
        for (at, (&other, found)) in fit.indices().iter().zip(fit.distances()).enumerate() {
            let expected = distance(metric, table.rows())(at / 5, other as usize);
            let scale = match metric {
                Chebyshev | Hamming | Jaccard | Haversine => 0.0,
                Euclidean | Manhattan if columns <= 16 => 0.0,
                Cosine | Correlation => 1.0,
                _ => expected,
            };
            prop_assert!(
                (found.as_f64() - expected).abs() <= scale * (columns + 16) as f64 * F::EPSILON.as_f64()
            );
        }
        Ok(())
    });
}

fn between_refuses_bad_rows<F: Float>() {
    let (zero, one) = (F::ZERO, F::ONE);
    for metric in METRICS {
        assert!(matches!(metric.between(&[one, zero], &[one]), Err(Error::Mismatch { .. })));
        assert!(metric.between::<F>(&[], &[]).is_err());
        assert_eq!(
            metric.between(&[one, zero], &[zero, F::nan()]),
            Err(Error::NotFinite { row: 1, column: 1 })
        );
        assert!(matches!(
            metric.between(&[one, F::min_value()], &[one, zero]),
            Err(Error::ValueTooLarge { .. })
        ));
        assert_eq!(metric.between(&[F::TINY, zero], &[F::TINY, zero]), Ok(zero));
    }
    assert!(matches!(Cosine.between(&[one], &[zero]), Err(Error::InvalidRow { row: 1, .. })));
    assert!(matches!(Correlation.between(&[one, one], &[one, zero]), Err(Error::InvalidRow { row: 0, .. })));
    assert!(Minkowski(0.5).between(&[one], &[zero]).is_err() && Haversine.between(&[one], &[zero]).is_err());
}

fn scores_and_medoids_follow_their_definitions<F: Float>() {
    let cases = (select(&METRICS[..]), 2..50usize, 3..24usize, 2..8usize, 1..5usize, any::<u64>());
    for_all(90, cases, |(metric, rows, columns, clusters, per_cluster, seed)| {
        let mut stream = Stream::new(seed);
        let table = suited::<F>(metric, rows, columns, &mut stream)
            .grouped(|row| if row < 2 { row as i32 } else { 1000 * stream.below(clusters) as i32 - 1 });
        let (labels, distance, slack) =
            (table.groups(), distance(metric, table.rows()), 500.0 * F::EPSILON.as_f64());
        let options = Medoids::new(labels).metric(metric).per_cluster(per_cluster);
        for exec in levels() {
            let fit = Silhouette::new(labels).metric(metric).sample(30).seed(seed).fit_with(&table, exec)?;
            check::silhouettes_by(distance, labels, fit.scored_rows(), fit.scores(), slack)?;
            check::medoids(distance, labels, per_cluster, options.fit_with(&table, exec)?.rows(), slack)?;
        }
        let measure = |a: &[F], b: &[F]| metric.between(a, b).unwrap();
        let given = options.fit(Distances::measured(table.rows(), &measure))?;
        check::medoids(distance, labels, per_cluster, given.rows(), slack)?;
        let fit = options.fit(&table)?;
        prop_assert_eq!(fit.labels(), given.labels());
        check::close(fit.mean_distances(), given.mean_distances(), 10.0 * slack)?;
        Ok(())
    });
}

fn medoids_span_blocks_and_stretches<F: Float>() {
    let table = blobs::<F>(1100, 3, 4, 1)
        .grouped(|row| [1, 4, 130, 513, 520].partition_point(|&end| end <= row * 7 % 1100) as i32);
    let (labels, rows) = (table.groups(), table.rows());
    let fit = Medoids::new(labels).fit(&table).unwrap();
    check::medoids(|a, b| check::distance(rows.row(a), rows.row(b)), labels, 1, fit.rows(), 1e-5).unwrap();
}

fn ties_go_to_the_earlier_row<F: Float>() {
    for metric in METRICS {
        // Twenty clusters of two rows, then one in which rows 40 to 239 repeat five rows.
        let source = suited::<F>(metric, 45, 19, &mut Stream::new(1));
        let original = |row: usize| if row < 40 { row } else { 40 + row % 5 };
        let table = Table::<F>::from_fn(240, source.rows().columns(), |row, column| {
            source.rows().row(original(row))[column].as_f64()
        })
        .grouped(|row| row.min(40) as i32 / 2);
        let fit = Medoids::new(table.groups()).metric(metric).per_cluster(3).fit(&table).unwrap();
        assert_eq!(fit.rows()[..40], Vec::from_iter(0..40), "{metric}");
        let repeated = fit.rows_of(20);
        assert!(repeated.is_sorted() && repeated[0] < 45 && repeated[2] <= repeated[0] + 10, "{metric}");
    }
}

fn a_tight_cluster_has_the_right_cosine_medoid<F: Float>() {
    let table = Table::<F>::from_fn(5, 2, |row, column| [1.0, [0.0, 4e-9, 3e-9, 1e-9, 2e-9][row]][column]);
    let fit = Medoids::new(&[0; 5]).metric(Cosine).fit(&table).unwrap();
    assert_eq!(fit.rows(), [4]);
    assert_close(&[fit.mean_distances()[0].as_f64() * 1e18], &[1.25], 1e-5);
}

fn noise_is_never_measured<F: Float>() {
    let table = Table::<F>::from_fn(5, 2, |row, column| (row * (1 + row * column)) as f64);
    let errors = |labels: &[i32]| {
        [
            Silhouette::new(labels)
                .metric(Cosine)
                .fit(&table)
                .map(|fit| assert!(fit.mean().is_finite()))
                .err(),
            Dispersion::new(labels, 2)
                .metric(Cosine)
                .fit(&table)
                .map(|fit| assert!(fit.davies_bouldin() > F::ZERO))
                .err(),
            Medoids::new(labels).metric(Cosine).fit(&table).map(|fit| assert_eq!(fit.rows(), [1, 3])).err(),
        ]
    };
    assert_eq!(errors(&[NOISE, 0, 0, 1, 1]), [None; 3]);
    assert!(
        errors(&[0, 0, 0, 1, 1]).iter().all(|error| matches!(error, Some(Error::InvalidRow { row: 0, .. })))
    );
    for metric in [Euclidean, Cosine] {
        assert!(Medoids::new(&[NOISE; 5]).metric(metric).fit(&table).unwrap().rows().is_empty());
    }
}

fn unsuitable_metrics_are_refused<F: Float>() {
    let table = suited::<F>(Haversine, 8, 2, &mut Stream::new(0)).grouped(|row| row as i32 % 2);
    let is_refused = |error: Option<Error>| error.is_some_and(|error| error.to_string().contains("metric"));
    for metric in METRICS {
        let (kmeans, has_centers) = (KMeans::new(2).metric(metric), [Euclidean, Cosine].contains(&metric));
        assert_eq!(is_refused(kmeans.fit(&table).err()), !has_centers);
        assert_eq!(is_refused(kmeans.model_at(table.rows().slice(0..2)).err()), !has_centers);
        let error = Dispersion::new(table.groups(), 2).metric(metric).fit(&table).err();
        assert_eq!(is_refused(error), !has_centers && ![Correlation, Haversine].contains(&metric));
    }
    assert_eq!(KMeans::new(2).metric(Cosine), KMeans::new(2).cosine(true));
    assert!(Medoids::new(table.groups()).per_cluster(0).fit(&table).is_err());
    assert!(Medoids::new(&[0]).fit(&table).is_err());
    assert!(Silhouette::new(table.groups()).metric(Minkowski(0.5)).fit(&table).is_err());
}
