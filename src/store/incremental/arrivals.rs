//! Gives each new or changed record a profile, and finds the pairs that the new profiles should be
//! compared in.
//!
//! A record that is equal to a stored record after cleaning shares that record's profile, and needs
//! no comparing at all. Any other record gets a new profile, which is looked up by its blocking
//! keys, its spelling and its meaning.

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use crate::Result;
use crate::base::ids::{Pair, ProfileId, RecordId, RecordPair, ValueId};
use crate::base::packed::Lists;
use crate::base::seeded::hash_text;
use crate::config::Rule;
use crate::prepare::field::meaning_recipe;
use crate::prepare::semantic::Query;
use crate::resolve::labels::Label;
use crate::score::block::NewProfiles;
use crate::score::block::search::stored::{StoredSearch, count_one_way};
use crate::store::index::loaded::LoadedProfiles;
use crate::store::index::summary::ProfileSummary;
use crate::store::index::{Index, Placement, vectors};
use crate::store::ingest::changes::Arrival;
use crate::store::transaction::Transaction;
use crate::store::transaction::pages::{self, PageKind};

/// A sync's new and changed records, cleaned and ready for blocking.
pub(crate) struct Arrivals {
    pub loaded: LoadedProfiles<RecordId>,
    /// The ids in `loaded` of the profiles that are new to the store. The same profiles are the
    /// last ones in the store's index, in the same order.
    new_profiles: Vec<ProfileId>,
}

impl Arrivals {
    /// Cleans the new and changed records, and enters each one's profile in the index.
    pub fn place(
        tx: &mut Transaction,
        index: &mut Index,
        arrivals: &[Arrival],
        decisions: &[Label],
    ) -> Result<Self> {
        index.placements.resize(tx.state.next_record.index(), Placement::EMPTY);
        arrivals
            .iter()
            .for_each(|arrival| index.placements[arrival.record].version = arrival.version);

        // A decision must be able to separate two equal records, which then need a profile each. So
        // the records of a decision are loaded too, if they share a profile or might come to.
        let has_arrived: HashSet<RecordId> =
            arrivals.iter().map(|arrival| arrival.record).collect();
        let may_be_equal = |&(a, b): &RecordPair| {
            has_arrived.contains(&a)
                || has_arrived.contains(&b)
                || index.profile_of(a) == index.profile_of(b)
        };
        let decided = decisions.iter().map(|decision| decision.rows).filter(|&(a, b)| a != b);
        let records = has_arrived
            .iter()
            .copied()
            .chain(decided.clone().filter(may_be_equal).flat_map(|(a, b)| [a, b]));
        let versions = records.map(|record| (index.placements[record].version, record));
        let loaded = LoadedProfiles::of_versions(tx, versions.collect())?;
        let mut summaries = ProfileSummary::of_all(loaded.matcher.config(), &loaded.profiles);
        ProfileSummary::keep_apart(
            &mut summaries,
            decided.filter_map(|pair| loaded.local_pair(pair)),
        );

        let mut by_digest = known_profiles(index, &summaries);
        let mut new_profiles = Vec::new();
        for (local, summary) in ProfileId::each(summaries) {
            let record = loaded.in_store[local];
            let stays_alone = !has_arrived.contains(&record)
                && index.summaries[index.profile_of(record)].digest == 0;
            if stays_alone {
                continue;
            }
            let known = by_digest.entry(summary.digest).or_insert(ProfileId::NONE);
            if *known == ProfileId::NONE || summary.digest == 0 {
                *known = ProfileId::new(index.summaries.len());
                index.summaries.push(summary);
                new_profiles.push(local);
            }
            index.placements[record].profile = *known;
        }
        Ok(Self { loaded, new_profiles })
    }

    /// Returns the pairs of profiles to score, and the records of every profile in the store. It
    /// also saves the new profiles' blocking keys and values, for later syncs to find.
    pub fn candidates(
        &self,
        tx: &mut Transaction,
        index: &Index,
    ) -> Result<(Vec<Pair>, Lists<RecordId>)> {
        if self.new_profiles.is_empty() {
            return Ok((Vec::new(), index.members()));
        }
        let LoadedProfiles { matcher, profiles, .. } = &self.loaded;
        let generator = matcher.keys(profiles);
        let searches = StoredSearch::all(matcher.config(), profiles);
        let first = ProfileId::new(index.summaries.len() - self.new_profiles.len());
        let (mut new, members) = rayon::join(
            || NewProfiles::new(&generator, &searches, &self.new_profiles, first),
            || index.members(),
        );

        let hits =
            pages::scan_lists(tx, PageKind::Vocabulary, |entries| new.queries.scan(entries))?;
        let entries = new.link_by_spelling(hits.into_iter().flatten().collect());
        pages::add_lists(tx, PageKind::Vocabulary, &entries)?;
        self.link_by_meaning(tx, &mut new)?;
        pages::add_lists(tx, PageKind::Keys, &generator.short_keys(&self.new_profiles))?;

        let blocks = new.blocks();
        let memberships = memberships(tx, index, |key| blocks.get(key).copied())?;
        let order = |profile: ProfileId| {
            (!members[profile].is_empty()).then(|| index.summaries[profile].order)
        };
        let cluster = |profile: ProfileId| {
            (profile < first).then(|| index.placements[members[profile][0]].cluster_id)
        };
        Ok((new.pairs(&blocks, &memberships, order, cluster), members))
    }

    /// Links each new profile to the stored texts whose embeddings are nearest to its text's.
    fn link_by_meaning(&self, tx: &mut Transaction, new: &mut NewProfiles) -> Result<()> {
        let config = self.loaded.matcher.config();
        let Some(field) = meaning_recipe(config).map(|recipe| &self.loaded.profiles[&recipe])
        else {
            return Ok(());
        };
        let mut texts = IndexSet::<ValueId>::new();
        let text_of = |&local: &ProfileId| Some(texts.insert_full(field.first(local)?).0);
        let positions: Vec<Option<usize>> = self.new_profiles.iter().map(text_of).collect();
        let wanted = Vec::from_iter(
            texts
                .iter()
                .map(|&value| (hash_text(&field.values[value]), field.embeddings.of(value))),
        );

        for rule in &config.blocking {
            let Rule::Semantic(rule) = rule else { continue };
            let query =
                Query { count: count_one_way(rule.count), least: rule.min_similarity as f32 };
            let nearest = vectors::nearest(tx, &wanted, query)?;
            for (new_profile, text) in positions.iter().enumerate() {
                if let &Some(text) = text {
                    new.link_by_meaning(new_profile, wanted[text].0, &nearest[text], rule);
                }
            }
        }
        Ok(())
    }
}

/// Maps the digest of each of `summaries` to the stored profile with that digest. The result is
/// `ProfileId::NONE` if there is no such profile, or if it no longer has any records.
fn known_profiles(index: &Index, summaries: &[ProfileSummary]) -> HashMap<u64, ProfileId> {
    let mut by_digest: HashMap<_, _> =
        summaries.iter().map(|summary| (summary.digest, ProfileId::NONE)).collect();
    let mut is_live = vec![false; index.summaries.len()];
    index.placed().for_each(|(_, placement)| is_live[placement.profile] = true);
    for (profile, summary) in
        ProfileId::each(&index.summaries).filter(|&(profile, _)| is_live[profile])
    {
        by_digest.get_mut(&summary.digest).into_iter().for_each(|known| *known = profile);
    }
    by_digest
}

/// Scans the blocking keys of all the store's profiles, and returns a block's number and a profile
/// for each key that is wanted. `block` returns the number for a wanted key, and otherwise `None`.
fn memberships(
    tx: &mut Transaction,
    index: &Index,
    block: impl Fn(u32) -> Option<u32> + Sync,
) -> Result<Vec<(u32, ProfileId)>> {
    let pages = pages::scan_lists(tx, PageKind::Keys, |profiles| {
        let mut found = Vec::new();
        let mut count = 0;
        for keys in profiles {
            found.extend(keys.iter().filter_map(|&key| Some((block(key)?, count))));
            count += 1;
        }
        (found, count)
    })?;
    let mut memberships = Vec::new();
    let mut start = 0;
    for (found, count) in pages {
        memberships
            .extend(found.into_iter().map(|(block, in_page)| (block, ProfileId(start + in_page))));
        start += count;
    }
    if start as usize == index.summaries.len() { Ok(memberships) } else { Err(tx.damaged()) }
}
