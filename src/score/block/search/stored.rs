//! The search of a store for the values that are most like a few new ones.
//!
//! A store keeps a "vocabulary", with an entry for each value: the key of its block, the length of
//! its vector, and the hashes of its rarest words or n-grams. It also keeps those features'
//! postings. A new value reads the postings of its rarest features, and then the entries of the
//! most promising values in them. A store does not run DBSCAN: the values nearest by words stand in
//! for a value's canopy.

use std::sync::Arc;

use rayon::prelude::*;

use super::sums::Sums;
use super::{Near, RAREST, READS_AT_LIMIT, SearchPlan, keep_highest, keep_nearest};
use crate::base::ids::ValueId;
use crate::base::packed::{KeyedLists, Lists};
use crate::base::seeded::mix;
use crate::config::{Config, Rule};
use crate::prepare::field::{CountTable, Counted, Field, Profiles, gram_hashes, idf};
use crate::score::block::keys::searched_value_key;
use crate::score::block::recipes;

/// Even in a small store, a value is described by no more than this many of its rarest features.
const MOST_FEATURES: usize = 8 * RAREST;

/// In a large store, a new value reads at least this many postings. They lie together and so are
/// cheap, while each entry that is measured needs a page to itself.
const READS_AMONG_MANY: usize = 300;

/// In a large store, a new value is measured against this many values for each that it keeps.
const MEASURED_PER_NEIGHBOUR: usize = 2;

/// A canopy or neighbour rule, with the field that it searches and the counts of that field's words
/// or n-grams over a whole store.
pub(crate) struct StoredSearch<'a> {
    pub(in crate::score::block) field: &'a Field,
    pub(in crate::score::block) plan: SearchPlan,
    rule: &'a Rule,
    /// A number that is hashed into every id and feature, since all rules share one vocabulary.
    salt: u64,
    /// How many of the store's values have each feature.
    holders: Arc<CountTable>,
}

/// A value's TF-IDF vector, described by hashes so that it needs no other value at hand.
struct SearchedValue {
    /// The hash under which the vocabulary has this value's entry.
    id: u32,
    /// The key of the block of profiles that hold this value.
    key: u32,
    /// The length of the vector.
    norm: f32,
    /// The value's words or n-grams, starting with the rarest.
    features: Vec<Feature>,
}

#[derive(Clone, Copy)]
struct Feature {
    hash: u32,
    holders: u32,
    weight: f32,
}

impl<'a> StoredSearch<'a> {
    /// Prepares a search for each canopy or neighbour rule of a config. The profiles' frequencies
    /// must already hold the counts of words and n-grams, which blocking records.
    pub fn all(config: &'a Config, profiles: &'a Profiles) -> Vec<Self> {
        let bind = |(rule, salt): (&'a Rule, u64)| {
            let field = &profiles[recipes(rule, config).first()?];
            let counted = |features| Some((features, field.count_table(features)?));
            let (features, holders) = SearchPlan::possible_features(rule).find_map(counted)?;
            let plan = SearchPlan {
                features,
                ..SearchPlan::of(rule, holders.total as usize, config.scale)?
            };
            Some(Self { field, plan, rule, salt, holders })
        };
        config.blocking.iter().zip(1..).filter_map(bind).collect()
    }

    pub(in crate::score::block) fn is_large(&self) -> bool {
        self.plan.is_large()
    }

    fn describe(&self, value: ValueId) -> SearchedValue {
        let text = &self.field.values[value];
        let counted = |hash: u64| (self.holders.get(hash), hash);
        let mut counted: Vec<(u32, u64)> = match self.plan.features {
            Counted::ValuesPerGram(length) => gram_hashes(text, length).map(counted).collect(),
            _ => {
                let words = self.field.words();
                words.of_value[value].iter().map(|word| counted(words.hash(word.number))).collect()
            }
        };
        counted.sort_unstable();
        counted.dedup();
        counted.truncate(self.plan.indexed().min(MOST_FEATURES));

        let feature = |(holders, hash): (u32, u64)| Feature {
            hash: mix(hash ^ self.salt) as u32,
            holders,
            weight: idf(holders, self.holders.total.max(1)),
        };
        let features: Vec<Feature> = counted.into_iter().map(feature).collect();
        let norm = features.iter().map(|feature| feature.weight.powi(2)).sum::<f32>().sqrt();
        let key = searched_value_key(self.rule, text);
        // The highest number is left out, since `Sums` takes it for an empty slot.
        let id = (mix(u64::from(key) ^ self.salt << 32) as u32).min(u32::MAX - 1);
        SearchedValue { id, key, norm, features }
    }
}

impl SearchedValue {
    /// Encodes the value: its id, and then its entry of a key, a norm and its features' hashes.
    fn encoded(&self) -> impl Iterator<Item = u32> {
        [self.id, self.key, self.norm.to_bits()]
            .into_iter()
            .chain(self.features.iter().map(|feature| feature.hash))
    }

    /// Lists the rarest features that the budget allows, whose postings are to be read.
    fn probed(&self, plan: &SearchPlan) -> impl Iterator<Item = &Feature> {
        // In a small store the budget is a fifth of a whole run's, since every value that is met is
        // measured in full.
        let mut probe = plan.probe_within(READS_AT_LIMIT / 5);
        if plan.is_large() {
            probe.budget = probe.budget.max(READS_AMONG_MANY);
        }
        let features = self.features.iter();
        features.take_while(move |feature| {
            probe.read_all(feature.weight / self.norm, feature.holders as usize)
        })
    }

    /// Returns the ids of the other values that are worth measuring against this one. In a large
    /// store, those are the few that share the most weight of its probed features.
    fn shortlist(&self, plan: &SearchPlan, postings: &KeyedLists) -> Vec<u32> {
        let lists = Vec::from_iter(self.probed(plan).map(|it| (it.weight, postings.get(it.hash))));
        let count: usize = lists.iter().map(|(_, ids)| ids.len()).sum();
        let mut shared = Sums::new(count, 4 * count);
        for (weight, ids) in lists {
            ids.iter().filter(|&&id| id != self.id).for_each(|&id| shared.add(id, weight.powi(2)));
        }
        let mut met = Vec::with_capacity(count);
        shared.drain(|value, cosine| met.push(Near { value, cosine }));
        if plan.is_large() {
            let most = MEASURED_PER_NEIGHBOUR * count_one_way(plan.count);
            keep_highest(&mut met, most, |near| near.cosine);
        }
        met.into_iter().map(|near| near.value).collect()
    }

    /// Measures a stored entry against this value, and names it by the key of its block.
    fn measure(&self, entry: &[u32]) -> Option<Near<u32>> {
        let [key, norm, ref features @ ..] = *entry else { return None };
        let shared = self.features.iter().filter(|feature| features.contains(&feature.hash));
        let product = shared.map(|feature| feature.weight.powi(2)).sum::<f32>();
        Some(Near { value: key, cosine: product / (self.norm * f32::from_bits(norm)) })
    }
}

/// What a store keeps of some searched values.
pub(crate) struct Listing {
    /// Each value's entry, under the value's id.
    pub entries: KeyedLists,
    /// The ids of the values that have each feature.
    pub postings: KeyedLists,
}

impl Listing {
    /// Lists every value of the searched fields.
    pub fn of_all(searches: &[StoredSearch]) -> Self {
        let mut all = Lists::default();
        for search in searches {
            let fill = |(): &mut (), value, encoded: &mut Vec<u32>| {
                encoded.extend(search.describe(ValueId::new(value)).encoded());
            };
            all.append(&Lists::build(search.field.values.len(), || (), fill));
        }
        Self::of_encoded(&all)
    }

    fn of_encoded(values: &Lists<u32>) -> Self {
        let by_id = KeyedLists::of_pairs(values.iter().map(|encoded| encoded[0]).zip(0..));
        // If two values' ids collide, the first has the entry.
        let entries = by_id.iter().map(|(id, at)| (id, values[at[0]][1..].iter().copied()));
        let postings = values
            .iter()
            .flat_map(|encoded| encoded[3..].iter().map(|&feature| (feature, encoded[0])));
        Self { entries: entries.collect(), postings: KeyedLists::of_pairs(postings) }
    }
}

/// The values of a sync's new profiles, each with the plan of its search. The store is read between
/// the steps, so the caller runs the methods in the order in which they stand here.
pub(crate) struct Queries(Vec<(SearchedValue, SearchPlan)>);

/// The key of a new value's block, and the keys of the blocks of its nearest values.
pub(crate) struct Neighbourhood {
    pub key: u32,
    pub nearest: Vec<u32>,
}

impl Queries {
    pub(in crate::score::block) fn new(values: &[(&StoredSearch, ValueId)]) -> Self {
        let describe =
            |&(search, value): &(&StoredSearch, ValueId)| (search.describe(value), search.plan);
        Self(values.par_iter().map(describe).collect())
    }

    /// Lists the features whose postings are needed.
    pub fn features(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|(value, plan)| value.probed(plan)).map(|feature| feature.hash)
    }

    /// Lists the values that the store does not have yet, which the postings of their rarest
    /// features show. Once it has them, the new values find each other too.
    pub fn unknown(&self, postings: &KeyedLists) -> Listing {
        let is_unknown = |value: &&SearchedValue| {
            value.features.first().is_some_and(|it| !postings.get(it.hash).contains(&value.id))
        };
        let unknown = self.0.iter().map(|(value, _)| value).filter(is_unknown);
        Listing::of_encoded(&unknown.map(SearchedValue::encoded).collect())
    }

    /// Returns, for each query, the ids of the values whose entries are needed.
    pub fn shortlists(&self, postings: &KeyedLists) -> Lists<u32> {
        let fill = |(): &mut (), query: usize, ids: &mut Vec<u32>| {
            let (value, plan) = &self.0[query];
            *ids = value.shortlist(plan, postings);
        };
        Lists::build(self.0.len(), || (), fill)
    }

    /// Picks each query's nearest values from its shortlist.
    pub fn answers(&self, shortlists: &Lists<u32>, entries: &KeyedLists) -> Vec<Neighbourhood> {
        let answer = |(query, (value, plan)): (usize, &(SearchedValue, SearchPlan))| {
            let measured =
                shortlists[query as u32].iter().filter_map(|&id| value.measure(entries.get(id)));
            let mut near = Vec::from_iter(measured.filter(|near| near.cosine >= plan.least));
            keep_nearest(&mut near, count_one_way(plan.count));
            Neighbourhood {
                key: value.key,
                nearest: near.into_iter().map(|near| near.value).collect(),
            }
        };
        self.0.par_iter().enumerate().map(answer).collect()
    }
}

/// Returns how many nearest values a store's new value keeps, where a whole run would keep `count`.
/// It is half as many again, because a whole run also pairs a value with the values that find it,
/// and a store's older values do not search again.
pub(crate) fn count_one_way(count: usize) -> usize {
    count + count / 2
}
