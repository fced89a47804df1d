import pytest
from polars.testing import assert_frame_equal

import onefold


def test_a_night_is_read_amended_and_taken_back(firms, tmp_path):
    store = onefold.Store(tmp_path / "store.db")
    onefold.sync(firms[:2], tmp_path / "store.db")
    night = onefold.sync(firms, tmp_path / "store.db", settings={"output.lineage": True})
    assert night.summary["run"] == 2
    assert_frame_equal(store.changes(), night.changes)
    assert night.lineage.filter(cluster_id=2, column="name")["id"].to_list() == [3]

    store.override(1, "name", "Alderney Valves", steward="kim")
    assert store.undo() == 2
    feed = store.feed(since=2).select("event", "cluster_id", "name")
    assert feed.rows() == [("updated", 1, "Alderney Valves"), ("retired", 2, None)]
    store.clear_override(1, "name")
    with pytest.raises(onefold.CallError, match="no override"):
        store.clear_override(1, "name")
