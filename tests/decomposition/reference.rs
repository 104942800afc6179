use skerry::{
    Float, Rows,
    decomposition::{Norm, Pca, Scaler},
};
use skerry_tests::{Reference, assert_close, both_floats};

both_floats!(
    pca_matches_scikit_learn,
    small_variances_survive_beside_huge_ones,
    scalers_match_scikit_learn,
    power_scalers_match_scikit_learn,
    box_cox_handles_years
);

fn tolerance<F: Float>() -> f64 {
    if size_of::<F>() == 4 { 2e-5 } else { 1e-12 }
}

fn pca_matches_scikit_learn<F: Float>() {
    let reference = Reference::load("decomposition");
    for name in ["tall", "wide"] {
        let table = reference.table::<F>(name);
        let expect = |key, found: &[F]| {
            assert_close(found, &reference.values(&format!("{name} {key}")), tolerance::<F>());
        };
        let (fit, whitened) =
            (Pca::new(3).fit(&table).unwrap(), Pca::new(3).whiten(true).fit(&table).unwrap());
        let (model, first) = (fit.model(), table.rows().slice(0..4));
        expect("components", model.components().as_slice().unwrap());
        expect("variance", model.explained_variance());
        expect("ratio", model.explained_variance_ratio());
        expect("loadings", &Vec::from_iter(model.loadings().flatten()));
        for (key, model) in [("scores", model), ("whitened", whitened.model())] {
            let scores = model.transform(first).unwrap();
            expect(key, &scores);
            expect("rebuilt", &model.inverse_transform(Rows::packed(&scores, 3)).unwrap());
            expect("errors", &model.reconstruction_errors(first).unwrap());
        }
        let count = |share| Pca::variance(share).fit(&table).unwrap().model().components().len() as i32;
        assert_eq!([0.3, 0.8, 0.95].map(count), *reference.labels(&format!("{name} counts")));
    }
}

fn small_variances_survive_beside_huge_ones<F: Float>() {
    let reference = Reference::load("decomposition");
    let fit = Pca::new(5).fit(&reference.table::<F>("graded")).unwrap();
    for (&found, expected) in fit.model().explained_variance().iter().zip(reference.values("graded variance"))
    {
        assert_close(&[found], &[expected], if size_of::<F>() == 4 { 1e-3 } else { 1e-8 });
    }
}

fn scalers_match_scikit_learn<F: Float>() {
    let reference = Reference::load("decomposition");
    let table = reference.table::<F>("mixed");
    for (name, scaler) in [
        ("standard", Scaler::standard()),
        ("uncentred", Scaler::standard().center(false)),
        ("unscaled", Scaler::standard().scale(false)),
        ("min-max", Scaler::min_max()),
        ("min-max to", Scaler::min_max_to(-2.0, 3.0)),
        ("robust", Scaler::robust()),
        ("robust between", Scaler::robust_between(60.0, 90.0)),
        ("l1", Scaler::unit_norm_by(Norm::L1)),
        ("l2", Scaler::unit_norm()),
        ("max", Scaler::unit_norm_by(Norm::Max)),
    ] {
        let scaled = scaler.fit(&table).unwrap().transform(table.rows().slice(0..4)).unwrap();
        assert_close(&scaled, &reference.values(name), tolerance::<F>());
    }
}

fn power_scalers_match_scikit_learn<F: Float>() {
    let reference = Reference::load("decomposition");
    for (name, scaler, table) in
        [("box-cox", Scaler::box_cox(), "positive"), ("yeo-johnson", Scaler::yeo_johnson(), "mixed")]
    {
        let table = reference.table::<F>(table);
        for (name, scaler) in
            [(name.into(), scaler), (format!("bare {name}"), scaler.center(false).scale(false))]
        {
            let model = scaler.fit(&table).unwrap();
            for (found, expected) in model.lambdas().zip(reference.values(&format!("{name} lambdas"))) {
                assert!((found - expected).abs() < 1e-6, "{name}: λ is {found}, not {expected}");
            }
            assert_close(&model.transform(table.rows().slice(0..4)).unwrap(), &reference.values(&name), 3e-6);
        }
    }
}

fn box_cox_handles_years<F: Float>() {
    let reference = Reference::load("decomposition");
    let model = Scaler::box_cox().fit(&reference.table::<F>("years")).unwrap();
    assert_close(&Vec::from_iter(model.lambdas()), &[reference.value("years lambda")], 1e-6);
}
