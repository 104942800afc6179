use skerry::{
    Rows, Shape,
    testkit::check,
    tsne::{Repulsion, Tsne},
};
use skerry_core::scratch::any_of;

use super::{buffer, fill_blobs, portable};
use crate::board::Board;

const SHAPE: Shape = Shape::new(60, 5);

/// Takes a few steps by each approximate repulsion, and places a new row.
pub fn repulsions(board: &mut Board) {
    const TSNE: Tsne = Tsne::new().perplexity(5.0).iterations(3).early_iterations(1).keep_model(true);
    const TREE: Tsne = TSNE.repulsion(Repulsion::Tree);
    // The least grid takes megabytes, which no chip has.
    const GRID: Tsne = if cfg!(target_os = "none") { TREE } else { TSNE.repulsion(Repulsion::Grid) };
    let values = buffer!(f32; (SHAPE.rows + 1) * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 3);
    let all = Rows::new(values, SHAPE.columns).unwrap();
    let (rows, new) = (all.slice(0..SHAPE.rows), all.slice(SHAPE.rows..all.len()));
    let result = buffer!(u64; any_of(&[TREE.result_len::<f32>(SHAPE), GRID.result_len::<f32>(SHAPE)]));
    let scratch =
        buffer!(u64; any_of(&[TREE.scratch_len::<f32>(SHAPE, 1), GRID.scratch_len::<f32>(SHAPE, 1)]));

    for (name, tsne) in [("t-SNE by the tree", TREE), ("t-SNE by the grid (not on chips)", GRID)] {
        let fit = tsne.fit_in(rows, &mut *result, scratch, portable()).unwrap();
        check::map(rows, fit.embedding()).unwrap();
        board.bits(name, fit.embedding().as_slice().unwrap());
        let mut placed = [0.0; 2];
        fit.model().unwrap().transform_in(new, &mut placed, scratch, portable()).unwrap();
        board.bits(name, &placed);
    }
}
