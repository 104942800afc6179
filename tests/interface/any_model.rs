//! Clusterings and models whose type is not known.

use std::{fs, path::Path};

use skerry::{
    AnyModel, Clustering, Error, ModelError, Owned, Pipeline, Predictor, Rows, Saved,
    decomposition::{Pca, Scaler},
    density::Dbscan,
    linkage::Birch,
    mixture::{GaussianMixture, KMeans},
    model::{Container, ModelKind},
};
use skerry_testkit::data::blobs;

#[test]
fn clusterings_and_their_models_behind_traits() -> skerry::Result<()> {
    let rows = Rows::from(&[[0.0f32], [0.1], [0.2], [9.0], [9.1]]);
    let (kmeans, mixture) = (KMeans::new(2).fit(rows)?, GaussianMixture::new(2).fit(rows)?);
    let (birch, dbscan) =
        (Birch::new(2).fit(rows)?, Dbscan::new(1.0).min_samples(2).keep_model(true).fit(rows)?);
    let pairs: [(&dyn Clustering, &dyn Predictor<f32>, _); 4] = [
        (&kmeans, &kmeans.model(), kmeans.model().to_bytes()?),
        (&mixture, &mixture.model(), mixture.model().to_bytes()?),
        (&birch, &birch.model(), birch.model().to_bytes()?),
        (&dbscan, &dbscan.model()?, dbscan.model()?.to_bytes()?),
    ];
    for (fit, model, bytes) in pairs {
        assert_eq!((fit.clusters(), fit.size(fit.labels()[0] as usize), fit.noise()), (2, 3, 0));
        assert_eq!((model.columns(), &model.predict(rows)?[..]), (1, fit.labels()));
        let misaligned = [&[0], &bytes[..]].concat();
        let any = AnyModel::<f32>::load(&misaligned[1..])?;
        assert_eq!(any.predictor()?.predict(rows)?, fit.labels());
        assert_eq!(any.to_bytes()?, bytes);
        assert_eq!(Saved::from_bytes(Owned::copy_of(&bytes)?.as_bytes())?.predict(rows)?, fit.labels());
    }
    assert_eq!(Dbscan::new(1.0).min_samples(3).fit(rows)?.noise(), 2);
    Ok(())
}

#[test]
fn a_saved_pipeline_prepares_rows_first() -> skerry::Result<()> {
    let table = blobs::<f32>(50, 3, 3, 2);
    let scaler = Scaler::standard().fit(&table)?;
    let pca = Pca::new(2).fit(&scaler.transform(&table)?)?;
    let fit = KMeans::new(3).fit(&pca.model().transform(&scaler.transform(&table)?)?)?;
    let centers = fit.model().to_bytes()?;
    let bytes = Pipeline::new("a\nb\nc", &centers).scaler(scaler.view()).pca(pca.model()).to_bytes()?;
    assert_eq!(Saved::from_bytes(Owned::copy_of(&bytes)?.as_bytes())?.predict(&table)?, fit.labels());
    assert!(AnyModel::<f32>::load(&bytes).unwrap_err().to_string().contains("pipeline"));
    assert!(AnyModel::<f32>::load(&scaler.to_bytes()?)?.predictor().is_err());
    Ok(())
}

#[test]
fn every_kept_file_opens_without_its_kind() {
    let (kept, mut kinds) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("saved/v1"), vec![]);
    for entry in [kept.join("library"), kept].iter().flat_map(|folder| fs::read_dir(folder).unwrap()) {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "skerry") {
            let aligned = Owned::copy_of(&fs::read(path).unwrap()).unwrap();
            kinds.push(match Container::open(aligned.as_bytes()).unwrap().holds::<f32>() {
                true => Saved::<f32>::from_bytes(aligned.as_bytes()).unwrap().model.kind().number(),
                false => Saved::<f64>::from_bytes(aligned.as_bytes()).unwrap().model.kind().number(),
            });
        }
    }
    assert!([2, 3, 4, 5, 6, 7, 8, 16, 20, 24, 25].iter().all(|kind| kinds.contains(kind)), "{kinds:?}");
}

#[test]
fn a_custom_kind_is_none_of_skerrys() {
    let (kind, mut bytes) = (ModelKind::custom(*b"MINE"), [0; 256]);
    let bytes = skerry_core::model::write::<f32>((kind, &[]), 0, &mut bytes, |_| Ok(())).unwrap();
    assert_eq!(&bytes[12..16], b"MINE");
    let error = AnyModel::<f32>::load(bytes).unwrap_err();
    assert_eq!(error, Error::Model(ModelError::UnknownKind { found: kind.number() }));
}
