"""Fits a rough column model on generated sets that have the columns of real ones."""

import random
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

import registry
import sets

from .. import columns
from ..column_model import networks, tables
from ..column_model.invented import Column
from . import binary


def source(name: str, **values_by_kind: Sequence[str | None]) -> tables.Source:
    rows = len(next(iter(values_by_kind.values())))
    made = [Column(kind, list(values)) for kind, values in values_by_kind.items()]
    return tables.Source(name, made, [[[row] for row in range(rows)]])


class ColumnModel(unittest.TestCase):
    def test_a_rough_model_finds_the_kinds_and_subjects_of_tables_that_it_has_not_seen(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            registry.generate(400, Path(scratch), seed=1)
            records = sets.read_flat(sets.inputs(Path(scratch))[0])
        kinds = {
            "organisation_name": "name",
            "street": "address_streetAddress",
            "town": "address_locality",
            "postcode": "address_postalCode",
            "email": "contactPoint_email",
            "phone": "contactPoint_telephone",
        }
        firms = source(
            "firms", **{kind: records[column].cast(pl.String).to_list() for kind, column in kinds.items()}
        )
        words = ["".join(random.Random(seed).choices("aeioklmnrst", k=6)) for seed in range(150)]
        others = source(
            "others",
            text=[f"the {word} of a long {word} report" for word in words],
            given_name=["Anna", "Peter", "Maria"] * 50,
            family_name=words,
            url=[f"www.{word}.org" for word in words],
            country=["France", "Spain", "Italy"] * 50,
        )
        pools = tables.pools([firms, others])
        taught, unseen = (
            columns.measure(binary(), [tables.draw(firms, pools, seed) for seed in seeds])
            for seeds in (range(120), range(120, 160))
        )
        model = columns.fit(taught, steps=200)

        likeliest = np.asarray(networks.apply(model["kind_layers"], unseen.features)).argmax(1)
        self.assertGreater((np.array(model["kinds"])[likeliest] == unseen.kinds).mean(), 0.85)
        scores = np.asarray(networks.apply(model["subject"], unseen.features_alone()))[:, 0]
        chosen = [
            unseen.is_subject[rows][scores[rows].argmax()]
            for rows in (unseen.tables == at for at in range(40))
        ]
        self.assertGreater(np.mean(chosen), 0.85)
