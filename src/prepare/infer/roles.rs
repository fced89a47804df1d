//! Picks the columns that a run's clusters are checked against, such as names and identifiers.
//!
//! A wrong config must not vouch for itself, so the columns are judged afresh from their values.

use super::sample::{NAME_BYTES, Sample};
use super::{Columns, Guess};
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
    /// The column of regions, or else of countries, with its kind.
    pub area: Option<(String, Kind)>,
    pub identifier: Option<String>,
    /// The column that would be the subject if the table was misread, since it has more different
    /// words than the subject has. It comes with whether it is a strong rival, which it is if it
    /// looks like names and the user did not choose the subject.
    pub runner_up: Option<(String, bool)>,
}

impl Roles {
    pub fn of(table: &Table, used: &Config) -> Result<Self> {
        let mut config = Config::default();
        config.model.label_column.clone_from(&used.model.label_column);
        let Columns { mut guesses, mut subject } = Columns::of(&config, table)?;
        // If a table names several parties, the user may mean any of them. So the run's first
        // compared column stays the subject, provided that it holds names.
        let lead = used.comparisons.first().and_then(|comparison| comparison.columns.first());
        let is_other_party = |guess: &&Guess| {
            lead.is_some_and(|lead| same_column(lead, &guess.name))
                && subject.as_ref().is_some_and(|subject| subject.position != guess.position)
                && (guess.is(Kind::OrganisationName) || guess.is_person_name())
        };
        if let Some(party) = guesses.iter().find(is_other_party) {
            config.input.subject = Some(party.name.clone());
            Columns { guesses, subject } = Columns::of(&config, table)?;
        }
        let Some(subject) = subject.map(|subject| &guesses[subject.position]) else {
            return Ok(Self::default());
        };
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
        let is_compared = |guess: &Guess| {
            used.comparisons.iter().any(|comparison| comparison.columns.contains(&guess.name))
        };
        let is_detail = |guess: &&Guess| {
            guess.position != subject.position
                && match guess.kind {
                    Kind::Street | Kind::Town | Kind::Phone | Kind::Email | Kind::Url => true,
                    // Digits alone may be anything, unless their header or the run vouches for
                    // them.
                    Kind::Postcode => !guess.is_unlabelled() || is_compared(guess),
                    Kind::Date => guess.header.is_birth(),
                    _ => false,
                }
        };
        let is_finer = |guess: &&Guess| {
            matches!(
                guess.kind,
                Kind::OrganisationName | Kind::PersonName | Kind::Town | Kind::Text
            ) && guess.is_wordy()
                && guess.looks.distinct > 2 * subject.looks.distinct
        };
        let runner_up = guesses
            .iter()
            .filter(is_finer)
            .max_by(|a, b| a.subject_score.total_cmp(&b.subject_score));
        let area = [Kind::Region, Kind::Country]
            .into_iter()
            .find_map(|kind| of_subject().find(|guess| guess.is(kind) && is_compared(guess)));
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
            area: area.map(|guess| (guess.name.clone(), guess.kind)),
            runner_up: runner_up.filter(|_| !subject.is_person_name()).map(|guess| {
                let is_like_names = guess.is(Kind::OrganisationName)
                    || guess.looks.organisation >= subject.looks.organisation.max(0.1);
                (guess.name.clone(), is_like_names && used.input.subject.is_none())
            }),
            identifier: of_subject().find(is_official).map(|guess| guess.name.clone()),
        })
    }

    /// Samples some thousands of rows by the first letters of their value in `column`, so that rows
    /// with equal values are sampled together.
    pub fn sample_by(table: &Table, column: Option<&String>) -> Result<Vec<RecordId>> {
        const ROWS: usize = 6000;
        column.map_or(Ok(Vec::new()), |column| Sample::by_value(table, column, NAME_BYTES, ROWS))
    }
}
