//! Under key blocking, any series of batches, decisions and erasures gives exactly the clusters
//! that one run over all the records gives.

use std::collections::BTreeMap;

use onefold::polars::prelude::*;
use onefold::{Config, Input, Job, Outcome};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

/// The blocking rules are keys, which find the same pairs in a sync as in a whole run. A search for
/// near values would not, because a value's nearest change as records arrive.
const RULES: &str = "
cluster.threshold = 0.6
exact.keys = [{ url = 'page' }]
model = { prior = 0.1, sample_pairs = 500 }
blocking = [{ rule = 'key', columns = [{ column = 'name', prefix = 3 }] }, { rule = 'key', columns = ['street', 'tax'] }]
";
/// Under this method, even a small sync adds clear matches to their clusters without clustering
/// those again. Under the default, average linkage, only a large sync does.
const CONNECTED_COMPONENTS: &str = "cluster.method = 'connected_components'";
/// The comparisons are left to inference, which scores names with the latest name model. Its scores
/// depend on how common words are, so they are repeatable only with the store's frozen frequencies.
const DEFAULT_MODEL: &str = "
input.subject = 'name'
columns = { name = 'organisation_name', street = 'street', tax = 'identifier' }";
/// These comparisons use no frequencies, so a plain `dedupe` with the store's model must agree too.
const NOT_COUNTING: &str = "
comparisons = [
    { columns = ['name'], levels = [{ test = 'exact' }, { test = 'levenshtein', at_most = 7 }] },
    { columns = ['street'], levels = [{ test = 'exact' }] },
    { columns = ['tax'], preset = 'identifier' },
]";

/// The name, street, tax number and web page of each record, by id.
type Records = BTreeMap<u32, [Option<String>; 4]>;

#[derive(Debug, Clone)]
enum Step {
    Batch(Records),
    Decide(Index, Index, bool),
    Erase(Index),
}

fn batch(sizes: std::ops::Range<usize>) -> impl Strategy<Value = Records> {
    let cell = |chance: f64, pattern: &'static str| prop::option::weighted(chance, pattern);
    let name = cell(0.95, "(Orr|Brook|Tapley|Avocet) (Valves|Valve|Dental)?( Ltd)?");
    prop::collection::btree_map(
        0..40_u32,
        [
            name,
            cell(0.7, "[12] (Mill|Dock) Road"),
            cell(0.3, "4471902[135]"),
            cell(0.1, "[ab]\\.org"),
        ],
        sizes,
    )
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let decide =
        any::<(Index, Index, bool)>().prop_map(|(a, b, is_same)| Step::Decide(a, b, is_same));
    prop::collection::vec(
        prop_oneof![5 => batch(1..8).prop_map(Step::Batch), 2 => decide, 1 => any::<Index>().prop_map(Step::Erase)],
        1..8,
    )
}

fn job(records: &Records) -> Job {
    let column =
        |at: usize| records.values().map(|record| record[at].as_deref()).collect::<Vec<_>>();
    let ids: Vec<u32> = records.keys().copied().collect();
    let frame = df!("id" => ids, "name" => column(0), "street" => column(1), "tax" => column(2), "page" => column(3));
    Job::dedupe([Input::frame(frame.unwrap())]).threads(1)
}

/// Maps each record's id to the least id in its cluster, so that two runs can be compared whatever
/// cluster ids they gave.
fn partition(outcome: &Outcome) -> BTreeMap<String, String> {
    let clusters: BTreeMap<_, _> = texts(outcome.clusters(), "id")
        .into_iter()
        .zip(texts(outcome.clusters(), "cluster_id"))
        .collect();
    let least =
        |cluster: &String| clusters.iter().find(|(_, other)| *other == cluster).unwrap().0.clone();
    clusters.iter().map(|(id, cluster)| (id.clone(), least(cluster))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if server().is_some() { 10 } else { 60 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn batches_agree_with_one_run_on_the_default_model_and_linkage(first in batch(8..20), steps in steps()) {
        check(first, steps, "", DEFAULT_MODEL);
    }

    #[test]
    fn batches_agree_with_one_run_on_other_settings(
        first in batch(8..20),
        steps in steps(),
        (linkage, comparisons) in prop::sample::select(&[
            (CONNECTED_COMPONENTS, DEFAULT_MODEL),
            (CONNECTED_COMPONENTS, NOT_COUNTING),
            ("", NOT_COUNTING),
        ][..]),
    ) {
        check(first, steps, linkage, comparisons);
    }

    #[test]
    fn batches_agree_with_one_run_under_the_users_rules(
        first in batch(8..20),
        steps in steps(),
        linkage in prop::sample::select(&["", CONNECTED_COMPONENTS][..]),
    ) {
        let folder = Folder::with("a.csv", "name,entity\nOrr Valves,A\nBrook Dental,A\nOrr Valve,B\nAvocet Ltd,B\n");
        let rules = format!("{linkage}\nrules = {{ never_across = ['street'], aliases = {:?} }}", folder.path("a.csv"));
        check(first, steps, &rules, NOT_COUNTING);
    }
}

/// Syncs `first` into a new store and applies the steps. Then checks that matching everything again
/// changes neither the clusters nor the length of the review queue.
fn check(first: Records, steps: Vec<Step>, linkage: &str, comparisons: &str) {
    let site = Site::with("d.csv", "");
    let store = site.opened();
    let config = Config::from_toml(&[linkage, RULES, comparisons].concat()).unwrap();
    job(&first).config(config).sync(store.clone()).run().unwrap();
    let mut current = first;
    let mut decisions = Vec::new();
    let write = |decisions: &[(u32, u32, bool)]| {
        let lines: String =
            decisions.iter().map(|(a, b, is_same)| format!("{a},{b},{is_same}\n")).collect();
        std::fs::write(site.path("d.csv"), format!("id_l,id_r,label\n{lines}")).unwrap();
        site.path("d.csv")
    };
    for step in steps {
        let ids: Vec<u32> = current.keys().copied().collect();
        match step {
            Step::Batch(batch) => {
                job(&batch).sync(store.clone()).force(true).run().unwrap();
                current.extend(batch);
            }
            Step::Decide(a, b, is_same) if a.get(&ids) != b.get(&ids) => {
                decisions.push((*a.get(&ids), *b.get(&ids), is_same));
                Job::dedupe([]).decisions(write(&decisions)).sync(store.clone()).run().unwrap();
            }
            Step::Decide(..) => {}
            Step::Erase(record) => {
                let id = *record.get(&ids);
                store.erase([id.to_string()]).unwrap();
                current.remove(&id);
                decisions.retain(|&(a, b, _)| a != id && b != id);
            }
        }
    }

    let whole = |rematch| {
        Job::dedupe([])
            .threads(1)
            .sync(store.clone())
            .rematch(rematch)
            .keep_outcome(true)
            .run()
            .unwrap()
    };
    let series = whole(false);
    let outcome = series.outcome.as_ref().unwrap();
    assert_eq!((series.records, series.clusters), (current.len(), outcome.deduplicated().height()));
    assert_eq!(
        site.sql("SELECT count(*), sum(record_count) FROM clean"),
        format!("{} {}", series.clusters, current.len())
    );
    assert!(comparisons != DEFAULT_MODEL || outcome.config().to_toml().contains("name_model"));
    let at_once = whole(true);
    assert_eq!(partition(outcome), partition(at_once.outcome.as_ref().unwrap()));
    assert_eq!((at_once.merges, at_once.splits, at_once.review_queue), (0, 0, series.review_queue));
    if comparisons == NOT_COUNTING {
        let deduped = job(&current)
            .model(outcome.model().clone())
            .decisions(write(&decisions))
            .run()
            .unwrap();
        assert_eq!(partition(outcome), partition(&deduped));
    }
}
