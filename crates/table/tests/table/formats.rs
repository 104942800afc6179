//! Files that are not plain text, read and written.

use std::fs;
use std::io::Write;

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use skerry_core::Stream;
use skerry_table::write::{self, Block, Listing, Summary};
use skerry_table::{Cell, Failure, Input, Missing, Reading, Role, Selection, Table};

use crate::harness::{CLEAN, VALUES, npy, read, read_as, read_with, refusal, strings, values};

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
fn half_floats_are_computed_in_f32() {
    let input = read(npy("<f2", false, "2,", [0x3e00u16, 0xc000].map(u16::to_le_bytes).as_flattened()));
    assert_eq!(input.matrix().values::<f32>(), [1.5, -2.0]);
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn gzip_is_unpacked_whole_or_refused() {
    let (head, tail) = CLEAN.as_bytes().split_at(20);
    let packed = [gzip(head), gzip(tail)].concat();
    assert_eq!(values(&read(&packed)), VALUES);
    assert!(refusal(&packed[..packed.len() - 5]).contains("gzip"));
}

#[test]
fn other_files_are_named_for_what_they_are() {
    for (start, name) in [
        (&b"\x89PNG\r\n\x1a\n"[..], "a .png file"),
        (b"\x89HDF\r\n\x1a\n", "an HDF5 file"),
        (b"\xfd7zXZ\0", "a .xz file"),
        (b"%PDF-1.4", "a .pdf file"),
        (b"[{\"a\":1}", "JSON"),
        (b"ARROW1", "Feather"),
        (b"PAR1", "Parquet file"),
        (b"PK\x03\x04", "zip archive is damaged"),
        (b"\x07\x07", "a binary file"),
    ] {
        let said = refusal([start, &[1; 60]].concat());
        assert!(said.contains(name) && !said.contains("--encoding"), "{said}");
    }
    assert_eq!(read("BMI,PAR1\n1.5,2\n").names(), ["BMI", "PAR1"]);
    assert_eq!(read("PAR1,PAR2\n1.5,2\n").names(), ["PAR1", "PAR2"]);
}

/// A cover, then a sheet with a title, dates, numbers as text and a total, then so many more tables.
fn workbook(more: usize) -> Vec<u8> {
    let (mut workbook, date) = (Workbook::new(), Format::new().set_num_format("dd.mm.yy"));
    workbook.add_worksheet().set_name("Cover").unwrap().write(0, 0, "Sales").unwrap();
    let sheet = workbook.add_worksheet().set_name("Data").unwrap();
    sheet
        .write(1, 1, "Our \"shops\"")
        .unwrap()
        .write_row(3, 1, ["zip", "opened", "net\nsales", "rate"])
        .unwrap();
    for (row, (zip, sales, rate)) in
        (4..).zip([("007", 1.234, "1,5"), ("012", 950.0, "2,25"), ("=A1", 12.5, "3")])
    {
        sheet.write(row, 1, zip).unwrap().write(row, 3, sales).unwrap().write(row, 4, rate).unwrap();
        sheet
            .write_with_format(row, 2, ExcelDateTime::from_ymd(2024, 2, 25 + row as u8 - 4).unwrap(), &date)
            .unwrap();
    }
    sheet.write(7, 1, "Total").unwrap().write(7, 3, 963.734).unwrap();
    for _ in 0..more {
        workbook.add_worksheet().write_column(0, 0, [7.5, 8.5]).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_sheet_is_read_as_people_lay_it_out() {
    let input = read(workbook(0));
    assert_eq!(
        (input.names(), values(&input)),
        (strings(&["net\nsales", "rate"]), vec![1.234, 1.5, 950.0, 2.25, 12.5, 3.0])
    );
    assert_eq!((input.table.totals(), input.table.locate_row(1)), (&[3][..], "row 6".into()));
    assert_eq!((input.table.texts(1, [0]), &input.roles[1]), (strings(&["2024-02-25"]), &Role::Date));
}

#[test]
fn among_several_tables_the_sheet_is_asked_for() {
    let with = |sheet: Option<&str>| {
        read_as(workbook(1), &Reading { sheet: sheet.map(Into::into), ..Reading::default() })
    };
    for sheet in [None, Some("Dta")] {
        assert!(
            matches!(with(sheet), Err(Failure::Usage(said)) if said.contains(r#""Cover", "Data" and "Sheet3""#))
        );
    }
    assert_eq!(
        (with(Some("data")).unwrap().matrix().rows, values(&with(Some("3")).unwrap())),
        (3, vec![7.5, 8.5])
    );
}

const MIXED: &str = "id,zip,phone,note,share,x,n,vip\n\
    9007199254740993,007,+4917100001,=1+1,12%,1.10,3,True\n\
    12,010,+4917100002,\"a,\"\"b\"\"\n c\",5%,NA,4,False\n\
    13,123,+4917100003,,7%,1e-3,5,True\n";

/// What `table` and a label for each complete row are written as, under this `name`.
fn written(table: impl AsRef<[u8]>, name: &str) -> Vec<u8> {
    let selection =
        Selection { keep: strings(&["all"]), missing: Some(Missing::Drop), ..Selection::default() };
    let (input, folder) = (read_with(table, &selection).unwrap(), tempfile::tempdir().unwrap());
    let (path, labels) = (folder.path().join(name), Vec::from_iter(0..input.matrix().rows as i32));
    write::results(&path, &[Block::column("cluster", &labels)], Some(&input)).unwrap();
    fs::read(path).unwrap()
}

#[test]
fn cells_come_out_as_they_went_in() {
    let text = String::from_utf8(written(MIXED, "out.csv")).unwrap();
    let labelled =
        MIXED.replace("vip\n", "vip,cluster\n").replace("3,True", "3,True,0").replace("False", "False,");
    assert_eq!(text, labelled.replace("5,True", "5,True,1").replace("=1", "'=1"));
    for name in ["out.xlsx", "out.parquet"] {
        let table = Table::read(written(MIXED, name), &Reading::default()).unwrap();
        let (mut cells, is_sheet) = (table.cells(), name.ends_with("xlsx"));
        let id = if is_sheet { "9007199254740993".into() } else { Cell::Whole(9_007_199_254_740_993) };
        let first = [
            id,
            "007".into(),
            "+4917100001".into(),
            "=1+1".into(),
            "12%".into(),
            1.1.into(),
            Cell::Whole(3),
            true.into(),
            Cell::Whole(0),
        ];
        first.iter().enumerate().for_each(|(column, cell)| assert_eq!(cells.get(0, column), *cell, "{name}"));
        assert_eq!(cells.get(1, 3), "a,\"b\"\n c".into(), "{name}");
        assert!(
            [(1, 5), (1, 8), (2, 3)].iter().all(|&(row, column)| cells.get(row, column) == Cell::Empty),
            "{name}"
        );
    }
    assert_eq!(
        Table::read(written(MIXED, "out.tsv.gz"), &Reading::default()).unwrap().texts(1, 0..3),
        ["007", "010", "123"]
    );
}

#[test]
fn dates_and_totals_pass_through_every_format() {
    for name in ["out.xlsx", "out.parquet", "out.csv"] {
        let input = read(written(workbook(0), name));
        assert_eq!(values(&input), values(&read(workbook(0))), "{name}");
        assert_eq!(input.table.texts(1, 0..4), ["2024-02-25", "2024-02-26", "2024-02-27", ""], "{name}");
        assert_eq!(matches!(input.table.cells().get(0, 1), Cell::Date(_)), name != "out.csv");
    }
}

#[test]
fn a_long_parquet_file_is_read_whole() {
    let line = |row: usize| {
        format!(
            "r{row},{},{}.5\n",
            if row % 1000 == 7 { "".into() } else { (row % 97).to_string() },
            row % 13
        )
    };
    let text = format!("name,a,b\n{}", (0..150_000).map(line).collect::<String>());
    let selection = Selection { missing: Some(Missing::Drop), ..Selection::default() };
    let [plain, packed] = [text.clone().into_bytes(), written(&text, "t.parquet")]
        .map(|bytes| read_with(bytes, &selection).unwrap());
    assert!(values(&plain) == values(&packed) && plain.kept() == packed.kept());
    assert_eq!(packed.table.texts(0, [149_999]), ["r149999"]);
}

#[test]
fn no_damaged_file_panics() {
    let (mut stream, mut refused) = (Stream::new(0), 0);
    for whole in [written(MIXED, "t.parquet"), workbook(0), gzip(CLEAN.as_bytes())] {
        for _ in 0..500 {
            let mut bytes = whole.clone();
            bytes[stream.below(whole.len())] = stream.below(256) as u8;
            match Input::read(bytes, &Reading::default(), &Selection { tidy: true, ..Selection::default() }) {
                Ok(input) => (0..input.table.width())
                    .for_each(|column| drop(input.table.texts(column, 0..input.table.rows()))),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 500, "only {refused} files were refused");
}

#[test]
fn no_damaged_page_of_parquet_panics() {
    let whole = written(format!("x\n{}", "1.5\n2.5\n7\n".repeat(20)), "t.parquet");
    let refusals = (4..whole.len().min(200)).flat_map(|at| [0, 33, 127, 255].map(|byte| (at, byte))).filter(
        |&(at, byte)| {
            read_with([&whole[..at], &[byte], &whole[at + 1..]].concat(), &Selection::default()).is_err()
        },
    );
    assert!(refusals.count() > 100);
}

#[test]
fn a_summary_is_whole_in_json_and_in_a_workbook() {
    let sizes = Listing::new(
        "clusters",
        ["name", "size"],
        [["=\"a\"".into(), 3usize.into()], [Cell::Empty, f64::NAN.into()]],
    );
    let (summary, folder) =
        (Summary::default().fact("inertia", 1.5).tables([sizes]), tempfile::tempdir().unwrap());
    let saved = |name: &str| {
        write::summary(&folder.path().join(name), &summary).unwrap();
        fs::read(folder.path().join(name)).unwrap()
    };
    let json = String::from_utf8(saved("s.json")).unwrap().replace([' ', '\n'], "");
    assert_eq!(json, r#"{"inertia":1.5,"clusters":[{"name":"=\"a\"","size":3},{"name":null,"size":null}]}"#);
    assert_eq!(saved("s.csv"), b"name,size\n\"'=\"\"a\"\"\",3\n,\n");
    assert_eq!(
        values(
            &read_as(saved("s.xlsx"), &Reading { sheet: Some("run".into()), ..Reading::default() }).unwrap()
        ),
        [1.5]
    );
}

#[test]
fn names_and_long_decimals_keep_their_spelling() {
    let text = "sku,price,x\n12E3,1234567890.123456789012,1\n1e5,2.50,3\n7,1.5,2\n";
    for name in ["out.xlsx", "out.parquet"] {
        let table = Table::read(written(text, name), &Reading::default()).unwrap();
        assert_eq!(table.texts(0, 0..3), ["12E3", "1e5", "7"], "{name}");
        assert_eq!(table.texts(1, 0..1), ["1234567890.123456789012"], "{name}");
    }
}
