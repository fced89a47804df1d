//! Measures what a column's values look like: how many resemble email addresses, dates, names and
//! so on. The [column model](super::column_model) reads these measures, and never the values.

use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::sample::{Sample, count_distinct};
use crate::base::seeded::hash_text;
use crate::config::lexicon::{LEXICON, WordSet};
use crate::config::{CheckDigits, DateOrder, Standing};
use crate::prepare::field::clean::fold::{fold, is_unspaced};
use crate::prepare::field::clean::vocabulary::GENERAL;
use crate::prepare::field::clean::{
    address, area, date, email, identifier, number, organisation, phone, postcode, url,
};

/// One sampled value, with what several tests need to know of it.
struct Value<'a> {
    raw: &'a str,
    folded: String,
    letters: usize,
    digits: usize,
    has_form: bool,
    is_phone: bool,
    number: Option<f64>,
}

impl<'a> Value<'a> {
    fn new(raw: &'a str) -> Self {
        let raw = number::without_float_tail(raw);
        let letters = raw.chars().filter(|c| c.is_alphabetic()).count();
        Self {
            raw,
            folded: fold(raw),
            letters,
            digits: raw.bytes().filter(u8::is_ascii_digit).count(),
            has_form: letters > 0 && !organisation::parse(raw, &GENERAL).forms.is_empty(),
            is_phone: letters <= 6 && !phone::numbers(raw).is_empty(),
            number: (letters <= 3).then(|| number::parse(raw)).flatten(),
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.folded.split(' ')
    }

    fn is_digits(&self) -> bool {
        self.digits == self.raw.len()
    }

    /// Returns how many digits follow a number's last point or comma.
    fn decimals(&self) -> usize {
        let core = self.raw.trim_end_matches(|c: char| !c.is_ascii_digit());
        let tail = core.rsplit_once(['.', ',']).filter(|_| self.number.is_some());
        tail.map_or(0, |(_, tail)| tail.len())
    }
}

/// Declares [`Looks`], with a member for each test. Each is the share of values that pass it.
macro_rules! looks {
    (|$value:ident| $($(#[$doc:meta])* $name:ident: $test:expr,)+) => {
        /// A summary of a column's sampled values.
        pub(super) struct Looks {
            $($(#[$doc])* pub $name: f64,)+
            /// The mean number of words in a value.
            pub words: f64,
            /// The mean number of characters in a value.
            pub length: f64,
            /// The share of values that have the commonest length.
            pub one_length: f64,
            /// The share of the distinct values' words that another value has too.
            pub recurring: f64,
            /// The number of distinct values, divided by the number of rows that have a value.
            pub variety: f64,
            /// The number of distinct values in the sample.
            pub distinct: usize,
            /// The share of rows that have a value.
            pub filled: f64,
        }

        impl Looks {
            pub fn of(sample: &Sample) -> Self {
                const MOST_MEASURED: usize = 500;
                let filled = sample.values().count();
                let measured = sample.values().step_by(filled.div_ceil(MOST_MEASURED).max(1));
                let values = Vec::from_iter(measured.map(Value::new));
                let mean = |sum: usize| sum as f64 / values.len().max(1) as f64;
                let lengths = || values.iter().map(|value| value.raw.chars().count());
                let distinct = sample.distinct().len();
                Self {
                    $($name: mean(values.iter().filter(|$value| $test).count()),)+
                    words: mean(values.iter().map(|value| value.words().count()).sum()),
                    length: mean(lengths().sum()),
                    one_length: mean(commonest_count(lengths())),
                    recurring: recurring_words(&values),
                    variety: distinct as f64 / filled.max(1) as f64,
                    distinct,
                    filled: filled as f64 / sample.rows.len().max(1) as f64,
                }
            }

            /// Lists the tests' shares, each with its name.
            pub fn shares(&self) -> impl Iterator<Item = (&'static str, f64)> + use<> {
                [$((stringify!($name), self.$name)),+].into_iter()
            }
        }
    };
}

looks! { |value|
    email: value.raw.contains('@') && email::addresses(value.raw).next().is_some(),
    url: value.letters > 3 && url::is_address(value.raw),
    date: value.letters <= 12 && is_date(value.raw),
    has_time: value.raw.contains(':') && !value.raw.contains("00:00:00"),
    year: value.is_digits() && value.digits == 4 && ("1800".."2100").contains(&value.raw),
    number: value.number.is_some(),
    fraction: value.number.is_some_and(|number| number.fract() != 0.0),
    /// Numbers with two decimals, as amounts of money have.
    money: value.decimals() == 2,
    /// Degrees of latitude or longitude.
    degrees: value.decimals() > 3 && value.number.is_some_and(|number| number.abs() <= 180.0),
    has_digit: value.digits > 0,
    only_digits: value.is_digits(),
    few_digits: value.digits > 0 && value.raw.len() <= 3,
    round: value.is_digits() && value.raw.ends_with("00"),
    leading_zero: value.raw.starts_with('0'),
    phone: value.is_phone,
    /// Values that are spelt as only phone numbers are, such as `+44 113 496 0101`.
    dialled: value.is_phone && value.digits <= 15 && is_dialled(value),
    /// Values that are shaped like the postcode of some country.
    postcode: has_postcode_shape(value.raw, &value.folded),
    /// Postcodes that no plain number is written like, such as `746 01` and `8601 EF`.
    spaced_postcode: !value.is_digits() && has_postcode_shape(value.raw, &value.folded),
    uk_postcode: postcode::is_uk(value.folded.replace(' ', "").as_bytes()),
    /// Values that are just four or five digits.
    short_number: value.is_digits() && (4..=5).contains(&value.digits),
    /// Values that begin with the code of a register, as `GB-CHC-1093844` does.
    registered: value.digits > 0 && identifier::without_register(value.raw).0.is_some(),
    /// Values with a word of both letters and digits, such as `KX-TS208`.
    model_code: value.raw.split(' ').any(is_model_code),
    street: value.folded.contains(' ')
        && (value.words().any(address::is_street_word)
            || mentions(&value.folded, &LEXICON.addresses.street_words)),
    /// Values with both a word and a number, as an address has in any language.
    numbered: value.digits > 0 && value.words().any(|word| word.len() >= 3 && !has_digit(word)),
    /// Values such as `Boise, ID`.
    town_and_state: value.raw.split_once(", ").is_some_and(|(town, state)| {
        !has_digit(town) && area::known_region(state).is_some()
    }),
    region: area::known_region(value.raw).is_some(),
    country: area::country(value.raw).is_some(),
    /// Values of two or three letters.
    initials: value.letters == value.raw.len() && (2..=3).contains(&value.letters),
    legal_form: value.has_form,
    /// Values with a legal form, or with a word that is common in organisations' names.
    organisation: value.has_form
        || mentions(&value.folded, &LEXICON.organisations.common_words)
        || mentions(&value.folded, &LEXICON.organisations.site_words),
    site: mentions(&value.folded, &LEXICON.organisations.site_words),
    given_name: value.words().take(3).any(|word| LEXICON.people.given_names.contains(word)),
    /// Values in which no long word begins in lower case, as in names and not in descriptions.
    capitalised: value.letters > 1
        && !value.raw.split(' ').any(|word| word.len() > 4 && word.starts_with(char::is_lowercase)),
    one_word: !value.folded.contains(' '),
    two_words: value.words().count() == 2,
    /// Values in a script without spaces, whose number of words means nothing.
    unspaced: value.raw.contains(is_unspaced),
    /// Values with a semicolon or a bar, which may separate the items of a list.
    listed: value.raw.contains([';', '|']),
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_model_code(word: &str) -> bool {
    word.len() >= 4 && has_digit(word) && word.contains(char::is_alphabetic)
}

fn is_dialled(Value { raw, folded, .. }: &Value) -> bool {
    raw.starts_with(['+', '('])
        || folded.contains(' ')
            && (raw.starts_with('0') || raw.split('-').map(str::len).eq([3, 3, 4]))
}

fn commonest_count(lengths: impl Iterator<Item = usize>) -> usize {
    let mut counts = HashMap::<usize, usize>::default();
    lengths.for_each(|length| *counts.entry(length).or_default() += 1);
    counts.into_values().max().unwrap_or(0)
}

fn recurring_words(values: &[Value]) -> f64 {
    let distinct = IndexSet::<&str>::from_iter(values.iter().map(|value| value.folded.as_str()));
    let words = || distinct.iter().flat_map(|value| value.split(' '));
    let different = count_distinct(words().map(|word| Some(hash_text(word))));
    1.0 - different as f64 / words().count().max(1) as f64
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
