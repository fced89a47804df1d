"""Train a name model on sets with truth, and print each set's accuracy under a model that never saw it.

    python -m training.retrain FOLDER... [--minor FOLDER] [--group SET] [--register SET] [--write FILE]

training/README.md explains which sets are learned from. benches/accuracy.py explains the tables' columns.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import accuracy
import payments
import registry
import sets

from . import folds
from .generated import affiliations, other_names, query_sets, short_lists
from .name_model import examples, file, mentions, patterns, priors, trees
from .name_model.examples import Examples
from .name_model.file import Sections

# A set with fewer records than this in its truth is neither learned from nor measured.
FEWEST_RECORDS = 1000
# A set that onefold would misread has a config here, called SET.toml. Without the config, the model would
# learn from the wrong column, or learn the priors of the wrong kind of list.
CONFIGS = Path(__file__).parent / "configs"
DEFAULT_FOLDS = 5
PATTERNS_OF_SHORT_LIST = 40

# In learning the priors, a main set has the weight 1, and a minor set has this weight.
WEIGHT_OF_MINOR_SET = 0.4
# The generated registry weighs more, because few real sets show what sister companies look like.
WEIGHT_OF_REGISTRY = 2.0
# In learning the mention trees, a real set of queries has this weight in all, whatever its size.
WEIGHT_OF_REAL_QUERY_SET = 4500
WEIGHT_OF_AFFILIATION = 1.2
WEIGHT_OF_DERIVED_QUERY = 0.35
# In learning the trees for other names, a query has the weight 1, and a set has at most this weight in all.
MOST_WEIGHT_OF_OTHER_NAMES = 1000


@dataclass(frozen=True)
class Effort:
    """How much data is generated, and how long the slowest parts of the model are trained."""

    registry_records: int
    short_lists: int
    short_registers: int
    affiliations: list[tuple[int, int]]
    """The numbers of institutions and of queries in each generated set of affiliations."""
    payment_lines: int
    descent_steps: int
    mention_trees: int


FULL = Effort(
    registry_records=8000,
    short_lists=200,
    short_registers=150,
    affiliations=[(20_000, 6000), (6000, 3000)],
    payment_lines=10_000,
    descent_steps=260,
    mention_trees=300,
)
QUICK = Effort(
    registry_records=500,
    short_lists=8,
    short_registers=3,
    affiliations=[(300, 100)],
    payment_lines=400,
    descent_steps=10,
    mention_trees=20,
)


@dataclass
class TrainingList:
    """A list of organisations that the name trees and the priors learn from."""

    source: str
    weight: float
    examples: Examples
    sample: trees.Sample


@dataclass
class DedupeData:
    """Everything that the name trees and the priors learn from."""

    lists: list[TrainingList]
    short_lists: list[Examples]
    short_sample: trees.Sample
    descent_steps: int

    def learn_without(self, fold: folds.Fold) -> Sections:
        """Returns every section of a name model but its mention trees."""
        kept = [listed for listed in self.lists if listed.source not in fold]
        features = kept[0].examples.features
        name_trees = trees.fit([listed.sample for listed in kept], self.short_sample, features)
        learned_priors = priors.fit(
            [listed.examples for listed in kept],
            [patterns.count(listed.examples, name_trees) for listed in kept],
            [listed.weight for listed in kept],
            [patterns.count(short, name_trees, PATTERNS_OF_SHORT_LIST) for short in self.short_lists],
            self.descent_steps,
        )
        return {
            "format_version": 2,
            "respelt_cutoffs": patterns.RESPELT_CUTOFFS,
            "alike_cutoffs": patterns.ALIKE_CUTOFFS,
            **learned_priors,
            "trees": name_trees,
        }


@dataclass
class TrainingQueries:
    """A set of queries, with its register, that the trees of `match` learn from."""

    source: str
    weight_of_query: float
    mentions: mentions.Mentions


@dataclass
class MatchData:
    """Everything that the trees of `match` learn from."""

    query_sets: list[TrainingQueries]
    other_name_sets: list[TrainingQueries]
    tree_count: int

    def learn_without(self, fold: folds.Fold) -> Sections:
        kept = [queries for queries in self.query_sets if queries.source not in fold]
        weights = [queries.weight_of_query for queries in kept]
        mention_trees = mentions.fit([queries.mentions for queries in kept], weights, self.tree_count)

        kept = [queries for queries in self.other_name_sets if queries.source not in fold]
        strays = [queries.mentions.without_sure(mention_trees) for queries in kept]
        # Other names are far fewer than mentions, and more trees would only learn them by heart.
        other_name_trees = mentions.fit(
            strays, [queries.weight_of_query for queries in kept], self.tree_count // 2
        )
        return {"mention_trees": mention_trees, "other_name_trees": other_name_trees}


# The source of all generated sets. No folder can have this name, so no fold leaves them out.
GENERATED = ""


@dataclass
class Retraining:
    """One run of this command."""

    binary: str
    scratch: Path
    main_sets: list[Path]
    minor_sets: list[Path]
    groups: list[str]
    """The names of the sets in which an entity is a corporate group."""
    registers: list[Path]
    """The sets that are queries against a register."""
    fold_count: int
    effort: Effort

    def source_of(self, folder: Path) -> str:
        return folds.sources_of(other.name for other in self.main_sets + self.minor_sets)[folder.name]

    def subfolder(self, name: str) -> Path:
        """Makes a scratch folder for one stage, whose files are named after the user's sets."""
        (self.scratch / name).mkdir(exist_ok=True)
        return self.scratch / name

    def examples_of(self, folder: Path, stage: str) -> Examples:
        return examples.read(self.binary, folder, self.subfolder(stage), config_options(folder))

    def read_lists(self) -> dict[Path, Examples]:
        """Reads the first list of organisations of each source, and says why any other set is unusable."""
        lists: dict[Path, Examples] = {}
        for folder in self.main_sets + self.minor_sets:
            is_repeat = self.source_of(folder) in map(self.source_of, lists)
            if is_repeat or folder.name in self.groups or folder in self.registers:
                continue
            try:
                if len(sets.read_truth(folder)) < FEWEST_RECORDS:
                    raise examples.Unusable(f"its truth has fewer than {FEWEST_RECORDS} records")
                lists[folder] = self.examples_of(folder, "examples")
            except examples.Unusable as reason:
                note(f"{folder.name} is passed over: {reason}")
        return lists

    def dedupe_data(self, lists: dict[Path, Examples]) -> DedupeData:
        def to_train_on(source: str, weight: float, listed: Examples) -> TrainingList:
            return TrainingList(source, weight, listed, trees.sample([listed]))

        training = [
            to_train_on(
                self.source_of(folder), 1 if folder in self.main_sets else WEIGHT_OF_MINOR_SET, listed
            )
            for folder, listed in lists.items()
        ]
        # Few public sets have as many sister companies at one address as the generated registry has.
        registry.generate(self.effort.registry_records, self.scratch / "registry", seed=7)
        generated = self.examples_of(self.scratch / "registry", "generated-examples")
        training.append(to_train_on(GENERATED, WEIGHT_OF_REGISTRY, generated))

        short = []
        for folder in short_lists.write(self.scratch / "short", self.effort.short_lists):
            try:
                short.append(self.examples_of(folder, "generated-examples"))
            except examples.Unusable as reason:
                note(f"{folder.name} is passed over: {reason}")
        return DedupeData(training, short, trees.sample(short), self.effort.descent_steps)

    def learn_to_dedupe(self, lists: dict[Path, Examples], keep: Path | None) -> Sections:
        """Trains the name trees and the priors, and prints the accuracy of `dedupe` on each main set."""
        sources = {self.source_of(folder): listed.kind for folder, listed in lists.items()}
        measured = [
            folder
            for folder in self.main_sets
            if folder not in self.registers
            and (self.source_of(folder) in sources or folder.name in self.groups)
        ]
        to_leave_out = sources.keys() & map(self.source_of, measured)
        dealt = folds.deal({source: sources[source] for source in to_leave_out}, self.fold_count)
        for number, fold in enumerate(dealt, 1):
            note(f"Fold {number}: {', '.join(sorted(fold))}")
        models = folds.train(self.dedupe_data(lists).learn_without, dealt)

        runs = self.subfolder("dedupe")
        accuracy.print_header(accuracy.HEADER)
        for folder in measured:
            path = file.write(models.without(self.source_of(folder)), runs / f"{folder.name}.json")
            if keep:
                shutil.copy(path, keep)
            level = "model.level = 'group'" if folder.name in self.groups else ""
            config = config_of(folder)
            settings = f"model.name_model = '{path}'\n{level}\n{config.read_text() if config else ''}"
            name, *figures = accuracy.measure(self.binary, folder, runs, settings)
            accuracy.print_row([f"{name}, with a config" if config else name, *figures])
        return models.whole

    def other_name_sets(self, lists: Iterable[Path]) -> Iterator[TrainingQueries]:
        """Makes a set of queries from the different names that each list or register has for one body."""
        names = {
            folder: query_sets.named_records(self.binary, folder, config_options(folder)) for folder in lists
        }
        names |= {folder: other_names.listed_names(folder) for folder in self.registers}
        for folder, named in names.items():
            if derived := other_names.write(named, self.subfolder("derived") / f"{folder.name}-other-names"):
                read = mentions.read(self.binary, derived, self.subfolder("mentions"))
                weight = MOST_WEIGHT_OF_OTHER_NAMES / max(read.query_count, MOST_WEIGHT_OF_OTHER_NAMES)
                yield TrainingQueries(self.source_of(folder), weight, read)

    def match_data(self, lists: Collection[Path]) -> MatchData:
        def read(folder: Path) -> mentions.Mentions:
            return mentions.read(self.binary, folder, self.subfolder("mentions"))

        # Minor sets teach no mentions, since some of them hold the names of the registers that are measured.
        training = [
            TrainingQueries(self.source_of(folder), WEIGHT_OF_DERIVED_QUERY, read(derived))
            for folder in lists
            if folder in self.main_sets
            for derived in query_sets.write(
                self.binary, folder, self.subfolder("derived"), config_options(folder)
            )
        ]
        short = [
            TrainingQueries(GENERATED, WEIGHT_OF_DERIVED_QUERY, read(folder))
            for folder in query_sets.write_short(self.scratch, self.effort.short_registers)
        ]
        training += short
        for seed, (institutions, queries) in enumerate(self.effort.affiliations, 1):
            folder = affiliations.write(self.scratch / f"affiliations-{seed}", seed, institutions, queries)
            training.append(TrainingQueries(GENERATED, WEIGHT_OF_AFFILIATION, read(folder)))
        for folder in self.registers:
            real = read(folder)
            weight = WEIGHT_OF_REAL_QUERY_SET / real.query_count
            training.append(TrainingQueries(self.source_of(folder), weight, real))
        return MatchData(training, [*self.other_name_sets(lists), *short], self.effort.mention_trees)

    def learn_to_match(self, lists: Collection[Path], other_sections: Sections) -> Sections:
        """Trains the trees of `match`, prints its accuracy, and returns the complete model."""
        dealt = folds.deal({self.source_of(folder): "register" for folder in self.registers}, self.fold_count)
        models = folds.train(self.match_data(lists).learn_without, dealt)

        measured = {folder: models.without(self.source_of(folder)) for folder in self.registers}
        lines = self.effort.payment_lines
        measured[payments.generate(self.scratch / "payments", lines // 2, lines)] = models.whole
        runs = self.subfolder("match")
        print()
        accuracy.print_header(accuracy.MATCH_HEADER)
        for folder, mention_trees in measured.items():
            path = file.write(other_sections | mention_trees, runs / f"{folder.name}.json")
            settings = f"model.name_model = '{path}'"
            accuracy.print_row(accuracy.measure_matches(self.binary, folder, runs, settings))
        return other_sections | models.whole


def config_of(folder: Path) -> Path | None:
    config = CONFIGS / f"{folder.name}.toml"
    return config if config.exists() else None


def config_options(folder: Path) -> list[str]:
    """Returns the flags that give the binary a set's config, if the set has one."""
    config = config_of(folder)
    return ["--config", str(config)] if config else []


def note(message: str) -> None:
    """Prints to standard error, which leaves standard output to the tables."""
    print(message, file=sys.stderr, flush=True)


def cpu_seconds() -> float:
    """Returns the processor time of this process and of the child processes that have ended."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def sets_in(folders: Iterable[Path]) -> list[Path]:
    """Returns the sets in some folders. A set comes before any set whose name extends its name."""
    return [truth.parent for folder in folders for truth in sorted(folder.glob("*/truth.csv"))]


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("folders", type=Path, nargs="+", metavar="FOLDER", help="holds one folder for each set")
    minor = "holds more sets, which have less weight and are not measured"
    add("--minor", type=Path, action="append", default=[], metavar="FOLDER", help=minor)
    group = "a set of corporate groups, which is measured at that level and not learned from"
    add("--group", action="append", default=[], metavar="SET", help=group)
    accuracy.add_register_option(parser)
    fold_count = "into how many folds the sources are dealt (default: %(default)s)"
    add("--folds", type=int, default=DEFAULT_FOLDS, metavar="N", help=fold_count)
    add("--only-matching", action="store_true", help="train the trees of match, and keep the shipped rest")
    add("--quick", action="store_true", help="train a rough model, only to check that training works")
    add("--write", type=Path, metavar="FILE", help="where to write the model that learned from every set")
    add("--keep", type=Path, metavar="FOLDER", help="where to write, as SET.json, the model of each row")
    add("--binary", help="a onefold to use in place of building this checkout")
    return parser


def main() -> None:
    parser = argument_parser()
    arguments = parser.parse_args()
    main_sets, minor_sets = sets_in(arguments.folders), sets_in(arguments.minor)
    names = [folder.name for folder in main_sets + minor_sets]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        parser.error(f"more than one set is called {repeated[0]}")
    if unknown := sorted({*arguments.group, *arguments.register} - {folder.name for folder in main_sets}):
        parser.error(f"no FOLDER has a set called {unknown[0]}")
    if arguments.folds < 2:
        parser.error("--folds must be 2 or more")
    # A path that cannot be written should be found now, and not after ten minutes of training.
    for folder in filter(None, [arguments.keep, arguments.write and arguments.write.parent]):
        folder.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as scratch:
        retraining = Retraining(
            binary=arguments.binary or sets.build_onefold(),
            scratch=Path(scratch),
            main_sets=main_sets,
            minor_sets=minor_sets,
            groups=arguments.group,
            registers=[folder for folder in main_sets if folder.name in arguments.register],
            fold_count=arguments.folds,
            effort=QUICK if arguments.quick else FULL,
        )
        lists = retraining.read_lists()
        if len(lists) < 2:
            parser.error("those folders have fewer than two lists of organisations with a truth.csv")
        note(f"Read {len(lists)} lists, after {cpu_seconds():.0f} CPU-seconds")
        if arguments.only_matching:
            model = file.latest_shipped()
        else:
            model = retraining.learn_to_dedupe(lists, arguments.keep)
            note(f"Trained and measured the name trees and priors, after {cpu_seconds():.0f} CPU-seconds")
        model = retraining.learn_to_match(lists, model)
        note(f"Trained and measured the mention trees, after {cpu_seconds():.0f} CPU-seconds")
    if arguments.write:
        file.write(model, arguments.write)


if __name__ == "__main__":
    main()
