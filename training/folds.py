"""Cross-validation: which sets are left out together, and training a model without each such fold.

A model is measured only on sets that it never saw. Leaving out one set at a time would take a training for
every set, so the sets are dealt into a few folds, and one model is trained without each fold. Sets that
hold the same records must be left out together, so it is their sources that are dealt.
"""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

from .name_model.file import Sections

# The names of the sources that are left out together.
Fold = frozenset[str]

# Each process can take a few gigabytes.
MOST_PROCESSES = 4


def sources_of(set_names: Iterable[str]) -> dict[str, str]:
    """Returns each set's source: the shortest set name that its name is, or extends with a hyphen.

    `austender` and `austender-ids` have the source `austender`. `us-hospitals` and `us-emitters` are two
    sources, as long as no set is called `us`.
    """
    names = sorted(set_names, key=len)
    return {name: next(other for other in names if f"{name}-".startswith(f"{other}-")) for name in names}


def deal(kind_of_source: Mapping[str, str], count: int) -> list[Fold]:
    """Deals sources into at most `count` folds.

    Sources of one kind go to the folds in turn, so that no model lacks all the lists of sites, say.
    """
    in_order = sorted(kind_of_source, key=lambda source: (kind_of_source[source], source))
    return [frozenset(in_order[first::count]) for first in range(min(count, len(in_order)))]


@dataclass
class Models:
    whole: Sections
    """The model that learned from every source."""
    by_fold: dict[Fold, Sections]
    """The model that learned without each fold."""

    def without(self, source: str) -> Sections:
        """Returns a model that never saw `source`, which must be in a fold if it was learned from."""
        return next((model for fold, model in self.by_fold.items() if source in fold), self.whole)


def train(learn_without: Callable[[Fold], Sections], folds: list[Fold]) -> Models:
    """Trains one model on everything and one without each fold, in parallel processes."""
    # The processes share out the cores, so each needs only one thread. They inherit these variables.
    xla_flags = f"--xla_cpu_multi_thread_eigen=false {os.environ.get('XLA_FLAGS', '')}"
    os.environ |= {"POLARS_MAX_THREADS": "1", "XLA_FLAGS": xla_flags}
    processes = min(os.cpu_count() or 1, MOST_PROCESSES)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        whole, *others = pool.map(learn_without, [frozenset(), *folds])
    return Models(whole, dict(zip(folds, others, strict=True)))
