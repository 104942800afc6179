//! Where a restart on sparse rows begins. Greedy k-means++ works on a [pool](crate::kmeans::pool), as for dense ones.

use skerry_core::{Float, Known, Rows, Shape, Stream, layout, scratch::product};
use skerry_kernels::{dispatch, sparse::gather};

use super::Restart;
use crate::{
    kmeans::{
        Seeding,
        pool::{SPENT, capacity},
        seeding::{stratified, trials},
    },
    weights::draw_out_of,
};

/// The most candidates for a centre: the lanes of their table.
const LANES: usize = 16;

layout! {
    pub(super) struct Pool<F>(shape: Shape, clusters: usize) {
        rows: [u32; capacity(shape.rows, clusters)],
        /// What each member stands for, its point's factor, and that point's squared length.
        members: [[f64; 3]; capacity(shape.rows, clusters)],
        /// Each member's squared distance to the nearest centre, and to each candidate.
        squared: [f64; capacity(shape.rows, clusters)],
        tried: [F; capacity(shape.rows, clusters), LANES],
        /// The candidates, with a line for each column.
        table: [F; product(&[shape.columns, LANES])],
    }
}

impl<F: Float, K: Known> Restart<'_, F, K> {
    /// Makes the first centres: the `start`, if there is one.
    pub fn seed(&mut self, start: Option<Rows<'_, F>>, stream: &mut Stream) {
        self.counted.fill(-1);
        if let Some(start) = start {
            return self.table.load(start, self.exec);
        }
        self.table.clear(self.exec);
        let (wanted, weights, mut count) = (self.options.clusters, self.weights, 0);
        let drawn = if self.options.seeding == Seeding::Random { wanted } else { 1 };
        stratified(
            self.rows.len(),
            |row| weights.at(row),
            drawn,
            stream,
            |row, hits| {
                (count..count + hits).for_each(|lane| self.place(lane, row));
                count += hits;
            },
        );
        while count < wanted {
            let before = count;
            let is_whole = self.add_centers_from_pool(&mut count, stream);
            if is_whole || count == before {
                break;
            }
        }
    }

    /// Makes a centre of a `row`, in an empty `lane`.
    fn place(&mut self, lane: usize, row: usize) {
        self.table.add(lane, self.point(row), F::ONE);
        self.table.set_weight(lane, 1.0);
    }

    /// Adds centres until the pool is spent, and says whether it held all the rows.
    #[inline(never)]
    fn add_centers_from_pool(&mut self, count: &mut usize, stream: &mut Stream) -> bool {
        self.label_and_measure();
        let (words, wanted) = (core::mem::take(&mut self.spare), self.options.clusters);
        let pool = Pool::<F>::carve(words, self.shape(), wanted);
        let (size, mut members) = (pool.rows.len(), 0);
        let mut join = |row: usize, weight: f64| {
            let point = self.point(row);
            let length = point.entries().map(|(_, value)| value.as_f64() * value.as_f64()).sum();
            (pool.rows[members], pool.members[members]) =
                (row as u32, [weight, point.factor.as_f64(), length]);
            pool.squared[members] = self.squared[row];
            members += 1;
        };
        let is_whole = size == self.rows.len();
        if is_whole {
            (0..size).for_each(|row| join(row, self.weights.at(row).as_f64()));
        } else {
            let mass = |row: usize| self.weights.at(row).as_f64() * self.squared[row];
            stratified(self.rows.len(), mass, size, stream, |row, hits| {
                join(row, hits as f64 / self.squared[row]);
            });
        }

        let mut pool =
            Pool { rows: &mut pool.rows[..members], squared: &mut pool.squared[..members], ..pool };
        pool.table.fill(F::ZERO);
        let spent = if is_whole { 0.0 } else { SPENT * pool.masses().sum::<f64>() };
        while *count < wanted && pool.masses().sum::<f64>() > spent {
            let row = self.next_center(&mut pool, stream);
            self.place(*count, row);
            *count += 1;
        }
        self.spare = words;
        is_whole
    }

    /// The best of a few candidates, which the `pool` then counts as a centre.
    fn next_center(&self, pool: &mut Pool<'_, F>, stream: &mut Stream) -> usize {
        const TASK_MEMBERS: usize = 1024;
        let (total, count) = (pool.masses().sum(), trials(self.options.clusters).min(LANES));
        let mut candidates = [0; LANES];
        candidates[..count].fill_with(|| draw_out_of(total, pool.masses(), stream));
        let write = |pool: &mut Pool<'_, F>, factor: F| {
            for (lane, &member) in candidates[..count].iter().enumerate() {
                for (column, value) in self.point(pool.rows[member] as usize).entries() {
                    pool.table[column * LANES + lane] = factor * value;
                }
            }
        };
        write(pool, F::ONE);
        let (table, exec) = (&*pool.table, self.exec);
        exec.for_each(pool.rows.chunks(TASK_MEMBERS).zip(pool.tried.chunks_mut(TASK_MEMBERS * LANES)), |(rows, tried)| {
            dispatch!(wide exec, simd => for (&row, dots) in rows.iter().zip(tried.as_chunks_mut::<LANES>().0) {
                gather(simd, self.rows.row(row as usize), table, dots);
            });
        });
        write(pool, F::ZERO);

        let lengths = candidates.map(|member| pool.members[member][2]);
        let distance = |[_, factor, length]: [f64; 3], dot: F, lane: usize| {
            let (both, dot) = (length + lengths[lane], 2.0 * factor * dot.as_f64());
            // What is left of equal rows is rounding.
            if both - dot > 8.0 * F::EPSILON.as_f64() * both { both - dot } else { 0.0 }
        };
        let (mut inertias, tried) = ([0.0; LANES], pool.tried.as_chunks::<LANES>().0);
        dispatch!(wide exec, _simd => for ((&squared, &member), dots) in pool.squared.iter().zip(&*pool.members).zip(tried) {
            for lane in 0..LANES {
                let own = distance(member, dots[lane], lane);
                inertias[lane] += member[0] * if own < squared { own } else { squared };
            }
        });
        let best = (0..count).fold(0, |best, lane| if inertias[lane] < inertias[best] { lane } else { best });
        for ((squared, &member), dots) in pool.squared.iter_mut().zip(&*pool.members).zip(tried) {
            *squared = squared.min(distance(member, dots[best], best));
        }
        pool.squared[candidates[best]] = 0.0;
        pool.rows[candidates[best]] as usize
    }
}

impl<F: Float> Pool<'_, F> {
    /// Each member's share of the inertia.
    fn masses(&self) -> impl Iterator<Item = f64> + Clone {
        self.squared.iter().zip(&*self.members).map(|(squared, [weight, ..])| squared * weight)
    }
}
