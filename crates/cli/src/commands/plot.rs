//! `skerry plot`

use std::path::PathBuf;

use skerry_report::plot::{self, Coloring, Map, Panel};
use skerry_table::words::count;
use skerry_table::write::{self, Format, Summary};
use skerry_table::{Failure, Reading, Result, Role, Table, check_numbers, is_labelling, load};

use crate::options::{INPUT, ReadOptions, RunOptions};
use crate::session::{start, title_of};

#[derive(Debug, clap::Args)]
pub struct Options {
    #[arg(value_name = "INPUT", help = INPUT)]
    path: PathBuf,
    /// The column that runs across [default: a map's first coordinate, or else the first column of measurements]
    #[arg(short, long, value_name = "COLUMN", requires = "y")]
    x: Option<String>,
    /// The column that runs upwards [default: the second]
    #[arg(short, long, value_name = "COLUMN", requires = "x")]
    y: Option<String>,
    /// Colour the points by this column [default: the last one named cluster or segment]
    #[arg(long, value_name = "COLUMN")]
    color: Option<String>,
    /// Where to draw, as .svg or .png
    #[arg(short, long, value_name = "FILE", value_parser = plot::parse_path)]
    output: PathBuf,
    /// Never give a skewed column a logarithmic axis
    #[arg(long)]
    linear: bool,
    /// Say what was drawn, as .json, .xlsx or .csv
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    #[command(flatten)]
    read: ReadOptions,
    /// Keep the rows that are the sum of others, which are otherwise skipped as totals
    #[arg(long)]
    keep_sums: bool,
    #[command(flatten)]
    run: RunOptions,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        let outputs = [&self.output].into_iter().chain(&self.summary).map(PathBuf::as_path);
        let console = start(self.run, &self.read.files([&*self.path]), outputs)?;
        self.summary.as_deref().map(Format::of_summary).transpose()?;
        let table =
            Table::read(load(&self.path)?, &Reading { keep_sums: self.keep_sums, ..self.read.reading() })?;
        console.tell(&table.notes, || table.notes.all());

        let find = |name: &Option<String>, option| {
            name.as_ref().map(|name| Ok(table.find(name, option)?[0])).transpose()
        };
        let columns = match (find(&self.x, "-x")?, find(&self.y, "-y")?) {
            (Some(x), Some(y)) => [x, y],
            _ => usual_columns(&table)?,
        };
        let color = find(&self.color, "--color")?
            .or_else(|| (0..table.width()).rfind(|&column| is_labelling(table.header(column))));
        let numeric: Vec<usize> =
            columns.into_iter().filter(|&column| !table.column(column).is_words()).collect();
        check_numbers(&table, &numeric, None)?;
        let days = columns.map(|column| table.days(column));
        let is_whole = |&row: &usize| {
            numeric.iter().all(|&column| table.observed(column, [row]).all(f64::is_finite))
                && days.iter().flatten().all(|days| days[row].is_finite())
        };
        let rows: Vec<usize> = table.plain_rows().filter(is_whole).collect();
        let [x, y] = columns.map(|column| table.name(column));
        if rows.is_empty() {
            return Err(Failure::Data(format!(
                "no row has a value in both {} and {}",
                table.mention(columns[0]),
                table.mention(columns[1])
            )));
        } else if let gaps @ 1.. = table.plain_rows().count() - rows.len() {
            console.warn(format_args!("Left out {} with a missing cell.", count(gaps, "row")));
        }

        let coloring =
            color.map_or(Coloring::Plain, |column| Coloring::column(&table, column, rows.iter().copied()));
        let is_map = numeric.len() == 2 && is_map(&table, columns);
        let map = Map::scatter(&table, columns, &rows, self.linear || is_map, coloring);
        let map = if is_map { Map { axes: None, ..map } } else { map };
        plot::save(&self.output, &format!("{}: {y} against {x}", title_of(&self.path)), &[Panel::Map(map)])?;
        let summary = Summary::default()
            .fact("rows", rows.len())
            .fact("x", x)
            .fact("y", y)
            .fact("color", color.map(|column| table.name(column)));
        self.summary.as_ref().map_or(Ok(()), |path| write::summary(path, &summary))
    }
}

/// Whether two columns are coordinates of one map, whose axes have one unit and no meaning.
fn is_map(table: &Table, columns: [usize; 2]) -> bool {
    let [x, y] = columns.map(|column| table.header(column).trim_start_matches("new_"));
    let is_coordinate = |name: &str, prefix: &str| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    ["tsne", "umap", "PC"].iter().any(|prefix| is_coordinate(x, prefix) && is_coordinate(y, prefix))
}

/// The first map's first two coordinates, or else the first two columns of measurements.
fn usual_columns(table: &Table) -> Result<[usize; 2]> {
    let map = (1..table.width()).map(|column| [column - 1, column]).find(|&pair| is_map(table, pair));
    let measures = || {
        let roles = Role::of_all(table);
        let mut measures =
            (0..roles.len()).filter(|&column| matches!(roles[column], Role::Measure | Role::Attached));
        Some([measures.next()?, measures.next()?])
    };
    map.or_else(measures).ok_or_else(|| {
        Failure::Usage("the table has no two columns of measurements: name the axes with -x and -y".into())
    })
}
