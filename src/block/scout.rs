//! Finds partners for a few new profiles in one pass over the sketches of all the others.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::blocks::Cap;
use super::sketch::{Feature, Sketcher, Term};
use crate::field::Pair;
use crate::packed::Lists;

pub(crate) struct Scout {
    newcomers: Vec<Newcomer>,
    queries: Vec<Query>,
    /// By feature, the queries that search by it.
    postings: Sieve<SmallVec<[u32; 2]>>,
    /// By a query's key, whether the vocabulary has it.
    is_known: Sieve<bool>,
    /// How many entries have been heard.
    heard: u32,
}

struct Newcomer {
    profile: u32,
    blocks: Vec<(u32, Cap)>,
    queries: SmallVec<[u32; 2]>,
}

struct Query {
    term: Term,
    /// In order of hash.
    features: Vec<Feature>,
    count: usize,
    least: f32,
    cap: Cap,
    /// The cosine and key of the nearest values so far, nearest first.
    nearest: Vec<(f32, u32)>,
    last_heard: u32,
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
            // A small store can afford a search that is all but exact.
            let (budget, mut spent) = ((14 * search.count).max(4_000_000 / search.values().max(1)), 0);
            for (feature, position) in term.features.iter().zip(0..) {
                if spent > position && spent + feature.holders as usize > budget {
                    break;
                }
                spent += feature.holders as usize;
                postings.entry(feature.hash).or_default().push(queries.len() as u32);
            }
            let mut features = term.features.clone();
            features.sort_unstable_by_key(|feature| feature.hash);
            // A whole run also pairs a value with those that have it among their own nearest.
            let count = search.count + search.count / 2;
            let (least, cap) = (search.least, search.cap);
            queries.push(Query { term, features, count, least, cap, nearest: Vec::new(), last_heard: 0 });
        }
        let is_known = Sieve::of(queries.iter().map(|query| (query.term.key, false)).collect());
        Self { newcomers, queries, postings: Sieve::of(postings), is_known, heard: 0 }
    }

    /// Takes an entry of the vocabulary.
    #[inline]
    pub fn hear(&mut self, entry: &[u32]) {
        let [key, norm, ref features @ ..] = *entry else { return };
        self.heard += 1;
        if let Some(is_known) = self.is_known.get(key) {
            *is_known = true;
        }
        for &feature in features {
            for &query in self.postings.get(feature).map_or(&[][..], |queries| queries) {
                let query = &mut self.queries[query as usize];
                if std::mem::replace(&mut query.last_heard, self.heard) != self.heard && key != query.term.key
                {
                    query.measure(key, f32::from_bits(norm), features);
                }
            }
        }
    }

    /// Once the whole vocabulary has been heard: hears and gives the entries that it lacked.
    pub fn new_entries(&mut self) -> Lists<u32> {
        let unknown = self.queries.iter().filter(|query| !self.is_known.map[&query.term.key]);
        let entries: Lists<u32> = unknown.map(|query| query.term.entry()).collect();
        entries.iter().for_each(|entry| self.hear(entry));
        entries
    }

    /// After that, every profile's keys are to be shown to what this gives.
    pub fn roll_call(&self) -> RollCall {
        let own = self.newcomers.iter().flat_map(|newcomer| &newcomer.blocks).map(|&(key, _)| key);
        let near = self.queries.iter().flat_map(|query| &query.nearest).map(|&(_, key)| key);
        let keys: HashSet<u32> = own.chain(near).collect();
        RollCall { blocks: Sieve::of(keys.into_iter().zip(0..).collect()), seats: Vec::new() }
    }

    /// Each newcomer with each of its partners, once and the lower first. `order` places a profile as
    /// its name would, or else says that it is gone.
    pub fn pairs(self, roll: RollCall, order: impl Fn(u32) -> Option<u64> + Sync) -> Vec<Pair> {
        let mut blocks = Lists::grouped(roll.blocks.map.len(), roll.seats.iter().copied());
        blocks.dedup_and_retain(|&profile| order(profile).is_some());
        let place = |&profile: &u32| (order(profile), profile);
        blocks
            .iter_mut()
            .collect::<Vec<_>>()
            .into_par_iter()
            .for_each(|block| block.sort_by_cached_key(place));
        let members = |key: u32| &blocks[roll.blocks.map[&key]];
        let partners = |Newcomer { profile, blocks, queries }: &Newcomer| {
            let (own, mut partners) = (place(profile), Vec::new());
            let position = |block: &[u32]| block.partition_point(|member| place(member) < own);
            for (block, cap) in blocks.iter().map(|&(key, cap)| (members(key), cap)) {
                let (at, reach) = (position(block), cap.reach(block.len()));
                partners.extend(&block[at.saturating_sub(reach)..block.len().min(at + reach + 1)]);
            }
            for query in queries.iter().map(|&query| &self.queries[query as usize]) {
                let namesakes = members(query.term.key);
                for linked in query.nearest.iter().map(|&(_, key)| members(key)) {
                    let thinned = linked.len().div_ceil(query.cap.max_size as usize);
                    let stride = query.cap.stride(namesakes.len(), linked.len()).max(thinned).max(1);
                    partners.extend(linked.iter().skip(position(namesakes) % stride).step_by(stride));
                }
            }
            partners
                .into_iter()
                .filter(move |&other| other != own.1)
                .map(move |other: u32| (other.min(own.1), other.max(own.1)))
        };
        let mut pairs: Vec<Pair> = self.newcomers.par_iter().flat_map_iter(partners).collect();
        pairs.par_sort_unstable();
        pairs.dedup();
        pairs
    }
}

impl Query {
    fn measure(&mut self, key: u32, norm: f32, theirs: &[u32]) {
        let shared = self.features.iter().filter(|own| theirs.binary_search(&own.hash).is_ok());
        let cosine = shared.map(|own| own.weight * own.weight).sum::<f32>() / (self.term.norm * norm);
        if cosine >= self.least {
            let at = self.nearest.partition_point(|&other| other > (cosine, key));
            self.nearest.insert(at, (cosine, key));
            self.nearest.truncate(self.count);
        }
    }
}

/// Gathers the members of the blocks that the newcomers need.
pub(crate) struct RollCall {
    /// By key, the block's number.
    blocks: Sieve<u32>,
    seats: Vec<(u32, u32)>,
}

impl RollCall {
    #[inline]
    pub fn show(&mut self, profile: u32, keys: &[u32]) {
        self.seats.extend(keys.iter().filter_map(|&key| Some((*self.blocks.get(key)?, profile))));
    }
}

/// A map from hashes that rules out nearly all others by one bit.
struct Sieve<T> {
    map: HashMap<u32, T>,
    bits: Vec<u64>,
}

impl<T> Sieve<T> {
    fn of(map: HashMap<u32, T>) -> Self {
        let mut bits = vec![0; (map.len() / 2).next_power_of_two()];
        let mask = bits.len() - 1;
        map.keys().for_each(|&hash| bits[hash as usize >> 6 & mask] |= 1 << (hash % 64));
        Self { map, bits }
    }

    #[inline]
    fn get(&mut self, hash: u32) -> Option<&mut T> {
        let may_hold = self.bits[hash as usize >> 6 & (self.bits.len() - 1)] >> (hash % 64) & 1 == 1;
        if may_hold { self.map.get_mut(&hash) } else { None }
    }
}
