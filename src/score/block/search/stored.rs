//! The search of a store for the values that are most like a few new ones.
//!
//! A store keeps a "vocabulary", with an entry for each value: the key of its block, the length of
//! its vector, and the hashes of its rarest words or n-grams. The new values are few, so they are
//! what is indexed, and one pass over the vocabulary answers them all. A store does not run DBSCAN:
//! the values nearest by words stand in for a value's canopy.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Near, RAREST, READS_AT_LIMIT, SearchPlan, keep_nearest};
use crate::base::ids::ValueId;
use crate::base::packed::Lists;
use crate::base::seeded::mix;
use crate::config::{Config, Rule};
use crate::prepare::field::{CountTable, Counted, Field, Profiles, gram_hashes, idf};
use crate::score::block::filtered_map::FilteredMap;
use crate::score::block::keys::searched_value_key;
use crate::score::block::recipes;

/// Even in a small store, a value is described by no more than this many of its rarest features.
const MOST_FEATURES: usize = 8 * RAREST;

/// A canopy or neighbour rule, with the field that it searches and the counts of that field's words
/// or n-grams over a whole store.
pub(crate) struct StoredSearch<'a> {
    pub(in crate::score::block) field: &'a Field,
    pub(in crate::score::block) plan: SearchPlan,
    rule: &'a Rule,
    /// A number that is hashed into every feature, since all rules' entries share one vocabulary.
    salt: u64,
    /// How many of the store's values have each feature.
    holders: Arc<CountTable>,
}

/// A value's TF-IDF vector, described by hashes so that it needs no other value at hand.
struct SearchedValue {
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

    /// Makes the entry that a store keeps for each value of the searched field.
    pub fn vocabulary(&self) -> Lists<u32> {
        let fill = |(): &mut (), value, entry: &mut Vec<u32>| {
            entry.extend(self.describe(ValueId::new(value)).entry())
        };
        Lists::build(self.field.values.len(), || (), fill)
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
        SearchedValue { key: searched_value_key(self.rule, text), norm, features }
    }
}

impl SearchedValue {
    /// Encodes the value as a store keeps it: its key, its norm, and then its features' hashes.
    fn entry(&self) -> impl Iterator<Item = u32> {
        [self.key, self.norm.to_bits()]
            .into_iter()
            .chain(self.features.iter().map(|feature| feature.hash))
    }

    /// Lists the rarest features that the budget allows. This value is measured against every
    /// stored value that has one of them.
    fn probed(&self, plan: &SearchPlan) -> impl Iterator<Item = &Feature> {
        // The budget is a fifth of a whole run's, since every value that is met is measured in
        // full.
        let mut probe = plan.probe_within(READS_AT_LIMIT / 5);
        let features = self.features.iter();
        features.take_while(move |feature| {
            probe.read_all(feature.weight / self.norm, feature.holders as usize)
        })
    }
}

/// The new values of a sync, indexed by their words or n-grams.
pub(crate) struct Queries {
    queries: Vec<(SearchedValue, SearchPlan)>,
    /// For each feature's hash, the positions of the queries that search by that feature.
    postings: FilteredMap<SmallVec<[u32; 2]>>,
    /// For each query's key, whether the scan has met that same value among the stored ones.
    is_known: FilteredMap<AtomicBool>,
}

/// A stored value that is near a query. The value is named by the key of its block.
pub(crate) struct Hit {
    query: u32,
    near: Near<u32>,
}

/// The key of a new value's block, and the keys of the blocks of its nearest values.
pub(in crate::score::block) struct Neighbourhood {
    pub key: u32,
    pub nearest: Vec<u32>,
}

impl Queries {
    pub(in crate::score::block) fn new(values: &[(&StoredSearch, ValueId)]) -> Self {
        let describe =
            |&(search, value): &(&StoredSearch, ValueId)| (search.describe(value), search.plan);
        let queries: Vec<_> = values.par_iter().map(describe).collect();
        let mut postings = HashMap::<u32, SmallVec<_>>::default();
        for ((value, plan), query) in queries.iter().zip(0..) {
            value
                .probed(plan)
                .for_each(|feature| postings.entry(feature.hash).or_default().push(query));
        }
        let is_known = queries.iter().map(|(value, _)| (value.key, false.into())).collect();
        Self { queries, postings: FilteredMap::of(postings), is_known: FilteredMap::of(is_known) }
    }

    /// Finds which of some stored entries are near a query. Many threads may scan at once.
    pub fn scan<'e>(&self, entries: impl Iterator<Item = &'e [u32]>) -> Vec<Hit> {
        let mut hits = Vec::new();
        let mut met = Vec::<u32>::new();
        for entry in entries {
            let [key, norm, ref features @ ..] = *entry else { continue };
            self.is_known.get(key).into_iter().for_each(|is_known| is_known.store(true, Relaxed));
            features
                .iter()
                .filter_map(|&feature| self.postings.get(feature))
                .for_each(|queries| met.extend(queries));
            met.sort_unstable();
            met.dedup();
            for query in met.drain(..) {
                let (value, plan) = &self.queries[query as usize];
                let shared =
                    value.features.iter().filter(|feature| features.contains(&feature.hash));
                let product = shared.map(|feature| feature.weight * feature.weight).sum::<f32>();
                let cosine = product / (value.norm * f32::from_bits(norm));
                if cosine >= plan.least && key != value.key {
                    hits.push(Hit { query, near: Near { value: key, cosine } });
                }
            }
        }
        hits
    }

    /// Returns the entries of the queries that the store does not have yet. Call this only after
    /// all stored entries have been scanned.
    pub fn unknown_entries(&self) -> Lists<u32> {
        let unknown =
            self.queries.iter().filter(|(value, _)| !self.is_known.map[&value.key].load(Relaxed));
        unknown.map(|(value, _)| value.entry()).collect()
    }

    /// Picks each query's nearest values, in the order of the queries. `hits` must come from
    /// scanning all entries, including the new ones.
    pub(in crate::score::block) fn answers(&self, hits: &[Hit]) -> Vec<Neighbourhood> {
        let by_query =
            Lists::grouped(self.queries.len(), hits.iter().map(|hit| (hit.query, hit.near)));
        let answer = |(query, (value, plan)): (usize, &(SearchedValue, SearchPlan))| {
            let mut near = by_query[query as u32].to_vec();
            keep_nearest(&mut near, count_one_way(plan.count));
            Neighbourhood {
                key: value.key,
                nearest: near.into_iter().map(|near| near.value).collect(),
            }
        };
        self.queries.par_iter().enumerate().map(answer).collect()
    }
}

/// Returns how many nearest values a store's new value keeps, where a whole run would keep `count`.
/// It is half as many again, because a whole run also pairs a value with the values that find it,
/// and a store's older values do not search again.
pub(crate) fn count_one_way(count: usize) -> usize {
    count + count / 2
}
