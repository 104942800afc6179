//! `skerry linkage`

use skerry::linkage::{Connectivity, Cut, Dendrogram, Linkage, Method, Placement};
use skerry::neighbors::{Knn, Metric, SpanningTree};
use skerry::{Algorithm, Error, Rows};
use skerry_core::check;

use super::Command;
use crate::failure::{Failure, Result};
use crate::input::{Input, Role};
use crate::memory::Buffer;
use crate::metric::{EARTH_KILOMETERS, MetricOption};
use crate::output::Block;
use crate::plot::{Outline, Panel, Tree};
use crate::session::{Real, Session};
use crate::words::{count, grouped, rounded};

/// Up to this many rows, each is named in the picture. More are drawn as [`GROUPS`], or a tip for each cluster.
const NAMED_ROWS: usize = 120;
const GROUPS: usize = 40;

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
    /// Split from the top down, by divisive analysis
    Diana,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The distance between two clusters
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true, default_value_t = Choice::Ward)]
    method: Choice,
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
        };
        Linkage::new(method).metric(self.metric())
    }

    /// What the library's heights are multiplied by.
    fn unit(&self) -> f64 {
        if self.metric() == Metric::Haversine { EARTH_KILOMETERS } else { 1.0 }
    }

    /// Checks the options, before the work that they would waste.
    fn check<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
        if let Err(Error::Unsupported(reason)) = self.linkage().begin(&rows.into()) {
            return Err(Failure::Usage(reason.into()));
        }
        if self.newick && session.is_bare() {
            return Err(Failure::Usage("--newick writes text, which a .npy file cannot hold".into()));
        }
        session.check(
            self.clusters.map_or(Ok(()), |clusters| check::count("clusters", clusters, 1, rows.len())),
        )?;
        session.check(self.height.map_or(Ok(()), |height| check::range("height", height, 0.0, f64::MAX)))
    }

    fn build<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<Dendrogram<F, Buffer>> {
        let linkage = self.linkage();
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
            return session.write_summary(&[Block::numbered("", 4, matrix.values::<f64>())]);
        }
        let heights: Vec<F> = tree.heights().iter().map(|&height| height * F::of(self.unit())).collect();
        session.write_summary(&[
            Block::named(["left", "right"], tree.children().as_flattened()),
            Block::column("height", &heights),
            Block::column("size", tree.sizes()),
        ])
    }
}

impl Command for Options {
    fn metric(&self) -> Metric {
        self.metric.metric
    }

    fn run<F: Real>(&self, session: &Session, rows: Rows<'_, F>) -> Result<()> {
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
        if !session.console.quiet && (3..=SCORED_ROWS).contains(&rows.len()) {
            let correlation =
                session.check(tree.cophenetic_correlation_with(rows, self.metric(), session.exec()))?;
            session.console.say(format_args!("Cophenetic correlation {}.", rounded(correlation)));
        }
        session.save::<F>(|| {
            Placement::new(&tree.cut(cut)?).metric(self.metric()).fit_with(rows, session.exec())?.to_bytes()
        })?;
        session.plot(|| {
            let labels = session.check(tree.cut(cut))?;
            let mut panels = vec![panel(session, heading, &tree, &labels, self.unit())?];
            if let (Panel::Tree(drawn), Some(_)) = (&mut panels[0], self.height) {
                drawn.cut = self.height;
            }
            panels.extend(session.color.map(|_| session.overview(rows, None)).transpose()?);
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

/// The dendrogram of the session's rows, coloured by the `labels` of a cut, with heights in so large a `unit`.
pub(crate) fn panel<F: Real, S: AsRef<[u64]>>(
    session: &Session,
    title: String,
    tree: &Dendrogram<F, S>,
    labels: &[i32],
    unit: f64,
) -> Result<Panel> {
    let clusters = labels.iter().max().map_or(1, |&last| last as usize + 1);
    let tips = if tree.rows() <= NAMED_ROWS { tree.rows() } else { clusters.clamp(GROUPS, NAMED_ROWS) };
    let first = |rows: &[u32]| rows.iter().min().map_or(0, |&row| row as usize);
    let mut firsts: Vec<usize> = session.check(tree.tips(tips))?.map(first).collect();
    firsts.sort_unstable();
    let names = names(&session.input, firsts.iter().copied());
    let name = |rows: &[u32]| match (rows.len(), &names[firsts.partition_point(|&row| row < first(rows))]) {
        (1, name) => name.clone(),
        (size, name) if naming_column(&session.input).is_some() => {
            format!("{} rows: {name}, …", grouped(size))
        }
        (size, _) => count(size, "row"),
    };
    session.check(Tree::new(title, tree, clusters, Outline { tips, labels, unit }, name)).map(Panel::Tree)
}

/// The column that best tells the rows apart, if any does.
fn naming_column(input: &Input) -> Option<usize> {
    let roles = [Role::Identifier, Role::Text, Role::Code, Role::Date, Role::Counter];
    roles.iter().find_map(|wanted| input.roles.iter().position(|role| role == wanted))
}

/// The names of `rows`, which ascend: their cells in the naming column, or else their indices in the table.
fn names(input: &Input, rows: impl Iterator<Item = usize>) -> Vec<String> {
    let rows = rows.map(|row| input.table_row(row));
    match naming_column(input) {
        Some(column) => input.table.texts(column, rows),
        None => rows.map(|row| row.to_string()).collect(),
    }
}
