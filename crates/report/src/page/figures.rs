//! Numbers, with the digits that matter.

use skerry_table::words::grouped;

/// A score with two decimals, and no sign if it shows as zero.
pub fn hundredths(value: f64) -> String {
    format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0)
}

/// A `value` with three significant digits, or as many more as tell it from others that lie within `spread` of it.
/// Four digits are not grouped, since they may be a year.
pub fn figure(value: f64, spread: f64) -> String {
    let scale = if spread > 0.0 { value.abs().min(spread) } else { value.abs() };
    if value == 0.0 {
        return "0".into();
    } else if !(1e-4..1e12).contains(&value.abs()) {
        return format!("{value:.*e}", 2 + (value.abs() / scale).log10().min(13.0) as usize);
    }
    let text = format!("{:.*}", (2.0 - scale.log10().floor()).clamp(0.0, 15.0) as usize, value.abs());
    let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
    let whole = if whole.len() > 4 { grouped(whole.parse().unwrap_or(0)) } else { whole.into() };
    let (sign, decimals) = (if value < 0.0 { "-" } else { "" }, decimals.trim_end_matches('0'));
    format!("{sign}{whole}{}{decimals}", if decimals.is_empty() { "" } else { "." })
}

#[test]
fn figures_keep_the_digits_that_tell_them_apart() {
    let cases = [(1.001, 0.004), (1957.0, 40.0), (-12345.6, 9e4), (0.012345, 5.0), (2e-9, 1.0), (1.5, 0.0)];
    assert_eq!(
        cases.map(|(value, spread)| figure(value, spread)),
        ["1.001", "1957", "-12,346", "0.0123", "2.00e-9", "1.5"]
    );
    assert_eq!([-0.001, -0.25].map(hundredths), ["0.00", "-0.25"]);
}
