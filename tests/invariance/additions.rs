//! What a constant column, or copies of one far row, must leave alone for the other rows.

use skerry::{
    Float, Input, Result, Rows,
    decomposition::{Pca, Scaler},
    density::{Dbscan, Hdbscan, Optics},
    explore::Explore,
    linkage::{Birch, Cut, Linkage, Method},
    mixture::{Covariance, GaussianMixture, KMeans},
    neighbors::{CoreDistances, Index, Knn, Search, SpanningTree},
    quality::{Dispersion, Faithfulness, Silhouette},
    spectral::SpectralClustering,
    sweep::{KMeansSweep, MixtureSweep},
    tsne::Tsne,
    umap::Umap,
};
use skerry_testkit::data::{Table, blobs};
use skerry_tests::{assert_close, both_floats, widen};

both_floats!(
    centers,
    sweeps,
    hierarchies,
    densities,
    automatic_eps,
    optics,
    spectral,
    spectral_count,
    exploration,
    neighbors,
    scalers,
    principal_components,
    scores,
    tsne,
    umap,
);

/// The rows that are there before the addition.
const ROWS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Addition {
    Column,
    Copies(usize),
}

/// Labels a table's rows, given its number of groups.
type Labeling<'a, F> = dyn Fn(&Table<F>, usize) -> Result<Vec<i32>> + 'a;

const COLUMN: &[Addition] = &[Addition::Column];
const ALL: &[Addition] = &[Addition::Column, Addition::Copies(20), Addition::Copies(ROWS)];

/// Three blobs apart, narrow and wide, each before and after each of the `additions`.
fn pairs<F: Float>(additions: &[Addition]) -> impl Iterator<Item = (Table<F>, Table<F>, Addition)> {
    [3, 12].into_iter().flat_map(move |columns| {
        let before = blobs::<F>(ROWS, columns, 3, 4)
            .map::<F>(|row, column, value| value + f64::from(row % 3 == column) * 40.0);
        additions.iter().map(move |&addition| {
            let (rows, width) = match addition {
                Addition::Column => (ROWS, columns + 1),
                Addition::Copies(copies) => (ROWS + copies, columns),
            };
            let value = |row: usize, column: usize| match (row < ROWS, column < columns) {
                (true, true) => before.rows().row(row)[column].as_f64(),
                (true, false) => 7.3,
                (false, _) => 1000.0,
            };
            let after =
                Table::from_fn(rows, width, value).grouped(|row| if row < ROWS { row as i32 % 3 } else { 3 });
            (before.clone().grouped(|row| row as i32 % 3), after, addition)
        })
    })
}

/// Of the pairs of other rows that share a cluster before or after, at least the share `least` do both times. `labels`
/// is told the number of groups, to which the copies add one.
#[track_caller]
fn same_clusters<F: Float>(least: f64, labels: &Labeling<'_, F>) {
    same_clusters_after(ALL, least, labels);
}

#[track_caller]
fn same_clusters_after<F: Float>(additions: &[Addition], least: f64, labels: &Labeling<'_, F>) {
    for (before, after, addition) in pairs(additions) {
        let groups = 3 + usize::from(addition != Addition::Column);
        let found = [labels(&before, 3).unwrap(), labels(&after, groups).unwrap()];
        let (mut both, mut either) = (0.0, 0.0);
        for (a, b) in (0..ROWS).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let [was, is] = found.each_ref().map(|labels| labels[a] >= 0 && labels[a] == labels[b]);
            (both, either) = (both + f64::from(was && is), either + f64::from(was || is));
        }
        assert!(both / either >= least, "{both} of {either} pairs stay after {addition:?}");
    }
}

/// The `values`, of which those of added rows come last, are the same up to rounding.
#[track_caller]
fn same_values<F: Float>(additions: &[Addition], values: &dyn Fn(&Table<F>) -> Result<Vec<F>>) {
    for (before, after, _) in pairs(additions) {
        let [before, after] = [before, after].map(|table| values(&table).unwrap());
        assert_close(&after[..before.len()], &widen(&before), F::EPSILON.as_f64().sqrt());
    }
}

/// In the `map`, the other rows keep at least nine tenths as many of their ten nearest neighbours as they did.
#[track_caller]
fn as_faithful<F: Float>(map: &dyn Fn(&Table<F>) -> Result<Vec<F>>) {
    for (before, after, addition) in pairs(ALL) {
        let [was, is] = [&before, &after].map(|table| {
            let map = map(table).unwrap();
            let input = Input::from(&before).starting_at(Rows::packed(&map[..2 * ROWS], 2));
            Faithfulness::new(10).fit(input).unwrap().overlap().as_f64()
        });
        assert!(is >= 0.9 * was, "{was} falls to {is} after {addition:?}");
    }
}

fn centers<F: Float>() {
    same_clusters::<F>(1.0, &|table, k| Ok(KMeans::new(k).fit(table)?.labels().to_vec()));
    same_clusters::<F>(1.0, &|table, k| Ok(KMeans::new(k).mini_batch(100).fit(table)?.labels().to_vec()));
    for shape in Covariance::ALL {
        same_clusters::<F>(1.0, &|table, k| {
            Ok(GaussianMixture::new(k).covariance(shape).fit(table)?.labels().to_vec())
        });
    }
}

/// The highest silhouette can be that of the far copies against all the rest, so beside copies only the candidates
/// of k-means are compared, not its choice.
fn sweeps<F: Float>() {
    for (before, after, addition) in pairs::<F>(ALL) {
        let [was, is] = [before, after].map(|table| KMeansSweep::up_to(6).fit(&table).unwrap());
        let copies = usize::from(addition != Addition::Column);
        let [was_inertia, is_inertia] =
            [(&was, 2), (&is, 2 + copies)].map(|(sweep, at)| sweep.candidates().nth(at).unwrap().inertia);
        assert_close(&[is_inertia], &[was_inertia.as_f64()], 1e-4);
        assert!(copies == 1 || was.chosen().clusters == is.chosen().clusters);
    }
    // Where half of the rows are copies, the lowest BIC can split a blob.
    same_clusters_after::<F>(&ALL[..2], 1.0, &|table, _| {
        let sweep = MixtureSweep::up_to(5).mixture(GaussianMixture::new(1).restarts(1));
        let chosen = sweep.fit(table)?.chosen();
        Ok(sweep.options(chosen.components, chosen.covariance).fit(table)?.labels().to_vec())
    });
}

fn hierarchies<F: Float>() {
    use Method::*;
    for method in [Single, Complete, Average, Weighted, Ward, Centroid, Median, Diana] {
        same_clusters::<F>(1.0, &|table, k| Linkage::new(method).fit(table)?.cut(Cut::Clusters(k)));
    }
    same_clusters::<F>(1.0, &|table, k| Ok(Birch::new(k).leaves(40).fit(table)?.labels().to_vec()));
}

fn densities<F: Float>() {
    same_clusters::<F>(1.0, &|table, _| Ok(Dbscan::new(3.5).fit(table)?.labels().to_vec()));
    same_clusters::<F>(1.0, &|table, _| Ok(Hdbscan::new(10).fit(table)?.labels().to_vec()));
}

/// Rows at the rims may become noise, or cease to be.
fn automatic_eps<F: Float>() {
    same_clusters::<F>(0.9, &|table, _| Ok(Dbscan::auto().fit(table)?.labels().to_vec()));
}

/// The end of the last cluster in the ordering may move.
fn optics<F: Float>() {
    same_clusters::<F>(0.95, &|table, _| Ok(Optics::new().min_samples(15).fit(table)?.labels().to_vec()));
}

fn spectral<F: Float>() {
    same_clusters::<F>(1.0, &|table, k| Ok(SpectralClustering::new(k).fit(table)?.labels().to_vec()));
}

fn spectral_count<F: Float>() {
    same_clusters::<F>(1.0, &|table, _| Ok(SpectralClustering::up_to(8).fit(table)?.labels().to_vec()));
}

/// Far rows change the columns' deviations, and so all that follows from standardising.
fn exploration<F: Float>() {
    let (before, after, _) = pairs::<F>(COLUMN).next().unwrap();
    let [before, after] = [before, after].map(|table| Explore::new().fit(&table).unwrap());
    assert_eq!(before.segments.labels(), after.segments.labels());
}

fn neighbors<F: Float>() {
    same_values::<F>(ALL, &|table| Ok(Knn::new(5).fit(table)?.distances().to_vec()));
    same_values::<F>(ALL, &|table| Ok(CoreDistances::new(5).fit(table)?.distances().to_vec()));
    same_values::<F>(ALL, &|table| {
        Ok(Index::new().search(Search::Approximate).fit(table)?.query(table, 5)?.distances().to_vec())
    });
    same_values::<F>(ALL, &|table| {
        let tree = SpanningTree::new().fit(table)?;
        let edges = tree.edges().iter().zip(tree.weights());
        Ok(edges
            .filter(|(ends, _)| ends.iter().all(|&end| (end as usize) < ROWS))
            .map(|(_, &weight)| weight)
            .collect())
    });
}

/// Far rows are meant to move the scalers of columns, and a constant column that of rows.
fn scalers<F: Float>() {
    for scaler in [Scaler::standard(), Scaler::min_max(), Scaler::robust(), Scaler::yeo_johnson()] {
        same_values::<F>(COLUMN, &|table| {
            let scaled = scaler.fit(table)?.transform(table)?;
            Ok(scaled.chunks(table.rows().columns()).flat_map(|row| &row[..3]).copied().collect())
        });
    }
    same_values::<F>(&ALL[1..], &|table| Scaler::unit_norm().fit(table)?.transform(table).map(Vec::from));
}

/// With one more axis for the copies, the other rows are rebuilt at least as well.
fn principal_components<F: Float>() {
    same_values::<F>(COLUMN, &|table| Pca::new(2).fit(table)?.model().transform(table).map(Vec::from));
    for (before, after, _) in pairs::<F>(&ALL[1..]) {
        let [was, is] = [(&before, 2), (&after, 3)].map(|(table, axes)| {
            let errors = Pca::new(axes).fit(table).unwrap().model().reconstruction_errors(&before).unwrap();
            widen(&errors).iter().sum::<f64>()
        });
        assert!(is <= 1.001 * was, "{was} rises to {is}");
    }
}

/// Only the silhouette has a value for each row that a far cluster leaves alone.
fn scores<F: Float>() {
    same_values::<F>(ALL, &|table| Ok(Silhouette::new(table.groups()).fit(table)?.scores().to_vec()));
    same_values::<F>(COLUMN, &|table| {
        Ok(vec![Dispersion::new(table.groups(), 3).fit(table)?.davies_bouldin()])
    });
    same_values::<F>(COLUMN, &|table| {
        let input = Input::from(table).starting_at(table.rows().slice_columns(0..2));
        Ok(Faithfulness::new(5).fit(input)?.row_trustworthiness().to_vec())
    });
}

fn tsne<F: Float>() {
    as_faithful::<F>(&|table| Ok(Tsne::new().fit(table)?.embedding().as_slice().unwrap().to_vec()));
}

fn umap<F: Float>() {
    for options in [Umap::new(), Umap::densmap()] {
        as_faithful::<F>(&|table| Ok(options.fit(table)?.embedding().as_slice().unwrap().to_vec()));
    }
}
