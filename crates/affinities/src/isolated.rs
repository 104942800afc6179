//! Rows that are related to no other. Nothing says where they belong, so they lie around the map, clear of its
//! islands.

use skerry_core::{Float, Stream};

use crate::symmetric::SymmetricRef;

/// The band that they lie in, in multiples of the map's radius.
const BAND: [f64; 2] = [1.1, 1.25];

/// The front of a row's ascending `distances`: those under the one from which rows are `unrelated`.
///
/// ```
/// assert_eq!(skerry_affinities::__private::related(&[0.2, 0.7, 1.0, 1.0], 1.0), [0.2, 0.7]);
/// ```
pub fn related<F: Float>(distances: &[F], unrelated: F) -> &[F] {
    &distances[..distances.iter().rposition(|&distance| distance < unrelated).map_or(0, |last| last + 1)]
}

/// The band around a map, which is centred near the origin.
#[derive(Clone, Copy)]
pub(crate) struct Outskirts {
    radius: f64,
}

impl Outskirts {
    pub fn around<'a, F: Float>(positions: impl Iterator<Item = &'a [F]>) -> Self {
        let radius = positions.fold(0.0, |radius, position| length(position).max(radius));
        Self { radius: if radius > 0.0 { radius } else { 1.0 } }
    }

    /// Draws a `position` in it.
    pub fn draw<F: Float>(self, mut stream: Stream, position: &mut [F]) {
        position.fill_with(|| stream.normal());
        let radius = self.radius * (BAND[0] + (BAND[1] - BAND[0]) * stream.unit::<f64>());
        let length = length(position).max(f64::MIN_POSITIVE);
        position.iter_mut().for_each(|at| *at = F::of(at.as_f64() / length * radius));
    }
}

fn length<F: Float>(position: &[F]) -> f64 {
    Float::sqrt(position.iter().map(|at| at.as_f64() * at.as_f64()).sum())
}

impl<F: Float> SymmetricRef<'_, F> {
    /// Puts the rows that are not [`linked`](Self::linked) around the others' `positions`, which are in the order
    /// of rows.
    #[inline(never)]
    pub fn place_isolated(&self, positions: &mut [F], seed: u64) {
        let order = self.locality().order;
        let (dimensions, (linked, isolated)) =
            (positions.len() / order.len(), order.split_at(self.linked().len()));
        if !isolated.is_empty() {
            let cells = |row: u32| row as usize * dimensions..(row as usize + 1) * dimensions;
            let outskirts = Outskirts::around(linked.iter().map(|&row| &positions[cells(row)]));
            for &row in isolated {
                outskirts.draw(Stream::new(!seed).keyed(row.into()), &mut positions[cells(row)]);
            }
        }
    }
}
