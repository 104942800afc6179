//! A new item, known by its distances to the fitted ones.

use crate::{Float, Result, check};

/// The checked distances from a new item to each fitted one.
#[derive(Clone, Copy, Debug)]
pub struct NewItem<'a, F>(&'a [F]);

impl<'a, F: Float> NewItem<'a, F> {
    /// Checks that there is a valid distance to each of so many `fitted` items.
    pub fn new(distances: &'a [F], fitted: usize) -> Result<Self> {
        check::length("distances", distances.len(), fitted)?;
        (0..)
            .zip(distances)
            .try_for_each(|(item, &distance)| check::distance(distance, 0, item).map(drop))?;
        Ok(Self(distances))
    }

    /// The `candidates` with their distances, nearest first, and the earlier of two at the same distance first: the
    /// order of an index's answers. Each takes a pass over the candidates, so that no memory is needed.
    pub fn nearest_first(
        self,
        candidates: impl Iterator<Item = usize> + Clone,
    ) -> impl Iterator<Item = (usize, F)> + Clone {
        let mut last = None;
        core::iter::from_fn(move || {
            let later = candidates.clone().map(|item| (self.0[item], item)).filter(|&pair| Some(pair) > last);
            let (distance, item) = later.reduce(|least, pair| if pair < least { pair } else { least })?;
            last = Some((distance, item));
            Some((item, distance))
        })
    }
}
