//! An invented shop's customers.

use skerry_core::{Float, Stream};

use super::Table;

/// The names of the columns of [`customers`].
pub const CUSTOMER_COLUMNS: [&str; 7] =
    ["age", "income", "orders_a_year", "basket", "days_since_order", "online_share", "discount_share"];

/// The names of the groups of [`customers`].
pub const CUSTOMER_KINDS: [&str; 5] = ["families", "students", "bargain hunters", "lapsed", "big spenders"];

/// How many in a hundred customers are of each kind.
const SHARES: [usize; 5] = [32, 22, 20, 16, 10];

/// For each kind, the median of each column.
const MEDIANS: [[f64; 7]; 5] = [
    [41.0, 62_000.0, 38.0, 85.0, 8.0, 0.35, 0.2],
    [23.0, 17_000.0, 16.0, 22.0, 18.0, 0.88, 0.35],
    [58.0, 34_000.0, 22.0, 38.0, 14.0, 0.15, 0.75],
    [46.0, 45_000.0, 3.0, 48.0, 190.0, 0.45, 0.3],
    [47.0, 135_000.0, 14.0, 210.0, 24.0, 0.7, 0.06],
];

/// For each column: the deviation of its logarithm (of its log-odds, for a share), how strongly it follows the
/// customer's means, and how many of its smallest units make 1.
const COLUMNS: [(f64, f64, f64); 7] = [
    (0.13, 0.05, 1.0),
    (0.14, 0.18, 0.01),
    (0.24, 0.06, 1.0),
    (0.18, 0.14, 100.0),
    (0.35, -0.05, 1.0),
    (0.5, 0.0, 100.0),
    (0.45, -0.15, 100.0),
];

/// Customers of five kinds, as awkward as real ones: the kinds differ in size, and the
/// columns are skewed, correlated, rounded, and on scales from hundredths to hundreds of thousands.
///
/// ```
/// use skerry_testkit::data::{CUSTOMER_COLUMNS, CUSTOMER_KINDS, customers};
///
/// let table = customers::<f32>(500, 0);
/// assert_eq!(table.rows().columns(), CUSTOMER_COLUMNS.len());
/// assert!(table.rows().iter().all(|row| row[0] >= 18.0 && (0.0..=1.0).contains(&row[6])));
/// assert!(skerry_testkit::check::labels(table.groups(), CUSTOMER_KINDS.len()).is_ok());
/// ```
pub fn customers<F: Float>(rows: usize, seed: u64) -> Table<F> {
    let of_row = |row: usize| Stream::new(seed).keyed(row as u64);
    let kind_of = |stream: &mut Stream| {
        let ticket = stream.below(100);
        (1..SHARES.len()).filter(|&kinds| SHARES[..kinds].iter().sum::<usize>() <= ticket).count()
    };
    Table::from_fn(rows, COLUMNS.len(), |row, column| {
        let mut stream = of_row(row);
        let (median, means) = (MEDIANS[kind_of(&mut stream)][column], stream.normal::<f64>());
        let (deviation, slope, units) = COLUMNS[column];
        let factor = Float::exp(deviation * stream.keyed(column as u64).normal::<f64>() + slope * means);
        let value = match column {
            0 => (median * factor).max(18.0),
            _ if median < 1.0 => median * factor / (1.0 - median + median * factor),
            _ => median * factor,
        };
        (value * units + 0.5) as u64 as f64 / units
    })
    .grouped(|row| kind_of(&mut of_row(row)) as i32)
}
