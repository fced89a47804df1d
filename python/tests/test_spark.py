import datetime
import decimal
import random
import runpy
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pyspark.sql import functions as F
from test_sql import CONFIG as SQL_CONFIG

import onefold
import onefold.spark
from onefold.spark import _components, _dedupe, _intake, _match

DATA = Path(__file__).parents[2] / "tests" / "data"


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    """Lowers the size limits, so that a few records take the paths that very many would."""
    monkeypatch.setattr(_dedupe, "BUCKET_SIZE", 256)
    monkeypatch.setattr(_components, "CONNECTIONS_PER_TASK", 300)


def on_spark(spark, frame):
    return spark.createDataFrame(frame.to_arrow(compat_level=pl.CompatLevel.oldest()))


def in_steps(*arguments, **options):
    return onefold.spark.dedupe(*arguments, **options, one_task_bytes=0)


def local(table, by):
    return pl.from_arrow(table.toArrow()).sort(by)


def assert_equal(ours, one):
    assert_frame_equal(local(ours.clusters, "id"), one.clusters.sort("id"))
    assert_frame_equal(local(ours.deduplicated, "cluster_id"), one.deduplicated)
    assert ours.summary["clusters"] == one.summary["clusters"]


def test_one_machines_model_gives_its_tables(spark, records, result):
    shuffled = on_spark(spark, records).repartition(5)
    assert_equal(in_steps(shuffled, model=result.model), result)


@pytest.mark.filterwarnings("ignore::onefold.OnefoldWarning")
@pytest.mark.parametrize(("many_values", "clusters"), [(9, 2), (2, 3)])
def test_among_many_values_the_search_goes_by_four_letters(spark, many_values, clusters):
    """`oakx` and `yoak` share only three letters. The threshold merges every pair that is compared."""
    words = pl.DataFrame({"id": range(4), "a": ["oakx", "yoak", "fern", "ferny"]})
    config = {
        "scale": {"many_values": many_values},
        "columns": {"a": "verbatim"},
        "blocking": [{"rule": "neighbours", "column": "a", "min_similarity": 0.01}],
        "comparisons": [{"columns": ["a"], "levels": [{"test": "exact"}]}],
    }
    one = onefold.dedupe(words, config, threshold=1e-7)
    assert one.summary["clusters"] == clusters
    assert_equal(in_steps(on_spark(spark, words), model=one.model, threshold=1e-7), one)


def test_sql_in_a_config_gives_one_machines_tables(spark, records):
    one = onefold.dedupe(records, SQL_CONFIG)
    assert_equal(in_steps(on_spark(spark, records), model=one.model), one)
    trained = in_steps(on_spark(spark, records), SQL_CONFIG)
    assert_equal(trained, onefold.dedupe(records, model=trained.model))


def test_records_that_fit_one_task_get_one_machines_tables_and_verdict(spark, records, result):
    ours = onefold.spark.dedupe(on_spark(spark, records).repartition(5))
    assert_equal(ours, result)
    assert ours.summary["verdict"] == result.summary["verdict"]


@pytest.mark.filterwarnings("ignore::onefold.OnefoldWarning")
@pytest.mark.parametrize("has_ids", [True, False])
def test_queries_in_several_buckets_get_one_machines_answers(spark, records, monkeypatch, has_ids):
    monkeypatch.setattr(_match, "FEWEST_PER_BUCKET", 1)
    register, queries = records[:300], records[300:1000].select("id", "name")
    queries = queries if has_ids else queries.drop("id")
    one = onefold.match(queries, register)
    ours = onefold.spark.match(on_spark(spark, queries), on_spark(spark, register))
    assert_frame_equal(local(ours.matches, "id"), one.matches.sort("id"))
    assert ours.candidates.count() == len(one.candidates)
    assert ours.summary["matched"] == one.summary["matched"] > 0


def test_a_model_trained_on_spark_is_as_good_and_works_on_one_machine(
    spark, records, truth, result, monkeypatch
):
    monkeypatch.setattr(_intake, "SAMPLE_SIZE", 1000)
    trained = in_steps(on_spark(spark, records))
    one = onefold.dedupe(records, model=trained.model)
    assert_equal(trained, one)
    # The lists of cheap and dear words are estimates from the sample, as the weights are.
    assert one.config | {"words": None} == result.config | {"words": None}
    assert one.config["words"]["languages"] == result.config["words"]["languages"]
    assert onefold.evaluate(one, truth).f1 > onefold.evaluate(result, truth).f1 - 0.01
    ours, theirs = trained.model.to_dict(), result.model.to_dict()
    assert ours["prior"] == pytest.approx(theirs["prior"], rel=0.001)
    assert ours["comparisons"][0]["usual_frequency"] == pytest.approx(
        theirs["comparisons"][0]["usual_frequency"]
    )


@pytest.mark.filterwarnings("ignore::onefold.OnefoldWarning")
def test_row_numbers_types_lists_keys_and_merge_rules(spark, records):
    blank = records.clear(3).with_columns(name=pl.lit("Unknown"))
    odd = pl.concat([records[:600], blank]).select(
        pl.concat_list("name"),
        "address",
        pl.col("contactPoint").struct.field("telephone").alias("tele.phone"),
        page=pl.format("https://example.org/{}?utm_source={}", pl.col("id") % 550, "id"),
        seen=pl.datetime(2020, 1, 1, time_zone="UTC") + pl.duration(days="id"),
        day=datetime.date(2020, 1, 2),
        fee=decimal.Decimal("1.50"),
        cluster_id="id",
    )
    merge = {"columns": {"fee": "collect", "page": {"newest": "seen"}, "tele.phone": "first"}}
    config = {"exact": {"keys": [{"url": "page"}]}, "merge": merge, "output": {"nested": True}}
    model = onefold.dedupe(odd, config).model
    ours = in_steps(on_spark(spark, odd), model=model)
    assert_equal(ours, onefold.dedupe(odd, model=model))
    assert "ids are row numbers" in ours.summary["warnings"][0]


def test_a_model_imported_from_splink(spark, command):
    shutil.copytree(DATA / "splink", ".", dirs_exist_ok=True)
    command("import-splink model.json -o ours.json")
    people = pl.read_parquet("records.parquet").cast({"vector": pl.List(pl.Float32)})
    terms = {"model": "ours.json", "threshold": 1e-7}
    one = onefold.dedupe(people, **terms)
    assert 1 < one.summary["clusters"] < people.height
    assert_equal(in_steps(on_spark(spark, people), **terms), one)


@pytest.mark.parametrize("dedupe", [in_steps, onefold.spark.dedupe])
def test_maps_stay_maps(spark, firms, dedupe):
    tagged = on_spark(spark, firms).withColumn("tags", F.create_map(F.lit("kind"), F.lit("firm")))
    assert [row.tags for row in dedupe(tagged).deduplicated.collect()] == [{"kind": "firm"}] * 2


def test_a_column_that_arrow_lacks_is_named(spark, firms):
    aged = on_spark(spark, firms).withColumn("age", F.make_interval(F.lit(1)))
    with pytest.raises(onefold.InputError, match="column `age` is interval"):
        in_steps(aged)


def test_no_records(spark, records, result):
    empty = in_steps(on_spark(spark, records).limit(0), model=result.model)
    assert (empty.clusters.count(), empty.deduplicated.columns) == (0, result.deduplicated.columns)


def test_long_chains_are_one_component_each(spark, monkeypatch):
    monkeypatch.setattr(_components, "CONNECTIONS_PER_TASK", 20)
    connections = [(at, at + 2) for at in range(1000)]
    random.Random(1).shuffle(connections)
    labels = local(_components.components(spark.createDataFrame(connections, "a long, b long")), "profile")
    assert labels["profile"].to_list() == list(range(1002))
    assert labels["component"].n_unique() == 2 and (labels["component"] % 2 == labels["profile"] % 2).all()


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"id": "town"}, onefold.InputError, '`town` is "Hull" in rows 1 and 3'),
        ({"id": ["id", "note"]}, onefold.InputError, "`note` is empty in row 1"),
        ({"id": "twon"}, onefold.CallError, "did you mean `town`"),
        ({"config": {"semantic": {}}}, onefold.ConfigError, "run on one machine"),
        ({"config": {"model": {"label_column": "town"}}}, onefold.ConfigError, "reads no labels"),
        (
            {"settings": {"merge.default": {"newest": "town"}}},
            onefold.InputError,
            '^column `town`: "Hull" is not a date',
        ),
    ],
)
def test_errors_are_onefolds_own_even_from_an_executor(spark, firms, arguments, kind, message):
    frame = on_spark(spark, firms.with_columns(town=pl.lit("Hull"), note=pl.lit(" ")))
    with pytest.raises(kind, match=message):
        in_steps(frame, **arguments)


@pytest.mark.parametrize("name", ["organisations", "people", "products"])
def test_the_recorded_weights_and_clusters(spark, name):
    folder = DATA / "golden" / name
    clusters, weights = runpy.run_path(DATA / "golden" / "make.py")["on_spark"](spark, folder)
    assert_frame_equal(clusters, pl.read_csv(folder / "spark-clusters.csv"), abs_tol=2e-4)
    assert_frame_equal(weights, pl.read_csv(folder / "spark-weights.csv"), abs_tol=2e-4)


def test_rules_give_one_machines_tables_and_report_their_conflicts(spark, records, result, tmp_path):
    names = records["name"].drop_nulls().str.to_uppercase().unique().sort().gather_every(40)
    entities = [f"Entity {number % 5}" for number in range(len(names))]
    pl.DataFrame({"name": names, "entity": entities}).write_csv(tmp_path / "aliases.csv")
    rules = {"never_across": "address_locality", "aliases": tmp_path / "aliases.csv"}
    with pytest.warns(onefold.OnefoldWarning, match="conflicts with rules|names of one entity"):
        one = onefold.dedupe(records, model=result.model, **rules)
    with pytest.warns(onefold.OnefoldWarning, match="conflicts with rules|names of one entity"):
        assert_equal(in_steps(on_spark(spark, records), model=result.model, **rules), one)
    assert "Entity 3" in one.deduplicated["name"]


def test_a_weight_is_summed_as_on_one_machine_and_members_are_refused(spark, records):
    paid = records.with_columns(paid=pl.format("£{},500", pl.col("id") % 900 + 1))
    one = onefold.dedupe(paid, weight="paid")
    assert_equal(in_steps(on_spark(spark, paid), model=one.model, weight="paid"), one)
    with pytest.raises(onefold.ConfigError, match="output.members"):
        onefold.spark.dedupe(on_spark(spark, paid), settings={"output.members": True})
