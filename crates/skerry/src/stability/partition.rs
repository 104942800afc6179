//! Groups and the borders between them, which can be merged until every border passes the test.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use skerry_core::{Float, NOISE};

use super::contact::Contact;
use super::terrain::{Group, Terrain, squared_distance};
use super::tube::Tube;
use super::valley::Valley;
use super::{Border, FEWEST, convex, grouped};

/// A border with no more evidence than this is not worth remembering, and is merged at once.
const NEGLIGIBLE: f64 = 2.0;

/// Where two groups meet.
#[derive(Clone, Copy)]
struct Frontier {
    contact: Contact,
    /// None until it is tested.
    valley: Option<Valley>,
    /// What parted the groups that these were merged from. A union has its centre in a valley, which a tube misreads.
    inherited: Valley,
}

/// A grouping of the rows of a [`Terrain`].
#[derive(Clone)]
pub(crate) struct Partition<'a> {
    terrain: &'a Terrain,
    /// Those that were merged into others are empty.
    groups: Vec<Group>,
    /// By the two groups, the lower first.
    frontiers: BTreeMap<[usize; 2], Frontier>,
}

fn evidence(valley: Valley) -> f64 {
    Float::sqrt(2.0 * valley.surprise)
}

impl<'a> Partition<'a> {
    /// The groups that `labels` number from 0. Rows with a negative label are in none.
    pub fn new(terrain: &'a Terrain, labels: &[i32]) -> Self {
        let groups = grouped(labels).into_iter().map(|rows| terrain.group(rows)).collect();
        let mut partition = Self { terrain, groups, frontiers: BTreeMap::new() };
        for link in &terrain.links {
            if let [Ok(a), Ok(b)] = link.ends.map(|row| usize::try_from(labels[row])) {
                partition.connect([a, b], Contact::of(link), Valley::default());
            }
        }
        partition
    }

    fn connect(&mut self, [a, b]: [usize; 2], contact: Contact, inherited: Valley) {
        if a != b {
            let extend = |known: &mut Frontier| {
                known.contact.add(&contact);
                known.inherited = known.inherited.min(inherited);
            };
            let new = Frontier { contact, valley: None, inherited };
            self.frontiers.entry([a.min(b), a.max(b)]).and_modify(extend).or_insert(new);
        }
    }

    /// The most surprising valley between two groups that touch, in any kind of window.
    fn test(&mut self, pair: [usize; 2]) -> Valley {
        let (terrain, sides) = (self.terrain, pair.map(|group| &self.groups[group]));
        let Some(Frontier { contact, valley, inherited }) = self.frontiers.get_mut(&pair) else {
            return Valley::default();
        };
        *valley.get_or_insert_with(|| {
            if sides.iter().any(|group| group.rows.len() < FEWEST) {
                return Valley::default();
            }
            let mut best = inherited.max(contact.saddle(sides));
            if let [Some(a), Some(b)] = sides.map(|group| convex::part(terrain, group, contact.pass)) {
                best = best.max(Tube::new(terrain, [&a, &b]).valley);
            }
            // The strip costs the most, and is needed only where the matter is open.
            if evidence(best) < 2.0 * Border::CLEAR { best.max(contact.strip(terrain, sides)) } else { best }
        })
    }

    fn merge(&mut self, [kept, gone]: [usize; 2]) {
        let rows = [kept, gone].map(|group| core::mem::take(&mut self.groups[group].rows)).concat();
        self.groups[kept] = self.terrain.group(rows);
        let moved = self.frontiers.extract_if(.., |pair, _| pair.contains(&kept) || pair.contains(&gone));
        for (pair, frontier) in moved.collect::<Vec<_>>() {
            let pair = pair.map(|group| if group == gone { kept } else { group });
            self.connect(pair, frontier.contact, frontier.valley.unwrap_or(frontier.inherited));
        }
    }

    /// Merges groups until every border has the `least` evidence, or what matches that among so many.
    pub fn merge_below(&mut self, least: f64) {
        loop {
            // Pieces of one group have no power against a neighbour until they are united, so the most closely linked
            // are tested first.
            let closeness = |([a, b], frontier): &(&[usize; 2], &Frontier)| {
                frontier.contact.links as f64
                    / self.groups[*a].rows.len().min(self.groups[*b].rows.len()) as f64
            };
            let untested = self.frontiers.iter().filter(|(_, frontier)| frontier.valley.is_none());
            if let Some((&pair, _)) = untested.max_by(|a, b| closeness(a).total_cmp(&closeness(b))) {
                if evidence(self.test(pair)) <= NEGLIGIBLE {
                    self.merge(pair);
                }
                continue;
            }
            let bar = Border::bar(least, self.groups.iter().filter(|group| !group.rows.is_empty()).count());
            let weakest = self.evidence().min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((pair, _)) = weakest.filter(|&(_, evidence)| evidence < bar) else {
                return self.renumber();
            };
            self.merge(pair);
        }
    }

    /// Drops the empty groups, and puts the largest first.
    fn renumber(&mut self) {
        let mut order =
            Vec::from_iter((0..self.groups.len()).filter(|&group| !self.groups[group].rows.is_empty()));
        order.sort_by_key(|&group| {
            (usize::MAX - self.groups[group].rows.len(), self.groups[group].rows.iter().min())
        });
        let mut numbers = vec![0; self.groups.len()];
        order.iter().enumerate().for_each(|(number, &group)| numbers[group] = number);
        self.groups = order.iter().map(|&group| self.groups[group].clone()).collect();
        let moved = |(&[a, b], &frontier): (&[usize; 2], &Frontier)| {
            ([numbers[a].min(numbers[b]), numbers[a].max(numbers[b])], frontier)
        };
        self.frontiers = self.frontiers.iter().map(moved).collect();
    }

    /// The evidence for each border that was tested.
    fn evidence(&self) -> impl Iterator<Item = ([usize; 2], f64)> {
        self.frontiers.iter().filter_map(|(&pair, frontier)| Some((pair, evidence(frontier.valley?))))
    }

    /// The evidence at each group's weakest border after merging; none if one group is left.
    pub fn weakest(&self) -> Vec<f64> {
        let mut weakest = vec![f64::INFINITY; self.groups.len()];
        for (pair, evidence) in self.evidence() {
            pair.into_iter().for_each(|group| weakest[group] = weakest[group].min(evidence));
        }
        weakest.into_iter().filter(|evidence| evidence.is_finite()).collect()
    }

    /// The share of the links that cross a border.
    pub fn cut(&self) -> f64 {
        self.frontiers.values().map(|frontier| frontier.contact.links).sum::<usize>() as f64
            / self.terrain.links.len() as f64
    }

    /// The weakest border of each of the first so many groups with those that it touches. Tiny groups neither have
    /// nor make one, and nor do rows that are in no group, so the nearest group serves where it touches no other.
    pub fn borders(&mut self, count: usize) -> Vec<Option<Border>> {
        let judged =
            Vec::from_iter((0..self.groups.len()).filter(|&group| self.groups[group].rows.len() >= FEWEST));
        let weakest = |own: usize| {
            judged.binary_search(&own).ok()?;
            let others = || judged.iter().copied().filter(move |&other| other != own);
            let pair = |other: usize| [own.min(other), own.max(other)];
            let touched = Vec::from_iter(others().filter(|&other| self.frontiers.contains_key(&pair(other))));
            let valleys = touched.into_iter().map(|other| (other, self.test(pair(other))));
            let touching = valleys.min_by(|a, b| a.1.surprise.total_cmp(&b.1.surprise));
            let gap = |other: &usize| squared_distance(&self.groups[own].center, &self.groups[*other].center);
            let toward = touching
                .map(|(other, _)| other)
                .or_else(|| others().min_by(|a, b| gap(a).total_cmp(&gap(b))))?;
            let tube = Tube::new(self.terrain, [&self.groups[own], &self.groups[toward]]);
            let valley = touching.map_or(tube.valley, |(_, valley)| valley);
            Some(Border {
                toward,
                counts: tube.outline(),
                thinning: valley.thinning,
                evidence: evidence(valley),
                needed: Border::CLEAR,
            })
        };
        let mut borders = Vec::from_iter((0..count).map(weakest));
        let passing = |bar: f64| borders.iter().flatten().filter(|border| border.evidence >= bar).count();
        let clear = (2..=count).rev().find(|&groups| passing(Border::bar(Border::CLEAR, groups)) >= groups);
        borders
            .iter_mut()
            .flatten()
            .for_each(|border| border.needed = Border::bar(Border::CLEAR, clear.unwrap_or(2)));
        borders
    }

    /// Each row's group.
    pub fn labels(&self) -> Vec<i32> {
        let mut labels = vec![NOISE; self.terrain.len()];
        (0..)
            .zip(&self.groups)
            .for_each(|(label, group)| group.rows.iter().for_each(|&row| labels[row] = label));
        labels
    }
}
