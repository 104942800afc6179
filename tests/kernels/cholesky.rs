use skerry_core::Float;
use skerry_kernels::cholesky::{factor, invert};
use skerry_testkit::data::blobs;
use skerry_tests::{assert_close, both_floats, levels, widen};

both_floats!(factors_multiply_back, singular_matrices_are_refused);

/// A Bᵀ for matrices of `rows` rows.
fn times_transposed(a: &[f64], b: &[f64], rows: usize) -> Vec<f64> {
    let columns = a.len() / rows;
    a.chunks(columns)
        .flat_map(|a| b.chunks(columns).map(|b| a.iter().zip(b).map(|(a, b)| a * b).sum()))
        .collect()
}

/// The lower triangle of X Xᵀ, for X of so many `columns` of noise.
fn gram<F: Float>(order: usize, columns: usize) -> (Vec<f64>, Vec<F>) {
    let (a, b) = (blobs::<f64>(order + 1, columns, 1, 0), order * columns);
    let noise: Vec<f64> = a.values()[..b].iter().zip(&a.values()[columns..]).map(|(a, b)| a - b).collect();
    let whole = times_transposed(&noise, &noise, order);
    let lower = (0..whole.len())
        .map(|at| if at % order <= at / order { F::of(whole[at]) } else { F::ZERO })
        .collect();
    (whole, lower)
}

fn factors_multiply_back<F: Float>() {
    for (order, exec) in
        [1, 2, 7, 16, 17, 40].into_iter().flat_map(|order| levels().map(|exec| (order, exec)))
    {
        let (whole, mut matrix) = gram::<F>(order, 4 * order);
        let tolerance = 100.0 * F::EPSILON.as_f64();
        assert!(factor(&mut matrix, order, exec));
        let lower = widen(&matrix);
        assert_close(&times_transposed(&lower, &lower, order), &whole, tolerance);

        invert(&mut matrix, order, exec);
        let transposed: Vec<f64> =
            (0..lower.len()).map(|at| lower[at % order * order + at / order]).collect();
        let identity: Vec<f64> = (0..lower.len()).map(|at| f64::from(at % (order + 1) == 0)).collect();
        assert_close(&times_transposed(&widen(&matrix), &transposed, order), &identity, tolerance);
    }
}

fn singular_matrices_are_refused<F: Float>() {
    for matrix in [[0.0; 4], [1.0, 0.0, 3.0, 9.0], [1.0, 0.0, 2.0, 1.0], [-1.0, 0.0, 0.0, 1.0], [f64::NAN; 4]]
    {
        assert!(!factor(&mut matrix.map(F::of), 2, levels()[0]));
    }
}
