//! `skerry explore`

use std::path::PathBuf;

use skerry::decomposition::{Norm, Scaler};
use skerry::explore::{Exploration, Explore};
use skerry::testkit::data::{CUSTOMER_COLUMNS, CUSTOMER_KINDS, customers};
use skerry::{Metric, Rows};
use skerry_report::page::{Request, page};
use skerry_report::{Real, summaries};
use skerry_table::statistics::{moments, quantile};
use skerry_table::write::{Block, Format, NO_LABEL, file};
use skerry_table::{Bytes, Failure, Input, Result, Selection, load};

use crate::options::{
    InputOptions, OutputOptions, PrepareOptions, ResultOptions, RunOptions, Scale, parse_length,
};
use crate::session::{Session, title_of};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A table: delimited text, .csv.gz, .xlsx, Parquet, .npy, or a sparse .npz or .mtx; - for standard input [default: generated customers]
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
    /// Make so many segments by k-means [default: the groups that are found]
    #[arg(short = 'k', long, value_name = "K", value_parser = clap::value_parser!(u16).range(2..=100))]
    clusters: Option<u16>,
    /// What the page calls the segments, in order
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    names: Vec<String>,
    /// First give each row length 1 (l2, l1 or max), or make its values add up to a total such as 10000
    #[arg(long, value_name = "HOW", value_parser = parse_length, help_heading = "Preparing", conflicts_with = "categories")]
    normalize: Option<(Norm, f64)>,
    /// Then take ln(1 + x) of each value
    #[arg(long, help_heading = "Preparing", conflicts_with = "categories")]
    log1p: bool,
    /// Then scale each column so [default: standard or power; none for an embedding]
    #[arg(long, value_name = "HOW", help_heading = "Preparing")]
    scale: Option<Scale>,
    /// The distance between rows: euclidean or cosine [default: euclidean; cosine for sparse rows]
    #[arg(long, value_name = "NAME", help_heading = "Preparing")]
    metric: Option<Metric>,
    /// Also compute on these columns of categories, each of which counts as one column
    #[arg(long, value_name = "A,B,..", help_heading = "Input")]
    categories: Vec<String>,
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

/// What the names of the columns are without their numbers, if that is the same for all: `pc` for `PC_1` and `PC_2`.
fn common_stem(input: &Input) -> Option<String> {
    let stem = |name: &String| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem != name).then(|| stem.trim_end_matches(['_', ' ']).to_lowercase())
    };
    let names = input.names();
    stem(names.first()?).filter(|first| names.iter().all(|name| stem(name).as_ref() == Some(first)))
}

/// Whether the columns are many, only numbered, and on one scale, as pixels are.
fn has_one_scale(input: &Input) -> bool {
    let matrix = input.matrix();
    matrix.columns >= 32 && common_stem(input).is_some() && {
        let mut variances =
            Vec::from_iter((0..matrix.columns).map(|column| moments(&matrix.column(column).sample(1000)).1));
        let [low, median, greatest] = [0.25, 0.5, 1.0].map(|share| quantile(&mut variances, share));
        greatest <= 100.0 * median && median <= 100.0 * low
    }
}

/// Whether they are also continuous, as those of a model's embedding are.
fn is_embedding(input: &Input) -> bool {
    has_one_scale(input) && input.matrix().column(0).sample(1000).iter().any(|value| value.fract() != 0.0)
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
        match (self.metric, self.scale) {
            (None | Some(Metric::Euclidean), _) | (Some(Metric::Cosine), None | Some(Scale::None)) => {}
            (Some(Metric::Cosine), _) => {
                return Err(Failure::Usage(
                    "under --metric cosine, explore scales the rows to length 1, and takes no other --scale"
                        .into(),
                ));
            }
            _ => {
                return Err(Failure::Usage(
                    "explore tests groups along straight lines, so its --metric is euclidean or cosine"
                        .into(),
                ));
            }
        }
        let output = OutputOptions {
            output: self.rows.clone().unwrap_or_else(|| "-".into()),
            results: self.results.clone(),
            save: self.save.clone(),
            color: self.color.clone(),
            ..OutputOptions::default()
        };
        let (table, selection) = (
            self.table.as_deref(),
            Selection {
                tidy: true,
                categories: self.categories.clone(),
                ..self.input.selection(&self.results)
            },
        );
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

    /// What is done before scaling, in a sentence.
    fn normalizing(&self) -> &'static str {
        match (self.normalize, self.log1p) {
            (None, false) => "",
            (None, true) => "Took ln(1 + x) of each value. ",
            (Some(_), false) => "Gave every row the same length. ",
            (Some(_), true) => "Gave every row the same length, and took ln(1 + x) of each value. ",
        }
    }

    /// The scaler for the `input` unless the library is to choose, and what it does in a sentence.
    fn scaling(&self, input: &Input) -> (Option<Scaler>, String) {
        let (is_sparse, as_given) = (input.sparse().is_some(), Scaler::standard().center(false).scale(false));
        let unscaled = |why: &str| (Some(as_given), format!("Left the columns unscaled{why}."));
        let is_raw = is_sparse && self.normalize.is_none() && self.scale.is_none();
        match self.scale {
            _ if self.metric.map_or(is_raw, |metric| metric == Metric::Cosine) => (
                Some(Scaler::unit_norm()),
                "Scaled each row to length 1, so that rows are compared by the cosine metric.".into(),
            ),
            Some(Scale::None) => unscaled(", as --scale asks"),
            Some(scale) => {
                let scaler = match scale {
                    Scale::Minmax => Scaler::min_max(),
                    Scale::Maxabs => Scaler::max_abs(),
                    Scale::Robust => Scaler::robust(),
                    Scale::Power => Scaler::yeo_johnson(),
                    _ => Scaler::standard().center(!is_sparse),
                };
                (Some(scaler), "Scaled the columns as --scale asks.".into())
            }
            _ if is_sparse => unscaled(", as the rows are sparse"),
            _ if common_stem(input).is_some_and(|stem| stem == "pc") => {
                unscaled(": by their names, they are principal components already")
            }
            _ if has_one_scale(input) => unscaled(
                ": they seem to share a unit, as those of an embedding do. --scale standard scales them",
            ),
            _ => (
                None,
                "Standardised each column to mean 0 and deviation 1, so that all weigh the same.".into(),
            ),
        }
    }

    fn run_as<F: Real>(&self, session: &Session) -> Result<()> {
        let (input, (scaler, scaling)) = (&session.input, self.scaling(&session.input));
        let normalizer =
            PrepareOptions { normalize: self.normalize, log1p: self.log1p, scale: Scale::None, pca: None }
                .normalizer();
        let options = Explore::new().normalizer(normalizer).seed(session.seed);
        let options = scaler.map_or(options, |scaler| options.scaler(scaler));
        let options = self.clusters.map_or(options, |clusters| options.clusters(clusters.into()));
        let has_variance_1 = self
            .scale
            .map_or(scaler.is_none(), |scale| !matches!(scale, Scale::None | Scale::Minmax | Scale::Maxabs));
        let weights = input.category_weights(has_variance_1);
        let (rows, own_weights) =
            (session.features::<F>()?, Vec::from_iter(weights.iter().copied().map(F::of)));
        let found = session.call(|exec| options.fit_categories_with(rows, &own_weights, exec))?;
        if self.names.len() > found.segments.clusters() {
            let (names, segments) = (self.names.len(), found.segments.clusters());
            return Err(Failure::Usage(format!("--names gives {names} names for {segments} segments")));
        }

        let request = Request {
            title: &self.table.as_deref().map_or("Generated customers".into(), title_of),
            names: &self.names,
            color: session.color,
            scaling: &format!("{}{scaling}", self.normalizing()),
            is_embedding: self.scale.is_none_or(|scale| scale == Scale::None) && is_embedding(input),
            has_clusters: self.clusters.is_some(),
            seed: session.seed,
        };
        let page = page(input, &found, &request)?;
        page.account.iter().for_each(|line| session.console.say(line));
        session.save::<F>(|| {
            if let Some(scaler) = &found.scaler {
                session.stages.set_scaler(scaler.to_bytes()?);
            }
            session.stages.set_normalizer(normalizer);
            session.stages.set_weights(weights);
            session.stages.set_pca(found.reducer.model().to_bytes()?);
            found.segments.model().to_bytes()
        })?;
        session.summarize(|| {
            let labels = found.segments.labels();
            let reduced = Rows::packed(&found.reduced, found.reduced.len() / labels.len());
            let more = [
                summaries::kmeans_sweep(&found.sweeps.kmeans),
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

/// What was found out about each row. Only those of the sample have Ward's and density's labels, and their scores.
fn write_rows<F: Real>(session: &Session, found: &Exploration<F>) -> Result<()> {
    let (segments, survey, opinions) = (found.segments.labels(), &found.survey, &found.survey.opinions);
    let sampled = || (0..segments.len()).map(|row| survey.rows.binary_search(&row).ok());
    let methods = [&opinions.cut[..], survey.density.labels(), &survey.islands.labels];
    let labels =
        Vec::from_iter(sampled().flat_map(|at| methods.map(|labels| at.map_or(NO_LABEL, |at| labels[at]))));
    let scores = [&survey.silhouettes[..], survey.density.outlier_scores()];
    let scores =
        Vec::from_iter(sampled().flat_map(|at| scores.map(|scores| at.map_or(f32::NAN, |at| scores[at]))));
    let [tsne, umap, pca] = [0, 1, 2].map(|map| &survey.maps[map]);
    session.write(&[
        Block::column("segment", segments),
        Block::column("anomaly", &found.anomalies),
        Block::column("mixture", &opinions.components),
        Block::column("mixture_probability", &opinions.probabilities),
        Block::named(["ward", "density", "island"], &labels),
        Block::named(["silhouette", "outlier_score"], &scores),
        Block::column("tsne_trust", &tsne.trust),
        Block::numbered("tsne", 2, tsne.places.as_flattened()),
        Block::numbered("umap", 2, umap.places.as_flattened()),
        Block::column("umap_trust", &umap.trust),
        Block::numbered("PC", 2, pca.places.as_flattened()),
        Block::column("pca_trust", &pca.trust),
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
