//! The whole workflow on one table, and the page that tells of it.

mod analysis;
mod profile;
mod prose;
mod report;

use skerry::testkit::data::{CUSTOMER_COLUMNS, CUSTOMER_KINDS, customers};

use crate::failure::Result;
use crate::input::Bytes;
use crate::session::Session;

/// Analyses the session's table, says what was done and found, and returns the page.
pub fn report(title: &str, session: &Session, clusters: Option<usize>) -> Result<String> {
    let analysis = analysis::Analysis::new(session, clusters)?;
    for sentence in prose::steps(&session.input, &analysis).into_iter().chain([prose::verdict(&analysis)]) {
        session.console.say(sentence);
    }
    report::page(title, session, &analysis)
}

/// A table of generated customers, as CSV, with the kind that each was drawn from to compare the segments with.
pub fn example(seed: u64) -> Bytes {
    let table = customers::<f64>(2000, seed);
    let line = |(number, (row, &kind)): (usize, (&[f64], &i32))| {
        let values: Vec<String> = row.iter().map(f64::to_string).collect();
        format!("C{:04},{},{}\n", number + 1, values.join(","), CUSTOMER_KINDS[kind as usize])
    };
    let lines: String = table.rows().iter().zip(table.groups()).enumerate().map(line).collect();
    Box::new(format!("customer_id,{},generated_as\n{lines}", CUSTOMER_COLUMNS.join(",")))
}
