//! The gates on a batch's columns: one that was renamed, left out of new records, or emptied.

use super::{Gatekeeper, SourceBatch, clearly_exceeds, exceeds};
use crate::Result;
use crate::base::ids::RecordId;
use crate::base::numbers;
use crate::config::{Gates, same_column};
use crate::io::table::{Table, as_given};
use crate::resolve::merge::is_quantity;
use crate::score::matcher::MatchPlan;
use crate::store::given::state::Trained;
use crate::store::ingest::drift;
use crate::store::runs::changes::Change;

impl Gatekeeper {
    /// Stops a batch that has renamed a matched column, or whose new records all lack one. Known
    /// records would keep their values there, but new records and later changes would be matched
    /// without them.
    pub(super) fn check_matched_columns(
        &mut self,
        batch: &SourceBatch,
        trained: &Trained,
        gates: &Gates,
    ) {
        let SourceBatch { tracked, source, .. } = batch;
        let new = Vec::from_iter(tracked.rows_of(source, Change::New));
        let columns = MatchPlan::new(trained.config().clone()).columns();
        for (position, column) in columns.iter().enumerate() {
            let mend = format!("if it was renamed, map it under [input.rename.{}]", source.name);
            let lacking = format!("the input has no column `{column}`, which the store matches by");
            if let Some(new_name) = self.new_name_of(column, batch).filter(|_| gates.emptied < 1.0)
            {
                self.stop(
                    "emptied",
                    format!("{lacking}, and has its values in `{new_name}`"),
                    mend,
                );
                continue;
            }
            // A new record has no earlier values, so the training data shows how many to expect. In
            // a store of several sources that holds only for the names, since one source may
            // rightly lack the rest.
            let is_subject = position == 0;
            let usual_share = drift::usual_share(trained, column)
                .filter(|&share| share > 0.5 && (is_subject || self.sources.len() == 1));
            let is_filled = filled(&tracked.batch.table, column);
            if new.iter().any(|&row| is_filled[row]) {
                continue;
            }
            let lost = (usual_share.unwrap_or(0.0) * new.len() as f64) as usize;
            let kept = is_filled[source.rows.clone()].iter().filter(|&&is| is).count();
            let is_past = if is_subject { clearly_exceeds } else { exceeds };
            if is_past(lost, lost + kept, gates.emptied) {
                let is_absent = tracked.absent_columns.has(column, new[0]);
                let cause = if is_absent { lacking } else { emptied(column, lost) };
                self.stop("emptied", cause, mend);
            }
        }
    }

    /// Looks for the new name of an absent `column`: a column that is new to the store, and holds
    /// the values that most records had in the absent one.
    fn new_name_of(&self, column: &str, batch: &SourceBatch) -> Option<String> {
        let SourceBatch { tracked, changed, before, .. } = batch;
        let old = as_given(&before.column(column).ok()?).ok()?;
        let had = RecordId::each(changed.iter().copied())
            .filter(|&(_, row)| tracked.absent_columns.has(column, row))
            .filter_map(|(earlier, row)| Some((row, old.get(earlier.index())?)));
        let had = Vec::from_iter(had);
        let columns = tracked.batch.table.frame.columns().iter().filter(|_| !had.is_empty());
        let mut new_columns = columns
            .filter(|other| !self.columns.iter().any(|known| same_column(known, other.name())));
        let renamed = new_columns.find(|other| {
            as_given(other.as_materialized_series()).is_ok_and(|values| {
                let same = had.iter().filter(|&&(row, old)| values.get(row.index()) == Some(old));
                2 * same.count() > had.len()
            })
        });
        renamed.map(|column| column.name().to_string())
    }

    /// Stops a batch that empties too many values of a column, whether or not the store matches by
    /// it.
    pub(super) fn check_emptied(&mut self, batch: &SourceBatch, gates: &Gates) -> Result<()> {
        let SourceBatch { tracked, source, changed, before } = batch;
        let table = &tracked.batch.table;
        for column in before.input_names().iter().filter(|_| !changed.is_empty()) {
            let now = table.column(column).is_ok().then(|| table.texts(column)).transpose()?;
            let has =
                |row: usize| now.as_ref().and_then(|now| now.get(row)).is_some_and(is_quantity);
            let old = before.texts(column)?;
            let lost = old.iter().zip(changed).filter(|&(old, &row)| {
                !has(row.index())
                    && old.is_some_and(is_quantity)
                    && !tracked.absent_columns.has(column, row)
            });
            let lost = lost.count();
            let kept = || source.rows.clone().filter(|&row| has(row)).count();
            if lost > 0 && clearly_exceeds(lost, lost + kept(), gates.emptied) {
                let mend =
                    "check the export; records keep their values in a column that it leaves out";
                self.stop("emptied", emptied(column, lost), mend);
            }
        }
        Ok(())
    }
}

fn emptied(column: &str, records: usize) -> String {
    format!("`{column}` is empty in {} that should have it", numbers::counted(records, "record"))
}

/// Returns whether each row has a real value in a column. An absent column counts as empty.
pub(super) fn filled(table: &Table, column: &str) -> Vec<bool> {
    match table.texts(column) {
        Ok(texts) => texts.iter().map(|text| text.is_some_and(is_quantity)).collect(),
        Err(_) => vec![false; table.len()],
    }
}
