//! Windows along a tube through the centres of two compact groups.
//!
//! One cloud, however it is sliced, gives one hump: a log-concave density, such as a Gaussian or a uniform one, stays
//! so when it is cut to a tube and projected (Prékopa, 1973). This holds in any number of columns.

use alloc::{vec, vec::Vec};

use super::Border;
use super::terrain::{Group, Terrain, squared_distance};
use super::valley::{Valley, Window};

/// The bins from one centre to the other. Half as many again lie beyond each.
const STEPS: usize = 80;
/// The bins by which the ends of a valley move.
const STRIDE: usize = 2 * STEPS / Border::BINS;
/// The bins from the middle of a hump to its ends.
const REACHES: [usize; 6] = [1, 4, 8, 14, 22, 32];
/// The share of the two groups' rows that the tube is wide enough for.
const WIDTH: f64 = 0.9;
/// A shallower valley is no border, however many rows show it.
const SHALLOWEST: f64 = 0.75;
/// The rows that it takes for each column to estimate the shape of the groups.
const ROWS_PER_COLUMN: usize = 10;
/// The share of the groups' scatter that is added in every direction. Without it, a thin curve would be seen from the
/// side on which its bends look like humps.
const RIDGE: f64 = 0.025;

/// The rows of two groups, and those of others that lie among them. Others fill a valley, but make no hump.
pub(super) struct Tube {
    counts: [u32; 2 * STEPS],
    pub valley: Valley,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Tube {
    /// Counts square to the line through the centres, or parallel to long groups, whichever shows more.
    pub fn new(terrain: &Terrain, ends: [&Group; 2]) -> Self {
        let line: Vec<f64> = ends[1].center.iter().zip(&ends[0].center).map(|(to, from)| to - from).collect();
        if dot(&line, &line) == 0.0 {
            return Self { counts: [0; 2 * STEPS], valley: Valley::default() };
        }
        let square = Self::along(terrain, ends, &line, None);
        if line.len() == 1 || ends[0].rows.len() + ends[1].rows.len() < ROWS_PER_COLUMN * line.len() {
            return square;
        }
        let slanted = Self::along(terrain, ends, &line, Some(&discriminant(terrain, ends, &line)));
        if slanted.valley.surprise > square.valley.surprise { slanted } else { square }
    }

    /// The counts in fewer bins, to draw.
    pub fn outline(&self) -> [u32; Border::BINS] {
        core::array::from_fn(|bin| self.counts[bin * STRIDE..][..STRIDE].iter().sum())
    }

    fn along(terrain: &Terrain, ends: [&Group; 2], line: &[f64], normal: Option<&[f64]>) -> Self {
        let [projected, places, asides] = coordinates(terrain, ends, line, normal);
        let inside = [&ends[0].rows[..], &ends[1].rows].concat();
        let mut own: Vec<f64> = inside.iter().map(|&row| asides[row]).collect();
        let radius = *own.select_nth_unstable_by((WIDTH * inside.len() as f64) as usize, f64::total_cmp).1;
        let mut is_in: Vec<bool> = asides.iter().map(|&aside| aside <= radius).collect();
        inside.iter().for_each(|&row| is_in[row] = true);

        let counts = census((0..places.len()).filter(|&row| is_in[row]).map(|row| places[row]));
        let humps = census(inside.iter().map(|&row| places[row]));
        // A plane that was fitted to the rows can dodge about one of them for every two columns.
        let dodged = normal.map_or(0.0, |normal| normal.len() as f64 / 2.0);
        let mut valley = deepest([&humps, &counts], dodged, 1.0);
        if valley.surprise > 0.0 {
            let straightness = straightness(terrain, &inside, &projected, line);
            if straightness < 1.0 {
                valley = deepest([&humps, &counts], dodged, straightness);
            }
        }
        Self { counts, valley }
    }
}

fn census(places: impl Iterator<Item = f64>) -> [u32; 2 * STEPS] {
    let mut counts = [0; 2 * STEPS];
    for place in places.filter(|place| (-0.5..1.5).contains(place)) {
        counts[(((place + 0.5) * STEPS as f64) as usize).min(2 * STEPS - 1)] += 1;
    }
    counts
}

/// Each row's place along the `line`, from 0 at one centre to 1 at the other; the same if it had no part in the
/// centres; and its squared distance from the line.
fn coordinates(terrain: &Terrain, ends: [&Group; 2], line: &[f64], normal: Option<&[f64]>) -> [Vec<f64>; 3] {
    let (count, span, across) = (terrain.len(), dot(line, line), normal.unwrap_or(line));
    let [mut places, mut dots, mut squares] = [(); 3].map(|()| vec![0.0; count]);
    let rise = dot(across, line);
    for (at, column) in terrain.columns().enumerate() {
        let (origin, step, weight) = (ends[0].center[at], line[at], across[at] / rise);
        for (((value, place), dot), square) in column.iter().zip(&mut places).zip(&mut dots).zip(&mut squares)
        {
            let offset = value - origin;
            (*place, *dot, *square) =
                (*place + offset * weight, *dot + offset * step, *square + offset * offset);
        }
    }
    // Rounding must not put a row that is on the line beside it.
    let aside = |((place, dot), square): ((&f64, &f64), &f64)| {
        (square * (1.0 - 1e-9) - place * (2.0 * dot - place * span)).max(0.0)
    };
    let asides = places.iter().zip(&dots).zip(&squares).map(aside).collect();

    let projected = places.clone();
    // A row is left out of its own centre, which in many columns it would pull towards itself.
    for (is_far, group) in [false, true].into_iter().zip(ends).filter(|_| normal.is_none()) {
        let pull = 1.0 / (group.rows.len() as f64 - 1.0);
        for &row in &group.rows {
            let (dot, square) = match is_far {
                true => (span - dots[row], squares[row] - 2.0 * dots[row] + span),
                false => (dots[row], squares[row]),
            };
            let place = (1.0 + pull) * (dot + pull * square) / (span + pull * (2.0 * dot + pull * square));
            places[row] = if is_far { 1.0 - place } else { place };
        }
    }
    [projected, places, asides]
}

/// Fisher's discriminant, by a few steps of conjugate gradients, which stop short of fitting the noise.
fn discriminant(terrain: &Terrain, ends: [&Group; 2], line: &[f64]) -> Vec<f64> {
    let (mut normal, mut residual, mut direction) = (vec![0.0; line.len()], line.to_vec(), line.to_vec());
    let scatter = |group: &&Group| {
        group.rows.iter().map(|&row| squared_distance(terrain.row(row), &group.center)).sum::<f64>()
    };
    let ridge = RIDGE * ends.iter().map(scatter).sum::<f64>();
    for _ in 0..line.len().min(4) {
        let mut product: Vec<f64> = direction.iter().map(|value| ridge * value).collect();
        for group in ends {
            let origin = dot(&group.center, &direction);
            for row in group.rows.iter().map(|&row| terrain.row(row)) {
                let along = dot(row, &direction) - origin;
                let offsets = row.iter().zip(&group.center).map(|(value, center)| value - center);
                product.iter_mut().zip(offsets).for_each(|(sum, offset)| *sum += along * offset);
            }
        }
        let before = dot(&residual, &residual);
        let step = before / dot(&direction, &product);
        if !step.is_finite() {
            break;
        }
        normal.iter_mut().zip(&direction).for_each(|(value, change)| *value += step * change);
        residual.iter_mut().zip(&product).for_each(|(value, change)| *value -= step * change);
        let kept = dot(&residual, &residual) / before;
        direction.iter_mut().zip(&residual).for_each(|(value, residual)| *value = residual + kept * *value);
    }
    normal
}

/// From 1 for `rows` that run straight along the line, to nearly 0 for an arc, whose ends crowd together when it is
/// projected. It is the square of the share of the variance of their offsets from the line that their `places` leave
/// unexplained, in the column where that is least.
fn straightness(terrain: &Terrain, rows: &[usize], places: &[f64], line: &[f64]) -> f64 {
    const PARTS: usize = 8;
    let (count, blur) = (rows.len() as f64, 1e-4 * dot(line, line));
    let unexplained = |(column, step): (&[f64], &f64)| {
        let offset = |row: usize| column[row] - places[row] * step;
        let mean = rows.iter().map(|&row| offset(row)).sum::<f64>() / count;
        let (mut parts, mut squares) = ([(0.0, 0.0); PARTS], 0.0);
        for (offset, place) in rows.iter().map(|&row| (offset(row) - mean, places[row])) {
            let (size, sum) = &mut parts[(((place + 0.5) * (PARTS / 2) as f64) as usize).min(PARTS - 1)];
            (*size, *sum, squares) = (*size + 1.0, *sum + offset, squares + offset * offset);
        }
        let explained: f64 = parts.iter().map(|(size, sum)| sum * sum / f64::max(*size, 1.0)).sum();
        ((squares - explained) / (count - PARTS as f64) + blur) / (squares / count + blur)
    };
    // Chance explains a little in some column.
    let least = terrain.columns().zip(line).map(unexplained).fold(1.0, f64::min) + 12.0 / count;
    (least * least).clamp(0.02, 1.0)
}

/// The most surprising valley between the centres, beyond what a bend of this `straightness` explains.
fn deepest(counts: [&[u32; 2 * STEPS]; 2], dodged: f64, straightness: f64) -> Valley {
    let [humps, floors] = counts.map(|counts| {
        let mut before = [0; 2 * STEPS + 1];
        (0..2 * STEPS).for_each(|bin| before[bin + 1] = before[bin] + counts[bin]);
        move |from: usize, to: usize| Window {
            rows: f64::from(before[to] - before[from]),
            size: (to - from) as f64,
        }
    });
    let (near, far) = (STEPS / 2, 3 * STEPS / 2);
    let mut best = Valley::default();
    for from in (near + STRIDE..far).step_by(STRIDE) {
        for to in (from + STRIDE..far).step_by(STRIDE) {
            let Window { rows, size } = floors(from, to);
            let floor = Window { rows: rows + dodged, size: size * straightness };
            let sides = [
                REACHES.map(|reach| humps(near - reach, from.min(near + reach))),
                REACHES.map(|reach| humps(to.max(far - reach), far + reach)),
            ];
            if sides
                .iter()
                .all(|side| side.iter().any(|&hump| Valley::may_exceed(hump, floor, best.surprise.max(1.0))))
            {
                let [rise, fall] = sides.map(|side| {
                    side.map(|hump| Valley::new(hump, floor, SHALLOWEST))
                        .into_iter()
                        .fold(Valley::default(), Valley::max)
                });
                best = best.max(rise.min(fall));
            }
        }
    }
    Valley { thinning: 1.0 - (1.0 - best.thinning) * straightness, ..best }
}
