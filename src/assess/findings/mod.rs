//! Takes a finished run, and gives what the report, the review and explanations ask of it.
//!
//! [`Findings`] only borrows, and is the same whether the run is still in memory, was read from a
//! folder or comes from a store.

mod amended;
mod joins;
mod questions;
mod queue;
mod sheet;

pub(crate) use amended::Amended;
pub(crate) use joins::reason_for;
pub(crate) use sheet::{Detail, Sheet};

use indexmap::IndexSet;

use crate::Result;
use crate::base::ids::{EntityId, Pair, ProfileId, RecordId, RecordPair, ordered};
use crate::config::Config;
use crate::io::table::Table;
use crate::prepare::field::Profiles;
use crate::resolve::cluster::{Entities, Rules};
use crate::resolve::labels::{Label, Resolution};
use crate::score::block::{Candidates, Population};
use crate::score::compare::Memos;
use crate::score::matcher::{Matcher, Waterfall};
use crate::score::model::{Edge, Scorer};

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
    pub fn is_link(&self) -> bool {
        matches!(self.population, Population::Across(_))
    }

    /// The record that stands for a profile.
    pub fn row_of(&self, profile: ProfileId) -> RecordId {
        self.profiles.records[profile][0]
    }

    pub fn entity_of(&self, profile: ProfileId) -> EntityId {
        self.entities.of_row[self.row_of(profile)]
    }

    /// The records of one's cluster, the canonical first.
    pub fn cluster_of(&self, row: RecordId) -> &[RecordId] {
        &self.entities.rows[self.entities.of_row[row]]
    }

    /// In a one-to-one link, a pair's probability once its rivals count, if that was kept.
    pub fn against_rivals(&self, a: ProfileId, b: ProfileId) -> Option<f64> {
        self.edge(a, b).filter(|_| self.rules.one_to_one).map(Edge::probability)
    }

    /// None unless the pair was compared and kept.
    pub fn edge(&self, a: ProfileId, b: ProfileId) -> Option<&Edge> {
        self.edges.binary_search_by_key(&ordered(a, b), Edge::ends).ok().map(|at| &self.edges[at])
    }

    /// A test of whether the decisions that the run obeyed settle two records, directly or through
    /// a chain.
    pub fn obeyed(&self) -> impl Fn(RecordPair) -> bool + Sync {
        let resolution = Resolution::of(&self.obeyed_labels(), |row| self.profile_of[row]);
        move |(a, b)| {
            let [a, b] = [a, b].map(|row| self.profile_of[row]);
            a != b && resolution.settles(a, b)
        }
    }

    pub fn obeyed_labels(&self) -> Vec<Label> {
        let label = |(pair, is_same)| Label { rows: self.rows_of(pair), is_same };
        self.rules.constraints.iter().map(label).collect()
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
