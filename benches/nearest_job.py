"""The peer of `onefold match`: each query's nearest name by the TF-IDF cosine of character 3-grams.

python benches/nearest_job.py QUERIES REGISTER FOLDER
"""

import os
import sys
from pathlib import Path

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

LEAST_COSINE = 0.7

if __name__ == "__main__":
    queries, register = (pl.read_parquet(path) for path in sys.argv[1:3])
    names = pl.concat([queries["name"], register["name"]]).str.replace_all(r"\W+", " ")
    grams = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 3), strip_accents="unicode", sublinear_tf=True
    )
    vectors = grams.fit_transform(names)
    asked, listed = vectors[: len(queries)], vectors[len(queries) :].T.tocsr()
    nearest = sp_matmul_topn(asked, listed, 1, threshold=LEAST_COSINE, n_threads=os.cpu_count()).tocoo()
    found = pl.DataFrame({"id": queries["id"][nearest.row], "match_id": register["id"][nearest.col]})
    queries.select("id").join(found, on="id", how="left").write_parquet(Path(sys.argv[3]) / "matches.parquet")
