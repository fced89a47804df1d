//! A store as a register.

use std::time::Duration;

use serde_json::json;

use super::*;
use crate::lookup::{Service, answers};

#[test]
fn a_query_is_matched_with_a_cluster_by_any_of_its_records_and_the_store_is_unchanged() {
    let site = Site::with("f.csv", FIRMS)
        .and("q.csv", "payee\nOrr Tapley and Sons\nCafe Muller\nQuill Marsh\n");
    let before = site.sync("f.csv").dump();
    let cluster =
        |id| site.sql(&format!("SELECT cluster_id FROM onefold_records WHERE id = '{id}'"));
    std::fs::remove_dir_all(site.path("out")).unwrap();
    assert_eq!(
        answers(site.run(&site.on("match q.csv"))),
        format!("{} {} none", cluster(4), cluster(1))
    );
    assert_eq!(texts(&site.table("matched"), "match_postcode")[0], "TR1 2HB");
    assert_has(&site.prints(&format!("explain out 1 {}", cluster(4))), &["They are matched"]);
    assert!(site.dump() == before);
}

#[test]
fn a_server_sees_a_sync_without_a_restart() {
    let site = Site::with("f.csv", FIRMS)
        .and("more.csv", "id,name,postcode,phone\n6,Quill and Marsh LLP,YO1 7HH,\n");
    let service = Service::start(site.sync("f.csv"), &format!("--store {}", site.store), "");
    let status = || service.json("POST /match", &json!("Quill & Marsh"))["status"].clone();
    assert_eq!(status(), "none");
    let after = site.sync("more.csv").dump();
    // For so long, the server trusts what it last saw.
    std::thread::sleep(Duration::from_millis(110));
    assert_eq!(status(), "match");
    assert!(site.dump() == after);
}

/// Two sources. The first's fullest record of Orr, and its only record of Brook, have gone missing.
fn curated() -> Site {
    let site = Site::with("erp.csv", "id,name,postcode,iban\n1,Orr Tapley Ltd,TR1 2HB,OLD\n2,ORR TAPLEY LTD,,\n3,Brook Dental Care,HU9 1AA,B\n4,Cafe Muller,LS11 5DD,C\n5,Avocet Valves,YO1 7HH,A\n")
        .and("later.csv", "id,name,postcode,iban\n2,ORR TAPLEY LTD,,\n4,Cafe Muller,LS11 5DD,C\n5,Avocet Valves,YO1 7HH,A\n")
        .and("crm.csv", "id,name,postcode,iban\nc9,Cafe Muller Ltd,LS11 5DD,\n");
    site.sync("erp.csv --source erp").sync("crm.csv --source crm");
    site.sync("later.csv --source erp --snapshot");
    site
}

fn override_muller(site: &Site, column: &str, value: &str) {
    let entity = site.sql("SELECT cluster_id FROM records WHERE id = '4'").parse().unwrap();
    onefold::Store::at(&site.store).override_value(entity, column, Some(value), "kim").unwrap();
}

#[test]
fn an_entry_is_its_golden_record_with_its_ids_in_each_source() {
    let site = curated()
        .and("q.csv", "payee\nHalcyon Roasters\nCafe Muller\nOrr Tapley\nBrook Dental Care\n");
    override_muller(&site, "name", "Halcyon Roasters Ltd");
    override_muller(&site, "iban", "NEW");
    std::fs::remove_dir_all(site.path("out")).unwrap();
    let matched = site.run(&site.on("match q.csv")).table("matched");
    let columns = ["status", "match_name", "match_iban", "match_erp_ids", "match_crm_ids"];
    assert_eq!(
        rows(&matched.select(columns).unwrap()),
        r#"match Halcyon Roasters Ltd NEW ["4"] ["c9"] | match Halcyon Roasters Ltd NEW ["4"] ["c9"] | match ORR TAPLEY LTD null ["2"] [] | none null null null null"#
    );
    assert_eq!(texts(&matched, "match_id_2")[2], "2");
    assert_eq!(onefold::Matches::open(site.path("out")).unwrap().matched().unwrap(), matched);
}

#[test]
fn a_server_sees_an_override_without_a_restart() {
    let site = curated();
    let service = Service::start(&site, &format!("--store {}", site.store), "");
    assert_eq!(service.json("POST /match", &json!("Halcyon Roasters"))["status"], "none");
    override_muller(&site, "name", "Halcyon Roasters Ltd");
    std::thread::sleep(Duration::from_millis(110));
    let best = &service.json("POST /match", &json!("Halcyon Roasters"))["candidates"][0];
    assert_eq!(best["name"], "Halcyon Roasters Ltd");
    assert_eq!(best["source_ids"], json!({ "crm": ["c9"], "erp": ["4"] }));
}
