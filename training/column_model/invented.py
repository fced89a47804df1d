"""Invents the columns that real files have beside an organisation's name and address."""

import random
import string
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

Values = list[str | None]
Pools = dict[str, list[list[str]]]
"""For each kind, the real values of each column of that kind."""

# In a shape, 9 stands for any digit and A for any letter.
IDENTIFIERS = [
    "99999999", "0999999", "999999", "999999999", "99999999999", "9999999999999", "99 999 999 999",
    "99-9999999", "DE999999999", "GB 999 9999 99", "SC999999", "HRB 99999", "A99999999", "GB-CHC-9999999",
    "360G-Orr-999", "999999-9999", "99.999.999/0001-99", "9999.999.999", "AAA999999AA9", "V9999", "C-99999",
    "99999", "HRB 9999", "C 99999",
]  # fmt: skip
REFERENCES = ["{}", "{}", "{}", "INV-{}", "PO{}", "2024/{}", "B{:04}", "{:08}", "TX-{}-A"]
POSTCODES = ["999 99", "9999 AA", "99-999", "A9A 9A9", "999-9999", "99999-999", "9999-999", "AA9 9AA"]
PHONES = [
    "0999 999 9999",
    "(999) 999-9999",
    "999-999-9999",
    "+44 99 9999 9999",
    "09 99 99 99 99",
    "099-9999-9999",
]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d", "%d-%b-%y", "%Y"]
AMOUNTS = ["{:.2f}", "{:.2f}", "{:,.2f}", "£{:,.2f}", "{:.0f}", "{:.1f}", "${:,.0f}", "{:.2f} EUR"]
CATEGORIES = [
    "Construction|Health|Retail|Education|Transport|Agriculture|Finance|Energy|Manufacturing|Hospitality|Media",
    "Professional Services|IT Services|Medical Supplies|Building Works|Agency Staff|Social Care|Grants|Rent",
    "Active|Inactive|Dissolved", "Y|N", "true|false", "sme|large", "GBP|EUR|USD", "A|B|C|D",
    "supplier|buyer", "Bauwesen|Handel|Gesundheit|Bildung|Verkehr|Kultur", "Travaux|Services|Fournitures",
    "Obras|Servicios|Suministros", "Private limited company|Public body|Charity|Sole trader|Partnership",
    "Q1|Q2|Q3|Q4", "建設業|製造業|小売業|サービス業",
]  # fmt: skip
CATEGORY_WORDS = """
    access admin advice audit capital charge cleaning consultancy current delivery equipment external fees
    fixed food general grant hire insurance legal loss maintenance managed network office online other paper
    pending plan postage premium printing programme provider repairs research running service software
    standard support theft training travel unknown utilities betrieb miete reise sonstige zuschuss achat
    entretien loyer subvention alquiler gasto ninguno
""".split()
FILLERS = ["Grant towards", "Supply of", "Payment for", "To support", "Maintenance of", ""]


@dataclass(eq=False)
class Column:
    kind: str
    values: Values


class Inventor:
    def __init__(self, dice: random.Random, pools: Pools, entities: list[int], subject: Column) -> None:
        self.dice, self.pools, self.entities, self.subject = dice, pools, entities, subject

    def blocks(self, present: set[str]) -> list[list[Column]]:
        """Returns some groups of columns that stand side by side. `present` has the table's own kinds."""
        makers: list[Callable[[], list[Column]]] = [self.amount, self.amount, self.day, self.category]
        if self.subject.kind != "text":
            makers += [
                self.reference,
                self.reference,
                self.identifier,
                self.identifier,
                self.category,
                self.category,
            ]
            makers += [self.coordinates, self.count, self.contacts, self.contacts, self.description]
            makers += [self.address] * 3 * ("street" not in present and "town" not in present)
            makers += [self.country] * ("country" not in present)
        if self.subject.kind == "organisation_name":
            makers += [self.payer] * 3 + [self.person, self.person, self.further_name]
        return [self.dice.choice(makers)() for _ in range(self.dice.choice([0, 1, 2, 3, 4, 6]))]

    def by(self, owners: list[int], kind: str, make: Callable[[], str]) -> Column:
        """Returns a column in which the rows of one owner have one value, or a blank."""
        values = {owner: make() for owner in sorted(set(owners))}
        filled = self.dice.choice([1, 1, 1, 0.8, 0.4])
        return Column(kind, [values[owner] if self.dice.random() < filled else None for owner in owners])

    def rows(self) -> list[int]:
        return list(range(len(self.entities)))

    def groups(self) -> list[int]:
        """Deals the rows to a few owners, such as payers."""
        count = max(1, round(len(set(self.entities)) ** self.dice.uniform(0, 0.75)) - 1)
        return [int(count * self.dice.random() ** 2) for _ in self.entities]

    def real(self, kind: str) -> Callable[[], str]:
        pool = self.dice.choice(self.pools[kind])
        return lambda: self.dice.choice(pool)

    def shaped(self, shape: str) -> str:
        alphabets = {"9": string.digits, "A": string.ascii_uppercase}
        return "".join(self.dice.choice(alphabets.get(sign, sign)) for sign in shape)

    def identifier(self) -> list[Column]:
        shape = self.dice.choice(IDENTIFIERS)
        return [self.by(self.entities, "identifier", lambda: self.shaped(shape))]

    def reference(self) -> list[Column]:
        """The number of a row, a payment or a batch, which counts upwards."""
        form, step = self.dice.choice(REFERENCES), self.dice.choice([1, 1, 17])
        start = int(10 ** self.dice.uniform(0, 10))
        numbers = iter(range(start, start + step * len(self.entities), step))
        owners = self.dice.choice([self.rows(), self.rows(), self.groups(), self.entities])
        forms = [form] * 2 + self.dice.choice([[], [], self.dice.choices(REFERENCES, k=2)])
        return [self.by(owners, "identifier", lambda: self.dice.choice(forms).format(next(numbers)))]

    def amount(self) -> list[Column]:
        form, size, unit = (
            self.dice.choice(AMOUNTS),
            self.dice.uniform(3, 11),
            self.dice.choice([0.01, 0.01, 0.5, 100]),
        )
        marks = self.dice.choice([{}, {}, {}, str.maketrans(".,", ",.")])

        def make() -> str:
            return form.format(unit * round(self.dice.lognormvariate(size, 1.5) / unit + 1)).translate(marks)

        return [self.by(self.rows(), "number", make)]

    def count(self) -> list[Column]:
        return [self.by(self.entities, "number", lambda: str(int(self.dice.lognormvariate(4, 2)) + 1))]

    def coordinates(self) -> list[Column]:
        def axis(centre: float) -> Column:
            return self.by(self.entities, "number", lambda: f"{self.dice.gauss(centre, 2):.5f}")

        return [axis(self.dice.uniform(-40, 60)), axis(self.dice.uniform(-120, 150))]

    def day(self) -> list[Column]:
        form = self.dice.choice(DATES)
        days = 40_000 if form == "%Y" else self.dice.choice([30, 365, 20_000])

        def make() -> str:
            return (date(2025, 6, 1) - timedelta(self.dice.randrange(days))).strftime(form)

        return [self.by(self.dice.choice([self.rows(), self.entities]), "date", make)]

    def category(self) -> list[Column]:
        real = [pool for pool in self.pools["text"] if len(pool) < 500]
        labels = self.dice.choice([labels.split("|") for labels in CATEGORIES] + real)
        if self.dice.random() < 0.5:
            labels = [self.phrase() for _ in range(self.dice.choice([1, 2, 3, 4, 6, 9, 15, 25]))]
        # A few labels are far commoner than the rest.
        labels = [label for rank, label in enumerate(labels, 1) for _ in range(1 + 8 // rank)]
        owners = self.dice.choice([self.rows(), self.entities])
        return [self.by(owners, "text", lambda: self.dice.choice(labels))]

    def phrase(self) -> str:
        """Returns one to three ordinary words, such as might name a category."""
        words = self.dice.choices(CATEGORY_WORDS, k=self.dice.choice([1, 1, 2, 2, 3]))
        return " ".join(words).capitalize()

    def description(self) -> list[Column]:
        texts = self.dice.choice([pool for pool in self.pools["text"] if len(pool) > 100])
        filler = self.dice.choice(FILLERS)
        if self.dice.choice([True, True, False]):
            texts = [text.lower() for text in texts]
        return [self.by(self.rows(), "text", lambda: f"{filler} {self.dice.choice(texts)}".strip())]

    def person(self) -> list[Column]:
        given, family = self.real("given_name"), self.real("family_name")
        owners = self.dice.choice([self.entities, self.rows(), self.groups()])
        if self.dice.random() < 0.2:
            return [self.by(owners, "given_name", given), self.by(owners, "family_name", family)]
        return [self.by(owners, "person_name", lambda: f"{given()} {family()}".title())]

    def contacts(self) -> list[Column]:
        kind, shape = self.dice.choice(["email", "url", "phone", "phone"]), self.dice.choice(PHONES)
        is_shaped = kind == "phone" and self.dice.random() < 0.6
        return [self.by(self.entities, kind, (lambda: self.shaped(shape)) if is_shaped else self.real(kind))]

    def country(self) -> list[Column]:
        countries = self.dice.choices(self.dice.choice(self.pools["country"]), k=self.dice.choice([1, 3, 9]))
        return [self.by(self.entities, "country", lambda: self.dice.choice(countries))]

    def address(self, owners: list[int] | None = None) -> list[Column]:
        owners = owners or self.entities
        town_of = {owner: int(len(set(owners)) * self.dice.random() ** 3) for owner in sorted(set(owners))}
        towns = [town_of[owner] for owner in owners]
        shape = self.dice.choice(POSTCODES)
        postcode = self.real("postcode") if self.dice.choice([True, False]) else partial(self.shaped, shape)
        parts = [
            self.by(owners, "street", self.real("street")),
            self.by(towns, "town", self.real("town")),
            self.by(self.dice.choice([towns, owners]), "postcode", postcode),
        ]
        if self.dice.random() < 0.15:
            state = self.dice.choice(["CA", "TX", "NY", "ON", "NSW"])
            parts[1].values = [town and f"{town}, {state}" for town in parts[1].values]
        return [part for part in parts if self.dice.random() < 0.7]

    def payer(self) -> list[Column]:
        owners = self.groups()
        name = self.by(owners, "organisation_name", self.real("organisation_name"))
        return [name, *self.address(owners)] if self.dice.random() < 0.4 else [name]

    def further_name(self) -> list[Column]:
        """The subject's name again, or an unlike translation of it, in some of the rows."""
        translated = self.by(self.entities, "organisation_name", self.real("organisation_name"))
        filled, values = self.dice.uniform(0.05, 0.85), self.dice.choice([self.subject, translated]).values
        names = [name if self.dice.random() < filled else None for name in values]
        return [Column("organisation_name", names)]
