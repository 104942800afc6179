//! Windows where two groups of any shape come closest: a ball on the saddle, and the strip along a gap.

use super::terrain::{CRACK, Group, Link, RANKS, Radii, Terrain, keep_densest, squared_distance};
use super::valley::{Valley, Window};

/// The density along a curve changes with the units of the columns, so only a deep saddle counts.
const SHALLOWEST: f64 = 0.3;
/// The rank of the ball that says which link is in the densest place.
const PASS: usize = 7;

/// The links between two groups.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub links: usize,
    shortest: f64,
    /// The rows of the one in the densest place.
    pub pass: [usize; 2],
    /// The smallest balls round the middle of any.
    saddle: Radii,
}

impl Contact {
    pub fn of(link: &Link) -> Self {
        Self { links: 1, shortest: link.length, pass: link.ends, saddle: link.radii }
    }

    pub fn add(&mut self, other: &Self) {
        (self.links, self.shortest) = (self.links + other.links, self.shortest.min(other.shortest));
        if other.saddle[PASS] < self.saddle[PASS] {
            self.pass = other.pass;
        }
        keep_densest(&mut self.saddle, &other.saddle);
    }

    /// Compares the densest way across with the densest place on each side, in balls of one size: the prominence of
    /// the lower peak (Chazal and others, 2013).
    pub fn saddle(&self, sides: [&Group; 2]) -> Valley {
        let fewest = sides[0].rows.len().min(sides[1].rows.len());
        let at = |(rank, &rows): (usize, &usize)| {
            let radius = sides[0].peak[rank].max(sides[1].peak[rank]);
            let Some(beyond) = self.saddle.iter().position(|&other| other > radius) else {
                return Valley::default();
            };
            let [hump, floor] =
                [rows - 1, RANKS[beyond] - 1].map(|rows| Window { rows: rows as f64, size: 1.0 });
            // The peak is the best of the balls that the group has room for, and of their sizes.
            Valley::new(hump, floor, SHALLOWEST).among(4.0 * fewest as f64 / rows as f64)
        };
        RANKS.iter().enumerate().map(at).fold(Valley::default(), Valley::max)
    }

    /// Compares the empty strip between the groups with one as wide inside each. A long border gathers evidence that
    /// no one ball on it has.
    pub fn strip(&self, terrain: &Terrain, [a, b]: [&Group; 2]) -> Valley {
        /// More rows than this settle the matter.
        const ENOUGH: usize = 200;
        let width = self.shortest;
        if a.peak[CRACK].max(b.peak[CRACK]) >= width {
            return Valley::default();
        }
        let is_near =
            |row, other| squared_distance(terrain.row(row), terrain.row(other)) < 4.0 * width * width;
        let side = |own: &Group, other: &Group| {
            let facing = own.rows.iter().filter(|&&row| other.rows.iter().any(|&other| is_near(row, other)));
            let (rows, dense) = facing.take(ENOUGH).fold((0, 0), |(rows, dense), &row| {
                (rows + 1, dense + usize::from(terrain.radii[row][CRACK] < width))
            });
            let rows = if 2 * dense > rows { dense as f64 } else { 0.0 };
            Valley::new(Window { rows, size: 1.0 }, Window { rows: 0.0, size: 1.0 }, 0.0)
        };
        // Along a line, the widest gap that chance leaves grows with the rows.
        side(a, b).min(side(b, a)).among(terrain.len() as f64 / 400.0)
    }
}
