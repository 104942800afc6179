//! Inputs on which well-known t-SNE and UMAP libraries have drawn wrong maps. A map joins with
//! [`map_pitfalls!`](crate::map_pitfalls!).

use skerry::neighbors::{Knn, Metric};
use skerry_core::{Distances, Float, Input, Rows, Stream};
use skerry_testkit::{
    check::{self, squared_distance},
    data::{Table, blobs},
};

/// A kind of map under test, in two dimensions and with default options.
pub trait Mapper<F: Float> {
    /// The map of `input`, and the positions that its model gives to each of the `batches`.
    fn map_under(metric: Metric, input: Input<'_, F>, batches: &[Rows<'_, F>]) -> (Vec<F>, Vec<Vec<F>>);

    /// The same for Euclidean rows.
    fn map(rows: Rows<'_, F>, batches: &[Rows<'_, F>]) -> (Vec<F>, Vec<Vec<F>>) {
        Self::map_under(Metric::Euclidean, rows.into(), batches)
    }
}

#[track_caller]
fn map_of<F: Float, T: Mapper<F>>(table: &Table<F>) -> Table<F> {
    let positions = T::map(table.rows(), &[]).0;
    let map = Table::from_fn(table.rows().len(), 2, |row, axis| positions[2 * row + axis].as_f64());
    check::map(table.rows(), map.rows()).unwrap();
    map
}

/// The other row that is nearest on the map.
fn nearest<F: Float>(map: Rows<'_, F>, position: &[F], skip: usize) -> usize {
    let gap = |row: &usize| squared_distance(map.row(*row), position);
    (0..map.len()).filter(|&row| row != skip).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap()
}

fn noise<F: Float>(rows: usize, columns: usize, center: f64, deviation: f64) -> Table<F> {
    let mut stream = Stream::new(1);
    Table::from_fn(rows, columns, |_, _| center + deviation * stream.normal::<f64>())
}

/// Noise gives a round cloud: not a point, and not a line in any direction.
pub fn noise_spreads_on_both_axes<F: Float, T: Mapper<F>>() {
    let map = map_of::<F, T>(&noise(200, 30, 0.0, 1.0));
    for turn in 0..8 {
        let (sin, cos) = (f64::from(turn) * std::f64::consts::PI / 8.0).sin_cos();
        let mut along: Vec<f64> =
            map.rows().iter().map(|at| cos * at[0].as_f64() + sin * at[1].as_f64()).collect();
        along.sort_by(f64::total_cmp);
        assert!(along[150] - along[50] > 0.7, "the middle half spans {}", along[150] - along[50]);
    }
}

/// Thousands of equal rows cost no more than others, and leave the rest of the map in order. They are drawn as one
/// row, which may lie beside any other.
pub fn coincident_rows_are_handled<F: Float, T: Mapper<F>>() {
    let others = blobs::<F>(150, 6, 3, 2);
    let table = Table::<F>::from_fn(3150, 6, |row, column| match row {
        ..150 => others.rows().row(row)[column].as_f64(),
        _ => 30.0,
    });
    let map = map_of::<F, T>(&table);
    for row in 0..150 {
        let neighbor = nearest(map.rows().slice(0..150), map.rows().row(row), row);
        assert!(neighbor % 3 == row % 3, "row {row} is next to {neighbor}");
    }
}

/// A hundred copies of one row, scattered among the others, land on one spot.
pub fn copies_land_together<F: Float, T: Mapper<F>>() {
    let others = blobs::<F>(400, 6, 3, 2);
    let table = others.map::<F>(|row, column, value| match row % 4 {
        0 => others.rows().row(0)[column].as_f64(),
        _ => value,
    });
    let map = map_of::<F, T>(&table);
    assert!(map.rows().iter().step_by(4).all(|position| position == map.rows().row(0)));
    assert!(map.rows().iter().skip(1).step_by(4).all(|position| position != map.rows().row(0)));
}

/// A table with copies gets exactly the map and the model of its distinct rows, whatever makes them copies.
pub fn copies_change_no_bit<F: Float, T: Mapper<F>>() {
    let distinct = noise::<F>(60, 40, 0.0, 1.0).map::<F>(|_, _, value| value.max(0.0));
    let (new, start) = (noise::<F>(5, 40, 1.0, 1.0), noise::<F>(150, 2, 0.0, 1.0));
    // Each even row below 120 is the first of its kind. The others repeat row 0, or the row before.
    let number = |row: usize| if row < 120 && row % 4 != 1 { row / 2 } else { 0 };
    let is_first = |row: usize| row < 120 && row.is_multiple_of(2);
    let with_copies = |factor: f64| {
        Table::<F>::from_fn(150, 40, |row, column| match distinct.rows().row(number(row))[column].as_f64() {
            value if is_first(row) => value,
            0.0 => -0.0,
            value => value * factor,
        })
    };
    let agree = |metric, whole: Input<'_, F>, alone: Input<'_, F>, batches: &[Rows<'_, F>]| {
        let [whole, alone] = [whole, alone].map(|input| T::map_under(metric, input, batches));
        let spread: Vec<F> = (0..300).map(|at| alone.0[2 * number(at / 2) + at % 2]).collect();
        assert!(whole.0 == spread && whole.1 == alone.1, "{metric:?}");
    };
    for (metric, factor) in
        [(Metric::Euclidean, 1.0), (Metric::Cosine, 4.0), (Metric::Correlation, 0.5), (Metric::Jaccard, -3.0)]
    {
        let table = with_copies(factor);
        agree(metric, (&table).into(), (&distinct).into(), &[new.rows(), table.rows()]);
    }

    let (table, metric) = (with_copies(1.0), Metric::Euclidean);
    let firsts = Table::<F>::from_fn(60, 2, |row, axis| start.rows().row(2 * row)[axis].as_f64());
    agree(metric, Input::from(&table).starting_at(&start), Input::from(&distinct).starting_at(&firsts), &[]);
    let measure = |a: &[F], b: &[F]| F::of(squared_distance(a, b).sqrt());
    let [whole, alone] = [&table, &distinct].map(|table| Distances::measured(table.rows(), &measure));
    let stored = Table::<F>::from_fn(150, 150, |a, b| whole.between(a, b).as_f64());
    agree(metric, whole.into(), alone.into(), &[]);
    agree(metric, Distances::square(stored.rows()).unwrap().into(), alone.into(), &[]);
}

/// In given lists, copies count once. A row whose list holds only its copies still joins the rows that list it.
pub fn given_lists_lose_their_copies<F: Float, T: Mapper<F>>() {
    let others = blobs::<F>(150, 6, 3, 2);
    let table = Table::<F>::from_fn(450, 6, |row, column| {
        others.rows().row(if row < 150 { row } else { 0 })[column].as_f64()
    });
    let lists = Knn::new(30).fit(&table).unwrap();
    let map = T::map_under(Metric::Euclidean, lists.neighbors().into(), &[]).0;
    check::map(table.rows(), Rows::packed(&map, 2)).unwrap();
    for (row, position) in map[..300].chunks(2).enumerate() {
        assert_eq!(nearest(Rows::packed(&map[..300], 2), position, row) % 3, row % 3, "row {row}");
    }
}

/// Rows that share nothing with any other, fitted or new, lie just outside the islands, and leave them in order.
pub fn unrelated_rows_lie_outside<F: Float, T: Mapper<F>>() {
    let mut stream = Stream::new(3);
    // Every fourth row, and each new one, has a column to itself.
    let table = Table::<F>::from_fn(210, 150, |row, column| match row {
        200.. => f64::from(column == row - 60),
        _ if row % 4 == 3 => f64::from(column == 90 + row / 4),
        _ => f64::from(column / 30 == row % 4 && stream.below(3) == 0),
    });
    let (fitted, new) = (table.rows().slice(0..200), table.rows().slice(200..210));
    for metric in [Metric::Jaccard, Metric::Cosine, Metric::Correlation] {
        let (map, placed) = T::map_under(metric, fitted.into(), &[new, new.slice(4..5), fitted]);
        assert!(placed[1] == placed[0][8..10] && placed[2] == map);
        let (map, radius) = (Rows::packed(&map, 2), |at: &[F]| squared_distance(at, &[F::ZERO; 2]).sqrt());
        let linked = || (0..200).filter(|row| row % 4 != 3);
        let edge = linked().map(|row| radius(map.row(row))).fold(0.0, f64::max);
        for position in map.iter().skip(3).step_by(4).chain(placed[0].chunks(2)) {
            assert!(
                (1.05..1.6).contains(&(radius(position) / edge)),
                "{metric:?}: {position:?} beside {edge}"
            );
        }
        assert!(linked().all(|row| nearest(map, map.row(row), row) % 4 == row % 4), "{metric:?}");
    }
}

/// Rows that are all equal, or all unrelated, give a map and a model.
pub fn rows_without_any_link_are_mapped<F: Float, T: Mapper<F>>() {
    let (equal, new) = (Table::<F>::from_fn(20, 3, |_, _| 1.0), noise::<F>(4, 3, 9.0, 1.0));
    for (metric, table) in [(Metric::Euclidean, equal), (Metric::Hamming, noise(20, 3, 0.0, 1.0))] {
        let (map, placed) = T::map_under(metric, (&table).into(), &[table.rows(), new.rows()]);
        check::map(table.rows(), Rows::packed(&map, 2)).unwrap();
        assert!(placed[0] == map && placed[1].iter().all(|at| at.is_finite()));
        assert_eq!(map[..2] == map[2..4], metric == Metric::Euclidean);
    }
}

/// Among rows that differ by 1e-9, which may be less than the float can hold, rows that are close in the table
/// are no closer on the map than others.
pub fn row_order_does_not_show<F: Float, T: Mapper<F>>() {
    for center in [0.0, 0.01, 1.0] {
        let map = map_of::<F, T>(&noise(600, 10, center, 1e-9));
        let mean_gap = |lags: std::ops::Range<usize>| {
            let pairs = lags.flat_map(|lag| (0..600).map(move |row| (row, (row + lag) % 600)));
            pairs.map(|(a, b)| squared_distance(map.rows().row(a), map.rows().row(b)).sqrt()).sum::<f64>()
        };
        let (close, far) = (mean_gap(1..6), mean_gap(200..205));
        assert!(close >= 0.9 * far, "around {center}, gaps add up to {close} against {far}");
    }
}

/// A graph in eight pieces gives eight islands, none of them a point.
pub fn far_blobs_become_islands<F: Float, T: Mapper<F>>() {
    let near = blobs::<F>(480, 8, 1, 3);
    let map =
        map_of::<F, T>(&near.map(|row, column, value| value + if row % 8 == column { 1e4 } else { 0.0 }));
    for (row, position) in map.rows().iter().enumerate() {
        assert_eq!(nearest(map.rows(), position, row) % 8, row % 8, "row {row} is on another island");
        let mates = map.rows().iter().skip(row % 8).step_by(8);
        assert!(mates.map(|mate| squared_distance(mate, position)).any(|squared| squared > 0.04));
    }
}

/// New rows land among their own kind, with the same bits alone as in a batch, and fitted rows stay put.
pub fn transform_is_steady<F: Float, T: Mapper<F>>() {
    let table = blobs::<F>(400, 6, 4, 4);
    let (fitted, new) = (table.rows().slice(0..300), table.rows().slice(300..400));
    let (map, placed) = T::map(fitted, &[fitted, new, new.slice(40..42), table.rows()]);
    assert!(placed[0] == map, "fitted rows moved");
    assert_eq!(placed[2], placed[1][80..84]);
    assert!(placed[3] == [&map[..], &placed[1]].concat(), "the batch matters");
    for (row, position) in placed[1].chunks(2).enumerate() {
        assert_eq!(nearest(Rows::packed(&map, 2), position, usize::MAX) % 4, row % 4, "new row {row}");
    }
}

/// Makes a module of tests that put a kind of map through [`maps`](crate::maps), in both floats.
///
/// The options need a `keep_model`, and their fit an `embedding()` and a `model()`.
#[macro_export]
macro_rules! map_pitfalls {
    ($name:ident = $options:expr) => {
        mod $name {
            use skerry_core::{Float, Rows};

            use super::*;

            struct Tested;

            impl<F: Float> $crate::maps::Mapper<F> for Tested {
                fn map_under(
                    metric: skerry::neighbors::Metric,
                    input: skerry::Input<'_, F>,
                    batches: &[Rows<'_, F>],
                ) -> (Vec<F>, Vec<Vec<F>>) {
                    let fit = $options.metric(metric).keep_model(!batches.is_empty()).fit(input).unwrap();
                    let placed = batches.iter().map(|&rows| fit.model().unwrap().transform(rows).unwrap().into_vec());
                    (fit.embedding().iter().flatten().copied().collect(), placed.collect())
                }
            }

            $crate::map_pitfalls!(@tests noise_spreads_on_both_axes, coincident_rows_are_handled,
                copies_land_together, row_order_does_not_show, far_blobs_become_islands, transform_is_steady,
                copies_change_no_bit, given_lists_lose_their_copies, unrelated_rows_lie_outside,
                rows_without_any_link_are_mapped);
        }
    };
    (@tests $($check:ident),+) => {$(
        #[test]
        fn $check() {
            $crate::maps::$check::<f32, Tested>();
            $crate::maps::$check::<f64, Tested>();
        }
    )+};
}
