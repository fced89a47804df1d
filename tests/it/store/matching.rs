//! How a store matches records batch by batch, and how its entities keep their ids.

use std::collections::HashSet;
use std::fs;

use onefold::polars::prelude::*;

use super::*;
use crate::exact::{PAGES, scraped};

const LOG: &str =
    "SELECT event, from_cluster_id, to_cluster_id, records, maker FROM cluster_log ORDER BY number";

#[test]
fn a_first_sync_gives_what_dedupe_gives() {
    let site = Site::with("r.jsonl", registry());
    let plain = Folder::with("r.jsonl", registry());
    site.sync("r.jsonl --pairs");
    plain.run("dedupe r.jsonl --source default --pairs");
    for table in ["deduplicated", "clusters", "pairs"] {
        assert_eq!(site.table(table), plain.table(table));
    }
    assert_eq!(site.text("model.json"), plain.text("model.json"));
    assert_eq!(
        site.json("summary.json")["review_queue"],
        plain.json("summary.json")["review_queue"]
    );
}

#[test]
fn later_batches_score_little_keep_ids_and_agree_with_one_run() {
    let site = Site::with("0.jsonl", registry_part(0..6))
        .and("1.jsonl", registry_part(6..9))
        .and("2.jsonl", registry_part(9..10));
    let model = site.sync("0.jsonl").text("model.json");
    let before = site.sync("1.jsonl").clusters();
    let compared = site.sync("2.jsonl").json("summary.json")["pairs_compared"].as_u64().unwrap();
    assert_eq!(site.text("model.json"), model);
    assert!(site.f1(&registry_truth()) > 0.97);
    let kept = |before: &str| {
        let now = site.clusters();
        let now: HashSet<&str> = now.split(' ').collect();
        before.split(' ').filter(|record| now.contains(record)).count() as f64
            / before.split(' ').count() as f64
    };
    assert!(kept(&before) >= 0.98);

    let series = site.clusters();
    let clusters = site.table("clusters");
    let in_series =
        texts(&clusters, "id").into_iter().zip(texts(&clusters, "cluster_id")).collect();
    assert!(site.sync("--rematch").f1(&in_series) >= 0.995);
    assert!(3 * compared < site.json("summary.json")["pairs_compared"].as_u64().unwrap());
    assert_ne!(site.sync("--retrain").text("model.json"), model);
    assert!(kept(&series) >= 0.98);
}

#[test]
fn merges_and_splits_are_logged_and_no_id_is_used_twice() {
    let site = Site::with("1.csv", "id,a,b\n1,p,\n2,q,u\n3,q,\n4,r,\n5,r,\n6,r,\n7,r,\n8,r,v\n")
        .and("2.csv", "id,a,b\n9,p,u\n")
        .and("3.csv", "id,a,b\n10,q,v\n")
        .and("4.csv", "id,a,b\n9,p,\n")
        .and("c.toml", EITHER);
    assert_eq!(site.sync("1.csv -c c.toml").clusters(), "1:1 2:2 3:2 4:3 5:3 6:3 7:3 8:3");
    assert_eq!(site.sync("2.csv").clusters(), "1:2 2:2 3:2 4:3 5:3 6:3 7:3 8:3 9:2");
    assert_eq!(site.sync("3.csv").sql("SELECT * FROM cluster_ids ORDER BY 1"), "1 3 | 2 3 | 3 3");
    assert_eq!(site.sync("4.csv").clusters(), "1:4 2:3 3:3 4:3 5:3 6:3 7:3 8:3 9:4 10:3");
    assert_eq!(site.sql(LOG), "merge 1 2 1 auto | merge 2 3 4 auto | split 3 4 2 auto");
    assert_eq!(texts(&site.table("deduplicated"), "cluster_id"), ["3", "4"]);
    assert_has(&site.prints("explain out 1 2"), &["clusters 4 and 3"]);
}

#[test]
fn an_id_stays_with_the_record_that_did_not_change() {
    let site = Site::with("1.csv", "id,a,b\n1,p,\n2,p,\n3,q,\n4,q,\n")
        .and("2.csv", "id,a,b\n1,z,\n3,p,\n")
        .and("c.toml", EITHER);
    assert_eq!(site.sync("1.csv -c c.toml").sync("2.csv").clusters(), "1:3 2:1 3:1 4:2");
    assert_eq!(site.sql(LOG), "split 1 3 1 auto | move 2 1 1 auto");
}

#[test]
fn a_reviewers_decisions_hold_in_every_later_run() {
    let site = Site::of(doubtful()).and("more.csv", "id,a,b\n7,x,p\n");
    assert_eq!(
        site.sync("f.csv -c c.toml").sql("SELECT id_l, id_r FROM review_queue ORDER BY 1"),
        "1 3 | 4 5"
    );
    site.prints(&site.on("review --export queue.csv"));
    assert_has(&fs::read_to_string(site.path("queue.csv")).unwrap(), &["default,4,default,5"]);
    let site = site.and("labels.csv", "id_l,id_r,label\n4,5,same\n2,1,different\n");
    site.prints(&site.on("review --import labels.csv --reviewer Ann"));
    assert_eq!(site.sql("SELECT id_l, id_r FROM review_queue"), "1 3");

    assert_eq!(site.sync("").groups(), "1 | 3 | 4 5 | 6 | 2");
    assert_eq!(site.sql(LOG), "split 1 6 1 Ann | merge 4 3 1 Ann");
    for arguments in ["more.csv", "--rematch", "--retrain", "f.csv --threshold 0.95"] {
        let cluster =
            |id: &str| site.sql(&format!("SELECT cluster_id FROM records WHERE id = '{id}'"));
        site.sync(arguments);
        assert!(cluster("1") != cluster("2") && cluster("4") == cluster("5"), "{arguments}");
    }
    assert_eq!(
        site.sql("SELECT id_l, id_r, label, maker FROM decisions ORDER BY 1"),
        "1 2 different Ann | 4 5 same Ann"
    );
}

#[test]
fn the_review_page_saves_to_the_store_and_takes_back() {
    let site = Site::of(doubtful());
    site.sync("f.csv -c c.toml");
    let page = crate::review::Server::of(&["--store", &site.store]);
    page.answer("same");
    assert_eq!(site.sync("").groups(), "1 2 3 | 4 | 5 | 6");
    page.answer("undo");
    assert_eq!(site.sync("").groups(), "1 2 | 4 | 5 | 6 | 3");
}

#[test]
fn a_file_of_decisions_is_taken_in_once() {
    let site = Site::of(doubtful())
        .and(
            "d.csv",
            "id_l,id_r,label,reviewer,decided_at\n4,5,same,Bo,2026-02-01T09:00:00Z\n4,99,same,,\n",
        )
        .and("later.csv", "id_l,id_r,label\n4,5,different\n");
    assert_eq!(
        site.sync("f.csv -c c.toml --decisions d.csv --as-of 2026-02-02").groups(),
        "1 2 | 3 | 4 5 | 6"
    );
    assert_has(&site.warnings(), &["unknown records"]);
    let decisions = site.sql("SELECT id_l, id_r, maker, decided_at FROM decisions ORDER BY 1");
    assert_eq!(decisions, "1 2 auto 2026-02-02T00:00:00Z | 4 5 Bo 2026-02-01T09:00:00Z");
    site.prints(&site.on("review --import later.csv"));
    assert_eq!(site.sync("f.csv --decisions d.csv").groups(), "1 2 | 3 | 4 | 6 | 5");
    assert_has(&site.warnings(), &["4 and 5 were decided both ways"]);
}

#[test]
fn the_model_changes_only_when_that_is_asked_for() {
    let site = Site::of(doubtful()).and("other.toml", PINNED.replace("prior = 0.5", "prior = 0.9"));
    site.run("dedupe f.csv -c other.toml");
    fs::rename(site.path("out/model.json"), site.path("other.json")).unwrap();
    assert_eq!(
        site.sync("f.csv -c c.toml")
            .sync("f.csv -c c.toml")
            .sync("f.csv -c out/config.toml")
            .groups(),
        "1 2 | 3 | 4 | 5 | 6"
    );
    site.sync("f.csv --model out/model.json");
    site.sync_fails("f.csv -c other.toml", &["this config", "--retrain"]);
    site.sync_fails("f.csv --model other.json", &["this model", "--retrain"]);
    assert_eq!(site.sync("--threshold 0.2").sync("f.csv").groups(), "1 2 3 | 4 5 | 6");
    assert_eq!(site.sync("--threshold 0.5").groups(), "1 2 | 4 | 6 | 3 | 5");
    assert_eq!(
        site.sync("--model other.json --retrain").sync("f.csv --model other.json").groups(),
        "1 2 3 | 4 5 | 6"
    );
}

#[test]
fn a_store_that_began_with_too_little_trains_once_it_can() {
    let site = Site::with("0.csv", "id,name,postcode,phone\n")
        .and("1.csv", &FIRMS[..FIRMS.find("\n2,").unwrap()])
        .and("2.csv", FIRMS);
    assert_eq!(site.sync("0.csv").sync("1.csv").sync("2.csv").groups(), "1 2 | 3 4 | 5");
}

#[test]
fn drift_is_warned_of() {
    let without_emails = registry_part(4..6).replace("\"email\"", "\"mail\"");
    let site = Site::with("0.jsonl", registry_part(0..3))
        .and("1.jsonl", registry_part(3..4))
        .and("2.jsonl", without_emails)
        .and("3.jsonl", registry_part(6..10));
    assert_eq!(site.sync("0.jsonl").sync("1.jsonl").warnings(), "[]");
    assert_has(
        &site.sync("2.jsonl --force").warnings(),
        &["drifted", "0% of this run's records have a usable `contactPoint_email`", "--retrain"],
    );
    assert_has(&site.sync("3.jsonl").warnings(), &["drifted", "have been added or changed"]);
    assert_eq!(site.sync("--retrain").warnings(), "[]");
}

#[test]
fn duplicates_after_a_first_load_without_any_are_warned_of() {
    let truth = fs::read_to_string(project_file("tests/data/registry/truth.csv")).unwrap();
    let mut entities = HashSet::new();
    let (mut firsts, mut repeats) = (Vec::new(), Vec::new());
    for (record, truth) in registry().split_inclusive('\n').zip(truth.lines().skip(1)) {
        let is_first = entities.insert(truth.split_once(',').unwrap().1);
        if is_first { &mut firsts } else { &mut repeats }.push(record.to_owned());
    }
    let site = Site::with("0.jsonl", firsts.concat())
        .and("1.jsonl", repeats[..5].concat())
        .and("2.jsonl", repeats[5..100].concat())
        .and("3.jsonl", repeats[100..150].concat());
    assert_eq!(site.sync("0.jsonl").sync("1.jsonl").warnings(), "[]");
    assert_has(&site.sync("2.jsonl").warnings(), &["duplicates have become far commoner"]);
    assert_eq!(site.sync("--retrain").sync("3.jsonl").warnings(), "[]");
}

#[test]
fn scraped_pages_fold_into_the_first_that_was_seen() {
    let site = Site::with("0.csv", &PAGES[..PAGES.find("\n2,").unwrap()])
        .and("1.csv", PAGES)
        .and("c.toml", scraped());
    assert_eq!(
        site.sync("0.csv -c c.toml").sync("1.csv -c c.toml").groups(),
        "7 2 3 | 4 | 5 | 6 | 8 | 9"
    );
    assert_eq!(
        site.sql("SELECT id, record_count, title FROM clean WHERE cluster_id = 1"),
        "7 3 Tides"
    );
    assert_eq!(texts(&site.table("deduplicated"), "title")[0], "Tides");
}

#[test]
fn an_imported_model_matches_later_records_as_one_run_would() {
    let records = ParquetReader::new(
        fs::File::open(project_file("tests/data/splink/records.parquet")).unwrap(),
    )
    .finish()
    .unwrap();
    let site = Site::with("half.parquet", parquet(&records.head(Some(records.height() / 2))))
        .and("all.parquet", parquet(&records));
    site.prints(&format!(
        "import-splink {} -o m.json",
        project_file("tests/data/splink/model.json")
    ));
    let series =
        site.sync("half.parquet --model m.json --threshold 0.0001").sync("all.parquet").clusters();
    assert!(site.table("deduplicated").height() < records.height());
    assert_eq!(site.sync("--rematch").clusters(), series);
}

#[test]
fn a_later_config_changes_only_the_sections_that_it_has() {
    let site = Site::with("p.csv", PAGES)
        .and("c.toml", scraped())
        .and("csv.toml", "output.format = 'csv'");
    assert_eq!(
        site.sync("p.csv -c c.toml")
            .sync("p.csv -c csv.toml")
            .sync("-c csv.toml --retrain")
            .groups(),
        "7 2 3 | 4 | 5 | 6 | 8 | 9"
    );
    assert_has(&site.text("config.toml"), &["keep = \"first\"", "format = \"csv\""]);
}

#[test]
fn a_file_of_decisions_can_change_its_mind() {
    let mut site = Site::of(doubtful());
    for (label, clusters) in [("same", 4), ("different", 5), ("same", 4)] {
        site = site.and("d.csv", format!("id_l,id_r,label\n4,5,{label}\n"));
        assert_eq!(
            site.sync("f.csv -c c.toml --decisions d.csv").json("summary.json")["clusters"],
            clusters
        );
    }
    assert_eq!(site.warnings().matches("both ways").count(), 1);
    let site = site.and("d.csv", "id_l,id_r,label,decided_at\n4,5,different,2001-01-01\n");
    assert_eq!(site.sync("--decisions d.csv").json("summary.json")["clusters"], 4);
}

/// Under this config, two records match with probability 0.625 if they share only `a`, and 0.99 if
/// they share only `b`. A pair with nothing to compare has the prior, 0.1. Identifiers add no
/// weight.
const TWO_CLUES: &str = "
model = { prior = 0.1, classes = [] }
exact.keys = [{ content = ['key'] }]
blocking = [{ rule = 'key', columns = ['a'] }, { rule = 'key', columns = ['b'] }]
comparisons = [
    { columns = ['a'], levels = [{ test = 'exact' }], m = { exact = 0.9 }, u = { exact = 0.06 } },
    { columns = ['b'], levels = [{ test = 'exact' }], m = { exact = 0.9 }, u = { exact = 0.001 } },
    { columns = ['tax'], preset = 'identifier', m = { same = 0.5 }, u = { same = 0.5 } },
]
";

/// Syncs two batches under `TWO_CLUES`, and returns the clusters before and after a rematch.
fn two_syncs_and_a_rematch(first: &str, second: &str, most_reclustered: usize) -> [String; 2] {
    let site = Site::with("1.csv", format!("id,a,b,tax,key\n{first}"))
        .and("2.csv", format!("id,a,b,tax,key\n{second}"))
        .and("c.toml", format!("{TWO_CLUES}scale.most_reclustered = {most_reclustered}"));
    [site.sync("1.csv -c c.toml").sync("2.csv").groups(), site.sync("--rematch").groups()]
}

#[test]
fn past_the_limit_a_clear_match_is_added_without_clustering_again() {
    // Record 3 matches 1 and has nothing in common with 2. Clustering all three again drops 2,
    // whose mean with the others is only 0.36. So 2 stays only if record 3 was simply added.
    let first = "1,x,p,81271,k\n2,x,,,\n";
    for (evidence, second) in [("a score", "3,,p,,\n"), ("a key", "3,,,,k\n")] {
        assert_eq!(two_syncs_and_a_rematch(first, second, 2), ["1 2 3", "1 3 | 2"], "{evidence}");
        assert_eq!(two_syncs_and_a_rematch(first, second, 3), ["1 3 | 2"; 2], "{evidence}");
    }
}

#[test]
fn past_the_limit_a_record_that_is_no_clear_match_is_still_clustered_in_full() {
    for (case, first, second, expected) in [
        ("two clusters", "1,x,,81271,k\n2,,p,,\n", "3,,p,,k\n", "1 2 3"),
        ("a rival identifier", "1,x,p,81271,k\n2,,p,,\n", "3,,p,53902,\n", "1 2 | 3"),
        ("a weak match", "1,x,p,81271,k\n2,,p,,\n", "3,x,,,\n", "1 2 | 3"),
    ] {
        let [synced, rematched] = two_syncs_and_a_rematch(first, second, 0);
        assert_eq!(synced, rematched, "{case}");
        assert_eq!(synced, expected, "{case}");
    }
}

#[test]
fn past_the_limit_batches_of_the_registry_still_agree_with_one_run() {
    let site = Site::with("0.jsonl", registry_part(0..6))
        .and("1.jsonl", registry_part(6..8))
        .and("2.jsonl", registry_part(8..10))
        .and("c.toml", "scale.most_reclustered = 0");
    site.sync("0.jsonl -c c.toml").sync("1.jsonl").sync("2.jsonl");
    assert_has(&site.text("config.toml"), &["most_reclustered = 0"]);
    assert!(site.f1(&registry_truth()) > 0.97);
    let clusters = site.table("clusters");
    let in_series =
        texts(&clusters, "id").into_iter().zip(texts(&clusters, "cluster_id")).collect();
    assert!(site.sync("--rematch").f1(&in_series) >= 0.995);
}
