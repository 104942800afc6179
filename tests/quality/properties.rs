use proptest::prelude::*;
use skerry::{Float, Stream, quality::*};
use skerry_testkit::{
    check,
    data::{Table, blobs},
    strategy::tables,
};
use skerry_tests::{assert_close, both_floats, for_all, levels};

both_floats!(
    scores_follow_the_definition,
    clusters_of_any_size_span_blocks_and_stretches,
    ranks_are_those_of_a_sort,
    a_sample_estimates_the_whole
);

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
                prop_assert_eq!(fit.scored_rows().len(), clustered.min(sample));
                check::silhouettes(table.rows(), table.groups(), fit.scored_rows(), fit.scores())?;
            }
            Ok(())
        },
    );
}

fn clusters_of_any_size_span_blocks_and_stretches<F: Float>() {
    for ends in [&[1, 4, 130, 512, 513, 520, 1090][..], &[1030]] {
        let table = blobs::<F>(1100, 3, 4, 1)
            .grouped(|row| ends.partition_point(|&end| end <= row * 7 % 1100) as i32);
        let fit = Silhouette::new(table.groups()).fit(&table).unwrap();
        check::silhouettes(table.rows(), table.groups(), fit.scored_rows(), fit.scores()).unwrap();
    }
}

fn a_sample_estimates_the_whole<F: Float>() {
    let table = blobs::<F>(3000, 4, 5, 2);
    let whole = Silhouette::new(table.groups());
    let [first, second] = [0, 1].map(|seed| whole.sample(600).seed(seed).fit(&table).unwrap());
    assert_ne!(first.scored_rows(), second.scored_rows());
    assert!((250..350).contains(&first.scored_rows().partition_point(|&row| row < 1500)));
    assert_close(&[first.mean(), second.mean()], &[whole.fit(&table).unwrap().mean().as_f64(); 2], 0.03);
}

/// The other rows by distance from `row`, and by number among equals.
fn sorted_from<F: Float>(metric: Metric, rows: Rows<'_, F>, row: usize) -> Vec<usize> {
    let key = |other: usize| metric.between(rows.row(row), rows.row(other)).unwrap().as_f64();
    let mut others: Vec<usize> = (0..rows.len()).filter(|&other| other != row).collect();
    others.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
    others
}

fn ranks_are_those_of_a_sort<F: Float>() {
    use Metric::*;
    let metrics = proptest::sample::select(&[Euclidean, Manhattan, Chebyshev, Hamming, Jaccard][..]);
    for_all(
        100,
        (metrics, 11..70usize, 1..20usize, 1..=5usize, any::<u64>()),
        |(metric, n, columns, k, seed)| {
            // Small whole numbers tie often, and their distances are exact in either float.
            let mut stream = Stream::new(seed);
            let [rows, map] =
                [columns, 2].map(|width| Table::<F>::from_fn(n, width, |_, _| stream.below(4) as f64));
            let fit = Faithfulness::new(k).metric(metric).sample(30).seed(seed).fit(mapped(&rows, &map))?;
            for (at, &row) in fit.scored_rows().iter().enumerate() {
                let [near, drawn] = [(metric, &rows), (Euclidean, &map)]
                    .map(|(metric, space)| sorted_from(metric, space.rows(), row as usize));
                let score = |order: &[usize], others: &[usize]| {
                    let past = order.iter().skip(k).zip(1..).filter(|(other, _)| others[..k].contains(other));
                    1.0 - 2.0 * past.map(|(_, by)| f64::from(by)).sum::<f64>()
                        / (k * (2 * n - 3 * k - 1)) as f64
                };
                let shared =
                    near[..k].iter().filter(|other| drawn[..k].contains(other)).count() as f64 / k as f64;
                let found =
                    [fit.row_trustworthiness()[at], fit.row_continuity()[at], fit.row_overlap()[at], F::ONE];
                assert_close(&found, &[score(&near, &drawn), score(&drawn, &near), shared, 1.0], 1e-6);
            }
            Ok(())
        },
    );
}

/// The most rows that the classes from `first` on can match, trying every free partner.
fn best_matching(table: &Contingency, first: i32, taken: &[i32]) -> usize {
    let with =
        |second| table.count(first, second) + best_matching(table, first + 1, &[taken, &[second]].concat());
    (-1..4).filter(|second| !taken.contains(second)).map(with).max().unwrap_or(0)
}

#[test]
fn agreement_follows_its_definitions() {
    for_all(200, (1..=5usize, 1..=5usize, 1..50usize, any::<u64>()), |(height, width, n, seed)| {
        let mut stream = Stream::new(seed);
        let [a, b] =
            [height, width].map(|classes| Vec::from_iter((0..n).map(|_| stream.below(classes) as i32 - 1)));
        let table = Contingency::new(&a, &b)?;
        prop_assert_eq!(table.accuracy()?, best_matching(&table, -1, &[]) as f64 / n as f64);
        let renamed = Contingency::new(&a, &Vec::from_iter(a.iter().map(|label| 7 - label)))?;
        assert_close(&[renamed.adjusted_rand(), renamed.normalized_mutual_information()], &[1.0; 2], 1e-12);
        prop_assert_eq!(Contingency::new(&b, &a)?.adjusted_rand(), table.adjusted_rand());

        let (mut storage, mut scratch) =
            ([u64::MAX; Contingency::len(4, 4)], [u64::MAX; Contingency::scratch_len(4, 4)]);
        prop_assert_eq!(
            Contingency::new_in(&a, &b, &mut storage)?.accuracy_in(&mut scratch)?,
            table.accuracy()?
        );
        prop_assert!(Contingency::new_in(&a, &b, [0; 1]).is_err() && table.accuracy_in(&mut []).is_err());
        Ok(())
    });
}
