//! Decides what the report calls columns, sources, comparisons and levels.
//!
//! With `output.hide_values`, a report must not quote any record. But column names can be records'
//! values, as in a file without a header or JSON that is keyed by value. So such a report uses
//! "column 1", "column 2" and so on in place of every name from the input or the config.

use crate::assess::findings::{Detail, Findings};
use crate::config::{Understood, same_column};
use crate::score::compare::LevelName;
use crate::score::matcher::Waterfall;

pub(crate) struct Wording {
    /// Whether the report must hide the records' values.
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

    /// Returns `name` for display or, if values are hidden, the `kind` of thing with its number,
    /// such as "source 2". `position` counts from zero.
    pub fn numbered(&self, kind: &str, position: usize, name: &str) -> String {
        if self.hides { format!("{kind} {}", position + 1) } else { Detail::BRIEF.show(name) }
    }

    pub fn column(&self, name: &str) -> String {
        let position = self.columns.iter().position(|column| same_column(column, name));
        self.numbered("column", position.unwrap_or(self.columns.len()), name)
    }

    /// Returns what to call the levels of the comparison at `position`. A preset's levels have
    /// onefold's names and are always shown. A level that the user wrote may quote a value, so it
    /// can be hidden.
    pub fn levels(&self, findings: &Findings, position: usize) -> Vec<LevelName> {
        let names = findings.scorer.comparers.level_names(position);
        if !self.hides || findings.config.comparisons[position].preset.is_some() {
            return names;
        }
        (0..names.len())
            .map(|level| LevelName::from_label(&self.numbered("level", level, "")))
            .collect()
    }

    pub fn understood(&self, mut understood: Understood) -> Vec<[String; 2]> {
        if self.hides {
            let columns =
                understood.matched_on.iter_mut().flat_map(|comparison| &mut comparison.columns);
            columns.chain(&mut understood.ignored).for_each(|name| *name = self.column(name));
            understood.aligned.clear();
        }
        understood.lines()
    }

    /// If values are hidden, removes from a pair's waterfall every name and word that could come
    /// from the records.
    pub fn waterfall(&self, mut waterfall: Waterfall, findings: &Findings) -> Waterfall {
        let comparisons = findings.matcher.model().comparisons();
        // The first step is skipped because it is the prior. Going by position keeps it from being
        // mistaken for a comparison that is also called "prior".
        for step in waterfall.steps.iter_mut().skip(1).filter(|_| self.hides) {
            step.difference = None;
            if let Some((position, trained)) =
                comparisons.iter().enumerate().find(|(_, trained)| trained.name == step.name)
            {
                step.name = self.numbered("comparison", position, &step.name);
                if let Some(level) =
                    trained.levels.iter().position(|level| level.name == step.level)
                {
                    let name = self.levels(findings, position).swap_remove(level);
                    (step.level, step.meaning) = (name.label, name.meaning);
                }
            }
        }
        waterfall
    }
}
