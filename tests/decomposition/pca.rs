use proptest::prelude::*;
use skerry::{Float, Rows, Stream, decomposition::Pca};
use skerry_testkit::{check, data::Table, strategy::tables};
use skerry_tests::{assert_close, both_floats, for_all, widen};

both_floats!(
    components_are_eigenvectors,
    all_components_rebuild_the_rows,
    every_method_finds_planted_axes,
    lanczos_meets_its_tolerance_on_noise
);

/// A residual that only rounding explains. Rows far from the origin lose ten bits.
fn rounding<F: Float>() -> f64 {
    if size_of::<F>() == 4 { 1e-4 } else { 1e-11 }
}

fn components_are_eigenvectors<F: Float>() {
    for_all(300, (tables::<F>(2..=70, 1..=60), 1..=60usize), |(table, count)| {
        let rows = table.rows();
        let fit = Pca::new(count.min(rows.len()).min(rows.columns())).fit(rows)?;
        let model = fit.model();
        check::principal_components(rows, model.components(), model.explained_variance(), rounding::<F>())?;
        for axis in model.components().iter().map(widen) {
            prop_assert!(
                axis.iter().any(|&top| axis.iter().all(|entry| entry.abs() <= top)),
                "sign of {axis:?}"
            );
        }
        Ok(())
    });
}

fn all_components_rebuild_the_rows<F: Float>() {
    for_all(100, (tables::<F>(2..=40, 1..=40), any::<bool>()), |(table, whiten)| {
        let count = table.rows().len().min(table.rows().columns());
        let fit = Pca::new(count).whiten(whiten).fit(&table)?;
        let scores = fit.model().transform(&table)?;
        let rebuilt = fit.model().inverse_transform(Rows::new(&scores, count)?)?;
        // Whitening drops the components whose variance is down at rounding.
        assert_close(
            &rebuilt,
            &widen(table.values()),
            if whiten { rounding::<F>().sqrt() } else { rounding::<F>() },
        );
        let explained: f64 = widen(fit.model().explained_variance_ratio()).iter().sum();
        prop_assert!(explained == 0.0 || (explained - 1.0).abs() < 10.0 * rounding::<F>(), "{explained}");
        Ok(())
    });
}

/// Rows whose axes are cosines along the columns, with exactly these `deviations`, far from the origin.
fn planted<F: Float>(rows: usize, columns: usize, deviations: &[f64]) -> Table<F> {
    let waves = |len: usize| {
        Table::<f64>::from_fn(len, deviations.len(), |at, wave| {
            (2.0 / len as f64).sqrt()
                * (std::f64::consts::PI * (wave + 1) as f64 * (at as f64 + 0.5) / len as f64).cos()
        })
    };
    let (down, across, scale) = (waves(rows), waves(columns), (rows as f64 - 1.0).sqrt());
    Table::from_fn(rows, columns, |row, column| {
        let terms = down.rows().row(row).iter().zip(across.rows().row(column)).zip(deviations);
        10.0 + terms.map(|((a, b), deviation)| a * b * deviation * scale).sum::<f64>()
    })
}

fn every_method_finds_planted_axes<F: Float>() {
    // Eighteen equal variances: more than the smallest block of Lanczos.
    let deviations: Vec<f64> =
        (0..40).map(|index| 30.0 / (1 + index.max(17) - 17 * usize::from(index > 0)) as f64).collect();
    let mut variances: Vec<f64> = deviations.iter().map(|deviation| deviation * deviation).collect();
    variances.sort_by(|a, b| b.total_cmp(a));
    for (rows, columns, count) in [(900, 420, 20), (60, 1000, 59), (1100, 1300, 20), (1300, 1100, 2)] {
        let table = planted::<F>(rows, columns, &deviations);
        let fit = Pca::new(count).fit(&table).unwrap();
        let model = fit.model();
        assert!(fit.converged() && (fit.iterations() > 0) == (rows > 1024));
        let expected: Vec<f64> = variances.iter().copied().chain([0.0; 20]).take(count).collect();
        assert_close(model.explained_variance(), &expected, rounding::<F>());
        check::principal_components(
            table.rows(),
            model.components(),
            model.explained_variance(),
            rounding::<F>(),
        )
        .unwrap();
    }
}

/// Noise has no gaps between its eigenvalues, so the basis has to restart.
fn lanczos_meets_its_tolerance_on_noise<F: Float>() {
    let mut stream = Stream::new(0);
    let table = Table::<F>::from_fn(1030, 1500, |_, _| stream.unit::<f64>());
    let fit = Pca::new(3).fit(&table).unwrap();
    let model = fit.model();
    assert!(fit.converged() && fit.iterations() > 8);
    check::principal_components(
        table.rows(),
        model.components(),
        model.explained_variance(),
        1.1 * rounding::<F>(),
    )
    .unwrap();
    let exact = Pca::new(65).fit(&table).unwrap();
    assert_eq!(exact.iterations(), 0);
    assert_close(
        model.explained_variance(),
        &widen(&exact.model().explained_variance()[..3]),
        rounding::<F>(),
    );

    let hurried = Pca::new(3).max_iterations(2).fit(&table).unwrap();
    assert_eq!((hurried.converged(), hurried.iterations()), (false, 2));
    check::orthonormal(hurried.model().components()).unwrap();
}
