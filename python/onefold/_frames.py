"""Converts the user's paths and frames to the library's inputs, and its tables to Polars frames.

No frame library is imported before it is needed, so that the command starts quickly.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from onefold import _native
from onefold.errors import CallError, InputError

if TYPE_CHECKING:
    import polars as pl


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, *args: Any, **kwargs: Any) -> object: ...  # noqa: ANN401


Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "Path | ArrowStream | pl.LazyFrame"
# A source is a frame or path to read, with its name if the caller gave one.
Source: TypeAlias = tuple[_native.Frame | Path, str | None]


def sources(data: Data | Sequence[Data], names: str | Sequence[str] | None) -> list[Source]:
    inputs: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    if names is None:
        return [(origin(given), None) for given in inputs]
    names = [names] if isinstance(names, str) else names
    if len(names) != len(inputs):
        raise CallError(f"source must be given once per input: there are {len(names)} for {len(inputs)}")
    return [(origin(given), name) for given, name in zip(inputs, names, strict=True)]


def listing(data: Data, name: str) -> Source:
    """Converts a table about records, such as decisions or a truth. Errors will call it `name`."""
    return origin(data), name


def origin(data: Data) -> _native.Frame | Path:
    if isinstance(data, str | os.PathLike):
        return data
    frame: Any = data
    if _is_a(frame, "polars", "LazyFrame"):
        frame = frame.collect()
    if _is_a(frame, "polars", "DataFrame"):
        _refuse_objects(frame)
    elif _is_a(frame, "pandas", "DataFrame"):
        frame = _from_pandas(frame)
    elif _is_a(frame, "pyspark.sql", "DataFrame"):
        raise CallError(
            "this is a Spark DataFrame\n  help: call onefold.spark.dedupe, or pass its .toArrow()"
        )
    if not hasattr(frame, "__arrow_c_stream__"):
        is_record = isinstance(frame, Mapping)
        mend = (
            "wrap records in polars.DataFrame(...)"
            if is_record
            else "give a path or an Arrow-compatible frame"
        )
        raise CallError(f"a {type(frame).__name__} is no input\n  help: {mend}")
    return _native.Frame(frame)


def to_polars(frame: _native.Frame) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame(frame)


def _is_a(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _refuse_objects(frame: pl.DataFrame) -> None:
    """Refuses columns of Python objects, for which Polars would export only addresses in memory."""
    for name in (name for name, dtype in frame.schema.items() if dtype.is_object()):
        mend = f"make them text, as pl.col({name!r}).map_elements(str, return_dtype=pl.String) does"
        raise InputError(f"column `{name}` holds Python objects\n  help: {mend}")


def _from_pandas(frame: Any) -> object:  # noqa: ANN401
    try:
        import pyarrow as pa
    except ImportError:
        raise CallError("pandas frames are read through pyarrow\n  help: pip install pyarrow") from None
    # A named index holds data, so it becomes a column. An unnamed index is left over from a filter or sort.
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    try:
        return pa.Table.from_pandas(frame.reset_index(level=named) if named else frame, preserve_index=False)
    except (pa.ArrowException, ValueError, OverflowError, TypeError) as error:
        cause = "; ".join(map(str, error.args))
        mend = "give each column its own name and one type, as .astype('string') does"
        raise InputError(f"the frame cannot be read: {cause}\n  help: {mend}") from None
