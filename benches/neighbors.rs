//! One query on a built index beside kiddo; then graphs and spanning trees, on every core.

use std::{hint::black_box, num::NonZero};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use skerry::{
    Exec, Float, Stream,
    neighbors::{Index, Knn, Metric, Search, SpanningTree},
    testkit::data::blobs,
};

fn one_query<const D: usize>(criterion: &mut Criterion) {
    let mut stream = Stream::new(0);
    let mut points = || Vec::from_iter((0..100_000).map(|_| [(); D].map(|()| stream.unit::<f32>())));
    let (rows, queries) = (points(), points());
    let (index, peer) =
        (Index::new().fit(&rows).unwrap(), ImmutableKdTree::<f32, D>::new_from_slice(&rows).unwrap());
    let (mut scratch, exec) = (vec![0; index.scratch_len(1, 1)], Exec::serial());
    let mut queries = queries.iter().cycle();
    for k in [1, 10] {
        let mut group = criterion.benchmark_group(format!("query/{D} columns/k = {k}"));
        let (mut indices, mut distances) = (vec![0; k], vec![0.0; k]);
        group.bench_function("skerry", |bencher| {
            bencher.iter(|| {
                let query = std::slice::from_ref(queries.next().unwrap());
                index.query_in(query, k, &mut indices, &mut distances, &mut scratch, exec).unwrap();
                black_box((indices[0], distances[0]))
            });
        });
        group.bench_function("kiddo", |bencher| match NonZero::new(k).filter(|_| k > 1) {
            None => bencher.iter(|| {
                peer.query(queries.next().unwrap()).nearest_one::<SquaredEuclidean<f32>>().execute()
            }),
            Some(k) => bencher
                .iter(|| peer.query(queries.next().unwrap()).nearest_n::<SquaredEuclidean<f32>>(k).execute()),
        });
    }
}

/// An element is one row.
fn whole_tables<F: Float>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("tables/{}", std::any::type_name::<F>()));
    for (metric, rows, columns) in [
        (Metric::Euclidean, 100_000, 3),
        (Metric::Euclidean, 1_000_000, 3),
        (Metric::Euclidean, 100_000, 7),
        (Metric::Euclidean, 20_000, 50),
        (Metric::Manhattan, 5000, 50),
    ] {
        let (table, name) = (blobs::<F>(rows, columns, 10, 0), format!("{metric:?}/{rows} x {columns}"));
        group.throughput(Throughput::Elements(rows as u64)).sample_size(10);
        group.bench_function(format!("graph/{name}"), |bencher| {
            bencher.iter(|| Knn::new(15).metric(metric).search(Search::Exact).fit(&table));
        });
        group.bench_function(format!("spanning tree/{name}"), |bencher| {
            bencher.iter(|| SpanningTree::new().metric(metric).min_samples(10).fit(&table));
        });
    }
}

criterion_group!(benches, one_query::<2>, one_query::<3>, whole_tables::<f32>, whole_tables::<f64>);
criterion_main!(benches);
