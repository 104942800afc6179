//! Rows that arrive in pieces.

use skerry_core::{
    Error, Exec, Float, IntoRows, Known, Owned, Result, Rows, Shape, Storage, allocating_forms, check,
    compiled,
    model::{Fields, Header, ModelKind, Stored},
    model_methods,
};

use crate::moments::{Moments, MomentsRef, Pairs};

/// A summary of rows that never have to be in memory together, from which a scaler or PCA can be fitted.
///
/// It takes rows in pieces of any size, merges with others and saves to bytes. However the rows were split,
/// the model is that of one pass over them all, up to rounding.
///
/// ```
/// use skerry_decomposition::{Accumulator, Pca};
///
/// let (mut here, mut there) = (Accumulator::for_pca(2)?, Accumulator::for_pca(2)?);
/// here.add(&[[0.0, 0.0], [3.0, 4.0]])?;
/// there.add(&[[6.0, 8.0]])?;
/// here.merge(&Accumulator::<f64>::load(&there.to_bytes()?)?)?;
/// let fit = Pca::new(1).fit_accumulated(&here)?;
/// assert!((fit.model().explained_variance()[0] - 25.0).abs() < 1e-12);
/// # Ok::<(), skerry_decomposition::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Accumulator<F, S = Owned>(Stored<F, Dims, S>);

model_methods!(Accumulator);

impl<F: Float> Accumulator<F> {
    /// The words of storage that [`for_scaler_in`](Self::for_scaler_in) needs.
    pub const fn scaler_len(columns: usize) -> usize {
        Moments::<F>::len(columns, Pairs::Own)
    }

    /// The words of storage that [`for_pca_in`](Self::for_pca_in) needs: a little over `columns`².
    pub const fn pca_len(columns: usize) -> usize {
        Moments::<F>::len(columns, Pairs::All)
    }

    /// An empty summary for the standard and min-max scalers.
    ///
    /// # Errors
    /// Those of [`for_scaler_in`](Self::for_scaler_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn for_scaler(columns: usize) -> Result<Self> {
        Self::for_scaler_in(columns, Owned::new(Self::scaler_len(columns))?)
    }

    /// An empty summary for PCA.
    ///
    /// # Errors
    /// Those of [`for_pca_in`](Self::for_pca_in), and running out of memory.
    #[cfg(feature = "alloc")]
    pub fn for_pca(columns: usize) -> Result<Self> {
        Self::for_pca_in(columns, Owned::new(Self::pca_len(columns))?)
    }
}

impl<F: Float, S: AsRef<[u64]>> Accumulator<F, S> {
    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.moments().count[0]
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.0.header().columns
    }

    /// The words of scratch that [`add_in`](Self::add_in) needs for so many `rows` and `workers`.
    ///
    /// At compile time, use [`Scaler::scratch_len`](crate::Scaler::scratch_len) or
    /// [`Pca::accumulated_scratch_len`](crate::Pca::accumulated_scratch_len), which are never less.
    pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
        Moments::<F>::scratch_len(rows, self.columns(), self.0.header().pairs, workers)
    }

    fn moments(&self) -> MomentsRef<'_, F> {
        MomentsRef::carve(self.0.words(), self.columns(), self.0.header().pairs)
    }

    /// The moments, if they keep these `pairs`, and their shape.
    pub(crate) fn summary(&self, pairs: Pairs) -> Result<(MomentsRef<'_, F>, Shape)> {
        let rows = usize::try_from(self.rows()).unwrap_or(usize::MAX);
        match self.0.header().pairs {
            own if own == pairs => Ok((self.moments(), Shape::new(rows, self.columns()))),
            Pairs::Own => Err(Error::Unsupported("this accumulator was made for a scaler, not for PCA")),
            Pairs::All => Err(Error::Unsupported("this accumulator was made for PCA, not for a scaler")),
        }
    }
}

impl<F: Float, S: Storage> Accumulator<F, S> {
    /// [`for_scaler`](Self::for_scaler), in the caller's storage.
    ///
    /// # Errors
    /// If there are no columns or too many, or `storage` is too short.
    pub fn for_scaler_in(columns: usize, storage: S) -> Result<Self> {
        Self::empty(Dims { columns, pairs: Pairs::Own }, storage)
    }

    /// [`for_pca`](Self::for_pca), in the caller's storage.
    ///
    /// # Errors
    /// If there are no columns or too many, or `storage` is too short.
    pub fn for_pca_in(columns: usize, storage: S) -> Result<Self> {
        Self::empty(Dims { columns, pairs: Pairs::All }, storage)
    }

    fn empty(dims: Dims, mut storage: S) -> Result<Self> {
        let len = Moments::<F>::len(dims.columns, dims.pairs);
        check::count("columns", dims.columns, 1, Shape::MAX_COLUMNS)?;
        check::buffer("accumulator", storage.as_ref().len(), len)?;
        storage.as_mut()[..len].fill(0);
        let mut empty = Self(Stored::new(dims, storage));
        empty.moments_mut().clear();
        Ok(empty)
    }

    allocating_forms! {
        /// Adds `rows`. After an error, none of them has been added.
        pub fn add, add_with(&mut self, rows: Rows) = add_in(scratch_len);
    }

    /// [`add`](Self::add), without allocating.
    ///
    /// # Errors
    /// If the rows have another number of columns, or a value that is not finite or is too large; if the count of
    /// rows would pass its limit; or if the scratch is too short.
    pub fn add_in<'a>(
        &mut self,
        rows: impl IntoRows<'a, F>,
        scratch: &mut [u64],
        exec: Exec<'_, impl Known>,
    ) -> Result<()> {
        let (model, rows) = (&mut self.borrowed_mut(), rows.into());
        compiled!(F, exec, |model: &mut Accumulator<F, &mut [u64]>,
                            rows: Rows<'_, F>,
                            scratch: &mut [u64]| {
            check::length("columns", rows.columns(), model.columns())?;
            exec.check_columns(rows.columns())?;
            check::buffer("scratch", scratch.len(), model.scratch_len(rows.len(), exec.workers()))?;
            model.check_room(rows.len() as u64)?;
            rows.check(exec)?;
            model.moments_mut().add(rows, scratch, exec);
            Ok(())
        })
    }

    /// Adds the rows that `other` has seen.
    ///
    /// # Errors
    /// If `other` has another number of columns, or only one of the two is for PCA; or if the count of rows would
    /// pass its limit.
    pub fn merge(&mut self, other: &Accumulator<F, impl AsRef<[u64]>>) -> Result<()> {
        check::length("columns", other.columns(), self.columns())?;
        let (moments, _) = other.summary(self.0.header().pairs)?;
        self.check_room(other.rows())?;
        self.moments_mut().merge(moments);
        Ok(())
    }

    fn check_room(&self, more: u64) -> Result<()> {
        let is_full = self.rows().saturating_add(more) > MOST_ROWS;
        if is_full { Err(Error::Unsupported("an accumulator counts up to 2^53 rows")) } else { Ok(()) }
    }

    fn moments_mut(&mut self) -> Moments<'_, F> {
        let Dims { columns, pairs } = self.0.header();
        Moments::carve(self.0.words_mut(), columns, pairs)
    }
}

/// The most rows that an `f64` counts exactly.
const MOST_ROWS: u64 = 1 << 53;

#[derive(Clone, Copy, Debug)]
struct Dims {
    columns: usize,
    pairs: Pairs,
}

impl<F: Float> Header<F> for Dims {
    const KIND: ModelKind = ModelKind::Accumulator;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        [self.columns as u32, self.pairs as u32]
    }

    fn from_fields(&[columns, pairs, ..]: &Fields) -> Option<Self> {
        let pairs = *[Pairs::Own, Pairs::All].get(pairs as usize)?;
        (columns > 0).then_some(Self { columns: columns as usize, pairs })
    }

    fn payload_len(&self) -> usize {
        Moments::<F>::len(self.columns, self.pairs)
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let moments = MomentsRef::<F>::carve(payload, self.columns, self.pairs);
        let (count, reach) = (moments.count[0] as f64, 4.0 * F::LARGEST_INPUT.as_f64());
        let in_range = |values: &[F]| F::all_within(values, F::LARGEST_INPUT);
        let empty = |(&low, &high): (&F, &F)| low == F::INFINITY && high == -F::INFINITY;
        moments.count[0] <= MOST_ROWS
            && F::all_within(moments.origin, F::of(2.0) * F::LARGEST_INPUT)
            && f64::all_within(moments.sums, count * reach)
            && f64::all_within(moments.squares, count * reach * reach)
            && match moments.count[0] {
                0 => moments.lows.iter().zip(moments.highs).all(empty),
                _ => in_range(moments.lows) && in_range(moments.highs),
            }
    }
}
