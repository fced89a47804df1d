//! Takes a way to measure a threshold, and gives precision and recall across thresholds, with their
//! picture.

use askama::Template;
use rayon::prelude::*;
use serde::Serialize;

use super::Evaluation;
use super::known::Ratios;
use crate::Result;
use crate::present::pages;

#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Point {
    pub threshold: f64,
    #[serde(flatten)]
    pub ratios: Ratios,
}

/// In order of threshold, with the run's `own` among them.
pub(super) fn trace(own: f64, measure: impl Fn(f64) -> Ratios + Sync) -> Vec<Point> {
    let steps = (1..20).map(|step| f64::from(step) / 20.0);
    let mut thresholds: Vec<f64> = steps.chain([0.98, 0.99, 0.999, 0.9999, own]).collect();
    thresholds.sort_by(f64::total_cmp);
    thresholds.dedup();
    // One large component is clustered on one thread, so the thresholds are shared out too.
    thresholds
        .into_par_iter()
        .with_max_len(1)
        .map(|threshold| Point { threshold, ratios: measure(threshold) })
        .collect()
}

/// Of points with the best F1, the nearest to the run's `own` threshold.
pub(super) fn best(curve: &[Point], own: f64) -> Point {
    let distance = |point: &Point| (point.threshold - own).abs();
    let better = |a: &&Point, b: &&Point| {
        a.ratios.f1.total_cmp(&b.ratios.f1).then(distance(b).total_cmp(&distance(a)))
    };
    *curve.iter().max_by(better).expect("the run's own threshold is on the curve")
}

#[derive(Template)]
#[template(path = "curve.svg", escape = "html")]
struct Picture {
    points: Vec<Dot>,
    marks: Vec<Dot>,
    recalls: Vec<(f64, String)>,
    precisions: Vec<(f64, String)>,
}

struct Dot {
    x: f64,
    y: f64,
    label: String,
}

/// Runs from a round number below the least value up to 1.
struct Axis {
    lowest: f64,
    pixels: [f64; 2],
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let least = values.fold(1.0, f64::min);
        let lowest =
            [0.99, 0.95, 0.9, 0.75, 0.5].into_iter().find(|&round| round <= least).unwrap_or(0.0);
        Self { lowest, pixels }
    }

    fn place(&self, value: f64) -> f64 {
        let [start, end] = self.pixels;
        (start + (end - start) * (value - self.lowest) / (1.0 - self.lowest)).round()
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let values = (0..=5).map(|step| self.lowest + (1.0 - self.lowest) * f64::from(step) / 5.0);
        values.map(|value| (self.place(value), ((value * 1e3).round() / 1e3).to_string())).collect()
    }
}

pub(super) fn picture(evaluation: &Evaluation) -> Result<String> {
    // Where nothing is merged, there is no precision to draw.
    let drawn = || evaluation.curve.iter().filter(|point| point.ratios.f1 > 0.0);
    let across = Axis::new(drawn().map(|point| point.ratios.recall), [70.0, 610.0]);
    let up = Axis::new(drawn().map(|point| point.ratios.precision), [380.0, 70.0]);
    let dot = |point: &Point, what: &str| {
        let Ratios { precision, recall, f1 } = point.ratios;
        let label = format!(
            "{what} {}: precision {precision:.3}, recall {recall:.3}, F1 {f1:.3}",
            point.threshold
        );
        Dot { x: across.place(recall), y: up.place(precision), label }
    };
    let measured = if evaluation.threshold == evaluation.run_threshold {
        "This run, at"
    } else {
        "As asked, at"
    };
    let marked = [(evaluation.threshold, measured), (evaluation.best_f1.threshold, "Best F1, at")];
    let mark =
        |(at, what)| drawn().find(|point| point.threshold == at).map(|point| dot(point, what));
    pages::render(&Picture {
        points: drawn().map(|point| dot(point, "Threshold")).collect(),
        marks: marked.into_iter().filter_map(mark).collect(),
        recalls: across.ticks(),
        precisions: up.ticks(),
    })
}
