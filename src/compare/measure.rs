//! The measures that an imported model's conditions take, as DuckDB takes them.

use foldhash::HashSet;
use rapidfuzz::distance::{damerau_levenshtein, levenshtein};

use super::distance::{jaro, jaro_winkler};
use crate::config::{Distance, Measure};
use crate::table::ITEM_SEPARATOR;

const EARTH_RADIUS: f64 = 6371.0;

pub(super) fn reads_numbers(measure: Measure) -> bool {
    matches!(
        measure,
        Measure::Number
            | Measure::Difference
            | Measure::RelativeDifference
            | Measure::Kilometres
            | Measure::Cosine
    )
}

/// A number, or a list of them. It is empty if any is not one.
pub(super) fn numbers(value: &str) -> Vec<f64> {
    items(value).map(|item| item.trim().parse().ok()).collect::<Option<_>>().unwrap_or_default()
}

pub(super) fn of_numbers(measure: Measure, operands: &[&[f64]]) -> Option<f64> {
    Some(match (measure, operands) {
        (Measure::Number, [[only]]) => *only,
        (Measure::Difference, [[a], [b]]) => (a - b).abs(),
        (Measure::RelativeDifference, [[a], [b]]) => (a - b).abs() / a.max(*b),
        (Measure::Kilometres, [[north_a], [east_a], [north_b], [east_b]]) => {
            let (a, b, across) = (north_a.to_radians(), north_b.to_radians(), (east_b - east_a).to_radians());
            let angle = (a.sin() * b.sin() + a.cos() * b.cos() * across.cos()).clamp(-1.0, 1.0).acos();
            f64::from((angle * EARTH_RADIUS) as f32)
        }
        (Measure::Cosine, [a @ [_, ..], b]) if a.len() == b.len() => {
            let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
            (dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).clamp(-1.0, 1.0)
        }
        _ => return None,
    })
}

pub(super) fn of_texts(measure: Measure, a: &str, b: &str) -> Option<f64> {
    let across = |distance| items(a).flat_map(move |a| items(b).filter_map(move |b| between(distance, a, b)));
    let shared =
        || items(a).filter(|own| items(b).any(|other| other == *own)).collect::<HashSet<_>>().len() as f64;
    match measure {
        Measure::Text(distance) => between(distance, a, b),
        Measure::Least(distance) => across(distance).reduce(f64::min),
        Measure::Greatest(distance) => across(distance).reduce(f64::max),
        Measure::SharedItems => Some(shared()),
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

/// Null items count.
fn length(list: &str) -> f64 {
    if list.is_empty() { 0.0 } else { list.split(ITEM_SEPARATOR).count() as f64 }
}
