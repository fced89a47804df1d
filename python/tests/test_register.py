import pickle
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import onefold

pytestmark = pytest.mark.filterwarnings("ignore::onefold.OnefoldWarning")


@pytest.fixture(scope="module")
def sides(records, truth):
    """The queries, and a register with the first record of each entity."""
    firsts = truth.unique("entity", keep="first", maintain_order=True)
    return records.join(firsts, on="id", how="anti"), records.join(firsts, on="id", how="semi")


@pytest.fixture(scope="module")
def matches(sides):
    return onefold.match(*sides)


def test_the_tables_are_those_of_the_command(sides, matches, truth, command):
    sides[0].write_parquet("queries.parquet")
    sides[1].write_parquet("register.parquet")
    command("match queries.parquet register.parquet -o out")
    for name in ("matches", "candidates", "matched"):
        assert_frame_equal(getattr(matches, name), pl.read_parquet(f"out/{name}.parquet"))
    assert matches.model == onefold.MatchModel.read("out/model.json")
    assert matches.evaluate(truth)["f1"] > 0.95


def test_threads_get_the_answers_of_the_table_one_record_at_a_time(sides, matches):
    register = onefold.Register(sides[1], model=pickle.loads(pickle.dumps(matches.model)))
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(register.match_one, sides[0].head(200).iter_rows(named=True)))
    expected = matches.matches.head(200).select(
        pl.col("match_id").cast(pl.String), "match_probability", "status"
    )
    assert [
        (answer.match_id, answer.match_probability, answer.status) for answer in answers
    ] == expected.rows()


def test_a_name_alone_is_a_query_and_its_entry_can_be_fetched(firms):
    register = onefold.Register(firms.tail(2))
    answer = register.match_one("Brook Dental Care Ltd")
    assert (len(register), answer.status, register.entry(answer.match_id)["postcode"]) == (
        2,
        "match",
        "TR1 2HB",
    )
    best = answer.candidates[0]
    assert sum(step["weight"] for step in best.steps) == pytest.approx(best.match_weight)
    assert register.entry(9) is None


def test_a_labelled_queue_is_obeyed():
    register = onefold.Register(pl.DataFrame({"id": ["a", "b"], "name": ["Brook Dental Care"] * 2}))
    queries = pl.DataFrame({"payee": ["BROOK DENTAL CARE"]})
    queue = register.match(queries).review_queue
    decided = register.match(queries, decisions=queue.with_columns(label=pl.col("id_r") == "b"))
    assert decided.matches["match_id"].to_list() == ["b"]
    assert "a decision" in repr(decided.explain(1, "b"))


def test_wrong_calls_are_named(firms, result):
    for call in (
        lambda: onefold.Register(),
        lambda: onefold.Register(firms, model=result.model),
        lambda: onefold.Register(firms).match_one(7),
        lambda: onefold.Register(firms).match(firms, top=-1),
    ):
        with pytest.raises(onefold.CallError, match="help"):
            call()
