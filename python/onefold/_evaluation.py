"""`evaluate` and `estimate`, which measure a run against a known truth or an audit."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any

from onefold import _native
from onefold._frames import Data, Path, listing
from onefold._results import Result
from onefold.errors import CallError

if TYPE_CHECKING:
    import polars as pl


class Evaluation:
    """Pairwise precision, recall and F1, and per-record F1. It prints as `onefold evaluate` does."""

    def __init__(self, native: _native.Evaluation) -> None:
        self._native = native
        figures = self.to_dict()
        self.precision: float = figures["precision"]
        self.recall: float = figures["recall"]
        self.f1: float = figures["f1"]
        self.record_f1: float = figures["record_f1"]

    @property
    def curve(self) -> pl.DataFrame:
        """`precision`, `recall` and `f1` for the clusters that each `threshold` would give."""
        import polars as pl

        return pl.DataFrame(self.to_dict()["curve"])

    def to_dict(self) -> dict[str, Any]:
        """Returns everything that `evaluation.json` holds."""
        return dict(json.loads(self._native.json()))

    def write(self, dir: Path) -> None:
        """Writes `evaluation.json` and `evaluation.svg`."""
        self._native.write(dir)

    def __repr__(self) -> str:
        return self._native.text()


def evaluate(
    run: Result | Path,
    truth: Data | None = None,
    *,
    labels: Data | None = None,
    entity: str | None = None,
    precision: float | None = None,
    threshold: float | None = None,
) -> Evaluation:
    """Measures a result, or the run in a folder.

    `truth` has `id` and `entity`, unless `entity` names another column. `labels` has `id_l`, `id_r`
    and `label`. The lowest threshold that reaches `precision` is sought, and with `threshold` the
    clusters that it would give are measured in place of the run's.
    """
    return Evaluation(
        _native.evaluate(_native_run(run), truth_options(truth, labels, entity, precision, threshold))
    )


class Estimate:
    """Pairwise precision and recall, each with a 95% interval. It prints as `onefold evaluate` does."""

    def __init__(self, figures: dict[str, Any], text: str) -> None:
        self._text = text
        self.precision: float = figures["precision"]
        self.precision_interval: tuple[float, float] = tuple(figures["precision_interval"])
        self.recall: float = figures["recall"]
        self.recall_interval: tuple[float, float] = tuple(figures["recall_interval"])
        self.by_worth: dict[str, Any] | None = figures.get("by_worth")
        """The same four figures with each pair counted by its worth, if the run has a weight."""
        self.notes: list[str] = figures["notes"]

    def __repr__(self) -> str:
        return self._text


def estimate(run: Result | Path, answers: Data) -> Estimate:
    """Measures a result, or the run in a folder, by its audit sample with `label` filled in."""
    figures, text = _native.estimate(_native_run(run), listing(answers, "answers"))
    return Estimate(json.loads(figures), text)


def _native_run(run: Result | Path) -> _native.Outcome | Path:
    if not isinstance(run, Result | str | os.PathLike):
        raise CallError(
            f"a {type(run).__name__} is no run\n  help: give the result itself, or a run's folder"
        )
    return run._outcome if isinstance(run, Result) else run


def truth_options(
    truth: Data | None,
    labels: Data | None,
    entity: str | None,
    precision: float | None,
    threshold: float | None,
) -> dict[str, Any]:
    if truth is not None and labels is None:
        known = listing(truth, "truth")
    elif labels is not None and truth is None:
        known = listing(labels, "labels")
    else:
        raise CallError("a run is measured against one thing\n  help: give either truth or labels")
    return {
        "known": known,
        "is_pairs": truth is None,
        "entity": entity,
        "precision": precision,
        "threshold": threshold,
    }
