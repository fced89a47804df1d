//! Checks whether the table was read rightly: whether its subject is the column of names, and
//! whether each of its identifiers identifies what those names do.
//!
//! The other checks find their columns as inference does, so they would share its mistake. These go
//! by what the run did, and by what another reading would explain.

use indexmap::IndexMap;

use super::sample::{Sample, cleaned, pairs_sharing};
use super::{Check, Limits, Share};
use crate::Result;
use crate::base::ids::{RecordId, RecordPair};
use crate::config::{Kind, Preset};
use crate::prepare::field::Cleaner;

/// Tries the runner-up for the subject. If towns were taken for the names, the records of a cluster
/// have different streets and phones, while those with the same runner-up have the same.
pub(super) fn subject(sample: &Sample) -> Result<Option<Check>> {
    /// The runner-up must explain the details of at least this share of its pairs.
    const LEAST_SUPPORT: f64 = 0.6;
    let Some((column, is_strong_rival)) = &sample.roles.runner_up else { return Ok(None) };
    let values =
        cleaned(sample.findings.table, column, Cleaner::Of(Kind::OrganisationName), &sample.named)?;
    let value_of = IndexMap::<_, _>::from_iter(sample.named.iter().copied().zip(&values));
    // Unrelated organisations in one town share its postcode, so that supports no reading.
    let is_private = |kind: Kind| kind.is_selective() && kind != Kind::Postcode;
    let shares_detail = |&pair: &RecordPair| sample.share_a_detail(pair, is_private);
    let support = Share::from_iter(
        pairs_sharing(&sample.named, |row| value_of[&row]).iter().filter_map(shares_detail),
    );
    if support.whole < sample.named.len() / 20 || support.value() < LEAST_SUPPORT {
        return Ok(None);
    }
    let unsupported = sample.merged.iter().filter_map(shares_detail).map(|shares| !shares);
    let what = "merged records share no address or contact, though records with one value in another column do";
    let check = Share::from_iter(unsupported).check(
        "misread_subject",
        Limits { check: 0.5, poor: 0.6 },
        what,
    );
    let next = || format!("if the names are in `{column}`, pass that as --subject");
    Ok(check.map(|check| check.poor_only_if(*is_strong_rival).then(next)))
}

/// Tests each compared identifier against the names. A payment's number that was taken for one
/// parts the records of many names, although nothing else tells them apart.
pub(super) fn identifiers(sample: &Sample) -> Result<Option<Check>> {
    let config = sample.findings.config;
    let mut rows_by_name = IndexMap::<&str, Vec<RecordId>>::new();
    for &row in &sample.named {
        rows_by_name.entry(&sample.record(row).name).or_default().push(row);
    }
    let columns = config.comparisons_with(Preset::Identifier).flat_map(|found| &found.columns);
    let mut checks = Vec::new();
    for column in columns.filter(|column| !config.kind_of(column).scopes_identifiers()) {
        let values =
            cleaned(sample.findings.table, column, Cleaner::IdentifierWithRoot, &sample.named)?;
        let value_of = IndexMap::<_, _>::from_iter(sample.named.iter().copied().zip(&values));
        let is_comparable = |&(a, b): &RecordPair| {
            !value_of[&a].is_empty()
                && !value_of[&b].is_empty()
                && sample.share_a_detail((a, b), |_| true) != Some(false)
                && !sample.are_in_different_areas((a, b))
        };
        let ends = rows_by_name.values().filter(|rows| rows.len() > 1);
        let ends =
            Vec::from_iter(ends.map(|rows| (rows[0], rows[rows.len() - 1])).filter(is_comparable));
        let is_parted =
            |&(a, b): &RecordPair| value_of[&a] != value_of[&b] && !sample.are_merged((a, b));
        let what = "the repeated names were parted by an identifier, and by nothing else";
        let check = Share::from_iter(ends.iter().map(is_parted)).check(
            "parting_identifier",
            Limits { check: 0.15, poor: 0.4 },
            what,
        );
        // In a bare list of names and numbers, the namesakes may really be different bodies.
        let is_conclusive = !sample.roles.details.is_empty();
        let example = || sample.explain(ends.iter().copied().filter(is_parted));
        let next = || {
            format!(
                "{}; if `{column}` numbers payments or orders, list it under [columns] as text",
                example()
            )
        };
        checks.extend(check.map(|check| check.poor_only_if(is_conclusive).then(next)));
    }
    Ok(checks.into_iter().max_by_key(|check| check.result))
}
