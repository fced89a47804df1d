//! Learns from further answers while a run is open, and works out the clusters that the next run
//! will make of them. The review page and a judge both go through here between questions.
//!
//! Answers change only the correction, and never what EM finds. So each candidate pair is compared
//! once, and only corrected again after each answer.

use rayon::prelude::*;

use super::Findings;
use crate::Result;
use crate::base::ids::Pair;
use crate::resolve::cluster::{self, Entities, Rules};
use crate::resolve::labels::{Label, Resolution};
use crate::score::compare::Evidence;
use crate::score::matcher::Matcher;
use crate::score::model::{Edge, Pass, Scorer, weight};

/// Pairs are kept at hand from this weight, which only the correction of a kind can reach past.
const LOWEST_AT_HAND: f64 = -20.0;

/// The candidate pairs of a run that answers could bring within notice, with their evidence.
pub(crate) struct Pupil {
    pairs: Vec<(Pair, Evidence)>,
    /// The weight from which a run keeps a pair.
    floor: f64,
}

/// The parts of a run's findings that depend on what answers have taught.
pub(crate) struct Taught<'a> {
    matcher: Matcher,
    scorer: Scorer<'a>,
    rules: Rules,
    edges: Vec<Edge>,
    joins: Vec<Edge>,
    entities: Entities,
}

impl Pupil {
    /// Blocks and compares the run's profiles again. `floor` is the probability from which the run
    /// keeps pairs.
    pub fn of(findings: &Findings, floor: f64) -> Result<Self> {
        let scorer = findings.scorer.corrected_by(None);
        let (edges, _) =
            scorer.edges(&findings.candidates()?, Pass::default(), LOWEST_AT_HAND, |_| ());
        let pairs = Vec::from_iter(edges.iter().map(Edge::ends));
        let evidence = scorer.comparers.compare_all(&pairs);
        Ok(Self { pairs: pairs.into_iter().zip(evidence).collect(), floor: weight(floor) })
    }

    /// Returns after how many further answers it is worth learning again. In a large run that takes
    /// too long to wait for after each.
    pub fn answers_per_lesson(&self) -> usize {
        const PAIRS_PER_ANSWER: usize = 150_000;
        (1 + self.pairs.len() / PAIRS_PER_ANSWER).min(25)
    }

    /// Learns from `decisions` in place of the run's own, and clusters again.
    pub fn learn<'a>(&self, run: &Findings<'a>, decisions: &[Label]) -> Taught<'a> {
        let Findings { config, profiles, population, table, .. } = *run;
        let mut rules = run.rules.clone();
        rules.constraints = Resolution::of(decisions, |row| run.profile_of[row]).constraints;
        let correction =
            run.scorer.learn(run.matcher.model().correction(), rules.constraints.answers());
        let scorer = run.scorer.corrected_by(correction.as_ref());
        let matcher = run.matcher.with_correction(correction);

        let lowest =
            if rules.one_to_one { cluster::LOWEST_WEIGHT.min(self.floor) } else { self.floor };
        let edge = |&(pair @ (left, right), evidence): &(Pair, Evidence)| {
            let weight = scorer.weigh(pair, evidence);
            (weight >= lowest).then_some(Edge { left, right, weight: weight as f32 })
        };
        let blocked = (scorer.reach() > -LOWEST_AT_HAND).then(|| run.candidates().ok()).flatten();
        let mut edges = match blocked {
            Some(candidates) => scorer.edges(&candidates, Pass::default(), lowest, |_| ()).0,
            None => self.pairs.par_iter().filter_map(edge).collect(),
        };
        if rules.one_to_one {
            cluster::reweigh(&mut edges, population);
            edges.retain(|edge| edge.weight >= self.floor as f32);
        }
        cluster::add_keyed(&mut edges, config, profiles, population);
        let joins = cluster::joins(&edges, &scorer, population, &rules);
        let mut entities = Entities::new(&joins, &edges, profiles, &scorer, &rules, &table.order);
        entities.name_by_aliases(config, profiles);
        Taught { matcher, scorer, rules, edges, joins, entities }
    }
}

impl<'a> Findings<'a> {
    /// Returns these findings as they are after learning. The entities are numbered afresh.
    pub fn as_taught(&self, taught: &'a Taught<'a>) -> Self {
        let Taught { matcher, scorer, rules, edges, joins, entities } = taught;
        Self { matcher, scorer, rules, edges, joins, entities, ..*self }
    }
}
