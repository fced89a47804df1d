//! Guesses the kind of each column, such as a postcode or a name, without looking at other columns.
//! The header decides where the values bear it out, and otherwise the values decide.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::headers::Header;
use super::sample::{Codes, Sample};
use super::values::{self, Looks};
use crate::Result;
use crate::config::{CheckDigits, Config, Kind, same_column};
use crate::io::table::Table;

/// What is known and guessed about one column.
pub(super) struct Guess {
    pub name: String,
    /// The column's position among the columns that were judged.
    pub position: usize,
    pub kind: Kind,
    pub basis: Basis,
    /// The reason why the column is not to be compared, if one has been found.
    pub ignored: Option<String>,
    pub header: Header,
    pub looks: Looks,
    pub check_digits: Option<CheckDigits>,
    pub sample: Sample,
    texts: OnceLock<Codes>,
}

/// The evidence on which a column's kind was decided.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    Config,
    Header,
    Values,
    /// The kind follows from other columns. The text explains how, for the user.
    Relation(&'static str),
}

impl Guess {
    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind
    }

    pub fn is_person_name(&self) -> bool {
        matches!(self.kind, Kind::PersonName | Kind::GivenName | Kind::FamilyName)
    }

    pub fn is_wordy(&self) -> bool {
        self.looks.number < 0.5 && self.looks.date < 0.5
    }

    /// Returns whether neither the config nor the header has said what the column holds.
    pub fn is_unlabelled(&self) -> bool {
        self.basis == Basis::Values && self.header.kind().is_none()
    }

    /// Returns a hash of each sampled value, cleaned as plain text.
    pub fn codes(&self) -> &Codes {
        self.texts.get_or_init(|| self.sample.codes(Kind::Text))
    }

    pub fn relate(&mut self, kind: Kind, how: &'static str) {
        self.kind = kind;
        self.basis = Basis::Relation(how);
    }

    /// Explains to the user why the column has its kind.
    pub fn reason(&self) -> String {
        match (self.basis, self.check_digits) {
            (Basis::Config, _) => "as the config says".into(),
            (_, Some(scheme)) => format!("its check digits hold as {}", scheme.name()),
            (Basis::Header, _) => "by its header, which its values fit".into(),
            (Basis::Values, _) => "by the look of its values".into(),
            (Basis::Relation(how), _) => how.into(),
        }
    }
}

/// Guesses the kind of every column, in order, apart from columns of ids, labels and vectors. A
/// kind that the config states is kept.
pub(super) fn columns(table: &Table, config: &Config) -> Result<Vec<Guess>> {
    let rows = Sample::spread(table);
    let vectors = config.semantic.iter().flat_map(|options| &options.vectors);
    let reserved =
        Vec::from_iter(table.id_columns.iter().chain(&config.model.label_column).chain(vectors));
    let is_subject =
        |name: &String| config.input.subject.iter().any(|subject| same_column(subject, name));
    let mut names = table.evidence_names();
    names.retain(|name| is_subject(name) || !reserved.iter().any(|other| same_column(other, name)));

    let guess = |(position, name): (usize, &String)| {
        let header = Header::new(name);
        let sample = Sample::of(table, name, &rows)?;
        let looks = Looks::of(&sample);
        let may_be_checked = looks.has_digit > 0.5
            && looks.money < 0.3
            && looks.numbered < 0.5
            && looks.length >= 6.0;
        let check_digits = may_be_checked.then(|| values::check_digits(&sample)).flatten();
        let stated = config.columns.iter().find(|(column, _)| same_column(column, name));
        let (kind, basis) = match stated {
            Some((_, &kind)) => (kind, Basis::Config),
            None if check_digits.is_some() => (Kind::Identifier, Basis::Values),
            None => kind(&header, &looks),
        };
        let ignored = unfit(&header, &looks)
            .filter(|_| stated.is_none() && !is_subject(name))
            .map(String::from);
        Ok(Guess {
            name: name.clone(),
            position,
            kind,
            basis,
            ignored,
            header,
            looks,
            check_digits,
            sample,
            texts: OnceLock::new(),
        })
    };
    let mut guesses: Vec<Guess> = names.par_iter().enumerate().map(guess).collect::<Result<_>>()?;
    find_family_name(&mut guesses);
    Ok(guesses)
}

/// Returns the reason why a column cannot be evidence of a match, if there is one.
fn unfit(header: &Header, looks: &Looks) -> Option<&'static str> {
    if looks.distinct == 0 {
        Some("it is empty")
    } else if header.is_bookkeeping() || looks.date > 0.5 && looks.has_time > 0.5 {
        Some("it tells when or how a record was stored")
    } else {
        None
    }
}

fn kind(header: &Header, looks: &Looks) -> (Kind, Basis) {
    // A column of years, such as a paper's year of publication, has few values and is better
    // compared as a category than as a date.
    let is_year = |kind| kind == Kind::Date && looks.length <= 4.0 && !header.is_birth();
    let suggested = header.kind().filter(|&kind| fits(kind, looks) && !is_year(kind));
    match (unmistakable(looks), suggested) {
        (Some(kind), _) if suggested != Some(kind) => (kind, Basis::Values),
        (_, Some(kind)) => (kind, Basis::Header),
        (_, None) => (likeliest(header, looks), Basis::Values),
    }
}

/// Returns the kind that a column's values show so clearly that no header can overrule it.
fn unmistakable(looks: &Looks) -> Option<Kind> {
    Some(match () {
        () if looks.email > 0.5 => Kind::Email,
        () if looks.url > 0.5 => Kind::Url,
        () if looks.uk_postcode > 0.9 => Kind::Postcode,
        () if looks.money > 0.5 && looks.date < 0.5 => Kind::Number,
        () if looks.town_and_state > 0.7 && looks.legal_form < 0.7 => Kind::Town,
        () if looks.legal_form > 0.4
            && looks.words >= 2.0
            && looks.distinct > 20
            && looks.numbered < 0.5
            && looks.words < 7.0 =>
        {
            Kind::OrganisationName
        }
        () => return None,
    })
}

/// Returns whether a column's values bear out the `kind` that its header suggests.
fn fits(kind: Kind, looks: &Looks) -> bool {
    let is_wordy = looks.number < 0.5 && looks.date < 0.5;
    match kind {
        Kind::Postcode => looks.has_digit > 0.5 && looks.length < 12.0,
        Kind::Phone => looks.phone > 0.5,
        Kind::Date => looks.date > 0.5 || looks.short_number > 0.5,
        Kind::Identifier => looks.has_digit > 0.5,
        Kind::Number => looks.number >= 0.5,
        Kind::PersonName => is_wordy && looks.organisation < 0.3 && looks.words < 5.0,
        Kind::OrganisationName => is_wordy && (looks.has_digit < 0.9 || looks.numbered > 0.5),
        Kind::GivenName | Kind::FamilyName | Kind::Town => is_wordy,
        Kind::Street => looks.truth < 0.5 && looks.fraction < 0.5,
        _ => true,
    }
}

/// Guesses a column's kind when the header has not settled it. The first rule that fits wins.
fn likeliest(header: &Header, looks: &Looks) -> Kind {
    let is_code = looks.has_digit > 0.9
        && looks.variety > 0.05
        && looks.words < 4.5
        && (4.0..25.0).contains(&looks.length)
        && looks.organisation < 0.2;
    let is_street =
        looks.street > 0.35 && looks.street > looks.organisation && looks.has_digit > 0.3;
    let is_prose = looks.number >= 0.5
        || looks.model_code > 0.3 && looks.organisation < 0.5
        || looks.words > 12.0;
    match () {
        () if looks.date > 0.7 => Kind::Date,
        () if looks.uk_postcode > 0.5 => Kind::Postcode,
        () if looks.dialled > 0.5 => Kind::Phone,
        () if looks.fraction > 0.2 => Kind::Number,
        () if looks.registered > 0.5 => Kind::Identifier,
        () if is_street && !header.is_name() => Kind::Street,
        () if is_code => Kind::Identifier,
        () if is_prose => Kind::Text,
        () if looks.organisation > 0.2 && looks.words < 7.0 && looks.variety > 0.02 => {
            Kind::OrganisationName
        }
        () if looks.organisation > 0.2 && (header.is_name() || looks.legal_form > 0.4) => {
            Kind::OrganisationName
        }
        () if looks.given_name > 0.1 && looks.words < 1.5 => Kind::GivenName,
        () if looks.given_name > 0.15 && looks.words < 4.0 => Kind::PersonName,
        () if header.is_name() && looks.words < 7.0 => Kind::OrganisationName,
        () => Kind::Text,
    }
}

/// Marks the column beside the given names as family names, if no column is known to hold them.
/// Family names cannot be recognised by their values alone.
fn find_family_name(guesses: &mut [Guess]) {
    let Some(given) = guesses.iter().position(|guess| guess.is(Kind::GivenName)) else { return };
    if guesses.iter().any(|guess| guess.is(Kind::FamilyName)) {
        return;
    }
    let could_be = |&position: &usize| {
        guesses.get(position).is_some_and(|guess| {
            let unplaced = matches!(guess.kind, Kind::Text | Kind::GivenName)
                && guess.is_unlabelled()
                || guess.header.is_name() && !guess.header.is_wide_area();
            unplaced
                && guess.ignored.is_none()
                && guess.looks.words < 2.0
                && guess.looks.has_digit < 0.1
                && guess.looks.variety > 0.05
        })
    };
    if let Some(position) = [given + 1, given.wrapping_sub(1)].into_iter().find(could_be) {
        guesses[position].relate(Kind::FamilyName, "it stands beside the given name");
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
        columns(&table.unwrap(), &Config::default())
            .unwrap()
            .pop()
            .filter(|guess| guess.ignored.is_none())
            .map(|guess| guess.kind)
    }

    #[test]
    fn values_alone_show_a_kind() {
        for (values, kind) in [
            (["ann@orr.example", "bo@tarn.example"], Kind::Email),
            (["https://orr.example", "www.tarn.example"], Kind::Url),
            (["LS11 5DD", "TR1 2HB"], Kind::Postcode),
            (["+44 113 496 0101", "(020) 7946 0000"], Kind::Phone),
            (["2020-01-31", "1999-12-01"], Kind::Date),
            (["Boise, ID", "Denver, CO"], Kind::Town),
            (["GB-CHC-1093844", "360G-Orr-17"], Kind::Identifier),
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
        assert_eq!(guessed("VAT", ["2092.24", "378.50"]), Some(Kind::Number));
        assert_eq!(guessed("phone", ["ann@orr.example", "bo@tarn.example"]), Some(Kind::Email));
    }

    #[test]
    fn blanks_and_timestamps_are_no_evidence() {
        assert_eq!(guessed("name", ["N/A", ""]), None);
        assert_eq!(guessed("c1", ["2020-01-31 10:15:00", "2020-02-01 11:00:07"]), None);
    }
}
