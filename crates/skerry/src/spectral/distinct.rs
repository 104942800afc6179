//! Setting copies aside. They would fill each other's neighbour lists, and form islands that the data lacks.
//!
//! Rows at a distance of 0 make one *distinct row*. Those are numbered in the order of their first rows.

use skerry_affinities::{Directed, Locality};
use skerry_core::{
    Distances, Float, Forest, Input, Neighbors, Rows, Shape, Source, bytemuck::cast_slice_mut, layout,
    number_by_first_row, scratch::max,
};

/// A sample's number is kept as two digits in this base, which either float holds exactly.
const BASE: usize = 1 << 16;

layout! {
    pub(super) struct Distinct<F>(shape: Shape) {
        /// How many rows each distinct one stands for.
        counts: [u32; shape.rows],
        /// The values of each, or its number among the samples of given distances.
        values: [F; shape.rows, max(shape.columns, 2)],
    }
}

impl<F: Float> Distinct<'_, F> {
    /// Writes the distinct row that each row of `source` is to `numbers`, and returns how many there are.
    #[inline(never)]
    pub fn find(&mut self, source: Source<'_, F>, neighbors: Neighbors<'_, F>, numbers: &mut [i32]) -> usize {
        let mut forest = Forest::new(self.counts);
        for row in 0..numbers.len() {
            let (others, distances) = neighbors.row(row);
            for (&other, _) in others.iter().zip(distances).take_while(|&(_, &gap)| gap == F::ZERO) {
                forest.join(row as u32, other);
            }
        }
        numbers.iter_mut().zip(0..).for_each(|(number, row)| *number = forest.root(row) as i32);
        let distinct = number_by_first_row(numbers, cast_slice_mut(self.counts));
        if distinct < numbers.len() {
            self.gather(source, numbers);
        }
        distinct
    }

    fn gather(&mut self, source: Source<'_, F>, numbers: &[i32]) {
        self.counts.fill(0);
        for (row, number) in numbers.iter().map(|&number| number as usize).enumerate() {
            self.counts[number] += 1;
            if self.counts[number] == 1 {
                let digits = [row / BASE, row % BASE].map(F::of_usize);
                let values = if let Source::Rows(rows) = source { rows.row(row) } else { &digits };
                self.values[number * values.len()..][..values.len()].copy_from_slice(values);
            }
        }
    }

    /// Calls `work` with the so many `distinct` rows of `source` as an input.
    pub fn as_input<T>(
        &self,
        source: Source<'_, F>,
        distinct: usize,
        work: impl FnOnce(Input<'_, F>) -> T,
    ) -> T {
        let packed = |columns| Rows::packed(&self.values[..distinct * columns], columns);
        let sample = |digits: &[F]| digits[0].as_usize() * BASE + digits[1].as_usize();
        let measure;
        work(match source {
            Source::Distances(all) => {
                measure = move |a: &[F], b: &[F]| all.between(sample(a), sample(b));
                Distances::measured(packed(2), &measure).into()
            }
            _ => packed(Input::from(source).shape().columns).into(),
        })
    }

    /// A row with more copies than a whole neighbourhood has rows needs no others to make a cluster. It keeps only
    /// its edges to the rows that list it too, so that it is an island if it lies apart.
    #[inline(never)]
    pub fn free_heavy_rows(&self, directed: Directed<'_, F>, distinct: usize) {
        let (k, rows) = (directed.targets.len() / distinct, self.counts.len());
        let heavy = (k as u64 + 1) * rows as u64 / distinct as u64;
        let list = |place: u32| place as usize * k..(place as usize + 1) * k;
        for (place, &row) in (0..).zip(&*Locality::carve(directed.locality, distinct).order) {
            if u64::from(self.counts[row as usize]) >= heavy {
                for edge in list(place) {
                    if !directed.targets[list(directed.targets[edge])].contains(&place) {
                        directed.weights[edge] = F::ZERO;
                    }
                }
            }
        }
    }
}

/// Gives each row the `columns` values of its distinct row, which are at the front of `values`.
pub(super) fn spread<F: Copy>(values: &mut [F], columns: usize, numbers: &[i32]) {
    // Backwards, since no row comes before its distinct row's place.
    for (row, &number) in numbers.iter().enumerate().rev() {
        let from = number as usize * columns;
        values.copy_within(from..from + columns, row * columns);
    }
}
