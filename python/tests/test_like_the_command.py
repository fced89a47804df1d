import json
import pickle
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import onefold

TABLES = ("clusters", "deduplicated", "pairs")


def assert_tables_equal(result, folder, tables=TABLES):
    for table in tables:
        assert_frame_equal(getattr(result, table), pl.read_parquet(f"{folder}/{table}.parquet"))


def test_dedupe(command, records, result):
    records.write_parquet("frame.parquet")
    command("dedupe frame.parquet -o out --pairs")
    assert_tables_equal(result, "out")
    assert_tables_equal(onefold.dedupe(Path("frame.parquet"), pairs=True, threads=1), "out")
    assert result.model == onefold.Model.read("out/model.json")
    assert (
        result.report.html.split("Verdict")[1:]
        == Path("out/report.html").read_text().split("Verdict")[1:]
        != []
    )
    assert result.summary | {"seconds": 0} == json.loads(Path("out/summary.json").read_text()) | {
        "seconds": 0
    }
    assert str(result.explain(1, 2)) == command("explain out 1 2").stdout
    assert result.explain(1, 2).to_dict() == json.loads(command("explain out 1 2 --json").stdout)


def test_link(command, records):
    left, right = records[:900], records[900:]
    left.write_parquet("left.parquet")
    right.write_parquet("right.parquet")
    command("link left.parquet right.parquet --one-to-one --pairs -o out")
    assert_tables_equal(onefold.link(left, right, one_to_one=True), "out")


def test_sync(command, records):
    for night, (start, end) in enumerate([(0, 1800), (100, 2000)], 1):
        records[start:end].write_parquet("tonight.parquet")
        command(f"sync tonight.parquet --store theirs.db --snapshot --as-of 2026-01-0{night} -o out --pairs")
        synced = onefold.sync(records[start:end], "ours.db", snapshot=True, as_of=f"2026-01-0{night}")
        assert_tables_equal(synced, "out", [*TABLES, "changes"])
    assert [synced.summary[count] for count in ("new", "unchanged", "missing")] == [200, 1700, 100]


def test_evaluate(command, result, truth):
    result.write("out")
    truth.write_csv("truth.csv")
    printed = command("evaluate out --truth truth.csv").stdout
    theirs = json.loads(Path("out/evaluation.json").read_text())
    for ours in (onefold.evaluate(result, truth), onefold.evaluate("out", "truth.csv")):
        assert (ours.to_dict(), str(ours), ours.f1) == (theirs, printed, theirs["f1"])
        assert ours.curve["f1"].max() == theirs["best_f1"]["f1"]


def test_write_gives_the_commands_files(command, records, result):
    records.write_parquet("frame.parquet")
    command("dedupe frame.parquet -o theirs")
    result.write("ours")
    assert {file.name for file in Path("ours").iterdir()} == {file.name for file in Path("theirs").iterdir()}
    assert_tables_equal(result, "ours", TABLES[:2])


def test_a_config_or_a_model_gives_the_run_again(command, records, result):
    result.write("out")
    model = pickle.loads(pickle.dumps(result.model))
    for how in [
        {"config": result.config},
        {"config": "out/config.toml"},
        {"model": model},
        {"model": "out/model.json"},
    ]:
        assert_frame_equal(onefold.dedupe(records, **how).clusters, result.clusters)


def test_a_dict_the_flag_and_a_setting_agree(command, records, result):
    records.write_parquet("frame.parquet")
    command("dedupe frame.parquet --threshold 0.999 -o out")
    config, settings = {"cluster": {"threshold": 0.999}}, {"cluster.threshold": 0.999}
    for how in [{"config": config}, {"threshold": 0.999}, {"settings": settings}]:
        strict = onefold.dedupe(records, **how)
        assert_tables_equal(strict, "out", TABLES[:2])
    assert strict.summary["clusters"] > result.summary["clusters"]


@pytest.mark.parametrize(
    ("line", "arguments", "kind"),
    [
        ("absent.csv", {"data": "absent.csv"}, onefold.InputError),
        ("firms.csv --id nme", {"data": "firms.csv", "id": "nme"}, onefold.CallError),
        ("firms.csv -c firms.csv", {"data": "firms.csv", "config": "firms.csv"}, onefold.ConfigError),
        ("firms.csv --model firms.csv", {"data": "firms.csv", "model": "firms.csv"}, onefold.ConfigError),
    ],
)
def test_errors_have_the_commands_messages(command, firms, line, arguments, kind):
    firms.write_csv("firms.csv")
    with pytest.raises(kind) as raised:
        onefold.dedupe(**arguments)
    assert command(f"dedupe {line} -o out", status=2).stderr.endswith(f"error: {raised.value}\n")


def test_the_version_is_the_commands(command):
    assert command("--version").stdout == f"onefold {onefold.__version__}\n"


def test_write_leaves_a_users_files_alone(result, tmp_path):
    (tmp_path / "clusters.csv").write_text("mine")
    (tmp_path / "config.toml").write_text("# mine")
    with pytest.raises(onefold.CallError, match="config.toml"):
        result.write(tmp_path)
    (tmp_path / "config.toml").rename(tmp_path / "mine.toml")
    result.write(tmp_path)
    result.write(tmp_path)
    assert (tmp_path / "clusters.csv").read_text() == "mine"
