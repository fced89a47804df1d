"""Turns the different names that a set has for one body into queries against a register.

The register has one name for most of the set's entities. The queries are the entities' other names, such
as former, shortened and translated ones. Nothing is invented, and no query is spelt as its entry is.
"""

import random
from pathlib import Path

import polars as pl

import sets

from .query_sets import PLAIN

# This share of the entities have an entry in the register.
REGISTERED = 0.75
QUERIES = 3000
# An entity gives at most this many queries, so that a few large ones do not make up the set.
MOST_PER_ENTITY = 3


def listed_names(folder: Path) -> pl.DataFrame:
    """Returns the `entity` and `name` of all the names in a set's register, whose lists are further names."""
    register = sets.read_flat(sets.inputs(folder)[-1])
    lists = [column for column, kind in register.schema.items() if kind == pl.List]
    names = register.select(sets.AS_TEXT, name=pl.concat_list(register.columns[1], *lists)).explode("name")
    known = names.join(sets.read_truth(folder), on="id", maintain_order="left").drop("id")
    return known.filter(PLAIN.str.len_chars() > 1, pl.col("entity").n_unique().over(PLAIN) == 1)


def write(names: pl.DataFrame, folder: Path) -> Path | None:
    """Writes a set from rows of `entity` and `name`, unless no entity has two names.

    An entity's first name becomes its entry's.
    """
    chance = random.Random(folder.name)
    distinct = names.select("entity", "name").filter(PLAIN.is_first_distinct())
    firsts = distinct.filter(pl.col("entity").is_first_distinct())
    register = firsts.filter([chance.random() < REGISTERED for _ in range(len(firsts))])
    others = distinct.filter(~pl.col("entity").is_first_distinct()).sample(fraction=1, shuffle=True, seed=1)
    queries = others.filter(pl.int_range(pl.len()).over("entity") < MOST_PER_ENTITY).head(QUERIES)
    return sets.write_register_set(queries, register, folder) if len(queries) else None
