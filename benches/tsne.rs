//! t-SNE: one iteration by each method of repulsion, whole fits, and placing new rows. An element is a row.

use std::any::type_name;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use skerry::{
    Float, Input,
    testkit::data::blobs,
    tsne::{Repulsion, Tsne},
};

/// Iterations that hardly move a finished map, so that each costs the same.
fn iteration<F: Float>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("tsne/iteration/{}", type_name::<F>()));
    for rows in [300, 3_000, 30_000] {
        let table = blobs::<F>(rows, 20, 10, 0);
        let map = Tsne::new().fit(&table).unwrap();
        group.throughput(Throughput::Elements(rows as u64));
        for method in [Repulsion::Exact, Repulsion::Tree, Repulsion::Grid] {
            let options =
                Tsne::new().repulsion(method).iterations(usize::MAX).early_iterations(0).learning_rate(1e-9);
            let mut run = options.start(Input::from(&table).starting_at(map.embedding())).unwrap();
            while run.preview().is_none() {
                run.step().unwrap();
            }
            group.bench_function(BenchmarkId::new(format!("{method:?}"), rows), |bencher| {
                bencher.iter(|| run.step());
            });
        }
    }
}

fn whole<F: Float>(criterion: &mut Criterion) {
    let table = blobs::<F>(6_000, 20, 10, 0);
    let (fitted, new) = (table.rows().slice(0..5_000), table.rows().slice(5_000..6_000));
    let mut group = criterion.benchmark_group(format!("tsne/{}", type_name::<F>()));
    group.sample_size(10).throughput(Throughput::Elements(fitted.len() as u64));
    for dimensions in 1..=3 {
        let options = Tsne::new().dimensions(dimensions);
        group.bench_function(BenchmarkId::new("fit", dimensions), |bencher| {
            bencher.iter(|| options.fit(fitted));
        });
    }
    let fit = Tsne::new().keep_model(true).fit(fitted).unwrap();
    group.throughput(Throughput::Elements(new.len() as u64));
    group.bench_function("transform", |bencher| bencher.iter(|| fit.model()?.transform(new)));
}

criterion_group!(benches, iteration<f32>, iteration<f64>, whole<f32>, whole<f64>);
criterion_main!(benches);
