//! Chooses the **subject**: the column of names to deduplicate, such as `supplier` in a table of
//! payments.
//!
//! A table of transactions names several parties. The one worth deduplicating has many different
//! names, while a payer or a sales representative has few. So variety counts most, then how much
//! the values look like names, and then the header.

use super::Guess;
use super::guess::Basis;
use super::sample::count_distinct;
use crate::config::lexicon::LEXICON;
use crate::config::{Config, Kind, same_column};

/// The user is warned if another column's score comes within this much of the subject's score.
const CLOSE: f64 = 0.4;

pub(super) struct Subject {
    /// The position of the subject's column among the guesses.
    pub position: usize,
    /// A warning for the user, if the choice is doubtful.
    pub warning: Option<String>,
}

/// Returns the subject that the config states, or else the likeliest column. If that column was
/// guessed to be plain text but names a party, its kind is changed to organisations' names.
pub(super) fn choose(guesses: &mut [Guess], config: &Config) -> Option<Subject> {
    let is_stated = |guess: &Guess| {
        config.input.subject.iter().any(|subject| same_column(subject, &guess.name))
    };
    let stated = guesses.iter().position(is_stated);
    let (subject, is_party) = match stated {
        Some(position) => {
            (Subject { position, warning: None }, may_name_a_party(&guesses[position]))
        }
        None => best(guesses)?,
    };
    let lead = &mut guesses[subject.position];
    if is_party && lead.is(Kind::Text) && lead.basis != Basis::Config {
        lead.relate(Kind::OrganisationName, "it has the most different names");
    }
    Some(subject)
}

/// Returns the likeliest subject, and whether it was chosen as the name of a party, such as a
/// supplier, rather than as a title or a fallback.
fn best(guesses: &[Guess]) -> Option<(Subject, bool)> {
    let usable = || guesses.iter().filter(|guess| guess.ignored.is_none());
    let eligible = || usable().filter(|guess| !guess.header.is_about_another());
    let plain = |guess: &Guess| (Subject { position: guess.position, warning: None }, false);

    // A table may name both people and organisations, as employers or as contacts. Dates of birth
    // show that it is about the people.
    let is_named = |guess: &&Guess| guess.is(Kind::OrganisationName) || guess.is_person_name();
    let most_filled =
        eligible().filter(is_named).map(|guess| guess.looks.filled).fold(0.0, f64::max);
    let has_births = usable().any(|guess| {
        guess.is(Kind::Date) && guess.header.is_birth() && guess.looks.filled > 0.3 * most_filled
    });
    // In a list of both people and firms, only some rows have the parts of a person's name.
    let is_everyones =
        |guess: &&Guess| guess.is_person_name() && guess.looks.filled > 0.75 * most_filled;
    if let Some(person) = eligible().filter(|_| has_births).find(is_everyones) {
        return Some(plain(person));
    }

    let has_place = usable().any(|guess| guess.is(Kind::Street) || guess.is(Kind::Postcode));
    let has_parties = has_place || eligible().any(|guess| is_named(&guess));
    let candidates = eligible().filter(|guess| {
        is_named(guess) || has_parties && guess.is_unlabelled() && may_name_a_party(guess)
    });
    let ranked = ranked(candidates.collect());
    // A title that many rows share is only a category, and cannot be the subject.
    let is_title = |guess: &&Guess| {
        let is_rare = |party: &(&Guess, f64)| 3 * guess.looks.distinct < party.0.looks.distinct;
        guess.is(Kind::Text) && guess.header.is_title() && !ranked.first().is_some_and(is_rare)
    };
    let title = eligible().find(is_title);

    match (ranked.first(), title) {
        (Some(&(party, _)), Some(title)) if !has_place && !outweighs(party, title, guesses) => {
            Some(plain(title))
        }
        (Some(&(party, _)), _) => {
            Some((Subject { position: party.position, warning: warning(&ranked) }, true))
        }
        (None, _) => {
            let fullest = || usable().rev().max_by_key(|guess| guess.sample.distinct_bytes());
            title.filter(|_| !has_place).or_else(fullest).map(plain)
        }
    }
}

pub(super) fn may_name_a_party(guess: &Guess) -> bool {
    let looks = &guess.looks;
    let is_like_names = looks.capitalised > 0.6 && looks.words < 7.0 && looks.length >= 5.0
        || looks.organisation > 0.4;
    guess.is(Kind::Text)
        && guess.is_wordy()
        && is_like_names
        && looks.model_code < 0.3
        && looks.numbered < 0.5
}

/// Scores each candidate for the subject, and returns them with the best first.
fn ranked(candidates: Vec<&Guess>) -> Vec<(&Guess, f64)> {
    let varieties = Vec::from_iter(
        candidates.iter().map(|guess| count_distinct(guess.sample.codes(Kind::OrganisationName))),
    );
    let most = varieties.iter().copied().max().unwrap_or(0).max(2) as f64;
    // In a table that names firms, people are taken for the firms' contacts, however many there
    // are.
    let has_firms = candidates.iter().zip(&varieties).any(|(guess, &variety)| {
        guess.looks.legal_form > 0.4 && variety >= 4 && !guess.header.has(&LEXICON.headers.payer)
    });
    let score = |(position, (guess, variety)): (usize, (&Guess, usize))| {
        let is_contact =
            has_firms && guess.is_person_name() && !guess.header.has(&LEXICON.headers.counterparty);
        let is_first = if position == 0 { 0.1 } else { 0.0 };
        3.0 * (variety.max(1) as f64).ln() / most.ln()
            + by_values(guess)
            + by_header(guess)
            + guess.looks.filled
            + is_first
            - if is_contact { 1.5 } else { 0.0 }
    };
    let scores = candidates.iter().copied().zip(varieties).enumerate().map(score);
    let mut ranked = Vec::from_iter(candidates.iter().copied().zip(scores));

    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}

/// Scores from 0 to 1 how much a column's values look like names.
fn by_values(guess: &Guess) -> f64 {
    let looks = &guess.looks;
    let like_names = if guess.is_person_name() {
        0.15 + looks.given_name
    } else {
        looks.legal_form + looks.organisation
    };
    (like_names / 0.6).min(1.0)
        * if looks.capitalised < 0.3 && looks.legal_form < 0.1 { 0.5 } else { 1.0 }
}

/// Scores how strongly a column's header suggests that the column is the subject.
fn by_header(guess: &Guess) -> f64 {
    let header = &guess.header;
    let role = match () {
        () if guess.basis == Basis::Config => 1.0,
        () if header.has(&LEXICON.headers.counterparty) => 1.0,
        () if header.has(&LEXICON.headers.payer) => -0.2,
        () if header.is_category() || header.is_wide_area() => -0.5,
        // A header such as `first_name` says which part of a name it holds, but not whose name.
        () if guess.is(Kind::GivenName) || guess.is(Kind::FamilyName) => 0.0,
        () if guess.basis == Basis::Header || header.is_name() => 0.6,
        () => 0.0,
    };
    role - if header.is_another_name() { 0.2 } else { 0.0 }
}

/// Returns whether a column of organisations, rather than a column of titles, is the subject. A
/// table of products or papers is about its titles, although it names makers or journals. A table
/// of grants is about the recipients, since a grant's title only says what the money is for.
fn outweighs(party: &Guess, title: &Guess, guesses: &[Guess]) -> bool {
    let is_product = title.header.has(&LEXICON.headers.product) || title.looks.model_code > 0.3;
    let has = |kind| guesses.iter().any(|guess| guess.is(kind));
    let is_paid =
        has(Kind::Number) && has(Kind::Date) || party.header.has(&LEXICON.headers.counterparty);
    let is_varied = 3 * party.looks.distinct > title.looks.distinct && party.looks.distinct > 1;
    !is_product
        && party.is(Kind::OrganisationName)
        && (is_paid || is_varied && party.looks.organisation > 0.2 && !title.header.is_name())
}

fn warning(ranked: &[(&Guess, f64)]) -> Option<String> {
    let &(best, score) = ranked.first()?;
    let name = &best.name;
    let is_rival = |&&(other, other_score): &&(&Guess, f64)| {
        let is_same_party = other.header.is_another_name()
            || other.header.words() == best.header.words()
            || other.sample.resembles(&best.sample)
            || other.is_person_name() && best.is_person_name();

        other_score > score - CLOSE
            && !other.is(Kind::Text)
            && !other.header.is_heading()
            && !is_same_party
    };
    if let Some((rival, _)) = ranked[1..].iter().find(is_rival) {
        let quoted = rival.name.replace('\'', r"'\''");
        return Some(format!(
            "`{name}` was taken for the subject, and `{}` is as likely; for that, pass --subject '{quoted}'",
            rival.name
        ));
    }
    let is_monotonous = best.looks.variety < 0.01 && best.looks.distinct < 10;
    is_monotonous.then(|| {
        format!(
            "`{name}` was taken for the subject, but has very few names; --subject chooses another"
        )
    })
}
