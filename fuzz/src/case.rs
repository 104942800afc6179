//! Inputs of every kind.

use skerry::{
    Distances, Exec, Float, Graph, Input, Neighbors, Rows, Source, Stream,
    neighbors::{
        __private::{Keys, points},
        Metric,
    },
    testkit::{
        check,
        data::{Pattern, SparseTable, Table},
    },
};
use skerry_kernels::dispatch;

use crate::draw::Draw;

/// A hard pattern at any scale and offset, with some cells, rows or columns changed at will.
pub fn table<F: Float>(draw: &mut Draw, rows: usize, columns: usize) -> Table<F> {
    use Pattern::*;
    let pattern = draw.pick(&[Blobs, Uniform, Ties, Duplicates, Line, Geometric, LowRank(0), LowRank(2)]);
    let mut values = pattern.table(rows, columns, draw.seed()).values().to_vec();
    for _ in 0..draw.below(6) {
        let (row, column, reach, operand) =
            (draw.below(rows), draw.below(columns), draw.below(5), draw.float());
        let change =
            draw.pick::<fn(f64, f64) -> f64>(&[|a, b| a * b, |a, b| a + b, |_, b| b, |a, b| (a * b).abs()]);
        for (at, value) in values.iter_mut().enumerate() {
            let (in_row, in_column) = (at / columns == row, at % columns == column);
            if [true, in_row, in_column, in_row && in_column, at / columns < row][reach] {
                *value = change(*value, operand);
            }
        }
    }
    Table::from_fn(rows, columns, |row, column| values[row * columns + column])
}

/// Mostly a small table. Some have up to so many `rows`, or are wide, since other methods take over there.
pub fn any_table<F: Float>(draw: &mut Draw, rows: usize) -> Table<F> {
    // From 0 to 39, turned so that the plainest choice is 12 rows rather than none.
    let rows = if draw.one_in(16) { draw.below(rows) } else { (12 + draw.below(40)) % 40 };
    let columns = if draw.one_in(4) {
        1 + draw.below(if rows < 40 { 140 } else { 24 })
    } else {
        draw.pick(&[2, 1, 3, 4])
    };
    table(draw, rows, columns)
}

/// Whether the rows are few, and no two differ by so little that the square underflows.
pub fn is_resolved<F: Float>(rows: Rows<'_, F>) -> bool {
    let is_apart = |a, b| a == b || check::distance(a, b) >= F::SMALLEST_SPREAD.as_f64();
    rows.len() < 50 && rows.iter().all(|a| rows.iter().all(|b| is_apart(a, b)))
}

/// So many values, none of which is negative.
pub fn weights<F: Float>(draw: &mut Draw, count: usize) -> Table<F> {
    table::<F>(draw, count, 1).map(|_, _, weight| weight.abs())
}

/// A label for each of so many `rows`, with some noise and perhaps an absurd one.
pub fn labels(draw: &mut Draw, rows: usize) -> Vec<i32> {
    let (clusters, noise, mut stream) = (1 + draw.below(rows + 2), draw.below(2), Stream::new(draw.seed()));
    let rows = rows + usize::from(draw.one_in(64));
    let mut labels: Vec<i32> =
        (0..rows).map(|_| stream.below(clusters + noise) as i32 - noise as i32).collect();
    if rows > 0 && draw.one_in(16) {
        labels[draw.below(rows)] = draw.pick(&[i32::MIN, -2, 300, i32::MAX]);
    }
    labels
}

#[derive(Debug)]
enum Form<F> {
    Rows,
    /// Rows that leave out the table's last column.
    Strided,
    Sparse(SparseTable<F>),
    Condensed(Vec<F>),
    Square(Vec<F>),
    Measured,
    Neighbors(Vec<u32>, Vec<F>, usize),
    Graph(Vec<u32>, Vec<u32>, Vec<F>),
}

/// Samples in any form, perhaps with weights and a start.
#[derive(Debug)]
pub struct Case<F> {
    pub table: Table<F>,
    form: Form<F>,
    weights: Option<Table<F>>,
    start: Option<Table<F>>,
}

pub fn euclidean<F: Float>(a: &[F], b: &[F]) -> F {
    F::of(check::distance(a, b))
}

impl<F: Float> Case<F> {
    pub fn new(draw: &mut Draw, most_rows: usize) -> Self {
        let table = any_table::<F>(draw, most_rows);
        let (rows, len) = (table.rows(), table.rows().len());
        let between = |a: usize, b: usize| euclidean(rows.row(a), rows.row(b));
        let form = match draw.below(12) {
            5 => Form::Sparse(SparseTable::with_zeros(&table, |row, _| row % 3 == 0)),
            6 if rows.columns() > 1 => Form::Strided,
            7 => {
                Form::Condensed(spoilt(draw, (0..len).flat_map(|a| (a + 1..len).map(move |b| between(a, b)))))
            }
            8 => Form::Square(spoilt(draw, (0..len * len).map(|at| between(at / len, at % len)))),
            9 => Form::Measured,
            10 => {
                let k = (1 + draw.below(20)).min(len.saturating_sub(1));
                let (indices, distances) = lists(draw, rows, k);
                Form::Neighbors(indices, distances, k)
            }
            11 => {
                let (offsets, targets, weights) = graph(draw, len);
                Form::Graph(offsets, targets, weights)
            }
            _ => Form::Rows,
        };
        let weights = draw.one_in(6).then(|| weights(draw, len));
        Self { table, form, weights, start: None }
    }

    /// The columns of the input, if that is rows.
    pub fn columns(&self) -> usize {
        self.table.rows().columns() - usize::from(matches!(self.form, Form::Strided))
    }

    /// At times adds a start of this shape.
    pub fn perhaps_start(&mut self, draw: &mut Draw, rows: usize, columns: usize) {
        if draw.one_in(4) && (1..1 << 14).contains(&rows.saturating_mul(columns)) {
            let rows = rows + usize::from(draw.one_in(32));
            self.start = Some(table(draw, rows, columns));
        }
    }

    /// The input, unless its constructor refuses it.
    pub fn input(&self) -> Option<Input<'_, F>> {
        let rows = self.table.rows();
        let mut input: Input<F> = match &self.form {
            Form::Rows => rows.into(),
            Form::Sparse(sparse) => sparse.rows().into(),
            Form::Strided => rows.slice_columns(0..self.columns()).into(),
            Form::Condensed(values) => Distances::condensed(values).ok()?.into(),
            Form::Square(values) => Distances::square(Rows::new(values, rows.len()).ok()?).ok()?.into(),
            Form::Measured => Distances::measured(rows, &euclidean).into(),
            Form::Neighbors(indices, distances, k) => Neighbors::new(indices, distances, *k).ok()?.into(),
            Form::Graph(offsets, targets, weights) => Graph::new(offsets, targets, weights).ok()?.into(),
        };
        (input.weights, input.start) =
            (self.weights.as_ref().map(Table::values), self.start.as_ref().map(Table::rows));
        Some(input)
    }
}

/// The `values`, of which a few may be changed at will.
fn spoilt<F: Float>(draw: &mut Draw, values: impl Iterator<Item = F>) -> Vec<F> {
    let mut values: Vec<F> = values.collect();
    for _ in 0..draw.below(4).min(values.len()) {
        let at = draw.below(values.len());
        values[at] = F::of(draw.float());
    }
    values
}

/// Lists of `k` other rows, in ascending order: the nearest, or just the next.
pub fn lists<F: Float>(draw: &mut Draw, rows: Rows<'_, F>, k: usize) -> (Vec<u32>, Vec<F>) {
    let candidates = if draw.flag() { k } else { rows.len().saturating_sub(1).min(k + 100) };
    let list = |row: usize| {
        let others = (1..=candidates).map(|step| (row + step) % rows.len());
        let mut list: Vec<_> =
            others.map(|other| (other as u32, euclidean(rows.row(row), rows.row(other)))).collect();
        list.sort_by(|a, b| a.1.total_cmp(&b.1));
        list.into_iter().take(k)
    };
    let (mut indices, distances): (Vec<u32>, Vec<F>) = (0..rows.len()).flat_map(list).unzip();
    if !indices.is_empty() && draw.one_in(16) {
        let at = draw.below(indices.len());
        indices[at] = draw.count(rows.len()) as u32;
    }
    let distances = if draw.one_in(4) { spoilt(draw, distances.into_iter()) } else { distances };
    (indices, distances)
}

/// The offsets, targets and weights of a graph with loops and repeats, which is mostly symmetric.
pub fn graph<F: Float>(draw: &mut Draw, rows: usize) -> (Vec<u32>, Vec<u32>, Vec<F>) {
    let (count, reach, is_directed) = (rows * draw.below(9) / 2, 1 + draw.below(rows), draw.one_in(8));
    let (mut edges, mut stream) = (vec![vec![]; rows], Stream::new(draw.seed()));
    for (edge, &weight) in weights::<F>(draw, count).values().iter().enumerate() {
        let (a, b) = (edge % rows, (edge + 1 + stream.below(reach)) % rows);
        edges[a].push((b as u32, weight));
        edges[b].extend((!is_directed).then_some((a as u32, weight)));
    }
    let mut offsets = vec![0];
    edges.iter().for_each(|own| offsets.push(offsets[offsets.len() - 1] + own.len() as u32));
    let (targets, weights) = edges.into_iter().flatten().unzip();
    (offsets, targets, weights)
}

/// The distance that every search must find between each two samples of an input that a fit has accepted.
pub fn distances<F: Float>(
    input: Input<'_, F>,
    metric: Metric,
    exec: Exec<'_>,
) -> Option<impl Fn(usize, usize) -> F + use<F>> {
    let len = input.shape().rows;
    let mut matrix = vec![F::ZERO; len * len];
    match input.source {
        Source::Rows(rows) => {
            let mut copy = vec![F::ZERO; points::copy_len(metric, len, rows.columns())];
            points::place(metric, rows, &mut copy, exec);
            let points = points::view(metric, rows, &copy);
            dispatch!(exec, simd => for (a, first) in points.iter().enumerate() {
                for (b, second) in points.iter().enumerate().take(a) {
                    matrix[a * len + b] = metric.distance(metric.norm().key(simd, first, second));
                }
            });
        }
        Source::Distances(given) => {
            (0..len).for_each(|a| (0..a).for_each(|b| matrix[a * len + b] = given.between(b, a)));
        }
        _ => return None,
    }
    Some(move |a: usize, b: usize| matrix[a.max(b) * len + a.min(b)])
}
