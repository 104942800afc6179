//! Named columns of results, of any type that the library returns.

use std::borrow::Cow;

use bytemuck::Pod;
use skerry::{Float, Rows};

/// The label of a row that a method did not see. Like NaN, it is an empty cell in text.
pub const NO_LABEL: i32 = i32::MIN;

/// A type that results come in.
pub trait Element: Pod {
    /// NumPy's letter for the kind of number.
    const KIND: char;
    /// What a `.npy` result holds in a row that was left out.
    const ABSENT: Self;
    /// Appends the shortest text that reads back as this value.
    fn print(self, text: &mut Vec<u8>);
}

macro_rules! elements {
    ($($element:ty: $kind:literal, $absent:expr, $is_blank:expr, $printer:ty;)*) => {$(
        impl Element for $element {
            const KIND: char = $kind;
            const ABSENT: Self = $absent;
            fn print(self, text: &mut Vec<u8>) {
                if !$is_blank(self) {
                    text.extend_from_slice(<$printer>::new().format(self).as_bytes());
                }
            }
        }
    )*};
}

elements! {
    f32: 'f', f32::NAN, f32::is_nan, ryu::Buffer;
    f64: 'f', f64::NAN, f64::is_nan, ryu::Buffer;
    i32: 'i', -1, |label| label == NO_LABEL, itoa::Buffer;
    u32: 'u', u32::MAX, |_| false, itoa::Buffer;
}

/// One or more named columns of results, row after row.
#[derive(Debug)]
pub struct Block<'a> {
    pub(super) names: Vec<String>,
    pub(super) bytes: Cow<'a, [u8]>,
    /// Whether NumPy is to see one dimension.
    pub(super) flat: bool,
    pub(super) kind: char,
    /// The bytes of [`Element::ABSENT`], and so the size of a value.
    pub(super) absent: Vec<u8>,
    pub(super) print: fn(&[u8], &mut Vec<u8>),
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

    /// `rows`, such as a map's coordinates, under the names `{prefix}1`, `{prefix}2` and so on.
    pub fn rows<F: Float + Element>(prefix: &str, rows: Rows<'a, F>) -> Self {
        let gather = || rows.iter().flat_map(bytemuck::cast_slice::<F, u8>).copied().collect();
        let bytes = rows.as_slice().map_or_else(gather, |values| bytemuck::cast_slice(values).into());
        Self { bytes, ..Self::numbered::<F>(prefix, rows.columns(), &[]) }
    }

    /// For each row, a value under each of the `names`, of which there is at least one.
    pub fn named<T: Element>(names: impl IntoIterator<Item = impl Into<String>>, values: &'a [T]) -> Self {
        Self {
            names: names.into_iter().map(Into::into).collect(),
            bytes: bytemuck::cast_slice(values).into(),
            flat: false,
            kind: T::KIND,
            absent: bytemuck::bytes_of(&T::ABSENT).into(),
            print: |value, text| bytemuck::pod_read_unaligned::<T>(value).print(text),
        }
    }

    pub(super) fn row_size(&self) -> usize {
        self.names.len() * self.absent.len()
    }

    pub(super) fn row_count(&self) -> usize {
        self.bytes.len() / self.row_size()
    }

    pub(super) fn row(&self, row: usize) -> &[u8] {
        &self.bytes[row * self.row_size()..][..self.row_size()]
    }
}
