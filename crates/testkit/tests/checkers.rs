//! Each checker passes a right result, and names the rule and the place of each way of breaking it.

use skerry_testkit::{
    Graph, Neighbors, Rows,
    check::{Checked, Place, Place::*, *},
};

const NAN: f64 = f64::NAN;
const FAR: f64 = f64::INFINITY;
/// Two groups on a line.
const LINE: [f64; 4] = [0.0, 1.0, 5.0, 7.0];

fn gap(a: usize, b: usize) -> f64 {
    (LINE[a] - LINE[b]).abs()
}

fn rows(values: &[f64], columns: usize) -> Rows<'_, f64> {
    Rows::packed(values, columns)
}

/// Asserts that a rule with these `words` is broken at `place`.
#[track_caller]
fn breaks(checked: Checked, words: &str, place: Place) {
    let violation = checked.unwrap_err();
    assert!(violation.rule.contains(words) && violation.place == place, "{violation}");
}

#[test]
fn neighbor_graphs() {
    let check = |last: [u32; 2], distances: [f64; 2]| {
        let indices = [[1, 2], [0, 2], [3, 1], last];
        let distances = [[1.0, 5.0], [1.0, 4.0], [2.0, 4.0], distances];
        exact_neighbors(4, Neighbors::packed(indices.as_flattened(), distances.as_flattened(), 2), gap, 1e-9)
    };
    check([2, 1], [2.0, 6.0]).unwrap();
    for list in [[3, 2], [2, 2], [2, 4]] {
        breaks(check(list, [2.0, 6.0]), "other rows", Row(3));
    }
    breaks(check([1, 2], [6.0, 2.0]), "comes first", Row(3));
    breaks(check([2, 1], [2.0, NAN]), "true one", Row(3));
    breaks(check([2, 1], [2.0, 6.1]), "true one", Row(3));
    breaks(check([2, 0], [2.0, 7.0]), "left out", Row(3));

    let pair = |distances| Neighbors::packed(&[1, 0], distances, 1);
    breaks(exact_neighbors(4, Neighbors::<f64>::packed(&[], &[], 3), gap, 0.0), "each row", Whole);
    breaks(exact_neighbors(4, pair(&[1.0, 1.0]), gap, 0.0), "each row", Whole);
    breaks(exact_neighbors(2, pair(&[1.0]), gap, 0.0), "has a distance", Whole);
    exact_neighbors(2, pair(&[FAR, FAR]), |_, _| FAR, 1e-9).unwrap();
    breaks(neighbor_graph(2, pair(&[1.0, 1.0]), |_, _| FAR, 1e-9), "true one", Row(0));
}

#[test]
fn recall_counts_distinct_rows_at_their_true_distances() {
    let distance = |_, row: usize| [0.0, 1.0, 2.0, 2.000_000_1, 3.0][row];
    let share = |found: &[u32], tolerance| {
        let [found, exact] = [found, &[1, 2]].map(|list| Neighbors::packed(list, &[0.0; 2][..list.len()], 2));
        recall(5, found, exact, distance, tolerance)
    };
    assert_eq!([share(&[1, 2], 0.0), share(&[1, 3], 1e-6)], [1.0; 2]);
    assert_eq!([[1, 3], [1, 1], [0, 1], [1, 4], [1, 7]].map(|found| share(&found, 0.0)), [0.5; 5]);
    assert_eq!(share(&[], 0.0), 0.0);
}

#[test]
fn spanning_trees() {
    let check = |last, weight| {
        minimum_spanning_tree(4, &[[0, 1], [2, 3], last], &[1.0, 2.0, weight], gap, 0.0, &mut [0; 8])
    };
    check([1, 2], 4.0).unwrap();
    breaks(check([1, 9], 4.0), "two rows", Edge(2));
    breaks(check([2, 3], 2.0), "cycle", Edge(2));
    breaks(check([1, 2], NAN), "true one", Edge(2));
    let (edges, weights) = ([[2, 3], [0, 1], [1, 2]], [2.0, 1.0, 4.0]);
    breaks(minimum_spanning_tree(4, &edges, &weights, gap, 0.0, &mut [0; 4]), "comes first", Edge(1));
    breaks(minimum_spanning_tree(4, &edges, &weights, gap, 0.0, &mut [0; 3]), "scratch", Whole);
    breaks(check([1, 2], 4.5), "true one", Edge(2));
    breaks(check([0, 2], 5.0), "no lighter edge", Edge(2));
    breaks(minimum_spanning_tree(4, &[[0, 1]], &[1.0], gap, 0.0, &mut [0; 4]), "one edge fewer", Whole);
}

#[test]
fn weighted_graphs() {
    let pair = |targets: [u32; 2], weights: [f64; 2], check: fn(Graph<f64>) -> Checked| {
        check(Graph::packed(&[0, 1, 2], &targets, &weights))
    };
    let adds_to_one: fn(Graph<f64>) -> Checked = |graph| affinities(2, graph, 1.0);
    let is_fuzzy: fn(Graph<f64>) -> Checked = |graph| fuzzy_set(2, graph);
    for check in [adds_to_one, is_fuzzy] {
        breaks(check(Graph::packed(&[0], &[], &[])), "each row", Whole);
        breaks(check(Graph::packed(&[0, 1, 5], &[1, 0], &[0.5, 0.5])), "offsets", Whole);
        breaks(pair([5, 0], [0.5, 0.5], check), "exist", Row(0));
        pair([1, 0], [0.5, 0.5], check).unwrap();
        breaks(pair([1, 1], [0.5, 0.5], check), "different rows", Row(1));
        breaks(pair([1, 0], [1.0, 0.0], check), "above 0", Row(1));
        breaks(pair([1, 0], [0.4, 0.6], check), "reverse", Row(0));
    }
    breaks(pair([1, 0], [0.6, 0.6], adds_to_one), "add up", Whole);
    breaks(pair([1, 0], [1.1, 1.1], is_fuzzy), "at most 1", Row(0));

    perplexity(&[0.5, 0.5, 0.0], 2.0, 1e-9).unwrap();
    breaks(perplexity(&[0.5, 0.4, 0.0], 2.0, 0.1), "add up", Whole);
    breaks(perplexity(&[0.5, 0.0, 0.5], 2.0, 0.1), "farther", Entry(2));
    breaks(perplexity(&[0.5, 0.5, 0.0], 3.0, 0.1), "reached", Whole);
}

#[test]
fn eigenvectors_and_maps() {
    let graph = Graph::packed(&[0, 1, 2], &[1, 0], &[0.5, 0.5]);
    let check = |values: &[f64], last: f64| {
        laplacian_eigenvectors(graph, values, rows(&[1.0, last, 1.0, -last], 2), 1e-9)
    };
    check(&[0.0, 2.0], 1.0).unwrap();
    breaks(check(&[0.0], 1.0), "has an eigenvalue", Whole);
    breaks(check(&[2.0, 0.0], 1.0), "ascend", Whole);
    breaks(check(&[0.0, 1.9], 1.0), "eigenvector", Axis(1));
    breaks(check(&[0.0, 2.0], 2.0), "orthonormal", Axis(1));
    laplacian_eigenvectors(graph, &[0.0], rows(&[1.0, 1.0], 1), 1e-9).unwrap();
    breaks(laplacian_eigenvectors(graph, &[2.0], rows(&[1.0, -1.0], 1), 1e-9), "left out", Axis(0));

    let check = |positions: &[f64]| map(rows(&[3.0, 4.0, 3.0], 1), rows(positions, 1));
    check(&[0.0, 1.0, 0.0]).unwrap();
    breaks(check(&[0.0, 1.0]), "each row", Whole);
    breaks(check(&[0.0, NAN, 0.0]), "finite", Row(1));
    breaks(check(&[0.0, 1.0, 0.1]), "equal rows", Row(2));
}

#[test]
fn dendrograms() {
    let with = |last: [f64; 4]| [[0.0, 1.0, 1.0, 2.0], [2.0, 3.0, 2.0, 2.0], last].concat();
    let right = with([4.0, 5.0, 4.0, 4.0]);
    linkage_matrix(4, &right).unwrap();
    breaks(linkage_matrix(5, &right), "one merge fewer", Whole);
    for [a, b] in [[5.0, 4.0], [4.0, 6.0], [4.5, 5.0], [-1.0, 5.0], [NAN, 5.0]] {
        breaks(linkage_matrix(4, &with([a, b, 4.0, 4.0])), "earlier clusters", Merge(2));
    }
    breaks(linkage_matrix(4, &with([1.0, 5.0, 4.0, 3.0])), "twice", Merge(2));
    breaks(linkage_matrix(4, &with([4.0, 5.0, NAN, 4.0])), "finite", Merge(2));
    breaks(linkage_matrix(4, &with([4.0, 5.0, 4.0, 3.0])), "add up", Merge(2));

    let members: [&[usize]; 6] = [&[0], &[1], &[2], &[3], &[0, 1], &[2, 3]];
    let single = |a: usize, b: usize| {
        members[a].iter().flat_map(|&a| members[b].iter().map(move |&b| gap(a, b))).fold(FAR, f64::min)
    };
    let check = |matrix: &[f64]| nearest_pairs_merge(4, matrix, single, |_| 0.0);
    check(&right).unwrap();
    breaks(check(&right[..4]), "one merge fewer", Whole);
    breaks(check(&with([4.0, 9.0, 4.0, 4.0])), "earlier clusters", Merge(2));
    breaks(check(&with([4.0, 5.0, 7.0, 4.0])), "is the distance", Merge(2));
    breaks(check(&[&right[4..8], &right[..4], &right[8..]].concat()), "nearer", Merge(0));

    dendrogram_cut(&right, &[0, 0, 1, 2], 3).unwrap();
    breaks(dendrogram_cut(&right, &[0, 1, 2, 2], 3), "below the cut", Merge(0));
    breaks(dendrogram_cut(&right, &[0, 0, 1, 1], 3), "has a row", Cluster(2));
    breaks(dendrogram_cut(&right, &[0, 0, 1, -1], 2), "no noise", Row(3));
}

#[test]
fn labellings() {
    labels(&[1, -1, 0], 2).unwrap();
    breaks(labels(&[0, -2, 1], 2), "cluster's number", Row(1));
    breaks(labels(&[0, 1, 2], 2), "cluster's number", Row(2));
    breaks(labels(&[0, 0, -1], 2), "has a row", Cluster(1));

    same_partition(&[0, 1, 1, -1], &[7, 0, 0, -1]).unwrap();
    breaks(same_partition(&[0, 1], &[0]), "same rows", Whole);
    breaks(same_partition(&[0, -1], &[0, 1]), "noise", Row(1));
    breaks(same_partition(&[0, 1, 1], &[0, 1, 2]), "group", Row(2));
    breaks(same_partition(&[0, 1, 2], &[0, 1, 1]), "group", Row(2));

    let check =
        |labels: &[i32], scored: &[u32], scores: &[f64]| silhouettes(rows(&LINE, 1), labels, scored, scores);
    check(&[0, 0, -1, 1], &[0, 1, 3], &[6.0 / 7.0, 5.0 / 6.0, 0.0]).unwrap();
    breaks(check(&[0, 0, -1, 1], &[0, 1, 3], &[6.0 / 7.0, 5.0 / 6.0, 1.0]), "definition", Row(3));
    breaks(check(&[0, 0, -1, 1], &[0, 2], &[0.0; 2]), "only rows of clusters", Row(2));
    breaks(check(&[0, 0, -1, 1], &[0, 4], &[0.0; 2]), "exist", Entry(1));
    breaks(check(&[0, 0, -1, 1], &[], &[]), "some row", Whole);
}

#[test]
fn density_labels() {
    core_rows(gap, &[1.0; 4], 1.0, 2, &[0, 1]).unwrap();
    breaks(core_rows(gap, &[1.0; 4], 1.0, 2, &[1, 0]), "ascend", Entry(1));
    breaks(core_rows(gap, &[1.0; 4], 1.0, 2, &[0]), "those at exactly eps", Row(1));
    breaks(core_rows(gap, &[1.0; 4], 1.0, 2, &[0, 1, 3]), "weigh enough", Row(3));
    breaks(core_rows(gap, &[1.0, 1.0, 1.0, 2.0], 1.0, 2, &[0, 1]), "weigh enough", Row(3));

    let check = |labels: &[i32]| density_clusters(4, gap, 2.0, &[0, 1, 2], labels, &mut [0; 4]);
    check(&[0, 0, 1, 1]).unwrap();
    breaks(check(&[0, 0]), "each row", Whole);
    breaks(check(&[0, 0, 1, 1, -1]), "each row", Whole);
    breaks(check(&[-7, -7, 1, 1]), "cluster's number", Row(0));
    breaks(density_clusters(4, gap, 2.0, &[0, 4], &[0; 4], &mut [0; 4]), "exist", Entry(1));
    breaks(density_clusters(4, gap, 2.0, &[0, 1], &[0; 4], &mut [0; 1]), "scratch", Whole);
    breaks(density_clusters(4, gap, 2.0, &[0, 1], &[0; 4], &mut [0; 4]), "within eps", Row(2));
    breaks(check(&[0, 0, -1, -1]), "no core row is noise", Row(2));
    breaks(check(&[0, 2, 1, 1]), "connected", Row(1));
    breaks(check(&[0, 0, 0, 0]), "connected", Row(2));
    breaks(check(&[0, 0, 1, 0]), "within eps", Row(3));
    breaks(check(&[0, 0, 1, -1]), "within eps", Row(3));

    // Row 2 is within reach of both clusters, and nearer to the second.
    for labels in [[0, 0, 0, 1], [0, 0, 1, 1]] {
        density_clusters(4, gap, 4.0, &[1, 3], &labels, &mut [0; 4]).unwrap();
    }
    nearest_cores(4, gap, 4.0, &[1, 3], &[0, 0, 1, 1]).unwrap();
    breaks(nearest_cores(4, gap, 4.0, &[1, 3], &[0, 0, 0, 1]), "nearest core row", Row(2));
    breaks(nearest_cores(4, gap, 1.0, &[1, 3], &[0, 0, 1, 1]), "nearest core row", Row(2));
}

#[test]
fn orderings_and_strengths() {
    core_distances(4, gap, 5.0, 3, &[5.0, 4.0, 4.0, FAR]).unwrap();
    core_distances(4, gap, FAR, 5, &[FAR; 4]).unwrap();
    breaks(core_distances(4, gap, FAR, 3, &[5.0, 4.0, 4.0, FAR]), "just reaches", Row(3));
    breaks(core_distances(4, gap, FAR, 3, &[5.0, 4.0, 4.0]), "each row", Whole);

    let check = |core, scratch: &mut [f64]| {
        reachability_order(2, gap, FAR, &[core, 1.0], &[0, 1], &[FAR, 1.0], scratch)
    };
    breaks(check(NAN, &mut [0.0; 2]), "0 or more", Row(0));
    breaks(check(1.0, &mut [0.0; 1]), "scratch", Whole);

    let check = |ordering: &[u32], last| {
        reachability_order(
            4,
            gap,
            FAR,
            &[1.0, 1.0, 2.0, 2.0],
            ordering,
            &[FAR, 1.0, 4.0, last],
            &mut [0.0; 4],
        )
    };
    check(&[0, 1, 2, 3], 2.0).unwrap();
    breaks(check(&[0, 1, 2], 2.0), "each row", Whole);
    breaks(check(&[0, 1, 9, 3], 2.0), "most reachable", Entry(2));
    breaks(check(&[0, 1, 2, 3], 6.0), "a reachability is", Row(3));

    // Row 1 is taken before row 2, which is nearer by `excess`.
    let check = |excess: f64, size: Option<f64>| {
        let places = [0.0, 1.0 + excess, -1.0];
        let gap = |a: usize, b: usize| f64::abs(places[a] - places[b]);
        let (walk, scratch) = ((&[0, 1, 2][..], &[FAR, places[1], 1.0][..]), &mut [0.0; 3]);
        match size.map(distance_rounding) {
            None => reachability_order(3, gap, FAR, &[0.0; 3], walk.0, walk.1, scratch),
            Some(rounding) => reachability_order_within(3, gap, FAR, &[0.0; 3], walk, rounding, scratch),
        }
    };
    breaks(check(f64::EPSILON, None), "most reachable", Entry(1));
    check(f64::EPSILON, Some(1.0)).unwrap();
    breaks(check(1e-10, Some(1.0)), "most reachable", Entry(1));
    check(1e-10, Some(1e6)).unwrap();
    breaks(check(0.01, Some(1e15)), "most reachable", Entry(1));

    strengths(&[0, -1], &[1.0, 0.0]).unwrap();
    breaks(strengths(&[0, -1], &[NAN, 0.0]), "from 0 to 1", Row(0));
    breaks(strengths(&[0, -1], &[1.0, 0.5]), "noise", Row(1));
}

#[test]
fn kmeans_in_one_cluster() {
    let (line, mean) = (rows(&LINE, 1), [LINE.iter().sum::<f64>() / 4.0; 2]);
    kmeans(line, 2, rows(&[0.5, 6.0], 1), &[0, 0, 1, 1], 0.0).unwrap();
    kmeans(line, 1, rows(&mean[..1], 1), &[0; 4], 0.0).unwrap();
    breaks(kmeans(line, 2, rows(&mean[..1], 1), &[0; 4], 0.0), "as many clusters", Whole);
    breaks(kmeans(line, 2, rows(&mean, 1), &[0; 4], 0.0), "has a row", Cluster(1));
    breaks(kmeans(line, 1, rows(&[0.5, 6.0], 1), &[0, 0, 1, 1], 0.0), "as many clusters", Whole);
    kmeans(rows(&[3.0; 4], 1), 2, rows(&[3.0], 1), &[0; 4], 0.0).unwrap();
}

#[test]
fn mixtures() {
    let (line, centers) = (rows(&LINE, 1), rows(&[0.5, 6.0], 1));
    nearest_centers(line, centers, &[0, 0, 1, 1])
        .and(centers_are_means(line, centers, &[0, 0, 1, 1], 0.0))
        .unwrap();
    breaks(nearest_centers(line, centers, &[0, 0, 0, 1]), "nearer", Row(2));
    for check in [nearest_centers, |rows: Rows<f64>, centers: Rows<f64>, labels: &[i32]| {
        centers_are_means(rows, centers, labels, 1e-9)
    }] {
        breaks(check(line, centers, &[0, 0, 1, 2]), "centre's number", Row(3));
        breaks(check(line, rows(&[0.5, NAN], 1), &[0, 0, 1, 1]), "finite", Cluster(1));
        breaks(check(line, rows(&[FAR], 1), &[0; 4]), "finite", Cluster(0));
    }
    breaks(centers_are_means(line, rows(&[0.5, 6.001], 1), &[0, 0, 1, 1], 1e-4), "mean", Cluster(1));
    centers_are_means(line, rows(&[0.5, 6.001], 1), &[0, 0, 1, 1], 1e-3).unwrap();
    let subnormal = |center| {
        centers_are_means(
            rows(&[1, 2].map(f64::from_bits), 1),
            rows(&[f64::from_bits(center)], 1),
            &[0, 0],
            f64::EPSILON,
        )
    };
    assert!(subnormal(2).is_ok() && subnormal(4).is_err());
    centers_are_means(rows(&[0.0, 0.0, 2.0], 1), rows(&[-6e-33, 2.0], 1), &[0, 0, 1], f64::EPSILON).unwrap();
    let (uneven, centers) = (rows(&[1.0, 3.0, 1e8], 1), rows(&[12.0, 1e8], 1));
    breaks(centers_are_means(uneven, centers, &[0, 0, 1], 1e-6), "mean", Cluster(0));

    let check = |last: [f64; 2], label| probabilities(rows(&[[1.0, 0.0], last].concat(), 2), &[0, label]);
    check([0.25, 0.75], 1).unwrap();
    breaks(check([0.25, 0.7], 1), "add up", Row(1));
    breaks(check([-0.25, 1.25], 1), "not negative", Row(1));
    breaks(check([0.25, 0.75], 0), "highest", Row(1));
    breaks(check([0.25, 0.75], 2), "number", Row(1));

    let check = |weights: &[f64], last: [f64; 4]| {
        mixture(weights, rows(&LINE, 2), rows(&[[1.0, 0.0, 0.0, 1.0], last].concat(), 4), 1e-15)
    };
    check(&[0.5, 0.5], [2.0, -1.0, -1.0, 2.0]).unwrap();
    let rounded = [2.0, 0.1 + 0.2, 0.3, 2.0];
    check(&[0.5, 0.5], rounded).unwrap();
    breaks(mixture(&[1.0], rows(&[0.0; 2], 2), rows(&rounded, 4), 0.0), "symmetric", Cluster(0));
    breaks(check(&[1.0], [2.0, 1.0, 1.0, 2.0]), "has a mean", Whole);
    breaks(check(&[1.5, -0.5], [2.0, 1.0, 1.0, 2.0]), "not negative", Cluster(1));
    breaks(check(&[0.5, 0.4], [2.0, 1.0, 1.0, 2.0]), "add up", Whole);
    breaks(check(&[0.5, 0.5], [2.0, NAN, NAN, 2.0]), "finite", Cluster(1));
    breaks(check(&[0.5, 0.5], [2.0, 0.0, 0.0, 0.0]), "above 0", Cluster(1));
    breaks(check(&[0.5, 0.5], [2.0, 1.0, 0.5, 2.0]), "symmetric", Cluster(1));
    breaks(check(&[0.5, 0.5], [2.0, 2.1, 2.1, 2.0]), "positive definite", Cluster(1));
    breaks(mixture(&[0.5, 0.5], rows(&LINE, 2), rows(&[1.0, 0.0], 1), 0.0), "above 0", Cluster(1));
}

#[test]
fn components() {
    let cross = rows(&[3.0, 0.0, -3.0, 0.0, 0.0, 1.5, 0.0, -1.5], 2);
    let check =
        |axes: [f64; 4], variances: &[f64]| principal_components(cross, rows(&axes, 2), variances, 1e-9);
    check([1.0, 0.0, 0.0, -1.0], &[6.0, 1.5]).unwrap();
    breaks(check([1.0, 0.0, 0.0, 1.0], &[6.0]), "has a variance", Whole);
    breaks(check([0.0, 1.0, 1.0, 0.0], &[1.5, 6.0]), "fall", Axis(1));
    breaks(check([1.0, 0.0, 0.0, 2.0], &[6.0, 1.5]), "length of 1", Axis(1));
    breaks(check([1.0, 0.0, 0.6, 0.8], &[6.0, 1.5]), "right angles", Axis(1));
    breaks(check([0.8, 0.6, -0.6, 0.8], &[6.0, 1.5]), "eigenvector", Axis(0));
    breaks(check([1.0, 0.0, 0.0, 1.0], &[4.5, 1.125]), "divisor", Axis(0));
    breaks(principal_components(cross, rows(&[0.0, 1.0], 2), &[1.5], 1e-9), "left out", Axis(0));
    breaks(principal_components(cross, rows(&[], 2), &[], 1e-9), "there is a component", Whole);
}

#[test]
fn a_component_that_is_passed_over_is_found_among_many() {
    // Two rows on each axis, with variances that fall by 1% of the largest from one to the next, and then stay.
    const COLUMNS: usize = 300;
    let variance = |axis: usize| 1.0 - 0.01 * axis.min(90) as f64;
    let on_axis =
        |axis: usize, length: f64| (0..COLUMNS).map(move |column| f64::from(column == axis) * length);
    let reach = |axis| (variance(axis) * (COLUMNS as f64 - 0.5)).sqrt();
    let values = Vec::from_iter(
        (0..COLUMNS).flat_map(|axis| on_axis(axis, reach(axis)).chain(on_axis(axis, -reach(axis)))),
    );
    let check = |axes: [usize; 2]| {
        let components = Vec::from_iter(axes.iter().flat_map(|&axis| on_axis(axis, 1.0)));
        principal_components(rows(&values, COLUMNS), rows(&components, COLUMNS), &axes.map(variance), 1e-9)
    };
    check([0, 1]).unwrap();
    breaks(check([0, 2]), "left out", Axis(1));
}

#[test]
fn scales_whose_squares_are_out_of_range() {
    for scale in [-1070, -660, -520, 520, 660].map(|exponent| f64::from(exponent).exp2()) {
        assert_eq!(distance(&[3.0 * scale, 0.0], &[0.0, 4.0 * scale]), 5.0 * scale);
        let (line, centers) = (LINE.map(|value| value * scale), [0.5 * scale, 6.0 * scale]);
        let (line, centers) = (rows(&line, 1), rows(&centers, 1));
        nearest_centers(line, centers, &[0, 0, 1, 1]).unwrap();
        breaks(nearest_centers(line, centers, &[0, 0, 0, 1]), "nearer", Row(2));
        centers_are_means(line, centers, &[0, 0, 1, 1], 0.0).unwrap();
        silhouettes(line, &[0, 0, -1, 1], &[0, 1, 3], &[6.0 / 7.0, 5.0 / 6.0, 0.0]).unwrap();
    }
    let tiny = (&[[3e-24f32], [4e-24]]).into();
    breaks(nearest_centers(tiny, tiny, &[0, 0]), "nearer", Row(1));
}

#[test]
fn messages_give_the_values() {
    let message = |checked: Checked| checked.unwrap_err().to_string();
    assert_eq!(message(labels(&[0], 2)), "cluster 1 breaks the rule that every cluster has a row");
    assert!(message(same_partition(&[0, 0, 0, 1], &[0, 0, 1, 1])).ends_with("the same rows (see row 0)"));
    assert!(message(close(&[NAN], &[1e-200], 0.0)).ends_with("(found NaN; expected 1e-200)"));
    let checked = centers_are_means(rows(&LINE, 2), rows(&[2.5, 3.0], 2), &[0, 0], 0.0);
    assert!(message(checked).ends_with("(found 3; expected 4; see column 1)"));
}

#[test]
fn values() {
    close(&[FAR, 10.0, 0.01], &[FAR, 10.0, 0.0], 0.01).unwrap();
    breaks(close(&[FAR, 10.0, 1.0], &[FAR, 10.0, 0.0], 0.01), "close", Entry(2));
    breaks(close(&[NAN], &[NAN], 0.01), "close", Entry(0));
    breaks(close(&[1.0], &[1.0, 1.0], 0.01), "as many", Whole);
}
