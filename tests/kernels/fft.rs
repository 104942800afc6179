use std::f64::consts::TAU;

use skerry_core::{Float, bytemuck};
use skerry_kernels::fft::{Cell, Fft};
use skerry_testkit::data::blobs;
use skerry_tests::{assert_close, both_floats, levels, widen};

fn transforms_match_the_definition<F: Float>() {
    let tolerance = 16.0 * F::EPSILON.as_f64();
    for len in (1..=100).chain([320, 360]).filter(|&len| Fft::<F>::good_len(len) == len) {
        let (signal, mut tables) = (blobs::<F>(len, F::WIDE, len, 0), vec![0; Fft::<F>::tables_len(len)]);
        let (fft, mut expected) = (Fft::<F>::prepare(len, &mut tables), vec![0.0; len * F::WIDE]);
        for (frequency, time) in (0..len).flat_map(|frequency| (0..len).map(move |time| (frequency, time))) {
            let (sin, cos) = (-TAU * (frequency * time % len) as f64 / len as f64).sin_cos();
            let (x, sums) = (signal.rows().row(time), &mut expected[fft.place(frequency) * F::WIDE..]);
            for lane in 0..F::LANES {
                let (re, im) = (x[lane].as_f64(), x[F::LANES + lane].as_f64());
                sums[lane] += re * cos - im * sin;
                sums[F::LANES + lane] += re * sin + im * cos;
            }
        }
        let scaled: Vec<f64> = widen(signal.values()).iter().map(|value| value * len as f64).collect();
        for exec in levels() {
            let mut cells: Vec<Cell> = bytemuck::pod_collect_to_vec(signal.values());
            fft.forward(&mut cells, exec);
            assert_close::<F>(bytemuck::cast_slice(&cells), &expected, tolerance);
            fft.inverse(&mut cells, exec);
            assert_close::<F>(bytemuck::cast_slice(&cells), &scaled, tolerance);
        }
    }
}

both_floats!(transforms_match_the_definition);

#[test]
fn good_lengths_have_no_factor_above_five() {
    assert_eq!([0, 1, 7, 13, 14, 49, 97, 1001].map(Fft::<f32>::good_len), [1, 1, 8, 15, 15, 50, 100, 1024]);
}
