//! Blocking for the new profiles of a sync, using only the hashes that a store keeps of its others.
//!
//! A new profile gets the partners that a whole run would give it, as nearly as hashes can tell:
//! the members of its blocks, and the profiles whose values are most like its own. The store is
//! read between the steps, so the caller runs these methods of [`NewProfiles`] in order:
//! `link_by_spelling`, `link_by_meaning`, `blocks` and `pairs`.

use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::IndexSet;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::keys::{BlockKey, meaning_key};
use super::search::stored::{Neighbourhood, Queries, StoredSearch};
use super::{Cap, KeyGenerator};
use crate::base::ids::{ClusterId, Pair, ProfileId, ordered};
use crate::base::packed::KeyedLists;
use crate::config::SemanticRule;

/// In a large store, a new profile is compared with no more than this many profiles of one cluster.
const MOST_PER_CLUSTER: usize = 2;

/// The profiles that a sync adds to a store, while their candidate pairs are being found.
pub(crate) struct NewProfiles {
    profiles: Vec<NewProfile>,
    /// The distinct values of the new profiles, for which similar stored values must be found.
    pub queries: Queries,
    /// The limit on block size for each entry of `neighbourhoods`.
    caps: Vec<Cap>,
    /// The similar values of each query, followed by those of each text that is linked by meaning.
    neighbourhoods: Vec<Neighbourhood>,
    /// Whether any searched field of the store has very many values.
    is_large: bool,
}

struct NewProfile {
    /// The id that the profile has in the store.
    id: ProfileId,
    keys: Vec<BlockKey>,
    /// The positions of this profile's values in [`NewProfiles::neighbourhoods`].
    neighbourhoods: SmallVec<[u32; 2]>,
}

/// A profile in a block. Sorting by `order` puts the members in the order of their names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    order: u64,
    profile: ProfileId,
}

impl NewProfiles {
    /// Computes the new profiles' keys and queries. `prepared` holds the ids by which `generator`
    /// knows the profiles. In the store they get consecutive ids, starting at `first`.
    pub fn new(
        generator: &KeyGenerator,
        searches: &[StoredSearch],
        prepared: &[ProfileId],
        first: ProfileId,
    ) -> Self {
        let mut wanted = IndexSet::new();
        let mut profiles = Vec::new();
        for (&local, id) in prepared.iter().zip((first.0..).map(ProfileId)) {
            let values = searches.iter().enumerate().flat_map(|(at, search)| {
                search.field.values_of(local).iter().map(move |&value| (at, value))
            });
            let neighbourhoods = values.map(|value| wanted.insert_full(value).0 as u32).collect();
            profiles.push(NewProfile { id, keys: generator.keys(local).collect(), neighbourhoods });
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

    /// Links each new value to the values that are spelt most like it, given the `answers` to the
    /// queries.
    pub fn link_by_spelling(&mut self, answers: Vec<Neighbourhood>) {
        self.neighbourhoods = answers;
    }

    /// Links the new profile at position `at` to the texts that are nearest in meaning to its
    /// `text`. All texts are given as hashes. Call this after [`Self::link_by_spelling`].
    pub fn link_by_meaning(&mut self, at: usize, text: u64, nearest: &[u64], rule: &SemanticRule) {
        self.profiles[at].neighbourhoods.push(self.neighbourhoods.len() as u32);
        self.caps.push(Cap::splitting(rule.max_size));
        let nearest = nearest.iter().copied().map(meaning_key).collect();
        self.neighbourhoods.push(Neighbourhood { key: meaning_key(text), nearest });
    }

    /// Lists the keys of the blocks whose members must be read from the store. Call this once all
    /// links are made.
    pub fn blocks(&self) -> impl Iterator<Item = u32> {
        let direct = self.profiles.iter().flat_map(|profile| &profile.keys).map(|key| key.short());
        direct.chain(self.neighbourhoods.iter().flat_map(|near| &near.nearest).copied())
    }

    /// Returns the sorted, distinct pairs of a new profile and a partner, with the lower id first.
    ///
    /// `blocks` has the profiles under each key of [`Self::blocks`]. `order` gives a number that
    /// sorts as a profile's name does, or `None` if the profile has no records left. `cluster`
    /// gives `None` for a new profile.
    pub fn pairs(
        &self,
        blocks: &KeyedLists,
        order: impl Fn(ProfileId) -> Option<u64> + Sync,
        cluster: impl Fn(ProfileId) -> Option<ClusterId> + Sync,
    ) -> Vec<Pair> {
        let member = |profile| Some(Member { order: order(profile)?, profile });
        let sorted = |(key, profiles): (u32, &[u32])| {
            let mut members =
                Vec::from_iter(profiles.iter().filter_map(|&it| member(ProfileId(it))));
            members.sort_unstable();
            (key, members)
        };
        let blocks: HashMap<u32, Vec<Member>> =
            Vec::from_iter(blocks.iter()).into_par_iter().map(sorted).collect();
        let block_of = |key: u32| blocks.get(&key).map_or(&[][..], Vec::as_slice);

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

    /// Lists the partners of a new profile. A partner appears once for each block that proposes it.
    fn partners<'b>(
        &self,
        new: &NewProfile,
        new_member: Option<Member>,
        block_of: impl Fn(u32) -> &'b [Member],
    ) -> Vec<Member> {
        let position =
            |block: &[Member]| block.partition_point(|&member| Some(member) < new_member);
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

    /// Removes repeats from a profile's partners. In a large store it also keeps only a few
    /// partners from each cluster, choosing those that were proposed most often.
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
