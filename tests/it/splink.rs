//! Models that Splink saved. `tests/data/splink/make.py` has Splink write the sample.

use std::collections::BTreeMap;
use std::fs;

use onefold::Model;
use onefold::polars::df;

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
    let ids = texts(&pairs, "id_l")
        .into_iter()
        .zip(texts(&pairs, "id_r"))
        .map(|(a, b)| format!("{a},{b}"));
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
    let text =
        fs::read_to_string(project_file("tests/data/formats/imported-model-1.json")).unwrap();
    let whole = Model::from_json(&text).unwrap().to_json();
    assert_eq!(
        whole.parse::<serde_json::Value>().unwrap(),
        text.parse::<serde_json::Value>().unwrap()
    );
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
    let folder = Folder::with("saved.json", model("a_l = a_r", ""))
        .and("f.csv", "id,a\n1,x\n2,x\n3,x\n4,X\n");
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
        (model("lower(a_l) || b_r = a_r", ""), "|| b_r"),
        (model("try_strptime(a_l, '%j') = a_r", ""), "%j"),
        (model("regexp_extract(a_l, '(?=a)') = a_r", ""), "(?=a)"),
        (model(&[equal; 5000].join(" AND "), ""), "not understood"),
        (
            model(equal, r#""l.a = r.a AND levenshtein(l.b, r.b) < 2""#),
            "blocking rule 1: `levenshtein(l.b, r.b) < 2`",
        ),
        (model(equal, r#""l.a = r.b""#), "l.a = r.b"),
        (
            model(equal, r#"{"blocking_rule": "l.a = r.a", "arrays_to_explode": ["a"]}"#),
            "arrays_to_explode",
        ),
        (model(equal, "").replace("0.1", "0"), "no finite weight"),
        (model(equal, "").replace("ELSE", "a_l <> a_r"), "all other pairs"),
        ("{}".into(), "not a Splink model"),
    ] {
        Folder::with("saved.json", saved)
            .refuses("import-splink saved.json", &["saved.json", part]);
    }
}

/// Imports a model of one condition, and gives the folder with it as `m.json`.
fn imported(folder: Folder, condition: &str, flags: &str) -> Folder {
    let folder = folder.and("saved.json", model(condition, ""));
    folder.prints(&format!("import-splink saved.json -o m.json{flags}"));
    folder
}

#[test]
fn text_cells_are_indexed_subtracted_or_refused_by_what_they_hold() {
    const ROWS: &str =
        "id,name,born,size\n1,Orr,2020-01-01,1.5\n2,Owl,2021-05-01,2\n3,Ash,2021-05-30,x\n";
    for (condition, groups) in
        [("name_l[1] = name_r[1]", "1 2 | 3"), ("abs(born_l - born_r) <= 30", "1 | 2 3")]
    {
        let folder = imported(Folder::with("f.csv", ROWS), condition, "");
        assert_eq!(folder.run("dedupe f.csv --model m.json").groups(), groups);
        assert_eq!(folder.run("sync f.csv --model m.json --store s.db").groups(), groups);
        let fitted = folder.json("model.json")["config"]["comparisons"].take();
        assert_eq!(
            folder.run("sync --rematch --store s.db").json("model.json")["config"]["comparisons"],
            fitted
        );
    }
    let folder = imported(Folder::with("f.csv", ROWS), "abs(size_l - size_r) <= 1", "");
    folder.refuses(
        "dedupe f.csv --model m.json",
        &["comparison `a`, level 1", "`size`", "\"x\" in row 3"],
    );
}

#[test]
fn a_value_may_be_made_of_several_columns() {
    const ROWS: &str = "id,a,b\n1,Orr-1,\n2,,Orr-22\n3,Ash-1,Orr-1\n";
    let value = |side| format!("split_part(coalesce(a_{side}, b_{side}), '-', 1)");
    let condition = format!("{} = {}", value("l"), value("r"));
    let folder = imported(Folder::with("f.csv", ROWS), &condition, "");
    assert_eq!(folder.run("dedupe f.csv --model m.json").groups(), "1 2 | 3");
}

#[test]
fn a_column_of_integers_in_one_input_and_floats_in_another_is_refused() {
    let folder = Folder::with("l.parquet", parquet(&df!("id" => [1], "a" => [5]).unwrap()))
        .and("r.parquet", parquet(&df!("id" => [2], "a" => [5.0]).unwrap()));
    imported(folder, "a_l = a_r", "")
        .refuses("link l.parquet r.parquet --model m.json", &["`a` is i32", "f64"]);
}

#[test]
fn two_spellings_of_one_number_in_a_csv_file_are_refused() {
    let folder = imported(Folder::with("f.csv", "id,a,b\n1,3,4.0\n2,5,3.0\n"), "a_l = b_r", "");
    folder.refuses("dedupe f.csv --model m.json", &["\"3\" is compared with \"3.0\""]);
    assert_eq!(
        folder.and("f.csv", "id,a,b\n1,3,03\n2,5,3\n").run("dedupe f.csv --model m.json").groups(),
        "1 2"
    );
}

#[test]
fn distances_count_bytes_on_request() {
    for (flags, groups) in [("", "1 2"), (" --distances bytes", "1 | 2")] {
        let folder = imported(
            Folder::with("f.csv", "id,a\n1,Müller\n2,Muller\n"),
            "levenshtein(a_l, a_r) <= 1",
            flags,
        );
        assert_eq!(folder.run("dedupe f.csv --model m.json").groups(), groups);
    }
}

#[test]
fn a_model_is_used_only_for_its_link_type_and_dialect() {
    let with =
        |setting: &str, condition| model(condition, "").replacen('{', &format!("{{{setting},"), 1);
    for (link_type, fitting, other) in [
        ("link_only", "link", "dedupe"),
        ("link_and_dedupe", "dedupe", "link"),
        ("dedupe_only", "dedupe", "link"),
    ] {
        let folder = Folder::with(
            "saved.json",
            with(&format!(r#""link_type": "{link_type}""#), "a_l = a_r"),
        )
        .and("l.csv", "id,a\n1,x\n")
        .and("r.csv", "id,a\n2,x\n");
        folder.prints("import-splink saved.json -o m.json");
        assert_eq!(folder.run(&format!("{fitting} l.csv r.csv --model m.json")).groups(), "1 2");
        folder.refuses(&format!("{other} l.csv r.csv --model m.json"), &[link_type, fitting]);
    }
    Folder::with("saved.json", with(r#""sql_dialect": "spark""#, "a_l[0] = a_r[0]"))
        .refuses("import-splink saved.json", &["spark", "an index"]);
}
