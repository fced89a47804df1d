//! Takes a sample of a column, and gives the share of its values that look like each kind.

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

/// The share of values that look like each thing, and a few averages.
pub(super) struct Looks {
    pub email: f64,
    pub url: f64,
    pub date: f64,
    pub has_time: f64,
    pub number: f64,
    pub fraction: f64,
    /// A number with two decimals, as money has.
    pub money: f64,
    pub has_digit: f64,
    pub phone: f64,
    /// Spelt as only phone numbers are.
    pub dialled: f64,
    pub uk_postcode: f64,
    /// Of any country.
    pub postcode: f64,
    /// Four or five digits.
    pub short_number: f64,
    pub street: f64,
    /// Words and a number, as an address has in any language.
    pub numbered: f64,
    /// Such as `Boise, ID`.
    pub town_and_state: f64,
    pub legal_form: f64,
    /// With a legal form, or a word that organisations' names have.
    pub organisation: f64,
    pub site: f64,
    /// No long word begins in lower case, as is so of names and not of descriptions.
    pub capitalised: f64,
    /// With a register before it, as in `GB-CHC-1093844`.
    pub registered: f64,
    /// `true` or `false`.
    pub truth: f64,
    /// With a semicolon or a bar.
    pub listed: f64,
    pub given_name: f64,
    pub model_code: f64,
    pub words: f64,
    pub length: f64,
    /// Distinct values for each filled row.
    pub variety: f64,
    pub distinct: usize,
    /// The share of rows that have a value.
    pub filled: f64,
}

impl Looks {
    pub fn of(sample: &Sample) -> Self {
        let values: Vec<(&str, String)> = sample
            .values()
            .step_by(sample.values().count().div_ceil(1000).max(1))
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

/// Each shape has a `9` for a digit and an `a` for a letter.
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
    // Only a header can say that five digits count days.
    raw.len() > 5 && (is_real(DateOrder::Dmy) || is_real(DateOrder::Mdy))
}

/// The scheme whose check digits most of a column's values pass, counting those of the registers
/// that go with it. By chance a tenth would.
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
