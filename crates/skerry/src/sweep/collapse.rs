//! What a mixture gains in BIC by collapsing on to repeated values.

use skerry_core::{Float, Rows};
use skerry_mixture::GaussianMixtureModel;

/// The most by which the flat directions of `model` can lower the BIC of `rows`: each has the regularisation for its
/// variance, where it could have had that of its column. That column is taken to be the widest of those that repeat a
/// value often, or else of all.
pub(super) fn penalty<F: Float>(rows: Rows<'_, F>, model: GaussianMixtureModel<F, &[u64]>) -> f64 {
    let (flat, count) = (model.mean_flat_directions().as_f64(), rows.len() as f64);
    if flat == 0.0 {
        return 0.0;
    }
    let gain = |column: usize| {
        let values = || rows.iter().map(|row| row[column].as_f64());
        let mean = values().sum::<f64>() / count;
        let variance = values().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count;
        let [own, flat] = [variance, model.regularization()[column].as_f64()]
            .map(|variance| Float::ln(variance.max(F::TINY.as_f64())));
        (own - flat).max(0.0)
    };
    let repeats = |&column: &usize| is_repetitive(rows.iter().map(|row| row[column]), rows.len());
    let widest = (0..rows.columns()).filter(repeats).map(gain).reduce(f64::max);
    count * flat * widest.unwrap_or_else(|| (0..rows.columns()).map(gain).fold(0.0, f64::max))
}

/// Whether over a twentieth of so many `values`, but not all, are one value (Misra and Gries, 1982).
fn is_repetitive<F: Float>(values: impl Iterator<Item = F> + Clone, count: usize) -> bool {
    const SHARES: usize = 20;
    let mut tallies = [(F::ZERO, 0u32); SHARES];
    for value in values.clone() {
        let own = tallies.iter().position(|&(known, tally)| tally > 0 && known == value);
        match own.or_else(|| tallies.iter().position(|&(_, tally)| tally == 0)) {
            Some(slot) => tallies[slot] = (value, tallies[slot].1 + 1),
            None => tallies.iter_mut().for_each(|(_, tally)| *tally -= 1),
        }
    }
    let copies = |&(known, _): &(F, u32)| values.clone().filter(|&value| value == known).count();
    tallies.iter().map(copies).any(|copies| copies > 1 + count / SHARES && copies < count)
}
