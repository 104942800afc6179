//! The page that tells of an exploration. The analysis itself is the library's.

mod atlas;
mod profile;
mod prose;
mod report;
mod sections;

use skerry::explore::{Exploration, Explore};
use skerry::testkit::data::{CUSTOMER_COLUMNS, CUSTOMER_KINDS, customers};

use crate::failure::Result;
use crate::input::Bytes;
use crate::output::{Block, NO_LABEL};
use crate::session::{Real, Session};

/// Explores the session's table, says what was done and found, saves what was asked for, and returns the page.
pub fn report<F: Real>(title: &str, session: &Session, options: Explore, with_rows: bool) -> Result<String> {
    let rows = session.rows::<F>(session.input.matrix())?;
    let found = session.call(|exec| options.fit_with(rows, exec))?;
    for sentence in prose::steps(&session.input, &found).into_iter().chain([prose::verdict(&found.survey)]) {
        session.console.say(sentence);
    }
    session.save::<F>(|| {
        session.stages.set_scaler(found.scaler.to_bytes()?);
        session.stages.set_pca(found.reducer.model().to_bytes()?);
        found.segments.model().to_bytes()
    })?;
    if with_rows {
        write_rows(session, &found)?;
    }
    report::page(title, session, &found)
}

/// Each row's segment and, if it is in the sample, all else that was found out about it.
fn write_rows<F: Real>(session: &Session, found: &Exploration<F>) -> Result<()> {
    let (segments, survey) = (found.segments.labels(), &found.survey);
    let (opinions, sampled) =
        (&survey.opinions, || (0..segments.len()).map(|row| survey.rows.binary_search(&row).ok()));
    let methods = [&opinions.cut[..], opinions.mixture.labels(), opinions.density.labels()];
    let labels: Vec<i32> =
        sampled().flat_map(|at| methods.map(|labels| at.map_or(NO_LABEL, |at| labels[at]))).collect();
    let numbers = |at: usize| {
        let (components, [tsne, umap]) =
            (opinions.mixture.components(), [0, 1].map(|map| survey.maps[map].places[at]));
        let probability =
            opinions.probabilities[at * components..][..components].iter().copied().fold(0.0, f32::max);
        let trust = survey.maps[0].faithfulness.row_trustworthiness()[at];
        [probability, opinions.density.outlier_scores()[at], tsne[0], tsne[1], trust, umap[0], umap[1]]
    };
    let numbers: Vec<f32> = sampled().flat_map(|at| at.map_or([f32::NAN; 7], numbers)).collect();
    session.write(&[
        Block::column("segment", segments),
        Block::named(["ward", "mixture", "density"], &labels),
        Block::named(
            ["mixture_probability", "outlier_score", "tsne1", "tsne2", "tsne_trust", "umap1", "umap2"],
            &numbers,
        ),
    ])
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
