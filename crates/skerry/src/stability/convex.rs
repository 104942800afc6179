//! The convex part of a group next to a border.
//!
//! A tube shows the density only of convex groups. Through a coil it sees a valley wherever one strand crosses it
//! between places where several do.

use alloc::{borrow::Cow, vec::Vec};

use skerry_core::Stream;

use super::terrain::{Group, Terrain, squared_distance};

/// The pairs of rows whose middles are looked at, and how many of those may be hollow.
const PAIRS: usize = 32;
const MOST_HOLLOW: usize = 2;
/// The rank of the ball round a row that must not be empty when it is moved to such a middle.
const BALL: usize = 3;

/// The `group`, or else as many of its rows round the `pass` as are convex; none if those are too few.
pub(super) fn part<'a>(terrain: &Terrain, group: &'a Group, pass: [usize; 2]) -> Option<Cow<'a, Group>> {
    if is_convex(terrain, &group.rows) {
        return Some(Cow::Borrowed(group));
    }
    let middle = terrain.middle(pass);
    let mut rows =
        Vec::from_iter(group.rows.iter().map(|&row| (squared_distance(terrain.row(row), &middle), row)));
    while rows.len() >= 2 * super::FEWEST {
        let half = rows.len() / 2;
        rows.select_nth_unstable_by(half, |a, b| a.0.total_cmp(&b.0));
        rows.truncate(half);
        let near = Vec::from_iter(rows.iter().map(|&(_, row)| row));
        if is_convex(terrain, &near) {
            return Some(Cow::Owned(terrain.group(near)));
        }
    }
    None
}

/// Whether the place halfway between two of the `rows` is seldom empty beside both, as in a quasi-concave density.
fn is_convex(terrain: &Terrain, rows: &[usize]) -> bool {
    let mut stream = Stream::new(0);
    let is_hollow = |_: &usize| {
        let pair = [(); 2].map(|()| rows[stream.below(rows.len())]);
        let (middle, radius) =
            (terrain.middle(pair), terrain.radii[pair[0]][BALL].max(terrain.radii[pair[1]][BALL]));
        !rows.iter().any(|&row| squared_distance(terrain.row(row), &middle) <= radius * radius)
    };
    (0..PAIRS).filter(is_hollow).nth(MOST_HOLLOW).is_none()
}
