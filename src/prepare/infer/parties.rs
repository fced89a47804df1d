//! Sets aside the columns that describe someone other than the subject, such as the buyer in a
//! table of suppliers.
//!
//! A buyer's address agrees between any two of its contracts, and would pass for evidence that
//! their suppliers are one. A column is another party's if its header says so, or if that party's
//! name determines it and the subject's does not.

use super::Guess;
use super::guess::Basis;
use super::sample::{Codes, RowPairs, count_distinct};
use crate::config::Kind;
use crate::config::lexicon::LEXICON;
use crate::prepare::field::clean::organisation;

/// A wide table is searched for no more than this many other parties.
const MOST_PARTIES: usize = 12;

/// Marks other parties' columns as ignored, and recognises columns with further names of the
/// subject. `subject` is the position of the column of names.
pub(super) fn separate(guesses: &mut [Guess], subject: usize) {
    let names = guesses[subject].sample.codes(Kind::OrganisationName);
    let is_open =
        |guess: &Guess| guess.position != subject && guess.ignored.is_none() && !guess.is_stated();

    let prefix = Prefix { guesses, word: guesses[subject].header.prefix() };
    let excluded = Vec::from_iter(
        guesses
            .iter()
            .filter(|guess| is_open(guess) && prefix.excludes(guess))
            .map(|guess| guess.position),
    );
    for position in excluded {
        guesses[position].ignored =
            Some(format!("its header does not begin as `{}` does", guesses[subject].name));
    }

    for position in 0..guesses.len() {
        if let Some((kind, how)) =
            further_name(&guesses[position], &guesses[subject], &names, guesses)
                .filter(|_| is_open(&guesses[position]))
        {
            guesses[position].relate(kind, how);
        }
    }

    // A contact person speaks for one organisation, where a sales representative serves many.
    let is_contact = |guess: &Guess| {
        guess.is_person_name()
            && !guess.header.has(&LEXICON.headers.related_party)
            && values_per_name(guess, &names) > 0.6
    };
    let is_party = |guess: &&Guess| {
        let is_further_name = matches!(guess.basis, Basis::Relation(_));
        is_open(guess)
            && !is_further_name
            && (guess.is(Kind::OrganisationName) || guess.is_person_name() && !is_contact(guess))
    };
    let parties = guesses.iter().filter(is_party).take(MOST_PARTIES);
    let parties = Vec::from_iter(parties.map(|guess| Party::of(guess, &guesses[subject], &names)));
    let reason = |guess: &Guess| match () {
        () if is_party(&guess) => Some("it names another party".into()),
        () if has_another_role(guess, &guesses[subject]) => {
            Some("its header gives it to another party".into())
        }
        () => {
            let owner = parties.iter().find(|party| party.owns(guess, &guesses[subject]))?;
            Some(format!("it goes with `{}`", owner.name.name))
        }
    };
    let reasons =
        Vec::from_iter(guesses.iter().map(|guess| is_open(guess).then(|| reason(guess)).flatten()));
    for (guess, reason) in guesses.iter_mut().zip(reasons) {
        guess.ignored = guess.ignored.take().or(reason);
    }
}

/// Returns how many different values a column has for each different name in the rows that it
/// fills.
fn values_per_name(guess: &Guess, names: &Codes) -> f64 {
    let named = guess.codes.iter().zip(names).map(|(code, &name)| code.and(name));
    count_distinct(guess.codes.iter().copied()) as f64 / count_distinct(named).max(1) as f64
}

/// Decides whether a column holds more names of the subject, such as trading names. If so, it
/// returns the column's kind and a reason to show the user.
fn further_name(
    guess: &Guess,
    subject: &Guess,
    names: &Codes,
    guesses: &[Guess],
) -> Option<(Kind, &'static str)> {
    let is_headed_as_name =
        guess.header.kind().is_none() && (guess.header.is_name() || guess.header.is_another_name());
    let may_be_names =
        (matches!(guess.kind, Kind::OrganisationName | Kind::PersonName | Kind::Text)
            || is_headed_as_name)
            && guess.is_wordy()
            && !guess.header.is_category()
            && !guess.header.is_wide_area()
            && !guess.header.is_heading()
            && !guess.header.is_about_another();
    if !may_be_names || has_another_role(guess, subject) {
        return None;
    }
    // A column of further names has about as many distinct values as the subject does. With far
    // fewer, it names groups that the subjects belong to.
    let fewest = if guess.header.is_another_name() { 0.4 } else { 0.7 };
    let is_varied = values_per_name(guess, names) >= fewest;
    let is_alike = || guess.sample.resembles(&subject.sample);
    let kind = if guess.looks.listed > 0.01 || guess.sample.values().any(is_list_or_tagged) {
        Kind::NameList
    } else {
        Kind::OrganisationName
    };
    let is_next = guess.header.words() == subject.header.words()
        && guess.header.number > subject.header.number
        && (subject.header.is_name() || subject.basis == Basis::Header);
    // `name` goes with `short_name`, but beside `supplier_name` it may be anyone's.
    let is_plainer_header = guess.header.is_name()
        && subject.header.words().concat().contains(&guess.header.words().concat())
        && guess.header.among(&LEXICON.headers.counterparty).len()
            == subject.header.among(&LEXICON.headers.counterparty).len();
    match () {
        () if is_next && !is_alike() && !guess.header.is_another_name() => {
            Some((Kind::NameContinuation, "its header numbers it after the name"))
        }
        () if is_varied && guess.header.is_another_name() => {
            Some((kind, "its header says that it holds further names"))
        }
        () if is_varied
            && guess.looks.filled > 0.1
            && guess.looks.words < 2.0 * subject.looks.words
            && is_alike() =>
        {
            Some((kind, "it mostly has the name's own words"))
        }
        () if is_varied && is_plainer_header && guess.is(Kind::OrganisationName) => {
            Some((kind, "its header is a plainer form of the subject's"))
        }
        () if is_varied && names_other_rows(guess, names, guesses) => {
            Some((kind, "other rows of the same place go by its names"))
        }
        () => None,
    }
}

/// Returns whether a column's names are the main names of other rows at the same place, as former
/// names are. A buyer's name may also be a supplier's, but every row has a buyer, and the buyer has
/// a different address.
fn names_other_rows(guess: &Guess, names: &Codes, guesses: &[Guess]) -> bool {
    let pairs = RowPairs::naming(&guess.sample, names);
    let is_place =
        |other: &&Guess| matches!(other.kind, Kind::Street | Kind::Postcode | Kind::Town);
    let is_elsewhere =
        guesses.iter().filter(is_place).any(|place| pairs.agreement(&place.codes).is_below(2, 0.5));
    let is_optional = guess.looks.filled < 0.9 || guess.looks.listed > 0.01;
    pairs.len() >= 2 && is_optional && !is_elsewhere
}

fn is_list_or_tagged(name: &str) -> bool {
    organisation::listed(name).next().is_some_and(|first| first.len() < name.trim().len())
}

/// The first word of the subject's header, which marks the subject's other columns too. For
/// `payee_name` it is `payee`, as in `payee_city`.
struct Prefix<'a> {
    guesses: &'a [Guess],
    word: Option<&'a String>,
}

impl Prefix<'_> {
    /// Returns whether a column is someone else's because it lacks the subject's prefix. That is so
    /// of `office_city` where the table also has `payee_city`.
    fn excludes(&self, guess: &Guess) -> bool {
        let prefix = guess.header.prefix();
        let has = |word: Option<&String>, kinds: &[Kind]| {
            self.guesses.iter().any(|other| {
                word.is_some()
                    && other.header.prefix() == word
                    && other.ignored.is_none()
                    && kinds.contains(&other.kind)
            })
        };
        const PLACE: &[Kind] = &[Kind::Street, Kind::Postcode, Kind::Town];
        let has_place = has(self.word, PLACE);
        prefix != self.word
            && match guess.kind {
                Kind::Street | Kind::Postcode | Kind::Town | Kind::Region | Kind::Country => {
                    has(self.word, &[guess.kind])
                }
                Kind::Email | Kind::Phone | Kind::Url => {
                    (has(self.word, &[guess.kind])
                        || has_place && guess.is(Kind::Url) && self.is_role())
                        && !guess.header.has(&LEXICON.headers.contact)
                }
                Kind::Identifier => {
                    has_place
                        && !guess.header.has(&LEXICON.headers.official_number)
                        && guess.check_digits.is_none()
                }
                Kind::OrganisationName | Kind::PersonName | Kind::Text => {
                    has_place && prefix.is_some() && !guess.header.is_another_name()
                }
                _ => false,
            }
    }

    fn is_role(&self) -> bool {
        self.word.is_some_and(|word| LEXICON.headers.counterparty.contains(word))
    }
}

/// Returns whether a column's header names a role, such as "buyer" or "parent", that the subject's
/// header does not. A contact's name, phone and address are not excluded, since they still reach
/// the subject.
fn has_another_role(guess: &Guess, subject: &Guess) -> bool {
    let headers = &LEXICON.headers;
    let shares_role = [&headers.counterparty, &headers.payer].iter().any(|roles| {
        subject.header.among(roles).iter().any(|role| guess.header.among(roles).contains(role))
    });
    let is_foreign = |roles| {
        guess.header.among(roles).iter().any(|role| !subject.header.among(roles).contains(role))
    };
    let reaches_subject = guess.kind.goes_with_a_place() || guess.is_person_name();
    let has_side =
        |guess: &Guess| guess.header.has(&headers.counterparty) || guess.header.has(&headers.payer);
    is_foreign(&headers.related_party)
        || !reaches_subject && is_foreign(&headers.contact)
        || !shares_role
            && has_side(guess)
            && has_side(subject)
            && (guess.header.has(&headers.payer) != subject.header.has(&headers.payer))
}

/// An organisation or person other than the subject that a column names, such as the buyer.
struct Party<'a> {
    name: &'a Guess,
    /// The words of this party's header that the subject's header lacks, such as "buyer".
    qualifiers: Vec<&'a String>,
    /// Pairs of rows that have the same party and different subjects.
    same_party: RowPairs,
    /// Pairs of rows that have the same subject and different parties.
    same_subject: RowPairs,
}

impl<'a> Party<'a> {
    fn of(name: &'a Guess, subject: &Guess, names: &Codes) -> Self {
        let headers = &LEXICON.headers;
        let generic = [
            &headers.name,
            &headers.organisation,
            &headers.contact,
            &headers.street,
            &headers.address_role,
            &headers.other_name,
        ];
        let sets_apart = |word: &&String| {
            word.len() > 2
                && !subject.header.words().contains(word)
                && !generic.iter().any(|list| list.contains(*word))
        };
        let is_contact = name.header.has(&headers.contact);
        let codes = name.sample.codes(Kind::OrganisationName);
        Self {
            name,
            qualifiers: name
                .header
                .words()
                .iter()
                .filter(sets_apart)
                .filter(|_| !is_contact)
                .collect(),
            same_party: RowPairs::sharing(&codes).differing_in(names),
            same_subject: RowPairs::sharing(names).differing_in(&codes),
        }
    }

    /// Returns whether a column describes this party: its header says so, or its values go with
    /// this party's name and not with the subject's.
    fn owns(&self, guess: &Guess, subject: &Guess) -> bool {
        let has = |word: &String| guess.header.words().contains(word);
        let is_subjects = subject.header.words().iter().any(|word| {
            has(word)
                && !self.name.header.words().contains(word)
                && LEXICON.headers.counterparty.contains(word)
        });
        if is_subjects {
            return false;
        } else if !self.qualifiers.is_empty() && self.qualifiers.iter().all(|word| has(word)) {
            return true;
        }
        let follows_party = self.same_party.agreement(&guess.codes).reaches(3, 0.9);
        let follows_subject = self.same_subject.agreement(&guess.codes).reaches(1, 0.6);
        follows_party && !follows_subject
    }
}
