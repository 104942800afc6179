//! Inputs other than plain rows: weights, sparse rows, distances, neighbours and graphs.

use std::collections::BTreeMap;

use skerry::neighbors::Knn;
use skerry_core::{Algorithm, Distances, Error, Exec, Float, Graph, Input, Neighbors, Result, SparseRows};
use skerry_testkit::{
    check,
    data::{Table, blobs},
};

use super::{Outcome, Subject, fit};

/// A way to give an algorithm its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its input")]
pub enum Form {
    Rows,
    WeightedRows,
    Sparse,
    WeightedSparse,
    Distances,
    WeightedDistances,
    Neighbors,
    WeightedNeighbors,
    Graph,
    WeightedGraph,
}

/// Sparse rows have so many columns for each of the table's.
const SPREAD: usize = 7;

/// A table in one form.
#[derive(Clone, Debug)]
pub(super) struct Case<F> {
    form: Form,
    table: Table<F>,
    weights: Option<Vec<F>>,
    offsets: Vec<u32>,
    indices: Vec<u32>,
    /// The stored values, the distances, or the weights of the edges.
    values: Vec<F>,
}

impl<F: Float> Case<F> {
    pub fn new(table: Table<F>, form: Form) -> Self {
        let (rows, count) = (table.rows(), table.rows().len());
        let (mut offsets, mut indices, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let lists = || Knn::new(20.min(count - 1)).fit(rows).unwrap();
        match form {
            Form::Rows | Form::WeightedRows => {}
            Form::Sparse | Form::WeightedSparse => {
                // Negative values become zeros, and columns spread out.
                offsets.push(0);
                for row in rows.iter() {
                    let stored = (0..).step_by(SPREAD).zip(row).filter(|(_, value)| **value > F::ZERO);
                    stored.for_each(|(column, &value)| {
                        indices.push(column);
                        values.push(value);
                    });
                    offsets.push(values.len() as u32);
                }
            }
            Form::Distances | Form::WeightedDistances => {
                let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
                values.extend(pairs.map(|(a, b)| F::of(check::distance(rows.row(a), rows.row(b)))));
            }
            Form::Neighbors | Form::WeightedNeighbors => {
                let lists = lists();
                (indices, values) = (lists.indices().to_vec(), lists.distances().to_vec());
            }
            Form::Graph | Form::WeightedGraph => {
                let (lists, mut edges) = (lists(), BTreeMap::new());
                for (at, (&to, &distance)) in lists.indices().iter().zip(lists.distances()).enumerate() {
                    let (from, weight) = ((at / lists.neighbors().k()) as u32, F::ONE / (F::ONE + distance));
                    edges.extend([([from, to], weight), ([to, from], weight)]);
                }
                offsets.extend((0..=count as u32).map(|row| edges.range(..[row, 0]).count() as u32));
                (indices, values) = edges.into_iter().map(|([_, to], weight)| (to, weight)).unzip();
            }
        }
        let is_weighted =
            !matches!(form, Form::Rows | Form::Sparse | Form::Distances | Form::Neighbors | Form::Graph);
        let weights =
            is_weighted.then(|| (0..count).map(|row| F::of(0.5 + 0.3 * (row % 7) as f64)).collect());
        Self { form, table, weights, offsets, indices, values }
    }

    /// Made by the constructors that check nothing, so that the algorithm has to.
    pub fn input(&self) -> Input<'_, F> {
        let Self { table, offsets, indices, values, .. } = self;
        let input: Input<'_, F> = match self.form {
            Form::Rows | Form::WeightedRows => table.into(),
            Form::Sparse | Form::WeightedSparse => {
                SparseRows::packed(offsets, indices, values, SPREAD * table.rows().columns()).into()
            }
            Form::Distances | Form::WeightedDistances => Distances::condensed(values).unwrap().into(),
            Form::Neighbors | Form::WeightedNeighbors => {
                Neighbors::packed(indices, values, indices.len() / table.rows().len()).into()
            }
            Form::Graph | Form::WeightedGraph => Graph::packed(offsets, indices, values).into(),
        };
        self.weights.as_ref().map_or(input, |weights| input.weighted(weights))
    }

    /// The outcome, which must be finite, of a copy with a `change`.
    #[track_caller]
    fn fit<T: Subject<F>>(&self, change: impl FnOnce(&mut Self)) -> Result<Outcome> {
        let mut changed = self.clone();
        change(&mut changed);
        if let Form::Sparse | Form::WeightedSparse = self.form {
            // Their pattern is checked once, when they are made.
            let Self { offsets, indices, values, table, .. } = &changed;
            SparseRows::new(offsets, indices, values, SPREAD * table.rows().columns())?;
        }
        let outcome = fit::<F, T>(changed.input(), Exec::serial())?;
        assert!(outcome.floats().all(f64::is_finite), "not finite on {:?}", self.form);
        Ok(outcome)
    }
}

/// Blobs in each form but plain rows that the subject takes. They are too many for the methods for few rows.
pub(super) fn cases<F: Float, T: Subject<F>>() -> impl Iterator<Item = Case<F>> {
    T::FORMS.iter().map(|&form| Case::new(blobs(300, 3, 3, 1), form))
}

/// The subject takes the forms that it lists, and says that it does not support the others.
pub fn only_listed_forms_are_taken<F: Float, T: Subject<F>>() {
    use Form::*;
    let is_taken = |&form: &Form| {
        !matches!(
            T::OPTIONS.begin(&Case::<F>::new(blobs(40, 3, 3, 1), form).input()),
            Err(Error::Unsupported(_))
        )
    };
    let all = [
        WeightedRows,
        Sparse,
        WeightedSparse,
        Distances,
        WeightedDistances,
        Neighbors,
        WeightedNeighbors,
        Graph,
        WeightedGraph,
    ];
    assert_eq!(Vec::from_iter(all.into_iter().filter(is_taken)), T::FORMS);
}

/// One bad weight, distance, index or offset is an error.
pub fn bad_parts_are_refused<F: Float, T: Subject<F>>() {
    for case in cases::<F, T>() {
        let is_refused = |change: &dyn Fn(&mut Case<F>)| case.fit::<T>(change).is_err();
        let is_sparse = matches!(case.form, Form::Sparse | Form::WeightedSparse);
        assert!(!is_sparse || is_refused(&|case| case.indices.reverse()), "unsorted indices");
        assert!(!is_sparse || is_refused(&|case| case.indices.fill(0)), "repeated indices");
        for bad in [F::nan(), F::INFINITY, -F::ONE] {
            if case.weights.is_some() {
                let error = case.fit::<T>(|case| case.weights.as_mut().unwrap()[7] = bad).err();
                assert!(
                    matches!(error, Some(Error::InvalidRow { row: 7, .. })),
                    "{:?}: {error:?}",
                    case.form
                );
            }
            let may_pass = case.values.is_empty() || is_sparse && bad == -F::ONE;
            assert!(may_pass || is_refused(&|case| case.values[7] = bad), "{:?}", case.form);
        }
        assert!(case.weights.is_none() || is_refused(&|case| case.weights.as_mut().unwrap().truncate(9)));
        assert!(case.weights.is_none() || is_refused(&|case| case.weights.as_mut().unwrap().fill(F::ZERO)));
        assert!(case.indices.is_empty() || is_refused(&|case| case.indices[7] = 300), "{:?}", case.form);
        assert!(case.indices.is_empty() || is_refused(&|case| case.values.truncate(9)), "{:?}", case.form);
        assert!(case.offsets.is_empty() || is_refused(&|case| case.offsets[7] = u32::MAX));
    }
}

/// A few samples give a finite result or an error about the size, and equal ones a finite result.
pub fn tiny_and_equal_samples_are_handled<F: Float, T: Subject<F>>() {
    for &form in T::FORMS {
        for rows in [2, 3, 4, 5, 9, 17, 33] {
            match Case::<F>::new(blobs(rows, 2, 2, 0), form).fit::<T>(|_| ()) {
                Ok(_) | Err(Error::TooFewRows { .. } | Error::OutOfRange { .. } | Error::Mismatch { .. }) => {
                }
                Err(other) => panic!("{rows} samples as {form:?}: {other}"),
            }
        }
        for distinct in [1, 12] {
            let copies = Table::<F>::from_fn(60, 2, |row, _| (row % distinct) as f64);
            let _ = Case::new(copies, form).fit::<T>(|_| ()).unwrap();
        }
    }
}

/// Weights, distances and edges near either limit give a finite result.
pub fn extreme_parts_are_handled<F: Float, T: Subject<F>>() {
    for case in cases::<F, T>() {
        for scale in [F::LARGEST_INPUT / F::of(64.0), F::SMALLEST_SPREAD * F::of(64.0)] {
            let scaled = |values: &mut [F]| values.iter_mut().for_each(|value| *value *= scale);
            if !case.values.is_empty() {
                let _ = case.fit::<T>(|case| scaled(&mut case.values)).unwrap();
            }
            if case.weights.is_some() {
                let _ = case.fit::<T>(|case| scaled(case.weights.as_mut().unwrap())).unwrap();
            }
        }
    }
}
