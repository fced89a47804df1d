//! The review queue: the questions that are most worth a person's time, for folders and stores
//! alike.
//!
//! A near miss is a pair of clusters that almost merged, and a doubtful merge is a cluster with a
//! loosely held part. An entry's priority is how many records an answer is expected to put right
//! or, if records have a [worth](super::worth), how much it is expected to mend their ranking.
//!
//! An answer moves whole clusters. So the pair that is shown is not the closest, which may be two
//! stray records, but a pair whose names are typical of both clusters.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::UnionFind;
use super::worth::{Standings, worth_moved, worth_together};
use crate::base::ids::{Id, Pair, ProfileId, ordered};
use crate::base::packed::IdMap;
use crate::score::compare::Comparers;
use crate::score::model::{Edge, probability, weight};

/// The queue never questions a merge whose edge has at least this probability.
const BEYOND_DOUBT: f64 = 0.999;

/// An edge between two clusters counts for at most this match weight. If clustering did not follow
/// a stronger edge, the other pairs across the two clusters must have spoken against it.
const MOST_NEAR_MISS_WEIGHT: f32 = 2.0;

/// A near miss's priority is multiplied by the typicality of its shown pair, raised to this power.
/// Typicality is the share of the pairs across two clusters that have the shown pair's names.
const TYPICALITY_POWER: f64 = 0.4;

/// The queue shows the pair for which probability to this power, times typicality, is highest. A
/// power well below 1 makes typical names count for more than a high probability.
const PROBABILITY_POWER: f64 = 0.3;

/// What the review queue needs to know about each profile.
pub(crate) trait Members: Sync {
    /// Returns how many records a profile stands for.
    fn copies(&self, profile: ProfileId) -> usize;

    /// Returns a number that two profiles share only if they have the same name.
    fn name(&self, profile: ProfileId) -> u64;

    /// Returns whether the queue goes by what records are worth, and not by their number.
    fn has_worth(&self) -> bool {
        false
    }

    /// Returns what a profile's records are worth, or `None` if their source has no amounts.
    fn worth_of(&self, _: ProfileId) -> Option<f64> {
        None
    }
}

#[derive(Clone, Copy)]
pub(crate) struct QueueEntry<C> {
    /// The two clusters that the question is about, the lower first. For a doubtful merge, the same
    /// cluster is given twice.
    pub clusters: (C, C),
    /// The pair of profiles that the reviewer is asked about.
    pub shown: Edge,
    /// How much depends on the answer, in records or in worth.
    pub stake: f64,
    pub priority: f64,
}

pub(crate) struct ReviewQueue<C> {
    pub entries: Vec<QueueEntry<C>>,
}

impl<C: Id> ReviewQueue<C> {
    /// Makes an entry for each pair of clusters that has an [open edge](open_edges): an edge that
    /// is worth a review and that no decision has settled.
    pub fn of_near_misses(
        edges: &[Edge],
        is_worth_review: impl Fn(&Edge) -> bool + Sync,
        cluster_of: &[C],
        members: &impl Members,
        apart: &[Pair],
    ) -> Self {
        let open = open_edges(edges, is_worth_review, cluster_of, apart);
        let standings = standings(cluster_of, members);
        let entry = |border: Border<C>| {
            let (stake, importance) = match &standings {
                Some(standings) => {
                    let moved = worth_moved(border.worth);
                    (moved, standings.importance(moved, &[border.sides.0, border.sides.1]))
                }
                None => (border.records_at_stake(), border.records_at_stake()),
            };
            let chance = tempered(border.shown.weight.min(MOST_NEAR_MISS_WEIGHT));
            QueueEntry {
                clusters: border.sides,
                shown: border.shown,
                stake,
                priority: importance * chance * border.typicality.powf(TYPICALITY_POWER),
            }
        };
        Self {
            entries: Border::of_edges(open, cluster_of, members).into_iter().map(entry).collect(),
        }
    }

    /// Makes entries for the loosely held parts of clusters.
    ///
    /// Each cluster is cut into cores, which are held together by edges beyond doubt or by
    /// decisions. The entries ask about the ties between those cores.
    pub fn of_doubtful_merges(
        edges: &[Edge],
        cluster_of: &[C],
        members: &impl Members,
        together: &[Pair],
    ) -> Self {
        let sure = weight(BEYOND_DOUBT) as f32;
        let inside = edges.iter().filter(|edge| cluster_of[edge.left] == cluster_of[edge.right]);
        let firm = inside.clone().filter(|edge| edge.weight >= sure).map(Edge::ends);
        let core_of = UnionFind::labels(cluster_of.len(), firm.chain(together.iter().copied()));
        let loose = inside.filter(|edge| core_of[edge.left] != core_of[edge.right]);

        let holds = Border::of_edges(loose.copied().collect(), &core_of, members);
        let holds = match members.has_worth() {
            true => holds_by_worth(holds, cluster_of.len()),
            false => holds_by_records(holds),
        };
        let standings = standings(cluster_of, members);
        let entry = |(shown, stake): (Edge, f64)| {
            let cluster = cluster_of[shown.left];
            let importance =
                standings.as_ref().map_or(stake, |it| it.importance(stake, &[cluster]));
            // Clustering found the rest of the cluster in favour of the merge, which halves the
            // doubt. A queue by records also serves to teach, and so wants answers on both sides of
            // the threshold.
            let doubt = tempered(-shown.weight) * if members.has_worth() { 0.5 } else { 1.0 };
            QueueEntry { clusters: (cluster, cluster), shown, stake, priority: importance * doubt }
        };
        Self { entries: holds.into_iter().map(entry).collect() }
    }

    /// Removes the entries whose two clusters have conflicting identifiers. For a cluster,
    /// `identified` must return one profile for each different set of identifiers in it.
    pub fn drop_conflicting<'a>(
        &mut self,
        identified: impl Fn(C) -> &'a [ProfileId] + Sync,
        comparers: &Comparers,
    ) {
        let without_conflict = |memos: &mut _, entry: &QueueEntry<C>| {
            let (a, b) = entry.clusters;
            comparers
                .conflict_between(identified(a), identified(b), memos)
                .is_none()
                .then_some(*entry)
        };
        self.entries = self
            .entries
            .par_iter()
            .map_init(|| comparers.memos(), without_conflict)
            .flatten_iter()
            .collect();
    }

    /// Returns the entries with the highest priority first.
    pub fn ranked(mut self) -> Vec<QueueEntry<C>> {
        self.entries.par_sort_by(|a, b| b.priority.total_cmp(&a.priority));
        self.entries
    }
}

fn standings<C: Id>(cluster_of: &[C], members: &impl Members) -> Option<Standings> {
    let worth = |(profile, &cluster)| (cluster, members.worth_of(profile).unwrap_or(0.0));
    members.has_worth().then(|| Standings::of(ProfileId::each(cluster_of).map(worth)))
}

/// Returns, for every core that has a tie to a larger core, its strongest such tie and the records
/// at stake.
fn holds_by_records(mut holds: Vec<Border<ProfileId>>) -> Vec<(Edge, f64)> {
    let smaller = |hold: &Border<ProfileId>| {
        if hold.sizes[0] < hold.sizes[1] { hold.sides.0 } else { hold.sides.1 }
    };
    holds.sort_by(|a, b| {
        smaller(a).cmp(&smaller(b)).then(b.shown.weight.total_cmp(&a.shown.weight))
    });
    holds.dedup_by_key(|hold| smaller(hold));
    holds.iter().map(|hold| (hold.shown, hold.records_at_stake())).collect()
}

/// Joins the cores again from the strongest tie down, and returns each tie that joined two parts,
/// with the worth that it moved. So two valuable parts are asked about even if all that links them
/// is one stray payment.
fn holds_by_worth(mut holds: Vec<Border<ProfileId>>, profiles: usize) -> Vec<(Edge, f64)> {
    holds.sort_by(|a, b| b.shown.weight.total_cmp(&a.shown.weight));
    let mut parts = UnionFind::new(profiles);
    let mut worth_of_part = HashMap::default();
    let mut joining = Vec::new();
    for Border { sides, worth, shown, .. } in holds {
        let [a, b] = [sides.0, sides.1].map(|core| parts.find(core));
        if a != b {
            let [first, second] = [(a, worth[0]), (b, worth[1])]
                .map(|(part, of_core)| worth_of_part.remove(&part).unwrap_or(of_core));
            parts.join(a, b);
            worth_of_part.insert(parts.find(a), worth_together(first, second));
            joining.push((shown, worth_moved([first, second])));
        }
    }
    joining
}

/// Returns the edges between different clusters that are worth a review. Two clusters are left out
/// if a pair of profiles across them is in `apart`, since a person has already answered.
pub(crate) fn open_edges<C: Id>(
    edges: &[Edge],
    is_worth_review: impl Fn(&Edge) -> bool + Sync,
    cluster_of: &[C],
    apart: &[Pair],
) -> Vec<Edge> {
    let clusters_of = |(a, b): Pair| ordered(cluster_of[a], cluster_of[b]);
    let decided: HashSet<(C, C)> = apart.iter().copied().map(clusters_of).collect();
    let is_open = |edge: &&Edge| {
        let clusters = clusters_of(edge.ends());
        clusters.0 != clusters.1 && is_worth_review(edge) && !decided.contains(&clusters)
    };
    edges.par_iter().filter(is_open).copied().collect()
}

/// Turns a match weight into a cautious probability. Models are surer than they should be, so only
/// half the weight is counted.
fn tempered(weight: f32) -> f64 {
    probability(f64::from(weight) / 2.0)
}

/// Returns the match weight that the queue takes for a given chance of a match.
pub(crate) fn weight_for_chance(chance: f64) -> f32 {
    2.0 * weight(chance) as f32
}

/// A summary of the edges that run between two sets of profiles, such as two clusters.
struct Border<S> {
    /// The two sets of profiles, the lower first.
    sides: (S, S),
    /// How many records each of the two sides has.
    sizes: [usize; 2],
    /// What each of the two sides is worth, if the queue goes by worth.
    worth: [Option<f64>; 2],
    shown: Edge,
    /// The share of the record pairs across the border that have the same two names as `shown`.
    typicality: f64,
}

impl<S: Id> Border<S> {
    /// Groups edges by the two sides that they run between, and returns a border for each group,
    /// sorted by its sides. `side_of` gives the side that each profile is on.
    fn of_edges(mut edges: Vec<Edge>, side_of: &[S], members: &impl Members) -> Vec<Self> {
        let sides = |edge: &Edge| ordered(side_of[edge.left], side_of[edge.right]);
        let last = edges.iter().map(|edge| sides(edge).1.into_index()).max().unwrap_or(0);
        let mut sizes = IdMap::below(last + 1);
        let mut namesakes = HashMap::<(S, u64), usize>::default();
        let mut worth = HashMap::<S, f64>::default();
        for end in edges.iter().flat_map(|edge| [edge.left, edge.right]) {
            sizes.insert(side_of[end], 0);
        }
        for (profile, &side) in ProfileId::each(side_of) {
            if let Some(size) = sizes.get_mut(side) {
                *size += members.copies(profile);
                *namesakes.entry((side, members.name(profile))).or_default() +=
                    members.copies(profile);
                if let Some(of_profile) = members.worth_of(profile) {
                    *worth.entry(side).or_default() += of_profile;
                }
            }
        }
        let size = |side: S| sizes[side];
        let share = |end: ProfileId| {
            namesakes[&(side_of[end], members.name(end))] as f64 / size(side_of[end]).max(1) as f64
        };
        let border = |across: &[Edge]| {
            let judged =
                across.iter().rev().map(|&edge| (edge, share(edge.left) * share(edge.right)));
            let merit = |(edge, typicality): &(Edge, f64)| {
                edge.probability().powf(PROBABILITY_POWER) * typicality
            };
            let (shown, typicality) = judged.max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
            let (a, b) = sides(&shown);
            let worth = [a, b].map(|side| worth.get(&side).copied());
            Some(Self { sides: (a, b), sizes: [size(a), size(b)], worth, shown, typicality })
        };
        edges.par_sort_by_key(sides);
        edges.par_chunk_by(|a, b| sides(a) == sides(b)).filter_map(border).collect()
    }

    /// Returns how much depends on whether the two sides are one entity, in records. Each record
    /// counts for the share of its fellow records that it would gain or lose. So two single records
    /// give 2, and a single record beside a cluster of 100 also gives 2.
    fn records_at_stake(&self) -> f64 {
        let [a, b] = self.sizes.map(|size| size as f64);
        2.0 * a * b / (a + b - 1.0).max(1.0)
    }
}
