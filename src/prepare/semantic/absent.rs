//! Stands in for the embedding models and the search graph in a build without the `semantic`
//! feature. Every attempt to use them fails with advice on how to get that feature.

use super::{Embedder, Progress, Query};
use crate::config::SemanticOptions;
use crate::{Error, Result};

pub(crate) fn require<T>() -> Result<T> {
    let error = Error::call(
        "this build of onefold has no embedding models, and cannot search many vectors",
    );
    Err(error.mend(
        "build it with `semantic`; for the command, run in its checkout: \
         cargo install --locked --path . --features semantic",
    ))
}

pub(crate) enum Source {}

impl Source {
    pub fn of(_: &SemanticOptions) -> Result<Self> {
        require()
    }

    pub fn commit(self) -> Option<String> {
        match self {}
    }

    pub fn identity(&self) -> Result<String> {
        match *self {}
    }

    pub fn open(self, _: Progress) -> Result<Embedder> {
        match self {}
    }
}

pub(crate) enum Graph {}

impl Graph {
    pub fn new(_: usize, _: &[u8]) -> Result<Self> {
        require()
    }

    pub fn add(&mut self, _: &[(u64, &[i16])]) -> Result<()> {
        match *self {}
    }

    pub fn nearest(&self, _: &[(u64, &[i16])], _: Query) -> Result<Vec<Vec<u64>>> {
        match *self {}
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match *self {}
    }
}
