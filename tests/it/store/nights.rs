//! Random sequences of every command that writes to a store, held against a plain model of it.

use std::collections::{BTreeMap, BTreeSet};

use onefold::polars::prelude::*;
use onefold::{Config, Input, Job, Store};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::feed::Replica;
use super::*;

const UNDO_DEPTH: usize = 3;

/// By id, the two values that records match by, and an amount.
type Batch = BTreeMap<u32, (u8, u8, i64)>;

#[derive(Debug, Clone)]
enum Step {
    Sync { batch: Batch, is_snapshot: bool },
    DryRun(Batch),
    Undo,
    Decide(Index, Index, bool),
    Override(Index),
    Erase(Index),
    ReadFeed,
}

fn batch(sizes: std::ops::Range<usize>) -> impl Strategy<Value = Batch> {
    prop::collection::btree_map(0..16_u32, (0..12_u8, 0..24_u8, 1..100_i64), sizes)
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        6 => (batch(1..8), any::<bool>()).prop_map(|(batch, is_snapshot)| Step::Sync { batch, is_snapshot }),
        1 => batch(1..8).prop_map(Step::DryRun),
        4 => Just(Step::Undo),
        2 => any::<(Index, Index, bool)>().prop_map(|(a, b, is_same)| Step::Decide(a, b, is_same)),
        2 => any::<Index>().prop_map(Step::Override),
        2 => any::<Index>().prop_map(Step::Erase),
        2 => Just(Step::ReadFeed),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if server().is_some() { 12 } else { 100 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn nothing_is_lost(first in batch(5..10), steps in prop::collection::vec(step(), 4..16)) {
        let mut trial = Trial::begin(first);
        for step in steps {
            trial.take(step);
            trial.check();
        }
        trial.take(Step::ReadFeed);
        assert_eq!(Replica::default().catch_up(&trial.site).golden(), trial.replica.golden());
    }
}

#[derive(Clone)]
struct Record {
    values: (u8, u8, i64),
    is_missing: bool,
}

/// What a sync found.
struct Night {
    records: BTreeMap<u32, Record>,
    /// None once an erasure has changed what an undo must give back.
    views: Option<[String; 6]>,
}

struct Override {
    /// None while an undo has taken its entity away.
    made_on: Option<i64>,
    canonical: Option<u32>,
    value: String,
}

struct Trial {
    site: Site,
    store: Store,
    records: BTreeMap<u32, Record>,
    nights: Vec<Night>,
    decisions: BTreeMap<(u32, u32), bool>,
    overrides: Vec<Override>,
    /// How often each id has been erased, which its records' `tag` tells.
    erasures: BTreeMap<u32, usize>,
    replica: Replica,
    days: i64,
}

impl Trial {
    fn begin(first: Batch) -> Self {
        let site = Site::with("d.csv", "");
        let mut trial = Self {
            store: site.opened(),
            site,
            records: BTreeMap::new(),
            nights: Vec::new(),
            decisions: BTreeMap::new(),
            overrides: Vec::new(),
            erasures: BTreeMap::new(),
            replica: Replica::default(),
            days: 0,
        };
        trial.sync(&first, false);
        trial
    }

    fn take(&mut self, step: Step) {
        let ids = Vec::from_iter(self.records.keys().copied());
        match step {
            Step::Sync { batch, is_snapshot } => {
                self.nights
                    .push(Night { records: self.records.clone(), views: Some(self.views()) });
                self.nights.drain(..self.nights.len().saturating_sub(UNDO_DEPTH));
                self.sync(&batch, is_snapshot);
            }
            Step::DryRun(batch) => {
                let before = self.site.dump();
                self.job(&batch).snapshot(true).dry_run(true).keep_outcome(true).run().unwrap();
                assert!(self.site.dump() == before);
            }
            Step::Undo => self.undo(),
            Step::ReadFeed => {
                assert_eq!(self.replica.catch_up(&self.site).golden(), self.site.golden());
            }
            // An undo can leave a store with none, once the earlier records have been erased.
            _ if ids.is_empty() => {}
            Step::Decide(a, b, is_same) => self.decide(*a.get(&ids), *b.get(&ids), is_same),
            Step::Override(record) => self.set_value(*record.get(&ids)),
            Step::Erase(record) => self.erase(*record.get(&ids)),
        }
    }

    fn job(&mut self, batch: &Batch) -> onefold::SyncJob {
        let text = |spell: &dyn Fn(u32, (u8, u8, i64)) -> String| {
            Vec::from_iter(batch.iter().map(|(&id, &values)| spell(id, values)))
        };
        let frame = df!(
            "id" => Vec::from_iter(batch.keys().copied()),
            "a" => text(&|_, (a, ..)| format!("alder{a}")),
            "b" => text(&|_, (_, b, _)| format!("birch{b}")),
            "amount" => Vec::from_iter(batch.values().map(|values| values.2)),
            "tag" => text(&|id, _| self.tag(id)),
        );
        let config =
            format!("{EITHER}\nmerge.columns.amount = 'sum'\nsync.undo_depth = {UNDO_DEPTH}");
        self.days += 1;
        Job::dedupe([Input::frame(frame.unwrap())])
            .config(Config::from_toml(&config).unwrap())
            .threads(1)
            .sync(self.store.clone())
            .as_of(format!("2026-01-{:02}", self.days))
            .force(true)
    }

    fn tag(&self, id: u32) -> String {
        format!("tag-{id}-{}-", self.erasures.get(&id).unwrap_or(&0))
    }

    fn sync(&mut self, batch: &Batch, is_snapshot: bool) {
        let last_id = self.current_ids().into_keys().max().unwrap_or(0);
        let synced = self.job(batch).snapshot(is_snapshot).keep_outcome(true).run().unwrap();
        self.records.values_mut().for_each(|record| record.is_missing |= is_snapshot);
        self.records
            .extend(batch.iter().map(|(&id, &values)| (id, Record { values, is_missing: false })));
        let clusters = self.clusters();
        for made in self.overrides.iter_mut().filter(|made| made.made_on.is_none()) {
            made.made_on =
                clusters.get(&made.canonical.unwrap()).copied().filter(|&id| id > last_id);
        }
        assert_eq!(rows(synced.outcome.as_ref().unwrap().deduplicated()), self.site.golden());
        assert_eq!(self.store.changes(None).unwrap(), synced.changes);
        self.check_partition(&clusters);
    }

    fn undo(&mut self) {
        let before = self.site.dump();
        let Some(night) = self.nights.pop() else {
            assert!(self.store.undo().is_err() && self.site.dump() == before);
            return;
        };
        assert_eq!(self.store.undo().unwrap().remaining, self.nights.len());
        self.records = night.records;
        night.views.into_iter().for_each(|views| assert_eq!(self.views(), views));
        let kept = self.site.sql("SELECT value FROM onefold_overrides WHERE cluster_id IS NULL");
        for made in self.overrides.iter_mut().filter(|made| kept.contains(&made.value)) {
            made.made_on = None;
        }
        self.drop_ended_overrides();
    }

    fn decide(&mut self, a: u32, b: u32, is_same: bool) {
        let pair = (a.min(b), a.max(b));
        if a != b && !self.decisions.contains_key(&pair) {
            let label = if is_same { "same" } else { "different" };
            std::fs::write(self.site.path("d.csv"), format!("id_l,id_r,label\n{a},{b},{label}"))
                .unwrap();
            self.site.prints(&self.site.on("review --import d.csv --reviewer kim"));
            self.decisions.insert(pair, is_same);
        }
    }

    fn set_value(&mut self, record: u32) {
        let id = self.clusters()[&record];
        let canonical = self.site.sql(&format!("SELECT id FROM clean WHERE cluster_id = {id}"));
        let value = format!("set-{}-", self.store.runs().unwrap().last());
        self.store.override_value(id, "b", Some(&value), "kim").unwrap();
        self.overrides.retain(|made| made.made_on != Some(id));
        self.overrides.push(Override {
            made_on: Some(id),
            canonical: canonical.parse().ok(),
            value,
        });
    }

    fn erase(&mut self, id: u32) {
        self.store.erase([id.to_string()]).unwrap();
        *self.erasures.entry(id).or_default() += 1;
        self.records.remove(&id);
        self.decisions.retain(|&(a, b), _| a != id && b != id);
        for night in &mut self.nights {
            night.records.remove(&id);
            night.views = None;
        }
        self.overrides
            .iter_mut()
            .for_each(|made| made.canonical.take_if(|record| *record == id).map_or((), drop));
        self.drop_ended_overrides();
    }

    /// Those whose entity has ended with its erased records, or could never be found again.
    fn drop_ended_overrides(&mut self) {
        let current = self.current_ids();
        self.overrides.retain(|made| {
            made.made_on.map_or(made.canonical.is_some(), |id| current[&id].is_some())
        });
    }

    fn views(&self) -> [String; 6] {
        ["records", "clean", "variants", "history", "cluster_log", "cluster_ids"].map(|view| {
            let rows = self.site.sql(&format!("SELECT * FROM {view}"));
            Vec::from_iter(BTreeSet::from_iter(rows.split(" | "))).join("\n")
        })
    }

    fn numbers(&self, sql: &str) -> impl Iterator<Item = (i64, Option<i64>)> + use<> {
        let rows = self.site.rows(sql).unwrap_or_default();
        rows.into_iter().map(|row| (row[0].parse().unwrap(), row[1].parse().ok()))
    }

    fn clusters(&self) -> BTreeMap<u32, i64> {
        let rows = self.numbers("SELECT id, cluster_id FROM records");
        rows.map(|(id, cluster)| (id as u32, cluster.unwrap())).collect()
    }

    fn current_ids(&self) -> BTreeMap<i64, Option<i64>> {
        self.numbers("SELECT * FROM cluster_ids").collect()
    }

    /// Entities are the connected records, save where a decision parts some of them.
    fn check_partition(&self, clusters: &BTreeMap<u32, i64>) {
        let mut component = BTreeMap::from_iter(self.records.keys().map(|&id| (id, id)));
        let pairs = || self.records.iter().flat_map(|a| self.records.iter().map(move |b| (a, b)));
        for ((a, one), (b, other)) in pairs() {
            let is_alike = one.values.0 == other.values.0 || one.values.1 == other.values.1;
            if is_alike || self.decisions.get(&(*a, *b)) == Some(&true) {
                let (from, to) = (component[a], component[b]);
                component
                    .values_mut()
                    .filter(|member| **member == from)
                    .for_each(|member| *member = to);
            }
        }
        let is_disputed = |id: &u32| {
            let has = |other: &u32| component.get(other) == Some(&component[id]);
            self.decisions.iter().any(|((a, b), is_same)| !is_same && has(a) && has(b))
        };
        for ((a, _), (b, _)) in pairs().filter(|((a, _), _)| !is_disputed(a)) {
            assert_eq!(clusters[a] == clusters[b], component[a] == component[b], "{a} and {b}");
        }
    }

    fn check(&self) {
        let sorted =
            |rows: String| BTreeSet::from_iter(rows.split_terminator(" | ").map(String::from));
        let records =
            self.records.iter().map(|(id, Record { values: (a, b, amount), is_missing })| {
                format!("{id} alder{a} birch{b} {amount} {}", u8::from(*is_missing))
            });
        let stored = "SELECT r.id, a, b, amount, missing FROM records r JOIN variants v ON v.record_id = r.id";
        assert_eq!(sorted(self.site.sql(stored)), records.collect());
        let kept = self.site.sql("SELECT count(*) FROM decisions WHERE maker = 'kim'");
        assert_eq!(kept, self.decisions.len().to_string());
        let values = self.overrides.iter().map(|made| made.value.clone());
        assert_eq!(sorted(self.site.sql("SELECT value FROM overrides")), values.collect());

        let golden = "SELECT g.cluster_id, g.record_count, amount, missing, CASE WHEN b LIKE 'set%' THEN b END
            FROM golden g JOIN entity_status s ON s.cluster_id = g.cluster_id";
        assert_eq!(sorted(self.site.sql(golden)), self.golden());

        let dump = self.site.dump().concat();
        for (id, times) in &self.erasures {
            assert!((0..*times).all(|time| !dump.contains(&format!("tag-{id}-{time}-"))), "{id}");
        }
    }

    fn golden(&self) -> BTreeSet<String> {
        let mut entities = BTreeMap::<i64, Vec<&Record>>::new();
        for (id, cluster) in self.clusters() {
            entities.entry(cluster).or_default().push(&self.records[&id]);
        }
        let current = self.current_ids();
        let row = |(id, records): (i64, Vec<&Record>)| {
            let is_missing = records.iter().all(|record| record.is_missing);
            let counted = records.iter().filter(|record| record.is_missing == is_missing);
            let total: i64 = counted.map(|record| record.values.2).sum();
            let is_own = |made: &&Override| made.made_on.and_then(|on| current[&on]) == Some(id);
            let value = self.overrides.iter().rfind(is_own).map_or("null", |made| &made.value);
            format!("{id} {} {total} {} {value}", records.len(), u8::from(is_missing))
        };
        entities.into_iter().map(row).collect()
    }
}
