//! Invariants of density clustering. Each checker takes the `distance` between any two rows, and trusts it
//! to the last bit.

use skerry_core::{__private::UnionFind, Float, NOISE};

use super::{
    Checked, Details, Place, Violation, ascending_rows, clusters::label_range, ensure_count, ensure_each,
    room_for, widened,
};

/// The core rows, which ascend, are those whose neighbours within `eps` weigh `min_samples` or more.
///
/// `weights` has one for each row, and a row is its own neighbour. A sum may fall short by the rounding of the
/// weights and of adding them.
///
/// ```
/// use skerry_testkit::check::{Place, core_rows};
///
/// let gap = |a: usize, b: usize| a.abs_diff(b) as f64;
/// assert!(core_rows(gap, &[1.0; 4], 1.0, 3, &[1, 2]).is_ok());
/// assert_eq!(core_rows(gap, &[1.0; 4], 1.0, 3, &[0, 1, 2]).unwrap_err().place, Place::Row(0));
/// ```
pub fn core_rows<F: Float>(
    distance: impl Fn(usize, usize) -> F,
    weights: &[F],
    eps: F,
    min_samples: usize,
    cores: &[u32],
) -> Checked {
    ascending_rows(cores, weights.len())?;
    let weigh = |is_near: &dyn Fn(usize) -> bool| {
        let near = (0..weights.len()).filter(|&other| is_near(other));
        let (sum, count) =
            near.fold((0.0, 0.0), |(sum, count), other| (sum + weights[other].as_f64(), count + 1.0));
        (sum, sum * (1.0 + F::EPSILON.as_f64() + count * f64::EPSILON) >= min_samples as f64)
    };
    (0..weights.len()).try_for_each(|row| {
        let (weight, is_enough) = weigh(&|other| distance(row, other) <= eps);
        let (place, is_core) = (Place::Row(row), cores.binary_search(&(row as u32)).is_ok());
        if is_core || !is_enough {
            let rule = "a core row's neighbours weigh enough";
            return place.ensure(rule, is_enough || !is_core).found(weight).expected(min_samples as f64);
        }
        let on_edge = (0..weights.len()).find(|&other| distance(row, other) == eps);
        match on_edge.filter(|_| !weigh(&|other| distance(row, other) < eps).1) {
            Some(other) => {
                let rule = "a row is a core row if its neighbours weigh enough with those at exactly eps";
                place.ensure(rule, false).other(Place::Row(other))
            }
            None => {
                let rule = "a row is a core row if its neighbours weigh enough, as exactly min_samples does";
                place.ensure(rule, false).found(weight)
            }
        }
    })
}

/// The `labels` are DBSCAN's for these core rows: those that chains of steps within `eps` connect, and only
/// those, share a label. Any other row has that of a core row within `eps`, or is noise if there is none.
///
/// Any such core row will do, as in the textbook: [`nearest_cores`] asks for more. `scratch` has a place for
/// each row.
///
/// ```
/// use skerry_testkit::check::density_clusters;
///
/// let places = [0.0, 1.0, 2.0, 9.0];
/// let gap = |a: usize, b: usize| f64::abs(places[a] - places[b]);
/// assert!(density_clusters(4, gap, 1.0, &[1], &[0, 0, 0, -1], &mut [0; 4]).is_ok());
/// assert!(density_clusters(4, gap, 1.0, &[1, 3], &[0, 0, 0, 0], &mut [0; 4]).is_err());
/// ```
pub fn density_clusters<F: Float>(
    rows: usize,
    distance: impl Fn(usize, usize) -> F,
    eps: F,
    cores: &[u32],
    labels: &[i32],
    scratch: &mut [u32],
) -> Checked {
    let (cores, mut forest) = (labeled_cores(rows, cores, labels)?, UnionFind::new(room_for(rows, scratch)?));
    let pairs = cores.clone().flat_map(|a| cores.clone().take_while(move |&b| b < a).map(move |b| (a, b)));
    for (a, b) in pairs.clone().filter(|&(a, b)| distance(a, b) <= eps) {
        forest.join(a as u32, b as u32);
    }
    cores
        .clone()
        .try_for_each(|core| Place::Row(core).ensure("no core row is noise", labels[core] != NOISE))?;
    for (a, b) in pairs {
        let holds = (labels[a] == labels[b]) == (forest.root(a as u32) == forest.root(b as u32));
        Place::Row(a)
            .ensure("core rows share a label if and only if they are connected", holds)
            .found(labels[a].into())
            .other(Place::Row(b))?;
    }
    (0..rows).try_for_each(|row| {
        let near = cores.clone().filter(|&core| distance(row, core) <= eps);
        labeled_as_one_of(
            "a row has the label of a core row within eps, or is noise if there is none",
            row,
            near,
            labels,
        )
    })
}

/// Each row has the label of a nearest core row within `eps`, or is noise if there is none. That keeps DBSCAN's
/// labels from following the row order, but for ties.
///
/// ```
/// use skerry_testkit::check::nearest_cores;
///
/// let places = [0.0, 2.0, 3.0];
/// let gap = |a: usize, b: usize| f64::abs(places[a] - places[b]);
/// assert!(nearest_cores(3, gap, 2.0, &[0, 2], &[0, 1, 1]).is_ok());
/// assert!(nearest_cores(3, gap, 2.0, &[0, 2], &[0, 0, 1]).is_err());
/// ```
pub fn nearest_cores<F: Float>(
    rows: usize,
    distance: impl Fn(usize, usize) -> F,
    eps: F,
    cores: &[u32],
    labels: &[i32],
) -> Checked {
    let cores = labeled_cores(rows, cores, labels)?;
    (0..rows).try_for_each(|row| {
        let least = cores.clone().fold(eps, |least, core| least.min(distance(row, core)));
        let nearest = cores.clone().filter(|&core| distance(row, core) == least);
        labeled_as_one_of(
            "a row has the label of a nearest core row within eps, or is noise if there is none",
            row,
            nearest,
            labels,
        )
    })
}

/// The `cores`, once they and the `labels` are known to be of so many `rows`.
fn labeled_cores(
    rows: usize,
    cores: &[u32],
    labels: &[i32],
) -> Result<impl Iterator<Item = usize> + Clone, Violation> {
    ensure_count("each row has a label", labels.len(), rows)?;
    label_range(labels, usize::MAX)?;
    ascending_rows(cores, rows).map(|()| cores.iter().map(|&core| core as usize))
}

/// A rule that `row` has the label of one of the `cores`, or is noise if there are none.
fn labeled_as_one_of(
    rule: &'static str,
    row: usize,
    mut cores: impl Iterator<Item = usize>,
    labels: &[i32],
) -> Checked {
    let is = |label: i32| Place::Row(row).ensure_near(rule, labels[row].into(), label.into(), 0.0);
    match cores.next() {
        None => is(NOISE),
        Some(_) if cores.any(|core| labels[core] == labels[row]) => Ok(()),
        Some(first) => is(labels[first]).other(Place::Row(first)),
    }
}

/// Each of `found` is the least distance within which its row has `min_samples` rows, itself included, or
/// infinity if that is above `max_eps`.
///
/// ```
/// use skerry_testkit::check::core_distances;
///
/// let places = [0.0, 5.0, 1.0];
/// let gap = |a: usize, b: usize| f64::abs(places[a] - places[b]);
/// assert!(core_distances(3, gap, 2.0, 2, &[1.0, f64::INFINITY, 1.0]).is_ok());
/// assert!(core_distances(3, gap, 9.0, 2, &[1.0, 5.0, 1.0]).is_err());
/// ```
pub fn core_distances<F: Float>(
    rows: usize,
    distance: impl Fn(usize, usize) -> F,
    max_eps: F,
    min_samples: usize,
    found: &[F],
) -> Checked {
    ensure_count("each row has a core distance", found.len(), rows)?;
    widened(found).enumerate().try_for_each(|(row, found)| {
        let (all, mut reach) = ((0..rows).map(|other| distance(row, other)), F::ZERO);
        while reach < F::INFINITY && all.clone().filter(|&other| other <= reach).count() < min_samples {
            reach = all.clone().filter(|&other| reach < other && other <= max_eps).fold(F::INFINITY, F::min);
        }
        Place::Row(row).ensure_near(
            "a core distance just reaches min_samples rows",
            found,
            reach.as_f64(),
            0.0,
        )
    })
}

/// The `ordering` and `reachability` are those of OPTICS for these [`core_distances`]: each row in turn is
/// the most reachable from those before it, the earliest among equals. `scratch` has a place for each row.
///
/// It compares exactly. Skerry's OPTICS takes distances that differ only by rounding for equal, which
/// [`reachability_order_within`] allows for.
///
/// ```
/// use skerry_testkit::check::reachability_order;
///
/// let (places, far) = ([0.0, 5.0, 1.0], f64::INFINITY);
/// let gap = |a: usize, b: usize| f64::abs(places[a] - places[b]);
/// let cores = [1.0, 4.0, 1.0];
/// assert!(reachability_order(3, gap, far, &cores, &[0, 2, 1], &[far, 4.0, 1.0], &mut [0.0; 3]).is_ok());
/// assert!(reachability_order(3, gap, far, &cores, &[0, 1, 2], &[far, 5.0, 1.0], &mut [0.0; 3]).is_err());
/// ```
pub fn reachability_order<F: Float>(
    rows: usize,
    distance: impl Fn(usize, usize) -> F,
    max_eps: F,
    core_distances: &[F],
    ordering: &[u32],
    reachability: &[F],
    scratch: &mut [F],
) -> Checked {
    let walk = (ordering, reachability);
    reachability_order_within(rows, distance, max_eps, core_distances, walk, |_| F::ZERO, scratch)
}

/// As [`reachability_order`], but where other reachabilities exceed the least by no more than `rounding(least)`,
/// any of those rows may be next. [`distance_rounding`] derives that bound from the coordinates.
///
/// ```
/// use skerry_testkit::check::{distance_rounding, reachability_order_within};
///
/// // In binary, 0.4 is a little farther from 0.3 than 0.2 is.
/// let (places, far) = ([0.3, 0.4, 0.2], f64::INFINITY);
/// let gap = |a: usize, b: usize| f64::abs(places[a] - places[b]);
/// let walk = (&[0, 1, 2][..], &[far, gap(0, 1), gap(0, 2)][..]);
/// assert!(reachability_order_within(3, gap, far, &[0.0; 3], walk, distance_rounding(0.4), &mut [0.0; 3]).is_ok());
/// ```
pub fn reachability_order_within<F: Float>(
    rows: usize,
    distance: impl Fn(usize, usize) -> F,
    max_eps: F,
    core_distances: &[F],
    (ordering, reachability): (&[u32], &[F]),
    rounding: impl Fn(F) -> F,
    scratch: &mut [F],
) -> Checked {
    ensure_count("each row has a core distance", core_distances.len(), rows)?;
    ensure_count("each row has a place in the ordering", ordering.len(), rows)?;
    ensure_count("each row has a reachability", reachability.len(), rows)?;
    ensure_each("a core distance is 0 or more", Place::Row, widened(core_distances), |core| core >= 0.0)?;
    // Each row's best offer so far, or NaN once it has had its turn.
    let offers = room_for(rows, scratch)?;
    offers.fill(F::INFINITY);
    for (place, &next) in ordering.iter().enumerate() {
        let least = offers.iter().fold(F::INFINITY, |least, &offer| least.min(offer));
        let limit = least + rounding(least);
        let is_rounded = |offer: F| least < offer && offer <= limit;
        let is_free = offers.get(next as usize).is_some_and(|&offer| offer == least || is_rounded(offer))
            && offers.iter().any(|&offer| is_rounded(offer));
        let row =
            if is_free { next as usize } else { offers.iter().take_while(|&&offer| offer != least).count() };
        let rule = "the next row is the most reachable, and the earliest among equals";
        Place::Entry(place).ensure_near(rule, next.into(), row as f64, 0.0)?;
        let rule = "a reachability is the least from the rows before it";
        Place::Row(row).ensure_near(rule, reachability[row].as_f64(), offers[row].as_f64(), 0.0)?;
        offers[row] = F::nan();
        for (other, offer) in offers.iter_mut().enumerate() {
            let own = distance(row, other).max(core_distances[row]);
            if own <= max_eps && own < *offer {
                *offer = own;
            }
        }
    }
    Ok(())
}

/// For each distance, the most by which rounding can part it from an equal one, among rows whose absolute values add
/// up to no more than `size`. That is 0 for given distances, and under a metric that does not grow with the coordinates.
///
/// Rounding four rows twice makes 4ε × `size`, and one more ε is for the bound's own rounding. Arithmetic may spoil
/// the last quarter of the distance's digits. However coarse the coordinates are, the bound is within 1/256 of it.
///
/// ```
/// use skerry_testkit::check::distance_rounding;
///
/// assert!(distance_rounding(100.0f64)(1.0) < 2e-12 && distance_rounding(100.0f32)(1.0) < 7e-5);
/// ```
pub fn distance_rounding<F: Float>(size: F) -> impl Fn(F) -> F + Copy {
    let (coordinates, share) = (F::of(5.0) * F::EPSILON * size, F::EPSILON.sqrt() * F::EPSILON.sqrt().sqrt());
    move |distance| (coordinates + share * distance).min(distance / F::of(256.0))
}

/// Each row's strength of membership, as HDBSCAN gives it, is from 0 to 1, and 0 for noise.
///
/// ```
/// use skerry_testkit::check::strengths;
///
/// assert!(strengths(&[0, 0, -1], &[1.0, 0.4, 0.0]).is_ok());
/// assert!(strengths(&[0, 0, -1], &[1.0, 0.4, 0.1]).is_err());
/// ```
pub fn strengths<F: Float>(labels: &[i32], strengths: &[F]) -> Checked {
    ensure_count("each row has a strength", strengths.len(), labels.len())?;
    widened(strengths).zip(labels).enumerate().try_for_each(|(row, (strength, &label))| {
        Place::Row(row)
            .ensure("a strength is from 0 to 1", (0.0..=1.0).contains(&strength))
            .found(strength)?;
        Place::Row(row).ensure("noise has no strength", label != NOISE || strength == 0.0).found(strength)
    })
}
