//! Takes a sample of a run, and gives the checks on whether its names are fit to match by.

use foldhash::HashMap;

use super::sample::{self, Sample};
use super::{Check, Limits, Share};
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::RecordId;
use crate::config::Kind;
use crate::prepare::infer::Roles;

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

/// A number makes a sister of a name, so an invoice's number in every name parts them all.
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

/// When one column of a spreadsheet is sorted alone, names and addresses both still repeat, but
/// never together. A chain's shops or an agent's clients show only one half of that.
pub(super) fn misplaced(sample: &Sample) -> Result<Option<Check>> {
    let namesakes =
        sample.look_alikes.iter().filter(|&&(a, b)| sample.record(a).name == sample.record(b).name);
    let scattered = Share::from_iter(
        namesakes.filter_map(|&pair| Some(!sample.share_a_detail(pair, Kind::is_selective)?)),
    );
    let place = sample.roles.details.iter().position(|(_, kind)| kind.is_selective());
    let Some(place) =
        place.filter(|_| scattered.value() > 0.8 && 20 * scattered.whole > sample.named.len())
    else {
        return Ok(None);
    };
    let table = sample.findings.table;
    let rows = Roles::sample_by(table, Some(&sample.roles.details[place].0))?;
    let records = sample::read(table, &sample.roles, sample.findings.config, &rows)?;
    let mut latest = HashMap::default();
    let with_last = |&row: &RecordId| {
        let value = Some(&records[&row].details[place]).filter(|own| !own.is_empty())?;
        Some((latest.insert(value, row)?, row))
    };
    let sharing = Vec::from_iter(rows.iter().filter_map(with_last));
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
