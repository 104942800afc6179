//! A model, saved together with what must be done to rows before they reach it.

use skerry_core::{
    Error, Exec, Float, Result, Rows, allocating_forms, bytemuck, check,
    model::{self, Container, ModelError, ModelKind},
    scratch::{all_of, any_of, product, take, words},
};
use skerry_decomposition::{PcaModel, ScalerModel};

/// Column names, then a scaler and PCA if wanted, then any saved model. It borrows all of them.
///
/// This is what `skerry --save` writes. The last model stays as bytes, for its own type's `from_bytes`, so
/// a program links the code of that model alone.
///
/// ```
/// use skerry::{Pipeline, Rows, decomposition::Scaler, mixture::{KMeans, KMeansModel}};
///
/// let rows = [[1.0f32, 1000.0], [1.2, 1010.0], [9.0, 990.0], [9.2, 1005.0]];
/// let scaler = Scaler::standard().fit(&rows)?;
/// let scaled = scaler.transform(&rows)?;
/// let centers = KMeans::new(2).fit(Rows::new(&scaled, 2)?)?.model().to_bytes()?;
/// let saved = Pipeline::new("speed\npressure", &centers).scaler(scaler.view()).to_bytes()?;
///
/// // On a device, the bytes come from `include_model!`.
/// let aligned = skerry::Owned::copy_of(&saved)?;
/// let pipeline = Pipeline::<f32>::from_bytes(aligned.as_bytes())?;
/// assert!(pipeline.names().eq(["speed", "pressure"]));
/// let prepared = pipeline.prepare(&[[8.0, 1000.0]])?;
/// assert_eq!(KMeansModel::from_bytes(pipeline.model())?.predict(Rows::new(&prepared, 2)?)?, [1]);
/// # Ok::<(), skerry::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Pipeline<'a, F> {
    names: &'a str,
    missing_marks: &'a str,
    decimal_mark: Option<char>,
    columns: usize,
    degrees: bool,
    scaler: Option<ScalerModel<F, &'a [u64]>>,
    pca: Option<PcaModel<F, &'a [u64]>>,
    model: &'a [u8],
}

impl<'a, F: Float> Pipeline<'a, F> {
    /// The columns' `names`, one a line, and the saved bytes of the last `model`. A name may be empty.
    pub fn new(names: &'a str, model: &'a [u8]) -> Self {
        let columns = 1 + names.bytes().filter(|&byte| byte == b'\n').count();
        Self {
            names,
            missing_marks: "",
            decimal_mark: None,
            columns,
            degrees: false,
            scaler: None,
            pca: None,
            model,
        }
    }

    /// Takes rows in degrees, for a model that takes radians. Such a pipeline has no scaler or PCA.
    pub fn degrees(self) -> Self {
        Self { degrees: true, ..self }
    }

    /// Records how the table marked missing values, one mark a line, for whoever reads new rows.
    pub fn with_missing_marks(self, missing_marks: &'a str) -> Self {
        Self { missing_marks, ..self }
    }

    /// Records the table's decimal mark, if it showed one, for whoever reads new rows.
    pub fn with_decimal_mark(self, decimal_mark: Option<char>) -> Self {
        Self { decimal_mark, ..self }
    }

    /// Scales the rows first.
    pub fn scaler(self, scaler: ScalerModel<F, &'a [u64]>) -> Self {
        Self { scaler: Some(scaler), ..self }
    }

    /// Projects the rows, after any scaling.
    pub fn pca(self, pca: PcaModel<F, &'a [u64]>) -> Self {
        Self { pca: Some(pca), ..self }
    }

    /// The names of the columns that rows must have, in order.
    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a, F> {
        self.names.split('\n')
    }

    /// The recorded marks for a missing value. The pipeline itself does not look for them.
    pub fn missing_marks(&self) -> impl Iterator<Item = &'a str> + use<'a, F> {
        self.missing_marks.split_terminator('\n')
    }

    /// The recorded decimal mark.
    pub fn decimal_mark(&self) -> Option<char> {
        self.decimal_mark
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The columns of a row after [`prepare_in`](Self::prepare_in).
    pub fn prepared_columns(&self) -> usize {
        self.pca.as_ref().map_or(self.columns, |pca| pca.components().len())
    }

    /// The saved bytes of the last model. [`Container`] tells its kind.
    pub fn model(&self) -> &'a [u8] {
        self.model
    }

    /// The words of scratch that [`prepare_in`](Self::prepare_in) needs for so many `rows` and `workers`.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        let scaler = self.scaler.map_or(0, |scaler| scaler.scratch_len(rows, workers));
        let pca = self.pca.map_or(0, |pca| pca.scratch_len(rows, workers));
        all_of(&[words::<F>(self.values_between(rows)), any_of(&[scaler, pca])])
    }

    allocating_forms! {
        /// The rows as the last model takes them.
        pub fn prepare, prepare_with(&self, rows) -> [F; self.prepared_columns()] = prepare_in(scratch_len);
    }

    /// Writes the rows as the last model takes them, without allocating.
    pub fn prepare_in<'r>(
        &self,
        rows: impl Into<Rows<'r, F>>,
        prepared: &mut [F],
        mut scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let rows = rows.into();
        self.check()?;
        let needed = self.scratch_len(rows.len(), exec.workers());
        check::call((rows, self.columns), ("values", prepared, self.prepared_columns()), (scratch, needed))?;
        let between = take(&mut scratch, self.values_between(rows.len()));
        if let Some(scaler) = self.scaler {
            scaler.transform_in(
                rows,
                if self.pca.is_some() { &mut *between } else { &mut *prepared },
                scratch,
                exec,
            )?;
        }
        match (self.scaler, self.pca) {
            (Some(_), None) => Ok(()),
            (scaler, Some(pca)) => pca.transform_in(
                scaler.map_or(rows, |_| Rows::packed(between, self.columns)),
                prepared,
                scratch,
                exec,
            ),
            (None, None) => {
                for (prepared, &value) in prepared.iter_mut().zip(rows.iter().flatten()) {
                    *prepared = if self.degrees { value.to_radians() } else { value };
                }
                rows.check(exec)
            }
        }
    }

    /// The bytes that saving takes.
    pub fn saved_len(&self) -> usize {
        model::saved_len(all_of(&self.part_words()))
    }

    /// Saves to the front of `bytes`, and returns that part.
    pub fn save_in<'b>(&self, bytes: &'b mut [u8]) -> Result<&'b [u8]> {
        self.check()?;
        let sizes @ [names, scaler, pca, _] = self.part_words();
        check::limit("bytes of names, scaler or PCA", any_of(&[names, scaler, pca]), u32::MAX as usize / 8)?;
        let decimal = self.decimal_mark.map_or(0, |mark| mark as usize);
        let fields = [self.names.len(), scaler, pca, self.degrees.into(), self.missing_marks.len(), decimal]
            .map(|field| field as u32);
        model::write::<F>((ModelKind::Pipeline, &fields), all_of(&sizes), bytes, |payload| {
            payload.fill(0);
            payload
                .iter_mut()
                .zip(self.names.bytes().chain(self.missing_marks.bytes()))
                .for_each(|(to, from)| *to = from);
            self.scaler.map(|model| model.save_in(&mut payload[8 * names..]).map(drop)).transpose()?;
            self.pca
                .map(|model| model.save_in(&mut payload[8 * (names + scaler)..]).map(drop))
                .transpose()?;
            payload[8 * (names + scaler + pca)..][..self.model.len()].copy_from_slice(self.model);
            Ok(())
        })
    }

    /// Saves to new bytes.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> Result<skerry_core::__Vec<u8>> {
        let mut bytes = skerry_core::zeroed(self.saved_len())?;
        self.save_in(&mut bytes)?;
        Ok(bytes)
    }

    /// Checks a saved pipeline and borrows it, without a copy. The bytes must start at a multiple of 8, as
    /// those of `include_model!` do.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        const INVALID: Error = Error::Model(ModelError::Invalid);
        let (&[name_bytes, scaler, pca, degrees, mark_bytes, decimal, ..], mut rest) =
            Container::open(bytes)?.contents::<F>(ModelKind::Pipeline)?;
        let mut part =
            |words: u32| rest.split_off(..words as usize).map(bytemuck::cast_slice::<u64, u8>).ok_or(INVALID);
        let text_bytes = name_bytes.checked_add(mark_bytes).ok_or(INVALID)?;
        let (text, scaler, pca) = (part(text_bytes.div_ceil(8))?, part(scaler)?, part(pca)?);
        let text = str::from_utf8(&text[..text_bytes as usize]).map_err(|_| INVALID)?;
        let (names, missing_marks) = text.split_at_checked(name_bytes as usize).ok_or(INVALID)?;
        let pipeline = Self {
            missing_marks,
            decimal_mark: (decimal != 0).then(|| char::from_u32(decimal).ok_or(INVALID)).transpose()?,
            degrees: degrees != 0,
            scaler: (!scaler.is_empty()).then(|| ScalerModel::from_bytes(scaler)).transpose()?,
            pca: (!pca.is_empty()).then(|| PcaModel::from_bytes(pca)).transpose()?,
            ..Self::new(names, bytemuck::cast_slice(rest))
        };
        pipeline.check().map(|()| pipeline).map_err(|_| INVALID)
    }

    /// Checks that the stages fit together.
    fn check(&self) -> Result<()> {
        if self.degrees && (self.scaler.is_some() || self.pca.is_some()) {
            return Err(Error::Unsupported("a pipeline that takes degrees has no scaler or PCA"));
        }
        check::length("names", self.columns, self.scaler.map_or(self.columns, |scaler| scaler.columns()))?;
        check::length("names", self.columns, self.pca.map_or(self.columns, |pca| pca.mean().len()))
    }

    /// The scaled values that wait for PCA.
    fn values_between(&self, rows: usize) -> usize {
        if self.scaler.is_some() && self.pca.is_some() { product(&[rows, self.columns]) } else { 0 }
    }

    /// The words of the names and marks, the scaler, the PCA and the last model, as they are saved in that order.
    fn part_words(&self) -> [usize; 4] {
        let (scaler, pca) =
            (self.scaler.map(|scaler| scaler.saved_len()), self.pca.map(|pca| pca.saved_len()));
        [self.names.len() + self.missing_marks.len(), scaler.unwrap_or(0), pca.unwrap_or(0), self.model.len()]
            .map(words::<u8>)
    }
}
