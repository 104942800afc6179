use skerry::{Shape, mixture::KMeans, spectral::SpectralClustering};
use skerry_core::scope::branch;
use skerry_testkit::data::blobs;
use skerry_tests::same_when_fixed;

#[test]
fn k_means_is_linked_for_any_count_that_is_chosen() {
    let table = blobs::<f32>(600, 4, 3, 0);
    same_when_fixed!(SpectralClustering = SpectralClustering::up_to(20), Shape::new(600, 4)
        => table.rows(), table.rows().slice(0..20));
}

#[test]
fn seeding_from_a_sample_is_linked_though_the_most_clusters_need_none() {
    let (shape, sample) = (Shape::new(5000, 4), branch("k-means++ on a sample"));
    assert!(KMeans::new(3).branches::<f32>(shape).has(sample));
    assert!(!KMeans::new(400).branches::<f32>(shape).has(sample));
    assert!(SpectralClustering::up_to(400).branches::<f32>(shape).has(sample));
}
