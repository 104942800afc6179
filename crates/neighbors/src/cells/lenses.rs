//! Finer codes for tight clusters.
//!
//! Beside loose rows, a tight cluster would fall on a few codes, and each of its rows would have to meet all the
//! others. So it gets a *lens*: a ball of points with a codec, and a corner of the codes, to itself. Each lens is a
//! *frame*, and the other points are the last. Codes bound distances only within a frame, so a query is encoded anew
//! for every other frame that is within its reach.

use skerry_core::{Exec, Float, Rows, layout, scratch::min};
use skerry_kernels::{
    codes::{LONGEST, arithmetic_error},
    dispatch,
    distance::squared_distance,
};

use super::{
    Plan,
    codec::{Ball, Codec, distances_to, third_nearest},
};
use crate::dimension::sampled;

/// With the last frame, they fill a byte's bits. Each takes an axis after the first, and cells have nine or more.
pub(super) const MOST_LENSES: usize = 7;

/// The points whose surroundings are tried, and the surveyed points that each is compared with.
const PROBES: usize = 32;
const COMPARED: usize = 256;
/// Fewer probes than this stand for too few rows to matter.
const FEW_PROBES: usize = 4;
/// Codes are coarse where near rows are under so many times the rounding of a pair apart.
const COARSE: f64 = 20.0;
/// The radius of a lens over that of its cluster. None of the points compared lies between the two.
const SHELL: f64 = 3.0;

/// The codes of the last frame, if there are lenses. No two frames' balls come nearer than a fifth of [`LONGEST`].
const REST: Ball = Ball { radius: 0.7 * LONGEST, axis: 1, center: [(-0.29 * LONGEST) as i16, 0] };

const fn ball_of(lens: usize) -> Ball {
    Ball { radius: 0.15 * LONGEST, axis: 1 + lens, center: [(0.7 * LONGEST) as i16, (0.45 * LONGEST) as i16] }
}

layout! {
    pub(super) struct Lenses / LensesRef<F>(plan: Plan) {
        centers: [F; plan.lenses, plan.columns],
        /// Those after the last lens are 0.
        radii: [F; plan.lenses],
        /// For each cell, a bit for each frame that it has rows of.
        of_cells: [u8; min(plan.lenses, 1), plan.cells],
    }
}

impl<F: Float> Lenses<'_, F> {
    /// Places lenses if codes of this `scale` suit some of the `points`, and lenses can cover nearly all the rest.
    /// `distances` has room for the surveyed points.
    pub fn place(&mut self, points: Rows<'_, F>, scale: F, distances: &mut [F], exec: Exec<'_>) -> bool {
        self.radii.fill(F::ZERO);
        if self.radii.is_empty() {
            return false;
        }
        let (columns, distances) = (points.columns(), &mut distances[..COMPARED]);
        let least = F::of(COARSE) * F::of_usize(columns).sqrt();
        let (mut count, mut suited, mut uncovered) = (0, 0, 0);
        for number in 0..PROBES {
            let probe = sampled(points, number);
            if keys_to(probe, self.centers, exec)
                .zip(&self.radii[..count])
                .any(|(key, &radius)| key <= radius * radius)
            {
                continue;
            }
            distances_to(probe, points, (number + 1, F::ZERO), distances, exec);
            let gap = third_nearest(distances);
            if gap * scale >= least {
                suited += 1;
                continue;
            }
            distances.sort_unstable_by(F::total_cmp);
            let radius = (distances.windows(2).map(|pair| (pair[0] * F::of(SHELL), pair[1])))
                .find(|&(radius, next)| radius > gap && radius < next)
                .map_or(F::ZERO, |(radius, _)| radius);
            if count < self.radii.len()
                && radius > F::SMALLEST_SPREAD
                && gap * ball_of(count).longest::<F>(columns) >= least * radius
            {
                self.centers[count * columns..][..columns].copy_from_slice(probe);
                self.radii[count] = radius;
                count += 1;
            } else {
                uncovered += 1;
            }
        }
        if suited < FEW_PROBES || uncovered >= FEW_PROBES {
            self.radii.fill(F::ZERO);
        }
        self.radii[0] > F::ZERO
    }
}

/// The keys of `point` and each of the `centers`.
fn keys_to<F: Float>(point: &[F], centers: &[F], exec: Exec<'_>) -> impl Iterator<Item = F> {
    centers
        .chunks_exact(point.len())
        .map(move |center| dispatch!(exec, simd => squared_distance(simd, point, center)))
}

/// The codecs of all frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frames<'a, F> {
    rest: Codec<'a, F>,
    centers: &'a [F],
    radii: &'a [F],
}

/// Where a point lies among the frames.
pub(super) struct Location<F> {
    pub frame: usize,
    /// For each other frame, a key that is under those of the point and all its rows; otherwise infinity.
    pub floors: [F; MOST_LENSES + 1],
}

impl<'a, F: Float> Frames<'a, F> {
    /// The lenses with these `centers` and `radii`, beside a `codec` that was fitted to all the points.
    #[inline(always)]
    pub fn new(codec: Codec<'a, F>, centers: &'a [F], radii: &'a [F]) -> Self {
        let radii = &radii[..radii.iter().take_while(|&&radius| radius > F::ZERO).count()];
        Self { rest: if radii.is_empty() { codec } else { codec.shrunk_into(REST) }, centers, radii }
    }

    #[inline(always)]
    pub fn lenses(&self) -> usize {
        self.radii.len()
    }

    #[inline(always)]
    pub fn codec(&self, frame: usize) -> Codec<'a, F> {
        let Some(&radius) = self.radii.get(frame) else { return self.rest };
        let (ball, columns) = (ball_of(frame), self.rest.origin.len());
        let origin = &self.centers[frame * columns..][..columns];
        Codec { origin, scale: ball.longest::<F>(columns) / radius, period: F::ZERO, ball }
    }

    /// A point is in the first lens that holds it.
    #[inline(always)]
    pub fn locate(&self, point: &[F], exec: Exec<'_>) -> Location<F> {
        let mut location = Location { frame: self.lenses(), floors: [F::INFINITY; MOST_LENSES + 1] };
        if self.lenses() > 0 {
            self.measure(point, &mut location, exec);
        }
        location
    }

    #[inline(never)]
    fn measure(&self, point: &[F], location: &mut Location<F>, exec: Exec<'_>) {
        let slack = F::of(f64::from(1.0 - 4.0 * arithmetic_error::<F>(point.len())));
        // The rows of a frame lie inside its lens, and outside all before it.
        let mut depth = F::ZERO;
        for (lens, (key, &radius)) in keys_to(point, self.centers, exec).zip(self.radii).enumerate() {
            let (distance, is_inside) = (key.sqrt(), key <= radius * radius);
            let floor = depth.max(distance * slack - radius / slack);
            location.floors[lens] = floor * floor;
            location.frame = if is_inside { location.frame.min(lens) } else { location.frame };
            depth = depth.max(radius * slack - distance / slack);
        }
        location.floors[self.lenses()] = depth * depth;
        location.floors[location.frame] = F::INFINITY;
    }
}
