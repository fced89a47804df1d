"""Writes a register of invented institutions, and authors' affiliations to match against it.

No list of organisations shows what a query is like that holds a department, a street and a town
beside the name, or that names an institution which differs from a listed one only by its town.
"""

import random
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

import sets

from .short_lists import Inventor

FIELDS = """
Agriculture Anatomy Architecture Arts Astronomy Biochemistry Biology Biotechnology Botany Business
Cancer Cardiology Chemistry Computing Dentistry Ecology Economics Education Electronics Energy
Engineering Environment Finance Forestry Genetics Geography Geology Health History Immunology Law
Management Materials Mathematics Mechanics Medicine Microbiology Mining Music Neurology Nursing
Nutrition Oceanography Oncology Optics Pathology Pediatrics Pharmacy Physics Physiology Psychiatry
Psychology Radiology Science Sociology Statistics Surgery Technology Transport Zoology
"""
ADJECTIVES = "Applied Clinical Molecular Internal Public Advanced Marine Social Nuclear Civil Experimental"
UNITS = ["Department of"] * 6 + ["Dept. of", "Division of", "School of", "Faculty of", "Faculty of"]
UNITS += ["College of", "Institute of", "Institute of", "Laboratory of", "Center for", "Graduate School of"]
# In these templates of names, T stands for a town, R for a region, C for a country, P for a person or
# brand, and F for a field of study.
UNIVERSITIES = ["University of T"] * 4 + ["T University"] * 4 + ["P University"] * 3
UNIVERSITIES += ["R State University", "University of R", "T University of F", "T University of F and F"]
UNIVERSITIES += [
    "T Institute of F",
    "T Medical University",
    "R Normal University",
    "Technical University of T",
]
UNIVERSITIES += ["University of R at T", "R State University, T", "National T University", "P P University"]
UNIVERSITIES += ["Federal University of R", "Northern R University", "T City University", "P College"]
OTHERS = ["T University Hospital", "University Hospital of T", "T General Hospital", "P Hospital"]
OTHERS += ["St. P Hospital", "P Medical Center", "T University Medical Center", "Children's Hospital of T"]
OTHERS += ["First Affiliated Hospital of T University", "P Institute", "P Institute for F", "Institute of F"]
OTHERS += ["National Institute of F", "T F Research Center", "Ministry of F", "R Academy of F", "T College"]
OTHERS += ["P Foundation", "P Laboratories", "P (C)", "P (C)", "P F (C)", "R Department of F", "F Center"]
OTHERS += ["T Community College", "P National Laboratory", "University Hospital", "T School of F"]
OTHERS += ["R Key Laboratory of F", "F Society", "City of T", "T Cancer Center", "P Clinic"]
# These institutions are named after a university, for which U stands, but are separate from it.
OFFSHOOTS = ["U Hospital", "U Hospital", "U Medical Center", "First Affiliated Hospital of U", "U at T"]
OFFSHOOTS += ["Second Hospital of U", "U Health Science Center", "U of F", "U, T", "U College", "P U"]
TRANSLATIONS = [
    {"University": "Universidad", "of": "de", "Institute": "Instituto", "National": "Nacional"},
    {"University": "Université", "of": "de", "Hospital": "Hôpital", "Center": "Centre"},
    {"University": "Universität", "of": "", "Hospital": "Klinikum", "Technical": "Technische"},
    {"University": "Università", "of": "degli Studi di", "Hospital": "Ospedale", "Institute": "Istituto"},
]
SHORT = {"University": "Univ.", "Institute": "Inst.", "Technology": "Tech.", "National": "Natl."}
SHORT |= {"Medical": "Med.", "Hospital": "Hosp.", "Center": "Centre", "St.": "Saint", "College": "Coll."}


@dataclass
class Town:
    name: str
    region: str
    country: str
    language: dict[str, str] | None


@dataclass
class Institution:
    name: str
    town: Town
    fame: float
    aliases: list[str] = field(default_factory=list)

    @property
    def acronym(self) -> str:
        return "".join(word[0] for word in self.name.split() if word[0].isupper())


def translated(name: str, language: dict[str, str]) -> str:
    return " ".join(" ".join(language.get(word, word) for word in name.split()).split())


def turned(name: str) -> str:
    """Turns `University of Tarn` into `Tarn University`, and the other way round."""
    kind, of, rest = name.partition(" of ")
    first, *words = name.split()
    return f"{rest} {kind}" if of else f"{' '.join(words)} of {first}" if words else name


class World(Inventor):
    def __init__(self, seed: int, towns: int) -> None:
        super().__init__(seed)
        countries = [(self.word(3), self.choice([None, None, None, *TRANSLATIONS])) for _ in range(25)]
        regions = [(self.word(3), *countries[int(25 * self.random() ** 2)]) for _ in range(towns // 6)]
        self.towns = [Town(self.town_name(), *self.choice(regions)) for _ in range(towns)]
        self.people = [self.word(3) for _ in range(3 * towns)]
        self.universities: list[Institution] = []

    def town_name(self) -> str:
        return self.choice(["", "", "", "", "", "", "New ", "San ", f"{self.word(2)} "]) + self.word(3)

    def subject(self) -> str:
        words = [self.choice(ADJECTIVES.split())] * (self.random() < 0.3) + [self.choice(FIELDS.split())]
        return " ".join(words + ["and", self.choice(FIELDS.split())] * (self.random() < 0.2))

    def institution(self) -> Institution:
        town = self.towns[int(len(self.towns) * self.random() ** 2.5)]
        is_university = self.random() < 0.25 or not self.universities
        pattern = self.choice(UNIVERSITIES if is_university else OTHERS)
        parent = self.choice(self.universities or [None])
        if parent and not is_university and self.random() < 0.12:
            pattern = self.choice(OFFSHOOTS)
            town = town if "T" in pattern.split() else parent.town
        parts = {"T": town.name, "R": town.region, "(C)": f"({town.country})"}
        parts |= dict.fromkeys(["U", "U,"], parent.name) if parent else {}
        words = pattern.split()
        made = {"P": lambda: self.choice(self.people), "F": self.subject}
        name = " ".join(made[word]() if word in made else parts.get(word, word) for word in words)
        institution = Institution(name, town, self.lognormvariate(2 * is_university, 1))
        languages = [town.language] * (self.random() < 0.7) + TRANSLATIONS[:2] * (
            self.random() < institution.fame / (institution.fame + 30)
        )
        institution.aliases = [translated(name, language) for language in languages if language]
        institution.aliases += [turned(name)] * (self.random() < 0.1)
        institution.aliases += [f"{self.choice(self.people)} {words[-1]}"] * (
            self.random() < 0.1 and len(words[-1]) > 3
        )
        self.universities += [institution] * is_university
        return institution

    def spelt(self, institution: Institution, has_acronym: bool) -> str:
        name = self.choice([institution.name] * 2 + institution.aliases)
        name, is_firm, _ = name.partition(" (")
        name += self.choice(["", " Inc.", " Corporation", " Ltd"]) * bool(is_firm)
        words = name.split()
        at = self.randrange(len(words))
        others = [
            *[turned(name)] * (3 if "University" in words else 1),
            f"{name} {self.choice(self.people)} School of {self.subject()}",
            translated(name, institution.town.language or {"of": ""}),
            *[" ".join(SHORT.get(word, word) for word in words)] * 2,
            " ".join([*words[:at], self.slip(words[at]), *words[at + 1 :]]),
            f"{name} ({institution.acronym})",
            f"The {name}",
            f"{name} {self.choice(['School', 'College', 'Graduate School'])} of {self.subject()}",
            f"{name} {self.choice(['School', 'College', 'Faculty'])} of Medicine",
            name.replace(f" at {institution.town.name}", "").replace(" State", ""),
            name.replace(" at ", self.choice([", ", "-"])),
            institution.acronym if has_acronym else name,
            f"{self.choice(self.people)} {name}" if self.random() < 0.3 else name,
        ]
        return self.choice(others) if self.random() < 0.5 else name

    def affiliation(self, institution: Institution, has_acronym: bool) -> str:
        def unit() -> str:
            named = f"{self.choice(self.people)} " * (self.random() < 0.08)
            leading = f"{named}{self.choice(UNITS)} {self.subject()}"
            return self.choice(
                [leading] * 4 + [f"{self.subject()} {self.choice(['Unit', 'Laboratory', 'Center'])}"]
            )

        parts = [unit() for _ in range(self.choice([0, 0, 1, 1, 1, 1, 2, 2, 3]))]
        if institution.name:
            parts.insert(len(parts) * (self.random() < 0.85), self.spelt(institution, has_acronym))
        if self.random() < 0.75 or not institution.name:
            # A large institution has sites in other towns, and a firm has many.
            town = (
                institution.town
                if self.random() < (0.4 if "(" in institution.name else 0.8)
                else self.choice(self.towns)
            )
            street = f"{self.randint(1, 900)} {self.choice(self.people)} {self.choice(['Road', 'Street'])}"
            country = self.choice(
                [institution.town.country, institution.town.country, institution.town.country[:3].upper()]
            )
            chances = [(street, 0.25), (town.name, 0.85), (institution.town.region, 0.35)]
            chances += [(str(self.randint(1000, 99_999)), 0.35), (country, 0.75)]
            parts += [part for part, chance in chances if self.random() < chance]
        text = self.choice([", "] * 7 + ["; ", " ", " "]).join(parts)
        return text.upper() if self.random() < 0.03 else text


def write(folder: Path, seed: int, institutions: int, queries: int) -> Path:
    world = World(seed, towns=institutions // 10)
    made = (world.institution() for _ in range(institutions))
    known = list({(institution.name, institution.town.name): institution for institution in made}.values())
    chance = random.Random(seed)
    acronyms = [len(institution.acronym) >= 3 and chance.random() < 0.4 for institution in known]
    fames = [institution.fame for institution in known]
    listed = [entity for entity, fame in enumerate(fames) if chance.random() < 0.25 + 0.7 * fame / (fame + 4)]
    register = pl.DataFrame(
        {
            "entity": entity,
            "name": known[entity].name,
            "aliases": known[entity].aliases + [known[entity].acronym] * acronyms[entity],
            "city": known[entity].town.name,
            "country": known[entity].town.country,
        }
        for entity in listed
    )
    cited = chance.choices(range(len(known)), [fame**0.7 for fame in fames], k=queries)
    texts = [world.affiliation(known[entity], acronyms[entity]) for entity in cited]
    # Some authors give only a department and a town.
    nameless = [Institution("", known[entity].town, 0) for entity in cited[: queries // 20]]
    texts += [world.affiliation(institution, False) for institution in nameless]
    cited += [-1] * len(nameless)
    return sets.write_register_set(pl.DataFrame({"entity": cited, "affiliation": texts}), register, folder)
