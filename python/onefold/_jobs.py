"""The jobs `dedupe`, `link` and `sync`, which check their arguments and pass them to the library."""

from __future__ import annotations

import datetime
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from onefold import _frames, _native, _progress
from onefold._frames import Data, Path, Source
from onefold._native import Model
from onefold._options import Config, Level, job_options, judge_options, spend_settings, with_rules
from onefold._progress import Listener
from onefold._results import Result, Synced
from onefold.errors import CallError, OnefoldWarning


def dedupe(
    data: Data | Sequence[Data],
    config: Config | None = None,
    model: Model | Path | None = None,
    *,
    subject: str | None = None,
    level: Level | None = None,
    id: str | Sequence[str] | None = None,
    source: str | Sequence[str] | None = None,
    threshold: float | None = None,
    distinct: str | Sequence[str] | None = None,
    never_across: str | Sequence[str] | None = None,
    aliases: Path | None = None,
    weight: str | None = None,
    members: bool = False,
    decisions: Data | None = None,
    judge: str | None = None,
    judge_model: str | None = None,
    questions: int | None = None,
    judge_answers: Path | None = None,
    judge_timeout: float | None = None,
    judge_concurrency: int | None = None,
    settings: Mapping[str, Any] | None = None,
    pairs: bool = False,
    semantic: bool = False,
    threads: int | None = None,
    progress: bool | Listener = True,
) -> Result:
    """Finds duplicates within and across the inputs.

    Args:
        data: A path or an Arrow-compatible frame, or a list of them. Each is one source.
        config: A TOML file, or its sections as a dict. What it leaves out is inferred.
        model: An earlier result's `.model`, or its file. Nothing is then trained.
        subject: The column that names what to deduplicate. By default it is chosen from the values.
        level: What makes two organisations the same. By default it is chosen from the names.
        id: The column or columns that tell records apart, or `SOURCE=COLUMN` for one input. By default
            `id`, else the row number.
        source: A name for each input.
        threshold: The match probability from which records merge.
        distinct: The sources that have no duplicates, such as a register.
        never_across: The columns in which records with different values never merge.
        aliases: A file with the columns `name` and `entity`, which says what entity each name is.
        weight: The column that says what a record is worth. An entity's row has its sum.
        members: Whether the result has `.members`, which lists every record with its entity.
        decisions: Pairs to obey, with `id_l`, `id_r` and `label`.
        judge: The base URL of an OpenAI-compatible chat service. The doubtful pairs' compared values are
            sent there, and its answers are obeyed. The key is `ONEFOLD_JUDGE_KEY`, or else `OPENAI_API_KEY`.
        judge_model: The model to ask there.
        questions: The most questions to ask while the records stay as they are. By default 200.
        judge_answers: A CSV file that keeps the judge's answers, so that no later run asks them again.
        judge_timeout: How many seconds to wait for one reply. By default 60.
        judge_concurrency: How many questions to ask at once. By default 4.
        settings: Single keys to set in any config, such as `{"input.encoding": "windows-1252"}`.
        pairs: Whether to keep the scored pairs, so that `write` writes them.
        semantic: Whether to match by meaning too.
        threads: How many threads to use. By default, one per core.
        progress: Whether a long run shows its stage, or a function of the stage and its share done.
    """
    settings = with_rules(settings, distinct, never_across, aliases) | spend_settings(weight, members)
    options = job_options(config, model, subject, level, id, threshold, settings)
    request = job_request(_frames.sources(data, source), options, decisions, pairs, semantic, threads)
    judging = judge_options(judge, judge_model, questions, judge_answers, judge_timeout, judge_concurrency)
    return _run(request | {"judge": judging}, progress)


def link(
    left: Data,
    right: Data,
    config: Config | None = None,
    model: Model | Path | None = None,
    *,
    one_to_one: bool = False,
    subject: str | None = None,
    level: Level | None = None,
    id: str | Sequence[str] | None = None,
    source: Sequence[str] | None = None,
    threshold: float | None = None,
    distinct: str | Sequence[str] | None = None,
    never_across: str | Sequence[str] | None = None,
    aliases: Path | None = None,
    weight: str | None = None,
    members: bool = False,
    decisions: Data | None = None,
    judge: str | None = None,
    judge_model: str | None = None,
    questions: int | None = None,
    judge_answers: Path | None = None,
    judge_timeout: float | None = None,
    judge_concurrency: int | None = None,
    settings: Mapping[str, Any] | None = None,
    pairs: bool = False,
    semantic: bool = False,
    threads: int | None = None,
    progress: bool | Listener = True,
) -> Result:
    """Matches the records of one input with those of another.

    With `one_to_one`, each record has at most one partner. Frames are the sources `left` and `right`
    unless `source` names them. The other arguments are as for `dedupe`.
    """
    sides = zip(_frames.sources([left, right], source), ("left", "right"), strict=True)
    inputs = [
        (origin, side if name is None and isinstance(origin, _native.Frame) else name)
        for (origin, name), side in sides
    ]
    settings = with_rules(settings, distinct, never_across, aliases) | spend_settings(weight, members)
    request = job_request(
        inputs,
        job_options(config, model, subject, level, id, threshold, settings),
        decisions,
        pairs,
        semantic,
        threads,
    )
    judging = judge_options(judge, judge_model, questions, judge_answers, judge_timeout, judge_concurrency)
    return _run(request | {"is_link": True, "one_to_one": one_to_one, "judge": judging}, progress)


def sync(
    data: Data | Sequence[Data] | None,
    store: Path,
    config: Config | None = None,
    model: Model | Path | None = None,
    *,
    snapshot: bool = False,
    as_of: str | datetime.date | None = None,
    retrain: bool = False,
    rematch: bool = False,
    force: bool = False,
    strict: bool = False,
    dry_run: bool = False,
    wait: float = 10,
    tables: bool = True,
    subject: str | None = None,
    level: Level | None = None,
    id: str | Sequence[str] | None = None,
    source: str | Sequence[str] | None = None,
    threshold: float | None = None,
    distinct: str | Sequence[str] | None = None,
    never_across: str | Sequence[str] | None = None,
    aliases: Path | None = None,
    weight: str | None = None,
    members: bool = False,
    decisions: Data | None = None,
    judge: str | None = None,
    judge_model: str | None = None,
    questions: int | None = None,
    judge_timeout: float | None = None,
    judge_concurrency: int | None = None,
    settings: Mapping[str, Any] | None = None,
    pairs: bool = False,
    semantic: bool = False,
    threads: int | None = None,
    progress: bool | Listener = True,
) -> Synced:
    """Brings records into a store, in one transaction, and matches only what is new or changed.

    Args:
        data: As for `dedupe`. With None, only decisions and settings are applied.
        store: A SQLite file or a `postgres://` URL.
        snapshot: Whether each input is the whole of its source, so that records it lacks are missing.
        as_of: The date or time of the run. By default, now.
        retrain: Whether to train again, or change to `model`, and match all records again.
        rematch: Whether to match all records again with the store's model and frequencies.
        force: Whether to go on when a gate (a check that stops a suspicious batch) fails, and to accept
            an earlier date or another id column.
        strict: Whether to raise `InputError`, and change nothing, if the verdict would be poor.
        dry_run: Whether to give the results and leave the store as it was.
        wait: How many seconds to wait for another run on the store.
        tables: Whether to gather the whole store's results, which takes about as long as a `dedupe`.
            Without them, the result has only `.changes` and `.summary`.
    """
    inputs = _frames.sources([] if data is None else data, source)
    settings = with_rules(settings, distinct, never_across, aliases) | spend_settings(weight, members)
    request = job_request(
        inputs,
        job_options(config, model, subject, level, id, threshold, settings),
        decisions,
        pairs,
        semantic,
        threads,
    )
    request["judge"] = judge_options(judge, judge_model, questions, None, judge_timeout, judge_concurrency)
    options = {
        "store": store,
        "wait": wait,
        "snapshot": snapshot,
        "as_of": as_of.isoformat() if isinstance(as_of, datetime.date) else as_of,
        "retrain": retrain,
        "rematch": rematch,
        "force": force,
        "strict": strict,
        "dry_run": dry_run,
        "tables": tables,
    }
    with _progress.shown(progress) as show:
        figures, changes, outcome = _native.sync(request, options, show)
    synced = Synced(figures, changes, outcome)
    warn([*figures["warnings"], *_if_poor(synced.summary)], depth=1)
    return synced


def job_request(
    inputs: list[Source],
    options: dict[str, Any],
    decisions: Data | None,
    pairs: bool,
    semantic: bool,
    threads: int | None,
) -> dict[str, Any]:
    if threads is not None and not 0 < threads < 2**16:
        raise CallError(f"cannot use {threads} threads\n  help: give 1 or more, or None for one per core")
    return {
        "inputs": inputs,
        "is_link": False,
        "one_to_one": False,
        "options": options,
        "decisions": None if decisions is None else _frames.listing(decisions, "decisions"),
        "judge": None,
        "pairs": pairs,
        "semantic": semantic,
        "threads": threads or 0,
    }


def _run(request: dict[str, Any], progress: bool | Listener) -> Result:
    with _progress.shown(progress) as show:
        result = Result(_native.run(request, show), has_decisions=request["decisions"] is not None)
    warn([*result.summary["warnings"], *_if_poor(result.summary)], depth=2)
    return result


def _if_poor(summary: Mapping[str, Any]) -> list[str]:
    evidence = [check["evidence"] for check in summary.get("checks", []) if check["result"] == "poor"]
    return ["; ".join(["the verdict is poor", *evidence])] if summary["verdict"] == "poor" else []


def warn(messages: Iterable[str], depth: int) -> None:
    """Issues warnings that point at the user's line, which is `depth` of onefold's functions further up."""
    for message in messages:
        warnings.warn(message, OnefoldWarning, stacklevel=2 + depth)
