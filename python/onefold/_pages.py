"""Reports and explanations, which display as HTML pages inside a notebook."""

import html
import json
from typing import Any

from onefold import _native

_FIT = "this.style.height = this.contentDocument.documentElement.offsetHeight + 'px'"


def _inline(page: str, height: int, fits: bool) -> str:
    """Wraps a page in an iframe, which keeps its styles from the notebook's and lets it run no script."""
    # Without a base, the page's links to its own parts would load the notebook into the frame.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    fit = f' onload="{_FIT}"' if fits else ""
    style = f"width: 100%; height: {height}px; border: 0"
    return f'<iframe sandbox="allow-same-origin" style="{style}"{fit} srcdoc="{html.escape(page)}"></iframe>'


class Report:
    """The report of a run, with its figures and charts."""

    def __init__(self, page: str) -> None:
        self.html = page
        """The text of `report.html`."""

    def __repr__(self) -> str:
        return "<onefold.Report>"

    def _repr_html_(self) -> str:
        return _inline(self.html, 720, fits=False)


class Explanation:
    """Why two records are, or are not, in one cluster. It prints as `onefold explain` does."""

    def __init__(self, native: _native.Explanation) -> None:
        self.match_weight = native.match_weight()
        """The log2 odds that the two records match."""
        self.same_cluster = native.same_cluster()
        self.html = native.html()
        """The explanation as a complete HTML page."""
        self._text = native.text()
        self._json = native.json()

    def to_dict(self) -> dict[str, Any]:
        """Returns the explanation as `onefold explain --json` prints it."""
        return dict(json.loads(self._json))

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return _inline(self.html, 720, fits=True)
