//! The first stage: building a search structure, and finding each row's core key and nearest rows.
//!
//! What it finds is kept by *place*: a slot of the tree or of the cells, or under a scan the row itself.

use skerry_core::{
    Exec, Float, Input, Kind, Known, Result, Rows, Shape, Source, Step, check, layout,
    scope::DISTANCES,
    scratch::{all_of, any_of, max, min, product, take, words},
};
use skerry_kernels::simd::HAS_VECTORS;

use super::{over_cells, over_tree};
use crate::{
    Metric, cells,
    knn::{self, Outcome},
    method::{CELLS, Method, Steps, TREE},
    norm::Norm,
    points, scan, tree,
};

/// The least and the most neighbours that are kept as *seeds*, from which edges are taken without a search.
const SEEDS: [usize; 2] = [4, 12];

/// The rows of one task of a scan, and the rows of one step.
const TASK_ROWS: usize = if HAS_VECTORS { 16 } else { 1 };
const STEP_ROWS: usize = 1024;

/// The dimensions of a survey.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    /// What turns keys into distances. Given distances are their own keys, as Manhattan ones are.
    pub metric: Metric,
    pub method: Method,
    pub rows: usize,
    /// The columns of the points.
    pub columns: usize,
    pub min_samples: usize,
    wants_seeds: bool,
}

layout! {
    /// What a survey leaves at the front of its scratch. The structure follows.
    pub(super) struct Findings / FindingsRef<F>(survey: Survey) {
        points: [F; points::compact_len::<F>(survey.metric, survey.rows, survey.columns)],
        /// Each place's row. A place that only pads has a greater number, and an infinite core.
        rows: [u32; survey.places::<F>()],
        cores: [F; survey.places::<F>()],
        /// The places of each place's seeds, nearest first, and their keys.
        seeds: [u32; survey.places::<F>(), survey.seeds()],
        keys: [F; survey.places::<F>(), survey.seeds()],
    }
}

impl Survey {
    #[inline(always)]
    pub const fn new(metric: Metric, min_samples: usize, shape: Shape) -> Self {
        let (rows, columns) = (shape.rows, metric.point_columns(shape.columns));
        let survey = Self {
            metric,
            method: Method::among(metric, rows, columns),
            rows,
            columns,
            min_samples,
            wants_seeds: false,
        };
        match shape.kind {
            Kind::Rows => survey,
            _ => Self { metric: Metric::Manhattan, method: Method::Scan, columns: 0, ..survey },
        }
    }

    /// The same survey by the method that its `steps` chose, with what `exec` knows of it as constants.
    #[inline(always)]
    pub fn resumed(self, steps: Steps, exec: Exec<'_, impl Known>) -> Self {
        Self { method: steps.method, ..self }.known(exec)
    }

    #[inline(always)]
    pub fn known(self, exec: Exec<'_, impl Known>) -> Self {
        Self { metric: self.metric.known(exec), method: self.method.known(exec), ..self }
    }

    pub const fn with_seeds(self) -> Self {
        Self { wants_seeds: true, ..self }
    }

    /// The largest survey by each method that this shape, or a smaller one, gets.
    pub const fn with_smaller<F: Float>(self) -> [Self; 3] {
        let scan = Self { method: Method::Scan, ..self };
        if self.rows <= Method::FEW_ROWS || self.columns == 0 {
            return [scan; 3];
        }
        let columns = Method::largest_tree::<F>(self.metric, self.rows, self.columns).columns;
        [scan, Self { method: Method::Tree, columns, ..self }, self]
    }

    /// The neighbours that are looked for.
    pub const fn k(&self) -> usize {
        max(self.min_samples.saturating_sub(1), max(self.seeds(), 1))
    }

    /// The seeds of each place.
    pub const fn seeds(&self) -> usize {
        match self.method {
            Method::Tree | Method::Cells if self.wants_seeds => {
                min(max(self.min_samples.saturating_sub(1), SEEDS[0]), SEEDS[1])
            }
            _ => 0,
        }
    }

    pub const fn tree<F: Float>(&self) -> tree::Plan {
        tree::Plan::new::<F>(self.rows, self.columns)
    }

    pub const fn cells(&self) -> cells::Plan {
        cells::Plan::of_graph(self.rows, self.columns)
    }

    #[inline(always)]
    pub const fn places<F: Float>(&self) -> usize {
        match self.method {
            Method::Scan => self.rows,
            Method::Tree => self.tree::<F>().slots::<F>(),
            Method::Cells => self.cells().slots(),
        }
    }

    const fn structure_len<F: Float>(&self) -> usize {
        match self.method {
            Method::Scan => 0,
            Method::Tree => tree::Store::<F>::len(self.tree::<F>()),
            Method::Cells => cells::Store::<F>::len(self.cells()),
        }
    }

    /// The words of scratch for a survey, and for `later` words of work after it.
    pub const fn len<F: Float>(&self, workers: usize, later: usize) -> usize {
        let (structure, k) = (self.structure_len::<F>(), self.k());
        let searching = match self.method {
            Method::Scan => {
                any_of(&[product(&[workers, Outcome::<F>::len(TASK_ROWS, k)]), self.listing_len::<F>()])
            }
            Method::Tree => {
                let lists = product(&[workers, words::<F>(product(&[F::WIDE, tree::list::len::<F>(k)]))]);
                all_of(&[structure, any_of(&[tree::build::scratch_len(self.tree::<F>()), lists])])
            }
            Method::Cells => over_cells::Surveying::<F>::len(*self, workers),
        };
        all_of(&[Findings::<F>::len(*self), any_of(&[searching, all_of(&[structure, later])])])
    }

    /// The words that [`list_cores`](Self::list_cores) needs for this shape, or a smaller one.
    const fn listing_len<F: Float>(&self) -> usize {
        let rows = min(self.rows, Method::FEW_ROWS);
        if self.columns == 0 || !matches!(Method::for_lists(self.metric, rows, 1), Method::Tree) {
            return 0;
        }
        let plan = Method::largest_tree::<F>(self.metric, rows, self.columns);
        all_of(&[Outcome::<F>::len(rows, self.k()), tree::graph::scratch_len::<F>(plan, self.k())])
    }

    /// The findings and the structure of a finished survey, and the scratch that is left.
    pub fn split<'a, F: Float>(
        &self,
        scratch: &'a mut [u64],
    ) -> (FindingsRef<'a, F>, &'a [u64], &'a mut [u64]) {
        let (findings, rest) = scratch.split_at_mut(Findings::<F>::len(*self));
        let (structure, spare) = rest.split_at_mut(self.structure_len::<F>());
        (FindingsRef::carve(findings, *self), structure, spare)
    }

    pub fn begin<F: Float>(&self, input: &Input<'_, F>) -> Result<Steps> {
        check::count("min_samples", self.min_samples, 1, usize::MAX)?;
        knn::check_input(self.metric, input)?;
        check::rows(self.rows, self.min_samples)?;
        Ok(Steps { done: 0, method: self.method })
    }

    /// Does the next of the `steps`.
    pub fn advance<F: Float>(
        &self,
        steps: &mut Steps,
        input: &Input<'_, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Step> {
        let (findings, spare) = scratch.split_at_mut(Findings::<F>::len(*self));
        let mut findings = Findings::<F>::carve(findings, *self);
        let copy = core::mem::take(&mut findings.points);
        steps.done += 1;
        let Some(step) = steps.done.checked_sub(2) else {
            if let Source::Rows(rows) = input.source {
                // The points come first under every method.
                points::prepare_compact(self.metric, rows, copy, exec)?;
                steps.method =
                    self.method.suited_to(self.metric, points::view(self.metric, rows, copy), exec);
            }
            return Ok(Step::running("neighbours", 0, 1));
        };
        let (source, norm) = self.source(input, copy);
        match (self.method, source) {
            (Method::Tree, Source::Rows(points)) if exec.reaches::<TREE>() => {
                Ok(over_tree::survey(self, step, points, (findings, spare), exec))
            }
            (Method::Cells, Source::Rows(points)) if exec.reaches::<CELLS>() => {
                Ok(over_cells::survey(self, step, points, (findings, spare), exec.erased()))
            }
            _ => self.scan(step, (source, norm), (findings, spare), exec),
        }
    }

    /// The input, with points in the place of rows, and their norm.
    #[inline(always)]
    pub fn source<'a, F: Float>(&self, input: &Input<'a, F>, copy: &'a [F]) -> (Source<'a, F>, Norm) {
        let Source::Rows(rows) = input.source else { return (input.source, self.metric.norm()) };
        let (points, norm) = points::view_compact(self.metric, rows, copy);
        (Source::Rows(points), norm)
    }

    /// Finds the cores of a few points, from a tree that is then dropped.
    fn list_cores<F: Float>(
        &self,
        points: Rows<'_, F>,
        cores: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) {
        let (k, norm) = (self.k(), self.metric.norm());
        let (lists, scratch) = scratch.split_at_mut(Outcome::<F>::len(self.rows, k));
        let Outcome { indices, distances } = Outcome::<F>::carve(lists, self.rows, k);
        (0..).find(|&step| {
            tree::graph::advance(step, (points, norm, k), (indices, distances), scratch, exec) == Step::Done
        });
        cores.iter_mut().zip(distances.chunks(k)).for_each(|(core, keys)| *core = keys[k - 1]);
    }

    fn scan<F: Float>(
        &self,
        step: usize,
        (source, norm): (Source<'_, F>, Norm),
        (findings, spare): (Findings<'_, F>, &mut [u64]),
        exec: Exec<'_, impl Known>,
    ) -> Result<Step> {
        if step == 0 {
            findings.rows.iter_mut().zip(0..).for_each(|(row, place)| *row = place);
        }
        if self.min_samples == 1 {
            findings.cores.fill(F::ZERO);
            return Ok(Step::Done);
        }
        if const { HAS_VECTORS }
            && exec.reaches::<TREE>()
            && let Source::Rows(points) = source
            && Method::for_lists(self.metric, self.rows, self.columns) == Method::Tree
        {
            self.list_cores(points, findings.cores, spare, exec);
            return Ok(Step::Done);
        }
        let (k, start, end) = (self.k(), step * STEP_ROWS, self.rows.min((step + 1) * STEP_ROWS));
        let find = |(task, cores): (usize, &mut [F]), local: &mut [u64]| {
            let lists = Outcome::<F>::carve(local, cores.len(), k);
            let first = start + task * TASK_ROWS;
            scan::nearest_among(source, norm, (first, k), (lists.indices, lists.distances), exec)?;
            cores.iter_mut().zip(lists.distances.chunks(k)).for_each(|(core, keys)| *core = keys[k - 1]);
            Ok(())
        };
        let cores = &mut findings.cores[start..end];
        let locals = take(&mut { spare }, exec.workers() * Outcome::<F>::len(TASK_ROWS, k));
        exec.for_each_with(locals, cores.chunks_mut(TASK_ROWS).enumerate(), |(task, cores), local| {
            find((task, cores), local).unwrap_or_else(|_| cores[0] = F::INFINITY);
        });
        // In order, so that the error does not depend on the workers.
        let mut failed = cores.chunks_mut(TASK_ROWS).enumerate().filter(|(_, cores)| cores[0] == F::INFINITY);
        if exec.reaches::<DISTANCES>() {
            failed.try_for_each(|task| find(task, locals))?;
        }
        Ok(if end < self.rows { Step::running("neighbours", end, self.rows) } else { Step::Done })
    }

    /// Writes each row's core distance.
    pub fn write_cores<F: Float>(&self, scratch: &[u64], distances: &mut [F], exec: Exec<'_, impl Known>) {
        let FindingsRef { rows, cores, .. } = FindingsRef::<F>::carve(scratch, *self);
        for (&row, &core) in rows.iter().zip(cores) {
            if let Some(distance) = distances.get_mut(row as usize) {
                *distance = core;
            }
        }
        self.metric.finish(distances, exec);
    }

    /// Keeps the core key and the seeds of one place, given its `neighbor` of each rank.
    #[inline(always)]
    pub fn keep<F: Float>(
        &self,
        seeds: &mut [u32],
        keys: &mut [F],
        neighbor: impl Fn(usize) -> (F, u32),
    ) -> F {
        for (rank, (key, seed)) in keys.iter_mut().zip(seeds).enumerate() {
            (*key, *seed) = neighbor(rank);
        }
        self.min_samples.checked_sub(2).map_or(F::ZERO, |rank| neighbor(rank).0)
    }
}

/// The cores, seeds and keys of a run of places.
pub(super) type Part<'a, F> = (&'a mut [F], &'a mut [u32], &'a mut [F]);

impl<'a, F: Float> Findings<'a, F> {
    /// Cuts the places into runs of `size`.
    pub(super) fn parts(self, size: usize) -> impl Iterator<Item = Part<'a, F>> + Send {
        // Without seeds, those slices have no chunks.
        let run = max(size * (self.seeds.len() / self.cores.len()), 1);
        let (mut seeds, mut keys) = (self.seeds.chunks_mut(run), self.keys.chunks_mut(run));
        self.cores
            .chunks_mut(size)
            .map(move |cores| (cores, seeds.next().unwrap_or_default(), keys.next().unwrap_or_default()))
    }
}
