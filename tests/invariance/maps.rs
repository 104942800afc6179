//! t-SNE and UMAP. Both magnify rounding as they go, so only their first moves can be compared.

use skerry::{
    Float, Input, Result, Rows,
    linkage::{Cut, Linkage, Method},
    tsne::Tsne,
    umap::Umap,
};
use skerry_testkit::{
    data::blobs,
    invariance::Change::{self, *},
};
use skerry_tests::both_floats;

use crate::{Finding, IN_ORDER, View, apart, partition, per_row, tied, unchanged, untied};

both_floats!(tsne, umap);

fn positions<F: Float>(map: Rows<'_, F>) -> Result<Vec<Finding>> {
    Ok(vec![per_row(map.as_slice().unwrap(), 0)])
}

fn islands<F: Float>(map: Rows<'_, F>) -> Result<Vec<Finding>> {
    Ok(vec![partition(&Linkage::new(Method::Single).fit(map)?.cut(Cut::Clusters(3))?)])
}

/// Calls `fit` with a start that the change has not touched.
fn from_a_start<F: Float, T>(view: &View<F>, fit: impl Fn(Input<F>) -> T) -> T {
    let start = blobs::<F>(view.origins.len(), 2, 1, 0).select(&view.origins, &[0, 1]);
    fit(Input::from(view.table).starting_at(&start))
}

fn tsne<F: Float>() {
    // The end of the early phase shakes the points, in an order that a shuffle changes.
    let brief = Tsne::new().perplexity(5.0).iterations(3).early_iterations(3);
    let started = |view: &View<F>| positions(from_a_start(view, |input| brief.fit(input))?.embedding());
    unchanged(&Change::ALL, untied(60), &started);
    unchanged(IN_ORDER, tied(60), &started);
    unchanged(&[Scale], untied::<F>(60), &|view| {
        positions(brief.iterations(50).fit(view.table)?.embedding())
    });
    unchanged(&Change::ALL, apart::<F>(), &|view| {
        islands(Tsne::new().perplexity(9.0).fit(view.table)?.embedding())
    });
}

fn umap<F: Float>() {
    // Negative samples are drawn by their numbers, which a shuffle changes.
    let started =
        |view: &View<F>| positions(from_a_start(view, |input| Umap::new().epochs(1).fit(input))?.embedding());
    unchanged(&[Translation, Rotation, Scale], untied(60), &started);
    unchanged(IN_ORDER, tied(60), &started);
    for options in [Umap::new(), Umap::densmap()] {
        unchanged(&[Scale], untied::<F>(60), &|view| {
            positions(options.epochs(4).fit(view.table)?.embedding())
        });
    }
    unchanged(&Change::ALL, apart::<F>(), &|view| {
        islands(Umap::new().neighbors(9).fit(view.table)?.embedding())
    });
}
