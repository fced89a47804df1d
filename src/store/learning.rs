//! Lets a store learn from its reviewers' decisions without being trained again.
//!
//! Decisions change only the model's correction, which needs nothing but the decided records. If it
//! has changed, any pair may have another weight, so all the records are then matched again.

use foldhash::HashSet;

use super::given::decisions::StoredDecisions;
use super::given::records::RecordList;
use super::index::prepared::PreparedProfiles;
use super::ingest::changes::Tracked;
use super::rematch::Basis;
use super::transaction::Transaction;
use crate::Result;
use crate::resolve::labels::Resolution;

/// Learns again if the decisions have changed since the last run, and returns what all records are
/// then to be matched with. `basis` is what they would be matched with otherwise, if anything.
pub(super) fn learn(
    tx: &mut Transaction,
    basis: Option<Basis>,
    tracked: &Tracked,
    decisions: &StoredDecisions,
) -> Result<Option<Basis>> {
    let is_new_model = basis.as_ref().is_some_and(|basis| basis.recount);
    // An imported model must go on giving the weights that Splink gave.
    if is_new_model
        || decisions.redecided(&tx.state).is_empty()
        || tx.trained()?.config().is_imported()
    {
        return Ok(basis);
    }
    let constraints = Resolution::of(&decisions.labels(), |record| record).constraints;
    let answers = Vec::from_iter(constraints.answers());
    let decided = HashSet::from_iter(answers.iter().flat_map(|&((a, b), _)| [a, b]));
    let records = RecordList::read(tx, Some(tracked))?;
    let versions = records.placements().map(|(record, placement)| (placement.version, record));
    let versions = versions.filter(|(_, record)| decided.contains(record)).collect();
    let prepared = PreparedProfiles::of_versions(tx, versions)?;
    let answers =
        answers.iter().filter_map(|&(pair, is_same)| Some((prepared.local_pair(pair)?, is_same)));

    let model = prepared.matcher.model();
    let learned = prepared.scorer()?.learn(model.correction(), answers);
    if learned.as_ref() == model.correction() {
        return Ok(basis);
    }
    let config = basis.map_or_else(|| model.config().clone(), |basis| basis.config);
    Ok(Some(Basis { config, model: Some(model.clone().with_correction(learned)), recount: false }))
}
