//! How an entity's records become one row.

use crate::harness::*;

const OLD: &str = "id,name,street,postcode,note,seen
1,Orr Pumps Ltd,,HU9 1AA,first,02/03/2020
2,Orr Pumps Ltd,,HU9 1AA,twice,13/01/2020
3,Orr Pumps Ltd,,HU9 1AA,twice,
4,Orr Pumps Ltd,5 Dock Road,HU9 1AB,the longest,01/01/2019
5,Orr Pumps Ltd,,HU9 1AA,not applicable,01/01/2030";
const NEW: &str = "id,name,note,seen\n1,Orr Pumps Ltd,preferred,";

fn merged(rule: &str) -> Folder {
    let config = format!(
        "[[comparisons]]\ncolumns = ['name']\npreset = 'organisation_name'\n[merge]\n{rule}"
    );
    let folder = Folder::with("old.csv", OLD).and("new.csv", NEW).and("c.toml", config);
    folder.run("dedupe old.csv new.csv -c c.toml --output-format jsonl");
    folder
}

#[test]
fn each_rule_picks_its_value_and_never_a_placeholder() {
    for (rule, note) in [
        ("'most_frequent'", r#""twice""#),
        ("'longest'", r#""the longest""#),
        ("'first'", r#""first""#),
        ("{ newest = 'seen' }", r#""first""#),
        ("{ source_priority = ['new'] }", r#""preferred""#),
        ("'collect'", r#"["preferred","first","twice","the longest"]"#),
    ] {
        assert_eq!(
            merged(&format!("columns.note = {rule}")).json("deduplicated.jsonl")["note"]
                .to_string(),
            note,
            "{rule}"
        );
    }
}

#[test]
fn columns_that_belong_together_come_from_one_record() {
    assert_eq!(merged("").json("deduplicated.jsonl")["postcode"], "HU9 1AA");
    let row = merged("together = [['street', 'postcode']]").json("deduplicated.jsonl");
    assert_eq!((&row["street"], &row["postcode"]), (&"5 Dock Road".into(), &"HU9 1AB".into()));
}

#[test]
fn a_rule_on_one_part_of_an_address_chooses_the_whole_address() {
    const MOVED: &str = "id,name,street,postcode,seen
1,Orr Pumps Ltd,5 Dock Road,HU9 1AA,2020-01-01
2,Orr Pumps Ltd,5 Dock Road,HU9 1AA,2021-01-01
3,Orr Pumps Ltd,7 Mill Lane,LS11 5DD,2022-01-01
4,Orr Pumps Ltd,9 Quay Street,,2023-01-01";
    let key = "exact.keys = [{ content = ['name'] }]";
    let own = "columns = { street = 'street', postcode = 'postcode' }\n\
        comparisons = [{ columns = ['street', 'postcode'], preset = 'place' }]";
    for (more, rules, expected) in [
        ("", "postcode = { newest = 'seen' }", r#""7 Mill Lane" "LS11 5DD""#),
        (own, "postcode = 'longest'", r#""7 Mill Lane" "LS11 5DD""#),
        (
            "merge.together = [['street', 'name']]",
            "postcode = 'longest'",
            r#""7 Mill Lane" "LS11 5DD""#,
        ),
        ("", "postcode = 'most_frequent'", r#""5 Dock Road" "HU9 1AA""#),
        ("", "postcode = 'collect'", r#""5 Dock Road" ["HU9 1AA","LS11 5DD"]"#),
        ("", "street = 'first', postcode = 'longest'", r#""5 Dock Road" "HU9 1AA""#),
    ] {
        let folder = Folder::with("f.csv", MOVED)
            .and("c.toml", format!("{key}\n{more}\nmerge.columns = {{ {rules} }}"));
        let row =
            folder.run("dedupe f.csv -c c.toml --output-format jsonl").json("deduplicated.jsonl");
        assert_eq!(format!("{} {}", row["street"], row["postcode"]), expected, "{rules}");
        assert_eq!(
            folder.text("summary.json").contains("rule of `postcode` is not used"),
            rules.contains("street")
        );
    }
}
