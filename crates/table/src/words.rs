//! Counts, lists, numbers and users' text, as sentences show them.

/// A count with its thousands marked: 12,000.
pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// "1 row", "2,000 rows".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// The most items that a [`list`] shows.
pub const LISTED: usize = 12;

/// "a", "a and b", "a, b and c"; a long list ends with how many more there are.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > LISTED {
        let more = items.split_off(LISTED - 1).len();
        items.push(format!("{} more", grouped(more)));
    }
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// A user's text on one line, of at most `longest` characters, with nothing that a terminal or XML rejects.
///
/// ```
/// use skerry_table::words::printable;
///
/// assert_eq!(printable("a\x1b[0m\nb", 20), "a [0m b");
/// assert_eq!(printable("季夯揪沉", 3), "季夯…");
/// ```
pub fn printable(text: &str, longest: usize) -> String {
    let tame = |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c };
    let mut line: String = text.chars().map(tame).take(longest).collect();
    if text.chars().nth(longest).is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// A user's text in quotes.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(text, 60))
}

/// A number for people to read: three significant digits, or all of its whole part.
///
/// ```
/// let shown = [0.0, 0.012345, -1.5, 10.0, 99.96, 1234567.8, -4310.0, 2e-9].map(skerry_table::words::rounded);
/// assert_eq!(shown, ["0", "0.0123", "-1.5", "10", "100", "1,234,568", "-4,310", "2.00e-9"]);
/// ```
pub fn rounded(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".into()
    } else if !(1e-4..1e12).contains(&size) {
        format!("{value:.2e}")
    } else if size >= 100.0 {
        format!("{}{}", if value < 0.0 { "-" } else { "" }, grouped(size.round() as usize))
    } else {
        let digits = format!("{value:.*}", (2.0 - size.log10().floor()) as usize);
        digits.trim_end_matches('0').trim_end_matches('.').into()
    }
}

/// A share as a whole percentage, which reads 0% or 100% only if it is.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        hundredths if hundredths > 0.0 && hundredths < 1.0 => "under 1%".into(),
        hundredths if hundredths > 99.0 && hundredths < 100.0 - 1e-9 => "over 99%".into(),
        hundredths => format!("{hundredths:.0}%"),
    }
}
