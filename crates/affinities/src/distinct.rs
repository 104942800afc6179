//! Setting copies aside. They would fill each other's neighbour lists, and those of the rows around them.

use skerry_core::{
    Algorithm, Distances, Exec, Float, Input, Kind, Known, Neighbors, Result, Rows, Shape, Source,
    SparseRows, Step, finished, layout,
    scope::SPARSE,
    scratch::{all_of, any_of, product, take},
};
use skerry_neighbors::{
    __private::Steps,
    __private::copies::{self, first_rows},
};

use crate::{lists::Lists, symmetric::Directed};

/// A sample's number is kept as two digits in this base, which either float holds exactly.
const BASE: usize = 1 << 16;

/// The entries of given lists, or of sparse rows.
const fn entries(shape: Shape) -> usize {
    if let Kind::Neighbors(k) = shape.kind { product(&[shape.rows, k]) } else { shape.stored() }
}

layout! {
    /// The input without its copies. It lies at the end of the scratch, and is written only if there are some.
    struct Gathered<F>(shape: Shape) {
        /// The values of each distinct row, or its number among the samples of given distances.
        values: [F; shape.rows, match shape.kind { Kind::Distances => 2, Kind::Rows => shape.columns, _ => 0 }],
        offsets: [u32; if shape.is_sparse() { all_of(&[shape.rows, 1]) } else { 0 }],
        indices: [u32; entries(shape)],
        /// The distances of lists, or the values of sparse rows.
        entries: [F; entries(shape)],
    }
}

/// The scratch of a search, which then holds the [`Directed`] lists, and behind it the neighbours that are found.
fn split_found<'a, F: Float>(
    scratch: &'a mut [u64],
    lists: &Lists,
    shape: Shape,
) -> (&'a mut [u64], &'a mut [u64]) {
    scratch.split_at_mut(scratch.len() - lists.result_len::<F>(shape))
}

/// The state of a run that finds the *distinct rows* of an input, and then their neighbours.
///
/// Rows that the metric cannot tell apart, or at a given distance of 0, make one distinct row. Those are numbered
/// in the order of their first rows. Given lists lose their copies, and may end in *missing* entries, which lead to
/// the row itself at an infinite distance.
///
/// Every call takes the same input and scratch.
///
/// ```
/// use skerry_affinities::{__private::{Distinct, Lists}, Exec, Input, Step};
///
/// let (input, lists, exec) = (Input::from(&[[0.0f32], [5.0], [-0.0], [7.0]]), Lists::new(1), Exec::serial());
/// let mut scratch = vec![0; Distinct::scratch_len::<f32>(&lists, input.shape(), 1, 0)];
/// let (mut distinct, mut numbers) = (Distinct::new(input.shape()), [0; 4]);
/// while distinct.find(&lists, input.source, &mut numbers, &mut scratch, exec)? != Step::Done {}
/// while distinct.search(&lists, input.source, &mut scratch, exec)? != Step::Done {}
/// assert_eq!(numbers, [0, 1, 0, 2]);
/// distinct.weigh(&lists, input.source, &mut scratch, |found, _| assert_eq!(found.indices(), [1, 2, 1]));
/// # Ok::<(), skerry_affinities::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Distinct {
    shape: Shape,
    steps: usize,
    search: Option<Option<Steps>>,
}

impl Distinct {
    /// Before the first step, on an input of `shape`.
    pub const fn new(shape: Shape) -> Self {
        Self { shape, steps: 0, search: None }
    }

    /// The words of scratch for an input of `shape`, or a smaller one, with `lent` words for other work on the
    /// distinct rows.
    pub const fn scratch_len<F: Float>(lists: &Lists, shape: Shape, workers: usize, lent: usize) -> usize {
        let finding = copies::scratch_len::<F>(lists.metric, shape);
        let front =
            any_of(&[lists.scratch_len::<F>(shape, workers), Directed::<F>::len(shape.rows, lists.k)]);
        all_of(&[
            any_of(&[finding, lent, all_of(&[front, lists.result_len::<F>(shape)])]),
            Gathered::<F>::len(shape),
        ])
    }

    /// The shape of the input, without its copies once they are found.
    pub const fn shape(&self) -> Shape {
        self.shape
    }

    /// A step of finding copies. After the last, `numbers` has the distinct row that each row is.
    #[inline(never)]
    pub fn find<F: Float>(
        &mut self,
        lists: &Lists,
        source: Source<'_, F>,
        numbers: &mut [u32],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Step> {
        let (mut gathered, mut scratch) = Gathered::split(source, scratch);
        let step = copies::advance(self.steps, (source, lists.metric), numbers, scratch, exec)?;
        self.steps += 1;
        if step == Step::Done {
            self.shape.rows = first_rows(numbers).count();
            if self.shape.rows < numbers.len() {
                gathered.fill(source, numbers, take(&mut scratch, self.shape.rows));
                if self.shape.is_sparse() && exec.reaches::<SPARSE>() {
                    self.shape.kind = Kind::Sparse(gathered.offsets[self.shape.rows] as usize);
                }
            }
        }
        Ok(step)
    }

    /// Calls `work` with the distinct rows as an input, and with the scratch that is free.
    pub fn lend<F: Float, T>(
        &self,
        source: Source<'_, F>,
        scratch: &mut [u64],
        work: impl FnOnce(Input<'_, F>, &mut [u64]) -> T,
    ) -> T {
        let (rows, (gathered, scratch)) = (self.shape.rows, Gathered::<F>::split(source, scratch));
        let packed = |columns| Rows::packed(&gathered.values[..rows * columns], columns);
        let sample = |digits: &[F]| digits[0].as_usize() * BASE + digits[1].as_usize();
        let measure;
        let input = match source {
            _ if rows == Input::from(source).shape().rows => source.into(),
            Source::Distances(all) => {
                measure = move |a: &[F], b: &[F]| all.between(sample(a), sample(b));
                Distances::measured(packed(2), &measure).into()
            }
            Source::Neighbors(given) => {
                let (k, entries) = (given.k(), ..rows * given.k());
                Neighbors::packed(&gathered.indices[entries], &gathered.entries[entries], k).into()
            }
            Source::Sparse(all) => SparseRows::packed(
                &gathered.offsets[..=rows],
                gathered.indices,
                gathered.entries,
                all.columns(),
            )
            .into(),
            _ => packed(self.shape.columns).into(),
        };
        work(input, scratch)
    }

    /// A step of finding the distinct rows' neighbours, with `lists` that suit their [`shape`](Self::shape).
    #[inline(never)]
    pub fn search<F: Float>(
        &mut self,
        lists: &Lists,
        source: Source<'_, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Step> {
        if self.shape.rows == 1 {
            return Ok(Step::Done);
        }
        { *self }.lend(source, scratch, |input, scratch| {
            let (front, found) = split_found::<F>(scratch, lists, self.shape);
            finished!(lists.step_inside(&mut self.search, input, (found, front), exec));
            Ok(Step::Done)
        })
    }

    /// Calls `weigh` with the neighbours that were found, and with [`Directed`] lists at the front of the scratch.
    #[inline(never)]
    pub fn weigh<F: Float>(
        &self,
        lists: &Lists,
        source: Source<'_, F>,
        scratch: &mut [u64],
        weigh: impl FnOnce(Neighbors<'_, F>, Directed<'_, F>),
    ) {
        self.lend(source, scratch, |input, scratch| {
            let (front, found) = split_found::<F>(scratch, lists, self.shape);
            let (found, missing) =
                (lists.conclude(&self.search.flatten(), self.shape, &*found), [F::INFINITY]);
            let neighbors = if self.shape.rows == 1 {
                Neighbors::packed(&[0], &missing, 1)
            } else {
                found.neighbors(&input)
            };
            weigh(neighbors, Directed::carve(front, self.shape.rows, lists.k));
        });
    }
}

impl<'a, F: Float> Gathered<'a, F> {
    /// Carves it from the end of `scratch`, and returns the rest too.
    fn split(source: Source<'_, F>, scratch: &'a mut [u64]) -> (Self, &'a mut [u64]) {
        let shape = Input::from(source).shape();
        let (rest, own) = scratch.split_at_mut(scratch.len() - Self::len(shape));
        (Self::carve(own, shape), rest)
    }

    /// Takes in each distinct row's first. `listed_by` has room for a number for each.
    fn fill(&mut self, source: Source<'_, F>, numbers: &[u32], listed_by: &mut [u32]) {
        listed_by.fill(u32::MAX);
        for (number, row) in first_rows(numbers).enumerate() {
            let digits = [row / BASE, row % BASE].map(F::of_usize);
            let values = match source {
                Source::Rows(rows) => rows.row(row),
                Source::Neighbors(given) => {
                    self.contract(given.row(row), number as u32, numbers, listed_by);
                    continue;
                }
                Source::Sparse(rows) => {
                    self.append(rows.row(row), number);
                    continue;
                }
                _ => &digits,
            };
            self.values[number * values.len()..][..values.len()].copy_from_slice(values);
        }
    }

    /// Writes the sparse distinct row of this `number`, after those before it.
    fn append(&mut self, (indices, values): (&[u32], &[F]), number: usize) {
        self.offsets[0] = 0;
        let start = self.offsets[number] as usize;
        self.indices[start..][..indices.len()].copy_from_slice(indices);
        self.entries[start..][..values.len()].copy_from_slice(values);
        self.offsets[number + 1] = (start + values.len()) as u32;
    }

    /// Writes the list of the distinct row `own`, in which each other distinct row counts once.
    fn contract(&mut self, list: (&[u32], &[F]), own: u32, numbers: &[u32], listed_by: &mut [u32]) {
        listed_by[own as usize] = own;
        let entries = list.0.iter().zip(list.1).map(|(&row, &distance)| (numbers[row as usize], distance));
        let mut fresh =
            entries.filter(|&(other, _)| core::mem::replace(&mut listed_by[other as usize], own) != own);
        for entry in (own as usize * list.0.len()..).take(list.0.len()) {
            (self.indices[entry], self.entries[entry]) = fresh.next().unwrap_or((own, F::INFINITY));
        }
    }
}
