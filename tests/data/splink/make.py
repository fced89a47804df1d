"""Write generated records, a Splink model that uses its whole library, and the weights that it gives."""

import random
from datetime import date, timedelta
from pathlib import Path

import duckdb
import polars as pl
import splink.comparison_level_library as cll
import splink.comparison_library as cl
from splink import ColumnExpression, DuckDBAPI, Linker, SettingsCreator, block_on

HERE = Path(__file__).parent
pick = random.Random(1).choice


def record(number):
    names = ["anna", "ana", "Anna", "anne", "müller", "muller", "mueller", "orr", "", None]
    born = date(1970, 1, 1) + timedelta(days=pick([0, 0, 1, 20, 300, 3000, 9000]))
    return {
        "ref": number,
        "given": pick(names),
        "family": pick(names),
        "born": pick([born, born, None]),
        "seen": pick([born.isoformat(), born.isoformat(), "1970-13-01", "1970-1-2", None]),
        "postcode": pick(["LS11 5DD", "LS11 5AB", "LS11 7DD", "LS2 9AB", "HU9 1AA", "none", None]),
        "email": pick(["info@a.example", "info@b.example", "infos@c.example", "zed@a.example", None]),
        "code": pick(["abcd", "abce", "badc", "wxyz", None]),
        "tags": pick(
            [["red", "blue"], ["red"], ["rod", "green"], ["blue", "red", "red"], ["red", None], [], None]
        ),
        "amount": pick([100.0, 101.5, 108.0, 3.0, 0.0, None]),
        "lat": pick([53.8, 53.81, 51.5, None]),
        "lng": pick([-1.55, -1.56, -0.1]),
        "vector": pick([[1.0, 0.0], [0.9, 0.1], [0.0, 1.0], None]),
    }


def custom(column, *levels, name="custom"):
    return cl.CustomComparison([cll.NullLevel(column), *levels, cll.ElseLevel()], f"{column}_{name}")


def register(records):
    connection = duckdb.connect()
    connection.execute("SET lambda_syntax = 'ENABLE_SINGLE_ARROW'")
    return DuckDBAPI(connection).register(records.to_arrow())


def main():
    records = pl.DataFrame([record(number) for number in range(60)], infer_schema_length=None)
    records = records.with_columns(pl.col("vector").cast(pl.Array(pl.Float32, 2)))
    fuzzy = cll.JaroLevel("family", 0.8).configure(
        tf_adjustment_column="family", tf_adjustment_weight=0.5, tf_minimum_u_value=0.1
    )
    comparisons = [
        cl.ForenameSurnameComparison("given", "family"),
        cl.NameComparison("given", dmeta_col_name="tags"),
        custom("family", cll.ExactMatchLevel("family"), fuzzy, cll.ColumnsReversedLevel("given", "family")),
        cl.DateOfBirthComparison("born", input_is_string=False),
        cl.DateOfBirthComparison("seen", input_is_string=True),
        cl.PostcodeComparison("postcode", invalid_postcodes_as_null=True),
        cl.EmailComparison("email"),
        cl.DamerauLevenshteinAtThresholds("code", [1, 3]),
        custom(
            "code",
            cll.LiteralMatchLevel("code", "wxyz", "string", "left"),
            cll.DistanceFunctionLevel("code", "hamming", 1, False),
            cll.JaccardLevel("code", 0.9),
            cll.Not(cll.ExactMatchLevel(ColumnExpression("given").lower().substr(1, 2).nullif(""))),
        ),
        cl.PairwiseStringDistanceFunctionAtThresholds("tags", "levenshtein", 1),
        custom("tags", cll.ArrayIntersectLevel("tags", 2), cll.ArraySubsetLevel("tags")),
        custom("tags", cll.ArraySubsetLevel("tags", empty_is_subset=True), name="subset"),
        custom(
            "amount",
            cll.LiteralMatchLevel("amount", "3", "int"),
            cll.AbsoluteDifferenceLevel("amount", 1),
            cll.PercentageDifferenceLevel("amount", 0.07),
        ),
        custom("born", cll.LiteralMatchLevel("born", "1970-01-02", "date", "right")),
        cl.DistanceInKMAtThresholds("lat", "lng", [1, 50]),
        cl.CosineSimilarityAtThresholds("vector", [0.999, 0.9]),
    ]
    rules = [block_on("substr(given, 1, 2)"), block_on("born", "lng"), "l.code = r.code or l.email = r.email"]
    settings = SettingsCreator("dedupe_only", comparisons, rules, unique_id_column_name="ref")
    linker = Linker(register(records), settings)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e4, seed=1)
    linker.misc.save_model_to_json(str(HERE / "model.json"), overwrite=True)
    # Loaded again, so that the weights are those of the saved file.
    linker = Linker(register(records), str(HERE / "model.json"))
    pairs = linker.inference.predict().as_duckdbpyrelation().select("ref_l, ref_r, match_weight").pl()
    pairs.sort("ref_l", "ref_r").write_csv(HERE / "weights.csv", float_precision=8)
    records.write_parquet(HERE / "records.parquet")


if __name__ == "__main__":
    main()
