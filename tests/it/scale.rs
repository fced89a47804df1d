//! The paths that only very large inputs take, tested on the bundled registry.
//!
//! A `[scale]` section lowers the sizes at which those paths begin. The tests check both that the
//! paths are taken and that their results are right.

use std::collections::HashMap;

use crate::harness::*;
use crate::store::{Site, registry_part};

/// The registry has 1,000 records and over 500 names, so this makes it large in both ways.
const LARGE: &str = "scale = { many_values = 100, many_records = 500 }";

fn pairs_compared(folder: &Folder) -> u64 {
    folder.json("summary.json")["pairs_compared"].as_u64().unwrap()
}

/// Each record's cluster in the last run, by the record's id.
fn clusters_by_id(folder: &Folder) -> HashMap<String, String> {
    let clusters = folder.table("clusters");
    texts(&clusters, "id").into_iter().zip(texts(&clusters, "cluster_id")).collect()
}

/// Dedupes the registry under a config, and checks that the clusters are accurate.
#[track_caller]
fn deduped(config: &str) -> Folder {
    let folder = Folder::with("r.jsonl", registry()).and("c.toml", config);
    let f1 = folder.run("dedupe r.jsonl -c c.toml").f1(&registry_truth());
    assert!(f1 > 0.97, "F1 is {f1} under {config:?}");
    folder
}

/// The blocking rules that the last run used.
fn rules(folder: &Folder) -> Vec<serde_json::Value> {
    folder.json("model.json")["config"]["blocking"].as_array().unwrap().clone()
}

#[test]
fn more_records_get_narrower_rules_and_as_good_clusters() {
    let runs = ["", "scale.few_records = 1000", "scale.many_records = 1000"].map(deduped);
    let search = |folder: &Folder| {
        let rule = rules(folder).into_iter().find(|rule| rule["rule"] == "neighbours").unwrap();
        format!("{} {} {}", rule["count"], rule["min_similarity"], rule["max_size"])
    };
    assert_eq!(runs.each_ref().map(search), ["14 0.2 200", "6 0.2 40", "3 0.35 8"]);
    let has_prefix_key =
        |folder: &Folder| rules(folder).iter().any(|rule| rule["columns"][0]["prefix"] == 5);
    assert_eq!(runs.each_ref().map(has_prefix_key), [true, true, false]);
    let [small, middling, large] = runs.each_ref().map(pairs_compared);
    assert!(small > middling && middling > large, "{small} {middling} {large}");
}

#[test]
fn many_values_are_searched_more_narrowly_under_the_same_rules() {
    let [few, many] = ["", "scale.many_values = 100"].map(deduped);
    assert_eq!(rules(&few), rules(&many));
    assert!(pairs_compared(&many) < pairs_compared(&few));
}

/// `oakx` and `yoak` share a run of three letters but no run of four, so only a search among few
/// values pairs them. `ferny` shares four letters with `fern`, so every search pairs those two.
#[test]
fn past_the_limit_a_run_and_a_store_search_by_four_letters() {
    for (many_values, pairs_of_yoak) in [(9, 1), (2, 0)] {
        let config = format!(
            "scale.many_values = {many_values}
            columns.a = 'verbatim'
            blocking = [{{ rule = 'neighbours', column = 'a', min_similarity = 0.01 }}]
            comparisons = [{{ columns = ['a'], levels = [{{ test = 'exact' }}] }}]"
        );
        let first = "id,a\n1,oakx\n2,fern\n3,mill\n";
        let site = Site::with("c.toml", &config)
            .and("first.csv", first)
            .and("three.csv", "id,a\n4,yoak\n")
            .and("four.csv", "id,a\n5,ferny\n");
        assert_eq!(pairs_compared(site.sync("first.csv -c c.toml")), 0);
        assert_eq!(pairs_compared(site.sync("three.csv")), pairs_of_yoak);
        assert_eq!(pairs_compared(site.sync("four.csv")), 1);
        let once = Folder::with("c.toml", &config).and("r.csv", format!("{first}4,yoak\n"));
        assert_eq!(pairs_compared(once.run("dedupe r.csv -c c.toml")), pairs_of_yoak);
    }
}

#[test]
fn a_large_run_depends_on_neither_the_order_of_rows_nor_the_threads() {
    let reversed: String = registry().split_inclusive('\n').rev().collect();
    let [forwards, backwards] = [(registry(), 1), (reversed, 3)].map(|(records, threads)| {
        let folder = Folder::with("r.jsonl", records).and("c.toml", LARGE);
        folder.run(&format!("dedupe r.jsonl -c c.toml --threads {threads}"));
        folder
    });
    assert!(forwards.f1(&registry_truth()) > 0.97);
    assert_eq!(forwards.text("model.json"), backwards.text("model.json"));
    assert_eq!(pairs_compared(&forwards), pairs_compared(&backwards));
    assert_eq!(backwards.f1(&clusters_by_id(&forwards)), 1.0);
}

#[test]
fn a_large_store_fed_in_batches_agrees_with_one_run() {
    let [large, small] = [LARGE, "scale.many_records = 500"].map(|config| {
        let site = Site::with("c.toml", config)
            .and("0.jsonl", registry_part(0..6))
            .and("1.jsonl", registry_part(6..9))
            .and("2.jsonl", registry_part(9..10));
        site.sync("0.jsonl -c c.toml").sync("1.jsonl").sync("2.jsonl");
        site
    });
    // The later syncs are given no config, so the store must have kept the lowered limit.
    assert!(pairs_compared(&large) < pairs_compared(&small));
    assert!(large.f1(&registry_truth()) > 0.97);

    let in_batches = clusters_by_id(&large);
    let agreement = large.sync("--rematch").f1(&in_batches);
    assert!(agreement >= 0.99, "{agreement}");
    let agreement = deduped(LARGE).f1(&in_batches);
    assert!(agreement >= 0.98, "{agreement}");
}

#[test]
fn a_large_register_answers_nearly_as_a_small_one_does() {
    let [few, many] = ["", LARGE].map(|config| {
        let folder = Folder::with("c.toml", config)
            .and("register.jsonl", registry_part(0..8))
            .and("queries.jsonl", registry_part(8..10));
        folder.run("match queries.jsonl register.jsonl -c c.toml");
        folder
    });
    assert_ne!(few.table("candidates"), many.table("candidates"));
    let [few, many] = [few, many].map(|run| run.json("summary.json")["matched"].as_u64().unwrap());
    assert!(few > 0 && few.abs_diff(many) * 20 <= few, "{few} {many}");
}

/// Makes 12,000 firms in crowded postcodes, so that most candidates are mere neighbours. Every
/// third firm has a second record, in which its name is mistyped.
fn crowded_streets() -> (Vec<String>, HashMap<String, String>) {
    let coined = |number: usize| word(number) + &word(number / 35) + &word(number / 1225);
    let mut truth = HashMap::new();
    let mut rows = Vec::new();
    for firm in 0..12_000 {
        let name = format!("{} {}", coined(firm * 7919 % 42_875), coined(firm * 104_729 % 42_871));
        let postcode = format!("LS{} {}AB", firm % 30 + 1, firm / 30 % 8);
        let mistyped = (firm % 3 == 0).then(|| name.replacen(' ', "e ", 1));
        for name in [name].into_iter().chain(mistyped) {
            truth.insert(rows.len().to_string(), firm.to_string());
            rows.push(format!("{},{name} Ltd,{postcode}\n", rows.len()));
        }
    }
    (rows, truth)
}

#[test]
fn a_screen_spares_most_pairs_and_changes_no_cluster_in_any_order_or_under_the_saved_model() {
    let (rows, truth) = crowded_streets();
    let file = |rows: &mut dyn Iterator<Item = &String>| {
        rows.fold("id,name,postcode\n".to_owned(), |file, row| file + row)
    };
    let folder = Folder::with("r.csv", file(&mut rows.iter()))
        .and("reversed.csv", file(&mut rows.iter().rev()))
        .and("low.toml", "cluster.review_threshold = 0.04");
    let run = |arguments| {
        let _ = std::fs::remove_dir_all(folder.path("out"));
        (pairs_compared(folder.run(arguments)), clusters_by_id(&folder))
    };

    // Under so low a threshold for review, nothing is screened out.
    let (all_pairs, clusters) = run("dedupe r.csv -c low.toml");
    assert!(folder.f1(&truth) > 0.95, "{}", folder.f1(&truth));
    let screened = run("dedupe r.csv");
    assert!(3 * screened.0 < 2 * all_pairs, "{} of {all_pairs}", screened.0);
    assert!(folder.f1(&clusters) > 0.998, "{}", folder.f1(&clusters));

    std::fs::copy(folder.path("out/model.json"), folder.path("model.json")).unwrap();
    assert!(run("dedupe r.csv --model model.json") == screened);
    assert!(run("dedupe reversed.csv --threads 3 --pairs") == screened);
}
