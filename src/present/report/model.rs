//! The report's sections on the model: the histogram of scores, the match weight of each level, and
//! the progress of training.

use super::{Bar, Overview, Wording};
use crate::assess::findings::Findings;
use crate::base::numbers;
use crate::present::pages::{Scale, Span, in_words};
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
        let caveats = [
            (
                !overview.changes.is_empty(),
                "These are all the pairs that were scored since the store was last matched whole. ",
            ),
            (
                findings.rules.one_to_one,
                "These are the pairs' own weights, before each is weighed against its rivals. ",
            ),
        ];
        let caveats =
            caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned());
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
            note: caveats.chain(types).collect(),
        }
    }
}

pub(super) struct Weights {
    pub comparisons: Vec<(String, Vec<Level>)>,
    pub zero: String,
    pub note: String,
}

pub(super) struct Level {
    pub name: String,
    pub m: String,
    pub u: String,
    pub weight: String,
    pub bar: Span,
}

impl Weights {
    pub fn of(findings: &Findings, em: Option<&Convergence>, wording: &Wording) -> Self {
        let model = findings.matcher.model();
        let all_levels = model.comparisons().iter().flat_map(|comparison| &comparison.levels);
        let scale = Scale::around(all_levels.clone().map(|level| level.weight()));
        let unseen = em.map_or(&[][..], |em| &em.levels_never_seen);
        let share =
            |share: f64| if share < 0.001 { format!("{share:.1e}") } else { format!("{share:.3}") };
        let comparisons =
            model.comparisons().iter().zip(&findings.config.comparisons).enumerate().map(
                |(position, (comparison, stated))| {
                    let levels = comparison.levels.iter().enumerate().map(|(position, level)| {
                        let weight = level.weight();
                        let star =
                            if unseen.contains(&format!("{}.{}", comparison.name, level.name)) {
                                " *"
                            } else {
                                ""
                            };
                        let name = in_words(&wording.level(stated, position, &level.name)) + star;
                        Level {
                            name,
                            m: share(level.m),
                            u: share(level.u),
                            weight: numbers::weight(weight),
                            bar: scale.span(0.0, weight),
                        }
                    });
                    (wording.numbered("comparison", position, &comparison.name), levels.collect())
                },
            );
        let starred = if unseen.is_empty() {
            ""
        } else {
            " A starred level was never seen, so its figures are assumed."
        };
        let corrected = if all_levels.clone().any(|level| level.correction.is_some()) {
            " The weights include what decisions have taught."
        } else {
            ""
        };
        let note = format!(
            "Every pair starts from the prior, {}.{starred}{corrected}",
            numbers::weight(weight(model.prior()))
        );
        Self { comparisons: comparisons.collect(), zero: scale.place(0.0), note }
    }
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
                "EM {outcome} after {iterations}. \
                 Bars show the most that any probability moved, on a logarithmic scale."
            ),
        }
    }
}
