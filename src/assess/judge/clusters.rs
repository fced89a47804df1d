//! Brings a dedupe, a link or a store before a judge: which pairs to ask about, which to check it
//! with, and which of its answers the clusters may obey.

use foldhash::HashMap;

use super::{Case, SURE_PAIRS};
use crate::Result;
use crate::assess::findings::{Findings, Pupil};
use crate::base::ids::{ProfileId, RecordPair};
use crate::base::seeded;
use crate::resolve::cluster::Rules;
use crate::resolve::labels::{Judged, Label, Resolution};
use crate::score::compare::Comparers;
use crate::score::model::Edge;

/// The match weights of pairs that are plainly the same. Higher weights come from keys and corporate
/// groups, which the compared values need not show.
const PLAINLY_SAME: std::ops::Range<f32> = 7.0..80.0;
/// Two records that were drawn at random are surely different if their probability is below this.
const PLAINLY_DIFFERENT: f64 = 0.05;

pub(crate) struct ClusterCase<'a> {
    findings: &'a Findings<'a>,
    pupil: Pupil,
    people: &'a [Label],
}

impl<'a> ClusterCase<'a> {
    /// `people` has people's decisions, and `floor` is the probability from which the run keeps pairs.
    pub fn new(findings: &'a Findings<'a>, people: &'a [Label], floor: f64) -> Result<Self> {
        Ok(Self { findings, pupil: Pupil::of(findings, floor)?, people })
    }

    /// Returns those of a judge's answers that nothing overrules.
    pub fn admitted(&self, judged: Vec<Judged>) -> Vec<Judged> {
        let Findings { profile_of, rules, scorer, .. } = *self.findings;
        let mut resolution = Resolution::of(self.people, |row| profile_of[row]);
        admit(judged, &mut resolution, profile_of, rules, &scorer.comparers)
    }

    /// Draws from the strongest pairs of all, one for each entity so that no large entity has them all.
    fn surely_same(&self, seed: u64) -> Vec<RecordPair> {
        let findings = self.findings;
        let mut strongest = HashMap::<_, &Edge>::default();
        for edge in findings.edges.iter().filter(|edge| PLAINLY_SAME.contains(&edge.weight)) {
            let entity = findings.entity_of(edge.left);
            if entity == findings.entity_of(edge.right) {
                let best = strongest.entry(entity).or_insert(edge);
                *best = if edge.weight > best.weight { edge } else { best };
            }
        }
        let mut edges = Vec::from_iter(strongest.into_values());
        edges.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.ends().cmp(&b.ends())));
        edges.truncate(SURE_PAIRS.max(edges.len() / 2));
        edges.sort_by_key(|edge| seeded::mix(seed ^ u64::from(edge.left.0)));
        edges.iter().take(SURE_PAIRS).map(|edge| findings.rows_of(edge.ends())).collect()
    }

    fn surely_different(&self, seed: u64) -> Vec<RecordPair> {
        let findings @ Findings { table, scorer, profiles, .. } = self.findings;
        let mut memos = scorer.comparers.memos();
        let draw = |index| ProfileId::new(seeded::draw(seed, index, profiles.len()));
        let draws = (0..100 * SURE_PAIRS as u64).take_while(|_| profiles.len() > 1);
        let pairs = draws.map(|index| (draw(2 * index), draw(2 * index + 1))).filter(|&(a, b)| {
            let [left, right] = [a, b].map(|profile| table.source_of(findings.row_of(profile)));
            (left != right || !findings.is_link())
                && findings.entity_of(a) != findings.entity_of(b)
                && scorer.probability(a, b, &mut memos) < PLAINLY_DIFFERENT
        });
        pairs.take(SURE_PAIRS).map(|pair| findings.rows_of(pair)).collect()
    }
}

impl Case for ClusterCase<'_> {
    fn questions(&self, judged: Vec<Judged>) -> Vec<RecordPair> {
        let judged = self.admitted(judged);
        let labels =
            Vec::from_iter(self.people.iter().copied().chain(judged.iter().map(Judged::label)));
        let taught = self.pupil.learn(self.findings, &labels);
        let now = self.findings.as_taught(&taught);
        let is_settled = now.obeyed();
        now.queue().into_iter().filter(|&pair| !is_settled(pair)).collect()
    }

    fn sure_pairs(&self, seed: u64) -> [Vec<RecordPair>; 2] {
        [self.surely_same(seed), self.surely_different(seed)]
    }
}

/// Adds a judge's answers to the `resolution` of people's decisions, and returns those that it added.
///
/// A person's "same" merges records whatever their identifiers say, and even in a one-to-one link. A
/// judge's may not, either directly or through a chain of answers.
pub(crate) fn admit(
    mut judged: Vec<Judged>,
    resolution: &mut Resolution<ProfileId>,
    profile_of: &[ProfileId],
    rules: &Rules,
    comparers: &Comparers,
) -> Vec<Judged> {
    let mut memos = comparers.memos();
    judged.retain(|answer| {
        let (a, b) = (profile_of[answer.rows.0], profile_of[answer.rows.1]);
        let is_overruled = if answer.is_same {
            let [left, right] = [a, b].map(|profile| resolution.group_of(profile));
            rules.one_to_one && left.len() + right.len() > 2
                || !rules.marks.is_empty() && rules.marks.forbidding_sets([&left, &right]).is_some()
                || rules.identifiers_separate
                    && comparers.conflict_between(&left, &right, &mut memos).is_some()
        } else {
            rules.marks.alias(a).is_some_and(|alias| rules.marks.alias(b) == Some(alias))
        };
        !is_overruled && resolution.admit((a, b), answer.label())
    });
    judged
}
