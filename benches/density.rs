//! Density clustering, on every core. An element is one row.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use skerry::{
    Float,
    density::{Dbscan, Hdbscan, Optics},
    testkit::data::blobs,
};

fn density<F: Float>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("density/{}", std::any::type_name::<F>()));
    group.sample_size(10);
    // A shape for each way of searching, with an eps that leaves some noise.
    for (rows, columns, eps) in [(200_000, 2, 0.05), (50_000, 7, 1.5), (10_000, 50, 7.5)] {
        let (table, dbscan) = (blobs::<F>(rows, columns, 10, 0), Dbscan::new(eps).min_samples(10));
        let fit = dbscan.keep_model(true).fit(&table).unwrap();
        group.throughput(Throughput::Elements(rows as u64));
        let mut bench = |name: &str, work: &dyn Fn() -> usize| {
            group.bench_function(format!("{name}/{columns}"), |bencher| bencher.iter(work));
        };
        bench("dbscan", &|| dbscan.fit(&table).unwrap().clusters());
        bench("dbscan-huge-eps", &|| Dbscan::new(100.0).fit(&table).unwrap().clusters());
        bench("predict", &|| fit.model().unwrap().predict(&table).unwrap().len());
        bench("hdbscan", &|| Hdbscan::new(100).min_samples(10).fit(&table).unwrap().clusters());
        bench("optics", &|| Optics::new().max_eps(2.0 * eps).fit(&table).unwrap().clusters());
    }
}

criterion_group!(benches, density::<f32>, density::<f64>);
criterion_main!(benches);
