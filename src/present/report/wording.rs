//! Takes a name that came from the input or the config, and gives what the report calls it.
//!
//! A file without a header, or JSON keyed by value, has records' values for column names. So a
//! report that hides values numbers all such names.

use crate::assess::findings::{Detail, Findings};
use crate::config::{Comparison, Understood, same_column};
use crate::score::matcher::Waterfall;

pub(crate) struct Wording {
    pub hides: bool,
    columns: Vec<String>,
}

impl Wording {
    pub fn new(hides: bool, columns: Vec<String>) -> Self {
        Self { hides, columns }
    }

    pub fn of(findings: &Findings) -> Self {
        Self::new(findings.config.output.hide_values, findings.table.evidence_names())
    }

    /// Of any `kind` of thing, `at` a position.
    pub fn numbered(&self, kind: &str, at: usize, name: &str) -> String {
        if self.hides { format!("{kind} {}", at + 1) } else { Detail::BRIEF.show(name) }
    }

    pub fn column(&self, name: &str) -> String {
        let at = self.columns.iter().position(|own| same_column(own, name));
        self.numbered("column", at.unwrap_or(self.columns.len()), name)
    }

    /// A preset's levels are onefold's own words, and any other's may quote a value.
    pub fn level(&self, comparison: &Comparison, at: usize, name: &str) -> String {
        if comparison.preset.is_some() { name.into() } else { self.numbered("level", at, name) }
    }

    pub fn understood(&self, mut understood: Understood) -> Vec<[String; 2]> {
        if self.hides {
            let columns = understood.matched_on.iter_mut().flat_map(|own| &mut own.columns);
            columns.chain(&mut understood.ignored).for_each(|name| *name = self.column(name));
            understood.aligned.clear();
        }
        understood.lines()
    }

    pub fn waterfall(&self, mut waterfall: Waterfall, findings: &Findings) -> Waterfall {
        let comparisons =
            findings.config.comparisons.iter().zip(findings.matcher.model().comparisons());
        // The first step is the prior, whatever a comparison is called.
        for step in waterfall.steps.iter_mut().skip(1).filter(|_| self.hides) {
            step.difference = None;
            if let Some((at, (stated, trained))) =
                comparisons.clone().enumerate().find(|(_, own)| own.1.name == step.name)
            {
                step.name = self.numbered("comparison", at, &step.name);
                if let Some(level) =
                    trained.levels.iter().position(|level| level.name == step.level)
                {
                    step.level = self.level(stated, level, &step.level);
                }
            }
        }
        waterfall
    }
}
