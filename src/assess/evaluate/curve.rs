//! The precision-recall curve: how accurate a run would be at each of a range of thresholds.

use rayon::prelude::*;
use serde::Serialize;

use super::known::Ratios;

/// The precision, recall and F1 at one threshold.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Point {
    pub threshold: f64,
    #[serde(flatten)]
    pub ratios: Ratios,
}

/// Calls `measure` at a fixed list of thresholds and at `chosen_threshold`, and returns the points
/// from the lowest threshold to the highest.
pub(super) fn trace(chosen_threshold: f64, measure: impl Fn(f64) -> Ratios + Sync) -> Vec<Point> {
    let steps = (1..20).map(|step| f64::from(step) / 20.0);
    let mut thresholds: Vec<f64> =
        steps.chain([0.98, 0.99, 0.999, 0.9999, chosen_threshold]).collect();
    thresholds.sort_by(f64::total_cmp);
    thresholds.dedup();
    // The thresholds are measured in parallel, because a single large group of connected records is
    // clustered on one thread and would leave the others idle.
    thresholds
        .into_par_iter()
        .with_max_len(1)
        .map(|threshold| Point { threshold, ratios: measure(threshold) })
        .collect()
}

/// Returns the point with the best F1. A tie goes to the point nearest to `chosen_threshold`.
pub(super) fn best(curve: &[Point], chosen_threshold: f64) -> Point {
    let distance = |point: &Point| (point.threshold - chosen_threshold).abs();
    let better = |a: &&Point, b: &&Point| {
        a.ratios.f1.total_cmp(&b.ratios.f1).then(distance(b).total_cmp(&distance(a)))
    };
    *curve.iter().max_by(better).expect("the chosen threshold is on the curve")
}
