//! Presents a whole store as a finished run, so that the same code can write, explain and review
//! both. The clusters are read from the store, and not found again.

use std::path::Path;

use rayon::prelude::*;

use crate::base::ids::EntityId;
use crate::base::packed::IdMap;
use crate::config::Config;
use crate::jobs::pipeline::{Manifest, Origin, RunData};
use crate::resolve::cluster::{self, ALIASED, DECIDED, Rules, UnionFind};
use crate::resolve::labels::Resolution;
use crate::resolve::merge::weight;
use crate::score::block::Population;
use crate::score::matcher::{Grouping, MatchPlan, Matcher};
use crate::score::model::Edge;

use crate::store::given::decisions;
use crate::store::given::reviews::DecisionsTable;
use crate::store::golden::members::Members;
use crate::store::index::vectors;
use crate::store::migrate::{self, Derived};
use crate::store::transaction::Transaction;
use crate::{Job, Result, SavedRun, Store};

/// Reads the store as a run. `config` is the store's, with this run's options for input and output.
pub(crate) fn load_run(tx: &mut Transaction, config: Config) -> Result<SavedRun> {
    let Members { records, mut table, mut entities, curation } = Members::read_all(tx)?;
    table.worth = weight::worth(&table, &config, &curation)?;
    let Derived { index, frequencies } = migrate::read(tx)?;
    if records.len() != tx.state.records || !records.iter().all(|&it| index.has_record(it)) {
        return Err(tx.damaged());
    }
    let decisions = decisions::by_rows(&tx.state.obeyed_labels(), &records);
    let decided: Vec<_> = decisions.iter().map(|decision| decision.rows).collect();
    let mut scores = tx.trained()?.scores.clone();
    scores.model = scores.model.with_config(&config);
    let matcher = Matcher::new(
        MatchPlan::new(config.clone()),
        scores.model.clone(),
        Some(frequencies.clone()),
    );
    let mut profiles = matcher.prepare(&table, Grouping::Copies { decided: &decided })?;
    vectors::embed(tx, &config, &mut profiles)?;
    let profile_of = profiles.of_rows();

    let mut renumbered = IdMap::below(profiles.len());
    for (&record, &profile) in records.iter().zip(&profile_of).rev() {
        renumbered.insert(index.profile_of(record), profile);
    }
    let edges = index.edges().filter_map(|edge| edge.renumbered(|it| renumbered.get(it).copied()));
    let mut edges: Vec<Edge> = edges.filter(|edge| edge.left != edge.right).collect();
    edges.sort_unstable_by_key(Edge::ends);
    edges.dedup_by_key(|edge| edge.ends());
    cluster::add_keyed(&mut edges, &config, &profiles, &Population::Within(profiles.len()));

    let constraints = Resolution::of(&decisions, |row| profile_of[row]).constraints;
    let entity_of: Vec<EntityId> =
        profiles.records.iter().map(|rows| entities.of_row[rows[0]]).collect();
    let rules = Rules::new(&config, &profiles, constraints, false);
    let joins = spanning(&edges, &rules, &entity_of);
    entities.link(&joins, &edges, &profiles, &matcher.scorer(&profiles)?, &rules);

    let mut manifest = Manifest::new(&Job::dedupe([]), &table, config, scores, rules.constraints);
    manifest.is_from_store = true;
    let data = RunData {
        manifest,
        profile_of,
        entities,
        edges,
        joins,
        frequencies: Some(frequencies),
        vectors: Default::default(),
    };
    Ok(SavedRun {
        origin: Box::new(Edition { store: tx.store.clone(), edition: tx.edition_read()? }),
        storage: Box::new(DecisionsTable { store: tx.store.clone(), records }),
        table,
        profiles,
        data,
        curation,
    })
}

/// Remembers which edition of a store was read, so that a review can notice a later sync.
struct Edition {
    store: Store,
    edition: u64,
}

impl Origin for Edition {
    fn folder(&self) -> Option<&Path> {
        None
    }

    fn newer(&self) -> Result<Option<SavedRun>> {
        (self.store.edition()? != self.edition).then(|| self.store.run()).transpose()
    }
}

/// Picks the strongest pairs that connect each cluster. A store does not keep the pairs that really
/// joined its clusters, so explanations use these in their place.
fn spanning(edges: &[Edge], rules: &Rules, entity_of: &[EntityId]) -> Vec<Edge> {
    let together = rules.constraints.together.iter();
    let decided = together.map(|&(left, right)| Edge { left, right, weight: DECIDED });
    let aliased = rules.aliased_pairs().map(|(left, right)| Edge { left, right, weight: ALIASED });
    let is_inside = |edge: &Edge| entity_of[edge.left] == entity_of[edge.right];
    let mut joins: Vec<Edge> =
        edges.iter().copied().chain(decided).chain(aliased).filter(is_inside).collect();
    joins.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut sets = UnionFind::new(entity_of.len());
    joins.retain(|edge| {
        let is_bridge = sets.find(edge.left) != sets.find(edge.right);
        sets.join(edge.left, edge.right);
        is_bridge
    });
    joins
}
