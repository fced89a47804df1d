"""Deduplicate a generated registry with Splink.

python benches/splink_job.py RECORDS CLUSTERS.parquet [--set-up lean|fuzzy]

The lean set-up compares postcodes and email addresses only for equality, and is the faster. The fuzzy
one also allows for slips in those, as Splink's tutorials do, and blocks on whole addresses too.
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
SET_UPS = ("lean", "fuzzy")


def cleaned(records: pl.DataFrame) -> pl.DataFrame:
    def text(column: str, noise: str = r"[^\w ]") -> pl.Expr:
        lower = pl.col(column).str.to_lowercase().replace(["n/a", "-"], None)
        return lower.str.replace_all(noise, "").str.strip_chars().replace("", None)

    return records.select(
        "id",
        name=text("name", r"[^\w ]|\b(limited|ltd|p\.?l\.?c|llp)\b"),
        number=text("identifier_id", "^0+"),
        street=text("address_streetAddress"),
        town=text("address_locality"),
        postcode=text("address_postalCode", " "),
        person=text("contactPoint_name"),
        email=text("contactPoint_email", " "),
        phone=text("contactPoint_telephone", r"^\+44|^0| "),
    )


def clustered(records: SplinkDataFrame, is_fuzzy: bool = False) -> SplinkDataFrame:
    """Trains, predicts and clusters, on whichever back end the cleaned records are in."""
    postcode = cl.LevenshteinAtThresholds("postcode", 1) if is_fuzzy else cl.ExactMatch("postcode")
    email = cl.EmailComparison("email") if is_fuzzy else cl.ExactMatch("email")
    adjusted = [
        comparison.configure(term_frequency_adjustments=True)
        for comparison in (postcode, email, cl.ExactMatch("phone"))
    ]
    settings = SettingsCreator(
        link_type="dedupe_only",
        unique_id_column_name="id",
        retain_matching_columns=False,
        comparisons=[
            cl.NameComparison("name"),
            cl.NameComparison("person"),
            cl.JaroWinklerAtThresholds("street", 0.9),
            cl.ExactMatch("number"),
            *adjusted,
        ],
        blocking_rules_to_generate_predictions=[
            *(block_on(key) for key in ("number", "email", "phone", "substr(name, 1, 12)")),
            *(block_on(place, "substr(name, 1, 3)") for place in ("postcode", "town")),
            *([block_on("postcode", "street")] if is_fuzzy else []),
        ],
    )
    linker = Linker(records, settings)
    logging.getLogger("splink").setLevel(logging.ERROR)
    linker.training.estimate_probability_two_random_records_match([block_on("name")], recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=5e6, seed=1)
    for key in ("name", "number"):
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
    records = DuckDBAPI().register(cleaned(sets.read_flat(arguments.records)).to_arrow())
    found = clustered(records, is_fuzzy=arguments.set_up == "fuzzy")
    found.as_duckdbpyrelation().select("id, cluster_id").write_parquet(arguments.clusters)


if __name__ == "__main__":
    main()
