//! `skerry linkage`

use std::cell::LazyCell;

use skerry::linkage::{Connectivity, Cut, Dendrogram, Linkage, Method, Placement};
use skerry::neighbors::{Knn, Metric, SpanningTree};
use skerry::{Algorithm, Error, Features, Rows};
use skerry_core::check;
use skerry_report::Real;
use skerry_report::charts::tree::{names, panel};
use skerry_report::plot::Panel;
use skerry_table::memory::Buffer;
use skerry_table::words::{count, rounded};
use skerry_table::write::{Block, Format};
use skerry_table::{Failure, Result};

use super::Command;
use crate::metric::{MetricOption, unit};
use crate::pictures::overview;
use crate::session::Session;

/// Up to this many rows, the cophenetic correlation takes no noticeable time.
const SCORED_ROWS: usize = 5000;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Choice {
    /// The least distance between their rows
    Single,
    /// The greatest
    Complete,
    /// The mean
    Average,
    /// The mean of the distances from a cluster's two parts
    Weighted,
    /// By how much merging adds to the sum of squares
    Ward,
    /// The distance between their means
    Centroid,
    /// As centroid, with each cluster midway between its parts
    Median,
    /// As single, but small clusters merge first while sizes are too unequal
    Genie,
    /// Split from the top down, by divisive analysis
    Diana,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The distance between two clusters
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true, default_value_t = Choice::Ward)]
    method: Choice,
    /// For genie, the Gini index of the sizes above which a smallest cluster must merge [default: 0.3]
    #[arg(long, value_name = "G")]
    gini_threshold: Option<f64>,
    /// Cut the tree into this many clusters, and write each row's
    #[arg(short = 'k', long, value_name = "K", group = "result")]
    clusters: Option<usize>,
    /// Cut the tree at this height
    #[arg(long, value_name = "H", group = "result", allow_negative_numbers = true)]
    height: Option<f64>,
    /// Cut the tree where its heights jump most
    #[arg(long, group = "result")]
    suggest: bool,
    /// Write the tree in the Newick format, with the rows' names
    #[arg(long, group = "result")]
    newick: bool,
    /// Merge only along the edges to each row's K nearest, and the shortest edges that connect all rows
    #[arg(long, value_name = "K")]
    neighbors: Option<usize>,
    #[command(flatten)]
    metric: MetricOption,
}

impl Options {
    fn linkage(&self) -> Linkage {
        let method = match self.method {
            Choice::Single => Method::Single,
            Choice::Complete => Method::Complete,
            Choice::Average => Method::Average,
            Choice::Weighted => Method::Weighted,
            Choice::Ward => Method::Ward,
            Choice::Centroid => Method::Centroid,
            Choice::Median => Method::Median,
            Choice::Diana => Method::Diana,
            Choice::Genie => Method::Genie,
        };
        self.gini_threshold
            .into_iter()
            .fold(Linkage::new(method).metric(self.metric()), Linkage::gini_threshold)
    }

    /// What the library's heights are multiplied by.
    fn unit(&self) -> f64 {
        unit(self.metric()).factor
    }

    /// Checks the options, before the work that they would waste.
    fn check<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        if let Err(Error::Unsupported(reason)) = self.linkage().begin(&session.samples(rows)?) {
            return Err(Failure::Usage(reason.into()));
        }
        if self.gini_threshold.is_some() && !matches!(self.method, Choice::Genie) {
            return Err(Failure::Usage("--gini-threshold goes with --method genie".into()));
        }
        if self.newick && !matches!(session.format(), Some(Format::Delimited(_))) {
            return Err(Failure::Usage("--newick writes text, which a file of this name cannot hold".into()));
        }
        session.check(
            self.clusters.map_or(Ok(()), |clusters| check::count("clusters", clusters, 1, rows.len())),
        )?;
        session.check(self.height.map_or(Ok(()), |height| check::range("height", height, 0.0, f64::MAX)))
    }

    fn build<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<Dendrogram<F, Buffer>> {
        let (linkage, rows) = (self.linkage(), session.samples(rows)?);
        let Some(k) = self.neighbors else { return session.fit(linkage, rows) };
        let nearest = session.fit(Knn::new(k).metric(self.metric()).seed(session.seed), rows)?;
        let mut edges = session.fit(SpanningTree::new().metric(self.metric()), rows)?.edges().to_vec();
        for (row, others) in (0..).zip(nearest.indices().chunks(k)) {
            edges.extend(others.iter().map(|&other| [row, other]));
        }
        session.fit(linkage.along(Connectivity::pairs(&edges)), rows)
    }

    fn write_matrix<F: Real>(&self, session: &Session, tree: &Dendrogram<F, Buffer>) -> Result<()> {
        if session.input.kept().is_some() {
            session.console.say("The matrix numbers only the rows that were kept, from 0.");
        }
        if session.is_bare() {
            let mut matrix = Buffer::new::<f64>(4 * tree.heights().len())?;
            session.check(tree.matrix_in(matrix.values_mut()))?;
            matrix.values_mut::<[f64; 4]>().iter_mut().for_each(|merge| merge[2] *= self.unit());
            return session.write_aggregate(&[Block::numbered("", 4, matrix.values::<f64>())]);
        }
        let heights: Vec<F> = tree.heights().iter().map(|&height| height * F::of(self.unit())).collect();
        session.write_aggregate(&[
            Block::named(["left", "right"], tree.children().as_flattened()),
            Block::column("height", &heights),
            Block::column("size", tree.sizes()),
        ])
    }
}

impl Command for Options {
    fn is_aggregate(&self) -> bool {
        self.clusters.is_none() && self.height.is_none() && !self.suggest
    }

    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Features<'_, F>) -> Result<()> {
        let rows = session.dense(rows)?;
        self.check(session, rows)?;
        let tree = self.build(session, rows)?;
        let asked =
            self.clusters.map(Cut::Clusters).or(self.height.map(|height| Cut::Height(height / self.unit())));
        let cut = asked.unwrap_or(Cut::Suggested);
        let clusters = session.check(tree.clusters(cut))?;

        let heading = format!("{:?} linkage of {}", self.method, count(rows.len(), "row"));
        let suggested = if asked.is_none() { " suggested" } else { "" };
        let heading = format!("{heading}: {}{suggested}", count(clusters, "cluster"));
        session.console.say(format_args!("{heading}."));
        let samples = session.samples(rows)?;
        let correlation = LazyCell::new(|| {
            let correlate = || tree.cophenetic_correlation_with(samples, self.metric(), session.exec());
            (3..=SCORED_ROWS).contains(&rows.len()).then(correlate).transpose()
        });
        if !session.console.quiet
            && let Some(correlation) = session.check(*correlation)?
        {
            session.console.say(format_args!("Cophenetic correlation {}.", rounded(correlation)));
        }
        session.summarize(|| {
            let summary = session.clusters(rows, &session.check(tree.cut(cut))?, []);
            Ok(summary.fact("cophenetic_correlation", session.check(*correlation)?))
        })?;
        session.save::<F>(|| {
            Placement::new(&tree.cut(cut)?).metric(self.metric()).fit_with(rows, session.exec())?.to_bytes()
        })?;
        session.plot(&format!("{:?} linkage", self.method), || {
            let labels = session.check(tree.cut(cut))?;
            let mut panels = vec![panel(&session.input, heading, &tree, &labels, self.unit())?];
            if let (Panel::Tree(drawn), Some(_)) = (&mut panels[0], self.height) {
                drawn.cut = self.height;
            }
            panels.extend(session.color.map(|_| overview(session, rows, None)).transpose()?);
            Ok(panels)
        })?;

        if asked.is_some() || self.suggest {
            session.write(&[Block::column("cluster", &session.check(tree.cut(cut))?)])
        } else if self.newick {
            let names = names(&session.input, 0..rows.len());
            session.write_text(tree.newick(self.unit(), |row| &names[row]))
        } else {
            self.write_matrix(session, &tree)
        }
    }
}
