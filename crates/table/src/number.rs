//! What one cell holds: a number as people spell it, a mark for missing, or a word.

/// The character between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub fn read(self, cell: &[u8]) -> Option<f64> {
        self.read_plain(cell).or_else(|| self.read_formatted(cell))
    }

    /// Reads a number as programs write it.
    pub(crate) fn read_plain(self, cell: &[u8]) -> Option<f64> {
        let plain: Option<f64> = if self == Self::Point { fast_float2::parse(cell).ok() } else { None };
        plain.filter(|value| value.is_finite())
    }

    /// Reads the usual cell in one pass: a sign, digits, and perhaps the mark and more digits, which it counts.
    ///
    /// With up to 15 digits, they and the power of ten are exact, so their quotient is correctly rounded.
    #[inline]
    pub(crate) fn read_short(self, cell: &[u8]) -> Option<(f64, Option<usize>)> {
        const POWERS: [f64; 15] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        let negative = cell.first() == Some(&b'-');
        let digits = &cell[usize::from(negative)..];
        if digits.len() > POWERS.len() || !digits.last()?.is_ascii_digit() {
            return None;
        }
        let (mut whole, mut decimals) = (0, None);
        for (at, &byte) in digits.iter().enumerate() {
            if byte.is_ascii_digit() {
                whole = whole * 10 + i64::from(byte - b'0');
            } else if byte != self.byte() || decimals.replace(digits.len() - at - 1).is_some() {
                return None;
            }
        }
        let size = whole as f64 / POWERS[decimals.unwrap_or(0)];
        Some((f64::from_bits(size.to_bits() | u64::from(negative) << 63), decimals))
    }

    /// Reads what a spreadsheet's number formats add: groups of thousands, a currency, a percent sign, brackets or
    /// a closing minus for a loss, and a dash for no money.
    pub(crate) fn read_formatted(self, cell: &[u8]) -> Option<f64> {
        if cell
            .iter()
            .any(|byte| matches!(byte, b'/' | b':' | b'A'..=b'D' | b'F'..=b'Z' | b'a'..=b'd' | b'f'..=b'z'))
        {
            return None;
        }
        let text = str::from_utf8(cell).ok()?;
        let amount = bare(text);
        if amount == "-" && text.contains(CURRENCIES) {
            return Some(0.0);
        }
        let bracketed = amount.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let loss = bracketed.or(amount.strip_prefix(MINUSES)).or(amount.strip_suffix(MINUSES));
        self.read_size(bare(loss.unwrap_or(amount))).map(|size| if loss.is_some() { -size } else { size })
    }

    fn read_size(self, digits: &str) -> Option<f64> {
        let mark = self.byte() as char;
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
            return None;
        }
        let (whole, fraction) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
        let groups = whole.split([self.other().byte() as char, ' ', '\u{a0}', '\u{202f}', '\'', '’']);
        let is_group = |(index, group): (usize, &str)| match index {
            0 => group == whole || (1..=3).contains(&group.len()) && !group.starts_with('0'),
            _ => group.len() == 3,
        };
        // Nobody groups the digits before an exponent, so 1.957E+03 has a decimal point.
        if !groups.clone().enumerate().all(is_group)
            || fraction.contains(['e', 'E']) && groups.clone().count() > 1
        {
            return None;
        }
        let point = fraction.strip_prefix(mark).map_or(["", fraction], |rest| [".", rest]);
        fast_float2::parse(groups.chain(point).collect::<String>()).ok().filter(|size: &f64| size.is_finite())
    }
}

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
const MINUSES: [char; 2] = ['-', '−'];

/// The bit of [`units`] for a percent sign.
pub const PERCENT: u8 = 1;

/// A bit for each of the percent sign and the currencies that a number bears.
pub fn units(cell: &[u8]) -> u8 {
    let text = str::from_utf8(cell).unwrap_or_default();
    let bit = |symbol: char| {
        ['%'].iter().chain(&CURRENCIES).position(|&unit| unit == symbol).map_or(0, |at| 1 << at)
    };
    text.chars().filter(|symbol| !symbol.is_ascii_digit()).fold(0, |all, symbol| all | bit(symbol))
}

/// True or false, in any letter case.
pub fn read_flag(cell: &[u8]) -> Option<bool> {
    [false, true].into_iter().find(|&flag| cell.eq_ignore_ascii_case(if flag { b"true" } else { b"false" }))
}

/// The shortest digits that tell a finite number, with its sign, and the power of ten of the last: 225 and -2 for 2.25.
pub fn digits(value: f64) -> (String, i32) {
    let text = format!("{value:e}");
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    (digits.replace('.', ""), exponent.parse().unwrap_or(0) - decimals as i32)
}

/// An amount without the spaces and symbols around it.
fn bare(amount: &str) -> &str {
    let ornament = |c: char| c.is_whitespace() || c == '%' || CURRENCIES.contains(&c);
    amount.trim_start_matches(|c| c == '+' || ornament(c)).trim_end_matches(ornament)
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
    "na",
    "n/a",
    "n.a.",
    "nan",
    "-nan",
    "+nan",
    "-nan(ind)",
    "null",
    "none",
    "missing",
    "<na>",
    "\\n",
    "#n/a",
    "#nv",
];

/// The marks for a missing value: the usual ones, and those of `--na`.
#[derive(Clone, Debug, Default)]
pub struct MissingMarks {
    words: Vec<String>,
    numbers: Vec<f64>,
}

impl MissingMarks {
    /// The usual marks and `extra`. A number stands for all its spellings: -200 covers -200,0.
    pub fn new(extra: &[String]) -> Self {
        let numbers = extra.iter().filter_map(|mark| read_either(mark.as_bytes())).collect();
        Self { words: extra.to_vec(), numbers }
    }

    /// The marks beyond the usual ones.
    pub fn extra(&self) -> &[String] {
        &self.words
    }

    /// Whether a cell that is not a number marks a missing value.
    pub fn has_word(&self, cell: &[u8]) -> bool {
        let spells = |mark: &str| cell.eq_ignore_ascii_case(mark.as_bytes());
        cell.iter().all(|byte| b"-.*?".contains(byte))
            // A spreadsheet's errors, in any language: #DIV/0!, #NAME?, #WERT!.
            || matches!(cell, [b'#', name @ .., b'!' | b'?'] if name.len() >= 3 && !name.contains(&b' '))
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
            ("1.957E+03", Some(1957.0), None),
            ("0,232", None, Some(0.232)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("1.234,5", None, Some(1234.5)),
            ("1\u{a0}234,5", None, Some(1234.5)),
            ("-$1,234,567.25", Some(-1234567.25), None),
            ("−3", Some(-3.0), Some(-3.0)),
            ("12 %", Some(12.0), Some(12.0)),
            ("$(1,387.63)", Some(-1387.63), None),
            ("(1.387,63) €", None, Some(-1387.63)),
            ("($12)", Some(-12.0), Some(-12.0)),
            ("1387.63-", Some(-1387.63), None),
            ("$ -", Some(0.0), Some(0.0)),
            ("- €", Some(0.0), Some(0.0)),
            ("-", None, None),
            ("-5-", None, None),
            ("(-5)", None, None),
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

    #[test]
    fn short_numbers_are_rounded_as_the_standard_library_rounds_them() {
        let mut stream = skerry_core::Stream::new(0);
        for _ in 0..20_000 {
            let mut cell: String =
                (0..=stream.below(14)).map(|_| char::from(b'0' + stream.below(10) as u8)).collect();
            let decimals = 1 + stream.below(cell.len());
            cell.insert(cell.len() - decimals, '.');
            cell.insert_str(0, ["", "-"][stream.below(2)]);
            let wanted = Some((cell.parse().unwrap(), Some(decimals)));
            assert_eq!(Point.read_short(cell.as_bytes()), wanted);
            assert_eq!(Comma.read_short(cell.replace('.', ",").as_bytes()), wanted);
        }
        for cell in ["", "-", "1.2.3", "1,5", "1e5", "--1", "1234567890123456"] {
            assert_eq!(Point.read_short(cell.as_bytes()), None, "{cell}");
        }
    }
}
