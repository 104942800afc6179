use skerry::{
    Float,
    linkage::{Cut, Linkage, Method},
    neighbors::SpanningTree,
};
use skerry_testkit::{check, strategy::tables};
use skerry_tests::{both_floats, for_all};

both_floats!(merges_follow_the_paper);

/// Σ |aᵢ − aⱼ| over the pairs, as a share of its most: (n − 1) Σ aᵢ.
fn gini(sizes: &[usize]) -> f64 {
    let gaps: usize = sizes.iter().flat_map(|a| sizes.iter().map(|b| a.abs_diff(*b))).sum();
    gaps as f64 / 2.0 / ((sizes.len() - 1) * sizes.iter().sum::<usize>()) as f64
}

fn merges_follow_the_paper<F: Float>() {
    for_all(100, (tables::<F>(2..=50, 1..=4), 0.05..1.0), |(table, threshold)| {
        let tree = Linkage::new(Method::Genie).gini_threshold(threshold).fit(&table)?;
        let (spanning, rows) = (SpanningTree::new().fit(&table)?, table.rows().len());
        let mut edges = Vec::from_iter(
            spanning.edges().iter().map(|edge| edge.map(|row| row as usize)).zip(spanning.weights()),
        );
        let mut labels = Vec::from_iter(0..rows as i32);
        for clusters in (1..rows).rev() {
            let size = |label: i32| labels.iter().filter(|&&other| other == label).count();
            let sizes = Vec::from_iter((0..rows as i32).map(size).filter(|&size| size > 0));
            let (is_free, least) = (gini(&sizes) <= threshold, sizes.iter().min().copied());
            let is_due = |(ends, weight): &([usize; 2], &F)| {
                is_free || **weight == F::ZERO || ends.iter().any(|&row| Some(size(labels[row])) == least)
            };
            let (ends, _) = edges.remove(edges.iter().position(is_due).unwrap());
            let [from, to] = ends.map(|row| labels[row]);
            labels.iter_mut().filter(|label| **label == from).for_each(|label| *label = to);
            // Copies cannot be cut apart.
            if edges.first().is_none_or(|edge| *edge.1 > F::ZERO) {
                check::same_partition(&tree.cut(Cut::Clusters(clusters))?, &labels)?;
            }
        }
        Ok(())
    });
}
