//! Numbers such as -200 that stand for a missing value.

use rayon::prelude::*;

use crate::number::MissingMarks;
use crate::statistics::{extent, levels};
use crate::table::Table;

/// Notes a number in the `used` columns that seems to be a mark. If `may_take` and that is evident, it becomes one.
pub fn notice(table: &mut Table, used: &[usize], may_take: bool) {
    let Some((mark, is_evident)) = suspected_mark(table, used) else { return };
    let suspicion = format!("{mark} looks like a mark for a missing value");
    if may_take && is_evident && !is_also_a_value(table, used, mark) {
        table.marks = MissingMarks::new(&[mark.to_string()]);
        table.notes.change(format!("{suspicion}, and was taken as one; --na NA keeps it as a number."));
    } else {
        table.notes.push(format!("{suspicion}, but was used as a number; if it is one, add --na {mark}."));
    }
}

/// A number that seems to mark missing values, such as -200 or 9999, and whether that is evident.
///
/// It is a whole number that recurs at one end of a column, well clear of the column's other values. It is evident if
/// it does so in several columns, or is all nines. Among prices that end in 9, all nines is one more.
fn suspected_mark(table: &Table, used: &[usize]) -> Option<(f64, bool)> {
    let all_nines =
        |mark: f64| mark.abs() >= 99.0 && format!("{}", mark.abs()).bytes().all(|digit| digit == b'9');
    let suspects_in = |&column: &usize| {
        let mut values = table.column(column).values().sample(4096);
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f64::total_cmp);
        let ends = [values.first().copied(), values.last().copied()];
        ends.into_iter().flatten().find(|&mark| {
            if !(mark <= -9.0 && mark.fract() == 0.0 || all_nines(mark)) {
                return false;
            }
            let rest: Vec<f64> = values.iter().copied().filter(|&value| value != mark).collect();
            let [low, .., high] = rest[..] else { return false };
            let gap = (low - mark).max(mark - high);
            let clear = gap > if mark < 0.0 && low >= 0.0 { 0.05 } else { 1.0 } * (high - low);
            let is_price =
                mark > 0.0 && 2 * rest.iter().filter(|&&value| value % 10.0 == 9.0).count() > rest.len();
            clear && !is_price && values.len() - rest.len() >= 3 && levels(rest, 4).is_none()
        })
    };
    let suspects: Vec<f64> = used.par_iter().filter_map(suspects_in).collect();
    let is_evident =
        |mark: f64| all_nines(mark) || suspects.iter().filter(|&&other| other == mark).count() > 1;
    suspects.iter().map(|&mark| (mark, is_evident(mark))).min_by_key(|&(_, is_evident)| !is_evident)
}

/// Whether a suspected `mark` is also an ordinary value of some column: it occurs there, beside other values.
fn is_also_a_value(table: &Table, used: &[usize], mark: f64) -> bool {
    used.par_iter().any(|&column| {
        let (low, high) =
            extent(table.column(column).values().iter().filter(|&value| value.is_finite() && value != mark));
        let margin = 0.05 * (high - low);
        (low - margin..=high + margin).contains(&mark)
            && table.column(column).values().iter().any(|value| value == mark)
    })
}
