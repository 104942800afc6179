use skerry::{
    Float, Input, Stream,
    mixture::{Covariance, GaussianMixture, KMeans},
};
use skerry_testkit::{
    check::squared_distance,
    data::{Table, blobs},
};
use skerry_tests::{Reference, assert_close, both_floats, widen};

both_floats!(
    fewer_distinct_rows_than_clusters,
    everything_belongs_to_the_best_restart,
    far_points_keep_their_regularization,
    em_crosses_a_plateau,
    collapse_never_fails,
    small_units_give_the_same_mixture,
    a_component_without_rows_is_dropped,
);

fn fewer_distinct_rows_than_clusters<F: Float>() {
    let table = Table::<F>::from_fn(17, 2, |row, column| (row % 9 * (column + 1)) as f64);
    let fit = KMeans::new(10).fit(&table).unwrap();
    assert_eq!((fit.clusters(), fit.inertia(), fit.converged()), (9, F::ZERO, true));
    let fit = GaussianMixture::new(10).fit(&table).unwrap();
    assert_eq!((fit.components(), fit.converged()), (9, true));
}

fn everything_belongs_to_the_best_restart<F: Float>() {
    let table = blobs::<F>(200, 2, 12, 0);
    let (mut inertias, mut likelihoods) = (vec![], vec![]);
    for restarts in 1..=8 {
        let fit = KMeans::new(7).restarts(restarts).max_iterations(2).fit(&table).unwrap();
        let (model, labels) = (fit.model(), fit.labels());
        assert_eq!(model.predict(&table).unwrap(), labels);
        let sizes = (0..7).map(|cluster| labels.iter().filter(|&&label| label == cluster).count() as f64);
        assert_eq!(widen(model.sizes()), sizes.collect::<Vec<_>>());
        let squared = |(row, &label)| squared_distance(row, model.centers().row(label as usize));
        assert_close(&[fit.inertia()], &[table.rows().iter().zip(labels).map(squared).sum()], 1e-6);
        inertias.push(-fit.inertia());

        let fit = GaussianMixture::new(7).restarts(restarts).max_iterations(2).fit(&table).unwrap();
        assert_eq!(fit.model().predict(&table).unwrap(), fit.labels());
        let mean = widen(&fit.model().log_densities(&table).unwrap()).iter().sum::<f64>() / 200.0;
        assert_close(&[fit.log_likelihood()], &[mean], 1e-6);
        likelihoods.push(fit.log_likelihood());
    }
    for scores in [inertias, likelihoods] {
        assert!(scores.is_sorted() && scores[0] < scores[7], "{scores:?}");
    }
}

fn far_points_keep_their_regularization<F: Float>() {
    let table = Table::<F>::from_fn(2, 1, |row, _| [9999.0, 0.0][row]);
    for shape in Covariance::ALL {
        let fit = GaussianMixture::new(2).covariance(shape).regularization(0.1).fit(&table).unwrap();
        assert!(fit.model().covariances().iter().all(|variance| variance == [F::of(0.1)]));
    }
}

fn em_crosses_a_plateau<F: Float>() {
    let reference = Reference::load("mixture");
    let converged = reference.value("plateau converged");
    assert!(reference.value("plateau under defaults") < converged - 0.001);
    let fit = GaussianMixture::new(2).fit(&reference.table::<F>("plateau")).unwrap();
    assert!(fit.converged() && (fit.log_likelihood().as_f64() - converged).abs() < 0.001);

    // Other samples of the same two Gaussians, against where the same starts end. A rare one passes so near a
    // saddle that no tolerance tells it from a peak.
    let falls_short = |&seed: &u64| {
        let (mut stream, mut first) = (Stream::new(seed), 0.0);
        let table = Table::<F>::from_fn(400, 2, |row, column| {
            let (mean, [a, b, c]) =
                if row < 300 { ([2.0, 4.0], [5.0f64, 2.0, 6.0]) } else { ([0.0; 2], [4.0, 2.0, 3.0]) };
            if column == 0 {
                first = stream.normal::<f64>() * a.sqrt();
                return mean[0] + first;
            }
            mean[1] + b / a * first + stream.normal::<f64>() * (c - b * b / a).sqrt()
        });
        let options = GaussianMixture::new(2).restarts(1);
        let end = options.tolerance(0.0).max_iterations(3000).fit(&table).unwrap().log_likelihood();
        end - options.fit(&table).unwrap().log_likelihood() >= F::of(0.001)
    };
    assert!((0..12).filter(falls_short).count() <= 1);
}

fn collapse_never_fails<F: Float>() {
    // A far single row, a column that is a sum of two others, and one that is constant within each blob.
    let plain = blobs::<f64>(121, 4, 2, 0);
    for scale in [1e-6, 1.0, 1e6] {
        let table = plain.map::<F>(|row, column, value| {
            let own = plain.rows().row(row);
            scale
                * (f64::from(row == 120) * 500.0
                    + [value, value, own[0] + own[1], (row % 2 * 40) as f64][column])
        });
        for shape in Covariance::ALL {
            let options = GaussianMixture::new(3).covariance(shape);
            for options in [options, options.regularization(0.0)] {
                let fit = options.fit(&table).unwrap();
                let labels = fit.labels();
                assert!(fit.converged() && fit.bic().is_finite(), "{options:?} at {scale}");
                assert!(labels[2..120] == labels[..118] && labels[0] != labels[1] && labels[120] == 2);
            }
        }
    }
}

fn small_units_give_the_same_mixture<F: Float>() {
    let table = crate::gaussian::tilted::<F>(300, 2, 0);
    let small = table.map::<F>(|_, _, value| value / 65536.0);
    let [usual, small] =
        [&table, &small].map(|table| GaussianMixture::new(3).restarts(1).fit(table).unwrap());
    let gain = (small.log_likelihood() - usual.log_likelihood()).as_f64();
    assert_close(&[gain], &[2.0 * 65536f64.ln()], 1e-4);
}

fn a_component_without_rows_is_dropped<F: Float>() {
    let start = Table::<F>::from_fn(2, 3, |row, column| [0.5, row as f64 * -1e6, 1.0][column]);
    let table = blobs::<F>(50, 1, 1, 0);
    let fit = GaussianMixture::new(2).fit(Input::from(&table).starting_at(&start)).unwrap();
    assert_eq!((fit.components(), fit.labels()), (1, &[0; 50][..]));
    assert_close(&[fit.bic()], &[GaussianMixture::new(1).fit(&table).unwrap().bic()], 1e-5);
}

/// Moments are summed about the last means, so a long step leaves a covariance of rounding errors.
#[test]
fn the_covariance_that_is_reported_is_the_one_that_scores() {
    let mut noise = Stream::new(0);
    let rows: Vec<[f32; 3]> = (0..100).map(|_| [(); 3].map(|()| noise.normal())).collect();
    for far in [1e4, 1e6, 1e8, 1e10] {
        let start = [[1.0, far, 1.7 * far, -0.3 * far, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]];
        let input = Input::from(&rows).starting_at(&start);
        let fit = GaussianMixture::new(1).max_iterations(1).fit(input).unwrap();
        assert_eq!(
            skerry_testkit::check::mixture(&[1.0], fit.model().means(), fit.model().covariances(), 0.0),
            Ok(())
        );
    }
}

#[test]
fn a_mean_that_rounds_past_the_largest_input_still_loads() {
    let rows = [[1e15f32; 16]; 347];
    let fit = KMeans::new(1).max_iterations(1).fit(Input::from(&rows).starting_at(&[[7.5; 16]])).unwrap();
    let model = skerry::mixture::KMeansModel::<f32>::load(&fit.model().to_bytes().unwrap()).unwrap();
    assert_eq!(model.predict(&rows[..1]).unwrap(), [0]);
}

#[test]
fn a_column_whose_variance_underflows_keeps_some() {
    let rows = [[0.0f32, 0.0], [0.0, 1.0], [1e-21, 50.0], [1e-21, 51.0]];
    let fit = GaussianMixture::new(2).covariance(Covariance::Diagonal).fit(&rows).unwrap();
    assert!(fit.model().covariances().iter().all(|variances| variances[0] > 0.0));
}

/// The first step keeps no digit of the rows, so that every density is the least that there is.
#[test]
fn one_step_from_a_far_start_scores_finitely() {
    let (table, start) = (blobs::<f64>(200, 3, 1, 0), [[1.0, 1e140, 1e140, 1e140, 1.0]]);
    let options =
        GaussianMixture::new(1).covariance(Covariance::Spherical).regularization(1e-98).max_iterations(1);
    let fit = options.fit(Input::from(&table).starting_at(&start)).unwrap();
    assert!([fit.log_likelihood(), fit.bic(), fit.aic()].iter().all(|score| score.is_finite()));
}
