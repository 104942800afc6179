//! The page that tells of an exploration. The analysis itself is the library's.

mod atlas;
mod categories;
mod histogram;
mod listings;
mod profile;
mod report;
mod sections;
mod steps;
mod verdict;

use skerry::Rows;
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
    steps::steps(&session.input, &found).into_iter().for_each(|step| session.console.say(step));
    let page = report::page(title, session, &found)?;
    session.save::<F>(|| {
        session.stages.set_scaler(found.scaler.to_bytes()?);
        session.stages.set_pca(found.reducer.model().to_bytes()?);
        found.segments.model().to_bytes()
    })?;
    if with_rows {
        write_rows(session, &found)?;
    }
    Ok(page)
}

/// What was found out about each row. Only those of the sample have Ward's and density's labels, and places.
fn write_rows<F: Real>(session: &Session, found: &Exploration<F>) -> Result<()> {
    const BATCH_ROWS: usize = 1 << 16;
    let (segments, survey, opinions) = (found.segments.labels(), &found.survey, &found.survey.opinions);
    let (width, components) = (found.reduced.len() / segments.len(), opinions.mixture.components());
    let (mut mixture, mut probabilities) = (Vec::new(), Vec::new());
    for batch in found.reduced.chunks(BATCH_ROWS * width) {
        let batch: Vec<f32> = batch.iter().map(|value| value.as_f64() as f32).collect();
        let odds = session.check(
            opinions.mixture.model().probabilities_with(Rows::packed(&batch, width), session.exec()),
        )?;
        for odds in odds.chunks(components) {
            let likeliest =
                (0..components).fold(0, |best, next| if odds[next] > odds[best] { next } else { best });
            mixture.push(likeliest as i32);
            probabilities.push(odds[likeliest]);
        }
    }
    let sampled = || (0..segments.len()).map(|row| survey.rows.binary_search(&row).ok());
    let methods = [&opinions.cut[..], opinions.density.labels(), &survey.islands.labels];
    let labels: Vec<i32> =
        sampled().flat_map(|at| methods.map(|labels| at.map_or(NO_LABEL, |at| labels[at]))).collect();
    let numbers = |at: usize| {
        let [tsne, umap] = [0, 1].map(|map| survey.maps[map].places[at]);
        let trust = survey.maps[0].faithfulness.row_trustworthiness()[at];
        [
            survey.silhouettes[at],
            opinions.density.outlier_scores()[at],
            trust,
            tsne[0],
            tsne[1],
            umap[0],
            umap[1],
        ]
    };
    let numbers: Vec<f32> = sampled().flat_map(|at| at.map_or([f32::NAN; 7], numbers)).collect();
    session.write(&[
        Block::column("segment", segments),
        Block::column("anomaly", &found.anomalies),
        Block::column("mixture", &mixture),
        Block::column("mixture_probability", &probabilities),
        Block::named(["ward", "density", "island"], &labels),
        Block::named(
            ["silhouette", "outlier_score", "tsne_trust", "tsne1", "tsne2", "umap1", "umap2"],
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
