//! Under key blocking and connected components, batches give exactly what one run gives.

use std::collections::BTreeMap;

use onefold::polars::prelude::*;
use onefold::{Config, Input, Job, Outcome, Store};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

const RULES: &str = "
cluster = { method = 'connected_components', threshold = 0.6 }
exact.keys = [{ url = 'page' }]
model = { prior = 0.1, sample_pairs = 500 }
blocking = [{ rule = 'key', columns = [{ column = 'name', prefix = 3 }] }, { rule = 'key', columns = ['street', 'tax'] }]
";
/// These depend on how common words and values are, so the store's frequencies must be frozen.
const COUNTING: &str = "
columns = { street = 'street' }
comparisons = [
    { columns = ['name'], preset = 'organisation_name', term_frequency = true },
    { columns = ['street'], preset = 'place' },
    { columns = ['tax'], preset = 'identifier' },
]";
const NOT_COUNTING: &str = "
comparisons = [
    { columns = ['name'], levels = [{ test = 'exact' }, { test = 'levenshtein', at_most = 7 }] },
    { columns = ['street'], levels = [{ test = 'exact' }] },
    { columns = ['tax'], preset = 'identifier' },
]";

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

/// Each record's id, with the least of those in its cluster.
fn partition(outcome: &Outcome) -> BTreeMap<String, String> {
    let clusters: BTreeMap<_, _> = texts(outcome.clusters(), "id")
        .into_iter()
        .zip(texts(outcome.clusters(), "cluster_id"))
        .collect();
    let least =
        |cluster: &String| clusters.iter().find(|(_, own)| *own == cluster).unwrap().0.clone();
    clusters.iter().map(|(id, cluster)| (id.clone(), least(cluster))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if server().is_some() { 20 } else { 120 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn batches_agree_with_one_run(first in batch(8..20), steps in steps(), counts: bool) {
        check(first, steps, if counts { COUNTING } else { NOT_COUNTING });
    }
}

fn check(first: Records, steps: Vec<Step>, comparisons: &str) {
    let site = Site::with("d.csv", "");
    let store = Store::at(&site.store);
    let config = Config::from_toml(&[RULES, comparisons].concat()).unwrap();
    job(&first).config(config).sync(store.clone()).run().unwrap();
    let mut all = first;
    let mut decisions = Vec::new();
    let write = |decisions: &[(u32, u32, bool)]| {
        let lines: String =
            decisions.iter().map(|(a, b, is_same)| format!("{a},{b},{is_same}\n")).collect();
        std::fs::write(site.path("d.csv"), format!("id_l,id_r,label\n{lines}")).unwrap();
        site.path("d.csv")
    };
    for step in steps {
        let ids: Vec<u32> = all.keys().copied().collect();
        match step {
            Step::Batch(batch) => {
                job(&batch).sync(store.clone()).force(true).run().unwrap();
                all.extend(batch);
            }
            Step::Decide(a, b, is_same) if a.get(&ids) != b.get(&ids) => {
                decisions.push((*a.get(&ids), *b.get(&ids), is_same));
                Job::dedupe([]).decisions(write(&decisions)).sync(store.clone()).run().unwrap();
            }
            Step::Decide(..) => {}
            Step::Erase(record) => {
                let id = *record.get(&ids);
                store.erase([id.to_string()]).unwrap();
                all.remove(&id);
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
    assert_eq!((series.records, series.clusters), (all.len(), outcome.deduplicated().height()));
    assert_eq!(
        site.sql("SELECT count(*), sum(record_count) FROM clean"),
        format!("{} {}", series.clusters, all.len())
    );
    let at_once = whole(true);
    assert_eq!(partition(outcome), partition(at_once.outcome.as_ref().unwrap()));
    assert_eq!((at_once.merges, at_once.splits, at_once.review_queue), (0, 0, series.review_queue));
    if comparisons == NOT_COUNTING {
        let deduped =
            job(&all).model(outcome.model().clone()).decisions(write(&decisions)).run().unwrap();
        assert_eq!(partition(outcome), partition(&deduped));
    }
}
