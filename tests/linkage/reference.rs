use skerry::{
    Distances, Float, Input,
    linkage::{Birch, Connectivity, Cut, Dendrogram, Linkage, Method, Metric},
};
use skerry_core::__private::number_by_first_row;
use skerry_tests::{Reference, assert_close, both_floats};

use crate::{METHODS, naive};

both_floats!(
    trees_and_cuts_equal_scipys,
    genie_equals_genieclust,
    drawings_equal_scipys,
    constrained_trees_equal_scikit_learns,
    leaves_equal_scikit_learns
);

fn name(method: Method) -> String {
    format!("{method:?}").to_lowercase()
}

fn tolerance<F: Float>() -> f64 {
    (16.0 * F::EPSILON.as_f64()).max(1e-11)
}

/// `expected` has `width` values for each merge, of which the first three are compared.
#[track_caller]
fn assert_merges<F: Float>(tree: &Dendrogram<F>, expected: &[f64], width: usize) {
    let children: Vec<_> = expected.chunks(width).map(|merge| [merge[0] as u32, merge[1] as u32]).collect();
    assert_eq!(tree.children(), children);
    assert_close(
        tree.heights(),
        &Vec::from_iter(expected.chunks(width).map(|merge| merge[2])),
        tolerance::<F>(),
    );
}

fn trees_and_cuts_equal_scipys<F: Float>() {
    let scipy = Reference::load("linkage");
    let table = scipy.table::<F>("rows");
    let condensed = naive::condensed::<F>(&naive::euclidean(table.rows()));
    for (method, input) in METHODS.into_iter().flat_map(|method| {
        [Input::from(&table), Distances::condensed(&condensed).unwrap().into()].map(|input| (method, input))
    }) {
        let (tree, key) =
            (Linkage::new(method).fit(input).unwrap(), |what| format!("{} {what}", name(method)));
        assert_merges(&tree, &scipy.values(&name(method)), 4);
        assert_close(&tree.matrix().unwrap(), &scipy.values(&name(method)), tolerance::<F>());
        assert!(tree.leaf_order().iter().map(|&row| row as i32).eq(scipy.labels(&key("order"))));
        let correlation = tree.cophenetic_correlation(input, Metric::Euclidean).unwrap();
        assert_close(&[correlation], &[scipy.value(&key("correlation"))], tolerance::<F>());

        let assert_cuts = |cuts: Vec<Cut>, mut expected: Vec<i32>| {
            for (cut, expected) in cuts.into_iter().zip(expected.chunks_mut(tree.rows())) {
                number_by_first_row(expected, &mut [0; 64]);
                assert_eq!(tree.cut(cut).unwrap(), expected, "{method:?} at {cut:?}");
            }
        };
        assert_cuts(
            scipy.values(&key("heights")).into_iter().map(Cut::Height).collect(),
            scipy.labels(&key("by height")),
        );
        if tree.heights().is_sorted() {
            let counts = scipy.labels("counts").into_iter().map(|count| Cut::Clusters(count as usize));
            assert_cuts(counts.collect(), scipy.labels(&key("by count")));
        }
    }
    for (metric, key) in [(Metric::Manhattan, "average manhattan"), (Metric::Cosine, "average cosine")] {
        assert_merges(
            &Linkage::new(Method::Average).metric(metric).fit(&table).unwrap(),
            &scipy.values(key),
            4,
        );
    }
    let tree = Linkage::new(Method::Centroid).fit(table.rows().slice(0..12)).unwrap();
    assert_close(&tree.cophenetic_distances().unwrap(), &scipy.values("cophenetic"), tolerance::<F>());
}

fn drawings_equal_scipys<F: Float>() {
    let scipy = Reference::load("linkage");
    let links = Linkage::new(Method::Ward).fit(&scipy.table::<F>("rows")).unwrap().links(9).unwrap();
    let x = |x: F| F::of(5.0) + F::of(10.0) * x;
    let found = links
        .iter()
        .flat_map(|link| [x(link.left[0]), link.left[1], x(link.right[0]), link.right[1], link.height]);
    assert_close(&Vec::from_iter(found), &scipy.values("links"), tolerance::<F>());
}

fn constrained_trees_equal_scikit_learns<F: Float>() {
    let sklearn = Reference::load("linkage");
    let ends: Vec<u32> = sklearn.labels("edges").into_iter().map(|row| row as u32).collect();
    for method in [Method::Single, Method::Complete, Method::Average, Method::Ward] {
        let tree = Linkage::new(method)
            .along(Connectivity::pairs(ends.as_chunks().0))
            .fit(&sklearn.table::<F>("rows"));
        assert_merges(&tree.unwrap(), &sklearn.values(&format!("{} constrained", name(method))), 3);
    }
}

fn leaves_equal_scikit_learns<F: Float>() {
    let sklearn = Reference::load("linkage");
    let fit = Birch::new(5).threshold(0.6).branching(6).fit(&sklearn.table::<F>("stream")).unwrap();
    let mut centers: Vec<&[F]> = fit.leaf_centers().iter().collect();
    centers.sort_by(|a, b| a[0].total_cmp(&b[0]));
    assert_close(&centers.concat(), &sklearn.values("leaves"), tolerance::<F>());
}

fn genie_equals_genieclust<F: Float>() {
    let reference = Reference::load("genie");
    let (table, mut labels) = (reference.table::<F>("rows"), reference.labels("labels"));
    let mut expected = labels.chunks_mut(table.rows().len());
    for threshold in reference.values("thresholds") {
        let tree = Linkage::new(Method::Genie).gini_threshold(threshold).fit(&table).unwrap();
        for count in reference.labels("counts") {
            let expected = expected.next().unwrap();
            number_by_first_row(expected, &mut [0; 40]);
            assert_eq!(tree.cut(Cut::Clusters(count as usize)).unwrap(), expected, "{count} at {threshold}");
        }
    }
}
