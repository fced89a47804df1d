//! Measures what a column's values look like: how many resemble email addresses, dates, names and
//! so on. The rules that guess a column's kind read only these measures and its header.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::sample::Sample;
use crate::config::lexicon::{LEXICON, WordSet};
use crate::config::{CheckDigits, DateOrder, Standing};
use crate::prepare::field::clean::fold::{fold, is_unspaced};
use crate::prepare::field::clean::vocabulary::GENERAL;
use crate::prepare::field::clean::{
    address, date, email, identifier, number, organisation, phone, postcode,
};

/// A summary of a column's sampled values. Unless its comment says otherwise, each member is the
/// share of values, from 0 to 1, that look like the thing that it is named for.
pub(super) struct Looks {
    pub email: f64,
    pub url: f64,
    pub date: f64,
    pub has_time: f64,
    pub number: f64,
    pub fraction: f64,
    /// The share of numbers with two decimals, as amounts of money have.
    pub money: f64,
    pub has_digit: f64,
    pub phone: f64,
    /// The share of values that are spelt as only phone numbers are, such as `+44 113 496 0101`.
    pub dialled: f64,
    pub uk_postcode: f64,
    /// The share of values that are shaped like the postcode of some country.
    pub postcode: f64,
    /// The share of values that are just four or five digits.
    pub short_number: f64,
    pub street: f64,
    /// The share of values with both a word and a number, as an address has in any language.
    pub numbered: f64,
    /// The share of values such as `Boise, ID`.
    pub town_and_state: f64,
    pub legal_form: f64,
    /// The share of values with a legal form, or with a word that is common in organisations'
    /// names.
    pub organisation: f64,
    pub site: f64,
    /// The share of values in which no long word begins in lower case. That is so of names, and not
    /// of descriptions.
    pub capitalised: f64,
    /// The share of values that begin with the code of a register, as `GB-CHC-1093844` does.
    pub registered: f64,
    /// The share of values that are `true` or `false`.
    pub truth: f64,
    /// The share of values with a semicolon or a bar, which may separate the items of a list.
    pub listed: f64,
    pub given_name: f64,
    pub model_code: f64,
    /// The mean number of words in a value.
    pub words: f64,
    /// The mean number of characters in a value.
    pub length: f64,
    /// The number of distinct values, divided by the number of rows that have a value.
    pub variety: f64,
    /// The number of distinct values in the sample.
    pub distinct: usize,
    /// The share of rows that have a value.
    pub filled: f64,
}

impl Looks {
    pub fn of(sample: &Sample) -> Self {
        const MOST_MEASURED: usize = 1000;
        let values: Vec<(&str, String)> = sample
            .values()
            .step_by(sample.values().count().div_ceil(MOST_MEASURED).max(1))
            .map(|value| (value, fold(number::without_float_tail(value))))
            .collect();
        let mean = |measure: &dyn Fn(&str, &str) -> f64| {
            values.iter().map(|(raw, folded)| measure(raw, folded)).sum::<f64>()
                / values.len().max(1) as f64
        };
        let share = |test: &dyn Fn(&str, &str) -> bool| {
            mean(&|raw, folded| f64::from(u8::from(test(raw, folded))))
        };
        let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
        let is_phone = |raw: &str| letters(raw) <= 6 && !phone::numbers(raw).is_empty();
        let distinct = sample.distinct().len();
        let mean_of = |test: &dyn Fn(usize) -> bool| {
            (0..values.len()).filter(|&at| test(at)).count() as f64 / values.len().max(1) as f64
        };
        let has_form = Vec::from_iter(
            values.iter().map(|(raw, _)| !organisation::parse(raw, &GENERAL).forms.is_empty()),
        );
        let legal_form = mean_of(&|at| has_form[at]);
        Self {
            email: share(&|raw, _| email::addresses(raw).next().is_some()),
            url: share(&|_, folded| {
                ["http ", "https ", "www "].iter().any(|start| folded.starts_with(start))
            }),
            date: share(&|raw, _| letters(raw) <= 12 && is_date(raw)),
            has_time: share(&|raw, _| raw.contains(':') && !raw.contains("00:00:00")),
            number: share(&|raw, _| letters(raw) <= 3 && number::parse(raw).is_some()),
            fraction: share(&|raw, _| {
                number::parse(raw).is_some_and(|number| number.fract() != 0.0)
            }),
            money: share(&|raw, _| {
                let core = raw.trim_end_matches(|c: char| !c.is_ascii_digit()).as_bytes();
                matches!(core, [.., b'.' | b',', _, _]) && number::parse(raw).is_some()
            }),
            postcode: share(&|raw, folded| has_postcode_shape(raw, folded)),
            numbered: share(&|raw, folded| {
                has_digit(raw)
                    && folded.split(' ').any(|word| letters(word) >= 3 && !has_digit(word))
            }),
            town_and_state: share(&|raw, _| {
                raw.split_once(',').is_some_and(|(town, state)| {
                    let state = state.trim();
                    !has_digit(town)
                        && (2..=3).contains(&state.len())
                        && state.bytes().all(|byte| byte.is_ascii_uppercase())
                })
            }),
            site: share(&|_, folded| mentions(folded, &LEXICON.organisations.site_words)),
            capitalised: share(&|raw, _| {
                letters(raw) > 1
                    && !raw
                        .split(' ')
                        .any(|word| word.len() > 4 && word.starts_with(char::is_lowercase))
            }),
            registered: share(&|raw, _| {
                has_digit(raw) && identifier::without_register(raw).0.is_some()
            }),
            truth: share(&|_, folded| matches!(folded, "true" | "false")),
            listed: share(&|raw, _| raw.contains([';', '|'])),
            legal_form,
            filled: sample.values().count() as f64 / sample.rows.len().max(1) as f64,
            has_digit: share(&|raw, _| has_digit(raw)),
            phone: share(&|raw, _| is_phone(raw)),
            dialled: share(&|raw, folded| {
                let grouped = folded.contains(' ')
                    && (raw.starts_with('0') || raw.split('-').map(str::len).eq([3, 3, 4]));
                let is_short = raw.bytes().filter(u8::is_ascii_digit).count() <= 15;
                is_phone(raw) && is_short && (raw.starts_with(['+', '(']) || grouped)
            }),
            uk_postcode: share(&|_, folded| postcode::is_uk(folded.replace(' ', "").as_bytes())),
            short_number: share(&|raw, _| {
                (4..=5).contains(&raw.len()) && raw.bytes().all(|b| b.is_ascii_digit())
            }),
            street: share(&|_, folded| {
                folded.contains(' ')
                    && (folded.split(' ').any(address::is_street_word)
                        || mentions(folded, &LEXICON.addresses.street_words))
            }),
            organisation: mean_of(&|at| {
                has_form[at]
                    || [&LEXICON.organisations.common_words, &LEXICON.organisations.site_words]
                        .iter()
                        .any(|known| mentions(&values[at].1, known))
            }),
            given_name: share(&|_, folded| {
                folded.split(' ').take(3).any(|word| LEXICON.people.given_names.contains(word))
            }),
            model_code: share(&|raw, _| {
                raw.split(' ').any(|word| word.len() >= 4 && has_digit(word) && letters(word) > 0)
            }),
            words: mean(&|_, folded| folded.split(' ').count() as f64),
            length: mean(&|raw, _| raw.chars().count() as f64),
            variety: distinct as f64 / sample.values().count().max(1) as f64,
            distinct,
        }
    }
}

fn mentions(folded: &str, known: &WordSet) -> bool {
    folded.split(' ').any(|word| {
        known.contains(word)
            || word.starts_with(is_unspaced)
                && known.iter().any(|part| !part.is_ascii() && word.contains(part))
    })
}

/// Returns whether a value is shaped like some country's postcode. In the shapes, `9` stands for a
/// digit and `a` for a letter.
fn has_postcode_shape(raw: &str, folded: &str) -> bool {
    const SHAPES: [&str; 14] = [
        "9999",
        "99999",
        "999999",
        "99999 9999",
        "999 9999",
        "99999 999",
        "9999 999",
        "99 999",
        "999 99",
        "9999 aa",
        "9999aa",
        "a9a 9a9",
        "a9a9a9",
        "a 99999",
    ];
    let shape: String = folded
        .chars()
        .map(|c| match c {
            ' ' => c,
            '0'..='9' => '9',
            _ => 'a',
        })
        .collect();
    SHAPES.contains(&shape.as_str()) && !raw.contains([',', '.', '/'])
        || postcode::is_uk(folded.replace(' ', "").as_bytes())
}

fn is_date(raw: &str) -> bool {
    let is_real = |order| {
        date::clean(raw, order).is_some_and(|date| {
            date.len() == 8
                && ("1000".."2200").contains(&&date[..4])
                && date::day_number(&date).is_some()
        })
    };
    // Five digits may be a spreadsheet's count of days, but they count as a date only under a
    // header that says so.
    raw.len() > 5 && (is_real(DateOrder::Dmy) || is_real(DateOrder::Mdy))
}

/// Finds the check-digit scheme that most of a column's values pass, where by chance only a tenth
/// would. Numbers of a companion register count as passing, as Brazil's CPF does in a column of
/// CNPJs.
pub(super) fn check_digits(sample: &Sample) -> Option<CheckDigits> {
    const MOST_TRIED: usize = 60;
    let distinct: IndexSet<&str> = sample.values().collect();
    let numbers =
        distinct.iter().filter_map(|raw| identifier::squash(identifier::without_register(raw).1));
    let numbers = Vec::from_iter(numbers.filter(|number| number.len() >= 6).take(MOST_TRIED));
    let ranked = |scheme: CheckDigits| {
        let standings = Vec::from_iter(numbers.iter().map(|number| scheme.judge(number)));
        let count = |wanted| standings.iter().filter(|&&standing| standing == wanted).count();
        let [passing, failing] = [Standing::Passes, Standing::Fails].map(count);
        let sound = numbers.len() - failing - count(Standing::Unjudged);
        let fits = passing >= 2 && sound >= 5 && sound >= 4 * failing && 2 * sound > numbers.len();
        fits.then_some((Reverse((sound, passing)), scheme))
    };
    CheckDigits::all().filter_map(ranked).min_by_key(|&(rank, _)| rank).map(|(_, scheme)| scheme)
}
