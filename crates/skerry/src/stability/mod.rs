//! Which groups on a t-SNE map are there to be believed.
//!
//! One map can invent an island, or tear a group in two. This check draws several, and compares each with the input.

mod borders;
mod groups;
mod links;

use alloc::vec::Vec;

pub use borders::Border;
use groups::Space;
use skerry_core::{Exec, Float, IntoRows, Result, Rows, check, seed_setters};
use skerry_tsne::{Init, Tsne, TsneFit};

/// Maps the rows at three perplexities from two random starts each, and judges given groups on every map.
///
/// A group is *apart*, on a map or in the input, if few of the links between nearest neighbours cross its border:
/// under a quarter of those that cross a cut through the middle of it or of the group beyond. A slice of one cloud
/// has about as many across its border as across its middle. A group is *together* if its own links join nine
/// tenths of it. Groups that touch may still have a valley at their [`Border`]. Rows with a negative label are in no group.
/// Links join distinct rows, so copies neither crowd out a row's neighbours nor pass for a gap.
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
    /// of them, though not below 5 where that fits.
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
        groups::count(rows, labels)?;
        for (asked, least) in
            self.perplexities.into_iter().zip([1.0, self.perplexities[0], self.perplexities[1]])
        {
            check::range("each perplexity in turn", asked, least, f64::MAX)?;
        }
        let distinct = links::distinct_rows(rows, |_| 0, exec)?.len();
        let most = ((distinct - 1) as f64 / 3.0).max(1.0);
        let shrink = (most / self.perplexities[2]).min(1.0);
        let mut maps = Vec::new();
        for seed in [self.seed, self.seed.wrapping_add(1)] {
            for asked in self.perplexities {
                let perplexity = (asked * shrink).max(asked.min(most).min(5.0));
                let tsne = Tsne::new().init(Init::Random).iterations(500);
                let fit = tsne.perplexity(perplexity).seed(seed).fit_with(rows, exec)?;
                maps.push(Trial { perplexity, seed, fit });
            }
        }
        let (input, spaces) = spaces(rows, &maps, labels, exec)?;
        Ok(StabilityFit {
            groups: GroupStability::of_each(rows, labels, &input, &spaces),
            size_distortion: median(
                spaces.iter().filter_map(|map| groups::distortion(&input.radii(), &map.radii())),
            ),
            gap_distortion: median(
                spaces.iter().filter_map(|map| groups::distortion(&input.gaps(), &map.gaps())),
            ),
            maps,
        })
    }
}

/// The weakest border of each group that `labels` number from 0, which takes no map. A group of fewer than ten rows
/// has none.
///
/// ```
/// use skerry::{Exec, Stream, stability::borders};
///
/// let mut noise = Stream::new(0);
/// let rows: Vec<[f64; 1]> = (0..160).map(|row| [f64::from(row % 2) * 5.5 + noise.normal::<f64>()]).collect();
/// let labels: Vec<i32> = rows.iter().map(|row| i32::from(row[0] > 2.75)).collect();
/// assert!(borders((&rows).into(), &labels, Exec::default())?[0].is_some_and(|border| border.is_clear()));
/// # Ok::<(), skerry::Error>(())
/// ```
///
/// # Errors
/// If there is not one label for each row, there are too many rows or groups, or a value is invalid.
pub fn borders<F: Float>(rows: Rows<'_, F>, labels: &[i32], exec: Exec<'_>) -> Result<Vec<Option<Border>>> {
    Ok(borders::weakest(rows, labels, &Space::new(rows, labels, false, exec)?))
}

/// The groups in the input, and on each map.
fn spaces<F: Float>(
    rows: Rows<'_, F>,
    maps: &[Trial<F>],
    labels: &[i32],
    exec: Exec<'_>,
) -> Result<(Space, Vec<Space>)> {
    let maps = maps.iter().map(|map| Space::new(map.fit.embedding(), labels, true, exec));
    Ok((Space::new(rows, labels, false, exec)?, maps.collect::<Result<_>>()?))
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
    /// Whether it is apart in the input.
    pub separate: bool,
    /// On how many maps it is apart.
    pub apart: usize,
    /// On how many maps it is together.
    pub together: usize,
    /// Its weakest border in the input.
    pub border: Option<Border>,
}

impl GroupStability {
    fn of_each<F: Float>(rows: Rows<'_, F>, labels: &[i32], input: &Space, maps: &[Space]) -> Vec<Self> {
        // Along one column or among a few rows, few links cross any cut, and chance leaves gaps that none cross.
        let is_chancy = |group: usize| rows.columns() == 1 || input.groups[group].rows < 2 * links::LINKS;
        let one = |(group, border): (usize, Option<Border>)| Self {
            rows: input.groups[group].rows,
            separate: input.groups[group].apart
                && (!is_chancy(group) || border.is_some_and(|own| own.is_clear())),
            border,
            apart: maps.iter().filter(|map| map.groups[group].apart).count(),
            together: maps.iter().filter(|map| map.groups[group].together).count(),
        };
        borders::weakest(rows, labels, input).into_iter().enumerate().map(one).collect()
    }

    /// All of this in one word.
    pub fn standing(&self) -> Standing {
        match self.border {
            _ if self.holds() => Standing::Holds,
            Some(border) if border.is_clear() => Standing::Distinct,
            Some(border) if border.is_likely() || self.separate => Standing::Faint,
            None if self.rows < links::LINKS => Standing::TooSmall,
            _ => Standing::Slice,
        }
    }

    /// Whether it is apart in the input, and on most maps. It need not be together: maps tear real, thin groups too.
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
    /// Judges other groups of the same `rows` on the same maps.
    ///
    /// # Errors
    /// If the rows are not as many as were mapped or are invalid, there is not one label for each, or there are too
    /// many groups.
    pub fn judge(&self, rows: Rows<'_, F>, labels: &[i32], exec: Exec<'_>) -> Result<Vec<GroupStability>> {
        let (input, maps) = spaces(rows, &self.maps, labels, exec)?;
        Ok(GroupStability::of_each(rows, labels, &input, &maps))
    }

    /// The maps: each perplexity for the first seed, then for the second.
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
