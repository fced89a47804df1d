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
            .filter(|line| !line.starts_with(' '))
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

#[test]
fn a_step_is_weighed_given_those_before_it_and_is_said_in_plain_words() {
    let folder = Folder::with("r.jsonl", registry());
    let printed = folder.run("dedupe r.jsonl").prints("explain out 557 612 --json");
    let data: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let steps = data["steps"].as_array().unwrap();
    let names = Vec::from_iter(steps.iter().map(|step| step["name"].as_str().unwrap()));
    assert_eq!(names, ["prior", "name", "legal_form", "place", "contact", "identifier_id"]);
    assert_eq!(steps[5]["total"], data["match_weight"]);
    assert_eq!(steps[3]["level"], "own_address");
    assert_eq!(steps[3]["meaning"], "the same address, which few names have");
    // Sister companies share an address too, so it adds little after these two names.
    assert!(steps[3]["weight"].as_f64().unwrap().abs() < 2.0, "{printed}");
}

#[test]
fn a_looser_address_never_weighs_more_than_a_closer_one() {
    let firm = |at: usize| {
        let (name, postcode) = (format!("{} {}", word(at / 2), word(at / 14)), 10_000 + at / 2);
        format!("{at},{name} Valves Ltd,{} {} Road,{postcode}", 1 + at / 2, word(at / 2 + 3))
    };
    let folder = Folder::with("f.csv", table("id,name,street,postcode", firm));
    let model = folder.run("dedupe f.csv").text("model.json");
    // The model has seen no record without a street, and no two firms at one address.
    let places = [
        "1 Mint Yard,20001",
        "1 Mint Yard,20001",
        "9 Dock Lane,20001",
        "5 Quire Row,30002",
        ",20001",
        ",40003",
    ];
    for name in ["Orr Tapley Ltd", "Orr Tapley Holdings Ltd", "Brook Dental Care"] {
        let names = ["Orr Tapley Ltd"].into_iter().chain(std::iter::repeat(name));
        let rows =
            names.zip(places).zip(0..).map(|((name, place), id)| format!("{id},{name},{place}\n"));
        let later =
            Folder::with("f.csv", format!("id,name,street,postcode\n{}", String::from_iter(rows)))
                .and("m.json", &model);
        later.run("dedupe f.csv --model m.json");
        let run = SavedRun::open(later.path("out")).unwrap();
        let [same, nearby, other, postcode, other_area] = ["1", "2", "3", "4", "5"].map(|id| {
            let data = serde_json::to_value(run.explain("0", id).unwrap()).unwrap();
            let place =
                data["steps"].as_array().unwrap().iter().find(|step| step["name"] == "place");
            place.unwrap()["weight"].as_f64().unwrap()
        });
        for (closer, looser) in [
            (same, nearby),
            (nearby, other),
            (same, postcode),
            (postcode, other_area),
            (0.0, other_area),
        ] {
            assert!(
                closer > looser - 1e-9,
                "{name}: {:?}",
                [same, nearby, other, postcode, other_area]
            );
        }
    }
}
