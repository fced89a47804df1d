//! Checks that use a column of identifiers, such as company numbers, as a partial truth: records
//! that share an identifier should be merged, and records with different ones should not.

use super::sample::{Sample, pairs_sharing};
use super::{Check, Limits, Share};
use crate::base::ids::RecordPair;
use crate::config::EntityLevel;

/// Whether the identifier column identifies the things that the records name. It does if records
/// with one name mostly share an identifier, and records that share an identifier mostly have
/// related names. An invoice number fails the first test, and a buyer's number the second.
pub(super) fn is_of_subject(sample: &Sample) -> bool {
    let differing =
        Share::from_iter(sample.namesakes().filter_map(|pair| sample.identifiers_differ(pair)));
    let unrelated = Share::from_iter(
        sharing(sample).into_iter().filter_map(|pair| sample.have_unrelated_names(pair)),
    );
    sample.findings.config.level() != EntityLevel::Group
        && differing.value() < 0.5
        && unrelated.value() < 0.5
}

/// Pairs each sampled record with the nearest earlier one that has the same identifier.
fn sharing(sample: &Sample) -> Vec<RecordPair> {
    pairs_sharing(&sample.named, |row| &sample.record(row).identifier)
}

/// Checks how often merged records have different identifiers.
pub(super) fn conflicts(sample: &Sample) -> Option<Check> {
    let column = sample.roles.identifier.as_ref().filter(|_| is_of_subject(sample))?;
    let share =
        Share::from_iter(sample.merged.iter().filter_map(|&pair| sample.identifiers_differ(pair)));
    let what = "merged records that have an identifier are with one that has another";
    let check = share.check("conflicting_identifiers", Limits { check: 0.2, poor: 0.5 }, what)?;
    let examples =
        sample.merged.iter().copied().filter(|&pair| sample.identifiers_differ(pair) == Some(true));
    Some(check.then(|| {
        format!(
            "{}; then compare `{column}` with the preset `identifier`",
            sample.explain(examples)
        )
    }))
}

/// Checks how often the model would be wrong about pairs that identifiers settle, if it could not
/// see the identifiers. That shows how well it does on the records that have none.
pub(super) fn prediction(sample: &Sample) -> Option<Check> {
    sample.roles.identifier.as_ref().filter(|_| is_of_subject(sample))?;
    let findings = sample.findings;
    let mut memos = findings.scorer.comparers.memos();
    let mut would_merge = |(a, b): RecordPair| {
        let [a, b] = [a, b].map(|row| findings.profile_of[row]);
        let evidence = findings.scorer.comparers.evidence_without_identifiers(a, b, &mut memos);
        crate::score::model::probability(findings.scorer.weigh((a, b), evidence))
            >= findings.rules.band(a, b).merge
    };
    let differing =
        sample.look_alikes.iter().filter(|&&pair| sample.identifiers_differ(pair) == Some(true));
    let mut wrong = Vec::from_iter(differing.copied().filter(|&pair| would_merge(pair)));
    let sharing = sharing(sample);
    let whole = sharing.len() + wrong.len();
    wrong.extend(sharing.into_iter().filter(|&pair| !would_merge(pair)));

    let what =
        "the pairs that identifiers settle would be judged wrongly by the other columns alone";
    let check = Share { part: wrong.len(), whole }.check(
        "identifier_prediction",
        Limits { check: 0.4, poor: 0.7 },
        what,
    )?;
    let lacking = Share::from_iter(
        sample
            .named
            .iter()
            .map(|&row| findings.scorer.comparers.identity(findings.profile_of[row]).is_none()),
    );
    Some(check.poor_only_if(lacking.value() > 0.5).then(|| {
        format!("{}; records without an identifier are as doubtful, so measure with onefold review DIR --audit", sample.explain(wrong.into_iter()))
    }))
}
