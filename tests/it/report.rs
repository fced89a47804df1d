//! `report.html`.

use crate::harness::*;

#[test]
fn the_report_is_one_small_file_with_warnings_first() {
    let report = Folder::with("r.jsonl", registry().replace("\"id\"", "\"key\""))
        .run("dedupe r.jsonl")
        .text("report.html");
    assert_has(
        &report,
        &[
            "<b>1,000</b>records in",
            "neighbours on name",
            "EM converged",
            "merge from 0.5",
            "<mark>",
        ],
    );
    assert!(
        report.find("row numbers") < report.find("records in") && report.contains("row numbers")
    );
    assert!(report.len() < 250_000);
    assert!(
        !["<script", "src=", "url(", "href=\"http"].iter().any(|outside| report.contains(outside))
    );
}

#[test]
fn markup_in_names_ids_and_headers_stays_text() {
    let rows =
        "id,name,<i>town\n<u>1,<img src=x>Orr Ltd,<b>Hull\n<u>2,<img src=x>Orr Limited,<b>Hull\n";
    let report = Folder::with("f.csv", rows).run("dedupe f.csv").text("report.html");
    assert_has(&report, &["&#60;img src=x&#62;Orr", "&#60;u&#62;1", "&#60;i&#62;town"]);
    assert!(!["<img", "<u>1", "<i>town", "<b>Hull"].iter().any(|markup| report.contains(markup)));
}

#[test]
fn values_and_ids_can_be_left_out() {
    let folder = Folder::with("f.csv", FIRMS.replace("\n1,", "\nsecret7,"))
        .and("d.csv", "id_l,id_r,label\nsecret7,5,1\nsecret7,5,0\n");
    let shown = ["secret7", "Tapley", "TR1 2HB"];
    assert_has(&folder.run("dedupe f.csv --decisions d.csv").text("report.html"), &shown);
    let report = folder.run("dedupe f.csv --decisions d.csv --hide-values").text("report.html");
    assert!(!shown.iter().any(|value| report.contains(value)));
    assert_has(&report, &["summary.json has 1 warning", "Cluster 1", "probability"]);
}
