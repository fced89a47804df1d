"""Shows how far a long run has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Listener: TypeAlias = Callable[[str, float], object]

# A run that is shorter than this shows no progress.
QUIET_SECONDS = 1.0


class _Display:
    """Shows progress as one redrawn line on a terminal or in a notebook, and as a line per stage in a log."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._redraws = "ipykernel" in sys.modules or sys.stderr.isatty()
        self._shown = ""

    def __call__(self, stage: str, done: float) -> None:
        seconds = time.monotonic() - self._start
        if seconds < QUIET_SECONDS:
            return
        if self._redraws:
            self._redraw(f"onefold: {stage}{f' {done:.0%}' if done else ''}, {seconds:.0f} s")
        elif stage != self._shown:
            print(f"[{seconds:6.1f} s] onefold: {stage}", file=sys.stderr, flush=True)
            self._shown = stage

    def clear(self) -> None:
        if self._redraws:
            self._redraw("")

    def _redraw(self, line: str) -> None:
        if line != self._shown:
            print(f"\r{line:{len(self._shown)}}", end="" if line else "\r", file=sys.stderr, flush=True)
            self._shown = line


@contextmanager
def shown(progress: bool | Listener) -> Iterator[Listener | None]:
    if callable(progress):
        yield progress
    elif not progress or sys.stderr is None:
        yield None
    else:
        display = _Display()
        try:
            yield display
        finally:
            display.clear()
