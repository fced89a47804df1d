//! Runs the costliest stages one at a time, so that `benches/stages.rs` can time them. This is not
//! part of the public API.

use std::hint::black_box;

use super::Job;
use crate::Result;
use crate::config::Rule;
use crate::resolve::cluster::{self, Rules};
use crate::score::block::{Candidates, Population};
use crate::score::compare::Comparers;
use crate::score::matcher::{Grouping, MatchPlan};
use crate::score::model::{self, Sample, Scorer};

/// Calls `measure` once for each stage, with the stage's name and a function that runs the stage
/// again on the results of the earlier stages.
pub fn time_stages(job: &Job, mut measure: impl FnMut(&str, &dyn Fn())) -> Result<()> {
    let (table, config) = job.load()?;
    let profiles =
        MatchPlan::new(config.clone()).prepare(&table, Grouping::Copies { decided: &[] })?;
    let population = Population::Within(profiles.len());

    let mut searching = config.clone();
    searching.blocking.retain(|rule| matches!(rule, Rule::Neighbours(_)));
    measure("neighbour search", &|| {
        drop(black_box(Candidates::new(&searching, &profiles, &population, || ())))
    });

    let (candidates, comparers) =
        Candidates::new(&config, &profiles, &population, || Comparers::new(&config, &profiles))?;
    measure("comparison", &|| drop(black_box(Sample::draw(&candidates, &comparers))));

    let compared = Sample::draw(&candidates, &comparers);
    let train = || model::train(&config, &candidates, &compared, &profiles, &comparers, &[]);
    measure("EM", &|| drop(black_box(train())));

    let scorer = Scorer::new(&train()?.0, comparers)?;
    let (edges, _) = scorer.edges(
        &candidates,
        scorer.screened(compared),
        model::weight(config.cluster.threshold),
        |_| (),
    );
    let rules = Rules::new(&config, &profiles, Default::default(), false);
    measure("clustering", &|| {
        drop(black_box(cluster::joins(&edges, &scorer, &population, &rules)))
    });
    Ok(())
}
