//! Neighbours, scalers, axes and scores.

use skerry::{
    Float, Input,
    decomposition::{Pca, Scaler},
    neighbors::{Index, Knn, Metric, SpanningTree},
    quality::{Dispersion, Faithfulness, Silhouette},
};
use skerry_testkit::{
    data::Table,
    invariance::Change::{self, *},
};
use skerry_tests::both_floats;

use crate::{EXACT, IN_ORDER, View, overall, per_row, tied, unchanged, untied};

both_floats!(neighbors, other_metrics, spanning_trees, scalers, principal_components, scores);

fn neighbors<F: Float>() {
    let distances = |view: &View<F>| {
        let queried = Index::new().fit(view.table)?.query(view.table, 3)?;
        Ok(vec![per_row(Knn::new(4).fit(view.table)?.distances(), 1), per_row(queried.distances(), 1)])
    };
    unchanged(&Change::ALL, untied(400), &distances);
    unchanged(EXACT, tied(400), &distances);

    let indices = |view: &View<F>| {
        let fit = Knn::new(2).fit(view.table)?;
        Ok(vec![per_row(
            &Vec::from_iter(fit.indices().iter().map(|&row| view.origins[row as usize] as f64)),
            0,
        )])
    };
    unchanged(&Change::ALL, untied(60), &indices);
    unchanged(IN_ORDER, tied(400), &indices);
}

fn other_metrics<F: Float>() {
    use Metric::*;
    for (metric, changes, power) in [
        (Manhattan, EXACT, 1),
        (Chebyshev, EXACT, 1),
        (Minkowski(3.5), EXACT, 1),
        (Hamming, EXACT, 0),
        (Jaccard, &[RowOrder, Scale], 0),
        (Correlation, &[RowOrder, Scale], 0),
        (Cosine, &[RowOrder, Rotation, Scale], 0),
    ] {
        let tables = if matches!(metric, Cosine | Correlation) { untied::<F>(300) } else { tied(300) };
        unchanged(changes, tables, &|view| {
            Ok(vec![per_row(Knn::new(20).metric(metric).fit(view.table)?.distances(), power)])
        });
    }
}

fn spanning_trees<F: Float>() {
    let tree = |view: &View<F>| {
        let fit = SpanningTree::new().min_samples(3).fit(view.table)?;
        Ok(vec![overall(fit.weights(), 1), per_row(fit.core_distances(), 1)])
    };
    unchanged(&Change::ALL, untied(400), &tree);
    unchanged(EXACT, tied(400), &tree);
}

fn scalers<F: Float>() {
    for (scaler, changes) in [
        (Scaler::standard(), EXACT),
        (Scaler::min_max(), EXACT),
        (Scaler::robust(), EXACT),
        (Scaler::unit_norm(), &[RowOrder, Scale]),
        (Scaler::yeo_johnson(), &[RowOrder]),
    ] {
        unchanged(changes, untied::<F>(100), &|view| {
            Ok(vec![per_row(&scaler.fit(view.table)?.transform(view.table)?, 0)])
        });
    }
    unchanged(&[RowOrder, Scale], untied::<F>(100), &|view| {
        let positive = view.table.map::<F>(|_, _, value| value.abs());
        Ok(vec![per_row(&Scaler::box_cox().fit(&positive)?.transform(&positive)?, 0)])
    });
}

fn principal_components<F: Float>() {
    // A rotation may flip an axis, whose largest entry is made positive.
    for (changes, is_signed) in [(EXACT, true), (&[Rotation], false)] {
        unchanged(changes, untied::<F>(300), &|view| {
            let fit = Pca::new(2).fit(view.table)?;
            let mut scores = fit.model().transform(view.table)?;
            scores.iter_mut().filter(|_| !is_signed).for_each(|score| *score = score.abs());
            Ok(vec![per_row(&scores, 1), overall(fit.model().explained_variance_ratio(), 0)])
        });
    }
    unchanged(EXACT, tied::<F>(300), &|view| {
        Ok(vec![overall(Pca::new(2).fit(view.table)?.model().explained_variance(), 2)])
    });
}

fn scores<F: Float>() {
    let of_labels = |view: &View<F>| {
        let labels = view.table.groups();
        let (silhouette, dispersion) =
            (Silhouette::new(labels).fit(view.table)?, Dispersion::new(labels, 3).fit(view.table)?);
        Ok(vec![
            per_row(silhouette.scores(), 0),
            overall(&[dispersion.davies_bouldin()], 0),
            overall(&[dispersion.calinski_harabasz()], 0),
        ])
    };
    unchanged(&Change::ALL, untied(200), &of_labels);
    unchanged(EXACT, tied(200), &of_labels);

    unchanged(&Change::ALL, untied::<F>(60), &|view| {
        let place =
            |row: usize, axis: usize| ((view.origins[row] + 1) as f64 * (axis + 2) as f64).powf(1.5).sin();
        let map = Table::<F>::from_fn(view.origins.len(), 2, place);
        let fit = Faithfulness::new(4).fit(Input::from(view.table).starting_at(&map))?;
        Ok(vec![overall(
            &[fit.trustworthiness(), fit.continuity(), fit.overlap(), fit.rank_correlation()],
            0,
        )])
    });
}
