//! What one cell holds: a number as people spell it, a mark for missing, or a word.

/// The character between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    /// The mark itself.
    pub fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    /// The other convention, whose decimal mark groups thousands in this one.
    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    /// The finite number that `cell` spells under this convention.
    #[inline]
    pub fn read(self, cell: &[u8]) -> Option<f64> {
        let plain = match self {
            Self::Point => fast_float2::parse(cell).ok(),
            Self::Comma => read_with_comma(cell),
        };
        plain.or_else(|| self.read_formatted(cell)).filter(|value| value.is_finite())
    }

    /// Reads what a spreadsheet's number formats add: groups of thousands, a currency, a percent sign.
    #[cold]
    fn read_formatted(self, cell: &[u8]) -> Option<f64> {
        let ornament = |c: char| c.is_whitespace() || matches!(c, '$' | '€' | '£' | '¥' | '₹' | '%');
        let text = str::from_utf8(cell).ok()?.trim_matches(ornament);
        let unsigned = text.strip_prefix(['-', '−']);
        let digits = unsigned.unwrap_or(text).trim_start_matches(ornament);
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == self.byte() as char) {
            return None;
        }
        let (whole, fraction) = digits.split_once(self.byte() as char).unwrap_or((digits, ""));
        let groups: Vec<&str> =
            whole.split([self.other().byte() as char, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
        if let [first, rest @ ..] = &groups[..]
            && !rest.is_empty()
            && (!(1..=3).contains(&first.len())
                || first.starts_with('0')
                || rest.iter().any(|g| g.len() != 3))
        {
            return None;
        }
        let size: f64 = fast_float2::parse(format!("{}.{fraction}", groups.concat())).ok()?;
        Some(if unsigned.is_some() { -size } else { size })
    }
}

fn read_with_comma(cell: &[u8]) -> Option<f64> {
    let mut buffer = [0; 40];
    let swapped = buffer.get_mut(..cell.len())?;
    for (to, &from) in swapped.iter_mut().zip(cell) {
        *to = match from {
            b',' => b'.',
            b'.' => return None,
            _ => from,
        };
    }
    fast_float2::parse(swapped).ok()
}

/// The number that `cell` spells under either convention.
pub fn read_either(cell: &[u8]) -> Option<f64> {
    Decimal::Point.read(cell).or_else(|| Decimal::Comma.read(cell))
}

/// A cell without its padding, and without the quotes that a space after the separator hid from the reader.
#[inline]
pub fn trimmed(cell: &[u8]) -> &[u8] {
    match cell.trim_ascii() {
        [b'"', inner @ .., b'"'] if cell[0] == b' ' => inner.trim_ascii(),
        bare => bare,
    }
}

const USUAL_MARKS: [&str; 14] = [
    "na", "n/a", "n.a.", "nan", "null", "none", "missing", "<na>", "\\n", "#n/a", "#div/0!", "#value!",
    "#ref!", "#num!",
];

/// The marks for a missing value: the usual ones, and those of `--na`.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    words: Vec<String>,
    numbers: Vec<f64>,
}

impl Marks {
    /// The usual marks and `extra`. A number stands for all its spellings: -200 covers -200,0.
    pub fn new(extra: &[String]) -> Self {
        let numbers = extra.iter().filter_map(|mark| read_either(mark.as_bytes())).collect();
        Self { words: extra.to_vec(), numbers }
    }

    /// Whether a cell that is not a number marks a missing value.
    pub fn has_word(&self, cell: &[u8]) -> bool {
        let spells = |mark: &str| cell.eq_ignore_ascii_case(mark.as_bytes());
        cell.iter().all(|byte| b"-.*?".contains(byte))
            || ["–", "—"].into_iter().chain(USUAL_MARKS).any(spells)
            || self.words.iter().any(|mark| spells(mark))
    }

    /// Whether a number marks a missing value.
    #[inline]
    pub fn has_number(&self, value: f64) -> bool {
        self.numbers.iter().any(|&mark| mark == value || f64::from(mark as f32) == value)
    }

    /// Whether any number does.
    pub fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};

    #[test]
    fn each_spelling_has_its_value_under_each_convention() {
        for (cell, point, comma) in [
            ("12", Some(12.0), Some(12.0)),
            ("-.18", Some(-0.18), None),
            ("1,5e2", None, Some(150.0)),
            ("0,232", None, Some(0.232)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("1.234,5", None, Some(1234.5)),
            ("1\u{a0}234,5", None, Some(1234.5)),
            ("-$1,234,567.25", Some(-1234567.25), None),
            ("−3", Some(-3.0), Some(-3.0)),
            ("12 %", Some(12.0), Some(12.0)),
            ("18.00.00", None, None),
            ("10.03.2004", None, None),
            ("12 34", None, None),
            ("inf", None, None),
            ("1e999", None, None),
            ("$", None, None),
            (".", None, None),
        ] {
            assert_eq!((Point.read(cell.as_bytes()), Comma.read(cell.as_bytes())), (point, comma), "{cell}");
        }
    }
}
