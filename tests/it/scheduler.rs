//! What a scheduler reads: messages, JSON and completions.

use serde_json::{Value, json};

use crate::harness::*;

fn said(folder: &Folder, arguments: &str) -> String {
    String::from_utf8(folder.command(arguments).output().unwrap().stderr).unwrap()
}

#[test]
fn a_quiet_run_says_only_what_is_amiss() {
    let folder = Folder::with("r.jsonl", registry()).and("f.csv", FIRMS.replace("id,", "key,"));
    assert_eq!(said(&folder, "dedupe r.jsonl -o out --quiet"), "");
    assert!(
        said(&folder, "-q dedupe f.csv -o out").lines().all(|line| line.starts_with("warning: "))
    );
    assert!(
        said(&folder, "dedupe r.jsonl -o out -q --threshold 0.999999999999")
            .starts_with("Verdict   poor")
    );
    assert!(said(&folder, "dedupe none.csv -o out -q").starts_with("error: "));
}

#[test]
fn every_line_of_a_json_log_is_an_object() {
    let folder = Folder::with("f.csv", FIRMS);
    let lines = |arguments: &str| -> Vec<Value> {
        let log = said(&folder, &format!("{arguments} --log-format json"));
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let log = lines("sync f.csv --store s.db");
    assert!(log.iter().all(|line| line["time"].is_string() && line["level"] == "info"));
    assert_eq!(
        [&log[0]["stage"], &log[log.len() - 2]["summary"]["new"], &log[log.len() - 1]["verdict"]],
        [&json!("read"), &json!(5), &json!("good")]
    );
    let failure = lines("dedupe none.csv -o out").pop().unwrap();
    assert_eq!([&failure["level"], &failure["exit_status"]], [&json!("error"), &json!(2)]);
}

#[test]
fn status_and_history_are_given_as_json() {
    let folder = Folder::with("f.csv", FIRMS).and("g.csv", FIRMS.replace("HU9 1AA", "HU9 1AB"));
    folder.prints("sync f.csv --store s.db --as-of 2026-01-01");
    folder.prints("sync g.csv --store s.db --as-of 2026-01-02");
    let printed = |arguments| serde_json::from_str::<Value>(&folder.prints(arguments)).unwrap();
    assert_eq!(printed("status --store s.db --json")["clusters"], 3);
    let history = printed("history --store s.db 5 --json");
    assert_eq!([&history["id"], &history["versions"]], [&json!("5"), &json!(2)]);
    let change = json!({ "time": "2026-01-02T00:00:00Z", "event": "value", "column": "postcode", "value": "HU9 1AB", "previous": "HU9 1AA" });
    assert_eq!(history["events"].as_array().unwrap().last(), Some(&change));
}

#[test]
fn completions_know_the_flags() {
    let folder = Folder::with("f.csv", FIRMS);
    ["bash", "zsh", "fish"].iter().for_each(|shell| {
        assert_has(&folder.prints(&format!("completions {shell}")), &["dry-run"])
    });
}

#[test]
fn one_table_goes_to_standard_output_and_nothing_else_does() {
    let folder = Folder::with("f.csv", FIRMS);
    let printed = folder.prints("dedupe f.csv --stdout deduplicated");
    assert!(
        printed.starts_with("cluster_id,record_count,id,name,") && printed.lines().count() == 4
    );
    let printed = folder.prints("sync f.csv --store s.db --stdout changes --output-format jsonl");
    assert_eq!(printed.lines().filter(|line| line.contains(r#""change":"new""#)).count(), 5);
    assert_has(&said(&folder, "dedupe f.csv --stdout changes"), &["error", "changes"]);
}

#[test]
fn a_workbook_keeps_text_as_text() {
    use calamine::{Data, Reader, Xlsx};

    let folder = Folder::with("f.csv", "id,name,code\n1,\"=HYPERLINK(\"\"x\"\")\",007\n");
    let path = folder.run("dedupe f.csv --output-format xlsx").path("out/deduplicated.xlsx");
    let mut workbook: Xlsx<_> = calamine::open_workbook(path).unwrap();
    assert!(workbook.worksheet_formula("deduplicated").unwrap().is_empty());
    let sheet = workbook.worksheet_range("deduplicated").unwrap();
    let text = |text: &str| Data::String(text.into());
    assert_eq!(
        [0, 3, 4].map(|column| sheet[(1, column)].clone()),
        [Data::Float(1.0), text("=HYPERLINK(\"x\")"), text("007")]
    );
}

#[cfg(not(feature = "s3"))]
#[test]
fn a_build_without_s3_says_how_to_get_it() {
    let folder = Folder::with("f.csv", FIRMS);
    folder.refuses("dedupe s3://exports/f.csv", &["--features s3"]);
    folder.fails("dedupe f.csv -o s3://results/out", &["--features s3"]);
}
