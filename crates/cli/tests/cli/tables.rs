//! Tables as people save them, and the numbers that each must give.

use skerry_cli::failure::Failure;
use skerry_cli::input::{Decimal, Input, InputOptions, Latitude, Missing, Role, parse_encoding};

use crate::harness::{Folder, PAIRS, npy};

fn read_with(bytes: impl AsRef<[u8]>, options: &InputOptions) -> Result<Input, Failure> {
    Input::read(Box::new(bytes.as_ref().to_vec()), options, Latitude::AsGiven)
}

fn read(bytes: impl AsRef<[u8]>) -> Input {
    read_with(bytes, &InputOptions::default()).unwrap()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    match read_with(bytes, &InputOptions::default()) {
        Err(Failure::Data(message)) => message,
        other => panic!("expected a refusal, got {:?}", other.map(|input| values(&input))),
    }
}

fn values(input: &Input) -> Vec<f64> {
    let matrix = input.matrix();
    (0..matrix.rows * matrix.columns)
        .map(|at| matrix.reader()(at / matrix.columns, at % matrix.columns))
        .collect()
}

const CLEAN: &str = "name,height,mass\nAda,1.5,1200\nBo,-2.25,30\nCy,3,4\n";
const VALUES: [f64; 6] = [1.5, 1200.0, -2.25, 30.0, 3.0, 4.0];

#[test]
fn every_way_of_saving_a_table_gives_the_same_numbers() {
    let semicolons = CLEAN.replace(',', ";");
    for text in [
        CLEAN.into(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " "),
        CLEAN.replace(',', "   ").replace("Bo", "  Bo"),
        format!("# {}", CLEAN.replace(',', " ")),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("Bo", "\n,,\n  \nBo"),
        CLEAN.replace("Bo", "\"B,\"\"o\"\"\n2\""),
        CLEAN.replace("Ada", ",(m),(kg)\nAda"),
        CLEAN.replace("Ada", ",---,---\nAda"),
        CLEAN.replace("1200", "\"$1,200\""),
        CLEAN.replace("name,", ""),
        CLEAN.replace("name", ""),
        semicolons.replace('.', ","),
        semicolons.replace('.', ",").replace("1200", "1.200"),
        semicolons.replace('.', ",").replace("1200", "1\u{a0}200"),
        "name,height,mass\nAda,\"1,5\",1200\nBo,\"-2,25\",30\nCy,3,4\n".into(),
        format!("\u{feff}{CLEAN}"),
        format!("A survey, 2024\n\n{CLEAN}"),
        format!("A survey,,\n,,\n{CLEAN},,\n,,\n"),
        format!("Who,Sizes,\n{CLEAN}"),
        format!("sep=;\n{semicolons}"),
        format!("```csv\n{CLEAN}```\n"),
        format!("{CLEAN}Total,2.25,1234\n"),
        format!("{CLEAN}Total sales (3),2.25,1234\n"),
        format!("{CLEAN},2.25,1234\n"),
        format!("{CLEAN}Total,2.25,1234\nMax,3,1200\n,,\nA report by Ada,,\n"),
        format!("{CLEAN}\nGenerated on Monday\n"),
        CLEAN.replace("Ada", "All,2.25,1234\nAda"),
        CLEAN.replace("Cy,3,4", "A subtotal,-0.75,1230\nCy,3,4\nC subtotal,3,4\nOverall,2.25,1234"),
        CLEAN.replace("Cy", "\"Cy\nTotal\""),
        CLEAN.replace("Cy", "\"Cy, 1, Main St\nNote: call\""),
        CLEAN.replace("-2.25", "$(2.25)"),
        CLEAN.replace("Bo", "Bo\0"),
        format!("{CLEAN}Sum,2.25,1234\nMean,0.75,411\n"),
    ] {
        let input =
            read_with(&text, &InputOptions::default()).unwrap_or_else(|why| panic!("{text:?}: {why:?}"));
        assert_eq!(
            (values(&input), input.names()),
            (VALUES.into(), vec!["height".into(), "mass".into()]),
            "{text:?}"
        );
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(values(&read(utf16)), VALUES);
}

#[test]
fn a_header_is_told_from_a_row() {
    for (text, names, first) in [
        ("1.5,2\n3,4\n5,6\n", ["column 1", "column 2"], 1.5),
        ("1,5\n2,5\n", ["column 1", "column 2"], 1.0),
        ("A title\n1.5,2\n3,4\n", ["column 1", "column 2"], 1.5),
        ("a,1.5,2\nb,3,4\n", ["column 2", "column 3"], 1.5),
        ("0,1\n1.5,2\n3,4\n", ["0", "1"], 1.5),
        (",0,1\n0,1.5,2\n1,3,4\n2,5,6\n", ["0", "1"], 1.5),
        ("land,1990,1991\nA,1.5,2\nB,3,4\n", ["1990", "1991"], 1.5),
        ("sample,400,410\na,0.1,0.2\nb,0.2,0.2\nc,0.5,0.1\n", ["400", "410"], 0.1),
        ("4000,3998\n0.1,0.2\n0.2,0.2\n0.5,0.1\n", ["4000", "3998"], 0.1),
        ("1,2\n3.5,4.5\n5.5,6.5\n7.5,8.5\n", ["column 1", "column 2"], 1.0),
    ] {
        let input = read(text);
        assert_eq!((input.names(), values(&input)[0]), (names.map(String::from).into(), first), "{text:?}");
    }
    assert_eq!(values(&read("x\n1,5\n2\n3,25\n")), [1.5, 2.0, 3.25]);
    assert_eq!(values(&read("7\n8\n")), [7.0, 8.0]);
    assert_eq!(read("sample,400,410,420\na,12,15,19\nb,9,30,4\nc,7,7,8\n").names(), ["400", "410", "420"]);
    assert_eq!(read("1,2,3\n4,5,6\n7,8,9\n10,11,12\n").matrix().rows, 4);
}

#[test]
fn the_separator_gives_the_header_the_width_of_the_rows() {
    for (text, wanted) in [
        ("a b c\n120 345 200\n140 200 255\n", &[120.0, 345.0, 200.0, 140.0, 200.0, 255.0][..]),
        ("120 345\n140 200\n", &[120.0, 345.0, 140.0, 200.0]),
        ("a b\n1,5 2,5\n3,5 4,25\n", &[1.5, 2.5, 3.5, 4.25]),
        ("1,5 2,5\n3,5 4,25\n", &[1.5, 2.5, 3.5, 4.25]),
        ("place\tx\n48.137154,11.576124,520\t1\n40.712776,-74.005974,10\t4\n", &[1.0, 4.0]),
        ("sales\n1 200\n3 400\n", &[1200.0, 3400.0]),
        ("net sales\n1 200\n950\n3 400\n", &[1200.0, 950.0, 3400.0]),
        ("item name,n\nItem 1,5\nItem 2,7\n", &[5.0, 7.0]),
        ("a;1,5;2\nb;2,5;3,5\nc;4,5;5,5\n", &[1.5, 2.0, 2.5, 3.5, 4.5, 5.5]),
    ] {
        assert_eq!(values(&read(text)), wanted, "{text:?}");
    }
}

#[test]
fn a_last_row_is_no_total_if_its_label_is_a_category() {
    let input = read("rating,x\nGood,1\nAverage,7\nPoor,4\nAverage,9\nAverage,3\nTotal,24\n");
    assert_eq!(values(&input), [1.0, 7.0, 4.0, 9.0, 3.0]);
}

#[test]
fn a_total_is_known_by_its_numbers_whatever_its_label() {
    for rows in [12, 300] {
        let cells = |row: usize| [row * 7 % 31 + 1, row * 5 % 13 + 2];
        let body: String = (0..rows).map(cells).map(|[a, b]| format!("shop,{a},{b},0.5\n")).collect();
        let [a, b] = [0, 1].map(|column| (0..rows).map(|row| cells(row)[column]).sum::<usize>());
        let total = format!("World,{a},{b},0.5\n");
        for (table, line) in [(format!("{total}{body}"), 2), (format!("{body}{total}"), rows + 2)] {
            let input = read(format!("name,a,b,rate\n{table}"));
            assert_eq!(input.table.texts(0, input.kept().unwrap().iter().copied()), vec!["shop"; rows]);
            assert_eq!(
                input.notes.all(),
                [format!(
                    r#"Skipped 1 row summing up the others: line {line} ("World"). --keep-sums keeps such rows."#
                )]
            );
        }
    }
}

#[test]
fn a_label_alone_makes_no_total() {
    for label in ["Somme", "Average", "Mean", "Total", "\"Total, France\"", "Source: Ltd", "Note:", ""] {
        let input = read(format!("{CLEAN}{label},2.5,70\n"));
        assert_eq!(values(&input), [&VALUES[..], &[2.5, 70.0]].concat(), "{label}");
    }
    assert_eq!(read("rating,x\nPoor,1\nGood,5\nAverage,3\n").matrix().rows, 3);
    assert!(refusal(format!("{CLEAN}Zoe,,\n")).contains("line 5"));
    assert!(read(format!("{CLEAN}Total,9,5000\n")).notes.all()[0].contains("looks like a total"));
}

#[test]
fn subtotals_are_found_beside_rates_at_every_level_and_on_either_side() {
    let mut stream = skerry::Stream::new(0);
    let line = |name: &str, rows: &[[f64; 12]]| {
        let sum = |column: usize| rows.iter().map(|row| row[column]).sum::<f64>();
        let cell = |column| sum(column) / if column < 2 { 1.0 } else { rows.len() as f64 };
        format!("{name}{}", (0..12).map(|column| format!(",{:.1}", cell(column))).collect::<String>())
    };
    let rows = Vec::from_iter((0..1200).map(|_| [(); 12].map(|()| stream.below(30_000) as f64 / 10.0)));
    let mut lines = Vec::new();
    for land in rows.chunks(100) {
        for county in land.chunks(20) {
            lines.extend(county.chunks(1).map(|row| line("town", row)).chain([line("county", county)]));
        }
        lines.push(line("land", land));
    }
    lines.push(line("world", &rows));
    for _ in ["below", "above"] {
        let input = read(format!("name,a,b,c,d,e,f,g,h,i,j,k,l\n{}", lines.join("\n")));
        let towns = (0..lines.len()).filter(|&row| lines[row].starts_with("town"));
        assert_eq!(input.kept(), Some(&Vec::from_iter(towns)[..]));
        lines.reverse();
    }
}

#[test]
fn random_rows_are_no_totals() {
    let mut stream = skerry::Stream::new(0);
    for table in 0..600 {
        let (columns, top) = ([1, 2, 5, 40][table % 4], [2.0, 5.0, 12.0][table % 3]);
        let mut cell = |_| format!(",{:.0}", (top * stream.unit::<f64>().powi(2)).exp() - 1.0);
        let rows: String =
            (0..30).map(|_| format!("a{}\n", (0..columns).map(&mut cell).collect::<String>())).collect();
        assert_eq!(read(format!("name{}\n{rows}", ",x".repeat(columns))).kept(), None, "{rows}");
    }
}

#[test]
fn a_last_cell_may_have_any_lines() {
    for note in ["one\ntwo\n", "\n\n", "a\n,,\n", "a\nTotal,4,4\n", "a\n\nSource: b", "\"\"\n\"\""] {
        for end in ["", "\n", "\n,,\nA remark\n"] {
            let input = read(format!("a,b,note\n1.5,2.5,x\n2.5,1.5,y\n3.5,9.5,\"{note}\"{end}"));
            assert_eq!(
                input.table.texts(2, 2..input.table.numbers.rows),
                [note.replace("\"\"", "\"").trim()]
            );
        }
    }
}

#[test]
fn a_sum_by_chance_is_a_row() {
    let doubling: String = (0..16).map(|power| format!("{0},{0}\n", 1 << power)).collect();
    for rows in ["1,2\n2,4\n3,6\n", "1,1\n1,2\n2,1\n4,4\n", &doubling] {
        assert_eq!(read(format!("a,b\n{rows}")).matrix().rows, rows.lines().count());
    }
    assert!(read("a,b\n1,1\n1,2\n2,1\n4,4\n").notes.all()[0].starts_with("Used line 5 as a row"));
    assert_eq!(read("firm,a,b\nShell,5,2\nTotal SA,5,9\nEni,1,1\nMax,3,3\n").matrix().rows, 4);
}

#[test]
fn another_encoding_is_asked_for_and_then_read() {
    let pounds = b"name,height,Gr\xf6\xdfe\nAda,1.5,\xa31\xa0200\nBo,-2.25,\xa330\nCy,3,4 \x80\n".to_vec();
    let unmarked = CLEAN.replace("mass", "Größe").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, label) in [(pounds, "windows-1252"), (unmarked, "utf-16le")] {
        assert!(refusal(&bytes).contains(&format!("--encoding {label}")));
        let options = InputOptions { encoding: parse_encoding(label).ok(), ..Default::default() };
        let input = read_with(bytes, &options).unwrap();
        assert_eq!((values(&input), input.names()[1].as_str()), (VALUES.into(), "Größe"));
    }
    assert!(read(b"name,x\nAda,1\nZo\xeb,2\n").notes.all()[0].contains("line 3 is not UTF-8"));
}

#[test]
fn a_quantity_is_not_named_by_what_qualifies_it() {
    let role = |name: &str| read(format!("{name},x\n7,1.5\n3,2\n9,4\n")).roles[0].clone();
    for name in
        ["Sales year to date", "Days to due date", "lines of code", "Price per SKU", "spend_by_account"]
    {
        assert_eq!(role(name), Role::Measure, "{name}");
    }
    for name in ["Ship to code", "created_by_id", "PER_ID", "Due date", "sorted by date"] {
        assert_ne!(role(name), Role::Measure, "{name}");
    }
}

#[test]
fn a_blank_line_in_a_lone_column_is_a_missing_cell() {
    let options = InputOptions { missing: Some(Missing::Drop), ..Default::default() };
    for end in ["\n", "\r\n", "\r"] {
        let input = read_with("x\n\n1.5\n\n\n2.5\n\"\"\n7\n\n".replace('\n', end), &options).unwrap();
        assert_eq!(input.kept(), Some(&[1, 4, 6][..]), "{end:?}");
        assert_eq!(input.table.texts(0, 2..7), ["", "", "2.5", "", "7"], "{end:?}");
        let long =
            read_with(format!("x\n{}", "1.5\n\n".repeat(90_000)).replace('\n', end), &options).unwrap();
        assert!(long.kept().unwrap().iter().copied().eq((0..180_000).step_by(2)), "{end:?}");
    }
}

#[test]
fn a_fault_is_named_by_line_and_column() {
    for (text, wanted) in [
        (CLEAN.replace("30", "about 30"), r#"line 3: "about 30" in "mass""#),
        (CLEAN.replace("1.5", "tall"), r#"line 2: "tall" in "height""#),
        (CLEAN.replace("1.5,1200", "tall,heavy"), r#"line 2: "tall" in "height""#),
        (CLEAN.replace("30", "inf"), r#"line 3: "inf" in "mass""#),
        (CLEAN.replace("30", "").replace('\n', "\r\n\r\n"), r#"line 5, column "mass" has no value"#),
        (CLEAN.replace("1.5,1200", "NA,NA"), r#"line 2, column "height" has no value"#),
        (CLEAN.replace(",30", ""), "line 3 has 2 cells"),
        (CLEAN.replace("-2.25", "-2,25"), "line 3 has 4 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n".into(), "line 2 has 4 cells"),
        ("a,b,c\n1,2,x\n3,4,\"y\n5,6,z\n".into(), "line 3 opens a quote"),
        (
            CLEAN.replace("Ada", "\"Ada").replace("Cy", "Cy 5\"") + "Di,7,8\n",
            "line 2 opens a quote that takes",
        ),
        (CLEAN.replace("Bo", "\"").replace("Cy", "\"").replace(',', "\t"), "line 3 opens a quote that takes"),
        ("a;b\n1,234;5\n7;8\n".into(), "--decimal"),
        ("a\tb\n950\t1\n1.230\t2\n".into(), "a thousands point"),
        ("a,b\n950,1\n1.200,2\n".into(), "a thousands point"),
        ("name;sales;n\nA;1.200;3\nB;950;4\nC;12.500;5\n".into(), "a decimal point or a thousands point"),
        ("x,y\n-,-\n2.5,3\n7,1\n".into(), r#"line 2, column "x" has no value"#),
        ("x\n1.5\n\n2.5\n".into(), r#"line 3, column "x" has no value"#),
        ("a,b\n".into(), "no rows"),
        (String::new(), "is empty"),
    ] {
        assert!(refusal(&text).contains(wanted), "{text:?}: {}", refusal(&text));
    }
}

#[test]
fn the_decimal_option_settles_an_ambiguous_table() {
    let first = |decimal| {
        values(&read_with("a;b\n1,234;5\n", &InputOptions { decimal, ..Default::default() }).unwrap())[0]
    };
    assert_eq!([Decimal::Point, Decimal::Comma].map(Some).map(first), [1234.0, 1.234]);
}

#[test]
fn thousands_are_not_guessed_where_the_other_columns_disagree() {
    for table in
        ["a;b;c;d\n0,5;0,5;1,000,000;1,200\n1,5;2,5;7;950\n", "p,a,c\n\"3,4\",1.5,1.250\n\"1,2\",2.5,0\n"]
    {
        assert!(refusal(table).contains("--decimal"));
    }
    assert_eq!(values(&read("a\tb\n1.125\t1\n2\t5\n")), [1.125, 1.0, 2.0, 5.0]);
}

#[test]
fn rows_that_only_resemble_totals_are_kept() {
    let counts: String =
        [34, 8, 5, 5, 3, 3, 2, 2, 1, 1, 1, 1, 1, 1].map(|count| format!("x,{count},{count}\n")).concat();
    for table in [
        "id,season,temp\n1,Winter,2.5\n2,Spring,11.2\n3,Summer,13.7\n4,Autumn,12.1\n",
        "id,firm,a\n1,Eni,2.5\n2,Shell,11.2\n3,Total SA,1.7\n4,BP,12.1\n",
        "name,a,b\nDash,4.99,1.5\nColgate Total,4.99,1.5\nOmo,2,7\n",
        "share,a,b\nsome,1,2\nsome,2,1\nall,3,3\nsome,5,1\nall,2,4\nall,1,1\n",
        &format!("name,a,b\n{counts}"),
    ] {
        assert_eq!(read(table).matrix().rows, table.lines().count() - 1, "{table}");
    }
    assert_eq!(read(format!("{CLEAN}A total,2.25,1234\nMax Roth,3,4\n")).matrix().rows, 4);
    let keeping = InputOptions { keep_sums: true, ..Default::default() };
    assert_eq!(read_with(format!("{CLEAN}A total,2.25,1234\n"), &keeping).unwrap().matrix().rows, 4);
}

#[test]
fn a_list_in_a_cell_and_a_few_garbled_words_only_get_a_note() {
    let listed = read("score,comment\n5,\"Pros:\n1, cheap\n2, fast\"\n3,fine\n4,good\n2,poor\n1,bad\n");
    assert!(listed.matrix().rows == 5 && listed.notes.all()[0].starts_with("A quote on line 2"));
    assert_eq!(read(b"flat,a\n1\xba,2\nBajo,3\n\xc1tico,5\n").matrix().rows, 3);
}

/// Reading the whole text again for each would take minutes.
#[test]
fn many_remarks_below_a_table_are_counted() {
    let rows = "Di,7,8\n".repeat(2000);
    for line in ["# \"a\"\n", "Source: a census,,\n"] {
        let input = read(format!("{CLEAN}{rows}{}", line.repeat(100_000)));
        assert_eq!(input.matrix().rows, 2003);
        assert_eq!(input.notes.all().last().unwrap(), "Skipped 99,988 more lines of that kind.");
    }
}

/// Padding every line to that width would take 1.6 GB, and a large file far more.
#[test]
fn short_lines_below_very_wide_ones_are_refused_at_once() {
    let wide = "1,".repeat(19_999) + "2\n";
    assert!(refusal(wide.repeat(30) + &"3,4\n".repeat(10_000)).contains("line 31 has 2 cells"));
}

#[test]
fn an_empty_column_has_no_median_for_a_model() {
    let wanted = Some(skerry_cli::input::Wanted { names: vec!["a".into(), "b".into()], single: false });
    let options = InputOptions { wanted, missing: Some(Missing::Median), ..Default::default() };
    assert!(read_with("a,b\n1,NA\n2,NA\n", &options).is_err());
}

#[test]
fn a_last_column_of_classes_is_known_before_a_closing_separator() {
    let table: String = (0..30).map(|row| format!("{row}.5,0.{row}1,{},\n", row % 3)).collect();
    assert_eq!(read(table).roles[2], Role::Label);
}

#[test]
fn a_long_table_is_read_whole_whatever_falls_on_the_cuts() {
    // The only decimal comma comes last, and most line ends lie inside cells.
    for note in ["plain", "\"a\n\n\nb\n1;2;3\nc\""] {
        let rows: String = (0..40_000).map(|row| format!("{};{note};{}\r\n", row * 2, row % 7)).collect();
        let input = read(format!("x;note;y\r\n{rows}0,5;end;1\r\n"));
        let wanted = (0..40_000).flat_map(|row| [row * 2, row % 7]).map(f64::from).chain([0.5, 1.0]);
        assert!(values(&input).into_iter().eq(wanted));
        assert_eq!(input.table.texts(1, [39_999, 40_000]), [note.trim_matches('"'), "end"]);
        assert!(input.notes.all().is_empty(), "{:?}", input.notes);
    }
}

#[test]
fn columns_that_are_not_measurements_are_carried_with_the_reason() {
    let row = |i: usize| {
        format!(
            "{},0{},2024-01-{:02},w{i},{},{i},{},,{}.5,{}\n",
            7 * i,
            i % 3,
            i + 1,
            i % 2,
            2000 + i % 4,
            i * i,
            i * 9
        )
    };
    let input = read(format!(
        "CustomerID,area,when,who,Cluster,n,year,blank,size,paid\n{}",
        (0..12).map(row).collect::<String>()
    ));
    use Role::*;
    assert_eq!(input.roles, [Identifier, Code, Date, Text, Label, Counter, Date, Empty, Measure, Measure]);
    assert!(input.account()[1].contains(r#""CustomerID" (an identifier)"#));
}

#[test]
fn columns_are_chosen_by_name_number_or_range() {
    let chosen = |columns: &[&str], drop: &[&str]| {
        let [columns, drop] = [columns, drop].map(|names| names.iter().map(ToString::to_string).collect());
        let options = InputOptions { columns, drop, ..Default::default() };
        read_with("id,a b,c,\"d,e\"\n1,2,3,4\n", &options).map(|input| values(&input))
    };
    assert_eq!(chosen(&["id,A_B"], &[]), Ok(vec![1.0, 2.0]));
    assert_eq!(chosen(&["c,id", "c"], &[]), Ok(vec![3.0, 1.0]));
    assert_eq!(chosen(&["2-4"], &["c"]), Ok(vec![2.0, 4.0]));
    assert_eq!(chosen(&[], &["d,e"]), Ok(vec![2.0, 3.0]));
    assert!(matches!(chosen(&["f"], &[]), Err(Failure::Usage(message)) if message.contains(r#""a b""#)));
}

#[test]
fn missing_cells_are_filled_or_their_rows_left_out() {
    let with = |missing| {
        let options = InputOptions { missing: Some(missing), na: vec!["-200".into()], ..Default::default() };
        read_with("a;b\n1;***\n2;10,5\n-200,0;20,5\n9;40\n", &options).unwrap()
    };
    assert_eq!(values(&with(Missing::Median)), [1.0, 20.5, 2.0, 10.5, 2.0, 20.5, 9.0, 40.0]);
    assert_eq!(values(&with(Missing::Drop)), [2.0, 10.5, 9.0, 40.0]);
    assert_eq!(with(Missing::Drop).kept(), Some(&[1, 3][..]));
}

#[test]
fn a_number_that_marks_missing_values_is_noticed() {
    let row = |i: usize| {
        if i.is_multiple_of(9) { "-200,-200\n".into() } else { format!("{}.5,{}\n", i % 13, 600 + i * 7) }
    };
    let text = format!("a,b\n{}", (0..60).map(row).collect::<String>());
    assert!(read(&text).notes.all()[0].contains("--na -200"));
    let tidied = Input::read(Box::new(text), &InputOptions::default(), Latitude::Tidy).unwrap();
    assert!(values(&tidied).iter().all(|&value| value > 0.0));
}

#[test]
fn npy_matrices_come_in_either_order_and_any_numeric_type() {
    let wanted = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let by_columns = [1, 4, 2, 5, 3, 6];
    for (file, single) in [
        (npy("<f4", false, "2, 3", wanted.map(|x| (x as f32).to_le_bytes()).as_flattened()), true),
        (npy(">f8", false, "2, 3", wanted.map(f64::to_be_bytes).as_flattened()), false),
        (npy("<f4", true, "2, 3", by_columns.map(|x| (x as f32).to_le_bytes()).as_flattened()), true),
        (npy("<i8", true, "2, 3", by_columns.map(i64::to_le_bytes).as_flattened()), false),
        (npy("|u1", false, "6,", &[1, 2, 3, 4, 5, 6]), false),
    ] {
        let input = read(file);
        assert_eq!((values(&input), input.matrix().is_single()), (wanted.into(), single));
    }
    assert!(refusal(npy("<f8", false, "2, 3", &[0; 47])).contains("cut short"));
    assert!(refusal(npy("<f8", false, "1, 1, 1", &[0; 8])).contains("3 dimensions"));
    assert!(refusal(npy("<c8", false, "1, 1", &[0; 8])).contains("save it as"));
    assert!(refusal(npy("<f8", false, "0, 3", &[])).contains("empty"));
    assert!(refusal(b"\x93NUMPY\x01").contains("bad header"));
}

#[test]
fn no_mangled_table_panics() {
    let mut stream = skerry::Stream::new(1);
    let pieces = [",", ";", "\t", "\n", "\r", "\"", " ", "1", "0", ".", "-", "x", "NA", "Total", "é", "1990"];
    let (mut accepted, options) = (0, InputOptions::default());
    for _ in 0..1500 {
        let mut text = CLEAN.as_bytes()[..stream.below(CLEAN.len() + 1)].to_vec();
        for _ in 0..stream.below(12) {
            let at = stream.below(text.len() + 1);
            text.splice(at..at, pieces[stream.below(pieces.len())].bytes());
        }
        if let Ok(input) = Input::read(Box::new(text), &options, Latitude::Tidy) {
            assert!(values(&input).iter().all(|value| value.is_finite()));
            assert_eq!(input.table.texts(0, 0..input.matrix().rows).len(), input.matrix().rows);
            accepted += 1;
        }
    }
    assert!(accepted > 100, "only {accepted} tables were accepted");
}

#[test]
fn dashes_for_units_are_no_row() {
    let result = |table: &str| Folder::with("t.csv", table).run("kmeans t.csv --clusters 2").stdout;
    assert_eq!(result(&PAIRS.replacen('\n', "\n,-,-\n", 1)), result(PAIRS));
}
