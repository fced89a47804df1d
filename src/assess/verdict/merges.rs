//! Takes a sample of a run, and gives the checks for false merges.

use foldhash::{HashMap, HashSet};

use super::sample::Sample;
use super::{Check, Limits, Share};
use crate::base::ids::RecordPair;
use crate::config::EntityLevel;

pub(super) fn unrelated_names(sample: &Sample) -> Option<Check> {
    // An identifier may rightly join a firm's old name and its new one.
    let are_unrelated = |&pair: &RecordPair| {
        Some(sample.have_unrelated_names(pair)? && sample.identifiers_differ(pair) != Some(false))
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

/// Names that are too common or too short, or are on the wrong rows, agree by chance. Nothing else
/// in the records then does.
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

    // Brands are one word too, but names that were cut are all of one length. A lone column of
    // places may be where the work was done, rather than who did it.
    let lengths = || sample.named.iter().map(|&row| sample.record(row).short_length);
    let longest = lengths().max().flatten();
    let cut = Share::from_iter(lengths().map(|length| length.is_some() && length == longest));
    let short = Share::from_iter(lengths().map(|length| length.is_some()));
    let are_cut = cut.value() > 0.8 || !sample.roles.details.is_empty() && short.value() > 0.9;
    let is_conclusive = are_cut || sample.roles.are_people || sample.roles.details.len() > 1;
    let limits =
        if are_cut { Limits { check: 0.4, poor: 0.55 } } else { Limits { check: 0.6, poor: 0.75 } };
    let check = share.check("unsupported_merges", limits, what)?;
    let example = || sample.explain(sample.merged.iter().copied().filter(is_unsupported));
    Some(check.poor_only_if(is_conclusive).then(|| {
        format!("{}; then see that the names are whole and on the right rows, or name others with --subject", example())
    }))
}

/// It counts names, since one supplier may well have most of a table's payments.
pub(super) fn collapse(sample: &Sample) -> Option<Check> {
    const FEW: usize = 3;
    let entities = sample.findings.entities;
    let placed = sample.named.iter().map(|&row| (entities.of_row[row], &sample.record(row).name));
    let placed = HashSet::from_iter(placed);
    let mut counts = HashMap::<_, usize>::default();
    placed.iter().for_each(|&(entity, _)| *counts.entry(entity).or_default() += 1);
    let mut largest = Vec::from_iter(counts.into_iter().map(|(entity, names)| (names, entity)));
    largest.sort_unstable_by(|a, b| b.cmp(a));
    // A firm can be spelt in a dozen ways.
    largest.retain(|&(names, _)| names > 20);
    let share =
        Share { part: largest.iter().take(FEW).map(|(names, _)| names).sum(), whole: placed.len() };
    let what = "the different names fell into the three largest clusters";
    let check = share.check("collapse", Limits { check: 0.15, poor: 0.35 }, what)?;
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
