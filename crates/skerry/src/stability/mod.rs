//! Which groups are there to be believed.
//!
//! [`borders`] tests whether the rows thin out between groups. One map can invent an island, or tear a group in two,
//! so [`Stability`] also draws several, and compares each with the input.

mod borders;
mod contact;
mod convex;
pub(crate) mod copies;
mod islands;
mod partition;
mod terrain;
mod tube;
mod valley;

use alloc::{vec, vec::Vec};

pub use borders::{Border, borders};
pub(crate) use partition::Partition;
use skerry_core::{Exec, Float, IntoRows, Result, Rows, check, seed_setters};
use skerry_tsne::{Init, Tsne, TsneFit};
pub(crate) use terrain::Terrain;

/// The fewest rows of a group that can be judged.
pub(crate) const FEWEST: usize = 10;
const MOST_GROUPS: usize = 1024;
/// A valley that is this much less dense than the groups is a gap.
const GAP: f64 = 0.9;

/// Maps the rows at three perplexities from two random starts each, and judges given groups on every map.
///
/// A group is *separate* in the input if its weakest [`Border`] is clear, and all but empty. On a map, it is *apart* if
/// at most one in twenty of the links to its rows' nearest neighbours leaves it, and *together* if the others join nine
/// tenths of it. Rows with a negative label are in no group. Copies of a row do not pass for a dense place.
///
/// It allocates, and costs six maps, so give it a sample of a thousand rows or two.
///
/// ```
/// use skerry::{Stream, stability::Stability};
///
/// let mut noise = Stream::new(0);
/// let labels: Vec<i32> = (0..80).map(|row| row % 2).collect();
/// let rows: Vec<[f32; 2]> = labels.iter().map(|&label| [20.0 * label as f32 + noise.unit::<f32>(), noise.unit()]).collect();
/// let fit = Stability::new().fit(&rows, &labels)?;
/// assert!(fit.groups().iter().all(|group| group.holds()));
/// # Ok::<(), skerry::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Stability {
    perplexities: [f64; 3],
    seed: u64,
}

impl Default for Stability {
    fn default() -> Self {
        Self::new()
    }
}

impl Stability {
    /// How many maps are drawn.
    pub const MAPS: usize = 6;
    /// The most rows that are judged, which keeps the tallies to some tens of megabytes.
    pub const MAX_ROWS: usize = 100_000;

    /// The defaults.
    pub const fn new() -> Self {
        Self { perplexities: [10.0, 30.0, 100.0], seed: 0 }
    }

    /// The perplexities, ascending; 10, 30 and 100 by default. For few distinct rows, they shrink until the last is a third
    /// of them, and the first stays at 5 where that fits.
    pub const fn perplexities(self, perplexities: [f64; 3]) -> Self {
        Self { perplexities, ..self }
    }

    seed_setters!();

    /// Judges the groups that `labels` number from 0, on every core if the `rayon` feature is on.
    ///
    /// # Errors
    /// Those of [`fit_with`](Self::fit_with).
    pub fn fit<'a, F: Float>(&self, rows: impl IntoRows<'a, F>, labels: &[i32]) -> Result<StabilityFit<F>> {
        self.fit_with(rows, labels, Exec::default())
    }

    /// Judges them as `exec` says.
    ///
    /// # Errors
    /// If there are fewer than four rows, too many rows or groups, or not one label for each row; if a value or a
    /// perplexity is invalid; or if the observer cancels.
    pub fn fit_with<'a, F: Float>(
        &self,
        rows: impl IntoRows<'a, F>,
        labels: &[i32],
        exec: Exec<'a>,
    ) -> Result<StabilityFit<F>> {
        let rows = rows.into();
        check::rows(rows.len(), 4)?;
        let members = members(rows, labels, exec)?;
        let maps = self.draw(rows, exec)?;
        StabilityFit::new(rows, maps, &members, borders(rows, labels, exec)?, exec)
    }

    /// The six maps, each from a start of its own.
    pub(crate) fn draw<F: Float>(&self, rows: Rows<'_, F>, exec: Exec<'_>) -> Result<Vec<Trial<F>>> {
        let [low, middle, high] = self.perplexities;
        for (asked, least) in self.perplexities.into_iter().zip([1.0, low, middle]) {
            check::range("each perplexity in turn", asked, least, f64::MAX)?;
        }
        let most = ((copies::sets(rows, &Vec::from_iter(0..rows.len())).len() - 1) as f64 / 3.0).max(1.0);
        let shrink = (most / high).min(1.0);
        let first = (low * shrink).max(low.min(most / 2.0).clamp(1.0, 5.0));
        let last = (high * shrink).max(first);
        let perplexities = [first, (middle * shrink).max(Float::sqrt(first * last).min(middle)), last];
        let trial = |at: usize| {
            let (perplexity, seed) = (perplexities[at % 3], self.seed.wrapping_add(at as u64));
            let tsne = Tsne::new().init(Init::Random).iterations(500).perplexity(perplexity).seed(seed);
            Ok(Trial { perplexity, seed, fit: tsne.fit_with(rows, exec)? })
        };
        (0..Self::MAPS).map(trial).collect()
    }
}

/// The rows of each group, if these rows and labels can be judged.
pub(crate) fn members<F: Float>(
    rows: Rows<'_, F>,
    labels: &[i32],
    exec: Exec<'_>,
) -> Result<Vec<Vec<usize>>> {
    check::length("labels", labels.len(), rows.len())?;
    check::rows(rows.len(), 2)?;
    check::limit("rows", rows.len(), Stability::MAX_ROWS)?;
    check::limit("groups", count(labels), MOST_GROUPS)?;
    rows.check(exec.alone()).map(|()| grouped(labels))
}

/// The number of groups that `labels` number from 0.
pub(crate) fn count(labels: &[i32]) -> usize {
    labels.iter().filter_map(|&label| usize::try_from(label).ok()).max().map_or(0, |last| last + 1)
}

/// The rows of each of those.
fn grouped(labels: &[i32]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); count(labels)];
    (0..labels.len()).filter(|&row| labels[row] >= 0).for_each(|row| members[labels[row] as usize].push(row));
    members
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// One of the maps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial<F> {
    /// Its perplexity.
    pub perplexity: f64,
    /// Its seed.
    pub seed: u64,
    /// The map.
    pub fit: TsneFit<F>,
}

/// How far a group can be believed, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It has fewer than ten rows.
    TooSmall,
    /// Nothing parts it from some neighbour: it is a piece of a larger cloud.
    Slice,
    /// The rows thin out around it, but not clearly enough to count.
    Faint,
    /// It touches others, with a clear valley at every border.
    Distinct,
    /// A gap parts it from the others, in the input and on most maps.
    Holds,
}

/// How one group fared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GroupStability {
    /// Its rows. A group of fewer than ten is too small to judge, and is never apart.
    pub rows: usize,
    /// Whether a gap parts it from the others in the input.
    pub separate: bool,
    /// On how many maps it is apart.
    pub apart: usize,
    /// On how many maps it is together.
    pub together: usize,
    /// Its weakest border in the input.
    pub border: Option<Border>,
}

impl GroupStability {
    /// A group of so many `rows`, before any map is drawn.
    pub(crate) fn new(rows: usize, border: Option<Border>) -> Self {
        let separate = border.is_some_and(|border| border.is_clear() && border.thinning >= GAP);
        Self { rows, separate, border, ..Self::default() }
    }

    /// All of this in one word.
    pub fn standing(&self) -> Standing {
        match self.border {
            _ if self.holds() => Standing::Holds,
            Some(border) if border.is_clear() => Standing::Distinct,
            Some(border) if border.is_likely() => Standing::Faint,
            None if self.rows < FEWEST => Standing::TooSmall,
            _ => Standing::Slice,
        }
    }

    /// Whether it is separate in the input, and apart on most maps. It need not be together: maps tear real, thin groups too.
    pub fn holds(&self) -> bool {
        self.separate && 2 * self.apart > Stability::MAPS
    }
}

/// The result of [`Stability`].
#[derive(Clone, Debug)]
pub struct StabilityFit<F> {
    maps: Vec<Trial<F>>,
    groups: Vec<GroupStability>,
    size_distortion: Option<f64>,
    gap_distortion: Option<f64>,
}

impl<F: Float> StabilityFit<F> {
    /// Judges on the `maps` of the `rows` the groups that have these `members` and `borders`.
    pub(crate) fn new(
        rows: Rows<'_, F>,
        maps: Vec<Trial<F>>,
        members: &[Vec<usize>],
        borders: Vec<Option<Border>>,
        exec: Exec<'_>,
    ) -> Result<Self> {
        let mut groups = Vec::from_iter(
            members.iter().zip(borders).map(|(rows, border)| GroupStability::new(rows.len(), border)),
        );
        for map in &maps {
            for (group, [apart, together]) in
                groups.iter_mut().zip(islands::shapes(map.fit.embedding(), members, exec)?)
            {
                group.apart += usize::from(apart);
                group.together += usize::from(together);
            }
        }
        let real = islands::lengths(rows, members);
        let drawn = Vec::from_iter(maps.iter().map(|map| islands::lengths(map.fit.embedding(), members)));
        let [size_distortion, gap_distortion] = [0, 1].map(|kind| {
            median(drawn.iter().filter_map(|drawn| islands::distortion(&real[kind], &drawn[kind])))
        });
        Ok(Self { maps, groups, size_distortion, gap_distortion })
    }

    /// Judges other groups of the same `rows` on the same maps.
    ///
    /// # Errors
    /// If the rows are not as many as were mapped or are invalid, there is not one label for each, or there are too
    /// many groups.
    pub fn judge(&self, rows: Rows<'_, F>, labels: &[i32], exec: Exec<'_>) -> Result<Vec<GroupStability>> {
        check::length("rows", rows.len(), self.maps[0].fit.embedding().len())?;
        let members = members(rows, labels, exec)?;
        Ok(Self::new(rows, self.maps.clone(), &members, borders(rows, labels, exec)?, exec)?.groups)
    }

    /// The maps: each perplexity once, and then again.
    pub fn maps(&self) -> &[Trial<F>] {
        &self.maps
    }

    /// Each group, by its label.
    pub fn groups(&self) -> &[GroupStability] {
        &self.groups
    }

    /// How many times more the median map magnifies one group's radius than another's. At 1, island sizes follow
    /// the real ones. It needs two groups.
    pub fn size_distortion(&self) -> Option<f64> {
        self.size_distortion
    }

    /// The same for the distances between the groups' centres. It needs three groups.
    pub fn gap_distortion(&self) -> Option<f64> {
        self.gap_distortion
    }
}
