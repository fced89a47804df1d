import datetime
import decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

import onefold

FORMS = {
    "lazy": lambda records: records.lazy(),
    "pandas": lambda records: records.to_pandas(),
    "pandas with a leftover index": lambda records: records.to_pandas().set_axis(list(range(2000, 0, -1))),
    "pandas with ids as its index": lambda records: records.to_pandas().set_index("id"),
    "pyarrow": lambda records: records.to_arrow(),
    "pyarrow in slices": lambda records: records.to_arrow().to_reader(max_chunksize=333),
    "duckdb": lambda records: duckdb.from_df(records.to_pandas()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_kind_of_frame_gives_one_result(records, result, form):
    other = onefold.dedupe(FORMS[form](records))
    assert_frame_equal(other.clusters, result.clusters)
    assert_frame_equal(other.deduplicated, result.deduplicated)


def test_types_are_kept(firms):
    typed = firms.with_columns(
        day=datetime.date(2020, 1, 2),
        seen=pl.lit(datetime.datetime(2020, 1, 2, 3)).dt.replace_time_zone("Europe/Paris"),
        fee=decimal.Decimal("1.50"),
        size=pl.lit("small", pl.Enum(["small", "large"])),
        sector=pl.lit("health", pl.Categorical),
        tags=pl.lit(["a", "b"]),
        nothing=None,
    )
    kept = onefold.dedupe(typed).deduplicated.drop("cluster_id", "record_count")
    assert_frame_equal(kept, typed[[0, 2]])


def test_several_inputs_are_sources(firms, tmp_path):
    firms[1:].write_csv(tmp_path / "ledger.csv")
    inputs = [firms[:1], tmp_path / "ledger.csv"]
    assert onefold.dedupe(inputs).clusters["source"].to_list() == ["frame", "ledger", "ledger"]
    named = onefold.dedupe(inputs, source=["a", "b"])
    assert named.explain("a:1", "b:2").same_cluster


def test_a_frame_without_rows_gives_empty_tables(records):
    assert onefold.dedupe(records.to_arrow().schema.empty_table()).clusters.height == 0


def test_warnings_point_at_the_callers_line(firms):
    with pytest.warns(onefold.OnefoldWarning, match="ids are row numbers") as caught:
        onefold.dedupe(firms.drop("id"))
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"data": [{"name": "a"}]}, onefold.CallError, "wrap records in polars.DataFrame"),
        ({"data": []}, onefold.CallError, "there is no input"),
        ({"data": pd.DataFrame({"name": ["a", 1]})}, onefold.InputError, "column name"),
        ({"data": pa.table([["a"], ["b"]], names=["name", "name"])}, onefold.InputError, "distinct names"),
        ({"data": pl.Series(["a"])}, onefold.InputError, "a single column"),
        ({"config": {"cluster": {"treshold": 0.9}}}, onefold.ConfigError, "did you mean `threshold`"),
        ({"config": 0.9}, onefold.CallError, "a float is no config"),
        ({"config": {"cluster": {"threshold": float("nan")}}}, onefold.ConfigError, "threshold"),
        ({"source": ["a", "b"]}, onefold.CallError, "there are 2 for 1"),
        ({"threads": -1}, onefold.CallError, "cannot use -1 threads"),
        (
            {"decisions": pl.DataFrame({"id_l": [1]})},
            onefold.CallError,
            "decisions: there is no column `label`",
        ),
    ],
)
def test_a_wrong_call_says_what_to_mend(firms, arguments, kind, message):
    with pytest.raises(kind, match=message):
        onefold.dedupe(**{"data": firms} | arguments)
