//! The checks: a file for each crate.

mod decomposition;
mod density;
mod linkage;
mod mixture;
mod neighbors;
mod quality;
mod tsne;
mod umap;

use skerry::{Exec, Stream};

use crate::board::Board;

/// Runs every check.
pub fn all(board: &mut Board) {
    density::dbscan_frame(board);
    density::hierarchies(board);
    decomposition::pipeline(board);
    decomposition::stream(board);
    decomposition::shapes(board);
    decomposition::large(board);
    linkage::dendrograms(board);
    linkage::stream(board);
    mixture::kmeans(board);
    mixture::scoring(board);
    mixture::fitting(board);
    mixture::learning(board);
    mixture::learning_rows(board);
    neighbors::searches(board);
    neighbors::wide_searches(board);
    quality::scores(board);
    tsne::repulsions(board);
    umap::map(board);
    umap::spectral_clusters(board);
}

/// A zeroed static array, which can be taken once.
macro_rules! buffer {
    ($type:ty; $len:expr) => {{
        static CELL: static_cell::ConstStaticCell<[$type; $len]> =
            static_cell::ConstStaticCell::new([0 as $type; $len]);
        CELL.take()
    }};
}
pub(crate) use buffer;

fn portable() -> Exec<'static> {
    Exec::serial().portable()
}

/// Fills `values` with rows that take turns among `groups` blobs of deviation 1, far apart.
pub fn fill_blobs(values: &mut [f32], columns: usize, groups: usize) {
    let mut noise = Stream::new(0);
    for (row, values) in values.chunks_exact_mut(columns).enumerate() {
        let mut center = Stream::new(1).keyed((row % groups) as u64);
        values.fill_with(|| 200.0 * center.unit::<f32>() + noise.normal::<f32>());
    }
}

/// Asserts that `labels` are the groups of [`fill_blobs`], under any numbering.
fn assert_finds_blobs(labels: &[i32], groups: usize) {
    assert!(labels.iter().enumerate().all(|(row, &label)| label == labels[row % groups]), "a blob is split");
    skerry::testkit::check::labels(labels, groups).expect("each blob is a cluster");
}
