//! The search among the values of a store: takes a few new values, and gives their nearest.
//!
//! A store keeps a vocabulary, with an entry for each value: its block's key, its norm, and the
//! hashes of its rarest features. The new values are few, so they are what is indexed, and one pass
//! over the vocabulary answers them all. A value's nearest by words stand in for its canopy.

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

/// A rule that searches, bound to its field and to the frequencies of a whole store.
pub(crate) struct StoredSearch<'a> {
    pub(in crate::score::block) field: &'a Field,
    pub(in crate::score::block) plan: SearchPlan,
    rule: &'a Rule,
    /// Keeps its features apart from another search's in the one vocabulary.
    salt: u64,
    holders: Arc<CountTable>,
}

/// A value as a search sees it.
struct SearchedValue {
    /// That of the block of profiles that hold it.
    key: u32,
    norm: f32,
    /// From the rarest.
    features: Vec<Feature>,
}

#[derive(Clone, Copy)]
struct Feature {
    hash: u32,
    holders: u32,
    weight: f32,
}

impl<'a> StoredSearch<'a> {
    /// The profiles' frequencies must have been through blocking, which counts the features.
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

    /// An entry for each value of its field.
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
        counted.truncate(self.plan.indexed().min(8 * RAREST));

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
    fn entry(&self) -> impl Iterator<Item = u32> {
        [self.key, self.norm.to_bits()]
            .into_iter()
            .chain(self.features.iter().map(|feature| feature.hash))
    }

    /// The features whose holders it is measured against.
    fn probed(&self, plan: &SearchPlan) -> impl Iterator<Item = &Feature> {
        // A fifth of what a whole run affords, since each holder is measured in full.
        let mut probe = plan.probe_within(READS_AT_LIMIT / 5);
        let features = self.features.iter();
        features.take_while(move |feature| {
            probe.read_all(feature.weight / self.norm, feature.holders as usize)
        })
    }
}

/// The new values, indexed by their features.
pub(crate) struct Queries {
    queries: Vec<(SearchedValue, SearchPlan)>,
    /// By feature, the positions of the queries that probe it.
    postings: FilteredMap<SmallVec<[u32; 2]>>,
    /// By a query's key, whether the vocabulary has it.
    is_known: FilteredMap<AtomicBool>,
}

/// A stored value, by its key, that is near a query.
pub(crate) struct Hit {
    query: u32,
    near: Near<u32>,
}

/// A new value's block, and those of its nearest, each by its key.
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

    /// Looks through some entries of the vocabulary. Many threads may do so at once.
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
                let shared = value.features.iter().filter(|own| features.contains(&own.hash));
                let product = shared.map(|own| own.weight * own.weight).sum::<f32>();
                let cosine = product / (value.norm * f32::from_bits(norm));
                if cosine >= plan.least && key != value.key {
                    hits.push(Hit { query, near: Near { value: key, cosine } });
                }
            }
        }
        hits
    }

    /// After the whole vocabulary has been scanned, the entries that it lacks.
    pub fn unknown_entries(&self) -> Lists<u32> {
        let unknown =
            self.queries.iter().filter(|(value, _)| !self.is_known.map[&value.key].load(Relaxed));
        unknown.map(|(value, _)| value.entry()).collect()
    }

    /// Takes what the whole vocabulary gave, new entries included. Answers each query, in order.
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

/// How many of its nearest a new value keeps. A whole run also pairs a value with those that have
/// it among their own nearest, and the stored values do not search again.
pub(crate) fn count_one_way(count: usize) -> usize {
    count + count / 2
}
