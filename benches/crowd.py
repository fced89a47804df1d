"""Mixes a real set into a crowd of other records that are made from its own words, so that its blocks fill.

Each word of a made value is drawn from those that the column has in the same position, and its digits
are random. The crowd has no truth: only the set's own records are scored.
"""

import shutil
from pathlib import Path

import numpy as np
import polars as pl

import sets

AT_ONCE = 500_000
UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
# This matches a word with the space after it, or two characters of a script without spaces.
WORD = rf"[{UNSPACED}]{{1,2}}|[^\s@{UNSPACED}]+[\s@]*"


def recombined(values: pl.Series, seed: int) -> pl.Series:
    """Shuffles words between values: last words among last words, first among first, and so on."""
    words = values.str.extract_all(WORD).to_frame("word").with_row_index("row")
    words = words.with_columns(position=pl.int_ranges(pl.col("word").list.len())).explode("word", "position")
    position = pl.when(pl.col("row") == pl.col("row").shift(-1)).then("position").otherwise(-1)
    shuffled = words.drop_nulls().with_columns(position=position)
    shuffled = shuffled.with_columns(pl.col("word").shuffle(seed).over("position"))
    joined = shuffled.group_by("row").agg(pl.col("word").str.join(""))
    return pl.repeat(None, len(values), dtype=pl.String, eager=True).scatter(joined["row"], joined["word"])


def with_random_digits(values: pl.Series, random: np.random.Generator) -> pl.Series:
    text = np.frombuffer(values.fill_null("").str.join("\0").item().encode(), np.uint8).copy()
    digits = (text >= ord("0")) & (text <= ord("9"))
    text[digits] = random.integers(ord("0"), ord("9") + 1, digits.sum(), np.uint8)
    return pl.Series(text.tobytes().decode().split("\0")).replace("", None)


def made_from(real: pl.DataFrame, count: int, seed: int) -> pl.DataFrame:
    random = np.random.default_rng(seed)

    def column(values: pl.Series) -> pl.Series:
        drawn = values.gather(random.integers(len(values), size=count))
        is_category = 20 * values.n_unique() < values.count()
        if is_category:
            return drawn
        return with_random_digits(recombined(drawn, int(random.integers(1 << 31))), random).alias(values.name)

    return pl.DataFrame([column(values) for values in real.drop("id")])


def mix(folder: Path, count: int, into: Path) -> Path:
    """Writes a set of the real records and `count` others, in random order."""
    real = sets.read_flat(sets.inputs(folder)[0]).cast(pl.String)
    crowd = (
        made_from(real, min(AT_ONCE, count - start), seed=start).select(
            pl.format("made-{}", pl.int_range(pl.len()) + start).alias("id"), pl.all()
        )
        for start in range(0, count, AT_ONCE)
    )
    into.mkdir(parents=True, exist_ok=True)
    records = pl.concat([real, *(batch.select(real.columns) for batch in crowd)])
    records.sample(fraction=1, shuffle=True, seed=1).write_parquet(
        into / "records.parquet", row_group_size=131_072
    )
    shutil.copyfile(folder / "truth.csv", into / "truth.csv")
    return into
