//! Takes a finished run, and gives what the report, the review and explanations ask of it.
//!
//! [`Findings`] only borrows, and is the same whether the run is still in memory, was read from a
//! folder or comes from a store.

mod questions;

mod sheet;

pub(crate) use sheet::{Detail, Sheet};

use std::sync::OnceLock;

use indexmap::IndexSet;
use rayon::prelude::*;

use crate::Result;
use crate::block::{Candidates, Population};
use crate::cluster::{Entities, QueueEntry, ReviewQueue, Rules};
use crate::compare::Memos;
use crate::config::Config;
use crate::field::Profiles;
use crate::ids::{EntityId, Pair, ProfileId, RecordId, ordered};
use crate::matcher::{Matcher, Waterfall};
use crate::model::{Edge, Scorer};
use crate::table::Table;

#[derive(Clone, Copy)]
pub(crate) struct Findings<'a> {
    pub table: &'a Table,
    pub config: &'a Config,
    pub matcher: &'a Matcher,
    pub profiles: &'a Profiles,
    /// For each row, its profile.
    pub profile_of: &'a [ProfileId],
    pub population: &'a Population,
    pub scorer: &'a Scorer<'a>,
    pub rules: &'a Rules,
    /// The scored pairs that were kept, in order.
    pub edges: &'a [Edge],
    /// The pairs that joined two clusters into one.
    pub joins: &'a [Edge],
    pub entities: &'a Entities,
}

impl Findings<'_> {
    /// The record that stands for a profile.
    pub fn row_of(&self, profile: ProfileId) -> RecordId {
        self.profiles.records[profile][0]
    }

    pub fn entity_of(&self, profile: ProfileId) -> EntityId {
        self.entities.of_row[self.row_of(profile)]
    }

    /// In a one-to-one link, a pair's probability once its rivals count, if that was kept.
    pub fn against_rivals(&self, a: ProfileId, b: ProfileId) -> Option<f64> {
        let at = self.edges.binary_search_by_key(&ordered(a, b), Edge::ends).ok()?;
        self.rules.one_to_one.then(|| self.edges[at].probability())
    }

    /// The different profiles among an entity's records.
    pub fn profiles_in(&self, entity: EntityId) -> Vec<ProfileId> {
        let mut profiles: Vec<ProfileId> =
            self.entities.rows[entity].iter().map(|&row| self.profile_of[row]).collect();
        profiles.sort_unstable();
        profiles.dedup();
        profiles
    }

    /// One of an entity's profiles for each different set of identifiers, if those keep entities
    /// apart.
    fn identified_profiles(&self, entity: EntityId) -> Vec<ProfileId> {
        if !self.rules.identifiers_separate {
            return Vec::new();
        }
        let profiles = self.entities.rows[entity].iter().map(|&row| self.profile_of[row]);
        let identified = profiles
            .filter_map(|profile| Some((self.scorer.comparers.identity(profile)?, profile)));
        let mut all: Vec<_> = identified.collect();
        all.sort_unstable();
        all.dedup_by_key(|(identity, _)| *identity);
        all.into_iter().map(|(_, profile)| profile).collect()
    }

    /// A profile of each of two entities whose different identifiers keep them apart.
    pub fn identifier_conflict(&self, a: EntityId, b: EntityId, memos: &mut Memos) -> Option<Pair> {
        self.scorer.comparers.conflict_between(
            &self.identified_profiles(a),
            &self.identified_profiles(b),
            memos,
        )
    }

    /// The pairs of entities that a person should look at, the most useful first.
    pub fn queue(&self) -> Vec<QueueEntry<EntityId>> {
        let entity_of: Vec<EntityId> = ProfileId::par_all(self.profiles.len())
            .map(|profile| self.entity_of(profile))
            .collect();
        let mut queue = ReviewQueue::gather(
            self.edges,
            |edge| self.rules.is_worth_review(edge),
            |profile| entity_of[profile],
            |profile| self.profiles.records[profile].len(),
            &self.rules.constraints.apart,
        );
        // Once for each entity, because a large one has many neighbours.
        let identified = vec![OnceLock::new(); self.entities.rows.len()];
        let identified = |entity: EntityId| {
            &identified[entity].get_or_init(|| self.identified_profiles(entity))[..]
        };
        queue.drop_conflicting(identified, &self.scorer.comparers);
        queue.ranked()
    }

    pub fn waterfall(&self, a: ProfileId, b: ProfileId) -> Waterfall {
        self.matcher.explain(self.scorer, a, b)
    }

    /// Blocks the profiles again, since the blocks are not kept.
    pub fn candidates(&self) -> Result<Candidates<'_>> {
        Ok(Candidates::new(self.config, self.profiles, self.population, || ())?.0)
    }

    /// How many records have no name, if they are organisations.
    pub fn nameless_records(&self) -> usize {
        let profiles =
            self.profiles.ids().take_while(|_| self.config.organisation_names().is_some());
        let nameless = profiles.filter(|&profile| self.profiles.field(0).cell(profile).is_none());
        nameless.map(|profile| self.profiles.records[profile].len()).sum()
    }

    /// The columns that are evidence, each once.
    pub fn compared_columns(&self) -> Vec<String> {
        let columns = self
            .config
            .comparisons
            .iter()
            .flat_map(|comparison| comparison.columns.iter().cloned());
        columns.collect::<IndexSet<_>>().into_iter().collect()
    }
}
