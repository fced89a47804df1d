//! Stands in for the client in a build without the feature `s3`. No bucket can be opened.

use std::fs::File;
use std::path::Path;

use crate::{Error, Result};

pub(super) enum Bucket {}

impl Bucket {
    pub fn open(_: &str) -> Result<Self> {
        let error = Error::call("this build of onefold cannot reach S3");
        Err(error.mend("install the Python package, or build it with `--features s3`"))
    }

    pub fn size(&self, _: &str) -> Result<Option<u64>> {
        match *self {}
    }

    pub fn list(&self, _: &str) -> Result<Vec<String>> {
        match *self {}
    }

    pub fn download(&self, _: &str) -> Result<File> {
        match *self {}
    }

    pub fn upload(&self, _: &Path, _: &str) -> Result<()> {
        match *self {}
    }

    pub fn touch(&self, _: &str) -> Result<()> {
        match *self {}
    }

    pub fn delete(&self, _: &str) -> Result<()> {
        match *self {}
    }
}
