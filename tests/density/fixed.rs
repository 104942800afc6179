use skerry::{
    Distances, Input, Shape,
    density::{Dbscan, Hdbscan, Metric, Optics},
};
use skerry_testkit::{check, data::blobs};
use skerry_tests::same_when_fixed;

#[test]
fn dbscan_links_every_search_that_its_shape_reaches() {
    let (narrow, wide) = (blobs::<f32>(2200, 3, 5, 0), blobs::<f32>(400, 20, 4, 0));
    let (narrow, wide) = (narrow.rows(), wide.rows());
    let weights = vec![0.5; 300];
    same_when_fixed!(Dbscan = Dbscan::new(0.7), Shape::new(300, 3), weighted
        => narrow.slice(0..40), Input::from(narrow.slice(0..300)).weighted(&weights));
    // So wide an eps crowds the grid, which gives way to the tree.
    same_when_fixed!(Dbscan = Dbscan::new(500.0).metric(Metric::Manhattan), Shape::new(2200, 3), workers(2)
        => narrow, narrow.slice(0..100));
    same_when_fixed!(Dbscan = Dbscan::auto().keep_model(true), Shape::new(400, 20) => wide, wide.slice(0..100));
}

#[test]
fn hierarchies_link_every_search_that_their_shape_reaches() {
    let table = blobs::<f32>(300, 2, 3, 0).map(|_, _, value| value / 100.0);
    let (rows, few) = (table.rows(), table.rows().slice(0..50));
    let distances = Distances::measured(rows, &|a: &[f32], b: &[f32]| check::distance(a, b) as f32);
    same_when_fixed!(Hdbscan = Hdbscan::new(10).metric(Metric::Haversine).keep_model(true), Shape::new(300, 2) => rows, few);
    same_when_fixed!(Optics = Optics::new().metric(Metric::Cosine), Shape::new(300, 2) => rows, few);
    same_when_fixed!(Optics = Optics::new(), Shape::distances(300) => distances);
    same_when_fixed!(Dbscan = Dbscan::auto(), Shape::distances(300) => distances);
}

#[test]
fn inputs_outside_the_limits_are_refused() {
    skerry::fixed!(Frame<f32>: Dbscan = Dbscan::new(1.0), Shape::new(3, 2));
    let refusal = |input: Input<'_, f32>| Frame::new().fit(input).unwrap_err().to_string();
    assert_eq!(refusal((&[[0.0; 2]; 4]).into()), "4 rows are past the limit of 3");
    assert_eq!(refusal((&[[0.0; 1]; 3]).into()), "expected 2 columns, but got 1");
    assert!(refusal(Input::from(&[[0.0; 2]]).weighted(&[1.0])).contains("`weighted`"));
    assert!(
        refusal(Distances::measured((&[[0.0; 2]]).into(), &|_: &[f32], _: &[f32]| 0.0).into())
            .contains("another form")
    );
}
