//! Trains a model, unless the job has one, and scores the candidate pairs with it.
//!
//! If only the config's `[cluster]` section has changed since an earlier run, that run's scores are
//! reused, so trying another threshold is quick. A hash of everything that the scores depend on
//! shows whether anything else has changed.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use polars::prelude::DataFrame;

use super::progress::Stages;
use super::run_data::{self, Manifest, Scores};
use super::{Job, frames};
use crate::Result;
use crate::base::ids::Pair;
use crate::config::Config;
use crate::io::table::Table;
use crate::prepare::field::{Frequencies, Profiles};
use crate::resolve::cluster;
use crate::score::block::Candidates;
use crate::score::compare::Comparers;
use crate::score::matcher::{MatchPlan, Matcher};
use crate::score::model::{self, Edge, KEPT_FROM, Model, Pass, Sample, Scorer};

/// Returns the probability from which a run with this config keeps its scored pairs.
pub(super) fn floor_of(config: &Config) -> f64 {
    config.cluster.bands().map(|band| band.review).fold(KEPT_FROM, f64::min)
}

/// The pairs of profiles that people have labelled or decided on.
#[derive(Default, Hash)]
pub(super) struct Known {
    /// Labelled matches. They are taken to be a fair sample of all matches, so they inform m.
    pub matches: Vec<Pair>,
    /// Reviewed pairs, each with whether it is a match. They were picked for being doubtful, so
    /// they correct the weights but do not inform m.
    pub decided: Vec<(Pair, bool)>,
}

pub(super) struct Scoring<'a> {
    pub job: &'a Job,
    pub table: &'a Table,
    pub plan: &'a MatchPlan,
    pub frequencies: Option<&'a Arc<Frequencies>>,
    pub profiles: &'a Profiles,
    pub candidates: &'a Candidates<'a>,
    pub known: Known,
}

pub(super) struct Scored<'a> {
    pub matcher: Matcher,
    pub scorer: Scorer<'a>,
    pub scores: Scores,
    pub edges: Vec<Edge>,
    pub pairs: Option<DataFrame>,
    pub is_reused: bool,
}

impl Scoring<'_> {
    pub fn run<'a>(&self, comparers: Comparers<'a>, stages: &mut Stages) -> Result<Scored<'a>> {
        let Self { job, table, plan, profiles, candidates, .. } = *self;
        let config = plan.config();
        let matcher_of =
            |model: &Model| Matcher::new(plan.clone(), model.clone(), self.frequencies.cloned());
        let floor = floor_of(config);
        let key = self.key();
        if let Some((scores, edges)) = self.earlier_scores(key, floor) {
            let matcher = matcher_of(&scores.model);
            let scorer = matcher.scorer_from(comparers)?;
            return Ok(Scored { matcher, scorer, scores, edges, pairs: None, is_reused: true });
        }

        // A job that has a model draws the sample too, so that it learns the same screen as the run
        // that trained the model.
        let stage = if job.model.is_some() { "score" } else { "train" };
        let compared = stages.run(stage, || Sample::draw(candidates, &comparers));
        let (model, em) = match &job.model {
            Some(model) => (model.clone(), None),
            None => stages.run("train", || {
                model::train(
                    config,
                    candidates,
                    &compared,
                    profiles,
                    &comparers,
                    &self.known.matches,
                )
                .map(|(model, em)| (model, Some(em)))
            })?,
        };
        let scorer = Scorer::new(&model, comparers)?;
        let (scorer, model) = match scorer.learn(None, self.known.decided.iter().copied()) {
            Some(learned) => {
                (scorer.corrected_by(Some(&learned)), model.with_correction(Some(learned)))
            }
            None => (scorer, model),
        };
        let matcher = matcher_of(&model);
        let wanted = [
            job.keep_pairs.then_some(config.output.pairs_floor),
            job.one_to_one.then_some(cluster::LOWEST_WEIGHT),
        ];
        let lowest = wanted.into_iter().flatten().fold(model::weight(floor), f64::min);
        // Unlikely pairs matter under a very low threshold, and where they may have no rivals.
        let pass = stages.run("score", || match job.one_to_one || floor < KEPT_FROM {
            true => Pass::unscreened(compared),
            false => scorer.screened(compared),
        });
        let is_screened = pass.is_screened();
        let (mut edges, histogram) = stages.run_counting("score", profiles.len(), |advance| {
            scorer.edges(candidates, pass, lowest, advance)
        });
        let list_pairs = || frames::pairs(table, profiles, &scorer, &edges, config);
        let pairs = job.keep_pairs.then(|| stages.run("score", list_pairs)).transpose()?;
        if job.one_to_one {
            stages.run("score", || cluster::reweigh(&mut edges, candidates.population));
        }
        if job.one_to_one || job.keep_pairs {
            edges.retain(|edge| edge.weight >= model::weight(floor) as f32);
        }
        cluster::add_keyed(&mut edges, config, profiles, candidates.population);
        Ok(Scored {
            matcher,
            scorer,
            scores: Scores { model, em, histogram, floor, is_screened, key },
            edges,
            pairs,
            is_reused: false,
        })
    }

    /// Hashes everything that the scores depend on: the release, the settings, the cleaned records
    /// and the known matches.
    fn key(&self) -> u64 {
        let Config { words, columns, semantic, blocking, comparisons, model, .. } =
            self.plan.config();
        let settings = serde_json::json!([
            words,
            columns,
            semantic,
            blocking,
            comparisons,
            model,
            self.job.model
        ])
        .to_string();
        let kind = (
            env!("CARGO_PKG_VERSION"),
            self.job.is_link,
            self.job.one_to_one,
            self.table.sources[0].rows.len(),
        );
        FixedState::default().hash_one((kind, settings, self.profiles.digest(), &self.known))
    }

    /// Returns the earlier run's scores and scored pairs, if this run can reuse them.
    ///
    /// A run in which nothing at all has changed scores afresh, so that running a job again always
    /// mends a damaged folder. A run that lists its pairs scores afresh too, because the earlier
    /// run did not keep the unlikely ones.
    fn earlier_scores(&self, key: u64, floor: f64) -> Option<(Scores, Vec<Edge>)> {
        let folder = self.job.earlier.as_ref().filter(|_| !self.job.keep_pairs)?;
        let Manifest { mut scores, config, .. } = Manifest::read(folder).ok()?;
        if scores.key != key || scores.floor > floor || config.cluster == self.plan.config().cluster
        {
            return None;
        }
        if self.job.model.is_none() {
            scores.model = scores.model.with_config(self.plan.config());
        }
        Some((scores, run_data::read_edges(folder, self.profiles.len()).ok()?))
    }
}
