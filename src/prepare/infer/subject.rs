//! Chooses the **subject**: the column of names to deduplicate, such as `supplier` in a table of
//! payments.
//!
//! A table of transactions names several parties. The one worth deduplicating has many different
//! names, while a payer or a sales representative has few. The column model has learned that, and
//! gives each column a score. This module adds what only headers can show: that a table is about
//! people or about products, although it names organisations too.

use super::Guess;
use crate::config::lexicon::LEXICON;
use crate::config::{Config, Kind};

/// The user is warned if another column's log odds come within this much of the subject's.
const CLOSE: f64 = 2.0;

pub(super) struct Subject {
    /// The position of the subject's column among the guesses.
    pub position: usize,
    /// A warning for the user, if the choice is doubtful.
    pub warning: Option<String>,
}

/// Returns the columns that may be the subject, with the likeliest first.
fn ranked(guesses: &[Guess]) -> Vec<&Guess> {
    let mut ranked = Vec::from_iter(guesses.iter().filter(|guess| guess.ignored.is_none()));
    ranked.sort_by(|a, b| b.subject_score.total_cmp(&a.subject_score));
    ranked
}

/// Returns the subject that the config states, or else the likeliest column.
pub(super) fn choose(guesses: &[Guess], config: &Config) -> Option<Subject> {
    let ranked = ranked(guesses);
    let best = *ranked.first()?;
    let plain = |guess: &Guess| Some(Subject { position: guess.position, warning: None });
    if best.subject_score.is_infinite() && config.input.subject.is_some() {
        return plain(best);
    }
    let usable = || guesses.iter().filter(|guess| guess.ignored.is_none());
    let eligible = || usable().filter(|guess| !guess.header.is_about_another());

    // Dates of birth show that a table is about its people, and not about their employers. In a
    // list of both people and firms, though, only some rows have the parts of a person's name.
    let has_births = usable().any(|guess| {
        guess.is(Kind::Date)
            && guess.header.is_birth()
            && guess.looks.filled > 0.3 * best.looks.filled
    });
    let is_everyones =
        |guess: &&Guess| guess.is_person_name() && guess.looks.filled > 0.75 * best.looks.filled;
    if let Some(person) = eligible().filter(|_| has_births).find(is_everyones) {
        return plain(person);
    }
    // A title that many rows share is only a category, and cannot be the subject.
    let is_title = |guess: &&Guess| {
        guess.is(Kind::Text)
            && guess.header.is_title()
            && 3 * guess.looks.distinct >= best.looks.distinct
    };
    let has_place = usable().any(|guess| guess.is(Kind::Street) || guess.is(Kind::Postcode));
    match eligible().find(is_title) {
        Some(title) if !has_place && !outweighs(best, title, guesses) => plain(title),
        _ => Some(Subject { position: best.position, warning: warning(&ranked) }),
    }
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

fn warning(ranked: &[&Guess]) -> Option<String> {
    let (best, others) = ranked.split_first()?;
    let name = &best.name;
    let is_rival = |other: &&&Guess| {
        let is_same_party = other.header.is_another_name()
            || other.header.words() == best.header.words()
            || other.sample.resembles(&best.sample)
            || other.is_person_name() && best.is_person_name();
        let is_as_varied = other.looks.distinct >= best.looks.distinct
            && other.header.subject_clue() >= best.header.subject_clue()
            && other.kind == best.kind;
        (other.subject_score > best.subject_score - CLOSE || is_as_varied)
            && (other.is(Kind::OrganisationName) || other.is_person_name())
            && !is_same_party
    };
    if let Some(rival) = others.iter().find(is_rival) {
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
