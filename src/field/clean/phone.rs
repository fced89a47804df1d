//! Takes a cell, and gives the phone numbers in it.

use smallvec::SmallVec;

use super::number::without_float_tail;

/// The subscriber's part, which survives any spelling of country and area codes.
const KEPT_DIGITS: usize = 7;
const FEWEST_DIGITS: usize = 6;

/// The last digits of each number in a cell, without extensions.
pub(crate) fn numbers(raw: &str) -> SmallVec<[String; 1]> {
    let mut numbers = SmallVec::new();
    let mut keep = |digits: &[u8]| {
        let kept = &digits[digits.len().saturating_sub(KEPT_DIGITS)..];
        if kept.len() >= FEWEST_DIGITS && kept.iter().any(|&digit| digit != kept[0]) {
            numbers.push(String::from_utf8_lossy(kept).into());
        }
    };
    for part in without_float_tail(raw).split([';', ',', '|', '\n']) {
        // A slash may follow an area code, part two numbers, or offer another ending.
        let mut number = Digits::new();
        for piece in part.split('/').map(digits) {
            if number.len() <= KEPT_DIGITS {
                number.extend_from_slice(&piece);
            } else if piece.len() >= KEPT_DIGITS {
                keep(&std::mem::replace(&mut number, piece));
            }
        }
        keep(&number);
    }
    numbers
}

type Digits = SmallVec<[u8; 24]>;

fn digits(piece: &str) -> Digits {
    let from_first_digit = piece.trim_start_matches(|c: char| !c.is_ascii_digit()).chars();
    let before_extension = from_first_digit.take_while(|c| !c.is_alphabetic() && *c != '#');
    before_extension.filter(char::is_ascii_digit).map(|digit| digit as u8).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_and_extensions_do_not_matter() {
        for raw in ["0113 496 0101", "+44 (0)113 4960101", "Tel: 0113/4960101", "496-0101 ext. 12"]
        {
            assert_eq!(numbers(raw)[..], ["4960101"], "{raw}");
        }
        assert_eq!(numbers("0113 496 0101 / 0113 496 0102")[..], ["4960101", "4960102"]);
        assert!(["N/A", "+44", "0000000000"].iter().all(|raw| numbers(raw).is_empty()));
    }
}
