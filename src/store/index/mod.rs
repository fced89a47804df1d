//! What a store derives from its records: profiles, blocking keys, scored pairs and frequencies.
//!
//! All of this depends on how values are cleaned, and [`build`] can make all of it again from the
//! records. It is packed into large database rows called pages, which a later sync reads whole and
//! appends to.

pub(super) mod build;
pub(super) mod loaded;
pub(super) mod summary;
pub(super) mod vectors;

use foldhash::HashSet;

use summary::ProfileSummary;

use super::db::tables::PAGES;
use super::db::{Action, row};
use super::given::state::VersionId;
use super::transaction::Transaction;
use super::transaction::pages::{self, PageKind};
use crate::Result;
use crate::base::ids::{ClusterId, ProfileId, RecordId};
use crate::base::packed::Lists;
use crate::score::model::Edge;

const PLACEMENTS_PER_PAGE: usize = 1 << 13;

/// A record's current version, its profile and its cluster.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Placement {
    pub version: VersionId,
    pub profile: ProfileId,
    pub cluster_id: ClusterId,
}

impl Placement {
    /// The placement of a record that has been erased, or that has just arrived and has no profile
    /// yet.
    pub const EMPTY: Self =
        Self { version: VersionId(0), profile: ProfileId::NONE, cluster_id: ClusterId::UNASSIGNED };

    /// Whether the record has a profile.
    pub fn is_placed(self) -> bool {
        self.profile != ProfileId::NONE
    }

    fn to_words(self) -> [u32; 3] {
        [self.version.0, self.profile.0, self.cluster_id.0]
    }

    fn from_words([version, profile, cluster_id]: [u32; 3]) -> Self {
        Self {
            version: VersionId(version),
            profile: ProfileId(profile),
            cluster_id: ClusterId(cluster_id),
        }
    }
}

/// The part of a store's index that a sync holds in memory. A profile whose last record has left it
/// stays in the index until `compact` is called.
#[derive(Default)]
pub(super) struct Index {
    /// The version, profile and cluster of each record, indexed by the record's id.
    pub placements: Vec<Placement>,
    /// The summary of each profile, indexed by the profile's id.
    pub summaries: Vec<ProfileSummary>,
    /// The scored pairs of profiles that are likely enough to be worth keeping, in no particular
    /// order.
    pub edges: Vec<Edge>,
    /// A copy of `placements` from the start of this run, which shows what the run has changed.
    pub before: Vec<Placement>,
    /// How much of this index the database already has, or `None` if it has nothing of it.
    saved: Option<Saved>,
}

/// How many summaries and edges are already in the database. Only later ones need to be written.
#[derive(Clone, Copy, Default)]
struct Saved {
    summaries: usize,
    edges: usize,
}

impl Index {
    pub fn read(tx: &mut Transaction) -> Result<Self> {
        let placements = pages::read_items(tx, PageKind::Placements, Placement::from_words)?;
        let summaries = pages::read_items(tx, PageKind::Summaries, ProfileSummary::from_words)?;
        let edges = pages::read_items(tx, PageKind::Edges, |[left, right, weight]| Edge {
            left: ProfileId(left),
            right: ProfileId(right),
            weight: f32::from_bits(weight),
        })?;

        let is_sound = |placement: &Placement| {
            placement.profile.index() < summaries.len()
                && placement.cluster_id <= tx.state.last_cluster_id
        };
        if placements.iter().filter(|placement| is_sound(placement)).count() != tx.state.records
            || placements.iter().any(|placement| placement.is_placed() && !is_sound(placement))
            || edges.iter().any(|edge| edge.left.max(edge.right).index() >= summaries.len())
        {
            return Err(tx.damaged());
        }
        let saved = Some(Saved { summaries: summaries.len(), edges: edges.len() });
        Ok(Self { before: placements.clone(), saved, placements, summaries, edges })
    }

    /// Deletes the index from the database. The frequencies and the embeddings are kept.
    fn clear(tx: &mut Transaction) -> Result<()> {
        use PageKind::{Edges, Keys, Placements, Summaries, Vocabulary};
        [Placements, Summaries, Edges, Keys, Vocabulary]
            .into_iter()
            .try_for_each(|kind| tx.clear(kind))
    }

    /// Saves the changes to the index: the pages of placements that differ, and new summaries and
    /// edges.
    pub fn write(&self, tx: &mut Transaction) -> Result<()> {
        let mut before = self.before.chunks(PLACEMENTS_PER_PAGE).filter(|_| self.saved.is_some());
        for (placements, number) in self.placements.chunks(PLACEMENTS_PER_PAGE).zip(0..) {
            let action = match before.next() {
                Some(before) if before == placements => continue,
                Some(_) => Action::Update(&["bytes"]),
                None => Action::Insert,
            };
            let bytes = pages::bytes_of(placements.iter().map(|placement| placement.to_words()));
            tx.database.write(
                &PAGES,
                action,
                [row![PageKind::Placements.page(number), &*bytes]],
            )?;
        }
        let saved = self.saved.unwrap_or_default();
        pages::add_items(tx, PageKind::Summaries, &self.summaries[saved.summaries..], |summary| {
            summary.to_words()
        })?;
        pages::add_items(tx, PageKind::Edges, &self.edges[saved.edges..], |edge| {
            [edge.left.0, edge.right.0, edge.weight.to_bits()]
        })
    }

    pub fn profile_of(&self, record: RecordId) -> ProfileId {
        self.placements[record].profile
    }

    /// Returns each record that has a profile, with its placement.
    pub fn placed(&self) -> impl DoubleEndedIterator<Item = (RecordId, Placement)> + Clone {
        let records = RecordId::all(self.placements.len()).zip(self.placements.iter().copied());
        records.filter(|(_, placement)| placement.is_placed())
    }

    /// Returns the records that have each profile, in the order of their ids.
    pub fn members(&self) -> Lists<RecordId> {
        Lists::grouped(
            self.summaries.len(),
            self.placed().map(|(record, placement)| (placement.profile, record)),
        )
    }

    /// Returns the cluster of each profile's first record. A profile that has no records, or whose
    /// first record is not clustered yet, gets `ClusterId::UNASSIGNED`.
    pub fn cluster_ids(&self) -> Vec<ClusterId> {
        let mut ids = vec![ClusterId::UNASSIGNED; self.summaries.len()];
        self.placed()
            .rev()
            .for_each(|(_, placement)| ids[placement.profile] = placement.cluster_id);
        ids
    }

    /// Returns the placement that a record had at the start of this run.
    pub fn placement_before(&self, record: RecordId) -> Placement {
        self.before.get(record.index()).copied().unwrap_or(Placement::EMPTY)
    }

    /// Removes the profiles that have no records, with their edges, keys and values, and renumbers
    /// the other profiles. The caller must call `write` afterwards.
    pub fn compact(&mut self, tx: &mut Transaction) -> Result<()> {
        let mut renumbered = vec![ProfileId::NONE; self.summaries.len()];
        let mut summaries = Vec::new();
        for (profile, _) in
            ProfileId::each(self.members().iter()).filter(|(_, records)| !records.is_empty())
        {
            renumbered[profile] = ProfileId::new(summaries.len());
            summaries.push(self.summaries[profile]);
        }
        let renumber = |profile: &mut ProfileId| {
            *profile = renumbered.get(profile.index()).copied().unwrap_or(ProfileId::NONE);
        };
        self.summaries = summaries;
        self.placements.iter_mut().for_each(|placement| renumber(&mut placement.profile));
        self.edges.iter_mut().flat_map(|edge| [&mut edge.left, &mut edge.right]).for_each(renumber);
        self.edges.retain(|edge| edge.left.max(edge.right) != ProfileId::NONE);

        let keys = pages::read_lists(tx, PageKind::Keys)?;
        let live = keys.iter().zip(&renumbered).filter(|&(_, &profile)| profile != ProfileId::NONE);
        let keys: Lists<u32> = live.map(|(of_profile, _)| of_profile.iter().copied()).collect();
        let held: HashSet<u32> = keys.items().iter().copied().collect();
        let vocabulary = pages::read_lists(tx, PageKind::Vocabulary)?;
        let live =
            vocabulary.iter().filter(|entry| entry.first().is_some_and(|key| held.contains(key)));
        let vocabulary: Lists<u32> = live.map(|entry| entry.iter().copied()).collect();

        self.saved = None;
        Self::clear(tx)?;
        pages::add_lists(tx, PageKind::Keys, &keys)?;
        pages::add_lists(tx, PageKind::Vocabulary, &vocabulary)
    }
}
