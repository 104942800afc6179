//! The steps of HDBSCAN, and the last of them again under other options.

use core::marker::PhantomData;

use skerry_core::{
    Algorithm, Error, Float, Input, Job, Known, Result, Shape, Step, Storage, check, compiled_steps,
    const_sizes, finished,
};
use skerry_neighbors::{Index, SpanningTree, SpanningTreeFit};

use super::{
    Hdbscan, HdbscanFit,
    condense::{self, condense},
    fit::Outcome,
    select::{self, Scores},
    tree::{self, Tree},
};
use crate::{
    input::check_input,
    model::{self, MODEL, Payload},
};

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub enum State<F: Float> {
    Spanning(Option<<SpanningTree as Algorithm<F>>::State>),
    Indexing(Option<<Index as Algorithm<F>>::State>),
    Extracting,
    Done { branches: usize, clusters: usize },
}

impl Hdbscan {
    /// Finds clusters by these options in the spanning tree of an earlier `fit`, which is far quicker than
    /// fitting, and gives the same result. All may differ but `min_samples` and the metric.
    ///
    /// ```
    /// let rows = [[0.0], [1.0], [9.0], [10.0], [40.0], [41.0], [49.0], [50.0]];
    /// let fit = skerry_density::Hdbscan::new(2).fit(&rows)?;
    /// let coarser = fit.options().min_cluster_size(3).refit(&fit)?;
    /// assert_eq!((fit.clusters(), coarser.clusters()), (4, 2));
    /// # Ok::<(), skerry_density::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`refit_in`](Self::refit_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn refit<F: Float>(&self, fit: &HdbscanFit<F, impl AsRef<[u64]>>) -> Result<HdbscanFit<F>> {
        use skerry_core::Owned;
        let result = Owned::new(self.result_len::<F>(fit.shape))?;
        self.refit_in(fit, result, Owned::new(self.extraction_len::<F>(fit.shape.rows))?.as_mut())
    }

    /// As [`refit`](Self::refit), in buffers as for [`fit_in`](Self::fit_in).
    ///
    /// # Errors
    /// If `min_samples` or the metric differs from the fit's, a model is asked of a fit that kept none, an option
    /// is out of range, or a buffer is too short.
    pub fn refit_in<F: Float, R: Storage>(
        &self,
        fit: &HdbscanFit<F, impl AsRef<[u64]>>,
        mut result: R,
        scratch: &mut [u64],
    ) -> Result<HdbscanFit<F, R>> {
        if (self.samples(), self.metric) != (fit.options.samples(), fit.options.metric) {
            return Err(Error::Unsupported("a refit keeps the fit's min_samples and metric"));
        } else if self.keep_model {
            fit.model()?;
        }
        self.check()?;
        check::buffer("result", result.as_ref().len(), self.result_len::<F>(fit.shape))?;
        check::buffer("scratch", scratch.len(), self.extraction_len::<F>(fit.shape.rows))?;
        let (earlier, outcome) = (fit.outcome(), Outcome::<F>::carve(result.as_mut(), self, fit.shape));
        outcome.spanning_tree.copy_from_slice(earlier.spanning_tree);
        outcome.model.copy_from_slice(&earlier.model[..outcome.model.len()]);
        let state = self.extract(outcome, fit.shape, scratch);
        Ok(self.conclude(&state, fit.shape, result))
    }

    fn check(&self) -> Result<()> {
        check::count("min_cluster_size", self.min_cluster_size, 2, usize::MAX)?;
        check::count("min_samples", self.samples(), 1, usize::MAX)?;
        check::count("max_cluster_size", self.max_cluster_size, self.min_cluster_size, usize::MAX)?;
        check::range("selection_epsilon", self.selection_epsilon, 0.0, f64::MAX)
    }

    /// Fills in all that follows from the spanning tree.
    // Out of line, so that its frame is not on the stack during the other stages.
    #[inline(never)]
    fn extract<F: Float>(&self, outcome: Outcome<'_, F>, shape: Shape, scratch: &mut [u64]) -> State<F> {
        let Outcome { spanning_tree, condensed_tree, labels, strengths, outlier_scores, model } = outcome;
        let spanning = SpanningTreeFit::<F, _>::from_parts(shape.rows, spanning_tree);
        let (edges, floor) = ((spanning.edges(), spanning.weights()), tree::floor(spanning.weights()));
        let mut tree = Tree::carve(condensed_tree, shape.rows, self.min_cluster_size);
        let branches = condense(
            edges,
            self.min_cluster_size,
            floor,
            &mut tree,
            condense::Work::carve(scratch, shape.rows),
        );

        let mut model = self.keep_model.then(|| Payload::<F>::carve(model, self.dims(shape)));
        let reaches = model.as_mut().map_or(&mut [][..], |model| model.reaches);
        let scores = Scores { labels, strengths, outlier_scores, reaches };
        let clusters =
            self.select((&mut tree, branches, floor), scores, select::Work::carve(scratch, branches));
        if let Some(model) = model {
            model.labels.copy_from_slice(labels);
            model.core_distances.copy_from_slice(spanning.core_distances());
        }
        State::Done { branches, clusters }
    }
}

impl<F: Float> Algorithm<F> for Hdbscan {
    type State = State<F>;
    type Fit<S: AsRef<[u64]>> = HdbscanFit<F, S>;

    const_sizes!(F);
    compiled_steps!(F, Hdbscan);

    fn begin(&self, input: &Input<'_, F>) -> Result<State<F>> {
        input.refuse_weights()?;
        check_input(input, self.metric, self.keep_model)?;
        self.check()?;
        check::rows(input.shape().rows, self.samples().max(2))?;
        self.spanning_tree().begin(input).map(Some).map(State::Spanning)
    }

    fn advance(&self, state: &mut State<F>, job: Job<'_, F, impl Known>) -> Result<Step> {
        let (shape, index) = (job.input.shape(), model::index(self.metric));
        let outcome = Outcome::<F>::carve(job.result, self, shape);
        match state {
            State::Spanning(inner) => {
                finished!(self.spanning_tree().step_inside(
                    inner,
                    job.input,
                    (outcome.spanning_tree, job.scratch),
                    job.exec
                ));
                outcome.model.fill(0);
                *state = if self.keep_model { State::Indexing(None) } else { State::Extracting };
            }
            State::Indexing(inner) if job.exec.reaches::<MODEL>() => {
                let result = Payload::<F>::carve(outcome.model, self.dims(shape)).index;
                finished!(index.step_inside(inner, job.input, (result, job.scratch), job.exec));
                *state = State::Extracting;
            }
            _ => {
                *state = self.extract(outcome, shape, job.scratch);
                return Ok(Step::Done);
            }
        }
        Ok(Step::running("clusters", 0, 1))
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State<F>, shape: Shape, storage: S) -> HdbscanFit<F, S> {
        let (branches, clusters) =
            if let State::Done { branches, clusters } = *state { (branches, clusters) } else { (0, 0) };
        HdbscanFit { options: *self, shape, branches, clusters, storage, float: PhantomData }
    }
}
