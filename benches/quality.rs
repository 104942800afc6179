//! The exact silhouette, on every core. An element is one pair of rows.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use skerry::{Float, quality::Silhouette, testkit::data::blobs};

fn silhouette<F: Float>(criterion: &mut Criterion) {
    const ROWS: usize = 5000;
    let mut group = criterion.benchmark_group(format!("silhouette/{}", std::any::type_name::<F>()));
    group.throughput(Throughput::Elements((ROWS * ROWS) as u64)).sample_size(10);
    for columns in [2, 7, 50] {
        let table = blobs::<F>(ROWS, columns, 10, 0);
        group.bench_function(columns.to_string(), |bencher| {
            bencher.iter(|| Silhouette::new(table.groups()).fit(&table));
        });
    }
}

criterion_group!(benches, silhouette::<f32>, silhouette::<f64>);
criterion_main!(benches);
