//! What a cell stands for.

use skerry_table::{Missing, Selection};

use crate::harness::{read, read_with, refusal, values};

#[test]
fn true_and_false_are_numbers() {
    assert_eq!(values(&read("x,true\n1.5,TRUE\n2.5,false\n")), [1.5, 1.0, 2.5, 0.0]);
    assert_eq!(values(&read("a,b\nTrue,False\nFalse,False\n")), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(values(&read("1.5,True\n2.5,False\n")), [1.5, 1.0, 2.5, 0.0]);
}

#[test]
fn errors_of_spreadsheets_and_of_printf_are_missing() {
    let selection = Selection { missing: Some(Missing::Drop), ..Selection::default() };
    for mark in ["#NAME?", "#NULL!", "#SPILL!", "#DIV/0!", "#WERT!", "#N/A", "-nan", "-NaN", "-nan(ind)"] {
        for table in [format!("a,b\n{mark},1\n2.5,3\n4,5\n"), format!("a,b\n2.5,3\n4,5\n{mark},{mark}\n")] {
            assert_eq!(values(&read_with(&table, &selection).unwrap()), [2.5, 3.0, 4.0, 5.0], "{table}");
        }
    }
}

#[test]
fn two_units_in_a_column_are_refused() {
    for [first, second] in [["12%", "0.12"], ["15", "12 %"], ["$5", "5 €"], ["$5", "5%"]] {
        let said = refusal(format!("a,b\n0,1\n{first},2\n{second},3\n"));
        assert!(said.starts_with(&format!("line 4: \"{second}\" in \"a\" has another unit")), "{said}");
    }
    assert_eq!(values(&read("a,b\n12%,$5\n0,7\n3.5%,$1\n")), [12.0, 5.0, 0.0, 7.0, 3.5, 1.0]);
}

#[test]
fn a_column_of_mostly_numbers_is_never_left_out() {
    let rows: String = (0..21)
        .map(|row| format!("{},{}{}\n", row * 7 % 11, 20 + row, if row % 3 == 2 { " p" } else { "" }))
        .collect();
    assert!(refusal(format!("a,b\n{rows}")).starts_with(r#"line 4: "22 p" in "b""#));
}
