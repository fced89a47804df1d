"""The whole trainer runs on tiny generated sets, and no set is measured by a model that saw it."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import payments
import registry
import sets

from .. import folds
from ..name_model import file
from . import binary

REPOSITORY = Path(__file__).parents[2]


class Folds(unittest.TestCase):
    def test_a_set_whose_name_extends_another_has_its_source(self) -> None:
        sources = folds.sources_of(
            ["tenders-ids-2", "tenders-ids", "tenders", "tendersfield", "us-a", "us-b"]
        )
        self.assertEqual(sources["tenders-ids-2"], "tenders")
        self.assertEqual(set(sources.values()), {"tenders", "tendersfield", "us-a", "us-b"})

    def test_each_source_is_in_one_fold_and_each_kind_is_spread(self) -> None:
        kinds = {"a": "site", "b": "organisation", "c": "site", "d": "organisation"}
        self.assertEqual(folds.deal(kinds, 2), [{"a", "b"}, {"c", "d"}])
        self.assertEqual(len(folds.deal(kinds, 9)), len(kinds))


class Retraining(unittest.TestCase):
    def test_the_binary_uses_a_model_that_is_trained_on_tiny_sets(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        data, model, kept = scratch / "data", scratch / "trained.json", scratch / "kept"
        for name in ("north", "north-again"):
            registry.generate(1000, data / name, seed=1)
        registry.generate(1000, scratch / "minor" / "south", seed=2)
        payments.generate(data / "paid", suppliers=100, lines=200, seed=3)
        command = [sys.executable, "-m", "training.retrain", str(data), "--minor", str(scratch / "minor")]
        command += ["--register", "paid", "--quick", "--binary", binary()]
        command += ["--write", str(model), "--keep", str(kept)]
        # On sets this small most of the time goes to JAX's compiler, which takes half as long unoptimised.
        variables = os.environ | {"XLA_FLAGS": "--xla_backend_optimization_level=0"}
        tables = subprocess.check_output(command, cwd=REPOSITORY, env=variables, text=True)

        rows = [line.strip("| ").split(" | ") for line in tables.splitlines() if line]
        f1_of = {row[0]: float(row[3]) for row in rows if row[0] not in ("Set", "---")}
        self.assertEqual(list(f1_of), ["north", "north-again", "paid", "payments"])
        self.assertGreater(min(f1_of.values()), 0.8, tables)

        # Both sets of the one source are measured by one model, which is not the model that saw them.
        trained = json.loads(model.read_text())
        north, north_again = (json.loads(path.read_text())["trees"] for path in sorted(kept.iterdir()))
        self.assertTrue(north == north_again)
        self.assertTrue(north != trained["trees"])
        self.assertEqual(trained.keys(), file.latest_shipped().keys() | {"other_name_trees"})

        unseen, output, config = scratch / "unseen", scratch / "out", scratch / "config.toml"
        registry.generate(1000, unseen, seed=4)
        config.write_text(f"model.name_model = '{model}'")
        dedupe = [*sets.onefold_command(binary(), unseen, output), "-c", str(config)]
        subprocess.run(dedupe, check=True, capture_output=True)
        self.assertGreater(sets.record_score(output / "clusters.parquet", unseen).f1, 0.8)
        used = json.loads((output / "model.json").read_text())["config"]["model"]["name_model"]
        self.assertEqual(used["trees"][0]["features"], trained["trees"][0]["features"])
