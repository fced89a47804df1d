"""Other engines query what onefold writes, and must find the rows that are in the frame in memory."""

import datetime as dt
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import onefold

ROWS = 140_000  # three row groups
field = pc.field

# Each pair spells one filter twice: in SQL, and as a pyarrow expression.
ENTITY_FILTERS = [
    ("name = 'firm 70001'", field("name") == "firm 70001"),
    ("name > 'firm 99990'", field("name") > "firm 99990"),
    ("name IN ('firm 3', 'firm 139999')", field("name").isin(["firm 3", "firm 139999"])),
    ("town = 'Zürich'", field("town") == "Zürich"),
    ("town IS NULL", field("town").is_null()),
    ("late IS NULL", field("late").is_null()),
    ("late IS NOT NULL", field("late").is_valid()),
    ("late >= 139990", field("late") >= 139_990),
    ("id BETWEEN 65530 AND 65540", (field("id") >= 65_530) & (field("id") <= 65_540)),
    ("unsigned > 4000000000", field("unsigned") > 4_000_000_000),
    ("unsigned < 10", field("unsigned") < 10),
    ("ratio < -0.999", field("ratio") < -0.999),
    ("amount < -690.00", field("amount") < Decimal("-690.00")),
    ("amount > 690.00", field("amount") > Decimal("690.00")),
    ("founded < DATE '1900-02-01'", field("founded") < dt.date(1900, 2, 1)),
    ("founded = DATE '2100-01-01'", field("founded") == dt.date(2100, 1, 1)),
    ("active", field("active")),
    ("sector = 'retail'", field("sector") == "retail"),
]
RECORD_FILTERS = [
    ("source = 'frame'", field("source") == "frame"),
    ("source <> 'frame'", field("source") != "frame"),
    ("cluster_id > 139000", field("cluster_id") > 139_000),
]
JOIN = """SELECT c.id FROM clusters c JOIN deduplicated d ON c.cluster_id = d.cluster_id
    JOIN wanted w ON d.name = w.name AND c.source = w.source"""
WANTED = pl.DataFrame({"name": ["firm 5", "firm 100000"], "source": ["frame", "frame"]})


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    ids = np.arange(ROWS)
    ratio = np.sin(ids)
    ratio[::1000] = np.nan
    records = pl.DataFrame({"id": ids, "ratio": ratio}).with_columns(
        name="firm " + pl.col("id").cast(str),
        town=pl.Series(["Leeds", None, "Zürich", ""] * (ROWS // 4)),
        late=pl.when(pl.col("id") > 70_000).then("id"),
        unsigned=(pl.col("id") * 30_000).cast(pl.UInt32),
        amount=((pl.col("id") - 70_000) / 100).cast(pl.Decimal(20, 2)),
        founded=(pl.col("id") - 30_000).cast(pl.Date),
        active=pl.col("id") % 9000 == 0,
        sector=pl.Series(["retail", "mining"] * (ROWS // 2), dtype=pl.Categorical),
    )
    result = onefold.dedupe(records, config={"exact": {"keys": [{"content": ["name"]}], "alone": True}})
    folder = tmp_path_factory.mktemp("out")
    result.write(folder)
    assert pq.ParquetFile(folder / "deduplicated.parquet").num_row_groups == 3
    return folder, {"deduplicated": result.deduplicated, "clusters": result.clusters}


def in_memory(frames, query):
    return sorted(pl.SQLContext({**frames, "wanted": WANTED}).execute(query).collect()["id"])


def queries():
    for table, filters in [("deduplicated", ENTITY_FILTERS), ("clusters", RECORD_FILTERS)]:
        yield from (f"SELECT id FROM {table} WHERE {sql}" for sql, _ in filters)
    # In SQL, NaN is greater than every number, so this query finds the rows that hold NaN.
    yield "SELECT id FROM deduplicated WHERE ratio > 2"
    yield JOIN


def test_the_queries_find_something(run):
    assert [query for query in queries() if not in_memory(run[1], query)] == [
        "SELECT id FROM clusters WHERE source <> 'frame'"
    ]


def test_duckdb(run):
    folder, frames = run
    with duckdb.connect() as connection:
        connection.register("wanted", WANTED.to_arrow())
        for table in frames:
            connection.read_parquet(str(folder / f"{table}.parquet")).create_view(table)
        for query in queries():
            found = sorted(record_id for (record_id,) in connection.sql(query).fetchall())
            assert found == in_memory(frames, query), query


def test_polars(run):
    folder, frames = run
    scans = {table: pl.scan_parquet(folder / f"{table}.parquet") for table in frames}
    for query in queries():
        assert in_memory(scans, query) == in_memory(frames, query), query


def test_pyarrow(run):
    folder, frames = run
    for table, filters in [("deduplicated", ENTITY_FILTERS), ("clusters", RECORD_FILTERS)]:
        for sql, expression in filters:
            found = pq.read_table(folder / f"{table}.parquet", filters=expression)["id"].to_pylist()
            assert sorted(found) == in_memory(frames, f"SELECT id FROM {table} WHERE {sql}"), sql
    entities = pq.read_table(folder / "deduplicated.parquet", columns=["id", "name"])
    joined = entities.join(pa.table({"name": WANTED["name"].to_list()}), "name", join_type="inner")
    assert sorted(joined["id"].to_pylist()) == in_memory(frames, JOIN)


def test_spark(run, spark):
    folder, frames = run
    spark.createDataFrame(WANTED.rows(), WANTED.columns).createOrReplaceTempView("wanted")
    for table in frames:
        spark.read.parquet(str(folder / f"{table}.parquet")).createOrReplaceTempView(table)
    for query in queries():
        assert sorted(row.id for row in spark.sql(query).collect()) == in_memory(frames, query), query
