//! Takes a few new profiles and the keys of a store's others, and gives the pairs to compare.
//!
//! A new profile meets the partners that a whole run would give it, as nearly as hashes can tell:
//! the members of its own blocks within their caps, and the holders of its values' nearest.

use std::cmp::Reverse;

use foldhash::HashSet;
use indexmap::IndexSet;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::filtered_map::FilteredMap;
use super::keys::{BlockKey, meaning_key};
use super::search::stored::{Hit, Neighbourhood, Queries, StoredSearch};
use super::{Cap, KeyGenerator};
use crate::base::ids::{ClusterId, Pair, ProfileId, ordered};
use crate::base::packed::Lists;
use crate::config::SemanticRule;

/// In a large store, a new profile is compared with no more than this many profiles of one cluster.
const MOST_PER_CLUSTER: usize = 2;

pub(crate) struct NewProfiles {
    profiles: Vec<NewProfile>,
    /// The values that they hold in searched fields, each once.
    pub queries: Queries,
    /// For each query and then for each text that is linked by meaning.
    caps: Vec<Cap>,
    neighbourhoods: Vec<Neighbourhood>,
    is_large: bool,
}

struct NewProfile {
    /// In the store.
    id: ProfileId,
    keys: Vec<BlockKey>,
    /// Positions among the neighbourhoods.
    neighbourhoods: SmallVec<[u32; 2]>,
}

/// A profile in a block. Members sort as their names would.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    order: u64,
    profile: ProfileId,
}

impl NewProfiles {
    /// `prepared` are their ids where they were prepared. In the store they follow from `first` on.
    pub fn new(
        generator: &KeyGenerator,
        searches: &[StoredSearch],
        prepared: &[ProfileId],
        first: ProfileId,
    ) -> Self {
        let mut wanted = IndexSet::new();
        let mut profiles = Vec::new();
        for (&own, id) in prepared.iter().zip((first.0..).map(ProfileId)) {
            let values = searches.iter().enumerate().flat_map(|(at, search)| {
                search.field.values_of(own).iter().map(move |&value| (at, value))
            });
            let neighbourhoods = values.map(|value| wanted.insert_full(value).0 as u32).collect();
            profiles.push(NewProfile { id, keys: generator.keys(own).collect(), neighbourhoods });
        }
        let wanted: Vec<_> = wanted.into_iter().map(|(at, value)| (&searches[at], value)).collect();
        Self {
            profiles,
            queries: Queries::new(&wanted),
            caps: wanted.iter().map(|(search, _)| search.plan.cap).collect(),
            neighbourhoods: Vec::new(),
            is_large: searches.iter().any(StoredSearch::is_large),
        }
    }

    /// First: takes what the queries found in the whole vocabulary, and gives the entries to add
    /// to it. Those are searched too, so that new values find each other.
    pub fn link_by_spelling(&mut self, mut hits: Vec<Hit>) -> Lists<u32> {
        let entries = self.queries.unknown_entries();
        let listed = Vec::from_iter(entries.iter());
        hits.par_extend(
            listed.par_chunks(1024).flat_map_iter(|part| self.queries.scan(part.iter().copied())),
        );
        self.neighbourhoods = self.queries.answers(&hits);
        entries
    }

    /// Then: links the new profile `at` a position to other texts. Each is given by its hash.
    pub fn link_by_meaning(&mut self, at: usize, own: u64, nearest: &[u64], rule: &SemanticRule) {
        self.profiles[at].neighbourhoods.push(self.neighbourhoods.len() as u32);
        self.caps.push(Cap::splitting(rule.max_size));
        let nearest = nearest.iter().copied().map(meaning_key).collect();
        self.neighbourhoods.push(Neighbourhood { key: meaning_key(own), nearest });
    }

    /// After those: by key, a number for each block whose members are needed.
    pub fn blocks(&self) -> FilteredMap<u32> {
        let own = self.profiles.iter().flat_map(|profile| &profile.keys).map(|key| key.short());
        let linked = self.neighbourhoods.iter().flat_map(|own| &own.nearest).copied();
        let keys: HashSet<u32> = own.chain(linked).collect();
        FilteredMap::of(keys.into_iter().zip(0..).collect())
    }

    /// Last: each new profile with each of its partners, once and the lower first.
    ///
    /// `memberships` pair the `numbers` of blocks with their profiles. `order` sorts a profile as
    /// its name would, unless it is gone, and `cluster` knows all but the new ones.
    pub fn pairs(
        &self,
        numbers: &FilteredMap<u32>,
        memberships: &[(u32, ProfileId)],
        order: impl Fn(ProfileId) -> Option<u64> + Sync,
        cluster: impl Fn(ProfileId) -> Option<ClusterId> + Sync,
    ) -> Vec<Pair> {
        let member = |profile| Some(Member { order: order(profile)?, profile });
        let unsorted = Lists::grouped(numbers.map.len(), memberships.iter().copied());
        let sorted = |block: u32| {
            let mut members: Vec<Member> =
                unsorted[block].iter().copied().filter_map(member).collect();
            members.sort_unstable();
            members
        };
        let blocks: Vec<_> = (0..unsorted.len() as u32).into_par_iter().map(sorted).collect();
        let block_of = |key: u32| &blocks[numbers.map[&key] as usize][..];

        let pairs_of = |new: &NewProfile| {
            let id = new.id;
            let others = self
                .partners(new, member(id), block_of)
                .into_iter()
                .filter(|other| other.profile != id);
            let proposed = others.map(|other| (cluster(other.profile), other.profile)).collect();
            self.representatives(proposed).into_iter().map(move |other| ordered(id, other))
        };
        let mut pairs: Vec<Pair> = self.profiles.par_iter().flat_map_iter(pairs_of).collect();
        pairs.par_sort_unstable();
        pairs.dedup();
        pairs
    }

    /// Each as often as it is proposed.
    fn partners<'b>(
        &self,
        new: &NewProfile,
        own: Option<Member>,
        block_of: impl Fn(u32) -> &'b [Member],
    ) -> Vec<Member> {
        let position = |block: &[Member]| block.partition_point(|&member| Some(member) < own);
        let mut partners = Vec::new();
        for key in &new.keys {
            let block = block_of(key.short());
            let at = position(block);
            let reach = key.cap.reach(block.len());
            partners.extend(&block[at.saturating_sub(reach)..block.len().min(at + reach + 1)]);
        }
        for &at in &new.neighbourhoods {
            let Neighbourhood { key, nearest } = &self.neighbourhoods[at as usize];
            let cap = self.caps[at as usize];
            let namesakes = block_of(*key);
            for linked in nearest.iter().map(|&key| block_of(key)) {
                let thinned = linked.len().div_ceil(cap.max_size as usize);
                let stride = cap.stride(namesakes.len(), linked.len()).max(thinned).max(1);
                partners.extend(linked.iter().skip(position(namesakes) % stride).step_by(stride));
            }
        }
        partners
    }

    /// The profiles that the most rules propose stand for their cluster.
    fn representatives(&self, mut proposed: Vec<(Option<ClusterId>, ProfileId)>) -> Vec<ProfileId> {
        proposed.sort_unstable();
        let mut chosen = Vec::new();
        for of_cluster in proposed.chunk_by(|a, b| a.0 == b.0) {
            let mut repeats: Vec<_> = of_cluster.chunk_by(|a, b| a == b).collect();
            if self.is_large && of_cluster[0].0.is_some() {
                repeats.sort_by_key(|repeats| Reverse(repeats.len()));
                repeats.truncate(MOST_PER_CLUSTER);
            }
            chosen.extend(repeats.iter().map(|repeats| repeats[0].1));
        }
        chosen
    }
}
