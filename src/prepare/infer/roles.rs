//! Takes a table, and gives the columns that a run's clusters can be checked against.
//!
//! A wrong config must not vouch for itself, so the columns are judged afresh from their values.

use super::sample::Namesakes;
use super::{Guess, guess, parties, subject};
use crate::Result;
use crate::base::ids::RecordId;
use crate::config::{Config, Kind, Preset, same_column};
use crate::io::table::Table;

#[derive(Default)]
pub(crate) struct Roles {
    /// Together they are what a record is called.
    pub names: Vec<String>,
    pub are_people: bool,
    /// Addresses, contacts and dates of birth.
    pub details: Vec<(String, Kind)>,
    pub identifier: Option<String>,
}

impl Roles {
    pub fn of(table: &Table, used: &Config) -> Result<Self> {
        let mut config = Config::default();
        config.model.label_column.clone_from(&used.model.label_column);
        let mut guesses = guess::columns(table, &config)?;
        // Of several parties, the user may mean any.
        let lead = used.comparisons.first().and_then(|comparison| comparison.columns.first());
        let is_lead = |guess: &&Guess| lead.is_some_and(|lead| same_column(lead, &guess.name));
        let names_party = |guess: &&Guess| {
            guess.is(Kind::OrganisationName)
                || guess.is_person_name()
                || subject::may_name_a_party(guess) && guess.looks.variety > 0.1
        };
        config.input.subject =
            guesses.iter().find(is_lead).filter(names_party).map(|own| own.name.clone());
        let Some(subject) = subject::choose(&mut guesses, &config) else {
            return Ok(Self::default());
        };
        if guesses[subject.position].is(Kind::OrganisationName) {
            parties::separate(&mut guesses, subject.position);
        }

        let subject = &guesses[subject.position];
        let own = || {
            guesses
                .iter()
                .filter(|guess| guess.ignored.is_none() && !guess.header.is_about_another())
        };
        let parts =
            [Kind::GivenName, Kind::FamilyName].map(|kind| own().find(|guess| guess.is(kind)));
        let names = match parts {
            [Some(given), Some(family)] if subject.is(given.kind) || subject.is(family.kind) => {
                vec![given, family]
            }
            _ => vec![subject],
        };
        let is_detail = |guess: &&Guess| {
            guess.position != subject.position
                && (guess.kind.goes_with_a_place() && !guess.is(Kind::FamilyName)
                    || guess.is(Kind::Date) && guess.header.is_birth())
        };
        let is_official = |guess: &&Guess| {
            let mut compared =
                used.comparisons.iter().filter(|own| own.preset == Some(Preset::Identifier));
            guess.is(Kind::Identifier)
                && (guess.header.is_official_number()
                    || guess.check_digits.is_some()
                    || compared.any(|own| own.columns.contains(&guess.name)))
        };
        Ok(Self {
            names: names.into_iter().map(|guess| guess.name.clone()).collect(),
            are_people: subject.is_person_name(),
            details: own()
                .filter(is_detail)
                .map(|guess| (guess.name.clone(), guess.kind))
                .collect(),
            identifier: own().find(is_official).map(|guess| guess.name.clone()),
        })
    }

    /// Some thousands of rows, with all whose value in a column begins as any of theirs does.
    pub fn sample_by(table: &Table, column: Option<&String>) -> Result<Vec<RecordId>> {
        const ROWS: usize = 6000;
        let Some(column) = column else { return Ok(Vec::new()) };
        let mut rows = Namesakes::sampled_rows(table, &table.texts(column)?, ROWS);
        // One value may be on most rows.
        rows.truncate(3 * ROWS);
        Ok(rows)
    }
}
