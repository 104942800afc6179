//! Named columns of results, of any type that the library returns.

use std::borrow::Cow;

use bytemuck::Pod;

use crate::cell::Cell;

/// The label of a row that a method did not see. Like NaN, it is an empty cell.
pub const NO_LABEL: i32 = i32::MIN;

/// A type that results come in.
pub trait Element: Pod {
    /// NumPy's letter for the kind of number.
    const KIND: char;
    /// What a `.npy` result holds in a row that was left out.
    const ABSENT: Self;
    /// The value as a cell.
    fn cell(self) -> Cell<'static>;
}

macro_rules! elements {
    ($($element:ty: $kind:literal, $absent:expr, $cell:expr;)*) => {$(
        impl Element for $element {
            const KIND: char = $kind;
            const ABSENT: Self = $absent;
            fn cell(self) -> Cell<'static> {
                $cell(self)
            }
        }
    )*};
}

elements! {
    f32: 'f', f32::NAN, Cell::from;
    f64: 'f', f64::NAN, Cell::from;
    i32: 'i', -1, |label: i32| if label == NO_LABEL { Cell::Empty } else { Cell::Whole(label.into()) };
    u32: 'u', u32::MAX, |index: u32| Cell::Whole(index.into());
}

/// One or more named columns of results, row after row.
#[derive(Debug)]
pub struct Block<'a> {
    /// The columns' names.
    pub names: Vec<String>,
    pub(super) bytes: Cow<'a, [u8]>,
    /// Whether NumPy is to see one dimension.
    pub(super) flat: bool,
    pub(super) kind: char,
    /// The bytes of [`Element::ABSENT`], and so the size of a value.
    pub(super) absent: Vec<u8>,
    pub(super) cell: fn(&[u8]) -> Cell<'static>,
}

impl<'a> Block<'a> {
    /// A value for each row, such as its cluster.
    pub fn column<T: Element>(name: &str, values: &'a [T]) -> Self {
        Self { flat: true, ..Self::named([name], values) }
    }

    /// `width` values for each row, under the names `{prefix}1`, `{prefix}2` and so on.
    pub fn numbered<T: Element>(prefix: &str, width: usize, values: &'a [T]) -> Self {
        Self::named((1..=width).map(|number| format!("{prefix}{number}")), values)
    }

    /// The same for `rows` that need not lie together.
    pub fn gathered<'r, T: Element>(prefix: &str, width: usize, rows: impl Iterator<Item = &'r [T]>) -> Self {
        let mut bytes = Vec::with_capacity(rows.size_hint().0 * width * size_of::<T>());
        rows.for_each(|row| bytes.extend_from_slice(bytemuck::cast_slice(row)));
        Self { bytes: bytes.into(), ..Self::numbered::<T>(prefix, width, &[]) }
    }

    /// For each row, a value under each of the `names`, of which there is at least one.
    pub fn named<T: Element>(names: impl IntoIterator<Item = impl Into<String>>, values: &'a [T]) -> Self {
        Self {
            names: names.into_iter().map(Into::into).collect(),
            bytes: bytemuck::cast_slice(values).into(),
            flat: false,
            kind: T::KIND,
            absent: bytemuck::bytes_of(&T::ABSENT).into(),
            cell: |value| bytemuck::pod_read_unaligned::<T>(value).cell(),
        }
    }

    fn row_size(&self) -> usize {
        self.names.len() * self.absent.len()
    }

    pub(super) fn row_count(&self) -> usize {
        self.bytes.len() / self.row_size()
    }

    pub(super) fn row(&self, row: usize) -> &[u8] {
        &self.bytes[row * self.row_size()..][..self.row_size()]
    }
}
