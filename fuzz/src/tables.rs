//! The reader of tables, on raw bytes, on text made of the pieces of tables, and on `.npy` files.

use skerry_table::{Decimal, Failure, Input, Missing, Reading, Selection, Wanted, parse_encoding};

use crate::{draw::Draw, fit::show};

const MAGIC: &[u8] = b"\x93NUMPY";
#[rustfmt::skip]
const CELLS: &[&str] = &[
    "1", "2", "3.5", "-4", "0", "1,5", "1.234", "1,234", "1.234,5", "1,234.5", "1 234", "1e3", "1e308", "-1e308", "1e999",
    "4.9e-324", "9007199254740993", "0.000000000000000000001234567890123456789", "+.5", "5.", "−3", "12%", "$5", "(7)",
    "-200", "-999", "", " ", "NA", "nan", "inf", "?", "true", "x", "y", "id", "lat", "lon", "é", "#", "sep=;", "Total",
    "2020-01-02", "1/2/2020", "12:30", "\"", "\"\"", "\"1,5\"", "\"a\nb\"", "\u{feff}", "\u{a0}", "\0",
];
const SEPARATORS: &[&str] = &[",", ";", "\t", " ", "|", ", ", "  "];
const LINE_ENDS: &[&str] = &["\n", "\r\n", "\r", "\n\n"];
const ENCODINGS: &[&str] = &["windows-1252", "utf-8", "utf-16le", "shift_jis"];
const NAMES: &[&str] = &["1", "2", "1-2", "2-1", "0", "x", "Y", "x,y", "", "1-18446744073709551615"];

pub fn fuzz(draw: &mut Draw) {
    if draw.one_in(4) {
        return clean(draw);
    }
    let names = |draw: &mut Draw, from: &[&str]| match draw.one_in(4) {
        true => (0..=draw.below(3)).map(|_| draw.pick(from).to_string()).collect(),
        false => vec![],
    };
    let reading = Reading {
        na: names(draw, CELLS),
        decimal: draw.pick(&[None, Some(Decimal::Point), Some(Decimal::Comma)]),
        usual_decimal: draw.pick(&[None, Some(Decimal::Point), Some(Decimal::Comma)]),
        encoding: draw.one_in(8).then(|| parse_encoding(draw.pick(ENCODINGS)).unwrap()),
        keep_sums: draw.one_in(8),
        ..Reading::default()
    };
    let selection = Selection {
        columns: names(draw, NAMES),
        drop: names(draw, NAMES),
        categories: names(draw, NAMES),
        weights: names(draw, NAMES).pop(),
        truth: names(draw, NAMES).pop(),
        keep: names(draw, NAMES),
        missing: draw.pick(&[None, Some(Missing::Drop), Some(Missing::Median)]),
        tidy: draw.flag(),
        precomputed: draw.one_in(16),
        places: draw.one_in(8),
        directions: draw.one_in(8),
        single: draw.one_in(4),
    };
    let mut wanted = Wanted { names: names(draw, CELLS), single: draw.flag(), ..Wanted::default() };
    wanted.categories = names(draw, CELLS).into_iter().take(wanted.names.len()).collect();
    wanted.fills = vec![draw.below(2) as f64; if draw.flag() { wanted.names.len() } else { 0 }];
    let bytes = draw.pick::<fn(&mut Draw) -> Vec<u8>>(&[text, text, npy, |draw| draw.rest().to_vec()])(draw);
    show(&(&reading, &selection, &wanted, String::from_utf8_lossy(&bytes)));
    let read = match wanted.names.is_empty() {
        true => Input::read(bytes.clone(), &reading, &selection),
        false => Input::read_for(&wanted, bytes.clone(), &reading, &selection),
    };
    match read {
        Ok(input) if input.matrix().rows == 0 => assert!(!wanted.names.is_empty(), "a fit has no rows"),
        Ok(input) => judge(&input, &reading, bytes.starts_with(MAGIC)),
        Err(Failure::Data(message) | Failure::Usage(message)) => assert!(!message.is_empty()),
        Err(other) => panic!("{other:?}"),
    }
}

/// A header and lines of plain numbers. Each line is a row with those numbers, unless it is taken for a total.
fn clean(draw: &mut Draw) {
    let (separator, end, columns) = (draw.pick(SEPARATORS), draw.pick(&LINE_ENDS[..3]), 1 + draw.below(5));
    let mut lines = Vec::new();
    while lines.is_empty() || !draw.is_spent() {
        let number = |draw: &mut Draw| f64::from(draw.byte() as i8) / draw.pick(&[1.0, 4.0, 100.0]);
        let line = Vec::from_iter((0..columns).map(|_| number(draw)));
        // Enough to be read in pieces, at times.
        let copies = if lines.len() < 99 && draw.one_in(64) { draw.pick(&[2, 20, 200, 20_000]) } else { 1 };
        lines.extend(vec![line; copies]);
    }
    let mut text = ["a", "b", "c", "d", "e"][..columns].join(separator);
    for line in &lines {
        text += end;
        text += &Vec::from_iter(line.iter().map(f64::to_string)).join(separator);
    }
    text += draw.pick(&[end, ""]);
    show(&text);
    // Naming the columns keeps one that counts up from passing for row numbers.
    let selection = Selection { columns: vec![format!("1-{columns}")], ..Selection::default() };
    let input = Input::read(text, &Reading::default(), &selection).unwrap();
    judge(&input, &Reading::default(), false);
    assert_eq!(input.table.rows(), lines.len(), "a row was lost: {:?}", input.table.notes);
    assert_eq!(input.matrix().rows + input.table.totals().len(), lines.len());
    let (value, mut rest) = (input.matrix().reader(), lines.iter());
    for row in 0..input.matrix().rows {
        let values = Vec::from_iter((0..columns).map(|column| value(row, column)));
        assert!(rest.any(|line| *line == values), "row {row} is none of the lines that are left");
    }
}

fn judge(input: &Input, reading: &Reading, is_matrix: bool) {
    let (table, matrix) = (&input.table, input.matrix());
    assert!(matrix.rows > 0 && matrix.columns == input.names().len());
    assert_eq!(matrix.rows, input.kept().map_or(table.rows(), <[usize]>::len));
    assert!(!input.account().is_empty() && input.dominance().is_none_or(|warning| !warning.contains("NaN")));
    for (place, &column) in input.used.iter().enumerate().take(4) {
        let texts = table.texts(column, 0..table.rows());
        assert_eq!(texts.len(), table.rows(), "a row has no text");
        assert!(!table.locate(input.table_row(matrix.rows - 1), column).is_empty());
        // A matrix that needs no change is left for the algorithms to check.
        assert!(is_matrix || matrix.column(place).iter().all(f64::is_finite), "a cell is not finite");
        if !is_matrix && table.totals().is_empty() && reading.decimal == Some(Decimal::Point) {
            for (text, found) in texts.iter().zip(table.column(column).values().iter()) {
                let expected =
                    text.parse::<f64>().ok().filter(|number| number.is_finite() && reading.na.is_empty());
                assert!(expected.is_none_or(|expected| expected == found), "{text} was read as {found}");
            }
        }
    }
}

/// Lines of cells, of which some are ragged, and some repeat until the text is read in pieces.
fn text(draw: &mut Draw) -> Vec<u8> {
    let (separator, end, columns) = (draw.pick(SEPARATORS), draw.pick(LINE_ENDS), 1 + draw.below(5));
    let (is_utf16, mut text) = (draw.one_in(16), String::new());
    let longest = if draw.one_in(128) { 270_000 } else { 1000 };
    while !draw.is_spent() && text.len() < longest + 1000 {
        let columns = if draw.one_in(16) { draw.below(8) } else { columns };
        let cell = |draw: &mut Draw| match draw.below(8) {
            0..4 => draw.byte().to_string(),
            4 => format!("{:?}", draw.float()),
            5 => [draw.pick(CELLS), draw.pick(CELLS)].concat(),
            _ => draw.pick(CELLS).into(),
        };
        let line = Vec::from_iter((0..columns).map(|_| cell(draw))).join(separator) + end;
        let copies = if draw.one_in(16) { draw.pick(&[2, 5, 20, longest / line.len()]) } else { 1 };
        text += &line.repeat(copies);
    }
    match is_utf16 {
        true => [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        false => text.into_bytes(),
    }
}

fn npy(draw: &mut Draw) -> Vec<u8> {
    let kind =
        draw.pick(&["f8", "f4", "f2", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1", "c8", "U3"]);
    let (order, by_columns) = (draw.pick(&["<", ">", "|"]), draw.pick(&["False", "True"]));
    let shape =
        Vec::from_iter((0..draw.pick(&[2, 2, 1, 0, 3])).map(|_| draw.count(6).to_string())).join(", ");
    let mut header =
        format!("{{'descr': '{order}{kind}', 'fortran_order': {by_columns}, 'shape': ({shape}), }}")
            .into_bytes();
    if draw.one_in(8) {
        let at = draw.below(header.len());
        header[at] = draw.byte();
    }
    header.resize(header.len() + draw.below(8), b' ');
    let (version, length) = (draw.pick(&[1, 2, 3]), (header.len() as u32).to_le_bytes());
    let data = match draw.flag() {
        true => draw.rest().to_vec(),
        false => (0..36).flat_map(|_| draw.float().to_le_bytes()).collect(),
    };
    [MAGIC, &[version, 0], &length[..if version == 1 { 2 } else { 4 }], &header, &data].concat()
}
