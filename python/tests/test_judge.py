import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest

import onefold

# Pairs that share `a` and not `b` have the probability 0.3.
CONFIG = {
    "model": {"prior": 0.011, "classes": []},
    "blocking": [{"rule": "key", "columns": ["a"]}],
    "comparisons": [
        {"columns": [column], "levels": [{"test": "exact"}], "m": {"exact": m}, "u": {"exact": u}}
        for column, m, u in [("a", 0.9, 0.01), ("b", 0.6, 0.0667)]
    ],
}
PAIRS = pl.DataFrame([{"id": row, "a": f"a{row // 2}", "b": f"b{row}"} for row in range(20)])


@pytest.fixture
def service():
    """A judge that calls two records the same if their first values begin alike. It lists its questions."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            pair = json.loads(request["messages"][-1]["content"])
            asked.append(pair)
            left, right = (next(iter(pair[side].values()))[:6].lower() for side in ("left", "right"))
            content = json.dumps({"label": "same" if left == right else "different", "reason": "a test"})
            body = json.dumps({"choices": [{"message": {"content": content}}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"judge": f"http://127.0.0.1:{server.server_port}/v1", "judge_model": "mock"}, asked
        server.shutdown()


def test_a_dedupe_obeys_its_judge_and_asks_nothing_twice(service, tmp_path):
    judge, asked = service
    for is_first in (True, False):
        result = onefold.dedupe(PAIRS, CONFIG, **judge, judge_answers=tmp_path / "answers.csv")
        assert result.summary["clusters"] == 10
        assert result.summary["judge"]["asked"] == (len(asked) if is_first else 0)


def test_a_link_warns_if_its_answers_are_not_kept(service):
    judge, _ = service
    with pytest.warns(onefold.OnefoldWarning, match="answers are not kept"):
        result = onefold.link(PAIRS.gather_every(2), PAIRS.gather_every(2, offset=1), CONFIG, **judge)
    assert result.summary["clusters"] == 10


def test_a_sync_reports_its_judge(service, tmp_path):
    judge, _ = service
    synced = onefold.sync(PAIRS, tmp_path / "store.db", CONFIG, tables=False, **judge)
    assert (synced.summary["clusters"], synced.summary["judge"]["obeyed"]) == (10, 10)


def test_a_match_asks_about_its_doubtful_queries(service, tmp_path):
    judge, asked = service
    register = pl.DataFrame({"id": [1, 2, 3], "name": ["Brook Dental Care"] * 2 + ["Alderney Valves Ltd"]})
    queries = pl.DataFrame({"id": [1, 2], "name": ["Brook Dental Care", "Alderney Valves"]})
    with pytest.warns(onefold.OnefoldWarning, match="not believed"):
        matches = onefold.match(queries, register, **judge, questions=3, judge_answers=tmp_path / "a.csv")
    assert matches.summary["judge"]["asked"] == len(asked) == 3


@pytest.mark.parametrize(
    "options",
    [
        {"questions": 5},
        {"judge": "http://127.0.0.1/v1"},
        {"judge": "nowhere", "judge_model": "m"},
        {"judge": "nowhere", "judge_model": "m", "questions": -1},
    ],
)
def test_half_a_judge_is_refused(options):
    with pytest.raises(onefold.CallError, match="help"):
        onefold.dedupe(PAIRS, CONFIG, **options)
