//! Adding to what is inferred, and taking from it.

use serde_json::Value;

use crate::harness::*;

const PHONE: &str = r#"
[[comparisons]]
name = 'phone'
levels = [{ sql = "right(contactPoint_telephone_l, 6) = right(contactPoint_telephone_r, 6)" }]
"#;

fn listed(config: &Value, section: &str) -> Vec<String> {
    config[section].as_array().unwrap().iter().map(Value::to_string).collect()
}

#[test]
fn listed_comparisons_and_rules_come_on_top_of_the_inferred_ones_only_if_asked() {
    let rule = "[[blocking]]\nrule = 'key'\nsql = 'left(name, 9)'\n";
    let folder = Folder::with("r.jsonl", registry())
        .and("alone.toml", format!("{rule}{PHONE}"))
        .and("more.toml", format!("[infer]\ncomparisons = true\nblocking = true\n{rule}{PHONE}"));
    let config =
        |flags| folder.run(&format!("dedupe r.jsonl{flags}")).json("model.json")["config"].take();
    let [inferred, alone, more] = ["", " -c alone.toml", " -c more.toml"].map(config);
    for section in ["comparisons", "blocking"] {
        assert_eq!(listed(&alone, section).len(), 1);
        let both = [listed(&inferred, section), listed(&alone, section)].concat();
        assert_eq!(listed(&more, section), both);
    }
    assert_has(
        &folder.text("summary.json"),
        &["`phone` and the inferred `contact`", "infer.ignore"],
    );

    // The written config is complete, so using it adds nothing a second time.
    let groups = folder.groups();
    let written = folder.text("config.toml");
    let folder = folder.and("written.toml", written);
    assert_eq!(folder.run("dedupe r.jsonl -c written.toml").groups(), groups);
    assert_eq!(folder.json("model.json")["config"], more);
}

#[test]
fn an_ignored_column_is_read_only_by_a_listed_comparison() {
    let ignore = "[infer]\nignore = ['contactPoint.telephone', 'identifier_id']\n";
    let folder = Folder::with("r.jsonl", registry())
        .and("less.toml", format!("derived.x = 'lower(contactPoint_email)'\n{ignore}"))
        .and("both.toml", format!("{ignore}comparisons = true\n{PHONE}"));
    let less = folder.prints("init r.jsonl -c less.toml");
    assert_has(
        &less,
        &["`identifier_id` is ignored: the config leaves it out", "preset = \"place\""],
    );
    for column in ["\"contactPoint_telephone\"", "\"identifier_id\"", "\"x\""] {
        assert!(!less.contains(column), "{less}");
    }
    assert!(folder.run("dedupe r.jsonl -c both.toml").f1(&registry_truth()) > 0.95);
    assert!(!folder.text("summary.json").contains("counts twice"));
}

#[test]
fn an_added_comparison_never_replaces_an_inferred_one_of_its_name() {
    let config =
        "infer.comparisons = true\n[[comparisons]]\nlevels = [{ sql = 'name_l = name_r' }]";
    let folder = Folder::with("f.csv", FIRMS).and("c.toml", config);
    let printed = folder.prints("init f.csv -c c.toml");
    assert_has(&printed, &["preset = \"organisation_name\"", "name = \"name_2\""]);
}
