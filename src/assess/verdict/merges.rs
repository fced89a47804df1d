//! Checks for signs that a run merged records that are not the same.

use foldhash::{HashMap, HashSet};

use super::sample::Sample;
use super::{Check, Limits, Share, identifiers};
use crate::assess::findings::Findings;
use crate::base::ids::RecordPair;
use crate::base::numbers;
use crate::config::EntityLevel;

/// Checks how often merged records have names with little in common.
pub(super) fn unrelated_names(sample: &Sample) -> Option<Check> {
    // A pair that shares an identifier is not counted as unrelated, because the identifier may
    // rightly join a firm's old name to its new one.
    let is_trusted = identifiers::is_of_subject(sample);
    let are_unrelated = |&pair: &RecordPair| {
        let is_renamed = is_trusted && sample.identifiers_differ(pair) == Some(false);
        Some(sample.have_unrelated_names(pair)? && !is_renamed)
    };
    let share = Share::from_iter(sample.merged.iter().filter_map(are_unrelated));
    let limits = match sample.findings.config.level() {
        EntityLevel::Group => Limits { check: 0.5, poor: 0.7 },
        _ => Limits { check: 0.22, poor: 0.37 },
    };
    let check = share.check(
        "unrelated_names",
        limits,
        "merged records are with one of an unrelated name",
    )?;
    let examples = sample.merged.iter().copied().filter(|pair| are_unrelated(pair) == Some(true));
    Some(check.then(|| {
        let columns = sample.roles.names.join("` and `");
        format!(
            "{}; then see that `{columns}` is compared, or raise --threshold",
            sample.explain(examples)
        )
    }))
}

/// Checks how often merged records agree in nothing but their names. Names agree by chance if they
/// are very common, were cut short, or are on the wrong rows, and the records' other columns then
/// disagree.
pub(super) fn unsupported_merges(sample: &Sample) -> Option<Check> {
    let is_short = |(row, _): RecordPair| sample.record(row).short_length.is_some();
    let is_unsupported = |&pair: &RecordPair| {
        let shares_number = sample.identifiers_differ(pair).map(|differ| !differ);
        sample
            .share_a_detail(pair, |_| true)
            .max(shares_number)
            .map_or(is_short(pair), |agree| !agree)
    };
    let share = Share::from_iter(sample.merged.iter().map(is_unsupported));
    let what = "merged records have no more than a name in common with the rest of their cluster";

    // Short names alone do not show that the names were cut off, because brands are one word too.
    // Names that were cut off are nearly all of one length.
    const MOSTLY_ONE_LENGTH: f64 = 0.8;
    const MOSTLY_SHORT: f64 = 0.9;
    let lengths = || sample.named.iter().map(|&row| sample.record(row).short_length);
    let longest = lengths().max().flatten();
    let cut = Share::from_iter(lengths().map(|length| length.is_some() && length == longest));
    let short = Share::from_iter(lengths().map(|length| length.is_some()));
    let are_cut = cut.value() > MOSTLY_ONE_LENGTH
        || !sample.roles.details.is_empty() && short.value() > MOSTLY_SHORT;
    // If there is only one column besides the name, its disagreement proves little: a place may be
    // where the work was done, and not the address of who did it.
    let is_conclusive = are_cut || sample.roles.are_people || sample.roles.details.len() > 1;
    let limits =
        if are_cut { Limits { check: 0.4, poor: 0.55 } } else { Limits { check: 0.6, poor: 0.75 } };
    let check = share.check("unsupported_merges", limits, what)?;
    let example = || sample.explain(sample.merged.iter().copied().filter(is_unsupported));
    Some(check.poor_only_if(is_conclusive).then(|| {
        format!("{}; then see that the names are whole and on the right rows, or name others with --subject", example())
    }))
}

/// Checks whether a few clusters have swallowed much of the input. It counts different names and
/// not records, because one supplier may rightly have most of a table's payments.
pub(super) fn collapse(sample: &Sample) -> Option<Check> {
    const LARGEST_CLUSTERS: usize = 3;
    /// One firm can be spelt in many ways, so a cluster with up to this many names is not counted.
    const MOST_SPELLINGS: usize = 20;
    let entities = sample.findings.entities;
    let Findings { rules, profile_of, .. } = sample.findings;
    let unlisted = sample.named.iter().filter(|&&row| rules.marks.alias(profile_of[row]).is_none());
    let placed = unlisted.map(|&row| (entities.of_row[row], &sample.record(row).name));
    let placed = HashSet::from_iter(placed);
    let mut counts = HashMap::<_, usize>::default();
    placed.iter().for_each(|&(entity, _)| *counts.entry(entity).or_default() += 1);
    let mut largest = Vec::from_iter(counts.into_iter().map(|(entity, names)| (names, entity)));
    largest.sort_unstable_by(|a, b| b.cmp(a));
    largest.retain(|&(names, _)| names > MOST_SPELLINGS);
    let share = Share {
        part: largest.iter().take(LARGEST_CLUSTERS).map(|(names, _)| names).sum(),
        whole: placed.len(),
    };
    let what = match largest.len().min(LARGEST_CLUSTERS) {
        1 => "the different names that were checked are in the largest cluster".into(),
        count => {
            format!("the different names that were checked are in the {count} largest clusters")
        }
    };
    let mut check = share.check("collapse", Limits { check: 0.15, poor: 0.35 }, &what)?;
    if largest.is_empty() {
        check.evidence = format!(
            "no cluster has more than {MOST_SPELLINGS} of the different names that were checked ({})",
            numbers::count(share.whole)
        );
    }
    let ends = largest
        .iter()
        .map(|&(_, entity)| &entities.rows[entity])
        .map(|rows| (rows[0], rows[rows.len() - 1]));
    Some(check.then(|| {
        format!(
            "{}; then raise --threshold, or drop the key that chains them",
            sample.explain(ends)
        )
    }))
}
