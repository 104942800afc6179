use skerry::{
    Error, Exec, Float, Input, Stream,
    tsne::{Repulsion, Search, Tsne, TsneModel},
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
    noise_keeps_a_divergence,
    copies_unite_under_any_search,
    extreme_starts_stay_finite
);
