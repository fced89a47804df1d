import polars as pl
import pytest

import onefold

REGISTER = pl.DataFrame({"id": ["a", "b"], "name": ["Orr Valve Works Ltd"] * 2, "country": ["GB", "FR"]})
LEDGER = pl.DataFrame({"id": ["c", "d"], "name": ["ORR VALVE WORKS", "OVW"], "country": ["France", "UK"]})


@pytest.fixture
def aliases(tmp_path):
    path = tmp_path / "aliases.csv"
    path.write_text("name,entity\nOVW,Orr Valve Works Ltd\n")
    return path


def groups(result):
    return sorted(sorted(ids) for ids in result.clusters.group_by("cluster_id").agg("id")["id"].to_list())


def test_rules_are_arguments_of_a_dedupe_and_a_sync(aliases, tmp_path):
    rules = {"source": ["register", "ledger"], "distinct": "register", "never_across": "country"}
    assert groups(onefold.dedupe([REGISTER, LEDGER], **rules)) == [["a"], ["b", "c"], ["d"]]
    with pytest.warns(onefold.OnefoldWarning, match="names of one entity"):
        synced = onefold.sync([REGISTER, LEDGER], tmp_path / "store.db", aliases=aliases, **rules)
    assert groups(synced) == [["a", "d"], ["b", "c"]]


def test_a_register_obeys_rules_for_single_queries(aliases):
    register = onefold.Register(REGISTER, never_across="country", aliases=aliases)
    assert register.match_one({"name": "O.V.W.", "country": "France"}).match_id == "b"
    assert register.match_one({"name": "OVW", "country": "Spain"}).candidates == []


def test_a_frame_of_aliases_is_refused_with_the_mend():
    with pytest.raises(onefold.CallError, match="give the path"):
        onefold.dedupe(LEDGER, aliases=LEDGER)
