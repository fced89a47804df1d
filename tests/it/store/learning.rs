//! What decisions teach a store, without retraining.

use super::*;
use crate::review::learning::museums;

const FRIENDS: &str = "Friends of {}";

fn clusters(site: &Site) -> String {
    site.sql("SELECT count(*) FROM golden")
}

#[test]
fn a_decision_teaches_the_store_about_old_records_and_new_until_it_is_undone() {
    let site = Site::with("1.csv", museums(FRIENDS, 0))
        .and("2.csv", museums(FRIENDS, 12))
        .and("d.csv", "id_l,id_r,label\n0,1,same\n");
    assert_eq!(clusters(site.sync("1.csv")), "104");
    let trained = site.json("model.json")["comparisons"].clone();
    assert_eq!(clusters(site.sync("--decisions d.csv --force")), "92");
    assert_eq!(site.json("model.json")["comparisons"], trained);
    assert_eq!(clusters(site.sync("2.csv --force")), "104");
    assert_has(&site.prints(&site.on("explain 30 31")), &["answers", "Both are in cluster"]);

    for _ in 0..2 {
        site.prints(&site.on("undo"));
    }
    assert_eq!(clusters(&site), "104");
}

#[test]
fn a_stores_own_answers_add_to_what_its_model_came_with() {
    let site = Site::with("1.csv", museums(FRIENDS, 0))
        .and("2.csv", museums(FRIENDS, 12))
        .and("d.csv", "id_l,id_r,label\n0,1,same\n")
        .and("e.csv", "id_l,id_r,label\n1000,1001,different\n");
    site.prints("dedupe 1.csv --decisions d.csv -o taught");
    assert_eq!(clusters(site.sync("2.csv --model taught/model.json")), "92");
    assert_eq!(clusters(site.sync("--decisions e.csv")), "92");
    assert_eq!(site.json("model.json")["correction"]["answers"], 2);
    assert_eq!(clusters(site.sync("2.csv --model taught/model.json")), "92");
}
