//! A metric as text, and in a saved model.

use core::{fmt, str::FromStr};

use super::Metric::{self, *};
use crate::{Error, decimal::Shortest};

impl Metric {
    /// Every metric, in the order of their numbers in a saved model.
    const fn all(p: f64) -> [Self; 9] {
        [Euclidean, Cosine, Correlation, Manhattan, Chebyshev, Minkowski(p), Hamming, Jaccard, Haversine]
    }

    /// The name that it prints as, then those that SciPy and scikit-learn also use.
    const fn names(self) -> &'static [&'static str] {
        match self {
            Euclidean => &["euclidean", "l2"],
            Cosine => &["cosine"],
            Correlation => &["correlation"],
            Manhattan => &["manhattan", "cityblock", "l1"],
            Chebyshev => &["chebyshev"],
            Minkowski(_) => &["minkowski"],
            Hamming => &["hamming"],
            Jaccard => &["jaccard"],
            Haversine => &["haversine"],
        }
    }

    const fn parameter(self) -> Option<f64> {
        match self {
            Minkowski(p) => Some(p),
            Euclidean | Cosine | Correlation | Manhattan | Chebyshev | Hamming | Jaccard | Haversine => None,
        }
    }

    /// The metric as the three numbers of a saved model.
    #[doc(hidden)]
    pub fn to_fields(self) -> [u32; 3] {
        let (number, p) = match self {
            Euclidean => (0, 0.0),
            Cosine => (1, 0.0),
            Correlation => (2, 0.0),
            Manhattan => (3, 0.0),
            Chebyshev => (4, 0.0),
            Minkowski(p) => (5, p),
            Hamming => (6, 0.0),
            Jaccard => (7, 0.0),
            Haversine => (8, 0.0),
        };
        [number, p.to_bits() as u32, (p.to_bits() >> 32) as u32]
    }

    /// The inverse of [`to_fields`](to_fields).
    #[doc(hidden)]
    pub fn from_fields([number, low, high]: [u32; 3]) -> Option<Self> {
        let p = f64::from_bits(u64::from(high) << 32 | u64::from(low));
        Self::all(p).get(number as usize).copied()
    }
}

/// The name in lower case, and Minkowski's p after a colon. It parses back.
///
/// ```
/// assert_eq!(skerry_core::Metric::Minkowski(1.5).to_string(), "minkowski:1.5");
/// ```
impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parameter() {
            Some(p) => write!(f, "{}:{}", self.names()[0], Shortest(p)),
            None => f.pad(self.names()[0]),
        }
    }
}

/// Reads a name in any letter case: that of a variant, `cityblock`, `l1` or `l2`. Minkowski's p follows a colon.
///
/// ```
/// assert_eq!("Minkowski:3".parse(), Ok(skerry_core::Metric::Minkowski(3.0)));
/// ```
///
/// # Errors
/// [`Error::Unsupported`], which lists the names. The range of p is checked where the metric is used.
impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        const UNKNOWN: Error = Error::Unsupported(
            "expected euclidean, cosine, correlation, manhattan, chebyshev, minkowski:P, hamming, jaccard or haversine",
        );
        let (name, p) = match text.split_once(':') {
            Some((name, p)) => (name, Some(p.parse().map_err(|_| UNKNOWN)?)),
            None => (text, None),
        };
        let is_meant = |metric: &Self| {
            metric.parameter().is_some() == p.is_some()
                && metric.names().iter().any(|known| known.eq_ignore_ascii_case(name))
        };
        Self::all(p.unwrap_or_default()).into_iter().find(is_meant).ok_or(UNKNOWN)
    }
}
