use polars::df;
use proptest::prelude::*;

use super::*;
use crate::base::ids::{EntityId, Pair, ProfileId, RecordId, ValueId};
use crate::base::packed::Lists;
use crate::io::table::Table;
use crate::prepare::field::Profiles;
use crate::resolve::labels::Constraints;
use crate::score::matcher::{Grouping, MatchPlan, Matcher};
use crate::score::model::{probability, weight};
use crate::{Config, Input, Job};

/// Under this config, two records match with probability 0.97 if their `group` is equal, and 0.03
/// if not. The identifier `number` adds no weight.
const CONFIG: &str = "
    model = { prior = 0.5, classes = [] }
    blocking = [{ rule = 'key', columns = ['group'] }]
    comparisons = [
        { columns = ['group'], levels = [{ test = 'exact' }], m = { exact = 0.97 }, u = { exact = 0.03 } },
        { columns = ['number'], preset = 'identifier', m = { same = 0.5 }, u = { same = 0.5 } },
    ]
";

/// Test records, prepared so that record `n` is profile `n`.
struct Records {
    matcher: Matcher,
    profiles: Profiles,
}

impl Records {
    /// Makes records from text such as `a1 a b2`. In each word, the letter is the record's `group`,
    /// and the digit, if there is one, stands for its identifier.
    fn new(records: &str, more_config: &str) -> Self {
        let (groups, numbers): (Vec<&str>, Vec<&str>) =
            records.split(' ').map(|record| record.split_at(1)).unzip();
        let numbers =
            Vec::from_iter(numbers.iter().map(|digit| {
                if digit.is_empty() { String::new() } else { format!("8127{digit}") }
            }));
        let input = [Input::frame(df!("group" => groups, "number" => numbers).unwrap())];
        let config = Config::from_toml(&format!("{CONFIG}{more_config}")).unwrap();
        let outcome = Job::dedupe(input.clone()).config(config).run().unwrap();
        let matcher =
            Matcher::new(MatchPlan::new(outcome.config().clone()), outcome.model().clone(), None);
        let table = Table::load(&input, &Default::default()).unwrap();
        let profiles = matcher
            .prepare(&table, Grouping::Known(table.rows().map(|row| [row]).collect()))
            .unwrap();
        Self { matcher, profiles }
    }

    fn rules(&self, together: &[(u32, u32)], apart: &[(u32, u32)]) -> Rules {
        let mut constraints = Constraints::default();
        (constraints.together, constraints.apart) = (pairs(together), pairs(apart));
        Rules::new(self.matcher.config(), &self.profiles, constraints, false)
    }

    /// Clusters the records. The result `01|2` means that records 0 and 1 are together, and 2 is
    /// alone.
    fn clusters(&self, edges: &[Edge], rules: &Rules) -> String {
        let scorer = self.matcher.scorer(&self.profiles).unwrap();
        let joins = joins(edges, &scorer, &Population::Within(self.profiles.len()), rules);
        let order = Vec::from_iter(RecordId::all(self.profiles.len()));
        let entities = Entities::new(&joins, edges, &self.profiles, &scorer, rules, &order);
        assert_eq!(joins.len(), order.len() - entities.rows.len());
        let rows = Lists::grouped(entities.rows.len(), entities.of_row.into_iter().zip(order));
        Vec::from_iter(
            rows.iter().map(|rows| String::from_iter(rows.iter().map(|row| row.0.to_string()))),
        )
        .join("|")
    }
}

fn pairs(numbers: &[(u32, u32)]) -> Vec<Pair> {
    numbers.iter().map(|&(a, b)| (ProfileId(a), ProfileId(b))).collect()
}

/// Makes an edge from each triple of two profile numbers and their match probability.
fn edges(triples: &[(u32, u32, f64)]) -> Vec<Edge> {
    triples
        .iter()
        .map(|&(a, b, chance)| Edge::between(ProfileId(a), ProfileId(b), weight(chance) as f32))
        .collect()
}

#[test]
fn one_false_edge_joins_two_clusters_only_as_connected_components() {
    let bridged = edges(&[(0, 1, 0.97), (1, 2, 0.9), (2, 3, 0.97), (3, 4, 0.4)]);
    for (config, expected) in
        [("", "01|23|4"), ("cluster.method = 'connected_components'", "0123|4")]
    {
        let records = Records::new("a a b b b", config);
        assert_eq!(records.clusters(&bridged, &records.rules(&[], &[])), expected);
    }
}

#[test]
fn identifiers_part_a_chain_at_its_weaker_edge() {
    let chain = edges(&[(0, 1, 0.96), (1, 2, 0.97)]);
    for (written, config, expected) in [
        ("a1 a a2", "", "0|12"),
        ("a1 a a1", "", "012"),
        ("a1 a a2", "cluster.identifiers_separate = false", "012"),
    ] {
        let records = Records::new(written, config);
        assert_eq!(records.clusters(&chain, &records.rules(&[], &[])), expected, "{written}");
    }
}

#[test]
fn only_keys_groups_and_sure_namesakes_are_spared_the_mean() {
    let mut rules = Records::new("a a b", "").rules(&[], &[]);
    rules.group_weight = 80.0;
    let end = |name, cluster| End { name: Some(ValueId(name)), cluster };
    let [orr, brook] = [0, 1].map(|name| end(name, Makeup::ONE_PROFILE));
    let nameless = End { name: None, ..orr };
    let mixed = end(0, rules.joined_makeup(10.0, [orr, brook]));
    let group = end(0, rules.joined_makeup(90.0, [orr, brook]));
    let [sure, likely] = [0.995, 0.9].map(|chance| weight(chance) as f32);
    let cases = [
        (KEYED, [mixed, brook], Condition::Always),
        (90.0, [group, group], Condition::Always),
        (likely, [group, brook], Condition::Always),
        (sure, [group, group], Condition::HighMean),
        (sure, [mixed, orr], Condition::NoConflict),
        (likely, [mixed, orr], Condition::HighMean),
        (sure, [mixed, brook], Condition::HighMean),
        (sure, [mixed, mixed], Condition::HighMean),
        (sure, [nameless, nameless], Condition::HighMean),
    ];
    for (case, (edge_weight, ends, expected)) in cases.into_iter().enumerate() {
        assert_eq!(rules.condition_to_join(edge_weight, ends), expected, "case {case}");
    }
}

#[test]
fn decisions_hold_against_any_weight() {
    let records = Records::new("a1 a a b2", "");
    let chain = edges(&[(0, 1, 0.97), (1, 2, 0.96)]);
    assert_eq!(records.clusters(&chain, &records.rules(&[], &[(0, 2)])), "01|2|3");
    assert_eq!(records.clusters(&chain, &records.rules(&[(0, 3)], &[])), "0123");
    assert_eq!(records.clusters(&chain, &records.rules(&[(2, 3)], &[(0, 3)])), "01|23");
}

#[test]
fn a_pair_of_two_types_merges_if_both_would_and_is_reviewed_if_either_would() {
    let types = "cluster = { type_column = 'group', types.b = { threshold = 0.9, \
         review_threshold = 0.4 } }";
    let rules = Records::new("a a b b", types).rules(&[], &[]);
    let scored = edges(&[(0, 1, 0.8), (1, 2, 0.8), (2, 3, 0.95), (1, 2, 0.2), (2, 3, 0.2)]);
    assert_eq!(
        Vec::from_iter(scored.iter().map(|edge| rules.is_strong(edge))),
        [true, false, true, false, false]
    );
    assert_eq!(
        Vec::from_iter(scored.iter().map(|edge| rules.is_worth_review(edge))),
        [true, true, true, true, false]
    );
}

#[test]
fn the_queue_has_each_open_pair_of_clusters_once_by_the_records_at_stake() {
    let records = Records::new("a a1 b c d2 e", "");
    let cluster_of = [0, 0, 1, 2, 3, 4].map(EntityId);
    let scored = edges(&[
        (0, 1, 0.97),
        (0, 2, 0.2),
        (0, 3, 0.4),
        (0, 4, 0.45),
        (0, 5, 0.45),
        (1, 2, 0.3),
        (2, 3, 0.15),
        (3, 4, 0.05),
    ]);
    let rules = records.rules(&[], &[]);
    let mut queue = ReviewQueue::of_near_misses(
        &scored,
        |edge| rules.is_worth_review(edge),
        &cluster_of,
        &Copies([1, 1, 2, 3, 1, 1]),
        &pairs(&[(1, 5)]),
    );
    let identified = [vec![ProfileId(1)], vec![], vec![], vec![ProfileId(4)], vec![]];
    queue.drop_conflicting(
        |cluster| &identified[cluster],
        &records.matcher.plan().comparers(&records.profiles),
    );

    let ranked = queue.ranked();
    assert_eq!(
        Vec::from_iter(ranked.iter().map(|entry| entry.shown.ends())),
        pairs(&[(0, 3), (2, 3), (1, 2)])
    );
}

struct Copies([usize; 6]);

impl Members for Copies {
    fn copies(&self, profile: ProfileId) -> usize {
        self.0[profile.index()]
    }

    fn name(&self, profile: ProfileId) -> u64 {
        profile.0.into()
    }
}

#[test]
fn each_loosely_held_part_of_a_cluster_is_asked_about_once() {
    let scored =
        edges(&[(0, 1, 0.9999), (0, 2, 0.6), (1, 2, 0.7), (1, 3, 0.95), (1, 4, 0.6), (4, 5, 0.3)]);
    let queue = ReviewQueue::of_doubtful_merges(
        &scored,
        &[0_u32, 0, 0, 0, 0, 1],
        &Copies([1; 6]),
        &pairs(&[(1, 4)]),
    );
    assert_eq!(
        Vec::from_iter(queue.ranked().iter().map(|entry| entry.shown.ends())),
        pairs(&[(1, 2), (1, 3)])
    );
}

#[test]
fn reweighing_gives_two_rivals_their_exact_shares() {
    // Two left records among very many claim one right record, with odds of 4 and of 1.
    let mut rivals = edges(&[(0, 1000, 0.8), (1, 1000, 0.5)]);
    reweigh(&mut rivals, &Population::Across((0..2000).map(|profile| profile >= 1000).collect()));
    for (edge, expected) in rivals.iter().zip([4.0 / 6.0, 1.0 / 6.0]) {
        assert!((probability(edge.weight.into()) - expected).abs() < 0.001, "{edge:?}");
    }
}

#[test]
fn reweighing_favours_a_pair_once_few_others_are_left_to_pair_with() {
    // Nine of the ten records on each side have sure partners, so the last two have only each
    // other.
    let population = Population::Across(Vec::from_iter((0..20).map(|profile| profile >= 10)));
    let chance = |left| if left < 9 { 0.999_999 } else { 0.01 };
    let mut scored = edges(&Vec::from_iter((0..10).map(|left| (left, left + 10, chance(left)))));
    reweigh(&mut scored, &population);
    assert!((f64::from(scored[9].weight) - weight(0.01) - 100_f64.log2()).abs() < 1e-3);
}

proptest! {
    #![proptest_config(crate::base::seeded::property_config())]

    #[test]
    fn a_set_is_named_after_the_lowest_member_that_can_be_reached(joined in prop::collection::vec((0..9_u32, 0..9_u32), 0..9)) {
        let mut expected = Vec::from_iter(0..9_u32);
        for &(a, b) in joined.iter().cycle().take(9 * joined.len()) {
            let lowest = expected[a as usize].min(expected[b as usize]);
            [a, b].iter().for_each(|&end| expected[end as usize] = lowest);
        }
        prop_assert_eq!(UnionFind::labels(9, joined.into_iter()), expected);
    }
}
