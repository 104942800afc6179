//! What the tests of every crate share.

pub mod conformance;
pub mod fixed;
pub mod maps;
mod metrics;
mod reference;
pub mod sparse;

pub use metrics::suited;
use proptest::{
    strategy::Strategy,
    test_runner::{Config, RngSeed, TestCaseResult, TestRunner},
};
pub use reference::Reference;
use skerry_core::{Exec, Float, Workers};

/// Declares a test for `f32` and one for `f64` from each generic function named.
#[macro_export]
macro_rules! both_floats {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn f32() {
                super::$test::<f32>();
            }
            #[test]
            fn f64() {
                super::$test::<f64>();
            }
        }
    )+};
}

/// Runs a property on so many `cases`. They are the same each time, unless `PROPTEST_RNG_SEED` is set.
#[track_caller]
pub fn for_all<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value) -> TestCaseResult) {
    let mut config = Config { cases, failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(0);
    }
    if let Err(failure) = TestRunner::new(config).run(&strategy, property) {
        panic!("{failure}");
    }
}

/// This machine's SIMD level, and the portable one.
pub fn levels() -> [Exec<'static>; 2] {
    [Exec::serial(), Exec::serial().portable()]
}

/// The values as `f64`.
pub fn widen<F: Float>(values: &[F]) -> Vec<f64> {
    values.iter().map(|value| value.as_f64()).collect()
}

/// Asserts that no value is farther from the expected one than `tolerance` times the largest expected.
#[track_caller]
pub fn assert_close<F: Float>(found: &[F], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    let limit = tolerance * expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
    for (index, (found, expected)) in widen(found).into_iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= limit, "value {index} is {found}, not {expected} ± {limit:e}");
    }
}

/// Gives changed `bytes` of a saved model the checksum that docs/model-format.md describes.
pub fn reseal(bytes: &mut [u8]) {
    let checksum = twox_hash::XxHash3_64::oneshot(&bytes[8..]) as u32;
    bytes[4..8].copy_from_slice(&checksum.to_le_bytes());
}

/// So many workers, on rayon's pool whatever its size.
#[derive(Debug)]
pub struct Threads(pub usize);

impl Workers for Threads {
    fn count(&self) -> usize {
        self.0
    }

    fn join(&self, a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
        rayon::join(a, b);
    }

    fn enter(&self, work: &mut (dyn FnMut() + Send)) {
        rayon::scope(|_| work());
    }
}

/// Runs the examples of the manual. This one links the code that they share, as above.
///
/// ```
/// assert_eq!(skerry_tests::widen(&[0.5f32]), [0.5]);
/// ```
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/choosing.md")]
    struct Choosing;
    #[doc = include_str!("../../docs/embedded.md")]
    struct Embedded;
    #[doc = include_str!("../../docs/limits.md")]
    struct Limits;
    #[doc = include_str!("../../docs/model-format.md")]
    struct ModelFormat;
    #[doc = include_str!("../../docs/reading-a-map.md")]
    struct ReadingAMap;
}
