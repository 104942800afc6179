//! Constant options reach only the branches that they declare.

use skerry::{
    Input, Shape,
    mixture::{KMeans, Seeding},
};
use skerry_testkit::data::blobs;
use skerry_tests::same_when_fixed;

#[test]
fn kmeans_declares_its_branches() {
    const KMEANS: KMeans = KMeans::new(3).restarts(2);
    let (narrow, wide) = (blobs::<f32>(4200, 2, 5, 0), blobs::<f32>(60, 17, 5, 0));
    let first = |rows: usize| Input::from(narrow.rows().slice(0..rows));
    let weights: Vec<f32> = (0..4200).map(|row| (row % 3) as f32).collect();
    let start = narrow.rows().slice(0..3);

    same_when_fixed!(KMeans = KMEANS, Shape::new(2048, 2) => first(2048), first(3), first(90).starting_at(start));
    // Small, large, and too large to be its own pool.
    same_when_fixed!(KMeans = KMEANS, Shape::new(4200, 2), weighted, workers(2) =>
        first(90).weighted(&weights[..90]), first(2049), first(4200), first(4200).weighted(&weights));
    same_when_fixed!(KMeans = KMEANS.cosine(true).bounds(false).seeding(Seeding::Random), Shape::new(2049, 2) =>
        first(2049), first(90), first(90).starting_at(start));
    same_when_fixed!(KMeans = KMEANS.mini_batch(20), Shape::new(60, 17) => &wide, wide.rows().slice(0..5));
}
