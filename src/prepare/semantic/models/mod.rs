//! Takes a config, and gives what makes its vectors: a model on this machine, or a service.

mod bert;
mod endpoint;
mod http;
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

/// This build has all that embeddings need.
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

    /// For a model on the hub.
    pub fn commit(self) -> Option<String> {
        if let Self::Hub(snapshot) = self { snapshot.commit } else { None }
    }

    /// What the cache knows its vectors by.
    pub fn identity(&self) -> Result<String> {
        Ok(match self {
            Self::Hub(snapshot) => snapshot.identity(),
            Self::Endpoint(endpoint) => format!("endpoint {} {}", endpoint.url, endpoint.model),
            // A model that is trained further is saved over itself.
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

/// A long text is embedded in chunks. Takes each chunk's text, its length and its vector, and gives
/// each text the sum of those vectors by their lengths.
fn pooled(texts: usize, chunks: impl Iterator<Item = (usize, usize, Vec<f32>)>) -> Vec<Vec<f32>> {
    let mut sums = vec![Vec::new(); texts];
    for (text, length, vector) in chunks {
        sums[text].resize(vector.len(), 0.0);
        sums[text].iter_mut().zip(vector).for_each(|(sum, number)| *sum += number * length as f32);
    }
    sums
}
