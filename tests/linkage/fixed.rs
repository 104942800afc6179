//! Constant options and shapes declare every branch that their fits reach.

use skerry::{
    Distances, Input, Shape,
    linkage::{Birch, Connectivity, Linkage, Method, Metric, Placement},
};
use skerry_testkit::data::blobs;
use skerry_tests::same_when_fixed;

#[test]
fn rows() {
    let table = blobs::<f32>(257, 17, 3, 0);
    let part = |rows, columns| table.rows().slice(0..rows).slice_columns(0..columns);
    let weighted = Input::from(part(3, 16)).weighted(&[1.0, 2.0, 3.0]);
    same_when_fixed!(Linkage = Linkage::new(Method::Ward), Shape::new(256, 16), weighted => part(256, 16), weighted);
    same_when_fixed!(Linkage = Linkage::new(Method::Median), Shape::new(257, 2) => part(257, 2), part(9, 2));
    same_when_fixed!(Linkage = Linkage::new(Method::Ward), Shape::new(9, 17) => part(9, 17), part(1, 17));
    same_when_fixed!(Linkage = Linkage::new(Method::Single), Shape::new(257, 2) => part(257, 2), part(9, 2));
    same_when_fixed!(Linkage = Linkage::new(Method::Average).metric(Metric::Cosine), Shape::new(40, 3) => part(40, 3));
    same_when_fixed!(Linkage = Linkage::new(Method::Diana).metric(Metric::Manhattan), Shape::new(40, 3) => part(40, 3));
}

#[test]
fn many_narrow_rows() {
    let table = blobs::<f32>(4100, 2, 3, 0);
    same_when_fixed!(Linkage = Linkage::new(Method::Complete), Shape::new(4100, 2) => &table, table.rows().slice(0..9));
}

#[test]
fn distances() {
    let values: Vec<f32> = (0..257 * 128).map(|pair| (1 + pair * 7919 % 1009) as f32).collect();
    let [many, few] = [&values[..], &values[..45]].map(|values| Distances::condensed(values).unwrap());
    same_when_fixed!(Linkage = Linkage::new(Method::Single), Shape::distances(257) => many, few);
    same_when_fixed!(Linkage = Linkage::new(Method::Ward), Shape::distances(257) => many, few);
    same_when_fixed!(Linkage = Linkage::new(Method::Diana), Shape::distances(10) => few);
}

#[test]
fn nested_algorithms() {
    const PATH: Connectivity = Connectivity::pairs(&[[0, 1], [1, 2], [2, 3]]);
    let table = blobs::<f32>(400, 2, 3, 0);
    let (all, four) = (table.rows(), table.rows().slice(0..4));
    same_when_fixed!(Birch = Birch::new(3).leaves(300), Shape::new(400, 2) => all, four);
    same_when_fixed!(Placement<'static> = Placement::new(&[0, 1, 1, 0]), Shape::new(4, 2) => four);
    same_when_fixed!(skerry::linkage::Constrained<'static> = Linkage::new(Method::Ward).along(PATH), Shape::new(4, 2) => four);
    same_when_fixed!(skerry::linkage::Constrained<'static> = Linkage::new(Method::Complete).along(PATH), Shape::new(4, 2) => four);
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "a run reached a branch that its options do not declare"]
fn an_undeclared_branch_fails_these_tests() {
    let table = blobs::<f32>(9, 2, 3, 0);
    same_when_fixed!(Linkage = Linkage::new(Method::Ward), Shape::distances(90) => &table);
}
