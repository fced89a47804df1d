//! The distances and other measures that conditions in SQL test. Each gives the
//! number that DuckDB gives, rounding included, so that a pair falls on the level that Splink would
//! put it on.

use foldhash::HashSet;
use rapidfuzz::distance::{damerau_levenshtein, levenshtein};

use super::distance::{jaro, jaro_winkler};
use crate::config::{Distance, Measure, Rounding};
use crate::io::table::ITEM_SEPARATOR;

/// In kilometres, the radius that Splink takes the earth to have.
const EARTH_RADIUS: f64 = 6371.0;

/// Returns whether a measure's operands are numbers, and not texts.
pub(super) fn reads_numbers(measure: Measure) -> bool {
    matches!(
        measure,
        Measure::Number
            | Measure::Difference
            | Measure::RelativeDifference
            | Measure::RoundedDifference(_)
            | Measure::RoundedRelativeDifference(_)
            | Measure::Kilometres
            | Measure::Cosine
    )
}

/// Parses a value as a number or a list of numbers. The result is empty if any item is no number.
pub(super) fn numbers(value: &str) -> Vec<f64> {
    items(value).map(|item| item.trim().parse().ok()).collect::<Option<_>>().unwrap_or_default()
}

/// Measures operands that are numbers. Returns `None` if they have the wrong shape for the measure,
/// as two vectors of different lengths have for a cosine.
pub(super) fn of_numbers(measure: Measure, operands: &[&[f64]]) -> Option<f64> {
    Some(match (measure, operands) {
        (Measure::Number, [[only]]) => *only,
        (Measure::Difference, [[a], [b]]) => (a - b).abs(),
        (Measure::RelativeDifference, [[a], [b]]) => (a - b).abs() / greater(*a, *b),
        (Measure::RoundedDifference(rounding), [[a], [b]]) => difference(*a, *b, rounding),
        (Measure::RoundedRelativeDifference(rounding), [[a], [b]]) => {
            let share = difference(*a, *b, rounding) / greater(*a, *b);
            if rounding == Rounding::Float { f64::from(share as f32) } else { share }
        }
        (Measure::Kilometres, [[north_a], [east_a], [north_b], [east_b]]) => {
            let a = north_a.to_radians();
            let b = north_b.to_radians();
            let across = (east_b - east_a).to_radians();
            let angle =
                (a.sin() * b.sin() + a.cos() * b.cos() * across.cos()).clamp(-1.0, 1.0).acos();
            f64::from((angle * EARTH_RADIUS) as f32)
        }
        (Measure::Cosine, [a @ [_, ..], b]) if a.len() == b.len() => {
            let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
            (dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).clamp(-1.0, 1.0)
        }
        _ => return None,
    })
}

/// Returns the greater number, and `a` if they are equal. Unlike `f64::max`, this fixes which of
/// 0.0 and -0.0 is returned, and so the sign of a division by it.
fn greater(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// Returns the distance between two numbers as their column's type would give it. DuckDB's decimals
/// subtract exactly. They have up to 15 digits here, so any digit past those is an error of the
/// doubles and is rounded away.
fn difference(a: f64, b: f64, rounding: Rounding) -> f64 {
    let difference = (a - b).abs();
    match rounding {
        Rounding::Float => f64::from(difference as f32),
        Rounding::Decimal => {
            let places = (14.0 - a.abs().max(b.abs()).log10().floor()).clamp(0.0, 22.0);
            let scale = 10_f64.powi(places as i32);
            (difference * scale).round() / scale
        }
    }
}

/// Measures two texts or lists. Most measures have no result if either is missing.
pub(super) fn of_texts(measure: Measure, a: Option<&str>, b: Option<&str>) -> Option<f64> {
    match (measure, a, b) {
        (_, Some(a), Some(b)) => of_both(measure, a, b),
        (Measure::Intersection, Some(_), None) => Some(0.0),
        (Measure::UnsharedItems, Some(only), None) => Some(length(only)),
        (Measure::FewerItems, ..) => a.or(b).map(length),
        _ => None,
    }
}

fn of_both(measure: Measure, a: &str, b: &str) -> Option<f64> {
    let across = |distance| {
        items(a).flat_map(move |a| items(b).filter_map(move |b| between(distance, a, b)))
    };
    let shared = || {
        items(a).filter(|item| items(b).any(|other| other == *item)).collect::<HashSet<_>>().len()
            as f64
    };
    match measure {
        Measure::Text(distance) => between(distance, a, b),
        Measure::Least(distance) => across(distance).reduce(f64::min),
        Measure::Greatest(distance) => across(distance).reduce(f64::max),
        Measure::SharedItems | Measure::Intersection => Some(shared()),
        Measure::FewerItems => Some(length(a).min(length(b))),
        Measure::UnsharedItems => Some(length(a).min(length(b)) - shared()),
        _ => None,
    }
}

fn between(distance: Distance, a: &str, b: &str) -> Option<f64> {
    Some(match distance {
        Distance::Levenshtein => levenshtein::distance(a.chars(), b.chars()) as f64,
        Distance::DamerauLevenshtein => damerau_levenshtein::distance(a.chars(), b.chars()) as f64,
        Distance::Hamming => strsim::hamming(a, b).ok()? as f64,
        _ if a.is_empty() || b.is_empty() => 0.0,
        Distance::Jaro => jaro(a, b),
        Distance::JaroWinkler => jaro_winkler(a, b),
        Distance::Jaccard => {
            let [a, b] = [a, b].map(|text| text.chars().collect::<HashSet<_>>());
            a.intersection(&b).count() as f64 / a.union(&b).count() as f64
        }
    })
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(ITEM_SEPARATOR).filter(|item| !item.is_empty())
}

/// Returns how many items a list has, null items included.
fn length(list: &str) -> f64 {
    if list.is_empty() { 0.0 } else { list.split(ITEM_SEPARATOR).count() as f64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_rounded_as_its_columns_type_would_round_it() {
        let of = |measure, a: f64, b: f64| of_numbers(measure, &[&[a], &[b]]).unwrap();
        assert_ne!(of(Measure::Difference, 100.3, 100.1), 0.2);
        assert_eq!(of(Measure::RoundedDifference(Rounding::Decimal), 100.3, 100.1), 0.2);
        assert_eq!(
            of(Measure::RoundedDifference(Rounding::Float), 100.3, 100.1),
            f64::from(0.2_f32)
        );
        for [a, b] in [[2.0, 3.0], [3.0, 2.0]] {
            assert_eq!(of(Measure::RelativeDifference, a, b), 1.0 / 3.0);
            assert_eq!(of(Measure::RoundedRelativeDifference(Rounding::Decimal), a, b), 1.0 / 3.0);
            assert_eq!(
                of(Measure::RoundedRelativeDifference(Rounding::Float), a, b),
                f64::from(1.0_f32 / 3.0)
            );
        }
    }

    #[test]
    fn vectors_of_two_lengths_have_no_cosine() {
        assert_eq!(of_numbers(Measure::Cosine, &[&[3.0, 4.0], &[3.0, 4.0]]), Some(1.0));
        assert_eq!(of_numbers(Measure::Cosine, &[&[3.0, 4.0], &[3.0]]), None);
    }
}
