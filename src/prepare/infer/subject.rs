//! Takes the columns' kinds, and gives the column that names what the records are about.
//!
//! A table of transactions names several parties. The one worth deduplicating has many different
//! names, while a payer or a sales representative has few. So variety counts most, then how much
//! the values look like names, and then the header.

use super::Guess;
use super::guess::Basis;
use super::sample::count_distinct;
use crate::config::lexicon::LEXICON;
use crate::config::{Config, Kind, same_column};

/// A rival that scores within this of the best is as plausible.
const CLOSE: f64 = 0.4;

pub(super) struct Subject {
    /// Among the guesses.
    pub position: usize,
    /// What the user should know of the choice.
    pub warning: Option<String>,
}

/// A column that was taken for mere text becomes one of names if it is chosen.
pub(super) fn choose(guesses: &mut [Guess], config: &Config) -> Option<Subject> {
    let is_stated =
        |guess: &Guess| config.input.subject.iter().any(|own| same_column(own, &guess.name));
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

/// With whether it is a party, rather than a thing.
fn best(guesses: &[Guess]) -> Option<(Subject, bool)> {
    let usable = || guesses.iter().filter(|guess| guess.ignored.is_none());
    let own = || usable().filter(|guess| !guess.header.is_about_another());
    let plain = |guess: &Guess| (Subject { position: guess.position, warning: None }, false);

    // People have employers and organisations have contacts, but only people are born.
    let is_named = |guess: &&Guess| guess.is(Kind::OrganisationName) || guess.is_person_name();
    let most_filled = own().filter(is_named).map(|guess| guess.looks.filled).fold(0.0, f64::max);
    let has_births = usable().any(|guess| {
        guess.is(Kind::Date) && guess.header.is_birth() && guess.looks.filled > 0.3 * most_filled
    });
    // In a list of both people and firms, only some rows have the parts of a person's name.
    let is_everyones =
        |guess: &&Guess| guess.is_person_name() && guess.looks.filled > 0.75 * most_filled;
    if let Some(person) = own().filter(|_| has_births).find(is_everyones) {
        return Some(plain(person));
    }

    let has_place = usable().any(|guess| guess.is(Kind::Street) || guess.is(Kind::Postcode));
    let has_parties = has_place || own().any(|guess| is_named(&guess));
    let candidates = own().filter(|guess| {
        is_named(guess) || has_parties && guess.is_unlabelled() && may_name_a_party(guess)
    });
    let ranked = ranked(candidates.collect());
    // A heading that many rows share is a category.
    let is_title = |guess: &&Guess| {
        let is_rare = |party: &(&Guess, f64)| 3 * guess.looks.distinct < party.0.looks.distinct;
        guess.is(Kind::Text) && guess.header.is_title() && !ranked.first().is_some_and(is_rare)
    };
    let title = own().find(is_title);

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

/// Each with its score, the best first.
fn ranked(candidates: Vec<&Guess>) -> Vec<(&Guess, f64)> {
    let varieties = Vec::from_iter(
        candidates.iter().map(|guess| count_distinct(guess.sample.codes(Kind::OrganisationName))),
    );
    let most = varieties.iter().copied().max().unwrap_or(0).max(2) as f64;
    // Beside firms, people are their contacts, however many there are.
    let has_firms = candidates.iter().zip(&varieties).any(|(guess, &variety)| {
        guess.looks.legal_form > 0.4 && variety >= 4 && !guess.header.has(&LEXICON.headers.payer)
    });
    let score = |(at, (guess, variety)): (usize, (&Guess, usize))| {
        let is_contact =
            has_firms && guess.is_person_name() && !guess.header.has(&LEXICON.headers.counterparty);
        let is_first = if at == 0 { 0.1 } else { 0.0 };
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

/// Up to 1.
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

fn by_header(guess: &Guess) -> f64 {
    let header = &guess.header;
    let role = match () {
        () if guess.basis == Basis::Config => 1.0,
        () if header.has(&LEXICON.headers.counterparty) => 1.0,
        () if header.has(&LEXICON.headers.payer) => -0.2,
        () if header.is_category() || header.is_wide_area() => -0.5,
        // Its header says what part of a name it holds, but not whose.
        () if guess.is(Kind::GivenName) || guess.is(Kind::FamilyName) => 0.0,
        () if guess.basis == Basis::Header || header.is_name() => 0.6,
        () => 0.0,
    };
    role - if header.is_another_name() { 0.2 } else { 0.0 }
}

/// A product has a maker and a paper a journal, but a grant's title is only what the money is for.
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
    let is_rival = |&&(other, own): &&(&Guess, f64)| {
        let is_same_party = other.header.is_another_name()
            || other.header.words() == best.header.words()
            || other.sample.resembles(&best.sample)
            || other.is_person_name() && best.is_person_name();

        own > score - CLOSE && !other.is(Kind::Text) && !other.header.is_heading() && !is_same_party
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
