//! Questions to a run that is still in memory.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use onefold::polars::df;
use onefold::{Config, ErrorKind, Input, Job, Outcome, Store, Truth};
use serde_json::{Value, json};

use crate::harness::*;

fn job() -> Job {
    Job::dedupe([Input::path(project_file("tests/data/registry/records.jsonl"))])
}

fn assert_scores_its_own_pairs(outcome: &Outcome, record: impl Fn(&str) -> Value) {
    let pairs = outcome.list_pairs().unwrap();
    let weights = pairs.column("match_weight").unwrap().f64().unwrap().iter().flatten();
    assert!(pairs.height() > 100);
    for ((a, b), weight) in
        texts(&pairs, "id_l").iter().zip(texts(&pairs, "id_r")).zip(weights).step_by(7)
    {
        let score = outcome.score(&record(a), &record(&b)).unwrap();
        assert!((score.match_weight - weight).abs() < 1e-9, "{a} and {b}: {score:?} for {weight}");
    }
}

#[test]
fn it_answers_as_its_folder_does() {
    let folder = Folder::with("records.jsonl", registry());
    let outcome = job().run().unwrap();
    let truth = project_file("tests/data/registry/truth.csv");
    folder.run("dedupe records.jsonl --pairs");
    assert_eq!(
        outcome.explain("212", "831").unwrap().to_string(),
        folder.prints("explain out 212 831")
    );
    assert!(outcome.list_pairs().unwrap().equals_missing(&folder.table("pairs")));
    let below_the_heading = |report: &str| report.split_once("Verdict").unwrap().1.to_owned();
    assert!(below_the_heading(outcome.report()) == below_the_heading(&folder.text("report.html")));
    let f1 = outcome.evaluate(&Truth::entities(truth)).unwrap().f1;
    assert!((f1 - folder.f1(&registry_truth())).abs() < 1e-9);
}

#[test]
fn a_new_pair_scores_as_it_would_have_in_the_run() {
    let records: Vec<Value> =
        registry().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let record = |id: &str| records[id.parse::<usize>().unwrap() - 1].clone();
    assert_scores_its_own_pairs(&job().run().unwrap(), record);

    // These frequencies are of emails, even for two records that have only phones.
    let mut config = serde_json::to_value(job().resolve_config().unwrap()).unwrap();
    for comparison in config["comparisons"].as_array_mut().unwrap() {
        comparison["term_frequency"] = true.into();
    }
    let config: Config = serde_json::from_value(config).unwrap();
    assert_scores_its_own_pairs(&job().config(config).run().unwrap(), record);
}

#[test]
fn its_queue_is_labelled_and_obeyed_without_a_file() {
    let outcome = job().run().unwrap();
    let queue = outcome.review_queue().unwrap();
    assert_eq!(queue.height(), outcome.summary().review_queue);
    let [a, b] = ["id_l", "id_r"].map(|side| texts(&queue, side).swap_remove(0));
    let labels =
        || Input::frame(df!("id_l" => [&*a], "id_r" => [&*b], "label" => ["same"]).unwrap());
    assert_eq!(outcome.evaluate(&Truth::labels_in(labels())).unwrap().recall, 0.0);
    assert!(job().decisions_in(labels()).run().unwrap().explain(&a, &b).unwrap().same_cluster);
}

#[test]
fn a_config_from_a_map_is_checked_and_names_its_key() {
    let config =
        |threshold: Value| Config::from_value(json!({ "cluster": { "threshold": threshold } }));
    assert_eq!(config(0.9.into()).unwrap(), Config::from_toml("cluster.threshold = 0.9").unwrap());
    assert_eq!(config(9.0.into()).unwrap_err().kind(), ErrorKind::Config);
    assert_has(&config("high".into()).unwrap_err().to_string(), &["`cluster.threshold`"]);
}

#[test]
fn a_listener_that_unwinds_leaves_a_store_as_it_was() {
    let folder = Folder::with("f.csv", FIRMS);
    let store = Store::at(folder.path("store.db"));
    Job::dedupe([Input::path(folder.path("f.csv"))]).sync(store.clone()).run().unwrap();
    let before = store.counts().unwrap().to_string();
    let stopping = job().on_progress(|progress| {
        if progress.stage == "cluster" {
            resume_unwind(Box::new(()));
        }
    });
    let sync = stopping.sync(store.clone()).retrain(true).force(true);
    assert!(catch_unwind(AssertUnwindSafe(|| sync.run())).is_err());
    assert_eq!(store.counts().unwrap().to_string(), before);
}
