//! The first lines of a text, from which its separator is judged.

use super::header::{Head, numeric_columns};
use super::line::{Kind, Line};
use super::records::{NO_SEPARATOR, Records, line_at};
use crate::failure::{Failure, Result};
use crate::number::MissingMarks;
use crate::words::grouped;

/// How many records, and of how many bytes, the layout is judged on.
const SAMPLE_RECORDS: usize = 120;
const SAMPLE_BYTES: usize = 1 << 20;
/// The most cells in a line.
const MOST_COLUMNS: usize = 1_000_000;

/// The first records under one separator.
pub struct Sample {
    pub separator: u8,
    /// How many comments the text opens with, but for one that is the header.
    pub comments: usize,
    /// The records after those.
    pub lines: Vec<Line>,
    /// The usual number of cells in a line.
    pub width: usize,
    /// Whether any column is mostly numbers.
    pub has_numbers: bool,
    pub head: Head,
}

impl Sample {
    pub fn new(text: &[u8], separator: u8, marks: &MissingMarks) -> Result<Self> {
        let mut records = Records::new(text, 0..text.len(), separator);
        let (mut lines, mut comments, mut last_comment) = (Vec::<Line>::new(), 0, None);
        while let Some((start, record)) = records.read() {
            if record.len() > MOST_COLUMNS {
                let (line, cells, most) =
                    (line_at(text, start), grouped(record.len()), grouped(MOST_COLUMNS));
                return Err(Failure::Data(format!(
                    "line {line} has {cells} cells, past the limit of {most}"
                )));
            }
            let line = Line::new(start, record, separator, marks);
            let is_comment = text[start] == b'#' && (!line.has_numbers() || line.width() < record.len());
            if lines.is_empty() && is_comment {
                comments += 1;
                last_comment = if line.is_rule(0) { last_comment } else { Some(line) };
            } else if line.filled().next().is_some() {
                lines.push(line);
            }
            if lines.len() == SAMPLE_RECORDS || (start > SAMPLE_BYTES && lines.len() > 4) {
                break;
            }
        }
        let numbered = usual_width(lines.iter().filter(|line| line.has_numbers()));
        let has_numbers = numbered.is_some_and(|width| numeric_columns(&lines, width).contains(&true));
        let width = numbered.filter(|_| has_numbers).or_else(|| usual_width(lines.iter())).unwrap_or(0);
        // Only the last comment can name the columns, and only if no other line does.
        let is_named = |line: &Line| has_numbers && line.kinds.iter().all(|&kind| kind == Kind::Word);
        let is_closed = lines.iter().all(|line| line.texts.last().is_some_and(String::is_empty));
        let fits = |line: &Line| line.width() == width || is_closed && line.width() + 1 == width;
        if let Some(comment) = last_comment.filter(|line| fits(line) && !line.has_numbers())
            && !lines.first().is_some_and(is_named)
        {
            lines.insert(0, comment);
            comments -= 1;
        }
        let head =
            if has_numbers { Head::above_numbers(&lines, width) } else { Head::above_words(&lines, width) };
        Ok(Self { separator, comments, lines, width, has_numbers, head })
    }

    /// The sample under the separator that gives the header the width of the rows, or else explains the most numbers.
    pub fn best(text: &[u8], marks: &MissingMarks) -> Result<Self> {
        let under = |separator| Self::new(text, separator, marks);
        let split = [b'|', b',', b';', b'\t'].into_iter().map(under).collect::<Result<Vec<_>>>()?;
        let (whole, spaced) = (under(NO_SEPARATOR)?, under(b' ')?);
        let split =
            split.into_iter().filter(|sample| sample.width > 1 && (sample.has_numbers || sample.is_even()));
        Ok(match split.max_by_key(|sample| (sample.header_fits(), sample.merit(), sample.width)) {
            Some(sample) if sample.header_fits() => sample,
            _ if spaced.has_numbers && spaced.width > 1 && spaced.is_evenly_spaced() => spaced,
            // One name over lines such as 1,5 heads one column of decimal commas.
            Some(sample) if whole.merit() > sample.merit() && sample.lines[0].kinds == [Kind::Word] => {
                let one_column = sample.separator == b',' && sample.lines[1].has_numbers();
                if one_column && whole.lines[1..].iter().all(|line| line.kinds != [Kind::Word]) {
                    whole
                } else {
                    sample
                }
            }
            Some(sample) => sample,
            None if spaced.has_numbers && spaced.merit() > whole.merit() => spaced,
            None => whole,
        })
    }

    fn rows(&self) -> &[Line] {
        &self.lines[self.head.first_row..]
    }

    /// Whether nearly all the rows are equally wide.
    fn is_even(&self) -> bool {
        10 * self.rows().iter().filter(|row| row.width() == self.width).count() >= 9 * self.rows().len()
    }

    /// How many bytes this separator leaves in numbers. A wrong one glues numbers together or cuts them up.
    fn merit(&self) -> usize {
        let cells = self.lines.iter().flat_map(|line| line.texts.iter().zip(&line.kinds));
        cells.filter(|(_, kind)| matches!(kind, Kind::Number(_))).map(|(text, _)| text.len()).sum()
    }

    /// Whether there is a header as wide as most rows, but for a cell of row names or a closing separator.
    fn header_fits(&self) -> bool {
        let Some(names) = self.head.header.map(|at| &self.lines[at].texts) else { return false };
        let full = self.rows().iter().filter(|row| row.width() == self.width && row.has_numbers());
        let is_split = names.len() > 1 && !names.iter().any(|name| name.contains([';', '\t']));
        is_split && names.len().abs_diff(self.width) <= 1 && full.count() * 2 > self.rows().len()
    }

    /// Whether spaces, which also stand within cells, part every line alike and leave no other separator over.
    fn is_evenly_spaced(&self) -> bool {
        let Head { header, first_row } = self.head;
        let is_whole = |(text, &kind): (&String, &Kind)| match kind {
            Kind::Word => header.is_some() && !text.contains([',', ';', '|', '\t']),
            _ => !text.starts_with(',') && !text.ends_with(','),
        };
        let is_even =
            |row: &Line| row.width() == self.width && row.texts.iter().zip(&row.kinds).all(is_whole);
        header.map_or(first_row == 0, |at| self.lines[at].width() == self.width)
            && self.rows().iter().filter(|row| row.has_numbers()).all(is_even)
    }
}

fn usual_width<'a>(lines: impl Iterator<Item = &'a Line> + Clone) -> Option<usize> {
    let widths = lines.map(Line::width);
    widths.clone().max_by_key(|&width| widths.clone().filter(|&other| other == width).count())
}
