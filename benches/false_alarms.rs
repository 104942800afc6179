//! How often `Explore` finds groups in generated tables that have none. The arguments are how many tables, and a seed.

use std::f64::consts::{PI, TAU};

use skerry::{Stream, explore::Explore, testkit::data::Table};

const KINDS: [&str; 10] = [
    "uniform",
    "Gaussian",
    "lognormal",
    "exponential",
    "correlated",
    "Likert",
    "correlated Likert",
    "line",
    "arc",
    "curve",
];
const ROWS: [usize; 12] = [50, 50, 80, 100, 150, 200, 300, 500, 1000, 2000, 5000, 20_000];
const COLUMNS: [usize; 8] = [1, 2, 2, 3, 5, 10, 20, 50];

/// A table of this `kind`. Lines and curves are turned at random into as many columns, and most are blurred.
fn table(kind: &str, rows: usize, columns: usize, stream: &mut Stream) -> Table<f32> {
    let mixing = Vec::from_iter((0..columns * columns.max(3)).map(|_| stream.normal::<f64>()));
    let (blur, shape, turn) =
        ([0.0, 0.02, 0.05][stream.below(3)], stream.below(3), [0.5, 1.0, 2.0][stream.below(3)] * PI);
    let mut hidden = Vec::new();
    Table::from_fn(rows, columns, |_, column| {
        if column == 0 {
            let t: f64 = stream.unit();
            hidden = match (kind, shape) {
                ("line", _) => vec![t],
                ("arc", _) => vec![(turn * t).cos(), (turn * t).sin()],
                ("curve", 0) => vec![2.0 * t - 1.0, (2.0 * t - 1.0).powi(2)],
                ("curve", 1) => vec![(2.0 * TAU * t).cos(), (2.0 * TAU * t).sin(), 3.0 * t],
                ("curve", _) => vec![(1.0 + 3.0 * t) * (9.0 * t).cos(), (1.0 + 3.0 * t) * (9.0 * t).sin()],
                _ => (0..columns).map(|_| stream.normal()).collect(),
            };
        }
        let mixed = || hidden.iter().zip(&mixing[column * hidden.len()..]).map(|(a, b)| a * b).sum::<f64>();
        match kind {
            "uniform" => stream.unit(),
            "Gaussian" => hidden[column],
            "lognormal" => hidden[column].exp(),
            "exponential" => -(1.0 - stream.unit::<f64>()).ln(),
            "correlated" => mixed(),
            "Likert" => 1.0 + stream.below(5) as f64,
            "correlated Likert" => (3.0 + 0.7 * (hidden[0] + stream.normal::<f64>())).round().clamp(1.0, 5.0),
            _ if columns == hidden.len() => hidden[column] + blur * stream.normal::<f64>(),
            _ => mixed() + blur * stream.normal::<f64>(),
        }
    })
}

fn main() -> skerry::Result<()> {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse().ok());
    let (tables, mut stream) =
        (numbers.next().unwrap_or(300), Stream::new(numbers.next().unwrap_or(0) as u64));
    let mut alarms = 0;
    for kind in KINDS.into_iter().cycle().take(tables) {
        // One column of a bent curve has true humps where the curve turns.
        let least = if matches!(kind, "arc" | "curve") { 3 } else { 1 };
        let (rows, columns) =
            (ROWS[stream.below(ROWS.len())], COLUMNS[stream.below(COLUMNS.len())].max(least));
        let verdict = Explore::new().verdict(&table(kind, rows, columns, &mut stream))?;
        if let Some(best) = verdict.best() {
            let weakest =
                best.borders.iter().flatten().map(|border| border.evidence).fold(f64::INFINITY, f64::min);
            println!("{kind}, {rows} x {columns}: {} groups, with evidence {weakest:.1}", best.groups);
            alarms += 1;
        }
    }
    println!("{alarms} of {tables} tables are said to have groups.");
    Ok(())
}
