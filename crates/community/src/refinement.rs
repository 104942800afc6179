//! Splitting each community into *parts*. Every vertex starts alone. In random order, each that is still alone joins the
//! part in which it gains the most, if both are well connected to the rest of their community. So parts are connected.
//!
//! Vertices are put in *places*, community after community, so that a task has a run of places to itself.

use core::ops::Range;

use skerry_core::{Exec, Float, Known, Stream, layout, scratch::all_of};

use crate::{level::Level, tally::Tally};

/// The places that are worth a task.
const TASK_PLACES: usize = 512;

layout! {
    pub(crate) struct Refinement(vertices: usize) {
        /// The vertex at each place, and the place of each vertex.
        members: [u32; vertices],
        places: [u32; vertices],
        /// Where each community starts, and the last ends.
        starts: [u32; all_of(&[vertices, 2])],
        /// Each place's part, named by the place that it grew from.
        parts: [u32; vertices],
        /// Each part's mass, and the weight of its edges to the rest of its community.
        sums: [[f64; 2]; vertices],
        has_grown: [u8; vertices],
    }
}

/// Puts the `items` in the order of their groups, and leaves in `starts` where each group starts and the last ends.
pub(crate) fn group(items: impl Iterator<Item = (u32, u32)> + Clone, starts: &mut [u32], sorted: &mut [u32]) {
    starts.fill(0);
    items.clone().for_each(|(group, _)| starts[group as usize + 2] += 1);
    (1..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
    for (group, item) in items {
        let next = &mut starts[group as usize + 1];
        sorted[*next as usize] = item;
        *next += 1;
    }
}

/// Runs of the groups with these `starts`, each with enough places for a task.
pub(crate) fn tasks(starts: &[u32]) -> impl Iterator<Item = Range<usize>> + Send {
    let (groups, mut first) = (starts.len() - 1, 0);
    core::iter::from_fn(move || {
        let limit = starts[first] as usize + TASK_PLACES;
        let end = groups.min(first + starts[first..].partition_point(|&start| (start as usize) < limit));
        (first < groups).then(|| core::mem::replace(&mut first, end)..end)
    })
}

impl Refinement<'_> {
    /// Refines the `communities`, which are numbered under `count`. They become those of the parts, and `parts` gets
    /// each vertex's. Returns the number of parts.
    #[inline(never)]
    pub fn refine<F: Float>(
        self,
        (level, communities, count): (Level<'_, F>, &mut [u32], usize),
        (parts, stream): (&mut [u32], Stream),
        (tallies, groups): (&mut [u64], usize),
        exec: Exec<'_, impl Known>,
    ) -> usize {
        let Self { members, places, starts, parts: origins, mut sums, mut has_grown } = self;
        group(communities.iter().copied().zip(0..), &mut starts[..count + 2], members);
        (0..).zip(&*members).for_each(|(place, &vertex)| places[vertex as usize] = place);

        let (starts, places, mut rest, mut orders) =
            (&starts[..=count], &*places, &mut *origins, &mut *parts);
        let tasks = tasks(starts).map(|communities| {
            let len = ..(starts[communities.end] - starts[communities.start]) as usize;
            let own = (
                rest.split_off_mut(len),
                orders.split_off_mut(len),
                sums.split_off_mut(len),
                has_grown.split_off_mut(len),
            );
            (communities, own)
        });
        exec.for_each_with(tallies, tasks, |(communities, own), words| {
            let (Some(parts), Some(order), Some(sums), Some(has_grown)) = own else { return };
            let (mut tally, base) = (Tally::new(words, groups), starts[communities.start] as usize);
            for number in communities {
                let (first, end) = (starts[number] as usize, starts[number + 1] as usize);
                let own = first - base..end - base;
                let (parts, sums, has_grown) =
                    (&mut parts[own.clone()], &mut sums[own.clone()], &mut has_grown[own.clone()]);
                let mut community =
                    Community { level, members: &members[first..end], places, first, parts, sums, has_grown };
                community.refine(&mut order[own], stream.keyed(number as u64), &mut tally);
            }
        });

        // Parts are numbered in the order of their places.
        let mut numbered = 0;
        for (community, span) in (0..).zip(starts.windows(2)) {
            let span = span[0] as usize..span[1] as usize;
            for place in span.clone().filter(|&place| origins[place] as usize == place - span.start) {
                (parts[members[place] as usize], communities[numbered]) = (numbered as u32, community);
                numbered += 1;
            }
            for place in span.clone() {
                parts[members[place] as usize] =
                    parts[members[span.start + origins[place] as usize] as usize];
            }
        }
        numbered
    }
}

/// One community. Its own places count from 0.
struct Community<'a, F> {
    level: Level<'a, F>,
    members: &'a [u32],
    places: &'a [u32],
    first: usize,
    parts: &'a mut [u32],
    sums: &'a mut [[f64; 2]],
    has_grown: &'a mut [u8],
}

impl<'a, F: Float> Community<'a, F> {
    /// The edges from the member at a `place`, each with the place at its end, which is out of range if that is outside.
    #[inline(always)]
    fn edges(&self, place: usize) -> impl Iterator<Item = (usize, f64)> + use<'a, F> {
        let (places, first) = (self.places, self.first);
        self.level
            .edges(self.members[place])
            .map(move |(neighbor, weight)| ((places[neighbor] as usize).wrapping_sub(first), weight))
    }

    fn refine(&mut self, order: &mut [u32], mut stream: Stream, tally: &mut Tally<'_>) {
        let (level, size, mut total) = (self.level, self.members.len(), 0.0);
        for (place, turn) in order[..size].iter_mut().enumerate() {
            let inside =
                self.edges(place).map(|(other, weight)| if other < size { weight } else { 0.0 }).sum();
            self.sums[place] = [level.masses[self.members[place] as usize], inside];
            (self.parts[place], *turn, self.has_grown[place]) = (place as u32, place as u32, 0);
            total += self.sums[place][0];
        }
        let is_well_connected = |[mass, inside]: [f64; 2]| level.gain(inside, mass, total - mass) >= 0.0;
        stream.shuffle(order);
        for place in order.iter().map(|&place| place as usize) {
            if self.has_grown[place] != 0 || !is_well_connected(self.sums[place]) {
                continue;
            }
            for (other, weight) in self.edges(place) {
                if let Some(&part) = self.parts.get(other) {
                    tally.add(part, weight);
                }
            }
            let ([mass, inside], mut best) = (self.sums[place], (0.0, place, 0.0));
            tally.drain(|part, weight| {
                let sums = self.sums[part as usize];
                let gain = level.gain(weight, mass, sums[0]);
                best = core::hint::select_unpredictable(
                    (gain > best.0) & is_well_connected(sums),
                    (gain, part as usize, weight),
                    best,
                );
            });
            let (_, part, weight) = best;
            if part != place {
                let [part_mass, part_inside] = self.sums[part];
                self.sums[part] = [part_mass + mass, part_inside + inside - 2.0 * weight];
                (self.parts[place], self.has_grown[part]) = (part as u32, 1);
            }
        }
    }
}
