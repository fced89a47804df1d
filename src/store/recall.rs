//! A whole store as a run, for output and for review. Nothing is scored or clustered again.

use foldhash::HashMap;

use super::index::Index;
use super::ledger::Ledger;
use super::roll::Roll;
use super::verdicts::{self, StoreBook};
use super::{settlement, vectors};
use crate::block::Population;
use crate::cluster::{self, DECIDED, Entities, Rules, UnionFind};
use crate::compare::Comparers;
use crate::config::Config;
use crate::field::Profiles;
use crate::labels::{Constraints, Label, Resolution};
use crate::model::{Edge, Scorer};
use crate::pipeline::{Kept, Manifest, recipes};
use crate::{Job, Result, SavedRun};

/// `config` is the store's, with whatever a run has said of input and output.
pub(super) fn recall(ledger: &mut Ledger, config: Config) -> Result<SavedRun> {
    let (roll, index, census) = (Roll::read(ledger, None)?, Index::read(ledger)?, ledger.census()?);
    let (table, records) = (roll.table(ledger)?, roll.records());
    let is_seated = |&record: &u32| index.seats.get(record as usize).is_some_and(|seat| seat.is_taken());
    if records.len() != ledger.state.records || !records.iter().all(is_seated) {
        return Err(ledger.damaged());
    }
    let obeyed: Vec<Label> =
        ledger.state.obeyed.iter().map(|&(a, b, is_same)| Label { rows: (a, b), is_same }).collect();
    let decisions = verdicts::by_rows(&obeyed, &records);
    let decided: Vec<_> = decisions.iter().map(|decision| decision.rows).collect();
    let profiles = match config.is_imported() {
        true => Profiles::as_they_are(&table, recipes(&config)),
        false => Profiles::new(&table, recipes(&config), true, &decided),
    };
    let mut profiles = profiles?.counted_by(Some(&census));
    vectors::embed(ledger, &config, &mut profiles)?;
    let profile_of = profiles.of_rows();
    let seat = |row: u32| index.seats[records[row as usize] as usize];

    let mut renumbered = vec![None; index.heads.len()];
    profile_of
        .iter()
        .zip(0..)
        .for_each(|(&profile, row)| renumbered[seat(row).profile as usize] = Some(profile));
    let renumber = |edge: &Edge| {
        let (a, b) = (renumbered[edge.left as usize]?, renumbered[edge.right as usize]?);
        (a != b).then_some(Edge { left: a.min(b), right: a.max(b), ..*edge })
    };
    let mut edges: Vec<Edge> = index.edges.iter().filter_map(renumber).collect();
    edges.sort_unstable_by_key(|edge| (edge.left, edge.right));
    edges.dedup_by_key(|edge| (edge.left, edge.right));
    cluster::add_keyed(&mut edges, &config, &profiles, &Population::Within(profiles.len()));

    let mut ids: Vec<u32> = (0..table.len() as u32).map(|row| seat(row).cluster_id).collect();
    ids.sort_unstable();
    ids.dedup();
    let positions: HashMap<u32, u32> = ids.iter().copied().zip(0..).collect();
    let of_row = (0..table.len() as u32).map(|row| positions[&seat(row).cluster_id]).collect();
    let mut entities = Entities { ids: Some(ids), ..Entities::restore(of_row, &table.order) };
    let members = index.members();
    entities
        .choose_canonical(|row| settlement::rank(config.merge.keep, &index, &members, records[row as usize]));

    let constraints = Resolution::of(&decisions, |row| profile_of[row as usize]).constraints;
    let entity_of: Vec<u32> = profiles.records.iter().map(|rows| entities.of_row[rows[0] as usize]).collect();
    let joins = spanning(&edges, &constraints, &entity_of);
    let mut scores = ledger.trained()?.scores.clone();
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
    let kept = Kept {
        manifest,
        profile_of,
        entities,
        edges,
        joins,
        census: Some(census),
        vectors: Default::default(),
    };
    Ok(SavedRun { book: Box::new(StoreBook { store: ledger.store.clone(), records }), table, profiles, kept })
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
