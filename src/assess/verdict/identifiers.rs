//! Takes a sample of a run, and gives the checks that its column of identifiers allows.

use foldhash::HashMap;

use super::sample::Sample;
use super::{Check, Limits, Share};
use crate::base::ids::{RecordId, RecordPair};
use crate::config::EntityLevel;

/// Whether the column goes with the names, as an invoice's number or a buyer's would not.
fn is_of_subject(sample: &Sample) -> bool {
    let namesakes =
        sample.look_alikes.iter().filter(|&&(a, b)| sample.record(a).name == sample.record(b).name);
    let differing = Share::from_iter(namesakes.filter_map(|&pair| sample.identifiers_differ(pair)));
    let unrelated = Share::from_iter(
        sharing(sample).into_iter().filter_map(|pair| sample.have_unrelated_names(pair)),
    );
    sample.findings.config.level() != EntityLevel::Group
        && differing.value() < 0.5
        && unrelated.value() < 0.5
}

/// Each sampled record with the last before it, in canonical order, that has its identifier.
fn sharing(sample: &Sample) -> Vec<RecordPair> {
    let mut latest = HashMap::default();
    let pair = |&row: &RecordId| {
        let identifier = Some(&sample.record(row).identifier).filter(|own| !own.is_empty())?;
        Some((latest.insert(identifier, row)?, row))
    };
    sample.named.iter().filter_map(pair).collect()
}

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

/// Records with an identifier are a test with known answers for those without one.
pub(super) fn prediction(sample: &Sample) -> Option<Check> {
    sample.roles.identifier.as_ref().filter(|_| is_of_subject(sample))?;
    let findings = sample.findings;
    let mut memos = findings.scorer.comparers.memos();
    let mut would_merge = |(a, b): RecordPair| {
        let [a, b] = [a, b].map(|row| findings.profile_of[row]);
        let evidence = findings.scorer.comparers.evidence_without_identifiers(a, b, &mut memos);
        crate::score::model::probability(findings.scorer.weigh(evidence))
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
