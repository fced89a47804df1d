//! Finds a pair of records on each level of each comparison, to show what the level means in this
//! run. It looks only among a sample of the pairs, so a very rare level may get none.

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::Result;
use crate::assess::findings::{Detail, Findings};
use crate::base::ids::{Pair, RecordId};
use crate::score::model::Edge;

/// The sample has about this many of the likely pairs.
const MOST_EDGES: usize = 4_000;
/// The sample has at most this many records together with a copy of each.
const MOST_COPIES: usize = 50;

/// A pair of records for each level that has one, by the positions of the comparison and the level.
pub(super) struct Examples(HashMap<(usize, usize), [RecordId; 2]>);

impl Examples {
    /// Searches the likely pairs first, then `compared`, which is a sample of all compared pairs,
    /// and last the records that are equal after cleaning, which are never compared.
    pub fn find(findings: &Findings, compared: &[Pair]) -> Self {
        let Findings { edges, profiles, scorer, .. } = findings;
        let likely = edges.iter().step_by(edges.len().div_ceil(MOST_EDGES).max(1)).map(Edge::ends);
        let repeated = profiles.ids().filter(|&profile| profiles.records[profile].len() > 1);
        let copies = repeated.take(MOST_COPIES).map(|profile| (profile, profile));
        let pairs = Vec::from_iter(likely.chain(compared.iter().copied()).chain(copies));
        let mut examples = HashMap::default();
        for (&(left, right), evidence) in pairs.iter().zip(scorer.comparers.compare_all(&pairs)) {
            for level in evidence.pattern.levels() {
                let other = || profiles.records[right][usize::from(left == right)];
                examples.entry(level).or_insert_with(|| [findings.row_of(left), other()]);
            }
        }
        Self(examples)
    }

    pub fn has(&self, comparison: usize, level: usize) -> bool {
        self.0.contains_key(&(comparison, level))
    }

    /// Returns what each of a level's two records has in the comparison's columns. The list is
    /// empty if the level has no example.
    pub fn values(
        &self,
        findings: &Findings,
        comparison: usize,
        level: usize,
    ) -> Result<Vec<String>> {
        let Some(rows) = self.0.get(&(comparison, level)) else { return Ok(Vec::new()) };
        let mut sides: [IndexSet<String>; 2] = Default::default();
        for column in findings.config.comparisons[comparison].read_columns() {
            let texts = findings.table.texts_at(column, rows)?;
            for (side, text) in sides.iter_mut().zip(texts.iter()) {
                side.extend(
                    text.map(|text| Detail::TERMINAL.show(text)).filter(|text| !text.is_empty()),
                );
            }
        }
        Ok(sides.map(|side| Detail::BRIEF.show(&Vec::from_iter(side).join(", "))).into())
    }
}
