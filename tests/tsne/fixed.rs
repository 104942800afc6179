use skerry::{Shape, neighbors::Knn, tsne::Tsne};
use skerry_testkit::data::blobs;
use skerry_tests::same_when_fixed;

#[test]
fn every_repulsion_that_the_shape_reaches_is_linked() {
    const QUICK: Tsne = Tsne::new().perplexity(4.0).iterations(12);
    let table = blobs::<f32>(2100, 3, 4, 0);
    let (rows, lists) = (table.rows(), Knn::new(12).fit(table.rows().slice(0..90)).unwrap());
    same_when_fixed!(Tsne = QUICK.keep_model(true), Shape::new(2100, 3) => rows, rows.slice(0..1100), rows.slice(0..500), rows.slice(0..30));
    same_when_fixed!(Tsne = QUICK.dimensions(3).degrees_of_freedom(0.5), Shape::neighbors(90, 12) => lists.neighbors());
}
