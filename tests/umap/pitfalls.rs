use skerry::{
    Error, Float, Input, Shape,
    neighbors::Knn,
    umap::{Init, Umap},
};
use skerry_testkit::{check::squared_distance, data::blobs};
use skerry_tests::{both_floats, map_pitfalls};

map_pitfalls!(umap = Umap::new());
map_pitfalls!(spectral = Umap::new().init(Init::Spectral));
map_pitfalls!(densmap = Umap::densmap().density_weight(0.5));

both_floats!(neighbors_adapt_unless_given, bad_options_are_named, a_far_group_leaves_room_for_the_rest);

fn neighbors_adapt_unless_given<F: Float>() {
    let table = blobs::<F>(10, 3, 1, 0);
    assert_eq!(Umap::new().fit(&table).unwrap().neighbors(), 10);
    let error = Umap::new().neighbors(15).fit(&table).unwrap_err();
    assert_eq!(error.to_string(), "neighbors is 15, but must be from 2 to 10");

    let lists = Knn::new(4).fit(&table).unwrap();
    assert_eq!(Umap::new().fit(lists.neighbors()).unwrap().neighbors(), 5);
    let error = Umap::new().neighbors(6).fit(lists.neighbors()).unwrap_err();
    assert_eq!(error.to_string(), "neighbors is 6, but must be from 2 to 5");
}

fn bad_options_are_named<F: Float>() {
    let (table, umap) = (blobs::<F>(20, 3, 1, 0), Umap::new());
    for (options, expected) in [
        (umap.dimensions(0), "dimensions"),
        (umap.neighbors(1), "neighbors"),
        (umap.min_dist(1.5), "min_dist"),
        (umap.spread(f64::NAN), "spread"),
        (umap.learning_rate(0.0), "learning_rate"),
        (umap.negative_samples(usize::MAX), "negative_samples"),
        (umap.repulsion_strength(-1.0), "repulsion_strength"),
        (umap.local_connectivity(-1.0), "local_connectivity"),
        (umap.union_share(1.1), "union_share"),
        (umap.density_weight(f64::NAN), "density_weight"),
        (umap.density_share(2.0), "density_share"),
        (umap.density_variance_shift(-1.0), "density_variance_shift"),
    ] {
        assert!(
            matches!(options.fit(&table), Err(Error::OutOfRange { name, .. }) if name == expected),
            "{expected}"
        );
    }
    assert!(matches!(umap.fit(Input::from(&table).starting_at(&table)), Err(Error::Mismatch { .. })));
    assert!(matches!(umap.fit(&table).unwrap().model(), Err(Error::Unsupported(_))));
    let lists = Knn::new(4).fit(&table).unwrap();
    assert!(matches!(umap.init(Init::Pca).fit(lists.neighbors()), Err(Error::Unsupported(_))));
}

/// Twenty rows a million deviations out decide the principal components, but must not decide the map's scale.
fn a_far_group_leaves_room_for_the_rest<F: Float>() {
    let table =
        blobs::<F>(2000, 5, 1, 0).map::<F>(|row, _, value| if row < 20 { value + 1e6 } else { value });
    let fit = Umap::new().epochs(60).fit(&table).unwrap();
    let map = fit.embedding();
    let farthest = map.iter().map(|position| squared_distance(position, map.row(100))).fold(0.0, f64::max);
    assert!(farthest.sqrt() < 50.0, "{}", farthest.sqrt());
}

#[test]
fn memory_suits_a_server_and_a_microcontroller() {
    const UMAP: Umap = Umap::new();
    let large = Shape::new(1_000_000, 50);
    let bytes = 8 * (UMAP.result_len::<f32>(large) + UMAP.scratch_len::<f32>(large, 2));
    assert!(bytes <= 1000 * large.rows, "{} bytes a row", bytes / large.rows);
    let bytes = 8 * UMAP.scratch_len::<f32>(Shape::new(200, 8), 1);
    assert!(bytes <= 128 << 10, "{bytes} bytes");
}
