//! Rows that sum up others, and rows that only seem to.

use skerry_core::Stream;
use skerry_table::Reading;

use crate::harness::{CLEAN, VALUES, read, read_as, refusal, values};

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
                input.table.notes.all(),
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
    assert!(read(format!("{CLEAN}Total,9,5000\n")).table.notes.all()[0].contains("looks like a total"));
}

#[test]
fn subtotals_are_found_beside_rates_at_every_level_and_on_either_side() {
    let mut stream = Stream::new(0);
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
    let mut stream = Stream::new(0);
    for table in 0..600 {
        let (columns, top) = ([1, 2, 5, 40][table % 4], [2.0, 5.0, 12.0][table % 3]);
        let mut cell = |_| format!(",{:.0}", (top * stream.unit::<f64>().powi(2)).exp() - 1.0);
        let rows: String =
            (0..30).map(|_| format!("a{}\n", (0..columns).map(&mut cell).collect::<String>())).collect();
        assert_eq!(read(format!("name{}\n{rows}", ",x".repeat(columns))).kept(), None, "{rows}");
    }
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
    let keeping = Reading { keep_sums: true, ..Default::default() };
    assert_eq!(read_as(format!("{CLEAN}A total,2.25,1234\n"), &keeping).unwrap().matrix().rows, 4);
}

#[test]
fn a_sum_by_chance_is_a_row() {
    let doubling: String = (0..16).map(|power| format!("{0},{0}\n", 1 << power)).collect();
    for rows in ["1,2\n2,4\n3,6\n", "1,1\n1,2\n2,1\n4,4\n", &doubling] {
        assert_eq!(read(format!("a,b\n{rows}")).matrix().rows, rows.lines().count());
    }
    assert!(read("a,b\n1,1\n1,2\n2,1\n4,4\n").table.notes.all()[0].starts_with("Used line 5 as a row"));
    assert_eq!(read("firm,a,b\nShell,5,2\nTotal SA,5,9\nEni,1,1\nMax,3,3\n").matrix().rows, 4);
}

#[test]
fn a_total_does_not_change_what_a_column_is() {
    let input = read("id,year,x\n11,2001,10.25\n14,2002,31.5\n12,2002,7\nTotal,2001.7,48.75\n");
    assert_eq!(values(&input), [10.25, 31.5, 7.0]);
    assert_eq!(
        values(&read("x,y\n4.5,10.25\n3,31.5\n1,7\nTotal,48.75\n")),
        [4.5, 10.25, 3.0, 31.5, 1.0, 7.0]
    );
}
