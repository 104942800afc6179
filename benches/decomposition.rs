//! Scalers, and PCA by each of its methods, on every core. An element is one value of the input.

use std::{any::type_name, hint::black_box};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use skerry::{
    Float,
    decomposition::{Pca, Scaler},
    testkit::data::blobs,
};

fn pca<F: Float>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("pca/{}", type_name::<F>()));
    group.sample_size(10);
    for (rows, columns, count) in
        [(200, 8, 2), (1_000_000, 7, 2), (20_000, 784, 50), (60, 1000, 10), (2000, 5000, 10)]
    {
        let (table, size) = (blobs::<F>(rows, columns, 20, 0), format!("{rows} x {columns} to {count}"));
        let fit = Pca::new(count).fit(&table).unwrap();
        group.throughput(Throughput::Elements((rows * columns) as u64));
        group.bench_function(format!("fit {size}"), |bencher| {
            bencher.iter(|| Pca::new(count).fit(black_box(&table)));
        });
        group.bench_function(format!("transform {size}"), |bencher| {
            bencher.iter(|| fit.model().transform(&table));
        });
    }
}

fn scalers<F: Float>(criterion: &mut Criterion) {
    let table = blobs::<F>(100_000, 7, 8, 0);
    let mut group = criterion.benchmark_group(format!("scaler/{}", type_name::<F>()));
    group.sample_size(10).throughput(Throughput::Elements(table.values().len() as u64));
    for (name, scaler) in [
        ("standard", Scaler::standard()),
        ("robust", Scaler::robust()),
        ("unit norm", Scaler::unit_norm()),
        ("Yeo-Johnson", Scaler::yeo_johnson()),
    ] {
        let model = scaler.fit(&table).unwrap();
        group.bench_function(format!("fit {name}"), |bencher| bencher.iter(|| scaler.fit(black_box(&table))));
        group.bench_function(format!("transform {name}"), |bencher| {
            bencher.iter(|| model.transform(&table));
        });
    }
}

criterion_group!(benches, pca::<f32>, scalers::<f32>, pca::<f64>, scalers::<f64>);
criterion_main!(benches);
