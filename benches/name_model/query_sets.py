"""Takes a list of organisations with its truth, and writes queries and a register made from it.

The register has one record for most of the entities. The queries are other records' names, real
spellings and all, as they are or as a statement or a list of holdings would have them.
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

REGISTERED = 0.7
QUERIES = 1500
# Queries that spell their entry's name as it does are most of any list, and teach least.
SHARE_OF_EQUALS = 0.35
SHARE_OF_STRANGERS = 0.12
SHORT_REGISTERS = 150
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


def strangers(register: pl.DataFrame, records: pl.DataFrame, chance: Inventor) -> pl.DataFrame:
    """Listed names with one word changed for another, as an unlisted sister's or namesake's would be."""
    words = [word for name in records["name"] for word in name.split()[:-1] if word.isalpha()]
    names = []
    for name in register["name"].tail(int(QUERIES * SHARE_OF_STRANGERS)):
        own = name.split()
        if len(own) >= 3 and words:
            at = chance.randrange(len(own) - 1)
            own[at] = chance.choice(words) if len(own[at]) > 1 else chance.choice(string.ascii_uppercase)
            names.append(" ".join(own))
    made = pl.DataFrame({"name": names}, {"name": pl.String}).filter(
        ~PLAIN.is_in(records.select(PLAIN)["name"].implode())
    )
    return made.select(entity=pl.lit("unlisted"), name="name", town=pl.lit(None, pl.String))


def write_short(scratch: Path) -> list[Path]:
    """In a register of twenty names every word is rare, which no real set can teach."""
    folders = []
    for seed in range(SHORT_REGISTERS):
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


def write(binary: str, folder: Path, scratch: Path) -> list[Path]:
    """One set for each style."""
    records = named_records(binary, folder)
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
        # A name that is changed in other ways still has something to teach.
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
        own = scratch / f"{folder.name}-{style}"
        folders.append(sets.write_register_set(queries.select("entity", name=texts), register, own))
    return folders
