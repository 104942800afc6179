//! A fitted scaler: its interface, saving and loading.

use skerry_core::{
    Error, Exec, Float, IntoRows, Known, Owned, Result, Rows, SparseRows, allocating_forms, check, compiled,
    layout,
    model::{Fields, Header, ModelKind, Stored},
    model_methods,
};

use super::{
    Norm, apply,
    power::{Family, LARGEST_LAMBDA},
};

pub(super) const FILLS_ZEROS: Error = Error::Unsupported(
    "this scaler would fill the zeros of sparse rows: fit one that does not centre, or give it dense rows",
);

layout! {
    pub(super) struct Payload / PayloadRef<F>(dims: Dims) {
        /// Where the centres land.
        target: [F; 1],
        centers: [F; dims.columns],
        scales: [F; dims.columns],
        /// Each column's λ and pivot.
        curves: [[f64; 2]; if matches!(dims.form, Form::Power(_)) { dims.columns } else { 0 }],
    }
}

/// What a [`Scaler`](super::Scaler) learnt.
///
/// ```
/// use skerry_decomposition::{Scaler, ScalerModel};
///
/// let bytes = Scaler::min_max().fit(&[[10.0f32], [30.0]])?.to_bytes()?;
/// let model = ScalerModel::<f32>::load(&bytes)?;
/// assert_eq!(model.transform(&[[15.0], [50.0]])?, [0.25, 2.0]);
/// assert_eq!(model.inverse_transform(&[[0.5]])?, [20.0]);
/// # Ok::<(), skerry_decomposition::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ScalerModel<F, S = Owned>(Stored<F, Dims, S>);

model_methods!(ScalerModel);

#[cfg(feature = "alloc")]
impl<F: Float> ScalerModel<F> {
    /// The scaler that subtracts these `centers` and divides by these `scales`, such as one fitted elsewhere.
    ///
    /// ```
    /// use skerry_decomposition::ScalerModel;
    ///
    /// assert_eq!(ScalerModel::affine(&[10.0], &[4.0])?.transform(&[[12.0]])?, [0.5]);
    /// assert!(ScalerModel::affine(&[10.0], &[0.0]).is_err());
    /// # Ok::<(), skerry_decomposition::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless each column has a finite centre and a finite scale above 0; or if memory runs out.
    pub fn affine(centers: &[F], scales: &[F]) -> Result<Self> {
        check::count("columns", centers.len(), 1, u32::MAX as usize)?;
        check::length("scales", scales.len(), centers.len())?;
        let dims = Dims { columns: centers.len(), form: Form::Affine };
        let mut storage = Owned::new(Payload::<F>::len(dims))?;
        let model = Payload::<F>::carve(storage.as_mut(), dims);
        model.centers.copy_from_slice(centers);
        model.scales.copy_from_slice(scales);
        match Header::<F>::is_valid(&dims, storage.as_ref()) {
            true => Ok(Self::new(dims, storage)),
            false => {
                Err(Error::Unsupported("a scaler's centres are finite, and its scales finite and above 0"))
            }
        }
    }
}

impl<F: Float, S: AsRef<[u64]>> ScalerModel<F, S> {
    pub(super) fn new(dims: Dims, storage: S) -> Self {
        Self(Stored::new(dims, storage))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.0.header().columns
    }

    /// What the standard, min-max or robust scaler subtracts from each column. The others have none.
    pub fn centers(&self) -> &[F] {
        if self.0.header().form == Form::Affine { self.payload().centers } else { &[] }
    }

    /// What the standard, min-max or robust scaler then divides each column by. The others have none.
    ///
    /// Last, min-max adds the low end of its range.
    pub fn scales(&self) -> &[F] {
        if self.0.header().form == Form::Affine { self.payload().scales } else { &[] }
    }

    /// Each column's λ, for a power scaler. The others have none.
    pub fn lambdas(&self) -> impl ExactSizeIterator<Item = f64> {
        self.payload().curves.iter().map(|&[lambda, _]| lambda)
    }

    /// The words of scratch that transforming so many rows on so many workers needs, either way.
    pub fn scratch_len(&self, rows: usize, _workers: usize) -> usize {
        self.0.header().scratch_len::<F>(rows)
    }

    allocating_forms! {
        /// The scaled rows, one after another.
        pub fn transform, transform_with(&self, rows) -> [F; self.columns()] = transform_in(scratch_len);
    }

    /// Writes the scaled rows to `out`, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; or
    /// if a buffer has the wrong length.
    pub fn transform_in<'a>(
        &self,
        rows: impl IntoRows<'a, F>,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, rows) = (self.borrowed(), rows.into());
        compiled!(F, exec, |model: ScalerModel<F, &[u64]>,
                            rows: Rows<'_, F>,
                            out: &mut [F],
                            scratch: &mut [u64]| {
            model.check_sizes(rows, out, scratch)?;
            exec.check_columns(rows.columns())?;
            apply::forward(model.0.header(), model.payload(), rows, out, scratch, exec)
        })
    }

    /// The scaled values of sparse rows, which [`SparseRows::with_values`] puts in their pattern.
    ///
    /// ```
    /// use skerry_decomposition::{Scaler, SparseRows};
    ///
    /// let rows = SparseRows::new(&[0, 1, 3], &[0, 0, 7], &[2.0, -4.0, 9.0], 8)?;
    /// assert_eq!(Scaler::max_abs().fit(rows)?.transform_sparse(rows)?, [0.5, -1.0, 1.0]);
    /// # Ok::<(), skerry_decomposition::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`transform_sparse_in`](Self::transform_sparse_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn transform_sparse(&self, rows: SparseRows<'_, F>) -> Result<alloc::vec::Vec<F>> {
        let mut values = skerry_core::__private::zeroed(rows.values().len())?;
        self.transform_sparse_in(rows, &mut values, Exec::default()).map(|()| values)
    }

    /// Writes the scaled values of sparse rows to `out`, without allocating.
    ///
    /// # Errors
    ///
    /// If the model would fill in zeros; if the rows have another number of columns than the model, or a value that is not
    /// finite or is too large; or unless `out` has a place for each stored value.
    pub fn transform_sparse_in(
        &self,
        rows: SparseRows<'_, F>,
        out: &mut [F],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let model = self.borrowed();
        compiled!(F, exec, |model: ScalerModel<F, &[u64]>, rows: SparseRows<'_, F>, out: &mut [F]| {
            check::length("columns", rows.columns(), model.columns())?;
            let PayloadRef { target, centers, scales, .. } = model.payload();
            match model.0.header().form {
                Form::UnitNorm(norm) => {
                    crate::Normalizer::new().length(norm, 1.0).transform_sparse_in(rows, out, exec)
                }
                Form::Affine if target.iter().chain(centers).all(|&shift| shift == F::ZERO) => {
                    apply::sparse(rows, out, exec, |(columns, values), out| {
                        for ((out, &value), &column) in out.iter_mut().zip(values).zip(columns) {
                            *out = (value / scales[column as usize]).min(F::max_value()).max(F::min_value());
                        }
                    })
                }
                _ => Err(FILLS_ZEROS),
            }
        })
    }

    allocating_forms! {
        /// The rows that scale to these. A value that a power scaler cannot give counts as the nearest that it can.
        ///
        /// Unit norm forgets the rows' lengths: keep their [`norms`](Self::norms), and [`restore`](Self::restore) them.
        pub fn inverse_transform, inverse_transform_with(&self, scaled) -> [F; self.columns()]
            = inverse_transform_in(scratch_len);
    }

    /// Writes the rows that scale to these to `out`, without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; if
    /// a buffer has the wrong length; or for unit norm, whose inverse is [`restore`](Self::restore).
    pub fn inverse_transform_in<'a>(
        &self,
        scaled: impl IntoRows<'a, F>,
        out: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, scaled) = (self.borrowed(), scaled.into());
        compiled!(F, exec, |model: ScalerModel<F, &[u64]>,
                            scaled: Rows<'_, F>,
                            out: &mut [F],
                            scratch: &mut [u64]| {
            model.check_sizes(scaled, out, scratch)?;
            exec.check_columns(scaled.columns())?;
            apply::inverse(model.0.header(), model.payload(), scaled, out, scratch, exec)
        })
    }

    /// The length that a unit-norm scaler divides each of the `rows` by.
    ///
    /// ```
    /// let rows = [[3.0, 4.0]];
    /// let model = skerry_decomposition::Scaler::unit_norm().fit(&rows)?;
    /// let (mut unit, norms) = (model.transform(&rows)?, Vec::from_iter(model.norms(&rows)?));
    /// assert_eq!((&unit[..], &norms[..]), (&[0.6, 0.8][..], &[5.0][..]));
    /// model.restore(&mut unit, &norms)?;
    /// assert_eq!(unit, rows[0]);
    /// # Ok::<(), skerry_decomposition::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rows have another number of columns than the model, or a value that is not finite or is too large; or
    /// if this is not a unit-norm scaler.
    pub fn norms<'a, R: Into<Rows<'a, F>>>(
        &self,
        rows: R,
    ) -> Result<impl ExactSizeIterator<Item = F> + use<'a, F, S, R>> {
        let (rows, norm) = (rows.into(), self.norm()?);
        check::length("columns", rows.columns(), self.columns())?;
        rows.check(Exec::serial())?;
        Ok(rows.iter().map(move |row| apply::length(norm, row)))
    }

    /// The inverse of unit norm: gives the `scaled` rows their [`norms`](Self::norms) back, in place.
    ///
    /// # Errors
    /// If this is not a unit-norm scaler, the values are not whole rows with one norm each, or any is not finite.
    pub fn restore(&self, scaled: &mut [F], norms: &[F]) -> Result<()> {
        self.norm()?;
        let rows = Rows::new(scaled, self.columns())?;
        check::length("norms", norms.len(), rows.len())?;
        rows.check(Exec::serial())?;
        if let Some(row) = norms.iter().position(|norm| !norm.is_finite()) {
            return Err(Error::InvalidRow { row, expected: "a finite norm" });
        }
        for (row, &norm) in scaled.chunks_exact_mut(self.columns()).zip(norms) {
            row.iter_mut().for_each(|value| *value *= norm);
        }
        Ok(())
    }

    fn norm(&self) -> Result<Norm> {
        match self.0.header().form {
            Form::UnitNorm(norm) => Ok(norm),
            _ => Err(Error::Unsupported("only a unit-norm scaler has norms")),
        }
    }

    fn payload(&self) -> PayloadRef<'_, F> {
        PayloadRef::carve(self.0.words(), self.0.header())
    }

    fn check_sizes(&self, rows: Rows<'_, F>, out: &[F], scratch: &[u64]) -> Result<()> {
        check::call(
            (rows, self.columns()),
            ("output values", out, self.columns()),
            (scratch, self.0.header().scratch_len::<F>(rows.len())),
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// (x − centre) / scale + target.
    Affine,
    UnitNorm(Norm),
    /// A curve, and then the affine map.
    Power(Family),
}

/// Each form, at the number under which it is saved.
const FORMS: [Form; 6] = [
    Form::Affine,
    Form::UnitNorm(Norm::L1),
    Form::UnitNorm(Norm::L2),
    Form::UnitNorm(Norm::Max),
    Form::Power(Family::BoxCox),
    Form::Power(Family::YeoJohnson),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Dims {
    pub columns: usize,
    pub form: Form,
}

impl Dims {
    pub(super) const fn scratch_len<F: Float>(self, rows: usize) -> usize {
        if rows > 1 && matches!(self.form, Form::Affine) { apply::Joined::<F>::len(self.columns) } else { 0 }
    }

    /// Whether the scaler takes every value of `rows`.
    pub(super) fn takes<F: Float>(self, rows: Rows<'_, F>) -> bool {
        rows.is_in_range() && self.first_not_positive(rows).is_none()
    }

    /// Names the first value of `rows` that the scaler does not take.
    pub(super) fn check_values<F: Float>(self, rows: Rows<'_, F>, exec: Exec<'_, impl Known>) -> Result<()> {
        rows.check(exec)?;
        let expected = "a value above 0 for Box-Cox; Yeo-Johnson takes any";
        self.first_not_positive(rows)
            .map_or(Ok(()), |(row, column)| Err(Error::InvalidValue { row, column, expected }))
    }

    fn first_not_positive<F: Float>(self, rows: Rows<'_, F>) -> Option<(usize, usize)> {
        if self.form != Form::Power(Family::BoxCox) {
            return None;
        }
        rows.iter()
            .enumerate()
            .find_map(|(index, row)| Some((index, row.iter().position(|&value| value <= F::ZERO)?)))
    }
}

impl<F: Float> Header<F> for Dims {
    const KIND: ModelKind = ModelKind::Scaler;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        [self.columns as u32, FORMS.iter().take_while(|&&form| form != self.form).count() as u32]
    }

    fn from_fields(&[columns, form, ..]: &Fields) -> Option<Self> {
        (columns > 0).then_some(Self { columns: columns as usize, form: *FORMS.get(form as usize)? })
    }

    fn payload_len(&self) -> usize {
        Payload::<F>::len(*self)
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let model = PayloadRef::<F>::carve(payload, *self);
        let least_pivot = if let Form::Power(family) = self.form { family.least_pivot() } else { 0.0 };
        let is_curve = |&[lambda, pivot]: &[f64; 2]| {
            lambda.abs() <= LARGEST_LAMBDA && (least_pivot..=f64::MAX).contains(&pivot)
        };
        [model.target, model.centers, model.scales].iter().all(|values| F::all_within(values, F::max_value()))
            && model.scales.iter().all(|&scale| scale > F::ZERO)
            && model.curves.iter().all(is_curve)
    }
}
