//! `skerry apply`

use std::path::PathBuf;

use skerry::model::{Container, ModelKind};
use skerry::{AnyModel, Exec, Features, Metric, Owned, Pipeline};
use skerry_report::Real;
use skerry_table::memory::Buffer;
use skerry_table::write::{Block, Element, Summary};
use skerry_table::{Decimal, Failure, Input, Missing, Result, Selection, Wanted, load};

use super::{gmm, knn};
use crate::options::{INPUT, OUTPUT, OutputOptions, ReadOptions, ResultOptions, RunOptions, missing};
use crate::prepare::through;
use crate::session::Session;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A file that --save wrote
    model: PathBuf,
    #[arg(value_name = "INPUT", help = INPUT)]
    path: PathBuf,
    #[arg(short, long, value_name = "FILE", default_value = "-", help = OUTPUT)]
    output: PathBuf,
    /// How many neighbours to find for each row, with a model from knn [default: 15]
    #[arg(short = 'k', long, value_name = "K")]
    neighbors: Option<usize>,
    /// What to do about missing cells [default: fill them with the model's medians, if it has any]
    #[arg(long, value_name = "HOW", value_parser = missing())]
    missing: Option<Missing>,
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    results: ResultOptions,
    #[command(flatten)]
    run: RunOptions,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        let bytes = load(&self.model)?;
        let aligned = self.opened(Owned::copy_of(&bytes))?;
        let bytes = &aligned.as_bytes()[..bytes.len()];
        match self.opened(Container::open(bytes))?.holds::<f32>() {
            true => self.run_as(self.opened(Pipeline::<f32>::from_bytes(bytes))?),
            false => self.run_as(self.opened(Pipeline::<f64>::from_bytes(bytes))?),
        }
    }

    fn opened<T>(&self, outcome: skerry::Result<T>) -> Result<T> {
        outcome.map_err(|error| Failure::Data(format!("cannot use {}: {error}", self.model.display())))
    }

    fn run_as<F: Real>(&self, pipeline: Pipeline<'_, F>) -> Result<()> {
        let wanted = Wanted {
            names: pipeline.names().map(Into::into).collect(),
            categories: pipeline.categories().map(Into::into).collect(),
            fills: pipeline.fills().iter().map(|fill| fill.as_f64()).collect(),
            single: size_of::<F>() == 4,
        };
        // The new rows' own medians would make a row's result depend on the others.
        if self.missing == Some(Missing::Median) && wanted.fills.is_empty() {
            let remedy = "so apply has only --missing drop; one fitted with --missing median keeps them";
            return Err(Failure::Usage(format!("this model has no medians, {remedy}")));
        }
        let mut reading = self.read.reading();
        reading.na.extend(pipeline.missing_marks().map(String::from));
        reading.usual_decimal =
            pipeline.decimal_mark().map(|mark| if mark == ',' { Decimal::Comma } else { Decimal::Point });
        let selection = Selection {
            missing: self.missing,
            keep: self.results.keep.clone(),
            directions: is_angular(&self.opened(AnyModel::<F, _>::from_bytes(pipeline.model()))?),
            ..Selection::default()
        };
        let output = OutputOptions {
            output: self.output.clone(),
            results: self.results.clone(),
            ..OutputOptions::default()
        };
        let read = || Input::read_for(&wanted, load(&self.path)?, &reading, &selection);
        let session = Session::open(&self.read.files([&*self.model, &self.path]), read, output, self.run)?;

        let prepared = through(&session, pipeline, session.features()?)?;
        self.write(&session, pipeline.model(), prepared.features::<F>(&session)?)
    }

    /// Writes what the saved `model` says of `rows`.
    fn write<F: Real>(&self, session: &Session, model: &[u8], rows: Features<'_, F>) -> Result<()> {
        let (model, workers) = (self.opened(AnyModel::from_bytes(model))?, rayon::current_num_threads());
        if self.neighbors.is_some() && model.kind() != ModelKind::NeighborIndex {
            return Err(Failure::Usage("--neighbors goes with a model that knn saved".into()));
        }
        let is_sparse = matches!(rows, Features::Sparse(_));
        let results = |scratch_len| Results { session, rows: rows.len(), scratch_len };
        let deliver = |labels: Option<&[i32]>, blocks: &[Block<'_>]| {
            session.summarize(|| {
                Ok(labels.map_or_else(Summary::default, |labels| session.clusters(rows, labels, [])))
            })?;
            session.write(blocks)
        };
        // The coordinates that a model gives, in so many columns named after `prefix`.
        macro_rules! transform {
            ($model:ident, $prefix:literal, $width:expr, $scratch_len:expr) => {{
                let results = results($scratch_len);
                let values =
                    results.of($width, |out, scratch, exec| $model.transform_in(rows, out, scratch, exec))?;
                deliver(None, &[Block::numbered($prefix, $width, &values)])
            }};
        }
        match model {
            AnyModel::Pca(model) => transform!(
                model,
                "PC",
                model.components().len(),
                if is_sparse {
                    model.sparse_scratch_len(rows.len(), workers)
                } else {
                    model.scratch_len(rows.len(), workers)
                }
            ),
            AnyModel::Tsne(model) => {
                transform!(model, "tsne", model.embedding().columns(), model.scratch_len(rows.len(), workers))
            }
            AnyModel::Umap(model) => {
                transform!(model, "umap", model.embedding().columns(), model.scratch_len(rows.len(), workers))
            }
            AnyModel::NeighborIndex(index) => {
                let k = self.neighbors.unwrap_or(index.shape().rows.min(15));
                let found = session.check(index.query_with(rows, k, session.exec()))?;
                let distances = knn::in_units(index.metric(), found.distances());
                deliver(
                    None,
                    &[
                        Block::numbered("neighbor", k, found.indices()),
                        Block::numbered("distance", k, &distances),
                    ],
                )
            }
            AnyModel::KMeans(model) => {
                let labels = session.call(|exec| model.predict_with(rows, exec))?;
                let scores = session.call(|exec| model.anomaly_scores_with(rows, exec))?;
                deliver(
                    Some(&labels),
                    &[Block::column("cluster", &labels), Block::column("anomaly", &scores)],
                )
            }
            AnyModel::Leiden(model) => {
                let labels = results(model.scratch_len(rows.len(), workers))
                    .of(1, |out, scratch, exec| model.predict_in(rows, out, scratch, exec))?;
                deliver(Some(&labels), &[Block::column("cluster", &labels)])
            }
            _ => {
                let (predictor, rows) = (self.opened(model.predictor())?, session.dense(rows)?);
                let labels = results(predictor.scratch_len(rows.len(), workers))
                    .of(1, |out, scratch, exec| predictor.predict_in(rows, out, scratch, exec))?;
                let AnyModel::GaussianMixture(model) = model else {
                    return deliver(Some(&labels), &[Block::column("cluster", &labels)]);
                };
                session.summarize(|| Ok(session.clusters(rows, &labels, [])))?;
                gmm::write(session, &model, rows, &labels)
            }
        }
    }
}

/// Whether a model compares rows by their directions.
fn is_angular<F: Real>(model: &AnyModel<F, &[u64]>) -> bool {
    match model {
        AnyModel::KMeans(model) if model.is_cosine() => Metric::Cosine,
        AnyModel::NeighborIndex(model) => model.metric(),
        AnyModel::Tsne(model) => model.metric(),
        AnyModel::Umap(model) => model.metric(),
        AnyModel::Leiden(model) => model.metric(),
        AnyModel::Density(model) => model.metric(),
        AnyModel::Cut(model) => model.metric(),
        _ => Metric::Euclidean,
    }
    .is_angular()
}

/// Makes the buffers for a model's calls.
struct Results<'a> {
    session: &'a Session,
    rows: usize,
    scratch_len: usize,
}

impl Results<'_> {
    /// The `width` values for each row that `fill` writes.
    fn of<T: Element>(
        &self,
        width: usize,
        fill: impl FnOnce(&mut [T], &mut [u64], Exec<'_>) -> skerry::Result<()>,
    ) -> Result<Vec<T>> {
        let mut values =
            self.session.check(skerry_core::__private::zeroed(self.rows.saturating_mul(width)))?;
        let mut scratch = Buffer::new::<u64>(self.scratch_len)?;
        self.session.call(|exec| fill(&mut values, scratch.values_mut(), exec))?;
        Ok(values)
    }
}
