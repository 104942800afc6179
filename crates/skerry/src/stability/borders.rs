//! The test of separation, for given groups.

use alloc::vec::Vec;

use skerry_core::{Exec, Float, Result, Rows};

use super::{Partition, Terrain, copies, members};

/// The least convincing border of a group.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Border {
    /// The group on the other side.
    pub toward: usize,
    /// The rows in equal steps along the line through both centres, which lie a quarter and three quarters along.
    /// They show the valley between compact groups, but not that between bent ones.
    pub counts: [u32; Self::BINS],
    /// The share by which the valley is less dense than the lower hump; 0 without a valley.
    pub thinning: f64,
    /// That difference in standard errors, after allowing for the search for the valley.
    pub evidence: f64,
    /// The evidence that is clear among the groups that it was judged with.
    pub needed: f64,
}

impl Border {
    /// The number of [`counts`](Self::counts).
    pub const BINS: usize = 40;
    /// The evidence that under 2% of tables without groups have anywhere, however they are split.
    pub const CLEAR: f64 = 4.8;
    /// The evidence that chance seldom gives a border that was drawn in advance.
    pub const LIKELY: f64 = 3.5;

    /// What each of so many `groups` needs to match the `evidence` for two. Chance gives many borders at once less often
    /// than one, so the error that is allowed grows with their number, as in the procedure of Benjamini and Hochberg (1995).
    pub(super) fn bar(evidence: f64, groups: usize) -> f64 {
        let square = evidence * evidence - 2.0 * Float::ln(groups.max(2) as f64 - 1.0);
        Float::sqrt(square.max(Self::LIKELY * Self::LIKELY))
    }

    /// Whether it has the evidence that is [`needed`](Self::needed): [`CLEAR`](Self::CLEAR), or less among many clear borders.
    pub fn is_clear(&self) -> bool {
        self.evidence >= self.needed
    }

    /// Whether it is at least [`LIKELY`](Self::LIKELY).
    pub fn is_likely(&self) -> bool {
        self.evidence >= Self::LIKELY
    }
}

/// The weakest border of each group that `labels` number from 0, which takes no map. A group of fewer than ten rows
/// has none.
///
/// The test asks whether a window between two groups holds fewer rows than one within each. The windows are slices of
/// a tube through both centres, balls on the densest way across, and strips along a gap, so groups may have any shape.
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
    let count = members(rows, labels, exec)?.len();
    let kept = copies::independent(rows, &Vec::from_iter(0..rows.len()));
    let terrain = Terrain::new(Rows::packed(&copies::gather(rows, &kept), rows.columns()), exec)?;
    Ok(Partition::new(&terrain, &Vec::from_iter(kept.iter().map(|&row| labels[row]))).borders(count))
}
