"""Have sentence-transformers write `vectors.json`, which our own vectors are tested against."""

import json
from pathlib import Path

from sentence_transformers import SentenceTransformer

MODELS = ["all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"]
TEXTS = [
    "a",
    "kestrel k15 pro 256 gigabytes black",
    "société générale des eaux 東京 москва",
    "the pump in the north cellar has been leaking since tuesday and nobody has come " * 6,
]

vectors = {}
for name in MODELS:
    encoded = SentenceTransformer(f"sentence-transformers/{name}").encode(TEXTS, normalize_embeddings=True)
    rounded = ([round(1000 * float(number)) for number in vector] for vector in encoded)
    vectors[name] = list(zip(TEXTS, rounded, strict=True))
Path(__file__).with_name("vectors.json").write_text(json.dumps(vectors, separators=(",", ":")) + "\n")
