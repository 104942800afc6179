//! Which groups there are: several methods propose some, and one test of separation judges them all.

use alloc::{vec, vec::Vec};

use skerry_community::Leiden;
use skerry_core::{Exec, Float, Input, NOISE, Result, Rows};
use skerry_density::{Hdbscan, HdbscanFit};
use skerry_linkage::{Cut, Linkage, Placement};
use skerry_mixture::KMeans;
use skerry_neighbors::Knn;

use super::{opinions, segments::centers};
use crate::stability::{Border, FEWEST, Partition, Terrain, copies::gather, count};

/// The numbers of pieces that are proposed. Too many do no harm, as those that nothing parts are merged.
const PIECES: [usize; 9] = [2, 3, 4, 6, 10, 16, 30, 60, 120];
/// The most components of a mixture that are proposed, which cost more.
const MOST_COMPONENTS: usize = 10;
/// Leiden's resolutions, and the neighbours that it links.
const RESOLUTIONS: [f64; 3] = [0.3, 1.0, 3.0];
const NEIGHBORS: usize = 10;

/// A way to propose groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Method {
    /// k-means, for round groups.
    KMeans,
    /// A Gaussian mixture, for groups of unequal spread.
    Mixture,
    /// HDBSCAN, with its noise given to the nearest cluster.
    Density,
    /// Genie, for long and bent groups.
    Genie,
    /// Leiden's communities of nearest neighbours.
    Leiden,
}

/// A grouping of the sample that a method proposed, after the pieces that nothing parts were merged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// What proposed it.
    pub method: Method,
    /// The pieces that it proposed.
    pub pieces: usize,
    /// The groups that are left.
    pub groups: usize,
    /// Each sampled row's group, with the largest first.
    pub labels: Vec<i32>,
    /// Each group's weakest border.
    pub borders: Vec<Option<Border>>,
    /// The sum of the logarithms of the evidence at those, reduced by the links that the borders cut.
    pub support: f64,
}

/// A proposal, merged down to some evidence.
#[derive(Clone)]
struct Judged<'a> {
    method: Method,
    pieces: usize,
    partition: Partition<'a>,
}

impl Judged<'_> {
    fn groups(&self) -> usize {
        self.partition.weakest().len().max(1)
    }

    /// Each group adds to it, but a clearer border only slowly, so the finest grouping that holds wins.
    fn support(&self) -> f64 {
        self.partition.weakest().into_iter().map(Float::ln).sum::<f64>()
            * (1.0 - 3.0 * self.partition.cut()).max(0.1)
    }

    fn candidate(mut self) -> Candidate {
        let (method, pieces, groups, support) = (self.method, self.pieces, self.groups(), self.support());
        Candidate {
            method,
            pieces,
            groups,
            support,
            labels: self.partition.labels(),
            borders: self.partition.borders(groups),
        }
    }
}

/// Each of the `proposals`, merged until its borders are likely, and until they are clear.
fn judge<'a>(
    proposals: Vec<(Method, Vec<i32>)>,
    terrain: &'a Terrain,
    exec: Exec<'_>,
) -> Vec<[Judged<'a>; 2]> {
    let mut judged = vec![None; proposals.len()];
    exec.for_each(judged.iter_mut().zip(proposals), |(slot, (method, labels))| {
        let mut proposal = Judged {
            method,
            pieces: count(&labels),
            partition: Partition::new(terrain, &terrain.pieces(&labels)),
        };
        *slot = Some([Border::LIKELY, Border::CLEAR].map(|least| {
            proposal.partition.merge_below(least);
            proposal.clone()
        }));
    });
    judged.into_iter().flatten().collect()
}

/// Puts the best-supported first. A model that draws the same number of groups, about as cleanly, goes before it: where
/// groups overlap, the borders of the others follow the sample's accidents.
fn rank(judged: &mut [Judged<'_>]) {
    judged.sort_by(|a, b| b.support().total_cmp(&a.support()));
    let Some((groups, cut)) = judged.first().map(|best| (best.groups(), best.partition.cut())) else {
        return;
    };
    let is_smooth = |other: &Judged<'_>| {
        other.method <= Method::Mixture
            && [other.pieces, other.groups()] == [groups; 2]
            && other.partition.cut() <= 2.0 * cut
    };
    if let Some(at) = judged.iter().position(is_smooth) {
        judged[..=at].rotate_right(1);
    }
}

/// What the test of separation makes of the groups that each [`Method`] proposes.
///
/// ```
/// use skerry::{Stream, explore::Explore};
///
/// let mut noise = Stream::new(0);
/// let cloud: Vec<[f32; 2]> = (0..60).map(|_| [noise.normal(), noise.normal()]).collect();
/// assert_eq!(Explore::new().verdict(&cloud)?.groups(), 1);
/// # Ok::<(), skerry::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// Each method's best-supported grouping with clear borders, the best first.
    pub candidates: Vec<Candidate>,
    /// If there are no groups, any grouping whose borders are at least likely.
    pub guess: Option<Candidate>,
}

impl Verdict {
    /// The best-supported grouping, if there are groups.
    pub fn best(&self) -> Option<&Candidate> {
        self.candidates.first().filter(|best| best.groups > 1)
    }

    /// The number of groups, which is 1 for one cloud.
    pub fn groups(&self) -> usize {
        self.best().map_or(1, |best| best.groups)
    }

    /// The verdict on the `rows`, and the HDBSCAN of them that it took.
    #[inline] // so that only a program that explores compiles every algorithm
    pub(super) fn new(
        rows: Rows<'_, f32>,
        terrain: &Terrain,
        seed: u64,
        exec: Exec<'_>,
    ) -> Result<(Self, HdbscanFit<f32>)> {
        let kmeans = |k: usize| KMeans::new(k).restarts(1).seed(seed);
        let mixture = |k: usize| -> Result<_> {
            Ok((
                Method::Mixture,
                opinions::mixture(k, rows.columns(), seed).fit_with(rows, exec)?.labels().into(),
            ))
        };
        let tree = Linkage::new(skerry_linkage::Method::Genie).fit_with(rows, exec)?;
        let cuts = |k: usize| -> Result<_> {
            let mut proposals = vec![
                (Method::KMeans, kmeans(k).fit_with(rows, exec)?.labels().into()),
                (Method::Genie, tree.cut(Cut::Clusters(k))?),
            ];
            proposals.extend((k <= MOST_COMPONENTS).then(|| mixture(k)).transpose()?);
            Ok(proposals)
        };
        let smallest = (rows.len() / 50).max(FEWEST).min(rows.len() / 2);
        let density = Hdbscan::new(smallest).min_samples(smallest.min(FEWEST)).fit_with(rows, exec)?;
        let mut proposals = vec![(Method::Density, without_noise(rows, density.labels(), exec)?)];
        let neighbors = Knn::new(NEIGHBORS.min(rows.len() - 1)).fit_with(rows, exec)?;
        for resolution in RESOLUTIONS {
            let leiden =
                Leiden::new().neighbors(NEIGHBORS.min(rows.len() - 1)).resolution(resolution).seed(seed);
            proposals.push((Method::Leiden, leiden.fit_with(neighbors.neighbors(), exec)?.labels().into()));
        }
        let most = (rows.len() / FEWEST).max(2);
        for k in PIECES.into_iter().filter(|&k| k <= most) {
            proposals.extend(cuts(k)?);
        }
        let found =
            |judged: &[[Judged<'_>; 2]]| judged.iter().map(|[_, clear]| clear.groups()).max().unwrap_or(1);
        let mut judged = judge(proposals, terrain, exec);

        // Finer cuts are worth their time only while the groups keep up with them.
        let mut k = PIECES[PIECES.len() - 1];
        while k < most && 5 * found(&judged) > k {
            k = most.min(2 * k);
            judged.extend(judge(cuts(k)?, terrain, exec));
        }
        let (mut likely, mut clear): (Vec<_>, Vec<_>) =
            judged.into_iter().map(|[likely, clear]| (likely, clear)).unzip();
        rank(&mut clear);

        // Now that the groups are known, the models get a try at just so many.
        let groups = clear[0].groups();
        if groups > 1 {
            let starts = Vec::from_iter(
                centers(rows, &clear[0].partition.labels()).0.iter().map(|&value| value as f32),
            );
            let start = Input::from(rows).starting_at(Rows::packed(&starts, rows.columns()));
            let mut proposals = vec![(Method::KMeans, kmeans(groups).fit_with(start, exec)?.labels().into())];
            proposals.extend((groups <= 2 * MOST_COMPONENTS).then(|| mixture(groups)).transpose()?);
            clear.extend(judge(proposals, terrain, exec).into_iter().map(|[_, clear]| clear));
            rank(&mut clear);
        }
        let mut candidates: Vec<Candidate> = Vec::new();
        for judged in clear {
            if candidates.iter().all(|other| other.method != judged.method) {
                candidates.push(judged.candidate());
            }
        }
        // A few rows beside all the others are the likeliest accident, and the least useful segments.
        let is_even = |judged: &Judged<'_>| {
            let last = judged.groups() as i32 - 1;
            last > 0
                && 20 * judged.partition.labels().iter().filter(|&&label| label == last).count() >= rows.len()
        };
        likely.retain(|judged| groups == 1 && is_even(judged));
        rank(&mut likely);
        Ok((Self { candidates, guess: likely.into_iter().next().map(Judged::candidate) }, density))
    }
}

/// `labels`, with noise given to the nearest cluster. Any dense spot looks separate once its surroundings are called
/// noise; with them, only a real gap does.
#[inline]
fn without_noise(rows: Rows<'_, f32>, labels: &[i32], exec: Exec<'_>) -> Result<Vec<i32>> {
    let clustered = Vec::from_iter((0..rows.len()).filter(|&row| labels[row] != NOISE));
    if clustered.is_empty() {
        return Ok(vec![0; rows.len()]);
    }
    let (values, labels) =
        (gather(rows, &clustered), Vec::from_iter(clustered.iter().map(|&row| labels[row])));
    Placement::new(&labels).fit_with(Rows::packed(&values, rows.columns()), exec)?.predict_with(rows, exec)
}
