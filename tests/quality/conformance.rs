use skerry::quality::{
    Dbcv, DbcvFit, Dispersion, DispersionFit, Faithfulness, FaithfulnessFit, Medoids, MedoidsFit, Silhouette,
    SilhouetteFit,
};
use skerry_core::{Algorithm, Float, Input, Job, Known, Metric, Result, Shape, Step};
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

/// The same, but for the first row, which in some tables is all zeros and has no cosine.
static WITH_NOISE: [i32; MOST_ROWS] = {
    let mut labels = LABELS;
    labels[0] = skerry::NOISE;
    labels
};

/// Lets a score through the suite, which brings only rows, by making up what else it needs from them.
macro_rules! completed {
    ($name:ident => $type:ty, $fit:ident, |$this:ident, $rows:pat_param| $options:expr, |$input:ident| $complete:expr) => {
        impl $name {
            fn options(self, $rows: usize) -> $type {
                let $this = self;
                $options
            }
        }

        impl<F: Float> Algorithm<F> for $name {
            type State = <$type as Algorithm<F>>::State;
            type Fit<S: AsRef<[u64]>> = $fit<F, S>;

            fn result_words(&self, shape: Shape) -> usize {
                self.options(0).result_len::<F>(shape)
            }

            fn scratch_words(&self, shape: Shape, workers: usize) -> usize {
                self.options(0).scratch_len::<F>(shape, workers)
            }

            fn begin(&self, &$input: &Input<'_, F>) -> Result<Self::State> {
                self.options($input.shape().rows).begin(&$complete)
            }

            fn advance(&self, state: &mut Self::State, job: Job<'_, F, impl Known>) -> Result<Step> {
                let $input = job.input;
                self.options($input.shape().rows).advance(state, Job { input: $complete, ..job })
            }

            fn conclude<S: AsRef<[u64]>>(
                &self,
                state: &Self::State,
                shape: Shape,
                result: S,
            ) -> Self::Fit<S> {
                self.options(shape.rows).conclude(state, shape, result)
            }
        }
    };
}

/// The silhouette of a sample of so many rows, labelled as the suite's blobs are.
#[derive(Clone, Copy)]
struct OfBlobs(usize);
completed!(OfBlobs => Silhouette<'static>, SilhouetteFit,
    |this, rows| Silhouette::new(&LABELS[..rows]).sample(this.0), |input| input);

/// The density-based validity of such a sample.
#[derive(Clone, Copy)]
struct ByDensity(usize);
completed!(ByDensity => Dbcv<'static>, DbcvFit, |this, rows| Dbcv::new(&LABELS[..rows]).sample(this.0), |input| input);

/// The dispersion of those labels, with room for so many clusters.
#[derive(Clone, Copy)]
struct Among(usize);
completed!(Among => Dispersion<'static>, DispersionFit,
    |this, rows| Dispersion::new(&LABELS[..rows], this.0), |input| input);

/// Two medoids for each of those labels, under a metric.
#[derive(Clone, Copy)]
struct Typical(Metric);
completed!(Typical => Medoids<'static>, MedoidsFit,
    |this, rows| Medoids::new(&WITH_NOISE[..rows]).metric(this.0).per_cluster(2), |input| input);

/// The faithfulness of the first column as a map.
#[derive(Clone, Copy)]
struct OfFirstColumn(Faithfulness);
completed!(OfFirstColumn => Faithfulness, FaithfulnessFit,
    |this, _| this.0, |input| input.starting_at(input.rows()?.slice_columns(0..1)));

conformance! {
    silhouette: OfBlobs = OfBlobs(usize::MAX),
    shapes: [(MOST_ROWS, 3), (300, 70)],
    takes: [Distances],
    outcome: |fit| Outcome::default().per_row(fit.scores()).shift_free(fit.scores()).shift_free(&[fit.mean()]),
}

conformance! {
    sampled_silhouette: OfBlobs = OfBlobs(150),
    shapes: [(MOST_ROWS, 3)],
    takes: [Distances],
    outcome: |fit| Outcome::default().shift_free(fit.scores()).counts(fit.scored_rows().iter().map(|&row| row as usize)),
}

conformance! {
    medoids: Typical = Typical(Metric::Euclidean),
    shapes: [(MOST_ROWS, 3), (100, 70)],
    takes: [Distances],
    outcome: |fit| Outcome::default().indices(fit.rows()).shift_free(fit.mean_distances()),
}

conformance! {
    manhattan_medoids: Typical = Typical(Metric::Manhattan),
    shapes: [(MOST_ROWS, 3)],
    takes: [Distances],
    outcome: |fit| Outcome::default().indices(fit.rows()).shift_free(fit.mean_distances()),
}

conformance! {
    cosine_medoids: Typical = Typical(Metric::Cosine),
    shapes: [(100, 20)],
    takes: [Distances],
    outcome: |fit| Outcome::default().counts(fit.rows().iter().map(|&row| row as usize)).values(fit.mean_distances()),
}

conformance! {
    dispersion: Among = Among(4),
    shapes: [(200, 3)],
    outcome: |fit| Outcome::default().shift_free(&[fit.davies_bouldin()]).values(&[fit.calinski_harabasz()]),
}

conformance! {
    faithfulness: OfFirstColumn = OfFirstColumn(Faithfulness::new(4).sample(70).correlation_sample(40)),
    shapes: [(200, 3), (100, 20)],
    outcome: |fit| Outcome::default()
        .shift_free(fit.row_trustworthiness())
        .shift_free(fit.row_continuity())
        .shift_free(fit.row_overlap())
        .shift_free(&[fit.rank_correlation()]),
}

conformance! {
    dbcv: ByDensity = ByDensity(400),
    shapes: [(MOST_ROWS, 3), (100, 70)],
    outcome: |fit| Outcome::default().shift_free(&[fit.score()]),
}
