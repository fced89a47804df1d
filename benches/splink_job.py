"""Deduplicate a generated or a stacked registry with Splink.

python benches/splink_job.py RECORDS CLUSTERS.parquet [--set-up bare|lean|fuzzy]

The bare set-up reads only the name, the postcode and the identifier, and is the fastest. The lean one
reads every column, and compares postcodes and email addresses only for equality. The fuzzy one also
allows for slips in those, as Splink's tutorials do, and blocks on whole addresses too.
"""

import argparse
import logging
from pathlib import Path

import polars as pl
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink.internals.splink_dataframe import SplinkDataFrame

import sets

THRESHOLD = 0.95
SET_UPS = ("bare", "lean", "fuzzy")
BARE = ("id", "name", "postcode", "number")


def cleaned(records: pl.DataFrame) -> pl.DataFrame:
    def text(column: str, noise: str = r"[^\w ]") -> pl.Expr | None:
        if column not in records.columns:
            return None
        lower = pl.col(column).str.to_lowercase().replace(["n/a", "-"], None)
        return lower.str.replace_all(noise, "").str.strip_chars().replace("", None)

    columns = dict(
        name=text("name", r"[^\w ]|\b(limited|ltd|p\.?l\.?c|llp)\b"),
        number=text("identifier_id", "^0+"),
        street=text("address_streetAddress"),
        town=text("address_locality"),
        postcode=text("address_postalCode", " "),
        person=text("contactPoint_name"),
        email=text("contactPoint_email", " "),
        phone=text("contactPoint_telephone", r"^\+44|^0| "),
    )
    return records.select("id", **{name: values for name, values in columns.items() if values is not None})


def clustered(records: SplinkDataFrame, is_fuzzy: bool = False) -> SplinkDataFrame:
    """Trains, predicts and clusters, on whichever back end the cleaned records are in."""
    postcode = cl.LevenshteinAtThresholds("postcode", 1) if is_fuzzy else cl.ExactMatch("postcode")
    email = cl.EmailComparison("email") if is_fuzzy else cl.ExactMatch("email")
    comparisons = {
        "name": cl.NameComparison("name"),
        "person": cl.NameComparison("person"),
        "street": cl.JaroWinklerAtThresholds("street", 0.9),
        "number": cl.ExactMatch("number"),
        "postcode": postcode.configure(term_frequency_adjustments=True),
        "email": email.configure(term_frequency_adjustments=True),
        "phone": cl.ExactMatch("phone").configure(term_frequency_adjustments=True),
    }
    columns = {column.unquote().name for column in records.columns}
    blocking = [block_on(key) for key in ("number", "email", "phone") if key in columns]
    blocking += [block_on("substr(name, 1, 12)")]
    blocking += [block_on(place, "substr(name, 1, 3)") for place in ("postcode", "town") if place in columns]
    settings = SettingsCreator(
        link_type="dedupe_only",
        unique_id_column_name="id",
        retain_matching_columns=False,
        comparisons=[comparison for column, comparison in comparisons.items() if column in columns],
        blocking_rules_to_generate_predictions=[
            *blocking,
            *([block_on("postcode", "street")] if is_fuzzy else []),
        ],
    )
    linker = Linker(records, settings)
    logging.getLogger("splink").setLevel(logging.ERROR)
    linker.training.estimate_probability_two_random_records_match([block_on("name")], recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=5e6, seed=1)
    for key in ("name", "number" if "number" in columns else "postcode"):
        linker.training.estimate_parameters_using_expectation_maximisation(
            block_on(key), estimate_without_term_frequencies=True, max_pairs=5e6
        )
    pairs = linker.inference.predict(threshold_match_probability=THRESHOLD)
    return linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, THRESHOLD)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("records", type=Path)
    parser.add_argument("clusters")
    parser.add_argument("--set-up", choices=SET_UPS, default="lean")
    arguments = parser.parse_args()
    records = cleaned(sets.read_flat(arguments.records))
    if arguments.set_up == "bare":
        records = records.select(column for column in BARE if column in records.columns)
    found = clustered(DuckDBAPI().register(records.to_arrow()), is_fuzzy=arguments.set_up == "fuzzy")
    found.as_duckdbpyrelation().select("id, cluster_id").write_parquet(arguments.clusters)


if __name__ == "__main__":
    main()
