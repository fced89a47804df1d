"""Generated conditions of a Splink model hold for just the pairs that DuckDB says, or are refused."""

import itertools
import json
import os
import random
import subprocess

import duckdb
import polars as pl
import pytest
from conftest import COMMAND

# More conditions find rarer faults: ONEFOLD_CONDITIONS=20000 pytest python/tests/test_splink_conditions.py
COUNT = int(os.environ.get("ONEFOLD_CONDITIONS", 1500))
COUNTS_BYTES = duckdb.sql("SELECT levenshtein('é', 'e')").fetchall() == [(2,)]

TEXTS = ["Müller", "Mueller", "muller", " Orr ", "ORR", "a", "ab", "ba", "İßΣ", "山田", "山本", "1 a-2", "5"]
DAYS = ["2020-01-01", "2020-01-31", "2020-02-01", "1969-12-31", "2021-01-01"]
NUMBERS = ["0", "1", "2", "5", "-1", "0.1", "0.3", "0.2", "1.1", "2.5", "100"]
COLUMNS = {
    "text": ("VARCHAR", [*TEXTS, ""]),
    "word": ("VARCHAR", TEXTS),
    "digits": ("VARCHAR", ["5", "05", "1", "12", "2"]),
    "written": ("VARCHAR", [*DAYS, "2020-1-5", "31/01/2020", "no"]),
    "small": ("INTEGER", ["0", "1", "2", "5", "-1", "100"]),
    "big": ("BIGINT", ["0", "1", "5", "16777217", "-1"]),
    "huge": ("BIGINT", ["1", "9007199254740992", "9007199254740993"]),
    "single": ("FLOAT", [*NUMBERS, "16777216", "-0.0"]),
    "real": ("DOUBLE", [*NUMBERS, "-0.0", "NaN", "1e20", "1e-7"]),
    "money": ("DECIMAL(9, 2)", NUMBERS),
    "exact": ("DECIMAL(20, 6)", NUMBERS),
    "day": ("DATE", DAYS),
    "other_day": ("DATE", DAYS),
    "moment": ("TIMESTAMP", [*DAYS, "2020-01-01 10:00:00.5"]),
    "flag": ("BOOLEAN", ["true", "false"]),
    "words": ("VARCHAR[]", ["[a]", "[a, ab]", "[Müller, ORR, a]", "[]", "[ab, NULL]", "[a, a]"]),
    "counts": ("INTEGER[]", ["[1]", "[1, 2]", "[5, 1]", "[]"]),
}
FAMILIES = [
    ["text", "word", "digits", "written"],
    ["small", "big", "huge", "single", "real", "money", "exact"],
    ["day", "other_day", "moment"],
    ["words", "counts"],
    list(COLUMNS),
]
STEPS = [
    *["lower({})", "upper({})", "trim({})", "left({}, 2)", "cast({} as varchar)", "epoch({})"],
    *[f"substr({{}}, {start}, {length})" for start in [-9, -2, 0, 1, 3] for length in [0, 2]],
    *[f"{{}}[{position}]" for position in [-1, 0, 1, 2, 9]],
    *["regexp_extract({}, '^[A-Z]\\w')", "regexp_extract({}, '(\\d+)-', 1)"],
    *["regexp_replace({}, '[a-z]', '')", "regexp_replace({}, '(\\w)(\\d*)', '\\2\\1', 'gi')"],
    *[f"split_part({{}}, '{at}', {position})" for at in ["-", ""] for position in [-1, 0, 2]],
    *["replace({}, 'r', '.')", "right({}, 2)", "substr({}, -2)", "length({})", "strip_accents({})"],
    *["concat('<', {})", "({} || '.0')", "coalesce({}, '5')"],
    *["nullif({}, '')", "nullif({}, '5')", "try_strptime({}, '%Y-%m-%d')"],
]
JOINS = ["coalesce({}, {})", "concat({}, {})", "concat_ws('-', {}, {})", "({} || {})"]
MEASURES = [
    *[f"{name}({{a}}, {{b}})" for name in ["levenshtein", "damerau_levenshtein", "jaro_similarity"]],
    *["jaro_winkler_similarity({a}, {b})", "jaccard({a}, {b})", "{a}", "{a}"],
    *["abs({a} - {b})"] * 4,
    "abs({a} - {b}) / (case when {b} > {a} then {b} else {a} end)",
    "array_length(list_intersect({a}, {b}))",
    "least(array_length({a}), array_length({b}))",
    "list_unique({a}) + list_unique({b}) - list_unique(list_concat({a}, {b}))",
]
BOUNDS = ["0", "1", "2", "30", "0.1", "0.2", "0.8", "1.1", "1e-1", "cast(0.1 as float)"]
LITERALS = ["'5'", "'05'", "'0.1'", "'a'", "''", "'2020-01-01'", "'2020-1-1'", "'true'"]


def condition(draw):
    family = draw.choice(FAMILIES)
    first = draw.choice(family)
    second = draw.choice([first, draw.choice(family)])
    shape = "{}"
    while draw.random() < 0.35:
        shape = draw.choice(STEPS).format(shape)
    if draw.random() < 0.15:
        shape = draw.choice(JOINS).format(shape, f"{draw.choice(family)}_SIDE")
    a, b = (
        shape.format(f"{name}_SIDE").replace("SIDE", side) for name, side in [(first, "l"), (second, "r")]
    )
    relation = draw.choice(["<", "<=", "=", ">=", ">", "<>"])
    measured = f"{draw.choice(MEASURES).format(a=a, b=b)} {relation} {draw.choice(BOUNDS)}"
    sql = draw.choice(
        [
            *[f"{a} = {b}"] * 3,
            *[measured] * 6,
            f"{a} IS NULL",
            f"{a} IN ({draw.choice(LITERALS)}, {draw.choice(LITERALS)})",
            f"array_length(array_intersect({a}, {b})) = least(array_length({a}), array_length({b}))",
            f"{a} = {draw.choice(LITERALS)}",
            f"{a} {relation} cast('2020-01-31' as date)",
        ]
    )
    return f"NOT ({sql})" if draw.random() < 0.2 else sql


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    """Gives DuckDB's pairs for a condition, and onefold's or its refusal. None if DuckDB has no answer."""
    folder, draw = tmp_path_factory.mktemp("conditions"), random.Random(1)
    connection = duckdb.connect()
    connection.sql(f"CREATE TABLE t (id INT, {', '.join(f'{n} {t}' for n, (t, _) in COLUMNS.items())})")
    cycles = [
        itertools.cycle(draw.sample([*values, None], len(values) + 1)) for _, values in COLUMNS.values()
    ]
    rows = [[at, *map(next, cycles)] for at in range(34)]
    connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(rows[0]))})", rows)
    connection.sql(f"COPY t TO '{folder}/t.parquet'")
    sides = ", ".join(f"{side}.{name} AS {name}_{side}" for name in ["id", *COLUMNS] for side in "lr")
    connection.sql(f"CREATE TABLE pairs AS SELECT {sides} FROM t l JOIN t r ON l.id < r.id")

    def run(sql):
        try:
            theirs = set(connection.sql(f"SELECT id_l, id_r FROM pairs WHERE {sql}").fetchall())
        except duckdb.Error:
            return None
        levels = [
            {"sql_condition": sql, "m_probability": 0.9, "u_probability": 0.1},
            {"sql_condition": "ELSE", "m_probability": 0.1, "u_probability": 0.9},
        ]
        saved = {
            "unique_id_column_name": "id",
            "probability_two_random_records_match": 0.5,
            "comparisons": [{"output_column_name": "c", "comparison_levels": levels}],
        }
        (folder / "saved.json").write_text(json.dumps(saved))
        unit = "bytes" if COUNTS_BYTES else "characters"
        for line in [
            f"import-splink saved.json -o m.json --distances {unit}",
            "dedupe t.parquet --model m.json --pairs -o out",
        ]:
            done = subprocess.run([COMMAND, *line.split()], cwd=folder, capture_output=True, text=True)
            if done.returncode:
                assert done.returncode == 2 and "level 1" in done.stderr, (sql, done.stderr)
                return theirs, None
        ours = pl.read_parquet(folder / "out/pairs.parquet").filter(pl.col("match_weight") > 0)
        return theirs, {tuple(sorted(pair)) for pair in ours.select("id_l", "id_r").rows()}

    return run


@pytest.mark.parametrize(
    "sql",
    [
        "word_l[1] = word_r[1]",
        "text_l[-2] = ''",
        "words_l[2] IS NULL",
        "abs(day_l - day_r) <= 30",
        "real_l = small_r",
        "single_l = real_r",
        "single_l <= 0.1",
        "abs(money_l - money_r) <= 0.1",
        "money_l = exact_r",
        "day_l = moment_r",
        "real_l = '5'",
        "coalesce(small_l, big_l, 0) = coalesce(small_r, big_r, 0)",
        "concat(real_l, '!') = concat(real_r, '!')",
        "left(cast(moment_l as varchar), 20) = left(cast(moment_r as varchar), 20)",
    ],
)
def test_a_condition_that_depends_on_types_is_translated(compare, sql):
    theirs, ours = compare(sql)
    assert theirs and ours == theirs


def test_generated_conditions_are_translated_exactly_or_refused(compare):
    draw = random.Random(2)
    answers = {sql: answer for sql in {condition(draw) for _ in range(COUNT)} if (answer := compare(sql))}
    translated = {sql: (theirs, ours) for sql, (theirs, ours) in answers.items() if ours is not None}
    assert [sql for sql, (theirs, ours) in translated.items() if theirs != ours] == []
    assert len(translated) > 0.75 * len(answers) > COUNT / 10
