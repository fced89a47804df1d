//! What a store gives to those downstream: the feed, a night's changes, and why a record moved.

use std::collections::BTreeMap;

use onefold::Store;

use super::*;

/// A reader of the feed, with its own copy of the golden records.
#[derive(Default)]
pub struct Replica {
    last_run: u64,
    entities: BTreeMap<i64, String>,
}

impl Replica {
    pub fn catch_up(&mut self, site: &Site) -> &Self {
        let store = Store::at(&site.store);
        let feed = store.feed(self.last_run).unwrap();
        self.last_run = store.runs().unwrap().last();
        let golden = feed.drop_many(["run", "run_at", "event", "other_cluster_id", "missing"]);
        for (at, event) in texts(&feed, "event").into_iter().enumerate() {
            let id = texts(&feed, "cluster_id")[at].parse().unwrap();
            match &*event {
                "merged_into" | "retired" => self.entities.remove(&id),
                _ => self.entities.insert(id, rows(&golden.slice(at as i64, 1))),
            };
        }
        self
    }

    pub fn golden(&self) -> String {
        Vec::from_iter(self.entities.values().cloned()).join(" | ")
    }
}

/// The first night has the entities `1 2 | 3 | 4`. The second parts 2 from 1 and joins 4 to 3.
pub fn two_nights() -> Site {
    let site = Site::with("c.toml", EITHER)
        .and("1.csv", "id,a,b\n1,x,p\n2,x,q\n3,y,r\n4,z,s\n")
        .and("2.csv", "id,a,b\n2,w,q\n5,y,s\n6,v,t\n");
    site.sync("1.csv -c c.toml --as-of 2026-01-01").sync("2.csv --as-of 2026-01-02");
    site
}

fn events(site: &Site, since: u64) -> String {
    let feed = Store::at(&site.store).feed(since).unwrap();
    rows(&feed.select(["run", "event", "cluster_id", "other_cluster_id"]).unwrap())
}

#[test]
fn the_feed_names_what_happened_to_each_entity() {
    let site = two_nights();
    assert!(
        events(&site, 0).starts_with("1 created 1 null | 1 created 2 null | 1 created 3 null | 2")
    );
    assert_eq!(
        events(&site, 1),
        "2 updated 1 null | 2 updated 2 null | 2 split_from 4 1 | 2 created 5 null | 2 merged_into 3 2"
    );
    site.sync("2.csv").prints(&site.on("erase 6"));
    assert_eq!(events(&site, 2), "4 retired 5 null");
    site.fails(&site.on("feed --since 9"), &["no run 9", "its last is 4"]);
}

#[test]
fn the_feed_goes_to_standard_output_or_to_a_file() {
    let site = two_nights();
    let printed = site.prints(&site.on("feed --since 1 --output-format csv"));
    assert!(
        printed.starts_with(
            "run,run_at,event,cluster_id,other_cluster_id,missing,record_count,id,a,b\n"
        )
    );
    std::fs::create_dir_all(site.path("out")).unwrap();
    site.prints(&site.on("feed --since 1 -o out/feed.parquet"));
    assert_eq!(site.table("feed").height(), printed.lines().count() - 1);
    let runs: serde_json::Value =
        serde_json::from_str(&site.prints(&site.on("runs --json"))).unwrap();
    assert_eq!([&runs[1]["run"], &runs[1]["new"], &runs[1]["merges"]], [2, 2, 1]);
}

#[test]
fn a_nights_changes_are_recovered_from_the_store() {
    let site = two_nights();
    let written = site.table("changes");
    std::fs::remove_file(site.path("out/changes.parquet")).unwrap();
    site.prints(&site.on("sync"));
    site.prints(&site.on("changes -o out/changes.parquet"));
    assert_eq!(site.table("changes"), written);
    assert_has(&site.prints(&site.on("changes --run 1")), &["default,4,new,,3"]);
    site.fails(&site.on("changes --run 7"), &["no changes of run 7"]);
}

#[test]
fn explain_says_why_a_record_moved() {
    let site = two_nights().and("d.csv", "id_l,id_r,label,reviewer\n1,6,same,kim\n");
    site.sync("--decisions d.csv");
    for (record, why) in [
        (2, "run 2: moved from entity 1 to 4, because its values changed"),
        (4, "run 2: moved from entity 3 to 2, because record 5 came"),
        (6, "run 3: moved from entity 5 to 1, because kim decided"),
        (3, "has never moved"),
    ] {
        assert_has(&site.prints(&site.on(&format!("explain {record}"))), &[why]);
    }
    assert_has(
        &site.prints(&site.on("explain 3 5")),
        &["Both are in cluster 2", "Record 5 is in entity 2"],
    );
}

#[test]
fn the_printed_feed_replays_values_that_a_spreadsheet_would_run() {
    let site = Site::with("f.csv", "id,name,note\n1,+Addison Ltd,=1+1\n2,'=Brook,\n");
    let printed = site.sync("f.csv").prints(&site.on("feed"));
    let row = |line| {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        format!("{} {}", row["name"].as_str().unwrap(), row["note"].as_str().unwrap_or("null"))
    };
    let replayed = Vec::from_iter(printed.lines().map(row)).join(" | ");
    assert_eq!(replayed, site.sql("SELECT name, note FROM golden"));
    assert_has(&site.prints(&site.on("feed --output-format csv")), &["'+Addison Ltd,'=1+1"]);
}
