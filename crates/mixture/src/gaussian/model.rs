//! A fitted mixture, and how it is stored.

use skerry_core::{
    Exec, Float, Known, Owned, Rows, layout,
    model::{Fields, Header, ModelKind, Stored},
    model_methods,
    scope::pruned,
};

use super::{Covariance, GaussianMixture, factors::largest_factor, triangle::triangle_len};

layout! {
    pub(super) struct Payload / PayloadRef<F>(dims: Dims) {
        /// What was added to the variances of each column.
        regularization: [F; dims.columns],
        /// For each component: its weight, mean and covariance.
        parameters: [F; dims.components, dims.width()],
        /// The logarithm of each component's weight times its density at its mean.
        offsets: [F; dims.components],
        /// Packed inverse Cholesky factors.
        triangles: [F; dims.triangles(), triangle_len(dims.columns)],
        /// Unless the covariance is full, each component's centre and scale in each column.
        axes: [[F; 2]; if matches!(dims.covariance, Covariance::Full) { 0 } else { dims.components }, dims.columns],
        /// The total weight of the rows that it stands for.
        seen: [F; 1],
    }
}

layout! {
    /// What rounding has dropped as a model learnt. After many rows, one more moves it by less than its last bits.
    pub(super) struct Compensation<F>(dims: Dims) {
        parameters: [F; dims.components, dims.width()],
        seen: [F; 1],
        /// The size under which a cluster [rests](crate::forgetting): 0 until the model forgets.
        resting_size: [F; 1],
        /// The error that each full component's factor may still gather before it is derived anew.
        leeways: [F; dims.components],
        /// The logarithm of each component's density at its mean, or 0 if that is yet to be derived.
        log_peaks: [F; dims.components],
    }
}

impl<'a, F: Float> Payload<'a, F> {
    /// [`carve`](Self::carve), compiled once for all the stages of a fit.
    #[inline(never)]
    pub fn of(words: &'a mut [u64], dims: Dims, exec: Exec<'_, impl Known>) -> Self {
        Self::carve(words, dims.known(exec))
    }

    /// The same fields, for reading.
    #[inline(always)]
    pub fn view(&self) -> PayloadRef<'_, F> {
        let Self { regularization, parameters, offsets, triangles, axes, seen } = self;
        PayloadRef { regularization, parameters, offsets, triangles, axes, seen }
    }
}

/// The components that [`GaussianMixture`] found. It labels and scores new rows, draws rows of its own, and can go
/// on learning.
///
/// ```
/// use skerry_mixture::{GaussianMixture, GaussianMixtureModel};
///
/// let rows = [[-1.0f32], [0.0], [1.0], [19.0], [20.0], [21.0]];
/// let model = GaussianMixtureModel::<f32>::load(&GaussianMixture::new(2).fit(&rows)?.model().to_bytes()?)?;
/// assert_eq!(model.predict(&[[17.0], [2.0]])?, [1, 0]);
/// assert_eq!(model.probabilities(&[[10.0]])?, [0.5, 0.5]);
/// assert!(model.log_densities(&[[10.0]])?[0] < -70.0);
/// # Ok::<(), skerry_mixture::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct GaussianMixtureModel<F, S = Owned>(pub(super) Stored<F, Dims, S>);

model_methods!(GaussianMixtureModel);
skerry_core::impl_predictor!(GaussianMixtureModel);

impl<F: Float, S: AsRef<[u64]>> GaussianMixtureModel<F, S> {
    pub(super) fn new(dims: Dims, storage: S) -> Self {
        Self(Stored::new(dims, storage))
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.0.header().columns
    }

    /// The number of components.
    pub fn components(&self) -> usize {
        self.0.header().components
    }

    /// The components' shapes.
    pub fn covariance(&self) -> Covariance {
        self.0.header().covariance
    }

    /// A row for each component: its weight, then its mean, then its [covariance](Self::covariances).
    ///
    /// A table of this form also serves as a start, and for [`GaussianMixture::model_at_in`].
    pub fn parameters(&self) -> Rows<'_, F> {
        Rows::packed(self.payload().parameters, self.0.header().width())
    }

    /// Each component's share of the rows. They add up to 1.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = F> {
        self.parameters().iter().map(|parameters| parameters[0])
    }

    /// The means, one a component.
    pub fn means(&self) -> Rows<'_, F> {
        self.0.header().means(self.payload().parameters)
    }

    /// A row for each component: its matrix row by row (the same in every row if tied), its variance in each
    /// column, or its one variance. They include the regularisation.
    pub fn covariances(&self) -> Rows<'_, F> {
        let dims = self.0.header();
        dims.part(self.payload().parameters, 1 + dims.columns, dims.covariance.len(dims.columns))
    }

    /// What was added to the variances of each column.
    pub fn regularization(&self) -> &[F] {
        self.payload().regularization
    }

    /// The number of values that can vary freely, as information criteria count them.
    pub fn free_parameters(&self) -> u64 {
        let (components, columns) = (self.components() as u64, self.0.header().columns as u64);
        let covariances = match self.covariance() {
            Covariance::Full => components * columns * (columns + 1) / 2,
            Covariance::Tied => columns * (columns + 1) / 2,
            Covariance::Diagonal => components * columns,
            Covariance::Spherical => components,
        };
        covariances + components * columns + components - 1
    }

    /// The most directions in which a component has no spread but its regularisation: near 0 for a sound fit.
    ///
    /// Constant and dependent columns give every component such directions. Any more mean that a component has
    /// collapsed on to a few rows or on to a repeated value, and that the likelihood flatters it.
    pub fn flat_directions(&self) -> F {
        let flat = |component| self.payload().flat_directions(self.0.header(), component);
        (0..self.components()).map(flat).fold(F::ZERO, F::max)
    }

    /// The [flat directions](Self::flat_directions) of the component of an average row.
    pub fn mean_flat_directions(&self) -> F {
        let flat = |component| self.payload().flat_directions(self.0.header(), component);
        self.weights().enumerate().map(|(component, weight)| weight * flat(component)).sum()
    }

    pub(super) fn payload(&self) -> PayloadRef<'_, F> {
        PayloadRef::carve(self.0.words(), self.0.header())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dims {
    pub components: usize,
    pub columns: usize,
    pub covariance: Covariance,
}

impl Dims {
    /// The same, with whatever `exec` knows as constants.
    #[inline(always)]
    pub fn known(self, exec: Exec<'_, impl Known>) -> Self {
        use Covariance::{Diagonal, Full, Spherical, Tied};
        let covariance = match self.covariance {
            Full if exec.reaches::<{ Full.branch() }>() => Full,
            Tied if exec.reaches::<{ Tied.branch() }>() => Tied,
            Diagonal if exec.reaches::<{ Diagonal.branch() }>() => Diagonal,
            Spherical if exec.reaches::<{ Spherical.branch() }>() => Spherical,
            _ => pruned(),
        };
        Self { columns: exec.known_columns(self.columns), covariance, ..self }
    }

    /// The parameters of one component.
    #[inline]
    pub const fn width(self) -> usize {
        self.covariance.len(self.columns).saturating_add(self.columns).saturating_add(1)
    }

    /// The words of a model that can learn.
    pub const fn storage_len<F: Float>(self) -> usize {
        Payload::<F>::len(self).saturating_add(Compensation::<F>::len(self))
    }

    /// The number of covariance matrices.
    #[inline]
    pub const fn triangles(self) -> usize {
        match self.covariance {
            Covariance::Full => self.components,
            Covariance::Tied => 1,
            Covariance::Diagonal | Covariance::Spherical => 0,
        }
    }

    /// Where among a component's parameters its variance in a `column` is.
    #[inline]
    pub const fn variance_at(self, column: usize) -> usize {
        let step = match self.covariance {
            Covariance::Full | Covariance::Tied => self.columns + 1,
            Covariance::Diagonal => 1,
            Covariance::Spherical => 0,
        };
        1 + self.columns + column * step
    }

    /// Where its covariance of columns `i` and `j` is. Without a matrix, they must be the same column.
    #[inline]
    pub const fn covariance_at(self, i: usize, j: usize) -> usize {
        if self.covariance.is_matrix() {
            1 + self.columns + i * self.columns + j
        } else {
            self.variance_at(i)
        }
    }

    #[inline]
    pub fn means<F: Float>(self, parameters: &[F]) -> Rows<'_, F> {
        self.part(parameters, 1, self.columns)
    }

    #[inline]
    fn part<F: Float>(self, parameters: &[F], first: usize, len: usize) -> Rows<'_, F> {
        Rows::packed(parameters, self.width()).slice_columns(first..first + len)
    }
}

impl<F: Float> Header<F> for Dims {
    const KIND: ModelKind = ModelKind::GaussianMixture;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        [self.components as u32, self.columns as u32, self.covariance as u32]
    }

    fn from_fields(&[components, columns, covariance, ..]: &Fields) -> Option<Self> {
        let (components, columns) = (components as usize, columns as usize);
        let covariance = *Covariance::ALL.get(covariance as usize)?;
        let too_wide = covariance.is_matrix() && columns > GaussianMixture::MAX_MATRIX_COLUMNS;
        (components > 0 && columns > 0 && !too_wide).then_some(Self { components, columns, covariance })
    }

    fn payload_len(&self) -> usize {
        Payload::<F>::len(*self)
    }

    fn carries_len(&self) -> usize {
        Compensation::<F>::len(*self)
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let model = PayloadRef::<F>::carve(payload, *self);
        let limits = [
            (model.parameters, F::max_value()),
            (model.offsets, F::LARGEST_INPUT),
            (model.triangles, largest_factor()),
            (model.axes.as_flattened(), F::max_value()),
            (model.regularization, F::max_value()),
            (model.seen, F::max_value()),
        ];
        let is_sound = |own: &[F]| {
            (F::ZERO..=F::ONE).contains(&own[0]) && F::all_within(&own[1..=self.columns], F::LARGEST_INPUT)
        };
        limits.iter().all(|&(values, limit)| F::all_within(values, limit))
            && model.parameters.chunks_exact(self.width()).all(is_sound)
            && model.regularization.iter().chain(model.seen).all(|&value| value >= F::ZERO)
    }
}
