use skerry::quality::{Silhouette, SilhouetteFit};
use skerry_core::{Algorithm, Float, Input, Job, Result, Shape, Step};
use skerry_tests::conformance;

const MOST_ROWS: usize = 600;

static LABELS: [i32; MOST_ROWS] = {
    let (mut labels, mut row) = ([0; MOST_ROWS], 0);
    while row < MOST_ROWS {
        labels[row] = (row % 3) as i32;
        row += 1;
    }
    labels
};

/// The silhouette of a sample of so many rows, labelled as the suite's blobs are, however many it brings.
#[derive(Clone, Copy)]
struct OfBlobs(usize);

impl OfBlobs {
    fn options(self, rows: usize) -> Silhouette<'static> {
        Silhouette::new(&LABELS[..rows]).sample(self.0)
    }
}

impl<F: Float> Algorithm<F> for OfBlobs {
    type State = <Silhouette<'static> as Algorithm<F>>::State;
    type Fit<S: AsRef<[u64]>> = SilhouetteFit<F, S>;

    fn result_words(&self, shape: Shape) -> usize {
        self.options(0).result_len::<F>(shape)
    }

    fn scratch_words(&self, shape: Shape, workers: usize) -> usize {
        self.options(0).scratch_len::<F>(shape, workers)
    }

    fn begin(&self, input: &Input<'_, F>) -> Result<Self::State> {
        self.options(input.shape().rows).begin(input)
    }

    fn advance(&self, state: &mut Self::State, job: Job<'_, F>) -> Result<Step> {
        self.options(job.input.shape().rows).advance(state, job)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &Self::State, shape: Shape, result: S) -> Self::Fit<S> {
        self.options(shape.rows).conclude(state, shape, result)
    }
}

conformance! {
    silhouette: OfBlobs = OfBlobs(usize::MAX),
    shapes: [(MOST_ROWS, 3), (300, 70)],
    outcome: |fit| Outcome::default().per_row(fit.scores()).shift_free(fit.scores()).shift_free(&[fit.mean()]),
}

conformance! {
    sampled_silhouette: OfBlobs = OfBlobs(150),
    shapes: [(MOST_ROWS, 3)],
    outcome: |fit| Outcome::default().shift_free(fit.scores()).counts(fit.rows().iter().map(|&row| row as usize)),
}
