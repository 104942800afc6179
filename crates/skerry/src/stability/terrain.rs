//! How dense the rows are, at each of them and on the links between them. It is measured once for all groupings.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use skerry_core::{__private::UnionFind, Exec, Float, Result, Rows};
use skerry_neighbors::{Index, Search, SpanningTree};

/// The links of each row to its nearest.
const LINKS: usize = 5;
/// The numbers of rows in the balls that are measured.
pub(super) const RANKS: [usize; 16] = [1, 2, 3, 4, 6, 9, 12, 15, 18, 22, 27, 33, 41, 51, 64, 80];
/// The rank of the ball that must fit into a gap. Chance leaves narrower cracks, of any length, among even rows.
pub(super) const CRACK: usize = 5;

/// The radius of the ball that holds each of [`RANKS`] rows.
pub(super) type Radii = [f64; RANKS.len()];

/// Keeps the lesser of each two radii, so that they are those of the densest place.
pub(super) fn keep_densest(radii: &mut Radii, other: &Radii) {
    radii.iter_mut().zip(other).for_each(|(own, other)| *own = own.min(*other));
}

pub(super) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// Two rows that are near neighbours, or that the minimum spanning tree joins.
pub(super) struct Link {
    pub ends: [usize; 2],
    pub length: f64,
    /// The balls round its middle.
    pub radii: Radii,
}

/// Some of the rows.
#[derive(Clone)]
pub(super) struct Group {
    pub rows: Vec<usize>,
    pub center: Vec<f64>,
    /// The smallest balls round any of them.
    pub peak: Radii,
}

/// Rows, made ready for the test of separation.
pub(crate) struct Terrain {
    by_row: Vec<f64>,
    by_column: Vec<f64>,
    pub(super) radii: Vec<Radii>,
    pub(super) links: Vec<Link>,
}

impl Terrain {
    /// Measures at least two `rows`.
    pub fn new<F: Float>(rows: Rows<'_, F>, exec: Exec<'_>) -> Result<Self> {
        let (index, k) = (
            Index::new().search(Search::Exact).fit_with(rows, exec)?,
            RANKS[RANKS.len() - 1].min(rows.len()),
        );
        let radii_of = |distances: &[F]| {
            RANKS.map(|rank| distances.get(rank - 1).map_or(f64::INFINITY, |radius| radius.as_f64()))
        };
        let nearest = index.query_with(rows, k, exec)?;
        let mut pairs: Vec<[u32; 2]> = SpanningTree::new().fit_with(rows, exec)?.edges().into();
        for (row, others) in (0..).zip(nearest.indices().chunks(k)) {
            pairs.extend(
                others.iter().take(LINKS + 1).filter(|&&other| other != row).map(|&other| [row, other]),
            );
        }
        pairs.iter_mut().for_each(|pair| pair.sort_unstable());
        pairs.sort_unstable();
        pairs.dedup();

        let mut links = Vec::new();
        for pairs in pairs.chunks(1 << 13) {
            let both = |&[a, b]: &[u32; 2]| rows.row(a as usize).iter().zip(rows.row(b as usize));
            let middles: Vec<F> = pairs.iter().flat_map(both).map(|(&a, &b)| (a + b) * F::of(0.5)).collect();
            let found = index.query_with(Rows::packed(&middles, rows.columns()), k, exec)?;
            links.extend(pairs.iter().zip(found.distances().chunks(k)).map(|(pair, distances)| Link {
                ends: pair.map(|row| row as usize),
                length: Float::sqrt(
                    both(pair).map(|(&a, &b)| (a - b).as_f64() * (a - b).as_f64()).sum::<f64>(),
                ),
                radii: radii_of(distances),
            }));
        }
        Ok(Self {
            by_row: rows.iter().flatten().map(|value| value.as_f64()).collect(),
            by_column: (0..rows.columns())
                .flat_map(|at| rows.iter().map(move |row| row[at].as_f64()))
                .collect(),
            radii: nearest.distances().chunks(k).map(radii_of).collect(),
            links,
        })
    }

    /// The `labels`, with each piece of a group that a gap cuts off under a label of its own.
    pub fn pieces(&self, labels: &[i32]) -> Vec<i32> {
        let (mut parents, mut numbers) = (vec![0; labels.len()], BTreeMap::new());
        let mut pieces = UnionFind::new(&mut parents);
        for &Link { ends: [a, b], length, .. } in &self.links {
            if labels[a] == labels[b] && length <= self.radii[a][CRACK].max(self.radii[b][CRACK]) {
                pieces.join(a as u32, b as u32);
            }
        }
        // Few links stay within a proposal's ragged edge, so only what is large enough to judge is split off.
        let roots = Vec::from_iter((0..labels.len() as u32).map(|row| pieces.root(row) as usize));
        let mut sizes = vec![0; labels.len()];
        roots.iter().for_each(|&root| sizes[root] += 1);
        let mut largest = vec![None; super::count(labels)];
        roots.iter().zip(labels).for_each(|(&root, &label)| {
            largest[label as usize] = largest[label as usize].max(Some((sizes[root], root)));
        });
        let number = |(&root, &label): (&usize, &i32)| {
            let root = largest[label as usize]
                .filter(|_| sizes[root] < super::FEWEST)
                .map_or(root, |(_, root)| root);
            let next = numbers.len() as i32;
            *numbers.entry(root).or_insert(next)
        };
        roots.iter().zip(labels).map(number).collect()
    }

    pub(super) fn len(&self) -> usize {
        self.radii.len()
    }

    pub(super) fn row(&self, row: usize) -> &[f64] {
        let width = self.by_row.len() / self.len();
        &self.by_row[row * width..][..width]
    }

    /// The place halfway between two rows.
    pub(super) fn middle(&self, [a, b]: [usize; 2]) -> Vec<f64> {
        self.row(a).iter().zip(self.row(b)).map(|(a, b)| (a + b) / 2.0).collect()
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &[f64]> {
        self.by_column.chunks(self.len())
    }

    pub(super) fn group(&self, rows: Vec<usize>) -> Group {
        let (mut center, mut peak) = (vec![0.0; self.row(0).len()], [f64::INFINITY; RANKS.len()]);
        for &row in &rows {
            center.iter_mut().zip(self.row(row)).for_each(|(sum, value)| *sum += value);
            keep_densest(&mut peak, &self.radii[row]);
        }
        center.iter_mut().for_each(|sum| *sum /= rows.len().max(1) as f64);
        Group { rows, center, peak }
    }
}
