//! Takes what a sync has done so far, and gives the reasons to stop before it commits.
//!
//! A source's first load passes all but the gate on copies, since there is nothing to hold it
//! against. So does any batch into a small store, where a few records are a large share.

use foldhash::HashMap;

use super::changes::{Change, Tracked};
use crate::config::Gates;
use crate::field::clean::placeholder::is_placeholder;
use crate::ids::RecordId;
use crate::matcher::MatchPlan;
use crate::pages::numbers;
use crate::store::Synced;
use crate::store::db::row;
use crate::store::db::tables::RECORDS;
use crate::store::given::state::State;
use crate::store::transaction::Transaction;
use crate::table::{Source, Table};
use crate::{Error, Result, Verdict};

/// Fewer records or entities than this never close a gate.
const FEWEST: usize = 50;

/// A gate that has closed.
pub(crate) struct Stop {
    /// Its key in `[sync.gates]`.
    gate: &'static str,
    cause: String,
    mend: String,
}

pub(crate) struct Gatekeeper {
    /// None where there are none to keep.
    gates: Option<Gates>,
    /// The store as the sync found it.
    clusters: usize,
    was_poor: bool,
    sources: Vec<String>,
    stops: Vec<Stop>,
}

impl Gatekeeper {
    pub fn new(gates: &Gates, state: &State, is_forced: bool) -> Self {
        let checks = state.trained.as_ref().and_then(|trained| trained.checks.as_ref());
        Self {
            gates: (!is_forced && state.records >= gates.from_records.max(1))
                .then(|| gates.clone()),
            clusters: state.clusters,
            was_poor: checks.is_some_and(|checks| checks.verdict() == Verdict::Poor),
            sources: state.id_columns.keys().cloned().collect(),
            stops: Vec::new(),
        }
    }

    /// Before anything is matched. Retraining is the way to go on with other columns or many more
    /// records, but it mends no export that is cut short or doubled.
    pub fn check_batch(
        &mut self,
        tx: &mut Transaction,
        tracked: &Tracked,
        retrains: bool,
    ) -> Result<()> {
        let Some(gates) = self.gates.clone() else { return Ok(()) };
        for (at, source) in tracked.batch.table.sources.iter().enumerate() {
            let count = |change| tracked.rows_of(source, change).count();
            let counts = [tracked.newly_missing(at), count(Change::Changed), count(Change::New)];
            if counts.iter().all(|&count| count < FEWEST) {
                continue;
            }
            let is_known = self.sources.contains(&source.name);
            if is_known && !retrains {
                self.check_columns(tx, tracked, source, &gates)?;
            }
            // Among so many records, none of the counts would stop anything.
            let shares = [gates.missing, gates.changed, gates.new.min(0.5)];
            let enough = counts
                .iter()
                .zip(shares)
                .map(|(&count, share)| count as f64 / share)
                .fold(0.0, f64::max);
            let present = if is_known { counts[0] + present(tx, &source.name, enough)? } else { 0 };
            if 2 * counts[2] > present {
                self.check_copies(tx, tracked, source, &gates)?;
            }
            let name = &source.name;
            let limits = [
                ("missing", gates.missing, "would go missing", "check that the export is whole"),
                (
                    "changed",
                    gates.changed,
                    "would change",
                    "check that the export's columns and spellings are as before",
                ),
                ("new", gates.new, "would be added", "check that this is the right file"),
            ];
            for ((gate, limit, what, mend), count) in limits.into_iter().zip(counts) {
                let [part, whole] = [count, present].map(numbers::count);
                let applies = present >= FEWEST && (!retrains || gate == "missing");
                if applies && exceeds(count, present, limit) {
                    self.stop(
                        gate,
                        format!("source `{name}` has {whole} records, and {part} {what}"),
                        mend,
                    );
                }
            }
        }
        Ok(())
    }

    fn check_columns(
        &mut self,
        tx: &mut Transaction,
        tracked: &Tracked,
        source: &Source,
        gates: &Gates,
    ) -> Result<()> {
        let trained = tx.trained()?;
        let columns = MatchPlan::new(trained.config().clone()).columns();
        // A new record has no earlier values. Another source may rightly lack all but the names.
        let usual = |(at, column): (usize, &String)| {
            let share = super::drift::usual_share(trained, column)
                .filter(|_| at == 0 || self.sources.len() == 1);
            share.filter(|&share| share > 0.5).unwrap_or(0.0)
        };
        let usual = Vec::from_iter(columns.iter().enumerate().map(usual));
        let changed = Vec::from_iter(tracked.rows_of(source, Change::Changed));
        let new = Vec::from_iter(tracked.rows_of(source, Change::New));
        let before = tx.table(
            &Vec::from_iter(changed.iter().map(|&row| tracked.version_before(row))),
            |_| true,
        )?;
        let batch = &tracked.batch.table;
        for (column, usual) in columns.iter().zip(usual) {
            let [had, has] = [&before, batch].map(|table| filled(table, column));
            let mut lost =
                RecordId::each(&changed).filter(|&(was, &row)| had[was] && !has[row]).count();
            if new.iter().all(|&row| !has[row]) {
                lost += (usual * new.len() as f64) as usize;
            }
            let kept = has[source.rows.clone()].iter().filter(|&&has| has).count();
            if exceeds(lost, lost + kept, gates.emptied) {
                let name = &source.name;
                let cause = match batch.column(column) {
                    Ok(_) => format!(
                        "`{column}`, which the store matches by, is empty in {} records that should have it",
                        numbers::count(lost)
                    ),
                    Err(_) => {
                        format!("the input has no column `{column}`, which the store matches by")
                    }
                };
                self.stop(
                    "emptied",
                    cause,
                    format!("if it was renamed, map it under [input.rename.{name}]"),
                );
            }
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

    /// For a sync that has not asked to have everything matched again.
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
        let poor = synced.checks().iter().find(|check| check.result == Verdict::Poor);
        if let Some(check) = poor
            .filter(|_| !self.was_poor && self.gates.as_ref().is_some_and(|gates| gates.verdict))
        {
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
        Err(Error::input(format!("nothing was changed, because {causes}")).mend(format!(
            "{mend}. `--dry-run -o DIR` shows the changes; if they are right, pass --force, or set `{gate}` in [sync.gates]"
        )))
    }

    /// What a dry run says in place of stopping.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.stops
            .iter()
            .map(|Stop { cause, mend, .. }| format!("a sync would stop, because {cause}; {mend}"))
    }

    fn stop(&mut self, gate: &'static str, cause: String, mend: impl Into<String>) {
        self.stops.push(Stop { gate, cause, mend: mend.into() });
    }
}

fn exceeds(part: usize, whole: usize, limit: f64) -> bool {
    part >= FEWEST && part as f64 > limit * whole as f64
}

/// Those that have gone missing are marked by now, and the new ones are not yet written. Counting
/// stops once there are more than `enough`.
fn present(tx: &mut Transaction, source: &str, enough: f64) -> Result<usize> {
    let source = source.replace('\'', "''");
    let most = (enough as u32).saturating_add(2);
    let rows = format!(
        "SELECT 1 FROM onefold_records WHERE source = '{source}' AND missing = 0 LIMIT {most}"
    );
    Ok(tx.database.integer(&format!("SELECT count(*) FROM ({rows}) AS present"))? as usize)
}

/// For each row. A column that is not there is empty.
fn filled(table: &Table, column: &str) -> Vec<bool> {
    match table.texts(column) {
        Ok(texts) => {
            texts.iter().map(|text| text.is_some_and(|text| !is_placeholder(text))).collect()
        }
        Err(_) => vec![false; table.len()],
    }
}
