use skerry::{Float, quality::Silhouette};
use skerry_tests::{Reference, assert_close, both_floats};

both_floats!(silhouettes_match_scikit_learn);

fn silhouettes_match_scikit_learn<F: Float>() {
    let (reference, tolerance) = (Reference::load("quality"), if size_of::<F>() == 4 { 1e-5 } else { 1e-9 });
    let fit = Silhouette::new(&reference.labels("labels")).fit(&reference.table::<F>("rows")).unwrap();
    assert_close(fit.scores(), &reference.values("silhouettes"), tolerance);
    assert_close(&[fit.mean()], &[reference.value("silhouette")], tolerance);
}
