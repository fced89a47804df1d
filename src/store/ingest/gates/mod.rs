//! Stops a sync that looks like a mistake before it commits.
//!
//! A gate closes when some share, such as that of the records which would go missing, passes its
//! limit. In a small store or batch a few records are a large share, so the count must also be too
//! large to put down to chance.

mod columns;
mod names;

use foldhash::HashMap;

use super::changes::Tracked;
use crate::base::ids::RecordId;
use crate::base::numbers;
use crate::config::Gates;
use crate::io::table::{Source, Table};
use crate::store::Synced;
use crate::store::db::row;
use crate::store::db::tables::RECORDS;
use crate::store::given::state::State;
use crate::store::runs::changes::Change;
use crate::store::transaction::Transaction;
use crate::{Error, Result, Verdict};

/// A share that passes its limit is never put down to chance once it counts this many records or
/// entities.
const MANY: usize = 50;
/// A store of fewer records may well grow severalfold in a night, as it is first being filled.
const FILLED_STORE: usize = 1000;

/// One source's part of a batch, beside what the store had of it.
struct SourceBatch<'a> {
    tracked: &'a Tracked,
    source: &'a Source,
    /// The batch's rows whose records have changed.
    changed: Vec<RecordId>,
    /// The stored values of each changed record, in the same order as `changed`.
    before: Table,
}

/// A gate that has closed, with its cause and what the user can do about it.
pub(crate) struct Stop {
    /// The gate's key in `[sync.gates]`, if it has a limit there.
    gate: Option<&'static str>,
    cause: String,
    mend: String,
}

pub(crate) struct Gatekeeper {
    /// The limits, or `None` if the run is forced or the store is below `from_records`.
    gates: Option<Gates>,
    /// This field and those below describe the store as the sync found it.
    records: usize,
    /// How many records have been added or changed since the model was trained.
    since_training: usize,
    clusters: usize,
    was_poor: bool,
    sources: Vec<String>,
    columns: Vec<String>,
    stops: Vec<Stop>,
}

impl Gatekeeper {
    pub fn new(gates: &Gates, state: &State, is_forced: bool) -> Self {
        let checks = state.trained.as_ref().and_then(|trained| trained.checks.as_ref());
        Self {
            gates: (!is_forced && state.records >= gates.from_records.unwrap_or(0))
                .then(|| gates.clone()),
            records: state.records,
            since_training: state.trained.as_ref().map_or(0, |trained| trained.arrivals),
            clusters: state.clusters,
            was_poor: checks.is_some_and(|checks| checks.verdict() == Verdict::Poor),
            sources: state.id_columns.keys().cloned().collect(),
            columns: state.schema.names().map(String::from).collect(),
            stops: Vec::new(),
        }
    }

    /// Checks a batch before anything is matched. A run that `retrains` may bring other columns or
    /// many more records. But retraining mends no export that is cut short, doubled, emptied or of
    /// other firms, so those gates still hold.
    pub fn check_batch(
        &mut self,
        tx: &mut Transaction,
        tracked: &Tracked,
        retrains: bool,
    ) -> Result<()> {
        let Some(gates) = self.gates.clone().filter(|_| self.records > 0) else { return Ok(()) };
        for (position, source) in tracked.batch.table.sources.iter().enumerate() {
            if self.sources.contains(&source.name) {
                let changed = Vec::from_iter(tracked.rows_of(source, Change::Changed));
                let versions = changed.iter().map(|&row| tracked.version_before(row));
                let before = tx.table(&Vec::from_iter(versions), |_| true)?;
                let batch = SourceBatch { tracked, source, changed, before };
                let trained = tx.trained()?;
                if !retrains {
                    self.check_matched_columns(&batch, trained, &gates);
                }
                self.check_emptied(&batch, &gates)?;
                self.check_replaced(&batch, trained.config(), &gates);
            }
            self.check_counts(tx, tracked, position, &gates, retrains)?;
        }
        Ok(())
    }

    /// Checks how many records would go missing, change or be added, for the batch's source at a
    /// `position`.
    fn check_counts(
        &mut self,
        tx: &mut Transaction,
        tracked: &Tracked,
        position: usize,
        gates: &Gates,
        retrains: bool,
    ) -> Result<()> {
        let source = &tracked.batch.table.sources[position];
        let [changed, new] =
            [Change::Changed, Change::New].map(|change| tracked.rows_of(source, change).count());
        let missing = tracked.newly_missing(position);
        if missing == 0 && changed.max(new) < MANY {
            return Ok(());
        }
        // If the source has this many records, no count can pass its limit. Counting can stop
        // there.
        let enough =
            [(missing, gates.missing), (changed, gates.changed), (new, gates.new.min(0.5))]
                .map(|(count, share)| count as f64 / share)
                .into_iter()
                .fold(0.0, f64::max);
        let is_known = self.sources.contains(&source.name);
        let present = if is_known { missing + present(tx, &source.name, enough)? } else { 0 };
        if new >= MANY && 2 * new > present {
            self.check_copies(tx, tracked, source, gates)?;
        }

        let cause = |count: usize, fate: &str| {
            let [part, whole] = [count, present].map(numbers::count);
            format!("source `{}` has {whole} records, and {part} {fate}", source.name)
        };
        if clearly_exceeds(missing, present, gates.missing) {
            let mend = "check that the export is whole";
            self.stop("missing", cause(missing, "would go missing"), mend);
        }
        if !retrains && exceeds(changed, present, gates.changed) {
            let mend = "check that the export's columns and spellings are as before";
            self.stop("changed", cause(changed, "would change"), mend);
        }
        let is_filled =
            present >= MANY && self.records >= gates.from_records.unwrap_or(FILLED_STORE);
        if !retrains && is_filled && exceeds(new, present, gates.new) {
            self.stop("new", cause(new, "would be added"), "check that this is the right file");
        }
        Ok(())
    }

    fn check_copies(
        &mut self,
        tx: &mut Transaction,
        tracked: &Tracked,
        source: &Source,
        gates: &Gates,
    ) -> Result<()> {
        let new = Vec::from_iter(
            tracked.rows_of(source, Change::New).map(|row| tracked.batch.digests[row]),
        );
        let mut unclaimed = HashMap::<u64, usize>::default();
        new.iter().for_each(|&digest| *unclaimed.entry(digest).or_default() += 1);
        let mut copies = vec![0; self.sources.len()];
        for (name, copies) in self.sources.iter().zip(&mut copies) {
            tx.database.find(&RECORDS, &["source"], [row![&**name]], &["digest"], |row| {
                if let Some(left @ 1..) = unclaimed.get_mut(&(row[0].integer() as u64)) {
                    *left -= 1;
                    *copies += 1;
                }
            })?;
        }
        let (copies, original) =
            copies.into_iter().zip(&self.sources).max().unwrap_or((0, &source.name));
        if exceeds(copies, new.len(), gates.copied) {
            let [copies, new] = [copies, new.len()].map(numbers::count);
            let cause = format!(
                "{copies} of the {new} new records of source `{}` are in source `{original}` already, value for value",
                source.name
            );
            let mend = if *original == source.name {
                "check that the export's ids are as before".into()
            } else {
                format!("if they are that source, pass --source {original}")
            };
            self.stop("copied", cause, mend);
        }
        Ok(())
    }

    /// Checks how many entities were split or merged. It is not called if the user asked to match
    /// everything again.
    pub fn check_entities(&mut self, synced: &Synced) {
        let Some(gates) = self.gates.clone() else { return };
        for (gate, count, limit) in
            [("split", synced.splits, gates.split), ("merged", synced.merges, gates.merged)]
        {
            if exceeds(count, self.clusters, limit) {
                let [count, all] = [count, self.clusters].map(numbers::count);
                self.stop(
                    gate,
                    format!("the store has {all} entities, and {count} would be {gate}"),
                    "look for what changed in the records",
                );
            }
        }
    }

    pub fn check_verdict(&mut self, synced: &Synced) {
        // A small store's earlier verdict rested on few cases. If the store has grown much since, a
        // poor verdict now does not show that this run did harm.
        let is_comparable = self.records >= FILLED_STORE
            || self.records >= MANY.max(4 * (self.since_training + synced.new));
        let applies = self.gates.as_ref().is_some_and(|gates| gates.verdict) && is_comparable;
        let poor = synced.checks().iter().find(|check| check.result == Verdict::Poor);
        if let Some(check) = poor.filter(|_| applies && !self.was_poor) {
            self.stop(
                "verdict",
                format!("the verdict would turn poor: {}", check.evidence),
                "read the report's checks",
            );
        }
    }

    pub fn refuse_if_stopped(&self) -> Result<()> {
        let Some(Stop { gate, mend, .. }) = self.stops.first() else { return Ok(()) };
        let causes =
            Vec::from_iter(self.stops.iter().map(|stop| stop.cause.as_str())).join("\n  and ");
        let limit =
            gate.map(|gate| format!(", or set `{gate}` in [sync.gates]")).unwrap_or_default();
        Err(Error::input(format!("nothing was changed, because {causes}")).mend(format!(
            "{mend}. `--dry-run -o DIR` shows the changes; if they are right, pass --force{limit}"
        )))
    }

    /// Returns the warnings that a dry run gives in place of stopping.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.stops
            .iter()
            .map(|Stop { cause, mend, .. }| format!("a sync would stop, because {cause}; {mend}"))
    }

    fn stop(
        &mut self,
        gate: impl Into<Option<&'static str>>,
        cause: String,
        mend: impl Into<String>,
    ) {
        self.stops.push(Stop { gate: gate.into(), cause, mend: mend.into() });
    }
}

/// Whether a share passes its limit and counts [`MANY`] records. This test is for what can rightly
/// happen to every record of a small store, such as a change.
fn exceeds(part: usize, whole: usize, limit: f64) -> bool {
    part >= MANY && part as f64 > limit * whole as f64
}

/// Whether a share of lost things passes its limit. Fewer than [`MANY`] are enough if they pass it
/// by three standard errors: at a limit of 0.3, that takes 4 of 4, 8 of 10 or 27 of 55.
fn clearly_exceeds(part: usize, whole: usize, limit: f64) -> bool {
    let expected = limit * whole as f64;
    let standard_error = (expected * (1.0 - limit)).sqrt();
    exceeds(part, whole, limit) || part as f64 > expected + 3.0 * standard_error
}

/// Counts a source's stored records that are not missing, and stops once there are more than
/// `enough`. This batch's missing records are marked by now, and its new ones are not yet written.
fn present(tx: &mut Transaction, source: &str, enough: f64) -> Result<usize> {
    let source = source.replace('\'', "''");
    let most = (enough as u32).saturating_add(2);
    let rows = format!(
        "SELECT 1 FROM onefold_records WHERE source = '{source}' AND missing = 0 LIMIT {most}"
    );
    Ok(tx.database.integer(&format!("SELECT count(*) FROM ({rows}) AS present"))? as usize)
}
