//! The checks: a file for each crate.

mod decomposition;
mod density;
mod linkage;
mod mixture;
mod neighbors;
mod quality;
mod tsne;
mod umap;

use skerry::Exec;

pub use crate::blobs::fill_blobs;
use crate::board::Board;

/// Runs every check.
pub fn all(board: &mut Board) {
    density::dbscan_frame(board);
    density::dbscan_far_rows();
    density::hierarchies(board);
    decomposition::pipeline(board);
    decomposition::stream(board);
    decomposition::shapes(board);
    decomposition::large(board);
    linkage::dendrograms(board);
    linkage::wide_rows(board);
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

/// Asserts that `labels` are the groups of [`fill_blobs`], under any numbering.
fn assert_finds_blobs(labels: &[i32], groups: usize) {
    assert!(labels.iter().enumerate().all(|(row, &label)| label == labels[row % groups]), "a blob is split");
    skerry::testkit::check::labels(labels, groups).expect("each blob is a cluster");
}
