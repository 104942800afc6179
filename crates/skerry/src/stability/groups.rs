//! What given groups look like in one space: the input, or a map.

use alloc::{vec, vec::Vec};

use skerry_core::{__private::UnionFind, Exec, Float, Result, Rows, check};

use super::links::{self, LINKS, Link};

/// Links across a border, as a share of those across a middle, from which the border is no gap.
pub(super) const LEAKY: f64 = 0.25;
/// A straggler's last link is over so many times as long as is usual in its group.
const STRAGGLING: f64 = 2.0;
const MOST_GROUPS: usize = 1024;

#[derive(Clone)]
pub(super) struct Group {
    pub rows: usize,
    pub apart: bool,
    pub together: bool,
    /// Whether few of its links cross its middle, as in a chain or a sheet.
    pub thin: bool,
    pub center: Vec<f64>,
    radius: f64,
    /// Its longest axis, of any length.
    axis: Vec<f64>,
}

pub(super) struct Space {
    pub groups: Vec<Group>,
    /// For each two groups, the links between them as a share of those across the narrower middle.
    leaks: Vec<f64>,
    /// The same without the links of stragglers, which reach across any gap.
    close_leaks: Vec<f64>,
}

/// The number of groups, if these rows and labels can be judged.
pub(super) fn count<F: Float>(rows: Rows<'_, F>, labels: &[i32]) -> Result<usize> {
    check::length("labels", labels.len(), rows.len())?;
    check::rows(rows.len(), 2)?;
    check::limit("rows", rows.len(), super::Stability::MAX_ROWS)?;
    let count =
        labels.iter().filter_map(|&label| usize::try_from(label).ok()).max().map_or(0, |last| last + 1);
    check::limit("groups", count, MOST_GROUPS).map(|()| count)
}

impl Space {
    /// Links join distinct rows. A *spike* is a group that only its copies make large enough to judge. They are
    /// its neighbours, so it links to no other point. A map draws it as a few rows, which cling to the nearest
    /// island however far that is, so there no links to it count either.
    pub fn new<F: Float>(rows: Rows<'_, F>, labels: &[i32], is_map: bool, exec: Exec<'_>) -> Result<Self> {
        let (count, group_of) = (count(rows, labels)?, |row: usize| usize::try_from(labels[row]).ok());
        let by_group = |rows: &mut dyn Iterator<Item = usize>| {
            let mut members = vec![Vec::new(); count];
            rows.for_each(|row| group_of(row).into_iter().for_each(|group| members[group].push(row)));
            members
        };
        let distinct = links::distinct_rows(rows, |row| labels[row], exec)?;
        let (all, members) = (by_group(&mut (0..rows.len())), by_group(&mut distinct.iter().copied()));

        let (mut groups, mut upper) = (Vec::new(), vec![false; rows.len()]);
        for (all, members) in all.iter().zip(&members) {
            groups.push(Group::measure(rows, all, &mut upper));
            if members.len() < all.len() {
                // The middle halves the distinct rows.
                Group::measure(rows, members, &mut upper);
            }
        }

        let is_spike = |group: usize| members[group].len() < LINKS && all[group].len() >= LINKS;
        let in_spike = |row: usize| group_of(row).is_some_and(is_spike);
        let (mut links, mut reach) = (links::among(rows, &distinct, exec)?, vec![0.0; rows.len()]);
        links.iter().for_each(|link| reach[link.from] = link.length);
        links.retain(|link| link.length == 0.0 || !(in_spike(link.from) || is_map && in_spike(link.to)));

        // A link that leaves a group for noise counts as one to a further group, which has no middle.
        let k = LINKS.min(rows.len() - 1);
        let (mut middles, mut borders) = (vec![0usize; count], vec![0usize; count * (count + 1)]);
        let mut close_borders = borders.clone();
        let usual: Vec<f64> = members
            .iter()
            .map(|rows| super::median(rows.iter().map(|&row| reach[row])).unwrap_or(0.0))
            .collect();
        let mut parents = vec![0; rows.len()];
        let mut forest = UnionFind::new(&mut parents);
        for Link { from, to, length } in links {
            match (group_of(from), group_of(to)) {
                (Some(a), Some(b)) if a == b => {
                    middles[a] += usize::from(upper[from] != upper[to]);
                    forest.join(from as u32, to as u32);
                }
                (a, b) => {
                    let is_close = a.is_some_and(|own| reach[from] <= STRAGGLING * usual[own]);
                    // A point that two groups share stands for a whole list of copies.
                    let weight = if length == 0.0 && in_spike(from) { k } else { 1 };
                    for (from, to) in [(a, b), (b, a)] {
                        let Some(border) = from.map(|from| from * (count + 1) + to.unwrap_or(count)) else {
                            continue;
                        };
                        borders[border] += weight;
                        close_borders[border] += weight * usize::from(is_close);
                    }
                }
            }
        }

        let mut piece_sizes = vec![0usize; rows.len()];
        (0..rows.len()).for_each(|row| piece_sizes[forest.root(row as u32) as usize] += 1);
        // However few links cross a middle, one row's worth may cross a border by chance.
        let leak = |borders: &[usize], a: usize, b: usize| {
            let narrower =
                [a, b].into_iter().filter(|&group| !is_spike(group)).map(|group| middles[group]).min();
            borders[a * (count + 1) + b] as f64 / narrower.unwrap_or(0).max(2 * LINKS) as f64
        };
        for (index, group) in groups.iter_mut().enumerate() {
            let leaks: f64 = (0..count)
                .filter(|&other| all[other].len() >= LINKS)
                .map(|other| leak(&borders, index, other))
                .sum();
            let linked = if is_spike(index) { group.rows } else { members[index].len() };
            let to_noise = borders[index * (count + 1) + count] as f64 / (k * linked.max(1)) as f64;
            group.apart = group.is_judged() && group.rows < rows.len() && leaks + to_noise < LEAKY;
            group.thin = !is_spike(index) && 20 * middles[index] < k * linked;
            group.together =
                is_spike(index) || members[index].iter().any(|&row| 10 * piece_sizes[row] >= 9 * linked);
        }
        let [leaks, close_leaks] = [borders, close_borders]
            .map(|borders| (0..count * count).map(|at| leak(&borders, at / count, at % count)).collect());
        Ok(Self { groups, leaks, close_leaks })
    }

    pub fn leak(&self, a: usize, b: usize) -> f64 {
        self.leaks[a * self.groups.len() + b]
    }

    pub fn close_leak(&self, a: usize, b: usize) -> f64 {
        self.close_leaks[a * self.groups.len() + b]
    }

    fn judged(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| group.is_judged())
    }

    /// Each group's mean distance to its centre.
    pub fn radii(&self) -> Vec<f64> {
        self.judged().map(|group| group.radius).collect()
    }

    /// The distance between each two groups' centres.
    pub fn gaps(&self) -> Vec<f64> {
        self.judged().enumerate().flat_map(|(at, a)| self.judged().take(at).map(move |b| a.gap(b))).collect()
    }
}

impl Group {
    pub fn is_judged(&self) -> bool {
        self.rows >= LINKS
    }

    pub fn gap(&self, other: &Self) -> f64 {
        length(self.center.iter().zip(&other.center).map(|(a, b)| a - b))
    }

    /// The group with its centre slid along its longest axis, until it is level with the `other`'s.
    pub fn level_with(&self, other: &Self) -> Self {
        let offsets = other.center.iter().zip(&self.center).map(|(to, from)| to - from);
        let along: f64 = offsets.zip(&self.axis).map(|(offset, step)| offset * step).sum();
        let steps = along / self.axis.iter().map(|step| step * step).sum::<f64>().max(f64::MIN_POSITIVE);
        Self {
            center: self.center.iter().zip(&self.axis).map(|(from, step)| from + steps * step).collect(),
            ..self.clone()
        }
    }

    /// Finds the centre and radius of `members`, and marks in `upper` the half that lies farther along their
    /// longest axis. Cut that way, a group shows its narrowest middle.
    fn measure<F: Float>(rows: Rows<'_, F>, members: &[usize], upper: &mut [bool]) -> Self {
        const POWER_ITERATIONS: usize = 12;
        let mean = |column: usize| {
            members.iter().map(|&row| rows.row(row)[column].as_f64()).sum::<f64>()
                / members.len().max(1) as f64
        };
        let center: Vec<f64> = (0..rows.columns()).map(mean).collect();
        let offset =
            |row: usize| rows.row(row).iter().zip(&center).map(|(value, center)| value.as_f64() - center);
        let along = |row: usize, axis: &[f64]| offset(row).zip(axis).map(|(a, b)| a * b).sum::<f64>();

        let farthest = members.iter().max_by(|&&a, &&b| length(offset(a)).total_cmp(&length(offset(b))));
        let mut axis: Vec<f64> = farthest.map_or_else(Vec::new, |&row| offset(row).collect());
        for _ in 0..POWER_ITERATIONS {
            let scale = axis.iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
            let unit: Vec<f64> = axis.iter_mut().map(|value| core::mem::take(value) / scale).collect();
            for &row in members {
                let weight = along(row, &unit);
                axis.iter_mut().zip(offset(row)).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        let scale = axis.iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        axis.iter_mut().for_each(|value| *value /= scale);
        let mut order: Vec<(f64, usize)> = members.iter().map(|&row| (along(row, &axis), row)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        order.iter().enumerate().for_each(|(rank, &(_, row))| upper[row] = rank >= members.len() / 2);

        let radius =
            members.iter().map(|&row| length(offset(row))).sum::<f64>() / members.len().max(1) as f64;
        Self { rows: members.len(), apart: false, together: false, thin: false, center, radius, axis }
    }
}

fn length(values: impl Iterator<Item = f64>) -> f64 {
    Float::sqrt(values.map(|value| value * value).sum())
}

/// The greatest ratio of a length on a map to the real one, over the least; none without two lengths to compare.
pub(super) fn distortion(real: &[f64], drawn: &[f64]) -> Option<f64> {
    let ratios = || {
        real.iter()
            .zip(drawn)
            .filter(|(real, drawn)| **real > 0.0 && **drawn > 0.0)
            .map(|(real, drawn)| drawn / real)
    };
    (ratios().count() >= 2).then(|| ratios().fold(0.0, f64::max) / ratios().fold(f64::INFINITY, f64::min))
}
