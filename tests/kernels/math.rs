use skerry_core::{Float, Stream};
use skerry_kernels::{dispatch, math, simd::*};
use skerry_tests::{both_floats, levels};

both_floats!(exp_and_ln_are_within_three_ulps, exp_saturates);

fn exp_and_ln_are_within_three_ulps<F: Float>() {
    let (mut stream, reach) = (Stream::new(0), -F::TINY.as_f64().ln() - 1.0);
    for exec in levels() {
        for trial in 0..20_000 {
            let x = F::of((2.0 * stream.unit::<f64>() - 1.0) * [reach, 1.0, 1e-3][trial % 3]);
            let power = dispatch!(exec, simd => math::exp(splat(simd, x))[1]);
            let log = dispatch!(exec, simd => math::ln(splat_wide(simd, power))[1]);
            for (found, exact) in [(power, x.as_f64().exp()), (log, power.as_f64().ln())] {
                assert!(
                    (found.as_f64() - exact).abs() <= 3.0 * F::EPSILON.as_f64() * exact.abs(),
                    "{found} at {x}"
                );
            }
        }
    }
}

fn exp_saturates<F: Float>() {
    for exec in levels() {
        let exp = |x: F| dispatch!(exec, simd => math::exp(splat(simd, x))[0]);
        assert_eq!([-F::INFINITY, F::of(-1e4), F::ZERO].map(exp), [F::ZERO, F::ZERO, F::ONE]);
        assert!(exp(F::INFINITY).is_finite() && exp(F::of(1e4)) > F::max_value() / F::of(4.0));
    }
}
