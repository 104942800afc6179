//! Which columns are computed on, and what is done about their missing cells.

use std::fs;

use skerry_table::{Failure, Input, Missing, Reading, Role, Selection, Table, Wanted};

use crate::harness::{CLEAN, npy, read, read_as, read_with, refusal, strings, values};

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
fn an_empty_column_has_no_median_for_a_model() {
    let wanted = Wanted { names: strings(&["a", "b"]), ..Wanted::default() };
    let selection = Selection { missing: Some(Missing::Median), ..Default::default() };
    assert!(Input::read_for(&wanted, "a,b\n1,NA\n2,NA\n", &Reading::default(), &selection).is_err());
}

#[test]
fn a_last_column_of_classes_is_known_before_a_closing_separator() {
    let table: String = (0..30).map(|row| format!("{row}.5,0.{row}1,{},\n", row % 3)).collect();
    assert_eq!(read(table).roles[2], Role::Label);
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
        let options = Selection { columns, drop, ..Default::default() };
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
        let reading = Reading { na: strings(&["-200"]), ..Default::default() };
        let selection = Selection { missing: Some(missing), ..Default::default() };
        Input::read("a;b\n1;***\n2;10,5\n-200,0;20,5\n9;40\n", &reading, &selection).unwrap()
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
    assert!(read(&text).table.notes.all()[0].contains("--na -200"));
    let tidied = read_with(text, &Selection { tidy: true, ..Selection::default() }).unwrap();
    assert!(values(&tidied).iter().all(|&value| value > 0.0));
}

#[test]
fn dates_without_their_marks_are_known_by_their_values() {
    let role = |cells: [&str; 3]| {
        read(format!("v,x\n{},1.5\n{},2\n{},4\n", cells[0], cells[1], cells[2])).roles[0].clone()
    };
    for dates in [
        ["20200101", "20200229", "19991231"],
        ["202001", "202012", "202103"],
        ["202001011200", "202001012359", "202001020000"],
    ] {
        assert_eq!(role(dates), Role::Date, "{dates:?}");
    }
    for amounts in
        [["20200101", "20201301", "20200105"], ["200000", "190000", "210000"], ["2001", "2002", "1999"]]
    {
        assert_eq!(role(amounts), Role::Measure, "{amounts:?}");
    }
}

#[test]
fn skerrys_own_results_are_not_computed_on() {
    let used = |header: &str| {
        let row = |cell: &str| {
            header
                .split(',')
                .map(|name| if name.ends_with("cluster") { "1" } else { cell })
                .collect::<Vec<_>>()
                .join(",")
        };
        read(format!("{header}\n{}\n{}\n", row("0.5"), row("0.25"))).names().join(",")
    };
    assert_eq!(used("x,cluster,strength,outlier_score"), "x");
    assert_eq!(used("x,cluster,log_density,p0,p1,tsne1,tsne2"), "x");
    assert_eq!(used("strength,cluster,new_cluster,new_strength,y"), "strength,y");
    assert_eq!(used("cement,strength,p1"), "cement,strength,p1");
    assert_eq!(used("cluster,umap1,umap2"), "umap1,umap2");
}

#[test]
fn a_column_of_categories_counts_as_one() {
    let selection = Selection {
        categories: strings(&["town,size"]),
        missing: Some(Missing::Median),
        ..Selection::default()
    };
    let input = read_with("x,town,size\n1.5,Ely,1\n2.5,ayr,2.0\n,ELY,2\n9.5,,2\n", &selection).unwrap();
    assert_eq!(input.names(), ["x", "town=ayr", "town=ELY", "size=1", "size=2"]);
    assert_eq!(values(&input)[10..], [2.5, 0.0, 1.0, 0.0, 1.0, 9.5, 0.0, 1.0, 0.0, 1.0]);
    // Each of the four has a variance of 3/16.
    assert_eq!(input.category_weights(true), [1.0 / 0.375f64.sqrt(); 4]);
    assert_eq!(input.category_weights(false), [1.0 / 2f64.sqrt(); 4]);

    let new = "size,TOWN,x\n1,Ayr,\n,Rye,4\n2,,5\n";
    let new = Input::read_for(&input.wanted(), new, &Reading::default(), &Selection::default()).unwrap();
    assert_eq!(
        values(&new),
        [[2.5, 1.0, 0.0, 1.0, 0.0], [4.0, 0.0, 0.0, 0.0, 1.0], [5.0, 0.0, 1.0, 0.0, 1.0]].concat()
    );
    assert!(new.table.notes.changes().any(|note| note.contains(r#"does not know "Rye" in "TOWN""#)));

    let words = read_with("town,size\nEly,big\nAyr,None\n", &selection).unwrap();
    assert_eq!(words.names(), ["town=Ayr", "town=Ely", "size=big", "size=None"]);
}

#[test]
fn distances_are_taken_only_when_asked() {
    let (selection, distances) = (
        Selection { precomputed: true, ..Selection::default() },
        [0.0, 1.0, 3.0, 1.0, 0.0, 2.0, 3.0, 2.0, 0.0],
    );
    for table in [
        &b",a,b,c\na,0,1,3\nb,1,0,2\nc,3,2,0\n"[..],
        b"0 1 3\n1 0 2\n3 2 0\n",
        b"id,year,class\n0,1,3\n1,0,2\n3,2,0\n",
        b",17,4,9\n17,0,1,3\n4,1,0,2\n9,3,2,0\n",
        b"town,a,b,c\na,,,\nb,1,,\nc,3,2,\n",
        &npy("<f8", false, "3, 3", distances.map(f64::to_le_bytes).as_flattened()),
    ] {
        assert!(refusal(table).contains("--precomputed"));
        assert_eq!(values(&read_with(table, &selection).unwrap()), distances);
    }
    assert!(
        read_with("0 1 3\n1 0 2\n3 2 0\n", &Selection { columns: strings(&["1-3"]), ..Selection::default() })
            .is_ok()
    );
    for (table, fault) in [
        ("a,b,c\n0,1,3\n1,0,2\n3,2.5,0\n", r#"line 3, column "c" is 2, but line 4, column "b" is 2.5"#),
        ("a,b\n1,0.5\n0.5,1\n", "distance from itself"),
        ("a,b\n0,-1\n-1,0\n", "is negative"),
        (CLEAN, "3 rows and 2 columns"),
    ] {
        assert!(read_with(table, &selection).unwrap_err().to_string().contains(fault), "{table}");
    }
}

#[test]
fn files_are_attached_by_position() {
    let folder = tempfile::tempdir().unwrap();
    let attach = |name: &str, contents: &[u8]| {
        let path = folder.path().join(name);
        fs::write(&path, contents).unwrap();
        read_as(CLEAN, &Reading { with: vec![path], ..Reading::default() })
    };
    for (name, contents, column, cells) in [
        ("l.csv", &b"name,cluster\nAda,1\nBo,\nCy,0\n"[..], "cluster", ["1", "", "0"]),
        ("l.csv", b"name,height\nAda,7\nBo,8\nCy,9\n", "l.height", ["7", "8", "9"]),
        ("l.csv", b"kind\ncat\ndog\ncat\n", "kind", ["cat", "dog", "cat"]),
        ("pet.csv", b"cat\ndog\neel\n", "pet", ["cat", "dog", "eel"]),
        ("n.csv", b"0\n5\n6\n7\n", "0", ["5", "6", "7"]),
        ("said.txt", b"\"Hi, 2 of us\n\nNote: a, b, c\n", "said", ["\"Hi, 2 of us", "", "Note: a, b, c"]),
        (
            "y.npy",
            &npy("<i8", false, "3,", [4, 5, i64::MAX].map(i64::to_le_bytes).as_flattened()),
            "y",
            ["4", "5", "9223372036854775807"],
        ),
    ] {
        let input = attach(name, contents).unwrap();
        assert_eq!(
            (input.names(), &input.carried[..]),
            (strings(&["height", "mass"]), &[0, 3][..]),
            "{column}"
        );
        assert_eq!((input.table.name(3), input.table.texts(3, 0..3)), (column.into(), strings(&cells)));
    }
    assert!(
        attach("l.csv", b"x\n1\n")
            .unwrap_err()
            .to_string()
            .ends_with("l.csv: it has 1 row, but the input has 3")
    );
}

#[test]
fn cells_are_found_in_any_order() {
    let rows: String = (0..3000).map(|row| format!("r{row},{}\n", row % 7)).collect();
    let table = Table::read(rows, &Reading::default()).unwrap();
    let order = [0, 0, 1, 2999, 5, 4, 2000, 2002, 0];
    assert_eq!(table.texts(0, order), order.map(|row| format!("r{row}")));
}
