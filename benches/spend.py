"""Find each set's 50 largest suppliers as the guide does, and print how many are right.

    python benches/spend.py SET... [--group NAME] [--name-models FOLDER]

The sets have real names but no amounts. So each true entity is given a total from a heavy-tailed
distribution, which is shared unevenly among its records. The job is run, the first 25 pairs of its queue
are answered from the truth, and it is run again. That is done with `--weight`, and with the plain queue.
A supplier is right if one entity of the top 50 has its money and no other, to within 2%.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

import polars as pl

import oracle
import sets

TOP = 50
ANSWERS = 25
TOLERANCE = 0.02


def with_amounts(folder: Path, seed: int = 1) -> pl.DataFrame:
    """Returns the records that the truth lists, each with its `entity` and an `Amount`."""
    records = sets.read_flat(sets.inputs(folder)[0]).with_columns(sets.AS_TEXT)
    records = records.join(sets.read_truth(folder), on="id", maintain_order="left")
    draw = random.Random(seed).lognormvariate
    sizes = {entity: draw(9, 2) for entity in records["entity"].unique(maintain_order=True)}
    amounts = [round(sizes[entity] * draw(0, 1.5), 2) for entity in records["entity"]]
    return records.with_columns(Amount=pl.Series(amounts))


def count_right(payments: pl.DataFrame, output: Path) -> int:
    clusters = pl.read_parquet(output / "clusters.parquet").select(sets.AS_TEXT, "cluster_id")
    found = payments.join(clusters, on="id")
    total = pl.col("Amount").sum()
    true, made = (found.group_by(key).agg(total).top_k(TOP, by="Amount") for key in ("entity", "cluster_id"))
    shared = found.group_by("entity", "cluster_id").agg(shared=total)
    both = shared.join(true, on="entity").join(made, on="cluster_id")
    return len(both.filter(pl.col("shared") >= (1 - TOLERANCE) * pl.max_horizontal("Amount", "Amount_right")))


def before_and_after(arguments: argparse.Namespace, folder: Path, flags: list[str]) -> list[int]:
    payments = with_amounts(folder)
    with tempfile.TemporaryDirectory() as scratch:
        inputs, output, queue = (Path(scratch) / name for name in (folder.name, "out", "queue.csv"))
        inputs.mkdir()
        payments.drop("entity").write_parquet(inputs / "records.parquet")
        command = [*oracle.command(arguments, inputs, output), *flags]
        oracle.run(*command)
        before = count_right(payments, output)
        oracle.run(arguments.binary, "review", output, "--export", queue, "--count", ANSWERS)
        oracle.answer(queue, folder, ANSWERS)
        oracle.run(arguments.binary, "review", output, "--import", queue)
        oracle.run(*command)
        return [before, count_right(payments, output)]


def main() -> None:
    arguments = oracle.parse_arguments(__doc__)
    print("| Set | First run | After the plain queue | After the queue by worth |\n| --- | --- | --- | --- |")
    rows = []
    for folder in arguments.sets:
        _, by_worth = before_and_after(arguments, folder, ["--weight", "Amount"])
        rows.append([*before_and_after(arguments, folder, []), by_worth])
        print(f"| `{folder.name}` |", *(f"{count} |" for count in rows[-1]), flush=True)
    print("| Mean |", *(f"{statistics.mean(column):.1f} |" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
