//! Blocking: choosing which pairs of profiles are worth comparing, since comparing all would take
//! quadratic time. A profile stands for all the records that are equal after cleaning.
//!
//! A blocking rule either groups profiles into blocks by [`keys`], such as an equal postcode, or
//! runs a [`search`] for similar values, such as names that are spelt alike. [`Candidates`]
//! combines the rules for a run in memory, and [`NewProfiles`] combines them for a store. Both
//! yield each pair once, however many rules propose it. No result depends on the order of the
//! records or on the number of threads.

mod blocks;
mod canopy;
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

/// Lists the fields that a blocking rule reads, each as the recipe by which it is cleaned.
pub(crate) fn recipes(rule: &Rule, config: &Config) -> Vec<Recipe> {
    let of_part = |part: &KeyPart| match part {
        KeyPart::Derived(value) => vec![Reading::derived(value)],
        _ => recipe_of(part.column(), config),
    };
    match rule {
        Rule::Key(rule) => rule.parts().iter().map(of_part).collect(),
        Rule::Semantic(_) => Vec::from_iter(meaning_recipe(config)),
        _ => rule.columns().into_iter().map(|column| recipe_of(column, config)).collect(),
    }
}

/// The pairs of profiles that could match: all pairs in a dedupe, and only the pairs across the two
/// sources in a link.
pub(crate) enum Population {
    /// A dedupe of this many profiles.
    Within(usize),
    /// A link. The list says whether each profile is from the right-hand source.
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
        let profiles = self.profiles() as f64;
        match self {
            Self::Within(_) => profiles * (profiles - 1.0).max(0.0) / 2.0,
            Self::Across(is_right) => {
                let right = is_right.iter().filter(|&&is_right| is_right).count() as f64;
                right * (profiles - right)
            }
        }
    }

    /// Whether two profiles make a pair that could match.
    pub fn holds(&self, a: ProfileId, b: ProfileId) -> bool {
        match self {
            Self::Within(_) => a != b,
            Self::Across(is_right) => is_right[a] != is_right[b],
        }
    }
}

/// Statistics on the blocks and pairs that one blocking rule made.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct RuleReport {
    pub rule: String,
    pub blocks: usize,
    pub largest_block: usize,
    /// How many pairs the rule proposed. This includes pairs that other rules propose too and, in a
    /// link, pairs within one source.
    pub pairs: u64,
    pub blocks_split: usize,
    pub blocks_skipped: usize,
    /// How many pairs were left out because their block was too large, and so was split or skipped.
    pub pairs_lost: u64,
}

/// The pairs to compare, in a run that holds all its profiles in memory.
pub(crate) struct Candidates<'a> {
    blocks: Blocks,
    pub population: &'a Population,
    pub reports: Vec<RuleReport>,
}

impl<'a> Candidates<'a> {
    /// Runs every blocking rule and indexes the blocks. Building the index takes only one thread,
    /// so the other threads run `meanwhile`, whose result is returned too.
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
        // Rules start in the config's order. The slow searches are listed first, so the quick key
        // rules keep the remaining threads busy.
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

    /// Fills `pairs` with the candidate pairs whose earlier profile is in `lefts`, in order.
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

    /// Estimates how many candidate pairs there are. A link's pairs are counted one by one, because
    /// the rules' reports include the pairs within one source, which can be nearly all of them.
    pub fn estimate(&self) -> u64 {
        let count = |pairs: &mut Vec<Pair>, left: ProfileId| {
            self.pairs(left..ProfileId(left.0 + 1), pairs);
            pairs.len() as u64
        };
        match self.population {
            Population::Within(_) => self.reports.iter().map(|report| report.pairs).sum(),
            Population::Across(is_right) => {
                ProfileId::par_all(is_right.len()).map_init(Vec::new, count).sum()
            }
        }
    }

    /// Returns the position in the config of each rule that proposes a pair.
    pub fn rules_proposing(&self, a: ProfileId, b: ProfileId) -> Vec<usize> {
        let partners = self.partners_by_rule(a.min(b)).into_iter();
        partners.filter(|&(right, _)| right == a.max(b)).map(|(_, rule)| rule).collect()
    }

    /// Lists the later profiles that `left` is compared with, in order. A profile is listed once
    /// for each rule that proposes it, with that rule's position in the config.
    pub fn partners_by_rule(&self, left: ProfileId) -> Vec<(ProfileId, usize)> {
        let mut partners = self.blocks.partners_by_rule(left);
        partners.retain(|&(right, _)| self.population.holds(left, right));
        partners
    }

    /// Returns the profiles in the largest block of the rule at a position in the config.
    pub fn largest_block(&self, rule: usize) -> &[ProfileId] {
        self.blocks.largest(rule)
    }

    /// Whether any rule proposes the pair, or would propose it if no block were capped in size.
    pub fn are_related(&self, a: ProfileId, b: ProfileId) -> bool {
        self.blocks.are_related(a, b)
    }

    /// Drops the pairs that any rule proposes, or would propose if no block were capped in size.
    pub fn retain_unrelated(&self, pairs: &mut Vec<Pair>) {
        self.blocks.retain_unrelated(pairs);
    }
}

/// Removes most duplicates from a list, by remembering recent ids in a small table. Several rules
/// propose most partners, so this leaves much less to sort.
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

/// Makes a block of the profiles that hold each value, and links it to the blocks of the values
/// that are spelt most like it.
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
            let meets = |holders: &[ProfileId], other: Option<&ProfileId>| {
                other.is_some_and(|&other| {
                    holders.iter().any(|&holder| population.holds(holder, other))
                })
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
