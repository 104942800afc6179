use skerry::{
    Algorithm, Float, Input, Result, Shape, Step,
    linkage::{Birch, Connectivity, Constrained, Cut, CutModel, Dendrogram, Linkage, Method, Metric},
};
use skerry_core::Job;
use skerry_tests::{
    conformance,
    conformance::{Outcome, saved::labeled},
};

/// The labels are those of the blobs, if the rows allow as many clusters.
fn tree<F: Float, S: AsRef<[u64]>>(tree: &Dendrogram<F, S>) -> Outcome {
    let clusters = tree.clusters(Cut::Height(0.0)).unwrap().min(3);
    Outcome::default()
        .labels(&tree.cut(Cut::Clusters(clusters)).unwrap())
        .shift_free(tree.heights())
        .counts(tree.children().as_flattened().iter().chain(tree.leaf_order()).map(|&number| number as usize))
}

conformance! {
    single: Linkage = Linkage::new(Method::Single),
    shapes: [(600, 3), (300, 21)],
    takes: [Distances],
    outcome: |fit| tree(fit),
}

conformance! {
    genie: Linkage = Linkage::new(Method::Genie),
    shapes: [(600, 3), (100, 21)],
    takes: [Distances],
    outcome: |fit| tree(fit),
}

conformance! {
    average: Linkage = Linkage::new(Method::Average).metric(Metric::Manhattan),
    shapes: [(1500, 2), (200, 21)],
    takes: [Distances],
    outcome: |fit| tree(fit),
}

conformance! {
    ward: Linkage = Linkage::new(Method::Ward),
    shapes: [(1200, 3), (400, 21)],
    takes: [WeightedRows, Distances],
    outcome: |fit| tree(fit),
}

conformance! {
    median: Linkage = Linkage::new(Method::Median),
    shapes: [(600, 4)],
    takes: [Distances],
    outcome: |fit| tree(fit),
}

conformance! {
    diana: Linkage = Linkage::new(Method::Diana),
    shapes: [(300, 5)],
    takes: [Distances],
    outcome: |fit| tree(fit),
}

conformance! {
    birch: Birch = Birch::auto().leaves(90).branching(9),
    shapes: [(700, 3), (400, 21)],
    takes: [WeightedRows],
    outcome: |fit| Outcome::default().labels(fit.labels()).values(fit.leaf_sizes()).model(fit.model().to_bytes()),
    apply: |model: CutModel, rows, scratch, exec| {
        labeled(rows.len(), |labels| model.predict_in(rows, labels, scratch, exec))
    },
}

/// Ward's linkage along a path through however many rows there are.
#[derive(Clone, Copy)]
struct AlongPath;

impl AlongPath {
    const STEPS: [[u32; 2]; 399] = {
        let (mut steps, mut row) = ([[0; 2]; 399], 0);
        while row < 399 {
            steps[row as usize] = [row, row + 1];
            row += 1;
        }
        steps
    };

    fn options(shape: Shape) -> Constrained<'static> {
        Linkage::new(Method::Ward).along(Connectivity::pairs(&Self::STEPS[..shape.rows.clamp(1, 400) - 1]))
    }
}

impl<F: Float> Algorithm<F> for AlongPath {
    type State = <Constrained<'static> as Algorithm<F>>::State;
    type Fit<S: AsRef<[u64]>> = Dendrogram<F, S>;

    fn result_words(&self, shape: Shape) -> usize {
        Self::options(shape).result_len::<F>(shape)
    }

    fn scratch_words(&self, shape: Shape, workers: usize) -> usize {
        Self::options(shape).scratch_len::<F>(shape, workers)
    }

    fn begin(&self, input: &Input<'_, F>) -> Result<Self::State> {
        Self::options(input.shape()).begin(input)
    }

    fn advance(&self, state: &mut Self::State, job: Job<'_, F, impl skerry_core::Known>) -> Result<Step> {
        Self::options(job.input.shape()).advance(state, job)
    }

    fn conclude<S: AsRef<[u64]>>(&self, state: &Self::State, shape: Shape, result: S) -> Dendrogram<F, S> {
        Self::options(shape).conclude(state, shape, result)
    }
}

// Equal rows need not be adjacent, so they may get different labels.
conformance! {
    constrained: AlongPath = AlongPath,
    shapes: [(400, 3)],
    takes: [WeightedRows],
    outcome: |fit| Outcome::default().shift_free(fit.heights()).counts(fit.sizes().iter().map(|&size| size as usize)),
}
