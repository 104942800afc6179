use skerry::{
    Error, Exec, Float, Input, Neighbors, Rows, Step, Stream,
    stability::{Stability, Standing},
    tsne::{Metric, Repulsion, Search, Tsne, TsneModel},
};
use skerry_affinities::calibrate;
use skerry_testkit::{
    check,
    data::{Table, blobs},
};
use skerry_tests::{both_floats, map_pitfalls};

map_pitfalls!(shared = Tsne::new().iterations(200));

fn far_neighbors_do_not_underflow<F: Float>() {
    let distances: Vec<F> = (0..90).map(|rank| F::of(99.0 + f64::from(rank) / 44.5)).collect();
    let mut weights = [F::ZERO; 90];
    calibrate(&distances, &[F::of(30.0)], &mut weights, Exec::serial());
    check::perplexity(&weights, 30.0, 1e-4).unwrap();
}

fn perplexity_suits_the_rows<F: Float>() {
    let table = blobs::<F>(20, 3, 2, 0);
    let error = Tsne::new().perplexity(30.0).fit(&table).unwrap_err();
    assert_eq!(error, Error::OutOfRange { name: "perplexity", given: 30.0, min: 1.0, max: 19.0 });
    assert_eq!(Tsne::new().fit(&table).unwrap().perplexity(), 19.0 / 3.0);
}

fn perplexity_and_previews_with_copies<F: Float>() {
    let distinct = blobs::<F>(16, 3, 2, 0);
    let table = Table::<F>::from_fn(160, 3, |row, column| distinct.rows().row(row % 16)[column].as_f64());
    let tsne = Tsne::new().iterations(5).keep_model(true);
    for (options, expected) in [(tsne, 5.0), (tsne.perplexity(30.0), 5.0), (tsne.perplexity(9.0), 9.0)] {
        let fit = options.fit(&table).unwrap();
        assert_eq!(fit.perplexity(), expected);
        let bytes = options.perplexity(expected).fit(&distinct).unwrap().model().unwrap().to_bytes().unwrap();
        assert!(fit.model().unwrap().to_bytes().unwrap() == bytes);
    }
    let (mut run, mut previews) = (tsne.start(&table).unwrap(), 0);
    while let Step::Running(_) = run.step().unwrap() {
        if let Some(so_far) = run.preview() {
            check::map(table.rows(), so_far.embedding()).unwrap();
            previews += 1;
        }
    }
    assert_eq!(previews, 6);
}

fn the_divergence_counts_the_weight_that_is_there<F: Float>() {
    // Rows 0 and 1 are copies that list only each other. Row 2 lists row 0, and row 3 lists row 2.
    let distances = [0.0, 0.0, 1.0, 2.0].map(F::of);
    let fit = Tsne::new().iterations(20).fit(Neighbors::new(&[1, 0, 0, 2], &distances, 1).unwrap()).unwrap();
    let map = fit.embedding();
    let w =
        [(0, 2), (2, 3), (0, 3)].map(|(a, b)| 1.0 / (1.0 + check::squared_distance(map.row(a), map.row(b))));
    let expected: f64 = w[..2].iter().map(|edge| 0.5 * (0.5 * w.iter().sum::<f64>() / edge).ln()).sum();
    assert!((fit.kl_divergence().as_f64() - expected).abs() < 3e-3, "{expected}");

    // Rows that share nothing add nothing.
    let mut stream = Stream::new(0);
    let table = Table::<F>::from_fn(60, 25, |row, column| match row {
        ..40 if column < 5 => stream.unit(),
        _ => f64::from(row >= 40 && column + 35 == row),
    });
    let tsne = Tsne::new().metric(Metric::Cosine).perplexity(5.0).init(skerry::tsne::Init::Random);
    let divergence = |rows: Rows<'_, F>| tsne.fit(rows).unwrap().kl_divergence().as_f64();
    let ratio = divergence(table.rows()) / divergence(table.rows().slice(0..40));
    assert!((ratio - 1.0).abs() < 0.2, "{ratio}");
}

/// Copies do not turn slices of a cloud into groups, or take the standing of real groups.
fn stability_sees_through_copies<F: Float>() {
    let standings = |table: &Table<F>, labels: &[i32]| {
        let fit = Stability::new().fit(table, labels).unwrap();
        Vec::from_iter(fit.groups().iter().map(|group| group.standing()))
    };
    let cloud = blobs::<F>(100, 3, 1, 0);
    let repeated = Table::<F>::from_fn(1200, 3, |row, column| cloud.rows().row(row % 100)[column].as_f64());
    let middle = cloud.rows().iter().map(|row| row[0].as_f64()).sum::<f64>() / 100.0;
    let halves = Vec::from_iter(repeated.rows().iter().map(|row| i32::from(row[0].as_f64() > middle)));
    assert!(!standings(&repeated, &halves).contains(&Standing::Holds));

    let two = blobs::<F>(120, 6, 2, 2);
    let table =
        Table::<F>::from_fn(
            400,
            6,
            |row, column| if row < 120 { two.rows().row(row)[column].as_f64() } else { 99.0 },
        );
    let labels = Vec::from_iter((0..400).map(|row| if row < 120 { row % 2 } else { 2 }));
    assert_eq!(standings(&table, &labels), [Standing::Holds; 3]);
}

/// However long exaggeration shrinks the map, it recovers.
fn noise_keeps_a_divergence<F: Float>() {
    let table = blobs::<F>(200, 30, 1, 0);
    let usual = Tsne::new().fit(&table).unwrap().kl_divergence().as_f64();
    assert!((0.5..1.5).contains(&usual), "{usual}");
    let squeezed = Tsne::new().early_iterations(1200).iterations(1500).fit(&table).unwrap();
    assert!(squeezed.kl_divergence().as_f64() < 1.1 * usual);
}

/// More copies than a list holds are one point, even if an approximate search splits them.
fn copies_unite_under_any_search<F: Float>() {
    let others = blobs::<F>(3000, 20, 3, 0);
    let table =
        others.map::<F>(
            |row, column, value| {
                if row % 2 == 0 { others.rows().row(row % 4)[column].as_f64() } else { value }
            },
        );
    let fit = Tsne::new().perplexity(3.0).iterations(5).search(Search::Approximate).fit(&table).unwrap();
    check::map(table.rows(), fit.embedding()).unwrap();
}

/// A start of any size allowed, or with every point on one spot, gives a finite map by every method, which loads.
fn extreme_starts_stay_finite<F: Float>() {
    let (table, mut stream) = (blobs::<F>(100, 3, 2, 0), Stream::new(0));
    for scale in [0.0, 1e-30, 1e9] {
        let start = Table::<F>::from_fn(100, 2, |_, _| scale * stream.unit::<f64>());
        for (method, alpha) in [(Repulsion::Exact, 100.0), (Repulsion::Tree, 0.1), (Repulsion::Grid, 1.0)] {
            let options =
                Tsne::new().iterations(10).repulsion(method).degrees_of_freedom(alpha).learning_rate(1e12);
            let fit = options.keep_model(true).fit(Input::from(&table).starting_at(&start)).unwrap();
            check::map(table.rows(), fit.embedding()).unwrap();
            assert!(fit.kl_divergence().is_finite(), "{method:?} at {scale}");
            TsneModel::<F>::load(&fit.model().unwrap().to_bytes().unwrap()).unwrap();
        }
    }
    let far = Table::<F>::from_fn(100, 2, |row, axis| if (row, axis) == (7, 1) { -2e9 } else { 0.0 });
    let refusal = Tsne::new().fit(Input::from(&table).starting_at(&far)).unwrap_err();
    assert_eq!(refusal.to_string(), "row 7, column 1: expected a start within ±1e9");
}

both_floats!(
    far_neighbors_do_not_underflow,
    perplexity_suits_the_rows,
    perplexity_and_previews_with_copies,
    the_divergence_counts_the_weight_that_is_there,
    stability_sees_through_copies,
    noise_keeps_a_divergence,
    copies_unite_under_any_search,
    extreme_starts_stay_finite
);
