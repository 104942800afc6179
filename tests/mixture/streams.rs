//! Rows that come in pieces: rounds that merge, and models that go on learning.

use proptest::{prelude::*, sample::select};
use skerry::{
    Error, Exec, Float, Input, Rows, Shape,
    mixture::{Covariance, GaussianMixture, GaussianMixtureModel, GaussianMixtureRound, KMeans, KMeansRound},
    model::PREFIX_BYTES,
};
use skerry_testkit::data::{Table, blobs};
use skerry_tests::{assert_close, both_floats, for_all, widen};

use crate::gaussian::{parameters, tilted};

both_floats!(
    long_streams_go_on_learning,
    an_empty_round_changes_nothing,
    merged_kmeans_rounds_equal_one_pass,
    merged_em_rounds_equal_one_pass,
    kmeans_learns_row_by_row,
    a_mixture_learns_from_batches,
    capped_models_follow_a_drift,
    bad_pieces_change_nothing,
    constant_sizes_serve_every_call,
);

fn tolerance<F: Float>() -> f64 {
    F::EPSILON.as_f64() * 256.0
}

/// The rows' values, in the order of the rows from value `key` on.
fn sorted<F: Float>(rows: Rows<'_, F>, key: usize) -> Vec<f64> {
    let mut rows: Vec<_> = rows.iter().map(widen).collect();
    rows.sort_by(|a, b| a[key..].partial_cmp(&b[key..]).unwrap());
    rows.concat()
}

/// Weighted pieces of `size` rows.
fn pieces<'a, F: Float>(
    table: &'a Table<F>,
    weights: &'a [F],
    size: usize,
) -> impl Iterator<Item = Input<'a, F>> {
    table
        .rows()
        .chunks(size)
        .zip(weights.chunks(size))
        .map(|(rows, weights)| Input::from(rows).weighted(weights))
}

fn merged_kmeans_rounds_equal_one_pass<F: Float>() {
    for_all(30, (2..=20usize, 1..=90usize, any::<bool>()), |(columns, size, cosine)| {
        let table = tilted::<F>(200, columns, size as u64);
        let weights: Vec<F> = (1..=200).map(|row| F::of_usize(row % 5)).collect();
        let (options, start) = (KMeans::new(3).cosine(cosine).max_iterations(1), table.rows().slice(0..3));
        let fit = options.fit(Input::from(&table).weighted(&weights).starting_at(start))?;

        let mut rounds = [(); 2].map(|()| KMeansRound::new(&options.model_at(start).unwrap()).unwrap());
        for (number, piece) in pieces(&table, &weights, size).enumerate() {
            rounds[number % 2].add(piece)?;
        }
        let [mut here, there] = rounds;
        here.merge(&KMeansRound::load(&there.to_bytes()?)?)?;
        prop_assert!(here.advance() > F::ZERO);
        assert_close(&sorted(here.model().centers(), 0), &sorted(fit.model().centers(), 0), tolerance::<F>());
        prop_assert!(matches!(here.merge(&there), Err(Error::Unsupported(_))));

        here.add(Input::from(&table).weighted(&weights))?;
        assert_close(&[here.inertia()], &[fit.inertia().as_f64()], tolerance::<F>());
        Ok(())
    });
}

fn merged_em_rounds_equal_one_pass<F: Float>() {
    for_all(30, (1..=9usize, 1..=90usize, select(&Covariance::ALL[..])), |(columns, size, shape)| {
        let table = tilted::<F>(200, columns, size as u64);
        let weights: Vec<F> = (0..200).map(|row| F::of_usize(row % 5)).collect();
        let options = GaussianMixture::new(3).covariance(shape).regularization(0.01).max_iterations(1);
        let start = options.fit(&table)?.model().to_owned()?;
        let fit = options.fit(Input::from(&table).weighted(&weights).starting_at(start.parameters()))?;

        let mut rounds = [(); 2].map(|()| GaussianMixtureRound::new(&start).unwrap());
        for (number, piece) in pieces(&table, &weights, size).enumerate() {
            rounds[number % 2].add(piece)?;
        }
        let [mut here, there] = rounds;
        here.merge(&GaussianMixtureRound::load(&there.to_bytes()?)?)?;
        here.advance(Exec::serial());
        assert_close(&sorted(here.model().parameters(), 1), &parameters(&fit.model()), tolerance::<F>());
        prop_assert!(matches!(here.merge(&there), Err(Error::Unsupported(_))));

        here.add(Input::from(&table).weighted(&weights))?;
        assert_close(&[here.log_likelihood()], &[fit.log_likelihood().as_f64()], tolerance::<F>());
        Ok(())
    });
}

fn kmeans_learns_row_by_row<F: Float>() {
    for columns in [12, 20] {
        let table = blobs::<F>(600, columns, 3, 1);
        let whole = KMeans::new(3).fit(&table).unwrap();
        let mut model = KMeans::new(3).fit(table.rows().slice(0..9)).unwrap().model().to_owned().unwrap();
        table.rows().slice(9..600).chunks(1).for_each(|row| model.learn(row).unwrap());
        assert_close(&sorted(model.centers(), 0), &sorted(whole.model().centers(), 0), 1e-5);
        assert_eq!(model.sizes(), whole.model().sizes());
        assert_close(
            &model.radii().collect::<Vec<_>>(),
            &widen(&whole.model().radii().collect::<Vec<_>>()),
            1e-5,
        );
        assert_eq!(model.predict(&table).unwrap(), whole.labels());
    }
}

fn a_mixture_learns_from_batches<F: Float>() {
    // The blobs are far apart, so each row's component is certain and online EM is exact.
    let table = blobs::<F>(600, 6, 3, 1);
    for (shape, size) in Covariance::ALL.into_iter().zip([1, 7, 50, 300]) {
        let options = GaussianMixture::new(3).covariance(shape).regularization(0.05);
        let mut model = options.fit(table.rows().slice(0..90)).unwrap().model().to_owned().unwrap();
        table.rows().slice(90..600).chunks(size).for_each(|rows| model.learn(rows).unwrap());
        assert_close(&parameters(&model), &parameters(&options.fit(&table).unwrap().model()), 1e-5);
        assert_close(&[model.seen()], &[600.0], 1e-5);
    }
}

fn capped_models_follow_a_drift<F: Float>() {
    let before = blobs::<F>(1000, 1, 1, 0);
    let after = before.map::<F>(|_, _, value| value + 3.0);
    let mut kmeans = KMeans::new(1).fit(&before).unwrap().model().to_owned().unwrap();
    let mut mixture = GaussianMixture::new(1).fit(&before).unwrap().model().to_owned().unwrap();
    let target = kmeans.centers().row(0)[0] + F::of(3.0);
    for rows in after.rows().chunks(50) {
        kmeans.count_as(F::of(100.0)).and_then(|()| kmeans.learn(rows)).unwrap();
        mixture.count_as(F::of(100.0)).and_then(|()| mixture.learn(rows)).unwrap();
    }
    assert!(
        [kmeans.centers(), mixture.means()]
            .iter()
            .all(|found| (found.row(0)[0] - target).abs() < F::of(0.25))
    );
}

fn bad_pieces_change_nothing<F: Float>() {
    let table = blobs::<F>(30, 2, 2, 0);
    let mut kmeans = KMeans::new(2).fit(&table).unwrap().model().to_owned().unwrap();
    let mut mixture = GaussianMixture::new(2).fit(&table).unwrap().model().to_owned().unwrap();
    let saved = (kmeans.to_bytes(), mixture.to_bytes());
    let (spoilt, wide) =
        (table.map::<F>(|row, _, value| if row == 29 { f64::NAN } else { value }), blobs(3, 3, 1, 0));
    let (input, negative, zeros) = (Input::from(&table), [-F::ONE; 30], [F::ZERO; 30]);
    for bad in
        [Input::from(&spoilt), Input::from(&wide), input.weighted(&negative), input.weighted(&zeros[1..])]
    {
        assert!(kmeans.learn(bad).is_err() && mixture.learn(bad).is_err());
    }
    for empty in [Input::from(table.rows().slice(0..0)), input.weighted(&zeros)] {
        assert_eq!((kmeans.learn(empty), mixture.learn(empty)), (Ok(()), Ok(())));
    }
    assert!(kmeans.count_as(F::nan()).is_err() && mixture.count_as(-F::ONE).is_err());
    assert_eq!((kmeans.to_bytes(), mixture.to_bytes()), saved);
}

fn constant_sizes_serve_every_call<F: Float>() {
    const KMEANS: KMeans = KMeans::new(3).cosine(true);
    const MIXTURE: GaussianMixture = GaussianMixture::new(3);
    const SHAPE: Shape = Shape::new(70, 18);
    let (table, exec, garbage) = (blobs::<F>(70, 18, 3, 0), Exec::serial(), |len| vec![u64::MAX; len]);
    let (kmeans, mixture) = (KMEANS.fit(&table).unwrap(), MIXTURE.fit(&table).unwrap());
    let (mut labels, mut values) = ([0; 70], [F::ZERO; 210]);
    let mut buffers = [
        const { KMEANS.model_len::<F>(18) },
        const { KMEANS.round_len::<F>(18) },
        const { KMEANS.learning_scratch_len::<F>(SHAPE, 1) },
        const { MIXTURE.model_len::<F>(18) },
        const { MIXTURE.round_len::<F>(18) },
        const { MIXTURE.model_scratch_len::<F>(SHAPE, 70, 1) },
        const { MIXTURE.learning_scratch_len::<F>(SHAPE, 1) },
    ]
    .map(garbage);
    let counted = allocation_counter::measure(|| {
        let [model, round, scratch, ..] = &mut buffers;
        let mut model = kmeans.model().copy_in(model).unwrap();
        model.learn_in(&table, scratch, exec).unwrap();
        model.distances_in(&table, &mut values, scratch, exec).unwrap();
        KMeansRound::new_in(&model, round).unwrap().add_in(&table, scratch, exec).unwrap();

        let [_, _, _, model, round, scoring, learning] = &mut buffers;
        let mut model = MIXTURE.model_at_in(18, mixture.model().parameters(), model, learning, exec).unwrap();
        model.learn_in(&table, learning, exec).unwrap();
        model.predict_in(&table, &mut labels, scoring, exec).unwrap();
        GaussianMixtureRound::new_in(&model, round).unwrap().add_in(&table, learning, exec).unwrap();
    });
    assert_eq!((counted.count_total, &labels[..]), (0, mixture.labels()));
}

/// A weight and a square may each be within the limits, and their product not.
#[test]
fn sums_that_would_overflow_are_refused() {
    let (usual, far) = (blobs::<f64>(30, 1, 2, 0), [[1e140], [-1e140]]);
    let heavy = Input::from(&far).weighted(&[1e140; 2]);
    let is_refused =
        |outcome: Result<(), Error>| outcome.is_err_and(|error| error.to_string().contains("overflow"));

    let mut round = KMeansRound::new(&KMeans::new(2).fit(&usual).unwrap().model()).unwrap();
    let before = round.to_bytes();
    assert!(is_refused(round.add(heavy)) && round.to_bytes() == before);
    round.add(Input::from(&far).weighted(&[6e27; 2])).unwrap();
    let full = round.to_owned().unwrap();
    assert!(is_refused(round.merge(&full).and_then(|()| round.merge(&full))));
    KMeansRound::<f64>::load(&round.to_bytes().unwrap()).unwrap();

    let mut model = GaussianMixture::new(2).fit(&usual).unwrap().model().to_owned().unwrap();
    let mut round = GaussianMixtureRound::new(&model).unwrap();
    let before = (model.to_bytes(), round.to_bytes());
    assert!(is_refused(model.learn(heavy)) && is_refused(round.add(heavy)));
    assert!((model.to_bytes(), round.to_bytes()) == before);
    let mut heavy_past = GaussianMixture::new(1).fit(heavy).unwrap().model().to_owned().unwrap();
    assert!(is_refused(heavy_past.learn(&usual)));
}

#[test]
fn forged_mixtures_are_refused_or_harmless() {
    let saved = GaussianMixture::new(2).fit(&blobs::<f64>(30, 2, 2, 0)).unwrap().model().to_bytes().unwrap();
    let forged = |place: usize, value: f64| {
        let mut bytes = saved.clone();
        bytes[PREFIX_BYTES + 8 * place..][..8].copy_from_slice(&value.to_le_bytes());
        skerry_tests::reseal(&mut bytes);
        GaussianMixtureModel::<f64>::load(&bytes).ok()
    };
    // The payload starts with each column's regularisation, and the first component's weight and mean.
    for (place, value) in [(0, -1.0), (2, -0.5), (2, 2.0), (3, 1e200)] {
        assert!(forged(place, value).is_none(), "{value} at {place}");
    }
    let cleared =
        Vec::from_iter((0..(saved.len() - PREFIX_BYTES) / 8).filter_map(|place| forged(place, 0.0)));
    assert!(cleared.len() > 20);
    for model in cleared {
        assert!(model.sample(20, 0).unwrap().0.iter().all(|value| value.is_finite()));
    }
}

/// Each row moves the mean, the variance and the count by less than the last bit of an `f32`.
fn long_streams_go_on_learning<F: Float>() {
    const PAST: f64 = 4e7;
    const ROWS: f64 = 4e4;
    let (start, row) = ([[F::of(2899.0)], [F::of(2901.0)]], [[F::of(2910.0)]]);
    let share = ROWS / (PAST + ROWS);
    let (mean, variance) = (2900.0 + 10.0 * share, (1.0 - share) * (1.0 + 100.0 * share));
    let mut centers = KMeans::new(1).fit(&start).unwrap().model().to_owned().unwrap();
    let options = GaussianMixture::new(1).regularization(0.0);
    let mut mixture = options.fit(&start).unwrap().model().to_owned().unwrap();
    centers.count_as(F::of(PAST)).unwrap();
    mixture.count_as(F::of(PAST)).unwrap();
    for _ in 0..ROWS as usize {
        centers.learn_with(&row, Exec::serial()).unwrap();
        mixture.learn_with(&row, Exec::serial()).unwrap();
    }
    assert_close(&[centers.centers().row(0)[0], mixture.means().row(0)[0]], &[mean; 2], 1e-7);
    assert_close(&[centers.seen(), mixture.seen()], &[PAST + ROWS; 2], 1e-7);
    let radius = centers.radii().next().unwrap();
    assert_close(&[radius * radius, mixture.covariances().row(0)[0]], &[variance; 2], 1e-5);
}

fn an_empty_round_changes_nothing<F: Float>() {
    let fit = KMeans::new(2).fit(&blobs::<F>(30, 2, 2, 0)).unwrap();
    let mut round = KMeansRound::new(&fit.model()).unwrap();
    assert_eq!(round.advance(), F::ZERO);
    assert_eq!(round.model().to_bytes(), fit.model().to_bytes());
}
