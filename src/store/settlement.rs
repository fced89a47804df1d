//! Writes what matching has found: each record's cluster, the entities, and the log.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;

use super::database::tables::{ENTITIES, EVENTS, RECORDS};
use super::database::{Action, row};
use super::doubts::Doubts;
use super::index::Index;
use super::ledger::Ledger;
use super::succession::{Event, Succession, Turn};
use super::tracking::Tracked;
use super::verdicts::{AUTOMATIC, Verdicts};
use crate::Result;
use crate::config::Keep;
use crate::model::probability;
use crate::packed::Lists;

pub(super) struct Settlement<'a> {
    pub index: Index,
    /// Each profile's records.
    pub members: Lists<u32>,
    /// The records of each entity that may have changed, in order.
    pub entities: Vec<Vec<u32>>,
    pub tracked: &'a Tracked,
    pub verdicts: &'a Verdicts,
}

/// The canonical record is the one with the least of these: as in a whole run, the fullest and then
/// the most repeated.
pub(super) fn rank(keep: Keep, index: &Index, members: &Lists<u32>, record: u32) -> impl Ord + use<> {
    let profile = index.seats[record as usize].profile;
    let merit =
        (keep == Keep::Best).then(|| (index.heads[profile as usize].completeness, members[profile].len()));
    (Reverse(merit), record)
}

impl Settlement<'_> {
    /// Gives how many merges and how many splits were logged. With `compact`, nothing stays of
    /// profiles that are gone.
    pub fn write(mut self, ledger: &mut Ledger, compact: bool) -> Result<(usize, usize)> {
        self.entities.sort_unstable_by_key(|records| records[0]);
        let last_old = ledger.state.last_cluster_id;
        let Succession { ids, retired, events } =
            Succession::of(&self.entities, &self.index, &mut ledger.state.last_cluster_id);
        for (records, &id) in self.entities.iter().zip(&ids) {
            records.iter().for_each(|&record| self.index.seats[record as usize].cluster_id = id);
        }
        let (cluster_ids, config) = (self.index.cluster_ids(), ledger.trained()?.config().clone());
        let mut is_touched = vec![false; ledger.state.last_cluster_id as usize + 1];
        ids.iter().chain(retired.iter().map(|(id, _)| id)).for_each(|&id| is_touched[id as usize] = true);
        let Self { index, members, entities, verdicts, .. } = &self;
        let canonical = |records: &Vec<u32>| {
            records.iter().copied().min_by_key(|&record| rank(config.merge.keep, index, members, record))
        };
        // The database keeps one thread busy.
        let meanwhile = || {
            let chosen = ids.par_iter().copied().zip(entities.par_iter().map(canonical)).collect();
            (
                chosen,
                Doubts::find(index, members, &cluster_ids, is_touched, &verdicts.labels(), &config.cluster),
            )
        };
        let (written, (chosen, doubts)) = rayon::join(|| self.write_records(ledger, &cluster_ids), meanwhile);
        written.and_then(|()| write_entities(ledger, chosen, last_old))?;
        retire(ledger, &retired)?;
        self.log(ledger, &events)?;
        doubts.write(ledger, index, members)?;

        let state = &mut ledger.state;
        state.records = self.members.items().len();
        state.clusters = state.clusters + (state.last_cluster_id - last_old) as usize - retired.len();
        state.obeyed = self.verdicts.triples();
        if compact
            || 2 * self.members.iter().filter(|records| records.is_empty()).count() > self.members.len()
        {
            self.index.compact(ledger)?;
        }
        self.index.write(ledger)?;
        let count = |turn| events.iter().filter(|event| event.turn == turn).count();
        Ok((count(Turn::Merge), count(Turn::Split)))
    }

    fn write_records(&self, ledger: &mut Ledger, cluster_ids: &[u32]) -> Result<()> {
        let Self { index, tracked, .. } = self;
        let has_moved =
            |&record: &u32| index.seats[record as usize].cluster_id != index.seat_before(record).cluster_id;
        let mut moved: Vec<u32> = self.entities.iter().flatten().copied().filter(has_moved).collect();
        moved.sort_unstable();
        let (mut strongest, mut is_wanted) = (HashMap::<u32, f32>::default(), vec![false; index.heads.len()]);
        moved.iter().for_each(|&record| is_wanted[index.seats[record as usize].profile as usize] = true);
        let wanted = index
            .edges
            .par_iter()
            .filter(|edge| is_wanted[edge.left as usize] || is_wanted[edge.right as usize]);
        for edge in wanted
            .filter(|edge| cluster_ids[edge.left as usize] == cluster_ids[edge.right as usize])
            .collect::<Vec<_>>()
        {
            for end in [edge.left, edge.right] {
                strongest
                    .entry(end)
                    .and_modify(|weight| *weight = weight.max(edge.weight))
                    .or_insert(edge.weight);
            }
        }
        let (now, seat) = (ledger.now, |record: u32| index.seats[record as usize]);
        let link =
            |record: u32| strongest.get(&seat(record).profile).map(|&weight| probability(weight.into()));

        let old = moved.into_iter().filter(|&record| index.seat_before(record).cluster_id > 0);
        let old = old.map(|record| row![record, seat(record).cluster_id, now, link(record)]);
        ledger.database.write(&RECORDS, Action::Update(&["cluster_id", "placed_at", "probability"]), old)?;
        let new = tracked.new_records().map(|(own, source, id)| {
            let (digest, cluster_id) =
                (tracked.batch.digests[own.row as usize] as i64, seat(own.record).cluster_id);
            row![
                own.record,
                source,
                id,
                own.version,
                digest,
                now,
                now,
                now,
                false,
                cluster_id,
                now,
                link(own.record)
            ]
        });
        ledger.database.write(&RECORDS, Action::Insert, new)
    }

    /// An event is a reviewer's if a fresh decision is on records of both its clusters.
    fn log(&self, ledger: &mut Ledger, events: &[Event]) -> Result<()> {
        let mut makers = HashMap::default();
        for verdict in self.verdicts.fresh(&ledger.state) {
            let (a, b) = verdict.label.rows;
            let ids = [a, b].map(|record| {
                [self.index.seat_before(record).cluster_id, self.index.seats[record as usize].cluster_id]
            });
            makers.extend(ids.map(|[from, to]| ((from, to), verdict.reviewer.as_str())));
        }
        let (now, last) = (ledger.now, ledger.database.integer("SELECT max(number) FROM onefold_events")?);
        let rows = events.iter().zip(last + 1..).map(|(&Event { turn, from, to, records }, number)| {
            row![
                number,
                now,
                turn.name(),
                from,
                to,
                records,
                makers.get(&(from, to)).copied().unwrap_or(AUTOMATIC)
            ]
        });
        ledger.database.write(&EVENTS, Action::Insert, rows)
    }
}

/// Takes each entity's id and canonical record.
fn write_entities(ledger: &mut Ledger, mut all: Vec<(u32, Option<u32>)>, last_old: u32) -> Result<()> {
    all.sort_unstable();
    let (old, new) = all.split_at(all.partition_point(|&(id, _)| id <= last_old));
    ledger.database.write(
        &ENTITIES,
        Action::Update(&["canonical"]),
        old.iter().map(|&(id, canonical)| row![id, canonical]),
    )?;
    ledger.database.write(
        &ENTITIES,
        Action::Insert,
        new.iter().map(|&(id, canonical)| row![id, canonical, None::<u32>]),
    )
}

/// Ids that were retired into these follow them, so that a successor is always in use.
fn retire(ledger: &mut Ledger, retired: &[(u32, Option<u32>)]) -> Result<()> {
    let (successors, mut all): (HashMap<_, _>, _) = (retired.iter().copied().collect(), retired.to_vec());
    let keys = retired.iter().map(|&(id, _)| row![id]);
    ledger.database.find(&ENTITIES, &["successor"], keys, &["cluster_id", "successor"], |row| {
        all.push((row[0].number(), successors[&row[1].number()]));
    })?;
    let rows = all.into_iter().map(|(id, successor)| row![id, None::<u32>, successor]);
    ledger.database.write(&ENTITIES, Action::Update(&["canonical", "successor"]), rows)
}
