import os
import signal
import sys
import threading

import pytest

import onefold
from onefold import _progress, example


@pytest.fixture(scope="module")
def many():
    return example.registry(100_000)[0]


@pytest.fixture
def pipe(tmp_path):
    """An input that keeps a run waiting for as long as a test likes."""
    path = tmp_path / "slow.csv"
    os.mkfifo(path)
    return path


@pytest.fixture(autouse=True)
def heeded_interrupts():
    """A shell starts its background jobs with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_other_threads_go_on_meanwhile(pipe, firms):
    def feed(stage, done):
        if not feeder.ident:
            feeder.start()

    feeder = threading.Thread(target=lambda: pipe.write_text(firms.write_csv()))
    assert onefold.dedupe(pipe, progress=feed).summary["clusters"] == 2


def test_ctrl_c_ends_a_run_that_is_stuck(pipe):
    with pytest.raises(KeyboardInterrupt):
        onefold.dedupe(pipe, progress=lambda stage, done: signal.raise_signal(signal.SIGINT))


def test_ctrl_c_leaves_a_store_as_it_was_and_free(many, tmp_path):
    store, stages = tmp_path / "store.db", []
    onefold.sync(many[:100], store)

    def interrupt(stage, done):
        stages.append(stage)
        if stage != "read":
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        onefold.sync(many, store, retrain=True, progress=interrupt)
    assert onefold.sync(None, store, wait=0).summary["records"] == 100


@pytest.mark.parametrize("in_notebook", [False, True])
def test_a_long_run_shows_its_stages(many, capsys, monkeypatch, in_notebook):
    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    if in_notebook:
        monkeypatch.setitem(sys.modules, "ipykernel", sys)
    onefold.dedupe(many)
    shown = capsys.readouterr().err
    assert shown.count("onefold: ") > 1 and ("\n" in shown) != in_notebook
    onefold.dedupe(many, progress=False)
    assert capsys.readouterr().err == ""


def test_a_forked_process_is_refused_and_not_left_waiting(result, monkeypatch):
    monkeypatch.setattr(os, "getpid", lambda: -1)
    with pytest.raises(onefold.CallError, match="after a fork"):
        result.score({"name": "a"}, {"name": "b"})
