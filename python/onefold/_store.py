"""`Store`, for what can be done with a store besides a `sync`."""

from __future__ import annotations

import getpass

import polars as pl

from onefold import _native
from onefold._frames import Path, to_polars
from onefold._jobs import warn


class Store:
    """A SQLite file or a `postgres://` URL that `sync` has filled.

    Args:
        wait: How many seconds to wait for another run on the store.
    """

    def __init__(self, place: Path, *, wait: float = 10) -> None:
        self._store = _native.Store(place, wait)

    def undo(self) -> int:
        """Takes back the last sync, and returns its run number. Decisions, overrides and erasures stay."""
        run, warnings = self._store.undo()
        warn(warnings, depth=1)
        return run

    def override(
        self, cluster_id: int, column: str, value: str | None, *, steward: str | None = None
    ) -> None:
        """Sets one value of a golden record, whatever its records say. A list is given as JSON."""
        self._store.override_value(cluster_id, column, value, steward or getpass.getuser())

    def clear_override(self, cluster_id: int, column: str) -> None:
        """Removes an override, so that the merge rules choose the value again."""
        self._store.clear_override(cluster_id, column)

    def feed(self, since: int = 0) -> pl.DataFrame:
        """Returns what happened to entities after run number `since`, in order. 0 gives the whole feed."""
        return to_polars(self._store.feed(since))

    def changes(self, run: int | None = None) -> pl.DataFrame:
        """Returns the `changes` of a recent run. By default, that is the last sync that had an input."""
        return to_polars(self._store.changes(run))
