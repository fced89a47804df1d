"""Print how often an entity's merged row has its right name, under `most_frequent` and `best_name`.

    python benches/golden_names.py [SET...] [--binary PATH]

A set has queries in `left.*` and a register in `right.*`, with their names in the second column. An
entity's records are its true queries and its entry, and the entry's name is the right one. The generated
registry is measured too. Only entities with a choice of names count, and the truth gives the clusters.
"""

import argparse
import runpy
import subprocess
import tempfile
from pathlib import Path

import polars as pl

import registry
import sets

RULES = ["most_frequent", "best_name"]
CONFIG = """
exact = {{ keys = [{{ content = ["entity"] }}], alone = true }}
merge.columns.name = "{rule}"
"""


def of_register(folder: Path) -> pl.DataFrame:
    """Returns each record's `entity` and `name`, and whether that name `is_right`."""
    sides = []
    for path in sets.inputs(folder):
        side = sets.read_flat(path)
        name, is_entry = pl.col(side.columns[1]).alias("name"), pl.lit(path.stem == "right")
        sides.append(side.select(sets.AS_TEXT, name, is_right=is_entry))
    records = pl.concat(sides).join(sets.read_truth(folder), on="id")
    return records.with_columns(pl.col("is_right").any().over("entity", "name")).drop("id")


def generated(firms: int = 5000) -> pl.DataFrame:
    """Does the same for invented firms, whose right name has all its words and a legal form."""
    maker = runpy.run_path(str(registry.EXAMPLE))["Registry"](firms, seed=1)
    rows = []
    for firm in (firm for _ in range(firms) for firm in maker.group()):
        right = {" ".join([*firm.words, form]) for form in firm.forms if form}
        names = [maker.record(firm)["name"] for _ in range(min(200, int(maker.random.paretovariate(1.4))))]
        rows += [{"name": name, "is_right": name in right, "entity": firm.number} for name in names]
    return pl.DataFrame(rows)


def with_a_choice(records: pl.DataFrame) -> pl.DataFrame:
    is_right = pl.col("is_right")
    return records.filter(is_right.any().over("entity") & ~is_right.all().over("entity"))


def chosen(binary: str, records: pl.DataFrame, rule: str) -> pl.DataFrame:
    """Returns the record whose name each entity got."""
    with tempfile.TemporaryDirectory() as scratch:
        records.drop("is_right").write_parquet(f"{scratch}/names.parquet")
        Path(scratch, "config.toml").write_text(CONFIG.format(rule=rule))
        command = [binary, "dedupe", "names.parquet", "-c", "config.toml", "-o", "out"]
        subprocess.run(command, cwd=scratch, check=True, capture_output=True)
        merged = pl.read_parquet(f"{scratch}/out/deduplicated.parquet")
    return merged.join(records.unique(), on=["entity", "name"])


def share_right(picks: pl.DataFrame, records: pl.DataFrame, spelling: pl.Expr) -> float:
    right = records.filter("is_right").select("entity", spelling)
    return len(picks.select("entity", spelling).join(right, on=["entity", "name"], how="semi")) / len(picks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="*")
    parser.add_argument("--binary", type=Path, help="by default, this checkout is built")
    arguments = parser.parse_args()
    binary = str(arguments.binary.resolve()) if arguments.binary else sets.build_onefold()
    plain = pl.col("name").str.to_lowercase().str.replace_all(r"\W", "")
    named = {folder.name: of_register(folder) for folder in arguments.sets} | {"generated": generated()}
    for name, every in named.items():
        records = with_a_choice(every)
        for rule in RULES:
            picks = chosen(binary, records, rule)
            exact, loose = (share_right(picks, records, spelling) for spelling in (pl.col("name"), plain))
            print(f"{name}, {rule}: {exact:.3f} of {len(picks):,}; in any case and punctuation, {loose:.3f}")


if __name__ == "__main__":
    main()
