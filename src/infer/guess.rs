//! Takes a table, and gives each column's kind: from its name where the values bear that out, else
//! from the values alone.

use rayon::prelude::*;

use super::Sample;
use super::headers::Header;
use super::values::Looks;
use crate::Result;
use crate::config::{Config, Kind, same_column};
use crate::table::Table;

pub(super) struct Guess {
    pub name: String,
    pub kind: Kind,
    pub role: Role,
    pub header: Header,
    pub looks: Looks,
    pub sample: Sample,
}

/// Whom a column describes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Own,
    /// A contact, a parent company or the like.
    Another,
}

impl Guess {
    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind
    }

    pub fn is_person_name(&self) -> bool {
        matches!(self.kind, Kind::PersonName | Kind::GivenName | Kind::FamilyName)
    }
}

/// The columns that may be evidence, in order. Kinds that the config states are kept.
pub(super) fn columns(table: &Table, config: &Config) -> Result<Vec<Guess>> {
    let rows = Sample::spread(table);
    let is_reserved = |name: &String| {
        let vectors = config.semantic.iter().flat_map(|options| &options.vectors);
        table
            .id_columns
            .iter()
            .chain(&config.model.label_column)
            .chain(vectors)
            .any(|other| same_column(other, name))
    };
    let names: Vec<String> =
        table.evidence_names().into_iter().filter(|name| !is_reserved(name)).collect();
    let guess = |name: &String| {
        let header = Header::new(name);
        let sample = Sample::of(table, name, &rows)?;
        let looks = Looks::of(&sample);
        let stated = config.columns.iter().find(|(column, _)| same_column(column, name));
        let kind = stated.map(|(_, &kind)| kind).or_else(|| kind(&header, &looks));
        let role = if header.is_about_another() { Role::Another } else { Role::Own };
        Ok(kind.map(|kind| Guess { name: name.clone(), kind, role, header, looks, sample }))
    };
    let guesses: Vec<Option<Guess>> = names.par_iter().map(guess).collect::<Result<_>>()?;
    let mut guesses: Vec<Guess> = guesses.into_iter().flatten().collect();
    find_family_name(&mut guesses);
    Ok(guesses)
}

/// None for a column that cannot be evidence.
fn kind(header: &Header, looks: &Looks) -> Option<Kind> {
    if looks.distinct == 0 || header.is_bookkeeping() || looks.date > 0.5 && looks.has_time > 0.5 {
        return None;
    }
    let is_wordy = looks.number < 0.5;
    let borne_out = |kind: &Kind| match kind {
        Kind::Postcode => looks.has_digit > 0.5 && looks.length < 12.0,
        Kind::Phone => looks.phone > 0.5,
        Kind::Date => looks.date > 0.5 || looks.short_number > 0.5,
        Kind::Identifier => looks.has_digit > 0.5,
        Kind::Number => !is_wordy,
        Kind::PersonName => is_wordy && looks.organisation < 0.3 && looks.words < 5.0,
        Kind::GivenName | Kind::FamilyName | Kind::Town | Kind::OrganisationName => is_wordy,
        _ => true,
    };
    Some(match header.kind().filter(borne_out) {
        _ if looks.email > 0.5 => Kind::Email,
        _ if looks.url > 0.5 => Kind::Url,
        Some(kind) => kind,
        None if looks.date > 0.7 => Kind::Date,
        None if looks.uk_postcode > 0.5 => Kind::Postcode,
        None if looks.dialled > 0.5 => Kind::Phone,
        None if looks.fraction > 0.2 => Kind::Number,
        None if looks.street > 0.35 && looks.street > looks.organisation => Kind::Street,
        None if looks.has_digit > 0.9
            && looks.variety > 0.05
            && looks.words < 4.5
            && looks.length >= 4.0
            && looks.length < 25.0
            && looks.organisation < 0.2 =>
        {
            Kind::Identifier
        }
        None if !is_wordy
            || looks.model_code > 0.3 && looks.organisation < 0.5
            || looks.words > 12.0 =>
        {
            Kind::Text
        }
        None if looks.organisation > 0.2 && looks.words < 7.0 && looks.variety > 0.02 => {
            Kind::OrganisationName
        }
        None if looks.given_name > 0.1 && looks.words < 1.5 => Kind::GivenName,
        None if looks.given_name > 0.15 && looks.words < 4.0 => Kind::PersonName,
        None if header.is_name() && looks.words < 7.0 => Kind::OrganisationName,
        None => Kind::Text,
    })
}

/// A family name has no look of its own, but it stands beside the given name.
fn find_family_name(guesses: &mut [Guess]) {
    let Some(given) = guesses.iter().position(|guess| guess.is(Kind::GivenName)) else { return };
    if guesses.iter().any(|guess| guess.is(Kind::FamilyName)) {
        return;
    }
    let could_be = |&at: &usize| {
        guesses.get(at).is_some_and(|guess| {
            let unplaced =
                matches!(guess.kind, Kind::Text | Kind::GivenName) || guess.header.is_name();
            unplaced
                && guess.looks.words < 2.0
                && guess.looks.has_digit < 0.1
                && guess.looks.variety > 0.05
        })
    };
    if let Some(at) = [given + 1, given.wrapping_sub(1)].into_iter().find(could_be) {
        guesses[at].kind = Kind::FamilyName;
    }
}

#[cfg(test)]
mod tests {
    use polars::df;

    use super::*;
    use crate::Input;

    fn guessed(header: &str, values: [&str; 2]) -> Option<Kind> {
        let table =
            Table::load(&[Input::frame(df!(header => values).unwrap())], &Default::default());
        columns(&table.unwrap(), &Config::default()).unwrap().pop().map(|guess| guess.kind)
    }

    #[test]
    fn values_alone_show_a_kind() {
        for (values, kind) in [
            (["ann@orr.example", "bo@tarn.example"], Kind::Email),
            (["https://orr.example", "www.tarn.example"], Kind::Url),
            (["LS11 5DD", "TR1 2HB"], Kind::Postcode),
            (["+44 113 496 0101", "(020) 7946 0000"], Kind::Phone),
            (["2020-01-31", "1999-12-01"], Kind::Date),
            (["12 Foundry Road", "5 Dock Lane"], Kind::Street),
            (["Orr Valves Ltd", "Tarn Solar GmbH"], Kind::OrganisationName),
        ] {
            assert_eq!(guessed("c1", values), Some(kind));
        }
    }

    #[test]
    fn a_header_counts_only_where_the_values_bear_it_out() {
        assert_eq!(guessed("postcode", ["10115", "80331"]), Some(Kind::Postcode));
        assert_eq!(guessed("postcode", ["ask me", "see notes"]), Some(Kind::Text));
        assert_eq!(guessed("phone", ["ann@orr.example", "bo@tarn.example"]), Some(Kind::Email));
    }

    #[test]
    fn blanks_and_timestamps_are_no_evidence() {
        assert_eq!(guessed("name", ["N/A", ""]), None);
        assert_eq!(guessed("c1", ["2020-01-31 10:15:00", "2020-02-01 11:00:07"]), None);
    }
}
