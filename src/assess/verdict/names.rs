//! Checks whether the input's names are fit to match by: that they are there, are not cluttered
//! with numbers, and are on the right rows.

use super::sample::{self, Sample, pairs_sharing};
use super::{Check, Limits, Share};
use crate::Result;
use crate::assess::findings::Findings;
use crate::config::Kind;
use crate::prepare::infer::Roles;

/// Checks how many organisations have no usable name.
pub(super) fn nameless(findings: &Findings) -> Option<Check> {
    let column = findings.config.organisation_columns()?.first()?;
    let share = Share { part: findings.nameless_records(), whole: findings.table.len() };
    let check = share.check(
        "nameless_records",
        Limits { check: 0.1, poor: 0.4 },
        "the records have no name to be matched by",
    )?;
    let next = || format!("see why `{column}` is empty, or name another column with --subject");
    Some(check.poor_only_if(findings.config.exact.keys.is_empty()).then(next))
}

/// Checks how often records were kept apart only by a number in their names. The model takes "Fund
/// 1" and "Fund 2" for different firms, so an invoice number in every name stops all merges.
pub(super) fn numbered(sample: &Sample) -> Option<Check> {
    sample.findings.config.organisation_columns()?;
    let mut apart = sample.numbered.clone();
    apart.retain(|&pair| {
        !sample.are_merged(pair) && sample.share_a_detail(pair, Kind::is_selective) != Some(false)
    });
    let share = Share { part: apart.len(), whole: sample.named.len() };
    let what = "the records were kept from another by no more than a number in the name";
    let check = share
        .check("numbered_names", Limits { check: 0.1, poor: 0.2 }, what)
        .filter(|_| share.part > 0)?;
    Some(check.then(|| {
        format!(
            "{}; unless those are sisters, take the numbers out of the names",
            sample.explain(apart.into_iter())
        )
    }))
}

/// Checks for a name column that was sorted without the rest of its spreadsheet. Names and
/// addresses then both still repeat, but never together. Both signs are required, because a chain's
/// shops share only a name and an agent's clients share only an address.
pub(super) fn misplaced(sample: &Sample) -> Result<Option<Check>> {
    /// The check applies only if over this share of the pairs with one name disagree in address.
    const LEAST_SCATTERED: f64 = 0.8;
    let scattered = Share::from_iter(
        sample
            .namesakes()
            .filter_map(|pair| Some(!sample.share_a_detail(pair, Kind::is_selective)?)),
    );
    // Strangers share a postcode in any sound table, so it proves nothing.
    let is_private = |&(_, kind): &(String, Kind)| kind.is_selective() && kind != Kind::Postcode;
    let place = sample.roles.details.iter().position(is_private);
    let Some(place) = place.filter(|_| {
        scattered.value() > LEAST_SCATTERED && 20 * scattered.whole > sample.named.len()
    }) else {
        return Ok(None);
    };
    let table = sample.findings.table;
    let rows = Roles::sample_by(table, Some(&sample.roles.details[place].0))?;
    let records = sample::read(table, &sample.roles, sample.findings.config, &rows)?;
    let sharing = pairs_sharing(&rows, |row| &records[&row].details[place]);
    let share = Share::from_iter(
        sharing.iter().filter_map(|(a, b)| sample.are_unrelated(&records[a], &records[b])),
    );
    let what =
        "the records that share an address have unrelated names, and namesakes seldom share one";
    let check = share
        .check("misplaced_names", Limits { check: 0.7, poor: 0.85 }, what)
        .filter(|_| 10 * share.whole > rows.len());
    let next = || {
        format!(
            "{}; then see whether one column was sorted without the others",
            sample.explain(sharing.into_iter())
        )
    };
    Ok(check.map(|check| check.then(next)))
}
