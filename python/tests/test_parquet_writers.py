"""Parquet as other engines write it comes through the command with its values, or is refused by name."""

import datetime as dt
import uuid
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 300
WIDE = "-12345678901234567890123456789012345678901234567.890"


@pytest.fixture
def through(command, tmp_path):
    """Returns a function that dedupes a file by its `id`, which merges nothing, and reads the output."""
    (tmp_path / "c.toml").write_text("exact = { keys = [{ content = ['id'] }], alone = true }")

    def run(name):
        command(f"dedupe {name} -c c.toml -o out --output-format csv")
        table = pq.read_table("out/deduplicated.parquet").sort_by("id")
        # Each entity has one record, so the sum of a column of amounts is that record's amount.
        sums = [name for name in table.column_names if name.endswith("_sum")]
        for total in sums:
            assert table[total].to_pylist() == table[total.removesuffix("_sum")].to_pylist(), total
        return table.drop(["cluster_id", "record_count", *sums])

    return run


def column(make, kind):
    return pa.array([None if row % 7 == 3 else make(row) for row in range(ROWS)], kind)


FIXED = {
    "int32": column(lambda row: row * -1001, pa.int32()),
    "int64": column(lambda row: row**7, pa.int64()),
    "float": column(lambda row: row / 4, pa.float32()),
    "double": column(lambda row: row / 3, pa.float64()),
    "half": column(float, pa.float32()).cast(pa.float16()),
    "decimal": column(lambda row: Decimal(row - 100) / 8, pa.decimal128(20, 3)),
    "bytes": column(lambda row: b"%05d" % row, pa.binary(5)),
    "date": column(lambda row: dt.date(1 + 30 * row, 1, 1), pa.date32()),
}
TEXT = {"text": column(lambda row: "é" * row, pa.string())}
NESTED = {
    "list": column(lambda row: [Decimal(row), None][: row % 3], pa.list_(pa.decimal128(20, 3))),
    "map": column(lambda row: [("a", row)], pa.map_(pa.string(), pa.int64())),
}


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "brotli", "zstd", "lz4"])
def test_every_encoding_and_compression(through, compression, version):
    split = dict.fromkeys([*FIXED, "list.list.element"], "BYTE_STREAM_SPLIT")
    delta = dict.fromkeys(["text", "bytes", "decimal"], "DELTA_BYTE_ARRAY") | {"int64": "DELTA_BINARY_PACKED"}
    table = pa.table({"id": range(ROWS), **FIXED, **TEXT, **NESTED})
    for encodings in [None, {}, split, delta, {"text": "DELTA_LENGTH_BYTE_ARRAY"}]:
        pq.write_table(
            table,
            "f.parquet",
            compression=compression,
            data_page_version=version,
            use_dictionary=encodings is None,
            column_encoding=encodings or None,
            row_group_size=170,
            data_page_size=64,
            write_batch_size=50,
            write_page_checksum=True,
            store_schema=version == "1.0",
        )
        assert through("f.parquet").to_pydict() == table.to_pydict(), encodings


@pytest.mark.parametrize("has_arrow_schema", [True, False])
def test_int96_keeps_the_first_and_last_years(through, has_arrow_schema):
    times = [dt.datetime.min, dt.datetime(1969, 12, 31, 23, 59, 59, 5), dt.datetime.max, None]
    table = pa.table(
        {
            "id": range(4),
            "until": times,
            "spells": [[{"until": time}] for time in times],
            "fine": pa.array([-1, 1, 1_700_000_000_123_456_789, None], pa.timestamp("ns")),
        }
    )
    pq.write_table(table, "f.parquet", use_deprecated_int96_timestamps=True, store_schema=has_arrow_schema)
    read = through("f.parquet")
    assert read.drop("fine").to_pydict() == table.drop("fine").to_pydict()
    assert read["fine"].equals(table["fine"])


def test_a_decimal_of_more_than_38_digits_is_exact_text(through):
    wide = pa.array([Decimal(WIDE), Decimal("0.001"), None], pa.decimal256(50, 3))
    narrow = pa.array([Decimal("1.5"), Decimal("-2"), None], pa.decimal256(10, 1))
    lists = pa.ListArray.from_arrays([0, 1, 3, 3], wide)
    pq.write_table(pa.table({"id": range(3), "wide": wide, "narrow": narrow, "lists": lists}), "f.parquet")
    assert through("f.parquet").drop("id").to_pydict() == {
        "wide": [WIDE, "0.001", None],
        "narrow": narrow.to_pylist(),
        "lists": [[WIDE], ["0.001", None], []],
    }


def test_duckdbs_infinities_and_own_types(through, command):
    duckdb.sql(f"""COPY (FROM (VALUES
        (1, 'infinity'::DATE, '-infinity'::TIMESTAMP, 'infinity'::TIMESTAMPTZ, ['-infinity'::DATE],
         '{{"a": 1}}'::JSON, 'x'::ENUM('x'), '{uuid.UUID(int=5)}'::UUID),
        (2, '2020-01-31', '2020-01-31 10:00', NULL, [], NULL, NULL, NULL))
        t(id, day, moment, zoned, days, json, enum, uuid)) TO 'f.parquet'""")
    through("f.parquet")
    command("sync f.parquet -c c.toml --store s.db -o stored")
    for folder, columns in [("out", "*"), ("stored", "id, day, moment, zoned, days")]:
        ours = f"SELECT * EXCLUDE (cluster_id, record_count) FROM '{folder}/deduplicated.parquet'"
        differing = f"SELECT {columns} FROM 'f.parquet' EXCEPT SELECT {columns} FROM ({ours})"
        assert duckdb.sql(f"SELECT count(*) FROM ({differing})").fetchall() == [(0,)]
    row = pl.read_csv("out/deduplicated.csv", infer_schema=False).row(0, named=True)
    assert (row["day"], row["days"], row["json"]) == ("infinity", '["-infinity"]', '{"a": 1}')


def test_the_end_of_a_day_is_kept(through):
    duckdb.sql("COPY (SELECT 1 AS id, TIME '09:00' AS opens, TIME '24:00:00' AS closes) TO 'f.parquet'")
    assert through("f.parquet").to_pylist() == [{"id": 1, "opens": dt.time(9), "closes": "24:00:00"}]


@pytest.mark.parametrize("legacy", ["true", "false"])
def test_sparks_lists_and_maps(through, spark, tmp_path, legacy):
    frame = spark.sql("""SELECT id, array(id, id + 1) AS firm, array(array(id), array()) AS twice,
        array(named_struct('a', id)) AS structs, array('x', NULL) AS gaps, map('k', array(id)) AS map,
        CAST(id / 8 AS DECIMAL(9, 3)) AS amount FROM range(3)""")
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", legacy)
    frame.write.parquet(str(tmp_path / "table"))
    spark.conf.unset("spark.sql.parquet.writeLegacyFormat")
    assert through("table").to_pydict() == pq.read_table("table").sort_by("id").to_pydict()


def nested(depth):
    values = pl.lit(1)
    for _ in range(depth):
        values = pl.struct(a=values)
    return pl.select(id=1, deep=values)


def test_what_cannot_be_read_is_named(command, tmp_path):
    duckdb.sql("COPY (SELECT 1 AS id, 5::VARIANT AS odd) TO 'variant.parquet'")
    duckdb.sql("COPY (SELECT 1 AS id, INTERVAL 1 MONTH AS odd) TO 'interval.parquet'")
    duckdb.sql("ATTACH 'f.duckdb' AS f; CREATE TABLE f.t AS SELECT 1 AS id; DETACH f")
    nested(70).write_parquet("deep.parquet")
    nested(70).write_ipc("deep.arrow")
    with pa.ipc.new_file("wide.arrow", pa.schema({"odd": pa.decimal256(50, 3)})):
        pass
    pq.write_table(
        pa.table({"name": ["Avocet"]}), "flipped.parquet", compression="none", write_page_checksum=True
    )
    flipped = tmp_path / "flipped.parquet"
    flipped.write_bytes(flipped.read_bytes().replace(b"Avocet", b"Avocat", 1))
    for name, parts in {
        "variant.parquet": ["`odd`", "VARIANT"],
        "interval.parquet": ["`odd`", "intervals"],
        "f.duckdb": ["a DuckDB database", "COPY"],
        "deep.parquet": ["`deep`", "64 deep"],
        "deep.arrow": ["`deep`", "64 deep"],
        "wide.arrow": ["`odd`", "256-bit decimal"],
        "flipped.parquet": ["`name`", "checksum"],
    }.items():
        message = command(f"dedupe {name} -o out", status=2).stderr
        assert all(part in message for part in [name, *parts]), message
