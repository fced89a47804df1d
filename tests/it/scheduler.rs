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
