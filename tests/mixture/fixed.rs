//! Constant options reach only the branches that they declare.

use skerry::{
    Exec, Input, Shape,
    mixture::{Covariance, GaussianMixture, KMeans, Seeding},
    sweep::{KMeansSweep, MixtureSweep},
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

#[test]
fn a_mixture_declares_its_branches() {
    const MIXTURE: GaussianMixture = GaussianMixture::new(3).restarts(2).max_iterations(4);
    let table = blobs::<f32>(4200, 2, 2, 0);
    let first = |rows: usize| Input::from(table.rows().slice(0..rows));
    let weights: Vec<f32> = (0..4200).map(|row| (row % 3) as f32).collect();
    let start = MIXTURE.fit(first(90)).unwrap().model().to_owned().unwrap();

    same_when_fixed!(GaussianMixture = MIXTURE, Shape::new(4096, 2) =>
        first(4096), first(3), first(90).starting_at(start.means()), first(90).starting_at(start.parameters()));
    same_when_fixed!(GaussianMixture = MIXTURE.covariance(Covariance::Diagonal), Shape::new(4200, 2), weighted, workers(2) =>
        first(90), first(4097), first(4200).weighted(&weights));
    same_when_fixed!(GaussianMixture = MIXTURE.covariance(Covariance::Tied), Shape::new(90, 2) => first(90));
    same_when_fixed!(GaussianMixture = MIXTURE.covariance(Covariance::Spherical), Shape::new(90, 2) => first(90));
}

#[test]
fn known_columns_change_no_bit_of_a_mixture() {
    let table = blobs::<f32>(60, 5, 2, 0);
    let fit = GaussianMixture::new(3).fit(&table).unwrap();
    let (mut plain, mut known) = (fit.model().to_owned().unwrap(), fit.model().to_owned().unwrap());
    let (mut scratch, mut scores) = (vec![u64::MAX; plain.learning_scratch_len(60, 1)], [0.0; 60]);
    for rows in table.rows().chunks(1).chain([table.rows()]) {
        plain.learn(rows).unwrap();
        known.learn_in(rows, &mut scratch, Exec::serial().columns::<5>()).unwrap();
    }
    known.log_densities_in(&table, &mut scores, &mut scratch, Exec::serial().columns::<5>()).unwrap();
    assert_eq!(
        (known.to_bytes(), &scores[..]),
        (plain.to_bytes(), &plain.log_densities(&table).unwrap()[..])
    );

    let wrong = Exec::serial().columns::<4>();
    assert!(known.log_densities_in(&table, &mut scores, &mut scratch, wrong).is_err());
    assert!(known.learn_in(&table, &mut scratch, wrong).is_err());
}

#[test]
fn sweeps_declare_their_branches() {
    let table = blobs::<f32>(90, 2, 3, 0);
    let few = table.rows().slice(0..2);
    same_when_fixed!(KMeansSweep = KMeansSweep::up_to(40).sample(80), Shape::new(90, 2) => &table, few);
    same_when_fixed!(MixtureSweep = MixtureSweep::up_to(4), Shape::new(90, 2) => &table, few);
}
