//! What the model of every map holds, and how it takes new rows.

use skerry_core::{
    Exec, Features, Float, Result, Rows, Stream, check, layout,
    model::{FIELDS, Fields, Header, ModelKind},
    scratch::{any_of, min, product, words},
};
use skerry_neighbors::{__private::IndexHeader, IndexModel};

use crate::{isolated::Outskirts, isolated::related};

/// The rows of one task.
const TASK_ROWS: usize = 32;
/// The header's numbers before the [`Placer`]'s: the index's, the dimensions and the neighbours.
const SHARED_FIELDS: usize = IndexHeader::FIELDS + 2;
/// No saved position is farther out, so that squares of gaps cannot overflow.
const FARTHEST: f64 = 1e15;

/// One kind of map's way to place a new row, with the settings that it saves.
pub trait Placer<F: Float>: Copy + Sync {
    /// What the model is.
    const KIND: ModelKind;

    /// The settings as saved: at most nine numbers.
    fn to_fields(&self) -> impl AsRef<[u32]>;

    /// The settings from their saved numbers, padded with zeros, if they are safe to use.
    fn from_fields(fields: &[u32; FIELDS - SHARED_FIELDS]) -> Option<Self>;

    /// The words that the model keeps after its [`MapPayload`]. They are not checked when it is loaded, so
    /// [`place`](Self::place) must be safe whatever they hold.
    fn annex_len(&self, _rows: usize, _dimensions: usize) -> usize {
        0
    }

    /// The words of scratch that [`place`](Self::place) needs.
    fn local_len(&self, neighbors: usize, dimensions: usize) -> usize;

    /// Writes the new row's `position`. `local` and `position` may hold anything.
    fn place(&self, new_row: NewRow<'_, F>, position: &mut [F], local: &mut [u64], exec: Exec<'_>);
}

/// All that a new row's position may depend on, which keeps it independent of its batch.
#[derive(Clone, Debug)]
pub struct NewRow<'a, F> {
    /// The positions of the fitted rows.
    pub map: Rows<'a, F>,
    /// The words of [`Placer::annex_len`].
    pub annex: &'a [u64],
    /// Its nearest fitted rows that have something in common with it, nearest first: one or more.
    pub neighbors: &'a [u32],
    /// Their distances, all above 0.
    pub distances: &'a [F],
    /// Random numbers keyed by its neighbours.
    pub stream: Stream,
}

layout! {
    /// The payload of a map's model: where the fitted rows are, and an index to find them by.
    pub struct MapPayload / MapPayloadRef<F>(rows: usize, dimensions: usize, index_len: usize) {
        /// A row for each fitted row.
        positions: [F; rows, dimensions],
        /// The result of an [`Index`](skerry_neighbors::Index). A fit without a model has none.
        index: [u64; index_len],
    }
}

impl<F: Float> MapPayload<'_, F> {
    /// Zeroes the positions and the padding after them, which would be saved too.
    #[inline(never)]
    pub fn clear(buffer: &mut [u64], rows: usize, dimensions: usize) {
        buffer[..words::<F>(rows * dimensions)].fill(0);
    }
}

layout! {
    struct Work<F>(rows: usize, k: usize, rest: usize) {
        neighbors: [u32; rows, k],
        distances: [F; rows, k],
        /// The search's scratch, which then serves the placing.
        rest: [u64; rest],
    }
}

/// The words of scratch to place so many `rows` by `k` neighbours each, when a worker needs `local` words for a row.
pub const fn placing_len<F: Float>(
    index: IndexHeader,
    k: usize,
    local: usize,
    rows: usize,
    workers: usize,
) -> usize {
    Work::<F>::len(rows, k, any_of(&[index.scratch_len::<F>(rows, workers), product(&[workers, local])]))
}

/// The header of a map's model, whose payload is a [`MapPayload`].
///
/// A model is `struct Model<F, S = Owned>(Stored<F, MapHeader<_>, S>)`, and gets its methods from
/// [`map_model_methods!`](crate::map_model_methods).
#[derive(Clone, Copy, Debug)]
pub struct MapHeader<P> {
    /// The fitted rows' shape and metric.
    pub index: IndexHeader,
    /// The map's dimensions.
    pub dimensions: usize,
    /// The neighbours that a new row is placed by: from 1 to the number of fitted rows.
    pub neighbors: usize,
    /// How it is placed.
    pub placer: P,
}

impl<P> MapHeader<P> {
    /// The positions of the fitted rows.
    pub fn positions<'a, F: Float>(&self, payload: &'a [u64]) -> Rows<'a, F> {
        Rows::packed(self.payload(payload).positions, self.dimensions)
    }

    /// The words of scratch that [`transform`](Self::transform) needs.
    pub fn scratch_len<F: Float>(&self, rows: usize, workers: usize) -> usize
    where
        P: Placer<F>,
    {
        let local = self.placer.local_len(self.neighbors, self.dimensions);
        placing_len::<F>(self.index, self.neighbors, local, rows, workers)
    }

    /// Writes the `positions` of new `rows`, which are dense or sparse as the fitted ones were.
    /// A row at distance 0 from a fitted one gets that one's position, and one
    /// that has nothing in common with any lies just outside the map.
    pub fn transform<'r, F: Float>(
        &self,
        payload: &[u64],
        given: impl Into<Features<'r, F>> + Copy,
        positions: &mut [F],
        scratch: &mut [u64],
        exec: Exec<'_>,
    ) -> Result<()>
    where
        P: Placer<F>,
    {
        let rows: Features<'_, F> = given.into();
        let (k, dimensions, map) = (self.neighbors, self.dimensions, self.positions(payload));
        check::length("coordinates", positions.len(), product(&[rows.len(), dimensions]))?;
        let needed = self.scratch_len(rows.len(), exec.workers());
        check::buffer("scratch", scratch.len(), needed)?;
        let work = Work::<F>::carve(scratch, rows.len(), k, needed - Work::<F>::len(rows.len(), k, 0));
        let index = IndexModel::from_parts(self.index, self.payload::<F>(payload).index);
        index.query_in(given, k, work.neighbors, work.distances, work.rest, exec)?;

        let unrelated = self.index.metric().unrelated_distance();
        let annex = &payload[self.payload_len::<F>()..];
        let task_rows = min(TASK_ROWS, rows.len()).max(1);
        let lists = work.neighbors.chunks(task_rows * k).zip(work.distances.chunks(task_rows * k));
        let tasks = positions.chunks_mut(task_rows * dimensions).zip(lists);
        exec.for_each_with(work.rest, tasks, |(positions, (neighbors, distances)), local| {
            let lists = neighbors.chunks_exact(k).zip(distances.chunks_exact(k));
            for (position, (neighbors, distances)) in positions.chunks_exact_mut(dimensions).zip(lists) {
                if distances[0] == F::ZERO {
                    position.copy_from_slice(map.row(neighbors[0] as usize));
                } else if let distances @ [_, ..] = related(distances, unrelated) {
                    let neighbors = &neighbors[..distances.len()];
                    let stream =
                        Stream::new(neighbors[0].into()).keyed(neighbors[neighbors.len() - 1].into());
                    self.placer.place(
                        NewRow { map, annex, neighbors, distances, stream },
                        position,
                        local,
                        exec.alone(),
                    );
                }
            }
        });

        let mut outskirts = None;
        for (row, position) in positions.chunks_exact_mut(dimensions).enumerate() {
            if work.distances[row * k] >= unrelated {
                let outskirts = outskirts.get_or_insert_with(|| Outskirts::around(map.iter()));
                let stream = match rows {
                    Features::Dense(rows) => Stream::new(0).keyed_by_row(rows.row(row)),
                    Features::Sparse(rows) => rows
                        .entries(row)
                        .fold(Stream::new(0), |stream, (column, _)| stream.keyed(column as u64)),
                };
                outskirts.draw(stream, position);
            }
        }
        Ok(())
    }

    fn payload<'a, F: Float>(&self, payload: &'a [u64]) -> MapPayloadRef<'a, F> {
        MapPayloadRef::carve(payload, self.index.shape().rows, self.dimensions, self.index.len::<F>())
    }

    fn payload_len<F: Float>(&self) -> usize {
        MapPayload::<F>::len(self.index.shape().rows, self.dimensions, self.index.len::<F>())
    }
}

impl<F: Float, P: Placer<F>> Header<F> for MapHeader<P> {
    const KIND: ModelKind = P::KIND;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        let (index, own) = (Header::<F>::to_fields(&self.index), self.placer.to_fields());
        let sizes = [self.dimensions as u32, self.neighbors as u32];
        let mut numbers = [index.as_ref(), &sizes, own.as_ref()].into_iter().flatten();
        core::array::from_fn::<_, FIELDS, _>(|_| numbers.next().copied().unwrap_or(0))
    }

    fn from_fields(fields: &Fields) -> Option<Self> {
        let index = <IndexHeader as Header<F>>::from_fields(fields)?;
        let [dimensions, neighbors] = [0, 1].map(|at| fields[IndexHeader::FIELDS + at] as usize);
        let placer = P::from_fields(fields.last_chunk()?)?;
        let sized = dimensions > 0 && (1..=index.shape().rows).contains(&neighbors);
        sized.then_some(Self { index, dimensions, neighbors, placer })
    }

    fn payload_len(&self) -> usize {
        self.payload_len::<F>()
            .saturating_add(self.placer.annex_len(self.index.shape().rows, self.dimensions))
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        let payload = self.payload::<F>(payload);
        F::all_within(payload.positions, F::of(FARTHEST)) && Header::<F>::is_valid(&self.index, payload.index)
    }
}

/// Gives `struct Model<F, S = Owned>(Stored<F, MapHeader<_>, S>)` its `transform`, and all that
/// `model_methods!` does. The calling crate needs an `alloc` feature, `skerry_core` and `skerry_neighbors`.
#[doc(hidden)]
#[macro_export]
macro_rules! map_model_methods {
    (@place $model:ident, $form:ident, $this:ident, $rows:ident, $positions:ident, $scratch:ident, $exec:ident) => {
        skerry_core::compiled!(
            F,
            $exec,
            |$this: $model<F, &[u64]>, $rows: $crate::$form<'_, F>, $positions: &mut [F], $scratch: &mut [u64]| {
                $this.0.header().transform($this.0.words(), $rows, $positions, $scratch, $exec.erased())
            }
        )
    };
    ($model:ident) => {
        skerry_core::model_methods!($model);

        impl<F: $crate::Float, S: AsRef<[u64]>> $model<F, S> {
            /// The number of columns that it takes.
            pub fn columns(&self) -> usize {
                self.shape().columns
            }

            /// The distance between rows.
            pub fn metric(&self) -> skerry_neighbors::Metric {
                self.0.header().index.metric()
            }

            /// The shape of the rows that it holds: the fitted ones, without copies.
            pub fn shape(&self) -> $crate::Shape {
                self.0.header().index.shape()
            }

            /// The positions of the fitted rows, without copies: each distinct row is here once, in the order of
            /// the first rows.
            pub fn embedding(&self) -> $crate::Rows<'_, F> {
                self.0.header().positions(self.0.words())
            }

            /// The words of scratch that [`transform_in`](Self::transform_in) needs for so many `rows` and
            /// `workers`.
            pub fn scratch_len(&self, rows: usize, workers: usize) -> usize {
                self.0.header().scratch_len::<F>(rows, workers)
            }

            skerry_core::allocating_forms! {
                /// The positions of new rows, row after row. The map stands still, so each is independent of the
                /// others. A fitted row gets its fitted position, and one that has nothing in common with any
                /// fitted row lies just outside the map.
                pub fn transform, transform_with(&self, rows) -> [F; self.0.header().dimensions]
                    = transform_in(scratch_len, scratch_len);
            }

            /// As [`transform`](Self::transform), without allocating.
            ///
            /// # Errors
            /// If the rows have another number of columns than the model, or a value that is not finite or is too
            /// large; if the metric cannot measure one, as cosine cannot a row of zeros; or if a buffer has the
            /// wrong length.
            #[inline(always)]
            pub fn transform_in<'a>(
                &self,
                rows: impl skerry_core::IntoFeatures<'a, F>,
                positions: &mut [F],
                scratch: &mut [u64],
                exec: $crate::Exec<'_>,
            ) -> $crate::Result<()> {
                let model = self.borrowed();
                match rows.into() {
                    $crate::Features::Dense(rows) => $crate::map_model_methods!(@place $model, Rows, model, rows, positions, scratch, exec),
                    $crate::Features::Sparse(rows) => $crate::map_model_methods!(@place $model, SparseRows, model, rows, positions, scratch, exec),
                }
            }
        }
    };
}
