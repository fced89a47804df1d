//! Matching by meaning, for `--semantic`. This module turns a field's texts into embeddings, with a
//! local model or a service, and finds the nearest neighbours among them.
//!
//! Each distinct text is embedded once, and its vector is cached on disk for later runs.

#[cfg(not(feature = "semantic"))]
mod absent;
mod cache;
#[cfg(feature = "semantic")]
mod graph;
#[cfg(feature = "semantic")]
mod models;
mod query;
mod search;

#[cfg(not(feature = "semantic"))]
pub(crate) use absent::Graph;
#[cfg(not(feature = "semantic"))]
use absent::{Source, require};
#[cfg(feature = "semantic")]
pub(crate) use graph::Graph;
#[cfg(feature = "semantic")]
use models::{Source, require};
pub(crate) use query::Query;
pub(crate) use search::{MOST_EXACT, exact, nearest};
use serde::Serialize;

use cache::Cache;

use crate::base::seeded::hash_text;
use crate::config::{Config, SemanticOptions};
use crate::io::table::ITEM_SEPARATOR;
use crate::prepare::field::embeddings::{Embeddings, KnownVectors, normalised};
use crate::prepare::field::{Profiles, meaning_recipe};
use crate::{Error, Result};

/// A callback that receives the name of a stage, and the share of that stage that is done.
pub(crate) type Progress<'a> = &'a (dyn Fn(&'static str, f64) + Sync);

/// How many texts are embedded and cached at a time. A run that is stopped loses at most this many.
const AT_ONCE: usize = 2048;

/// A function that returns a vector for each of some texts.
type Embedder = Box<dyn Fn(&[&str]) -> Result<Vec<Vec<f32>>>>;

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Work {
    /// How many distinct texts have a vector.
    pub texts: usize,
    /// How many texts had to be embedded in this run, because their vectors were not known or
    /// cached.
    pub embedded: usize,
}

/// Refuses, before any work is done, a config that this build cannot run.
pub(crate) fn check(config: &Config) -> Result<()> {
    config.semantic.iter().filter(|options| options.vectors.is_none()).try_for_each(|_| require())
}

/// Writes into the config the exact commit of its model on Hugging Face. A saved model or a store
/// then makes the same vectors on any machine, even after the model's branch has moved.
pub(crate) fn pinned(mut config: Config) -> Result<Config> {
    if let Some(options) = config.semantic.as_mut().filter(|options| options.vectors.is_none()) {
        options.revision = Source::of(options)?.commit();
    }
    Ok(config)
}

/// Gives each value of the `[semantic]` field its vector, and does nothing if the config has no
/// such field. Vectors come from `known`, from the input's own column, from the cache, or else from
/// the model.
pub(crate) fn embed(
    profiles: &mut Profiles,
    config: &Config,
    mut known: KnownVectors,
    progress: Progress,
) -> Result<Option<Work>> {
    let Some((options, recipe)) = config.semantic.as_ref().zip(meaning_recipe(config)) else {
        return Ok(None);
    };
    let field = &mut profiles[&recipe];
    let texts: Vec<&str> = field.values.iter().collect();
    let width = known.values().next().map(Vec::len);
    let mut vectors: Vec<Vec<i16>> =
        texts.iter().map(|text| known.remove(&hash_text(text)).unwrap_or_default()).collect();
    let embedded = match &options.vectors {
        Some(column) => parse(&texts, &mut vectors)
            .map(|()| 0)
            .map_err(|error| error.at(format!("column `{column}`"))),
        None if vectors.iter().any(Vec::is_empty) => {
            compute(options, &texts, &mut vectors, progress)
        }
        None => Ok(0),
    }?;
    let width = width.or(vectors.first().map(Vec::len)).unwrap_or(0);
    if let Some(other) = vectors.iter().find(|vector| vector.len() != width) {
        let error =
            Error::input(format!("some vectors have {width} numbers, and some {}", other.len()));
        return Err(error
            .at(format!("column `{}`", options.read_columns()[0]))
            .mend("make them all with one model"));
    }
    let work = Work { texts: texts.len(), embedded };
    field.embeddings = Embeddings(vectors);
    Ok(Some(work))
}

/// Takes the vectors that [`embed`] put into the profiles, so that a later call can reuse them.
pub(crate) fn take_vectors(mut profiles: Profiles, config: &Config) -> KnownVectors {
    let Some(recipe) = meaning_recipe(config) else { return KnownVectors::default() };
    let field = std::mem::take(&mut profiles[&recipe]);
    field.values.iter().map(hash_text).zip(field.embeddings.0).collect()
}

/// Fills each empty item of `vectors` by parsing its text, which is a list or is written like
/// `[0.1, -0.2]`.
fn parse(texts: &[&str], vectors: &mut [Vec<i16>]) -> Result<()> {
    for (text, vector) in texts.iter().zip(vectors).filter(|(_, vector)| vector.is_empty()) {
        let numbers = text
            .trim_matches([' ', '[', ']', '{', '}'])
            .split([ITEM_SEPARATOR, ','])
            .flat_map(|part| if part.is_empty() { "?" } else { part }.split_whitespace());
        let numbers: Option<Vec<f32>> = numbers.map(|number| number.parse().ok()).collect();
        *vector = numbers.as_deref().and_then(normalised).ok_or_else(|| {
            let start = text[..text.floor_char_boundary(40)].replace(ITEM_SEPARATOR, ", ");
            Error::input(format!("{start:?} does not start a vector"))
                .mend("give finite numbers, as a list or as [0.1, -0.2]")
        })?;
    }
    Ok(())
}

/// Fills each empty item of `vectors` from the cache or the model. Returns how many texts the model
/// had to embed.
fn compute(
    options: &SemanticOptions,
    texts: &[&str],
    vectors: &mut [Vec<i16>],
    progress: Progress,
) -> Result<usize> {
    let source = Source::of(options)?;
    let mut cache = Cache::open(&source.identity()?)?;
    cache.fill(texts, vectors)?;
    let missing: Vec<usize> =
        (0..texts.len()).filter(|&position| vectors[position].is_empty()).collect();
    if missing.is_empty() {
        return Ok(0);
    }
    let embed: Embedder = source.open(progress)?;
    for (done, positions) in missing.chunks(AT_ONCE).enumerate() {
        progress("embed", (done * AT_ONCE) as f64 / missing.len() as f64);
        let batch: Vec<&str> = positions.iter().map(|&position| texts[position]).collect();
        for (&position, vector) in positions.iter().zip(embed(&batch)?) {
            let error = || {
                Error::service("it gave a vector of zeros, or not of numbers").at(options.model())
            };
            vectors[position] =
                normalised(&vector).ok_or_else(|| error().mend("choose another model"))?;
        }
        cache.keep(positions.iter().map(|&position| (texts[position], &vectors[position][..])))?;
    }
    Ok(missing.len())
}
