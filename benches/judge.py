"""Run each set with judges that err at given rates, and print its per-record F1 before and after.

    python benches/judge.py SET... [--errors 0.06 0.5] [--questions 200] [--name-models FOLDER]

The judge is a local service that answers from the truth. Of records that the truth lacks it answers
only the plainest pairs, since it could not pass its checks otherwise. An error rate of 0.5 is a coin,
and a star marks a judge that was not believed. `--judge URL --judge-model NAME` asks a real service
in its place, and also prints how often that was right.
"""

import argparse
import json
import random
import statistics
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl

import oracle
import sets
from accuracy import print_header, print_row

Record = dict[str, str | None]


def plain_answer(left: Record, right: Record) -> bool | None:
    """Answers without a truth, if the first values have all their words in common or the records no value."""
    a, b = (set((next(iter(record.values())) or "").lower().split()) for record in (left, right))
    if a and a == b:
        return True
    shares_value = any(value and value == right[name] for name, value in left.items())
    return None if a & b or shares_value else False


@contextmanager
def mock_judge(members: pl.DataFrame, error_rate: float) -> Iterator[str]:
    """Serves a judge and gives its URL. It is sent no ids, so it finds records by their text values."""

    @cache
    def entities_by(columns: tuple[str, ...]) -> dict[tuple[str | None, ...], str]:
        return {row[:-1]: row[-1] for row in members.select(*columns, "true entity").iter_rows()}

    def entity_of(record: Record) -> str | None:
        columns = tuple(name for name in record if members.schema.get(name) == pl.String)
        return entities_by(columns).get(tuple(record[name] for name in columns))

    def label_for(question: str) -> str:
        records = [json.loads(question)[side] for side in ("left", "right")]
        left, right = map(entity_of, records)
        is_same = left == right if left and right else plain_answer(*records)
        if is_same is None:
            return "unsure"
        is_wrong = random.Random(question).random() < error_rate
        return "same" if is_same != is_wrong else "different"

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            content = json.dumps({"label": label_for(request["messages"][-1]["content"]), "reason": "truth"})
            body = json.dumps({"choices": [{"message": {"content": content}}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def print_agreement(answers: Path, folder: Path) -> None:
    entities = dict(sets.read_truth(folder).select("id", "entity").iter_rows())
    left, right = (pl.col(side).replace_strict(entities, default=None) for side in ("id_l", "id_r"))
    asked = pl.read_csv(answers, infer_schema=False).filter(pl.col("expected").is_null())
    is_right = (pl.col("label") == "same") == (left == right)
    agreement = asked.filter(pl.col("label") != "unsure").select(is_right).to_series().drop_nulls()
    print(f"{folder.name}: right on {agreement.sum()} of {len(agreement)} doubtful pairs that it answered")


def scores(arguments: argparse.Namespace, folder: Path) -> list[tuple[float, bool]]:
    """Returns the F1 without a judge and then with each, and whether that judge was disbelieved."""

    def run(output: Path, *flags: object) -> tuple[float, bool]:
        oracle.run(*oracle.command(arguments, folder, output), *flags)
        judge = json.loads((output / "summary.json").read_text()).get("judge", {})
        return sets.record_score(output / "clusters.parquet", folder).f1, judge.get("believed") is False

    def judged(output: Path, url: str) -> tuple[float, bool]:
        model, questions = arguments.judge_model, arguments.questions
        return run(output, "--judge", url, "--judge-model", model, "--questions", questions)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        found = [run(scratch / "plain", "--members")]
        if arguments.judge:
            found.append(judged(scratch / "real", arguments.judge))
            print_agreement(scratch / "real" / "judge.csv", folder)
            return found
        truth = sets.read_truth(folder).select("id", pl.col("entity").alias("true entity"))
        members = pl.read_parquet(scratch / "plain" / "members.parquet").with_columns(sets.AS_TEXT)
        members = members.join(truth, on="id", maintain_order="left")
        for number, error_rate in enumerate(arguments.errors):
            with mock_judge(members, error_rate) as url:
                found.append(judged(scratch / str(number), url))
        return found


def main() -> None:
    options = argparse.ArgumentParser(add_help=False)
    options.add_argument("--errors", type=float, nargs="+", default=[0.06, 0.5], metavar="RATE")
    options.add_argument("--questions", type=int, default=200)
    options.add_argument("--judge", metavar="URL")
    options.add_argument("--judge-model", default="mock", metavar="NAME")
    arguments = oracle.parse_arguments(__doc__, options)
    with ThreadPoolExecutor(2) as pool:
        rows = list(pool.map(lambda folder: scores(arguments, folder), arguments.sets))
    judges = (
        [arguments.judge_model] if arguments.judge else [f"{rate:.0%} wrong" for rate in arguments.errors]
    )
    print_header(["Set", "No judge", *judges])
    for folder, row in zip(arguments.sets, rows, strict=True):
        print_row([folder.name, *(f"{f1:.3f}{'*' * is_disbelieved}" for f1, is_disbelieved in row)])
    means = (statistics.mean(f1 for f1, _ in column) for column in zip(*rows, strict=True))
    print_row(["Mean", *(f"{mean:.3f}" for mean in means)])


if __name__ == "__main__":
    main()
