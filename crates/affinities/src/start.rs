//! Where the points of a map start.

use skerry_core::{
    Algorithm, Branches, Error, Exec, Float, Input, Kind, Known, Result, Rows, Shape, Source, Step, Stream,
    check, finished, layout,
    scope::{Branch, SPARSE, branch},
    scratch::min,
};
use skerry_decomposition::{Pca, PcaModel};

/// The noise on principal components, beside the first's deviation. It fills the axes that the data lacks.
const JITTER: f64 = 1e-3;

const PCA: Branch = branch("PCA start");

/// How a map starts when the input brings no start of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Init {
    /// [`Pca`](Self::Pca) for rows, and [`Random`](Self::Random) for distances and neighbours.
    #[default]
    Auto,
    /// At the rows' first principal components, which keeps their global structure.
    Pca,
    /// At independent normal positions.
    Random,
}

layout! {
    /// PCA's scratch follows.
    struct Work<F>(start: &Start, shape: Shape) {
        projected: [F; shape.rows, start.components(shape)],
        model: [u64; start.pca(shape).result_len::<F>(shape)],
    }
}

/// The stage of a map that places its points: as the input says, or else by an [`Init`].
///
/// ```
/// use skerry_affinities::{__private::Start, Exec, Input};
///
/// let (start, input) = (Start::new(1, 2.0), Input::from(&[[0.0f64, 0.0], [3.0, 4.0]]));
/// let (mut state, mut positions) = (start.begin(&input)?, [0.0; 2]);
/// let mut scratch = vec![0; start.scratch_len::<f64>(input.shape(), 1)];
/// while start.advance(&mut state, &input, &mut positions, &mut scratch, Exec::serial())? != skerry_core::Step::Done {}
/// assert!(((positions[0] - positions[1]).abs() - 4.0).abs() < 0.1);
/// # Ok::<(), skerry_affinities::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Start {
    pub(crate) dimensions: usize,
    deviation: f64,
    init: Init,
    seed: u64,
}

/// How far a [`Start`] has come.
#[derive(Clone, Copy, Debug)]
pub struct StartState<F: Float>(Option<<Pca as Algorithm<F>>::State>);

impl Start {
    /// Positions in so many `dimensions`. Unless the input gives them, the first has this standard `deviation`.
    pub const fn new(dimensions: usize, deviation: f64) -> Self {
        Self { dimensions, deviation, init: Init::Auto, seed: 0 }
    }

    /// The start when the input has none.
    pub const fn init(self, init: Init) -> Self {
        Self { init, ..self }
    }

    skerry_core::seed_setters!();

    /// The code that inputs of `shape`, or with fewer rows, can reach.
    #[doc(hidden)]
    pub const fn branches<F: Float>(&self, shape: Shape) -> Branches {
        Branches::NONE
            .with_all(self.pca(shape).branches::<F>(shape).with(PCA, true), self.components(shape) > 0)
    }

    /// The words of scratch that an input of `shape`, or a smaller one, needs on so many `workers`.
    pub const fn scratch_len<F: Float>(&self, shape: Shape, workers: usize) -> usize {
        if self.components(shape) == 0 {
            return 0;
        }
        Work::<F>::len(self, shape).saturating_add(self.pca(shape).scratch_len::<F>(shape, workers))
    }

    /// Checks that the [`Init`] suits the input, and the input's start if it has one.
    pub fn begin<F: Float>(&self, input: &Input<'_, F>) -> Result<StartState<F>> {
        let shape = input.shape();
        if self.init == Init::Pca && !shape.has_features() {
            return Err(Error::Unsupported("a PCA start needs rows"));
        }
        if let Some(start) = input.start {
            check::length("rows in the start", start.len(), shape.rows)?;
            check::length("columns in the start", start.columns(), self.dimensions)?;
            check_reach(start)?;
        } else if self.components(shape) > 0 {
            return self.pca(shape).begin(&input.source.into()).map(Some).map(StartState);
        }
        Ok(StartState(None))
    }

    /// Does one step. After the last, `positions` holds the start, row after row.
    pub fn advance<F: Float>(
        &self,
        state: &mut StartState<F>,
        input: &Input<'_, F>,
        positions: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<Step> {
        let shape = input.shape();
        if let Some(start) = input.start {
            positions
                .chunks_exact_mut(self.dimensions)
                .zip(start.iter())
                .for_each(|(to, from)| to.copy_from_slice(from));
        } else if exec.reaches::<PCA>() && state.0.is_some() {
            let (work, scratch) = scratch.split_at_mut(Work::<F>::len(self, shape));
            let (pca, work) = (self.pca(shape), Work::<F>::carve(work, self, shape));
            let fit =
                finished!(pca.step_inside(&mut state.0, input.source.into(), (work.model, scratch), exec));
            self.project(&fit.model(), input, positions, (work.projected, scratch), exec)?;
        } else {
            self.scatter(positions, self.deviation);
        }
        Ok(Step::Done)
    }

    #[inline(never)]
    fn project<F: Float>(
        &self,
        model: &PcaModel<F, &[u64]>,
        input: &Input<'_, F>,
        positions: &mut [F],
        (projected, scratch): (&mut [F], &mut [u64]),
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        match input.source {
            Source::Sparse(rows) if exec.reaches::<SPARSE>() => {
                model.transform_in(rows, projected, scratch, exec)
            }
            _ => model.transform_in(input.rows()?, projected, scratch, exec),
        }?;
        self.scatter(positions, self.deviation * JITTER);
        self.add_scaled(Rows::packed(projected, projected.len() / input.shape().rows), positions);
        Ok(())
    }

    const fn components(&self, shape: Shape) -> usize {
        match (self.init, shape.kind) {
            (Init::Auto | Init::Pca, Kind::Rows | Kind::Sparse(_)) => {
                min(self.dimensions, min(shape.columns, shape.rows.saturating_sub(1)))
            }
            _ => 0,
        }
    }

    const fn pca(&self, shape: Shape) -> Pca {
        Pca::new(self.components(shape)).tolerance(1e-3)
    }

    #[inline(never)]
    fn scatter<F: Float>(&self, positions: &mut [F], deviation: f64) {
        let mut stream = Stream::new(self.seed);
        positions.fill_with(|| stream.normal::<F>() * F::of(deviation));
    }

    fn add_scaled<F: Float>(&self, projected: Rows<'_, F>, positions: &mut [F]) {
        let mean_square: F = projected.iter().map(|row| row[0] * row[0] / F::of_usize(projected.len())).sum();
        if mean_square > F::ZERO {
            let scale = F::of(self.deviation) / mean_square.sqrt();
            for (position, row) in positions.chunks_exact_mut(self.dimensions).zip(projected.iter()) {
                position.iter_mut().zip(row).for_each(|(value, &component)| *value += component * scale);
            }
        }
    }
}

/// A map stays about as wide as its start. This limit leaves room for its squares, and for saving it.
fn check_reach<F: Float>(start: Rows<'_, F>) -> Result<()> {
    start.iter().enumerate().try_for_each(|(row, position)| {
        let column = position.iter().position(|value| value.abs() > F::of(1e9));
        column.map_or(Ok(()), |column| {
            Err(Error::InvalidValue { row, column, expected: "a start within ±1e9" })
        })
    })
}
