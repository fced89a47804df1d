//! The store's records and profiles as matching sees them. Reading these packed pages whole takes far
//! less than a search for each key would, and a run only adds a few at the end.

pub(super) mod loaded;
pub(super) mod vectors;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;

use super::db::tables::PAGES;
use super::db::{Action, row};
use super::transaction::{PageKind, Transaction};
use crate::Result;
use crate::model::Edge;
use crate::packed::Lists;

/// A page is about this many 32-bit words.
const PAGE_WORDS: usize = 1 << 16;
const PLACEMENTS_PER_PAGE: usize = 1 << 13;

/// The profile of a record that is erased, or not yet placed.
pub(super) const NO_PROFILE: u32 = u32::MAX;

/// A record's place.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Placement {
    pub version: u32,
    pub profile: u32,
    /// Zero until it has one.
    pub cluster_id: u32,
}

impl Placement {
    pub const EMPTY: Self = Self { version: 0, profile: NO_PROFILE, cluster_id: 0 };

    pub fn is_placed(self) -> bool {
        self.profile != NO_PROFILE
    }
}

/// What is known of a profile without reading it.
#[derive(Clone, Copy)]
pub(super) struct ProfileSummary {
    /// Of its cleaned values; zero if equal records are not to be copies of it.
    pub digest: u64,
    /// Sorts as its name does, nearly.
    pub order: u64,
    /// Of its identifiers; zero if it has none.
    pub identity: u32,
    pub completeness: u32,
}

/// A profile stays after its last record has left it, until the index is compacted.
#[derive(Default)]
pub(super) struct Index {
    /// By record.
    pub placements: Vec<Placement>,
    /// By profile.
    pub summaries: Vec<ProfileSummary>,
    /// The scored pairs of profiles that may matter, in no order.
    pub edges: Vec<Edge>,
    /// The seats as the run found them.
    pub before: Vec<Placement>,
    /// How many heads and edges are in the database, unless it has no index.
    saved: Option<(usize, usize)>,
}

impl Index {
    pub fn read(tx: &mut Transaction) -> Result<Self> {
        let placements = read_items(tx, PageKind::Placements, |[version, profile, cluster_id]| Placement {
            version,
            profile,
            cluster_id,
        })?;
        let summaries = read_items(tx, PageKind::Summaries, |[a, b, c, d, identity, completeness]| {
            let [digest, order] = [(a, b), (c, d)].map(|(low, high)| u64::from(high) << 32 | u64::from(low));
            ProfileSummary { digest, order, identity, completeness }
        })?;
        let edges = read_items(tx, PageKind::Edges, |[left, right, weight]| Edge {
            left,
            right,
            weight: f32::from_bits(weight),
        })?;
        let is_sound = |placement: &Placement| {
            (placement.profile as usize) < summaries.len() && placement.cluster_id <= tx.state.last_cluster_id
        };
        if placements.iter().filter(|placement| is_sound(placement)).count() != tx.state.records
            || placements.iter().any(|placement| placement.is_placed() && !is_sound(placement))
            || edges.iter().any(|edge| edge.left.max(edge.right) as usize >= summaries.len())
        {
            return Err(tx.damaged());
        }
        Ok(Self {
            before: placements.clone(),
            saved: Some((summaries.len(), edges.len())),
            placements,
            summaries,
            edges,
        })
    }

    /// Empties the database's index, so that this one is written whole.
    pub fn start_over(&mut self, tx: &mut Transaction) -> Result<()> {
        self.saved = None;
        [PageKind::Placements, PageKind::Summaries, PageKind::Edges, PageKind::Keys, PageKind::Vocabulary]
            .into_iter()
            .try_for_each(|kind| tx.clear(kind))
    }

    pub fn write(&mut self, tx: &mut Transaction) -> Result<()> {
        let mut before = self.before.chunks(PLACEMENTS_PER_PAGE).filter(|_| self.saved.is_some());
        for (placements, number) in self.placements.chunks(PLACEMENTS_PER_PAGE).zip(0..) {
            let action = match before.next() {
                Some(before) if before == placements => continue,
                Some(_) => Action::Update(&["bytes"]),
                None => Action::Insert,
            };
            let bytes = bytes_of(
                placements
                    .iter()
                    .map(|placement| [placement.version, placement.profile, placement.cluster_id]),
            );
            tx.database.write(&PAGES, action, [row![PageKind::Placements.page(number), &*bytes]])?;
        }
        let saved = self.saved.unwrap_or_default();
        add_items(
            tx,
            PageKind::Summaries,
            &self.summaries[saved.0..],
            |&ProfileSummary { digest, order, identity, completeness }| {
                [
                    digest as u32,
                    (digest >> 32) as u32,
                    order as u32,
                    (order >> 32) as u32,
                    identity,
                    completeness,
                ]
            },
        )?;
        add_items(tx, PageKind::Edges, &self.edges[saved.1..], |edge| {
            [edge.left, edge.right, edge.weight.to_bits()]
        })
    }

    /// Each record that has a place, with it.
    pub fn placed(&self) -> impl Iterator<Item = (u32, Placement)> + Clone {
        (0..).zip(self.placements.iter().copied()).filter(|(_, placement)| placement.is_placed())
    }

    /// Each profile's records, in order.
    pub fn members(&self) -> Lists<u32> {
        Lists::grouped(
            self.summaries.len(),
            self.placed().map(|(record, placement)| (placement.profile, record)),
        )
    }

    /// For each profile, the cluster of its first record; zero if it has none yet, or any more.
    pub fn cluster_ids(&self) -> Vec<u32> {
        let mut ids = vec![0; self.summaries.len()];
        self.placements
            .iter()
            .rev()
            .filter(|placement| placement.is_placed())
            .for_each(|placement| ids[placement.profile as usize] = placement.cluster_id);
        ids
    }

    /// Where the run found a record.
    pub fn placement_before(&self, record: u32) -> Placement {
        self.before.get(record as usize).copied().unwrap_or(Placement::EMPTY)
    }

    /// Drops every trace of the profiles that have no records. The index is then to be written.
    pub fn compact(&mut self, tx: &mut Transaction) -> Result<()> {
        let (mut numbers, mut summaries) = (vec![NO_PROFILE; self.summaries.len()], Vec::new());
        for (profile, _) in self.members().iter().enumerate().filter(|(_, records)| !records.is_empty()) {
            numbers[profile] = summaries.len() as u32;
            summaries.push(self.summaries[profile]);
        }
        let renumber =
            |profile: &mut u32| *profile = numbers.get(*profile as usize).copied().unwrap_or(NO_PROFILE);
        self.summaries = summaries;
        self.placements.iter_mut().for_each(|placement| renumber(&mut placement.profile));
        self.edges.iter_mut().flat_map(|edge| [&mut edge.left, &mut edge.right]).for_each(renumber);
        self.edges.retain(|edge| edge.left.max(edge.right) != NO_PROFILE);

        let (keys, vocabulary) = (read_lists(tx, PageKind::Keys)?, read_lists(tx, PageKind::Vocabulary)?);
        let live = keys.iter().zip(&numbers).filter(|&(_, &number)| number != NO_PROFILE);
        let keys: Lists<u32> = live.map(|(own, _)| own.iter().copied()).collect();
        let held: HashSet<u32> = keys.items().iter().copied().collect();
        let live = vocabulary.iter().filter(|entry| entry.first().is_some_and(|key| held.contains(key)));
        let vocabulary: Lists<u32> = live.map(|entry| entry.iter().copied()).collect();
        self.start_over(tx)?;
        add_lists(tx, PageKind::Keys, &keys)?;
        add_lists(tx, PageKind::Vocabulary, &vocabulary)
    }
}

fn bytes_of<const WORDS: usize>(items: impl Iterator<Item = [u32; WORDS]>) -> Vec<u8> {
    items.map(|words| words.map(u32::to_le_bytes)).collect::<Vec<_>>().into_flattened().into_flattened()
}

fn read_items<T, const WORDS: usize>(
    tx: &mut Transaction,
    kind: PageKind,
    item: impl Fn([u32; WORDS]) -> T,
) -> Result<Vec<T>> {
    // Room for a run's additions too, since growing would copy them all.
    let mut items = Vec::with_capacity(tx.bytes_of_pages(kind)? / (4 * WORDS) * 5 / 4);
    tx.read_pages(kind, |page| {
        let stored: &[[[u8; 4]; WORDS]] = page.as_chunks().0.as_chunks().0;
        items.extend(stored.iter().map(|words| item(words.map(u32::from_le_bytes))));
    })?;
    Ok(items)
}

fn add_items<T, const WORDS: usize>(
    tx: &mut Transaction,
    kind: PageKind,
    items: &[T],
    words: impl Fn(&T) -> [u32; WORDS],
) -> Result<()> {
    tx.add_pages(kind, items.chunks(PAGE_WORDS / WORDS).map(|items| bytes_of(items.iter().map(&words))))
}

/// A list is stored as its length and its items.
pub(super) fn add_lists(tx: &mut Transaction, kind: PageKind, lists: &Lists<u32>) -> Result<()> {
    let mut lists = lists.iter();
    let page = || {
        let mut words = Vec::new();
        while let Some(list) = (words.len() < PAGE_WORDS).then(|| lists.next()).flatten() {
            words.push(list.len() as u32);
            words.extend(list);
        }
        (!words.is_empty()).then(|| bytes_of(words.into_iter().map(|word| [word])))
    };
    tx.add_pages(kind, std::iter::from_fn(page))
}

/// What `look` makes of each page's lists, in order. Pages are looked at while the next are read.
pub(super) fn scan_lists<T: Send>(
    tx: &mut Transaction,
    kind: PageKind,
    look: impl Fn(&mut dyn Iterator<Item = &[u32]>) -> T + Sync,
) -> Result<Vec<T>> {
    const MOST_WAITING: usize = 4;
    let (seen, waiting) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
    let look = |number: usize, words: Vec<u32>| {
        let mut rest = &words[..];
        let own = look(&mut std::iter::from_fn(|| {
            rest.split_off_first().and_then(|&length| rest.split_off(..length as usize))
        }));
        seen.lock().unwrap_or_else(PoisonError::into_inner).push((number, own));
        waiting.fetch_sub(1, Relaxed);
    };
    let (look, mut number) = (&look, 0);
    rayon::in_place_scope(|scope| {
        tx.read_pages(kind, |page| {
            let words = page.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            number += 1;
            if waiting.fetch_add(1, Relaxed) < MOST_WAITING {
                scope.spawn(move |_| look(number, words))
            } else {
                look(number, words)
            }
        })
    })?;
    let mut seen = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
    seen.sort_unstable_by_key(|&(number, _)| number);
    Ok(seen.into_iter().map(|(_, own)| own).collect())
}

fn read_lists(tx: &mut Transaction, kind: PageKind) -> Result<Lists<u32>> {
    let (pages, mut all) =
        (scan_lists(tx, kind, |lists| lists.map(|list| list.iter().copied()).collect())?, Lists::default());
    pages.iter().for_each(|page| all.append(page));
    Ok(all)
}
