//! Exports what training sees of a data set, so that `training/retrain.py` can learn a name model
//! from it.

use polars::prelude::*;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::observe::{self, FULL_WEIGHT};
use super::priors::chance_shares;
use super::{Sample, train};
use crate::Result;
use crate::base::ids::{Pair, ProfileId};
use crate::config::Config;
use crate::prepare::field::Profiles;
use crate::score::block::Candidates;
use crate::score::compare::{self, Comparers, Evidence, Features};

/// Returns a table of training examples, and JSON with EM's other inputs. The table has a row for
/// each sampled candidate pair, and one for each profile that stands for several equal records.
pub(crate) fn examples(
    config: &Config,
    candidates: &Candidates,
    profiles: &Profiles,
    comparers: &Comparers,
) -> Result<(DataFrame, Value)> {
    let compared = Sample::draw(candidates, comparers);
    let repeated = profiles.repeated();
    let seen = observe::observe(candidates, &compared, &repeated, comparers, config);
    let mut memos = comparers.memos();
    let copies = repeated.iter().map(|&profile| {
        ((profile, profile), observe::of_copies(profile, comparers, config, &mut memos))
    });
    let pairs = Vec::from_iter(compared.pairs().chain(copies));

    let weights = observe::training_weights(profiles.len(), comparers);
    let count = |&((left, right), _): &(Pair, Evidence)| match left == right {
        true => 1.0,
        false => {
            f32::from(weights[left].min(weights[right])) * compared.stride as f32
                / f32::from(FULL_WEIGHT)
        }
    };
    let floats = |name: &str, values| Float32Chunked::from_vec(name.into(), values).into_column();
    let ends = |name: &str, end: fn(Pair) -> ProfileId| {
        UInt32Chunked::from_vec(name.into(), pairs.iter().map(|&(pair, _)| end(pair).0).collect())
            .into_column()
    };
    let mut columns = vec![
        ends("left", |pair| pair.0),
        ends("right", |pair| pair.1),
        floats("count", pairs.iter().map(count).collect()),
        floats(
            "commonness",
            pairs.iter().map(|(_, evidence)| evidence.commonness as f32).collect(),
        ),
    ];
    columns.extend((0..config.comparisons.len()).map(|at| {
        let level = |(_, evidence): &(Pair, Evidence)| {
            evidence.pattern.level(at).map_or(-1.0, |level| level as f32)
        };
        floats(&format!("level_{at}"), pairs.iter().map(level).collect())
    }));
    let features = |&((left, right), _): &(Pair, Evidence)| comparers.features(left, right);
    let features: Vec<_> = pairs.par_iter().map(features).collect();
    let is_respelt =
        |pair: &Option<Features>| f32::from(pair.as_ref().is_some_and(|pair| pair.is_respelt));
    columns.push(floats("is_respelt", features.iter().map(is_respelt).collect()));
    let values = Vec::from_iter(
        features.into_iter().map(|pair| pair.map_or([f32::NAN; _], |pair| pair.values())),
    );
    columns.extend(
        Features::names()
            .zip(0..)
            .map(|(name, at)| floats(&name, values.iter().map(|row| row[at]).collect())),
    );

    // Learning starts from the priors of a config without a name model, and stays near them.
    let mut unlearned = config.clone();
    unlearned.model.name_model = None;
    let totals = train::level_totals(&seen);
    let comparisons = comparers.levels().into_iter().enumerate().map(|(at, levels)| {
        let comparison = &config.comparisons[at];
        let prior = compare::prior(comparison, &unlearned, &chance_shares(&totals[at]));
        json!({
            "preset": comparison.preset,
            "levels": levels,
            "rest": seen.rest[at],
            "chance": chance_shares(&totals[at]),
            "shares": prior.shares,
            "pulls": prior.pulls,
            "pinned_m": prior.pinned_m,
        })
    });
    let whole = json!({
        "level": config.level(),
        "pairs": seen.pairs,
        "features": Vec::from_iter(Features::names()),
        "comparisons": Vec::from_iter(comparisons),
    });
    Ok((DataFrame::new(pairs.len(), columns)?, whole))
}
