//! A whole store as a run, for output and for review. Nothing is scored or clustered again.

use foldhash::HashMap;

use crate::block::Population;
use crate::cluster::{self, DECIDED, Entities, Rules, UnionFind};
use crate::compare::Comparers;
use crate::config::Config;
use crate::field::Profiles;
use crate::labels::{Constraints, Label, Resolution};
use crate::model::{Edge, Scorer};
use crate::pipeline::{Manifest, RunData, recipes};
use crate::store::entities::write;
use crate::store::given::decisions::{self, DecisionsTable};
use crate::store::given::records::RecordList;
use crate::store::index::{Index, vectors};
use crate::store::transaction::Transaction;
use crate::{Job, Result, SavedRun};

/// `config` is the store's, with whatever a run has said of input and output.
pub(crate) fn load_run(tx: &mut Transaction, config: Config) -> Result<SavedRun> {
    let (list, index, frequencies) = (RecordList::read(tx, None)?, Index::read(tx)?, tx.frequencies()?);
    let (table, records) = (list.table(tx)?, list.records());
    let is_placed =
        |&record: &u32| index.placements.get(record as usize).is_some_and(|placement| placement.is_placed());
    if records.len() != tx.state.records || !records.iter().all(is_placed) {
        return Err(tx.damaged());
    }
    let obeyed: Vec<Label> =
        tx.state.obeyed.iter().map(|&(a, b, is_same)| Label { rows: (a, b), is_same }).collect();
    let decisions = decisions::by_rows(&obeyed, &records);
    let decided: Vec<_> = decisions.iter().map(|decision| decision.rows).collect();
    let profiles = match config.is_imported() {
        true => Profiles::as_they_are(&table, recipes(&config)),
        false => Profiles::new(&table, recipes(&config), true, &decided),
    };
    let mut profiles = profiles?.counted_by(Some(&frequencies));
    vectors::embed(tx, &config, &mut profiles)?;
    let profile_of = profiles.of_rows();
    let placement = |row: u32| index.placements[records[row as usize] as usize];

    let mut renumbered = vec![None; index.summaries.len()];
    profile_of
        .iter()
        .zip(0..)
        .for_each(|(&profile, row)| renumbered[placement(row).profile as usize] = Some(profile));
    let renumber = |edge: &Edge| {
        let (a, b) = (renumbered[edge.left as usize]?, renumbered[edge.right as usize]?);
        (a != b).then_some(Edge { left: a.min(b), right: a.max(b), ..*edge })
    };
    let mut edges: Vec<Edge> = index.edges.iter().filter_map(renumber).collect();
    edges.sort_unstable_by_key(|edge| (edge.left, edge.right));
    edges.dedup_by_key(|edge| (edge.left, edge.right));
    cluster::add_keyed(&mut edges, &config, &profiles, &Population::Within(profiles.len()));

    let mut ids: Vec<u32> = (0..table.len() as u32).map(|row| placement(row).cluster_id).collect();
    ids.sort_unstable();
    ids.dedup();
    let positions: HashMap<u32, u32> = ids.iter().copied().zip(0..).collect();
    let of_row = (0..table.len() as u32).map(|row| positions[&placement(row).cluster_id]).collect();
    let mut entities = Entities { ids: Some(ids), ..Entities::restore(of_row, &table.order) };
    let members = index.members();
    entities.choose_canonical(|row| write::rank(config.merge.keep, &index, &members, records[row as usize]));

    let constraints = Resolution::of(&decisions, |row| profile_of[row as usize]).constraints;
    let entity_of: Vec<u32> = profiles.records.iter().map(|rows| entities.of_row[rows[0] as usize]).collect();
    let joins = spanning(&edges, &constraints, &entity_of);
    let mut scores = tx.trained()?.scores.clone();
    scores.model = scores.model.with_config(&config);
    let rules = Rules::new(&config, &profiles, constraints, false);
    entities.link(
        &joins,
        &edges,
        &profiles,
        &Scorer::new(&scores.model, Comparers::new(&config, &profiles))?,
        &rules,
    );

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
        storage: Box::new(DecisionsTable { store: tx.store.clone(), records }),
        table,
        profiles,
        data,
    })
}

/// A store does not keep the pairs that joined its clusters. The strongest that would stand in for them.
fn spanning(edges: &[Edge], constraints: &Constraints, entity_of: &[u32]) -> Vec<Edge> {
    let decided = constraints.together.iter().map(|&(left, right)| Edge { left, right, weight: DECIDED });
    let is_inside = |edge: &Edge| entity_of[edge.left as usize] == entity_of[edge.right as usize];
    let mut joins: Vec<Edge> = edges.iter().copied().chain(decided).filter(is_inside).collect();
    joins.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut sets = UnionFind::new(entity_of.len());
    joins.retain(|edge| {
        let is_bridge = sets.find(edge.left) != sets.find(edge.right);
        sets.join(edge.left, edge.right);
        is_bridge
    });
    joins
}
