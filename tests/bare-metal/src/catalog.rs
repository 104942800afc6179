//! Every algorithm with constant options on the same 200 x 8 rows, within the same budgets of scratch and stack.

use core::{hint::black_box, iter::successors};

use skerry::{
    Algorithm, Exec, Rows, Run, Shape,
    community::Leiden,
    decomposition::{Pca, Scaler},
    density::{Dbscan, Hdbscan, Optics},
    fixed,
    linkage::{Birch, Linkage, Method},
    mixture::{GaussianMixture, KMeans},
    neighbors::{Index, IndexModel, Knn},
    spectral::SpectralClustering,
    testkit::check::squared_distance,
    tsne::Tsne,
    umap::Umap,
};

use skerry_core::__private::plan::{Fixed, Plan};

use crate::{
    ONLY,
    board::{Board, println},
    checks::{buffer, fill_blobs},
    is_only,
};

/// The shapes of the inputs, and their blobs.
const TABLE: (Shape, usize) = (Shape::new(200, 8), 4);
const FRAME: (Shape, usize) = (Shape::new(1024, 3), 20);
const SCRATCH_BYTES: usize = 128 << 10;
const STACK_BYTES: usize = 4 << 10;

/// Whether each entry is compiled for its constants. For all of them that takes minutes, so it is asked for, and
/// only the target that is measured does it.
const IS_PRUNED: bool = cfg!(all(target_os = "none", target_abi = "eabihf"))
    && (ONLY.is_some() || option_env!("SKERRY_PRUNED").is_some());

/// How far, relatively, a figure at a target's own SIMD level may be from the host's.
const CLOSE: f32 = 1e-4;
/// A map amplifies rounding, so only its quality can be compared.
const CHAOTIC: f32 = 0.05;

/// Runs every algorithm.
pub fn all(board: &mut Board) {
    let mut bench = Bench {
        board,
        values: buffer!(f32; FRAME.0.rows * FRAME.0.columns),
        result: buffer!(u64; 8 << 10),
        scratch: buffer!(u64; SCRATCH_BYTES / 8),
        deepest: 0,
    };

    macro_rules! catalog {
        ($($name:literal: $type:ty = $options:expr, $table:expr, $tolerance:expr, |$fit:ident| $figure:expr;)+) => {$(
            if const { is_chosen($name) } {
                fixed!(Entry<f32>: $type = $options, $table.0);
                bench.measure::<Entry>($name, $table.1, $tolerance, |$fit| $figure);
            }
        )+};
    }
    catalog! {
        "nothing": Nothing = Nothing, TABLE, CLOSE, |_fit| 1.0;
        "standard scaler": Scaler = Scaler::standard(), TABLE, CLOSE, |fit| sum(fit.scales());
        "power scaler": Scaler = Scaler::yeo_johnson(), TABLE, CLOSE, |fit| sum(fit.scales());
        "PCA, 2 components": Pca = Pca::new(2), TABLE, CLOSE, |fit| sum(fit.model().explained_variance());
        "neighbour graph, k = 10": Knn = Knn::new(10), TABLE, CLOSE, |fit| sum(fit.distances());
        "neighbour index": Index = Index::new(), TABLE, CLOSE, |fit| distance_to_origin(&fit.view());
        "k-means, k = 4": KMeans = KMeans::new(4), TABLE, CLOSE, |fit| fit.inertia();
        "Gaussian mixture, k = 4": GaussianMixture = GaussianMixture::new(4), TABLE, CLOSE, |fit| fit.log_likelihood();
        "single linkage": Linkage = Linkage::new(Method::Single), TABLE, CLOSE, |fit| sum(fit.heights());
        "average linkage": Linkage = Linkage::new(Method::Average), TABLE, CLOSE, |fit| sum(fit.heights());
        "Ward linkage": Linkage = Linkage::new(Method::Ward), TABLE, CLOSE, |fit| sum(fit.heights());
        "Genie": Linkage = Linkage::new(Method::Genie), TABLE, CLOSE, |fit| sum(fit.heights());
        "DIANA": Linkage = Linkage::new(Method::Diana), TABLE, CLOSE, |fit| sum(fit.heights());
        "BIRCH, 64 leaves": Birch = Birch::new(4).leaves(64).branching(15), TABLE, CLOSE, |fit| fit.threshold();
        "DBSCAN": Dbscan = Dbscan::new(4.0), TABLE, CLOSE, |fit| fit.core_rows().len() as f32;
        "DBSCAN, choosing eps": Dbscan = Dbscan::auto(), TABLE, CLOSE, |fit| fit.eps();
        "HDBSCAN": Hdbscan = Hdbscan::new(20).min_samples(5), TABLE, CLOSE, |fit| sum(fit.strengths());
        "OPTICS": Optics = Optics::new(), TABLE, CLOSE, |fit| sum(&fit.reachability()[1..]);
        "spectral clustering, k = 4": SpectralClustering = SpectralClustering::new(4), TABLE, CLOSE, |fit| fit.labels().iter().sum::<i32>() as f32;
        "Leiden, 8 neighbours": Leiden = Leiden::new().neighbors(8), TABLE, CLOSE, |fit| fit.quality() as f32;
        "t-SNE, perplexity 10, 40 iterations": Tsne = Tsne::new().perplexity(10.0).iterations(40).early_iterations(20), TABLE, CHAOTIC, |fit| fit.kl_divergence();
        "UMAP, 20 epochs": Umap = Umap::new().epochs(20), TABLE, CHAOTIC, |fit| rows_beside_their_blob(fit.embedding());
        "DBSCAN of 1,024 x 3 points": Dbscan = Dbscan::new(1.5), FRAME, CLOSE, |fit| fit.core_rows().len() as f32;
    }
    assert!(bench.deepest <= STACK_BYTES, "an algorithm is over the budget of stack");
}

fn sum(values: &[f32]) -> f32 {
    values.iter().sum()
}

fn distance_to_origin(index: &IndexModel<f32, &[u64]>) -> f32 {
    let mut distance = [0.0];
    // A program that is measured alone only fits.
    if const { ONLY.is_none() } {
        index.query_in(&[[0.0; 8]], 1, &mut [0], &mut distance, &mut [], Exec::serial()).unwrap();
    }
    distance[0]
}

/// The rows whose nearest neighbour on a map is of their own blob.
fn rows_beside_their_blob(map: Rows<'_, f32>) -> f32 {
    let nearest = |row: usize| {
        let gap = |other: &usize| squared_distance(map.row(row), map.row(*other));
        (0..map.len()).filter(|&other| other != row).min_by(|a, b| gap(a).total_cmp(&gap(b)))
    };
    (0..map.len()).filter(|&row| nearest(row).is_some_and(|other| other % 4 == row % 4)).count() as f32
}

const fn is_chosen(name: &str) -> bool {
    is_only(name) || ONLY.is_none() && !name.eq_ignore_ascii_case("nothing")
}

type Fit<'a, P> = <<P as Plan>::Options as Algorithm<f32>>::Fit<&'a mut [u64]>;

struct Bench<'a> {
    board: &'a mut Board,
    values: &'a mut [f32],
    result: &'a mut [u64],
    scratch: &'a mut [u64],
    /// The most stack that any algorithm has used.
    deepest: usize,
}

impl Bench<'_> {
    #[inline(never)]
    fn measure<P: Plan<Float = f32>>(
        &mut self,
        name: &str,
        blobs: usize,
        tolerance: f32,
        figure: fn(&Fit<'_, P>) -> f32,
    ) {
        let options = P::OPTIONS;
        let (Self { board, values, result, scratch, deepest }, shape) = (self, P::LIMITS.shape);
        let values = &mut values[..shape.rows * shape.columns];
        fill_blobs(values, shape.columns, blobs);
        let rows = Rows::packed(values, shape.columns);
        let fit = |result: &mut [u64], scratch: &mut [u64], exec| {
            // What `fit_in` calls.
            let fit = match const { IS_PRUNED } {
                true => Run::whole(&Fixed::<P>::NEW, &black_box(rows).into(), result, scratch, exec),
                false => Run::whole(&options, &black_box(rows).into(), result, scratch, exec),
            };
            figure(fit.as_ref().unwrap_or_else(|error| panic!("{name}: {error}")))
        };
        if const { ONLY.is_none() } {
            assert_sizes_grow(name, &|shape| [options.result_words(shape), options.scratch_words(shape, 2)]);
        }
        let mut native = 0.0;
        let stack = board.meter.stack(&mut || _ = fit(result, scratch, Exec::serial()));
        result.fill(0);
        let instructions =
            board.meter.instructions(|| native = fit(result, scratch, Exec::serial().portable()));
        board.bits(name, result);
        // The same options as a value give the same bits, within the same budget of stack.
        if const { IS_PRUNED && ONLY.is_none() } {
            let (pruned, whole) = result.split_at_mut(result.len() / 2);
            let mut fit = || {
                let (options, exec) = (black_box(&options), Exec::serial().portable());
                assert!(
                    Run::whole(options, &black_box(rows).into(), &mut *whole, &mut **scratch, exec).is_ok()
                );
            };
            fit();
            if let Some(stack) = board.meter.stack(&mut fit) {
                println!("stack: {name} {stack}");
                *deepest = stack.max(*deepest);
            }
            assert!(pruned == whole, "{name} has other bits with constant options");
        }
        // A chip's own level is the portable one.
        if cfg!(not(target_os = "none")) {
            native = fit(result, scratch, Exec::serial());
        }
        println!("figure: {name} {native} {tolerance}");

        if let (Some(stack), Some(instructions)) = (stack, instructions) {
            let mut longest = 0;
            if const { IS_PRUNED && ONLY.is_none() } {
                let mut run =
                    Run::new_in(Fixed::<P>::NEW, rows.into(), result, scratch, Exec::serial()).unwrap();
                let mut is_done = false;
                while !is_done {
                    let step = board.meter.instructions(|| is_done = run.step() == Ok(skerry::Step::Done));
                    longest = longest.max(step.unwrap_or(0));
                }
            }
            let (result, scratch) = (8 * P::LENS[0], 8 * P::LENS[1]);
            println!("footprint: {name}|{result}|{scratch}|{stack}|{instructions}|{longest}");
            *deepest = stack.max(*deepest);
        }
    }
}

/// On a 32-bit target, a size that wrapped round would shrink.
fn assert_sizes_grow(name: &str, sizes: &dyn Fn(Shape) -> [usize; 2]) {
    let up_to =
        |most: usize| successors(Some(1), move |&n| (n < most).then(|| most.min(n.saturating_mul(5))));
    let assert_growing = |shapes: &mut dyn Iterator<Item = Shape>| {
        let grow = |a: &[usize; 2], b: &[usize; 2]| a[0] <= b[0] && a[1] <= b[1];
        assert!(shapes.map(sizes).is_sorted_by(grow), "a size of {name} shrinks");
    };
    assert_growing(&mut up_to(Shape::MAX_ROWS).map(Shape::distances));
    assert_growing(&mut up_to(Shape::MAX_ROWS).map(|rows| Shape::neighbors(rows, 30)));
    for columns in up_to(Shape::MAX_COLUMNS) {
        assert_growing(&mut up_to(Shape::MAX_ROWS).map(|rows| Shape::new(rows, columns)));
    }
    for rows in up_to(Shape::MAX_ROWS) {
        assert_growing(&mut up_to(Shape::MAX_COLUMNS).map(|columns| Shape::new(rows, columns)));
    }
}

/// An algorithm that does nothing, to show what the harness links around any other.
#[derive(Clone, Copy)]
struct Nothing;

#[expect(clippy::extra_unused_type_parameters, reason = "`fixed!` names the float")]
impl Nothing {
    const fn branches<F>(&self, _: Shape) -> skerry_core::Branches {
        skerry_core::Branches::NONE
    }

    const fn result_len<F>(&self, _: Shape) -> usize {
        0
    }

    const fn scratch_len<F>(&self, _: Shape, _: usize) -> usize {
        0
    }
}

impl Algorithm<f32> for Nothing {
    type State = ();
    type Fit<S: AsRef<[u64]>> = ();

    skerry_core::const_sizes!(f32);

    fn begin(&self, _: &skerry::Input<'_, f32>) -> skerry::Result<()> {
        black_box(Ok(()))
    }

    fn check_values(
        &self,
        _: &skerry::Input<'_, f32>,
        _: Exec<'_, impl skerry_core::Known>,
    ) -> skerry::Result<()> {
        Ok(())
    }

    fn advance(
        &self,
        (): &mut (),
        _: skerry_core::Job<'_, f32, impl skerry_core::Known>,
    ) -> skerry::Result<skerry::Step> {
        Ok(skerry::Step::Done)
    }

    fn conclude<S: AsRef<[u64]>>(&self, (): &(), _: Shape, _: S) {}
}
