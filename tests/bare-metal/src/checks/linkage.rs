use skerry::{
    Rows, Shape,
    linkage::{Birch, Cut, Linkage, Method, Metric, Placement},
};

use super::{assert_finds_blobs, buffer, fill_blobs, portable};
use crate::board::Board;

const SHAPE: Shape = Shape::new(64, 5);
const GROUPS: usize = 4;

// The scratch for 200 x 8 rows, in bytes on a chip.
#[cfg(target_os = "none")]
const _: () = {
    const fn bytes(method: Method) -> usize {
        8 * Linkage::new(method).scratch_len::<f32>(Shape::new(200, 8), 1)
    }
    assert!(bytes(Method::Single) <= 8 << 10 && bytes(Method::Diana) <= 8 << 10);
    assert!(bytes(Method::Ward) <= 15 << 10 && bytes(Method::Average) <= 98 << 10);
};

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

/// Rows that are too wide to scan, or to add up from first to last, and a norm whose targets a chip still packs.
pub fn wide_rows(board: &mut Board) {
    const WIDE: Shape = Shape::new(64, 20);
    const MANHATTAN: Linkage = Linkage::new(Method::Average).metric(Metric::Manhattan);
    let values = buffer!(f32; WIDE.rows * WIDE.columns);
    fill_blobs(values, WIDE.columns, GROUPS);
    let rows = Rows::new(values, WIDE.columns).unwrap();
    let (result, scratch) = (buffer!(u64; MANHATTAN.result_len::<f32>(WIDE)), buffer!(u64; 8 << 10));
    for (name, linkage) in [
        ("Ward heights of wide rows", Linkage::new(Method::Ward)),
        ("complete heights by angle", Linkage::new(Method::Complete).metric(Metric::Cosine)),
        ("average Manhattan heights", MANHATTAN),
    ] {
        board.bits(name, linkage.fit_in(rows, &mut *result, scratch, portable()).unwrap().heights());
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
