//! Every call that a loaded model takes, on any rows.

use skerry::{
    AnyModel, Exec, Float, Input, NOISE, Owned, Pipeline, Result, Rows, Shape,
    community::LeidenModel,
    decomposition::{Accumulator, Pca, PcaModel, Scaler, ScalerModel},
    density::DensityModel,
    linkage::{BirchSummary, CutModel},
    mixture::{GaussianMixtureModel, GaussianMixtureRound, KMeansModel, KMeansRound},
    neighbors::IndexModel,
    testkit::{check, data::Table},
    tsne::TsneModel,
    umap::UmapModel,
};

use crate::{
    case::{table, weights},
    draw::Draw,
    fit::{accepted, answered, attempted, buffer, finite, holds, no_nan, poisoned, show, within, written},
};

/// A model that the library has just saved must load, and take every call.
#[track_caller]
pub fn reload<F: Float>(draw: &mut Draw, bytes: Result<Vec<u8>>) {
    let bytes = Owned::copy_of(&bytes.unwrap()).unwrap();
    assert!(load::<F>(draw, bytes.as_bytes()), "a saved model does not load");
}

/// Offers `bytes` to every kind of model, and uses the one that takes them. Returns whether there is one.
pub fn load<F: Float>(draw: &mut Draw, bytes: &[u8]) -> bool {
    let user = &mut User { exec: draw.exec(), draw };
    macro_rules! offer {
        ($($model:ident => $use:ident),+) => {
            $($model::<F, _>::from_bytes(bytes).map(|model| user.$use(model)).is_ok())||+
        };
    }
    let is_model = offer!(ScalerModel => scaler, PcaModel => pca, Accumulator => accumulator, KMeansModel => kmeans,
        KMeansRound => kmeans_round, GaussianMixtureModel => mixture, GaussianMixtureRound => mixture_round,
        IndexModel => index, DensityModel => density, CutModel => cut, TsneModel => tsne, UmapModel => umap,
        LeidenModel => leiden,
        BirchSummary => summary);
    assert_eq!(AnyModel::<F, _>::from_bytes(bytes).is_ok(), is_model);
    is_model || Pipeline::<F>::from_bytes(bytes).map(|pipeline| user.pipeline(pipeline)).is_ok()
}

/// What a model that has gone on learning saves must load too.
macro_rules! still_loads {
    ($type:ident, $model:ident) => {
        assert!(
            $type::<F>::load(&$model.to_bytes().unwrap()).is_ok(),
            "a model that has learnt does not load"
        )
    };
}

/// Has a model or a round learn from batches of rows, each perhaps many times over, so that its carries fill.
macro_rules! teach {
    ($user:ident, $type:ident, $learner:ident.$learn:ident, $model:ident) => {
        for _ in 0..=$user.draw.below(3) {
            let (new, rows, workers) = $user.rows::<F>($model.columns())?;
            let weights = $user.draw.flag().then(|| weights::<F>($user.draw, rows));
            let mut input = Input::from(&new);
            input.weights = weights.as_ref().map(Table::values);
            show(&input.weights);
            let mut scratch = buffer($model.learning_scratch_len(rows, workers))?;
            for _ in 0..$user.draw.pick(&[1, 1, 2, 20]) {
                let before = $learner.to_bytes();
                let is_taken = accepted($learner.$learn(input, scratch.as_mut(), $user.exec)).is_some();
                assert!(is_taken || $learner.to_bytes() == before, "refused rows were learnt");
                still_loads!($type, $learner);
            }
        }
    };
}

/// A copy of a model that has perhaps been told how much it counts, and has then learnt.
macro_rules! taught {
    ($user:ident, $type:ident, $model:ident) => {{
        let mut learner = $model.to_owned().unwrap();
        if $user.draw.flag() {
            accepted(learner.count_as(F::of($user.draw.real(0.0, 255.0))));
        }
        teach!($user, $type, learner.learn_in, $model);
        learner
    }};
}

/// A copy of a round that has taken more rows, and the round itself once more.
macro_rules! filled {
    ($user:ident, $type:ident, $saved:ident) => {{
        let (mut round, model) = ($saved.to_owned().unwrap(), $saved.model());
        teach!($user, $type, round.add_in, model);
        accepted(round.merge(&$saved));
        still_loads!($type, round);
        round
    }};
}

struct User<'a, 'b> {
    draw: &'a mut Draw<'b>,
    exec: Exec<'static>,
}

impl User<'_, '_> {
    /// New rows, with their number and that of the workers.
    fn rows<F: Float>(&mut self, columns: usize) -> Option<(Table<F>, usize, usize)> {
        let rows = self.draw.pick(&[3, 1, 0, 19]);
        let table = (1..=1 << 10).contains(&columns).then(|| table(self.draw, rows, columns))?;
        show(&("new rows", table.rows()));
        Some((table, rows, self.exec.workers()))
    }

    fn pipeline<F: Float>(&mut self, pipeline: Pipeline<'_, F>) -> Option<()> {
        assert!(pipeline.missing_marks().all(|mark| !mark.contains('\n')));
        let (bytes, mut room) = (pipeline.to_bytes().unwrap(), vec![u8::MAX; pipeline.saved_len()]);
        assert!(bytes.len() == room.len() && pipeline.save_in(&mut room) == Ok(&bytes));
        load::<F>(self.draw, pipeline.model());
        let (new, rows, workers) = self.rows::<F>(pipeline.names().count())?;
        let (len, words) = (rows * pipeline.prepared_columns(), pipeline.scratch_len(rows, workers));
        // Scaling can take a row out of the PCA's range.
        no_nan(&accepted(attempted(len, words, |out, scratch| {
            pipeline.prepare_in(&new, out, scratch, self.exec)
        })?)?);
        Some(())
    }

    fn scaler<F: Float>(&mut self, model: ScalerModel<F, &[u64]>) -> Option<()> {
        let ((new, rows, workers), exec) = (self.rows::<F>(model.columns())?, self.exec);
        let (len, words) = (new.values().len(), model.scratch_len(rows, workers));
        finite(&[model.centers(), model.scales()].concat());
        finite(&Vec::from_iter(model.lambdas()));
        let scaled =
            answered(new.rows(), len, words, |out, scratch| model.transform_in(&new, out, scratch, exec));
        no_nan(&scaled.unwrap_or_default());
        // A scaler has either norms or an inverse.
        no_nan(&match model.norms(new.rows().slice(0..0)) {
            Ok(_) => Vec::from_iter(accepted(model.norms(&new))?),
            Err(_) => answered(new.rows(), len, words, |out, scratch| {
                model.inverse_transform_in(&new, out, scratch, exec)
            })?,
        });
        Some(())
    }

    fn pca<F: Float>(&mut self, model: PcaModel<F, &[u64]>) -> Option<()> {
        let (components, columns, exec) = (model.components().len(), model.mean().len(), self.exec);
        no_nan(&Vec::from_iter(model.loadings().flatten()));
        let (new, rows, workers) = self.rows::<F>(columns)?;
        let words = model.scratch_len(rows, workers);
        no_nan(&answered(new.rows(), rows * components, words, |out, scratch| {
            model.transform_in(&new, out, scratch, exec)
        })?);
        let words = model.inverse_scratch_len(rows, workers);
        no_nan(&answered(new.rows(), rows, words, |out, scratch| {
            model.reconstruction_errors_in(&new, out, scratch, exec)
        })?);
        let (scores, rows, _) = self.rows::<F>(components)?;
        let words = model.inverse_scratch_len(rows, workers);
        no_nan(&answered(scores.rows(), rows * columns, words, |out, scratch| {
            model.inverse_transform_in(&scores, out, scratch, exec)
        })?);
        Some(())
    }

    fn accumulator<F: Float>(&mut self, saved: Accumulator<F, &[u64]>) -> Option<()> {
        let ((new, rows, workers), mut sums) = (self.rows::<F>(saved.columns())?, saved.to_owned().unwrap());
        accepted(sums.add_in(&new, buffer(saved.scratch_len(rows, workers))?.as_mut(), self.exec));
        if self.draw.flag() {
            accepted(sums.merge(&saved));
        }
        still_loads!(Accumulator, sums);
        let shape = Shape::new(sums.rows() as usize, sums.columns());
        let scaler = self.draw.pick(&[Scaler::standard(), Scaler::min_max(), Scaler::robust()]);
        if let Some(model) =
            accepted(scaler.fit_accumulated_in(&sums, buffer(scaler.result_len::<F>(shape))?))
        {
            reload::<F>(self.draw, model.to_bytes());
        }
        let pca =
            if self.draw.flag() { Pca::variance(0.9).whiten(true) } else { Pca::new(1 + self.draw.below(4)) };
        let (result, words) =
            (buffer(pca.result_len::<F>(shape))?, pca.accumulated_scratch_len::<F>(shape, workers));
        let fit = accepted(pca.fit_accumulated_in(&sums, result, buffer(words)?.as_mut(), self.exec))?;
        reload::<F>(self.draw, fit.model().to_bytes());
        Some(())
    }

    fn kmeans<F: Float>(&mut self, model: KMeansModel<F, &[u64]>) -> Option<()> {
        let (clusters, columns, exec) = (model.centers().len(), model.centers().columns(), self.exec);
        let (new, rows, workers) = self.rows::<F>(columns)?;
        let words = model.scratch_len(rows, workers);
        no_nan(&Vec::from_iter(model.radii().chain([model.seen()])));
        let labels =
            answered(new.rows(), rows, words, |out, scratch| model.predict_in(&new, out, scratch, exec))?;
        assert!(labels.iter().all(|&label| (label as usize) < clusters));
        no_nan(&written(rows * clusters, words, |out, scratch| {
            model.distances_in(&new, out, scratch, exec)
        })?);
        no_nan(&written(rows, words, |out, scratch| model.anomaly_scores_in(&new, out, scratch, exec))?);

        let learner = taught!(self, KMeansModel, model);
        self.kmeans_round(KMeansRound::new(&learner).unwrap().view())
    }

    fn kmeans_round<F: Float>(&mut self, saved: KMeansRound<F, &[u64]>) -> Option<()> {
        let mut round = filled!(self, KMeansRound, saved);
        no_nan(&[round.inertia(), round.advance()]);
        still_loads!(KMeansRound, round);
        Some(())
    }

    fn mixture<F: Float>(&mut self, model: GaussianMixtureModel<F, &[u64]>) -> Option<()> {
        let (components, columns, exec) = (model.components(), model.means().columns(), self.exec);
        let (new, rows, workers) = self.rows::<F>(columns)?;
        let words = model.scratch_len(rows, workers);
        no_nan(&[model.flat_directions(), model.mean_flat_directions(), model.seen()]);
        let (seed, mut drawn) = (self.draw.seed(), poisoned(3));
        no_nan(&written(3 * columns, 0, |out, _| model.sample_in(seed, out, &mut drawn, exec))?);
        assert!(drawn.iter().all(|&label| (label as usize) < components));
        let labels =
            answered(new.rows(), rows, words, |out, scratch| model.predict_in(&new, out, scratch, exec))?;
        let shares = written(rows * components, words, |out, scratch| {
            model.probabilities_in(&new, out, scratch, exec)
        })?;
        holds(check::probabilities(Rows::packed(&shares, components), &labels));
        no_nan(&written(rows, words, |out, scratch| model.log_densities_in(&new, out, scratch, exec))?);

        let learner = taught!(self, GaussianMixtureModel, model);
        self.mixture_round(GaussianMixtureRound::new(&learner).unwrap().view())
    }

    fn mixture_round<F: Float>(&mut self, saved: GaussianMixtureRound<F, &[u64]>) -> Option<()> {
        let mut round = filled!(self, GaussianMixtureRound, saved);
        no_nan(&[round.log_likelihood()]);
        round.advance(self.exec);
        still_loads!(GaussianMixtureRound, round);
        Some(())
    }

    fn index<F: Float>(&mut self, model: IndexModel<F, &[u64]>) -> Option<()> {
        let (shape, exec) = (model.shape(), self.exec);
        let (new, rows, workers) = self.rows::<F>(shape.columns)?;
        let (k, radius, words) = (
            1 + self.draw.below(shape.rows),
            F::of(self.draw.real(0.0, 8.0)),
            model.scratch_len(rows, workers),
        );
        let mut indices = poisoned(rows * k);
        let distances = answered(new.rows(), rows * k, words, |out, scratch| {
            model.query_in(&new, k, &mut indices, out, scratch, exec)
        })?;
        within(&distances, 0.0, f64::INFINITY);
        assert!(indices.iter().all(|&row| (row as usize) < shape.rows));
        let counts =
            attempted(rows, words, |out, scratch| model.count_within_in(&new, radius, out, scratch, exec))?;
        assert_eq!(accepted(counts).is_some(), radius >= F::ZERO && radius.is_finite());
        let visit = |query, row, distance| assert!(query < rows && row < shape.rows && distance <= radius);
        accepted(model.within_in(&new, radius, buffer(model.scratch_len(rows, 1))?.as_mut(), exec, visit))
    }

    fn density<F: Float>(&mut self, model: DensityModel<F, &[u64]>) -> Option<()> {
        let (new, rows, workers) = self.rows::<F>(model.shape().columns)?;
        let labels = answered(new.rows(), rows, model.scratch_len(rows, workers), |out, scratch| {
            model.predict_in(&new, out, scratch, self.exec)
        })?;
        assert!(labels.iter().all(|&label| label >= NOISE));
        Some(())
    }

    fn leiden<F: Float>(&mut self, model: LeidenModel<F, &[u64]>) -> Option<()> {
        let (new, rows, workers) = self.rows::<F>(model.columns())?;
        let labels = answered(new.rows(), rows, model.scratch_len(rows, workers), |out, scratch| {
            model.predict_in(&new, out, scratch, self.exec)
        })?;
        assert!(labels.iter().all(|&label| label >= NOISE));
        Some(())
    }

    fn summary<F: Float>(&mut self, saved: BirchSummary<F, &[u64]>) -> Option<()> {
        let ((new, ..), mut summary) = (self.rows::<F>(saved.columns())?, accepted(saved.to_owned())?);
        accepted(summary.add_with(&new, self.exec));
        still_loads!(BirchSummary, summary);
        within(&[summary.threshold()], 0.0, f64::INFINITY);
        let leaves = accepted(summary.leaves())?;
        leaves.rows().ok()?.iter().chain(leaves.weights).for_each(finite);
        Some(())
    }

    fn cut<F: Float>(&mut self, model: CutModel<F, &[u64]>) -> Option<()> {
        let (new, rows, workers) = self.rows::<F>(model.columns())?;
        let labels = answered(new.rows(), rows, model.scratch_len(rows, workers), |out, scratch| {
            model.predict_in(&new, out, scratch, self.exec)
        })?;
        assert!(labels.iter().all(|label| model.labels().contains(label)));
        Some(())
    }
}

macro_rules! map_user {
    ($name:ident, $model:ident) => {
        impl User<'_, '_> {
            fn $name<F: Float>(&mut self, model: $model<F, &[u64]>) -> Option<()> {
                let (new, rows, workers) = self.rows::<F>(model.columns())?;
                let (len, words) = (rows * model.embedding().columns(), model.scratch_len(rows, workers));
                finite(&answered(new.rows(), len, words, |out, scratch| {
                    model.transform_in(&new, out, scratch, self.exec)
                })?);
                Some(())
            }
        }
    };
}

map_user!(tsne, TsneModel);
map_user!(umap, UmapModel);
