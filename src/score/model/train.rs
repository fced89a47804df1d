//! Training from start to finish: count the pairs, gather the assumptions, apply any labels and
//! pinned probabilities, and run EM.

use indexmap::IndexMap;

use super::em::{self, Assumptions, Convergence, Observations};
use super::{Model, Sample, observe, ordering, priors};
use crate::base::ids::Pair;
use crate::config::{Class, Config, Preset};
use crate::prepare::field::Profiles;
use crate::score::block::Candidates;
use crate::score::compare::{self, Comparers};
use crate::{Error, Result};

/// Once this many labelled matches have a level in a comparison, the labels and EM have equal say
/// in that comparison's m.
const LABELS_FOR_HALF: f64 = 20.0;

/// A u so small that a pair on its level matches, whatever the other comparisons show.
const DECISIVE_U: f64 = 1e-50;

/// Trains a model on a run whose profiles are all in memory. Any labelled `matches` are taken to be a
/// fair sample of all matches, so they inform m.
pub(crate) fn train(
    config: &Config,
    candidates: &Candidates,
    compared: &Sample,
    profiles: &Profiles,
    comparers: &Comparers,
    matches: &[Pair],
) -> Result<(Model, Convergence)> {
    let seen = observe::observe(candidates, compared, &profiles.repeated(), comparers, config);
    fit(config, &seen, matches, comparers)
}

/// Fits a model to pairs that are already counted, and to any labelled `matches`.
pub(super) fn fit(
    config: &Config,
    seen: &Observations,
    matches: &[Pair],
    comparers: &Comparers,
) -> Result<(Model, Convergence)> {
    let classes = config.classes();
    let labels = comparers.levels();
    let totals = level_totals(seen);
    let mut assumptions = priors::assumptions(config, &classes, &totals);
    learn_from_labels(&mut assumptions[0], &observe::tally(matches, comparers));
    pin(&mut assumptions, config, &labels)?;

    let (mut parameters, mut convergence) =
        em::fit(seen, &assumptions, config.model.prior, config.model.max_iterations);
    if !config.model.unordered_levels {
        let stated = config.comparisons.iter().zip(&labels);
        let orders = stated.map(|(comparison, labels)| compare::order(comparison, labels));
        ordering::impose(&mut parameters, &Vec::from_iter(orders));
    }
    for (comparison, levels) in config.comparisons.iter().zip(&mut parameters.levels) {
        if comparison.preset == Some(Preset::Group) {
            levels[0][1..].fill(DECISIVE_U);
        }
    }
    for ((comparison, labels), totals) in config.comparisons.iter().zip(&labels).zip(&totals) {
        let unseen = labels.iter().zip(totals).filter(|&(_, &total)| total == 0.0);
        convergence
            .levels_never_seen
            .extend(unseen.map(|(label, _)| format!("{}.{label}", comparison.name())));
    }
    let names: Vec<&str> = classes.into_iter().map(Class::name).collect();
    Ok((Model::new(config, &names, &parameters, comparers), convergence))
}

/// Counts how many of all pairs are on each level of each comparison.
pub(super) fn level_totals(seen: &Observations) -> Vec<Vec<f64>> {
    let mut totals = seen.rest.clone();
    for (evidence, count) in &seen.candidates {
        evidence
            .pattern
            .levels()
            .for_each(|(comparison, level)| totals[comparison][level] += count);
    }
    totals
}

/// Moves the matches' assumed m towards the `labelled` counts, and holds EM closer to it the more
/// labels there are.
fn learn_from_labels(matches: &mut Assumptions, labelled: &[Vec<f64>]) {
    for (belief, counts) in matches.beliefs.iter_mut().zip(labelled) {
        let total: f64 = counts.iter().sum();
        for (share, count) in belief.shares.iter_mut().zip(counts) {
            *share = (count + belief.pairs * *share) / (total + belief.pairs);
        }
        for pull in belief.first_level_pull.iter_mut().chain([&mut belief.pull]) {
            *pull += (1.0 - *pull) * total / (total + LABELS_FOR_HALF);
        }
    }
}

/// Fixes each m and u that the config gives. A given u applies to every class of non-match.
fn pin(classes: &mut [Assumptions], config: &Config, labels: &[Vec<String>]) -> Result<()> {
    for (at, (comparison, labels)) in config.comparisons.iter().zip(labels).enumerate() {
        let locate =
            |(label, &pin): (&String, &f64)| match labels.iter().position(|known| known == label) {
                Some(level) => Ok((level, pin)),
                None => Err(Error::config(format!("there is no level `{label}` to pin"))
                    .at(format!("comparison `{}`", comparison.name()))
                    .suggest(label, labels.iter().map(String::as_str))),
            };
        let pins =
            |given: &IndexMap<String, f64>| given.iter().map(locate).collect::<Result<Vec<_>>>();
        for (class, assumptions) in classes.iter_mut().enumerate() {
            let given = if class == 0 { &comparison.m } else { &comparison.u };
            if !given.is_empty() {
                let given = pins(given)?;
                // Foreign bodies stay apart unless the config pins that very level.
                let is_kept = |&(level, _): &(usize, f64)| {
                    comparison.preset == Some(Preset::Territory)
                        && given.iter().all(|&(other, _)| other != level)
                };
                assumptions.beliefs[at].pins.retain(is_kept);
                assumptions.beliefs[at].pins.extend(given);
            }
        }
    }
    Ok(())
}
