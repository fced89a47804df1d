"""Takes a name model's sections, and gives the text of its file, with a line for each tree."""

import json
from pathlib import Path
from typing import Any

Sections = dict[str, Any]

SHIPPED = Path(__file__).parents[2] / "src" / "config" / "name_models"


def latest_shipped() -> Sections:
    return dict(json.loads(max(SHIPPED.glob("*.json"), key=lambda file: int(file.stem)).read_text()))


def write(sections: Sections, path: Path) -> Path:
    def text(key: str) -> str:
        if not key.endswith("trees"):
            return json.dumps(sections[key])
        return "[\n" + ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in sections[key]) + "\n]"

    path.write_text("{\n" + ",\n".join(f'"{key}": {text(key)}' for key in sections) + "\n}\n")
    return path
