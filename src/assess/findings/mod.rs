//! A read-only view of a finished run, which reports, reviews, explanations and checks all work
//! from.
//!
//! [`Findings`] only borrows its parts. It is the same whether the run is still in memory, was read
//! from a folder or comes from a store, so the code that uses it need not know which.

mod amended;
mod joins;
mod learning;
mod long_shots;
mod questions;
mod queue;
mod rules;
mod sheet;
mod split;
mod teaching;
mod worth;

pub(crate) use amended::Amended;
pub(crate) use learning::{Pupil, Taught};
pub(crate) use questions::WORTH_COLUMNS;
pub(crate) use sheet::{Detail, Sheet};
pub(crate) use worth::{Worth, rounded, worth_of};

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
    /// The profile that each row belongs to. A profile is a set of records that are equal after
    /// cleaning.
    pub profile_of: &'a [ProfileId],
    pub population: &'a Population,
    pub scorer: &'a Scorer<'a>,
    pub rules: &'a Rules,
    /// The scored pairs that the run kept, sorted by their two profiles.
    pub edges: &'a [Edge],
    /// The pairs that joined two clusters into one.
    pub joins: &'a [Edge],
    pub entities: &'a Entities,
}

impl Findings<'_> {
    pub fn is_link(&self) -> bool {
        matches!(self.population, Population::Across(_))
    }

    /// Returns the first record of a profile, which is shown to stand for all of its records.
    pub fn row_of(&self, profile: ProfileId) -> RecordId {
        self.profiles.records[profile][0]
    }

    pub fn entity_of(&self, profile: ProfileId) -> EntityId {
        self.entities.of_row[self.row_of(profile)]
    }

    /// Returns all the records in the cluster of `row`, with the cluster's canonical record first.
    pub fn cluster_of(&self, row: RecordId) -> &[RecordId] {
        &self.entities.rows[self.entities.of_row[row]]
    }

    /// Returns a pair's probability after it was weighed against the other pairs that compete for
    /// its records. Returns `None` unless the run is a one-to-one link that kept the pair.
    pub fn against_rivals(&self, a: ProfileId, b: ProfileId) -> Option<f64> {
        self.edge(a, b).filter(|_| self.rules.one_to_one).map(Edge::probability)
    }

    /// Looks up the scored pair of two profiles. Returns `None` if the two were never compared, or
    /// scored too low to be kept.
    pub fn edge(&self, a: ProfileId, b: ProfileId) -> Option<&Edge> {
        self.edges.binary_search_by_key(&ordered(a, b), Edge::ends).ok().map(|at| &self.edges[at])
    }

    /// Returns a function that tells whether the decisions which the run obeyed settle a pair of
    /// records. They may do so through a chain: if A is B and B is C, then A and C are settled.
    pub fn obeyed(&self) -> impl Fn(RecordPair) -> bool + Sync {
        let resolution = Resolution::of(&self.obeyed_labels(), |row| self.profile_of[row]);
        move |(a, b)| {
            let [a, b] = [a, b].map(|row| self.profile_of[row]);
            a != b && resolution.settles(a, b)
        }
    }

    /// Returns the decisions that the run obeyed, as labels on pairs of records.
    pub fn obeyed_labels(&self) -> Vec<Label> {
        let label = |(pair, is_same, origin)| Label { rows: self.rows_of(pair), is_same, origin };
        self.rules.constraints.with_origins().map(label).collect()
    }

    /// The different profiles among an entity's records.
    pub fn profiles_in(&self, entity: EntityId) -> Vec<ProfileId> {
        let mut profiles: Vec<ProfileId> =
            self.entities.rows[entity].iter().map(|&row| self.profile_of[row]).collect();
        profiles.sort_unstable();
        profiles.dedup();
        profiles
    }

    /// Returns one of an entity's profiles for each different set of identifiers in the entity. The
    /// list is empty if the config does not let identifiers keep entities apart.
    fn identified_profiles(&self, entity: EntityId) -> Vec<ProfileId> {
        if !self.rules.identifiers_separate {
            return Vec::new();
        }
        let profiles = self.entities.rows[entity].iter().map(|&row| self.profile_of[row]);
        let identified = profiles
            .filter_map(|profile| Some((self.scorer.comparers.identity(profile)?, profile)));
        let mut identified: Vec<_> = identified.collect();
        identified.sort_unstable();
        identified.dedup_by_key(|(identity, _)| *identity);
        identified.into_iter().map(|(_, profile)| profile).collect()
    }

    /// Finds a profile in each of two entities such that their identifiers conflict, which forbids
    /// merging the entities.
    pub fn identifier_conflict(&self, a: EntityId, b: EntityId, memos: &mut Memos) -> Option<Pair> {
        self.scorer.comparers.conflict_between(
            &self.identified_profiles(a),
            &self.identified_profiles(b),
            memos,
        )
    }

    /// Breaks a pair's match weight into steps: the prior, and then each comparison.
    pub fn waterfall(&self, a: ProfileId, b: ProfileId) -> Waterfall {
        self.matcher.explain(self.scorer, a, b)
    }

    /// Blocks the profiles again to find the candidate pairs, because a run does not keep its
    /// blocks.
    pub fn candidates(&self) -> Result<Candidates<'_>> {
        Ok(Candidates::new(self.config, self.profiles, self.population, || ())?.0)
    }

    /// Counts the records that have no usable name. Returns zero unless the records are
    /// organisations.
    pub fn nameless_records(&self) -> usize {
        let profiles =
            self.profiles.ids().take_while(|_| self.config.organisation_names().is_some());
        let nameless = profiles.filter(|&profile| self.profiles.field(0).cell(profile).is_none());
        nameless.map(|profile| self.profiles.records[profile].len()).sum()
    }

    /// Lists the columns that the comparisons read, without repeats.
    pub fn compared_columns(&self) -> Vec<String> {
        self.config.compared_columns()
    }
}
