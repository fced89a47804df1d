"""Converts the user's configs, settings and single records to the JSON that the library reads."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from onefold import _native
from onefold._frames import Path
from onefold.errors import CallError

Config: TypeAlias = Path | Mapping[str, Any]
Level: TypeAlias = Literal["site", "organisation", "group"]

_PLAIN = (str, int)
# pandas' `NA` and `NaT` are recognised by the names of their types, so that pandas need not be imported.
_MISSING = ("NAType", "NaTType")


def job_options(
    config: Config | None,
    model: _native.Model | Path | None,
    subject: str | None,
    level: Level | None,
    id: str | Sequence[str] | None,
    threshold: float | None,
    settings: Mapping[str, Any] | None,
) -> dict[str, Any]:
    if not isinstance(config, Mapping | str | os.PathLike | None):
        is_frame = hasattr(config, "__arrow_c_stream__")
        mend = "put several inputs in a list, or call link" if is_frame else "give a path or a dict"
        raise CallError(f"a {type(config).__name__} is no config\n  help: {mend}")
    if not isinstance(model, _native.Model | str | os.PathLike | None):
        raise CallError(f"a {type(model).__name__} is no model\n  help: give a path or a result's .model")
    stated = {
        "input.subject": subject,
        "model.level": level,
        "input.id": [id] if isinstance(id, str) else id,
        "cluster.threshold": threshold,
    }
    stated = {key: value for key, value in stated.items() if value is not None}
    return {
        "config": _stated(config) if isinstance(config, Mapping) else None,
        "config_file": None if isinstance(config, Mapping) else config,
        "model": _native.Model.read(model) if isinstance(model, str | os.PathLike) else model,
        "settings": _stated({**(settings or {}), **stated}),
    }


def with_rules(
    settings: Mapping[str, Any] | None,
    distinct: str | Sequence[str] | None,
    never_across: str | Sequence[str] | None,
    aliases: Path | None,
) -> dict[str, Any]:
    """Returns the settings, with the keys of the rules that were given."""
    if not isinstance(aliases, str | os.PathLike | None):
        raise CallError(
            f"a {type(aliases).__name__} is no alias file\n  help: write it to a file, and give the path"
        )
    stated = {
        "rules.distinct": [distinct] if isinstance(distinct, str) else distinct,
        "rules.never_across": [never_across] if isinstance(never_across, str) else never_across,
        "rules.aliases": aliases,
    }
    return {**(settings or {}), **{key: value for key, value in stated.items() if value is not None}}


def spend_settings(weight: str | None, members: bool) -> dict[str, Any]:
    """Returns the keys for `weight` and `members`, if they were given."""
    stated = {"merge.weight": weight, "output.members": members}
    return {key: value for key, value in stated.items() if value}


def judge_options(
    url: str | None,
    model: str | None,
    questions: int | None,
    answers: Path | None,
    timeout: float | None,
    concurrency: int | None,
) -> dict[str, Any] | None:
    """Returns the judge's options, or None if the job has no judge."""
    options = {
        "url": url,
        "model": model,
        "questions": questions,
        "answers": answers,
        "timeout": timeout,
        "concurrency": concurrency,
    }
    if all(value is None for value in options.values()):
        return None
    if not isinstance(url, str) or not isinstance(model, str):
        raise CallError("a judge needs a URL and a model's name\n  help: give both judge and judge_model")
    for name, count in (("questions", questions), ("judge_concurrency", concurrency)):
        if count is not None and not (isinstance(count, int) and 0 <= count < 2**32):
            raise CallError(f"{name} cannot be {count!r}\n  help: give a whole number that is not negative")
    return options


def to_json(record: Mapping[str, Any]) -> str:
    """Writes a record as JSON, leaving out each key whose value is missing or NaN."""
    return json.dumps(_plain(record, not_a_number=None))


def _stated(keys: Mapping[str, Any]) -> str:
    """Writes config keys as JSON. A NaN is a mistake here, so it is kept as text for the checks to report."""
    return json.dumps(_plain(keys, not_a_number="nan"))


def _plain(value: object, not_a_number: str | None) -> object:
    if value is None or isinstance(value, _PLAIN):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else not_a_number
    if isinstance(value, Mapping):
        members = ((str(key), _plain(member, not_a_number)) for key, member in value.items())
        return {key: member for key, member in members if member is not None}
    if type(value).__name__ in _MISSING:
        return None
    if isinstance(value, bytes):
        return value.hex()
    if hasattr(value, "tolist"):
        return _plain(value.tolist(), not_a_number)
    if isinstance(value, Iterable):
        return [_plain(item, not_a_number) for item in value]
    return str(value)
