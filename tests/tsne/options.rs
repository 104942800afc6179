//! What each option and each form of input does.

use skerry::{
    Distances, Error, Float, Input, Rows, Shape, Step,
    neighbors::Knn,
    tsne::{Init, Metric, Repulsion, Tsne, TsneModel},
};
use skerry_testkit::{check::squared_distance, data::blobs};
use skerry_tests::both_floats;

use crate::naive;

const QUICK: Tsne = Tsne::new().perplexity(5.0).iterations(40);

fn map<'a, F: Float>(options: Tsne, input: impl Into<Input<'a, F>>) -> Vec<F> {
    options.fit(input).unwrap().embedding().iter().flatten().copied().collect()
}

fn every_form_of_input_gives_the_same_map<F: Float>() {
    let table = blobs::<F>(90, 4, 3, 0);
    let options = QUICK.init(Init::Random).metric(Metric::Chebyshev);
    let farthest = |a: &[F], b: &[F]| a.iter().zip(b).fold(F::ZERO, |most, (&a, &b)| most.max((a - b).abs()));
    let found = Knn::new(20).metric(Metric::Chebyshev).fit(&table).unwrap();
    assert!(map(options, &table) == map(QUICK, Distances::measured(table.rows(), &farthest)));
    assert!(map(options, &table) == map(QUICK, found.neighbors()));
    for needs_rows in [QUICK.keep_model(true), QUICK.init(Init::Pca)] {
        assert!(matches!(needs_rows.fit(found.neighbors()), Err(Error::Unsupported(_))));
    }
    let error = QUICK.perplexity(21.0).fit(found.neighbors()).unwrap_err();
    assert_eq!(error, Error::OutOfRange { name: "perplexity", given: 21.0, min: 1.0, max: 20.0 });
}

fn the_start_is_as_asked<F: Float>() {
    let (table, given, still) = (blobs::<F>(90, 4, 3, 0), blobs::<F>(90, 2, 1, 1), QUICK.iterations(0));
    assert!(map(still, Input::from(&table).starting_at(&given)) == given.values());
    let error = still.dimensions(3).fit(Input::from(&table).starting_at(&given)).unwrap_err();
    assert_eq!(error, Error::Mismatch { what: "columns in the start", expected: 3, given: 2 });

    let projected =
        skerry::decomposition::Pca::new(2).fit(&table).unwrap().model().transform(&table).unwrap();
    let variance = projected.iter().step_by(2).map(|value| value.as_f64().powi(2)).sum::<f64>() / 90.0;
    let expected: Vec<f64> = projected.iter().map(|value| value.as_f64() * 1e-4 / variance.sqrt()).collect();
    skerry_tests::assert_close(&map(still, &table), &expected, 0.01);
    assert!(map(still.init(Init::Random), &table) != map(still.init(Init::Random).seed(1), &table));
}

/// Exaggeration, momentum and gains, followed by hand through both phases.
#[test]
fn the_schedule_is_as_documented() {
    let (table, start) = (blobs::<f64>(40, 4, 2, 0), blobs::<f64>(40, 2, 1, 1));
    let p = naive::affinities(Knn::new(15).fit(&table).unwrap().neighbors(), &[5.0]);
    let mut positions = start.values().to_vec();
    for (exaggeration, momentum, rate) in [(3.0, 0.3, 40.0 / 12.0), (1.5, 0.6, 40.0 / 3.0)] {
        let (mut velocities, mut gains) = ([0.0; 80], [1.0; 80]);
        for _ in 0..4 {
            let gradient = naive::objective(&p, Rows::packed(&positions, 2), 1.0, exaggeration).1;
            for (at, slope) in gradient.into_iter().enumerate() {
                gains[at] = if slope * velocities[at] < 0.0 { gains[at] + 0.2 } else { gains[at] * 0.8 };
                velocities[at] = momentum * velocities[at] - rate * gains[at] * slope;
                positions[at] += velocities[at];
            }
        }
    }
    let early = QUICK.iterations(8).early_iterations(4).early_exaggeration(3.0).early_momentum(0.3);
    let found = map(early.exaggeration(1.5).momentum(0.6), Input::from(&table).starting_at(&start));
    let relative = |map: &[f64]| (0..80).map(|at| map[at] - map[at % 2]).collect::<Vec<_>>();
    skerry_tests::assert_close(&relative(&found), &relative(&positions), 1e-3);
}

fn previews_show_every_iteration<F: Float>() {
    let table = blobs::<F>(60, 4, 3, 0);
    let (mut run, mut stages, mut frames) = (QUICK.start(&table).unwrap(), vec![], vec![]);
    while let Step::Running(progress) = run.step().unwrap() {
        stages.push(progress.stage);
        frames.extend(run.preview().map(|so_far| so_far.embedding().as_slice().unwrap().to_vec()));
    }
    stages.dedup();
    assert!(stages.contains(&"neighbours") && stages.ends_with(&["affinities", "t-SNE"]), "{stages:?}");
    assert!(frames.len() == 41 && frames.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(frames[40] == map(QUICK, &table));
}

/// In every number of dimensions, blobs stay apart, and a saved map puts new rows with their own kind.
fn maps_take_new_rows<F: Float>() {
    let table = blobs::<F>(280, 6, 4, 4);
    let (fitted, new) = (table.rows().slice(0..240), table.rows().slice(240..280));
    for (dimensions, alpha) in [(1, 1.0), (2, 0.5), (3, 1.0)] {
        let fit = Tsne::new()
            .dimensions(dimensions)
            .degrees_of_freedom(alpha)
            .iterations(150)
            .keep_model(true)
            .fit(fitted)
            .unwrap();
        let model = TsneModel::<F>::load(&fit.model().unwrap().to_bytes().unwrap()).unwrap();
        let placed = model.transform(new).unwrap();
        assert!(placed == fit.model().unwrap().transform(new).unwrap());
        for (row, position) in placed.chunks(dimensions).enumerate() {
            let gaps = model.embedding().iter().map(|other| squared_distance(other, position));
            let (nearest, gap) = gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            assert!(nearest % 4 == row % 4 && 0.0 < gap && gap < 1.0, "{dimensions}-D, row {row}: {gap}");
        }
    }
}

#[test]
fn bad_options_are_named() {
    let table = blobs::<f32>(30, 2, 2, 0);
    for (options, expected) in [
        (QUICK.dimensions(4), "dimensions"),
        (QUICK.dimensions(3).repulsion(Repulsion::Grid), "dimensions"),
        (QUICK.perplexity(f64::NAN), "perplexity"),
        (QUICK.perplexities(&[5.0, 0.5]), "perplexity"),
        (QUICK.perplexities(&[]), "perplexities"),
        (QUICK.perplexities(&[2.0; 5]), "perplexities"),
        (QUICK.learning_rate(0.0), "learning_rate"),
        (QUICK.early_iterations(41), "early_iterations"),
        (QUICK.early_exaggeration(0.5), "early_exaggeration"),
        (QUICK.exaggeration(f64::INFINITY), "exaggeration"),
        (QUICK.early_momentum(-0.1), "early_momentum"),
        (QUICK.momentum(1.1), "momentum"),
        (QUICK.degrees_of_freedom(0.0), "degrees_of_freedom"),
        (QUICK.angle(2.0), "angle"),
    ] {
        assert!(
            matches!(options.fit(&table), Err(Error::OutOfRange { name, .. }) if name == expected),
            "{expected}"
        );
    }
}

#[test]
fn buffers_stay_within_their_budgets() {
    let (large, options) = (Shape::new(1_000_000, 50), Tsne::new());
    let bytes = 8 * (options.result_len::<f32>(large) + options.scratch_len::<f32>(large, 2));
    assert!(bytes <= 2500 * large.rows);
    assert!(8 * options.perplexity(10.0).scratch_len::<f32>(Shape::new(200, 8), 1) <= 128 << 10);
}

both_floats!(
    every_form_of_input_gives_the_same_map,
    the_start_is_as_asked,
    previews_show_every_iteration,
    maps_take_new_rows
);
