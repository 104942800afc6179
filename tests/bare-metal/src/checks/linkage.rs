use skerry::{
    Rows, Shape,
    linkage::{Birch, Cut, Linkage, Method, Placement},
};

use super::{assert_finds_blobs, buffer, fill_blobs, portable};
use crate::board::Board;

const SHAPE: Shape = Shape::new(64, 5);
const GROUPS: usize = 4;

/// Finds four blobs in the dendrogram of each engine, in one pair of buffers.
pub fn dendrograms(board: &mut Board) {
    const AVERAGE: Linkage = Linkage::new(Method::Average);
    let (values, labels) = (buffer!(f32; SHAPE.rows * SHAPE.columns), buffer!(i32; SHAPE.rows));
    fill_blobs(values, SHAPE.columns, GROUPS);
    let rows = Rows::new(values, SHAPE.columns).unwrap();
    let (result, scratch) =
        (buffer!(u64; AVERAGE.result_len::<f32>(SHAPE)), buffer!(u64; AVERAGE.scratch_len::<f32>(SHAPE, 1)));

    for (name, method) in [
        ("single heights", Method::Single),
        ("average heights", Method::Average),
        ("Ward heights", Method::Ward),
        ("median heights", Method::Median),
        ("DIANA heights", Method::Diana),
    ] {
        let tree = Linkage::new(method).fit_in(rows, &mut *result, scratch, portable()).unwrap();
        assert_eq!(tree.cut_in(Cut::Suggested, labels), Ok(GROUPS));
        assert_finds_blobs(labels, GROUPS);
        board.bits(name, tree.heights());
    }
}

/// Sums a stream up row by row in fewer leaves than rows, and labels it from a cut of the leaves.
pub fn stream(board: &mut Board) {
    const LEAVES: Shape = Shape::new(16, SHAPE.columns);
    const BIRCH: Birch = Birch::new(GROUPS).leaves(LEAVES.rows).branching(7);
    const WARD: Linkage = Linkage::new(Method::Ward);
    let (values, labels) = (buffer!(f32; SHAPE.rows * SHAPE.columns), buffer!(i32; SHAPE.rows));
    fill_blobs(values, SHAPE.columns, GROUPS);
    let rows = Rows::new(values, SHAPE.columns).unwrap();

    let mut summary =
        BIRCH.summary_in(SHAPE.columns, buffer!(u64; BIRCH.summary_len::<f32>(SHAPE.columns))).unwrap();
    rows.chunks(1).for_each(|row| summary.add_with(row, portable()).unwrap());
    let leaves = summary.leaves().unwrap();
    let (centers, scratch) = (leaves.rows().unwrap(), buffer!(u64; BIRCH.scratch_len::<f32>(SHAPE, 1)));
    board.bits("BIRCH leaves", centers.as_slice().unwrap());

    let tree =
        WARD.fit_in(leaves, buffer!(u64; WARD.result_len::<f32>(LEAVES)), scratch, portable()).unwrap();
    let leaf_labels = &mut buffer!(i32; LEAVES.rows)[..centers.len()];
    tree.cut_in(Cut::Clusters(GROUPS), leaf_labels).unwrap();
    let result = buffer!(u64; Placement::new(&[]).result_len::<f32>(LEAVES));
    let model = Placement::new(leaf_labels).fit_in(centers, result, scratch, portable()).unwrap();
    model.predict_in(rows, labels, scratch, portable()).unwrap();
    assert_finds_blobs(labels, GROUPS);
}
