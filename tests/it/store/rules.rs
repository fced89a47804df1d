//! The user's rules, across the nights of a store.

use super::*;
use crate::rules::{ABROAD, ALIASES, BY_NAME, LEDGER, PAYEES, REGISTER};

#[test]
fn entries_of_a_distinct_source_stay_apart_on_later_nights_without_the_flag() {
    let copy = "id,name,street,postcode\n9,Orr Valve Works Ltd,4 Mill Lane,LS11 5DD\n";
    let site = Site::with("r.csv", REGISTER).and("l.csv", LEDGER).and("copy.csv", copy);
    site.sync_fails("r.csv --distinct register", &["`register`", "--source"]);
    site.sync("r.csv --source register --distinct register").sync("l.csv --source ledger");
    assert_eq!(site.groups_in_order(), "1 5 | 2 | 3 8 | 4 6 7");
    assert_eq!(
        site.sync("copy.csv --source register").groups_in_order(),
        "1 5 | 2 | 3 8 | 4 6 7 | 9"
    );
    assert_eq!(site.sql("SELECT name FROM golden WHERE cluster_id = 4"), "Orr Valve Works Ltd");
    assert_has(&site.prints(&site.on("explain 3 9")), &["--distinct"]);
}

#[test]
fn a_blank_that_came_first_bridges_nothing_even_when_a_sync_takes_its_shortcut() {
    for scale in ["", "scale.most_reclustered = 0"] {
        let first =
            "id,name,country\n1,Alderney Valves,\n2,Alderney Valves,\n6,Brook Dental Care,GB\n";
        let site = Site::with("1.csv", first)
            .and("2.csv", "id,name,country\n3,Alderney Valve,UK\n")
            .and("3.csv", "id,name,country\n4,Alderney Valves,FR\n5,Alderney Valves,GB\n")
            .and("c.toml", format!("{BY_NAME}\n{scale}"));
        site.sync("1.csv -c c.toml --never-across country").sync("2.csv").sync("3.csv");
        let groups = site.groups_in_order();
        assert!(["1 2 3 5 | 4 | 6", "1 2 4 | 3 5 | 6"].contains(&&*groups), "{groups}");
        assert_eq!(site.json("summary.json")["review_queue"], 0);
    }
}

#[test]
fn a_rule_is_added_and_lifted_without_retraining() {
    let site = Site::with("f.csv", ABROAD).and("c.toml", BY_NAME);
    assert_eq!(site.sync("f.csv -c c.toml").groups(), "1 2 3 4 5 | 6");
    assert_eq!(site.sync("--never-across country").json("summary.json")["clusters"], 3);
    assert_eq!(site.sync("--never-across=").json("summary.json")["clusters"], 2);
}

#[test]
fn a_store_keeps_its_aliases_takes_a_changed_file_and_undoes_that() {
    let site = Site::with("f.csv", PAYEES)
        .and("a.csv", ALIASES)
        .and("next.csv", "id,name,vat\n9,hmrc ltd,GB300000003\n10,OTS,\n");
    site.sync("f.csv --aliases a.csv");
    let weights = site.json("model.json")["comparisons"].clone();
    std::fs::remove_file(site.path("a.csv")).unwrap();
    let before = "1 2 3 7 9 | 4 5 | 6 | 8 | 10";
    assert_eq!(site.sync("next.csv").groups_in_order(), before);

    let site = site
        .and("a.csv", format!("{ALIASES}OTS,Orr Tapley & Sons\n").replace("Brook Hull", "Brook"));
    assert_eq!(site.sync("--aliases a.csv").groups_in_order(), "1 2 3 7 9 | 4 5 | 6 | 8 10");
    assert_eq!(site.json("model.json")["comparisons"], weights);
    let names = || site.sql("SELECT name FROM golden ORDER BY cluster_id");
    assert_eq!(names(), "HM Revenue & Customs | Brook | Brooke Truro | Orr Tapley & Sons");

    site.prints(&site.on("undo"));
    assert_eq!(site.sync("").groups_in_order(), before);
    assert_has(&names(), &["Brook Hull"]);
}

#[test]
fn a_night_reports_a_new_records_conflict_with_a_rule() {
    let site =
        Site::with("1.csv", "id,name,country\n1,HMRC,GB\n2,Tarn Foods,GB\n3,Orr Valves,FR\n")
            .and("2.csv", "id,name,country\n4,Inland Revenue CIS,FR\n5,Inland Revenue CIS,UK\n")
            .and("a.csv", ALIASES);
    site.sync("1.csv --aliases a.csv --never-across country").sync("2.csv");
    assert_eq!(site.groups_in_order(), "1 5 | 2 | 3 | 4");
    assert_has(
        &site.warnings(),
        &["have names of one entity (--aliases), but they differ in `country`"],
    );
}
