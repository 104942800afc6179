//! How two labellings of the same rows agree.

mod matching;

use skerry_core::{Float, Owned, Result, Storage, check, layout, scratch::min};

layout! {
    struct Counts / CountsRef(first: usize, second: usize) {
        cells: [u32; first, second],
        first_totals: [u32; first],
        second_totals: [u32; second],
    }
}

/// How many rows have each pair of labels, and the scores that follow from that.
///
/// Noise counts as one more cluster, as in scikit-learn, so that calling everything noise earns nothing.
///
/// ```
/// use skerry_quality::Contingency;
///
/// let table = Contingency::new(&[0, 0, 1, 1], &[1, 1, 0, 2])?;
/// assert_eq!(table.count(0, 1), 2);
/// assert!((table.adjusted_rand() - 4.0 / 7.0).abs() < 1e-12);
/// assert!((table.normalized_mutual_information() - 0.8).abs() < 1e-12);
/// assert_eq!(table.accuracy()?, 0.75);
/// # Ok::<(), skerry_quality::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Contingency<S = Owned> {
    /// The classes of each labelling: noise, then its clusters.
    classes: [usize; 2],
    rows: usize,
    storage: S,
}

/// A label's place among the classes.
fn class(label: i32) -> usize {
    usize::try_from(label).map_or(0, |cluster| cluster + 1)
}

fn classes(labels: &[i32]) -> usize {
    labels.iter().copied().max().map_or(0, class) + 1
}

impl Contingency {
    /// The words that hold the table of two labellings with at most so many clusters each.
    pub const fn len(first: usize, second: usize) -> usize {
        Counts::len(first.saturating_add(1), second.saturating_add(1))
    }

    /// The words of scratch that [`accuracy_in`](Self::accuracy_in) needs for them.
    pub const fn scratch_len(first: usize, second: usize) -> usize {
        let (few, many) = (min(first, second), first.saturating_add(second) - min(first, second));
        matching::Work::len(few.saturating_add(1), many.saturating_add(1))
    }

    /// Counts in a buffer of its own. Clusters are numbered from 0, and negative labels are noise.
    ///
    /// # Errors
    /// Those of [`new_in`](Self::new_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn new(first: &[i32], second: &[i32]) -> Result<Self> {
        Self::new_in(first, second, Owned::new(Counts::len(classes(first), classes(second)))?)
    }
}

impl<S: Storage> Contingency<S> {
    /// Counts in `storage`, which needs [`len`](Contingency::len) words.
    ///
    /// # Errors
    /// If the labellings are empty or differ in length, or `storage` is too short.
    pub fn new_in(first: &[i32], second: &[i32], mut storage: S) -> Result<Self> {
        check::length("labels", second.len(), first.len())?;
        check::rows(first.len(), 1)?;
        check::limit("rows", first.len(), skerry_core::Shape::MAX_ROWS)?;
        let [height, width] = [first, second].map(classes);
        check::buffer("result", storage.as_ref().len(), Counts::len(height, width))?;
        storage.as_mut()[..Counts::len(height, width)].fill(0);
        let counts = Counts::carve(storage.as_mut(), height, width);
        for (&a, &b) in first.iter().zip(second) {
            counts.cells[class(a) * width + class(b)] += 1;
            counts.first_totals[class(a)] += 1;
            counts.second_totals[class(b)] += 1;
        }
        Ok(Self { classes: [height, width], rows: first.len(), storage })
    }
}

impl<S: AsRef<[u64]>> Contingency<S> {
    /// The rows that have these two labels.
    pub fn count(&self, first: i32, second: i32) -> usize {
        let (a, b, [height, width]) = (class(first), class(second), self.classes);
        if a < height && b < width { self.counts().cells[a * width + b] as usize } else { 0 }
    }

    /// The adjusted Rand index (Hubert and Arabie, 1985): 1 for the same partition, and about 0 for chance.
    pub fn adjusted_rand(&self) -> f64 {
        let pairs =
            |counts: &[u32]| counts.iter().map(|&n| i128::from(n) * (i128::from(n) - 1) / 2).sum::<i128>();
        let CountsRef { cells, first_totals, second_totals } = self.counts();
        let [both, first, second, all] = [cells, first_totals, second_totals, &[self.rows as u32]].map(pairs);
        match (first + second) * all - 2 * first * second {
            0 => 1.0,
            most => (2 * (both * all - first * second)) as f64 / most as f64,
        }
    }

    /// The mutual information over the mean of the two entropies, from 0 to 1.
    pub fn normalized_mutual_information(&self) -> f64 {
        let entropy = |counts: &[u32]| {
            let shares = counts.iter().filter(|&&n| n > 0).map(|&n| f64::from(n) / self.rows as f64);
            -shares.map(|share| share * Float::ln(share)).sum::<f64>()
        };
        let CountsRef { cells, first_totals, second_totals } = self.counts();
        let apart = entropy(first_totals) + entropy(second_totals);
        if apart == 0.0 { 1.0 } else { (2.0 * (apart - entropy(cells)) / apart).clamp(0.0, 1.0) }
    }

    /// The share of rows on which the labellings agree under the best one-to-one matching of their clusters.
    ///
    /// # Errors
    /// If memory runs out.
    #[cfg(feature = "alloc")]
    pub fn accuracy(&self) -> Result<f64> {
        self.accuracy_in(
            Owned::new(Contingency::scratch_len(self.classes[0] - 1, self.classes[1] - 1))?.as_mut(),
        )
    }

    /// The accuracy, in [`scratch_len`](Contingency::scratch_len) words. Time grows at most with the cube of the
    /// clusters.
    ///
    /// # Errors
    /// If the scratch is too short.
    pub fn accuracy_in(&self, scratch: &mut [u64]) -> Result<f64> {
        let ([height, width], cells) = (self.classes, self.counts().cells);
        check::buffer("scratch", scratch.len(), Contingency::scratch_len(height - 1, width - 1))?;
        let matched = if height <= width {
            matching::heaviest(height, width, |a, b| cells[a * width + b], scratch)
        } else {
            matching::heaviest(width, height, |b, a| cells[a * width + b], scratch)
        };
        Ok(matched as f64 / self.rows as f64)
    }

    fn counts(&self) -> CountsRef<'_> {
        CountsRef::carve(self.storage.as_ref(), self.classes[0], self.classes[1])
    }
}
