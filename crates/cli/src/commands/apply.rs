//! `skerry apply`

use std::path::PathBuf;

use encoding_rs::Encoding;
use skerry::decomposition::PcaModel;
use skerry::density::DensityModel;
use skerry::linkage::CutModel;
use skerry::mixture::{GaussianMixtureModel, KMeansModel};
use skerry::model::{Container, ModelKind};
use skerry::neighbors::IndexModel;
use skerry::tsne::TsneModel;
use skerry::umap::UmapModel;
use skerry::{Exec, Owned, Pipeline, Rows};

use super::{gmm, knn};
use crate::failure::{Failure, Result};
use crate::input::{self, Decimal, InputOptions, Latitude, Missing, Wanted};
use crate::memory::Buffer;
use crate::options::{OutputOptions, RunOptions};
use crate::output::{Block, Element};
use crate::prepare::transformed;
use crate::session::{Real, Session};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A file that --save wrote
    model: PathBuf,
    /// A delimited text table, a .npy matrix, or - for standard input
    #[arg(value_name = "INPUT")]
    path: PathBuf,
    /// Where to write: .npy for the bare result, .tsv for tabs, any other name for CSV
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// How many neighbours to find for each row, with a model from knn [default: 15]
    #[arg(short = 'k', long, value_name = "K")]
    neighbors: Option<usize>,
    /// Leave out rows with a missing cell
    #[arg(long, value_name = "drop", hide_possible_values = true)]
    missing: Option<Missing>,
    /// A mark for a missing value, beyond those saved with the model; may be repeated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    na: Vec<String>,
    /// The decimal mark, for a table that leaves it open
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "LABEL", value_parser = input::parse_encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    run: RunOptions,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        if matches!(self.missing, Some(Missing::Median)) {
            return Err(Failure::Usage(
                "apply has only --missing drop: with medians, a row's result would depend on the other rows"
                    .into(),
            ));
        }
        let bytes = input::load(&self.model)?;
        let aligned = self.opened(Owned::copy_of((*bytes).as_ref()))?;
        let bytes = &aligned.as_bytes()[..(*bytes).as_ref().len()];
        match self.opened(Container::open(bytes))?.holds::<f32>() {
            true => self.run_as(self.opened(Pipeline::<f32>::from_bytes(bytes))?),
            false => self.run_as(self.opened(Pipeline::<f64>::from_bytes(bytes))?),
        }
    }

    fn opened<T>(&self, outcome: skerry::Result<T>) -> Result<T> {
        outcome.map_err(|error| Failure::Data(format!("cannot use {}: {error}", self.model.display())))
    }

    fn run_as<F: Real>(&self, pipeline: Pipeline<'_, F>) -> Result<()> {
        let wanted =
            Wanted { names: pipeline.names().map(Into::into).collect(), single: size_of::<F>() == 4 };
        let saved_decimal =
            pipeline.decimal_mark().map(|mark| if mark == ',' { Decimal::Comma } else { Decimal::Point });
        let na = pipeline.missing_marks().map(Into::into).chain(self.na.clone()).collect();
        let Self { missing, decimal, encoding, .. } = *self;
        let reading = InputOptions {
            missing,
            na,
            decimal,
            saved_decimal,
            encoding,
            wanted: Some(wanted),
            ..InputOptions::default()
        };
        let output = OutputOptions { output: self.output.clone(), ..OutputOptions::default() };
        let load = || input::load(&self.path);
        let session =
            Session::open(&[&self.model, &self.path], load, (&reading, Latitude::AsGiven), output, self.run)?;

        let rows = session.rows::<F>(session.input.matrix())?;
        let scratch = pipeline.scratch_len(rows.len(), rayon::current_num_threads());
        let prepared = transformed(
            &session,
            (rows.len(), pipeline.prepared_columns()),
            scratch,
            |out, scratch, exec| pipeline.prepare_in(rows, out, scratch, exec),
        )?;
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
        if self.neighbors.is_some() && !saved.is(ModelKind::NeighborIndex) {
            Err(Failure::Usage("--neighbors goes with a model that knn saved".into()))
        } else if saved.is(ModelKind::Pca) {
            let (model, results) = open!(PcaModel);
            let width = model.components().len();
            let scores =
                results.of(width, |out, scratch, exec| model.transform_in(rows, out, scratch, exec))?;
            session.write(&[Block::numbered("PC", width, &scores)])
        } else if saved.is(ModelKind::KMeans) {
            let (model, results) = open!(KMeansModel);
            let labels = results.of(1, |out, scratch, exec| model.predict_in(rows, out, scratch, exec))?;
            let scores =
                results.of(1, |out, scratch, exec| model.anomaly_scores_in(rows, out, scratch, exec))?;
            session.write(&[Block::column("cluster", &labels), Block::column("anomaly", &scores)])
        } else if saved.is(ModelKind::Cut) {
            let (model, results) = open!(CutModel);
            let labels = results.of(1, |out, scratch, exec| model.predict_in(rows, out, scratch, exec))?;
            session.write(&[Block::column("cluster", &labels)])
        } else if saved.is(ModelKind::Density) {
            let (model, results) = open!(DensityModel);
            let labels = results.of(1, |out, scratch, exec| model.predict_in(rows, out, scratch, exec))?;
            session.write(&[Block::column("cluster", &labels)])
        } else if saved.is(ModelKind::GaussianMixture) {
            let model = self.opened(GaussianMixtureModel::<F, _>::from_bytes(model))?;
            gmm::write(session, &model, rows, &session.check(model.predict_with(rows, session.exec()))?)
        } else if saved.is(ModelKind::Tsne) {
            let (model, results) = open!(TsneModel);
            let width = model.embedding().columns();
            let map = results.of(width, |out, scratch, exec| model.transform_in(rows, out, scratch, exec))?;
            session.write(&[Block::numbered("tsne", width, &map)])
        } else if saved.is(ModelKind::Umap) {
            let (model, results) = open!(UmapModel);
            let width = model.embedding().columns();
            let map = results.of(width, |out, scratch, exec| model.transform_in(rows, out, scratch, exec))?;
            session.write(&[Block::numbered("umap", width, &map)])
        } else {
            let index = self.opened(IndexModel::<F, _>::from_bytes(model))?;
            let k = self.neighbors.unwrap_or(index.shape().rows.min(15));
            let found = session.check(index.query_with(rows, k, session.exec()))?;
            let distances = knn::in_units(index.metric(), found.distances());
            session.write(&[
                Block::numbered("neighbor", k, found.indices()),
                Block::numbered("distance", k, &distances),
            ])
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
        let mut values = self.session.check(skerry_core::zeroed(self.rows.saturating_mul(width)))?;
        let mut scratch = Buffer::new::<u64>(self.scratch_len)?;
        self.session.call(|exec| fill(&mut values, scratch.values_mut(), exec))?;
        Ok(values)
    }
}
