//! Text as people save it, and the numbers that each table must give.

use skerry_core::Stream;
use skerry_table::{Decimal, Missing, Reading, Selection, parse_encoding};

use crate::harness::{CLEAN, VALUES, read, read_as, read_with, refusal, values};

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
        CLEAN.replace("Ada", ",-,-\nAda"),
        format!("No.,1,2\n{CLEAN}"),
        format!(",2019,2020\n{CLEAN}"),
        format!("Year,2024\nSite,7\n{CLEAN}"),
        format!("{}{CLEAN}", "# One, two, three\n".repeat(200)),
        format!("# please cite us\n# 1 2 3\n{}", CLEAN.replace(',', " ").replace("Bo", "# 4 5\nBo")),
        format!("# please cite us\n# {}", CLEAN.replace(',', " ").replace("Ada", "# ----\nAda")),
        format!("{CLEAN}Source: a census,,\n"),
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
        let input = read(&text);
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
fn a_last_cell_may_have_any_lines() {
    for note in ["one\ntwo\n", "\n\n", "a\n,,\n", "a\nTotal,4,4\n", "a\n\nSource: b", "\"\"\n\"\""] {
        for end in ["", "\n", "\n,,\nA remark\n"] {
            let input = read(format!("a,b,note\n1.5,2.5,x\n2.5,1.5,y\n3.5,9.5,\"{note}\"{end}"));
            assert_eq!(input.table.texts(2, 2..input.table.rows()), [note.replace("\"\"", "\"").trim()]);
        }
    }
}

#[test]
fn another_encoding_is_asked_for_and_then_read() {
    let pounds = b"name,height,Gr\xf6\xdfe\nAda,1.5,\xa31\xa0200\nBo,-2.25,\xa330\nCy,3,4 \xa3\n".to_vec();
    let unmarked = CLEAN.replace("mass", "Größe").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, label) in [(pounds, "windows-1252"), (unmarked, "utf-16le")] {
        assert!(refusal(&bytes).contains(&format!("--encoding {label}")));
        let options = Reading { encoding: parse_encoding(label).ok(), ..Default::default() };
        let input = read_as(bytes, &options).unwrap();
        assert_eq!((values(&input), input.names()[1].as_str()), (VALUES.into(), "Größe"));
    }
    assert!(read(b"name,x\nAda,1\nZo\xeb,2\n").table.notes.all()[0].contains("line 3 is not UTF-8"));
}

#[test]
fn a_blank_line_in_a_lone_column_is_a_missing_cell() {
    let options = Selection { missing: Some(Missing::Drop), ..Default::default() };
    for end in ["\n", "\r\n", "\r"] {
        let input = read_with("x\n\n1.5\n\n\n2.5\n\"\"\n7\n\n".replace('\n', end), &options).unwrap();
        assert_eq!((input.kept(), input.table.rows()), (Some(&[1, 4, 6][..]), 7), "{end:?}");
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
    let first =
        |decimal| values(&read_as("a;b\n1,234;5\n", &Reading { decimal, ..Default::default() }).unwrap())[0];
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
fn a_list_in_a_cell_and_a_few_garbled_words_only_get_a_note() {
    let listed = read("score,comment\n5,\"Pros:\n1, cheap\n2, fast\"\n3,fine\n4,good\n2,poor\n1,bad\n");
    assert!(listed.matrix().rows == 5 && listed.table.notes.all()[0].starts_with("A quote on line 2"));
    assert_eq!(read(b"flat,a\n1\xba,2\nBajo,3\n\xc1tico,5\n").matrix().rows, 3);
}

/// Reading the whole text again for each would take minutes.
#[test]
fn many_remarks_below_a_table_are_counted() {
    let rows = "Di,7,8\n".repeat(2000);
    for line in ["# \"a\"\n", "Source: a census,,\n"] {
        let input = read(format!("{CLEAN}{rows}{}", line.repeat(100_000)));
        assert_eq!(input.matrix().rows, 2003);
        assert_eq!(input.table.notes.all().last().unwrap(), "Skipped 99,992 more lines of that kind.");
    }
}

/// Padding every line to that width would take 1.6 GB, and a large file far more.
#[test]
fn short_lines_below_very_wide_ones_are_refused_at_once() {
    let wide = "1,".repeat(19_999) + "2\n";
    assert!(refusal(wide.repeat(30) + &"3,4\n".repeat(10_000)).contains("line 31 has 2 cells"));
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
        assert!(input.table.notes.all().is_empty(), "{:?}", input.table.notes);
    }
}

#[test]
fn no_mangled_table_panics() {
    let mut stream = Stream::new(1);
    let pieces = [",", ";", "\t", "\n", "\r", "\"", " ", "1", "0", ".", "-", "x", "NA", "Total", "é", "1990"];
    let (mut accepted, options) = (0, Selection { tidy: true, ..Selection::default() });
    for _ in 0..1500 {
        let mut text = CLEAN.as_bytes()[..stream.below(CLEAN.len() + 1)].to_vec();
        for _ in 0..stream.below(12) {
            let at = stream.below(text.len() + 1);
            text.splice(at..at, pieces[stream.below(pieces.len())].bytes());
        }
        if let Ok(input) = read_with(text, &options) {
            assert!(values(&input).iter().all(|value| value.is_finite()));
            assert_eq!(input.table.texts(0, 0..input.matrix().rows).len(), input.matrix().rows);
            accepted += 1;
        }
    }
    assert!(accepted > 100, "only {accepted} tables were accepted");
}

#[test]
fn a_comment_names_the_columns_only_from_right_above_them() {
    let input =
        read("# Readings from the mast\n# please cite us\n# Values are monthly means\n1.5 2 3\n4 5.5 6\n");
    assert_eq!((input.names()[0].as_str(), input.matrix().rows), ("column 1", 2));
    assert_eq!(read("#x,y\n1.5,2,\n3,4,\n").names(), ["#x", "y"]);
    assert_eq!(read("#,x,y\n#1,1.5,2\n#2,3,4\n").table.texts(0, 0..2), ["#1", "#2"]);
}

#[test]
fn a_line_that_numbers_the_columns_is_no_row() {
    let rows: String = (0..12)
        .map(|row| format!("Kreis {row};{},5;{};{},25\n", 20 + row * row, 70 - row * 3, 9 + row % 5))
        .collect();
    for numbers in [";1;2;3", "1;2;3;4", "A;(1);(2);(3)"] {
        for head in [format!("{numbers}\nName;a;b;c"), format!("Name;a;b;c\n{numbers}")] {
            let input = read(format!("{head}\n{rows}"));
            assert_eq!(
                (input.names(), input.matrix().rows),
                (["a", "b", "c"].map(String::from).into(), 12),
                "{head}"
            );
        }
    }
    assert_eq!(read(format!("Name;a;b;c\nAda;1;2;3\n{rows}")).matrix().rows, 13);
}

#[test]
fn a_line_past_the_limits_is_refused() {
    assert_eq!(refusal("1,".repeat(1_000_000)), "line 1 has 1,000,001 cells, past the limit of 1,000,000");
    assert_eq!(
        refusal(format!("a,b\n{}", "1,".repeat(17_000_000))),
        "line 2 is longer than the limit of 32 MB"
    );
}
