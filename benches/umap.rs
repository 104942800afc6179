//! UMAP, and the spectral methods that share its graph. An element is one row.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use skerry::{
    Float,
    neighbors::Knn,
    spectral::SpectralClustering,
    testkit::data::blobs,
    umap::{Init, Umap},
};

const ROWS: usize = 20_000;

/// All but the neighbour search, and then all of placing new rows.
fn maps<F: Float>(criterion: &mut Criterion) {
    let table = blobs::<F>(2 * ROWS, 10, 12, 0);
    let (fitted, new) = (table.rows().slice(0..ROWS), table.rows().slice(ROWS..2 * ROWS));
    let lists = Knn::new(14).fit(fitted).unwrap();
    let mut group = criterion.benchmark_group(format!("umap/{}", std::any::type_name::<F>()));
    group.throughput(Throughput::Elements(ROWS as u64)).sample_size(10);
    let umap = Umap::new().init(Init::Random);
    for (name, options) in [
        ("2 dimensions", umap),
        ("3 dimensions", umap.dimensions(3)),
        ("10 dimensions", umap.dimensions(10)),
        ("densMAP", umap.density_weight(2.0)),
        ("spectral start alone", umap.init(Init::Spectral).epochs(0)),
    ] {
        group.bench_function(name, |bencher| bencher.iter(|| options.fit(lists.neighbors()).unwrap()));
    }
    let model = umap.keep_model(true).fit(fitted).unwrap().model().unwrap().to_owned().unwrap();
    group.bench_function("transform", |bencher| bencher.iter(|| model.transform(new).unwrap()));
    group.bench_function("spectral clustering", |bencher| {
        bencher.iter(|| SpectralClustering::new(16).fit(lists.neighbors()).unwrap());
    });
}

criterion_group!(benches, maps::<f32>, maps::<f64>);
criterion_main!(benches);
