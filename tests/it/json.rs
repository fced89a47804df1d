//! Messy JSON, and Open Contracting data.

use serde_json::{Value, json};

use onefold::polars::prelude::*;
use onefold::{Input, Job};

use crate::harness::*;

/// Deduplicates a JSON input, and returns the resulting entities as JSON values.
fn entities(name: &str, text: &str, flags: &str) -> Vec<Value> {
    let folder = Folder::with(name, text);
    let lines = folder
        .run(&format!("dedupe {name} --output-format jsonl{flags}"))
        .text("deduplicated.jsonl");
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn column(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn no_value_is_dropped_whatever_its_shape() {
    let lines = r#"{"id": 1, "name": "Avocet", "zip": 800, "size": 1, "tags": "a", "at": "Hull", "big": 123456789012345678901}
        {"id": 2, "name": "Bittern", "zip": "0800", "size": 2.5, "tags": ["b", "c"], "at": {"town": "York"}}
        {"id": 3, "name": "Curlew", "at": null, "staff": [{"age": 30}, {"job": {"title": "cook"}}], "late": true}"#;
    let rows = entities("f.jsonl", lines, "");
    assert_eq!(column(&rows, "zip"), json!(["800", "0800", null]));
    assert_eq!(column(&rows, "size"), json!([1.0, 2.5, null]));
    assert_eq!(column(&rows, "tags"), json!([["a"], ["b", "c"], null]));
    assert_eq!(
        (column(&rows, "at"), column(&rows, "at_town")),
        (json!(["Hull", null, null]), json!([null, "York", null]))
    );
    assert_eq!(rows[0]["big"], "123456789012345678901");
    assert_eq!(
        rows[2]["staff"],
        json!([{"age": 30, "job_title": null}, {"age": null, "job_title": "cook"}])
    );
    assert_eq!(rows[2]["late"], true);
}

#[test]
fn records_are_found_in_an_array_or_under_a_named_path() {
    let array = r#"[{"id": 1, "name": "Avocet"}, {"id": 2, "name": "Bittern"}]"#;
    let wrapped = format!(r#"{{"page": 1, "data": {{"items": {array}}}}}"#);
    assert_eq!(
        entities("f.json", &format!("\u{feff}{array}"), ""),
        entities("f.json", &wrapped, " --records data.items")
    );
    let folder = Folder::with("f.json", wrapped);
    folder.refuses("dedupe f.json", &["--records data.items"]);
    folder.refuses("dedupe f.json --records items", &["nothing is at `items`"]);
}

fn release(ocid: &str, supplier: Value) -> Value {
    json!({"ocid": ocid, "id": "r1", "parties": [{"id": "1", "roles": ["supplier"], "name": supplier}]})
}

#[test]
fn every_packaging_of_releases_gives_one_record_per_party() {
    let releases =
        [release("ocds-a", "Avocet Ltd".into()), release("ocds-b", "Bittern Ltd".into())];
    let compiled = releases
        .clone()
        .map(|r| json!({"ocid": r["ocid"], "releases": [{"url": "u"}], "compiledRelease": r}));
    for (name, text) in [
        ("package.json", json!({"version": "1.1", "releases": releases}).to_string()),
        ("records.json", json!({"records": compiled}).to_string()),
        ("releases.jsonl", format!("{}\n{}", releases[0], releases[1])),
        ("records.jsonl", format!("{}\n{}", compiled[0], compiled[1])),
        (
            "packages.jsonl",
            releases.clone().map(|r| json!({"releases": [r]}).to_string()).join("\n"),
        ),
    ] {
        let rows = entities(name, &text, "");
        assert_eq!(column(&rows, "id"), json!(["ocds-a/r1/1", "ocds-b/r1/1"]), "{name}");
        assert_eq!(
            [&rows[1]["ocid"], &rows[1]["release_id"], &rows[1]["roles"][0]],
            ["ocds-b", "r1", "supplier"]
        );
    }
}

#[test]
fn a_release_without_parties_gives_its_organisations() {
    let release = json!({
        "ocid": "ocds-a", "id": "r1", "buyer": {"name": "Avocet Council"},
        "tender": {"procuringEntity": {"name": "Avocet Council"}, "tenderers": [{"name": "Bittern Ltd"}]},
        "awards": [{"suppliers": [{"name": "Curlew Ltd"}]}],
    });
    let rows = entities("release.json", &format!("{release:#}"), "");
    assert_eq!(
        column(&rows, "roles"),
        json!([["buyer", "procuringEntity"], ["tenderer"], ["supplier"]])
    );
}

#[test]
fn additional_identifiers_count_as_identifiers() {
    let number = json!({"scheme": "GB-COH", "id": "04417702"});
    let other = json!({"scheme": "GB-CHC", "id": "998877"});
    let parties = json!([
        {"id": "1", "name": "Avocet Ltd", "identifier": number},
        {"id": "2", "name": "Bittern Ltd", "identifier": other, "additionalIdentifiers": [number]},
    ]);
    let rows = entities(
        "release.json",
        &json!({"ocid": "ocds-a", "id": "r1", "parties": parties}).to_string(),
        "",
    );
    assert_eq!(column(&rows, "record_count"), json!([2]));
}

#[test]
fn a_record_with_only_links_is_refused() {
    let package = json!({"records": [{"ocid": "ocds-a", "releases": [{"url": "u"}]}]});
    Folder::with("f.json", package.to_string()).refuses("dedupe f.json", &["ocds-a", "only links"]);
}

#[test]
fn the_order_of_an_open_contracting_files_keys_does_not_matter() {
    // The first release is so long that, in some orders of keys, its `ocid` and the package's keys
    // lie beyond the bytes that are read ahead to detect the format.
    let mut long = release("ocds-a", json!("Avocet Ltd"));
    long["awards"] = json!([{ "description": "word ".repeat(20_000) }]);
    let both = [long, release("ocds-b", json!("Bittern Ltd"))];
    let records = both.clone().map(|release| {
        json!({"ocid": release["ocid"], "releases": [{"url": "u"}], "compiledRelease": release})
    });
    let package = |key: &str, contents: &[Value]| json!({"publisher": {"name": "Hull"}, "publishedDate": "2020", key: contents});
    for values in
        [records.to_vec(), vec![package("releases", &both)], vec![package("records", &records)]]
    {
        for order in [|a: &String, b: &String| a.cmp(b), |a: &String, b: &String| b.cmp(a)] {
            let lines = values.iter().map(|value| format!("{}\n", with_keys_in(order, value)));
            let folder = Folder::with("f.jsonl", lines.collect::<String>());
            assert_eq!(
                texts(&folder.run("dedupe f.jsonl").table("deduplicated"), "name"),
                ["Avocet Ltd", "Bittern Ltd"]
            );
        }
    }
}

fn with_keys_in(order: fn(&String, &String) -> std::cmp::Ordering, value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| with_keys_in(order, item)).collect(),
        Value::Object(members) => {
            let mut members = Vec::from_iter(members);
            members.sort_by(|a, b| order(a.0, b.0));
            members.into_iter().map(|(key, value)| (key, with_keys_in(order, value))).collect()
        }
        other => other.clone(),
    }
}

#[test]
fn only_the_legal_entities_of_a_follow_the_money_export_are_records() {
    let export = r#"{"id":"a","schema":"Company","properties":{"name":["Orr Pumps Ltd"]}}
{"id":"p","schema":"Payment","properties":{"namesMentioned":["Orr Pumps Ltd","Tarn Council"]}}
{"id":"b","schema":"PublicBody","properties":{"name":["Tarn Council"]}}
{"id":"v","schema":"Vessel","properties":{"name":["Orr Pumps"]}}
{"id":"c","schema":"LegalEntity","properties":{"name":["ORR PUMPS LIMITED"]}}
"#;
    let folder = Folder::with("f.jsonl", export);
    assert_eq!(folder.run("dedupe f.jsonl").groups(), "a c | b");
    assert_has(&folder.text("summary.json"), &["left out: 1 Payment, 1 Vessel"]);
    assert_eq!(names(&folder.table("deduplicated"))[2..], ["id", "schema", "properties_name"]);

    let name = Series::new("name".into(), ["Orr Pumps Ltd", "Orr Pumps"]);
    let properties = df!("name" => name).unwrap().into_struct("properties".into()).into_series();
    let frame = df!("schema" => ["Company", "Vessel"], "properties" => properties).unwrap();
    assert_eq!(Job::dedupe([Input::frame(frame)]).run().unwrap().summary().records, 1);
}

#[test]
fn a_long_file_of_lines_keeps_its_order_and_numbers_a_broken_line_rightly() {
    let padding = "x".repeat(1000);
    let line = |id: usize| match id {
        2500 => "{\"id\": 2500, \"name\r\n".to_owned(),
        _ => format!("{{\"id\": {id}, \"name\": \"Firm {id}\", \"note\": \"{padding}\"}}\r\n"),
    };
    let folder = Folder::with("f.jsonl", String::from_iter((1..=3500).map(line)));
    folder.refuses("dedupe f.jsonl", &["line 2500"]);
    let ids = texts(&folder.run("dedupe f.jsonl --rejects").table("clusters"), "id");
    let expected = (1..=3500).filter(|&id| id != 2500).map(|id| id.to_string());
    assert_eq!(ids, Vec::from_iter(expected));
}
