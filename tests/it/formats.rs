//! Input as data warehouses export it: compressed, zipped, partitioned, and with every column type.

use std::io::Write;

use onefold::polars::prelude::*;

use crate::harness::*;

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn compressed_files_and_standard_input_read_as_plain_ones() {
    let folder = Folder::with("f.csv.gz", gzip(FIRMS))
        .and("f.csv.zst", zstd::encode_all(FIRMS.as_bytes(), 1).unwrap());
    for arguments in ["dedupe f.csv.gz", "dedupe f.csv.zst"] {
        assert_eq!(folder.run(arguments).groups(), "1 2 | 3 4 | 5");
        assert_eq!(texts(&folder.table("clusters"), "source")[0], "f");
    }
    folder.command("dedupe - -o out").write_stdin(gzip(FIRMS)).assert().success();
    assert_eq!(
        (folder.groups().as_str(), texts(&folder.table("clusters"), "source")[0].as_str()),
        ("1 2 | 3 4 | 5", "stdin")
    );
}

#[test]
fn a_folder_or_glob_is_one_source_with_its_partitions_as_columns() {
    let first = df!("id" => [1_i32], "name" => ["Avocet Ltd"]).unwrap();
    let second = df!("size" => [7_i64], "NAME" => ["Bittern Ltd"], "id" => [2_i64]).unwrap();
    let folder = Folder::with("firms/year=2023/area=North%20East/part-0.parquet", parquet(&first))
        .and("firms/year=2024/area=__HIVE_DEFAULT_PARTITION__/part-0.parquet", parquet(&second))
        .and("firms/_SUCCESS", "");
    for arguments in ["dedupe firms", "dedupe firms/**/*.parquet"] {
        let entities = folder.run(arguments).table("deduplicated");
        assert_eq!(names(&entities)[2..], ["id", "name", "year", "area", "size"]);
        assert_eq!(texts(&entities, "area"), ["North East", "null"]);
        assert_eq!(texts(&entities, "name"), ["Avocet Ltd", "Bittern Ltd"]);
        assert_eq!(entities.column("id").unwrap().dtype(), &DataType::Int64);
    }
}

#[test]
fn types_pass_through_parquet_and_arrow_unchanged() {
    let numbers = Series::new("n".into(), [Some(1_i64), None, Some(3)]);
    let zone = TimeZone::opt_try_new(Some("Europe/Oslo")).unwrap();
    let types = [
        DataType::UInt8,
        DataType::Float32,
        DataType::Boolean,
        DataType::Decimal(12, 2),
        DataType::Date,
        DataType::Time,
        DataType::Datetime(TimeUnit::Microseconds, zone),
        DataType::Duration(TimeUnit::Milliseconds),
        DataType::List(DataType::Int32.into()),
    ];
    let mut frame =
        df!("id" => [1, 2, 3], "name" => ["Avocet Ltd", "Bittern Ltd", "Curlew Ltd"]).unwrap();
    let words = frame.column("name").unwrap().as_materialized_series().clone();
    let others = [DataType::Binary, DataType::from_categories(Categories::global())]
        .map(|kind| words.cast(&kind));
    for (values, number) in types.iter().map(|kind| numbers.cast(kind)).chain(others).zip(0..) {
        frame.with_column(values.unwrap().with_name(format!("c{number}").into()).into()).unwrap();
    }
    let mut file = Vec::new();
    let mut stream = Vec::new();
    IpcWriter::new(&mut file).finish(&mut frame).unwrap();
    IpcStreamWriter::new(&mut stream).finish(&mut frame).unwrap();

    for (name, bytes) in [("f.parquet", parquet(&frame)), ("f.arrow", file), ("f.arrows", stream)] {
        let folder = Folder::with(name, bytes);
        let entities =
            folder.run(&format!("dedupe {name} --output-format csv")).table("deduplicated");
        let entities = entities.drop_many(["cluster_id", "record_count", "c3_sum"]);
        assert_eq!(entities.schema(), frame.schema(), "{name}");
        assert!(entities.equals_missing(&frame), "{name}");
    }
}

#[test]
fn a_128_bit_integer_and_a_column_of_nulls_keep_their_types() {
    let mut frame = df!("id" => [1, 2], "name" => ["Orr Ltd", "Tarn Ltd"]).unwrap();
    let wide = Column::new("wide".into(), [1_i128 << 100, 2]);
    let empty = Series::new_null("empty".into(), 2).into_column();
    frame.hstack_mut(&[wide, empty]).unwrap();
    let folder = Folder::with("f.parquet", parquet(&frame));
    let entities = folder.run("dedupe f.parquet").table("deduplicated");
    let entities = entities.select(["id", "name", "wide", "empty"]).unwrap();
    assert_eq!(entities.schema(), frame.schema());
    assert!(entities.equals_missing(&frame));
}

#[test]
fn maps_uuids_json_and_coarse_times_are_stored_as_the_input_stored_them() {
    let read = |path| {
        let mut reader = ParquetReader::new(std::fs::File::open(path).unwrap());
        let types = reader.get_metadata().unwrap().schema().fields().to_vec();
        (types, reader.finish().unwrap())
    };
    let folder = Folder::with("f.parquet", include_bytes!("../data/stored-types.parquet"));
    let (given_types, given) = read(folder.path("f.parquet"));
    let (types, written) = read(folder.run("dedupe f.parquet").path("out/deduplicated.parquet"));
    assert_eq!(types[4..], given_types[2..]);
    assert!(written.drop_many(["cluster_id", "record_count"]).equals_missing(&given));
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    // Polars' prelude has a module called `zip` too, so the crate needs its full path.
    use ::zip::write::{SimpleFileOptions, ZipWriter};

    let mut archive = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for &(name, bytes) in files {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_zip_archive_is_read_as_its_one_data_file() {
    let firms = FIRMS.as_bytes();
    let folder = Folder::with("f.csv.zip", zipped(&[("_export.txt", firms)]))
        .and(
            "mac.zip",
            zipped(&[("d/f.csv", firms), ("__MACOSX/d/._f.csv", b"\0"), ("README.txt", b"Hello")]),
        )
        .and("two.zip", zipped(&[("a.txt", firms), ("b.json", b"[]")]))
        .and("broken.zip", zipped(&[("a.csv", b"id,name\n1,Orr,Hull\n2,Brook\n")]));
    assert_eq!(folder.run("dedupe f.csv.zip").groups(), "1 2 | 3 4 | 5");
    assert_eq!(texts(&folder.table("clusters"), "source")[0], "f");
    assert_eq!(folder.run("dedupe mac.zip").groups(), "1 2 | 3 4 | 5");
    assert_has(&folder.text("summary.json"), &["README.txt"]);
    folder.refuses("dedupe two.zip", &["2 data files", "b.json", "unpack"]);
    folder.refuses("dedupe broken.zip", &["broken.zip, a.csv, line 2"]);
}

#[test]
fn a_glob_enters_a_hidden_folder_only_by_its_name() {
    let row = |id: u8| format!("id,name\n{id},Firm {id}\n");
    let folder = Folder::with("_t/0.csv", row(1))
        .and("_t/_day=1/0.csv", row(2))
        .and("_t/_temporary/0/0.csv", row(3))
        .and("_t/.trash/0.csv", row(4));
    for (glob, ids) in [
        ("_t/**/*.csv", vec!["1", "2"]),
        ("./_t/*/*", vec!["2"]),
        ("_*/*.csv", vec!["1"]),
        ("_t/_temporary/*/*.csv", vec!["3"]),
    ] {
        assert_eq!(
            texts(&folder.run(&format!("dedupe {glob}")).table("clusters"), "id"),
            ids,
            "{glob}"
        );
    }
}

#[test]
fn a_dictionary_offset_of_zero_means_that_the_chunk_starts_with_its_data() {
    use polars_parquet_format::FileMetaData;
    use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TCompactOutputProtocol};

    let frame = onefold::polars::df!("id" => [1, 2], "name" => ["Orr Ltd", "Tarn Ltd"]).unwrap();
    let mut bytes = parquet(&frame);
    let tail = bytes.split_off(bytes.len() - 8);
    let length = u32::from_le_bytes(tail[..4].try_into().unwrap());
    let footer = bytes.split_off(bytes.len() - length as usize);
    let mut input = TCompactInputProtocol::new(&footer[..], 1 << 20);
    let mut metadata = FileMetaData::read_from_in_protocol(&mut input).unwrap();
    for column in metadata.row_groups[0].columns.iter_mut().flat_map(|chunk| &mut chunk.meta_data) {
        let dictionary = column.dictionary_page_offset.replace(0);
        column.data_page_offset = dictionary.unwrap_or(column.data_page_offset);
    }
    let length = metadata.write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut bytes));
    bytes.extend((length.unwrap() as u32).to_le_bytes().iter().chain(b"PAR1"));

    let entities = Folder::with("f.parquet", bytes).run("dedupe f.parquet").table("deduplicated");
    assert_eq!(texts(&entities, "name"), ["Orr Ltd", "Tarn Ltd"]);
}
