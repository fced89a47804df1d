"""Learn a name model from sets with truth, and print each set's accuracy under a model that never saw it.

    python benches/retrain.py FOLDER... [--minor FOLDER] [--group SET] [--register SET] [--write FILE]

A set is learned from if it is one list of organisations, or is named as a --register.
One whose name extends another's, as austender-ids does, is of the same source: it is only measured,
with that one left out. The tables' columns are those of accuracy.py.
"""

import argparse
import multiprocessing
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from name_model import (
    affiliations,
    examples,
    file,
    mentions,
    patterns,
    priors,
    query_sets,
    short_lists,
    trees,
)
from name_model.file import Sections

import accuracy
import payments
import registry
import sets

FEWEST_RECORDS = 1000
SAY_OF_MINOR_SETS = 0.4
GENERATED_RECORDS = 8000
PATTERNS_OF_SHORT_LIST = 40
# A real set of queries counts as so many, whatever its size. One query of the others counts as this.
QUERIES_OF_REAL_SET = 4500
SAY_OF_AFFILIATION = 1.2
SAY_OF_DERIVED_QUERY = 0.35

Learned = TypeVar("Learned")


@dataclass
class Material:
    """All that is learned from."""

    real: list[examples.Examples]
    says: dict[str, float]
    short: list[examples.Examples]

    def learn(self, left_out: str | None) -> Sections:
        """All of a name model but its mention trees."""
        kept = [own for own in self.real if own.name != left_out]
        fitted = trees.fit([trees.sample(own) for own in kept], trees.pooled(self.short), kept[0].features)

        def counted(own: examples.Examples, most: int) -> patterns.Patterns:
            features = own.pairs.filter(own.scored).select(own.features).to_numpy(order="c")
            return patterns.patterns(own, trees.score(fitted, features), most)

        learned = priors.fit(
            kept,
            [counted(own, patterns.MOST_PATTERNS) for own in kept],
            [self.says[own.name] for own in kept],
            [counted(own, PATTERNS_OF_SHORT_LIST) for own in self.short],
        )
        return {
            "format_version": 1,
            "respelt_cutoffs": patterns.RESPELT_CUTOFFS,
            "alike_cutoffs": patterns.ALIKE_CUTOFFS,
            **learned,
            "trees": fitted,
        }


@dataclass
class QueryMaterial:
    """All that the mention trees are learned from, each with the say of one of its queries."""

    all: list[tuple[mentions.Mentions, float]]

    def learn(self, left_out: str | None) -> Sections:
        kept = [(own, say) for own, say in self.all if own.name != left_out]
        return {"mention_trees": mentions.fit([own for own, _ in kept], [say for _, say in kept])}


def in_parallel(
    learn: Callable[[str | None], Learned], left_out: list[str]
) -> tuple[Learned, dict[str, Learned]]:
    """What is learned from all, and without each of some sets."""
    # The processes share out the cores, so each needs but one thread.
    os.environ |= {"POLARS_MAX_THREADS": "1", "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false"}
    with multiprocessing.get_context("spawn").Pool(min(os.cpu_count() or 1, 4)) as pool:
        whole, *others = pool.map(learn, [None, *left_out], chunksize=1)
    return whole, dict(zip(left_out, others, strict=True))


def sets_in(folders: Iterable[Path]) -> list[Path]:
    return [truth.parent for folder in folders for truth in sorted(folder.glob("*/truth.csv"))]


def source_of(own: Path, all_sets: list[Path]) -> str:
    return min((other.name for other in all_sets if f"{own.name}-".startswith(f"{other.name}-")), key=len)


def lists_of_organisations(
    binary: str, folders: list[Path], groups: list[str], scratch: Path
) -> dict[Path, examples.Examples]:
    large = [own for own in folders if len(sets.read_truth(own)) >= FEWEST_RECORDS]
    firsts = (own for own in large if source_of(own, large) == own.name and own.name not in groups)
    return {own: read for own in firsts if (read := examples.read(binary, own, scratch / "examples"))}


def learn_to_dedupe(
    binary: str, real: dict[Path, examples.Examples], main_sets: list[Path], groups: list[str], scratch: Path
) -> Sections:
    def read(folders: Iterable[Path]) -> list[examples.Examples]:
        return [own for folder in folders if (own := examples.read(binary, folder, scratch / "examples"))]

    # Few public sets have as many sisters at one address as this does.
    registry.generate(GENERATED_RECORDS, scratch / "generated", seed=7)
    learned_from = [*real.values(), *read([scratch / "generated"])]
    left_out = [own.name for own in real if own in main_sets]
    says = {own.name: 1.0 if own.name in left_out else SAY_OF_MINOR_SETS for own in learned_from}
    material = Material(learned_from, says, read(short_lists.write(scratch / "short")))
    whole, models = in_parallel(material.learn, left_out)

    models |= dict.fromkeys(groups, whole)
    accuracy.print_header(accuracy.HEADER)
    for own in (own for own in main_sets if source_of(own, main_sets) in models):
        path = file.write(models[source_of(own, main_sets)], scratch / f"{own.name}.json")
        level = "model.level = 'group'" * (own.name in groups)
        accuracy.print_row(accuracy.measure(binary, own, scratch, f"model.name_model = '{path}'\n{level}"))
    return whole


def learn_to_match(
    binary: str, rest: Sections, lists: list[Path], registers: list[Path], scratch: Path
) -> Sections:
    """Minor sets are not used, since some share their names with the registers that are measured."""
    derived = [own for folder in lists for own in query_sets.write(binary, folder, scratch)]
    derived += query_sets.write_short(scratch)
    invented = [
        affiliations.write(scratch / "affiliations-1", seed=1, institutions=20_000, queries=6000),
        affiliations.write(scratch / "affiliations-2", seed=2, institutions=6000, queries=3000),
    ]
    real = [mentions.read(binary, own, scratch) for own in registers]
    material = QueryMaterial(
        [(mentions.read(binary, own, scratch), SAY_OF_DERIVED_QUERY) for own in derived]
        + [(mentions.read(binary, own, scratch), SAY_OF_AFFILIATION) for own in invented]
        + [(own, QUERIES_OF_REAL_SET / own.count) for own in real]
    )
    whole, models = in_parallel(material.learn, [own.name for own in registers])

    print()
    accuracy.print_header(accuracy.MATCH_HEADER)
    for own in [*registers, payments.generate(scratch / "payments")]:
        path = file.write(rest | models.get(own.name, whole), scratch / f"{own.name}.json")
        accuracy.print_row(accuracy.measure_matches(binary, own, scratch, f"model.name_model = '{path}'"))
    return rest | whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "folders", type=Path, nargs="+", metavar="FOLDER", help="holds one folder for each set"
    )
    parser.add_argument(
        "--minor",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="more sets, which have less say and are not measured",
    )
    parser.add_argument(
        "--group",
        action="append",
        default=[],
        metavar="SET",
        help="its truth is of groups, so it is only measured, at that level",
    )
    accuracy.add_register_option(parser)
    parser.add_argument(
        "--only-matching", action="store_true", help="keep all but the mention trees from the shipped model"
    )
    parser.add_argument("--write", type=Path, metavar="FILE", help="for the model that is learned from all")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for those that left out a set each")
    parser.add_argument("--binary", help="a onefold to use in place of building this checkout")
    arguments = parser.parse_args()
    binary = arguments.binary or sets.build_onefold()
    main_sets = sets_in(arguments.folders)

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        real = lists_of_organisations(binary, main_sets + sets_in(arguments.minor), arguments.group, scratch)
        if len(real) < 2:
            parser.error("those folders have fewer than two lists of organisations with a truth.csv")
        if arguments.only_matching:
            model = file.latest_shipped()
        else:
            model = learn_to_dedupe(binary, real, main_sets, arguments.group, scratch)
        if arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
            for path in scratch.glob("*.json"):
                shutil.copy(path, arguments.keep)
        registers = [own for own in main_sets if own.name in arguments.register]
        model = learn_to_match(binary, model, [own for own in real if own in main_sets], registers, scratch)
        if arguments.write:
            file.write(model, arguments.write)


if __name__ == "__main__":
    main()
