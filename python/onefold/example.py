"""A nested registry of invented organisations, to try onefold on.

It has sister companies, numbered siblings, namesakes, trading names, branches, agents' offices that
many firms share, names cut to fit, free-mail addresses, placeholders, typos and gaps. It shows the
workflow, speed and memory; real sets show accuracy.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import polars as pl

__all__ = ["registry"]

HEADS = """Ash Barn Beech Black Brad Bram Brook Burn Clay Cold Cran Dale Dun Elm Fair Fern Fox Glen Green
Hal Hart Haw Hazel High Holm Kings Lang Lark Lind Mar Mill Moor Nor Oak Pen Raven Red Rock Rose Row Rush
Sand Shel Stan Stone Sum Thorn Water Wel West Whit Wil Wind Wood Wy""".split()
TAILS = """bank bourne bridge bury by combe cote croft dale den field ford gate grove ham haven hill holme
hurst land leigh ley mead mere mont ridge shaw side stead stoke ton vale view well wick worth""".split()
SURNAMES = """Abbott Ahmed Baxter Bell Chen Clarke Costa Davies Dunn Ellis Evans Farrell Finch Gill Grant
Hale Hughes Iqbal Jarvis Jones Kaur Kemp Lewis Lloyd Marsh Murphy Nash Novak Okafor Owen Patel Price Quinn
Reid Rossi Shah Singh Tate Turner Vance Walsh Webb Young""".split()
GIVEN_NAMES = """Aisha Alan Beth Carl Dana Erin Femi Gwen Hugh Ines Jack Kate Leo Mei Nina Omar Paul Priya
Ruth Sam Tom Una Will Zoe""".split()
# Words are made from these sounds once a large registry has used up every pair of `HEADS` and `TAILS`.
ONSETS = "b br c ch cl d dr f fl g gr h j k l m n p pr qu r s sh st t th v w z".split()
VOWELS = "a e i o u ai ea ou".split()
CODAS = ["", "", "", "l", "n", "r", "s", "m", "x", "ck", "nd", "rt"]
TRADES = """Services Engineering Construction Holdings Group Consulting Logistics Care Systems
Solutions Foods Transport Properties Security Training Energy Medical Catering Design Media
Electrical Roofing Marine Software Recruitment Cleaning Interiors Plastics Packaging Print
International Technologies Laboratories Surveying Landscapes Textiles Motors Joinery""".split()
WAYS = ["Road", "Street", "Lane", "Avenue", "Way"]
SHORT = {"Services": "Svcs", "International": "Intl", "Engineering": "Eng", "Road": "Rd", "Street": "St"}
SHORT |= {"&": "and", "Technologies": "Tech", "Laboratories": "Labs"}
FORMS = [["Limited", "Ltd", "Ltd.", ""]] * 12 + [["PLC", "p.l.c.", ""], ["LLP", ""]]
LETTERS = "ABDEFGHJLNPRSTUWXYZ"

Record = dict[str, Any]


@dataclass
class Office:
    street: str
    town: str
    postcode: str


@dataclass
class Firm:
    words: list[str]
    forms: list[str]
    number: str
    offices: list[Office]
    staff: list[str]
    domain: str
    phone: str
    trading_name: str | None = None


class Registry:
    def __init__(self, records: int, seed: int) -> None:
        self.random = random.Random(seed)
        self.unused = [head + tail for head in HEADS for tail in TAILS if head.lower() != tail]
        self.random.shuffle(self.unused)
        self.towns = [(self.word(), self.district()) for _ in range(20 + records // 500)]
        self.agents = [self.office() for _ in range(2 + records // 2000)]
        self.firms = 0

    def odds(self, probability: float) -> bool:
        return self.random.random() < probability

    def word(self) -> str:
        """Returns an invented word that has almost certainly not been used before."""
        if self.unused:
            return self.unused.pop()
        pick = self.random.choice
        syllables = (pick(ONSETS) + pick(VOWELS) + pick(CODAS) for _ in range(pick((2, 2, 3))))
        return "".join(syllables).title()

    def district(self) -> str:
        return "".join(self.random.choices(LETTERS, k=2)) + str(self.random.randint(1, 30))

    def office(self) -> Office:
        town, district = self.random.choice(self.towns)
        pick = self.random.choice
        street = f"{self.random.randint(1, 180)} {pick(HEADS)}{pick(TAILS)} {pick(WAYS)}"
        unit = f"{self.random.randint(0, 9)}{''.join(self.random.choices(LETTERS, k=2))}"
        return Office(street, town, f"{district} {unit}")

    def brand(self) -> list[str]:
        """Returns the first words of a firm's name. Two surnames, as in Bell & Shah, may recur by chance."""
        first, second = self.random.sample(SURNAMES, 2)
        if self.unused and self.odds(0.15):
            return [first, "&", second]
        return [self.word(), first] if self.odds(0.3) else [self.word()]

    def group(self) -> Iterator[Firm]:
        """Yields one firm, or several sister firms with one brand, office, domain and switchboard."""
        brand = self.brand()
        seat = self.random.choice(self.agents) if self.odds(0.05) else self.office()
        domain = "gmail.com" if self.odds(0.1) else "".join(brand).replace("&", "").lower() + ".example"
        phone = f"01632 {self.random.randrange(10**6):06}"
        size = self.random.randint(2, 4) if self.odds(0.06) else 1
        trades = [[trade] for trade in self.random.sample(TRADES, size)]
        if size > 1 and self.odds(0.25):
            trades = [["Solar", "Park", str(number + 1)] for number in range(size)]
        for trade in trades:
            self.firms += 1
            number = f"{self.firms * 104_729 % 99_999_989:08}"
            staff = [f"{self.random.choice(GIVEN_NAMES)} {self.random.choice(SURNAMES)}" for _ in range(2)]
            offices = [seat] * 5 + [self.office()]
            trading_name = f"{self.word()} Direct" if self.odds(0.04) else None
            forms = self.random.choice(FORMS)
            yield Firm([*brand, *trade], forms, number, offices, staff, domain, phone, trading_name)

    def name(self, firm: Firm, office: Office) -> str:
        name = f"{self.typed(firm.words, 0.12)} {self.random.choice(firm.forms)}".strip()
        if firm.trading_name and self.odds(0.6):
            return self.random.choice((f"{name} t/a {firm.trading_name}", firm.trading_name))
        if self.odds(0.04):
            return f"{name} ({office.town} Branch)"
        return name[:24].strip() if self.odds(0.06) else name

    def typed(self, words: list[str], slips: float) -> str:
        text = " ".join(SHORT.get(word, word) if self.odds(0.25) else word for word in words)
        if not self.odds(slips):
            return text
        at = self.random.randrange(1, len(text) - 1)
        slip = self.random.choice(("", text[at] * 2, self.random.choice("aeinrs")))
        return text[:at] + slip + text[at + 1 :]

    def perhaps(self, value: str, filled: float) -> str | None:
        if self.odds(filled):
            return value
        return self.random.choice(("", "N/A", "-")) if self.odds(0.1) else None

    def record(self, firm: Firm) -> Record:
        pick = self.random.choice
        office, person = pick(firm.offices), pick(firm.staff)
        name = self.name(firm, office)
        is_personal = firm.domain == "gmail.com" or self.odds(0.6)
        mailbox = person.lower().replace(" ", ".") if is_personal else "info"
        mailbox += firm.phone[-4:] if firm.domain == "gmail.com" else ""
        number = firm.number.lstrip("0") if self.odds(0.2) else firm.number
        phone = "+44 " + firm.phone[1:] if self.odds(0.4) else firm.phone
        return {
            "name": name.upper() if self.odds(0.3) else name,
            "identifier": {"scheme": "GB-COH", "id": self.perhaps(number, 0.9)} if self.odds(0.4) else None,
            "address": {
                "streetAddress": self.perhaps(self.typed(office.street.split(), 0.05), 0.8),
                "locality": self.perhaps(office.town, 0.85),
                "postalCode": self.perhaps(office.postcode, 0.85),
            },
            "contactPoint": {
                "name": self.perhaps(person, 0.5),
                "email": self.perhaps(f"{mailbox}@{firm.domain}", 0.6),
                "telephone": self.perhaps(phone, 0.5),
            },
            "details": {"scale": pick(("micro", "sme", "large"))},
        }

    def records(self) -> Iterator[Record]:
        while True:
            for firm in self.group():
                for _ in range(min(200, int(self.random.paretovariate(1.4)))):
                    yield {"entity": firm.number, **self.record(firm)}


def registry(records: int = 5000, seed: int = 1) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Returns the records, and the truth: each record's `id` and `entity`."""
    rows = Registry(records, seed).records()
    sizes = (min(50_000, records - start) for start in range(0, records, 50_000))
    batches = [pl.DataFrame(list(islice(rows, size)), infer_schema_length=None) for size in sizes]
    table = pl.concat(batches, how="vertical_relaxed").sample(fraction=1, shuffle=True, seed=seed)
    table = table.select(pl.int_range(1, records + 1).alias("id"), pl.all())
    return table.drop("entity"), table.select("id", "entity")
