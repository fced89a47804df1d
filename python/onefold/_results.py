"""The results of `dedupe`, `link` and `sync`. Each table is converted when it is first used."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from onefold import _native
from onefold._frames import Path, to_polars
from onefold._options import to_json
from onefold._pages import Explanation, Report
from onefold.errors import CallError, OnefoldWarning

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Score:
    """How well two records match."""

    match_weight: float
    match_probability: float
    levels: dict[str, str | None]
    """The pair's level in each comparison, or None where there is nothing to compare."""


class Result:
    """The results of `dedupe` or `link`. In a notebook it displays as its report."""

    def __init__(self, outcome: _native.Outcome | None, has_decisions: bool) -> None:
        self._kept = outcome
        self._has_decisions = has_decisions
        self._process = os.getpid()

    @property
    def _outcome(self) -> _native.Outcome:
        if self._kept is None:
            raise CallError("this sync did not gather the store's results\n  help: leave out tables=False")
        if self._process != os.getpid():
            # A forked process does not inherit the result's threads, and would wait for them for ever.
            raise CallError(
                "a result cannot be used after a fork\n  help: use threads, or make it in this process"
            )
        return self._kept

    @cached_property
    def clusters(self) -> pl.DataFrame:
        """One row per record, with its `cluster_id`."""
        return to_polars(self._outcome.clusters())

    @cached_property
    def deduplicated(self) -> pl.DataFrame:
        """One row per entity: `cluster_id`, `record_count`, then the input's columns."""
        return to_polars(self._outcome.deduplicated())

    @cached_property
    def lineage(self) -> pl.DataFrame | None:
        """Which record gave each merged value, if the run had `settings={"output.lineage": True}`."""
        lineage = self._outcome.lineage()
        return None if lineage is None else to_polars(lineage)

    @cached_property
    def members(self) -> pl.DataFrame:
        """One row per record: `cluster_id`, `golden_name`, then the input's columns."""
        members = self._outcome.members()
        if members is None:
            raise CallError("this run kept no table of members\n  help: pass members=True")
        return to_polars(members)

    @cached_property
    def ranking(self) -> pl.DataFrame:
        """The entities by their `worth`, the largest first."""
        ranking = self._outcome.ranking()
        if ranking is None:
            raise CallError("this run has no weight\n  help: name the column of amounts as `weight`")
        return to_polars(ranking)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """The scored pairs. Unless the run had `pairs=True`, they are scored again at first use."""
        return to_polars(self._outcome.pairs())

    @cached_property
    def review_queue(self) -> pl.DataFrame:
        """The near misses, the most useful first. Fill in `label` and pass it as `decisions`."""
        return to_polars(self._outcome.review_queue())

    @cached_property
    def doubtful_merges(self) -> pl.DataFrame:
        """The pairs that only just hold a cluster together. Fill in `label` and pass it as `decisions`."""
        return to_polars(self._outcome.doubtful_merges())

    def audit_sample(self, count: int = 200) -> pl.DataFrame:
        """Pairs drawn with known weights. Fill in `label` and pass it to `onefold.estimate`."""
        if count < 1:
            raise CallError(f"cannot draw {count} pairs\n  help: give 1 or more")
        return to_polars(self._outcome.audit_sample(count))

    @property
    def model(self) -> _native.Model:
        """The model that scored the pairs."""
        return self._outcome.model()

    @property
    def config(self) -> dict[str, Any]:
        """A copy of the config as it was used, to edit and pass as `config`."""
        return dict(json.loads(self._outcome.config()))

    @property
    def summary(self) -> dict[str, Any]:
        """Counts, the `verdict` and its `checks`, times and warnings, as in `summary.json`."""
        return dict(json.loads(self._outcome.summary()))

    @property
    def report(self) -> Report:
        """The run's report, with its figures and charts."""
        return Report(self._outcome.report())

    def explain(self, a: object, b: object) -> Explanation:
        """Explains two of the run's records, each given as its id or as `"SOURCE:ID"`."""
        return Explanation(self._outcome.explain(str(a), str(b)))

    def score(self, a: Mapping[str, Any], b: Mapping[str, Any]) -> Score:
        """Scores two new records, nested or flat, with this run's model and frequencies."""
        if not (isinstance(a, Mapping) and isinstance(b, Mapping)):
            mend = "give a row's .to_dict(), or call explain for two of the run's own ids"
            raise CallError(f"a record is not a dict\n  help: {mend}")
        weight, probability, levels = self._outcome.score(to_json(a), to_json(b))
        return Score(weight, probability, dict(levels))

    def write(self, dir: Path) -> None:
        """Writes the files that the command line would. If any fails, the folder keeps what it had.

        It raises `CallError` rather than replace a file that no run wrote there, or that has been edited.
        """
        self._outcome.write(dir)
        decisions = os.path.join(os.path.expanduser(dir), "decisions.csv")
        if os.path.exists(decisions) and not self._has_decisions:
            message = f"{decisions} was not obeyed; pass it as `decisions`"
            warnings.warn(message, OnefoldWarning, stacklevel=2)

    def __repr__(self) -> str:
        return "<onefold.Result: {records:,} records in {clusters:,} entities>".format(**self.summary)

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_()


class Synced(Result):
    """The results of `sync`: what it did, and all that a `Result` has for the whole store."""

    def __init__(
        self, figures: dict[str, Any], changes: _native.Frame, outcome: _native.Outcome | None
    ) -> None:
        super().__init__(outcome, has_decisions=True)
        self._figures = figures
        self._changes = changes

    @cached_property
    def changes(self) -> pl.DataFrame:
        """For each record of the inputs and each missing one: its `change`, and its old and new cluster."""
        return to_polars(self._changes)

    @property
    def summary(self) -> dict[str, Any]:
        """The summary, with counts of `new`, `changed`, `unchanged`, `missing`, `merges` and `splits`."""
        return self._figures | (super().summary if self._kept else {})

    def __repr__(self) -> str:
        batch = "{new:,} new, {changed:,} changed, {unchanged:,} unchanged, {missing:,} missing"
        store = "{records:,} records in {clusters:,} entities"
        return f"<onefold.Synced: {batch}; {store}>".format(**self._figures)

    def _repr_html_(self) -> str | None:
        return None
