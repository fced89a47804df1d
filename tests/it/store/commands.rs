//! The views, `status`, `history` and `erase`, and stores that earlier releases saved.

use std::fs;

use super::*;

#[test]
fn the_views_give_the_clean_table_variants_the_queue_and_counts() {
    let site = Site::of(doubtful());
    site.sync("f.csv -c c.toml");
    let records = site.sql("SELECT id, canonical_id, status FROM records ORDER BY id");
    assert_eq!(
        records,
        "1 null canonical | 2 1 duplicate | 3 null review | 4 null canonical | 5 null review | 6 null canonical"
    );
    assert_eq!(
        site.sql("SELECT * FROM clean WHERE cluster_id < 3 ORDER BY 1"),
        "1 2 1 x p firm | 2 1 3 x q firm"
    );
    assert_eq!(
        site.sql(
            "SELECT record_id, record_status, kind FROM variants WHERE cluster_id = 1 ORDER BY 1"
        ),
        "1 canonical firm | 2 duplicate firm"
    );
    assert_eq!(
        site.sql("SELECT * FROM status_counts ORDER BY 1"),
        "canonical 3 | duplicate 1 | review 2"
    );
    assert_eq!(
        site.sql(
            "SELECT cluster_id_l, cluster_id_r, round(match_probability * 10) FROM review_queue ORDER BY 1"
        ),
        "1 2 3 | 3 4 3"
    );
    let shown = site.prints(&site.on("status")).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(
        shown,
        "Records 6 canonical 3 duplicate 1 review 2 Missing 0 Entities 5 Review queue 2"
    );
}

#[test]
fn odd_and_new_columns_reach_the_views() {
    let long = "x".repeat(70);
    let site =
        Site::with("1.csv", "id,a,b,record_id,\"it's \"\"odd\"\"; DROP TABLE t\"\n1,p,q,r,s'--\n")
            .and(
                "2.csv",
                format!(
                    "id,a,b,{long}1,{long}2\n{},u,v,w,x\n",
                    (0..2000).map(|n| n.to_string()).collect::<String>()
                ),
            )
            .and("c.toml", EITHER);
    site.sync("1.csv -c c.toml").sql("CREATE VIEW mine AS SELECT a FROM clean");
    assert_eq!(site.sync("2.csv").sql("SELECT * FROM mine ORDER BY 1"), "p | u");
    assert_eq!(
        site.sql(
            "SELECT record_id_2, \"it's \"\"odd\"\"; DROP TABLE t\" FROM variants WHERE record_id = '1'"
        ),
        "r s'--"
    );
    assert!(site.sql("SELECT * FROM clean WHERE cluster_id = 2").ends_with("u v null null w x"));
}

#[test]
fn history_shows_a_records_versions_and_decisions() {
    let site = Site::with("1.csv", FIRMS)
        .and("2.csv", FIRMS.replace("Brook Dental Care,HU9 1AA", "Brook Dental Group,"))
        .and("d.csv", "id_l,id_r,label,reviewer\n5,1,different,Ann\n");
    site.sync("1.csv --as-of 2026-01-01").sync("2.csv --as-of 2026-01-02 --decisions d.csv");
    let shown = site.prints(&site.on("history 5")).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(
        &shown,
        &[
            "Status canonical Cluster 3,",
            "First seen 2026-01-01T00:00:00Z",
            "2026-01-02T00:00:00Z name Brook Dental Group (was Brook Dental Care)",
            "postcode emptied (was HU9 1AA)",
            "different from 1, by Ann",
        ],
    );
    site.fails(&site.on("history 9"), &["no record has the id \"9\""]);
}

#[test]
fn erasing_leaves_nothing_of_a_record_and_parts_what_it_joined() {
    let site = Site::with("1.csv", "id,a,b,note\n1,p,,\n2,p,u,Zanzibar\n3,,u,\n4,q,,Zanzibar\n")
        .and("2.csv", "id,a,b,note\n2,p,u,Zanzibar again\n")
        .and("d.csv", "id_l,id_r,label\n2,4,different\n")
        .and("c.toml", EITHER);
    site.sync("1.csv -c c.toml").sync("2.csv --decisions d.csv");
    site.fails(&site.on("erase 2 9"), &["no record"]);
    assert_eq!(site.clusters(), "1:1 2:1 3:1 4:2");
    site.prints(&site.on("erase 2 4"));
    assert_eq!(site.clusters(), "1:1 3:3");
    assert_eq!(site.sql("SELECT * FROM cluster_ids ORDER BY 1"), "1 1 | 2 null | 3 3");
    assert_eq!(site.sql("SELECT count(*) FROM onefold_verdicts"), "0");
    assert!(!site.dump().concat().contains("Zanzibar"));
    if server().is_none() {
        assert!(!String::from_utf8_lossy(&fs::read(&site.store).unwrap()).contains("Zanzibar"));
    }
    assert_eq!(site.sync("2.csv").changes(), "2 new");
    assert_eq!(site.clusters(), "1:1 2:1 3:1");
    site.prints(&site.on("erase 1 2 3"));
    assert_eq!(site.sync("").sync("1.csv").clusters(), "1:4 2:4 3:4 4:5");
}

#[test]
fn a_store_that_is_not_there_is_not_made_by_asking() {
    let site = Site::with("f.csv", FIRMS);
    for command in ["status", "history 1", "erase 1", "review --export q.csv", "sync"] {
        site.fails(&site.on(command), &["no store here"]);
    }
    assert!(site.dump().is_empty() && !site.path("store.db").exists());
}

#[test]
fn another_file_is_not_taken_for_a_store() {
    let folder = Folder::with("f.csv", FIRMS);
    Connection::open(folder.path("mine.db"))
        .unwrap()
        .execute_batch("CREATE TABLE mine (a)")
        .unwrap();
    for store in ["f.csv", "mine.db", "."] {
        folder.fails(&format!("sync f.csv --store {store}"), &["not a onefold store"]);
    }
    folder.fails(
        "sync f.csv --store mysql://ann:sesame@127.0.0.1/shop",
        &["ann:***@", "postgres://"],
    );
    assert_eq!(fs::read_to_string(folder.path("f.csv")).unwrap(), FIRMS);
}

#[test]
fn a_store_of_format_version_1_opens_and_goes_on() {
    let site =
        Site::with("f.csv", "id,name,postcode,phone\n6,Café Müller Ltd,LS11 5DD,0113 496 0101\n")
            .and(
                "g.csv",
                "id,name,postcode,phone\n7,Orr Tapley & Sons,,01632 960222\n8,Brok Dental Care,,\n",
            )
            .with_sample_store(1);
    assert_has(
        &site.prints(&site.on("history 5")),
        &["(was Brook Dental)", "different from 1, by Ann"],
    );
    // A copy is known by its digest, and the others find their partners by their keys.
    assert_eq!(site.sync("f.csv").json("summary.json")["pairs_compared"], 0);
    assert_eq!(site.sync("g.csv").clusters(), "1:1 2:1 3:2 4:2 5:3 6:1 7:2 8:3");
    assert_eq!(site.and("h.csv", FIRMS).sync("h.csv").changes().matches("unchanged").count(), 5);
}

#[test]
fn a_stores_run_of_format_version_1_opens() {
    let folder = Folder::with("out/.onefold/run.json", "");
    for file in
        fs::read_dir(project_file("tests/data/formats/store-run-1")).unwrap().map(Result::unwrap)
    {
        fs::copy(file.path(), folder.path("out/.onefold").join(file.file_name())).unwrap();
    }
    assert_has(&folder.prints("explain out 1 5"), &["clusters 1 and 3", "decided to be different"]);
}

#[test]
fn a_newer_store_is_refused_by_name_and_a_damaged_index_is_mended() {
    let site = Site::with("f.csv", FIRMS).and("g.csv", "id,name\n6,Brook Dental Care\n");
    site.sync("f.csv").sql("DELETE FROM onefold_pages WHERE page >> 32 = 3");
    let refusal = site.command(&site.on("sync g.csv")).assert().code(1);
    assert_has(
        &String::from_utf8_lossy(&refusal.get_output().stderr),
        &["index is damaged", "--retrain"],
    );
    assert_eq!(site.sync("--retrain").sync("g.csv").clusters(), "1:1 2:1 3:2 4:2 5:3 6:3");

    site.sql("UPDATE onefold_meta SET value = '99' WHERE key = 'format_version'");
    site.sync_fails("f.csv", &["format_version 99", "upgrade"]);
    site.fails(&site.on("status"), &["format_version 99"]);
}
