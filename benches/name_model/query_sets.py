"""Takes a list of organisations with its truth, and writes queries and a register made from it.

The register has one record for most of the entities. The queries are other records' names, real
spellings and all, as they are or as a statement or a list of holdings would have them.
"""

import random
import subprocess
from collections.abc import Callable
from pathlib import Path

import polars as pl
import tomllib

import payments
import sets

from .short_lists import Inventor

REGISTERED = 0.7
QUERIES = 1500
# Queries that spell their entry's name as it does are most of any list, and teach least.
SHARE_OF_EQUALS = 0.35
PLAIN = pl.col("name").str.to_lowercase().str.replace_all(r"\W", "")

Style = Callable[[str, str | None], str]


def named_records(binary: str, folder: Path) -> pl.DataFrame:
    """`entity`, `name` and `town`, in no order that the truth could show."""
    path = sets.inputs(folder)[0]
    inferred = subprocess.run([binary, "init", str(path)], check=True, capture_output=True, text=True)
    config = tomllib.loads(inferred.stdout)
    towns = [pl.col(column) for column, kind in config["columns"].items() if kind == "town"]
    records = sets.read_flat(path).select(
        sets.AS_TEXT,
        name=pl.col(config["comparisons"][0]["columns"][0]),
        town=towns[0] if towns else pl.lit(None, pl.String),
    )
    known = records.join(sets.read_truth(folder), on="id", maintain_order="left").drop("id")
    # Where the truth parts equal names, a query could not know which is meant.
    known = known.filter(PLAIN.str.len_chars() > 1, pl.col("entity").n_unique().over(PLAIN) == 1)
    return known.sample(fraction=1, shuffle=True, seed=1)


def styles(seed: int) -> dict[str, Style]:
    chance = Inventor(seed)
    bank = payments.Bank(
        seed,
        [chance.word(1).upper() for _ in range(6)] + [f"{chance.word(1)} {chance.word(2)}", "Payment"],
        [chance.word(1), chance.word(1), "No", ""],
        width=chance.randint(16, 30),
    )
    widths = chance.sample(range(14, 32), 2)
    classes = [f"{chance.word(1)[:3]} {letter}" for letter in "AB"] + [chance.word(1) for _ in range(6)]

    def shortened(word: str) -> str:
        skeleton = word[0] + "".join(letter for letter in word[1:] if letter.lower() not in "aeiou")
        return (
            chance.choice([word[:3], word[:4], skeleton]) if len(word) > 5 and chance.random() < 0.5 else word
        )

    def held(name: str, _: str | None) -> str:
        first, *rest = name.split()
        name = " ".join([first, *map(shortened, rest)]) if chance.random() < 0.3 else name
        name += f" {chance.choice(classes)}" * (chance.random() < 0.25)
        name = name.replace(" ", "") if chance.random() < 0.04 else name
        return name[: chance.choice([*widths, 99, 99, 99, 99])].upper()

    def placed(name: str, town: str | None) -> str:
        return name + f"{chance.choice([', ', ' ', ' - '])}{town}" * (
            town is not None and chance.random() < 0.4
        )

    return {"typed": placed, "paid": lambda name, _: bank.line(name), "held": held}


def write(binary: str, folder: Path, scratch: Path) -> list[Path]:
    """One set for each style."""
    records = named_records(binary, folder)
    folders = []
    for number, style in enumerate(styles(0)):
        seed = sum(f"{folder.name} {style}".encode())
        chance = random.Random(seed)
        shuffled = records.sample(fraction=1, shuffle=True, seed=seed)
        firsts = shuffled.unique("entity", keep="first", maintain_order=True)
        register = firsts.filter([chance.random() < REGISTERED for _ in range(len(firsts))])
        names = (
            shuffled.unique("name", keep="first", maintain_order=True)
            .group_by("entity", maintain_order=True)
            .head(4)
        )
        listed = register.select(PLAIN)["name"].implode()
        has_entry = pl.col("entity").is_in(register["entity"].implode())
        # A name that is changed in other ways still has something to teach.
        equals = int(QUERIES * (SHARE_OF_EQUALS if number == 0 else 0.5))
        queries = pl.concat(
            [
                names.filter(has_entry, PLAIN.is_in(listed)).head(equals),
                names.filter(has_entry, ~PLAIN.is_in(listed)).head(int(QUERIES * REGISTERED) - equals),
                names.filter(~has_entry).head(int(QUERIES * (1 - REGISTERED))),
            ]
        )
        spell = styles(seed)[style]
        texts = pl.Series([spell(name, town) for name, town in queries.select("name", "town").iter_rows()])
        own = scratch / f"{folder.name}-{style}"
        folders.append(sets.write_register_set(queries.select("entity", name=texts), register, own))
    return folders
