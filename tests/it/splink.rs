//! Models that Splink saved. `tests/data/splink/make.py` has Splink write the sample.

use std::collections::BTreeMap;
use std::fs;

use onefold::Model;

use crate::harness::*;

fn sample(name: &str) -> Vec<u8> {
    fs::read(project_file(&format!("tests/data/splink/{name}"))).unwrap()
}

#[track_caller]
fn assert_scores_as_splink(model: &str) {
    let model = model.replace("\"pairs_floor\": -10.0", "\"pairs_floor\": -1000.0");
    let folder = Folder::with("r.parquet", sample("records.parquet")).and("m.json", model);
    let pairs = folder.run("dedupe r.parquet --model m.json --pairs").table("pairs");
    let weights = pairs.column("match_weight").unwrap().f64().unwrap().iter().flatten();
    let ids = texts(&pairs, "id_l").into_iter().zip(texts(&pairs, "id_r")).map(|(a, b)| format!("{a},{b}"));
    let ours: BTreeMap<String, f64> = ids.zip(weights).collect();

    let theirs = String::from_utf8(sample("weights.csv")).unwrap();
    assert_eq!(ours.len(), theirs.lines().count() - 1);
    for (pair, weight) in theirs.lines().skip(1).filter_map(|line| line.rsplit_once(',')) {
        assert!(
            (ours[pair] - weight.parse::<f64>().unwrap()).abs() < 1e-6,
            "{pair}: {} for {weight}",
            ours[pair]
        );
    }
}

#[test]
fn a_model_of_splinks_whole_library_gives_splinks_pairs_and_weights() {
    let folder = Folder::with("saved.json", sample("model.json"));
    folder.prints("import-splink saved.json -o out/model.json");
    assert_scores_as_splink(&folder.text("model.json"));
}

#[test]
fn an_imported_model_of_format_version_1_opens_whole() {
    let text = fs::read_to_string(project_file("tests/data/formats/imported-model-1.json")).unwrap();
    let whole = Model::from_json(&text).unwrap().to_json();
    assert_eq!(whole.parse::<serde_json::Value>().unwrap(), text.parse::<serde_json::Value>().unwrap());
    assert_scores_as_splink(&whole);
}

fn model(condition: &str, rule: &str) -> String {
    let levels = format!(
        r#"[{{"sql_condition": "{condition}", "m_probability": 0.9, "u_probability": 0.1}}, {{"sql_condition": "ELSE"}}]"#
    );
    format!(
        r#"{{"unique_id_column_name": "id", "probability_two_random_records_match": 0.9,
        "blocking_rules_to_generate_predictions": [{rule}], "comparisons": [{{"output_column_name": "a", "comparison_levels": {levels}}}]}}"#
    )
}

#[test]
fn without_rules_every_pair_is_compared_and_equal_records_are_not_folded_first() {
    let folder =
        Folder::with("saved.json", model("a_l = a_r", "")).and("f.csv", "id,a\n1,x\n2,x\n3,x\n4,X\n");
    folder.prints("import-splink saved.json -o m.json");
    assert_eq!(folder.run("dedupe f.csv --model m.json").groups(), "1 2 3 | 4");
    assert_eq!(folder.json("summary.json")["pairs_compared"], 6);
    assert_has(&folder.prints("explain out 1 3"), &["exact_a", "probability 0.988"]);
    folder.refuses("dedupe f.csv --model saved.json", &["import-splink"]);
    folder.fails("import-splink saved.json -o ./saved.json", &["replace"]);
}

#[test]
fn what_is_not_understood_is_refused_by_name() {
    let equal = "a_l = a_r";
    for (saved, part) in [
        (model("soundex(a_l) = soundex(a_r)", ""), "comparison `a`, level 1: `soundex(a_l)`"),
        (model("a_l LIKE a_r", ""), "a_l LIKE a_r"),
        (model("a_l = a_r; DROP TABLE x", ""), "DROP"),
        (model("lower(a_l) || b_l = a_r", ""), "|| b_l"),
        (model("try_strptime(a_l, '%j') = a_r", ""), "%j"),
        (model("regexp_extract(a_l, '(?=a)') = a_r", ""), "(?=a)"),
        (model(&[equal; 5000].join(" AND "), ""), "not understood"),
        (
            model(equal, r#""l.a = r.a AND levenshtein(l.b, r.b) < 2""#),
            "blocking rule 1: `levenshtein(l.b, r.b) < 2`",
        ),
        (model(equal, r#""l.a = r.b""#), "l.a = r.b"),
        (model(equal, r#"{"blocking_rule": "l.a = r.a", "arrays_to_explode": ["a"]}"#), "arrays_to_explode"),
        (model(equal, "").replace("0.1", "0"), "no finite weight"),
        (model(equal, "").replace("ELSE", "a_l <> a_r"), "all other pairs"),
        ("{}".into(), "not a Splink model"),
    ] {
        Folder::with("saved.json", saved).refuses("import-splink saved.json", &["saved.json", part]);
    }
}
