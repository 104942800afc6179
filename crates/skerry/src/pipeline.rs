//! A model, saved together with what must be done to rows before they reach it.

use skerry_core::{
    Error, Exec, Float, IntoRows, Result, Rows, SparseRows, allocating_forms, bytemuck, check,
    model::{self, Container, ModelError, ModelKind},
    scratch::{all_of, any_of, product, take, words},
};
use skerry_decomposition::{Normalizer, PcaModel, ScalerModel};

/// Column names, then a normaliser, a scaler and PCA if wanted, then any saved model. It borrows all of them.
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
    fills: &'a [F],
    categories: &'a str,
    category_weights: &'a [F],
    columns: usize,
    degrees: bool,
    normalizer: Normalizer,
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
            fills: &[],
            categories: "",
            category_weights: &[],
            columns,
            degrees: false,
            normalizer: Normalizer::new(),
            scaler: None,
            pca: None,
            model,
        }
    }

    /// Takes rows in degrees, for a model that takes radians. Such a pipeline has no other stage.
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

    /// Records what fills a missing cell in each column, such as its median, for whoever reads new rows.
    pub fn with_fills(self, fills: &'a [F]) -> Self {
        Self { fills, ..self }
    }

    /// Takes the last columns for indicators of `categories`, one a line: 1 in the rows of that category, and otherwise 0.
    /// Each is multiplied by its weight, and a scaler takes only the columns before them.
    ///
    /// ```
    /// use skerry::Pipeline;
    ///
    /// let pipeline = Pipeline::new("age\ntown\ntown", &[]).with_categories("Ayr\nEly", &[0.5, 0.5]);
    /// assert!(pipeline.names().skip(1).zip(pipeline.categories()).eq([("town", "Ayr"), ("town", "Ely")]));
    /// assert_eq!(pipeline.prepare(&[[31.0, 0.0, 1.0]])?, [31.0, 0.0, 0.5]);
    /// # Ok::<(), skerry::Error>(())
    /// ```
    pub fn with_categories(self, categories: &'a str, weights: &'a [F]) -> Self {
        Self { categories, category_weights: weights, ..self }
    }

    /// Normalises the rows before all else. Such a pipeline has no categories.
    pub fn normalizer(self, normalizer: Normalizer) -> Self {
        Self { normalizer, ..self }
    }

    /// Scales the columns, after any normalising.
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

    /// What fills a missing cell in each column; empty if nothing was recorded. The pipeline itself fills none.
    pub fn fills(&self) -> &'a [F] {
        self.fills
    }

    /// For each of the last columns, the category for which it holds a 1. Its name is that of the table's column.
    pub fn categories(&self) -> impl Iterator<Item = &'a str> + use<'a, F> {
        self.categories.split('\n').take(self.category_weights.len())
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
        all_of(&[
            words::<F>(self.values_normalized(product(&[rows, self.columns]))),
            words::<F>(self.values_between(rows)),
            any_of(&[scaler, pca]),
        ])
    }

    allocating_forms! {
        /// The rows as the last model takes them.
        pub fn prepare, prepare_with(&self, rows) -> [F; self.prepared_columns()] = prepare_in(scratch_len);
    }

    /// Writes the rows as the last model takes them, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// the pipeline's stages do not fit together; or if a buffer has the wrong length.
    pub fn prepare_in<'r>(
        &self,
        rows: impl IntoRows<'r, F>,
        prepared: &mut [F],
        mut scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        let rows = rows.into();
        self.check()?;
        let needed = self.scratch_len(rows.len(), exec.workers());
        check::call((rows, self.columns), ("values", prepared, self.prepared_columns()), (scratch, needed))?;
        let (normalized, mut rows) =
            (take(&mut scratch, self.values_normalized(rows.len() * self.columns)), rows);
        if !normalized.is_empty() {
            self.normalizer.transform_in(rows, normalized, exec)?;
            rows = Rows::packed(normalized, self.columns);
        }
        let between = take(&mut scratch, self.values_between(rows.len()));
        let scaled = match self.pca {
            Some(pca) if !self.changes_values() => return pca.transform_in(rows, prepared, scratch, exec),
            Some(_) => &mut *between,
            None => &mut *prepared,
        };
        let numbers = self.number_columns();
        if let Some(scaler) = self.scaler {
            scaler.transform_in(
                rows.slice_columns(0..numbers),
                &mut scaled[..rows.len() * numbers],
                scratch,
                exec,
            )?;
        }
        if self.scaler.is_none() || numbers < self.columns {
            rows.check(exec)?;
            self.complete(rows, scaled);
        }
        self.pca.map_or(Ok(()), |pca| {
            pca.transform_in(Rows::packed(between, self.columns), prepared, scratch, exec)
        })
    }

    /// Whether it ends in PCA, which makes sparse rows dense.
    pub fn has_pca(&self) -> bool {
        self.pca.is_some()
    }

    /// The words of scratch that [`prepare_sparse_in`](Self::prepare_sparse_in) needs for rows with so many stored `values`, on so
    /// many `workers`.
    pub fn sparse_scratch_len(&self, values: usize, workers: usize) -> usize {
        let waiting = self.stages_of_values().saturating_sub(usize::from(!self.has_pca()));
        all_of(&[
            product(&[waiting, words::<F>(values)]),
            self.pca.map_or(0, |pca| pca.sparse_scratch_len(0, workers)),
        ])
    }

    /// Sparse rows as the last model takes them. [With PCA](Self::has_pca) those are its scores, row after row. Without, they
    /// are the new values, for [`SparseRows::with_values`].
    ///
    /// # Errors
    ///
    /// Those of [`prepare_sparse_in`](Self::prepare_sparse_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn prepare_sparse(&self, rows: SparseRows<'_, F>) -> Result<alloc::vec::Vec<F>> {
        let (exec, stored) = (Exec::default(), rows.values().len());
        let mut prepared = skerry_core::__private::zeroed(if self.has_pca() {
            product(&[rows.len(), self.prepared_columns()])
        } else {
            stored
        })?;
        let mut scratch = skerry_core::Owned::new(self.sparse_scratch_len(stored, exec.workers()))?;
        self.prepare_sparse_in(rows, &mut prepared, scratch.as_mut(), exec).map(|()| prepared)
    }

    /// As [`prepare_sparse`](Self::prepare_sparse), without allocating.
    ///
    /// # Errors
    ///
    /// Those of [`prepare_in`](Self::prepare_in), and one if a stage would fill in zeros or takes degrees or categories.
    pub fn prepare_sparse_in(
        &self,
        rows: SparseRows<'_, F>,
        prepared: &mut [F],
        mut scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()> {
        self.check()?;
        if self.degrees || !self.category_weights.is_empty() {
            return Err(Error::Unsupported("a pipeline of degrees or categories takes only dense rows"));
        }
        let (stored, mut rows) = (rows.values().len(), rows);
        check::length("columns", rows.columns(), self.columns)?;
        check::buffer("scratch", scratch.len(), self.sparse_scratch_len(stored, exec.workers()))?;
        if self.normalizer != Normalizer::new() && (self.scaler.is_some() || self.has_pca()) {
            let values = take(&mut scratch, stored);
            self.normalizer.transform_sparse_in(rows, values, exec)?;
            rows = rows.with_values(values)?;
        }
        match (self.scaler, self.pca) {
            (None, None) => self.normalizer.transform_sparse_in(rows, prepared, exec),
            (Some(scaler), None) => scaler.transform_sparse_in(rows, prepared, exec),
            (None, Some(pca)) => pca.transform_in(rows, prepared, scratch, exec),
            (Some(scaler), Some(pca)) => {
                let values = take(&mut scratch, stored);
                scaler.transform_sparse_in(rows, values, exec)?;
                pca.transform_in(rows.with_values(values)?, prepared, scratch, exec)
            }
        }
    }

    /// Writes the columns of `rows` that no scaler has. One has left its own packed at the front of `out`, so they are
    /// moved to their places from the last value back.
    fn complete(&self, rows: Rows<'_, F>, out: &mut [F]) {
        let numbers = self.number_columns();
        for row in (0..rows.len()).rev() {
            for (column, &value) in rows.row(row).iter().enumerate().rev() {
                out[row * self.columns + column] = match column.checked_sub(numbers) {
                    Some(category) => value * self.category_weights[category],
                    None if self.scaler.is_some() => out[row * numbers + column],
                    None if self.degrees => value.to_radians(),
                    None => value,
                };
            }
        }
    }

    /// The bytes that saving takes.
    pub fn saved_len(&self) -> usize {
        model::saved_len(all_of(&self.part_words()))
    }

    /// Saves to the front of `bytes`, and returns that part.
    ///
    /// # Errors
    /// If the pipeline's stages do not fit together, or `bytes` is too short.
    pub fn save_in<'b>(&self, bytes: &'b mut [u8]) -> Result<&'b [u8]> {
        self.check()?;
        let sizes @ [text, weights, scaler, pca, model, _] = self.part_words();
        check::limit("bytes of names, scaler or PCA", any_of(&[text, scaler, pca]), u32::MAX as usize / 8)?;
        let fields = [
            self.names.len(),
            scaler,
            pca,
            self.degrees.into(),
            self.missing_marks.len(),
            self.decimal_mark.map_or(0, |mark| mark as usize),
            self.categories.len(),
            self.category_weights.len(),
            self.fills.len(),
        ];
        let mut all = [0; 13];
        all.iter_mut()
            .zip(fields.map(|field| field as u32).into_iter().chain(self.normalizer.to_fields()))
            .for_each(|(to, from)| *to = from);
        model::write::<F>((ModelKind::Pipeline, &all), all_of(&sizes), bytes, |payload| {
            payload.fill(0);
            let texts = [self.names, self.missing_marks, self.categories].into_iter().flat_map(str::bytes);
            payload.iter_mut().zip(texts).for_each(|(to, from)| *to = from);
            let stages = text + weights;
            self.scaler.map(|model| model.save_in(&mut payload[8 * stages..]).map(drop)).transpose()?;
            self.pca
                .map(|model| model.save_in(&mut payload[8 * (stages + scaler)..]).map(drop))
                .transpose()?;
            let last = stages + scaler + pca;
            let [weights, fills] = [self.category_weights, self.fills].map(bytemuck::cast_slice::<F, u8>);
            for (word, part) in [(text, weights), (last, self.model), (last + model, fills)] {
                payload[8 * word..][..part.len()].copy_from_slice(part);
            }
            Ok(())
        })
    }

    /// Saves to new bytes.
    ///
    /// # Errors
    /// Those of [`save_in`](Self::save_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> Result<skerry_core::__private::Vec<u8>> {
        let mut bytes = skerry_core::__private::zeroed(self.saved_len())?;
        self.save_in(&mut bytes)?;
        Ok(bytes)
    }

    /// Checks a saved pipeline and borrows it, without a copy. The bytes must start at a multiple of 8, as
    /// those of `include_model!` do.
    ///
    /// # Errors
    /// If the bytes are misaligned, cut short or damaged, come from a later release, or hold another kind of model
    /// or another float.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        const INVALID: Error = Error::Model(ModelError::Invalid);
        let (
            &[
                name_bytes,
                scaler,
                pca,
                degrees,
                mark_bytes,
                decimal,
                category_bytes,
                weights,
                fills,
                norm,
                low,
                high,
                log1p,
                ..,
            ],
            mut rest,
        ) = Container::open(bytes)?.contents::<F>(ModelKind::Pipeline)?;
        let before_fills = rest.len().checked_sub(words::<F>(fills as usize)).ok_or(INVALID)?;
        let fills = &bytemuck::cast_slice(rest.split_off(before_fills..).ok_or(INVALID)?)[..fills as usize];
        let mut part =
            |words: usize| rest.split_off(..words).map(bytemuck::cast_slice::<u64, u8>).ok_or(INVALID);
        let text_bytes = all_of(&[name_bytes, mark_bytes, category_bytes].map(|bytes| bytes as usize));
        let text = part(words::<u8>(text_bytes))?.get(..text_bytes).ok_or(INVALID)?;
        let category_weights = &bytemuck::cast_slice(part(words::<F>(weights as usize))?)[..weights as usize];
        let (scaler, pca) = (part(scaler as usize)?, part(pca as usize)?);
        let text = str::from_utf8(text).map_err(|_| INVALID)?;
        let (names, text) = text.split_at_checked(name_bytes as usize).ok_or(INVALID)?;
        let (missing_marks, categories) = text.split_at_checked(mark_bytes as usize).ok_or(INVALID)?;
        let pipeline = Self {
            missing_marks,
            fills,
            categories,
            category_weights,
            decimal_mark: (decimal != 0).then(|| char::from_u32(decimal).ok_or(INVALID)).transpose()?,
            degrees: degrees != 0,
            normalizer: Normalizer::from_fields([norm, low, high, log1p]).ok_or(INVALID)?,
            scaler: (!scaler.is_empty()).then(|| ScalerModel::from_bytes(scaler)).transpose()?,
            pca: (!pca.is_empty()).then(|| PcaModel::from_bytes(pca)).transpose()?,
            ..Self::new(names, bytemuck::cast_slice(rest))
        };
        pipeline.check().map(|()| pipeline).map_err(|_| INVALID)
    }

    /// Checks that the stages fit together.
    fn check(&self) -> Result<()> {
        if self.degrees && (self.changes_values() || self.pca.is_some()) {
            return Err(Error::Unsupported("a pipeline that takes degrees has no scaler, categories or PCA"));
        }
        if self.normalizer != Normalizer::new() && (self.degrees || !self.category_weights.is_empty()) {
            return Err(Error::Unsupported("a pipeline that normalises has no degrees or categories"));
        }
        let (weights, numbers) = (self.category_weights, self.number_columns());
        let lines = self.categories.bytes().filter(|&byte| byte == b'\n').count()
            + usize::from(!self.categories.is_empty());
        check::length("weights of categories", weights.len(), lines.min(self.columns))?;
        check::length("fills", self.fills.len(), if self.fills.is_empty() { 0 } else { self.columns })?;
        if !weights.iter().chain(self.fills).all(|value| value.abs() <= F::LARGEST_INPUT) {
            return Err(Error::Unsupported("a pipeline's weights and fills are finite and of usual size"));
        }
        check::length("names", numbers, self.scaler.map_or(numbers, |scaler| scaler.columns()))?;
        check::length("names", self.columns, self.pca.map_or(self.columns, |pca| pca.mean().len()))
    }

    /// The columns before those of categories.
    fn number_columns(&self) -> usize {
        self.columns.saturating_sub(self.category_weights.len())
    }

    /// Whether it scales or weighs any column.
    fn changes_values(&self) -> bool {
        self.scaler.is_some() || !self.category_weights.is_empty()
    }

    /// How many of its stages give sparse rows new values.
    fn stages_of_values(&self) -> usize {
        usize::from(self.normalizer != Normalizer::new()) + usize::from(self.scaler.is_some())
    }

    /// Those of so many `values` that are normalised.
    fn values_normalized(&self, values: usize) -> usize {
        if self.normalizer == Normalizer::new() { 0 } else { values }
    }

    /// The scaled values that wait for PCA.
    fn values_between(&self, rows: usize) -> usize {
        if self.changes_values() && self.pca.is_some() { product(&[rows, self.columns]) } else { 0 }
    }

    /// The words of the texts, the weights, the scaler, the PCA, the last model and the fills, as they are saved in
    /// that order.
    fn part_words(&self) -> [usize; 6] {
        let text = self.names.len() + self.missing_marks.len() + self.categories.len();
        let scaler = self.scaler.map_or(0, |scaler| scaler.saved_len());
        let pca = self.pca.map_or(0, |pca| pca.saved_len());
        [text, size_of_val(self.category_weights), scaler, pca, self.model.len(), size_of_val(self.fills)]
            .map(words::<u8>)
    }
}
