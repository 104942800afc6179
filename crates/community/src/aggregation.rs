//! Making a vertex of each part, with an edge for all those between two parts.

use skerry_core::{Exec, Float, Known};

use crate::{
    level::{Level, Store},
    refinement::{Refinement, group, tasks},
    tally::Tally,
};

/// Writes the level of so many parts to `next`. Each task has room for the edges of all its members, and packs its own.
#[inline(never)]
pub(crate) fn aggregate<F: Float>(
    (level, parts, count): (Level<'_, F>, &[u32], usize),
    next: Store<'_, F>,
    Refinement { members, starts, .. }: Refinement<'_>,
    (tallies, groups): (&mut [u64], usize),
    exec: Exec<'_, impl Known>,
) {
    group(parts.iter().copied().zip(0..), &mut starts[..count + 2], members);
    let (members, starts, mut first) = (&*members, &starts[..=count], 0);
    let members_of = |from: usize, to: usize| &members[starts[from] as usize..starts[to] as usize];
    let Store { mut masses, starts: mut firsts, mut ends, mut targets, mut weights } = next;
    let tasks = tasks(starts).map(|own| {
        let (room, len) = (
            members_of(own.start, own.end).iter().map(|&vertex| level.targets(vertex).len()).sum(),
            ..own.len(),
        );
        let vertices = (masses.split_off_mut(len), firsts.split_off_mut(len), ends.split_off_mut(len));
        first += room;
        (own, first - room, vertices, (targets.split_off_mut(..room), weights.split_off_mut(..room)))
    });
    exec.for_each_with(tallies, tasks, |(own, first, vertices, edges), words| {
        let ((Some(masses), Some(firsts), Some(ends)), (Some(targets), Some(weights))) = (vertices, edges)
        else {
            return;
        };
        let (mut tally, mut written) = (Tally::new(words, groups), 0);
        for (at, part) in own.enumerate() {
            (masses[at], firsts[at]) = (0.0, (first + written) as u32);
            for &vertex in members_of(part, part + 1) {
                masses[at] += level.masses[vertex as usize];
                level.edges(vertex).for_each(|(neighbor, weight)| tally.add(parts[neighbor], weight));
            }
            tally.drain(|other, weight| {
                (targets[written], weights[written]) = (other, F::of(weight));
                written += usize::from(other as usize != part);
            });
            ends[at] = (first + written) as u32;
        }
    });
}
