//! Takes a run and other decisions than it obeyed, and gives the clusters that those lead to.
//!
//! Nothing is scored again, and only the components that the difference touches are clustered.

use foldhash::HashSet;

use super::Findings;
use crate::base::ids::ProfileId;
use crate::resolve::cluster::{self, Entities, Rules, UnionFind};
use crate::resolve::labels::{Label, Resolution};
use crate::score::model::Edge;

pub(crate) struct Amended {
    rules: Rules,
    joins: Vec<Edge>,
    entities: Entities,
}

impl<'a> Findings<'a> {
    pub fn amend(&self, decisions: &[Label]) -> Amended {
        let Self { edges, scorer, population, profiles, table, .. } = *self;
        let mut rules = self.rules.clone();
        rules.constraints = Resolution::of(decisions, |row| self.profile_of[row]).constraints;
        let [before, after] = [&self.rules.constraints, &rules.constraints];
        let strong = edges.iter().filter(|edge| rules.is_strong(edge)).map(Edge::ends);
        let together = before.together.iter().chain(&after.together).copied();
        let component_of = UnionFind::labels(profiles.len(), strong.chain(together));

        let [before, after] = [before, after].map(|own| HashSet::from_iter(own.iter()));
        let changed = before.symmetric_difference(&after).flat_map(|&((a, b), _)| [a, b]);
        let touched: HashSet<ProfileId> = changed.map(|end| component_of[end]).collect();
        let is_touched = |edge: &Edge| touched.contains(&component_of[edge.left]);

        let within = Vec::from_iter(
            edges.iter().copied().filter(|edge| rules.is_strong(edge) && is_touched(edge)),
        );
        let mut joins = cluster::joins(&within, scorer, population, &rules);
        joins.retain(is_touched);
        joins.extend(self.joins.iter().filter(|join| !is_touched(join)));
        let entities = Entities::new(&joins, edges, profiles, scorer, &rules, &table.order);
        Amended { rules, joins, entities }
    }

    /// Their entities are numbered afresh, so they have no `cluster_id` that a user would know.
    pub fn under(&self, Amended { rules, joins, entities }: &'a Amended) -> Self {
        Self { rules, joins, entities, ..*self }
    }

    /// The "different" that it takes, after some decisions, to keep the profiles of each part from
    /// those of every other.
    pub fn decisions_to_part(&self, decisions: &[Label], parts: &[Vec<ProfileId>]) -> Vec<Label> {
        let mut all = decisions.to_vec();
        let mut made = HashSet::default();
        loop {
            let amended = self.amend(&all);
            let now = self.under(&amended);
            let mut parted = Vec::new();
            for (at, part) in parts.iter().enumerate() {
                // One decision for each two clusters-to-be is mostly enough, and the next round
                // shows.
                let others = || parts[..at].iter().flatten().copied();
                let mut seen = HashSet::default();
                for &own in part.iter().filter(|&&own| seen.insert(now.entity_of(own))) {
                    let with = others().find(|&other| now.entity_of(other) == now.entity_of(own));
                    parted.extend(
                        with.map(|other| Label {
                            rows: self.rows_of((other, own)),
                            is_same: false,
                        }),
                    );
                }
            }
            parted.retain(|label| made.insert(label.pair()));
            if parted.is_empty() {
                return all.split_off(decisions.len());
            }
            all.extend(parted);
        }
    }
}
