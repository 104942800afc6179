use proptest::prelude::*;
use skerry::{Float, Stream, quality::Silhouette};
use skerry_testkit::{check, data::blobs, strategy::tables};
use skerry_tests::{assert_close, both_floats, for_all, levels};

both_floats!(scores_follow_the_definition, a_sample_estimates_the_whole);

fn scores_follow_the_definition<F: Float>() {
    for_all(
        100,
        (tables::<F>(2..=80, 1..=40), 2..30usize, 2..120usize, any::<u64>()),
        |(table, clusters, sample, seed)| {
            // Noise, gaps between the numbers, and clusters of one row.
            let mut stream = Stream::new(seed);
            let table = table
                .grouped(|row| if row < 2 { row as i32 } else { 1000 * stream.below(clusters) as i32 - 1 });
            let clustered = table.groups().iter().filter(|&&label| label >= 0).count();
            for exec in levels() {
                let fit = Silhouette::new(table.groups()).sample(sample).seed(seed).fit_with(&table, exec)?;
                prop_assert_eq!(fit.rows().len(), clustered.min(sample));
                check::silhouettes(table.rows(), table.groups(), fit.rows(), fit.scores())?;
            }
            Ok(())
        },
    );
}

fn a_sample_estimates_the_whole<F: Float>() {
    let table = blobs::<F>(3000, 4, 5, 2);
    let whole = Silhouette::new(table.groups());
    let [first, second] = [0, 1].map(|seed| whole.sample(600).seed(seed).fit(&table).unwrap());
    assert_ne!(first.rows(), second.rows());
    assert!((250..350).contains(&first.rows().partition_point(|&row| row < 1500)));
    assert_close(&[first.mean(), second.mean()], &[whole.fit(&table).unwrap().mean().as_f64(); 2], 0.03);
}
