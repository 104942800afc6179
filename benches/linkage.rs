//! Dendrograms: from condensed distances beside kodama, both on one thread, and from rows on every core.

use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use skerry::{
    Distances, Exec, Float,
    linkage::{Birch, Linkage, Method},
    testkit::{check::squared_distance, data::customers},
};

const METHODS: [(Method, kodama::Method); 7] = [
    (Method::Single, kodama::Method::Single),
    (Method::Complete, kodama::Method::Complete),
    (Method::Average, kodama::Method::Average),
    (Method::Weighted, kodama::Method::Weighted),
    (Method::Ward, kodama::Method::Ward),
    (Method::Centroid, kodama::Method::Centroid),
    (Method::Median, kodama::Method::Median),
];

/// kodama overwrites its input, and the copy that it needs is not timed. Skerry's checks and its copy are.
fn condensed(criterion: &mut Criterion) {
    for count in [100, 1000, 10_000] {
        let table = customers::<f32>(count, 0);
        let rows = table.rows();
        let after =
            |a: usize| (a + 1..count).map(move |b| squared_distance(rows.row(a), rows.row(b)).sqrt() as f32);
        let distances: Vec<f32> = (0..count).flat_map(after).collect();

        let mut group = criterion.benchmark_group(format!("condensed/{count}"));
        group.sampling_mode(SamplingMode::Flat);
        for (ours, theirs) in METHODS {
            group.bench_function(BenchmarkId::new(format!("{ours:?}"), "skerry"), |bencher| {
                bencher
                    .iter(|| Linkage::new(ours).fit_with(Distances::condensed(&distances)?, Exec::serial()));
            });
            group.bench_function(BenchmarkId::new(format!("{ours:?}"), "kodama"), |bencher| {
                let link = |copy: &mut Vec<f32>| kodama::linkage(copy, count, theirs);
                bencher.iter_batched_ref(|| distances.clone(), link, BatchSize::PerIteration);
            });
        }
    }
}

fn rows<F: Float>(criterion: &mut Criterion) {
    let table = customers::<F>(10_000, 0);
    let mut group = criterion.benchmark_group(format!("rows/{}", std::any::type_name::<F>()));
    group.sampling_mode(SamplingMode::Flat);
    for method in [Method::Single, Method::Average, Method::Ward, Method::Centroid, Method::Diana] {
        group.bench_function(format!("{method:?}"), |bencher| {
            bencher.iter(|| Linkage::new(method).fit(&table));
        });
    }
    group.bench_function("Birch", |bencher| bencher.iter(|| Birch::new(8).fit(&table)));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));
    targets = condensed, rows::<f32>, rows::<f64>
}
criterion_main!(benches);
