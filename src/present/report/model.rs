//! The report's sections on the model: the histogram of scores and the progress of training.

use super::{Bar, Overview, Wording};
use crate::assess::findings::Findings;
use crate::base::numbers;
use crate::present::pages::Scale;
use crate::score::model::{Convergence, weight};

pub(super) struct Scores {
    pub bars: Vec<Bar>,
    /// The lines that mark the review and merge thresholds, each as its CSS class, its label and
    /// its position in percent.
    pub thresholds: [(&'static str, String, String); 2],
    /// The labels of the vertical axis, which counts pairs, each with its position in percent.
    pub ticks: Vec<(String, String)>,
    /// The labels of the horizontal axis of match weights, each with its position in percent.
    pub weights: [(String, String); 5],
    pub note: String,
}

impl Scores {
    pub fn of(findings: &Findings, overview: &Overview, wording: &Wording) -> Self {
        let (histogram, options) = (overview.histogram, &findings.config.cluster);
        let band = options.band(Default::default());
        let most = histogram.bins().map(|(_, count)| count).max().unwrap_or(0);
        let bar = |(low, count): (i32, u64)| {
            let class = match f64::from(low) + 0.5 {
                middle if middle >= weight(band.merge) => "for",
                middle if middle >= weight(band.review) => "doubt",
                _ => "rejected",
            };
            Bar { class, ..Bar::logarithmic(format!("{low} to {}", low + 1), count, most) }
        };
        let scale =
            Scale::around(histogram.bins().flat_map(|(low, _)| [low, low + 1].map(f64::from)));
        let line = |class, probability: f64| {
            (class, format!("{class} from {probability}"), scale.place(weight(probability)))
        };
        let types = options.types.iter().enumerate().map(|(position, (name, &thresholds))| {
            let band = options.band(thresholds);
            let name = wording.numbered("number", position, name);
            format!("Type {name} is reviewed from {} and merged from {}. ", band.review, band.merge)
        });
        let rivals = findings.rules.one_to_one.then(|| {
            "These are the pairs' own weights, before each is weighed against its rivals. "
                .to_owned()
        });
        let powers =
            (0..=most.max(1).ilog10()).rev().step_by(2).map(|exponent| 10_u64.pow(exponent));
        let tick =
            |count: u64| (numbers::brief(count), Bar::logarithmic(String::new(), count, most).size);
        Self {
            ticks: powers.map(tick).collect(),
            weights: [-30, -15, 0, 15, 30]
                .map(|weight| (weight.to_string(), scale.place(weight.into()))),
            bars: histogram.bins().map(bar).collect(),
            thresholds: [line("review", band.review), line("merge", band.merge)],
            note: [scope(findings, overview)].into_iter().chain(rivals).chain(types).collect(),
        }
    }
}

/// Says which pairs the histogram counts, and why `pairs.parquet` has another number of rows.
fn scope(findings: &Findings, overview: &Overview) -> String {
    let pairs = numbers::counted(overview.histogram.total() as usize, "pair");
    let which = if overview.changes.is_empty() {
        "that the run compared"
    } else {
        "in the store as this sync leaves it"
    };
    let floor = findings.config.output.pairs_floor;
    let copies = match findings.table.len() - findings.profiles.len() {
        0 => String::new(),
        copies => format!(
            " It also pairs each record that repeats another after cleaning ({}) with the first, \
             and the chart does not.",
            numbers::count(copies)
        ),
    };
    format!(
        "The chart has the {pairs} {which}, and its end bars hold all beyond them. \
         pairs.parquet, which --pairs writes, lists only those with a weight of {floor} or more.{copies} "
    )
}

pub(super) struct Training {
    pub bars: Vec<Bar>,
    pub note: String,
}

impl Training {
    pub fn of(em: Option<&Convergence>) -> Self {
        const MOST_BARS: usize = 100;
        /// The chart's logarithmic scale spans this many powers of ten, from 1 downwards.
        const DECADES: f64 = 5.0;
        let Some(em) = em else {
            return Self {
                bars: Vec::new(),
                note: "The model was given, so nothing was trained.".into(),
            };
        };
        let bar = |(&change, iteration): (&f64, usize)| {
            Bar::new(
                format!("iteration {iteration}"),
                format!("{change:.1e}"),
                1.0 + change.log10() / DECADES,
            )
        };
        let outcome = if em.converged { "converged" } else { "had not converged" };
        let iterations = numbers::counted(em.iterations, "iteration");
        Self {
            bars: em
                .changes
                .iter()
                .zip(1..)
                .step_by(em.changes.len().div_ceil(MOST_BARS).max(1))
                .map(bar)
                .collect(),
            note: format!(
                "The weights were learned from these records, in rounds, by expectation-maximisation. \
                 EM {outcome} after {iterations}. \
                 Bars show the most that any probability moved, on a logarithmic scale."
            ),
        }
    }
}
