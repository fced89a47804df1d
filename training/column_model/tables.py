"""Makes many small tables out of a few real sets, each with the kind of every column.

A table has some of a set's rows and columns, often of one country, in a changed order and spelling. Beside
them stand the columns that the sets lack and that real files have: amounts, dates, numbers and other parties.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import tomllib

import sets

from .invented import Column, Inventor, Pools, Values

KINDS = tomllib.loads((Path(__file__).parent / "kinds.toml").read_text(encoding="utf-8"))
FEWEST_ROWS, MOST_ROWS = 2, 3000
LEGAL_FORM = re.compile(r"[ ,]+(pty|ltd|limited|inc|llc|gmbh|plc|corp|s\.?\s?[al]\b|e\.? ?v\b).*", re.I)


@dataclass
class Source:
    name: str
    columns: list[Column]
    """The set's columns, with the subject first."""
    entities_by_country: list[list[list[int]]]
    """The rows of each entity, for all entities and then for those of each large country."""


@dataclass
class Table:
    source: str
    columns: list[Column]
    subject: Column


def read(folder: Path) -> Source:
    records = sets.read_flat(sets.inputs(folder)[-1]).with_columns(sets.AS_TEXT)
    records = records.join(sets.read_truth(folder), on="id", how="left", maintain_order="left")
    kinds = KINDS[folder.name]
    columns = [Column(kind, records[name].cast(pl.String).to_list()) for name, kind in kinds.items()]
    countries = next((column.values for column in columns if column.kind == "country"), [None] * len(records))
    rows: dict[str | None, dict[str | None, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, (entity, name, country) in enumerate(
        zip(records["entity"], columns[0].values, countries, strict=True)
    ):
        for group in {None, country}:
            rows[group][entity or name].append(row)
    whole = list(rows.pop(None).values())
    large = [list(rows[country].values()) for country in sorted(map(str, rows)) if len(rows[country]) >= 60]
    return Source(folder.name, columns, [whole, *large])


def pools(sources: list[Source]) -> Pools:
    """Collects each kind's real values, by set, for the invented columns to draw on."""
    found: Pools = defaultdict(list)
    for source in sources:
        for column in source.columns:
            found[column.kind].append(sorted({value for value in column.values if value}))
    return found


def draw(source: Source, pools: Pools, seed: int) -> Table:
    dice = random.Random(seed)
    rows, entities = draw_rows(source, dice)
    subject, *others = (
        Column(column.kind, [column.values[row] for row in rows]) for column in source.columns
    )
    if subject.kind == "family_name" and dice.random() < 0.5:
        given = others.pop(0).values
        whole = [" ".join(filter(None, name)) for name in zip(given, subject.values, strict=True)]
        subject = Column("person_name", list(whole))
    if subject.kind == "organisation_name" and dice.random() < 0.25:
        words = dice.choice([1, 2, 3, 99])
        subject.values = [" ".join(LEGAL_FORM.sub("", name or "").split()[:words]) for name in subject.values]
        subject.values = subject.values if words > 1 else [name or None for name in subject.values]
    if subject.kind == "organisation_name" and others and others[0].kind == "street" and dice.random() < 0.12:
        streets = others.pop(0).values
        typed_together = zip(subject.values, streets, strict=True)
        subject.values = [", ".join(filter(None, parts)) for parts in typed_together]
    if subject.kind == "text" and dice.random() < 0.4:
        subject.values = [shortened(title or "", dice) for title in subject.values]
    kept = dice.choice([0.3, 0.6, 0.9, 1.0])
    others = [column for column in others if column.kind == "given_name" or dice.random() < kept]
    columns = [others[0], subject, *others[1:]] if subject.kind == "family_name" else [subject, *others]
    for block in Inventor(dice, pools, entities, subject).blocks({column.kind for column in columns}):
        at = dice.choice([0, len(columns), len(columns), dice.randint(0, len(columns))])
        columns[at:at] = block
    for column in columns:
        column.values = respelt(column, dice)
    if (order := dice.random()) < 0.15:
        columns.reverse()
    elif order < 0.3:
        dice.shuffle(columns)
    return Table(
        source.name, [column for column in columns if column is subject or any(column.values)], subject
    )


def draw_rows(source: Source, dice: random.Random) -> tuple[list[int], list[int]]:
    """Returns some of a set's rows, and a number for the entity of each. A row may repeat, as in a ledger."""
    wanted = round(FEWEST_ROWS * (MOST_ROWS / FEWEST_ROWS) ** dice.random())
    entities = dice.choice([source.entities_by_country[0], dice.choice(source.entities_by_country)])
    repeats = dice.choice([0, 0, 0, 0, 1, 3, 10, 20])
    drawn: list[tuple[int, int]] = []
    for number, rows in enumerate(dice.sample(entities, min(len(entities), wanted))):
        drawn += [(row, number) for row in rows[:6] * (1 + int(repeats * dice.expovariate(1)))]
        if len(drawn) >= wanted and number > 0:
            break
    dice.shuffle(drawn)
    return [row for row, _ in drawn], [entity for _, entity in drawn]


def shortened(title: str, dice: random.Random) -> str:
    """Keeps a title's first few words and its last, which is often a product's model code."""
    *words, last = title.split() or [""]
    return " ".join([*words[: dice.randint(3, 6)], last])


def respelt(column: Column, dice: random.Random) -> Values:
    """Returns a column's values as another system might write them."""
    values = [value or "" for value in column.values]
    if (case := dice.random()) < 0.15:
        values = [value.upper() for value in values]
    elif case < 0.45 and column.kind not in ("text", "email", "url", "identifier", "region", "country"):
        values = [value.title() for value in values]
    elif case < 0.5:
        values = [value.lower() for value in values]
    if column.kind == "phone" and dice.random() < 0.3:
        values = [re.sub(r"\D", "", value) for value in values]
    if column.kind == "url" and dice.random() < 0.4:
        values = [re.sub(r"^(https?://)?(www\.)?", "", value, flags=re.I) for value in values]
    return [value or None for value in values]
