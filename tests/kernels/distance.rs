use proptest::prelude::*;
use skerry_core::Float;
use skerry_kernels::{
    dispatch,
    distance::{center, dot, squared_distance},
};
use skerry_testkit::{check, strategy::tables};
use skerry_tests::{both_floats, for_all, levels};

both_floats!(distances_are_the_same_everywhere, floors_bound_distances_tightly);

fn distances_are_the_same_everywhere<F: Float>() {
    for_all(500, tables::<F>(2..=2, 1..=100), |table| {
        let (a, b) = (table.rows().row(0), table.rows().row(1));
        let [native, portable] = levels();
        let found = dispatch!(wide native, simd => squared_distance(simd, a, b));
        prop_assert_eq!(found, dispatch!(portable, simd => squared_distance(simd, b, a)));
        let exact = check::squared_distance(a, b);
        prop_assert!((found.as_f64() - exact).abs() <= 16.0 * F::EPSILON.as_f64() * exact);
        Ok(())
    });
}

fn floors_bound_distances_tightly<F: Float>() {
    for_all(500, tables::<F>(3..=3, 1..=300), |table| {
        let [a, b, origin] = [0, 1, 2].map(|row| table.rows().row(row));
        let (mut x, mut y) = (a.to_vec(), b.to_vec());
        for exec in levels() {
            let (floors, product, half) = dispatch!(exec, simd => {
                let floors = center(simd, a, origin, &mut x) + center(simd, b, origin, &mut y);
                (floors, dot(simd, &x, &y), squared_distance(simd, a, b) / F::of(2.0))
            });
            prop_assert!(floors - product <= half);
            prop_assert!(half - (floors - product) <= floors.abs() * F::of(1e-4) + F::TINY.sqrt());
        }
        Ok(())
    });
}
