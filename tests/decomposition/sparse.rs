use proptest::{prelude::*, sample::select};
use skerry::{
    Error, Float,
    decomposition::{Norm, Normalizer, Pca, Scaler},
};
use skerry_testkit::{
    check,
    data::{SparseTable, Table},
};
use skerry_tests::{assert_close, both_floats, for_all, sparse::both_forms, widen};

both_floats!(
    components_equal_those_of_dense_rows,
    equal_variances_are_all_found,
    scaled_values_equal_those_of_dense_rows,
    a_scaler_that_would_fill_in_zeros_is_refused
);

fn components_equal_those_of_dense_rows<F: Float>() {
    let forms = prop_oneof![3 => both_forms::<F>(2..=60, 1..=40), 1 => both_forms::<F>(150..=300, 150..=300)];
    for_all(60, (forms, 1..=12usize, any::<bool>()), |((table, sparse), count, center)| {
        let rows = table.rows();
        let pca = Pca::new(count.min(rows.len() - 1).min(rows.columns())).center(center);
        let (found, expected) = (pca.fit(sparse.rows())?, pca.fit(rows)?);
        let (model, tolerance) = (found.model(), F::EPSILON.as_f64().sqrt() * 4.0);
        check::close(model.explained_variance(), expected.model().explained_variance(), tolerance)?;
        check::orthonormal(model.components())?;
        if center {
            check::principal_components(
                rows,
                model.components(),
                model.explained_variance(),
                tolerance.sqrt(),
            )?;
        }
        check::close(
            model.transform(sparse.rows())?.as_slice(),
            model.transform(rows)?.as_slice(),
            tolerance,
        )?;
        Ok(())
    });
}

/// One-hot rows have as many equal variances as categories, which is more than a block of Lanczos vectors.
fn equal_variances_are_all_found<F: Float>() {
    let table = Table::<F>::from_fn(800, 400, |row, column| {
        f64::from(row % 400 == column) * if column < 40 { 2.0 } else { 1.0 }
    });
    let (found, expected) =
        (Pca::new(45).fit(SparseTable::new(&table).rows()).unwrap(), Pca::new(45).fit(&table).unwrap());
    assert_close(found.model().explained_variance(), &widen(expected.model().explained_variance()), 1e-3);
}

fn scaled_values_equal_those_of_dense_rows<F: Float>() {
    let scalers = [Scaler::standard().center(false), Scaler::max_abs(), Scaler::unit_norm()];
    for_all(100, (both_forms::<F>(2..=80, 1..=30), select(scalers.to_vec())), |((table, sparse), scaler)| {
        let (mut dense, tolerance) = (table.values().to_vec(), 64.0 * F::EPSILON.as_f64());
        let mut expanded = |values: &[F]| {
            sparse.rows().with_values(values).unwrap().expand(&mut dense).as_slice().unwrap().to_vec()
        };
        let found = scaler.fit(sparse.rows())?.transform_sparse(sparse.rows())?;
        check::close(&expanded(&found), scaler.fit(&table)?.transform(&table)?.as_slice(), tolerance)?;

        let normalizer = Normalizer::new().length(Norm::L1, 0.5).log1p(true);
        let logarithms = table.map::<f64>(|row, _, value| {
            let sum: f64 = widen(table.rows().row(row)).into_iter().map(f64::abs).sum();
            if value == 0.0 { 0.0 } else { (0.5 * value / sum).ln_1p() }
        });
        if table.values().iter().all(|&value| value >= F::ZERO) {
            check::close(
                &expanded(&normalizer.transform_sparse(sparse.rows())?),
                logarithms.values(),
                tolerance,
            )?;
            check::close(normalizer.transform(&table)?.as_slice(), logarithms.values(), tolerance)?;
        }
        Ok(())
    });
}

fn a_scaler_that_would_fill_in_zeros_is_refused<F: Float>() {
    let table = Table::<F>::from_fn(4, 3, |row, column| f64::from(row == column));
    let sparse = SparseTable::new(&table);
    assert!(matches!(Scaler::standard().fit(sparse.rows()), Err(Error::Unsupported(_))));
    let centering = Scaler::standard().fit(&table).unwrap();
    assert!(matches!(centering.transform_sparse(sparse.rows()), Err(Error::Unsupported(_))));
}
