//! `--save`: the stages that rows went through, gathered into a pipeline.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use skerry::decomposition::{PcaModel, ScalerModel};
use skerry::model::{Container, ModelError};
use skerry::{Float, Pipeline, Result};

use crate::failure::Failure;
use crate::input::{Input, Wanted};
use crate::output::{file, is_promised};

/// Refuses a place for a model that is more likely a slip, which would lose another file.
pub fn check_destination(path: &Path) -> Result<(), Failure> {
    let holds_other = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(8).read_to_end(&mut start));
        read.is_ok_and(|bytes| bytes > 0)
            && matches!(Container::open(&start), Err(skerry::Error::Model(ModelError::NotAModel)))
    };
    let cause = match () {
        () if is_promised(path) => "--save writes a model, not a table: give it a name such as model.skerry",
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
    scaler: OnceLock<Vec<u8>>,
    pca: OnceLock<Vec<u8>>,
}

impl Stages {
    /// Degrees became radians.
    pub fn set_degrees(&self) {
        self.degrees.get_or_init(|| ());
    }

    /// The rows went through the scaler that is saved in `bytes`.
    pub fn set_scaler(&self, bytes: Vec<u8>) {
        self.scaler.get_or_init(|| bytes);
    }

    /// The rows went through the PCA that is saved in `bytes`.
    pub fn set_pca(&self, bytes: Vec<u8>) {
        self.pca.get_or_init(|| bytes);
    }

    /// The saved pipeline from the columns of `input` to the saved `model`.
    pub fn pipeline<F: Float>(&self, input: &Input, model: &[u8]) -> Result<Vec<u8>> {
        let (names, marks) = (Wanted::names_of(input).join("\n"), input.marks.extra().join("\n"));
        let scaler = self.scaler.get().map(|bytes| ScalerModel::<F>::load(bytes)).transpose()?;
        let pca = self.pca.get().map(|bytes| PcaModel::<F>::load(bytes)).transpose()?;

        let decimal = input.table.sheet.as_ref().and_then(|sheet| sheet.decimal_of(&input.used));
        let mut pipeline = Pipeline::new(&names, model)
            .with_missing_marks(&marks)
            .with_decimal_mark(decimal.map(|mark| mark.byte().into()));
        pipeline = self.degrees.get().map_or(pipeline, |()| pipeline.degrees());
        pipeline = scaler.as_ref().map_or(pipeline, |scaler| pipeline.scaler(scaler.view()));
        pca.as_ref().map_or(pipeline, |pca| pipeline.pca(pca.view())).to_bytes()
    }
}
