use proptest::prelude::*;
use skerry_core::Float;
use skerry_kernels::{dispatch, distance::squared_distance, nearest::Centers};
use skerry_testkit::strategy::tables;
use skerry_tests::{both_floats, for_all, levels};

both_floats!(nearest_equals_a_plain_scan);

fn nearest_equals_a_plain_scan<F: Float>() {
    for_all(200, (tables::<F>(1..=120, 1..=40), 1..=50usize), |(table, count)| {
        let (rows, centers) = (table.rows(), table.rows().slice(0..count));
        let mut words = vec![u64::MAX; Centers::<F>::len(centers.len(), rows.columns())];
        let prepared = Centers::prepare(centers, &mut words);
        prop_assert!(prepared.is_valid());
        for exec in levels() {
            let mut scratch =
                vec![u64::MAX; Centers::<F>::scratch_len(rows.len(), centers.len(), rows.columns())];
            let (mut labels, mut squared) = (vec![0; rows.len()], vec![F::ZERO; rows.len()]);
            prepared.nearest(rows, &mut labels, &mut squared, &mut scratch, exec);
            for (index, row) in rows.iter().enumerate() {
                let all =
                    centers.iter().map(|center| dispatch!(exec, simd => squared_distance(simd, row, center)));
                let least = all.zip(0..).min_by(|a, b| a.partial_cmp(b).unwrap());
                prop_assert_eq!(Some((squared[index], labels[index])), least);
            }
        }
        Ok(())
    });
}
