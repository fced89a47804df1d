"""Open the report and the review page in headless Chromium: python tests/browser.py ONEFOLD"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

MARKUP = "<img src=x onerror=alert(1)>"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def run_with_markup(binary, folder):
    records = (Path(__file__).parent / "data/registry/records.jsonl").read_text()
    noted = [json.dumps({**json.loads(line), "note": MARKUP}) for line in records.splitlines()]
    (folder / "records.jsonl").write_text("\n".join(noted).replace('"GB-COH"', f'"{MARKUP}"'))
    subprocess.run([binary, "dedupe", "records.jsonl", "-o", "out"], cwd=folder, check=True)


def check_layout(browser, url):
    backgrounds = set()
    for width in (380, 1200):
        for scheme in ("light", "dark"):
            page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
            page.goto(url)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, (url, width)
            assert MARKUP in page.inner_text("main") and page.locator("img").count() == 0, url
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2, backgrounds


def check_keys(browser, url, decisions):
    page = browser.new_page()
    page.goto(url)
    both = ["same", "different"]
    for key, labels, skipped in [
        ("s", both[:1], 0),
        ("d", both, 0),
        ("k", both, 1),
        ("u", both, 0),
        ("u", both[:1], 0),
    ]:
        with page.expect_navigation():
            page.keyboard.press(key)
        assert [line.split(",")[4] for line in decisions.read_text().splitlines()[1:]] == labels, key
        assert f"{skipped} skipped" in page.inner_text("#progress"), key


def main(binary):
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        output = Path(scratch) / "out"
        run_with_markup(binary, Path(scratch))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        check_layout(browser, (output / "report.html").as_uri())
        with subprocess.Popen([binary, "review", output], stderr=subprocess.PIPE, text=True) as server:
            try:
                url = server.stderr.readline().split()[2]
                check_layout(browser, url)
                check_keys(browser, url, output / "decisions.csv")
            finally:
                server.kill()
    print("Both pages pass.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
