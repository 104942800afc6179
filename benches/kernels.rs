//! The kernels on one core, beside that core's multiply-add peak. An element is one floating-point operation.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use skerry::{Exec, Float, testkit::data::blobs};
use skerry_kernels::{dispatch, nearest::Centers, simd::*, tile::TILE_ROWS};

/// Independent multiply-adds on registers alone: as fast as the core can go.
fn peak<F: Float>(criterion: &mut Criterion) {
    const ROUNDS: usize = 10_000;
    let mut group = criterion.benchmark_group("peak");
    group.throughput(Throughput::Elements((2 * ROUNDS * TILE_ROWS * F::WIDE) as u64));
    group.bench_function(std::any::type_name::<F>(), |bencher| {
        bencher.iter(|| {
            dispatch!(wide Exec::serial(), simd => {
                let [factor, term] = black_box([splat_wide(simd, F::of(0.5)); 2]);
                let mut sums = black_box([term; TILE_ROWS]);
                let (factor, term) = (splat_wide(simd, factor[0]), splat_wide(simd, term[0]));
                for _ in 0..ROUNDS {
                    for sum in &mut sums {
                        *sum = factor.mul_add(term, *sum);
                    }
                }
                black_box(sums);
            });
        });
    });
}

/// The nearest of 1,024 centres, all included: centring, tiles, selection and the exact distance.
fn nearest<F: Float>(criterion: &mut Criterion) {
    let (rows, count) = (960, 1024);
    let mut group = criterion.benchmark_group(format!("nearest/{}", std::any::type_name::<F>()));
    for columns in [2, 8, 32, 128, 784] {
        let (table, centers) = (blobs::<F>(rows, columns, 8, 0), blobs::<F>(count, columns, 8, 1));
        let mut words = vec![0; Centers::<F>::len(count, columns)];
        let centers = Centers::prepare(centers.rows(), &mut words);
        let mut scratch = vec![0; Centers::<F>::scratch_len(rows, count, columns)];
        let (mut labels, mut squared) = (vec![0; rows], vec![F::ZERO; rows]);
        group.throughput(Throughput::Elements((2 * rows * count * columns) as u64));
        group.bench_function(format!("{columns} columns"), |bencher| {
            bencher.iter(|| {
                centers.nearest(table.rows(), &mut labels, &mut squared, &mut scratch, Exec::serial());
            });
        });
    }
}

criterion_group!(benches, peak::<f32>, nearest::<f32>, peak::<f64>, nearest::<f64>);
criterion_main!(benches);
