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
    let config =
        format!("[[comparisons]]\ncolumns = ['name']\npreset = 'organisation_name'\n[merge]\n{rule}");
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
            merged(&format!("columns.note = {rule}")).json("deduplicated.jsonl")["note"].to_string(),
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
