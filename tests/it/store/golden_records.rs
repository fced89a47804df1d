//! The view `golden`, and what stewards set in it.

use super::feed::{Replica, two_nights};
use super::*;

#[test]
fn the_view_is_the_deduplicated_table_after_every_night() {
    let site = Site::with("1.jsonl", registry_part(0..8))
        .and("2.jsonl", registry_part(1..9))
        .and("3.jsonl", registry_part(9..10));
    let columns = ["cluster_id", "record_count", "id", "name", "address_postalCode"];
    let mut replica = Replica::default();
    for night in ["1.jsonl", "2.jsonl --snapshot", "3.jsonl", "--retrain"] {
        let table = site.sync(night).table("deduplicated");
        let view = site.sql(&format!("SELECT \"{}\" FROM golden", columns.join("\", \"")));
        assert!(view == rows(&table.select(columns).unwrap()), "{night}");
        assert!(replica.catch_up(&site).golden() == rows(&table), "{night}");
    }
}

#[test]
fn missing_records_give_values_only_where_all_are_missing() {
    let site = Site::with("c.toml", EITHER)
        .and("1.csv", "id,a,b,city\n1,x,p,Hull\n2,x,q,Hull\n3,x,r,Truro\n4,y,s,Leeds\n5,z,t,York\n")
        .and("2.csv", "id,a,b,city\n3,x,r,Truro\n5,z,t,York\n");
    site.sync("1.csv -c c.toml").sync("2.csv --snapshot --force");
    assert_eq!(site.sql("SELECT city FROM golden"), "Truro | Leeds | York");
    assert_eq!(site.sql("SELECT * FROM entity_status"), "1 3 0 | 2 1 1 | 3 1 0");
    assert_eq!(site.sync("1.csv").sql("SELECT city FROM golden"), "Hull | Leeds | York");
}

#[test]
fn a_new_merge_rule_reaches_every_golden_record() {
    let site = two_nights().and("count.toml", "merge.columns.b = 'count'");
    assert_eq!(site.sync("-c count.toml").sql("SELECT b FROM golden"), "1 | 3 | 1 | 1");
}

#[test]
fn an_override_holds_across_nights_and_merges_until_it_is_cleared() {
    let site = two_nights().and("3.csv", "id,a,b\n6,x,u\n");
    site.prints(&site.on("override 5 B =Steward --steward kim"));
    assert_eq!(site.sql("SELECT b FROM golden WHERE cluster_id = 5"), "=Steward");
    assert_eq!(texts(&site.sync("3.csv --lineage").table("deduplicated"), "b")[0], "=Steward");
    assert_has(&rows(&site.table("lineage")), &["1 b override null null"]);
    assert_eq!(site.sql("SELECT cluster_id, column_name, steward FROM overrides"), "1 b kim");
    site.fails(&site.on("override 5 b late"), &["merged into 1"]);
    site.prints(&site.on("override 1 b --clear"));
    assert_eq!(site.sql("SELECT count(*) FROM golden WHERE b = '=Steward'"), "0");
}

#[test]
fn a_wrong_override_changes_nothing() {
    let site = Site::with("f.jsonl", "{\"id\": 1, \"name\": \"Orr Pumps\", \"staff\": 7}\n");
    let before = site.sync("f.jsonl").dump();
    for (arguments, cause) in [
        ("9 name x", "no entity 9"),
        ("1 nome x", "`name`"),
        ("1 id 7", "ids"),
        ("1 staff many", "does not fit"),
        ("1 name --clear", "no override"),
    ] {
        site.fails(&site.on(&format!("override {arguments}")), &[cause]);
    }
    assert!(site.dump() == before);
}

#[test]
fn a_users_own_view_of_that_name_outlasts_the_upgrade() {
    let site = Site::with("f.csv", FIRMS).with_sample_store(1);
    site.sql("CREATE VIEW golden AS SELECT 7 AS mine");
    assert_has(&site.sync("").warnings(), &["`golden` is not onefold's own view"]);
    assert_eq!(site.sql("SELECT * FROM golden"), "7");
    site.sql("DROP VIEW golden");
    let entities = site.sql("SELECT count(*) FROM clean");
    assert_eq!(site.sync("").sql("SELECT count(*) FROM golden"), entities);
}

#[test]
fn rules_that_replace_a_sum_keep_the_total_beside_the_column() {
    let site = Site::with("f.csv", "id,name,spend\n1,Orr Pumps Ltd,100\n2,ORR PUMPS LTD,50\n")
        .and("sum.toml", "merge.columns.spend = 'sum'")
        .and("other.toml", "merge.columns.name = 'longest'");
    let spend = |columns| {
        let sums = site.sql(&format!("SELECT {columns} FROM golden"));
        Vec::from_iter(sums.split(' ').map(|sum| sum.parse::<f64>().unwrap()))
    };
    site.sync("f.csv -c sum.toml");
    assert_eq!(spend("spend"), [150.0]);
    site.sync("f.csv -c other.toml");
    assert_eq!(spend("spend, spend_sum"), [100.0, 150.0]);
}
