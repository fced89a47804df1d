"""The weight and the table of members."""

import polars as pl
import pytest

import onefold

PAYMENTS = pl.DataFrame(
    {
        "id": [1, 2, 3],
        "supplier": ["ORR VALVES LTD", "Orr Valves Limited", "Tarn Haulage Ltd"],
        "amount": [1200, -200, 5000],
    }
)


def test_the_weight_ranks_the_entities_and_members_lists_the_rows():
    result = onefold.dedupe(PAYMENTS, weight="amount", members=True)
    ranked = result.ranking.select("golden_name", "worth").rows()
    assert ranked == [("Tarn Haulage Ltd", 5000), ("Orr Valves Limited", 1000)]
    assert result.members.drop("cluster_id", "golden_name").equals(PAYMENTS)
    assert result.summary["worth"] == 6000


@pytest.mark.parametrize(("table", "mend"), [("members", "members=True"), ("ranking", "`weight`")])
def test_a_table_that_was_not_asked_for_says_how_to_get_it(table, mend):
    with pytest.raises(onefold.CallError, match=mend):
        getattr(onefold.dedupe(PAYMENTS), table)
