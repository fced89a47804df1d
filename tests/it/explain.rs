//! Why two records are, or are not, in one cluster.

use onefold::SavedRun;

use crate::harness::*;

#[test]
fn each_fate_has_its_reason() {
    let folder = doubtful().and("d.csv", "id_l,id_r,label\n2,5,same\n3,4,different\n");
    folder.run("dedupe f.csv -c c.toml --decisions d.csv");
    for (records, parts) in [
        ("1 2", &["probability 0.900", "Proposed by key on a", "Both are in cluster 1"][..]),
        ("1 5", &["joined by:\n  1 and 2, probability 0.900\n  2 and 5, decided to be the same"]),
        ("f:3 1", &["probability 0.30", "below the threshold, 0.5"]),
        ("4 6", &["No blocking rule proposed them", "never compared"]),
        ("4 3", &["3 and 4 were decided to be different"]),
    ] {
        assert_has(&folder.prints(&format!("explain out {records}")), parts);
    }
    folder.fails("explain out 1 77", &["\"77\""]);
    folder.fails("explain out 1 1", &["same record"]);
    folder.fails("explain . 1 2", &["no run"]);
}

#[test]
fn identifiers_that_part_two_clusters_are_named() {
    let rows =
        "id,name,company_number\n1,Apex Cleaning Ltd,07120045\n2,Apex Cleaning Ltd,08833120\n";
    assert_has(
        &Folder::with("f.csv", rows).run("dedupe f.csv").prints("explain out 1 2"),
        &["they have different identifiers"],
    );
}

#[test]
fn an_id_in_two_sources_needs_its_source() {
    let folder = Folder::with("a.csv", FIRMS).and("b.csv", FIRMS);
    folder.run("link a.csv b.csv").fails("explain out 1 2", &["a:1"]);
    assert_has(&folder.prints("explain out a:1 b:1"), &["Both are in cluster"]);
    assert_has(&folder.prints("explain out a:1 a:5"), &["only across"]);
}

#[test]
fn the_steps_add_up_to_the_weight_that_the_pair_was_scored_at() {
    let folder = Folder::with("r.jsonl", registry());
    let pairs = folder.run("dedupe r.jsonl --pairs").table("pairs");
    let run = SavedRun::open(folder.path("out")).unwrap();
    let [lefts, rights, weights] =
        ["id_l", "id_r", "match_weight"].map(|column| texts(&pairs, column));
    for at in (0..pairs.height()).step_by(pairs.height() / 8) {
        let explanation = run.explain(&lefts[at], &rights[at]).unwrap();
        assert!((explanation.match_weight - weights[at].parse::<f64>().unwrap()).abs() < 1e-4);
        let text = explanation.to_string();
        let steps = text.split("\n\n").nth(1).unwrap().lines().skip(1);
        let sum: f64 = steps
            .map(|step| step.split_whitespace().nth_back(1).unwrap().parse::<f64>().unwrap())
            .sum();
        assert!((sum - explanation.match_weight).abs() < 0.05, "{text}");
    }
}

#[test]
fn json_holds_what_the_text_shows() {
    let folder = doubtful();
    folder.run("dedupe f.csv --config c.toml");
    let data: serde_json::Value =
        serde_json::from_str(&folder.prints("explain out 1 3 --json")).unwrap();
    assert_eq!(data["records"][1], serde_json::json!({ "source": "f", "id": "3" }));
    assert_eq!(data["columns"][1]["values"], serde_json::json!(["p", "q"]));
    assert_eq!(data["same_cluster"], false);
    assert!((data["match_probability"].as_f64().unwrap() - 0.3).abs() < 1e-6);
    let sum: f64 =
        data["steps"].as_array().unwrap().iter().map(|step| step["weight"].as_f64().unwrap()).sum();
    assert!((sum - data["match_weight"].as_f64().unwrap()).abs() < 1e-9);
    assert_has(&folder.prints("explain out 1 3"), &[data["reasons"][1].as_str().unwrap()]);
}
