"""Turns a list of organisations into sets of queries against a register, since real ones are scarce.

The register has one record for most of the list's entities. The queries are the names of other records,
with their real misspellings, either as typed or as a bank statement or a fund's holdings would show them.
"""

import string
import subprocess
from collections.abc import Callable
from pathlib import Path

import polars as pl
import tomllib

import payments
import sets

from .short_lists import Inventor

# This share of a list's entities have an entry in the register.
REGISTERED = 0.7
QUERIES = 1500
# Most names in any list are spelt just as their entry is. Such queries teach least, so they are limited.
SHARE_OF_EQUALS = 0.35
SHARE_OF_STRANGERS = 0.12
PLAIN = pl.col("name").str.to_lowercase().str.replace_all(r"\W", "")

# A style makes the text of a query from a record's name and town.
Style = Callable[[str, str | None], str]


def named_records(binary: str, folder: Path, options: list[str]) -> pl.DataFrame:
    """Returns the `entity`, `name` and `town` of a set's records, shuffled so that order tells nothing."""
    path = sets.inputs(folder)[0]
    inferred = subprocess.run(
        [binary, "init", str(path), *options], check=True, capture_output=True, text=True
    )
    config = tomllib.loads(inferred.stdout)
    towns = [pl.col(column) for column, kind in config["columns"].items() if kind == "town"]
    records = sets.read_flat(path).select(
        sets.AS_TEXT,
        name=pl.col(config["comparisons"][0]["columns"][0]),
        town=towns[0] if towns else pl.lit(None, pl.String),
    )
    known = records.join(sets.read_truth(folder), on="id", maintain_order="left").drop("id")
    # A name that several entities have is dropped, because no query could say which of them it means.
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


def strangers(register: pl.DataFrame, records: pl.DataFrame, chance: Inventor) -> pl.DataFrame:
    """Returns queries that have no entry: registered names with one word changed, as a sister's would be."""
    words = [word for name in records["name"] for word in name.split()[:-1] if word.isalpha()]
    names = []
    for name in register["name"].tail(int(QUERIES * SHARE_OF_STRANGERS)):
        parts = name.split()
        if len(parts) >= 3 and words:
            at = chance.randrange(len(parts) - 1)
            parts[at] = chance.choice(words) if len(parts[at]) > 1 else chance.choice(string.ascii_uppercase)
            names.append(" ".join(parts))
    made = pl.DataFrame({"name": names}, {"name": pl.String}).filter(
        ~PLAIN.is_in(records.select(PLAIN)["name"].implode())
    )
    return made.select(entity=pl.lit("unlisted"), name="name", town=pl.lit(None, pl.String))


def write_short(scratch: Path, count: int) -> list[Path]:
    """Writes `count` sets with invented, short registers, and returns their folders.

    In a register of twenty names every word is rare. The real sets are all large, so they cannot teach that.
    """
    folders = []
    for seed in range(count):
        inventor = Inventor(seed)
        firms = list(enumerate(inventor.entities()))
        listed = inventor.sample(firms, len(firms) * 3 // 5)
        asked = [(entity, inventor.duplicate(firm)) for entity, firm in firms]
        sides = (
            pl.DataFrame(
                {"entity": entity, "name": " ".join([*firm.words, firm.form])} for entity, firm in side
            )
            for side in (asked, listed)
        )
        folders.append(sets.write_register_set(next(sides), next(sides), scratch / f"short-register-{seed}"))
    return folders


def write(binary: str, folder: Path, scratch: Path, options: list[str]) -> list[Path]:
    """Writes a set for each style of query from the list in `folder`, and returns the new sets' folders.

    `options` are further flags for the binary, which finds the list's columns of names and towns.
    """
    records = named_records(binary, folder, options)
    folders = []
    for number, style in enumerate(styles(0)):
        seed = sum(f"{folder.name} {style}".encode())
        chance = Inventor(seed)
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
        # The later styles cut or pad a name, so even a name that equals its entry's makes a useful query.
        equals = int(QUERIES * (SHARE_OF_EQUALS if number == 0 else 0.5))
        queries = pl.concat(
            [
                names.filter(has_entry, PLAIN.is_in(listed)).head(equals),
                names.filter(has_entry, ~PLAIN.is_in(listed)).head(int(QUERIES * REGISTERED) - equals),
                names.filter(~has_entry).head(int(QUERIES * (1 - REGISTERED))),
                strangers(register, records, chance),
            ]
        )
        spell = styles(seed)[style]
        texts = pl.Series([spell(name, town) for name, town in queries.select("name", "town").iter_rows()])
        derived = scratch / f"{folder.name}-{style}"
        folders.append(sets.write_register_set(queries.select("entity", name=texts), register, derived))
    return folders
