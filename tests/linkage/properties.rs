use proptest::{prelude::*, sample::select, test_runner::TestCaseResult};
use skerry::{
    Distances, Exec, Float, Graph, Input, Rows, Shape, Stream,
    linkage::{Connectivity, Cut, Dendrogram, Linkage, Method, Metric, Placement},
    neighbors::Knn,
};
use skerry_testkit::{
    check,
    data::{Table, blobs},
    strategy::tables,
};
use skerry_tests::{Threads, assert_close, both_floats, for_all, levels, widen};

use crate::{METHODS, naive};

both_floats!(
    each_merge_of_rows_is_a_nearest_pair,
    each_merge_of_distances_is_a_nearest_pair,
    each_merge_under_any_metric_is_a_nearest_pair,
    each_merge_along_a_graph_is_a_nearest_pair,
    weights_count_as_copies,
    large_trees_agree_between_rows_and_distances,
    narrow_rows_give_the_tree_of_the_matrix,
    rounded_centroids_hide_no_nearer_cluster,
    diana_splits_as_defined,
    cuts_and_cophenetic_distances_follow_the_merges,
    graphs_of_any_form_constrain_alike,
    rows_are_placed_with_their_nearest,
);

fn is_geometric(method: Method) -> bool {
    matches!(method, Method::Ward | Method::Centroid | Method::Median)
}

fn between<F: Float>(rows: Rows<'_, F>, method: Method, matrix: &[f64]) -> naive::Table {
    match is_geometric(method) {
        true => naive::between_centers(rows, &vec![1.0; rows.len()], method, matrix),
        false => naive::between_clusters(naive::euclidean(rows), method, matrix),
    }
}

/// Means carry the rounding of the rows' values, so the slack has a part that follows their `extent`.
fn judge<F: Float>(
    tree: &Dendrogram<F>,
    extent: f64,
    table: impl Fn(&[f64]) -> naive::Table,
) -> TestCaseResult {
    let matrix = tree.matrix()?;
    check::linkage_matrix(tree.rows(), &matrix)?;
    let table = table(&matrix);
    Ok(check::nearest_pairs_merge(
        tree.rows(),
        &matrix,
        |a, b| table[a][b],
        |height| 64.0 * F::EPSILON.as_f64() * (height + extent),
    )?)
}

fn extent<F: Float>(rows: Rows<'_, F>, method: Method) -> f64 {
    if is_geometric(method) { naive::euclidean(rows)[0].iter().copied().fold(0.0, f64::max) } else { 0.0 }
}

fn each_merge_of_rows_is_a_nearest_pair<F: Float>() {
    for_all(200, (tables::<F>(1..=150, 1..=36), select(&METHODS), 0..2usize), |(table, method, level)| {
        let tree = Linkage::new(method).fit_with(&table, levels()[level])?;
        judge(&tree, extent(table.rows(), method), |matrix| between(table.rows(), method, matrix))
    });
}

fn each_merge_of_distances_is_a_nearest_pair<F: Float>() {
    for_all(150, (tables::<F>(1..=150, 1..=6), select(&METHODS), 0..2usize), |(table, method, level)| {
        let distances = naive::euclidean(table.rows());
        let (condensed, square) = (naive::condensed::<F>(&distances), distances.concat());
        let square: Vec<F> = square.into_iter().map(F::of).collect();
        let measure = |a: &[F], b: &[F]| F::of(check::squared_distance(a, b).sqrt());
        let forms = [
            Distances::condensed(&condensed)?,
            Distances::square(Rows::new(&square, distances.len())?)?,
            Distances::measured(table.rows(), &measure),
        ];
        forms.into_iter().try_for_each(|form| {
            let tree = Linkage::new(method).fit_with(form, levels()[level])?;
            judge(&tree, extent(table.rows(), method), |matrix| between(table.rows(), method, matrix))
        })
    });
}

fn each_merge_under_any_metric_is_a_nearest_pair<F: Float>() {
    use Metric::*;
    let metrics = select(&[Cosine, Manhattan, Chebyshev, Minkowski(3.0), Hamming, Jaccard][..]);
    for_all(80, (tables::<F>(2..=60, 1..=24), select(&METHODS[..4]), metrics), |(table, method, metric)| {
        let rows = table.rows().len();
        let Ok(all) = Knn::new(rows - 1).metric(metric).fit(&table) else { return Ok(()) };
        let mut distances = vec![vec![0.0; rows]; rows];
        for (row, distances) in distances.iter_mut().enumerate() {
            let (others, found) = all.neighbors().row(row);
            others.iter().zip(found).for_each(|(&other, found)| distances[other as usize] = found.as_f64());
        }
        let tree = Linkage::new(method).metric(metric).fit(&table)?;
        judge(&tree, 0.0, |matrix| naive::between_clusters(distances.clone(), method, matrix))
    });
}

fn each_merge_along_a_graph_is_a_nearest_pair<F: Float>() {
    for_all(150, (tables::<F>(1..=60, 1..=20), select(&METHODS), 0..200usize), |(table, method, extra)| {
        // A random tree, and more edges, with loops and repeats among them.
        let (rows, mut stream) = (table.rows().len(), Stream::new(extra as u64));
        let mut edges: Vec<_> = (1..rows).map(|row| [row as u32, stream.below(row) as u32]).collect();
        edges.extend((0..extra).map(|_| [0; 2].map(|_| stream.below(rows) as u32)));
        let mut along = naive::euclidean(table.rows());
        for (a, b) in (0..rows as u32).flat_map(|a| (0..rows as u32).map(move |b| (a, b))) {
            if !edges.contains(&[a, b]) && !edges.contains(&[b, a]) {
                along[a as usize][b as usize] = f64::INFINITY;
            }
        }
        let tree = Linkage::new(method).along(Connectivity::pairs(&edges)).fit(&table)?;
        judge(&tree, extent(table.rows(), method), |matrix| {
            let mut along = naive::between_clusters(along.clone(), method, matrix);
            if is_geometric(method) {
                let free = between(table.rows(), method, matrix).concat();
                along
                    .iter_mut()
                    .flatten()
                    .zip(free)
                    .filter(|pair| pair.0.is_finite())
                    .for_each(|(to, from)| *to = from);
            }
            along
        })
    });
}

fn weights_count_as_copies<F: Float>() {
    for_all(60, (tables::<F>(1..=60, 1..=20), select(&[1.0, 1e-9, 1e9][..])), |(table, scale)| {
        let weights: Vec<F> =
            (0..table.rows().len()).map(|row| F::of((1 + row * 7 % 5) as f64 * scale)).collect();
        let tree = Linkage::new(Method::Ward).fit(Input::from(&table).weighted(&weights))?;
        judge(&tree, extent(table.rows(), Method::Ward) * (5.0 * scale).sqrt(), |matrix| {
            naive::between_centers(table.rows(), &widen(&weights), Method::Ward, matrix)
        })
    });
    let table = blobs::<F>(30, 3, 3, 0);
    let copies: Vec<F> =
        table.rows().iter().enumerate().flat_map(|(row, values)| values.repeat(1 + row % 3)).collect();
    let weights: Vec<F> = (0..30).map(|row| F::of_usize(1 + row % 3)).collect();
    let weighted = Linkage::new(Method::Ward).fit(Input::from(&table).weighted(&weights)).unwrap();
    let copied = Linkage::new(Method::Ward).fit(Rows::new(&copies, 3).unwrap()).unwrap();
    assert_close(weighted.heights(), &widen(&copied.heights()[30..]), 1e-5);
}

/// Large enough for several levels of boxes, shared batches and several steps.
fn large_trees_agree_between_rows_and_distances<F: Float>() {
    for columns in [3, 40] {
        let table = blobs::<F>(1600, columns, 5, 3);
        let condensed = naive::condensed::<F>(&naive::euclidean(table.rows()));
        for linkage in METHODS.map(Linkage::new) {
            let given =
                linkage.fit_with(Distances::condensed(&condensed).unwrap(), Exec::on(&Threads(3))).unwrap();
            let tree = linkage.fit(&table).unwrap();
            // Rounding can swap two merges of nearly equal height.
            let [found, expected] = [&tree, &given].map(|tree| {
                let mut heights = widen(tree.heights());
                heights.sort_by(f64::total_cmp);
                heights
            });
            assert_close(&found, &expected, 1000.0 * F::EPSILON.as_f64());
            assert_eq!(tree.cut(Cut::Clusters(40)), given.cut(Cut::Clusters(40)), "{linkage:?}");
        }
    }
}

/// Columns of zeros change no distance, but take the rows to the matrix.
fn narrow_rows_give_the_tree_of_the_matrix<F: Float>() {
    for (columns, exec) in [(2, levels()[1]), (7, Exec::on(&Threads(3)))] {
        let spread = blobs::<F>(4200, columns, 5, 3);
        // A fifth of the rows are copies of one, and a tenth lie in a long tail.
        let value = |row: usize, column: usize| match spread
            .rows()
            .row(row * usize::from(!row.is_multiple_of(5)))
            .get(column)
        {
            Some(value) if row % 10 == 1 => value.as_f64().powi(3),
            value => value.map_or(0.0, |value| value.as_f64()),
        };
        let [narrow, wide] = [columns, 9].map(|columns| Table::<F>::from_fn(4200, columns, value));
        for linkage in [Method::Complete, Method::Average].map(Linkage::new) {
            let (tree, expected) = (linkage.fit_with(&narrow, exec).unwrap(), linkage.fit(&wide).unwrap());
            check::linkage_matrix(4200, &tree.matrix().unwrap()).unwrap();
            assert_close(tree.heights(), &widen(expected.heights()), 100.0 * F::EPSILON.as_f64());
            for cut in [3, 40, 700].map(Cut::Clusters) {
                assert_eq!(tree.cut(cut), expected.cut(cut), "{linkage:?}");
            }
            assert!(tree.matrix() == linkage.fit_with(&narrow, exec.alone()).unwrap().matrix());
            assert!(8 * linkage.scratch_len::<F>(Shape::new(200_000, 7), 64) < 100_000_000);
        }
    }
}

/// The rows are a few roundings apart, and one zero keeps their offset from being taken out.
fn rounded_centroids_hide_no_nearer_cluster<F: Float>() {
    let (rows, mut stream) = (4200, Stream::new(5));
    let values: Vec<f64> =
        (0..rows).map(|row| f64::from(row > 0) + F::EPSILON.as_f64() * stream.below(9000) as f64).collect();
    let table = Table::<F>::from_fn(rows, 1, |row, _| values[row]);
    let matrix = Linkage::new(Method::Average).fit(&table).unwrap().matrix().unwrap();
    // On a line, clusters are intervals, and their linkage is the gap between their means.
    let steps = |value: f64| (value - 1.0) / F::EPSILON.as_f64();
    let mut clusters: Vec<_> = values.iter().map(|&value| Some((steps(value), 1.0))).collect();
    for merge in matrix.chunks(4).take(rows - 2) {
        let [(a, a_size), (b, b_size)] = [0, 1].map(|side| clusters[merge[side] as usize].take().unwrap());
        let gaps = clusters.iter().flatten().map(|(other, _)| (other - a).abs().min((other - b).abs()));
        let least = gaps.fold(f64::INFINITY, f64::min);
        assert!((a - b).abs() <= least * 1.0001, "{a} merged with {b}, with another {least} away");
        clusters.push(Some(((a * a_size + b * b_size) / (a_size + b_size), a_size + b_size)));
    }
}

fn diana_splits_as_defined<F: Float>() {
    for_all(40, (2..70usize, 2..20usize, any::<u64>()), |(rows, columns, seed)| {
        let table = blobs::<F>(rows, columns, 3, seed);
        let distances = naive::euclidean(table.rows());
        let (expected, condensed) =
            (naive::diana(&distances, (0..rows).collect()), naive::condensed::<F>(&distances));
        for input in [Input::from(&table), Distances::condensed(&condensed)?.into()] {
            let tree = Linkage::new(Method::Diana).fit(input)?;
            check::linkage_matrix(rows, &tree.matrix()?)?;
            prop_assert!(tree.heights().is_sorted());
            for (members, height) in naive::members(&tree.matrix()?)[rows..].iter().zip(tree.heights()) {
                let diameter = expected.iter().find(|cluster| cluster.0 == *members).map(|cluster| cluster.1);
                prop_assert!(
                    diameter.is_some_and(|diameter| (height.as_f64() / diameter - 1.0).abs() < 1e-5)
                );
            }
        }
        Ok(())
    });
    // With ties there are several right trees, but every height is a diameter.
    for_all(60, tables::<F>(1..=50, 1..=5), |table| {
        let (tree, distances) = (Linkage::new(Method::Diana).fit(&table)?, naive::euclidean(table.rows()));
        for (members, height) in naive::members(&tree.matrix()?)[tree.rows()..].iter().zip(tree.heights()) {
            let diameter = members
                .iter()
                .flat_map(|&a| members.iter().map(move |&b| (a, b)))
                .map(|(a, b)| distances[a][b])
                .fold(0.0, f64::max);
            prop_assert!((height.as_f64() - diameter).abs() <= 1e-5 * diameter);
        }
        Ok(())
    });
}

fn cuts_and_cophenetic_distances_follow_the_merges<F: Float>() {
    for_all(80, (tables::<F>(1..=40, 1..=4), select(&METHODS)), |(table, method)| {
        let (tree, rows) = (Linkage::new(method).fit(&table)?, table.rows().len());
        let members = naive::members(&tree.matrix()?).split_off(rows);
        let pairs: Vec<_> = (0..rows).flat_map(|a| (a + 1..rows).map(move |b| (a, b))).collect();
        let joining =
            |(a, b): &(usize, usize)| members.iter().position(|all| all.contains(a) && all.contains(b));
        let joins: Vec<usize> = pairs.iter().filter_map(joining).collect();
        prop_assert!(
            tree.cophenetic_distances()?.into_iter().eq(joins.iter().map(|&merge| tree.heights()[merge]))
        );
        for clusters in 1..=rows {
            let labels = tree.cut(Cut::Clusters(clusters))?;
            check::dendrogram_cut(&tree.matrix()?, &labels, clusters)?;
            let tips: Vec<_> = tree.tips(clusters)?.collect();
            prop_assert_eq!((tips.len(), tips.concat()), (clusters, tree.leaf_order().to_vec()));
            prop_assert!(
                tips.iter().all(|tip| tip.iter().all(|&row| labels[row as usize] == labels[tip[0] as usize]))
            );
            prop_assert!(
                tree.links(clusters)?
                    .iter()
                    .all(|link| members[link.merge].contains(&link.row) && link.left[0] < link.right[0])
            );
        }
        let newick = tree.newick(1.0, |row| row).to_string();
        let named: Vec<u32> = newick.split('\'').skip(1).step_by(2).flat_map(str::parse).collect();
        prop_assert_eq!(named, tree.leaf_order());
        prop_assert_eq!([newick.matches('(').count(), newick.matches(')').count()], [rows - 1; 2]);
        Ok(())
    });
}

fn graphs_of_any_form_constrain_alike<F: Float>() {
    let (table, ward) = (blobs::<F>(200, 3, 1, 0), Linkage::new(Method::Ward));
    let knn = Knn::new(4).fit(&table).unwrap();
    let offsets: Vec<u32> = (0..=200).map(|row| 4 * row).collect();
    let pairs: Vec<_> = (0..).zip(knn.indices()).map(|(edge, &target)| [target, edge / 4]).collect();
    let graph = Graph::new(&offsets, knn.indices(), knn.distances()).unwrap();
    let [a, b, c] = [knn.neighbors().into(), graph.into(), Connectivity::pairs(&pairs)]
        .map(|graph| ward.along(graph).fit(&table).unwrap().matrix().unwrap());
    assert!(a == b && b == c && a != ward.fit(&table).unwrap().matrix().unwrap());
}

fn rows_are_placed_with_their_nearest<F: Float>() {
    let table = blobs::<F>(400, 4, 6, 0);
    let (known, new) = (table.rows().slice(0..300), table.rows().slice(300..400));
    let tree = Linkage::new(Method::Ward).fit(known).unwrap();
    assert_eq!(tree.clusters(Cut::Suggested), Ok(6));
    let labels = tree.cut(Cut::Clusters(20)).unwrap();
    let model = Placement::new(&labels).fit(known).unwrap();
    assert_eq!(model.predict(known).unwrap(), labels);
    let distances = naive::euclidean(table.rows());
    let nearest = |row: &Vec<f64>| labels[(0..300).min_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap()];
    assert_eq!(model.predict(new).unwrap(), Vec::from_iter(distances[300..].iter().map(nearest)));
}
