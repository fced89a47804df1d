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
use crate::base::seeded::hash_text;
use crate::config::Rule;
use crate::prepare::field::meaning_recipe;
use crate::prepare::semantic::Query;
use crate::resolve::labels::Label;
use crate::score::block::NewProfiles;
use crate::score::block::search::stored::{Neighbourhood, Queries, StoredSearch, count_one_way};
use crate::store::index::maps::{BLOCKS, POSTINGS, VOCABULARY};
use crate::store::index::prepared::PreparedProfiles;
use crate::store::index::summary::ProfileSummary;
use crate::store::index::{Index, vectors};
use crate::store::ingest::changes::Arrival;
use crate::store::transaction::Transaction;

/// A sync's new and changed records, cleaned and ready for blocking.
pub(crate) struct Arrivals {
    pub prepared: PreparedProfiles<RecordId>,
    /// The ids in `prepared` of the profiles that are new to the store. The same profiles are the
    /// last ones in the store's index, in the same order.
    new_profiles: Vec<ProfileId>,
}

impl Arrivals {
    /// Cleans the new and changed records, and enters each one's profile in the index. Those
    /// records and the decided ones must be loaded.
    pub fn place(
        tx: &mut Transaction,
        index: &mut Index,
        arrivals: &[Arrival],
        decisions: &[Label],
    ) -> Result<Self> {
        arrivals.iter().for_each(|arrival| index.set_version(arrival.record, arrival.version));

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
        let versions = records.map(|record| (index.placement(record).version, record));
        let prepared = PreparedProfiles::of_versions(tx, versions.collect())?;
        let mut summaries = ProfileSummary::of_all(prepared.matcher.config(), &prepared.profiles);
        ProfileSummary::keep_apart(
            &mut summaries,
            decided.filter_map(|pair| prepared.local_pair(pair)),
        );

        let mut by_digest = known_profiles(tx, index, &summaries)?;
        let mut new_profiles = Vec::new();
        for (local, summary) in ProfileId::each(summaries) {
            let record = prepared.in_store[local];
            let stays_alone = !has_arrived.contains(&record)
                && index.summary(index.profile_of(record)).digest == 0;
            if stays_alone {
                continue;
            }
            let known = by_digest.entry(summary.digest).or_insert(ProfileId::NONE);
            if *known == ProfileId::NONE || summary.digest == 0 {
                *known = index.add_profile(summary);
                new_profiles.push(local);
            }
            index.set_profile(record, *known);
        }
        Ok(Self { prepared, new_profiles })
    }

    /// Returns the pairs of profiles to score, all of which it has loaded. It also saves the new
    /// profiles' blocking keys and values, for each other and for later syncs to find.
    pub fn candidates(&self, tx: &mut Transaction, index: &mut Index) -> Result<Vec<Pair>> {
        if self.new_profiles.is_empty() {
            return Ok(Vec::new());
        }
        let PreparedProfiles { matcher, profiles, .. } = &self.prepared;
        let generator = matcher.keys(profiles);
        let searches = StoredSearch::all(matcher.config(), profiles);
        let mut new = NewProfiles::new(&generator, &searches, &self.new_profiles, index.first_new);
        new.link_by_spelling(search(tx, &new.queries)?);
        self.link_by_meaning(tx, &mut new)?;

        BLOCKS.add(tx, generator.stored_blocks(&self.new_profiles, index.first_new))?;
        let blocks = BLOCKS.find(tx, new.blocks())?;
        index.load_profiles(tx, blocks.items().iter().copied().map(ProfileId))?;
        let is_live = |profile| !index.members(profile).is_empty();
        let order = |profile| is_live(profile).then(|| index.summary(profile).order);
        let cluster = |profile| (profile < index.first_new).then(|| index.cluster_of(profile));
        Ok(new.pairs(&blocks, order, cluster))
    }

    /// Links each new profile to the stored texts whose embeddings are nearest to its text's.
    fn link_by_meaning(&self, tx: &mut Transaction, new: &mut NewProfiles) -> Result<()> {
        let config = self.prepared.matcher.config();
        let Some(field) = meaning_recipe(config).map(|recipe| &self.prepared.profiles[&recipe])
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

/// Finds the stored profiles that have records and may have the digests of some `summaries`, and
/// returns them by their digests.
fn known_profiles(
    tx: &mut Transaction,
    index: &mut Index,
    summaries: &[ProfileSummary],
) -> Result<HashMap<u64, ProfileId>> {
    let found = index.load_by_summary(tx, summaries.iter().filter_map(|it| it.digest_key()))?;
    let live = found.into_iter().filter(|&profile| !index.members(profile).is_empty());
    Ok(live.map(|profile| (index.summary(profile).digest, profile)).collect())
}

/// Adds the new values to the store's vocabulary, and finds the values that are spelt most like
/// each.
fn search(tx: &mut Transaction, queries: &Queries) -> Result<Vec<Neighbourhood>> {
    let postings = POSTINGS.find(tx, queries.features())?;
    let unknown = queries.unknown(&postings);
    VOCABULARY.add(tx, unknown.entries)?;
    POSTINGS.add(tx, unknown.postings.clone())?;
    let shortlists = queries.shortlists(&postings.followed_by(unknown.postings, true));
    let entries = VOCABULARY.find(tx, shortlists.items().iter().copied())?;
    Ok(queries.answers(&shortlists, &entries))
}
