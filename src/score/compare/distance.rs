//! Edit distances and similarities of strings. All count characters, not bytes.
//!
//! `rapidfuzz` handles the general case. Short ASCII strings, which are nearly all that is
//! compared, take quicker paths here, and the tests check that both agree.

use rapidfuzz::distance::{damerau_levenshtein, jaro, levenshtein, osa};

/// Returns whether to try each possible edit in turn. For up to two edits of ASCII text, that is
/// faster than setting up the library's bit-parallel table.
fn can_try(a: &str, b: &str, at_most: usize) -> bool {
    at_most <= 2 && a.is_ascii() && b.is_ascii()
}

pub(super) fn within_levenshtein(a: &str, b: &str, at_most: usize) -> bool {
    if can_try(a, b, at_most) {
        return try_edits(a.as_bytes(), b.as_bytes(), at_most, Swaps::None);
    }
    let cutoff = levenshtein::Args::default().score_cutoff(at_most);
    levenshtein::distance_with_args(a.chars(), b.chars(), &cutoff).is_some()
}

pub(super) fn within_damerau(a: &str, b: &str, at_most: usize) -> bool {
    if can_try(a, b, at_most) {
        return try_edits(a.as_bytes(), b.as_bytes(), at_most, Swaps::AcrossGaps);
    }
    let cutoff = damerau_levenshtein::Args::default().score_cutoff(at_most);
    damerau_levenshtein::distance_with_args(a.chars(), b.chars(), &cutoff).is_some()
}

/// Returns whether two texts are at most `at_most` typos apart. A typo is a letter that is added,
/// lost or changed, or two neighbouring letters that are swapped.
pub(super) fn within_typos(a: &str, b: &str, at_most: usize) -> bool {
    if can_try(a, b, at_most) {
        return try_edits(a.as_bytes(), b.as_bytes(), at_most, Swaps::Adjacent);
    }
    let cutoff = osa::Args::default().score_cutoff(at_most);
    osa::distance_with_args(a.chars(), b.chars(), &cutoff).is_some()
}

/// Which swaps of two letters count as one edit.
#[derive(Clone, Copy, PartialEq)]
enum Swaps {
    None,
    Adjacent,
    /// Also two letters with another added or lost between them, as in Damerau's distance.
    AcrossGaps,
}

/// Returns whether two texts are within `at_most` edits, by trying every edit at their first
/// difference.
fn try_edits(a: &[u8], b: &[u8], at_most: usize, swaps: Swaps) -> bool {
    if a.len().abs_diff(b.len()) > at_most {
        return false;
    }
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let a = &a[same..];
    let b = &b[same..];
    if a.is_empty() || b.is_empty() || at_most == 0 {
        return a.is_empty() || b.is_empty();
    }
    let after = |in_a: usize, in_b: usize| try_edits(&a[in_a..], &b[in_b..], at_most - 1, swaps);
    let swapped = matches!((a, b), ([p, q, ..], [r, s, ..]) if p == s && q == r);
    let swapped_across = |a: &[u8], b: &[u8]| matches!((a, b), ([p, q, a @ ..], [r, _, s, b @ ..]) if p == s && q == r && a == b);
    after(1, 1)
        || after(1, 0)
        || after(0, 1)
        || swaps != Swaps::None && swapped && after(2, 2)
        || swaps == Swaps::AcrossGaps
            && at_most == 2
            && (swapped_across(a, b) || swapped_across(b, a))
}

pub(super) fn jaro_winkler(a: &str, b: &str) -> f64 {
    // Winkler's bonus is for up to four equal first letters, of texts that are alike already.
    const MOST_LETTERS: usize = 4;
    const BONUS_FROM: f64 = 0.7;
    const BONUS_PER_LETTER: f64 = 0.1;
    let jaro = jaro(a, b);
    let same_start = a.chars().zip(b.chars()).take(MOST_LETTERS).take_while(|(a, b)| a == b);
    if jaro > BONUS_FROM {
        jaro + same_start.count() as f64 * BONUS_PER_LETTER * (1.0 - jaro)
    } else {
        jaro
    }
}

pub(super) fn jaro(a: &str, b: &str) -> f64 {
    let fits = |text: &str| (1..64).contains(&text.len()) && text.is_ascii();
    if fits(a) && fits(b) {
        short_jaro(a.as_bytes(), b.as_bytes())
    } else {
        jaro::similarity(a.chars(), b.chars())
    }
}

/// Returns the Jaro similarity of two ASCII texts of under 64 characters. It keeps each set of
/// positions in one `u64`, and so needs none of the set-up that longer texts do.
fn short_jaro(a: &[u8], b: &[u8]) -> f64 {
    let mut positions = [0_u64; 128];
    b.iter().zip(0..).for_each(|(&byte, at)| positions[usize::from(byte & 127)] |= 1 << at);
    let reach = (a.len().max(b.len()) / 2).saturating_sub(1);
    let mut window = (2_u64 << reach) - 1;
    let mut in_a = 0_u64;
    let mut in_b = 0_u64;
    for (at, &byte) in a.iter().enumerate() {
        let free = positions[usize::from(byte & 127)] & window & !in_b;
        in_b |= free & free.wrapping_neg();
        in_a |= u64::from(free != 0) << at;
        window = window << 1 | u64::from(at < reach);
    }
    let matches = f64::from(in_a.count_ones());
    let mut misplaced = 0_u32;
    if in_a == 0 {
        return 0.0;
    }
    while in_a != 0 {
        misplaced +=
            u32::from(a[in_a.trailing_zeros() as usize] != b[in_b.trailing_zeros() as usize]);
        in_a = in_a & (in_a - 1);
        in_b = in_b & (in_b - 1);
    }
    (matches / a.len() as f64
        + matches / b.len() as f64
        + (matches - f64::from(misplaced / 2)) / matches)
        / 3.0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn distances_agree_with_plain_ones(a in "[abcé]{0,6}", b in "[abc]{0,6}", most in 0..3_usize) {
            prop_assert_eq!(within_levenshtein(&a, &b, most), strsim::levenshtein(&a, &b) <= most);
            prop_assert_eq!(within_damerau(&a, &b, most), strsim::damerau_levenshtein(&a, &b) <= most);
            prop_assert_eq!(within_typos(&a, &b, most), strsim::osa_distance(&a, &b) <= most);
        }

        #[test]
        fn jaro_winkler_agrees_with_the_general_one(a in "[a-e]{1,12}|[a-e]{50,70}", b in "[a-e]{1,12}|[a-e]{50,70}") {
            let general = rapidfuzz::distance::jaro_winkler::similarity(a.chars(), b.chars());
            prop_assert_eq!(jaro_winkler(&a, &b), general);
        }
    }
}
