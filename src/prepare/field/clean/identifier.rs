//! Cleans registration numbers and other codes, so that `GB-COH-04417702`, `44 177-02` and
//! `4417702.0` are all `4417702`.
//!
//! Spacing, leading zeros, a float's `.0` and a VAT number's country are removed. A number that a
//! spreadsheet has rounded counts as missing, and so does a filler such as `999999999`.
//!
//! A **qualified** identifier also keeps its register and country, as in `gbcoh:4417702`, so that
//! numbers from different registers are not compared.

use std::borrow::Cow;

use super::establishment;
use super::fold::fold;
use super::number::without_float_tail;
use crate::config::{CheckDigits, Standing};

/// The country codes that may or may not be written before a VAT number.
const VAT_COUNTRIES: [&str; 35] = [
    "at", "be", "bg", "che", "ch", "cy", "cz", "de", "dk", "ee", "el", "es", "fi", "fr", "gb",
    "gr", "hr", "hu", "ie", "it", "lt", "lu", "lv", "mt", "nl", "no", "pl", "pt", "ro", "se", "si",
    "sk", "ua", "uk", "xi",
];

/// This mark is appended to the scheme of a number that fails its check digits.
const FAILED: &str = "?";

/// The letters that Switzerland and Norway write after a VAT number.
const VAT_ENDINGS: [&str; 4] = ["mwst", "tva", "iva", "mva"];

/// Returns an identifier's number without its register or country. Blocking uses this form.
pub(crate) fn clean(raw: &str) -> Option<String> {
    let squashed = squash(without_register(raw).1)?;
    checked(without_country(&squashed).1).map(String::from)
}

/// Returns an identifier's cleaned number. If it seems to be an establishment's number, the firm's
/// number inside it comes first.
pub(crate) fn clean_with_root(raw: &str) -> impl Iterator<Item = String> {
    let squashed = squash(without_register(raw).1).unwrap_or_default();
    let number = without_country(&squashed).1;
    let whole = checked(number).map(String::from);
    let root = whole.as_ref().and_then(|_| establishment::likely_root(number));
    root.into_iter().chain(whole)
}

/// Adds an identifier to `values` as `scheme:number` or `scheme:country-number`.
///
/// With `with_root`, an establishment's number is preceded by its firm's number in the same form.
/// If `raw` names a register, as `GB-CHC-4417702` does, that register replaces `scheme`.
pub(crate) fn add_qualified(
    raw: &str,
    scheme: &str,
    check: Option<CheckDigits>,
    with_root: bool,
    values: &mut Vec<String>,
) {
    let (register, id) = without_register(raw);
    let mut scheme =
        super::text::clean(register.unwrap_or(scheme)).unwrap_or_default().replace(' ', "");
    let Some(id) = squash(id) else { return };
    let id = id.strip_prefix(&scheme).unwrap_or(&id);
    let (country, number) = without_country(id);
    let Some(whole) = checked(number) else { return };
    let mut root = None;
    match check.map(|check| check.judge(id)) {
        Some(Standing::Fails) => scheme.push_str(FAILED),
        Some(Standing::Companion(other)) => scheme.push_str(other),
        _ if with_root => {
            root =
                establishment::root(number, [check.map_or("", CheckDigits::name), country, &scheme])
        }
        _ => {}
    }
    let dash = if country.is_empty() { "" } else { "-" };
    let numbers = root.as_deref().into_iter().chain([whole]);
    values.extend(numbers.map(|number| [&scheme, ":", country, dash, number].concat()));
}

/// Returns whether a qualified identifier's scheme marks its number as failing its check digits.
pub(crate) fn is_failed(scheme: &str) -> bool {
    scheme.ends_with(FAILED)
}

/// Splits `scheme:rest` into the scheme, which may be empty, and the rest.
pub(crate) fn split(qualified: &str) -> (&str, &str) {
    qualified.split_once(':').unwrap_or(("", qualified))
}

/// Splits `country-number` into the country, which may be empty, and the number.
pub(crate) fn split_country(id: &str) -> (&str, &str) {
    id.split_once('-').unwrap_or(("", id))
}

/// Splits an id such as `GB-CHC-1093844` into its register and its number, by the convention of
/// org-id.guide. An id that starts with `360G` was made up by one funder, so the whole id counts as
/// its register and it is compared with no other.
pub(crate) fn without_register(raw: &str) -> (Option<&str>, &str) {
    let raw = raw.trim();
    let mut parts = raw.splitn(3, '-');
    let is_word = |part: &str| part.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    match [parts.next(), parts.next(), parts.next()] {
        [Some("360G"), Some(_), Some(id)] => (Some(raw), id),
        [Some(country), Some(list), Some(id)]
            if country.len() == 2 && list.len() >= 2 && is_word(country) && is_word(list) =>
        {
            (Some(&raw[..country.len() + 1 + list.len()]), id)
        }
        _ => (None, raw),
    }
}

/// Reduces an identifier to its letters and digits, or to `None` if a spreadsheet has rounded it.
pub(crate) fn squash(raw: &str) -> Option<String> {
    let mut squashed = fold(&without_exponent(without_float_tail(raw))?);
    squashed.retain(|c| c != ' ');
    Some(squashed)
}

/// Writes out a number such as `7.30418226905e11` in full. It returns `None` for `7.30418E+11`,
/// whose last digits are lost, and any other text unchanged.
fn without_exponent(raw: &str) -> Option<Cow<'_, str>> {
    let [b'1'..=b'9', b'.' | b',' | b'e' | b'E', ..] = raw.as_bytes() else {
        return Some(raw.into());
    };
    let parts = raw.split_once(['e', 'E']).and_then(|(digits, power)| {
        let is_signed_or_pointed = power.starts_with('+') || digits.len() > 1;
        let digits = digits.replacen(['.', ','], "", 1);
        let is_number = is_signed_or_pointed && digits.bytes().all(|byte| byte.is_ascii_digit());
        Some((digits, power.parse::<u8>().ok().filter(|_| is_number)?))
    });
    match parts {
        Some((digits, power)) => (digits.len() == usize::from(power) + 1).then_some(digits.into()),
        None => Some(raw.into()),
    }
}

/// Splits a VAT number into its country and the rest. The country is empty unless at least seven
/// digits follow it, so that a company number such as `SE123456` stays whole.
fn without_country(id: &str) -> (&str, &str) {
    let parted = id.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| {
        VAT_COUNTRIES.iter().find_map(|&country| {
            let rest = id.strip_prefix(country)?;
            let number =
                VAT_ENDINGS.iter().find_map(|ending| rest.strip_suffix(ending)).unwrap_or(rest);
            (number.bytes().filter(u8::is_ascii_digit).count() >= 7)
                .then_some((usual_code(&country[..2]), number))
        })
    });
    match (parted.flatten(), id.strip_prefix('t')) {
        // France puts a key of two characters before the firm's number, and Japan a T.
        (Some(("fr", number)), _) if number.len() == 11 && number.is_ascii() => {
            ("fr", &number[2..])
        }
        (None, Some(number))
            if number.len() == 13 && number.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            ("jp", number)
        }
        (parted, _) => parted.unwrap_or(("", id)),
    }
}

/// Returns one code for each country. VAT numbers also write Greece as EL, and Northern Ireland's
/// traders have their British number under XI.
fn usual_code(country: &str) -> &str {
    match country {
        "el" => "gr",
        "xi" | "uk" => "gb",
        _ => country,
    }
}

/// Returns an id without its leading zeros, or `None` if it identifies nothing. That is so of words
/// such as "exempt", and of runs such as 11111111112 and 123456789.
fn checked(id: &str) -> Option<&str> {
    let number = id.trim_start_matches('0');
    let bytes = number.as_bytes();
    let repeats = |digit: u8| bytes.iter().filter(|&&byte| byte == digit).count();
    let is_one_digit = id.len() >= 5 && id.bytes().all(|byte| byte == id.as_bytes()[0]);
    let is_all_but_one = bytes.len() >= 9 && repeats(bytes[0]) + 1 >= bytes.len();
    let counts = bytes.len() >= 9
        && ["1234567890123456", "9876543210"].iter().any(|run| run.starts_with(number));
    // A spreadsheet that rounded a number to 7.30418E+11 may save it as 730418000000.
    let is_rounded = bytes.len() >= 12 && bytes[6..].iter().all(|&byte| byte == b'0');
    let has_number = bytes.iter().any(|byte| matches!(byte, b'1'..=b'9'));
    (has_number && !is_one_digit && !is_all_but_one && !counts && !is_rounded).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn qualify(raw: &str, scheme: &str, check: &str) -> Vec<String> {
        let mut values = Vec::new();
        add_qualified(raw, scheme, CheckDigits::try_from(check.to_owned()).ok(), true, &mut values);
        values
    }

    #[test]
    fn every_spelling_gives_the_same_number() {
        for raw in [
            "04417702",
            "4417702",
            "44 177-02",
            "4417702.0",
            "4417702,00",
            "4.417702e6",
            "GB-COH-04417702",
            "BE 0441.7702",
        ] {
            assert_eq!(clean(raw).as_deref(), Some("4417702"), "{raw}");
        }
        assert_eq!(clean("FR 06 881 661 516"), clean("881661516"));
        assert_eq!(clean("T7010401052137"), clean("7010401052137"));
        assert_eq!(clean("CHE-107.787.577 MWST"), clean("107787577"));
        assert_eq!(
            ["SE123457", "1E2345"].map(clean),
            ["se123457", "1e2345"].map(|id| Some(id.into()))
        );
    }

    #[test]
    fn a_register_and_a_country_are_kept_apart_from_it() {
        for (raw, scheme, expected) in [
            ("GB-COH-04417702", "GB-COH", "gbcoh:4417702"),
            ("GB-CHC-4417702", "Company", "gbchc:4417702"),
            ("BE0998.053.262", "", ":be-998053262"),
            ("EL094259216", "", ":gr-94259216"),
            ("GR 094259216", "", ":gr-94259216"),
            ("XI980780684", "", ":gb-980780684"),
        ] {
            assert_eq!(qualify(raw, scheme, ""), [expected]);
        }
    }

    #[test]
    fn fillers_and_rounded_numbers_are_missing() {
        let fillers = [
            "",
            "N/A",
            "00000000",
            "999999999",
            "123456789",
            "exempt",
            "GB000",
            "11111111112",
            "DE999999999",
        ];
        for raw in
            fillers.into_iter().chain(["1.23457E+11", "1,23457E+11", "4E+11", "730418000000"])
        {
            assert_eq!(clean(raw), None, "{raw}");
        }
    }

    #[test]
    fn check_digits_sort_a_columns_numbers_into_registers() {
        assert_eq!(qualify("51 824 753 556", "", "au/abn"), [":51824753556"]);
        assert_eq!(qualify("51 824 753 565", "", "au/abn"), ["?:51824753565"]);
        assert_eq!(qualify("390.533.447-05", "", "br/cnpj"), ["br/cpf:39053344705"]);
        assert_eq!(qualify("732 829 320 00074", "", "fr/siren"), [":732829320", ":73282932000074"]);
    }
}
