//! Draws the records and pairs that the verdict's checks look at: some pairs that were merged, and
//! some that look alike whether or not they were merged.

use foldhash::HashMap;
use rayon::prelude::*;

use super::likeness::Likeness;
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::{RecordId, RecordPair};
use crate::base::seeded::draw;
use crate::config::{Config, Kind};
use crate::io::table::{RecordName, Table};
use crate::prepare::field::clean::fold::is_unspaced;
use crate::prepare::field::{Cleaner, compares_roots};
use crate::prepare::infer::Roles;

/// The sample of merged pairs starts from at most this many records.
const MOST_RECORDS: usize = 2000;
/// Two names are related if they have at least this share of the shorter one in common.
const RELATED: f64 = 0.45;
/// Two names look alike if they have at least this share of the longer one in common.
const ALIKE: f64 = 0.6;

pub(super) struct Sample<'a> {
    pub findings: &'a Findings<'a>,
    pub roles: Roles,
    /// Merged pairs. Each is a record taken at even steps through the table, with a random other
    /// record of its cluster.
    pub merged: Vec<RecordPair>,
    /// Records that were sampled by their names, so that those with one name are drawn together.
    /// They are in the table's canonical order.
    pub named: Vec<RecordId>,
    /// Pairs of `named` records that are next to each other when sorted by name, and whose names
    /// are much the same.
    pub look_alikes: Vec<RecordPair>,
    /// Pairs of `named` records that are next to each other when sorted by name, and whose names
    /// have the same letters but are not equal, such as "fund 1" and "fund 2".
    pub numbered: Vec<RecordPair>,
    pub likeness: Likeness,
    records: HashMap<RecordId, Record>,
}

/// The cleaned values of a sampled record. A missing value is an empty string.
#[derive(Default)]
pub(super) struct Record {
    pub name: String,
    /// The length in characters of the name before cleaning, if that name is a single word or only
    /// a few letters. It is `None` for a longer name.
    pub short_length: Option<usize>,
    /// The record's value in each of the columns in [`Roles::details`], such as a postcode.
    pub details: Vec<String>,
    pub area: String,
    pub identifier: String,
}

impl<'a> Sample<'a> {
    pub fn draw(findings: &'a Findings<'a>) -> Result<Self> {
        let Findings { table, entities, profile_of, population, .. } = *findings;
        let roles = Roles::of(table, findings.config)?;
        let with_partner = |(&row, turn): (&RecordId, u64)| {
            let cluster = &entities.rows[entities.of_row[row]];
            let (last, others) = cluster.split_last()?;
            let partner = *others.get(draw(0, turn, others.len()))?;
            Some((row, if partner == row { *last } else { partner }))
        };
        let spread = table.order.iter().step_by(table.len().div_ceil(MOST_RECORDS).max(1));
        // What the user's rules have decided says nothing about the model, so it is not sampled.
        let marks = &findings.rules.marks;
        let is_by_model =
            |&(a, b): &RecordPair| [a, b].iter().all(|&row| marks.alias(profile_of[row]).is_none());
        let merged = Vec::from_iter(spread.zip(0..).filter_map(with_partner).filter(is_by_model));

        let mut by_name = Roles::sample_by(table, roles.names.last())?;
        let rows = merged.iter().flat_map(|&(a, b)| [a, b]).chain(by_name.iter().copied());
        let records = read(table, &roles, findings.config, &Vec::from_iter(rows))?;
        by_name.retain(|row| !records[row].name.is_empty());
        let named = by_name.clone();
        by_name.sort_by_key(|row| &records[row].name);

        let likeness = Likeness::among(records.values().map(|record| record.name.as_str()));
        let are_alike = |&(a, b): &RecordPair| {
            let can_merge =
                profile_of[a] == profile_of[b] || population.holds(profile_of[a], profile_of[b]);
            let [a, b] = [a, b].map(|row| &records[&row]);
            can_merge
                && likeness.overlap(&a.name, &b.name).of_longer >= ALIKE
                && digits(&a.name).eq(digits(&b.name))
        };
        let differ_by_numbers = |(a, b): &RecordPair| {
            let [a, b] = [a, b].map(|row| records[row].name.as_str());
            let letters = |name| str::chars(name).filter(|c| c.is_alphabetic());
            a != b && letters(a).next().is_some() && letters(a).eq(letters(b))
        };
        let is_free =
            |&(a, b): &RecordPair| marks.forbidding(profile_of[a], profile_of[b]).is_none();
        let neighbours = || by_name.par_windows(2).map(|pair| (pair[0], pair[1])).filter(is_free);
        let look_alikes = neighbours().filter(are_alike).collect();
        let numbered = neighbours().filter(differ_by_numbers).collect();
        Ok(Self { findings, roles, merged, named, look_alikes, numbered, likeness, records })
    }

    pub fn record(&self, row: RecordId) -> &Record {
        &self.records[&row]
    }

    /// Returns the pairs of look-alikes whose names are equal after cleaning.
    pub fn namesakes(&self) -> impl Iterator<Item = RecordPair> {
        self.look_alikes
            .iter()
            .copied()
            .filter(|&(a, b)| self.record(a).name == self.record(b).name)
    }

    pub fn are_merged(&self, (a, b): RecordPair) -> bool {
        self.findings.entities.of_row[a] == self.findings.entities.of_row[b]
    }

    /// Whether two records' names have little in common, and neither is like an alias of the other
    /// record. Returns `None` unless both records have a name.
    pub fn have_unrelated_names(&self, (a, b): RecordPair) -> Option<bool> {
        let are_unrelated = self.are_unrelated(self.record(a), self.record(b))?;
        Some(are_unrelated && !self.goes_by_alias_of(a, b) && !self.goes_by_alias_of(b, a))
    }

    /// Whether the main name of `row` is like one of the further names of `other`. Two records'
    /// further names are not compared with each other, because that column may name another party.
    fn goes_by_alias_of(&self, row: RecordId, other: RecordId) -> bool {
        let Findings { config, profiles, profile_of, .. } = self.findings;
        let is_alike =
            |alias| self.likeness.overlap(&self.record(row).name, alias).of_longer >= RELATED;
        config.organisation_columns().is_some() && {
            let names = profiles.field(0);
            names
                .values_of(profile_of[other])
                .iter()
                .skip(1)
                .any(|&alias| is_alike(&names.values[alias]))
        }
    }

    pub fn are_unrelated(&self, a: &Record, b: &Record) -> Option<bool> {
        (!a.name.is_empty() && !b.name.is_empty())
            .then(|| self.likeness.overlap(&a.name, &b.name).of_shorter < RELATED)
    }

    /// Whether two records agree in any column, besides the name, of a kind for which `counts` is
    /// true. Returns `None` if there is no such column in which both have a value.
    pub fn share_a_detail(
        &self,
        (a, b): RecordPair,
        counts: impl Fn(Kind) -> bool,
    ) -> Option<bool> {
        let values = self.record(a).details.iter().zip(&self.record(b).details);
        let counted = values.zip(&self.roles.details).filter(|(_, (_, kind))| counts(*kind));
        let agree = |((a, b), (_, kind)): ((&String, &String), &(String, Kind))| {
            a == b || *kind == Kind::Street && self.likeness.overlap(a, b).of_shorter >= ALIKE
        };
        counted.filter(|((a, b), _)| !a.is_empty() && !b.is_empty()).map(agree).max()
    }

    pub fn are_in_different_areas(&self, (a, b): RecordPair) -> bool {
        let [a, b] = [a, b].map(|row| &self.record(row).area);
        !a.is_empty() && !b.is_empty() && a != b
    }

    /// Whether two records have different identifiers. Returns `None` if either has none, or if the
    /// lengths differ, since the identifiers are then taken to be of different schemes.
    pub fn identifiers_differ(&self, (a, b): RecordPair) -> Option<bool> {
        let [a, b] = [a, b].map(|row| &self.record(row).identifier);
        (!a.is_empty() && a.len() == b.len()).then_some(a != b)
    }

    /// Returns the `onefold explain` command for the first of `pairs`, to show the user an example.
    pub fn explain(&self, mut pairs: impl Iterator<Item = RecordPair>) -> String {
        let names = pairs.next().and_then(|(a, b)| self.findings.table.record_names(&[a, b]).ok());
        let names = names.iter().flatten().map(RecordName::as_argument);
        format!("onefold explain DIR {}", Vec::from_iter(names).join(" "))
    }
}

/// Pairs each of `rows` with the nearest earlier one that has the same value. Rows whose value is
/// empty are left out.
pub(super) fn pairs_sharing<'a>(
    rows: &[RecordId],
    value_of: impl Fn(RecordId) -> &'a str,
) -> Vec<RecordPair> {
    let mut latest = HashMap::default();
    let with_previous = |&row: &RecordId| {
        let value = Some(value_of(row)).filter(|value| !value.is_empty())?;
        Some((latest.insert(value, row)?, row))
    };
    rows.iter().filter_map(with_previous).collect()
}

fn digits(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_digit)
}

/// Returns the first cleaned value of a column in each of `rows`, or an empty string if it has
/// none.
pub(super) fn cleaned(
    table: &Table,
    column: &str,
    cleaner: Cleaner,
    rows: &[RecordId],
) -> Result<Vec<String>> {
    let texts = table.texts_at(column, rows)?;
    let clean = |position: usize| {
        let mut values = Vec::new();
        texts.get(position).iter().for_each(|text| cleaner.clean(text, &mut values));
        values.into_iter().next().unwrap_or_default()
    };
    Ok((0..rows.len()).into_par_iter().map(clean).collect())
}

/// Reads and cleans the name, the details and the identifier of each of `rows`.
pub(super) fn read(
    table: &Table,
    roles: &Roles,
    config: &Config,
    rows: &[RecordId],
) -> Result<HashMap<RecordId, Record>> {
    let cleaned = |column: &str, cleaner| cleaned(table, column, cleaner, rows);
    let mut records = Vec::from_iter(rows.iter().map(|_| Record::default()));
    for column in &roles.names {
        let kind = if roles.are_people { Kind::PersonName } else { Kind::OrganisationName };
        for (record, part) in records.iter_mut().zip(cleaned(column, Cleaner::Of(kind))?) {
            record.name = format!("{part} {}", record.name).trim().to_owned();
        }
    }
    if let [column] = &roles.names[..] {
        const FEW_LETTERS: usize = 3;
        let is_short = |name: &str| {
            name.chars().count() <= FEW_LETTERS
                || !name.contains(|c: char| c.is_whitespace() || is_unspaced(c))
        };
        for (record, name) in records.iter_mut().zip(table.texts_at(column, rows)?.iter()) {
            record.short_length =
                name.filter(|name| is_short(name.trim())).map(|name| name.chars().count());
        }
    }
    for (column, kind) in &roles.details {
        records
            .iter_mut()
            .zip(cleaned(column, Cleaner::Of(*kind))?)
            .for_each(|(record, value)| record.details.push(value));
    }
    if let Some((column, kind)) = &roles.area {
        let areas = cleaned(column, Cleaner::Of(*kind))?;
        records.iter_mut().zip(areas).for_each(|(record, area)| record.area = area);
    }
    if let Some(column) = &roles.identifier {
        let cleaner = if compares_roots(config) {
            Cleaner::IdentifierWithRoot
        } else {
            Cleaner::Of(Kind::Identifier)
        };
        records
            .iter_mut()
            .zip(cleaned(column, cleaner)?)
            .for_each(|(record, value)| record.identifier = value);
    }
    Ok(rows.iter().copied().zip(records).collect())
}
