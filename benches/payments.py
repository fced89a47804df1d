"""Writes payment lines, and a master list of the suppliers paid: `python benches/payments.py FOLDER`.

The names are those of the generated registry. A quarter of the payees are not in the master, and
many of those are sisters of one that is.
"""

import argparse
import random
import string
import tempfile
from pathlib import Path

import polars as pl

import registry
import sets

PREFIXES = ["EFT", "EFT PAYMENT", "BACS", "DIRECT DEBIT", "POS", "TFR TO", "FPS", "CARD PURCHASE", "SEPA CT"]
LABELS = ["INV", "INV", "INVOICE", "REF", "PO", ""]


class Bank(random.Random):
    """Writes names as one bank's statements would, with prefixes, references and a limit on length."""

    def __init__(self, seed: int, prefixes: list[str], labels: list[str], width: int) -> None:
        super().__init__(seed)
        self.prefixes, self.labels, self.width = prefixes, labels, width

    def reference(self) -> str:
        number = str(self.randint(10**3, 10 ** self.randint(4, 9)))
        code = "".join(self.choices(string.ascii_uppercase, k=2)) + number
        date = f"{self.randint(1, 28):02}/{self.randint(1, 12):02}"
        label = self.choice(self.labels)
        return self.choice([f"{label} {number}", f"{label}{number}", f"{label}-{number}", code, date])

    def line(self, name: str) -> str:
        prefix = self.choice(self.prefixes) * (self.random() < 0.6)
        # Some banks cut the name to its own field, and some cut the whole line.
        name = name[: self.width] if self.random() < 0.3 else name
        line = " ".join(f"{prefix} {name} {self.reference() * (self.random() < 0.7)}".split())
        return line[: self.width + 12].upper() if self.random() < 0.3 else line.upper()


def generate(folder: Path, suppliers: int = 5000, lines: int = 10_000, seed: int = 1) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        registry.generate(3 * suppliers, Path(scratch), seed=seed)
        records = sets.read_flat(sets.inputs(Path(scratch))[0]).with_columns(sets.AS_TEXT)
        known = records.join(sets.read_truth(Path(scratch)), on="id", maintain_order="left")
    firms = known.select("entity", "name").drop_nulls().unique("entity", keep="first", maintain_order=True)
    # Firms that share a name are dropped, because a payment line could not tell them apart.
    firms = firms.filter(pl.col("name").str.to_lowercase().is_unique())
    bank = Bank(seed, PREFIXES, LABELS, width=24)
    paid = firms[bank.choices(range(len(firms)), k=lines)]
    queries = paid.select("entity", description=pl.Series([bank.line(name) for name in paid["name"]]))
    return sets.write_register_set(queries, firms.head(len(firms) * 3 // 4), folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suppliers", type=int, default=5000, help="about how many are paid")
    parser.add_argument("--lines", type=int, default=10_000)
    arguments = parser.parse_args()
    generate(arguments.folder, arguments.suppliers, arguments.lines)


if __name__ == "__main__":
    main()
