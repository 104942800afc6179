//! Clusters between the steep parts of a reachability plot: section 4.3 of the paper, with the corrections
//! that scikit-learn makes to it.

use core::ops::{Range, RangeInclusive};

use skerry_core::{Float, layout};
use skerry_neighbors::__private::Rounding;

/// A step up by this factor leaves a cluster behind, whatever comes after.
const LEAP: f64 = 2.0;

layout! {
    pub(super) struct Work<F>(rows: usize) {
        /// The reachability at each place, and infinity after the last.
        heights: [F; rows.saturating_add(1)],
        /// The [`Rounding`] at each place.
        roundings: [F; rows],
        /// The place of each place's predecessor, if it has one.
        sources: [u32; rows],
        /// The first and last place of each fall that may still start a cluster, and the greatest height since.
        falls: [[u32; 2]; rows],
        peaks: [F; rows],
    }
}

/// What makes a cluster.
#[derive(Clone, Copy)]
pub(super) struct Valleys<F> {
    /// 1 − ξ: a step is steep if its lower end is at most this share of its upper end.
    pub share: F,
    /// The most places in a row that a fall or a rise may go without a steep step.
    pub patience: usize,
    pub min_cluster_size: usize,
    pub predecessor_correction: bool,
}

/// Compares the heights around one place, where those that differ only by rounding are equal.
#[derive(Clone, Copy)]
struct Tolerance<F> {
    rounding: Rounding<F>,
    share: F,
}

impl<F: Float> Tolerance<F> {
    fn is_above(self, height: F, other: F) -> bool {
        self.rounding.exceeds(height, other)
    }

    /// Equal heights are never steep, even where their share rounds back to them. Otherwise falls would stay open,
    /// and the clusters could outnumber the rows.
    fn is_steeply_above(self, height: F, other: F) -> bool {
        self.is_above(height, other) && !self.is_above(other, height * self.share)
    }
}

impl<F: Float> Valleys<F> {
    /// Calls `visit` with the places of each cluster, those inside another before it.
    pub fn find(&self, work: Work<'_, F>, visit: &mut dyn FnMut(RangeInclusive<usize>)) {
        let (Work { heights, roundings, sources, falls, peaks }, mut open) = (work, 0);
        let tolerance = |place: usize| Tolerance { rounding: Rounding(roundings[place]), share: self.share };
        let falls_at = |place: usize| tolerance(place).is_above(heights[place], heights[place + 1]);
        let rises_at = |place: usize| tolerance(place).is_above(heights[place + 1], heights[place]);
        let falls_steeply =
            |place: usize| tolerance(place).is_steeply_above(heights[place], heights[place + 1]);
        let rises_steeply =
            |place: usize| tolerance(place).is_steeply_above(heights[place + 1], heights[place]);
        let leaps =
            |place: usize| tolerance(place).is_above(heights[place + 1], heights[place] * F::of(LEAP));
        let (mut place, mut peak) = (0, F::ZERO);
        while place < sources.len() {
            peak = peak.max(heights[place]);
            if !falls_steeply(place) && !rises_steeply(place) {
                place += 1;
                continue;
            }
            // A fall is over once the plot has come back near its top. Tops descend along the stack.
            while open > 0 && !tolerance(place).is_steeply_above(heights[falls[open - 1][0] as usize], peak) {
                (open, peak) = (open - 1, peak.max(peaks[open - 1]));
            }
            if open > 0 {
                peaks[open - 1] = peaks[open - 1].max(peak);
            }

            let mut end;
            if falls_steeply(place) {
                end = self.last_steep(place..sources.len(), falls_steeply, rises_at);
                (falls[open], peaks[open]) = ([place as u32, end as u32], F::ZERO);
                open += 1;
            } else {
                end = self.last_steep(place..sources.len(), rises_steeply, falls_at);
                // The wall after the last place is made up, so it is a rise of its own. Nor does it tell how high
                // the real rise before it may go, which therefore ends at its first leap.
                if place < end && end + 1 == sources.len() {
                    let steep = (place..end).filter(|&step| rises_steeply(step));
                    end = steep.clone().find(|&step| leaps(step)).or(steep.max()).unwrap_or(place);
                }
                // A fall's peak also holds for those beneath it on the stack.
                let mut between = F::ZERO;
                for (&[first, last], &peak) in falls[..open].iter().zip(&peaks[..open]).rev() {
                    between = between.max(peak);
                    if !tolerance(end).is_steeply_above(heights[end + 1], between) {
                        break;
                    }
                    let fall = first as usize..=last as usize;
                    let valley = self.trim(tolerance(end), heights, sources, fall, place..=end);
                    valley.into_iter().for_each(&mut *visit);
                }
            }
            (place, peak) = (end + 1, F::ZERO);
        }
    }

    /// The last steep place of the fall or rise that starts `places`.
    fn last_steep(
        &self,
        places: Range<usize>,
        is_steep: impl Fn(usize) -> bool,
        turns_back: impl Fn(usize) -> bool,
    ) -> usize {
        let mut last = places.start;
        for place in places {
            if is_steep(place) {
                last = place;
            } else if turns_back(place) || place - last > self.patience {
                break;
            }
        }
        last
    }

    /// The cluster between a `fall` and a `rise`, cut level on both sides, if there is one.
    fn trim(
        &self,
        tolerance: Tolerance<F>,
        heights: &[F],
        sources: &[u32],
        fall: RangeInclusive<usize>,
        rise: RangeInclusive<usize>,
    ) -> Option<RangeInclusive<usize>> {
        let (mut first, mut last) = (*fall.start(), *rise.end());
        let (left, right) = (heights[first], heights[last + 1]);
        if tolerance.is_steeply_above(left, right) {
            first +=
                heights[first + 1..=*fall.end()].partition_point(|&height| tolerance.is_above(height, right));
        } else if tolerance.is_steeply_above(right, left) {
            let within =
                heights[*rise.start()..last].partition_point(|&height| !tolerance.is_above(height, left));
            last = rise.start() + within;
        }
        // A row that is farther from the cluster than the cluster is from the rows before it is no part of it.
        if last > *rise.start() && tolerance.is_steeply_above(heights[last], left) {
            last -= 1;
        }
        // A row that was reached from outside the cluster is no part of it (Schubert and Gertz, 2018).
        let is_stray = |last: usize| {
            !tolerance.is_above(heights[first], heights[last])
                && !(first..last).contains(&(sources[last] as usize))
        };
        while self.predecessor_correction && last >= *rise.start() && is_stray(last) {
            last -= 1;
        }
        (last >= *rise.start() && last + 1 - first >= self.min_cluster_size).then_some(first..=last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subnormal_heights_give_no_more_clusters_than_rows() {
        let mut heights: [f32; 101] = core::array::from_fn(|place| f32::from_bits(2 - place as u32 % 2));
        let (mut sources, mut falls, mut peaks, mut count) = ([0; 100], [[0; 2]; 100], [0.0; 100], 0);
        let work = Work {
            heights: &mut heights,
            roundings: &mut [0.0; 100],
            sources: &mut sources,
            falls: &mut falls,
            peaks: &mut peaks,
        };
        let valleys =
            Valleys { share: 0.95, patience: 2, min_cluster_size: 2, predecessor_correction: false };
        valleys.find(work, &mut |_| count += 1);
        assert_eq!(count, 50);
    }
}
