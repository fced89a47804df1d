//! Takes a field's texts and gives vectors, and takes vectors and gives their nearest. Each
//! different text is embedded once.

#[cfg(not(feature = "semantic"))]
mod absent;
mod cache;
#[cfg(feature = "semantic")]
mod graph;
#[cfg(feature = "semantic")]
mod models;
mod search;

#[cfg(not(feature = "semantic"))]
pub(crate) use absent::Graph;
#[cfg(not(feature = "semantic"))]
use absent::{Source, require};
#[cfg(feature = "semantic")]
pub(crate) use graph::Graph;
#[cfg(feature = "semantic")]
use models::{Source, require};
pub(crate) use search::{MOST_EXACT, Query, exact, nearest};
use serde::Serialize;

use cache::Cache;

use crate::base::seeded::hash_text;
use crate::config::{Config, SemanticOptions};
use crate::io::table::ITEM_SEPARATOR;
use crate::prepare::field::embeddings::{Embeddings, KnownVectors, normalised};
use crate::prepare::field::{Profiles, meaning_recipe};
use crate::{Error, Result};

/// Is told a stage's name and the share of it that is done.
pub(crate) type Progress<'a> = &'a (dyn Fn(&'static str, f64) + Sync);

/// So many texts are embedded and cached at a time, so that a run that is stopped loses little.
const AT_ONCE: usize = 2048;

/// Gives a vector for each text.
type Embedder = Box<dyn Fn(&[&str]) -> Result<Vec<Vec<f32>>>>;

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Work {
    /// How many different texts have a vector.
    pub texts: usize,
    /// How many of them had to be embedded.
    pub embedded: usize,
}

/// Refuses, before any work is done, a config that this build cannot run.
pub(crate) fn check(config: &Config) -> Result<()> {
    config.semantic.iter().filter(|options| options.vectors.is_none()).try_for_each(|_| require())
}

/// Has a config name the very commit of its model on the hub. A saved model or a store then makes
/// the same vectors on any machine, however the hub's branch moves.
pub(crate) fn pinned(mut config: Config) -> Result<Config> {
    if let Some(options) = config.semantic.as_mut().filter(|options| options.vectors.is_none()) {
        options.revision = Source::of(options)?.commit();
    }
    Ok(config)
}

/// Gives the field of `[semantic]`, if there is one, its vectors: those `known`, or cached, or new.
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

/// The vectors that [`embed`] gave.
pub(crate) fn take_vectors(mut profiles: Profiles, config: &Config) -> KnownVectors {
    let Some(recipe) = meaning_recipe(config) else { return KnownVectors::default() };
    let field = std::mem::take(&mut profiles[&recipe]);
    field.values.iter().map(hash_text).zip(field.embeddings.0).collect()
}

/// From lists, or from text such as `[0.1, -0.2]`.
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

/// Fills in the empty `vectors`. Gives how many were not in the cache.
fn compute(
    options: &SemanticOptions,
    texts: &[&str],
    vectors: &mut [Vec<i16>],
    progress: Progress,
) -> Result<usize> {
    let source = Source::of(options)?;
    let mut cache = Cache::open(&source.identity()?)?;
    cache.fill(texts, vectors)?;
    let missing: Vec<usize> = (0..texts.len()).filter(|&at| vectors[at].is_empty()).collect();
    if missing.is_empty() {
        return Ok(0);
    }
    let embed: Embedder = source.open(progress)?;
    for (done, positions) in missing.chunks(AT_ONCE).enumerate() {
        progress("embed", (done * AT_ONCE) as f64 / missing.len() as f64);
        let own: Vec<&str> = positions.iter().map(|&at| texts[at]).collect();
        for (&at, vector) in positions.iter().zip(embed(&own)?) {
            let error = || {
                Error::service("it gave a vector of zeros, or not of numbers").at(options.model())
            };
            vectors[at] =
                normalised(&vector).ok_or_else(|| error().mend("choose another model"))?;
        }
        cache.keep(positions.iter().map(|&at| (texts[at], &vectors[at][..])))?;
    }
    Ok(missing.len())
}
