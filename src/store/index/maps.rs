//! The maps that make up a stored index, and how they are purged.

use foldhash::HashSet;

use super::segments::StoredMap;
use crate::Result;
use crate::base::packed::{IdMap, KeyedLists, Lists};
use crate::store::transaction::Transaction;
use crate::store::transaction::pages::PageKind;

/// For a record, its profile. The list is empty for an erased record.
pub(super) const PLACEMENTS: StoredMap = StoredMap::replacing(PageKind::Placements);

/// For a profile, its summary, and then the number, version and cluster of each of its records.
pub(super) const PROFILES: StoredMap = StoredMap::replacing(PageKind::Profiles);

/// For a cluster, the number and the profile of each of its records.
pub(super) const CLUSTERS: StoredMap = StoredMap::replacing(PageKind::Clusters);

/// For a profile, the other end and the weight of each of its edges. So each edge is here twice.
pub(super) const EDGES: StoredMap = StoredMap::accumulating(PageKind::Edges);

/// For a key of a summary's digest or tie, the profiles that have it.
pub(super) const DIGESTS: StoredMap = StoredMap::accumulating(PageKind::Digests);

/// For a blocking key, the profiles that have it.
pub(crate) const BLOCKS: StoredMap = StoredMap::accumulating(PageKind::Blocks);

/// For a searched value, its entry, which starts with its blocking key.
pub(crate) const VOCABULARY: StoredMap = StoredMap::replacing(PageKind::Vocabulary);

/// For a word or an n-gram, the searched values that have it among their rarest.
pub(crate) const POSTINGS: StoredMap = StoredMap::accumulating(PageKind::Postings);

/// Removes every trace of the profiles that have no records left: their summaries, edges, keys and
/// values. `summary_words` is the length of such a profile's list.
pub(super) fn purge(tx: &mut Transaction, summary_words: usize) -> Result<()> {
    let mut live = IdMap::default();
    for profile in keep_lists(tx, PROFILES, |list| list.len() > summary_words)? {
        live.insert(profile, ());
    }
    let is_live = |profile: u32| live.position(profile).is_some();
    keep_lists(tx, PLACEMENTS, |list| !list.is_empty())?;
    keep_lists(tx, CLUSTERS, |list| !list.is_empty())?;
    keep_items(tx, EDGES, |profile, &[other, _]| is_live(profile) && is_live(other))?;
    keep_items(tx, DIGESTS, |_, &[profile]| is_live(profile))?;
    let blocks = HashSet::from_iter(keep_items(tx, BLOCKS, |_, &[profile]| is_live(profile))?);
    let has_holders = |entry: &[u32]| entry.first().is_some_and(|key| blocks.contains(key));
    let values = HashSet::from_iter(keep_lists(tx, VOCABULARY, has_holders)?);
    keep_items(tx, POSTINGS, |_, [value]| values.contains(value)).map(drop)
}

/// Removes the lists that `keep` rejects, and returns the keys that are left.
fn keep_lists(
    tx: &mut Transaction,
    map: StoredMap,
    keep: impl Fn(&[u32]) -> bool + Sync,
) -> Result<Vec<u32>> {
    rewrite(tx, map, |_, list, kept| kept.extend(if keep(list) { list } else { &[] }))
}

/// Removes the items that `keep` rejects, given their key, and returns the keys that have any left.
fn keep_items<const WORDS: usize>(
    tx: &mut Transaction,
    map: StoredMap,
    keep: impl Fn(u32, &[u32; WORDS]) -> bool + Sync,
) -> Result<Vec<u32>> {
    rewrite(tx, map, |key, list, kept| {
        kept.extend(list.as_chunks().0.iter().filter(|item| keep(key, item)).flatten());
    })
}

/// Replaces each list with what `copy_kept` copies from it, and returns the keys that have any left.
fn rewrite(
    tx: &mut Transaction,
    map: StoredMap,
    copy_kept: impl Fn(u32, &[u32], &mut Vec<u32>) + Sync,
) -> Result<Vec<u32>> {
    let all = map.read_all(tx)?;
    let all = Vec::from_iter(all.iter());
    let lists =
        Lists::build(all.len(), || (), |(), at, kept| copy_kept(all[at].0, all[at].1, kept));
    let kept = all.iter().zip(lists.iter()).filter(|(_, list)| !list.is_empty());
    let kept = KeyedLists::from_iter(kept.map(|(&(key, _), list)| (key, list.iter().copied())));
    map.replace(tx, &kept)?;
    Ok(kept.keys().to_vec())
}
