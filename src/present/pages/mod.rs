//! The templates of all pages, and the parts of charts that several pages share. The templates only
//! lay out and escape values, which Rust code works out beforehand.

mod inert;
mod prose;

pub(crate) use inert::Inert;
pub(crate) use prose::prose;

use crate::base::numbers;
use crate::score::matcher::Waterfall;
use crate::{Error, Result};

pub(crate) fn render(page: &impl askama::Template) -> Result<String> {
    page.render().map_err(Error::internal)
}

/// A chart's horizontal axis, which maps a range of match weights to the chart's width.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    low: f64,
    high: f64,
}

/// A bar from one match weight to another. `left` and `width` are percentages of the chart's width.
pub(crate) struct Span {
    pub left: String,
    pub width: String,
    pub class: &'static str,
}

impl Scale {
    /// Makes a scale that covers all the `weights`, and at least the range from -1 to 1.
    pub fn around(weights: impl Iterator<Item = f64>) -> Self {
        weights.fold(Self { low: -1.0, high: 1.0 }, |Self { low, high }, weight| Self {
            low: low.min(weight),
            high: high.max(weight),
        })
    }

    /// Returns the position of a weight, as a percentage of the chart's width.
    pub fn place(self, weight: f64) -> String {
        format!("{:.1}", (100.0 * (weight - self.low) / (self.high - self.low)).clamp(0.0, 100.0))
    }

    /// Returns the bar between two weights. Its CSS class says whether the step is evidence for a
    /// match or against one.
    pub fn span(self, from: f64, to: f64) -> Span {
        let class = if to > from {
            "for"
        } else if to < from {
            "against"
        } else {
            "none"
        };
        Span {
            left: self.place(from.min(to)),
            width: self.place(self.low + (to - from).abs()),
            class,
        }
    }
}

/// The data for `waterfall.html`, a chart of how each comparison adds to or takes from a pair's
/// match weight.
pub(crate) struct WaterfallChart {
    /// Each step's name, finding, weight and bar.
    pub steps: Vec<(String, String, String, Span)>,
    pub weight: String,
    pub probability: String,
    pub total: Span,
    /// The position of the line at weight zero, as a percentage of the chart's width.
    pub zero: String,
}

impl WaterfallChart {
    pub fn of(waterfall: &Waterfall) -> Self {
        let scale = Scale::around(waterfall.steps.iter().map(|step| step.total));
        let steps = waterfall.steps.iter().map(|step| {
            let bar = scale.span(step.total - step.weight, step.total);
            (step.name.clone(), step.finding(), numbers::weight(step.weight), bar)
        });
        Self {
            steps: steps.collect(),
            weight: numbers::weight(waterfall.weight),
            probability: numbers::probability(waterfall.probability()),
            total: scale.span(0.0, waterfall.weight),
            zero: scale.place(0.0),
        }
    }
}
