//! Lets an `s3://BUCKET/KEY` address stand wherever a path may. The server and the credentials come
//! from the usual `AWS_` variables.

#[cfg(feature = "s3")]
mod client;
#[cfg(not(feature = "s3"))]
#[path = "no_client.rs"]
mod client;

use std::fs::File;
use std::path::{Path, PathBuf};

use client::Bucket;

use crate::{Error, Result};

const SCHEME: &str = "s3://";

pub(crate) fn is_address(path: &Path) -> bool {
    path.to_str().is_some_and(|text| text.starts_with(SCHEME))
}

/// Splits an address into its bucket's name and its key, without any slash at the end.
fn split(address: &Path) -> (&str, &str) {
    let rest = address.to_str().and_then(|text| text.strip_prefix(SCHEME)).unwrap_or_default();
    rest.split_once('/').map_or((rest, ""), |(bucket, key)| (bucket, key.trim_end_matches('/')))
}

fn open(address: &Path) -> Result<(Bucket, &str)> {
    let (name, key) = split(address);
    Ok((Bucket::open(name)?, key))
}

/// Whether there is an object at an address, or a file at a local path.
pub(crate) fn exists(path: &Path) -> Result<bool> {
    if is_address(path) { Ok(size(path)?.is_some()) } else { Ok(path.exists()) }
}

/// Returns an object's size in bytes, if there is such an object.
pub(crate) fn size(address: &Path) -> Result<Option<u64>> {
    open(address).and_then(|(bucket, key)| bucket.size(key)).map_err(|error| error.in_file(address))
}

/// Downloads an object into a temporary file, which is deleted when it is closed.
pub(crate) fn download(address: &Path) -> Result<File> {
    open(address).and_then(|(bucket, key)| bucket.download(key))
}

/// Lists the address of every object under an address, sorted.
pub(crate) fn list(address: &Path) -> Result<Vec<PathBuf>> {
    let (bucket, key) = open(address)?;
    let mut keys = bucket.list(key)?;
    keys.sort_unstable();
    Ok(keys.iter().map(|key| format!("{SCHEME}{}/{key}", split(address).0).into()).collect())
}

pub(crate) fn upload(file: &Path, address: &Path) -> Result<()> {
    open(address)
        .and_then(|(bucket, key)| bucket.upload(file, key))
        .map_err(|error| error.in_file(address))
}

/// Tests that a folder can be written to, so that a sync learns of a missing right before it
/// commits.
pub(crate) fn check_writable(folder: &Path) -> Result<()> {
    let probe = folder.join(".onefold-probe");
    open(&probe).and_then(|(bucket, key)| bucket.touch(key)).map_err(|error| error.in_file(folder))
}

/// Makes the `owned` names under an address mirror a local folder. Each is uploaded, or deleted if
/// the folder lacks it.
///
/// S3 cannot replace several objects at once. So the last name is deleted first and written last.
/// While that object exists, all the others are from the same run.
pub(crate) fn replace(local: &Path, address: &Path, owned: &[String]) -> Result<()> {
    let replace = || {
        let (bucket, prefix) = open(address)?;
        let key_of =
            |name: &Path| Path::new(prefix).join(name).to_string_lossy().replace('\\', "/");
        owned.last().into_iter().try_for_each(|last| bucket.delete(&key_of(last.as_ref())))?;
        for name in owned {
            let (file, key) = (local.join(name), key_of(name.as_ref()));
            if file.is_file() {
                bucket.upload(&file, &key)?;
            } else if file.is_dir() {
                // Outdated objects are deleted after the upload, so that an object which is being
                // replaced is never missing.
                let mut outdated = bucket.list(&key)?;
                for entry in file.read_dir().map_err(Error::output)? {
                    let entry = entry.map_err(Error::output)?;
                    let key = key_of(&Path::new(name).join(entry.file_name()));
                    bucket.upload(&entry.path(), &key)?;
                    outdated.retain(|old| *old != key);
                }
                outdated.iter().try_for_each(|old| bucket.delete(old))?;
            } else {
                bucket.delete(&key)?;
            }
        }
        Ok(())
    };
    replace().map_err(|error: Error| error.in_file(address))
}
