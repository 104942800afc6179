//! Canopy clustering (McCallum, Nigam and Ungar, 2000), as an algorithm written outside Skerry.
//!
//! It has three parts: the options with their sizes, the steps, and the model. Skerry's macros add the rest: `fit`,
//! `start` and `predict` in all their forms, saving and loading. `tests/canopy.rs` uses each.
#![no_std]

use skerry_core::{
    Algorithm, Branches, Error, Exec, Float, Input, IntoRows, Job, Known, NOISE, Owned, Result, Rows, Shape,
    Step, allocating_forms, calling_convention, check, const_sizes, impl_predictor, layout,
    model::{Fields, Header, ModelKind, Stored},
    model_methods,
    scratch::min,
};

/// The rows in one step of a fit, or in one task of a prediction.
const BATCH: usize = 1024;

/// The options. A row becomes a centre unless an earlier centre is within the `tight` distance. A centre's canopy
/// is all that lies within the `loose` distance.
#[derive(Clone, Copy, Debug)]
pub struct Canopy {
    tight: f64,
    loose: f64,
    max_centers: usize,
}

impl Canopy {
    /// A fit is an error if it needs more than `max_centers`, which sets the memory.
    pub const fn new(tight: f64, loose: f64, max_centers: usize) -> Self {
        Self { tight, loose, max_centers }
    }

    /// The optional code that `fixed!` must link. There is none.
    pub const fn branches<F: Float>(&self, _shape: Shape) -> Branches {
        Branches::NONE
    }

    /// The words of result that an input of `shape`, or a smaller one, needs.
    pub const fn result_len<F: Float>(&self, shape: Shape) -> usize {
        Payload::<F>::len(Dimensions { centers: min(self.max_centers, shape.rows), columns: shape.columns })
    }

    /// The words of scratch. It needs none.
    pub const fn scratch_len<F: Float>(&self, _shape: Shape, _workers: usize) -> usize {
        0
    }
}

calling_convention!(Canopy => CanopyModel);

/// How far a fit has come. Anything larger than a counter belongs in the buffers.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    rows_done: usize,
    centers: usize,
}

impl<F: Float> Algorithm<F> for Canopy {
    type State = State;
    type Fit<S: AsRef<[u64]>> = CanopyModel<F, S>;

    const_sizes!(F);

    // Skerry checks the buffers and the input's values. The options and the input's form are ours to check.
    fn begin(&self, input: &Input<'_, F>) -> Result<State> {
        input.rows().and(input.refuse_weights()).and(input.refuse_start())?;
        check::range("loose", self.loose, 0.0, F::LARGEST_INPUT.as_f64())?;
        check::range("tight", self.tight, 0.0, self.loose)?;
        Ok(State::default())
    }

    fn advance(&self, state: &mut State, job: Job<'_, F, impl Known>) -> Result<Step> {
        // Under `fixed!`, this makes the number of columns a constant.
        let rows = job.exec.known_rows(job.input.rows()?);
        let (room, columns) = (min(self.max_centers, rows.len()), rows.columns());
        if state.rows_done == 0 {
            // Buffers may hold anything, and a model's padding is saved with it.
            job.result[..self.result_len::<F>(job.input.shape())].fill(0);
        }
        let Payload { loose, centers } = Payload::carve(job.result, Dimensions { centers: room, columns });
        loose[0] = F::of(self.loose);
        for row in rows.slice(state.rows_done..state.rows_done + BATCH).iter() {
            let (found, free) = centers.split_at_mut(state.centers * columns);
            if nearest_within(F::of(self.tight), Rows::packed(found, columns), row) == NOISE {
                let full = Error::TooMany { what: "centres", limit: room, given: room + 1 };
                free.get_mut(..columns).ok_or(full)?.copy_from_slice(row);
                state.centers += 1;
            }
            state.rows_done += 1;
        }
        Ok(if state.rows_done < rows.len() {
            Step::running("centres", state.rows_done, rows.len())
        } else {
            Step::Done
        })
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &State, shape: Shape, result: S) -> CanopyModel<F, S> {
        CanopyModel(Stored::new(Dimensions { centers: state.centers, columns: shape.columns }, result))
    }
}

/// The number of the nearest of `centers` within `radius` of `row`, or [`NOISE`].
fn nearest_within<F: Float>(radius: F, centers: Rows<'_, F>, row: &[F]) -> i32 {
    let squared = |center: &[F]| center.iter().zip(row).map(|(&a, &b)| (a - b) * (a - b)).sum::<F>();
    let near = centers.iter().map(squared).zip(0..).filter(|&(squared, _)| squared.sqrt() <= radius);
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(NOISE, |(_, center)| center)
}

layout! {
    /// The centres come last, so that a model is the front of a result that had room for more.
    struct Payload / PayloadRef<F>(dimensions: Dimensions) {
        loose: [F; 1],
        centers: [F; dimensions.centers, dimensions.columns],
    }
}

/// The header of a saved model.
#[derive(Clone, Copy, Debug)]
struct Dimensions {
    centers: usize,
    columns: usize,
}

impl<F: Float> Header<F> for Dimensions {
    const KIND: ModelKind = ModelKind::custom(*b"CNPY");

    fn to_fields(&self) -> impl AsRef<[u32]> {
        [self.centers as u32, self.columns as u32]
    }

    fn from_fields(&[centers, columns, ..]: &Fields) -> Option<Self> {
        let (centers, columns) = (centers as usize, columns as usize);
        (centers <= Shape::MAX_ROWS && columns > 0).then_some(Self { centers, columns })
    }

    fn payload_len(&self) -> usize {
        Payload::<F>::len(*self)
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let PayloadRef { loose, centers } = PayloadRef::<F>::carve(payload, *self);
        F::all_within(loose, F::LARGEST_INPUT) && F::all_within(centers, F::LARGEST_INPUT)
    }
}

/// The canopies, which label new rows.
#[derive(Clone, Copy, Debug)]
pub struct CanopyModel<F, S = Owned>(Stored<F, Dimensions, S>);

model_methods!(CanopyModel);
impl_predictor!(CanopyModel);

impl<F: Float, S: AsRef<[u64]>> CanopyModel<F, S> {
    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.0.header().columns
    }

    /// The centres, in the order of their rows.
    pub fn centers(&self) -> Rows<'_, F> {
        Rows::packed(PayloadRef::carve(self.0.words(), self.0.header()).centers, self.columns())
    }

    /// The words of scratch that predicting needs: none.
    pub fn scratch_len(&self, _rows: usize, _workers: usize) -> usize {
        0
    }

    allocating_forms! {
        /// For each row, the nearest centre whose canopy covers it, or [`NOISE`].
        pub fn predict, predict_with(&self, rows) -> [i32; 1] = predict_in(scratch_len);
    }

    /// Writes those to `labels`, without allocating.
    pub fn predict_in<'a>(
        &self,
        rows: impl IntoRows<'a, F>,
        labels: &mut [i32],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let (rows, centers) = (rows.into(), self.centers());
        check::call((rows, self.columns()), ("labels", labels, 1), (scratch, 0))?;
        rows.check(exec)?;
        let loose = PayloadRef::carve(self.0.words(), self.0.header()).loose[0];
        // Each task writes labels of its own, so the result does not depend on the workers.
        exec.for_each(rows.chunks(BATCH).zip(labels.chunks_mut(BATCH)), |(rows, labels)| {
            rows.iter().zip(labels).for_each(|(row, label)| *label = nearest_within(loose, centers, row));
        });
        Ok(())
    }
}
