"""The stages of a dedupe on Spark, in order."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from onefold._frames import Path
from onefold._native import Model, Plan
from onefold._options import Config, Level, job_options, spend_settings, with_rules
from onefold.errors import OnefoldWarning
from onefold.spark import _entities, _intake, _one_task, _session
from onefold.spark._components import components
from onefold.spark._numbering import in_order
from onefold.spark._results import Result
from onefold.spark._steps import Messages, Steps, mapped

BUCKET_SIZE = 32_768
"""How many profiles a task works on at once."""


def dedupe(
    df: DataFrame,
    config: Config | None = None,
    model: Model | Path | None = None,
    *,
    subject: str | None = None,
    level: Level | None = None,
    id: str | Sequence[str] | None = None,
    threshold: float | None = None,
    never_across: str | Sequence[str] | None = None,
    aliases: Path | None = None,
    weight: str | None = None,
    settings: Mapping[str, Any] | None = None,
    one_task_bytes: int = 1 << 29,
) -> Result:
    """Finds the duplicates in a Spark DataFrame.

    Records that take up to `one_task_bytes` in Arrow go through one task, which needs about five times
    that outside the JVM. The other arguments are those of `onefold.dedupe`.
    """
    _session.require_frame(df, otherwise="onefold.dedupe")
    settings = with_rules(settings, None, never_across, aliases) | spend_settings(weight, members=False)
    options = job_options(config, model, subject, level, id, threshold, settings)
    plan = Plan(options, _intake.columns_of(df), BUCKET_SIZE)
    with _session.Stages(df.sparkSession) as stages:
        stages.begin("read")
        records = _intake.take_in(df, plan)
        sample = records.sample()
        _intake.complete(plan, records, sample)
        if 0 < sample.nbytes * records.count <= one_task_bytes * len(sample):
            stages.begin("match")
            result = _one_task.dedupe(plan, records.rows)
        else:
            result = _in_steps(plan, records.rows, stages)

    messages = list(dict.fromkeys([*plan.warnings(), *result.summary.get("warnings", [])]))
    for message in messages:
        warnings.warn(message, OnefoldWarning, stacklevel=2)
    result.summary.update(records=records.count, warnings=messages, seconds=stages.seconds)
    return result


def _in_steps(plan: Plan, records: DataFrame, stages: _session.Stages) -> Result:
    stages.begin("clean")
    profiles, profile_count = _profiles(records, plan)
    plan.set_profiles(profile_count)
    steps = Steps(plan)
    stages.begin("count")
    counted, values = _count(steps, profiles)
    stages.begin("block")
    comparable, aliased = _block(steps, counted, values)
    if plan.model() is None:
        stages.begin("train")
        plan.train(steps.run("observe", comparable, keep=False).sums())
    stages.begin("score")
    scored = steps.run("score", comparable)
    stages.begin("cluster")
    labels = components((scored + aliased).rows("connection", "a long, b long"))
    gathered = steps.run("gather", counted["profile"] + scored["edge"], _by("profile", labels), keep=False)
    stages.begin("merge")
    members = _by_component(records, profiles, labels)
    clusters, deduplicated, cluster_count, conflicts = _entities.merge(steps, gathered, members)
    trained = plan.model()
    assert trained is not None
    summary = {"profiles": profile_count, "clusters": cluster_count, "warnings": conflicts}
    return Result(clusters, deduplicated, trained, summary)


def _profiles(records: DataFrame, plan: Plan) -> tuple[DataFrame, int]:
    """Groups records that are equal after cleaning into profiles, which are numbered as on one machine."""
    cleaned = _session.kept(mapped(records, plan.clean, "number long, values binary"))
    grouped = (
        cleaned.repartitionByRange("values").groupBy("values").agg(F.collect_list("number").alias("numbers"))
    )
    return in_order(grouped.sortWithinPartitions("values"), "profile", start=0)


def _count(steps: Steps, profiles: DataFrame) -> tuple[Messages, Messages]:
    """Returns the profiles with their values' frequencies and blocking keys, and the distinct values."""
    rows = profiles.select("profile", "values", F.size("numbers").cast("long").alias("copies"))
    packed = steps.run("pack", rows=_by("profile", rows))
    collected = steps.run("collect values", packed["value"])
    steps.plan.add_sums((packed + collected).sums())
    totals = steps.run("tally", (packed + collected)["occurrence"], keep=False)
    return steps.run("count", packed["profile"] + collected["value"] + totals), collected["value"]


def _block(steps: Steps, counted: Messages, values: Messages) -> tuple[Messages, Messages]:
    """Returns each bucket's candidate pairs with the profiles at their ends, and what aliases connect."""
    met = steps.run("meet", counted["block member", "posting", "holders", "aliased"])
    linked = steps.run("link", values + steps.run("choose", values + met["near"], keep=False))
    steps.plan.add_sums((met + linked).sums())
    pairs, profiles = (met + linked)["partners"], counted["profile"]
    partners = steps.run("answer", profiles + steps.run("ask", pairs, keep=False))
    return pairs + profiles + partners, met["connection"]


def _by(column: str, rows: DataFrame) -> DataFrame:
    """Adds a column `bucket`, for the profile whose number is in `column`."""
    return rows.withColumn("bucket", F.expr(f"{column} div {BUCKET_SIZE}"))


def _by_component(records: DataFrame, profiles: DataFrame, labels: DataFrame) -> DataFrame:
    """Adds to each record its `profile`, and the `bucket` of that profile's connected component."""
    placed = _session.join(profiles.select("profile", "numbers"), labels, "profile", "left")
    placed = _by("coalesce(component, profile)", placed)
    return _session.join(
        records, placed.select("bucket", "profile", F.explode("numbers").alias("number")), "number"
    )
