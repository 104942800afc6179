//! A mixture that learns one row at a time, which takes another path than a batch.

use skerry::{
    Exec, Float, Input, Rows,
    mixture::{Covariance, GaussianMixture, GaussianMixtureModel},
};
use skerry_testkit::data::blobs;
use skerry_tests::{assert_close, both_floats, widen};

use crate::gaussian::{parameters, tilted};

both_floats!(
    one_row_teaches_what_a_batch_does,
    factors_keep_to_their_covariances,
    extreme_rows_leave_a_sound_model
);

/// Learns `row` as a batch, beside a copy that weighs nothing.
fn learn_as_batch<F: Float>(model: &mut GaussianMixtureModel<F>, row: &[F], weight: F) {
    let twice = row.repeat(2);
    model.learn(Input::from(Rows::packed(&twice, row.len())).weighted(&[weight, F::ZERO])).unwrap();
}

fn one_row_teaches_what_a_batch_does<F: Float>() {
    let tolerance = 512.0 * F::EPSILON.as_f64();
    // The first regularisation lets factors be updated in place, and the second outweighs their leeway.
    for (shape, regularization) in Covariance::ALL.into_iter().flat_map(|shape| [(shape, 0.0), (shape, 0.3)])
    {
        for columns in [1, 4, 7, 18] {
            let table = tilted::<F>(460, columns, columns as u64);
            // Surplus components overlap, so that a row counts for several.
            let options = GaussianMixture::new(4).covariance(shape).regularization(regularization);
            let fit = options.max_iterations(3).fit(table.rows().slice(0..400)).unwrap();
            let mut single = fit.model().to_owned().unwrap();
            for (number, row) in table.rows().slice(400..460).chunks(1).enumerate() {
                // One row outweighs the past of its component.
                let weight = F::of(if number == 50 { 900.0 } else { 0.5 * (number % 4) as f64 });
                let mut batch = single.to_owned().unwrap();
                single.learn(Input::from(row).weighted(&[weight])).unwrap();
                learn_as_batch(&mut batch, row.row(0), weight);
                assert_close(&parameters(&single), &parameters(&batch), tolerance);
                assert_close(&[single.seen()], &[batch.seen().as_f64()], tolerance);
                let scores =
                    |model: &GaussianMixtureModel<F>| model.log_densities(table.rows().slice(0..16)).unwrap();
                assert_close(&scores(&single), &widen(&scores(&batch)), 4.0 * tolerance);
            }
        }
    }
}

/// Whether the past is long or forgotten, and with a constant column, whose variance is all regularisation.
fn factors_keep_to_their_covariances<F: Float>() {
    let varied = blobs::<F>(1000, 5, 2, 0);
    let flat = varied.map::<F>(|_, column, value| if column == 2 { 7.0 } else { value });
    for (table, memory, regularization) in [(&varied, 1e9, 0.0), (&varied, 200.0, 1e-6), (&flat, 200.0, 1e-6)]
    {
        let options = GaussianMixture::new(2).regularization(regularization);
        let mut model = options.fit(table).unwrap().model().to_owned().unwrap();
        let (start, mut scratch) = (parameters(&model), vec![u64::MAX; model.learning_scratch_len(1, 1)]);
        for _ in 0..30 {
            for row in table.rows().chunks(1) {
                model.count_as(model.seen().min(F::of(memory))).unwrap();
                model.learn_in(row, &mut scratch, Exec::serial()).unwrap();
            }
            let anew = options.model_at(5, model.parameters()).unwrap().log_densities(table).unwrap();
            assert_close(&model.log_densities(table).unwrap(), &widen(&anew), 256.0 * F::EPSILON.as_f64());
        }
        if memory > 1e6 {
            // The same rows again change nothing.
            assert_close(&parameters(&model), &start, 16.0 * F::EPSILON.as_f64());
        }
    }
}

fn extreme_rows_leave_a_sound_model<F: Float>() {
    let (table, far) = (blobs::<F>(40, 3, 2, 0), F::LARGEST_INPUT);
    for shape in Covariance::ALL {
        let fit = GaussianMixture::new(2).covariance(shape).regularization(0.0).fit(&table).unwrap();
        let mut model = fit.model().to_owned().unwrap();
        for past in [F::of(40.0), F::ZERO, F::TINY, far] {
            for row in [[F::ZERO; 3], [far; 3], [far; 3], [-far, far, F::ONE], [F::TINY; 3]] {
                for weight in [F::ONE, F::TINY, far] {
                    model.count_as(past).unwrap();
                    model.learn(Input::from(&[row]).weighted(&[weight])).unwrap();
                    let loaded = GaussianMixtureModel::<F>::load(&model.to_bytes().unwrap()).unwrap();
                    assert!(loaded.log_densities(&table).unwrap().iter().all(|score| score.is_finite()));
                    assert_close(&[model.weights().sum::<F>()], &[1.0], 1e-5);
                }
            }
        }
    }
}
