"""`match`, and the `Register` that it looks in."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from onefold import _frames, _native, _progress
from onefold._evaluation import truth_options
from onefold._frames import Data, Path, to_polars
from onefold._jobs import job_request, warn
from onefold._native import MatchModel
from onefold._options import Config, Level, job_options, judge_options, to_json, with_rules
from onefold._pages import Explanation, Report
from onefold._progress import Listener
from onefold.errors import CallError, OnefoldWarning

if TYPE_CHECKING:
    import polars as pl

_Native = TypeVar("_Native")


@dataclass(frozen=True)
class Candidate:
    """An entry of the register that a query may refer to."""

    id: str
    name: str
    match_weight: float
    match_probability: float
    steps: list[dict[str, Any]]
    """The parts that the weight is the sum of."""
    source_ids: dict[str, list[str]] = field(default_factory=dict)
    """For an entry of a store, the ids of its records in each source."""


@dataclass(frozen=True)
class Answer:
    """The entry that a query refers to, if any, with the best candidates."""

    status: Literal["match", "review", "none"]
    match_id: str | None
    match_probability: float
    """The probability of the best candidate, whatever the status."""
    candidates: list[Candidate]


class _InThisProcess(Generic[_Native]):
    """Wraps a native object, and refuses to use it after a fork.

    The object has a pool of threads. A forked process does not inherit them, and would wait for ever.
    """

    def _keep(self, native: _Native) -> None:
        self._kept, self._process = native, os.getpid()

    @property
    def _wrapped(self) -> _Native:
        if self._process != os.getpid():
            mend = "use threads, or make it in this process"
            raise CallError(f"a {type(self).__name__} cannot be used after a fork\n  help: {mend}")
        return self._kept


class Register(_InThisProcess[_native.Register]):
    """A list of organisations, indexed to say which of them a query is. Threads may share it.

    Give `data`, a path or a frame, or else a `store`. `model` is an earlier match's, and nothing is
    then learned from queries. The other arguments are as for `dedupe`, and apply to the queries too.
    A frame is the source `register` unless `source` names it.
    """

    def __init__(
        self,
        data: Data | None = None,
        config: Config | None = None,
        model: MatchModel | Path | None = None,
        *,
        store: Path | None = None,
        subject: str | None = None,
        level: Level | None = None,
        id: str | Sequence[str] | None = None,
        source: str | None = None,
        threshold: float | None = None,
        never_across: str | Sequence[str] | None = None,
        aliases: Path | None = None,
        settings: Mapping[str, Any] | None = None,
        threads: int | None = None,
        progress: bool | Listener = True,
    ) -> None:
        if (data is None) == (store is None):
            raise CallError("a register is one input or one store\n  help: give either data or store")
        if not isinstance(model, MatchModel | str | os.PathLike | None):
            mend = "give a path, or the .model of some matches"
            raise CallError(f"a {type(model).__name__} is no model of a match\n  help: {mend}")
        stated = with_rules(settings, None, never_across, aliases)
        stated |= {} if threshold is None else {"match.threshold": threshold}
        options = job_options(config, None, subject, level, id, None, stated)
        inputs = [] if data is None else [_source(data, source, "register")]
        request = job_request(inputs, options, None, pairs=False, semantic=False, threads=threads)
        model = MatchModel.read(model) if isinstance(model, str | os.PathLike) else model
        with _progress.shown(progress) as show:
            self._keep(_native.Register(request, store, model, show))
        warn(self._wrapped.warnings(), depth=1)

    def match(
        self,
        queries: Data,
        *,
        top: int = 5,
        source: str | None = None,
        decisions: Data | None = None,
        judge: str | None = None,
        judge_model: str | None = None,
        questions: int | None = None,
        judge_answers: Path | None = None,
        judge_timeout: float | None = None,
        judge_concurrency: int | None = None,
        progress: bool | Listener = True,
    ) -> Matches:
        """Matches every record of a path or a frame, which is the source `queries` unless it is named.

        The judge's arguments are as for `dedupe`.
        """
        judging = judge_options(
            judge, judge_model, questions, judge_answers, judge_timeout, judge_concurrency
        )
        decided = None if decisions is None else _frames.listing(decisions, "decisions")
        with _progress.shown(progress) as show:
            native = self._wrapped.match_all(
                _source(queries, source, "queries"), _count(top), decided, judging, show
            )
        matches = Matches(native, has_decisions=decisions is not None)
        known = self._wrapped.warnings()
        warn([warning for warning in matches.summary["warnings"] if warning not in known], depth=1)
        return matches

    def match_one(self, record: str | Mapping[str, Any], *, top: int = 5) -> Answer:
        """Matches a name, or a dict with any of the register's columns.

        The key `name` stands for the register's column of names, whatever that column is called.
        """
        if not isinstance(record, str | Mapping):
            raise CallError(f"a {type(record).__name__} is no query\n  help: give a str or a dict")
        text = json.dumps(record) if isinstance(record, str) else to_json(record)
        answer = json.loads(self._wrapped.match_one(text, _count(top)))
        return Answer(**answer | {"candidates": [Candidate(**fields) for fields in answer["candidates"]]})

    def entry(self, id: object) -> dict[str, Any] | None:
        """Returns an entry's columns, or None if no entry has that id."""
        record: dict[str, Any] | None = json.loads(self._wrapped.entry(str(id)))
        return record

    @property
    def model(self) -> MatchModel:
        """The model that scores the queries."""
        return self._wrapped.model()

    def __len__(self) -> int:
        return self._wrapped.entries()

    def __repr__(self) -> str:
        return f"<onefold.Register: {len(self):,} entries>"


class Matches(_InThisProcess[_native.Matches]):
    """The answers to a table of queries. In a notebook it displays as its report."""

    def __init__(self, native: _native.Matches, has_decisions: bool) -> None:
        self._keep(native)
        self._has_decisions = has_decisions

    @cached_property
    def matches(self) -> pl.DataFrame:
        """One row per query: `source`, `id`, `match_id`, `match_probability` and `status`."""
        return to_polars(self._wrapped.matches())

    @cached_property
    def candidates(self) -> pl.DataFrame:
        """Each query's best entries, by `rank`."""
        return to_polars(self._wrapped.candidates())

    @cached_property
    def matched(self) -> pl.DataFrame:
        """The queries with their answers, and the matched entry's columns as `match_COLUMN`."""
        return to_polars(self._wrapped.matched())

    @cached_property
    def review_queue(self) -> pl.DataFrame:
        """The doubtful pairs. Fill in `label` and pass it as `decisions`."""
        return to_polars(self._wrapped.review_queue())

    @property
    def register(self) -> Register:
        """The register with the model that was learned, which answers further queries as it did these."""
        register = Register.__new__(Register)
        register._keep(self._wrapped.register())
        return register

    @property
    def model(self) -> MatchModel:
        """The model that gave the answers."""
        return self.register.model

    @property
    def summary(self) -> dict[str, Any]:
        """Counts, times and warnings, as in `summary.json`."""
        return dict(json.loads(self._wrapped.summary()))

    @property
    def report(self) -> Report:
        """What was matched, and the answers that are most worth a look."""
        return Report(self._wrapped.report())

    def explain(self, query: object, entry: object) -> Explanation:
        """Explains a query and any entry, each given as its id."""
        return Explanation(self._wrapped.explain(str(query), str(entry)))

    def evaluate(
        self,
        truth: Data | None = None,
        *,
        labels: Data | None = None,
        entity: str | None = None,
        precision: float | None = None,
        threshold: float | None = None,
    ) -> dict[str, Any]:
        """Returns `precision`, `recall`, `f1` and the rest of `evaluation.json`.

        The arguments are as for `onefold.evaluate`.
        """
        options = truth_options(truth, labels, entity, precision, threshold)
        return dict(json.loads(self._wrapped.evaluate(options)))

    def write(self, dir: Path) -> None:
        """Writes the files that the command line would. If any fails, the folder keeps what it had.

        It raises `CallError` rather than replace a file that no run wrote there, or that has been edited.
        """
        self._wrapped.write(dir)
        decisions = os.path.join(os.path.expanduser(dir), "decisions.csv")
        if os.path.exists(decisions) and not self._has_decisions:
            warnings.warn(f"{decisions} was not obeyed; pass it as `decisions`", OnefoldWarning, stacklevel=2)

    def __repr__(self) -> str:
        return "<onefold.Matches: {matched:,} of {queries:,} queries matched>".format(**self.summary)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def match(
    queries: Data,
    register: Data | None = None,
    config: Config | None = None,
    model: MatchModel | Path | None = None,
    *,
    top: int = 5,
    decisions: Data | None = None,
    progress: bool | Listener = True,
    **options: Any,  # noqa: ANN401
) -> Matches:
    """Says which entry of a register each query is. `options` are those of `Register`, and a judge's."""
    judging = {name: options.pop(name) for name in list(options) if name.startswith(("judge", "questions"))}
    indexed = Register(register, config, model, progress=progress, **options)
    return indexed.match(queries, top=top, decisions=decisions, progress=progress, **judging)


def _source(data: Data, name: str | None, name_of_frame: str) -> _frames.Source:
    origin = _frames.origin(data)
    return origin, name_of_frame if name is None and isinstance(origin, _native.Frame) else name


def _count(top: int) -> int:
    """Raises a negative `top` to 0. The library takes no negative number, and reports 0 as out of range."""
    return max(top, 0)
