//! The few statistics that describe a column to its owner.

/// The value that `share` of the values lie below, interpolated as NumPy does. Reorders `values`; NaN if empty.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let place = share * last as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let high = above.iter().copied().min_by(f64::total_cmp).unwrap_or(low);
    if low == high { low } else { low * (1.0 - place.fract()) + high * place.fract() }
}

/// The mean and the population variance.
pub fn moments(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count)
}

/// The least and the greatest value, passing over NaN.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
}

/// The distinct values in ascending order, or `None` once there are more than `most`. NaN is passed over.
pub fn levels(values: impl IntoIterator<Item = f64>, most: usize) -> Option<Vec<f64>> {
    let mut seen = Vec::new();
    for value in values {
        if !value.is_nan() && !seen.contains(&value) {
            if seen.len() == most {
                return None;
            }
            seen.push(value);
        }
    }
    seen.sort_by(f64::total_cmp);
    Some(seen)
}

/// The value that most of `values` have; of equals, the least. Reorders them; NaN if there are none.
pub fn commonest(values: &mut [f64]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map_or(f64::NAN, |run| run[0])
}
