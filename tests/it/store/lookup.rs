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
