//! Adding up a vertex's edges by the group at their far ends.

use skerry_core::{layout, scratch::all_of};

layout! {
    pub(crate) struct Room(groups: usize) {
        /// All 0 between uses.
        weights: [f64; groups],
        met: [u32; all_of(&[groups, 1])],
    }
}

/// A weight for each group that has been met: a sparse accumulator (Gilbert, Moler and Schreiber, 1992).
pub(crate) struct Tally<'a> {
    room: Room<'a>,
    count: usize,
}

impl<'a> Tally<'a> {
    /// The empty tally in a worker's `words`, which were zeroed before their first use.
    #[inline(always)]
    pub fn new(words: &'a mut [u64], groups: usize) -> Self {
        Self { room: Room::carve(words, groups), count: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, group: u32, weight: f64) {
        let sum = &mut self.room.weights[group as usize];
        // Whether a group is new is hard to predict, so there is no branch on it.
        self.room.met[self.count] = group;
        self.count += usize::from((*sum == 0.0) & (weight > 0.0));
        *sum += weight;
    }

    #[inline(always)]
    pub fn weight(&self, group: u32) -> f64 {
        self.room.weights[group as usize]
    }

    /// Empties it, and shows `see` each group with its weight, in the order in which they were met.
    #[inline(always)]
    pub fn drain(&mut self, mut see: impl FnMut(u32, f64)) {
        for &group in &self.room.met[..core::mem::take(&mut self.count)] {
            see(group, core::mem::take(&mut self.room.weights[group as usize]));
        }
    }
}
