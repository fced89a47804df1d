//! What the user's rules say about a run's clusters.

use std::sync::OnceLock;

use super::Findings;
use crate::Result;
use crate::base::ids::RecordPair;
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

    /// Returns a function that tells whether a pair across two clusters needs no review, because a
    /// rule keeps those clusters apart.
    pub fn settled_by_rules(&self) -> impl Fn(&Edge) -> bool + Sync {
        let Self { rules, entities, scorer, .. } = *self;
        let count = if rules.marks.is_empty() { 0 } else { entities.rows.len() };
        let held = vec![OnceLock::<Held>::new(); count];
        let weigh = scorer.weigher();
        move |edge| {
            let marks_around = |profile| {
                let entity = self.entity_of(profile);
                let members = entities.rows[entity].iter().map(|&row| self.profile_of[row]);
                held[entity].get_or_init(|| rules.marks.held_by(members)).marks()
            };
            let weight_of =
                |a, b| self.edge(a, b).map_or_else(|| weigh(a, b) as f32, |kept| kept.weight);
            rules.settles(edge, marks_around, weight_of)
        }
    }
}
