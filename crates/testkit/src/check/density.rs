//! Invariants of density clustering. Each checker takes the `distance` between any two rows, and trusts it
//! to the last bit.

use skerry_core::{Float, Forest, NOISE};

use super::{Checked, Place, ascending_rows, ensure, ensure_each};

/// The core rows, which ascend, are those whose neighbours within `eps` weigh `min_samples` or more.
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
    ensure_each("a row is a core row if its neighbours weigh enough", Place::Row, weights.len(), |row| {
        let near = weights.iter().enumerate().filter(|&(other, _)| distance(row, other) <= eps);
        let weight: f64 = near.map(|(_, weight)| weight.as_f64()).sum();
        (weight >= min_samples as f64) == cores.binary_search(&(row as u32)).is_ok()
    })
}

/// The `labels` are DBSCAN's for these core rows: those that chains of steps within `eps` connect, and only
/// those, share a label, and any other row has that of a nearest core row within `eps`, or is noise.
///
/// `scratch` has a number for each row.
///
/// ```
/// use skerry_testkit::check::density_clusters;
///
/// let places = [0.0, 1.0, 2.0, 9.0];
/// let gap = |a: usize, b: usize| f64::abs(places[a] - places[b]);
/// assert!(density_clusters(gap, 1.0, &[1], &[0, 0, 0, -1], &mut [0; 4]).is_ok());
/// assert!(density_clusters(gap, 1.0, &[1, 3], &[0, 0, 0, 0], &mut [0; 4]).is_err());
/// ```
pub fn density_clusters<F: Float>(
    distance: impl Fn(usize, usize) -> F,
    eps: F,
    cores: &[u32],
    labels: &[i32],
    scratch: &mut [u32],
) -> Checked {
    ascending_rows(cores, labels.len())?;
    let (mut forest, core) = (Forest::new(&mut scratch[..cores.len()]), |at: usize| cores[at] as usize);
    let pairs = (0..cores.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    for (a, b) in pairs.filter(|&(a, b)| distance(core(a), core(b)) <= eps) {
        forest.join(a as u32, b as u32);
    }
    let place = |at: usize| Place::Row(core(at));
    ensure_each("no core row is noise", place, cores.len(), |at| labels[core(at)] != NOISE)?;
    ensure_each("core rows share a label if they are connected", place, cores.len(), |a| {
        (0..a)
            .all(|b| (labels[core(a)] == labels[core(b)]) == (forest.root(a as u32) == forest.root(b as u32)))
    })?;
    ensure_each(
        "a row has the label of a nearest core row within eps, or is noise",
        Place::Row,
        labels.len(),
        |row| {
            let offers = || (0..cores.len()).map(|at| (distance(row, core(at)), labels[core(at)]));
            match offers().fold(F::INFINITY, |least, offer| least.min(offer.0)) {
                least if least <= eps => offers().any(|offer| offer == (least, labels[row])),
                _ => labels[row] == NOISE,
            }
        },
    )
}

/// The `ordering` and `reachability` are those of OPTICS for these core distances: each row in turn is the
/// most reachable from those before it, the earliest among equals. `scratch` has a value for each row.
///
/// ```
/// use skerry_testkit::check::reachability_order;
///
/// let (places, far) = ([0.0, 5.0, 1.0], f64::INFINITY);
/// let gap = |a: usize, b: usize| f64::abs(places[a] - places[b]);
/// let cores = [1.0, 4.0, 1.0];
/// assert!(reachability_order(gap, far, &cores, &[0, 2, 1], &[far, 4.0, 1.0], &mut [0.0; 3]).is_ok());
/// assert!(reachability_order(gap, far, &cores, &[0, 1, 2], &[far, 5.0, 1.0], &mut [0.0; 3]).is_err());
/// ```
pub fn reachability_order<F: Float>(
    distance: impl Fn(usize, usize) -> F,
    max_eps: F,
    core_distances: &[F],
    ordering: &[u32],
    reachability: &[F],
    scratch: &mut [F],
) -> Checked {
    let rows = core_distances.len();
    ensure("each row has a place and a reachability", [ordering.len(), reachability.len()] == [rows; 2])?;
    // Each row's best offer so far, or NaN once it has had its turn.
    let offers = &mut scratch[..rows];
    offers.fill(F::INFINITY);
    ensure_each("the next row is the most reachable", Place::Entry, rows, |place| {
        let least = offers.iter().fold(F::INFINITY, |least, &offer| least.min(offer));
        let row = ordering[place] as usize;
        if offers.iter().position(|&offer| offer == least) != Some(row) || reachability[row] != least {
            return false;
        }
        offers[row] = F::nan();
        for (other, offer) in offers.iter_mut().enumerate() {
            let own = distance(row, other).max(core_distances[row]);
            if own <= max_eps && own < *offer {
                *offer = own;
            }
        }
        true
    })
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
    ensure("each row has a strength", strengths.len() == labels.len())?;
    ensure_each("a strength is from 0 to 1", Place::Row, labels.len(), |row| {
        (F::ZERO..=F::ONE).contains(&strengths[row])
    })?;
    ensure_each("noise has no strength", Place::Row, labels.len(), |row| {
        labels[row] != NOISE || strengths[row] == F::ZERO
    })
}
