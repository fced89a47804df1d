//! Finds the phone numbers in a cell, and drops what is dialled before each: an exit code, a
//! country's code or a trunk prefix.
//!
//! A number seldom says which country it is from. `06 1 234 5678` may be a Budapest number after
//! Hungary's trunk prefix, or a French mobile. Such a number gets one reading for each possibility,
//! and two cells agree if any of their readings do. The ports of libphonenumber are not used
//! because they must be told the country.

use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use super::number::without_float_tail;

/// How many digits a subscriber's number has without its area code.
const LOCAL_DIGITS: usize = 7;
const FEWEST_DIGITS: usize = 6;
/// A number with more digits than this may begin with a country code that has lost its plus.
const USUAL_DIGITS: usize = 10;

/// The prefixes other than `00` that are dialled for a plus: in North America, Australia, Japan,
/// and Russia and its neighbours.
const EXIT_CODES: [&[u8]; 4] = [b"011", b"0011", b"010", b"810"];

type Numbers = SmallVec<[String; 1]>;
type Digits = SmallVec<[u8; 24]>;

pub(crate) fn numbers(raw: &str) -> Numbers {
    let plain = (!raw.is_ascii()).then(|| String::from_iter(raw.nfkc()));
    let mut numbers = Numbers::new();
    for part in without_float_tail(plain.as_deref().unwrap_or(raw)).split([';', ',', '|', '\n']) {
        // A slash may follow an area code, separate two numbers, or offer another ending for a
        // number.
        let mut number = Digits::new();
        for piece in part.split('/').map(digits) {
            if without_zeros(&number).len() <= LOCAL_DIGITS {
                number.extend_from_slice(&piece);
            } else if piece.len() >= LOCAL_DIGITS {
                add_readings(&std::mem::replace(&mut number, piece), &mut numbers);
            }
        }
        add_readings(&number, &mut numbers);
    }
    numbers
}

/// Returns the digits of a phone number up to any extension, with `00` in place of a plus.
fn digits(piece: &str) -> Digits {
    let number = piece.trim_start_matches(|c: char| !c.is_ascii_digit());
    let exit = if piece[..piece.len() - number.len()].contains('+') { "00" } else { "" };
    let before_extension = number.chars().take_while(|c| !c.is_alphabetic() && *c != '#');
    exit.chars().chain(before_extension).filter(char::is_ascii_digit).map(|c| c as u8).collect()
}

/// Adds to `numbers` each national number that the `dialled` digits could mean.
fn add_readings(dialled: &[u8], numbers: &mut Numbers) {
    let mut add = |national: &[u8]| {
        let national = without_zeros(national);
        let local = &national[national.len().saturating_sub(LOCAL_DIGITS)..];
        if local.len() >= FEWEST_DIGITS && local.iter().any(|&digit| digit != local[0]) {
            numbers.push(String::from_utf8_lossy(national).into());
        }
    };
    match dialled {
        [b'0', b'0', ..] => add(without_country(without_zeros(dialled))),
        [b'1'..=b'9', rest @ ..] if dialled.len() > USUAL_DIGITS => {
            add(dialled);
            // Russia and its neighbours dial 8 before a national number, where other countries dial
            // 0.
            let has_trunk_prefix = dialled[0] == b'8' && rest.len() == USUAL_DIGITS;
            add(if has_trunk_prefix { rest } else { without_country(dialled) });
        }
        _ => add(dialled),
    }
    let after_exit = EXIT_CODES.iter().find_map(|code| dialled.strip_prefix(*code));
    if let Some(international) = after_exit.filter(|rest| rest.len() >= USUAL_DIGITS) {
        add(without_country(international));
    }
    match (dialled, dialled.len()) {
        // Hungary's trunk prefix is 06. Lithuania and Turkmenistan put 8 before eight digits.
        ([b'0', b'6', national @ ..], 10 | 11) | ([b'8', national @ ..], 9) => add(national),
        ([b'0', b'1', ..], 12) | ([b'0', b'1'..=b'9', ..], 13 | 14) => {
            // Brazil dials a carrier's two digits after the 0, and Mexico dialled 01, 044 or 045.
            add(&dialled[3.min(dialled.len() - USUAL_DIGITS)..]);
            // Within Argentina a mobile's number has 15 after its area code.
            let mut splits = (3..=5).filter(|_| dialled.len() == 13).map(|at| dialled.split_at(at));
            if let Some((area, rest)) = splits.find(|(_, rest)| rest.starts_with(b"15")) {
                add(&[area, &rest[2..]].concat());
            }
        }
        _ => {}
    }
}

fn without_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
}

/// Removes the country code from an international number. By ITU-T E.164, the code's first two
/// digits tell its length.
fn without_country(digits: &[u8]) -> &[u8] {
    let [first, second, ..] = digits else { return digits };
    // From abroad, a 9 goes before Argentina's mobile numbers, as a 1 did before Mexico's.
    if let ([b'5', b'4', b'9', national @ ..] | [b'5', b'2', b'1', national @ ..], 13) =
        (digits, digits.len())
    {
        return national;
    }
    let length = match 10 * (first - b'0') + (second - b'0') {
        10..=19 | 70..=79 => 1,
        20 | 27 | 30..=34 | 36 | 39..=41 | 43..=49 | 51..=58 | 60..=66 => 2,
        81 | 82 | 84 | 86 | 90..=95 | 98 => 2,
        _ => 3,
    };
    digits.get(length..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(a: &str, b: &str) -> bool {
        numbers(a).iter().any(|number| numbers(b).contains(number))
    }

    #[test]
    fn prefixes_extensions_and_the_width_of_digits_do_not_matter() {
        for spellings in [
            "0113 496 0101|+44 (0)113 4960101|Tel: 0113/4960101|441134960101|0044 113 496 0101 x12",
            "(480) 555-0175|1-480-555-0175|+1 480 555 0175|４８０－５５５－０１７５|4805550175.0",
            "8 (495) 555-01-75|+7 495 555 01 75",
            "+45 32 12 34 56|32123456",
            "+353 1 555 0175|01 555 0175",
            "06 1 234 5678|+36 1 234 5678|(1) 234-5678|0036 1 234 5678",
            "06-30/123-4567|+36 30 123 4567|30/123-4567",
            "06 12 34 56 78|+33 6 12 34 56 78",
            "(8-5) 212 3456|+370 5 212 3456|0 5 212 3456",
            "011 15-2345-6789|+54 9 11 2345-6789",
            "222 123 4567|+52 1 222 123 4567|01 222 123 4567|044 222 123 4567",
            "(11) 96123-4567|0 21 11 96123-4567|+55 11 96123 4567",
            "0113 496 0101|011 44 113 496 0101|0011 44 113 496 0101|8 10 44 113 496 0101",
        ] {
            let (first, others) = spellings.split_once('|').unwrap();
            others.split('|').for_each(|other| assert!(agree(first, other), "{other}"));
        }
    }

    #[test]
    fn the_area_code_counts_and_fillers_do_not() {
        assert!(!agree("011 96123-4567", "021 96123-4567"));
        assert!(!agree("(512) 555-0108", "(312) 555-0108"));
        assert_eq!(numbers("0113 496 0101 / 0113 496 0102")[..], ["1134960101", "1134960102"]);
        let fillers = ["N/A", "+44", "0000000000", "02 9999 9999"];
        assert!(fillers.iter().all(|raw| numbers(raw).is_empty()));
    }
}
