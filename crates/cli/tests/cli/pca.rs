//! `skerry pca`

use skerry::decomposition::Pca;
use skerry::testkit::data::blobs;

use crate::harness::{Folder, matrix};

#[test]
fn the_projection_is_the_librarys_in_the_inputs_float() {
    let table = blobs::<f32>(300, 6, 3, 0);
    let folder = Folder::with("t.npy", matrix(table.rows()));
    folder.run("pca t.npy --components 3 -o out.npy");
    let (header, values) = folder.npy::<f32>("out.npy");
    assert_eq!(header, "{'descr': '<f4', 'fortran_order': False, 'shape': (300, 3), }");
    assert_eq!(values, Pca::new(3).fit(&table).unwrap().model().transform(&table).unwrap());
    folder.fails("pca t.npy --components 7", 2, "--components is 7, but must be from 1 to 6");
}

#[test]
fn a_share_of_the_variance_sets_the_components() {
    let folder = Folder::with("t.csv", "name,wide,<narrow>\nA,-3,0\nB,3,0\nC,0,1\nD,0,-1\n");
    let outcome = folder.run("pca t.csv --variance 0.8 --plot axes.svg");
    assert_eq!(outcome.stdout, "name,PC1\nA,-3.0\nB,3.0\nC,0.0\nD,0.0\n");
    assert!(outcome.stderr.contains("1 principal component, with 90% of the variance"));
    assert!(folder.text("axes.svg").contains("&lt;narrow&gt;"));
    assert!(folder.run("pca t.csv --variance 0.95").stdout.starts_with("name,PC1,PC2\n"));
}

#[test]
fn scores_can_be_whitened_and_rows_scored_by_what_is_left() {
    let folder = Folder::with("t.csv", "name,x,y\nA,-3,1\nB,0,-2\nC,3,1\n");
    let outcome = folder.run("pca t.csv --components 1 --whiten --errors");
    assert_eq!(outcome.stdout, "name,PC1,reconstruction_error\nA,-1.0,1.0\nB,0.0,4.0\nC,1.0,1.0\n");
    folder.run("pca t.csv --components 1 --errors -o out.npy");
    assert_eq!(folder.npy::<f64>("out.npy").1, [1.0, 4.0, 1.0]);
}
