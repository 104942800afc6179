use skerry::{Shape, spectral::SpectralClustering};
use skerry_testkit::data::blobs;
use skerry_tests::same_when_fixed;

#[test]
fn k_means_is_linked_for_any_count_that_is_chosen() {
    let table = blobs::<f32>(600, 4, 3, 0);
    same_when_fixed!(SpectralClustering = SpectralClustering::up_to(20), Shape::new(600, 4)
        => table.rows(), table.rows().slice(0..20));
}
