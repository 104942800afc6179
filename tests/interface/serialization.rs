//! Options and models through serde.

use std::fmt::Debug;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, from_str, json};
use skerry::{
    AnyModel,
    affinities::SpectralEmbedding,
    decomposition::{Norm, Pca, Scaler},
    density::{Dbscan, DensityModel, Extraction, Hdbscan, KDistances, Optics},
    explore::Explore,
    linkage::{Birch, Cut, Linkage, Method},
    mixture::{Covariance, GaussianMixture, KMeans, KMeansModel},
    neighbors::{CoreDistances, Index, Knn, Metric, SpanningTree},
    quality::Faithfulness,
    spectral::SpectralClustering,
    stability::Stability,
    sweep::{KMeansSweep, MixtureSweep},
    tsne::Tsne,
    umap::Umap,
};
use skerry_testkit::data::blobs;

fn binary(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = vec![];
    ciborium::into_writer(value, &mut bytes).unwrap();
    bytes
}

#[track_caller]
fn survives<T: Serialize + DeserializeOwned + PartialEq + Debug>(options: T) {
    let text = serde_json::to_string(&options).unwrap();
    assert_eq!(from_str::<T>(&text).unwrap(), options);
    assert!(!text.contains(&usize::MAX.to_string()), "{text}");
    assert_eq!(ciborium::from_reader::<T, _>(&binary(&options)[..]).unwrap(), options);
}

#[test]
fn options_survive() {
    let metric = Metric::Minkowski(f64::INFINITY);
    [Scaler::robust(), Scaler::box_cox(), Scaler::unit_norm_by(Norm::Max)].into_iter().for_each(survives);
    [Pca::new(2), Pca::variance(0.9).whiten(true)].into_iter().for_each(survives);
    [Dbscan::auto(), Dbscan::new(f64::INFINITY).metric(metric)].into_iter().for_each(survives);
    [Optics::new(), Optics::new().extraction(Extraction::Eps(f64::INFINITY))].into_iter().for_each(survives);
    [Tsne::new(), Tsne::new().perplexities(&[5.0, 50.0]).metric(metric)].into_iter().for_each(survives);
    survives((
        Hdbscan::new(5),
        KDistances::new(),
        Birch::new(3),
        Linkage::new(Method::Diana),
        Cut::Height(2.0),
    ));
    survives((KMeans::new(3).seed(7), GaussianMixture::new(2).covariance(Covariance::Tied), Umap::densmap()));
    survives((Knn::new(4), Index::new(), CoreDistances::new(3), SpanningTree::new(), Faithfulness::new(5)));
    survives((SpectralEmbedding::new(2), SpectralClustering::up_to(9), Explore::new(), Stability::new()));
    survives((KMeansSweep::up_to(5).sample(usize::MAX), MixtureSweep::up_to(4).covariance(Covariance::Full)));
}

#[test]
fn missing_fields_take_the_defaults() -> serde_json::Result<()> {
    assert_eq!(from_str::<Optics>("{}")?, Optics::new());
    assert_eq!(from_str::<Optics>(r#"{"max_eps": 2}"#)?, Optics::new().max_eps(2.0));
    assert_eq!(from_str::<KMeans>(r#"{"clusters": 3}"#)?, KMeans::new(3));
    assert_eq!(from_str::<Pca>(r#"{"variance": 0.9}"#)?, Pca::variance(0.9));
    assert_eq!(
        from_str::<Hdbscan>(r#"{"min_cluster_size": 4, "metric": "cosine"}"#)?,
        Hdbscan::new(4).metric(Metric::Cosine)
    );
    assert_eq!(
        from_str::<Tsne>(r#"{"perplexities": [9], "neighbor_search": {"keep_model": true}}"#)?,
        Tsne::new().perplexity(9.0).keep_model(true)
    );
    assert!(from_str::<Dbscan>(r#"{"epsilon": 1}"#).unwrap_err().to_string().contains("`eps`"));
    assert!(from_str::<Tsne>(r#"{"perplexities": [1, 2, 3, 4, 5]}"#).is_err());
    Ok(())
}

#[test]
fn read_options_are_checked_as_built_ones_are() {
    let table = blobs::<f32>(20, 2, 2, 0);
    macro_rules! refuse {
        ($($options:ty: $json:tt,)+) => {$(
            let options: $options = serde_json::from_value(json!($json)).unwrap();
            assert!(options.fit(&table).is_err(), "{options:?}");
        )+};
    }
    refuse! {
        KMeans: {}, GaussianMixture: {}, Hdbscan: {}, Pca: {}, Knn: {}, CoreDistances: {}, KMeansSweep: {},
        MixtureSweep: {}, SpectralClustering: {}, SpectralEmbedding: {},
        Dbscan: {"eps": "NaN"},
        Birch: {"branching": 0},
        Tsne: {"perplexities": []},
        Umap: {"dimensions": 1_000_000_000},
        Scaler: {"method": {"min_max": {"low": 1, "high": 0}}},
    }
}

#[test]
fn models_travel_as_their_checked_bytes() {
    let table = blobs::<f32>(400, 4, 2, 0);
    let fit = Hdbscan::new(5).keep_model(true).fit(&table).unwrap();
    let (model, bytes) = (fit.model().unwrap(), fit.model().unwrap().to_bytes().unwrap());
    let (text, packed) = (serde_json::to_string(&model).unwrap(), binary(&model));
    assert!(packed.len() <= bytes.len() + 9);
    assert_eq!(from_str::<DensityModel<f32>>(&text).unwrap().predict(&table).unwrap(), fit.labels());
    let any: AnyModel<f32> = ciborium::from_reader(&packed[..]).unwrap();
    assert_eq!(serde_json::to_string(&any).unwrap(), text);

    assert!(from_str::<DensityModel<f64>>(&text).unwrap_err().to_string().contains("f32"));
    assert!(from_str::<KMeansModel<f32>>(&text).unwrap_err().to_string().contains("kind"));
    let digits = text.trim_matches('"');
    for damaged in [&digits[1..], &digits[..digits.len() - 2], &digits.replace("3f", "3e"), "é", ""] {
        assert!(serde_json::from_value::<DensityModel<f32>>(Value::from(damaged)).is_err());
    }
}
