//! From a table to the numbers that a command computes on.

mod categories;
mod checks;
mod distances;
mod marks;
mod missing;
mod select;
mod sparse;
mod wanted;

use bytes::Bytes;

use self::categories::Category;
pub use self::checks::check_numbers;
use self::distances::Square;
use self::missing::Needed;
pub use self::missing::REMEDY;
use self::select::Chosen;
pub use self::wanted::Wanted;
use crate::failure::{Failure, Result};
use crate::matrix::Matrix;
use crate::number::Decimal;
use crate::options::{Missing, Reading, Selection};
use crate::roles::{Role, is_longitude_first};
use crate::sparse::Sparse;
use crate::statistics::{moments, quantile};
use crate::table::Table;
use crate::words::{count, grouped, percent};

/// A table, and the part of it that is computed on.
///
/// ```
/// use skerry_table::{Input, Reading, Selection};
///
/// let selection = Selection { categories: vec!["town".into()], ..Selection::default() };
/// let input = Input::read("id,age,town\n7,31,Ayr\n9,45,Ely\n", &Reading::default(), &selection)?;
/// assert_eq!(input.names(), ["age", "town=Ayr", "town=Ely"]);
/// assert_eq!(input.matrix().values::<f64>(), [31.0, 1.0, 0.0, 45.0, 0.0, 1.0]);
/// # Ok::<(), skerry_table::Failure>(())
/// ```
#[derive(Debug)]
pub struct Input {
    /// All the rows and columns.
    pub table: Table,
    /// What each of the table's columns is for.
    pub roles: Vec<Role>,
    /// The table's column for each column of [`Input::matrix`].
    pub used: Vec<usize>,
    /// For each of the last columns of [`Input::matrix`], the category that it marks with a 1.
    pub categories: Vec<String>,
    /// The table's columns that are written beside a result.
    pub carried: Vec<usize>,
    /// Whether [`Input::matrix`] holds the distances between the rows.
    pub is_precomputed: bool,
    matrix: Matrix,
    /// Sparse rows, and any names of their columns.
    sparse: Option<(Sparse, Vec<String>)>,
    kept: Option<Vec<usize>>,
    weights: Option<Vec<f64>>,
    is_filled: bool,
}

impl Input {
    /// Reads a table, and picks the columns to fit a model to.
    pub fn read(bytes: impl Into<Bytes>, reading: &Reading, selection: &Selection) -> Result<Self> {
        let keep_sums = reading.keep_sums || selection.precomputed;
        Self::pick(bytes.into(), &Reading { keep_sums, ..reading.clone() }, selection, None)
    }

    /// Reads a table, and picks the columns that a saved model needs. Of the `selection`, only what to keep and what
    /// concerns missing cells count. No row is a total: a model takes each on its own, whatever the others are.
    pub fn read_for(
        wanted: &Wanted,
        bytes: impl Into<Bytes>,
        reading: &Reading,
        selection: &Selection,
    ) -> Result<Self> {
        let reading = Reading { keep_sums: true, names: wanted.names.clone(), ..reading.clone() };
        let missing = selection.missing.or((!wanted.fills.is_empty()).then_some(Missing::Median));
        let selection = Selection {
            missing,
            keep: selection.keep.clone(),
            directions: selection.directions,
            ..Selection::default()
        };
        Self::pick(bytes.into(), &reading, &selection, Some(wanted))
    }

    fn pick(bytes: Bytes, reading: &Reading, selection: &Selection, wanted: Option<&Wanted>) -> Result<Self> {
        let mut table = Table::read(bytes, reading)?;
        if let Some(sparse) = table.sparse.take() {
            return Self::of_sparse(table, sparse, (reading, selection), wanted);
        }
        let complaint = table.own().spelling.encoding_complaint.clone();
        let attempt = || {
            let mut roles = Role::of_all(&table);
            let chosen = match wanted {
                Some(wanted) => {
                    let mut numbers = wanted.select(&mut table, &roles)?;
                    let categories =
                        numbers.split_off(wanted.names.len().saturating_sub(wanted.categories.len()));
                    Chosen { numbers, categories, weights: None }
                }
                None => choose(&mut table, &mut roles, selection)?,
            };
            select::assign(&mut roles, &chosen);
            check_numbers(
                &table,
                &[&chosen.numbers, chosen.weights.as_slice()].concat(),
                reading.usual_decimal,
            )?;
            checks::assumed_mark(&table, &chosen.numbers).into_iter().for_each(|note| table.notes.push(note));
            let mut input = Self {
                carried: select::carried(&table, &roles, &selection.keep)?,
                matrix: table.own().numbers.clone(),
                used: chosen.numbers.clone(),
                is_precomputed: selection.precomputed,
                table,
                roles,
                categories: Vec::new(),
                sparse: None,
                kept: None,
                weights: None,
                is_filled: false,
            };
            let is_single =
                wanted.map_or(selection.single || input.matrix.is_single(), |wanted| wanted.single);
            if selection.precomputed {
                input.matrix = Square::new(&input.table, &input.used).matrix(is_single)?;
                return Ok(input);
            }
            if reading.na.is_empty() && (selection.tidy || !input.table.own().tallies.is_empty()) {
                marks::notice(&mut input.table, &chosen.numbers, selection.tidy);
            }
            let policy = selection.missing.or(selection.tidy.then_some(Missing::Median));
            input.gather(&chosen, (policy, is_single), wanted).map(|()| input)
        };
        attempt().map_err(|failure: Failure| failure.besides(complaint.as_deref()))
    }

    /// Makes the matrix of the `chosen` columns, with their missing cells dealt with.
    fn gather(
        &mut self,
        chosen: &Chosen,
        (policy, is_single): (Option<Missing>, bool),
        wanted: Option<&Wanted>,
    ) -> Result<()> {
        let (numbers, sources) = (chosen.numbers.len(), wanted.map(Wanted::sources).unwrap_or_default());
        let mut categories = Vec::new();
        for (at, &column) in (numbers..).zip(&chosen.categories) {
            let saved = wanted
                .map(|wanted| &wanted.categories[sources[at].start - numbers..sources[at].end - numbers]);
            categories.push(Category::new(&mut self.table, column, saved)?);
        }
        let table = &self.table;
        let plain = |&column: &usize| Needed {
            column,
            values: table.column(column).values(),
            is_category: false,
            fill: f64::NAN,
        };
        let coded = chosen.categories.iter().zip(&categories);
        let coded = coded.map(|(column, own)| Needed {
            values: own.codes.column(0),
            is_category: true,
            ..plain(column)
        });
        let mut needed: Vec<_> =
            chosen.numbers.iter().map(plain).chain(coded).chain(chosen.weights.iter().map(plain)).collect();
        for (needed, columns) in needed.iter_mut().zip(sources) {
            let Some(fills) = wanted.and_then(|wanted| wanted.fills.get(columns)) else { break };
            let code = || fills.iter().position(|&fill| fill == 1.0).map_or(-1.0, |code| code as f64);
            needed.fill = if needed.is_category { code() } else { fills[0] };
        }
        let outcome =
            missing::complete(table, &mut needed, policy, (wanted.is_none(), chosen.weights.is_none()))?;

        // Each column of the matrix: where it comes from, and any category that it marks.
        let mut features: Vec<(Needed<'_>, Option<f64>)> =
            needed[..numbers].iter().map(|&own| (own, None)).collect();
        for (own, category) in needed[numbers..].iter().zip(&categories) {
            features.extend((0..category.names.len()).map(|code| (*own, Some(code as f64))));
            self.categories.extend(category.names.iter().cloned());
        }
        self.used = features.iter().map(|(own, _)| own.column).collect();
        let (kept, given) = (outcome.kept.as_deref(), &self.matrix);
        let (rows, source) =
            (kept.map_or(table.rows(), <[usize]>::len), |row: usize| kept.map_or(row, |kept| kept[row]));
        self.weights = chosen
            .weights
            .map(|_| (0..rows).map(|row| needed[needed.len() - 1].filled(source(row), table)).collect());
        let is_whole = kept.is_none() && outcome.note.is_none() && categories.is_empty();
        if !(is_whole && is_single == given.is_single() && self.used.iter().copied().eq(0..given.columns)) {
            self.matrix = Matrix::in_float(is_single, (rows, features.len()), |row, column| {
                let (own, code) = &features[column];
                let value = own.filled(source(row), table);
                code.map_or(value, |code| f64::from(value == code))
            })?;
        }
        (self.kept, self.is_filled) = (outcome.kept, policy == Some(Missing::Median));
        outcome.note.into_iter().for_each(|note| self.table.notes.change(note));
        Ok(())
    }

    /// The numbers to compute on.
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    /// The table's row for each row of [`Input::matrix`], if totals or rows with missing cells were left out.
    pub fn kept(&self) -> Option<&[usize]> {
        self.kept.as_deref()
    }

    /// The table's row for a row of [`Input::matrix`].
    pub fn table_row(&self, row: usize) -> usize {
        self.kept().map_or(row, |kept| kept[row])
    }

    /// The table's rows for `rows` of [`Input::matrix`].
    pub fn table_rows(&self, rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = usize> {
        rows.into_iter().map(|row| self.table_row(row))
    }

    /// The numbers of one of the table's columns in `rows` of [`Input::matrix`], with NaN where one is missing.
    pub fn observed(&self, column: usize, rows: impl Iterator<Item = usize>) -> impl Iterator<Item = f64> {
        self.table.observed(column, self.table_rows(rows))
    }

    /// The share of one of the table's columns that is missing in the rows of [`Input::matrix`].
    pub fn missing_share(&self, column: usize) -> f64 {
        let rows = self.matrix.rows;
        self.observed(column, 0..rows).filter(|cell| cell.is_nan()).count() as f64 / rows as f64
    }

    /// The weight of each row of [`Input::matrix`], if a column holds them.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// How many columns of [`Input::matrix`] hold numbers. Those of categories follow.
    pub fn number_columns(&self) -> usize {
        self.used.len() - self.categories.len()
    }

    /// The names of the columns of [`Input::matrix`]. A category's is such as `town=Ely`.
    pub fn names(&self) -> Vec<String> {
        if let Some((sparse, names)) = &self.sparse {
            return (0..sparse.columns)
                .map(|column| names.get(column).cloned().unwrap_or_else(|| format!("column {}", column + 1)))
                .collect();
        }
        let mut names: Vec<String> = self.used.iter().map(|&column| self.table.name(column)).collect();
        let marked = names[self.number_columns()..].iter_mut().zip(&self.categories);
        marked.for_each(|(name, category)| *name = format!("{name}={category}"));
        names
    }

    /// The column that best tells the rows apart, if any does.
    pub fn naming_column(&self) -> Option<usize> {
        let roles = [Role::Identifier, Role::Text, Role::Code, Role::Date, Role::Counter];
        roles.iter().find_map(|wanted| self.roles.iter().position(|role| role == wanted))
    }

    /// For each of the table's columns of categories, the share of the rows that each category has.
    fn shares(&self) -> impl Iterator<Item = Vec<f64>> {
        let mut next = self.number_columns();
        self.used[next..].chunk_by(|a, b| a == b).map(move |block| {
            next += block.len();
            let share = |column| self.matrix.column(column).iter().sum::<f64>() / self.matrix.rows as f64;
            (next - block.len()..next).map(share).collect()
        })
    }

    /// What to multiply each category's column by, so that those of one of the table's columns count as one: they get
    /// a variance of 1 in all if `by_variance`, and otherwise put a distance of 1 between two categories.
    pub fn category_weights(&self, by_variance: bool) -> Vec<f64> {
        let weights = |shares: Vec<f64>| {
            let variance: f64 = shares.iter().map(|share| share * (1.0 - share)).sum();
            vec![1.0 / if by_variance && variance > 0.0 { variance } else { 2.0 }.sqrt(); shares.len()]
        };
        self.shares().flat_map(weights).collect()
    }

    /// What a model of this input needs of new rows. It has fills if this input's missing cells were to be filled.
    pub fn wanted(&self) -> Wanted {
        let mut fills = Vec::new();
        if self.is_filled {
            // Filling a column with its median leaves that as it was, and so too with its commonest category.
            let median = |column| quantile(&mut Vec::from_iter(self.matrix.column(column).iter()), 0.5);
            fills.extend((0..self.number_columns()).map(median));
            for shares in self.shares() {
                let most = (0..shares.len())
                    .fold(0, |most, next| if shares[next] > shares[most] { next } else { most });
                fills.extend((0..shares.len()).map(|category| f64::from(category == most)));
            }
        }
        let names = match &self.sparse {
            Some((sparse, names)) => {
                (0..sparse.columns).map(|column| names.get(column).cloned().unwrap_or_default()).collect()
            }
            None => Wanted::names_of(&self.table, &self.used, !self.categories.is_empty()),
        };
        Wanted { names, categories: self.categories.clone(), fills, single: self.matrix.is_single() }
    }

    /// The decimal mark that the numbers were read with, unless the columns differ or the table shows none.
    pub fn decimal(&self) -> Option<Decimal> {
        let columns = || self.used[..self.number_columns()].iter().map(|&column| self.table.column(column));
        let mark = columns().find(|column| column.shows_decimal())?.decimal();
        columns().all(|column| column.decimal() == mark).then_some(mark)
    }

    /// The columns that are not computed on, except those with neither a name nor values.
    pub fn left_out(&self) -> impl Iterator<Item = (usize, &Role)> {
        let is_used = |role: &Role| matches!(role, Role::Measure | Role::Category);
        self.roles
            .iter()
            .enumerate()
            .filter(move |&(column, role)| !is_used(role) && !select::is_void(&self.table, column))
    }

    /// What was read and what was left out, in sentences.
    pub fn account(&self) -> Vec<String> {
        let (rows, coded) = (
            count(self.table.rows(), "row"),
            self.used[self.number_columns()..].chunk_by(|a, b| a == b).count(),
        );
        let columns = count(self.number_columns() + coded, "column");
        let mut lines = vec![match (self.sparse(), coded) {
            (Some(sparse), _) => self.sparse_account(sparse),
            _ if self.is_precomputed => format!("Read the distances between {rows}."),
            (_, 0) => format!("Read {rows}; using {columns}."),
            _ => format!(
                "Read {rows}; using {columns}, {coded} of them with {} categories in all.",
                grouped(self.categories.len())
            ),
        }];
        let own = self
            .left_out()
            .filter(|&(column, role)| *role != Role::Excluded && column < self.table.own().numbers.columns);
        let reasons = select::reasons(&self.table, &self.roles, own.map(|(column, _)| column));
        if !reasons.is_empty() {
            lines.push(format!("Not computed on: {reasons}. --columns chooses otherwise."));
        }
        lines.extend(self.table.notes.all());
        lines
    }

    /// A warning, if one column holds so much of the variance that it decides every distance.
    pub fn dominance(&self) -> Option<String> {
        let variance = |column| moments(&self.matrix.column(column).sample(4096)).1;
        let variances: Vec<f64> = (0..self.used.len()).map(variance).collect();
        let (column, largest) = variances.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        let share = largest / variances.iter().sum::<f64>();
        (variances.len() > 1 && share > 0.9 && !self.is_precomputed).then(|| {
            let (name, share) = (self.table.mention(self.used[column]), percent(share));
            format!("{name} has {share} of the variance, so it decides nearly every distance. --scale standard gives each column equal weight.")
        })
    }
}

/// The columns to fit a model to.
fn choose(table: &mut Table, roles: &mut [Role], selection: &Selection) -> Result<Chosen> {
    let mut chosen = select::choose(table, roles, selection)?;
    let is_guessed = selection.columns.is_empty();
    let square = is_guessed.then(|| distances::square(table, roles)).flatten();
    if selection.precomputed {
        chosen.numbers = square.unwrap_or(chosen.numbers);
        if chosen.numbers.len() != table.rows() {
            return Err(distances::not_square(table, chosen.numbers.len()));
        }
    } else if square.is_some_and(|columns| Square::new(table, &columns).is_distances()) {
        return Err(Failure::Data(
            "the table is square and symmetric with a zero diagonal, so it seems to hold distances: give it to a command such as linkage with --precomputed, or name the --columns to take its lines for rows of measurements".into(),
        ));
    }
    if is_guessed
        && (0..roles.len()).any(|column| roles[column] != Role::Excluded && checks::is_garbled(table, column))
    {
        return Err(Failure::Data("some numbers cannot be read".into()));
    }
    if chosen.numbers.is_empty() && chosen.categories.is_empty() {
        return Err(select::nothing_left(table, roles));
    }
    if let [first, second] = chosen.numbers[..]
        && selection.places
        && is_longitude_first(table.header(first), table.header(second))
    {
        chosen.numbers.reverse();
        let (latitude, longitude) = (table.mention(second), table.mention(first));
        table.notes.push(format!("Took {latitude} for the latitude and {longitude} for the longitude."));
    }
    Ok(chosen)
}
