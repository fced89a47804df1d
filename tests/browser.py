"""Open the report, the review page and previews in headless Chromium: python tests/browser.py ONEFOLD"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)>"
LONG = "k" * 150
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
VALUES = "inputs => inputs.map(input => input.value)"
OVERFLOWING = (
    "all => [...document.querySelectorAll(all)].filter(e => e.scrollWidth > e.clientWidth + 1).length"
)


def run_with_markup(binary, folder):
    records = (Path(__file__).parent / "data/registry/records.jsonl").read_text()
    noted = [json.dumps({**json.loads(line), "note": MARKUP, LONG: LONG}) for line in records.splitlines()]
    noted = [line.replace('"id": ', f'"id": "{LONG}{at}", "number": ', 1) for at, line in enumerate(noted)]
    (folder / "records.jsonl").write_text("\n".join(noted).replace('"GB-COH"', f'"{MARKUP}"'))
    subprocess.run([binary, "dedupe", "records.jsonl", "-o", "out"], cwd=folder, check=True)


def check_layout(browser, url, shows_markup=True):
    backgrounds = set()
    for width in (375, 1200):
        for scheme in ("light", "dark"):
            page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
            page.goto(url)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, (url, width)
            assert MARKUP in page.inner_text("main") or not shows_markup, url
            assert page.locator("img").count() == 0, url
            page.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")
            assert page.evaluate(OVERFLOWING, ".pair .scroll, body:not(.review) .scroll") == 0, (url, width)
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


def check_print(browser, url):
    page = browser.new_page(viewport={"width": 700, "height": 800})
    page.emulate_media(media="print")
    page.goto(url)
    assert page.evaluate(OVERFLOWING, ".scroll, html") == 0
    assert page.evaluate("[...document.querySelectorAll('.sheet')].every(e => e.checkVisibility())")


def check_one_answer_each(browser, url, decisions):
    page = browser.new_page()
    page.goto(url)
    before = len(decisions.read_text().splitlines())
    page.wait_for_timeout(500)
    box = page.locator("button[value=different]").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    with page.expect_navigation():
        page.mouse.down()
        page.mouse.up()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(500)
    assert len(decisions.read_text().splitlines()) == before + 1
    with page.expect_navigation():
        page.dispatch_event("body", "keydown", {"key": "г", "code": "KeyU"})
    assert len(decisions.read_text().splitlines()) == before


def check_mending(browser, url, run_again):
    page = browser.new_page()
    page.goto(url)
    page.click("nav >> text=Clusters")
    page.click("form.search button")
    # The largest cluster has a sister company just above the threshold, which any change may let in.
    page.locator("td.action a").nth(1).click()
    members = page.locator("input[name=member]")
    page.wait_for_timeout(500)
    *others, _ = members.evaluate_all(VALUES)
    members.last.check()
    with page.expect_navigation():
        page.click("button[value=take_out]")
    assert sorted(members.evaluate_all(VALUES)) == sorted(others)
    run_again()
    page.wait_for_selector("#replaced", state="visible")


def check_choosing_an_entry(browser, binary, folder):
    entries = [
        "id,name,postcode",
        "a,Brook Dental Care,HU9 1AA",
        "b,Brook Dental Care,TR1 2HB",
        f"c,Kestrel {MARKUP},{LONG}",
    ]
    (folder / "firms.csv").write_text("\n".join(entries))
    (folder / "paid.csv").write_text(f"id,name\n1,Brook Dental Care\n2,Quill {LONG}\n")
    subprocess.run([binary, "match", "paid.csv", "firms.csv", "-o", "matched"], cwd=folder, check=True)
    with subprocess.Popen(
        [binary, "review", folder / "matched"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stderr.readline().split()[2]
            check_layout(browser, url + "queries", shows_markup=False)
            check_layout(browser, url + "query?row=1&q=kestrel")
            page = browser.new_page()
            page.goto(url)
            page.click("#rivals a >> nth=0")
            expect(page.locator(".pair")).to_contain_text("TR1 2HB")
            page.wait_for_timeout(500)
            with page.expect_navigation():
                page.click("button[value=same]")
            page.click("nav >> text=Queries")
            page.click("text=Open")
            page.fill("input[type=search]", "kestrel")
            with page.expect_navigation():
                page.keyboard.press("Enter")
            page.wait_for_timeout(500)
            with page.expect_navigation():
                page.click("text=This one >> nth=0")
        finally:
            server.kill()
    lines = (folder / "matched/decisions.csv").read_text().splitlines()[1:]
    assert [line.split(",")[1:5:2] for line in lines] == [["1", "b"], ["2", "c"]]


def check_previews(browser, binary, folder):
    """OpenRefine leaves a `#` in an id as it is, and may show the preview in a frame without scripts."""
    ids = ["M&S", "A+B", "N", "N#1", "N#é 2", *(f"#{number}" for number in range(300))]
    lines = [f"{id},Firm{at} Ltd" for at, id in enumerate(ids)]
    (folder / "register.csv").write_text("\n".join(["id,name", *lines]))
    command = [binary, "serve", "register.csv", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[2]
            for has_scripts, shown in [(False, ids[:6]), (True, [*ids[:6], ids[-1]])]:
                page = browser.new_page(java_script_enabled=has_scripts)
                for id in shown:
                    page.goto("about:blank")
                    page.goto(f"{url}reconcile/preview?id={quote(id, safe='&+#')}", wait_until="commit")
                    expect(page.locator("td:visible")).to_have_text([f"Firm{ids.index(id)} Ltd", id])
        finally:
            server.kill()


def main(binary):
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        output = Path(scratch) / "out"
        run_with_markup(binary, Path(scratch))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        check_layout(browser, (output / "report.html").as_uri())
        check_print(browser, (output / "report.html").as_uri())
        with subprocess.Popen([binary, "review", output], stderr=subprocess.PIPE, text=True) as server:
            try:
                url = server.stderr.readline().split()[2]
                check_layout(browser, url)
                check_keys(browser, url, output / "decisions.csv")
                check_one_answer_each(browser, url, output / "decisions.csv")
                for path in ("decisions", "clusters", "cluster?row=0"):
                    check_layout(browser, url + path, shows_markup=False)
                check_mending(browser, url, lambda: run_with_markup(binary, Path(scratch)))
            finally:
                server.kill()
        check_choosing_an_entry(browser, binary, Path(scratch))
        check_previews(browser, binary, Path(scratch))
    print("The pages pass.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
