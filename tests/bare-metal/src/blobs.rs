//! The rows of the checks, which the race against C in `benches/chip` uses too.

use skerry_core::Stream;

/// Fills `values` with rows that take turns among `groups` blobs of deviation 1, far apart.
pub fn fill_blobs(values: &mut [f32], columns: usize, groups: usize) {
    let mut noise = Stream::new(0);
    for (row, values) in values.chunks_exact_mut(columns).enumerate() {
        let mut center = Stream::new(1).keyed((row % groups) as u64);
        values.fill_with(|| 200.0 * center.unit::<f32>() + noise.normal::<f32>());
    }
}
