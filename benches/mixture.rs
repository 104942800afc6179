//! k-means and Gaussian mixtures on every core. An element is one row.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use skerry::{
    Float,
    mixture::{Covariance, GaussianMixture, KMeans},
    testkit::data::blobs,
};

const ROWS: usize = 50_000;

fn kmeans<F: Float>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("kmeans/{}", std::any::type_name::<F>()));
    group.throughput(Throughput::Elements(ROWS as u64)).sample_size(10);
    for (columns, clusters) in [(2, 8), (7, 32), (50, 100)] {
        let table = blobs::<F>(ROWS, columns, 10, 0);
        let options = KMeans::new(clusters).restarts(1).max_iterations(30).tolerance(0.0);
        for (name, options) in
            [("bounds", options), ("plain", options.bounds(false)), ("mini-batch", options.mini_batch(1024))]
        {
            group.bench_function(format!("{name}/{columns}"), |bencher| bencher.iter(|| options.fit(&table)));
        }
        let fit = options.fit(&table).unwrap();
        group.bench_function(format!("predict/{columns}"), |bencher| {
            bencher.iter(|| fit.model().predict(&table));
        });
    }
}

fn gaussian<F: Float>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("gaussian/{}", std::any::type_name::<F>()));
    group.throughput(Throughput::Elements(ROWS as u64)).sample_size(10);
    for (columns, shape) in
        [7, 50].into_iter().flat_map(|columns| Covariance::ALL.map(|shape| (columns, shape)))
    {
        let table = blobs::<F>(ROWS, columns, 5, 0);
        let options =
            GaussianMixture::new(10).covariance(shape).restarts(1).max_iterations(10).tolerance(0.0);
        group.bench_function(format!("fit/{shape:?}/{columns}"), |bencher| {
            bencher.iter(|| options.fit(&table));
        });
        let fit = options.fit(&table).unwrap();
        group.bench_function(format!("score/{shape:?}/{columns}"), |bencher| {
            bencher.iter(|| fit.model().log_densities(&table));
        });
    }
}

criterion_group!(benches, kmeans::<f32>, kmeans::<f64>, gaussian::<f32>, gaussian::<f64>);
criterion_main!(benches);
