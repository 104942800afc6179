//! `--save`: the stages that rows went through, gathered into a pipeline.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use skerry::decomposition::{Normalizer, PcaModel, ScalerModel};
use skerry::model::{Container, ModelError};
use skerry::{Float, Pipeline, Result};
use skerry_table::write::{Format, file};
use skerry_table::{Failure, Input, Wanted};

/// Refuses a place for a model that is more likely a slip, which would lose another file.
pub fn check_destination(path: &Path) -> Result<(), Failure> {
    let holds_other = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(8).read_to_end(&mut start));
        read.is_ok_and(|bytes| bytes > 0)
            && matches!(Container::open(&start), Err(skerry::Error::Model(ModelError::NotAModel)))
    };
    let cause = match () {
        () if Format::is_promised(path) => {
            "--save writes a model, not a table: give it a name such as model.skerry"
        }
        () if !file::is_standard(path) && path.is_file() && holds_other() => {
            "--save replaces only a saved model"
        }
        () => return Ok(()),
    };
    Err(Failure::Usage(format!("cannot write {}: {cause}", path.display())))
}

/// What was done to the rows before the algorithm. Of each kind of stage, the first counts.
#[derive(Debug, Default)]
pub struct Stages {
    degrees: OnceLock<()>,
    normalizer: OnceLock<Normalizer>,
    scaler: OnceLock<Vec<u8>>,
    weights: OnceLock<Vec<f64>>,
    pca: OnceLock<Vec<u8>>,
}

impl Stages {
    /// Degrees became radians.
    pub fn set_degrees(&self) {
        self.degrees.get_or_init(|| ());
    }

    /// The rows went through this `normalizer`.
    pub fn set_normalizer(&self, normalizer: Normalizer) {
        self.normalizer.get_or_init(|| normalizer);
    }

    /// The rows went through the scaler that is saved in `bytes`.
    pub fn set_scaler(&self, bytes: Vec<u8>) {
        self.scaler.get_or_init(|| bytes);
    }

    /// The columns of categories were multiplied by these `weights`.
    pub fn set_weights(&self, weights: Vec<f64>) {
        self.weights.get_or_init(|| weights);
    }

    /// The rows went through the PCA that is saved in `bytes`.
    pub fn set_pca(&self, bytes: Vec<u8>) {
        self.pca.get_or_init(|| bytes);
    }

    /// Lends `user` the pipeline of these stages, from the `wanted` columns to the saved `model`.
    pub fn with_pipeline<F: Float, T>(
        &self,
        wanted: &Wanted,
        model: &[u8],
        user: impl FnOnce(Pipeline<'_, F>) -> Result<T>,
    ) -> Result<T> {
        let (names, categories) = (wanted.names.join("\n"), wanted.categories.join("\n"));
        let [weights, fills] = [self.weights.get().unwrap_or(&Vec::new()), &wanted.fills]
            .map(|values| Vec::from_iter(values.iter().copied().map(F::of)));
        let scaler = self.scaler.get().map(|bytes| ScalerModel::<F>::load(bytes)).transpose()?;
        let pca = self.pca.get().map(|bytes| PcaModel::<F>::load(bytes)).transpose()?;

        let mut pipeline =
            Pipeline::new(&names, model).with_categories(&categories, &weights).with_fills(&fills);
        pipeline = pipeline.normalizer(self.normalizer.get().copied().unwrap_or_default());
        pipeline = self.degrees.get().map_or(pipeline, |()| pipeline.degrees());
        pipeline = scaler.as_ref().map_or(pipeline, |scaler| pipeline.scaler(scaler.view()));
        user(pca.as_ref().map_or(pipeline, |pca| pipeline.pca(pca.view())))
    }

    /// The saved pipeline from the columns of `input` to the saved `model`.
    pub fn saved<F: Float>(&self, input: &Input, model: &[u8]) -> Result<Vec<u8>> {
        let (marks, decimal) =
            (input.table.marks.extra().join("\n"), input.decimal().map(|mark| mark.byte().into()));
        self.with_pipeline::<F, _>(&input.wanted(), model, |pipeline| {
            pipeline.with_missing_marks(&marks).with_decimal_mark(decimal).to_bytes()
        })
    }
}
