//! Whether the rows thin out between two groups that touch.
//!
//! The rows in a tube through both centres are counted along it. One cloud, however it is sliced, gives one hump:
//! a log-concave density, such as a Gaussian or a uniform one, stays so when it is cut to a tube and projected
//! (Prékopa, 1973). A valley between two humps is therefore a sign of two groups.

use alloc::vec::Vec;

use skerry_core::{Float, Rows};

use super::groups::{Group, LEAKY, Space};

/// The bins from one centre to the other. Half as many again lie beyond each.
const STEPS: usize = Border::BINS / 2;
/// The widths, in bins, of the stretches whose rows are compared.
const STRETCHES: [usize; 2] = [5, 8];
/// The share of the two groups' rows that the tube is wide enough for.
const TUBE: f64 = 0.9;
/// A shallower valley is no border, however many rows show it.
const SHALLOWEST: f64 = 0.3;
/// A valley this deep is all but empty.
const EMPTY: f64 = 0.9;
/// Groups with fewer links between them than this share of a middle's do not touch.
const TOUCHING: f64 = 0.1;

/// The least convincing border of a group: how the rows lie between its centre and another group's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Border {
    /// The group on the other side.
    pub toward: usize,
    /// The rows in equal steps along the line through both centres, which lie a quarter and three quarters along.
    pub counts: [u32; Self::BINS],
    /// The share by which the valley has fewer rows than the lower hump; 0 without a valley.
    pub thinning: f64,
    /// That difference in standard errors.
    pub evidence: f64,
    /// The links between nearest neighbours that cross it, as a share of those across the narrower group's middle.
    /// Across an empty strip between groups that lie side by side, those of stragglers do not count.
    pub leak: f64,
}

impl Border {
    /// The number of [`counts`](Self::counts).
    pub const BINS: usize = 40;

    /// Whether there is a valley that chance hardly ever digs in one cloud, and that the links confirm.
    pub fn is_clear(&self) -> bool {
        self.evidence >= 3.2 && self.leak < 1.0
    }

    /// Whether there is at least a valley that chance seldom digs.
    pub fn is_likely(&self) -> bool {
        self.evidence >= 2.3
    }

    fn between<F: Float>(
        rows: Rows<'_, F>,
        labels: &[i32],
        space: &Space,
        [own, toward]: [usize; 2],
    ) -> Self {
        // Slices need their surroundings counted too. Between groups that hardly touch, those only fill the valley.
        let leak = space.leak(own, toward);
        let ends = [own, toward].map(|group| (group as i32, &space.groups[group]));
        let counts = census(rows, labels, ends, leak >= LEAKY);
        // Bending alone puts a valley between two halves of a ring, but leaves the links between them.
        let is_bend = leak >= 1.0 && space.groups[own].thin && space.groups[toward].thin;
        let (evidence, thinning) = if is_bend { (0.0, 0.0) } else { valley(&counts) };
        let border = Self { toward, counts, thinning, evidence, leak };
        if border.is_clear() {
            border
        } else {
            Self::strip(rows, labels, space, [own, toward]).unwrap_or(border)
        }
    }

    /// An empty strip between long groups that lie side by side. The line through their centres crosses it at a
    /// slant, and the stragglers at their ends link across it, so it is judged straight across and without those links.
    fn strip<F: Float>(
        rows: Rows<'_, F>,
        labels: &[i32],
        space: &Space,
        [own, toward]: [usize; 2],
    ) -> Option<Self> {
        let leak = Some(space.close_leak(own, toward)).filter(|&leak| leak < LEAKY)?;
        let [from, to] = [own, toward].map(|group| &space.groups[group]);
        let [from, to] =
            if from.rows >= to.rows { [&from.level_with(to), to] } else { [from, &to.level_with(from)] };
        let counts = census(rows, labels, [(own as i32, from), (toward as i32, to)], true);
        let (evidence, thinning) = valley(&counts);
        Some(Self { toward, counts, thinning, evidence, leak })
            .filter(|strip| thinning >= EMPTY && strip.is_clear())
    }
}

/// Each group's weakest border with those that it touches and with the nearest. A group too small to judge has none.
pub(super) fn weakest<F: Float>(rows: Rows<'_, F>, labels: &[i32], space: &Space) -> Vec<Option<Border>> {
    let groups = &space.groups;
    let of = |own: usize| {
        let mut others: Vec<usize> = (0..groups.len())
            .filter(|&other| other != own && groups[own].is_judged() && groups[other].is_judged())
            .collect();
        others.sort_by(|&a, &b| groups[own].gap(&groups[a]).total_cmp(&groups[own].gap(&groups[b])));
        let near = others.iter().filter(|&&other| other == others[0] || space.leak(own, other) >= TOUCHING);
        near.map(|&other| Border::between(rows, labels, space, [own, other]))
            .min_by(|a, b| a.is_clear().cmp(&b.is_clear()).then(a.evidence.total_cmp(&b.evidence)))
    };
    (0..groups.len()).map(of).collect()
}

/// The rows in the tube through the centres of two groups, counted along it; those of others only `with_others`.
fn census<F: Float>(
    rows: Rows<'_, F>,
    labels: &[i32],
    ends: [(i32, &Group); 2],
    with_others: bool,
) -> [u32; Border::BINS] {
    let place = |(row, &label): (&[F], &i32)| {
        // A row is left out of its own centre, which in many columns it would pull towards itself.
        let pulls = ends.map(|(end, group)| f64::from(end == label) / (group.rows - 1) as f64);
        let (mut dot, mut span, mut reach) = (0.0, 0.0, 0.0);
        for (column, value) in row.iter().map(|value| value.as_f64()).enumerate() {
            let [from, to] = [0, 1].map(|end| {
                let center = ends[end].1.center[column];
                center - pulls[end] * (value - center)
            });
            dot += (value - from) * (to - from);
            span += (to - from) * (to - from);
            reach += (value - from) * (value - from);
        }
        // Rounding must not put a row that is on the line beside it.
        (dot / span, (reach - dot * dot / span - 1e-9 * reach).max(0.0))
    };
    let is_inside = |label: &i32| ends.iter().any(|(end, _)| end == label);
    let counted = || rows.iter().zip(labels).filter(|(_, label)| with_others || is_inside(label));
    let places: Vec<(f64, f64)> = counted().map(place).collect();
    let inside = places.iter().zip(counted()).filter(|(_, (_, label))| is_inside(label));
    let mut asides: Vec<f64> = inside.map(|(&(_, aside), _)| aside).collect();
    let rank = (TUBE * asides.len() as f64) as usize;
    let radius = *asides.select_nth_unstable_by(rank, f64::total_cmp).1;

    let mut counts = [0; Border::BINS];
    for (along, _) in places.iter().filter(|&&(along, aside)| aside <= radius && (-0.5..1.5).contains(&along))
    {
        counts[(((along + 0.5) * STEPS as f64) as usize).min(Border::BINS - 1)] += 1;
    }
    counts
}

/// The evidence for the most convincing valley between the centres, and its depth.
fn valley(counts: &[u32; Border::BINS]) -> (f64, f64) {
    let mut best = (0.0, 0.0);
    for width in STRETCHES {
        let stretches: Vec<u32> = counts.windows(width).map(|bins| bins.iter().sum()).collect();
        // The stretch around a point so many fifths of the way from the first centre to the second.
        let at = |fifths: isize| (STEPS / 2 - width / 2).saturating_add_signed(fifths * STEPS as isize / 5);
        let highest = |stretches: &[u32]| f64::from(stretches.iter().copied().max().unwrap_or(0));
        for middle in at(1)..=at(4) {
            let hump = highest(&stretches[at(-1)..middle]).min(highest(&stretches[middle..=at(6)]));
            let floor = f64::from(stretches[middle]);
            let (evidence, depth) = ((hump - floor) / Float::sqrt(hump + floor), 1.0 - floor / hump);
            if depth >= SHALLOWEST && evidence > best.0 {
                best = (evidence, depth);
            }
        }
    }
    best
}
