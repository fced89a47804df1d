import html
import re

import polars as pl
import pytest

import onefold


def test_a_labelled_queue_is_obeyed(records, result):
    queue = result.review_queue
    assert queue.height == result.summary["review_queue"] > 0
    first = queue.head(1).with_columns(label=pl.lit("same"))
    pair = first["id_l"][0], first["id_r"][0]
    assert not result.explain(*pair).same_cluster
    assert result.explain(*result.doubtful_merges.select("id_l", "id_r").row(0)).same_cluster
    assert onefold.dedupe(records, decisions=first).explain(*pair).same_cluster
    assert onefold.evaluate(result, labels=first).recall == 0


def test_an_audit_gives_intervals(result):
    sample = result.audit_sample(100)
    merged = [result.explain(*pair).same_cluster for pair in sample.select("id_l", "id_r").iter_rows()]
    estimate = onefold.estimate(result, sample.with_columns(label=pl.Series(merged)))
    assert estimate.precision == estimate.recall == 1
    assert 0.9 < estimate.precision_interval[0] < 1
    assert "95% interval" in repr(estimate)


def test_a_poor_verdict_warns_and_stops_a_strict_sync(records, result, tmp_path):
    assert result.summary["verdict"] == "good"
    with pytest.warns(onefold.OnefoldWarning, match="verdict is poor"):
        onefold.dedupe(records, threshold=1 - 1e-12)
    with pytest.raises(onefold.InputError, match="verdict is poor"):
        onefold.sync(records, tmp_path / "store.db", threshold=1 - 1e-12, strict=True)


def test_a_store_remembers_decisions(firms, tmp_path):
    store = tmp_path / "store.db"
    assert onefold.sync(firms, store).summary["clusters"] == 2
    apart = pl.DataFrame({"id_l": [1], "id_r": [2], "label": [False]})
    assert onefold.sync(None, store, decisions=apart).summary["splits"] == 1
    quick = onefold.sync(firms, store, tables=False)
    assert (quick.summary["clusters"], quick.changes["change"].to_list()) == (3, ["unchanged"] * 3)
    with pytest.raises(onefold.CallError, match="tables=False"):
        _ = quick.clusters


def test_writing_beside_decisions_that_were_not_obeyed_warns(result, tmp_path):
    (tmp_path / "decisions.csv").write_text("id_l,id_r,label\n1,2,same\n")
    with pytest.warns(onefold.OnefoldWarning, match="not obeyed"):
        result.write(tmp_path)


def test_pages_display_inline_with_values_as_text(firms):
    result = onefold.dedupe(firms.with_columns(pl.col("name") + ' "><script>x</script>'))
    for shown in (result, result.report, result.explain(1, 2)):
        frame = re.fullmatch(
            r'<iframe sandbox="allow-same-origin" .* srcdoc="([^"]*)"></iframe>', shown._repr_html_()
        )
        page = html.unescape(frame[1])
        assert "Valves" in page and "<script" not in page
