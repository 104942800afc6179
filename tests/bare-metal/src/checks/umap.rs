use skerry::{Rows, Shape, spectral::SpectralClustering, testkit::check, umap::Umap};

use super::{assert_finds_blobs, buffer, fill_blobs, portable};
use crate::board::Board;

const SHAPE: Shape = Shape::new(60, 5);

/// Maps three blobs with densMAP from a spectral start, and places a new row of the first.
pub fn map(board: &mut Board) {
    const UMAP: Umap =
        Umap::densmap().neighbors(8).init(skerry::umap::Init::Spectral).epochs(30).keep_model(true);
    let values = buffer!(f32; (SHAPE.rows + 1) * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 3);
    let all = Rows::new(values, SHAPE.columns).unwrap();
    let (rows, new) = (all.slice(0..SHAPE.rows), all.slice(SHAPE.rows..all.len()));

    let (result, scratch) =
        (buffer!(u64; UMAP.result_len::<f32>(SHAPE)), buffer!(u64; UMAP.scratch_len::<f32>(SHAPE, 1)));
    let fit = UMAP.fit_in(rows, result, scratch, portable()).unwrap();
    check::map(rows, fit.embedding()).unwrap();
    let mut placed = [0.0; 2];
    fit.model().unwrap().transform_in(new, &mut placed, scratch, portable()).unwrap();
    let gap = |row: &usize| check::squared_distance(fit.embedding().row(*row), &placed);
    assert_eq!((0..SHAPE.rows).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap() % 3, 0);
    board.bits("UMAP map", fit.embedding().as_slice().unwrap());
    board.bits("UMAP new row", &placed);
}

/// Chooses three clusters for three blobs.
pub fn spectral_clusters(board: &mut Board) {
    const SPECTRAL: SpectralClustering = SpectralClustering::up_to(3).restarts(1);
    let values = buffer!(f32; SHAPE.rows * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 3);
    let (result, scratch) = (
        buffer!(u64; SPECTRAL.result_len::<f32>(SHAPE)),
        buffer!(u64; SPECTRAL.scratch_len::<f32>(SHAPE, 1)),
    );
    let fit =
        SPECTRAL.fit_in(Rows::new(values, SHAPE.columns).unwrap(), result, scratch, portable()).unwrap();
    assert_finds_blobs(fit.labels(), 3);
    board.bits("spectral eigenvalues", fit.eigenvalues());
}
