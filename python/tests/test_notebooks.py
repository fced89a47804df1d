from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("1-deduplicate", "text/html"),
        ("2-tune", "image/png"),
        ("3-nightly-sync", "text/html"),
        ("4-match", "text/html"),
        ("5-audit", "text/html"),
    ],
)
def test_it_runs_and_shows_something(name, shown, tmp_path):
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any(shown in output.get("data", {}) for output in outputs)
    assert "F1" in outputs[-1]["text"]
