//! Draws an evaluation's precision-recall curve as an SVG chart, from which a user can choose a
//! threshold.

use askama::Template;

use super::pages;
use crate::Result;
use crate::assess::evaluate::{Evaluation, Point, Ratios};

/// The data that `curve.svg` draws.
#[derive(Template)]
#[template(path = "curve.svg", escape = "html")]
struct Picture {
    points: Vec<Dot>,
    /// The points that are ringed and named in the legend.
    marks: Vec<Dot>,
    /// The ticks of the recall axis, each with its position in pixels and its label.
    recalls: Vec<(f64, String)>,
    precisions: Vec<(f64, String)>,
}

struct Dot {
    x: f64,
    y: f64,
    label: String,
}

/// An axis of the chart, which runs from a round number at or below the least value up to 1.
struct Axis {
    lowest: f64,
    /// The positions of the lowest value and of 1.
    pixels: [f64; 2],
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let least = values.fold(1.0, f64::min);
        let lowest =
            [0.99, 0.95, 0.9, 0.75, 0.5].into_iter().find(|&round| round <= least).unwrap_or(0.0);
        Self { lowest, pixels }
    }

    /// Returns the position of a value in pixels.
    fn place(&self, value: f64) -> f64 {
        let [start, end] = self.pixels;
        (start + (end - start) * (value - self.lowest) / (1.0 - self.lowest)).round()
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let values = (0..=5).map(|step| self.lowest + (1.0 - self.lowest) * f64::from(step) / 5.0);
        values.map(|value| (self.place(value), ((value * 1e3).round() / 1e3).to_string())).collect()
    }
}

/// Draws the curve as the text of `evaluation.svg`.
pub(crate) fn render(evaluation: &Evaluation) -> Result<String> {
    // A threshold at which nothing is rightly merged has no meaningful precision, so it is not
    // drawn.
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
    let mark = |(threshold, what)| {
        drawn().find(|point| point.threshold == threshold).map(|point| dot(point, what))
    };
    pages::render(&Picture {
        points: drawn().map(|point| dot(point, "Threshold")).collect(),
        marks: marked.into_iter().filter_map(mark).collect(),
        recalls: across.ticks(),
        precisions: up.ticks(),
    })
}
