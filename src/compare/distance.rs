//! String distances with cutoffs. All count characters, not bytes.

use rapidfuzz::distance::{damerau_levenshtein, jaro_winkler, levenshtein, osa};

pub(super) fn within_levenshtein(a: &str, b: &str, at_most: usize) -> bool {
    let cutoff = levenshtein::Args::default().score_cutoff(at_most);
    levenshtein::distance_with_args(a.chars(), b.chars(), &cutoff).is_some()
}

pub(super) fn within_damerau(a: &str, b: &str, at_most: usize) -> bool {
    let cutoff = damerau_levenshtein::Args::default().score_cutoff(at_most);
    damerau_levenshtein::distance_with_args(a.chars(), b.chars(), &cutoff).is_some()
}

/// Whether so few slips of the finger (a letter added, lost, changed or swapped) part two texts.
pub(super) fn within_typos(a: &str, b: &str, at_most: usize) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return slips_within(a.as_bytes(), b.as_bytes(), at_most);
    }
    let cutoff = osa::Args::default().score_cutoff(at_most);
    osa::distance_with_args(a.chars(), b.chars(), &cutoff).is_some()
}

/// For one or two slips, trying each is faster than setting up a bit-parallel table.
fn slips_within(a: &[u8], b: &[u8], at_most: usize) -> bool {
    if a.len().abs_diff(b.len()) > at_most {
        return false;
    }
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[same..], &b[same..]) {
        ([], _) | (_, []) => true,
        _ if at_most == 0 => false,
        (a, b) => {
            let after = |in_a: usize, in_b: usize| slips_within(&a[in_a..], &b[in_b..], at_most - 1);
            let swapped = matches!((a, b), ([p, q, ..], [r, s, ..]) if p == s && q == r);
            after(1, 1) || after(1, 0) || after(0, 1) || swapped && after(2, 2)
        }
    }
}

pub(super) fn jaro_winkler(a: &str, b: &str) -> f64 {
    jaro_winkler::similarity(a.chars(), b.chars())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::property_config())]

        #[test]
        fn distances_agree_with_plain_ones(a in "[abcé]{0,6}", b in "[abc]{0,6}", most in 0..3_usize) {
            prop_assert_eq!(within_levenshtein(&a, &b, most), strsim::levenshtein(&a, &b) <= most);
            prop_assert_eq!(within_damerau(&a, &b, most), strsim::damerau_levenshtein(&a, &b) <= most);
            prop_assert_eq!(within_typos(&a, &b, most), strsim::osa_distance(&a, &b) <= most);
        }
    }
}
