use skerry::{Float, quality::*};
use skerry_tests::{Reference, assert_close, both_floats};

both_floats!(
    silhouettes_match_scikit_learn,
    other_scores_match_scikit_learn_and_scipy,
    every_metric_matches_scikit_learn
);

fn silhouettes_match_scikit_learn<F: Float>() {
    let (reference, tolerance) = (Reference::load("quality"), if size_of::<F>() == 4 { 1e-5 } else { 1e-9 });
    let fit = Silhouette::new(&reference.labels("labels")).fit(&reference.table::<F>("rows")).unwrap();
    assert_close(fit.scores(), &reference.values("silhouettes"), tolerance);
    assert_close(&[fit.mean()], &[reference.value("silhouette")], tolerance);

    let (rows, manhattan) = (reference.table::<F>("rows"), |a: &[F], b: &[F]| {
        a.iter().zip(b).map(|(&a, &b)| (a - b).abs()).sum()
    });
    let fit = Silhouette::new(&reference.labels("labels"))
        .fit(Distances::measured(rows.rows(), &manhattan))
        .unwrap();
    assert_close(fit.scores(), &reference.values("manhattan_silhouettes"), tolerance);
}

fn other_scores_match_scikit_learn_and_scipy<F: Float>() {
    let (reference, tolerance) = (Reference::load("quality"), if size_of::<F>() == 4 { 1e-5 } else { 1e-9 });
    let (rows, labels) = (reference.table::<F>("rows"), reference.labels("labels"));
    let dispersion = Dispersion::new(&labels, 4).fit(&rows).unwrap();
    let map = Faithfulness::new(7).fit(mapped(&rows, &reference.table::<F>("map"))).unwrap();
    let agreement = Contingency::new(&labels, &reference.labels("guesses")).unwrap();
    for (name, found) in [
        ("davies_bouldin", dispersion.davies_bouldin().as_f64()),
        ("calinski_harabasz", dispersion.calinski_harabasz().as_f64()),
        ("trustworthiness", map.trustworthiness().as_f64()),
        ("continuity", map.continuity().as_f64()),
        ("rank_correlation", map.rank_correlation().as_f64()),
        ("adjusted_rand", agreement.adjusted_rand()),
        ("mutual_information", agreement.normalized_mutual_information()),
        ("accuracy", agreement.accuracy().unwrap()),
    ] {
        assert!((found / reference.value(name) - 1.0).abs() < tolerance, "{name} is {found}");
    }
}

fn every_metric_matches_scikit_learn<F: Float>() {
    let (reference, tolerance) = (Reference::load("quality"), if size_of::<F>() == 4 { 1e-5 } else { 1e-9 });
    let (labels, map) = (reference.labels("labels"), reference.table::<F>("map"));
    // Where many distances are equal, scikit-learn ranks them in no set order.
    for (name, table, has_ties) in [
        ("cosine", "rows", false),
        ("correlation", "rows", false),
        ("minkowski:3", "rows", false),
        ("haversine", "angles", false),
        ("cityblock", "rows", true),
        ("chebyshev", "rows", true),
        ("hamming", "levels", true),
        ("jaccard", "levels", true),
    ] {
        let (metric, rows): (Metric, _) = (name.parse().unwrap(), reference.table::<F>(table));
        let assert_near = |score: &str, found: F, tolerance: f64| {
            let expected = reference.value(&format!("{name} {score}"));
            assert!((found.as_f64() / expected - 1.0).abs() < tolerance, "{name} {score} is {found:?}");
        };
        let fit = Silhouette::new(&labels).metric(metric).fit(&rows).unwrap();
        assert_close(fit.scores(), &reference.values(&format!("{name} silhouettes")), tolerance);
        let fit = Medoids::new(&labels).metric(metric).fit(&rows).unwrap();
        let found = Vec::from_iter(fit.rows().iter().map(|&row| row as i32));
        assert_eq!(found, reference.labels(&format!("{name} medoids")), "{name}");
        let fit = Faithfulness::new(7).metric(metric).fit(mapped(&rows, &map)).unwrap();
        assert_near("rank_correlation", fit.rank_correlation(), tolerance);
        if !has_ties {
            assert_near("trustworthiness", fit.trustworthiness(), tolerance);
        }
        if let Metric::Cosine | Metric::Correlation = metric {
            let fit = Dispersion::new(&labels, 4).metric(metric).fit(&rows).unwrap();
            assert_near("davies_bouldin", fit.davies_bouldin(), tolerance);
            assert_near("calinski_harabasz", fit.calinski_harabasz(), tolerance);
        }
    }
}
