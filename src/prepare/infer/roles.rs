//! Picks the columns that a run's clusters are checked against, such as names and identifiers.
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
    /// The columns that together make a record's name, such as a given name and a family name.
    pub names: Vec<String>,
    pub are_people: bool,
    /// The columns of addresses, contacts and dates of birth, each with its kind.
    pub details: Vec<(String, Kind)>,
    pub identifier: Option<String>,
}

impl Roles {
    pub fn of(table: &Table, used: &Config) -> Result<Self> {
        let mut config = Config::default();
        config.model.label_column.clone_from(&used.model.label_column);
        let mut guesses = guess::columns(table, &config)?;
        // If a table names several parties, the user may mean any of them. So the run's first
        // compared column stays the subject, provided that it holds names.
        let lead = used.comparisons.first().and_then(|comparison| comparison.columns.first());
        let is_lead = |guess: &&Guess| lead.is_some_and(|lead| same_column(lead, &guess.name));
        let names_party = |guess: &&Guess| {
            guess.is(Kind::OrganisationName)
                || guess.is_person_name()
                || subject::may_name_a_party(guess) && guess.looks.variety > 0.1
        };
        config.input.subject =
            guesses.iter().find(is_lead).filter(names_party).map(|guess| guess.name.clone());
        let Some(subject) = subject::choose(&mut guesses, &config) else {
            return Ok(Self::default());
        };
        if guesses[subject.position].is(Kind::OrganisationName) {
            parties::separate(&mut guesses, subject.position);
        }

        let subject = &guesses[subject.position];
        let of_subject = || {
            guesses
                .iter()
                .filter(|guess| guess.ignored.is_none() && !guess.header.is_about_another())
        };
        let parts = [Kind::GivenName, Kind::FamilyName]
            .map(|kind| of_subject().find(|guess| guess.is(kind)));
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
            let mut compared = used
                .comparisons
                .iter()
                .filter(|comparison| comparison.preset == Some(Preset::Identifier));
            guess.is(Kind::Identifier)
                && (guess.header.is_official_number()
                    || guess.check_digits.is_some()
                    || compared.any(|comparison| comparison.columns.contains(&guess.name)))
        };
        Ok(Self {
            names: names.into_iter().map(|guess| guess.name.clone()).collect(),
            are_people: subject.is_person_name(),
            details: of_subject()
                .filter(is_detail)
                .map(|guess| (guess.name.clone(), guess.kind))
                .collect(),
            identifier: of_subject().find(is_official).map(|guess| guess.name.clone()),
        })
    }

    /// Samples some thousands of rows by the first letters of their value in `column`, so that rows
    /// with equal values are sampled together.
    pub fn sample_by(table: &Table, column: Option<&String>) -> Result<Vec<RecordId>> {
        const ROWS: usize = 6000;
        let Some(column) = column else { return Ok(Vec::new()) };
        let mut rows = Namesakes::sampled_rows(table, &table.texts(column)?, ROWS);
        // One value may fill most rows, which would make the sample as large as the table.
        rows.truncate(3 * ROWS);
        Ok(rows)
    }
}
