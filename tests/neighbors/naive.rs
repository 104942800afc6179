//! The metrics from their definitions, in `f64`.

use skerry::{Float, neighbors::Metric};
use skerry_tests::widen;

pub const METRICS: [Metric; 9] = [
    Metric::Euclidean,
    Metric::Cosine,
    Metric::Correlation,
    Metric::Manhattan,
    Metric::Chebyshev,
    Metric::Minkowski(3.5),
    Metric::Hamming,
    Metric::Jaccard,
    Metric::Haversine,
];

pub fn distance<F: Float>(metric: Metric, a: &[F], b: &[F]) -> f64 {
    let (a, b) = (widen(a), widen(b));
    let pairs = || a.iter().zip(&b).map(|(&a, &b)| (a, b));
    let gaps = || pairs().map(|(a, b)| (a - b).abs());
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let cosine = |a: &[f64], b: &[f64]| 1.0 - dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
    let centered =
        |row: &[f64]| Vec::from_iter(row.iter().map(|x| x - row.iter().sum::<f64>() / row.len() as f64));
    match metric {
        Metric::Euclidean => gaps().map(|gap| gap * gap).sum::<f64>().sqrt(),
        Metric::Cosine => cosine(&a, &b),
        Metric::Correlation => cosine(&centered(&a), &centered(&b)),
        Metric::Manhattan => gaps().sum(),
        Metric::Chebyshev => gaps().fold(0.0, f64::max),
        Metric::Minkowski(p) => gaps().map(|gap| gap.powf(p)).sum::<f64>().powf(1.0 / p),
        Metric::Hamming => gaps().filter(|&gap| gap > 0.0).count() as f64 / a.len() as f64,
        Metric::Jaccard => {
            let either = pairs().filter(|&(a, b)| a != 0.0 || b != 0.0).count();
            pairs().filter(|&(a, b)| (a != 0.0) != (b != 0.0)).count() as f64 / either.max(1) as f64
        }
        _ => {
            let haversine = |angle: f64| (angle / 2.0).sin().powi(2);
            2.0 * (haversine(a[0] - b[0]) + a[0].cos() * b[0].cos() * haversine(a[1] - b[1]))
                .sqrt()
                .min(1.0)
                .asin()
        }
    }
}
