//! Chooses the pairs that a person should review. A near miss is a pair of clusters that almost
//! merged, and a doubtful merge is a pair that only just holds a cluster together.

use std::sync::OnceLock;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Findings;
use super::worth::worth_of;
use crate::base::ids::{EntityId, Pair, ProfileId, RecordPair, ordered};
use crate::resolve::cluster::{Members, ReviewQueue, open_edges};
use crate::score::model::Edge;

impl Members for Findings<'_> {
    fn copies(&self, profile: ProfileId) -> usize {
        self.profiles.records[profile].len()
    }

    fn name(&self, profile: ProfileId) -> u64 {
        let name = self.profiles.fields().next().and_then(|(_, field)| field.first(profile));
        name.map_or(u64::MAX, |name| name.0.into())
    }

    fn has_worth(&self) -> bool {
        !self.table.worth.is_empty()
    }

    fn worth_of(&self, profile: ProfileId) -> Option<f64> {
        self.has_worth().then(|| worth_of(self.table, &self.profiles.records[profile]))?
    }
}

/// A cache of the profiles with identifiers in each entity. A large entity is checked against many
/// other entities, so its list is worked out only once.
struct Identified<'a> {
    findings: &'a Findings<'a>,
    by_entity: Vec<OnceLock<Vec<ProfileId>>>,
}

impl<'a> Identified<'a> {
    fn new(findings: &'a Findings) -> Self {
        Self { findings, by_entity: vec![OnceLock::new(); findings.entities.rows.len()] }
    }

    fn of(&self, entity: EntityId) -> &[ProfileId] {
        self.by_entity[entity].get_or_init(|| self.findings.identified_profiles(entity))
    }
}

impl Findings<'_> {
    /// Returns the near misses and the doubtful merges together, with the most useful to review
    /// first.
    pub fn queue(&self) -> Vec<RecordPair> {
        let mut queue = self.near_misses();
        queue.entries.extend(self.doubtful_merges().entries);
        if self.has_worth() {
            return self.pairs_of(queue);
        }
        let entries = self.teaching_first(queue.ranked());
        entries.into_iter().map(|entry| self.rows_of(entry.shown.ends())).collect()
    }

    /// Returns the pair of records to show for each entry of a queue, with the most useful first.
    pub fn pairs_of(&self, queue: ReviewQueue<EntityId>) -> Vec<RecordPair> {
        queue.ranked().into_iter().map(|entry| self.rows_of(entry.shown.ends())).collect()
    }

    pub fn doubtful_merges(&self) -> ReviewQueue<EntityId> {
        let together = &Vec::from_iter(self.rules.said_to_be_same());
        ReviewQueue::of_doubtful_merges(self.edges, &self.entity_of_profiles(), self, together)
    }

    pub fn near_misses(&self) -> ReviewQueue<EntityId> {
        let Self { edges, rules, .. } = *self;
        let entity_of = self.entity_of_profiles();
        let apart = &rules.constraints.apart;
        let mut queue = match self.worth() {
            None => ReviewQueue::of_near_misses(edges, self.is_open(), &entity_of, self, apart),
            Some(worth) => {
                let likely = edges.iter().copied().filter(|edge| rules.is_worth_review(edge));
                let edges = Vec::from_iter(likely.chain(self.long_shots(&worth)));
                ReviewQueue::of_near_misses(&edges, self.is_unsettled(), &entity_of, self, apart)
            }
        };
        let identified = Identified::new(self);
        queue.drop_conflicting(|entity| identified.of(entity), &self.scorer.comparers);
        queue
    }

    /// Counts the entries that [`Self::near_misses`] would return, without the cost of choosing a
    /// pair to show for each.
    pub fn count_near_misses(&self) -> usize {
        if self.has_worth() {
            return self.near_misses().entries.len();
        }
        let entity_of = self.entity_of_profiles();
        let open =
            open_edges(self.edges, self.is_open(), &entity_of, &self.rules.constraints.apart);
        let entities = |edge: &Edge| ordered(entity_of[edge.left], entity_of[edge.right]);
        let mut pairs = Vec::from_iter(open.iter().map(entities));
        pairs.sort_unstable();
        pairs.dedup();
        let identified = Identified::new(self);
        let comparers = &self.scorer.comparers;
        let is_queued = |memos: &mut _, &(a, b): &_| {
            let identified_in_a = identified.of(a);
            identified_in_a.is_empty()
                || comparers.conflict_between(identified_in_a, identified.of(b), memos).is_none()
        };
        pairs.par_iter().map_init(|| comparers.memos(), is_queued).filter(|&queued| queued).count()
    }

    /// Returns a function that tells whether a scored pair across two entities is worth reviewing.
    fn is_open(&self) -> impl Fn(&Edge) -> bool + Sync {
        let is_unsettled = self.is_unsettled();
        move |edge| self.rules.is_worth_review(edge) && is_unsettled(edge)
    }

    /// Returns a function that tells whether an edge could still be followed. A rule may
    /// forbid that and, in a one-to-one link, a record that a reviewer has paired can have no other.
    fn is_unsettled(&self) -> impl Fn(&Edge) -> bool + Sync {
        let rules = self.rules;
        let together = rules.constraints.together.iter().filter(|_| rules.one_to_one);
        let paired: HashSet<ProfileId> = together.flat_map(|&(a, b)| [a, b]).collect();
        let is_settled = self.settled_by_rules();
        move |edge| {
            !paired.contains(&edge.left) && !paired.contains(&edge.right) && !is_settled(edge)
        }
    }

    fn entity_of_profiles(&self) -> Vec<EntityId> {
        ProfileId::par_all(self.profiles.len()).map(|profile| self.entity_of(profile)).collect()
    }

    /// Returns a record for each of two profiles. The record from the earlier source comes first,
    /// so that a source always appears on the same side.
    pub fn rows_of(&self, (a, b): Pair) -> RecordPair {
        let (a, b) = (self.row_of(a), self.row_of(b));
        if self.table.source_of(a) <= self.table.source_of(b) { (a, b) } else { (b, a) }
    }
}
