//! Takes a run's clusters, and gives the pairs of records that a person should look at.

use std::sync::OnceLock;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Findings;
use crate::cluster::{Members, ReviewQueue};
use crate::field::Profiles;
use crate::ids::{EntityId, Pair, ProfileId, RecordPair};
use crate::model::Edge;

impl Members for Profiles {
    fn copies(&self, profile: ProfileId) -> usize {
        self.records[profile].len()
    }

    fn name(&self, profile: ProfileId) -> u64 {
        let name = self.fields().next().and_then(|(_, field)| field.first(profile));
        name.map_or(u64::MAX, |name| name.0.into())
    }
}

impl Findings<'_> {
    /// The near misses and the doubtful merges, the most useful first.
    pub fn queue(&self) -> Vec<RecordPair> {
        let mut queue = self.near_misses();
        queue.entries.extend(self.doubtful_merges().entries);
        self.pairs_of(queue)
    }

    /// The most useful first.
    pub fn pairs_of(&self, queue: ReviewQueue<EntityId>) -> Vec<RecordPair> {
        queue.ranked().into_iter().map(|entry| self.rows_of(entry.shown.ends())).collect()
    }

    pub fn doubtful_merges(&self) -> ReviewQueue<EntityId> {
        let together = &self.rules.constraints.together;
        ReviewQueue::of_doubtful_merges(
            self.edges,
            &self.entity_of_profiles(),
            self.profiles,
            together,
        )
    }

    pub fn near_misses(&self) -> ReviewQueue<EntityId> {
        let Self { edges, profiles, rules, .. } = *self;
        let entity_of = self.entity_of_profiles();
        let together = &rules.constraints.together;
        // In a one-to-one link, "same" also answers for the rivals of both records.
        let paired: HashSet<ProfileId> =
            together.iter().filter(|_| rules.one_to_one).flat_map(|&(a, b)| [a, b]).collect();
        let is_open = |edge: &Edge| {
            rules.is_worth_review(edge)
                && !paired.contains(&edge.left)
                && !paired.contains(&edge.right)
        };
        let mut queue = ReviewQueue::of_near_misses(
            edges,
            is_open,
            &entity_of,
            profiles,
            &rules.constraints.apart,
        );
        // Once for each entity, because a large one has many neighbours.
        let identified = vec![OnceLock::new(); self.entities.rows.len()];
        let identified = |entity: EntityId| {
            &identified[entity].get_or_init(|| self.identified_profiles(entity))[..]
        };
        queue.drop_conflicting(identified, &self.scorer.comparers);
        queue
    }

    fn entity_of_profiles(&self) -> Vec<EntityId> {
        ProfileId::par_all(self.profiles.len()).map(|profile| self.entity_of(profile)).collect()
    }

    /// The records that stand for two profiles, with each source on its own side.
    pub fn rows_of(&self, (a, b): Pair) -> RecordPair {
        let (a, b) = (self.row_of(a), self.row_of(b));
        if self.table.source_of(a) <= self.table.source_of(b) { (a, b) } else { (b, a) }
    }
}
