//! Takes a sample of a column, and gives the share of its values that look like each kind.

use super::Sample;
use crate::config::DateOrder;
use crate::field::clean::fold::fold;
use crate::field::clean::{address, date, email, number, organisation, phone, postcode};
use crate::lexicon::LEXICON;

/// The share of values that look like each thing, and a few averages.
pub(super) struct Looks {
    pub email: f64,
    pub url: f64,
    pub date: f64,
    pub has_time: f64,
    pub number: f64,
    pub fraction: f64,
    pub has_digit: f64,
    pub phone: f64,
    /// Spelt as only phone numbers are.
    pub dialled: f64,
    pub uk_postcode: f64,
    /// Four or five digits.
    pub short_number: f64,
    pub street: f64,
    pub organisation: f64,
    pub given_name: f64,
    pub model_code: f64,
    pub words: f64,
    pub length: f64,
    /// Distinct values for each filled row.
    pub variety: f64,
    pub distinct: usize,
}

impl Looks {
    pub fn of(sample: &Sample) -> Self {
        let values: Vec<(&str, String)> =
            sample.values().take(1000).map(|value| (value, fold(value))).collect();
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
            has_digit: share(&|raw, _| has_digit(raw)),
            phone: share(&|raw, _| is_phone(raw)),
            dialled: share(&|raw, folded| {
                let grouped = folded.contains(' ')
                    && (raw.starts_with('0') || raw.split('-').map(str::len).eq([3, 3, 4]));
                is_phone(raw) && (raw.starts_with(['+', '(']) || grouped)
            }),
            uk_postcode: share(&|_, folded| postcode::is_uk(folded.replace(' ', "").as_bytes())),
            short_number: share(&|raw, _| {
                (4..=5).contains(&raw.len()) && raw.bytes().all(|b| b.is_ascii_digit())
            }),
            street: share(&|_, folded| {
                folded.contains(' ') && folded.split(' ').any(address::is_street_word)
            }),
            organisation: share(&|raw, folded| {
                !organisation::parse(raw).forms.is_empty()
                    || folded
                        .split(' ')
                        .any(|word| LEXICON.organisations.common_words.contains(word))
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
