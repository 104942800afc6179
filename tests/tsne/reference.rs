//! Against scikit-learn, from `tests/reference/tsne.py`.

use skerry::{Exec, Float, neighbors::Knn, tsne::Tsne};
use skerry_affinities::__private::SymmetricRef;
use skerry_tests::{Reference, assert_close, both_floats};

use crate::{
    affinities::{build, dense},
    gradient::{errors, rounding},
};

fn affinities_and_gradient_agree<F: Float>() {
    let reference = Reference::load("tsne");
    let (table, start) = (reference.table::<F>("rows"), reference.table::<F>("start"));
    let rows = table.rows().slice(0..start.rows().len());
    let buffer = build(Knn::new(12).fit(rows).unwrap().neighbors(), 12, 4.0, Exec::serial());
    assert_close(
        &dense(SymmetricRef::<F>::carve(&buffer, rows.len(), 12)),
        &reference.values("affinities"),
        1e-4,
    );

    let exact = (reference.value("divergence"), reference.values("gradient"));
    let errors = errors(Tsne::new().perplexity(4.0), rows.into(), start.rows(), &exact, Exec::serial());
    assert!(errors.0.max(errors.1) < rounding::<F>().max(1e-4), "{errors:?}");
}

fn whole_runs_do_as_well<F: Float>() {
    let reference = Reference::load("tsne");
    let table = reference.table::<F>("rows");
    for &[rows, perplexity, theirs] in reference.values("runs").as_chunks().0 {
        let fit = Tsne::new().perplexity(perplexity).fit(table.rows().slice(0..rows as usize)).unwrap();
        assert!(fit.kl_divergence().as_f64() < theirs + 0.02, "{:?} against {theirs}", fit.kl_divergence());
    }
}

both_floats!(affinities_and_gradient_agree, whole_runs_do_as_well);
