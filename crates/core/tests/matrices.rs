//! The ways in from the matrices of other crates.
#![cfg(all(feature = "alloc", feature = "nalgebra", feature = "ndarray"))]

use ndarray::{Array2, ArrayView2, s};
use skerry_core::{CowRows, OwnedRows, Rows};

fn assert_same(rows: Rows<'_, f32>, view: ArrayView2<'_, f32>) {
    assert_eq!((rows.len(), rows.columns()), view.dim());
    assert!(rows.iter().flatten().eq(view.iter()));
}

#[test]
fn ndarray_views_of_any_strides() {
    let array = Array2::from_shape_fn((37, 5), |(row, column)| (10 * row + column) as f32);
    // Each part, and whether it can be borrowed alone, and from the whole.
    for (slice, alone, from_whole) in [
        (s![.., ..], true, true),
        (s![3..9, ..], true, true),
        (s![4..4, 1..], true, true),
        (s![4..5, 1..3], true, true),
        (s![1..;3, ..], false, true),
        (s![.., 1..4], false, true),
        (s![2.., 4..], false, true),
        (s![.., ..;2], false, false),
        (s![..;-1, ..], false, false),
        (s![.., ..;-1], false, false),
    ] {
        let view = array.slice(slice);
        let rows = CowRows::from_ndarray(view).unwrap();
        assert_same((&rows).into(), view);
        assert_eq!(matches!(rows, CowRows::Borrowed(_)), alone, "{slice:?}");
        let borrowed = Rows::from_ndarray_slice(array.view(), slice);
        assert_eq!(borrowed.map(|rows| assert_same(rows, view)).is_ok(), from_whole, "{slice:?}");
    }
    let first = array.row(0);
    for view in [array.t(), first.broadcast((20, 5)).unwrap()] {
        assert_same((&CowRows::from_ndarray(view).unwrap()).into(), view);
    }
    assert!(CowRows::from_ndarray(array.slice(s![.., ..0])).is_err());
}

#[test]
fn nalgebra_matrices_with_a_sample_in_each_row() {
    let matrix = nalgebra::SMatrix::<f64, 37, 3>::from_fn(|row, column| (3 * row + column) as f64);
    let table = OwnedRows::from_nalgebra_rows(&matrix).unwrap();
    assert_eq!(table, OwnedRows::new((0..111).map(f64::from).collect(), 3).unwrap());
    assert_eq!(OwnedRows::from_nalgebra_rows(&matrix.view((1, 1), (2, 2))).unwrap(), [4.0, 5.0, 7.0, 8.0]);
    assert!(OwnedRows::from_nalgebra_rows(&matrix.columns(0, 0)).is_err());
}
