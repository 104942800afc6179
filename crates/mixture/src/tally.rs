//! What the rounds of both algorithms are: a model, and sums over rows under it, saved together.

use skerry_core::{
    Error, Float, Result, Storage, check, layout,
    model::{Fields, Header, ModelKind, Stored},
};

layout! {
    pub(crate) struct Tally / TallyRef(model_len: usize, sums_len: usize) {
        model: [u64; model_len],
        sums: [f64; sums_len],
    }
}

/// The header of a model that has rounds.
pub(crate) trait Summed<F: Float>: Header<F> + PartialEq {
    const ROUND_KIND: ModelKind;

    /// The values that a round sums.
    fn sums_len(&self) -> usize;
}

/// The header of a round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Round<H>(pub H);

impl<F: Float, H: Summed<F>> Header<F> for Round<H> {
    const KIND: ModelKind = H::ROUND_KIND;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        self.0.to_fields()
    }

    fn from_fields(fields: &Fields) -> Option<Self> {
        H::from_fields(fields).map(Self)
    }

    fn payload_len(&self) -> usize {
        Tally::len(self.0.payload_len(), self.0.sums_len())
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let tally = TallyRef::carve(payload, self.0.payload_len(), self.0.sums_len());
        self.0.is_valid(tally.model) && f64::all_within(tally.sums, f64::MAX)
    }
}

/// A round of `model` with no rows.
pub(crate) fn begin<F: Float, H: Summed<F>, S: Storage>(
    model: Stored<F, H, &[u64]>,
    storage: S,
) -> Result<Stored<F, Round<H>, S>> {
    check::buffer("round", storage.as_ref().len(), Round(model.header()).payload_len())?;
    let mut round = Stored::new(Round(model.header()), storage);
    let tally = write(&mut round);
    tally.model.copy_from_slice(model.words());
    tally.sums.fill(0.0);
    Ok(round)
}

pub(crate) fn read<F: Float, H: Summed<F>, S: AsRef<[u64]>>(round: &Stored<F, Round<H>, S>) -> TallyRef<'_> {
    TallyRef::carve(round.words(), round.header().0.payload_len(), round.header().0.sums_len())
}

pub(crate) fn write<F: Float, H: Summed<F>, S: Storage>(round: &mut Stored<F, Round<H>, S>) -> Tally<'_> {
    let Round(header) = round.header();
    Tally::carve(round.words_mut(), header.payload_len(), header.sums_len())
}

pub(crate) fn merge<F: Float, H: Summed<F>, S: Storage>(
    round: &mut Stored<F, Round<H>, S>,
    other: Stored<F, Round<H>, &[u64]>,
) -> Result<()> {
    if round.header().0 != other.header().0 || read(round).model != read(&other).model {
        return Err(Error::Unsupported("only rounds of the same model can be merged"));
    }
    add(write(round).sums, read(&other).sums)
}

/// Adds the `others` to the `sums`. After an error, those are as they were.
pub(crate) fn add(sums: &mut [f64], others: &[f64]) -> Result<()> {
    check_sums(sums, others).map(|()| add_unchecked(sums, others))
}

pub(crate) fn check_sums(sums: &[f64], others: &[f64]) -> Result<()> {
    check_room(sums.iter().zip(others).map(|(sum, other)| sum + other))
}

pub(crate) fn add_unchecked(sums: &mut [f64], others: &[f64]) {
    sums.iter_mut().zip(others).for_each(|(sum, other)| *sum += other);
}

/// An error unless all the `sums` that a call would make are finite. Huge weights times huge squares are not.
pub(crate) fn check_room(mut sums: impl Iterator<Item = f64>) -> Result<()> {
    let overflow =
        Error::Unsupported("the weighted sums of squares overflow: rescale the rows or the weights");
    if sums.all(f64::is_finite) { Ok(()) } else { Err(overflow) }
}
