//! The report's section on match weights: each level in plain words, with an example from the run
//! and the weight that an explanation would give it.
//!
//! With several classes of non-match, a level's weight depends on the steps before it, and above
//! all on the first comparison. So each later level is weighed twice: after the first comparison's
//! closest level, and after the one that leaves a pair most in doubt.

use super::examples::Examples;
use super::{Overview, Wording};
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::numbers;
use crate::present::pages::{Scale, Span};
use crate::score::matcher::Waterfall;

pub(super) struct Section {
    pub tables: Vec<Table>,
    pub has_examples: bool,
    /// The position of the line at weight zero, as a percentage of a bar's greatest width.
    pub zero: String,
    pub note: String,
}

/// One comparison's levels, from the weightiest down.
pub(super) struct Table {
    pub name: String,
    /// The heading of each column of weights.
    pub headings: Vec<&'static str>,
    pub levels: Vec<Line>,
    /// The levels that no pair was on. Their weights are only assumed, so they are not shown.
    pub unseen: String,
}

pub(super) struct Line {
    pub meaning: String,
    /// The level's name in configs, with its m and u.
    pub details: String,
    pub example: Vec<String>,
    pub weights: Vec<String>,
    /// The bar of the last of the weights.
    pub bar: Span,
}

/// A column of weights: its heading, and the level of the first comparison that they come after.
type Context = (&'static str, Option<usize>);

const UNCONDITIONAL: [Context; 1] = [("Weight", None)];

struct Weigher<'a> {
    findings: &'a Findings<'a>,
    wording: &'a Wording,
    examples: Examples,
    never_seen: &'a [String],
}

impl Section {
    pub fn of(findings: &Findings, overview: &Overview, wording: &Wording) -> Result<Self> {
        let weigher = Weigher {
            findings,
            wording,
            examples: Examples::find(findings, overview.blocking.sample()),
            never_seen: overview.em.map_or(&[][..], |em| &em.levels_never_seen),
        };
        let comparisons = 0..findings.config.comparisons.len();
        let later = weigher.later_contexts();
        let contexts = |at: usize| if at == 0 { &UNCONDITIONAL[..] } else { &later[..] };
        let mut drawn = Vec::new();
        for at in comparisons.clone() {
            let (_, after) = contexts(at)[contexts(at).len() - 1];
            drawn
                .extend(weigher.seen(at).into_iter().map(|level| weigher.weight(at, level, after)));
        }
        let scale = Scale::around(drawn.into_iter());
        Ok(Self {
            tables: comparisons
                .map(|at| weigher.table(at, contexts(at), scale))
                .collect::<Result<_>>()?,
            has_examples: !wording.hides,
            zero: scale.place(0.0),
            note: weigher.note(&later),
        })
    }
}

impl Weigher<'_> {
    fn weight(&self, at: usize, level: usize, after: Option<usize>) -> f64 {
        let (scorer, first) = (self.findings.scorer, after.map(|first| (0, first)));
        Waterfall::total_after(scorer, first.into_iter().chain([(at, level)]))
            - Waterfall::total_after(scorer, first)
    }

    /// Lists the levels of the comparison at `at` that some pair is, or may be, on.
    fn seen(&self, at: usize) -> Vec<usize> {
        let comparison = &self.findings.matcher.model().comparisons()[at];
        let is_seen = |&level: &usize| {
            let name = format!("{}.{}", comparison.name, comparison.levels[level].name);
            self.examples.has(at, level) || !self.never_seen.contains(&name)
        };
        (0..comparison.levels.len()).filter(is_seen).collect()
    }

    /// Chooses the columns of weights for every comparison but the first.
    fn later_contexts(&self) -> Vec<Context> {
        let comparisons = self.findings.config.comparisons.len();
        let looser = if comparisons > 1 { self.seen(0) } else { Vec::new() };
        let certainty = |level| Waterfall::total_after(self.findings.scorer, [(0, level)]).abs();
        let doubtful = looser
            .into_iter()
            .filter(|&level| level > 0)
            .min_by(|&a, &b| certainty(a).total_cmp(&certainty(b)));
        let matters = |&doubtful: &usize| {
            (1..comparisons).any(|at| {
                let shown = |level, after| numbers::weight(self.weight(at, level, Some(after)));
                self.seen(at).into_iter().any(|level| shown(level, 0) != shown(level, doubtful))
            })
        };
        match doubtful.filter(matters) {
            Some(doubtful) => vec![("If close", Some(0)), ("If in doubt", Some(doubtful))],
            None => vec![("Weight", Some(0))],
        }
    }

    fn name(&self, at: usize) -> String {
        self.wording.numbered("comparison", at, self.findings.config.comparisons[at].name())
    }

    fn table(&self, at: usize, contexts: &[Context], scale: Scale) -> Result<Table> {
        let Self { findings, wording, examples, .. } = self;
        let trained = &findings.matcher.model().comparisons()[at].levels;
        let names = wording.levels(findings, at);
        let line = |&level: &usize| {
            let weights =
                Vec::from_iter(contexts.iter().map(|&(_, after)| self.weight(at, level, after)));
            let [m, u] = [trained[level].m, trained[level].u].map(numbers::probability);
            Ok(Line {
                meaning: names[level].meaning.clone(),
                details: format!("{}: m {m}, u {u}", names[level].label),
                example: if wording.hides {
                    Vec::new()
                } else {
                    examples.values(findings, at, level)?
                },
                bar: scale.span(0.0, weights[weights.len() - 1]),
                weights: weights.into_iter().map(numbers::weight).collect(),
            })
        };
        // The weights are rounded as they are shown, so that levels of one weight keep their order.
        let (_, after) = contexts[contexts.len() - 1];
        let mut seen = self.seen(at);
        seen.sort_by_key(|&level| (-100.0 * self.weight(at, level, after)).round() as i64);
        let unseen = (0..names.len()).filter(|level| !seen.contains(level));
        Ok(Table {
            name: self.name(at),
            headings: contexts.iter().map(|&(heading, _)| heading).collect(),
            levels: seen.iter().map(line).collect::<Result<_>>()?,
            unseen: Vec::from_iter(unseen.map(|level| names[level].meaning.as_str())).join("; "),
        })
    }

    fn note(&self, later: &[Context]) -> String {
        let prior = numbers::weight(Waterfall::total_after(self.findings.scorer, []));
        let mut note = format!(
            "Every pair starts at {prior}, the odds that any two records match, and each comparison \
             adds the weight of what it finds. A rare or a common value moves the weight further."
        );
        if let [(close, Some(closest)), (in_doubt, Some(doubtful))] = *later {
            let names = self.wording.levels(self.findings, 0);
            note += &format!(
                " A weight depends on what was found before it. So \"{close}\" is the weight straight \
                 after `{}` has found \"{}\", and \"{in_doubt}\" after \"{}\".",
                self.name(0),
                names[closest].meaning,
                names[doubtful].meaning
            );
        }
        if self.findings.scorer.is_corrected() {
            note += " What the answers taught is added to these weights, pair by pair.";
        }
        note
    }
}
