use proptest::prelude::*;
use skerry::{Float, mixture::KMeans};
use skerry_testkit::{check, strategy::tables};
use skerry_tests::{both_floats, for_all};

both_floats!(labels_agree_with_the_model);

fn labels_agree_with_the_model<F: Float>() {
    for_all(100, (tables::<F>(6..=80, 1..=24), 1..=6usize), |(table, clusters)| {
        let fit = KMeans::new(clusters).restarts(3).fit(&table)?;
        check::labels(fit.labels(), fit.clusters())?;
        check::nearest_centers(table.rows(), fit.model().centers(), fit.labels())?;
        prop_assert_eq!(fit.model().predict(&table)?, fit.labels());
        Ok(())
    });
}
