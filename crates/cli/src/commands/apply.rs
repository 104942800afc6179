//! `skerry apply`

use std::path::PathBuf;

use skerry::decomposition::PcaModel;
use skerry::density::DensityModel;
use skerry::linkage::CutModel;
use skerry::mixture::{GaussianMixtureModel, KMeansModel};
use skerry::model::{Container, ModelKind};
use skerry::neighbors::IndexModel;
use skerry::tsne::TsneModel;
use skerry::umap::UmapModel;
use skerry::{Exec, Owned, Pipeline, Rows};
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
        let selection =
            Selection { missing: self.missing, keep: self.results.keep.clone(), ..Selection::default() };
        let output = OutputOptions {
            output: self.output.clone(),
            results: self.results.clone(),
            ..OutputOptions::default()
        };
        let read = || Input::read_for(&wanted, load(&self.path)?, &reading, &selection);
        let session = Session::open(&self.read.files([&*self.model, &self.path]), read, output, self.run)?;

        let prepared = through(&session, pipeline, session.rows::<F>(session.input.matrix())?)?;
        self.write(&session, pipeline.model(), session.rows::<F>(&prepared)?)
    }

    /// Writes what the saved `model` says of `rows`.
    fn write<F: Real>(&self, session: &Session, model: &[u8], rows: Rows<'_, F>) -> Result<()> {
        let (saved, workers) = (self.opened(Container::open(model))?, rayon::current_num_threads());
        // The model, and the maker of its buffers.
        macro_rules! open {
            ($type:ident) => {{
                let model = self.opened($type::<F, _>::from_bytes(model))?;
                (
                    model,
                    Results {
                        session,
                        rows: rows.len(),
                        scratch_len: model.scratch_len(rows.len(), workers),
                    },
                )
            }};
        }
        let deliver = |labels: Option<&[i32]>, blocks: &[Block<'_>]| {
            session.summarize(|| {
                Ok(labels.map_or_else(Summary::default, |labels| session.clusters(rows, labels, [])))
            })?;
            session.write(blocks)
        };
        if self.neighbors.is_some() && !saved.is(ModelKind::NeighborIndex) {
            Err(Failure::Usage("--neighbors goes with a model that knn saved".into()))
        } else if saved.is(ModelKind::Pca) {
            let (model, results) = open!(PcaModel);
            let width = model.components().len();
            let scores =
                results.of(width, |out, scratch, exec| model.transform_in(rows, out, scratch, exec))?;
            deliver(None, &[Block::numbered("PC", width, &scores)])
        } else if saved.is(ModelKind::KMeans) {
            let (model, results) = open!(KMeansModel);
            let labels = results.of(1, |out, scratch, exec| model.predict_in(rows, out, scratch, exec))?;
            let scores =
                results.of(1, |out, scratch, exec| model.anomaly_scores_in(rows, out, scratch, exec))?;
            deliver(Some(&labels), &[Block::column("cluster", &labels), Block::column("anomaly", &scores)])
        } else if saved.is(ModelKind::Cut) {
            let (model, results) = open!(CutModel);
            let labels = results.of(1, |out, scratch, exec| model.predict_in(rows, out, scratch, exec))?;
            deliver(Some(&labels), &[Block::column("cluster", &labels)])
        } else if saved.is(ModelKind::Density) {
            let (model, results) = open!(DensityModel);
            let labels = results.of(1, |out, scratch, exec| model.predict_in(rows, out, scratch, exec))?;
            deliver(Some(&labels), &[Block::column("cluster", &labels)])
        } else if saved.is(ModelKind::GaussianMixture) {
            let model = self.opened(GaussianMixtureModel::<F, _>::from_bytes(model))?;
            let labels = session.check(model.predict_with(rows, session.exec()))?;
            session.summarize(|| Ok(session.clusters(rows, &labels, [])))?;
            gmm::write(session, &model, rows, &labels)
        } else if saved.is(ModelKind::Tsne) {
            let (model, results) = open!(TsneModel);
            let width = model.embedding().columns();
            let map = results.of(width, |out, scratch, exec| model.transform_in(rows, out, scratch, exec))?;
            deliver(None, &[Block::numbered("tsne", width, &map)])
        } else if saved.is(ModelKind::Umap) {
            let (model, results) = open!(UmapModel);
            let width = model.embedding().columns();
            let map = results.of(width, |out, scratch, exec| model.transform_in(rows, out, scratch, exec))?;
            deliver(None, &[Block::numbered("umap", width, &map)])
        } else {
            let index = self.opened(IndexModel::<F, _>::from_bytes(model))?;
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
    }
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
