//! Takes profiles and a config's rules, and gives the pairs that are worth comparing.
//!
//! A rule either makes [`keys`] or asks for a [`search`] of near values. There is one of each for
//! every caller. [`Candidates`] puts them together for a run in memory, and [`NewProfiles`] for a
//! store. Both give each pair once,
//! however many rules propose it. No result depends on the order of the records or on the threads.

mod blocks;
mod canopy;
mod filtered_map;
mod incremental;
mod keys;
mod long_lists;
mod meaning;
pub(crate) mod search;
mod smaller_side;

use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;

pub(crate) use blocks::Cap;
use blocks::{Blocks, Proposal};
pub(crate) use incremental::NewProfiles;
pub(crate) use keys::KeyGenerator;
use search::SearchPlan;

use crate::Result;
use crate::base::ids::{Pair, ProfileId, ValueId};
use crate::config::{Config, KeyPart, NeighbourRule, Rule};
use crate::io::table::Table;
use crate::prepare::field::{Field, Profiles, Reading, Recipe, Vectors, meaning_recipe, recipe_of};

/// The fields that a rule reads.
pub(crate) fn recipes(rule: &Rule, config: &Config) -> Vec<Recipe> {
    let of_part = |part: &KeyPart| match part {
        KeyPart::Derived(value) => vec![Reading::derived(value)],
        _ => recipe_of(part.column(), config),
    };
    match rule {
        Rule::Key(rule) => rule.columns.iter().map(of_part).collect(),
        Rule::Semantic(_) => Vec::from_iter(meaning_recipe(config)),
        _ => rule.columns().into_iter().map(|column| recipe_of(column, config)).collect(),
    }
}

/// Which pairs of profiles there are: all of them, or those across two sources.
pub(crate) enum Population {
    Within(usize),
    /// Whether each profile is from the right source.
    Across(Vec<bool>),
}

impl Population {
    pub fn new(table: &Table, profiles: &Profiles, is_link: bool) -> Self {
        if is_link {
            Self::Across(
                profiles.records.iter().map(|rows| table.source_of(rows[0]) == 1).collect(),
            )
        } else {
            Self::Within(profiles.len())
        }
    }

    pub fn profiles(&self) -> usize {
        match self {
            Self::Within(profiles) => *profiles,
            Self::Across(is_right) => is_right.len(),
        }
    }

    pub fn pairs(&self) -> f64 {
        let all = self.profiles() as f64;
        match self {
            Self::Within(_) => all * (all - 1.0).max(0.0) / 2.0,
            Self::Across(is_right) => {
                let right = is_right.iter().filter(|&&is_right| is_right).count() as f64;
                right * (all - right)
            }
        }
    }

    pub fn holds(&self, a: ProfileId, b: ProfileId) -> bool {
        match self {
            Self::Within(_) => a != b,
            Self::Across(is_right) => is_right[a] != is_right[b],
        }
    }
}

/// What one rule did.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct RuleReport {
    pub rule: String,
    pub blocks: usize,
    pub largest_block: usize,
    /// Counting those that other rules propose too and, when linking, those within a source.
    pub pairs: u64,
    pub blocks_split: usize,
    pub blocks_skipped: usize,
    /// The pairs that splitting and skipping left out.
    pub pairs_lost: u64,
}

/// The pairs to compare, among profiles that are all at hand.
pub(crate) struct Candidates<'a> {
    blocks: Blocks,
    pub population: &'a Population,
    pub reports: Vec<RuleReport>,
}

impl<'a> Candidates<'a> {
    /// Building the index takes one thread, so the others get on with `meanwhile`.
    pub fn new<T: Send>(
        config: &Config,
        profiles: &Profiles,
        population: &'a Population,
        meanwhile: impl FnOnce() -> T + Send,
    ) -> Result<(Self, T)> {
        let propose = |rule: &Rule| {
            let recipes = recipes(rule, config);
            let fields: Vec<&Field> = recipes.iter().map(|recipe| &profiles[recipe]).collect();
            let proposal = match rule {
                Rule::Canopies(rule) => canopy::propose(rule, config, fields[0]),
                Rule::Neighbours(rule) => propose_neighbours(rule, config, fields[0], population),
                Rule::Key(rule) => keys::propose(rule, config, &fields),
                Rule::Semantic(rule) => meaning::propose(rule, fields[0], population)?,
            };
            Ok(match population {
                Population::Within(_) => proposal,
                Population::Across(is_right) => smaller_side::uncapped(proposal, is_right),
            })
        };
        // Searches are listed first and start on one thread each, so the keys must fill the gaps.
        let mut proposals: Vec<_> = config.blocking.iter().map(|_| None).collect();
        rayon::scope_fifo(|scope| {
            for (rule, proposal) in config.blocking.iter().zip(&mut proposals) {
                scope.spawn_fifo(|_| *proposal = Some(propose(rule)));
            }
        });
        let proposals: Vec<Proposal> = proposals.into_iter().flatten().collect::<Result<_>>()?;
        let index = || {
            let reports = proposals.iter().zip(&config.blocking);
            let reports =
                reports.map(|(proposal, rule)| proposal.report(rule.to_string())).collect();
            Self { blocks: Blocks::new(proposals, profiles.len()), population, reports }
        };
        Ok(rayon::join(index, meanwhile))
    }

    /// Replaces `pairs` with those of some profiles and the later ones that they are to be compared
    /// with.
    pub fn pairs(&self, lefts: Range<ProfileId>, pairs: &mut Vec<Pair>) {
        pairs.clear();
        self.blocks.prefetch(lefts.clone());
        let mut partners = Vec::with_capacity(256);
        for left in (lefts.start.0..lefts.end.0).map(ProfileId) {
            self.blocks.later_partners(left, &mut partners);
            if let Population::Across(is_right) = self.population {
                partners.retain(|&right| is_right[right] != is_right[left]);
            }
            drop_most_repeats(&mut partners);
            partners.sort_unstable();
            partners.dedup();
            pairs.extend(partners.drain(..).map(|right| (left, right)));
        }
    }

    /// About how many pairs there are. The reports count those within a link's sources too, which
    /// can be nearly all.
    pub fn estimate(&self) -> u64 {
        let count = |pairs: &mut Vec<Pair>, left: ProfileId| {
            self.pairs(left..ProfileId(left.0 + 1), pairs);
            pairs.len() as u64
        };
        match self.population {
            Population::Within(_) => self.reports.iter().map(|report| report.pairs).sum(),
            Population::Across(all) => {
                ProfileId::par_all(all.len()).map_init(Vec::new, count).sum()
            }
        }
    }

    /// The positions of the rules that propose a pair.
    pub fn rules_proposing(&self, a: ProfileId, b: ProfileId) -> Vec<usize> {
        let partners = self.partners_by_rule(a.min(b)).into_iter();
        partners.filter(|&(right, _)| right == a.max(b)).map(|(_, rule)| rule).collect()
    }

    /// The later profiles that one is to be compared with, each with every rule that says so, in
    /// order.
    pub fn partners_by_rule(&self, left: ProfileId) -> Vec<(ProfileId, usize)> {
        let mut partners = self.blocks.partners_by_rule(left);
        partners.retain(|&(right, _)| self.population.holds(left, right));
        partners
    }

    /// The profiles of a rule's largest block.
    pub fn largest_block(&self, rule: usize) -> &[ProfileId] {
        self.blocks.largest(rule)
    }

    /// Whether a rule proposes the pair, or would but for the size of a block.
    pub fn are_related(&self, a: ProfileId, b: ProfileId) -> bool {
        self.blocks.are_related(a, b)
    }

    /// Drops the pairs that a rule proposes, or would but for the size of a block.
    pub fn retain_unrelated(&self, pairs: &mut Vec<Pair>) {
        self.blocks.retain_unrelated(pairs);
    }
}

/// Most partners are proposed by several rules, and this is quicker than sorting them all.
fn drop_most_repeats(partners: &mut Vec<ProfileId>) {
    let mut seen = [ProfileId::NONE; 64];
    let mut kept = 0;
    for at in 0..partners.len() {
        let partner = partners[at];
        partners[kept] = partner;
        kept += usize::from(std::mem::replace(&mut seen[partner.index() % 64], partner) != partner);
    }
    partners.truncate(kept);
}

/// A block per value, linked to the blocks of its nearest values.
fn propose_neighbours(
    rule: &NeighbourRule,
    config: &Config,
    field: &Field,
    population: &Population,
) -> Proposal {
    let members = field.profiles_by_value();
    let can_pair = |a: ValueId, b: ValueId| match population {
        Population::Within(_) => true,
        Population::Across(_) => {
            let a = &members[a];
            let b = &members[b];
            let meets = |own: &[ProfileId], other: Option<&ProfileId>| {
                other.is_some_and(|&other| own.iter().any(|&own| population.holds(own, other)))
            };
            meets(a, b.first()) || meets(b, a.first())
        }
    };
    let values = field.values.len();
    let plan = SearchPlan::for_neighbours(rule, values, config.scale);
    let vectors = Vectors::of_grams(field, search::gram_length(values, config.scale));
    let mut near = search::memory::graph(&vectors, &plan, can_pair);
    drop(vectors);
    if long_lists::is_name(&rule.column, config) {
        long_lists::narrow(field, &mut near, long_lists::RESPELT);
    }
    Proposal::by_value(members, &near.map(|near| near.value), plan.cap)
}
