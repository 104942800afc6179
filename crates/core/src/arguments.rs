//! What `fit` and `predict` take. These traits stand for `Into`, whose errors cannot be worded.

use crate::{Features, Input, Rows};

/// What `fit` takes: anything that converts into an [`Input`].
///
/// That is whatever is [`IntoRows`], and [`SparseRows`](crate::SparseRows), [`Distances`](crate::Distances),
/// [`Neighbors`](crate::Neighbors) or a
/// [`Graph`](crate::Graph). Rows of unequal length cannot be passed by mistake:
///
/// ```compile_fail,E0277
/// fn fit<'a>(input: impl skerry_core::IntoInput<'a, f32>) {}
/// let rows = vec![vec![1.0f32, 2.0], vec![3.0, 4.0]];
/// fit(&rows);
/// ```
///
/// ```
/// fn fit<'a>(input: impl skerry_core::IntoInput<'a, f32>) {}
/// let rows = vec![vec![1.0f32, 2.0], vec![3.0, 4.0]];
/// fit(&skerry_core::OwnedRows::from_rows(&rows)?);
/// # Ok::<(), skerry_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "Skerry cannot fit `{Self}` as it is",
    label = "expected rows of `f32` or `f64`, distances, neighbours or a graph",
    note = "borrow arrays of rows, and what `transform` returns: `&rows`",
    note = "for a `Vec<Vec<_>>`: `&OwnedRows::from_rows(&rows)?`; for flat values: `Rows::new(&values, columns)?`",
    note = "for nalgebra: `&OwnedRows::from_nalgebra_rows(&matrix)?`; for ndarray: `&CowRows::from_ndarray(array.view())?`",
    note = "for items that are not numbers: `&CachedDistances::new(items.len(), distance)?`"
)]
pub trait IntoInput<'a, F: 'a>: Into<Input<'a, F>> {}

#[diagnostic::do_not_recommend]
impl<'a, F: 'a, T: Into<Input<'a, F>>> IntoInput<'a, F> for T {}

/// What `predict` and `transform` take: anything that converts into [`Rows`].
///
/// | You have | Pass | Copies |
/// | --- | --- | --- |
/// | An array, slice or `Vec` of `[F; D]`, or what `transform` returns | `&rows` | no |
/// | Flat values | `Rows::new(&values, columns)?`, or [`Rows::strided`] | no |
/// | `Vec<Vec<F>>`, or a slice of slices | `&OwnedRows::from_rows(&rows)?` | yes |
/// | A nalgebra matrix with a sample in each row | `&OwnedRows::from_nalgebra_rows(&matrix)?` | yes |
/// | One with a sample in each column | `Rows::from_nalgebra_columns(&matrix)?` | no |
/// | Any ndarray view | `&CowRows::from_ndarray(view)?` | unless in standard order |
/// | Some rows and columns of an ndarray array | `Rows::from_ndarray_slice(array.view(), s![..;2, 1..])?` | no |
///
/// ```compile_fail,E0277
/// fn predict<'a>(rows: impl skerry_core::IntoRows<'a, f32>) {}
/// predict(&[1.0f32, 2.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "Skerry cannot take `{Self}` as rows",
    label = "expected rows of the model's float",
    note = "borrow arrays of rows, and what `transform` returns: `&rows`; one row is `&[row]`",
    note = "for a `Vec<Vec<_>>`: `&OwnedRows::from_rows(&rows)?`; for flat values: `Rows::new(&values, columns)?`",
    note = "for nalgebra: `&OwnedRows::from_nalgebra_rows(&matrix)?`; for ndarray: `&CowRows::from_ndarray(array.view())?`"
)]
pub trait IntoRows<'a, F: 'a>: Into<Rows<'a, F>> {
    /// `into`, for macros that do not name the type.
    #[doc(hidden)]
    #[inline(always)]
    fn resolved(self) -> Rows<'a, F> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<'a, F: 'a, T: Into<Rows<'a, F>>> IntoRows<'a, F> for T {}

/// What a model takes if it can also take [`SparseRows`](crate::SparseRows): those, or whatever is [`IntoRows`].
#[diagnostic::on_unimplemented(
    message = "Skerry cannot take `{Self}` as rows",
    label = "expected rows of the model's float, dense or sparse",
    note = "borrow arrays of rows, and what `transform` returns: `&rows`; one row is `&[row]`",
    note = "for a `Vec<Vec<_>>`: `&OwnedRows::from_rows(&rows)?`; for flat values: `Rows::new(&values, columns)?`"
)]
pub trait IntoFeatures<'a, F: 'a>: Into<Features<'a, F>> {
    /// `into`, for macros that do not name the type.
    #[doc(hidden)]
    #[inline(always)]
    fn resolved(self) -> Features<'a, F> {
        self.into()
    }
}

#[diagnostic::do_not_recommend]
impl<'a, F: 'a, T: Into<Features<'a, F>>> IntoFeatures<'a, F> for T {}
