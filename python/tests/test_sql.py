import pytest

import onefold

CONFIG = {
    "derived": {"domain": "nullif(split_part(lower(contactPoint_email), '@', 2), '')"},
    "infer": {"comparisons": True, "blocking": True, "ignore": ["contactPoint_email"]},
    "blocking": [{"rule": "key", "sql": "left(domain, 9)"}],
    "comparisons": [
        {
            "name": "email",
            "columns": ["contactPoint_email"],
            "levels": [{"test": "exact"}, {"name": "domain", "sql": "domain_l = domain_r"}],
        }
    ],
}


def test_a_dict_adds_sql_to_what_is_inferred(records):
    result = onefold.dedupe(records, CONFIG)
    a, b = ({"name": "Orr Valves", "contactPoint_email": f"{who}@Orr.example"} for who in ["ann", "bob"])
    levels = result.score(a, b).levels
    assert (levels["name"], levels["email"]) == ("equal", "domain")
    assert result.config["derived"] == CONFIG["derived"]


def test_wrong_sql_names_its_place_and_a_mend(records):
    with pytest.raises(onefold.ConfigError, match=r"(?s)derived column `x`.*did you mean `lower`"):
        onefold.dedupe(records, {"derived": {"x": "lowr(name)"}})
