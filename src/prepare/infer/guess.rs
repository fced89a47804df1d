//! Guesses the kind of each column, such as a postcode or a name. The [column
//! model](super::column_model) judges its values, and its header is one more clue.

use rayon::prelude::*;

use super::column_model::{self, Features, MODEL, Measured, Together};
use super::headers::{CLUE, Header};
use super::sample::{Codes, Sample};
use super::values::{self, Looks};
use crate::Result;
use crate::config::lexicon::LEXICON;
use crate::config::{CheckDigits, Config, Kind, same_column};
use crate::io::table::Table;
use crate::prepare::field::clean::address_in_name;

/// What is known and guessed about one column.
pub(super) struct Guess {
    pub name: String,
    /// The column's position among the columns that were judged.
    pub position: usize,
    pub kind: Kind,
    pub basis: Basis,
    /// The log odds that the column is the subject, give or take a constant.
    pub subject_score: f64,
    /// The reason why the column is not to be compared, if one has been found.
    pub ignored: Option<String>,
    pub header: Header,
    pub looks: Looks,
    pub check_digits: Option<CheckDigits>,
    pub sample: Sample,
    /// A hash of each sampled value, cleaned as plain text.
    pub codes: Codes,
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

    pub fn is_stated(&self) -> bool {
        self.basis == Basis::Config
    }

    pub fn is_person_name(&self) -> bool {
        matches!(self.kind, Kind::PersonName | Kind::GivenName | Kind::FamilyName)
    }

    pub fn is_coordinate(&self) -> bool {
        self.is(Kind::Number)
            && self.looks.degrees > 0.7
            && !self.header.has(&LEXICON.headers.additive)
    }

    pub fn is_wordy(&self) -> bool {
        self.looks.number < 0.5 && self.looks.date < 0.5
    }

    /// Returns whether neither the config nor the header has said what the column holds.
    pub fn is_unlabelled(&self) -> bool {
        self.basis == Basis::Values && self.header.kind().is_none()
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

fn is_subject(config: &Config, column: &str) -> bool {
    config.input.subject.iter().any(|subject| same_column(subject, column))
}

/// Samples and measures every column, in order, apart from columns of ids, labels and vectors and
/// the `ignored` ones. A derived column repeats what others hold, so it counts only if the config
/// states its kind.
fn measure(
    table: &Table,
    config: &Config,
    ignored: &[String],
) -> Result<(Vec<String>, Vec<Measured>)> {
    let rows = Sample::spread(table);
    let vectors = config.semantic.iter().flat_map(|options| &options.vectors);
    let reserved =
        Vec::from_iter(table.id_columns.iter().chain(&config.model.label_column).chain(vectors));
    let mut names = table.evidence_names();
    names.retain(|name| {
        let is_reserved =
            reserved.iter().copied().chain(ignored).any(|other| same_column(other, name));
        let is_unasked = table.is_derived(name) && stated_kind(config, name).is_none();
        is_subject(config, name) || !is_reserved && !is_unasked
    });
    let measured = names.par_iter().map(|name| Ok(Measured::new(Sample::of(table, name, &rows)?)));
    let measured = measured.collect::<Result<_>>()?;
    Ok((names, measured))
}

/// Returns each column's features, given the config's subject, for `training/columns.py` to learn
/// from.
pub(crate) fn column_features(table: &Table, config: &Config) -> Result<Vec<(String, Features)>> {
    let (names, measured) = measure(table, config, &[])?;
    let subject = names.iter().position(|name| is_subject(config, name));
    let together = subject.map(|subject| Together::new(&measured, subject));
    let features = |(position, name)| Some((name, together.as_ref()?.features(position)));
    Ok(names.into_iter().enumerate().filter_map(features).collect())
}

/// Guesses the kind of every column that may be compared. A kind that the config states is kept.
pub(super) fn columns(table: &Table, config: &Config, ignored: &[String]) -> Result<Vec<Guess>> {
    let (names, measured) = measure(table, config, ignored)?;
    let has_firms = names.iter().zip(&measured).any(|(name, Measured { looks, .. })| {
        looks.legal_form > 0.4
            && looks.distinct >= 4
            && !Header::new(name).has(&LEXICON.headers.payer)
    });
    let subject_scores = Vec::from_iter(names.iter().enumerate().map(|(position, name)| {
        let clue = subject_clue(name, &measured[position].looks, has_firms, config);
        MODEL.subject_score(&column_model::alone(&measured, position)) + clue
    }));
    let by_score = |&a: &usize, &b: &usize| subject_scores[a].total_cmp(&subject_scores[b]);
    let Some(likeliest) = (0..names.len()).rev().max_by(by_score) else { return Ok(Vec::new()) };
    let together = Together::new(&measured, likeliest);
    let features: Vec<_> =
        (0..names.len()).into_par_iter().map(|at| together.features(at)).collect();

    let guess = |(position, (name, Measured { sample, looks, codes })): (usize, (String, _))| {
        let header = Header::new(&name);
        let may_be_checked = looks.has_digit > 0.5
            && looks.money < 0.3
            && looks.numbered < 0.5
            && looks.length >= 6.0;
        let check_digits = may_be_checked.then(|| values::check_digits(&sample)).flatten();
        let (kind, basis) = match stated_kind(config, &name) {
            Some(kind) => (kind, Basis::Config),
            None if check_digits.is_some() => (Kind::Identifier, Basis::Values),
            None if position == likeliest && has_names_with_streets(&header, &sample) => {
                (Kind::OrganisationName, Basis::Values)
            }
            None => likeliest_kind(&header, &looks, &features[position], position == likeliest),
        };
        let is_chosen = basis == Basis::Config || is_subject(config, &name);
        let ignored = unfit(&header, &looks).filter(|_| !is_chosen).map(String::from);
        let subject_score = subject_scores[position];
        Guess {
            name,
            position,
            kind,
            basis,
            subject_score,
            ignored,
            header,
            looks,
            check_digits,
            sample,
            codes,
        }
    };
    Ok(names.into_par_iter().zip(measured).enumerate().map(guess).collect())
}

fn stated_kind(config: &Config, column: &str) -> Option<Kind> {
    config.columns.iter().find(|(stated, _)| same_column(stated, column)).map(|(_, &kind)| kind)
}

/// Returns what the config and the header add to the log odds that a column is the subject.
fn subject_clue(column: &str, looks: &Looks, table_has_firms: bool, config: &Config) -> f64 {
    let header = Header::new(column);
    // In a table that names firms, people are taken for the firms' contacts, however many they are.
    let is_contact = table_has_firms
        && looks.given_name > 0.15
        && looks.organisation < 0.1
        && !header.has(&LEXICON.headers.counterparty);
    match stated_kind(config, column) {
        _ if is_subject(config, column) => f64::INFINITY,
        Some(kind) => header.subject_clue() + Header::subject_clue_of(kind),
        None if unfit(&header, looks).is_some() => f64::NEG_INFINITY,
        None if is_contact => header.subject_clue() - 2.0 * CLUE,
        None => header.subject_clue(),
    }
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

/// Returns whether most values are a name and then a street, which look more like an address than
/// like a name.
fn has_names_with_streets(header: &Header, sample: &Sample) -> bool {
    let is_such = |value: &&str| {
        value.starts_with(char::is_alphabetic) && address_in_name::street(value).is_some()
    };
    header.kind() != Some(Kind::Street)
        && 2 * sample.values().filter(is_such).count() > sample.values().count()
}

/// Returns the kind with the best odds, by the values and the header together.
fn likeliest_kind(
    header: &Header,
    looks: &Looks,
    features: &Features,
    is_subject: bool,
) -> (Kind, Basis) {
    // Nothing in the values of a column shows that they name registers.
    if header.kind() == Some(Kind::IdentifierScheme) && looks.date + looks.year < 0.5 {
        return (Kind::IdentifierScheme, Basis::Header);
    }
    let clues = header.kind_clues();
    let clue = |kind| clues.iter().find(|(suggested, _)| *suggested == kind).map(|&(_, clue)| clue);
    // However the odds fall, "ask me" is no postcode and a supplier's number is no name.
    let is_possible = |&(kind, _): &(Kind, f64)| match kind {
        _ if looks.email > 0.5 => kind == Kind::Email,
        _ if looks.url > 0.5 && !is_subject => kind == Kind::Url,
        _ if looks.money > 0.5 && looks.date < 0.5 => kind == Kind::Number,
        _ if looks.legal_form > 0.6 && looks.distinct > 20 => kind == Kind::OrganisationName,
        Kind::Postcode | Kind::Phone | Kind::Identifier | Kind::Number | Kind::Date => {
            looks.has_digit > 0.3
        }
        Kind::Street if is_subject && (header.is_name() || looks.legal_form > 0.3) => false,
        Kind::Street => clue(kind).is_some() || looks.street > 0.05 || looks.has_digit > 0.2,
        // A list of towns is a list of their councils.
        Kind::Town | Kind::Region => (looks.number < 0.5 || clue(kind).is_some()) && !is_subject,
        Kind::Text => !is_subject || looks.legal_form < 0.3,
        _ => looks.number < 0.5 && looks.date < 0.5,
    };
    let scores = MODEL.kind_scores(features).filter(is_possible);
    let scores = scores.map(|(kind, score)| (kind, score + clue(kind).unwrap_or(0.0)));
    let kind = scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Kind::Text, |(kind, _)| kind);
    let is_suggested = header.kind().is_some() && clue(kind).is_some();
    // The model takes countries for regions, since most states' codes are countries' codes too.
    let is_country = kind == Kind::Region && looks.country > looks.region.max(0.6);
    (
        if is_country { Kind::Country } else { kind },
        if is_suggested { Basis::Header } else { Basis::Values },
    )
}

#[cfg(test)]
mod tests {
    use polars::df;

    use super::*;
    use crate::Input;

    fn guessed(header: &str, values: [&str; 2]) -> Option<Kind> {
        let frame = df!("name" => ["Avocet Paving Ltd", "Bittern Dental Ltd"], header => values);
        let table = Table::load(&[Input::frame(frame.unwrap())], &Default::default());
        columns(&table.unwrap(), &Config::default(), &[])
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
        assert_ne!(guessed("postcode", ["ask me", "see notes"]), Some(Kind::Postcode));
        assert_eq!(guessed("VAT", ["2092.24", "378.50"]), Some(Kind::Number));
        assert_eq!(guessed("contact", ["ann@orr.example", "bo@tarn.example"]), Some(Kind::Email));
        assert_eq!(guessed("web address", ["www.orr.example", "tarn.co.uk"]), Some(Kind::Url));
        assert_eq!(guessed("phone", ["ann@orr.example", "bo@tarn.example"]), Some(Kind::Email));
    }

    #[test]
    fn blanks_and_timestamps_are_no_evidence() {
        assert_eq!(guessed("c1", ["N/A", ""]), None);
        assert_eq!(guessed("c1", ["2020-01-31 10:15:00", "2020-02-01 11:00:07"]), None);
    }
}
