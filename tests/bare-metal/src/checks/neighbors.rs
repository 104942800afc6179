use skerry::{
    Rows, Shape,
    neighbors::{Index, Knn, Search, SpanningTree},
    testkit::check,
};

use super::{buffer, fill_blobs, portable};
use crate::board::Board;

/// Enough rows for a tree.
const SHAPE: Shape = Shape::new(300, 3);

/// Finds a graph, a spanning tree and some queries' neighbours over a k-d tree.
pub fn searches(board: &mut Board) {
    const KNN: Knn = Knn::new(5);
    const SPANNING: SpanningTree = SpanningTree::new().min_samples(4);
    const INDEX: Index = Index::new();
    let values = buffer!(f32; SHAPE.rows * SHAPE.columns);
    fill_blobs(values, SHAPE.columns, 4);
    let rows = Rows::new(values, SHAPE.columns).unwrap();
    let distance = |a, b| check::distance(rows.row(a), rows.row(b));
    // The spanning tree needs the most scratch, and the graph the most result.
    let (result, scratch) =
        (buffer!(u64; KNN.result_len::<f32>(SHAPE)), buffer!(u64; SPANNING.scratch_len::<f32>(SHAPE, 1)));

    let graph = KNN.fit_in(rows, &mut *result, scratch, portable()).unwrap();
    check::exact_neighbors(rows.len(), graph.neighbors(), distance, 1e-6).unwrap();
    board.bits("neighbours", graph.indices());
    board.bits("neighbour distances", graph.distances());

    let tree = SPANNING.fit_in(rows, &mut *result, scratch, portable()).unwrap();
    let cores = tree.core_distances();
    let weight = |a: usize, b: usize| distance(a, b).max(cores[a].max(cores[b]).into());
    check::minimum_spanning_tree(
        rows.len(),
        tree.edges(),
        tree.weights(),
        weight,
        1e-6,
        buffer!(u32; SHAPE.rows),
    )
    .unwrap();
    board.bits("spanning tree", tree.edges());

    let index = INDEX.fit_in(rows, &mut *result, scratch, portable()).unwrap();
    let (indices, distances) = (buffer!(u32; SHAPE.rows), buffer!(f32; SHAPE.rows));
    board.instructions("nearest of 300 x 3", SHAPE.rows as u32, 7000, || {
        index.query_in(rows, 1, indices, distances, scratch, portable()).unwrap();
    });
    assert!(indices.iter().zip(0..).all(|(&found, row)| found == row));
    index.count_within_in(rows, 1.0, indices, scratch, portable()).unwrap();
    board.bits("counts within a radius", indices);
}

/// Finds the exact and an approximate graph of rows that are wide enough for cells of 16-bit codes.
pub fn wide_searches(board: &mut Board) {
    const WIDE: Shape = Shape::new(300, 20);
    const EXACT: Knn = Knn::new(5).search(Search::Exact);
    let values = buffer!(f32; WIDE.rows * WIDE.columns);
    fill_blobs(values, WIDE.columns, 4);
    let rows = Rows::new(values, WIDE.columns).unwrap();
    let (result, scratch) =
        (buffer!(u64; EXACT.result_len::<f32>(WIDE)), buffer!(u64; EXACT.scratch_len::<f32>(WIDE, 1)));
    for (name, knn) in
        [("wide neighbours", EXACT), ("approximate neighbours", EXACT.search(Search::Approximate))]
    {
        let graph = knn.fit_in(rows, &mut *result, scratch, portable()).unwrap();
        let blobs_agree = |(at, &found): (usize, &u32)| found as usize % 4 == at / 5 % 4;
        assert!(graph.indices().iter().enumerate().all(blobs_agree));
        board.bits(name, graph.distances());
    }
}
