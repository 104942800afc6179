//! One call's result as the next one's input.

use skerry::{
    Error, OwnedRows, Pipeline, Rows,
    decomposition::{Pca, Scaler},
    mixture::KMeans,
};
use skerry_testkit::data::blobs;

#[test]
fn results_go_straight_into_the_next_call() -> skerry::Result<()> {
    let table = blobs::<f32>(60, 4, 3, 1);
    let scaler = Scaler::standard().fit(&table)?;
    let scaled = scaler.transform(&table)?;
    let pca = Pca::new(2).fit(&scaled)?;
    let scores = pca.model().transform(&scaled)?;
    assert_eq!((scores.rows().len(), scores.columns(), scores.len()), (60, 2, 120));
    assert_eq!(scaler.inverse_transform(&pca.model().inverse_transform(&scores)?)?.columns(), 4);

    let fit = KMeans::new(3).fit(&scores)?;
    assert_eq!(fit.labels(), KMeans::new(3).fit(Rows::new(&scores, 2)?)?.labels());
    let pipeline = Pipeline::new("\n\n\n", &[]).scaler(scaler.view()).pca(pca.model());
    assert_eq!(fit.model().predict(&pipeline.prepare(&table)?)?, fit.labels());
    assert_eq!(fit.model().distances(&scores)?.columns(), 3);
    assert!(scaler.transform(table.rows().slice(0..0))?.rows().is_empty());
    Ok(())
}

#[test]
fn owned_rows_serve_as_their_values() {
    let mut table = OwnedRows::new(vec![0.0, 1.0], 1).unwrap();
    (&mut table).into_iter().for_each(|value| *value += 1.0);
    let (array, list) = ([1.0, 2.0], vec![1.0, 2.0]);
    assert_eq!(table, array);
    assert_eq!(list, table);
    assert_eq!(table, &list[..]);
    assert_ne!(table, [1.0]);
    assert_ne!(table, OwnedRows::new(list.clone(), 2).unwrap());
    assert_eq!(Vec::from_iter(table), list);
}

#[test]
fn ragged_rows_are_named() {
    let error = OwnedRows::from_rows(&[vec![1.0, 2.0], vec![3.0, 4.0], vec![5.0], vec![]]).unwrap_err();
    assert_eq!(error, Error::RaggedRow { row: 2, expected: 2, given: 1 });
    assert_eq!(error.to_string(), "row 2 has length 1, but row 0 has length 2");
    assert_eq!(OwnedRows::from_rows(&[&[1.0f32][..], &[2.0]]).unwrap(), [1.0, 2.0]);
    assert!(OwnedRows::<f32>::from_rows::<Vec<f32>>(&[]).is_err());
    assert!(OwnedRows::<f32>::from_rows(&[vec![], vec![]]).is_err());
    assert!(OwnedRows::new(vec![1.0; 3], 2).is_err());
}
