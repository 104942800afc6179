//! The scree and the loadings of principal components.

use skerry::decomposition::PcaFit;
use skerry_table::words::{count, percent};

use crate::Real;
use crate::plot::{Chart, Grid, Panel};

/// Each component's share of the variance.
pub fn shares<F: Real>(fit: &PcaFit<F, impl AsRef<[u64]>>) -> Vec<f64> {
    fit.model().explained_variance_ratio().iter().map(|share| share.as_f64()).collect()
}

/// "2 principal components, with 87% of the variance".
pub fn describe<F: Real>(fit: &PcaFit<F, impl AsRef<[u64]>>) -> String {
    let shares = shares(fit);
    format!(
        "{}, with {} of the variance",
        count(shares.len(), "principal component"),
        percent(shares.iter().sum())
    )
}

/// The scree, and the loadings of the columns that have these `names`.
pub fn panels<F: Real>(fit: &PcaFit<F, impl AsRef<[u64]>>, names: Vec<String>) -> [Panel; 2] {
    let axes = fit.model();
    let loadings = Grid {
        title: "Loadings".into(),
        rows: names,
        columns: (1..=axes.components().len()).map(|component| format!("PC{component}")).collect(),
        values: axes.components().iter().flatten().map(|value| value.as_f64()).collect(),
    };
    [Panel::Chart(scree(fit)), Panel::Grid(loadings)]
}

/// Each component's share of the variance, and the sum so far.
pub fn scree<F: Real>(fit: &PcaFit<F, impl AsRef<[u64]>>) -> Chart {
    let each: Vec<(f64, f64)> =
        (1..).map(f64::from).zip(shares(fit).iter().map(|share| 100.0 * share)).collect();
    let so_far = each.iter().scan(0.0, |sum, &(component, share)| {
        *sum += share;
        Some((component, *sum))
    });
    Chart::new("Variance explained", "component", "% of the variance")
        .curve("each", each.iter().copied())
        .curve("so far", so_far)
}
