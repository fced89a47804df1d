"""Reads and writes the JSON file of a name model, whose format `src/config/name_model.rs` defines."""

import json
from pathlib import Path
from typing import Any

# The top-level keys of the file, such as `trees` and `alike_cutoffs`, with their values.
Sections = dict[str, Any]

SHIPPED = Path(__file__).parents[2] / "src" / "config" / "name_models"


def latest_shipped() -> Sections:
    return dict(json.loads(max(SHIPPED.glob("*.json"), key=lambda file: int(file.stem)).read_text()))


def write(sections: Sections, path: Path) -> Path:
    """Writes a model with one line for each tree, which keeps it compact but readable. Returns `path`."""

    def text(key: str) -> str:
        if not key.endswith("trees"):
            return json.dumps(sections[key])
        return "[\n" + ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in sections[key]) + "\n]"

    path.write_text("{\n" + ",\n".join(f'"{key}": {text(key)}' for key in sections) + "\n}\n")
    return path
