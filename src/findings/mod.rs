//! A finished run as people look into it: what the report, the review and explanations share.

mod questions;
mod queue;
mod sheet;
mod waterfall;

pub(crate) use sheet::{Detail, Sheet};
pub(crate) use waterfall::Waterfall;

use indexmap::IndexSet;

use crate::Result;
use crate::block::{Candidates, Population};
use crate::cluster::{Entities, Rules};
use crate::compare::Memos;
use crate::config::Config;
use crate::field::Profiles;
use crate::model::{Edge, Model, Scorer, probability};
use crate::table::Table;

#[derive(Clone, Copy)]
pub(crate) struct Findings<'a> {
    pub table: &'a Table,
    pub config: &'a Config,
    pub model: &'a Model,
    pub profiles: &'a Profiles,
    /// For each row, its profile.
    pub profile_of: &'a [u32],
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
    pub fn row_of(&self, profile: u32) -> u32 {
        self.profiles.records[profile][0]
    }

    pub fn entity_of(&self, profile: u32) -> u32 {
        self.entities.of_row[self.row_of(profile) as usize]
    }

    /// In a one-to-one link, a pair's probability once its rivals count, if that was kept.
    pub fn against_rivals(&self, a: u32, b: u32) -> Option<f64> {
        let at =
            self.edges.binary_search_by_key(&(a.min(b), a.max(b)), |edge| (edge.left, edge.right)).ok()?;
        self.rules.one_to_one.then(|| probability(self.edges[at].weight.into()))
    }

    /// The different profiles among an entity's records.
    pub fn profiles_in(&self, entity: u32) -> Vec<u32> {
        let mut profiles: Vec<u32> =
            self.entities.rows[entity].iter().map(|&row| self.profile_of[row as usize]).collect();
        profiles.sort_unstable();
        profiles.dedup();
        profiles
    }

    /// One of an entity's profiles for each different set of identifiers, if those keep entities apart.
    fn identified_profiles(&self, entity: u32) -> Vec<u32> {
        if !self.rules.identifiers_separate {
            return Vec::new();
        }
        let profiles = self.entities.rows[entity].iter().map(|&row| self.profile_of[row as usize]);
        let identified =
            profiles.filter_map(|profile| Some((self.scorer.comparers.identity(profile)?, profile)));
        let mut all: Vec<_> = identified.collect();
        all.sort_unstable();
        all.dedup_by_key(|(identity, _)| *identity);
        all.into_iter().map(|(_, profile)| profile).collect()
    }

    /// A profile of each of two entities whose different identifiers keep them apart.
    pub fn identifier_conflict(&self, a: u32, b: u32, memos: &mut Memos) -> Option<(u32, u32)> {
        self.conflict_between(&self.identified_profiles(a), &self.identified_profiles(b), memos)
    }

    fn conflict_between(&self, a: &[u32], b: &[u32], memos: &mut Memos) -> Option<(u32, u32)> {
        let mut pairs = a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b)));
        pairs.find(|&(a, b)| self.scorer.comparers.identifiers_conflict(a, b, memos))
    }

    /// Blocks the profiles again, since the blocks are not kept.
    pub fn candidates(&self) -> Result<Candidates<'_>> {
        Ok(Candidates::new(self.config, self.profiles, self.population, || ())?.0)
    }

    /// The columns that are evidence, each once.
    pub fn compared_columns(&self) -> Vec<String> {
        let columns =
            self.config.comparisons.iter().flat_map(|comparison| comparison.columns.iter().cloned());
        columns.collect::<IndexSet<_>>().into_iter().collect()
    }
}
