//! Explaining, evaluating and reviewing the folder of a match.

use std::fs;

use super::*;
use crate::review::Server;

const TRUTH: &str =
    "id,entity\n1,valves\n2,truro\n3,marsh\n4,orr\na,valves\nb,hull\nc,truro\nd,orr\n";

#[test]
fn an_explanation_adds_up_to_the_listed_weight_and_needs_no_input() {
    let folder = payments();
    let listed = folder.run(MATCH).table("candidates");
    ["paid.csv", "firms.csv"].iter().for_each(|name| fs::remove_file(folder.path(name)).unwrap());
    let data: serde_json::Value =
        serde_json::from_str(&folder.prints("explain out 1 a --json")).unwrap();
    let sum: f64 =
        data["steps"].as_array().unwrap().iter().map(|step| step["weight"].as_f64().unwrap()).sum();
    assert!(
        (sum - listed.column("match_weight").unwrap().f64().unwrap().get(0).unwrap()).abs() < 1e-9
    );
    assert_has(
        &folder.prints("explain out 2 b"),
        &["all of \"brook dental care\"", "left for review", "Entry c"],
    );
    assert_has(&folder.prints("explain out 3 a"), &["no word of", "does not find", "no entry"]);
    folder.fails("explain out 1 2", &["two queries or two entries"]);
}

#[test]
fn an_evaluation_counts_queries() {
    let folder = payments()
        .and("truth.csv", TRUTH)
        .and("pairs.csv", "id_l,id_r,label\n1,a,same\n4,a,different\n");
    assert_has(
        &folder.run(MATCH).prints("evaluate out --truth truth.csv"),
        &["3 have an entry", "paid:4"],
    );
    let figures = |name: &str| folder.json("evaluation.json")[name].as_f64().unwrap();
    assert_eq!(
        ["precision", "recall", "candidate_recall"].map(figures),
        [0.5, 1.0 / 3.0, 2.0 / 3.0]
    );
    folder.prints("evaluate out --labels pairs.csv");
    assert_eq!(["precision", "recall"].map(figures), [0.5, 1.0]);
}

#[test]
fn a_reviewer_is_asked_about_the_next_entry_after_a_different_and_decisions_hold() {
    let folder = payments();
    let server = Server::of(&[folder.run(MATCH).path("out").to_str().unwrap()]);
    assert_has(&server.page(), &["0 of 2 decided", "HU9 1AA"]);
    server.answer("different");
    assert_has(&server.page(), &["TR1 2HB"]);
    assert_eq!(answers(folder.run(MATCH)), "a c none a");
    server.answer("undo");
    folder.run(MATCH);
    server.answer("same");
    assert_has(&server.page(), &["Nothing is left"]);
    assert_eq!(answers(folder.run(MATCH)), "a b none a");
    assert_has(&folder.prints("explain out 2 b"), &["a decision says so"]);
}

#[test]
fn a_queue_goes_out_and_comes_back_as_csv_and_any_entry_can_be_chosen() {
    let folder = payments();
    folder.run(MATCH).prints("review out --export queue.csv");
    let queue = fs::read_to_string(folder.path("queue.csv")).unwrap();
    assert_has(
        &queue,
        &[
            "source_l,id_l,source_r,id_r,label,match_probability,name_l,name_r,postcode_r\n",
            "paid,2,firms,c,,",
        ],
    );
    let folder = folder.and("labels.csv", "id_l,id_r,label\n3,e,same\n4,a,different\n");
    folder.prints("review out --import labels.csv");
    assert_eq!(answers(folder.run(MATCH)), "a review e none");
}

#[test]
fn the_report_shows_values_as_text_or_not_at_all() {
    let folder =
        payments().and("paid.csv", PAYEES.replace("Brook Dental Care", "Brook Dental Care <b>"));
    assert_has(&folder.run(MATCH).text("report.html"), &["Brook Dental Care &#60;b&#62;"]);
    assert!(!folder.run(&format!("{MATCH} --hide-values")).text("report.html").contains("Brook"));
}

#[test]
fn a_folder_and_models_of_every_format_version_open_and_a_damaged_one_is_refused() {
    let folder = payments().and("truth.csv", TRUTH);
    fs::create_dir_all(folder.path("old/.onefold")).unwrap();
    let files =
        || fs::read_dir(project_file("tests/data/formats/matches-1")).unwrap().map(Result::unwrap);
    let place = |file: &fs::DirEntry| folder.path("old/.onefold").join(file.file_name());
    for file in files() {
        fs::copy(file.path(), place(&file)).unwrap();
    }
    assert_has(&folder.prints("evaluate old --truth truth.csv"), &["0.500", "0.333"]);
    for version in [1, 2] {
        let model = project_file(&format!("tests/data/formats/match-model-{version}.json"));
        fs::copy(model, folder.path("m.json")).unwrap();
        let found = answers(folder.run("match paid.csv firms.csv --model m.json"));
        assert_eq!(found, "a review none a");
    }

    for file in files() {
        fs::write(place(&file), "PAR1").unwrap();
        folder.fails("explain old 1 a", &["damaged"]);
        fs::copy(file.path(), place(&file)).unwrap();
    }
}
