//! Distances from a closure, stored where memory allows.

use alloc::vec::Vec;
use core::fmt;

use crate::{Distances, Exec, Float, Input, Progress, Result, Shape, check, storage::zeroed};

/// The distances of so many items to all later ones are computed between two reports of progress.
const STEP_ITEMS: usize = 256;

/// The distances between items of any type, from a closure over their indices. A reference to it goes into `fit`.
///
/// If all n(n − 1)/2 distances fit in memory, the closure is called once for each pair, here, and never again.
/// Otherwise each fit calls it as often as it needs, as with [`Distances::from_fn`].
///
/// ```
/// use skerry_core::CachedDistances;
///
/// let words = ["skerry", "isle", "rock"];
/// let cached = CachedDistances::new(words.len(), |a, b| words[a].len().abs_diff(words[b].len()) as f32)?;
/// assert!(cached.distances().is_stored());
/// assert_eq!(cached.distances().between(2, 0), 2.0);
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[derive(Clone)]
pub struct CachedDistances<F, D> {
    len: usize,
    distance: D,
    condensed: Option<Vec<F>>,
}

impl<F: Float, D: Fn(usize, usize) -> F + Sync> CachedDistances<F, D> {
    /// The distances between `len` items, stored if they take at most 2 GiB: 32,768 items in `f32`. They are computed
    /// on every core if the `rayon` feature is on. [`Distances::from_fn`] says what `distance` must do.
    ///
    /// # Errors
    /// If there are no items, or more than [`Shape::MAX_ROWS`]. A bad distance is reported by the fit.
    pub fn new(len: usize, distance: D) -> Result<Self> {
        Self::new_with(len, distance, 1 << 31, Exec::default())
    }

    /// As [`new`](Self::new), in at most `most_bytes`, and as `exec` says.
    ///
    /// # Errors
    /// Those of [`new`](Self::new), and [`Error::Cancelled`](crate::Error::Cancelled) if the observer asks to stop.
    pub fn new_with(len: usize, distance: D, most_bytes: usize, exec: Exec<'_>) -> Result<Self> {
        check::rows(len, 1)?;
        check::limit("items", len, Shape::MAX_ROWS)?;
        let pairs = len.checked_mul(len - 1).map(|twice| twice / 2);
        let pairs = pairs.filter(|&pairs| pairs <= most_bytes / size_of::<F>());
        let mut condensed = pairs.and_then(|pairs| zeroed(pairs).ok());
        if let Some(mut rest) = condensed.as_deref_mut() {
            for first in (0..len).step_by(STEP_ITEMS) {
                let end = len.min(first + STEP_ITEMS);
                let tasks =
                    (first..end).filter_map(|item| Some((item, rest.split_off_mut(..len - item - 1)?)));
                exec.for_each(tasks, |(item, to_later)| {
                    (item + 1..).zip(to_later).for_each(|(later, value)| *value = distance(item, later));
                });
                exec.report(Progress::new("distances", end, len))?;
            }
        }
        Ok(Self { len, distance, condensed })
    }

    /// The same distances, borrowed.
    pub fn distances(&self) -> Distances<'_, F> {
        let stored = self.condensed.as_deref().and_then(|values| Distances::condensed(values).ok());
        stored.unwrap_or(Distances::from_fn(self.len, &self.distance))
    }
}

impl<'a, F: Float, D: Fn(usize, usize) -> F + Sync> From<&'a CachedDistances<F, D>> for Input<'a, F> {
    fn from(cached: &'a CachedDistances<F, D>) -> Self {
        cached.distances().into()
    }
}

impl<F, D> fmt::Debug for CachedDistances<F, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_stored = self.condensed.is_some();
        f.debug_struct("CachedDistances").field("len", &self.len).field("is_stored", &is_stored).finish()
    }
}
