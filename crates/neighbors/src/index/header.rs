//! The dimensions and the layout of an index.

use skerry_core::{
    Exec, Float, Shape, layout,
    model::{Fields, Header, ModelKind},
    scratch::{all_of, any_of},
};
use skerry_kernels::dispatch;

use super::sparse;
use crate::{
    Metric,
    cells::{Plan, Store, StoreRef},
    method::Method,
    tree::{self, Tree},
};

/// In place of a method, marks an index of sparse rows. The number of their values is then in the place of p.
const SPARSE_ROWS: u32 = 3;

layout! {
    pub(super) struct Payload / PayloadRef<F>(header: IndexHeader) {
        /// 1, which is never read: by a smaller number here, 0.1.0 shortens its searches. Then the share of its
        /// neighbours that a query may miss.
        leniency: [f32; 2],
        /// The points, unless they are in a tree.
        points: [F; header.copied_rows(), header.point_columns()],
        structure: [u64; match header.method {
            Method::Scan => 0,
            Method::Cells => Store::<F>::len(header.plan()),
            Method::Tree => tree::Store::<F>::len(header.tree_plan::<F>()),
        }],
    }
}

/// The dimensions of an [`IndexModel`](super::IndexModel), for a model that holds an index inside its own.
///
/// It saves as the first [`FIELDS`](Self::FIELDS) numbers of a header.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IndexHeader {
    pub(super) metric: Metric,
    pub(super) method: Method,
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// The values that it stores, if the rows are sparse. Its method is then a scan.
    pub(super) stored: Option<usize>,
}

impl IndexHeader {
    /// The numbers that it saves as.
    pub const FIELDS: usize = 6;

    /// The distance between rows.
    pub const fn metric(&self) -> Metric {
        self.metric
    }

    /// The shape of the indexed rows.
    pub const fn shape(&self) -> Shape {
        match self.stored {
            Some(values) => Shape::sparse(self.rows, self.columns, values),
            None => Shape::new(self.rows, self.columns),
        }
    }

    /// The words of the index.
    #[expect(clippy::len_without_is_empty, reason = "a size in words, as layouts have")]
    pub const fn len<F: Float>(&self) -> usize {
        if self.stored.is_some() {
            return sparse::Payload::<F>::len(self.shape());
        }
        let tree = Method::largest_narrow_tree::<F>(self.metric, self.rows, self.point_columns());
        any_of(&[Payload::<F>::len(*self), all_of(&[1, tree::Store::<F>::len(tree)])])
    }

    const fn copied_rows(&self) -> usize {
        if let Method::Tree = self.method { 0 } else { self.rows }
    }

    #[inline]
    pub(super) const fn tree_plan<F: Float>(&self) -> tree::Plan {
        tree::Plan::new::<F>(self.rows, self.point_columns())
    }

    /// The tree in the `words` of an index that has one.
    #[inline(always)]
    pub(super) fn tree<'a, F: Float>(&self, words: &'a [u64]) -> Tree<'a, F> {
        // It follows the leniency directly.
        Tree::new(self.tree_plan::<F>(), self.metric.norm(), &words[1..])
    }

    pub(super) const fn point_columns(&self) -> usize {
        self.metric.point_columns(self.columns)
    }

    pub(super) const fn plan(&self) -> Plan {
        Plan::new(self.rows, self.point_columns())
    }
}

impl<F: Float> Header<F> for IndexHeader {
    const KIND: ModelKind = ModelKind::NeighborIndex;

    fn to_fields(&self) -> impl AsRef<[u32]> {
        let [metric, p_low, p_high] = self.metric.to_fields();
        let (method, p_low) =
            self.stored.map_or((self.method as u32, p_low), |values| (SPARSE_ROWS, values as u32));
        [self.rows as u32, self.columns as u32, method, metric, p_low, p_high]
    }

    fn from_fields(&[rows, columns, method, metric, p_low, p_high, ..]: &Fields) -> Option<Self> {
        let (rows, columns) = (rows as usize, columns as usize);
        let stored = (method == SPARSE_ROWS).then_some(p_low as usize);
        let metric = Metric::from_fields([metric, if stored.is_some() { 0 } else { p_low }, p_high])?;
        let method = match stored {
            Some(_) => metric.check_sparse().ok().map(|()| Method::Scan),
            None => Method::from_field(method, metric, metric.point_columns(columns)),
        }?;
        let sized = (1..=Shape::MAX_ROWS).contains(&rows) && (1..=Shape::MAX_COLUMNS).contains(&columns);
        (sized && metric.check(columns).is_ok()).then_some(Self { metric, method, rows, columns, stored })
    }

    fn payload_len(&self) -> usize {
        self.len::<F>()
    }

    fn is_valid(&self, payload: &[u64]) -> bool {
        if self.stored.is_some() {
            return self.holds_valid_rows::<F>(payload);
        }
        let PayloadRef { leniency, points, structure } = PayloadRef::<F>::carve(payload, *self);
        leniency.iter().all(|share| (0.0..=1.0).contains(share))
            && dispatch!(Exec::serial(), _simd => F::all_within(points, F::LARGEST_INPUT))
            && match self.method {
                Method::Scan => true,
                Method::Tree => self.tree::<F>(payload).is_valid(),
                Method::Cells => StoreRef::<F>::carve(structure, self.plan()).is_valid(self.plan()),
            }
    }
}
