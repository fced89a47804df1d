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
    let renamed = "columns = { street = 'street', postcode = 'postcode' }\n\
        comparisons = [{ columns = ['street', 'postcode'], preset = 'place' }]";
    for (more, rules, expected) in [
        ("", "postcode = { newest = 'seen' }", r#""7 Mill Lane" "LS11 5DD""#),
        (renamed, "postcode = 'longest'", r#""7 Mill Lane" "LS11 5DD""#),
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

const SPEND: &str = "id,name,spend,paid
1,Orr Pumps Ltd,\"$1,200.10\",13/01/2020
2,Orr Pumps Ltd,(200.00),02/03/2020
3,Orr Pumps Ltd,N/A,
4,Orr Pumps Ltd,0.20,01/01/2019
5,Brook Dental Care,,";

fn spent(records: &str, rules: &str) -> Folder {
    let key = "exact = { keys = [{ content = ['name'] }], alone = true }";
    Folder::with("f.csv", records).and("c.toml", format!("{key}\n[merge]\n{rules}"))
}

#[test]
fn amounts_and_dates_are_added_ranked_and_counted_as_they_are_written() {
    for (column, rule, values) in [
        ("spend", "sum", ["1000.3", "null"]),
        ("spend", "min", ["(200.00)", "null"]),
        ("spend", "max", ["$1,200.10", "null"]),
        ("spend", "count", ["3", "0"]),
        ("paid", "max", ["02/03/2020", "null"]),
        ("paid", "min", ["01/01/2019", "null"]),
    ] {
        let folder = spent(SPEND, &format!("columns.{column} = '{rule}'"));
        let merged = folder.run("dedupe f.csv -c c.toml").table("deduplicated");
        assert_eq!(texts(&merged, column), values, "{rule}");
    }
}

#[test]
fn a_total_that_could_be_wrong_is_refused() {
    let amounts = |[a, b]: [&str; 2]| format!("id,name,spend\n1,Orr,\"{a}\"\n2,Orr,\"{b}\"");
    for (values, parts) in [
        (["5", "12k"], &["row 2", "\"12k\" is not a number"][..]),
        (["1,234", "5"], &["row 1", "decimal_mark"]),
        (["$5", "€5"], &["row 2", "EUR cannot be added"]),
    ] {
        spent(&amounts(values), "columns.spend = 'sum'").refuses("dedupe f.csv -c c.toml", parts);
    }
    let folder = spent(&amounts(["1,234", "5"]), "columns.spend = 'sum'\ndecimal_mark = ','");
    assert_eq!(
        texts(&folder.run("dedupe f.csv -c c.toml").table("deduplicated"), "spend"),
        ["6.234"]
    );
}

#[test]
fn a_column_of_amounts_has_its_sum_beside_it_unless_the_config_gave_it_a_rule() {
    let total = |rules| {
        let merged = spent(SPEND, rules).run("dedupe f.csv -c c.toml").table("deduplicated");
        let sums = merged.column("spend_sum").is_ok().then(|| texts(&merged, "spend_sum"));
        sums.map(|sums| sums.iter().filter_map(|sum| sum.parse::<f64>().ok()).sum::<f64>())
    };
    let rules = ["", "keep = 'first'", "columns.spend = 'first'", "columns.spend = 'sum'"];
    assert_eq!(rules.map(total), [Some(1000.3), Some(1000.3), None, None]);
}

#[test]
fn amounts_are_summed_under_any_header_and_never_wrongly() {
    let payments = "id,name,founded,Q1 2026,currency\n\
        1,Orr Valves Ltd,1998,\"1,200\",GBP\n2,ORR VALVES LTD,1998,950,GBP\n\
        3,Brook Dental,2004,10,GBP\n4,Brook Dental,2004,20,EUR\n\
        5,Avocet Homes,1987,35,GBP\n6,Avocet Homes,1987,about 40,GBP\n7,Curlew Foods,2011,,\n";
    let folder = Folder::with("f.csv", payments);
    let merged = folder.run("dedupe f.csv --nested").table("deduplicated");
    assert_eq!(names(&merged)[4..], ["founded", "Q1 2026", "currency", "Q1 2026_sum"]);
    assert_eq!(texts(&merged, "Q1 2026_sum"), ["2150.0", "null", "null", "null"]);
    assert_has(
        &folder.json("summary.json")["warnings"].to_string(),
        &["`Q1 2026_sum` is empty for 2"],
    );
}

#[test]
fn each_rule_of_a_chain_breaks_the_ties_of_the_one_before() {
    for (chain, note) in [
        ("[{ source_priority = ['old'] }, 'most_frequent']", r#""twice""#),
        ("[{ source_priority = ['old'] }, { newest = 'seen' }, 'most_frequent']", r#""first""#),
        ("['most_frequent', 'count']", "2"),
        ("[{ source_priority = ['new'] }, 'collect']", r#"["preferred"]"#),
    ] {
        let row = merged(&format!("columns.note = {chain}")).json("deduplicated.jsonl");
        assert_eq!(row["note"].to_string(), note, "{chain}");
    }
    for chain in ["[]", "['sum', 'first']", "[['first']]"] {
        spent(SPEND, &format!("columns.spend = {chain}"))
            .refuses("dedupe f.csv -c c.toml", &["spend"]);
    }
}

#[test]
fn lineage_names_the_records_behind_each_value() {
    let folder = spent(SPEND, "columns = { spend = 'sum', paid = 'max' }");
    assert_eq!(
        rows(&folder.run("dedupe f.csv -c c.toml --lineage").table("lineage").head(Some(6))),
        "1 id canonical f 1 | 1 name most_frequent f 1 | 1 spend sum f 1 | 1 spend sum f 2 | \
         1 spend sum f 4 | 1 paid max f 2"
    );
    assert!(!folder.run("dedupe f.csv -c c.toml").path("out/lineage.parquet").exists());
}
