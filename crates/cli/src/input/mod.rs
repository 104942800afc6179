//! From a file to the numbers that a command computes on.

mod encoding;
mod layout;
mod matrix;
mod missing;
mod notes;
mod npy;
mod number;
mod records;
mod remarks;
mod roles;
mod sample;
mod scan;
mod sheet;
mod table;
mod totals;
mod wanted;

pub use encoding::parse_encoding;
pub use matrix::{Bytes, Matrix};
pub use missing::{Missing, REMEDY};
pub use notes::Notes;
pub use npy::MAGIC;
pub use number::{Decimal, Marks, read_either, trimmed};
pub use roles::Role;
pub use sheet::Conventions;
pub use table::{Table, load};
pub use wanted::Wanted;

use encoding_rs::Encoding;

use crate::failure::{Failure, Result};
use crate::summary::{levels, moments};
use crate::words::{count, list, percent, quoted};

/// The options that say how to read a table.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputOptions {
    /// Compute on these columns only, in this order: names, numbers from 1, or ranges such as 2-5
    #[arg(long, value_name = "A,B,..")]
    pub columns: Vec<String>,
    /// Leave these columns out
    #[arg(long, value_name = "A,B,..")]
    pub drop: Vec<String>,
    /// What to do about missing cells
    #[arg(long, value_name = "HOW")]
    pub missing: Option<Missing>,
    /// One more mark for a missing value, such as -200; may be repeated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub na: Vec<String>,
    /// The decimal mark, for a table that leaves it open
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "LABEL", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Keep the rows that are the sum of others, which are otherwise skipped as totals
    #[arg(long)]
    pub keep_sums: bool,
    /// Columns that the command has another use for.
    #[arg(skip)]
    pub aside: Vec<String>,
    /// A column of weights, whose missing cells count like those of the columns computed on.
    #[arg(skip)]
    pub weights: Option<String>,
    /// Whether the columns are a latitude and a longitude, to be put in that order.
    #[arg(skip)]
    pub places: bool,
    /// Compute, and save any model, in f32, as a microcontroller does
    #[arg(long = "f32")]
    pub single: bool,
    /// What a saved model needs, in place of any other choice of columns and float.
    #[arg(skip)]
    pub wanted: Option<Wanted>,
    /// The decimal mark that was saved with it.
    #[arg(skip)]
    pub saved_decimal: Option<Decimal>,
}

/// How much the reader may decide for the user. Whatever it decides, it notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latitude {
    /// Values change only where an option says so.
    AsGiven,
    /// Also fill missing cells, honour a number that evidently marks them, and leave out constant columns.
    Tidy,
}

/// A table, and the part of it that is computed on.
#[derive(Debug)]
pub struct Input {
    /// All the rows and columns.
    pub table: Table,
    /// What each of the table's columns is for.
    pub roles: Vec<Role>,
    /// The table's column for each column of [`Input::matrix`].
    pub used: Vec<usize>,
    /// What the reader skipped, filled or suspects, in sentences.
    pub notes: Notes,
    /// The marks for a missing value.
    pub marks: Marks,
    complete: missing::Complete,
}

impl Input {
    /// Reads a table and picks its columns.
    pub fn read(bytes: Bytes, options: &InputOptions, latitude: Latitude) -> Result<Self> {
        let (mut notes, marks) = (Notes::default(), Marks::new(&options.na));
        let conventions = Conventions {
            marks: &marks,
            names: options.wanted.as_ref().map_or(&[], |wanted| &wanted.names),
            decimal: options.decimal,
            usual_decimal: options.saved_decimal,
            encoding: options.encoding,
            // A model takes each row on its own, whatever the others are.
            skips_sums: !options.keep_sums && options.wanted.is_none(),
        };
        let table = Table::read(bytes, conventions, &mut notes)?;
        let complaint = table.sheet.as_ref().and_then(|sheet| sheet.encoding_complaint.clone());
        Self::pick(table, (options, latitude), marks, notes)
            .map_err(|failure| failure.besides(complaint.as_deref()))
    }

    fn pick(
        table: Table,
        (options, latitude): (&InputOptions, Latitude),
        mut marks: Marks,
        mut notes: Notes,
    ) -> Result<Self> {
        let (roles, mut used) = match &options.wanted {
            Some(wanted) => wanted.select(&table, &mut notes)?,
            None => select(&table, options, latitude)?,
        };
        if options.places
            && let [first, second] = used[..]
            && roles::is_longitude_first(table.header(first), table.header(second))
        {
            used.reverse();
            notes.push(format!(
                "Took {} for the latitude and {} for the longitude.",
                table.mention(second),
                table.mention(first)
            ));
        }
        let weights = options
            .weights
            .as_ref()
            .map(|name| table.find(name, "--weights"))
            .transpose()?
            .map(|found| found[0]);
        if options.wanted.is_none()
            && options.columns.is_empty()
            && (0..roles.len())
                .any(|column| roles[column] != Role::Excluded && has_garbled_numbers(&table, column))
        {
            return Err(Failure::Data("some numbers cannot be read".into()));
        }
        used.iter()
            .chain(&weights)
            .try_for_each(|&column| check_numbers(&table, column, options.saved_decimal))?;
        assumed_mark(&table, &used).into_iter().for_each(|note| notes.push(note));

        let tidy = latitude == Latitude::Tidy;
        if options.na.is_empty()
            && (tidy || table.sheet.is_some())
            && let Some((mark, is_evident)) = missing::suspected_mark(&table.numbers, &used)
        {
            let suspicion = format!("{mark} looks like a mark for a missing value");
            if tidy && is_evident && !missing::is_also_a_value(&table.numbers, &used, mark) {
                marks = Marks::new(&[mark.to_string()]);
                notes.change(format!("{suspicion}, and was taken as one; --na NA keeps it as a number."));
            } else {
                notes.push(format!("{suspicion}, but was used as a number; if it is one, add --na {mark}."));
            }
        }
        let policy = options.missing.or(tidy.then_some(Missing::Median));
        let mut complete = missing::complete(
            &table,
            (&used, weights),
            &marks,
            (policy, options.wanted.is_none()),
            &mut notes,
        )?;
        let given = complete.matrix.as_ref().unwrap_or(&table.numbers);
        let single =
            options.wanted.as_ref().map_or(options.single || given.is_single(), |wanted| wanted.single);
        if single != given.is_single() {
            complete.matrix = Some(given.in_other_float()?);
        }
        Ok(Self { table, roles, used, notes, marks, complete })
    }

    /// The numbers to compute on.
    pub fn matrix(&self) -> &Matrix {
        self.complete.matrix.as_ref().unwrap_or(&self.table.numbers)
    }

    /// The table's row for each row of [`Input::matrix`], if totals or `--missing drop` left some out.
    pub fn kept(&self) -> Option<&[usize]> {
        self.complete.kept.as_deref()
    }

    /// The table's row for a row of [`Input::matrix`].
    pub fn table_row(&self, row: usize) -> usize {
        self.kept().map_or(row, |kept| kept[row])
    }

    /// The numbers of one of the table's columns in `rows` of [`Input::matrix`], with NaN where one is missing.
    pub fn observed(&self, column: usize, rows: impl Iterator<Item = usize>) -> impl Iterator<Item = f64> {
        let value = self.table.numbers.reader();
        let cells = rows.map(move |row| value(self.table_row(row), column));
        cells.map(|cell| if self.marks.has_number(cell) { f64::NAN } else { cell })
    }

    /// The share of one of the table's columns that is missing in the rows of [`Input::matrix`].
    pub fn missing_share(&self, column: usize) -> f64 {
        let rows = self.matrix().rows;
        self.observed(column, 0..rows).filter(|cell| cell.is_nan()).count() as f64 / rows as f64
    }

    /// The weight of each row of [`Input::matrix`], if a column holds them.
    pub fn weights(&self) -> Option<&[f64]> {
        self.complete.weights.as_deref()
    }

    /// The names of the columns of [`Input::matrix`].
    pub fn names(&self) -> Vec<String> {
        self.used.iter().map(|&column| self.table.name(column)).collect()
    }

    /// The columns that are not computed on, except those with neither a name nor values.
    pub fn left_out(&self) -> impl Iterator<Item = (usize, &Role)> {
        let is_void = |column, role: &Role| *role == Role::Empty && self.table.header(column).is_empty();
        self.roles
            .iter()
            .enumerate()
            .filter(move |&(column, role)| *role != Role::Measure && !is_void(column, role))
    }

    /// What was read and what was left out, in sentences.
    pub fn account(&self) -> Vec<String> {
        let (rows, columns) = (count(self.table.numbers.rows, "row"), count(self.used.len(), "column"));
        let mut lines = vec![format!("Read {rows}; using {columns}.")];
        let unasked = self.left_out().filter(|(_, role)| **role != Role::Excluded);
        let reasons =
            list(unasked.map(|(column, role)| format!("{} ({})", self.table.mention(column), role.reason())));
        if !reasons.is_empty() {
            lines.push(format!("Not computed on: {reasons}. --columns chooses otherwise."));
        }
        lines.extend(self.notes.all());
        lines
    }

    /// A warning, if one column holds so much of the variance that it decides every distance.
    pub fn dominance(&self) -> Option<String> {
        let variance = |column| moments(&self.matrix().column_sample(column, 4096)).1;
        let variances: Vec<f64> = (0..self.used.len()).map(variance).collect();
        let (column, largest) = variances.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        let share = largest / variances.iter().sum::<f64>();
        (variances.len() > 1 && share > 0.9).then(|| {
            let (name, share) = (self.table.mention(self.used[column]), percent(share));
            format!("{name} has {share} of the variance, so it decides nearly every distance. --scale standard gives each column equal weight.")
        })
    }
}

/// Each column's role once the options have had their say, and the columns to compute on.
fn select(table: &Table, options: &InputOptions, latitude: Latitude) -> Result<(Vec<Role>, Vec<usize>)> {
    let find_all = |lists: &[String], option: &str| -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        for names in lists {
            // A name may hold a comma itself.
            match table.find(names, option) {
                Ok(found) => columns.extend(found),
                Err(_) => names
                    .split(',')
                    .try_for_each(|name| table.find(name, option).map(|found| columns.extend(found)))?,
            }
        }
        Ok(columns)
    };
    let mut roles = roles::guess(table);
    let named = find_all(&options.columns, "--columns")?;
    if !named.is_empty() {
        roles.iter_mut().filter(|role| **role == Role::Measure).for_each(|role| *role = Role::Excluded);
        named.iter().for_each(|&column| roles[column] = Role::Measure);
    }
    find_all(&options.drop, "--drop")?.into_iter().for_each(|column| roles[column] = Role::Excluded);
    find_all(options.weights.as_slice(), "--weights")?
        .into_iter()
        .for_each(|column| roles[column] = Role::Excluded);
    find_all(&options.aside, "an option")?.into_iter().for_each(|column| roles[column] = Role::Excluded);
    for (column, role) in roles.iter_mut().enumerate() {
        if latitude == Latitude::Tidy && *role == Role::Measure && table.numbers.rows > 1 {
            let constant = levels(table.numbers.column(column), 1).is_some_and(|levels| levels.len() == 1);
            *role = if constant { Role::Constant } else { Role::Measure };
        }
    }
    let mut used: Vec<usize> = (0..roles.len()).filter(|&column| roles[column] == Role::Measure).collect();
    used.sort_by_cached_key(|column| named.iter().position(|other| other == column));
    if used.is_empty() {
        let reasons = roles
            .iter()
            .enumerate()
            .map(|(column, role)| format!("{} ({})", table.mention(column), role.reason()));
        return Err(Failure::Data(format!(
            "no column is left to compute on: {}; name some with --columns",
            list(reasons)
        )));
    }
    Ok((roles, used))
}

/// Whether a column would be numbers but for bytes that are not UTF-8, such as another encoding's £.
fn has_garbled_numbers(table: &Table, column: usize) -> bool {
    let is_number =
        |cell: &str| read_either(cell.replace(char::REPLACEMENT_CHARACTER, "").as_bytes()).is_some();
    let sheet = table.sheet.as_ref().filter(|sheet| sheet.encoding_complaint.is_some());
    let word = sheet.and_then(|sheet| sheet.tallies[column].first_word.as_ref());
    word.is_some_and(|word| is_number(&word.text) && word.text.contains(char::REPLACEMENT_CHARACTER)) && {
        let mut cells = table.texts(column, 0..table.numbers.rows.min(100));
        cells.retain(|cell| !cell.is_empty());
        10 * cells.iter().filter(|cell| is_number(cell)).count() >= 8 * cells.len()
    }
}

/// A note on the decimal mark, if the table leaves it open and it matters.
fn assumed_mark(table: &Table, used: &[usize]) -> Option<String> {
    let sheet = table.sheet.as_ref()?;
    let (column, cell) = used.iter().find_map(|&column| Some((column, sheet.open_number(column)?)))?;
    let (own, other) =
        if sheet.decimals[column] == Decimal::Point { ("point", "comma") } else { ("comma", "point") };
    let is_plain = sheet.layout.separator == b',' && own == "point" && cell.text.contains('.');
    let (cell, name) = (quoted(&cell.text), table.mention(column));
    (!is_plain).then(|| {
        format!(
            "Read {cell} in {name} as in a table with decimal {own}s; --decimal {other} reads it otherwise."
        )
    })
}

/// Refuses a column that holds a word, or a number that could mean two things.
fn check_numbers(table: &Table, column: usize, saved: Option<Decimal>) -> Result<()> {
    let Some(sheet) = &table.sheet else { return Ok(()) };
    let (tally, name) = (&sheet.tallies[column], table.mention(column));
    let in_doubt = sheet.doubtful_number(column, saved);
    let (cell, fault) = match (&tally.first_word, in_doubt) {
        (Some(word), _) => {
            let remedy = "correct it, mark it as missing with --na, or leave the column out with --drop";
            (
                word,
                format!(
                    "is not a finite number like the column's others ({} in all): {remedy}",
                    count(tally.words, "such cell")
                ),
            )
        }
        (None, Some(number)) => {
            let mark = if number.text.contains(',') { "comma" } else { "point" };
            (
                number,
                format!(
                    "may have a decimal {mark} or a thousands {mark}: say which with --decimal comma or --decimal point"
                ),
            )
        }
        (None, None) => return Ok(()),
    };
    Err(Failure::Data(format!(
        "line {}: {} in {name} {fault}",
        sheet.line_at(cell.offset),
        quoted(&cell.text)
    )))
}
