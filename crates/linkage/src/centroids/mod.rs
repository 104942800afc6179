//! Clusters as weighted points, for Ward, centroid and median linkage in linear memory. Under complete and
//! average linkage those points only rule out clusters: see [`members`].

mod boxes;
pub(crate) mod members;
pub(crate) mod scan;
mod search;

pub(crate) use boxes::{BoxedCentroids, Boxes, WIDTH};
use skerry_core::{Float, Rows, Shape, layout};
use skerry_kernels::{distance::squared_distance, simd::Simd, sort::sort_by};

use self::members::Members;
use crate::Method;

layout! {
    pub(crate) struct Points<F>(shape: Shape) {
        /// Each cluster's point, with the most spread column first.
        centers: [F; shape.rows, shape.columns],
        /// Each cluster's weight, as a share of half the square of `unit`, so that no key can overflow.
        weights: [F; shape.rows],
        /// Under Ward's method, what the root of a key is multiplied by to give a height.
        unit: [F; 1],
        /// For each column: its spread and its origin; and the columns by falling spread.
        surveyed: [[F; 2]; shape.columns],
        ranking: [u32; shape.columns],
    }
}

/// The key of two clusters is their squared distance, divided by the sum of their [`ease`](Self::ease).
pub(crate) struct Centroids<'a, F: Float> {
    points: Points<'a, F>,
    method: Method,
}

impl<'a, F: Float> Centroids<'a, F> {
    pub fn new(words: &'a mut [u64], shape: Shape, method: Method) -> Self {
        Self { points: Points::carve(words, shape), method }
    }

    /// Makes each of `rows` a cluster.
    pub fn start(&mut self, rows: Rows<'_, F>, given: Option<&[F]>) {
        self.survey(rows);
        let Points { centers, weights, unit, surveyed, ranking } = &mut self.points;
        for (center, row) in centers.chunks_exact_mut(rows.columns()).zip(rows.iter()) {
            for (value, &column) in center.iter_mut().zip(&**ranking) {
                *value = row[column as usize] - surveyed[column as usize][1];
            }
        }
        // A power of two changes no digit.
        let total = given.map_or(F::of_usize(rows.len()), |given| given.iter().sum()).max(F::TINY);
        let mut root = F::ONE;
        while root * root < total + total {
            root += root;
        }
        while root * root > F::of(8.0) * total {
            root *= F::of(0.5);
        }
        for (row, weight) in weights.iter_mut().enumerate() {
            let share = given.map_or(F::ONE, |given| given[row]) / (root * root) * F::of(2.0);
            *weight = share.max(F::of(4.0) * F::TINY);
        }
        unit[0] = if self.method == Method::Ward { root } else { F::ONE };
    }

    /// Ranks the columns, and finds any offset that can be taken from one without rounding (Sterbenz, 1974).
    fn survey(&mut self, rows: Rows<'_, F>) {
        let Points { surveyed, ranking, centers, .. } = &mut self.points;
        let highs = &mut centers[..rows.columns()];
        highs.copy_from_slice(rows.row(0));
        surveyed.iter_mut().zip(rows.row(0)).for_each(|(column, &value)| *column = [F::ZERO, value]);
        for (index, row) in rows.iter().enumerate() {
            let other = index + rows.len() / 2;
            let other = rows.row(if other < rows.len() { other } else { other - rows.len() });
            for (([spread, low], high), (&value, &other)) in
                surveyed.iter_mut().zip(&mut *highs).zip(row.iter().zip(other))
            {
                *spread += (value - other).abs();
                *low = if value < *low { value } else { *low };
                *high = if value > *high { value } else { *high };
            }
        }
        for ([_, origin], &mut high) in surveyed.iter_mut().zip(highs) {
            let low = *origin;
            *origin = if high <= low + low || low >= high + high { low } else { F::ZERO };
        }
        ranking.iter_mut().zip(0..).for_each(|(place, column)| *place = column);
        let spread = |column: &u32| &surveyed[*column as usize][0];
        sort_by(ranking, |a, b| spread(b).total_cmp(spread(a)).then(a.cmp(b)));
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.points.ranking.len()
    }

    #[inline(always)]
    pub fn center(&self, cluster: u32) -> &[F] {
        &self.points.centers[cluster as usize * self.columns()..][..self.columns()]
    }

    /// How easily a cluster merges: under Ward's method the reciprocal of its weight, and otherwise a half.
    #[inline(always)]
    pub fn ease(&self, cluster: u32) -> F {
        if self.method == Method::Ward { F::ONE / self.points.weights[cluster as usize] } else { F::of(0.5) }
    }

    #[inline(always)]
    pub fn key<S: Simd>(&self, simd: S, a: u32, b: u32) -> F {
        squared_distance(simd, self.center(a), self.center(b)) / (self.ease(a) + self.ease(b))
    }

    /// What the root of a key is multiplied by to give a height.
    pub fn unit(&self) -> F {
        self.points.unit[0]
    }

    /// Makes `absorbed` part of `kept`, and returns whether `absorbed` was the heavier.
    #[inline]
    pub fn merge(&mut self, kept: u32, absorbed: u32) -> bool {
        let (columns, Points { centers, weights, .. }) = (self.columns(), &mut self.points);
        let (kept, absorbed) = (kept as usize, absorbed as usize);
        let swapped = weights[absorbed] > weights[kept];
        let (heavy, light) = if swapped { (absorbed, kept) } else { (kept, absorbed) };
        let total = weights[heavy] + weights[light];
        let share = if self.method == Method::Median { F::of(0.5) } else { weights[light] / total };
        // A step from the heavier point: equal points stay exactly equal.
        for column in 0..columns {
            let from = centers[heavy * columns + column];
            centers[kept * columns + column] = from + (centers[light * columns + column] - from) * share;
        }
        weights[kept] = total;
        swapped
    }

    /// Moves `cluster` to the mean of its rows, so that its point is rounded once, and not at every merge.
    pub fn place_at_mean(&mut self, cluster: u32, members: &Members<'_, F>) {
        let (first, offset) = (members.rows.row(cluster as usize), members.mean_offset(cluster));
        let Points { centers, surveyed, ranking, .. } = &mut self.points;
        for (value, &column) in centers[cluster as usize * first.len()..].iter_mut().zip(&**ranking) {
            let column = column as usize;
            *value = F::of((first[column] - surveyed[column][1]).as_f64() + offset[column]);
        }
    }
}
