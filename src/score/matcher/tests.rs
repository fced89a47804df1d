//! Tests of a matcher whose model comes from a real run.

use polars::df;

use super::*;
use crate::{Input, Job};

pub(crate) fn table_of(names: &[&str]) -> Table {
    Table::load(&[Input::frame(df!("name" => names).unwrap())], &Default::default()).unwrap()
}

const NAMES: [&str; 6] = [
    "Kestrel Valves Ltd",
    "Kestrel Valves",
    "Kestrel Pumps",
    "Kestrel Valve Group",
    "Orr Dental",
    "KESTREL PUMPS",
];

/// Makes a matcher whose frequencies were counted over all of [`NAMES`].
fn matcher() -> Matcher {
    let outcome = Job::dedupe([Input::frame(df!("name" => NAMES).unwrap())]).run().unwrap();
    let plan = MatchPlan::new(outcome.config().clone());
    let frequencies = Arc::new(Frequencies::default());
    let counting = Matcher::new(plan.clone(), outcome.model().clone(), Some(frequencies.clone()));
    counting
        .scorer(&counting.prepare(&table_of(&NAMES), Grouping::Copies { decided: &[] }).unwrap())
        .unwrap();
    Matcher::new(plan, outcome.model().clone(), Some(frequencies.frozen()))
}

#[test]
fn a_pair_has_the_same_keys_and_weight_alone_as_among_all() {
    let matcher = matcher();
    let describe = |names: &[&str]| {
        let profiles = matcher.prepare(&table_of(names), Grouping::EachRecord).unwrap();
        let [a, b] = [0, 1].map(|row| profiles.of_rows()[row]);
        let scorer = matcher.scorer(&profiles).unwrap();
        let waterfall = matcher.explain(&scorer, a, b);
        assert_eq!(waterfall.weight, scorer.weigh_all(&[(a, b)])[0]);
        (matcher.keys(&profiles).keys(a).map(|key| key.hash).collect::<Vec<_>>(), waterfall.weight)
    };
    let among_all = describe(&NAMES);
    assert!(!among_all.0.is_empty());
    assert_eq!(describe(&NAMES[..2]), among_all);
}

#[test]
fn copies_share_a_profile_unless_a_decision_is_on_them() {
    let matcher = matcher();
    let count = |grouping| matcher.prepare(&table_of(&NAMES), grouping).unwrap().len();
    let copies = [(crate::base::ids::RecordId(2), crate::base::ids::RecordId(5))];
    assert_eq!(count(Grouping::EachRecord), 6);
    assert_eq!(count(Grouping::Copies { decided: &[] }), 5);
    assert_eq!(count(Grouping::Copies { decided: &copies }), 6);
}
