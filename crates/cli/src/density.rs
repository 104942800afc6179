//! What `dbscan`, `hdbscan` and `optics` share: lengths on the Earth, their account, and their pictures.

use skerry::density::{CondensedTree, KDistancesFit, Metric, OpticsFit};
use skerry::{NOISE, Rows};

use crate::failure::{Failure, Result};
use crate::input::Matrix;
use crate::metric::EARTH_KILOMETERS;
use crate::plot::{Chart, Panel, Patch};
use crate::session::{Real, Session};
use crate::summary::extent;
use crate::words::{count, percent};

/// The most bars, points or strips across a chart.
const RESOLUTION: usize = 1000;

/// A distance on the command line: a number, which `m` or `km` may follow.
#[derive(Clone, Copy, Debug)]
pub struct Length {
    number: f64,
    unit_kilometers: Option<f64>,
}

impl std::str::FromStr for Length {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase();
        let unit = [("km", 1.0), ("m", 1e-3)]
            .into_iter()
            .find_map(|(name, size)| Some((text.strip_suffix(name)?, size)));
        let number = unit.map_or(&*text, |unit| unit.0).trim().parse().ok().filter(|&number| number >= 0.0);
        let number =
            number.ok_or("expected a distance such as 0.5, or with --metric haversine 200m or 3km")?;
        Ok(Self { number, unit_kilometers: unit.map(|unit| unit.1) })
    }
}

/// How the user's distances relate to the library's: under haversine, kilometres to angles.
#[derive(Clone, Copy, Debug)]
pub struct Units(pub Metric);

impl Units {
    /// A length as the library takes it.
    pub fn read(self, length: Length) -> Result<f64> {
        if length.unit_kilometers.is_some() && self.0 != Metric::Haversine {
            return Err(Failure::Usage("a distance in m or km needs --metric haversine".into()));
        }
        Ok(length.number * length.unit_kilometers.unwrap_or(1.0) / self.show(1.0))
    }

    /// One of the library's distances as the user's.
    pub fn show(self, distance: impl Into<f64>) -> f64 {
        distance.into() * if self.0 == Metric::Haversine { EARTH_KILOMETERS } else { 1.0 }
    }

    /// What follows a number that [`show`](Self::show) gave.
    pub fn suffix(self) -> &'static str {
        if self.0 == Metric::Haversine { "km" } else { "" }
    }

    fn axis(self, name: &str) -> String {
        if self.0 == Metric::Haversine { format!("{name} (km)") } else { name.into() }
    }
}

/// "3 clusters; 12 rows (4%) are noise."
pub fn account(clusters: usize, labels: &[i32]) -> String {
    let noise = labels.iter().filter(|&&label| label == NOISE).count();
    let (rows, share) = (count(noise, "row"), percent(noise as f64 / labels.len() as f64));
    format!(
        "{}; {rows} ({share}) {} noise.",
        count(clusters, "cluster"),
        if noise == 1 { "is" } else { "are" }
    )
}

/// The rows by cluster, with noise in grey. Places on the Earth have north at the top.
pub fn cluster_map<F: Real>(
    session: &Session,
    rows: Rows<'_, F>,
    labels: &[i32],
    units: Units,
) -> Result<Panel> {
    if units.0 != Metric::Haversine {
        return session.overview(rows, Some(labels));
    }
    let places = Matrix::from_fn(rows.len(), 2, |row, column| rows.row(row)[1 - column])?;
    Ok(session.map("Longitude and latitude", session.rows::<F>(&places)?, Some(labels)))
}

/// The k-distance curve, marked where it passes `eps`.
pub fn k_distance_chart<F: Real>(fit: &KDistancesFit<F, impl AsRef<[u64]>>, eps: F, units: Units) -> Panel {
    let curve = fit.curve();
    let places = (0..curve.len()).rev().step_by(curve.len().div_ceil(RESOLUTION)).rev();
    let title = format!("The eps that makes each row a core row, at {}", count(fit.min_samples(), "sample"));
    let chart = Chart::new(&title, "rows, in ascending order", &units.axis("distance"))
        .curve("k-distance", places.map(|place| (place as f64 + 1.0, units.show(curve[place]))))
        .curve("eps", [1.0, curve.len() as f64].map(|place| (place, units.show(eps))));
    Panel::Chart(Chart { is_logarithmic: true, ..chart })
}

/// The reachability plot. A bar that stands for several rows has the height and the colour of the highest.
pub fn reachability_chart<F: Real>(fit: &OpticsFit<F, impl AsRef<[u64]>>, units: Units) -> Panel {
    let height = |row: &u32| units.show(fit.reachability()[*row as usize]);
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
        Chart::new("Reachability: clusters are valleys", "rows, in order", &units.axis("reachability"));
    Panel::Chart(Chart { patches: patches.collect(), is_logarithmic: true, ..chart })
}

/// The condensed tree as icicles: at each distance, a branch is as wide as the rows that are still in it.
pub fn icicle_chart<F: Real>(tree: CondensedTree<'_, F>, units: Units) -> Panel {
    const STRIPS: f64 = 200.0;
    let (branches, rows): (Vec<_>, _) = (tree.branches().collect(), tree.homes().len());
    let scale = Scale::of(
        tree.levels()
            .iter()
            .map(|&level| units.show(level))
            .chain(branches.iter().map(|branch| units.show(branch.death))),
    );
    let mut levels = vec![vec![]; branches.len()];
    for (&home, &level) in tree.homes().iter().zip(tree.levels()) {
        levels[home as usize].push(scale.clamp(units.show(level)));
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
        let [mut top, death] = [branch.birth, branch.death].map(|distance| scale.clamp(units.show(distance)));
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
    let chart = Chart::new("The condensed tree, with clusters in colour", "rows", &units.axis("distance"));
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
