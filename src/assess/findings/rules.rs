//! What the user's rules say about a run's clusters.

use foldhash::HashSet;
use rayon::prelude::*;

use super::Findings;
use crate::Result;
use crate::base::ids::{EntityId, Pair, RecordPair};
use crate::resolve::cluster::{Held, UserRule};
use crate::score::model::Edge;

impl Findings<'_> {
    /// Returns warnings of where a rule overruled another, an exact key or a decision.
    pub fn conflicts_with_rules(&self) -> Result<Vec<String>> {
        let name = |profile| Ok(self.table.record_names(&[self.row_of(profile)])?.remove(0));
        self.rules.conflicts(self.edges, self.joins, self.profiles.len(), name)
    }

    /// Finds the rule that keeps the clusters of two records apart, with the record in each cluster
    /// that the rule reads.
    pub fn rule_between(&self, (a, b): RecordPair) -> Option<(&UserRule, RecordPair)> {
        let marks = &self.rules.marks;
        if marks.is_empty() {
            return None;
        }
        let direct = marks.forbidding(self.profile_of[a], self.profile_of[b]);
        direct.map(|rule| (rule, (a, b))).or_else(|| {
            let sets = [a, b].map(|row| self.profiles_in(self.entities.of_row[row]));
            let (rule, [a, b]) = marks.forbidding_sets([&sets[0], &sets[1]])?;
            Some((rule, (self.row_of(a), self.row_of(b))))
        })
    }

    /// Returns the ends of the `edges` that need no review, because a rule keeps their clusters apart.
    pub fn settled_by_rules(&self, edges: &[Edge]) -> HashSet<Pair> {
        let marks = &self.rules.marks;
        if marks.is_empty() {
            return HashSet::default();
        }
        let held_by = |entity| {
            marks.held_by(self.entities.rows[entity].iter().map(|&row| self.profile_of[row]))
        };
        let held: Vec<Held> = EntityId::par_all(self.entities.rows.len()).map(held_by).collect();
        let is_across = |edge: &&Edge| self.entity_of(edge.left) != self.entity_of(edge.right);
        let across: Vec<_> = edges.par_iter().filter(is_across).copied().collect();
        self.rules.settled(&across, |profile| held[self.entity_of(profile)].marks(), self.scorer)
    }
}
