//! The kinds of saved file that only the library writes: those that earlier releases saved still open.
//!
//! With `SKERRY_KEEP` set, this writes the files that the current version of the format lacks.

use std::{fs, path::Path};

use skerry::{
    Exec, Rows, Stream,
    decomposition::{Accumulator, Pca},
    mixture::{GaussianMixture, GaussianMixtureModel, GaussianMixtureRound, KMeans, KMeansRound},
    model::VERSION,
};
use skerry_tests::assert_close;

/// The file of this `name` from each version.
fn kept(name: &str, fresh: impl FnOnce() -> skerry::Result<Vec<u8>>) -> impl Iterator<Item = Vec<u8>> {
    let path = move |version| {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("saved/v{version}/library/{name}.skerry"))
    };
    if std::env::var_os("SKERRY_KEEP").is_some() && !path(VERSION).exists() {
        fs::create_dir_all(path(VERSION).parent().unwrap()).unwrap();
        fs::write(path(VERSION), fresh().unwrap()).unwrap();
    }
    (1..=VERSION).map(move |version| fs::read(path(version)).unwrap())
}

#[test]
fn an_accumulator_goes_on() {
    for bytes in kept("accumulator", || {
        let mut rows = Accumulator::<f64>::for_pca(2)?;
        rows.add(&[[0.0, 0.0], [3.0, 4.0]])?;
        rows.to_bytes()
    }) {
        let mut rows = Accumulator::<f64>::load(&bytes).unwrap();
        rows.add(&[[6.0, 8.0]]).unwrap();
        assert_close(
            Pca::new(1).fit_accumulated(&rows).unwrap().model().explained_variance(),
            &[25.0],
            1e-12,
        );
    }
}

#[test]
fn a_round_of_kmeans_goes_on() {
    for bytes in kept("kmeans-round", || {
        let mut round = KMeansRound::new(&KMeans::new(2).model_at(&[[0.0f64], [9.0]])?)?;
        round.add(&[[1.0], [10.0]])?;
        round.to_bytes()
    }) {
        let mut round = KMeansRound::<f64>::load(&bytes).unwrap();
        round.add(&[[3.0]]).unwrap();
        round.advance();
        assert_eq!(round.model().centers().as_slice(), Some(&[2.0, 10.0][..]));
    }
}

#[test]
fn a_round_of_em_goes_on() {
    for bytes in kept("mixture-round", || {
        let start = GaussianMixture::new(1).regularization(0.0).model_at(1, &[[1.0f64, 0.0, 1.0]])?;
        let mut round = GaussianMixtureRound::new(&start)?;
        round.add(&[[1.0]])?;
        round.to_bytes()
    }) {
        let mut round = GaussianMixtureRound::<f64>::load(&bytes).unwrap();
        round.add(&[[5.0]]).unwrap();
        round.advance(Exec::serial());
        assert_eq!(round.model().parameters().row(0), [1.0, 3.0, 4.0]);
    }
}

/// The bare-metal checks score their blobs against this one.
#[test]
fn a_mixture_outside_a_pipeline_scores() {
    let center = |blob| {
        let mut stream = Stream::new(1).keyed(blob);
        [(); 16].map(|()| 200.0 * stream.unit::<f32>())
    };
    for bytes in kept("mixture", || {
        let identity = (0..16 * 16).map(|at| f32::from(at % 17 == 0));
        let component = |blob| [0.125].into_iter().chain(center(blob)).chain(identity.clone());
        let parameters: Vec<f32> = (0..8).flat_map(component).collect();
        GaussianMixture::new(8).model_at(16, Rows::new(&parameters, 1 + 16 + 16 * 16)?)?.to_bytes()
    }) {
        let scores = GaussianMixtureModel::<f32>::load(&bytes).unwrap().log_densities(&[center(3)]).unwrap();
        assert_close(&scores, &[0.125f64.ln() - 8.0 * std::f64::consts::TAU.ln()], 1e-5);
    }
}
