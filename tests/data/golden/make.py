"""Makes the golden files: `make.py COMMAND` runs that onefold binary, and `make.py spark` the package.

Run it only for a change that is meant to alter results, and read the difference. Inputs are invented, and
are written only where they are missing.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

HERE = Path(__file__).parent
RECORDS = 240
SYLLABLES = (
    "al bar cor dun el fen gar hol ist jor kel lum mar nor ost pel quin ros sel tor ul ven wic".split()
)
pick = random.Random(1).choice


def word():
    return (pick(SYLLABLES) + pick(SYLLABLES) + pick(["", "", pick(SYLLABLES)])).title()


def digits(count):
    return "".join(pick("0123456789") for _ in range(count))


def slipped(text):
    at = pick(range(1, len(text) - 1))
    return pick([text] * 5 + [text.upper(), text[:at] + text[at + 1 :], text[:at] + "e" + text[at:]])


def perhaps(value):
    return pick([value] * 6 + [None, None, "N/A"])


def organisation():
    brand, town, house = word(), pick(["Leeds", "Köln", "Nantes", "Kraków", "Hull"]), digits(2)
    forms = pick(
        [["Ltd", "Limited", ""], ["GmbH", "GmbH & Co. KG"], ["SARL", "S.A.R.L."], ["Sp. z o.o.", ""]]
    )
    streets = pick([[f"{house} {brand} Road", f"{house} {brand} Rd"], [f"{brand}straße {house}"]])
    postcode, phone, domain = digits(5), digits(7), pick([brand.lower() + ".example"] * 4 + ["gmail.com"])
    for trade in pick(
        [["Services"], ["Bau"], ["et Fils"], ["Engineering", "Holdings"], ["Foods", "Foods II"]]
    ):
        number = digits(8)
        for _ in range(pick([1, 1, 2, 3, 5])):
            alias = pick([""] * 9 + [f" t/a {word()}"])
            yield {
                "name": f"{slipped(f'{brand} {trade}')} {pick(forms)}{alias}".strip(),
                "company_number": pick([number, None]),
                "street": perhaps(pick(streets)),
                "postcode": perhaps(postcode),
                "city": perhaps(town),
                "email": perhaps(f"{pick(['info', 'kontakt', word().lower()])}@{domain}"),
                "phone": perhaps(pick(["0113 ", "+44 113 "]) + phone),
            }


def person():
    given = pick("Anna David Elena Hans Julia Luis Maria Olga Peter Sophie Thomas".split())
    family, postcode, day, year = word(), digits(5), pick(range(1, 29)), pick(range(1940, 2005))
    for _ in range(pick([1, 1, 2, 3])):
        yield {
            "first_name": pick([given] * 4 + [f"Dr {given}", given[0], slipped(given)]),
            "surname": slipped(family),
            "date_of_birth": perhaps(pick([f"{year}-03-{day:02}", f"{day} March {year}"])),
            "postcode": perhaps(postcode),
            "email": perhaps(f"{given}.{family}@gmail.com"),
        }


def product():
    brand, kind, code = pick(["Norvex", "Kelmar", "Ostrel"]), pick(["Phone", "Drive", "Tablet"]), digits(3)
    line = word()
    for size in pick([[64], [128, 256]]):
        colour, price = pick([["black", "blk"], ["silver", "slv"]]), pick(range(50, 900))
        for _ in range(pick([1, 2, 2, 3])):
            model = pick([f"KX-{code}{size}", f"KX{code}{size}", ""])
            unit = pick(["GB", " gigabytes"])
            yield {
                "title": f"{brand} {slipped(line)} {kind} {model} {size}{unit} {pick(colour)}",
                "brand": perhaps(brand),
                "price": price + pick([0.99, 0.5, 4.99]),
            }


def write_inputs(folder, family):
    rows = []
    while len(rows) < RECORDS:
        rows += family()
    table = pl.DataFrame(rows[:RECORDS]).sample(fraction=1, shuffle=True, seed=1).with_row_index("id", 1)
    folder.mkdir()
    table[: RECORDS * 2 // 3].write_csv(folder / "first.csv")
    table[RECORDS * 2 // 3 :].write_csv(folder / "second.csv")


def write_clusters(clusters, file):
    clusters.select("id", "cluster_id", "match_probability").sort("id").write_csv(file, float_precision=5)


def record_command(folder, command):
    first, second = folder / "first.csv", folder / "second.csv"
    jobs = {
        "dedupe": [["dedupe", first, second]],
        "link": [["link", first, second]],
        "sync": [["sync", batch, "--store", "store.db"] for batch in (first, second)],
    }
    for job, runs in jobs.items():
        with tempfile.TemporaryDirectory() as scratch:
            for run in runs:
                subprocess.run([command, *run, "--pairs", "-o", "."], cwd=scratch, check=True)
            write_clusters(pl.read_parquet(f"{scratch}/clusters.parquet"), folder / f"{job}-clusters.csv")
            pairs = pl.read_parquet(f"{scratch}/pairs.parquet").select("id_l", "id_r", "match_weight")
            pairs = pairs.filter(pl.col("match_weight") > -4).sort("id_l", "id_r")
            pairs.write_csv(folder / f"{job}-weights.csv", float_precision=4)


def on_spark(spark, folder):
    """The clusters and the trained weights of a set."""
    import onefold.spark

    records = pl.concat(
        pl.read_csv(folder / name, infer_schema=False) for name in ("first.csv", "second.csv")
    )
    records = records.cast({"id": pl.Int64}).to_arrow(compat_level=pl.CompatLevel.oldest())
    result = onefold.spark.dedupe(spark.createDataFrame(records), one_task_bytes=0)
    weights = [
        {"level": f"{comparison['name']}.{level['name']}", "match_weight": level["m"] / level["u"]}
        for comparison in result.model.to_dict()["comparisons"]
        for level in comparison["levels"]
    ]
    clusters = pl.from_arrow(result.clusters.select("id", "cluster_id", "match_probability").toArrow())
    return clusters.sort("id"), pl.DataFrame(weights).with_columns(pl.col("match_weight").log(2))


def record_spark(folder):
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.master("local[2]").config("spark.sql.shuffle.partitions", 3).getOrCreate()
    clusters, weights = on_spark(spark, folder)
    write_clusters(clusters, folder / "spark-clusters.csv")
    weights.write_csv(folder / "spark-weights.csv", float_precision=4)


if __name__ == "__main__":
    for name, family in {"organisations": organisation, "people": person, "products": product}.items():
        folder = HERE.resolve() / name
        if not folder.exists():
            write_inputs(folder, family)
        if sys.argv[1] == "spark":
            record_spark(folder)
        else:
            record_command(folder, Path(sys.argv[1]).resolve())
