//! Takes candidates, assumptions and any labels, and gives a model with a word on what it could not
//! estimate.

use indexmap::IndexMap;

use super::em::{self, Assumptions, Convergence, Observations};
use super::{Model, Sample, correction, observe, priors};
use crate::base::ids::Pair;
use crate::config::{Class, Config, Preset};
use crate::prepare::field::Profiles;
use crate::score::block::Candidates;
use crate::score::compare::Comparers;
use crate::{Error, Result};

/// With this many labelled matches at a comparison, they and EM have equal say in its m.
const LABELS_FOR_HALF: f64 = 20.0;

/// The u of a level that settles a pair, whatever else it shows.
const DECISIVE_U: f64 = 1e-50;

/// What people have said of pairs of profiles.
#[derive(Default, Hash)]
pub(crate) struct Known {
    /// Taken for a fair sample of the matches.
    pub matches: Vec<Pair>,
    /// Picked for being doubtful, so they correct the weights but say nothing of m.
    pub decided: Vec<(Pair, bool)>,
}

pub(crate) fn train(
    config: &Config,
    candidates: &Candidates,
    compared: &Sample,
    profiles: &Profiles,
    comparers: &Comparers,
    known: &Known,
) -> Result<(Model, Convergence)> {
    let seen = observe::observe(candidates, compared, &profiles.repeated(), comparers, config);

    let (model, convergence) = fit(config, &seen, &known.matches, comparers)?;
    let corrections = correction::fit(&model.parameters(), &known.decided, comparers);
    Ok((model.corrected(&corrections), convergence))
}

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

/// By comparison and level, how many of all pairs have it.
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

/// A pinned u holds in every class of non-match.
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
                assumptions.beliefs[at].pins = pins(given)?;
            }
        }
    }
    Ok(())
}
