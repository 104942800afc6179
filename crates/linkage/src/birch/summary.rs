//! A stream summed up in a fixed buffer, by raising the threshold whenever it is full.

use skerry_core::{
    Error, Exec, Float, Input, IntoInput, Known, Owned, Result, Rows, Storage, check, layout, model::Stored,
    model_methods, scratch::all_of,
};
use skerry_kernels::{dispatch, sort::select_nth_by};

use super::{
    saved::{Payload, SummaryHeader},
    tree::{Counters, Feature, Nodes, Plan, Tree, get_row},
};

/// A new threshold lets about one in so many leaves merge with its nearest sibling.
const MERGING_ONE_IN: usize = 3;

/// The least factor by which the square of a threshold grows, so that rebuilds are few.
const LEAST_GROWTH: f64 = 1.2;

layout! {
    /// Leaves, outside any tree.
    pub(super) struct Leaves<F>(plan: Plan) {
        centers: [F; plan.leaves, plan.columns],
        weights: [f64; plan.leaves],
        spreads: [F; plan.leaves],
        /// The limits at which leaves would merge, or else their weights as the caller gets them.
        values: [F; plan.leaves.saturating_add(1)],
    }
}

/// The *leaves* that stand for all the rows of a stream so far. See [`Birch::summary`](super::Birch::summary).
///
/// It saves as a model does. From `load` or `copy_in`, it goes on just as if it had never been saved.
///
/// ```
/// use skerry_linkage::{Birch, Cut, Linkage, Method, Placement};
///
/// let mut summary = Birch::new(2).leaves(4).summary::<f32>(1)?;
/// for reading in 0..1000 {
///     summary.add(&[[(reading % 2 * 100 + reading % 7) as f32]])?;
/// }
/// assert!(summary.threshold() > 0.0);
///
/// // At any time: a dendrogram over the leaves, and a model from a cut of it.
/// let leaves = summary.leaves()?;
/// let labels = Linkage::new(Method::Ward).fit(leaves)?.cut(Cut::Clusters(2))?;
/// let model = Placement::new(&labels).fit(leaves.rows()?)?;
/// assert_ne!(model.predict(&[[3.0]])?, model.predict(&[[98.0]])?);
/// # Ok::<(), skerry_linkage::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BirchSummary<F, S = Owned>(Stored<F, SummaryHeader<F>, S>);

model_methods!(BirchSummary);

impl<F: Float, S: AsRef<[u64]>> BirchSummary<F, S> {
    pub(super) fn new(plan: Plan, growth: Counters<F>, storage: S) -> Self {
        Self(Stored::new(SummaryHeader { plan, growth, spread: None }, storage))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.0.header().plan.columns
    }

    /// The greatest radius that a leaf may have by now: the root of its rows' mean squared distance to their mean.
    pub fn threshold(&self) -> F {
        self.growth().limit.sqrt()
    }

    pub(super) fn growth(&self) -> Counters<F> {
        self.0.header().growth
    }
}

impl<F: Float, S: Storage> BirchSummary<F, S> {
    /// Adds rows, which may have weights. After an error, none of them has been added.
    ///
    /// The summary does not depend on how the stream is cut into batches.
    ///
    /// # Errors
    /// Those of [`add_with`](Self::add_with).
    pub fn add<'a>(&mut self, input: impl IntoInput<'a, F>) -> Result<()> {
        self.add_with(input, Exec::default())
    }

    /// [`add`](Self::add), as `exec` says. Neither allocates.
    ///
    /// # Errors
    /// If the input is not rows of the summary's columns, a value is not finite or is too large, or a weight is
    /// negative.
    pub fn add_with<'a>(&mut self, input: impl IntoInput<'a, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        let input = input.into();
        let rows = input.rows()?;
        input.refuse_start()?;
        check::length("columns", rows.columns(), self.columns())?;
        if rows.is_empty() {
            return Ok(());
        }
        input.check_shape()?;
        rows.check(exec)?;
        input.weights.map_or(Ok(()), check::weights)?;
        self.follow_spread(rows);
        self.add_checked(rows, input.weights, exec);
        Ok(())
    }

    /// The leaves as weighted rows: the mean of each, and how many rows it stands for.
    ///
    /// # Errors
    /// If the rows so far differ, but all by so little that their squared distances underflow.
    pub fn leaves(&mut self) -> Result<Input<'_, F>> {
        if self.0.header().spread.is_some_and(|spread| F::ZERO < spread && spread < F::SMALLEST_SPREAD) {
            return Err(Error::SpreadTooSmall { limit: F::SMALLEST_SPREAD.as_f64() });
        }
        let (tree, mut leaves) = self.parts();
        let (count, columns) = (leaves.copy_from(&tree), tree.plan.columns);
        leaves
            .values
            .iter_mut()
            .zip(&leaves.weights[..count])
            .for_each(|(value, &weight)| *value = F::of(weight));
        Ok(Input::from(Rows::packed(&leaves.centers[..count * columns], columns))
            .weighted(&leaves.values[..count]))
    }

    fn follow_spread(&mut self, rows: Rows<'_, F>) {
        let (header, words) = self.0.header_and_words();
        let first_row = Payload::<F>::carve(words, header.plan).first_row;
        let spread = header.spread.get_or_insert_with(|| {
            first_row.copy_from_slice(rows.row(0));
            F::ZERO
        });
        for row in rows.iter() {
            if *spread >= F::SMALLEST_SPREAD {
                break;
            }
            *spread = row.iter().zip(&*first_row).fold(*spread, |most, (&a, &b)| most.max((a - b).abs()));
        }
    }

    pub(super) fn add_checked(
        &mut self,
        rows: Rows<'_, F>,
        weights: Option<&[F]>,
        exec: Exec<'_, impl Known>,
    ) {
        absorb(self.parts(), rows, weights, exec);
    }

    fn parts(&mut self) -> (Tree<'_, F>, Leaves<'_, F>) {
        let (&mut SummaryHeader { plan, ref mut growth, .. }, words) = self.0.header_and_words();
        let (payload, leaves) = words.split_at_mut(Payload::<F>::len(plan));
        let nodes = Nodes::carve(Payload::<F>::carve(payload, plan).nodes, plan);
        (Tree { plan, nodes, growth }, Leaves::carve(leaves, plan))
    }
}

/// The words of the tree, and of its leaves outside it.
pub(super) const fn len<F: Float>(plan: Plan) -> usize {
    all_of(&[Payload::<F>::len(plan), Leaves::<F>::len(plan)])
}

fn absorb<F: Float>(
    (mut tree, mut leaves): (Tree<'_, F>, Leaves<'_, F>),
    rows: Rows<'_, F>,
    weights: Option<&[F]>,
    exec: Exec<'_, impl Known>,
) {
    for (number, center) in rows.iter().enumerate() {
        let feature = Feature {
            center,
            weight: weights.map_or(1.0, |weights| weights[number].as_f64()),
            spread: F::ZERO,
        };
        if feature.weight > 0.0 {
            while let Err(needed) = insert(&mut tree, feature, exec) {
                leaves.rebuild(&mut tree, needed, exec);
            }
        }
    }
}

#[inline(never)]
fn insert<F: Float>(
    tree: &mut Tree<'_, F>,
    feature: Feature<'_, F>,
    exec: Exec<'_, impl Known>,
) -> Result<(), F> {
    dispatch!(exec, simd => tree.insert(simd, feature))
}

impl<F: Float> Leaves<'_, F> {
    /// Copies the leaves of `tree` to the front, and returns their number.
    fn copy_from(&mut self, tree: &Tree<'_, F>) -> usize {
        for (number, (entry, center)) in
            tree.leaves().zip(self.centers.chunks_exact_mut(tree.plan.columns)).enumerate()
        {
            get_row(tree.nodes.centers, entry, center);
            (self.weights[number], self.spreads[number]) =
                (tree.nodes.weights[entry], tree.nodes.spreads[entry]);
        }
        tree.growth.leaves
    }

    /// Raises the limit of a full `tree`, in which something `needed` a higher one, and puts its leaves in afresh.
    #[cold]
    fn rebuild(&mut self, tree: &mut Tree<'_, F>, needed: F, exec: Exec<'_, impl Known>) {
        let (columns, mut waiting) = (tree.plan.columns, 0..0);
        let mut outcome = Err(needed);
        while let Err(needed) = outcome {
            let count = dispatch!(exec, simd => tree.merging_limits(simd, self.values));
            self.values[count] = needed;
            let chosen = select_nth_by(&mut self.values[..=count], count / MERGING_ONE_IN, F::total_cmp);
            let limit = chosen.max(tree.growth.limit * F::of(LEAST_GROWTH)).max(F::TINY);

            // If the tree has filled up again, its leaves are no more than those that were put in.
            let taken = self.copy_from(tree);
            self.centers.copy_within(waiting.start * columns..waiting.end * columns, taken * columns);
            self.weights.copy_within(waiting.clone(), taken);
            self.spreads.copy_within(waiting.clone(), taken);
            (waiting, *tree.growth) = (0..taken + waiting.len(), Counters::empty(limit));
            outcome = waiting.clone().try_for_each(|leaf| {
                let (center, weight) = (&self.centers[leaf * columns..][..columns], self.weights[leaf]);
                insert(tree, Feature { center, weight, spread: self.spreads[leaf] }, exec)
                    .map(|()| waiting.start += 1)
            });
        }
    }
}
