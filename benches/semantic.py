"""Measure `--semantic`.

python benches/semantic.py accuracy FOLDER     F1 without and with it, on every set in a folder
python benches/semantic.py speed SET COLUMN    texts per second beside ONNX Runtime
python benches/semantic.py recall SET COLUMN   the graph's neighbours against the exact ones
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import polars as pl
from huggingface_hub import hf_hub_download, snapshot_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

import sets

MODEL, AS_ONNX = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"
FILES = ["config.json", "sentence_bert_config.json", "tokenizer.json", "model.safetensors"]
NEIGHBOURS, FLOOR, ROUNDS = 10, 0.5, 3


def run(command: list[str], cache: Path | None = None) -> None:
    variables = {**os.environ, "ONEFOLD_CACHE": str(cache)} if cache else None
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, env=variables, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)


def print_accuracy(binary: str, folder: Path, scratch: Path) -> None:
    print("| Set | F1 | With `--semantic` |\n|" + " --- |" * 3)
    for set_folder in sorted(truth.parent for truth in folder.glob("*/truth.csv")):
        scores = []
        for flags in ([], ["--semantic"]):
            run([*sets.onefold_command(binary, set_folder, scratch), *flags])
            scores.append(sets.score(scratch / "clusters.parquet", set_folder).f1)
        print(f"| {set_folder.name} | {scores[0]:.3f} | {scores[1]:.3f} |", flush=True)


def read_texts(folder: Path, column: str, most: int) -> list[str]:
    """Returns distinct texts that cleaning would not change, so that onefold and ONNX embed equal texts."""
    given = pl.concat(sets.read_flat(path)[column] for path in sets.inputs(folder)).drop_nulls()
    plain = (" ".join(re.findall("[a-z0-9]+", text.lower())) for text in given)
    return [text for text in dict.fromkeys(plain) if len(text) > 3][:most]


def onnx_vectors(texts: list[str], batch_size: int = 32) -> tuple[NDArray[np.float32], float]:
    """Embeds texts with ONNX Runtime, in batches of like length. Also returns the seconds, with loading."""
    weights, words = (hf_hub_download(AS_ONNX, name) for name in ("onnx/model.onnx", "tokenizer.json"))
    started, options = time.perf_counter(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = os.cpu_count()
    model, tokenizer = onnxruntime.InferenceSession(weights, options), Tokenizer.from_file(words)
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    tokens = [encoded.ids for encoded in tokenizer.encode_batch(texts)]
    order, vectors = (
        np.argsort([len(text_tokens) for text_tokens in tokens]),
        np.zeros((len(texts), 384), np.float32),
    )
    for start in range(0, len(texts), batch_size):
        rows = order[start : start + batch_size]
        ids = np.array([tokens[row] + [0] * (len(tokens[rows[-1]]) - len(tokens[row])) for row in rows])
        mask = (ids > 0).astype(np.int64)
        states = model.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        vectors[rows] = np.einsum("btw,bt->bw", states, mask.astype(np.float32))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), time.perf_counter() - started


def dedupe(binary: str, records: pl.DataFrame, source: str, scratch: Path) -> list[str]:
    """Writes the input and a config with nothing but embeddings, and returns the command to run."""
    records.with_row_index("id").write_parquet(scratch / "texts.parquet")
    (scratch / "config.toml").write_text(
        f"semantic = {{ {source} }}\noutput.pairs_floor = -1e9\n"
        f"blocking = [{{ rule = 'semantic', count = {NEIGHBOURS}, min_similarity = {FLOOR} }}]\n"
        f"comparisons = [{{ columns = ['{records.columns[0]}'], preset = 'semantic' }}]"
    )
    paths = [str(scratch / name) for name in ("texts.parquet", "config.toml", "out")]
    return [binary, "dedupe", paths[0], "-c", paths[1], "-o", paths[2]]


def seconds_of(stage: str, scratch: Path) -> float:
    return float(json.loads((scratch / "out/summary.json").read_text())["seconds"][stage])


def print_speed(binary: str, texts: list[str], scratch: Path) -> None:
    folder = snapshot_download(MODEL, allow_patterns=FILES)
    command = dedupe(binary, pl.DataFrame({"text": texts}), f"model = '{folder}'", scratch)
    ours, theirs = [], []
    for number in range(ROUNDS):
        run(command, scratch / f"cache-{number}")
        ours.append(len(texts) / seconds_of("embed", scratch))
        theirs.append(len(texts) / onnx_vectors(texts)[1])
    our, their = np.median(ours), np.median(theirs)
    print(f"{len(texts)} texts: {our:.0f} a second, ONNX Runtime {their:.0f}, ratio {our / their:.2f}")


def print_recall(binary: str, texts: list[str], scratch: Path) -> None:
    vectors, _ = onnx_vectors(texts)
    run([*dedupe(binary, pl.DataFrame({"vector": vectors}), "vectors = 'vector'", scratch), "--pairs"])
    found = set(pl.read_parquet(scratch / "out/pairs.parquet").select("id_l", "id_r").iter_rows())
    exact = []
    for row in range(0, len(texts), 50):
        cosines = vectors @ vectors[row]
        nearest = np.argpartition(-cosines, NEIGHBOURS + 1)[: NEIGHBOURS + 1]
        exact += [
            tuple(sorted((row, int(other)))) for other in nearest if other != row and cosines[other] >= FLOOR
        ]
    recall = sum(pair in found for pair in exact) / len(exact)
    print(f"{len(texts)} texts: recall {recall:.4f} of {len(exact)}, in {seconds_of('block', scratch):.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["accuracy", "speed", "recall"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("column", nargs="?", default="name")
    arguments, binary = parser.parse_args(), sets.build_onefold("semantic")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.measure == "accuracy":
            print_accuracy(binary, arguments.folder, Path(scratch))
        elif arguments.measure == "speed":
            print_speed(binary, read_texts(arguments.folder, arguments.column, 10_000), Path(scratch))
        else:
            print_recall(binary, read_texts(arguments.folder, arguments.column, 100_000), Path(scratch))


if __name__ == "__main__":
    main()
