//! The sources of embeddings: a model from the Hugging Face hub, a model in a local folder, or a
//! web service.

mod bert;
mod endpoint;
mod hub;
mod kernels;
mod local;

use std::path::{Path, PathBuf};

use endpoint::Endpoint;
use hub::Snapshot;
use local::Local;

use super::{Embedder, Progress};
use crate::config::SemanticOptions;
use crate::{Error, Result};

/// Always succeeds, because this build has the `semantic` feature. Without that feature, a function
/// of this name returns an error.
pub(super) fn require() -> Result<()> {
    Ok(())
}

pub(super) enum Source {
    Hub(Snapshot),
    Folder(PathBuf),
    Endpoint(Endpoint),
}

impl Source {
    pub fn of(options: &SemanticOptions) -> Result<Self> {
        let model = options.model();
        let is_name = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        Ok(
            match (
                &options.endpoint,
                model.split_once('/').unwrap_or(("sentence-transformers", model)),
            ) {
                (Some(url), _) => Self::Endpoint(Endpoint::new(url, options)),
                _ if Path::new(model).is_dir() => Self::Folder(model.into()),
                (_, (owner, name)) if is_name(owner) && is_name(name) => Self::Hub(Snapshot::of(
                    &format!("{owner}/{name}"),
                    options.revision.as_deref(),
                )?),
                _ => {
                    return Err(Error::config("there is no such folder")
                        .at(model)
                        .mend("give a model's folder, or its name on Hugging Face"));
                }
            },
        )
    }

    /// Returns the model's commit, if it comes from the hub and the commit is known.
    pub fn commit(self) -> Option<String> {
        if let Self::Hub(snapshot) = self { snapshot.commit } else { None }
    }

    /// Returns a text that identifies the model, under which the cache keeps its vectors.
    pub fn identity(&self) -> Result<String> {
        Ok(match self {
            Self::Hub(snapshot) => snapshot.identity(),
            Self::Endpoint(endpoint) => {
                format!("endpoint {} {}", endpoint.service.url, endpoint.model)
            }
            // A model that is trained further is saved over its old files, so their sizes and times
            // are part of its identity.
            Self::Folder(folder) => {
                let stamp = |name: &str| {
                    folder
                        .join(name)
                        .metadata()
                        .and_then(|file| Ok((file.len(), file.modified()?)))
                        .ok()
                };
                let path =
                    folder.canonicalize().map_err(|error| Error::config(error).in_file(folder))?;
                format!("folder {path:?} {:?}", local::FILES.map(|(name, _)| stamp(name)))
            }
        })
    }

    pub fn open(self, progress: Progress) -> Result<Embedder> {
        let folder = match self {
            Self::Endpoint(endpoint) => return Ok(Box::new(move |texts| endpoint.embed(texts))),
            Self::Hub(snapshot) => snapshot.download(progress)?,
            Self::Folder(folder) => folder,
        };
        let local = Local::read(&folder)?;
        Ok(Box::new(move |texts| local.embed(texts)))
    }
}

/// Combines the vectors of chunks into one vector for each text, by summing them weighted by
/// length. Each item of `chunks` is the position of its text, its length and its vector.
fn pooled(texts: usize, chunks: impl Iterator<Item = (usize, usize, Vec<f32>)>) -> Vec<Vec<f32>> {
    let mut sums = vec![Vec::new(); texts];
    for (text, length, vector) in chunks {
        sums[text].resize(vector.len(), 0.0);
        sums[text].iter_mut().zip(vector).for_each(|(sum, number)| *sum += number * length as f32);
    }
    sums
}
