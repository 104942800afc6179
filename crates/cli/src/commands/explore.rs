//! `skerry explore`

use std::path::PathBuf;

use skerry::Rows;
use skerry::explore::{Exploration, Explore};
use skerry::testkit::data::{CUSTOMER_COLUMNS, CUSTOMER_KINDS, customers};
use skerry_report::page::page;
use skerry_report::{Real, summaries};
use skerry_table::write::{Block, Format, NO_LABEL, file};
use skerry_table::{Bytes, Failure, Input, Result, Selection, load};

use crate::options::{InputOptions, OutputOptions, ResultOptions, RunOptions};
use crate::session::{Session, title_of};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A table: delimited text, .csv.gz, .xlsx, Parquet or .npy; - for standard input [default: generated customers]
    table: Option<PathBuf>,
    /// Where to write the page; - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// Also write each row's results, in the format that the name asks for
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    /// Save the scaler, the PCA and the segments, for `skerry apply`
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// How many segments to make [default: chosen]
    #[arg(short = 'k', long, value_name = "K", value_parser = clap::value_parser!(u16).range(2..=100))]
    clusters: Option<u16>,
    /// A column that the map must offer to be coloured by
    #[arg(long, value_name = "COLUMN")]
    color: Option<String>,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    results: ResultOptions,
    #[command(flatten)]
    run: RunOptions,
}

/// Whether a column is named as principal components are: `PC1`, `PC_2`, `pc 3`.
fn is_component(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem != name && stem.trim_end_matches(['_', ' ']).eq_ignore_ascii_case("pc")
}

impl Options {
    pub fn run(&self) -> Result<()> {
        // Such a name is more likely a slip that would lose a table than a wish for a page.
        if Format::is_promised(&self.output) && !file::extension(&self.output).starts_with("htm") {
            return Err(Failure::Usage(
                "explore writes a web page: give -o a name that ends in .html".into(),
            ));
        }
        if self.rows.is_none() && !self.results.keep.is_empty() {
            return Err(Failure::Usage("--keep goes with --rows".into()));
        }
        let output = OutputOptions {
            output: self.rows.clone().unwrap_or_else(|| "-".into()),
            results: self.results.clone(),
            save: self.save.clone(),
            color: self.color.clone(),
            ..OutputOptions::default()
        };
        let (table, selection) =
            (self.table.as_deref(), Selection { tidy: true, ..self.input.selection(&self.results) });
        let files = self.input.read.files(table);
        file::check_destinations(&files, output.files().chain([&*self.output]))?;
        let read = || {
            Input::read(
                table.map_or_else(|| Ok(example(self.run.seed)), load)?,
                &self.input.reading(),
                &selection,
            )
        };
        let session = Session::open(&files, read, output, self.run)?;
        if session.input.matrix().is_single() {
            self.run_as::<f32>(&session)
        } else {
            self.run_as::<f64>(&session)
        }
    }

    fn run_as<F: Real>(&self, session: &Session) -> Result<()> {
        let options = Explore::new()
            .one_unit(session.input.names().iter().all(|name| is_component(name)))
            .seed(session.seed);
        let options = self.clusters.map_or(options, |clusters| options.clusters(clusters.into()));
        let rows = session.rows::<F>(session.input.matrix())?;
        let found = session.call(|exec| options.fit_with(rows, exec))?;

        let title = self.table.as_deref().map_or("Generated customers".into(), title_of);
        let page = page(&title, &session.input, &found, session.color, session.seed)?;
        page.account.iter().for_each(|line| session.console.say(line));
        session.save::<F>(|| {
            session.stages.set_scaler(found.scaler.to_bytes()?);
            session.stages.set_pca(found.reducer.model().to_bytes()?);
            found.segments.model().to_bytes()
        })?;
        session.summarize(|| {
            let labels = found.segments.labels();
            let reduced = Rows::packed(&found.reduced, found.reduced.len() / labels.len());
            let more = [
                summaries::kmeans_sweep(&found.choice.sweep),
                summaries::components(&found.reducer, session.input.names()),
            ];
            Ok(session.clusters(reduced, labels, more).fact("finding", page.account.last().cloned()))
        })?;
        if self.rows.is_some() {
            write_rows(session, &found)?;
        }
        file::write(&self.output, |out| out.write_all(page.html.as_bytes()))?;
        if !file::is_standard(&self.output) {
            session.console.say(format_args!("Wrote {}.", self.output.display()));
        }
        Ok(())
    }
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
fn example(seed: u64) -> Bytes {
    let table = customers::<f64>(2000, seed);
    let line = |(number, (row, &kind)): (usize, (&[f64], &i32))| {
        let values: Vec<String> = row.iter().map(f64::to_string).collect();
        format!("C{:04},{},{}\n", number + 1, values.join(","), CUSTOMER_KINDS[kind as usize])
    };
    let lines: String = table.rows().iter().zip(table.groups()).enumerate().map(line).collect();
    format!("customer_id,{},generated_as\n{lines}", CUSTOMER_COLUMNS.join(",")).into()
}
