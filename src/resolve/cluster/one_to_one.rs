//! Pairs up the records of two sources when neither source has duplicates within itself.
//!
//! No record gets two partners, unless decisions say so. [`reweigh`] first lets rival pairs compete
//! for each record, and [`assign`] then picks the winners.

use foldhash::HashSet;

use super::certainties::{Certainties, Certainty};
use super::marks::Held;
use super::{ALIASED, DECIDED, Rules};
use crate::base::ids::ProfileId;
use crate::score::block::Population;
use crate::score::model::Edge;

/// A one-to-one link keeps all pairs with at least this match weight. The limit is low because a
/// weak pair can still be the best that both of its records have.
pub(crate) const LOWEST_WEIGHT: f64 = -16.0;

/// How many rounds of belief propagation `reweigh` runs.
const ROUNDS: usize = 100;
/// At least this share of each source's records is assumed to have no partner, however well the
/// other records pair up.
const UNPAIRED: f64 = 0.1;
/// Match weights are capped at this value while rivals compete. With greater odds, a sum over a
/// record's pairs would lose the weaker pairs to rounding.
const HIGHEST_WEIGHT: f64 = 30.0;

/// Chooses the pairs of a one-to-one link. Pairs that are the same by an alias or a decision come
/// first. Then strong edges are taken from the strongest, as long as both their records are free.
pub(super) fn assign(edges: &[Edge], population: &Population, rules: &Rules) -> Vec<Edge> {
    let barred: HashSet<_> = rules.constraints.apart.iter().copied().collect();
    let is_open = |edge: &&Edge| {
        rules.is_strong(edge)
            && !barred.contains(&edge.ends())
            && rules.marks.forbidding(edge.left, edge.right).is_none()
    };
    let mut strong: Vec<Edge> = edges.iter().filter(is_open).copied().collect();
    strong.sort_by(|a, b| b.weight.total_cmp(&a.weight));

    let aliased =
        aliased_couples(edges, population, rules).map(|edge| (edge.ends(), Certainty::Aliases));
    let decided = rules.certain_pairs().filter(|(_, certainty)| *certainty != Certainty::Aliases);
    let marked = ProfileId::all(population.profiles()).take_while(|_| !rules.marks.is_empty());
    let marks = marked.map(|profile| Held::of(rules.marks.get(profile))).collect();
    let certain = Certainties::new(population.profiles(), marks, aliased.chain(decided)).together;
    let certain = certain.into_iter().map(|((left, right), weight)| Edge { left, right, weight });

    let mut taken = vec![false; population.profiles()];
    let joins = |edge: &Edge| {
        let (left, right) = edge.ends();
        let joins = matches!(edge.weight, DECIDED | ALIASED) || !taken[left] && !taken[right];
        taken[left] |= joins;
        taken[right] |= joins;
        joins
    };
    certain.chain(strong).filter(joins).collect()
}

/// Pairs off the records of each entity in the aliases. If a side has several, the pairs with the
/// highest weights are taken.
fn aliased_couples(
    edges: &[Edge],
    population: &Population,
    rules: &Rules,
) -> impl Iterator<Item = Edge> {
    let mut couples = Vec::from_iter(
        edges.iter().copied().filter(|edge| rules.marks.share_alias(edge.left, edge.right)),
    );
    couples.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    for part in rules.aliased.iter().flat_map(|holders| rules.marks.parts(holders)) {
        let (across, beside): (Vec<_>, Vec<_>) =
            part.iter().partition(|&&other| population.holds(part[0], other));
        couples.extend(beside.into_iter().zip(across).map(|(&a, &b)| Edge::between(a, b, ALIASED)));
    }
    let mut taken = HashSet::default();
    couples.into_iter().filter(move |&Edge { left, right, .. }| {
        let is_free = !taken.contains(&left)
            && !taken.contains(&right)
            && rules.marks.forbidding(left, right).is_none();
        taken.extend([left, right].into_iter().filter(|_| is_free));
        is_free
    })
}

/// Adjusts each edge's weight for the fact that a record can have only one partner, by belief
/// propagation over all one-to-one matchings. An edge loses weight to strong rivals at either end.
/// All edges gain weight when few records are left unpaired, since those have fewer choices.
pub(crate) fn reweigh(edges: &mut [Edge], population: &Population) {
    let Population::Across(is_right) = population else { return };
    let rights = is_right.iter().filter(|&&is_right| is_right).count() as f64;
    let lefts = is_right.len() as f64 - rights;
    let ends = |edge: &Edge| {
        let (a, b) = edge.ends();
        if is_right[a] { [b, a] } else { [a, b] }
    };
    let odds: Vec<f64> =
        edges.iter().map(|edge| f64::from(edge.weight).min(HIGHEST_WEIGHT).exp2()).collect();
    // `free` holds, for each end of each edge, the chance that no rival edge takes the record
    // there.
    let mut free = vec![[1.0; 2]; edges.len()];
    let mut gain = 1.0;
    let mut claims = vec![0.0; is_right.len()];
    for _ in 0..ROUNDS {
        for end in [0, 1] {
            let claim = |odds: f64, free: &[f64; 2]| gain * odds * free[1 - end];
            claims.fill(0.0);
            for ((edge, &odds), free) in edges.iter().zip(&odds).zip(&free) {
                claims[ends(edge)[end]] += claim(odds, free);
            }
            for ((edge, &odds), free) in edges.iter().zip(&odds).zip(&mut free) {
                free[end] = 1.0 / (1.0 + (claims[ends(edge)[end]] - claim(odds, free)).max(0.0));
            }
        }
        let chance =
            |(odds, free): (&f64, &[f64; 2])| 1.0 / (1.0 + 1.0 / (gain * odds * free[0] * free[1]));
        let matches: f64 = odds.iter().zip(&free).map(chance).sum();
        let scarcity =
            |records: f64| records / (records - matches).max(UNPAIRED * records).max(1.0);
        gain = scarcity(lefts) * scarcity(rights);
    }
    for ((edge, odds), free) in edges.iter_mut().zip(odds).zip(free) {
        edge.weight = (gain * odds * free[0] * free[1]).log2() as f32;
    }
}
