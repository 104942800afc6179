//! Maps large enough to hold forces between iterations, against those that sum every force each time.

use skerry::{
    Float, Stream,
    neighbors::Knn,
    tsne::{Repulsion, Tsne},
};
use skerry_testkit::data::{Table, blobs};
use skerry_tests::both_floats;

const ROWS: usize = 2100;

/// The ratio of the divergences that the held and the exact forces reach.
fn excess<F: Float>(options: Tsne, table: &Table<F>) -> f64 {
    let found = Knn::new(45).fit(table).unwrap();
    let divergence = |repulsion| {
        let options = options.perplexity(15.0).iterations(150).repulsion(repulsion);
        options.fit(found.neighbors()).unwrap().kl_divergence().as_f64()
    };
    divergence(Repulsion::Auto) / divergence(Repulsion::Exact)
}

fn held_forces_descend_as_far<F: Float>() {
    // In many columns, hubs have most of their weight in edges that are not strong.
    for (columns, options) in [(4, Tsne::new()), (40, Tsne::new().dimensions(3).exaggeration(2.0))] {
        let excess = excess(options, &blobs::<F>(ROWS, columns, 6, 1));
        assert!(excess < 1.03, "{columns} columns: {excess}");
    }
}

/// In many columns of noise, a row at the centre is a near neighbour of every other.
fn a_hub_does_not_shake_the_map<F: Float>() {
    let mut stream = Stream::new(2);
    let table = Table::<F>::from_fn(ROWS, 100, |row, _| if row == 0 { 0.0 } else { stream.normal::<f64>() });
    let excess = excess(Tsne::new(), &table);
    assert!(excess < 1.01, "{excess}");
}

both_floats!(held_forces_descend_as_far, a_hub_does_not_shake_the_map);
