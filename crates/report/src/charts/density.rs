//! The curves behind DBSCAN, OPTICS and HDBSCAN.

use skerry::density::{CondensedTree, KDistancesFit, OpticsFit};
use skerry_table::statistics::extent;
use skerry_table::words::count;

use crate::Real;
use crate::plot::{Chart, Panel, Patch};

/// The most bars, points or strips across a chart.
const RESOLUTION: usize = 1000;

/// The unit that distances are shown in.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    /// What the library's distances are multiplied by.
    pub factor: f64,
    /// Its symbol; may be empty.
    pub symbol: &'static str,
}

impl Unit {
    /// One of the library's distances in this unit.
    pub fn show(self, distance: impl Into<f64>) -> f64 {
        distance.into() * self.factor
    }

    fn axis(self, name: &str) -> String {
        if self.symbol.is_empty() { name.into() } else { format!("{name} ({})", self.symbol) }
    }
}

/// The k-distance curve, marked where it passes `eps`.
pub fn k_distance_chart<F: Real>(fit: &KDistancesFit<F, impl AsRef<[u64]>>, eps: F, unit: Unit) -> Panel {
    let curve = fit.curve();
    let places = (0..curve.len()).rev().step_by(curve.len().div_ceil(RESOLUTION)).rev();
    let title = format!("The eps that makes each row a core row, at {}", count(fit.min_samples(), "sample"));
    let chart = Chart::new(&title, "rows, in ascending order", &unit.axis("distance"))
        .curve("k-distance", places.map(|place| (place as f64 + 1.0, unit.show(curve[place]))))
        .curve("eps", [1.0, curve.len() as f64].map(|place| (place, unit.show(eps))));
    Panel::Chart(Chart { is_logarithmic: true, ..chart })
}

/// The reachability plot. A bar that stands for several rows has the height and the colour of the highest.
pub fn reachability_chart<F: Real>(fit: &OpticsFit<F, impl AsRef<[u64]>>, unit: Unit) -> Panel {
    let height = |row: &u32| unit.show(fit.reachability()[*row as usize]);
    let scale = Scale::of(fit.ordering().iter().map(height));
    let width = fit.ordering().len().div_ceil(RESOLUTION);
    let patches = fit.ordering().chunks(width).enumerate().filter_map(|(bar, rows)| {
        let highest = rows.iter().max_by(|a, b| height(a).total_cmp(&height(b)))?;
        Some(Patch {
            x: [bar * width, bar * width + rows.len()].map(|place| place as f64),
            y: [scale.low, scale.clamp(height(highest))],
            label: fit.labels()[*highest as usize],
        })
    });
    let chart =
        Chart::new("Reachability: clusters are valleys", "rows, in order", &unit.axis("reachability"));
    Panel::Chart(Chart { patches: patches.collect(), is_logarithmic: true, ..chart })
}

/// The condensed tree as icicles: at each distance, a branch is as wide as the rows that are still in it.
pub fn icicle_chart<F: Real>(tree: CondensedTree<'_, F>, unit: Unit) -> Panel {
    const STRIPS: f64 = 200.0;
    let (branches, rows): (Vec<_>, _) = (tree.branches().collect(), tree.homes().len());
    let scale = Scale::of(
        tree.levels()
            .iter()
            .map(|&level| unit.show(level))
            .chain(branches.iter().map(|branch| unit.show(branch.death))),
    );
    let mut levels = vec![vec![]; branches.len()];
    for (&home, &level) in tree.homes().iter().zip(tree.levels()) {
        levels[home as usize].push(scale.clamp(unit.show(level)));
    }
    // Children share out their parent's room by their sizes.
    let mut beneath = vec![0.0; branches.len()];
    for branch in &branches {
        branch.parent.inspect(|&parent| beneath[parent] += branch.size as f64);
    }
    let (mut rooms, mut used) = (vec![[0.0, 1.25 * rows as f64]; branches.len()], vec![0.0; branches.len()]);
    let (mut patches, strip) = (vec![], (scale.high / scale.low).powf(1.0 / STRIPS));
    let middle = |[left, width]: [f64; 2]| left + width / 2.0;
    for (number, branch) in branches.iter().enumerate().rev() {
        let [mut top, death] = [branch.birth, branch.death].map(|distance| scale.clamp(unit.show(distance)));
        if let Some(parent) = branch.parent {
            let ([left, whole], share) = (rooms[parent], branch.size as f64 / beneath[parent]);
            rooms[number] = [left + used[parent], whole * share];
            used[parent] += whole * share;
        }
        if branch.size * RESOLUTION < rows {
            continue;
        }
        let (center, levels) = (middle(rooms[number]), &mut levels[number]);
        if let Some(parent) = branch.parent {
            let label = branches[parent].label;
            patches.push(Patch { x: [center, middle(rooms[parent])], y: [top, top * strip.sqrt()], label });
        }
        levels.sort_unstable_by(|a, b| b.total_cmp(a));
        while top > death {
            let gone = levels.partition_point(|&level| level >= top);
            let bottom = levels.get(gone).map_or(death, |&next| next.min(top / strip).max(death));
            let half = (branch.size - gone) as f64 / 2.0;
            patches.push(Patch { x: [center - half, center + half], y: [bottom, top], label: branch.label });
            top = bottom;
        }
    }
    let chart = Chart::new("The condensed tree, with clusters in colour", "rows", &unit.axis("distance"));
    Panel::Chart(Chart { patches, is_logarithmic: true, ..chart })
}

/// The ends of a logarithmic axis, where 0 and infinity are drawn.
struct Scale {
    low: f64,
    high: f64,
}

impl Scale {
    fn of(distances: impl Iterator<Item = f64>) -> Self {
        let (low, high) = extent(distances.filter(|distance| distance.is_normal()));
        if low <= high { Self { low: low / 1.25, high: high * 1.25 } } else { Self { low: 0.5, high: 2.0 } }
    }

    fn clamp(&self, distance: f64) -> f64 {
        distance.clamp(self.low, self.high)
    }
}

/// Each row's distance to its last neighbour, in ascending order. Outliers make it turn up at the end.
pub fn last_neighbor_chart<F: Real>(distances: &[F], k: usize) -> Panel {
    let mut last: Vec<f64> = distances.chunks_exact(k).map(|row| row[k - 1].as_f64()).collect();
    last.sort_unstable_by(f64::total_cmp);
    let ranks = (0..last.len()).rev().step_by(last.len().div_ceil(RESOLUTION)).rev();
    let chart = Chart::new(&format!("Distance to neighbour {k}"), "rows, in ascending order", "distance");
    Panel::Chart(chart.curve("", ranks.map(|rank| (rank as f64 + 1.0, last[rank]))))
}
