"""Writes short lists of invented organisations, with their truth.

In a list of twenty names every word is rare, so nothing shows that "Roofing" says less than
"Ashgarth". The real sets are all large, and cannot teach what to do then.
"""

import random
import string
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

SYLLABLES = (
    "al ash bar bel bro cal den dor el fen gar hal in kes lan mar nor os pel quin ros sel tam ul ver wick"
)
TRADES = """
Bakery Builders Catering Cleaning Clinic Consulting Couriers Dental Design Electrical Engineering
Farms Foods Garage Glass Haulage Heating Joinery Logistics Marine Media Motors Optics Packaging
Paper Plant Plumbing Printing Repair Roofing Security Software Steel Supplies Surveyors Systems
Textiles Timber Tools Travel
"""
QUALIFIERS = "Advanced Auto Central Coastal Commercial General Green Park Precision Quality River Road Valley"
PUBLIC_BODIES = ["Municipality of", "Comune di", "Stadt", "District Court", "Parish Council"]
FORMS = ["Ltd", "Limited", "Inc", "LLC", "GmbH"]
# Each list has one of these sets of columns beside its names.
LAYOUTS = [
    [],
    ["town"],
    ["town"],
    ["postcode"],
    ["town", "phone"],
    ["postcode", "phone"],
    ["street", "town", "postcode"],
    ["street", "town", "postcode", "phone", "email"],
    ["phone", "email"],
]


@dataclass(frozen=True)
class Firm:
    words: list[str]
    form: str
    premises: dict[str, str]


class Inventor(random.Random):
    """A seeded source of invented words, firms, duplicates, and different firms that look like duplicates."""

    def word(self, syllables: int = 0) -> str:
        return "".join(self.choices(SYLLABLES.split(), k=syllables or self.choice([2, 2, 3]))).title()

    def trade(self) -> str:
        return self.choice(TRADES.split())

    def premises(self, **shared: str) -> dict[str, str]:
        return {
            "street": f"{self.randint(1, 200)} {self.word()} {self.choice(['Road', 'Street', 'Lane'])}",
            "town": self.word(3),
            "postcode": str(self.randint(10_000, 99_999)),
            "phone": f"0{self.randint(10**9, 2 * 10**9)}",
            "email": f"office@{self.word(3).lower()}.example",
        } | shared

    def firm(self) -> Firm:
        between = self.sample(QUALIFIERS.split(), self.choice([0, 0, 0, 1, 1, 2]))
        words = [self.word(), *between, *[self.trade()] * (self.random() < 0.85)]
        return Firm(words, self.choice(FORMS) * (self.random() < 0.7), self.premises())

    def slip(self, word: str) -> str:
        """Makes one typo in a word, but not in its first letter, which people seldom mistype."""
        if len(word) < 4:
            return word
        at = self.randrange(1, len(word) - 1)
        other = self.choice(string.ascii_lowercase)
        middle = self.choice(
            [word[at + 1], word[at + 1] + word[at], word[at] + word[at : at + 2], other + word[at + 1]]
        )
        return word[:at] + middle + word[at + 2 :]

    def duplicate(self, firm: Firm) -> Firm:
        words = firm.words.copy()
        last = len(words) - 1
        kind = self.choice(
            [
                "equal",
                "equal",
                "equal",
                "slip",
                "slip",
                "abbreviated",
                "abbreviated",
                "initials",
                "shortened",
                "initials",
                "inverted",
            ]
        )
        if kind == "slip":
            at = self.randint(0, last)
            words[at] = self.slip(words[at])
        elif kind == "abbreviated" and last:
            # A first word is abbreviated only in a name of three or more words, which stays recognisable.
            at = self.randint(0, last) if last >= 2 else last
            word = words[at]
            skeleton = word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")
            words[at] = self.choice([word[: self.randint(3, 5)], skeleton, word[0] + word[-1]])
        elif kind == "initials" and last >= 2:
            words = ["".join(word[0] for word in words)]
        elif kind == "inverted" and last:
            words = [*words[1:], words[0]]
        elif kind == "shortened" and last:
            return Firm(words[:last], "", firm.premises)
        has_moved = self.random() < (0.25 if kind == "equal" else 0.05)
        return Firm(
            words, self.choice([firm.form, firm.form, ""]), self.premises() if has_moved else firm.premises
        )

    def other_trade(self, firm: Firm) -> Firm:
        words = [*(firm.words[:-1] or firm.words), self.trade()]
        where = self.choice([firm.premises, self.premises(town=firm.premises["town"]), self.premises()])
        return replace(firm, words=words, premises=where)

    def other_first_word(self, firm: Firm) -> Firm:
        """Returns a different firm, whose first word mostly looks like a typo or abbreviation of `firm`'s."""
        first, *rest = firm.words
        letter = self.choice(string.ascii_uppercase)
        alike = [letter + first[1:], letter + first[1:], first[:3], first + self.word(1).lower(), self.word()]
        alike += [first[0] + "".join(letter for letter in first[1:] if letter not in "aeiou")[:2].upper()]
        return replace(firm, words=[self.choice(alike), *rest], premises=self.premises())

    def subsidiary(self, firm: Firm) -> Firm:
        added = self.choice([self.trade(), self.word(), "Holdings", "North", "Properties"])
        return Firm([*firm.words, added], firm.form or "Ltd", self.choice([firm.premises, self.premises()]))

    def related_body(self, firm: Firm) -> Firm:
        words = self.choice([["Friends", "of", *firm.words], [*firm.words, "Pension", "Scheme"]])
        return Firm(words, "", firm.premises)

    def neighbour(self, firm: Firm) -> Firm:
        return replace(
            self.firm(),
            premises=self.premises(**{key: firm.premises[key] for key in ("street", "town", "postcode")}),
        )

    def initialled(self) -> list[Firm]:
        trade = self.trade()
        return [
            Firm(["".join(self.sample(string.ascii_uppercase, 2)), trade], "", self.premises())
            for _ in range(2)
        ]

    def short_words(self) -> list[Firm]:
        """Returns pairs of different firms whose one-word names are a typo apart, as short words can be."""
        words = [self.word(3)[: self.randint(5, 7)] for _ in range(self.randint(1, 4))]
        form = self.choice(FORMS)
        return [Firm([name], form, self.premises()) for word in words for name in (word, self.slip(word))]

    def villages(self) -> list[Firm]:
        """Returns the councils of pairs of villages whose names are one letter apart."""
        body, towns = self.choice(PUBLIC_BODIES), [self.word(3) for _ in range(self.randint(1, 3))]
        return [
            Firm([*body.split(), name], "", self.premises(town=name))
            for town in towns
            for name in (town, self.slip(town))
        ]

    def clients_of_one_agent(self) -> list[Firm]:
        body, agent = self.choice(PUBLIC_BODIES), self.premises()
        contact = {key: agent[key] for key in ("phone", "email")}
        return [
            Firm([*body.split(), self.word()], "", self.premises(**contact))
            for _ in range(self.randint(2, 5))
        ]

    def entities(self) -> list[Firm]:
        firms = [self.firm() for _ in range(self.choice([6, 8, 10, 14, 20, 40]))]
        traps: list[Callable[[Firm], Firm]] = [self.other_trade, self.other_first_word, self.neighbour]
        for trap in self.sample([*traps, *traps, self.related_body], 2):
            firms += [trap(firm) for firm in self.sample(firms, self.randint(0, 4))]
        firms += [
            self.subsidiary(firm) for firm in self.sample(firms, self.choice([0, 0, 1, 2])) if firm.form
        ]
        groups = [
            self.villages,
            self.short_words,
            self.short_words,
            self.initialled,
            self.clients_of_one_agent,
        ]
        firms += self.choice([[], *(group() for group in groups)])
        return list({tuple(firm.words): firm for firm in firms}.values())

    def table(self) -> pl.DataFrame:
        entities = list(enumerate(self.entities()))
        repeated = self.sample(entities, self.randint(1, 1 + len(entities) // 3))
        columns = self.choice(LAYOUTS)
        rows = [
            {"entity": entity, "company": " ".join([*firm.words, firm.form]).strip()}
            | {column: firm.premises[column] for column in columns}
            for entity, firm in entities + [(entity, self.duplicate(firm)) for entity, firm in repeated]
        ]
        return pl.DataFrame(rows).with_row_index("id")


def write(parent: Path, count: int) -> list[Path]:
    """Writes `count` lists as sets under `parent`, and returns their folders."""
    folders = [parent / f"short-list-{seed}" for seed in range(count)]
    for seed, folder in enumerate(folders):
        folder.mkdir(parents=True, exist_ok=True)
        table = Inventor(seed).table()
        table.drop("entity").write_csv(folder / "records.csv")
        table.select("id", "entity").write_csv(folder / "truth.csv")
    return folders
