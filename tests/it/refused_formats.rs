//! Input that would be misread, and so must be refused: a Delta, Iceberg or Hudi table, a database,
//! or a file that exceeds a limit.

use onefold::polars::prelude::*;
use polars_parquet_format::thrift::protocol::TCompactOutputProtocol;
use polars_parquet_format::{FieldRepetitionType, FileMetaData, SchemaElement, Type};

use crate::harness::*;

#[test]
fn a_lakes_table_is_refused_however_its_files_are_named() {
    let part = parquet(&df!("name" => ["Avocet"]).unwrap());
    for (marker, kind) in [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ] {
        let folder = Folder::with("lake/t/data/day=1/0.parquet", &part)
            .and(&format!("lake/t/{marker}"), "{}");
        for input in [
            "lake",
            "lake/t",
            "lake/t/data/day=1",
            "lake/**/*.parquet",
            "lake/t/data/day=1/0.parquet",
        ] {
            folder.refuses(&format!("dedupe {input}"), &[kind, "deleted", "export"]);
        }
    }
}

#[test]
fn another_kind_of_file_is_named_for_what_it_is() {
    let folder = Folder::with("f.duckdb", b"\x01\x02\x03\x04\x05\x06\x07\x08DUCK\x40\0\0\0")
        .and("f.csv.xz", b"\xfd7zXZ\0\0")
        .and("f.xls", "\u{feff}<html><table><tr><td>name</td></tr></table></html>")
        .and("f.parquet", b"PARE\0\0\0\0PARE")
        .and("people.csv", "ORCID,name\n1,Avocet\n")
        .and("parents.csv", "PARENT,name\n1,Avocet\n");
    rusqlite::Connection::open(folder.path("f.sqlite"))
        .unwrap()
        .execute_batch("CREATE TABLE t (a)")
        .unwrap();
    for (name, what) in [
        ("f.sqlite", "SQLite"),
        ("f.duckdb", "DuckDB"),
        ("f.csv.xz", "xz,"),
        ("f.xls", "HTML"),
        ("f.parquet", "encryption"),
    ] {
        folder.refuses(&format!("dedupe {name}"), &[name, what]);
    }
    assert_eq!(folder.run("dedupe people.csv parents.csv").table("clusters").height(), 2);
}

/// Builds a Parquet file without rows, whose one column is `depth` structs nested in each other.
fn nested_parquet(depth: usize) -> Vec<u8> {
    let node = |physical_type: Option<Type>| {
        let children = physical_type.is_none().then_some(1);
        let optional = FieldRepetitionType::OPTIONAL;
        SchemaElement::new(
            physical_type,
            None,
            optional,
            "a".into(),
            children,
            None,
            None,
            None,
            None,
            None,
        )
    };
    let schema = [vec![node(None); depth + 1], vec![node(Some(Type::INT32))]].concat();
    let mut footer = Vec::new();
    let metadata = FileMetaData::new(1, schema, 0, Vec::new(), None, None, None, None, None);
    metadata.write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut footer)).unwrap();
    [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

#[test]
fn parquet_is_read_to_the_limit_of_nesting_and_no_further() {
    Folder::with("f.parquet", nested_parquet(64)).run("dedupe f.parquet");
    for depth in [65, 500, 100_000] {
        Folder::with("f.parquet", nested_parquet(depth))
            .refuses("dedupe f.parquet", &["column `a`", "64 deep"]);
    }
}

#[test]
fn the_limits_hold_across_a_folder_and_within_a_list() {
    let header = |lead: &str| {
        Vec::from_iter((0..3000).map(|number| format!("{lead}{number}"))).join(",") + "\n"
    };
    let list = |item: String| Series::new("".into(), ["Avocet".into(), item]);
    let lists = df!("names" => [list("a".into()), list("a".repeat(17 << 20))]).unwrap();
    let folder = Folder::with("d/a.csv", header("a"))
        .and("d/b.csv", header("b"))
        .and("f.parquet", parquet(&lists));
    folder.refuses("dedupe d", &["d: ", "5000 columns"]);
    folder.refuses("dedupe d/a.csv d/b.csv", &["5000 columns"]);
    folder.refuses("dedupe f.parquet", &["row 2, column `names`", "16 MiB"]);
}
