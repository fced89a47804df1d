import datetime
import decimal
import uuid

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
    assert_frame_equal(kept.drop("fee_sum"), typed[[0, 2]])
    assert kept["fee_sum"].to_list() == [decimal.Decimal("3.00"), decimal.Decimal("1.50")]


@pytest.mark.parametrize("through", ["memory", "parquet"])
def test_types_that_polars_lacks_keep_their_values(firms, tmp_path, through):
    keys = [uuid.UUID(int=number) for number in (1, 2, 3)]
    odd = firms.to_pandas().assign(
        id=keys,
        seen=pd.to_datetime(["2020-01-01T05:30:00+05:30"] * 3),
        month=pd.period_range("1970-02", periods=3, freq="M"),
        sector=pd.Categorical(["a", "a", "b"]),
        waited=pd.Timedelta(days=1),
    )
    odd.to_parquet(tmp_path / "odd.parquet")
    kept = onefold.dedupe(odd if through == "memory" else tmp_path / "odd.parquet").deduplicated
    assert kept["id"].to_list() == [keys[0].bytes, keys[2].bytes]
    assert kept["seen"][0] == datetime.datetime(2020, 1, 1, tzinfo=datetime.timezone.utc)
    assert kept["month"].to_list() == [1, 3]
    assert kept["waited"][0] == datetime.timedelta(days=1)
    assert kept.schema["sector"] == pl.Categorical


def test_bands_and_nested_extensions_keep_their_values(firms):
    banded = firms.to_pandas().assign(band=pd.cut([1, 1, 7], [0, 5, 10]))
    assert onefold.dedupe(banded).deduplicated["band_right"].to_list() == [5, 10]
    keys = pa.array([bytes([number] * 16) for number in range(4)], pa.uuid())
    owners = pa.StructArray.from_arrays([keys], ["key"])[1:]
    kept = onefold.dedupe(firms.to_arrow().append_column("owner", owners)).deduplicated
    assert kept["owner_key"].to_list() == [bytes([1] * 16), bytes([3] * 16)]


def test_a_column_that_cannot_be_read_is_named(firms, tmp_path):
    aged = duckdb.from_df(firms.to_pandas()).select("*, interval 1 month as age")
    aged.write_parquet(str(tmp_path / "aged.parquet"))
    for given in (aged, tmp_path / "aged.parquet"):
        with pytest.raises(onefold.InputError, match="column `age` holds calendar intervals"):
            onefold.dedupe(given)
    with pytest.raises(onefold.InputError, match="column `fee` is of a type that Polars lacks"):
        onefold.dedupe(firms.to_arrow().append_column("fee", pa.array([1, 2, 3], pa.decimal256(50))))
    with pytest.raises(onefold.InputError, match="column `id` holds Python objects"):
        onefold.dedupe(firms.with_columns(pl.Series("id", [uuid.uuid4() for _ in range(3)])))


def test_ids_are_found_as_floats_or_as_whole_numbers(firms):
    floats = firms.cast({"id": pl.Float64})
    assert onefold.dedupe(firms).explain(1.0, 2.0).same_cluster
    decisions = pl.DataFrame({"id_l": [1], "id_r": [3], "label": ["same"]})
    assert onefold.dedupe(floats, decisions=decisions).explain(1, 3).same_cluster


def test_a_setting_reaches_into_a_table(firms):
    dotted = firms.with_columns(pl.Series("a.note", ["a", "bb", "c"]))
    result = onefold.dedupe(dotted, settings={"merge.columns.a.note": "collect", "columns.a.note": "text"})
    assert result.deduplicated["a.note"].to_list() == [["a", "bb"], ["c"]]


def test_a_tilde_is_the_home_folder(firms, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    firms.write_csv(tmp_path / "firms.csv")
    onefold.dedupe("~/firms.csv").write("~/out")
    assert (tmp_path / "out" / "clusters.parquet").exists()
    assert onefold.Model.read("~/out/model.json") == onefold.Model.read(tmp_path / "out" / "model.json")


def test_several_inputs_are_sources(firms, tmp_path):
    firms[1:].write_csv(tmp_path / "ledger.csv")
    inputs = [firms[:1], tmp_path / "ledger.csv"]
    assert onefold.dedupe(inputs).clusters["source"].to_list() == ["frame", "ledger", "ledger"]
    named = onefold.dedupe(inputs, source=["a", "b"])
    assert named.explain("a:1", "b:2").same_cluster


def test_the_subject_can_be_chosen(firms):
    paid = firms.with_columns(payer=pl.Series(["Tarn Council", "Orr Trust", "Orr Trust"]))
    assert onefold.dedupe(paid).summary["matched_on"][0]["columns"] == ["name"]
    assert onefold.dedupe(paid, subject="payer").summary["matched_on"][0]["columns"] == ["payer"]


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
        ({"config": pl.DataFrame()}, onefold.CallError, "several inputs in a list"),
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
