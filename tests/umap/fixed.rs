use skerry::{
    Shape,
    umap::{Init, Umap},
};
use skerry_testkit::data::blobs;
use skerry_tests::same_when_fixed;

#[test]
fn every_start_and_force_that_the_options_reach_is_linked() {
    let table = blobs::<f32>(120, 4, 3, 0);
    let (rows, few) = (table.rows(), table.rows().slice(0..3));
    same_when_fixed!(Umap = Umap::densmap().epochs(8).dimensions(3).keep_model(true), Shape::new(120, 4) => rows, few);
    same_when_fixed!(Umap = Umap::new().epochs(8).dimensions(5).init(Init::Spectral), Shape::new(120, 4) => rows, few);
}
