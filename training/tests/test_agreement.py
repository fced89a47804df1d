"""The trainer's copies of EM and of tree scoring must give what the binary gives."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import jax
import numpy as np

import registry
import sets

from ..generated import short_lists
from ..name_model import em, examples, file, patterns, priors
from ..name_model.examples import KINDS, NAME, PRESETS, Examples
from . import binary

# The binary's names for the classes of non-match, in the order of the trainer's columns.
NON_MATCHES = ["sister", "look_alike", "neighbour", "unrelated"]
# The generated registry also has identifiers and people, whose comparisons the trainer's EM ignores.
COLUMNS = [
    "name",
    "address_streetAddress",
    "address_locality",
    "address_postalCode",
    "contactPoint_email",
    "contactPoint_telephone",
]
# This is more patterns than any set here has, so the trainer drops none.
ALL_PATTERNS = 2048
# The trainer computes in 32 bits, and the binary in 64.
TOLERANCE = 1e-3

start, iterate = jax.jit(em.start), jax.jit(em.iterate)


class Agreement(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.shipped = file.latest_shipped()

    def write_set(self, name: str, records: int, columns: list[str]) -> Path:
        folder = self.scratch / name
        registry.generate(records, folder)
        path = folder / "records.parquet"
        sets.read_flat(path).select("id", *columns).write_parquet(path)
        return folder

    def read(self, folder: Path, *options: str) -> Examples:
        return examples.read(binary(), folder, self.scratch / "examples", options)

    def test_trees_put_every_pair_in_the_band_that_the_binary_does(self) -> None:
        # Some of the trees apply only to lists of fewer than 300 names.
        folders = [self.write_set(f"registry-{records}", records, COLUMNS) for records in (250, 2000)]
        levels_seen: set[int] = set()
        for folder in folders + short_lists.write(self.scratch, 16):
            with self.subTest(set=folder.name):
                listed = self.read(folder)
                expected = listed.pairs.select(NAME).collect()[NAME]
                levels_seen.update(expected)
                np.testing.assert_array_equal(patterns.name_levels(listed, self.shipped["trees"]), expected)
        self.assertLessEqual(set(range(patterns.SIZES[NAME])), levels_seen)

    def test_em_estimates_what_the_binary_does(self) -> None:
        full = self.write_set("full", 600, COLUMNS)
        cases = [
            ("organisation", full, "organisation"),
            ("site", full, "site"),
            ("names_alone", self.write_set("names", 600, ["name"]), "organisation"),
            # In a short list, the assumed numbers of sisters and look-alikes are a large share of all pairs.
            ("organisation", self.write_set("short", 25, COLUMNS), "organisation"),
            ("names_alone", self.write_set("short-names", 25, ["name"]), "organisation"),
        ]
        assumed = self.random_priors(self.read(full))
        sections = self.shipped | {kind: priors.as_saved(assumed[kind], digits=9) for kind in KINDS}
        model = file.write(sections, self.scratch / "name-model.json")

        for kind, folder, level in cases:
            listed = self.read(folder, "--level", level)
            self.assertEqual(listed.kind, kind)
            self.assertLessEqual(set(listed.comparisons), set(PRESETS))
            counted = patterns.count(listed, self.shipped["trees"], ALL_PATTERNS)
            self.assertEqual(counted.counts[-1], 0)
            # One iteration shows where EM starts, which a run to convergence would hide.
            for most_iterations in (1, 500):
                with self.subTest(set=folder.name, level=level, most_iterations=most_iterations):
                    trained, iterations = self.train(folder, model, level, most_iterations)
                    mixture = start(assumed[kind], counted)
                    for _ in range(iterations):
                        mixture = iterate(assumed[kind], counted, mixture)
                    self.assert_same(mixture, trained)

    def random_priors(self, listed: Examples) -> dict[str, em.Priors]:
        """Returns plausible priors in which no two numbers are equal, so that a mix-up of any two shows."""
        seen = patterns.stacked([patterns.count(listed, self.shipped["trees"])])
        usual, random = priors.starting_point([listed], seen), np.random.default_rng(1)
        return {
            kind: em.Priors(*(part + random.normal(0, 0.3, np.shape(part)) for part in usual))
            for kind in KINDS
        }

    def train(self, folder: Path, name_model: Path, level: str, most_iterations: int) -> tuple[Any, int]:
        """Returns the `model.json` that the binary trains on a set, and how many iterations it made."""
        config, output = self.scratch / "config.toml", Path(tempfile.mkdtemp(dir=self.scratch))
        options = f"name_model = '{name_model}'\nmax_iterations = {most_iterations}\nunordered_levels = true"
        config.write_text(f"[model]\n{options}")
        command = [*sets.onefold_command(binary(), folder, output), "-c", str(config), "--level", level]
        subprocess.run(command, check=True, capture_output=True)
        trained, summary = (
            json.loads((output / name).read_text()) for name in ("model.json", "summary.json")
        )
        return trained, summary["em"]["iterations"]

    def assert_same(self, mixture: em.Mixture, trained: dict[str, Any]) -> None:
        classes = [name for name in NON_MATCHES if name in trained["classes"]]
        columns = [em.MATCH, *(em.SISTER + NON_MATCHES.index(name) for name in classes)]
        prior = trained["prior"]
        shares = [prior, *((1 - prior) * trained["classes"][name]["share"] for name in classes)]
        found_shares = np.asarray(jax.nn.softmax(mixture.log_class_sizes))[columns]
        np.testing.assert_allclose(found_shares, shares, rtol=TOLERANCE, err_msg="shares of the classes")

        probabilities = np.exp(mixture.log_levels)[:, columns]
        for stated, comparison in zip(trained["config"]["comparisons"], trained["comparisons"], strict=True):
            preset = stated["preset"]
            expected = [
                [level["m"], *(level["u_by_class"][name] for name in classes)]
                for level in comparison["levels"]
            ]
            found = probabilities[patterns.PRESET_OF_LEVEL == PRESETS.index(preset)]
            np.testing.assert_allclose(found, expected, rtol=TOLERANCE, err_msg=f"m and u of {preset}")
