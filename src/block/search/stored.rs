//! Finds partners for a few new profiles in one pass over the sketches of all the others.

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::filtered_map::FilteredMap;
use super::memory::MANY_VALUES;
use crate::block::blocks::Cap;
use crate::block::sketch::{Feature, Search, Sketcher, Term, meaning_key};
use crate::config::{Oversize, SemanticRule};
use crate::field::Pair;
use crate::packed::Lists;

/// In a large store, a newcomer is compared with no more than this many profiles of one cluster.
const MOST_PER_CLUSTER: usize = 2;

pub(crate) struct Scout {
    newcomers: Vec<Newcomer>,
    queries: Vec<Query>,
    /// By feature, the queries that search by it.
    postings: FilteredMap<SmallVec<[u32; 2]>>,
    /// By a query's key, whether the vocabulary has it.
    is_known: FilteredMap<AtomicBool>,
    is_large: bool,
}

/// A value that is near a query's.
pub(crate) struct Sighting {
    query: u32,
    cosine: f32,
    key: u32,
}

struct Newcomer {
    profile: u32,
    blocks: Vec<(u32, Cap)>,
    queries: SmallVec<[u32; 2]>,
}

struct Query {
    term: Term,
    count: usize,
    least: f32,
    cap: Cap,
    /// The keys of the nearest values.
    nearest: Vec<u32>,
}

impl Scout {
    /// Each of `profiles` is its number in the sketcher, and its number among all.
    pub fn new(sketcher: &Sketcher, profiles: &[(u32, u32)]) -> Self {
        let (mut wanted, mut newcomers) = (indexmap::IndexSet::new(), Vec::new());
        for &(own, profile) in profiles {
            let searches = sketcher.searches.iter().enumerate();
            let values =
                searches.flat_map(|(at, search)| search.field.codes(own).iter().map(move |&code| (at, code)));
            let queries = values.map(|value| wanted.insert_full(value).0 as u32).collect();
            newcomers.push(Newcomer { profile, blocks: sketcher.blocks(own).collect(), queries });
        }
        let wanted = Vec::from_iter(wanted);
        let terms: Vec<Term> =
            wanted.par_iter().map(|&(at, code)| sketcher.searches[at].term(code)).collect();
        let (mut postings, mut queries) = (HashMap::<u32, SmallVec<_>>::default(), Vec::new());
        for (term, (at, _)) in terms.into_iter().zip(wanted) {
            let search = &sketcher.searches[at];
            for feature in searched(&term, search) {
                postings.entry(feature.hash).or_default().push(queries.len() as u32);
            }
            // A whole run also pairs a value with those that have it among their own nearest.
            let count = search.count + search.count / 2;
            let (least, cap) = (search.least, search.cap);
            queries.push(Query { term, count, least, cap, nearest: Vec::new() });
        }
        let is_known = FilteredMap::of(queries.iter().map(|query| (query.term.key, false.into())).collect());
        let is_large = sketcher.searches.iter().any(|search| search.values() > MANY_VALUES);
        Self { newcomers, queries, postings: FilteredMap::of(postings), is_known, is_large }
    }

    /// Looks through some entries of the vocabulary.
    pub fn survey<'e>(&self, entries: impl Iterator<Item = &'e [u32]>) -> Vec<Sighting> {
        let (mut sightings, mut met) = (Vec::new(), Vec::<u32>::new());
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
                let Query { term, least, .. } = &self.queries[query as usize];
                let shared = term.features.iter().filter(|own| features.contains(&own.hash));
                let cosine = shared.map(|own| own.weight * own.weight).sum::<f32>()
                    / (term.norm * f32::from_bits(norm));
                sightings.extend((cosine >= *least && key != term.key).then_some(Sighting {
                    query,
                    cosine,
                    key,
                }));
            }
        }
        sightings
    }

    /// Takes what a survey of the whole vocabulary found, and gives the entries that it lacks.
    pub fn conclude(&mut self, mut sightings: Vec<Sighting>) -> Lists<u32> {
        let unknown = self.queries.iter().filter(|query| !self.is_known.map[&query.term.key].load(Relaxed));
        let entries: Lists<u32> = unknown.map(|query| query.term.entry()).collect();
        let parts = Vec::from_iter(entries.iter());
        sightings.par_extend(parts.par_chunks(1024).flat_map_iter(|part| self.survey(part.iter().copied())));
        sightings.par_sort_unstable_by_key(|own| (own.query, !own.cosine.to_bits(), own.key));
        for own in sightings.chunk_by(|a, b| a.query == b.query) {
            let query = &mut self.queries[own[0].query as usize];
            query.nearest = own.iter().take(query.count).map(|sighting| sighting.key).collect();
        }
        entries
    }

    /// Links the newcomer `at` a position to other texts by meaning. Each text is given by its hash.
    pub fn link(&mut self, at: usize, own: u64, nearest: &[u64], rule: &SemanticRule) {
        self.newcomers[at].queries.push(self.queries.len() as u32);
        let term = Term { key: meaning_key(own), norm: 1.0, features: Vec::new() };
        let (cap, nearest) =
            (Cap::new(rule.max_size, Oversize::Split), nearest.iter().copied().map(meaning_key).collect());
        self.queries.push(Query { term, count: rule.count, least: rule.min_similarity as f32, cap, nearest });
    }

    /// After those: the blocks whose members are needed, each with a number.
    pub fn blocks(&self) -> FilteredMap<u32> {
        let own = self.newcomers.iter().flat_map(|newcomer| &newcomer.blocks).map(|(key, _)| key);
        let keys: HashSet<u32> =
            own.chain(self.queries.iter().flat_map(|query| &query.nearest)).copied().collect();
        FilteredMap::of(keys.into_iter().zip(0..).collect())
    }

    /// Each newcomer with each of its partners, once and the lower first. `seats` are the members of
    /// the blocks that `numbers` lists, as its number and a profile. `order` sorts a profile as its name
    /// would, unless it is gone, and `cluster` knows all but the newcomers.
    pub fn pairs(
        &self,
        numbers: &FilteredMap<u32>,
        seats: &[(u32, u32)],
        order: impl Fn(u32) -> Option<u64> + Sync,
        cluster: impl Fn(u32) -> Option<u32> + Sync,
    ) -> Vec<Pair> {
        let member = |profile: u32| Some((order(profile)?, profile));
        let seats = Lists::grouped(numbers.map.len(), seats.iter().copied());
        let in_order = |block: u32| {
            let mut members: Vec<_> = seats[block].iter().filter_map(|&profile| member(profile)).collect();
            members.sort_unstable();
            members
        };
        let blocks: Vec<_> = (0..seats.len() as u32).into_par_iter().map(in_order).collect();
        let members = |key: u32| &blocks[numbers.map[&key] as usize];
        let pairs_of = |&Newcomer { profile, ref blocks, ref queries }: &Newcomer| {
            let (own, mut partners) = (member(profile), Vec::new());
            let position = |block: &[_]| block.partition_point(|&member| Some(member) < own);
            for (block, cap) in blocks.iter().map(|&(key, cap)| (members(key), cap)) {
                let (at, reach) = (position(block), cap.reach(block.len()));
                partners.extend(&block[at.saturating_sub(reach)..block.len().min(at + reach + 1)]);
            }
            for query in queries.iter().map(|&query| &self.queries[query as usize]) {
                let namesakes = members(query.term.key);
                for linked in query.nearest.iter().map(|&key| members(key)) {
                    let thinned = linked.len().div_ceil(query.cap.max_size as usize);
                    let stride = query.cap.stride(namesakes.len(), linked.len()).max(thinned).max(1);
                    partners.extend(linked.iter().skip(position(namesakes) % stride).step_by(stride));
                }
            }
            let others = partners
                .into_iter()
                .filter(|&(_, other)| other != profile)
                .map(|(_, other)| (cluster(other), other));
            self.choose(others.collect())
                .into_iter()
                .map(move |other| (other.min(profile), other.max(profile)))
        };
        let mut pairs: Vec<Pair> = self.newcomers.par_iter().flat_map_iter(pairs_of).collect();
        pairs.par_sort_unstable();
        pairs.dedup();
        pairs
    }

    /// Takes each proposal's cluster and profile. Those that the most rules propose stand for
    /// their cluster.
    fn choose(&self, mut proposed: Vec<(Option<u32>, u32)>) -> Vec<u32> {
        proposed.sort_unstable();
        let mut counted: Vec<_> =
            proposed.chunk_by(|a, b| a == b).map(|all| (all[0].0, Reverse(all.len()), all[0].1)).collect();
        counted.sort_unstable();
        let most = |cluster: Option<u32>| {
            if self.is_large && cluster.is_some() { MOST_PER_CLUSTER } else { usize::MAX }
        };
        let chosen = counted.chunk_by(|a, b| a.0 == b.0).flat_map(|all| all.iter().take(most(all[0].0)));
        chosen.map(|&(.., profile)| profile).collect()
    }
}

/// A term's rarest features, as many as a budget for their holders allows.
fn searched<'t>(term: &'t Term, search: &Search) -> impl Iterator<Item = &'t Feature> + use<'t> {
    // A small store can afford a search that is all but exact.
    let budget = (14 * search.count).max(4_000_000 / search.values().max(1));
    let (least, mut spent, mut unread) = (search.least.powi(2), 0, 1.0);
    term.features.iter().zip(0..).map_while(move |(feature, position)| {
        // The first feature that any other value has may overrun the budget.
        let allowed = if spent <= position { 20 * budget } else { budget };
        // What shares none of the features so far cannot be near enough.
        let may_find = unread >= least;
        (spent, unread) = (spent + feature.holders as usize, unread - (feature.weight / term.norm).powi(2));
        (may_find && (spent <= allowed || position == 0)).then_some(feature)
    })
}
